"""What the two versions are compared on. A new feature adds a line to one of these tables."""

THREADS = "event cs\nplace pid=1 tid=1 thread=a\nplace pid=1 tid=2 thread=b\ngrid\n"
CPUS = "run flags=4\ncpu 0\ncpu 1 core=1\nevent cycles\nplace cpu=0\nplace cpu=1\ngrid\n"

# Scripts (tests/support/script.h) that both versions can write.
SCRIPTS = {
    "threads": "fact command job\n" + THREADS + "snap 1 5 -\nphase p\nsnap 2 9 3\nsnap 3 - 8\n",
    "multiplexed": CPUS + "snap 1 10,8,4 7\nsnap 2 30,16,8 ?\nsnap 3 flags=2 40,24,12 9\n",
    "runs": "run id=1\n" + THREADS + "snap 2 5 1\nrun id=2\n" + THREADS + "snap 2 7 2\n",
    "parts": "run id=3\n" + THREADS + "snap 1 5 1\nrun id=3 part=1\n" + THREADS +
             "snap 1 flags=1 0 0\nsnap 2 4 4\n",
    "renamed": "run id=4\n" + THREADS + "snap 1 5 1\nsnap 2 7 1\nrun id=4 part=1\n" +
               THREADS.replace("=a", "=c") + "snap 2 flags=1 0 0\nsnap 4 8 1\n",
    "killed": THREADS + "snap 1 5 1\nsnap 2 6 2\nkill\n",
}

# Scripts that only today's version can write.
NEW_SCRIPTS = {
    "processes": "run flags=20\nevent cs\nplace pid=1 thread=a parent=0\n"
                 "place pid=0 thread=(idle)\nplace pid=7 born=5 thread=b parent=1\ngrid\n"
                 "snap 1 5 1 -\nsnap 2 6 2 4\n",
    "context": THREADS + "context host.forks\ncontext task.rss flags=1\n"
                         "snap 1 5 1 | 3 9,1,12\nsnap 2 6 2 | - ?\nflush\nsnap 3 7 4 | 8,3 4\n",
    "caches": CPUS + "cpu 1 core=1 cluster=2 l2=1 l3=0\nsnap 1 10 7\nsnap 2 30 9\n",
    "cases": "".join(f"run\nfact case {name}\nfact round 1\n{THREADS}snap 4 {n} 1\n"
                     for n, name in enumerate("ab")),
    "late-cases": f"run\n{THREADS}snap 4 5 1\nrun\nfact case a\n{THREADS}snap 4 9 1\n",
    "incident": THREADS + "snap 1 5 1\nincident 7 2 2\nsnap 2 6,2,2,3 2\n",
}

INTERVALS = "".join(f"{n:6}.000000000,{n},,cs,9,100.00,,\n" for n in range(1, 11))

# Saved perf stat output that both versions read alike.
TEXTS = {
    "intervals": INTERVALS,
    "totals": " Performance counter stats for 'job':\n\n   1,234   cycles   (50.00%)\n"
              "   <not counted>   cs\n\n   2.000000000 seconds time elapsed\n",
}

# Saved perf stat output that only today's version reads rightly.
NEW_TEXTS = {
    "zeroed": INTERVALS[:120] + "\0" * 100 + INTERVALS[220:],
    "remark": "   1,234   cycles   # 1.0 GHz  ( +-  9.00% )  (50.00%) -- went up\n"
              "   2.000000000 seconds time elapsed\n",
    "null": " Performance counter stats for 'job' (6 runs):\n 2.74 +- 0.01 seconds time elapsed\n",
    "simpleperf": "a,700,705,900,cpu-cycles,1.800000,GHz,\nTotal test time,2.000000,seconds,\n",
}

# Options of `convert`, whose output the other version has to read.
CONVERSIONS = ["", "--time 1,", "-I 2000", "--redact"]

# Released command lines, whose output and status stay as they are. FILE stands for each input.
COMMANDS = [
    "report FILE", "report --intervals --time ,3 FILE", "report -x, FILE", "report -j FILE",
    "report --format csv FILE", "report --format json FILE", "report --format markdown FILE",
    "report --format csv -I 2000 --time ,20 FILE", "report --format csv -A FILE",
    "report --format csv --per-thread FILE", "report --format csv --per-run --per-phase FILE",
    "report --format csv --no-scale -e cycles FILE", "report --format csv FILE FILE",
    "report --no-such-option FILE", "verify FILE", "info --format csv FILE",
    "diff --format csv FILE FILE", "c2c --format csv FILE",
    "export --format openmetrics --time ,3 FILE", "report --format csv -I 1000 FILE",
    "export --format openmetrics --per-thread FILE",
    "export --format openmetrics --per-thread -I 2000 FILE",
    "export --format perfetto --per-thread -I 2000 FILE",
]

# (command line, input) whose released output was wrong, and why.
CORRECTED: dict[tuple[str, str], str] = {
    ("diff --format csv FILE FILE", name): "a duration that a gap had shortened was taken as sound"
    for name in ("multiplexed", "every.ptape")} | {
    ("report --format csv -I 1000 FILE", "every.ptape"):
        "a last window lacked the rows of events that were not counted, which --intervals had",
    ("export --format openmetrics --per-thread FILE", "renamed"):
        "a renamed thread was two series, and neither ended at its total",
    ("export --format perfetto --per-thread -I 2000 FILE", "renamed"):
        "a window that ended with a segment had the thread's name from the next segment",
}
