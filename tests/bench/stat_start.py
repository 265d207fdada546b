"""How long `stat true` takes, beside perf stat and the bare system calls."""

import statistics
from pathlib import Path

from harness import PERFTAPE
from recorder import BARE, Result, elapsed_ms


def measure() -> list[Result]:
    commands = [str(PERFTAPE), "stat"], ["perf", "stat"], [BARE, "count"]
    # In turn, so that a machine whose speed drifts affects all three alike.
    rounds = [[elapsed_ms(Path.cwd(), command) for command in commands] for _ in range(201)]
    ours, perf, bare = (statistics.median(times) for times in zip(*rounds))
    return [("Start-up: stat true", f"{ours:.1f} ms", f"{perf:.1f} ms",
             f"{perf / ours:.1f}x faster; {ours / bare:.1f}x the bare calls ({bare:.1f} ms)")]
