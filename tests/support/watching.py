"""Reads a running program's output as it comes."""

import os
import select
import subprocess
from typing import Any

from harness import PERFTAPE, Case


class Watched:
    """A perftape command, which is killed at the end of the test."""

    def __init__(self, case: Case, *words: object, **options: Any) -> None:
        self.case = case
        self.seen = ""
        self.process = subprocess.Popen([str(PERFTAPE), *map(str, words)], cwd=case.dir,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        case.addCleanup(self.process.__exit__, None, None, None)
        case.addCleanup(self.process.kill)

    def feed(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def expect(self, text: str, times: int = 1) -> None:
        """Waits until the output so far has the text."""
        assert self.process.stdout
        while self.seen.count(text) < times:
            ready = select.select([self.process.stdout], [], [], 30)[0]
            more = os.read(self.process.stdout.fileno(), 1 << 16) if ready else b""
            self.case.assertTrue(more, f"waited in vain for {text!r} after {self.seen!r}")
            self.seen += more.decode()

    def finish(self, status: int = 0) -> str:
        """Closes its input, reads the rest into `seen`, and gives its warnings."""
        rest, said = (data.decode() for data in self.process.communicate(timeout=60))
        self.seen += rest
        self.case.assertEqual(self.process.returncode, status, said)
        self.case.assertNotRegex(said, "Sanitizer|runtime error:")
        return str(said)
