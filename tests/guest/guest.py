"""Tests on a real arm64 kernel with an emulated PMU. As a program, runs them all.

A test's shell script runs in the guest, in a folder of its own. Its body then runs on the host, in
the same folder. Each class boots once.
"""

import os
import shutil
import subprocess
import sys
import unittest
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, Callable, TypeVar

from harness import BUILD, Case

HERE = Path(__file__).resolve().parent
CROSS = BUILD / "guest"
PROGRAMS = ["bin/perftape", "bin/perftape-record", "tests/guest/loop", "tests/workloads/faults",
            "tests/workloads/threads", "tests/workloads/children"]
NO_EXIT_COUNTS = "does not report a thread's counts"
Test = TypeVar("Test", bound=Callable[[Any], None])


def in_guest(script: str) -> Callable[[Test], Test]:
    def attach(test: Test) -> Test:
        setattr(test, "script", script)
        return test
    return attach


def boot(folder: Path, topology: str, scripts: dict[str, str], *options: str) -> None:
    """Runs each script under `sh -e` in folder/NAME, and leaves out, err and status there."""
    (folder / "bin").mkdir(parents=True, exist_ok=True)
    for program in PROGRAMS:
        shutil.copy(CROSS / program, folder / "bin")
    for name, script in scripts.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "script").write_text(script)
    # Working in memory keeps the shared folder's delays and faults out of the counts.
    command = f"""cp /mnt/bin/* /bin
        for name in {' '.join(scripts)}; do
            cp -r /mnt/$name /tmp; cd /tmp/$name
            sh -e script >out 2>err; echo $? >status; cp -r . /mnt/$name
        done"""
    subprocess.run([HERE / "guest-run", "--topology", topology, *options, folder, command],
                   check=True)


class Guest(Case):
    topology: str
    folder: Path

    @classmethod
    def prepare(cls) -> None:
        """Puts what the scripts need in `folder`."""

    @classmethod
    def setUpClass(cls) -> None:
        if os.environ.get("GUEST_MISSING"):
            return
        cls.folder = CROSS / "work" / cls.__name__
        shutil.rmtree(cls.folder, ignore_errors=True)
        cls.prepare()
        names = unittest.defaultTestLoader.getTestCaseNames(cls)
        boot(cls.folder, cls.topology, {name: getattr(cls, name).script for name in names})

    def setUp(self) -> None:
        if os.environ.get("GUEST_MISSING"):
            self.skipTest("needs " + os.environ["GUEST_MISSING"])
        self.dir = self.folder / self._testMethodName
        self.assertEqual(self.text("status"), "0\n", self.text("err"))

    def thread_status(self, status: str) -> str:
        """What a later thread's total has, given what the recorder said of this kernel."""
        return "partial" if NO_EXIT_COUNTS in self.text("err") else status

    def text(self, name: str) -> str:
        return (self.dir / name).read_text()


def run(module: str) -> tuple[int, int, int]:
    """Returns how many tests passed, failed and were skipped."""
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(module).run(result)
    problems = result.failures + result.errors
    failed = len({getattr(test, "test_case", test).id() for test, _ in problems})
    passed = max(0, result.testsRun - failed - len(result.skipped))
    lines = [f"{'FAIL' if failed else 'ok  '} guest/{module}.py ({passed})"]
    lines += [f"{test}\n{trace}" for test, trace in problems]
    lines += [f"       {test} skipped: {why}" for test, why in result.skipped]
    print("\n".join(lines), flush=True)
    return passed, failed, len(result.skipped)


def main(words: list[str]) -> int:
    modules = [file.stem for file in sorted(HERE.glob("test_*.py"))
               if not words or any(word in file.stem for word in words)]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(run, modules))
    passed, failed, skipped = (sum(result[i] for result in results) for i in range(3))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not results else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
