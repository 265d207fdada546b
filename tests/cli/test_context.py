"""The context in reports, cuts, exports and comparisons, from made-up recordings."""

import json
import os
import random

from harness import Case

CPUS = "cpu 0\ncpu 1\nevent cs\nplace cpu=0\nplace cpu=1\ngrid\n"
SERIES = ("context host.cpu_busy unit=sec decimals=2\ncontext task.rss unit=bytes flags=1\n"
          "context host.oom_kills\n")
# The level is 10 for 1 s, 40 for 3 s with a peak of 90, and then 20 for 1 s.
PLAIN = "snap 1 1 1 | 100 10 ?\nsnap 4 2 2 | 250 40,1,90 ?\nsnap 5 3 3 | 300 20 ?\n"
# It is read at every second snapshot.
SPARSE = "snap 1 1 1 | - - ?\nsnap 2 2 2 | 100 10 ?\nsnap 3 3 3 | - - ?\nsnap 4 4 4 | 300 30 ?\n"


def run(snapshots=PLAIN, options="", facts=""):
    return f"run flags=4 {options}\n{facts}{CPUS}{SERIES}{snapshots}"


class Context(Case):
    def busy(self, *words):
        return [(row["value"], row["status"])
                for row in self.rows("report", "-e", "host.cpu_busy", *words)]

    def levels(self, *words):
        return [tuple(row[key] for key in ("value", "low", "mean", "high"))
                for row in self.rows("report", "-e", "task.rss", *words)]


class Rows(Context):
    def test_it_appears_only_when_it_is_asked_for(self):
        self.tape(run())
        for words in (["report", "--format", "csv"], ["report", "--format", "json"],
                      ["report", "-x,"], ["report", "-j"], ["report", "-e", "*", "-x,"],
                      ["export", "--format", "perfetto"], ["export", "--format", "openmetrics"],
                      ["diff", "--format", "csv", "perf.ptape", "perf.ptape"]):
            with self.subTest(words):
                self.assertNotIn("cpu_busy", self.perftape(*words).stdout)
                self.assertIn("host.cpu_busy", self.perftape(*words, "--context").stdout)
        rows = self.rows("report", "-e", "HOST.*,cs")
        self.assertEqual([(row["kind"], row["name"], row["value"], row["unit"], row["status"])
                          for row in rows],
                         [("event", "cs", "6", "", "measured"),
                          ("context", "host.cpu_busy", "3", "sec", "measured"),
                          ("context", "host.oom_kills", "", "", "not-supported")])

    def test_mistakes(self):
        self.tape(run())
        self.assertIn("host.cpu_busy", self.perftape("report", "-e", "host.busy", status=2).stderr)
        self.tape("event cs\ngrid\nsnap 1 5\n")
        self.assertIn("no context", self.perftape("report", "--context").stderr)

    def test_it_is_never_added_up_once_for_each_cpu(self):
        self.tape(run())
        for words in (["-A"], ["--per-core"], ["--per-socket"], ["-C", "1"], ["-A", "-I", "9000"]):
            with self.subTest(words):
                rows = self.rows("report", "--context", *words)
                row = self.row(rows, name="host.cpu_busy")
                self.assertEqual((row["scope"], row["value"]), ("all", "3"))
                self.row(rows, name="host.oom_kills", scope="all")

    def test_cgroups_have_their_scopes_and_a_nested_one_counts_once(self):
        self.tape("event cs\nplace cgroup=a\nplace cgroup=a/b\nplace cgroup=c\ngrid\n"
                  "context cgroup.memory cgroup=a flags=1\n"
                  "context cgroup.memory cgroup=a/b flags=3\n"
                  "context cgroup.memory cgroup=c flags=1\n"
                  "snap 1 1 1 1 | 100 70 1\nsnap 2 2 2 2 | 10 7 50\n")
        rows = self.rows("report", "-e", "cgroup.memory", "--per-cgroup")
        self.assertEqual([(row["scope"], row["value"], row["high"]) for row in rows],
                         [("a", "10", "100"), ("a/b", "7", "70"), ("c", "50", "50")])
        row, = self.rows("report", "-e", "cgroup.memory")
        self.assertEqual((row["value"], row["low"], row["high"]), ("60", "60", "101"))

    def test_levels(self):
        self.tape(run())
        self.assertEqual(self.levels(), [("20", "10", "30", "90")])
        self.assertIn("(low 10, mean 30, high 90)", self.perftape("report", "--context").stdout)
        self.assertRegex(self.perftape("report", "--wide", "-e", "task.rss").stdout, r" 20\n")
        self.assertEqual(self.levels("-I", "4000"), [("40", "10", "32.5", "90"), ("20",) * 4])
        self.assertEqual(self.levels("--time", "1,"), [("20", "20", "35", "90")])
        row, = self.rows("report", "-e", "host.cpu_busy")
        self.assertEqual(list(row.items())[21:24], [("low", ""), ("mean", ""), ("high", "")])

    def test_a_level_that_has_ended_keeps_its_last_value_and_peak(self):
        self.tape(run("snap 1 1 1 | 1 10 ?\nsnap 2 2 2 | 2 0,9,70 ?\n"))
        self.assertEqual(self.levels(), [("10", "10", "10", "70")])
        self.assertEqual(self.levels("--intervals"), [("10",) * 4, ("",) * 4])

    def test_a_counter_that_is_a_level_has_the_range_of_its_sum(self):
        self.tape("event l flags=4\nplace tid=1\nplace tid=2\ngrid\n"
                  "snap 1 10 90\nsnap 2 70 10\nsnap 4 30 -\n")
        self.assertEqual([(row["low"], row["mean"], row["high"]) for words in ([], ["--per-thread"])
                          for row in self.rows("report", *words)],
                         [("30", "60", "100"), ("10", "35", "70"), ("10", "50", "90")])

    def test_a_window_gets_only_what_was_read_within_it(self):
        self.tape(run(SPARSE))
        self.assertEqual(self.busy(), [("3", "measured")])
        self.assertEqual(self.busy("-I", "2000"), [("1", "measured"), ("2", "measured")])
        self.assertEqual(self.busy("--intervals"), [("", "not-counted")] * 4)
        self.assertEqual(self.busy("--time", "1,"), [("2", "partial")])
        self.assertEqual(self.busy("--time", ",3"), [("1", "partial")])
        self.assertEqual(self.levels("--time", "1,"), [("30", "10", "23.333333333333336", "30")])
        self.assertIn("not read at both ends",
                      self.rows("report", "-e", "host.cpu_busy", "--intervals")[0]["reason"])

    def test_pauses_phases_losses_and_gaps(self):
        self.tape(run("phase a\nsnap 1 1 1 | 100 1 ?\nsnap 2 flags=4 1 1 | 900 999 ?\n"
                      "phase b\nsnap 3 2 2 | 920,3 2 ?\nphase a\nsnap 4 3 3 | 923 3 ?\n"))
        self.assertEqual(self.busy("--per-phase"), [("1.03", "measured"), ("0.2", "partial")])
        self.assertEqual(self.levels(), [("3", "1", "2", "3")])
        self.tape(run("snap 1 1 1 | 100 1 ?\nsnap 2 flags=2 5 5 | 500 1 ?\nsnap 3 6 6 | 600 1 ?\n"))
        self.assertEqual(self.busy(), [("2", "partial")])
        self.assertEqual(self.busy("--time", "2,"), [("1", "measured")])

    def test_segments_runs_and_hosts(self):
        later = "snap 5 flags=1 3 3 | 300 20 ?\nsnap 10 4 4 | 400 50 ?\n"
        self.tape(run(options="id=1") + run(later, "id=1 part=1"))
        self.assertEqual((self.busy(), self.levels()),
                         ([("4", "measured")], [("50", "10", "40", "90")]))
        other = "snap 5 1 1 | 100 4 ?\n"
        self.tape(run() + run(other))
        self.assertEqual((self.busy(), self.levels()),
                         ([("2", "measured")], [("12", "4", "17", "90")]))
        self.tape(run(facts="fact hostname a\n") + run(other, facts="fact hostname b\n"))
        self.assertEqual(self.busy(), [("4", "measured")])
        self.assertEqual(self.busy("--per-host"), [("3", "measured"), ("1", "measured")])
        self.tape(run() + f"run flags=4\n{CPUS}snap 5 1 1\n")
        self.assertEqual(self.busy(), [("3", "partial")])

    def test_a_timeline_has_the_range_of_all_its_runs(self):
        self.tape(run(options=f"epoch={10**18}") +
                  run("snap 5 1 1 | 100 4 ?\n", f"epoch={10**18 + 10**10}"))
        self.assertEqual((self.busy("--clock"), self.levels("--clock")),
                         ([("4", "partial")], [("4", "4", "17", "90")]))

    def test_formulas(self):
        self.tape(run().replace("event cs", "event cs:u"))
        rows = self.rows("report", "--metric", "x=host.cpu_busy / cs", "--metric",
                         "y=host.oom_kills + 1")
        self.assertEqual(self.row(rows, name="x")["value"], "0.5")
        self.assertEqual(self.row(rows, name="y")["status"], "not-supported")
        self.assertNotIn("context", [row["kind"] for row in rows])
        self.assertEqual({row["scope"] for row in self.rows("report", "-A", "--metric", "x=cs")},
                         {"CPU0", "CPU1"})

    def test_formulas_in_a_file(self):
        (self.dir / "m.json").write_text(json.dumps([
            {"MetricName": "busy", "MetricExpr": "host.cpu_busy / cs"},
            {"MetricName": "written", "MetricExpr": "task.disk_written / cs"}]))
        file = "--metrics-file", "m.json"

        def metrics(*words):
            return [(row["scope"], row["name"], row["value"])
                    for row in self.rows("report", *file, *words) if row["kind"] != "event"]

        def statuses():
            rows = self.rows("list", "metrics", *file, "perf.ptape")
            return [self.row(rows, name=name)["status"] for name in ("busy", "written")]

        self.tape(run())
        for words in [], ["-M", "busy"], ["--per-phase"]:
            self.assertEqual(metrics(*words), [("all", "busy", "0.5")])
        self.assertIn(("all", "y", "1"), metrics("--metric", "y=2 * busy"))
        self.assertEqual(metrics("-A") + metrics("-e", "cs"), [])
        self.assertEqual(statuses(), ["available", "missing"])
        self.tape("event cs:u\nevent task.disk_written unit=bytes flags=16384\n"
                  "context host.cpu_busy\nplace pid=1 thread=a\ngrid\nsnap 1 4 80 | 1\n")
        for words in [], ["-M", "written"]:
            self.assertEqual(metrics("--per-process", *words), [("a-1", "written", "20")])
        self.assertEqual(statuses(), ["available", "available"])

    def test_a_wide_recording_that_is_added_up_while_it_is_decoded(self):
        places = "".join(f"place cpu={n}\n" for n in range(200))
        snaps = "".join(f"snap {t} {('?' if t == 300 else str(t)) + f' {t}' * 199} | {t * t}\n"
                        for t in range(1, 321))
        self.tape(f"event cs\n{places}grid\ncontext host.forks\n{snaps}")
        rows = self.rows("report", "--intervals", "--context")
        self.assertEqual([row["value"] for row in rows if row["kind"] == "context"],
                         [str(2 * t - 1) for t in range(1, 321)])


class Cuts(Context):
    def table(self, *words):
        rows = self.rows("report", "--context", *words)
        return [[round(float(row[key])) if key == "mean" and row[key] else row[key]
                 for key in ("start", "end", "name", "value", "status", "low", "mean", "high")]
                for row in rows]

    def test_a_cut_reports_what_the_original_does(self):
        rng = random.Random(1)
        total, lines = 0, []
        for time in range(1, 41):
            total += rng.randrange(100)
            level = 1200 * rng.randrange(1, 1000)
            high = level + rng.randrange(9)
            lines.append(f"snap {time} flags={4 * (time == 17)} {time} {time} | "
                         f"{total},{3 if time == 9 else 1} {level},1,{high} ?\n")
        self.tape(run("".join(lines)))
        for words in (["-I", "4000"], ["--time", "10,30"], ["--time", "6,", "-I", "6000"],
                      ["-C", "1"], ["-e", "cs", "--context"]):
            with self.subTest(words):
                self.perftape("convert", *words, "-o", "cut")
                self.assertEqual(self.table("cut", *words), self.table(*words))
                whole = words[:2] if words[0] == "--time" else []
                self.assertEqual(self.levels("cut")[0][1::2], self.levels(*whole)[0][1::2])

    def test_thinning_between_readings_keeps_the_total(self):
        self.tape(run(SPARSE))
        self.perftape("convert", "-I", "3000", "-o", "cut")
        self.assertEqual(self.busy("cut"), [("3", "measured")])
        self.perftape("convert", "--time", "1,", "-o", "cut")
        self.assertEqual(self.busy("cut"), [("2", "partial")])

    def test_events_choose_among_the_context_too(self):
        self.tape(run())
        for chosen, kept in (("cs", ["cs"]), ("task.*", ["task.rss"])):
            self.perftape("convert", "-e", chosen, "-o", "cut")
            self.assertEqual([row["name"] for row in self.rows("report", "--context", "cut")], kept)

    def test_redaction(self):
        facts = {"kernel_command_line": "password=SECRET", "distribution": "SECRET 1",
                 "memory_kib": "1024", "cpu_limit": "0.5", "memory_limit_bytes": "4096",
                 "transparent_huge_pages": "never", "mitigations": "none needed"}
        self.tape("".join(f"fact {key} {value}\n" for key, value in facts.items()) +
                  "event cs\nplace cgroup=SECRET\ngrid\ncontext cgroup.throttled cgroup=SECRET\n"
                  "snap 1 1 | 7\nrun\nfact distribution debian 12\n")
        self.perftape("convert", "--redact", "-o", "out",
                      env={**os.environ, "XDG_STATE_HOME": str(self.dir)})
        shown = {row["name"]: row["value"] for row in self.rows("info", "out")}
        self.assertNotIn("SECRET", json.dumps(shown))
        self.assertEqual({key: shown[key] for key in facts if key in shown},
                         {key: value for key, value in facts.items() if "SECRET" not in value})
        self.assertEqual(shown["run2.distribution"], "debian 12")
        rows = self.rows("report", "--per-cgroup", "--context", "out")
        self.assertEqual([(row["scope"], row["name"]) for row in rows],
                         [(shown["cgroups"], "cs"), (shown["cgroups"], "cgroup.throttled")])


def command(cpu, wait, throttled=0, state=1, switches=50):
    """One second, on a machine that is three quarters busy. The times are in ms."""
    names = ["host.cpu_busy", "host.cpu_idle", "host.cpu_iowait", "host.cpu_steal",
             "task.cpu_time", "task.run_wait", "cgroup.throttled"]
    return ("run\nfact cpu_limit 0.2\nevent cs\ngrid\n" +
            "".join(f"context {name} unit=sec decimals=3\n" for name in names) +
            f"context task.rss unit=bytes flags=1\nsnap 1 {switches} | 1500 500 0 0 {cpu} "
            f"{wait},{state} {throttled} {cpu << 20},1,{1 << 30}\n")


class Words(Context):
    def test_text_tells_the_states_apart(self):
        for script, words in (
                (command(250, 740), "running 25% of the time, waiting for a CPU 74%, asleep 1%"),
                (command(10, 0), "running 1% of the time, waiting for a CPU 0%, asleep 99%"),
                (command(10, 20, state=3), "waiting for a CPU at least 2%, otherwise asleep"),
                (command(1900, 6000), "1.90 threads running and 6.00 waiting for a CPU"),
                (command(200, 0, 800), "asleep 0%\n cgroup   throttled 80% of the time, by a limit "
                                       "of 0.2 CPUs")):
            with self.subTest(words):
                self.tape(script)
                text = self.perftape("report").stdout
                self.assertIn(words, text)
                self.assertIn("machine  75% busy", text)
                self.assertIn("1.0 GiB at the highest", text)

    def test_several_hosts_have_no_summary(self):
        self.tape("".join(command(1, 1).replace("run\n", f"run\nfact hostname {host}\n")
                          for host in "ab"))
        self.assertNotIn("busy", self.perftape("report").stdout)

    def test_diff(self):
        self.tape("".join(command(900, 10 + n, switches=50 + n) for n in range(4)), "base")
        self.tape("".join(command(300, 690 + n, switches=54 + n) for n in range(4)), "new")
        self.assertRegex(self.perftape("diff", "base", "new").stdout,
                         r"tasks +base +running 90% .*\n +new +running 30% .* CPU 69%")
        for name in ("base", "new"):
            self.perftape("convert", name, "-e", "cs", "-o", name + ".bare")
        self.assertEqual(self.rows("diff", "base", "new"),
                         self.rows("diff", "base.bare", "new.bare"))
        rows = self.rows("diff", "base", "new", "--fail-on", "task.run_wait=+50%", status=1)
        row, = (row for row in rows if row["kind"] == "context")
        self.assertEqual((row["name"], row["base"], row["verdict"]),
                         ("task.run_wait", "0.0115", "up"))
        self.perftape("diff", "base", "new", "--fail-on", "task.rss=+1%", "--strict")
        self.perftape("diff", "base.bare", "new", "--fail-on", "task.rss=+1%", status=3)

    def test_diff_compares_the_means_of_a_level(self):
        self.tape(run())
        row = self.row(self.rows("diff", "--context", "perf.ptape", "perf.ptape"), name="task.rss")
        self.assertEqual(row["base"], "30")
