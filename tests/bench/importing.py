"""How fast saved perf stat output is read, in each layout. No other tool reads it."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from harness import PERFTAPE  # noqa: E402

BYTES = 100_000_000
EVENTS = ("cycles", "instructions", "branches", "branch-misses", "cache-references", "cache-misses")
LAYOUTS = {
    "text": "{time:16.9f} CPU{cpu:<4} {value:18,}      {event:32} #    1.234 M/sec"
            "                       ({share:.2f}%)\n",
    "-x,": "{time:16.9f},CPU{cpu},{value},,{event},{running},{share:.2f},1.234,M/sec\n",
    "-j": '{{"interval" : {time:.9f}, "cpu" : "{cpu}", "counter-value" : "{value}.000000", '
          '"unit" : "", "event" : "{event}", "event-runtime" : {running}, "pcnt-running" : '
          '{share:.2f}, "metric-value" : "1.234000", "metric-unit" : "M/sec"}}\n',
}


def write(path: Path, layout: str) -> None:
    """Intervals of 64 CPUs, with values from a fixed pseudo-random sequence."""
    state, tick = 1, 0
    with open(path, "w") as file:
        while file.tell() < BYTES:
            tick += 1
            for event in EVENTS:
                for cpu in range(64):
                    state = state * 48271 % 0x7fffffff
                    file.write(layout.format(time=tick * 0.1001, cpu=cpu, value=state, event=event,
                                             running=state % 10**8, share=state % 10000 / 100))


def cpu_seconds(*words: object) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run([PERFTAPE, *map(str, words)], check=True, capture_output=True)
    return spent() - before


def measure() -> list[tuple[str, str, str, str]]:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input"
        for name, layout in LAYOUTS.items():
            write(path, layout)
            seconds = min(cpu_seconds("convert", path, "-o", f"{path}.ptape") for _ in range(3))
            speed = path.stat().st_size / seconds / 1e6
            rows.append((f"convert perf stat {name}", f"{speed:.0f} MB per CPU second", "", ""))
    return rows


if __name__ == "__main__":
    for row in measure():
        print(*row)
