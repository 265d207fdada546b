"""Whether cost follows what is alive: each job at one size, and at ten times that size."""

import csv
import subprocess
import tempfile
from pathlib import Path
from typing import Callable

from harness import PERFTAPE, TOOLS, WORKLOADS
from importing import cpu_seconds

Result = tuple[str, str, str, str]


def threads(path: Path, intervals: int) -> None:
    """perf stat -I --per-thread output in which each thread lives for three intervals."""
    path.write_text("".join(f"{n:6}.000000000,w-{tid},{tid % 7 + 1},,cs,1000,100.00,,\n"
                            for n in range(1, intervals + 1) for tid in range(n, n + 3)))


def recorded_threads(path: Path, intervals: int) -> None:
    threads(path, intervals)
    cpu_seconds("convert", path, "-o", path)


def runs(path: Path, count: int) -> None:
    path.write_text("".join(f"# started on Mon Jan  1 00:00:00 2024\n\n{n},,e{n},1000,100.00,,\n"
                            for n in range(count)))


def events(path: Path, count: int) -> None:
    path.write_text("".join(f"{n},,e{n},1000,100.00,,\n" for n in range(count)))


def phases(path: Path, count: int) -> None:
    script = "event cs\nevent faults\nplace\ngrid\n" + "".join(
        f"phase p{n}\nsnap {n} {n} {2 * n}\n" for n in range(1, count + 1))
    with open(path, "wb") as file:
        subprocess.run([TOOLS / "mktape"], input=script.encode(), stdout=file, check=True)


JOBS: list[tuple[str, Callable[[Path, int], None], int, str]] = [
    ("intervals of perf's text, 3 live threads", threads, 5000, "--per-thread --intervals"),
    ("the same, as totals", threads, 5000, "--per-thread"),
    ("the same, converted", recorded_threads, 5000, "--per-thread --intervals"),
    ("runs, each with a new event", runs, 1600, ""),
    ("the same, run by run", runs, 1600, "--per-run"),
    ("the same, with a formula", runs, 1600, "--metric x=2*e0"),
    ("events in a text report", events, 1600, ""),
    ("phases", phases, 3000, "--per-phase"),
]


def replaying(path: Path) -> list[Result]:
    rows = []
    for name, write, size, options in JOBS:
        times = []
        for count in size, 10 * size:
            write(path, count)
            times.append(min(cpu_seconds("report", *options.split(), path) for _ in range(3)))
        rows.append((f"report: {size:,} and {10 * size:,} {name}",
                     f"{times[0] * 1000:.0f} ms; {times[1] * 1000:.0f} ms", "",
                     f"{times[1] / times[0]:.1f}x the time"))
    return rows


def recording(path: Path) -> Result:
    """The recorder's own CPU time in 3 s at 1 ms, of which the threads take the first moment."""
    def cpu_ms(dead: int) -> float:
        cpu_seconds("record", "--per-thread", "-e", "page-faults", "-I", 1, "-o", path, "--",
                    WORKLOADS / "threads", f"churn={dead}", "last:1:3000")
        info = subprocess.check_output([PERFTAPE, "info", "--format", "csv", path], text=True)
        return sum(int(row["value"]) for row in csv.DictReader(info.splitlines())
                   if row["name"] == "recorder_cpu_ns") / 1e6

    none, few, many = (min(cpu_ms(dead) for _ in range(3)) for dead in (0, 150, 1500))
    return ("record: 3 s at 1 ms, after 0, 150 and 1,500 threads have ended",
            f"{none:.0f} ms; {few:.0f} ms; {many:.0f} ms", "", f"{many / few:.1f}x the time")


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="perftape-") as folder:
        return [*replaying(Path(folder) / "input"), recording(Path(folder) / "output")]
