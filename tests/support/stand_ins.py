"""The programs and files that the manual's examples take their reader to have."""

import shutil
import time
from pathlib import Path

from harness import PERFTAPE, WORKLOADS, Case
from perfdata import PerfData

FAULTS = WORKLOADS / "faults"
SLEEP = shutil.which("sleep")
# The only real programs on the PATH, so that no example can install or reach anything.
TOOLS = "sh cat chown cut dd duckdb mkfifo perf promtool rm setarch true".split()
# The older build is so much slower that no noise can trip a gate.
OLD, NEW = f"exec {FAULTS} 10000", f"exec {FAULTS} 300"
PROGRAMS = {
    "bin/make": f'case "$*" in "" | -j8 | test) {NEW} ;; *) exit 2 ;; esac',
    "bin/sleep": f"exec {SLEEP} 0.3",
    "bin/sudo": 'exec "$@"',
    "server": f"[ $# = 0 ] && exec {SLEEP} 60; exec {WORKLOADS}/sharing false 999999",
    **dict.fromkeys(["old", "base/bench"], OLD),
    **dict.fromkeys(["new", "new/bench", "benchmark", "program"], NEW),
}
LINKS = {"bin/perftape": PERFTAPE, "sharing": WORKLOADS / "sharing",
         "build/tests/workloads/threads": WORKLOADS / "threads"}
LONG = "perf prod bug week service before after hosts/a hosts/perf".split()


def long_recording(host: str, epoch: int = 1700000000) -> str:
    """The script of 400 seconds of two threads, each on a CPU of its own."""
    events = ["task-clock unit=msec decimals=6", "cycles", "instructions", "page-faults",
              "context-switches"]
    return (f"run epoch={epoch}000000000 period=1000000000\nfact hostname {host}\n"
            + "".join(f"event {event}\n" for event in events)
            + "".join(f"cpu {n} core={n}\nplace cpu={n} pid=7 tid={7 + n} thread=t{n}\n"
                      for n in range(2))
            + "grid\n"
            + "".join(f"snap {n}{f' {n * 1000}' * 2 * len(events)}\n" for n in range(1, 401)))


def write_samples(path: Path) -> None:
    """Two threads that contend for one line."""
    hitm_load, store = 1 << 1 | 1 << 6 | 1 << 11 | 1 << 23, 1 << 2 | 1 << 6 | 1 << 8
    data = PerfData()
    data.comm(10, 10, "demo", is_exec=True)
    data.mmap(10, 0x1000, 0x1000, "/absent/demo", code=True)
    data.mmap(10, 0x2000, 0x1000, "//anon")
    data.fork(10, 11, 10)
    for cpu in 0, 1:
        for source in [hitm_load, store] * 10:
            data.sample(10, 10 + cpu, cpu, 0x1000, 0x2000 + 8 * cpu, source)
    data.write(path)


def shows_a_failed_gate(text: str) -> bool:
    return " FAILED: " in text


def provide(case: Case, text: str) -> None:
    """Fills the case's folder for this example. Its PATH is to be the folder `bin`."""
    def place(name: str) -> Path:
        (case.dir / name).parent.mkdir(parents=True, exist_ok=True)
        return case.dir / name

    for name, script in PROGRAMS.items():
        # `new` is a program in some examples, and a folder in others.
        if name != ("new" if "new/" in text else "new/bench"):
            place(name).write_text(f"#!/bin/sh\n{script}\n")
            place(name).chmod(0o755)
    tools = {f"bin/{tool}": Path(path) for tool in TOOLS if (path := shutil.which(tool))}
    for name, target in {**LINKS, **tools}.items():
        place(name).symlink_to(target)
    for name in LONG:
        if name == "perf" and "perftape record" in text:
            continue
        case.tape(long_recording(name), str(place(f"{name}.ptape")))
    write_samples(place("perf.data"))
    recorded = {"base.ptape": "./old", "artefact/main.ptape": "./old"}
    if shows_a_failed_gate(text):
        recorded = {"base.ptape": "./benchmark", "new.ptape": "./old"}
    for name, program in recorded.items():
        if name in text:
            case.perftape("record", "-r", 5, "-o", place(name), program)
    if "--follow host.ptape" in text:
        case.tape(long_recording("host") + "kill\n", "host.ptape.20231114-221320.000")
    if " hours" in text:
        epoch = int(time.mktime((2026, 1, 5, 15, 52, 0, 0, 0, -1)))
        name = time.strftime("hours/host.ptape.%Y%m%d-%H%M%S.000", time.gmtime(epoch))
        case.tape(long_recording("host", epoch), str(place(name)))
    if "perftape history" in text:
        for n in range(6):
            case.tape(long_recording(f"host\nfact note.commit c{n}", 1700000000 + n),
                      str(place(f"results/{n}.ptape")))
    if "fleet.csv" in text:
        case.perftape("report", "--per-host", "--format=csv", "-o", "fleet.csv", "hosts/a.ptape")
