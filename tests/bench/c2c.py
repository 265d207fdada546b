"""perftape c2c on a recording of a million samples, beside perf c2c report on their perf.data."""

import random
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import PERFTAPE
from perfdata import PerfData

SAMPLES = 1_000_000
THREADS = 8
L1, LLC, HITM, STORE = 0x100142, 0x200842, 0x800842, 0x144


def generate(path: Path, lines: int) -> None:
    """A fifth of the samples are on 20 contended lines, the rest on `lines` private ones."""
    dice = random.Random(1)
    data = PerfData(cpus=THREADS, nodes=2)
    data.comm(10, 10, "bench", is_exec=True)
    data.mmap(10, 0x400000, 0x10000, "/absent/bench", code=True)
    data.mmap(10, 0x10000000, 0x10000000, "//anon")
    for thread in range(1, THREADS):
        data.fork(10, 10 + thread, 10)
    for number in range(SAMPLES):
        if dice.random() < 0.2:
            line, thread = dice.randrange(20), dice.randrange(THREADS)
            word, source = thread, dice.choice((HITM, L1, STORE))
        else:
            line, word = 20 + dice.randrange(lines), dice.randrange(8)
            thread, source = line % THREADS, dice.choice((L1, L1, LLC, STORE))
        data.sample(10, 10 + thread, thread, 0x400000 + 16 * (line % 200) + 4 * (source == STORE),
                    0x10000000 + 64 * line + 8 * word, source, dice.randrange(30, 300))
        if number % 10000 == 9999:
            data.round()
    data.write(path)


def run(*command: object) -> tuple[float, float]:
    """The least CPU seconds of three runs, and the peak MiB. A direct child would inherit ours."""
    results = []
    for _ in range(3):
        done = subprocess.run(["/usr/bin/time", "-f", "%U %S %M", *map(str, command)], check=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        user, system, kib = map(float, done.stderr.split()[-3:])
        results.append((user + system, kib / 1024))
    return min(results)


def measure() -> list[tuple[str, str, str, str]]:
    if not shutil.which("perf") or not shutil.which("/usr/bin/time"):
        return [("c2c: skipped, as it needs perf and GNU time", "", "", "")]
    rows = []
    with tempfile.TemporaryDirectory(prefix="perftape-") as folder:
        data, tape = Path(folder, "perf.data"), Path(folder, "perf.ptape")
        for lines in 1_000, 20_000:
            generate(data, lines)
            subprocess.run([PERFTAPE, "convert", data, "-o", tape], check=True, capture_output=True)
            ours = run(PERFTAPE, "c2c", tape)
            perfs = run("perf", "c2c", "report", "--stdio", "--no-source", "-f", "-i", data)
            what = f"c2c, a million samples on {lines:,} lines"
            rows += [(f"{what}: CPU time", f"{ours[0]:.2f} s", f"{perfs[0]:.2f} s",
                      f"{perfs[0] / ours[0]:.1f}x"),
                     (f"{what}: memory", f"{ours[1]:.0f} MiB", f"{perfs[1]:.0f} MiB",
                      f"{perfs[1] / ours[1]:.1f}x")]
    return rows


if __name__ == "__main__":
    for row in measure():
        print(*row, sep="\t")
