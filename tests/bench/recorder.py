"""What recording costs, beside perf stat record and the bare system calls. Needs to count CPUs."""

import csv
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import PERFTAPE, TOOLS, WORKLOADS

Result = tuple[str, str, str, str]
BARE = str(TOOLS / "bare_calls")
RECORD = [str(PERFTAPE), "record", "-q", "-o", "bench.ptape"]
PERF = ["perf", "stat", "record", "-o", "bench.data"]
# The same as bare_calls opens.
SOFTWARE = ["task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
            "major-faults", "alignment-faults", "emulation-faults"]
WIDE = ["-a", "-e", ",".join(SOFTWARE * 4)]


def run(folder: Path, command: list[str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)


def cost(folder: Path, command: list[str]) -> tuple[float, float]:
    """Of a whole process that takes 500 snapshots: CPU microseconds for each, and peak MiB."""
    count = 500
    micros, kib = map(int, run(folder, [BARE, "usage", *command, str(count)]).stdout.split())
    return micros / count, kib / 1024


def steady(folder: Path) -> list[Result]:
    options = [*WIDE, "-I", "10", "--interval-count"]
    commands = (RECORD + ["--no-context"] + options, RECORD + options, PERF + options,
                [BARE, "ticks", "32", "10"])
    # In turn, so that a machine whose speed drifts affects all of them alike.
    rounds = [[cost(folder, command) for command in commands] for _ in range(3)]
    (cpu, memory), (default_cpu, default_memory), (perf_cpu, perf_memory), (bare_cpu, _) = (
        sorted(costs)[1] for costs in zip(*rounds))
    return [
        ("Recorder CPU a snapshot: 32 events on every CPU, 10 ms, 5 s, --no-context",
         f"{cpu:.0f} us", f"{perf_cpu:.0f} us",
         f"{perf_cpu / cpu:.1f}x less; the bare reads take {bare_cpu:.0f} us"),
        ("The same with the context", f"{default_cpu:.0f} us", "",
         f"{perf_cpu / default_cpu:.1f}x less"),
        ("Recorder memory: without and with the context", f"{memory:.1f}; {default_memory:.1f} MiB",
         f"{perf_memory:.1f} MiB", f"{perf_memory / memory:.1f}x less"),
    ]


def taken_from_workload(folder: Path) -> Result:
    """It counts interrupts too, which no process is charged for."""
    work = [str(WORKLOADS / "spin_gaps"), "5000"]
    options = [*WIDE, "-I", "1", *work]
    commands = work, RECORD + ["--no-context"] + options, PERF + options
    rounds = [[int(run(folder, command).stdout) for command in commands] for _ in range(3)]
    alone, ours, perf = (statistics.median(ns) / 5e6 for ns in zip(*rounds))
    return ("Time taken from a workload that spins on every CPU: the same at 1 ms",
            f"{ours - alone:.0f} us a tick", f"{perf - alone:.0f} us",
            f"{(perf - alone) / (ours - alone):.1f}x less; {alone:.0f} us are lost in any case")


def elapsed_ms(folder: Path, command: list[str]) -> float:
    start = time.perf_counter()
    run(folder, [*command, "true"])
    return 1000 * (time.perf_counter() - start)


def start_up(folder: Path) -> Result:
    def median_ms(command: list[str], times: int) -> float:
        return statistics.median(elapsed_ms(folder, command) for _ in range(times))

    ours, perf, bare = median_ms(RECORD, 101), median_ms(PERF, 15), median_ms([BARE, "count"], 101)
    return ("Start-up: recording true, back to back", f"{ours:.1f} ms", f"{perf:.1f} ms",
            f"{perf / ours:.0f}x faster; {ours / bare:.1f}x the bare calls ({bare:.1f} ms)")


def keeping_time(folder: Path) -> Result:
    options = ["-a", "-e", "cpu-clock", "-I", "1", "sleep", "5"]
    run(folder, RECORD + options)
    report = run(folder, [str(PERFTAPE), "report", "--intervals", "--format", "csv", "bench.ptape"])
    ends = [float(row["end"]) for row in csv.DictReader(report.stdout.splitlines())]
    lines = run(folder, [*PERF, "-x;", *options]).stderr.splitlines()
    perf_ends = [float(line.split(";")[0].replace(",", "."))
                 for line in lines if "cpu-clock" in line]
    # The share of the milliseconds that have a snapshot.
    ours, perf = (len({int(end * 1000) for end in times if end < 5} - {0}) / 49.99
                  for times in (ends, perf_ends))
    late_us = statistics.median(end * 1e6 % 1000 for end in ends[-1000:])
    return ("Ticks kept: 1 ms, 5 s", f"{ours:.1f}%", f"{perf:.1f}%",
            f"{ours / perf:.2f}x; {late_us:.0f} us after the tick in the last second")


def per_switch(folder: Path) -> Result:
    """The CPU time that two processes lose, and the recorder's own, switching at full speed."""
    count = 200_000
    work = [str(WORKLOADS / "switches"), str(count)]

    def recorded_ns(options: list[str]) -> int:
        workload_ns = int(run(folder, [*RECORD, *options, *work]).stdout)
        facts = run(folder, [str(PERFTAPE), "info", "--format", "csv", "bench.ptape"]).stdout
        return workload_ns + sum(int(row["value"]) for row in csv.DictReader(facts.splitlines())
                                 if row["name"] == "recorder_cpu_ns")

    rounds = [(int(run(folder, work).stdout), recorded_ns(["-a", "--per-process"]),
               recorded_ns(["-a", "--per-thread"])) for _ in range(5)]
    alone, processes, threads = (statistics.median(ns) / (2000 * count) for ns in zip(*rounds))
    return ("Cost of a context switch: -a --per-process", f"{processes - alone:.2f} us", "",
            f"{threads - alone:.2f} us with --per-thread; {alone:.2f} us without recording")


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="perftape-") as name:
        return [*steady(Path(name)), taken_from_workload(Path(name)), start_up(Path(name)),
                keeping_time(Path(name)), per_switch(Path(name))]


if __name__ == "__main__":
    for result in measure():
        print(*result, sep=" | ")
