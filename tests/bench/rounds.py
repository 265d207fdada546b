"""What a run costs `perftape bench`, and how long it finds `true` to take, beside hyperfine."""

import json
import resource
import statistics
import tempfile
from pathlib import Path

from harness import PERFTAPE
from recorder import Result, run

ROUNDS = 300


def cost_ms(folder: Path, command: list[str]) -> tuple[float, float]:
    """User and system CPU time for each run, with that of `true` itself."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(folder, [*command, "true", "true"])
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return ((after.ru_utime - before.ru_utime) * 1000 / (2 * ROUNDS),
            (after.ru_stime - before.ru_stime) * 1000 / (2 * ROUNDS))


def both(folder: Path) -> list[float]:
    # Such bounds make it look after every round. It may stop sooner.
    ours = cost_ms(folder, [str(PERFTAPE), "bench", "--min-runs", "2", "--max-runs", str(ROUNDS),
                            "--format", "json", "-o", "ours"])
    peer = cost_ms(folder, ["hyperfine", "-N", "-r", str(ROUNDS), "--export-json", "peer"])
    row = next(row for row in json.loads((folder / "ours").read_text())["rows"]
               if row["name"] == "duration_time")
    share = ROUNDS / row["new_runs"]
    peer_median = json.loads((folder / "peer").read_text())["results"][0]["median"]
    return [ours[0] * share, ours[1] * share, *peer, 1000 * row["base_median"], 1000 * peer_median]


def measure() -> list[Result]:
    with tempfile.TemporaryDirectory() as folder:
        user, system, peer_user, peer_system, time, peer_time = (
            statistics.median(figures) for figures in zip(*(both(Path(folder)) for _ in range(5))))
    return [("bench: user CPU for a run of true, with its own", f"{user:.2f} ms",
             f"{peer_user:.2f} ms", f"{user - peer_user:.2f} ms more"),
            ("bench: kernel CPU, the same", f"{system:.2f} ms", f"{peer_system:.2f} ms",
             f"{system - peer_system:.2f} ms more"),
            ("bench: the median time that it reports for true", f"{time:.2f} ms",
             f"{peer_time:.2f} ms", f"{time - peer_time:+.2f} ms")]
