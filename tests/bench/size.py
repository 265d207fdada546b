"""Bytes for one reading, with all framing."""

import csv
import lzma
import os
import subprocess
import tempfile
from pathlib import Path

from harness import PERFTAPE, TOOLS

Row = tuple[str, str, str, str]
EVENTS = ("cpu-clock,task-clock,context-switches,cpu-migrations,page-faults,minor-faults,"
          "major-faults,sched:sched_switch,sched:sched_wakeup,raw_syscalls:sys_enter,"
          "irq:softirq_entry,kmem:mm_page_alloc")
# On every CPU: processes that come and go, read files, and talk through pipes.
BUSY = ["sh", "-c", "for cpu in $(seq $(nproc)); do timeout 10 sh -c "
        "'while :; do ls -lR /usr/share/doc | gzip | wc -c; done' >/dev/null 2>&1 & done; wait"]


def readings(file: Path) -> list[dict[str, str]]:
    report = [str(PERFTAPE), "report", "--intervals", "--format", "csv", str(file)]
    done = subprocess.run([*report, "-A"], capture_output=True, text=True)
    if done.returncode:
        done = subprocess.run(report, capture_output=True, text=True, check=True)
    return [row for row in csv.DictReader(done.stdout.splitlines()) if row["kind"] == "event"]


def per_reading(file: Path) -> float:
    return file.stat().st_size / len(readings(file))


def software(folder: Path) -> list[Row]:
    ours, theirs = folder / "busy.ptape", folder / "busy.data"
    options = ["-a", "-I", "10", "-e", EVENTS]
    subprocess.run([str(PERFTAPE), "record", "-q", "-o", str(ours), *options, *BUSY], check=True)
    subprocess.run(["perf", "stat", "record", "-o", str(theirs), *options, "--", *BUSY],
                   stderr=subprocess.DEVNULL, check=True)
    fast, peer = per_reading(ours), per_reading(theirs)
    slow = folder / "slow.ptape"
    subprocess.run([str(TOOLS / "slow_down"), str(ours), str(slow)], check=True)
    return [("File size, 12 software events and tracepoints, 10 ms, busy",
             f"{fast:.3f} B", f"{peer:.1f} B", f"{peer / fast:.1f}x smaller"),
            ("The same counts at 1 s, flushed at each and repacked", f"{per_reading(slow):.3f} B",
             "", f"{100 * (per_reading(slow) / fast - 1):+.1f}%")]


def hardware(folder: Path) -> list[Row]:
    rows, tape = [], folder / "converted.ptape"
    data = os.environ.get("PERFTAPE_TEST_DATA")
    for text in sorted(Path(data).glob("perf-stat/real/*")) if data else []:
        subprocess.run([str(PERFTAPE), "convert", str(text), "-o", str(tape)], check=True)
        found = readings(tape)
        if len(found) < 1000:
            continue
        ours = tape.stat().st_size / len(found)
        peer = len(lzma.compress(text.read_bytes(), preset=9 | lzma.PRESET_EXTREME)) / len(found)
        rows.append((f"{text.name}, {len({row['end'] for row in found})} intervals",
                     f"{ours:.2f} B", f"xz -9e {peer:.2f} B", f"{peer / ours:.2f}x smaller"))
    return rows or [("Hardware counters", "skipped: PERFTAPE_TEST_DATA is not set", "", "")]


def measure() -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        return software(Path(folder)) + hardware(Path(folder))
