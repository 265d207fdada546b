"""Runs the cmocka programs and the Python tests, file by file, and adds up the results."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
BUILD = Path(os.environ["BUILD"])
TIMEOUT_SECONDS = 600


def count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text, re.MULTILINE))


def run(source: Path) -> tuple[int, int, int]:
    """Returns how many tests passed, failed and were skipped."""
    if source.suffix == ".c":
        command = [str(BUILD / "tests" / "unit" / source.stem)]
    else:
        command = [sys.executable, "-B", "-m", "unittest", "-v", source.stem]
    path = f"{source.parent}:{TESTS / 'support'}"
    start = time.monotonic()
    done = subprocess.run(
        ["timeout", str(TIMEOUT_SECONDS), *command], cwd=TESTS.parent, text=True, errors="replace",
        env={**os.environ, "PYTHONPATH": path, "XDG_STATE_HOME": str(BUILD / "tests" / "state")},
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    passed = count(r"^\[       OK \]|\.\.\. ok$|^ok$", done.stdout)
    skip = r"^\[  SKIPPED \] [a-z_]\w+$|^.*\.\.\. skipped .*"
    skips = sorted(set(re.findall(skip, done.stdout, re.MULTILINE)))
    failed = 0
    if done.returncode or not passed + len(skips):
        failed = max(1, count(r"^\[   LINE   \]|^FAIL:|^ERROR:", done.stdout))
    summary = f"{source.relative_to(TESTS)} ({passed} in {time.monotonic() - start:.1f} s)"
    lines = [f"{'FAIL' if failed else 'ok  '} {summary}"]
    lines += [done.stdout] if failed else [f"       {skip}" for skip in skips]
    print("\n".join(lines), flush=True)
    return passed, failed, len(skips)


def chosen(patterns: list[str], words: list[str]) -> list[Path]:
    files = [file for pattern in patterns for file in sorted(TESTS.glob(pattern))]
    return [file for file in files
            if (not words or any(word in str(file.relative_to(TESTS.parent)) for word in words))
            and file.stem not in os.environ.get("WITHOUT", "").split()]


def main() -> int:
    words = sys.argv[1:]
    together, alone = ["cli/test_*.py", "unit/*.c"], ["live/test_*.py"]
    if words == ["--package"]:
        together, alone, words = ["package/test_*.py"], [], []
    if words == ["--released"]:
        together, alone, words = ["released/test_*.py"], [], []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(run, chosen(together, words)))
    # Live tests count the real machine, so they have it to themselves.
    results += [run(file) for file in chosen(alone, words)]
    passed, failed, skipped = (sum(result[i] for result in results) for i in range(3))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not results else 0


if __name__ == "__main__":
    sys.exit(main())
