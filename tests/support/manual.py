"""Finds the shell examples in the README, the pages under docs/ and the man pages."""

import re
import subprocess
import textwrap
from pathlib import Path
from typing import Iterator, NamedTuple

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("docs/man/*.scd"))]
FENCED = re.compile(r"^[ \t]*```(\w*)\n(.*?)^[ \t]*```$", re.M | re.S)
INDENTED = re.compile(r"(?<=\n\n)(?:(?: {4}|\t).*\n)+")
INLINE = re.compile(r"`(perftape [^` ]+ [^`]+)`")
# How a block that names no language is told from a diagram or a formula.
COMMAND = re.compile(r"\bperftape(-record)? \S|^(\$|sudo|make|perf \w+ -\S*) ", re.M)


class Example(NamedTuple):
    page: Path
    line: int
    text: str

    def commands(self) -> list[str]:
        """Its whole commands, in order. In a transcript, they are the lines after a prompt."""
        text = self.text
        if text.startswith("$ "):
            text = "".join(re.findall(r"^\$ ((?:.*\\\n)*.*\n)", text, re.M))
        commands, pending = [], ""
        for line in text.splitlines(keepends=True):
            pending += line
            if pending.strip() and not line.endswith("\\\n") and is_whole(pending):
                commands.append(pending.strip())
                pending = ""
        assert not pending.strip(), f"{self.page}:{self.line}: a shell cannot parse {pending}"
        return commands


def is_whole(text: str) -> bool:
    return not subprocess.run(["sh", "-nc", text], stderr=subprocess.DEVNULL).returncode


def examples_in(page: Path) -> Iterator[Example]:
    def example(match: "re.Match[str]", text: str) -> Example:
        return Example(page, match.string.count("\n", 0, match.start()) + 1, textwrap.dedent(text))

    text = page.read_text()
    for match in FENCED.finditer(text):
        if match[1] in ("sh", "bash", "shell", "console") or \
                not match[1] and COMMAND.search(match[2]):
            yield example(match, match[2])
    prose = FENCED.sub(lambda match: "\n" * match[0].count("\n"), text)
    for match in INDENTED.finditer(prose):
        if COMMAND.search(textwrap.dedent(match[0])):
            yield example(match, match[0])
    # Running text also names options, as in `perftape record -e`; a table gives whole commands.
    for match in INLINE.finditer(prose):
        in_table = prose[prose.rfind("\n", 0, match.start()) + 1] == "|"
        if in_table or re.search(r"[|;]|\.ptape", match[1]):
            yield example(match, match[1].replace("\\|", "|"))


def examples() -> list[Example]:
    return [example for page in PAGES for example in examples_in(page)]
