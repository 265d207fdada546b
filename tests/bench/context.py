"""What the context costs in time and in bytes, beside sysstat's sadc and atop."""

import csv
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import PERFTAPE

Result = tuple[str, str, str, str]
RECORD = [str(PERFTAPE), "record", "-q", "-e", "page-faults:u"]
SADC = shutil.which("sadc", path="/usr/lib/sysstat:/usr/lib64/sa:/usr/lib/sa")
OPTIONS: dict[str, list[str]] = {"with": [], "without": ["--no-context"]}
SECONDS, PEER_READINGS = 60, 10
# A service that is at work a third of the time.
WORK = [sys.executable, "-c", "import time\nwhile True: sorted(map(str, range(10**5))); "
        "time.sleep(0.03)"]


def cpu_us(folder: Path, command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e6 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def rows(folder: Path, *words: str) -> list[dict[str, str]]:
    text = subprocess.check_output([PERFTAPE, *words, "--format", "csv"], cwd=folder, text=True)
    return list(csv.DictReader(text.splitlines()))


def ours(folder: Path, pid: int) -> tuple[float, float, float]:
    """The CPU time and the bytes that the context adds to a snapshot, and its values there."""
    cost = {}
    for name, options in OPTIONS.items():
        command = [*RECORD, *options, "-p", str(pid), "-o", name, "--timeout", f"{SECONDS}s"]
        cost[name] = cpu_us(folder, command), (folder / name).stat().st_size
    values = rows(folder, "report", "--intervals", "-e", "host.*,task.*,cgroup.*", "with")
    readings = len({row["end"] for row in values})
    time_us, size = ((a - b) / readings for a, b in zip(cost["with"], cost["without"]))
    return time_us, size, sum(bool(row["value"]) for row in values) / readings


def peer(folder: Path, command: list[str]) -> tuple[float, float]:
    """The CPU time and the bytes of one more reading. COUNT and FILE are filled in."""
    cost = []
    for count in (2, 2 + PEER_READINGS):
        path = folder / f"{Path(command[0]).name}.{count}"
        words = [{"COUNT": str(count), "FILE": str(path)}.get(word, word) for word in command]
        cost.append((cpu_us(folder, words), path.stat().st_size))
    time_us, size = ((long - short) / PEER_READINGS for short, long in zip(*cost))
    return time_us, size


def start_up(folder: Path) -> Result:
    times: list[list[float]] = [[], []]
    for _ in range(101):
        for options, taken in zip(OPTIONS.values(), times):
            start = time.perf_counter()
            cpu_us(folder, [*RECORD, *options, "true"])
            taken.append(1000 * (time.perf_counter() - start))
    with_ms, without_ms = (statistics.median(taken) for taken in times)
    return ("Start-up: recording true", f"{with_ms:.2f} ms", f"--no-context: {without_ms:.2f} ms",
            f"{with_ms / without_ms:.2f}x")


def measure() -> list[Result]:
    peers = {"sadc": [SADC, "-S", "DISK", "1", "COUNT", "FILE"] if SADC else [],
             "atop": ["atop", "-w", "FILE", "1", "COUNT"] if shutil.which("atop") else []}
    with tempfile.TemporaryDirectory(prefix="perftape-") as name, subprocess.Popen(WORK) as work:
        folder = Path(name)
        try:
            time_us, size, values = ours(folder, work.pid)
            theirs = {key: peer(folder, words) for key, words in peers.items() if words}
        finally:
            work.kill()
        return [
            (f"Context: CPU for a reading of {values:.0f} values, 100 ms", f"{time_us:.0f} us",
             "; ".join(f"{key}: {us:.0f} us" for key, (us, _) in theirs.items()), ""),
            ("Context: bytes for that reading", f"{size:.1f} ({size / values:.2f} a value)",
             "; ".join(f"{key}: {count:.0f}" for key, (_, count) in theirs.items()), ""),
            start_up(folder)]
