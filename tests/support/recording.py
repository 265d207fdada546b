"""What the tests of a running recorder share."""

import os
import select
import subprocess
import time
from pathlib import Path
from typing import Any, Callable

from harness import PERFTAPE, WORKLOADS, Case, Row
from permissions import can_count, need

FAULTS = WORKLOADS / "faults"
EVENT = "page-faults:u"
# What starting a small program, or perftape under a sanitizer, adds at most.
START = 300
MARK = 20000


def stat_if_there(path: Path) -> os.stat_result | None:
    """A running recorder can rename or remove a file between any two looks at it."""
    try:
        return path.stat()
    except FileNotFoundError:
        return None


class Recording(Case):
    """Skipped where the kernel lets this user count nothing."""

    def setUp(self) -> None:
        super().setUp()
        need(can_count)

    def record(self, *words: object, **options: Any) -> "subprocess.CompletedProcess[str]":
        return self.perftape("record", "-e", EVENT, *words, **options)

    def start(self, *words: object, **options: Any) -> "subprocess.Popen[bytes]":
        """Starts a recorder, whose standard input is a pipe: `cat` as a command ends with it."""
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        process = subprocess.Popen([str(PERFTAPE), "record", "-e", EVENT, *map(str, words)],
                                   cwd=self.dir, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start_with_orders(self, *words: object, **options: Any) -> "subprocess.Popen[bytes]":
        """The same, for a recorder that takes `order`. It returns once that one is running."""
        orders, self.orders = os.pipe()
        self.replies, replies = os.pipe()
        self.addCleanup(os.close, self.orders)
        self.addCleanup(os.close, self.replies)
        process = self.start("--control", f"fd:{orders},{replies}", *words,
                             pass_fds=(orders, replies), **options)
        os.close(orders)
        os.close(replies)
        self.order("ping")
        return process

    def order(self, text: str) -> None:
        os.write(self.orders, text.encode() + b"\n")
        self.assertTrue(select.select([self.replies], [], [], 60)[0])
        self.assertEqual(os.read(self.replies, 5), b"ack\n\0")

    def finish(self, process: "subprocess.Popen[bytes]", status: int = 0) -> str:
        """Waits for a recorder, and gives what it said."""
        said = (process.communicate(timeout=60)[1] or b"").decode()
        self.assertEqual(process.returncode, status, said)
        self.assertNotRegex(said, "Sanitizer|runtime error:")
        return said

    def until(self, condition: Callable[[], object]) -> None:
        limit = time.monotonic() + 20
        while not condition():
            self.assertLess(time.monotonic(), limit, "waited in vain")
            time.sleep(0.002)

    def written(self, name: str = "perf.ptape", size: int = 1) -> bool:
        status = stat_if_there(self.dir / name)
        return status is not None and status.st_size >= size

    def counts(self, *words: object) -> list[Row]:
        return [row for row in self.rows("report", *words) if row["name"] == EVENT]

    def facts(self, *words: object) -> dict[str, str]:
        return {row["name"]: row["value"] for row in self.rows("info", *words)}

    def assert_faults(self, row: Row, expected: int, extra: int = START) -> None:
        self.assertEqual(row["status"], "measured")
        self.assertGreaterEqual(float(row["value"]), expected)
        self.assertLess(float(row["value"]), expected + extra)
