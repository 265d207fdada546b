"""What the command-line and live tests share."""

import csv
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Optional

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD", ROOT / "build"))
PERFTAPE = BUILD / "bin" / "perftape"
TOOLS = BUILD / "tests" / "tools"
WORKLOADS = BUILD / "tests" / "workloads"
Row = dict[str, str]


def sample_data(name: str) -> Path:
    """A path in the outside data that PERFTAPE_TEST_DATA names. Skips the test without it."""
    folder = os.environ.get("PERFTAPE_TEST_DATA")
    if not folder:
        raise unittest.SkipTest("PERFTAPE_TEST_DATA is not set")
    path = Path(folder) / name
    if not path.exists():
        raise unittest.SkipTest(f"PERFTAPE_TEST_DATA has no {name}")
    return path


class Case(unittest.TestCase):
    """Each test runs its commands in an empty folder, `self.dir`."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="perftape-")
        self.addCleanup(folder.cleanup)
        self.dir = Path(folder.name)

    def perftape(self, *words: object, status: Optional[int] = 0,
                 **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs perftape, and checks its exit status unless `status` is None."""
        done = subprocess.run([str(PERFTAPE), *map(str, words)], cwd=self.dir, timeout=120,
                              capture_output=True, encoding="utf-8", **options)
        self.assertNotRegex(done.stderr, "Sanitizer|runtime error:")
        if status is not None:
            self.assertEqual(done.returncode, status, done.stderr)
        return done

    def rows(self, command: str, *words: object, **options: Any) -> list[Row]:
        done = self.perftape(command, "--format", "csv", *words, **options)
        return list(csv.DictReader(io.StringIO(done.stdout)))

    def row(self, rows: list[Row], **cells: str) -> Row:
        """The only row that has these cells."""
        found = [row for row in rows if all(row[key] == value for key, value in cells.items())]
        self.assertEqual(len(found), 1, f"rows with {cells} in {rows[:40]}")
        return found[0]

    def tape(self, script: str, name: str = "perf.ptape") -> Path:
        """Writes a recording from a script: see tests/support/script.h."""
        with open(self.dir / name, "wb") as file:
            subprocess.run([TOOLS / "mktape"], input=script.encode(), stdout=file, check=True)
        return self.dir / name
