"""What a run costs `perftape bench`, and how long it finds `true` to take, beside hyperfine."""

import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from harness import PERFTAPE
from recorder import Result, run

ROUNDS = 300
SAMPLE_MS = 0.25
# Such bounds make it look after every round, as it does by default. `true` is too noisy for it to
# stop sooner.
OURS = [str(PERFTAPE), "bench", "--min-runs", "2", "--max-runs", str(ROUNDS),
        "--format", "json", "-o", "ours", "true", "true"]
PEER = ["hyperfine", "-N", "-r", str(ROUNDS), "--export-json", "peer", "true", "true"]


def all_ms(folder: Path, command: list[str]) -> float:
    """CPU time for each run, with the kernel's and that of `true` itself."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(folder, command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return seconds * 1000 / (2 * ROUNDS)


def own_ms(folder: Path, command: list[str]) -> float:
    """The tool's time outside the kernel. The kernel's own split is too rough for short runs."""
    run(folder, ["perf", "record", "-a", "-e", "cpu-clock:u", "-c", str(int(SAMPLE_MS * 1e6)),
                 "-o", "samples", "--", *command])
    names = subprocess.check_output(["perf", "script", "-i", "samples", "-F", "comm"], cwd=folder,
                                    text=True).split()
    own = sum(name.startswith(Path(command[0]).name) for name in names)
    return own * SAMPLE_MS / (2 * ROUNDS)


def both(folder: Path) -> list[float]:
    costs = [cost(folder, command) for cost in (own_ms, all_ms) for command in (OURS, PEER)]
    row = next(row for row in json.loads((folder / "ours").read_text())["rows"]
               if row["name"] == "duration_time")
    assert row["new_runs"] == ROUNDS
    peer_median = json.loads((folder / "peer").read_text())["results"][0]["median"]
    return [*costs, 1000 * row["base_median"], 1000 * peer_median]


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        medians = [statistics.median(each) for each in zip(*(both(Path(folder)) for _ in range(5)))]
    names = ("its own CPU time for a run, outside the kernel", "all CPU time for a run of true",
             "the median time that it reports for true")
    return [(f"bench: {name}", f"{ours:.2f} ms", f"{peer:.2f} ms", f"{ours - peer:+.2f} ms")
            for name, ours, peer in zip(names, medians[::2], medians[1::2])]
