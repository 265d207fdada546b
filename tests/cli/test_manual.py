"""The manual pages against --help, and the links between pages."""

import re

from harness import ROOT, Case
from manual import FENCED, PAGES


class Manual(Case):
    def test_every_option_is_in_its_page(self):
        commands = re.findall(r"^  (\w+)  ", self.perftape("--help").stdout, re.M)
        self.assertIn("record", commands)
        for command in [*commands, "list metrics"]:
            page = (ROOT / f"docs/man/perftape-{command.split()[0]}.1.scd").read_text()
            for other in re.findall(r"are those of\s+\*(perftape-\w+)\*", page):
                page += (ROOT / f"docs/man/{other}.1.scd").read_text()
            text = self.perftape(*command.split(), "--help").stdout
            options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", text, re.M)
            self.assertTrue(options, command)
            for short, long in options:
                self.assertTrue(f"*{long}*" in page or (short and f"*{short}*" in page),
                                f"{command} {long}")

    def test_every_relative_link_resolves(self):
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
                with self.subTest(page=page.name, link=link):
                    path, _, anchor = link.partition("#")
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """Those that GitHub makes of the headings."""
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)]
