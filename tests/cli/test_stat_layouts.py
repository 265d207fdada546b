"""What stat prints, with a stand-in for the recorder that sends a made-up recording."""

import json
import os
import re
import shutil
import subprocess

from harness import PERFTAPE, Case
from permissions import need

RECORDER = """#!/bin/sh
printf '%s\\n' "$@" >words
cat sent >/dev/fd/${1#--stat-fd=}
"""
COMMAND = """
fact user_time_ns 1250000000
fact system_time_ns 250000000
event task-clock unit=msec decimals=6
event cycles
event instructions
event branches
event branch-misses
event slots flags=1
grid
snap 1 500000000 1000000000 1500000000 1000000 20000
snap 2 1500000000 3000000000 4500000000 1500000,2000000000,1500000000 50000
"""
CPUS = """
run flags=4
cpu 0 core=0 cluster=0 l3=0
cpu 1 core=0 cluster=0 l3=0
cpu 2 socket=1 node=1 cluster=1 l3=1
event cs
event faults
place cpu=0
place cpu=1
place cpu=2
grid
event duration_time unit=ns
place
series 2 3
snap 1 1 10 2 20 3 30 1000000000
snap 2 5 50 6 60 7 70 2000000000
"""
RUNS = "".join(f"run\nevent cs\ngrid\nsnap {seconds} {count}\n"
               for seconds, count in ((0.9, 90), (1.1, 110)))
HYBRID = """
event cpu_atom/cycles/ pmu=cpu_atom flags=16
event cpu_core/cycles/ pmu=cpu_core flags=16
event cpu_core/slots/ pmu=cpu_core flags=16
grid
snap 1 900,1000,300 3500,1000,700 77,1000,700
"""
# The second snapshot of `lost` is marked as incomplete, and `starved` never has a counter.
DAMAGED = """
event cs
event lost
event starved
grid
snap 1 5 7 0,9,0
snap 2 8 9,2000000000,2000000000,3 0,19,0
"""
# The rate of `cs` rests on a clock that lacks a part.
WEAK_CLOCK = "event task-clock unit=msec decimals=6\nevent cs\ngrid\nsnap 1 500000000,9,9,3 4"
SCOPES = ["-A", "--per-core", "--per-cluster", "--per-cache", "--per-die", "--per-socket",
          "--per-node"]


class Layouts(Case):
    def setUp(self):
        super().setUp()
        shutil.copy(PERFTAPE, self.dir)
        (self.dir / "perftape-record").write_text(RECORDER)
        (self.dir / "perftape-record").chmod(0o755)

    def stat(self, script, *words, **env):
        self.tape(script, "sent")
        done = subprocess.run(["./perftape", "stat", *words], cwd=self.dir, capture_output=True,
                              text=True, env={**os.environ, "LC_ALL": "C", **env}, timeout=60)
        self.assertEqual((done.returncode, done.stdout), (0, ""), done.stderr)
        return done.stderr

    def lines(self, *words, **env):
        return [line.rstrip() for line in self.stat(*words, **env).splitlines()]

    def words(self, *words, **env):
        return [" ".join(line.split()) for line in self.lines(*words, **env) if line]

    def test_text(self):
        self.assertEqual(self.lines(COMMAND, "job", "a b"), """
 Performance counter stats for 'job a b':

           1500.00 msec task-clock                       #    0.750 CPUs utilized
        3000000000      cycles                           #    2.000 GHz
        4500000000      instructions                     #    1.50  insn per cycle
           2000000      branches                         #    1.333 M/sec                       (75.00%)
             50000      branch-misses                    #    2.50% of all branches
   <not supported>      slots

       2.000000000 seconds time elapsed

       1.250000000 seconds user
       0.250000000 seconds sys


""".splitlines())  # noqa: E501

    def test_titles(self):
        for words, title in ((["-a", "job"], "'system wide'"), ([], "'system wide'"),
                             (["-C", "0,2"], "'CPU(s) 0,2'"), (["-p7", "job"], "process id '7'"),
                             (["-t", "8"], "thread id '8'"), (["a\033[2J"], "'a\\x1b[2J'")):
            text = self.stat(COMMAND, *words)
            self.assertIn(f"\n Performance counter stats for {title}:\n", text)
            self.assertEqual("seconds user" in text, "2J" in title)

    def test_text_follows_the_locale_and_columns_do_not(self):
        need("localedef")
        made = subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.dir / "de"],
                              capture_output=True)
        if made.returncode:
            self.skipTest("the sources of locales are not installed")
        # glibc leaks its copy of LOCPATH.
        german = {"LOCPATH": str(self.dir), "LC_ALL": "de", "ASAN_OPTIONS": "detect_leaks=0"}
        for words, line in (([], "3.000.000.000 cycles # 2,000 GHz"),
                            (["--no-big-num"], "3000000000 cycles # 2,000 GHz"),
                            (["--no-big-num", "-B"], "1.500,00 msec task-clock # 0,750"),
                            (["-x;"], "3000000000;;cycles;2000000000;100.00;2.000;GHz")):
            self.assertIn(line, "\n".join(self.words(COMMAND, *words, "job", **german)))
            (self.dir / "out").write_text(self.stat(COMMAND, *words, "job", **german))
            self.assertEqual(self.row(self.rows("report", "out"), name="cycles")["value"],
                             "3000000000")

    def test_runs(self):
        self.assertEqual(self.words(RUNS, "-r2", "--table", "job"), [
            "Performance counter stats for 'job' (2 runs):", "100 cs ( +- 10.00% )",
            "# Table of individual measurements:", "0.900 (-0.100) ###", "1.100 (+0.100) ###",
            "# Final result:", "1.000 +- 0.100 seconds time elapsed ( +- 10.00% )"])
        self.assertEqual(self.words(RUNS, "-r2", "-x,", "job"),
                         ["100,,cs,10.00%,1000000000,100.00,,"])

    def test_endless_runs_are_printed_one_by_one(self):
        self.assertEqual([line for line in self.words(RUNS, "-r0", "job") if "stats" not in line],
                         ["90 cs", "0.900000000 seconds time elapsed",
                          "110 cs", "1.100000000 seconds time elapsed"])

    def test_intervals_and_their_summary(self):
        script = "event cs\ngrid\nsnap 1 5\nsnap 2 12\n"
        self.assertEqual(self.words(script, "-I1s", "--summary", "job"), [
            "# time counts unit events", "1.000000000 5 cs", "2.000000000 7 cs",
            "Performance counter stats for 'job':", "12 cs", "2.000000000 seconds time elapsed"])
        for words, last in (([], "summary,12,"), (["--no-csv-summary"], "12,")):
            self.assertEqual(self.lines(script, "-I1s", "-x,", "--summary", *words)[1:],
                             ["2.000000000,7,,cs,1000000000,100.00,,",
                              last + ",cs,2000000000,100.00,,"])
        self.assertEqual(self.stat(script, "-I1s", "--interval-clear").count("\033[2J\n# "), 2)
        long = "event cs\ngrid\n" + "".join(f"snap {n} {n}\n" for n in range(1, 52))
        self.assertEqual(self.stat(long, "-I1s").count("counts unit events"), 3)

    def test_a_pause_is_not_zero(self):
        script = "event cs\ngrid\nsnap 1 flags=4 0,0,0\nsnap 2 12,9,9\n"
        self.assertEqual(self.words(script, "-I1s", "--metric", "twice=2*cs", "job")[1:], [
            "1.000000000 <not counted> cs", "2.000000000 12 cs", "2.000000000 # 24.000 twice"])

    def test_a_wrong_name_to_sort_by_does_not_cost_the_counts(self):
        self.assertEqual([line.split()[0] for line in self.words(CPUS, "-aA", "--sort", "cs")[1:4]],
                         ["CPU2", "CPU1", "CPU0"])
        plain = self.words(CPUS, "-aA", "-I1s")
        for name, cause in (("cz", "the names are cs, faults"), ("*s", "could be cs or faults")):
            with self.subTest(name):
                warning, *rest = self.words(CPUS, "-aA", "-I1s", "--sort", name)
                self.assertRegex(warning, cause + ".*not sorted")
                self.assertEqual(rest, plain)

    def test_scopes(self):
        self.assertEqual(self.words(CPUS, "-aA")[1:-1], [
            "CPU0 5 cs", "CPU1 6 cs", "CPU2 7 cs", "CPU0 50 faults", "CPU1 60 faults",
            "CPU2 70 faults", "CPU0 2000000000 ns duration_time"])
        for scope, label in zip(SCOPES[1:], ["S0-D0-C0", "S0-D0-CLS0", "S0-D0-L3-ID0", "S0-D0",
                                             "S0", "N0"]):
            with self.subTest(scope):
                key = scope.removeprefix("--per-")
                self.assertEqual(self.words(CPUS, "-a", scope, "-I1s")[:3], [
                    f"# time {key} cpus counts unit events", f"1.000000000 {label} 2 3 cs",
                    f"1.000000000 {label} 2 30 faults"])
                self.assertEqual({line.count(",") for line in self.lines(CPUS, scope, "-x,")}, {8})
                first = json.loads(self.lines(CPUS, scope, "-j")[0])
                self.assertEqual((first[key], first["aggregate-number"]), (label, 2))

    def test_cgroups_have_a_column(self):
        script = "event cs\nplace cpu=0 cgroup=web\nplace cpu=0 cgroup=db\ngrid\nsnap 1 5,1,1 7,1,1"
        self.assertEqual(sorted(self.words(script, "-G", "web,db")[1:3]), ["5 cs web", "7 cs db"])
        self.assertIn("5,,cs,web,1,100.00,,", self.lines(script, "-G", "web,db", "-x,"))

    def test_as_many_cgroups_as_events_are_paired_with_them(self):
        script = ("event cs\nevent faults\nplace cpu=0 cgroup=web\nplace cpu=0 cgroup=db\ngrid\n"
                  "snap 1 1,1,1 2,1,1 3,1,1 4,1,1")
        every = ["1 cs web", "2 faults web", "3 cs db", "4 faults db"]
        for words, rows in (("-e cs,faults -G web,db", [every[0], every[3]]),
                            ("-e cs -G db -e faults -G web", every[1:3]),
                            ("-e cs,faults --for-each-cgroup web,db", every),
                            ("-e cs,faults -G w*,db", every), ("-G web,db", every),
                            ("-e cs -M page_faults_per_second -G web,db", every)):
            with self.subTest(words):
                self.assertEqual(sorted(self.words(script, *words.split())[1:-1]), rows)

    def test_only_the_named_events_are_paired_with_cgroups(self):
        places = "".join(f"place cpu=0 cgroup={name}\n" for name in "abc") + "grid\n"
        script = f"event cs\nevent faults\nevent r1\n{places}context host.forks\n"
        script += "snap 1 1 2 3 4 5 6 7 8 9 | 10"
        paired = ["1 cs a", "5 faults b", "9 r1 c"]
        for words, more in ((["--context"], ["10 host.forks"]), (["--metric=x=host.forks"], [])):
            lines = self.words(script, "-e", "cs,faults,r1", "-G", "a,b,c", *words)[1:-1]
            self.assertEqual([line for line in lines if line[0] != "#"], paired + more)
        # One event has as many rows here as there are cgroups.
        script = "".join(f"event {pmu}/cycles/ pmu={pmu} flags=16\n"
                         for pmu in ("cpu_atom", "cpu_core")) + places + "snap 1 1 2 3 4 5 6"
        self.assertEqual(self.words(script, "-e", "cycles", "-G", "a,b,c", "--hybrid-merge")[1:-1],
                         ["3 cycles a", "7 cycles b", "11 cycles c"])

    def test_an_interrupted_run_is_left_out_of_the_mean(self):
        cut = "run\nfact interrupted 1\nfact user_time_ns 5\nevent cs\ngrid\nsnap 0.1 3\n"
        warning = "perftape: warning: run {} was interrupted, and is left out"
        self.assertEqual(self.words(RUNS + cut, "-r9", "--table", "job"),
                         [warning.format(3), *self.words(RUNS, "-r9", "--table", "job")])
        whole = "run\nfact user_time_ns 700\nevent cs\ngrid\nsnap 1 90\n"
        words = "-r9", "--metric", "user=user_time", "job"
        self.assertEqual(self.words(whole + cut, *words),
                         [warning.format(2), *self.words(whole, *words)])
        self.assertEqual(self.lines(whole + cut, "-r9", "-x,", "job")[1],
                         "90,,cs,,1000000000,100.00,,")

    def test_threads_that_counted_nothing_are_left_out_of_a_whole_machine(self):
        script = "event cs\nplace tid=7 thread=a\nplace tid=8 thread=b\ngrid\nsnap 1 5 0"
        self.assertEqual(self.words(script, "--per-thread", "-p7")[1:-1], ["a-7 5 cs", "b-8 0 cs"])
        self.assertEqual(self.words(script, "--per-thread", "-a")[1:-1], ["a-7 5 cs"])

    def test_types_of_core_are_not_extrapolated(self):
        parts, total = ["900 cpu_atom/cycles/", "3500 cpu_core/cycles/"], ["4400 cycles"]
        for words, rows in (([], parts + total), (["--no-merge"], parts),
                            (["--hybrid-merge"], total)):
            self.assertEqual(self.words(HYBRID, *words, "job")[1:-1], rows + ["77 cpu_core/slots/"])

    def test_statuses(self):
        self.assertEqual(self.words(DAMAGED, "job")[1:4],
                         ["8 cs", "9 lost (partial)", "<not counted> starved (0.00%)"])
        self.assertEqual(self.lines(DAMAGED, "-x,", "job")[1:], [
            "9,,lost,2000000000,100.00,,(partial)", "<not counted>,,starved,0,0.00,,"])
        self.assertEqual(self.words(DAMAGED, "--metric", "a=lost", "--metric", "b=starved")[4:6],
                         ["# 9.000 a (partial)", "# <not counted> b"])
        self.assertEqual(self.words(WEAK_CLOCK, "job")[1:3], [
            "500.00 msec task-clock # 0.500 CPUs utilized (partial)",
            "4 cs # 8.000 /sec (metric partial)"])

    def test_a_routine_cause_is_not_mixed_with_columns(self):
        script = "event cs\ngrid\nsnap 1 5,9,9,3\nincident 12 0 1\n"
        for words, explained in (([], True), (["-x,"], False), (["-j", "-v"], True)):
            self.assertEqual("only known in sum" in self.stat(script, *words, "job"), explained)

    def test_metrics_only(self):
        self.assertEqual(self.lines(COMMAND, "--metric-only", "-x,", "job"), [
            "GHz,insn per cycle,branch-misses of all branches,", "2.000,1.500,2.500,"])
        own = ("--metric-only", "--metric", "ratio=faults/cs", "-aA", "-C2", "-I1s")
        self.assertEqual(self.lines(CPUS, *own, "-x;")[:2],
                         ["time;cpu;ratio;", "1.000000000;CPU0;10.000;"])
        self.assertEqual(self.words(CPUS, *own)[:2],
                         ["# time cpu ratio", "1.000000000 CPU0 10.000"])
        self.assertEqual([json.loads(line) for line in self.lines(CPUS, *own, "-j")], [
            {"interval": second, "cpu": cpu, "ratio": "10.000000"}
            for second in (1, 2) for cpu in "012"])

    def test_topdown_is_a_table_of_metrics(self):
        events = "retiring", "bad-spec", "fe-bound", "be-bound"
        script = "".join(f"event topdown-{name}\n" for name in events) + "grid\nsnap 1 4 3 2 1"
        self.assertEqual(self.lines(script, "--topdown", "-x,", "job"), [
            "%  tma_retiring,%  tma_bad_speculation,%  tma_frontend_bound,%  tma_backend_bound,",
            "40.000,30.000,20.000,10.000,"])
        self.assertIn("4 topdown-retiring # 40.00% retiring",
                      self.words(script, "--topdown", "--no-metric-only", "job"))

    def test_null_quiet_and_verbose(self):
        self.assertEqual(self.words(CPUS, "-n", "job")[1:], ["2.000000000 seconds time elapsed"])
        self.assertEqual(self.stat(CPUS, "--null", "-x,", "job") + self.stat(CPUS, "-q", "job"), "")
        self.assertIn("branches: 1500000 2000000000 1500000000", self.lines(COMMAND, "-v", "job"))

    def test_a_recorder_that_is_killed(self):
        self.assertIn("stopped early", self.stat("event cs\ngrid\nsnap 1 5\nkill\n", "job"))

    def test_every_option_of_record_is_taken(self):
        """Those that are not about printing reach the recorder as they were given."""
        def listed(command):
            return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)",
                                  self.perftape(command, "--help").stdout, re.M))

        self.assertEqual(listed("record") - listed("stat"), {"--interval", "--version"})
        self.stat(COMMAND, "-dd", "-e", "a b", "--timeout=1s", "-x", "-e", "--", "job", "-e", "")
        sent = (self.dir / "words").read_text().splitlines()
        self.assertEqual(sent[2:6], ["--detailed", "--detailed", "--event=a b", "--timeout=1s"])
        self.assertEqual(sent[-4:], ["--", "job", "-e", ""])

    def test_report_reads_back_the_same_counts(self):
        def counts(*words):
            return sorted([row["scope"], row["name"], float(row["value"] or -1), row["status"]]
                          for row in self.rows("report", *words)
                          if row["kind"] == "event" and row["name"] != "duration_time")

        threads = "event cs\nplace tid=7 thread=a%20b\nplace tid=8 thread=c\ngrid\nsnap 1 1 2\n"
        cases = [(script, ["job"], []) for script in (COMMAND, HYBRID, DAMAGED, WEAK_CLOCK)]
        cases += [(CPUS, [scope], [scope]) for scope in SCOPES]
        cases += [(threads, ["--per-thread", "job"], ["--per-thread"]), (RUNS, ["-r2", "job"], []),
                  (RUNS, ["-r2", "--table", "job"], []), (COMMAND, ["-v", "job"], [])]
        for script, words, scope in cases:
            for timing, split in (([], []), (["-I1s", "--summary"], ["--intervals"])):
                for layout in ([], ["-x,"], ["-j"]):
                    with self.subTest(words=timing + layout + words, script=script):
                        self.stat(script, "-o", "out", *timing, *layout, *words)
                        self.assertEqual(counts("out", *scope, *split),
                                         counts("sent", *scope, *split))
