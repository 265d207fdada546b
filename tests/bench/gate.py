"""A gate on zstd built with -O2 and -O1, beside hyperfine. ZSTD_SOURCE names its source."""

import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import PERFTAPE
from recorder import Result, run

JOBS = int(os.environ.get("JOBS", 5))
LIMIT_PCT = 5
LEFT_OUT = "NOBENCH NODICT NODECOMPRESS NOTRACE".split()


def build(source: Path, folder: Path) -> None:
    """The input is zstd's own C source."""
    files = [*source.glob("lib/common/*.c"), *source.glob("lib/compress/*.c"),
             *(source / f"programs/{name}.c"
               for name in ("zstdcli", "util", "timefn", "fileio", "fileio_asyncio"))]
    for level in 2, 1:
        run(folder, ["gcc", f"-O{level}", *(f"-DZSTD_{part}" for part in LEFT_OUT),
                     *map(str, files), "-o", f"O{level}"])
    (folder / "input").write_bytes(b"".join(path.read_bytes()
                                            for path in sorted(source.rglob("*.[ch]"))))


def ours(folder: Path, commands: list[str]) -> tuple[int, float, int]:
    """The status, the change in CPU time, and the rounds."""
    done = subprocess.run([PERFTAPE, "bench", "-w", "1", "--fail-on", f"cpu_time=+{LIMIT_PCT}%",
                           "--max-time", "5m", "--format", "json", *commands],
                          cwd=folder, capture_output=True)
    row = next(row for row in json.loads(done.stdout)["rows"] if row["name"] == "cpu_time")
    return done.returncode, row["change_pct"], row["new_runs"]


def peer(folder: Path, commands: list[str], runs: int) -> float:
    run(folder, ["hyperfine", "-N", "-w", "1", "-r", str(runs), "--export-json", "peer", *commands])
    base, new = (float(each["user"] + each["system"])
                 for each in json.loads((folder / "peer").read_text())["results"])
    return 100 * (new / base - 1)


def trial(folder: Path, new: str) -> Result:
    commands = [f"./{program} -q -5 -c input" for program in ("O2", new)]
    jobs, theirs = [], []
    for _ in range(JOBS):
        jobs.append(ours(folder, commands))
        theirs.append(peer(folder, commands, jobs[-1][2]))
    statuses, changes, rounds = zip(*jobs)
    over = sum(change > LIMIT_PCT for change in theirs)
    return (f"Gate: zstd -{new} against -O2, load {os.getloadavg()[1]:.1f}",
            f"{statuses.count(1)} failed, {statuses.count(0)} passed, {statuses.count(3)} open; "
            f"{min(changes):+.1f}% to {max(changes):+.1f}%",
            f"{over} over, {JOBS - over} under; {min(theirs):+.1f}% to {max(theirs):+.1f}%",
            f"a median of {statistics.median(rounds):.0f} rounds")


def measure() -> list[Result]:
    if "ZSTD_SOURCE" not in os.environ:
        return [("Gate on zstd: skipped, as ZSTD_SOURCE is not set", "", "", "")]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(Path(os.environ["ZSTD_SOURCE"]).resolve(), folder)
        return [trial(folder, "O1"), trial(folder, "O2")]
