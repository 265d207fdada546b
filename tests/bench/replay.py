"""Replay of made-up multiplexed counters, beside `perf stat report` on the same counts."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from harness import PERFTAPE, TOOLS

Row = tuple[str, str, str, str]


class Cost(NamedTuple):
    seconds: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.1f} ms, {self.mib:.0f} MiB"


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def cost(runs: int, *words: object) -> Cost:
    """The median time. A fork of Python would add to the peak, so GNU time measures that."""
    command = [str(word) for word in words]
    with tempfile.NamedTemporaryFile("r") as peak:
        times = [seconds(["time", "-f", "%M", "-o", peak.name, *command])]
        times += [seconds(command) for _ in range(runs - 1)]
        return Cost(sorted(times)[runs // 2], int(peak.read()) / 1024)


def costs_in_turn(runs: int, *commands: tuple[object, ...]) -> list[Cost]:
    """The same for several, so that a machine whose speed drifts affects all of them alike."""
    rounds = [[seconds([str(word) for word in words]) for words in commands] for _ in range(runs)]
    return [Cost(sorted(times)[runs // 2], cost(1, *words).mib)
            for words, times in zip(commands, zip(*rounds))]


def synthesize(file: Path, kind: str, cpus: int, snapshots: int, events: int = 32,
               period_ms: int = 100) -> Path:
    with open(file, "wb") as out:
        subprocess.run([str(word) for word in (TOOLS / "synthesize", kind, cpus, events, snapshots,
                                               period_ms)], stdout=out, check=True)
        os.fsync(out.fileno())  # or writing it back would compete with what is timed
    return file


def rows(folder: Path) -> list[Row]:
    report = PERFTAPE, "report", "--intervals", "--format", "text"
    tape = synthesize(folder / "base", "tape", 192, 600)
    by_socket, every_row = cost(21, *report, "--per-socket", tape), cost(3, *report, "-A", tape)
    window = cost(21, *report, "--per-socket", "--time", "25,35", tape)
    result = []
    kinds = "text", "csv", "html"
    perf_data = synthesize(folder / "other", "perf-socket", 192, 600)
    peer, *costs = costs_in_turn(21, ("perf", "stat", "report", "-i", perf_data),
                                 *((*report[:-1], kind, "--per-socket", tape) for kind in kinds))
    for kind, ours in zip(kinds, costs):
        result.append((f"Replay, 192 CPUs x 32 events x 600, by socket, as {kind}", str(ours),
                       str(peer), f"{peer.seconds / ours.seconds:.1f}x faster"))
    peer = cost(1, "perf", "stat", "report", "-i",
                synthesize(folder / "other", "perf-cpu", 192, 600))
    result.append(("Replay, every row (-A)", str(every_row), str(peer),
                   f"{peer.seconds / every_row.seconds:.1f}x faster"))
    for what, cpus, snapshots in ("Ten times as wide", 1920, 600), ("Ten times as long", 192, 6000):
        large = synthesize(folder / "other", "tape", cpus, snapshots)
        ours = cost(5, *report, "--per-socket", large)
        result.append((what, str(ours), "", f"{ours.seconds / by_socket.seconds:.1f}x the time"))
    # The same place in a block, so that as many blocks are read.
    far = cost(21, *report, "--per-socket", "--time", "535,545", large)
    return [*result, ("Seek: 10 s of the long file", str(far), f"of the short one: {window}",
                      f"{far.seconds / window.seconds:.2f}x the time")]


def day_at_a_glance(folder: Path) -> list[Row]:
    """32 CPUs x 8 events at one second, beside `verify`, which decodes every reading."""
    text = subprocess.Popen([TOOLS / "synthesize", "perf-text", "32", "8", "86400", "1000"],
                            stdout=subprocess.PIPE)
    subprocess.run([PERFTAPE, "convert", "-o", folder / "printed", "-"], stdin=text.stdout,
                   stderr=subprocess.DEVNULL, check=True)
    text.wait()
    result = []
    raw = synthesize(folder / "other", "tape", 32, 86400, 8, 1000)
    for what, tape in ("converted from perf's text", folder / "printed"), ("of raw readings", raw):
        whole, *costs = costs_in_turn(11, (PERFTAPE, "verify", tape), (PERFTAPE, "report", tape),
                                      (PERFTAPE, "report", "-I", "1h", "-A", tape))
        for how, ours in zip(("totals", "each hour and CPU"), costs):
            result.append((f"A day {what}, {tape.stat().st_size / 1e6:.0f} MB: {how}", str(ours),
                           f"verify: {whole}", f"{whole.seconds / ours.seconds:.1f}x faster"))
    return result


def minute_of_a_day(folder: Path) -> Row:
    """Of 24 rotated files, each an hour of 64 series at one second."""
    head = "event cs\n" + "".join(f"place cpu={cpu}\n" for cpu in range(64)) + "grid\n"
    folder.mkdir()
    for hour in range(24):
        seconds_in_it = range(3600 * hour, 3600 * hour + 3601)
        script = f"run id=1 part={hour} epoch={86400 * 10**9}\n{head}" + "".join(
            f"snap {n} flags={int(n == 3600 * hour)}{f' {n * n}' * 64}\n" for n in seconds_in_it)
        (folder / f"host.ptape.19700102-{hour:02}0000.000").write_bytes(
            subprocess.check_output([TOOLS / "mktape"], input=script.encode()))
    minute = cost(11, PERFTAPE, "report", "--time", "15:55Z,+1m", folder)
    day = cost(11, PERFTAPE, "report", folder)
    return ("A minute of a day of rotated files", str(minute), f"the whole day: {day}",
            f"{day.seconds / minute.seconds:.0f}x faster")


def top_of_many(file: Path) -> Row:
    """300,000 processes with four events, in two segments."""
    count, script = 150000, ""
    for part in range(2):
        script += f"run id=1 part={part}\nevent cpu-clock\nevent cs\nevent faults\nevent cycles\n"
        script += "".join(f"place pid={part * count + i + 1} thread=p{i % 500}\n"
                          for i in range(count))
        script += f"grid\nsnap {part} flags=1{' 0' * 4 * count}\nsnap {part + 1}"
        script += "".join(f" {i * 7919 % 100003}" for i in range(4 * count)) + "\n"
    file.write_bytes(subprocess.check_output([TOOLS / "mktape"], input=script.encode()))
    top = cost(3, PERFTAPE, "report", "--per-process", "--top", 10, file)
    total = cost(3, PERFTAPE, "report", file)
    return ("The top 10 of 300,000 processes", str(top), f"their total: {total}",
            f"{top.seconds / total.seconds:.1f}x the time")


def explain_a_day(folder: Path) -> Row:
    """Of 86,400 snapshots, beside reading them for their totals."""
    tape = synthesize(folder / "other", "tape", 8, 86400)
    ours, totals = cost(3, PERFTAPE, "explain", tape), cost(3, PERFTAPE, "report", tape)
    return ("explain, 8 CPUs x 32 events x 86,400", str(ours), f"report: {totals}",
            f"{ours.seconds / totals.seconds:.1f}x the time")


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return [*rows(Path(folder)), *day_at_a_glance(Path(folder)),
                minute_of_a_day(Path(folder) / "day"), top_of_many(Path(folder) / "many"),
                explain_a_day(Path(folder))]
