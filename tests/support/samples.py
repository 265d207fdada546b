"""The samples in a file, one by one: see tests/tools/listsamples.c."""

import csv
import io
import subprocess
from pathlib import Path

from harness import TOOLS, Row


def list_samples(path: Path) -> tuple[list[Row], int]:
    """Also gives the number that were lost."""
    done = subprocess.run([TOOLS / "listsamples", path], capture_output=True, encoding="utf-8",
                          errors="replace", timeout=120)
    assert done.returncode == 0, done.stderr
    return (list(csv.DictReader(io.StringIO(done.stdout))),
            sum(int(line.split()[1]) for line in done.stderr.splitlines()))
