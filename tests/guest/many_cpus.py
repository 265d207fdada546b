"""Counts what a snapshot of 64 CPUs costs, beside perf. `make bench-guest` runs it.

The recorded command measures its own recorder, so that starting and stopping are left out.
"""

import re
import shutil

from guest import CROSS, boot

SOFTWARE = "cpu-clock,context-switches,cpu-migrations,page-faults,minor-faults,major-faults"
LISTS = {"6 software": SOFTWARE, "6 software, 2 hardware": SOFTWARE + ",cycles,instructions"}
TOOLS = {"perftape": "perftape record -q", "perf": "perf stat record -o perf.data"}
SNAPSHOTS = 10
# Turning a tracepoint on interrupts every CPU, so the interrupts are counted first.
MEASURE = f"""sleep 2.5; cat /proc/interrupts >before
    sleep {SNAPSHOTS}; cat /proc/interrupts >after
    perf stat -x, -o calls -e raw_syscalls:sys_enter,cpu-migrations -p $PPID sleep {SNAPSHOTS}"""
SCRIPT = """[ -d /sys/kernel/tracing/events ] || mount -t tracefs none /sys/kernel/tracing
    {tool} -a -e {events} -I 1000 -- sh -c '{measure}'
    [ ! -e perf.ptape ] || perftape info --format csv >info"""
FOLDER = CROSS / "work" / "many_cpus"


def cross_cpu_interrupts(table: str) -> int:
    return sum(int(word) for line in table.splitlines() if line.lstrip().startswith("IPI")
               for word in line.split()[1:65])


def costs(name: str) -> list[int]:
    """System calls, migrations and cross-CPU interrupts."""
    calls, before, after = ((FOLDER / name / file).read_text()
                            for file in ("calls", "before", "after"))
    return [*map(int, re.findall(r"^\d+", calls, re.M)),
            cross_cpu_interrupts(after) - cross_cpu_interrupts(before)]


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    scripts = {f"{tool}-{n}": SCRIPT.format(tool=command, events=events, measure=MEASURE)
               for tool, command in TOOLS.items() for n, events in enumerate(LISTS.values())}
    boot(FOLDER, "2x16x2", scripts, "--timeout", "3000")
    print(f"{'Per snapshot':34} system calls   migrations   interrupts")
    for n, title in enumerate(LISTS):
        for tool in TOOLS:
            each = [cost / SNAPSHOTS for cost in costs(f"{tool}-{n}")]
            print(f"{title:24} {tool:9}" + "".join(f"{cost:13.1f}" for cost in each))
        info = (FOLDER / f"perftape-{n}" / "info").read_text()
        print(*(line for line in info.splitlines() if "skew" in line))


if __name__ == "__main__":
    main()
