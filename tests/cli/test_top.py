"""--sort and --top, in report, export and diff."""

import json
import random
from collections import Counter

from harness import Case

# task-clock is in ms. The last process had no counter for cs.
PROCESSES = """event cs
event task-clock unit=msec decimals=6
context host.forks
place pid=1 thread=a
place pid=2 thread=b
place pid=3 thread=c
place pid=4 thread=b
place pid=5 thread=e
grid
snap 1 5 1000000 1 4000000 0 2000000 9 3000000 0,1,0 5000000 | 7
"""


def by_name(runs):
    """A script of runs, each a dict from a process's name to its reading of cs."""
    script = ""
    for number, run in enumerate(runs):
        script += "run\nevent cs\n"
        script += "".join(f"place pid={100 * number + i + 1} thread={name}\n"
                          for i, name in enumerate(run))
        script += f"grid\nsnap 1 {' '.join(map(str, run.values()))}\n"
    return script


class Report(Case):
    def column(self, name, *words, cells=("scope", "value", "status")):
        return [tuple(row[cell] for cell in cells)
                for row in self.rows("report", *words) if row["name"] == name]

    def test_a_scope_without_a_value_comes_after_zero(self):
        self.tape(PROCESSES)
        self.assertEqual(self.column("cs", "--per-process", "--sort", "context-switches"),
                         [("b-4", "9", "measured"), ("a-1", "5", "measured"),
                          ("b-2", "1", "measured"), ("c-3", "0", "measured"),
                          ("e-5", "", "not-counted")])
        for top, others in (3, ("0", "partial")), (4, ("", "not-counted")):
            self.assertEqual(self.column("cs", "--per-process", "--sort", "cs", "--top", top)[top:],
                             [("(others)", *others)])
        self.assertEqual(len(self.column("cs", "--per-process", "--top", 5)), 5)

    def test_cpu_time_ranks_or_else_the_first_event(self):
        self.tape(PROCESSES)
        for words, first in (((), "e-5"), (("-e", "cs"), "b-4"),
                             (("-e", "cs", "--sort", "task-clock"), "e-5")):
            self.assertEqual(self.column("cs", "--per-process", "--top", 1, *words)[0][0], first)
        self.assertEqual(self.column("task-clock", "--per-process", "-e", "cs", "--sort",
                                     "task-clock"), [])
        self.tape("run flags=4\nevent cpu-clock\nevent cs\nplace cpu=0\nplace cpu=1\ngrid\n"
                  "snap 1 1001 1 1000 2\n")
        self.assertEqual(self.column("cs", "-A", "--top", 1)[0][0], "CPU1")

    def test_metrics_rank_and_come_from_the_sums(self):
        self.tape("event a\nevent b\nplace cpu=0\nplace cpu=1\nplace cpu=2\ngrid\n"
                  "snap 1 1 1 9 1 8 2\n")
        self.assertEqual(self.column("m", "-A", "--metric", "m=a/b", "--sort", "m", "--top", 1),
                         [("CPU1", "9", "measured"), ("(others)", "3", "measured")])

    def test_the_context_of_the_machine_is_no_process(self):
        self.tape(PROCESSES)
        rows = self.rows("report", "--per-comm", "--top", 1, "--context")
        self.assertEqual(list(dict.fromkeys(row["scope"] for row in rows)),
                         ["b", "(others)", "all"])
        self.assertEqual(self.row(rows, name="host.forks")["scope"], "all")

    def test_context_ranks_cgroups(self):
        self.tape("event cs\nplace cpu=0 cgroup=x\nplace cpu=0 cgroup=y\nplace cpu=0 cgroup=z\n"
                  "grid\n" + "".join(f"context cgroup.throttled cgroup={name}\n" for name in "xyz")
                  + "snap 0 flags=1 0 0 0 | 0 0 0\nsnap 1 3 2 1 | 10 30 20\n")
        self.assertEqual(
            self.column("cgroup.throttled", "--per-cgroup", "--sort", "cgroup.throttled", "--top",
                        1), [("y", "30", "measured"), ("(others)", "30", "measured")])

    def test_an_inner_cgroup_is_counted_once(self):
        self.tape("event cs\n" + "".join(f"place cpu=0 cgroup={name}\n" for name in
                                         ("x", "x/a", "xy", "xy/b")) + "grid\nsnap 1 100 50 10 5\n")
        self.assertEqual([row[:2] for row in self.column("cs", "--per-cgroup", "--top", 1)],
                         [("x", "100"), ("(others)", "10")])

    def test_an_inner_cgroup_adds_only_the_events_that_the_outer_one_lacks(self):
        counts = {("a", "o"): 50, ("b", "o"): 7, ("a", "o/i"): 20, ("c", "o/i"): 3}
        for more, others in ({}, [0, 0, 3]), ({("a", "x"): 100}, [50, 7, 3]):
            (self.dir / "in").write_text("".join(
                f"{count},,{event},{cgroup},1000,100.00,,\n"
                for (event, cgroup), count in {**counts, **more}.items()))
            rows = self.rows("report", "--per-cgroup", "--top", 1, "--metric", "m=c+b", "in")
            self.assertEqual([int(row["value"]) for row in rows if row["scope"] == "(others)"],
                             [*others, others[1] + others[2]])

    def test_a_level_that_has_ended_is_not_in_the_sum(self):
        self.tape("event cs\nevent size flags=4\nplace pid=1 thread=a\nplace pid=2 thread=b\n"
                  "place pid=3 thread=c\ngrid\nsnap 1 9 1 1 10 1 800\nsnap 2 9 2 1 20 - -\n")
        self.assertEqual(self.column("size", cells=["value"]), [("22",)])
        self.assertEqual(self.column("size", "--per-comm", "--top", 1, cells=("value", "high")),
                         [("2", "2"), ("20", "")])

    def test_the_others_are_a_mean_over_all_runs(self):
        self.tape(by_name([{"a": 100, "b": 10}, {"a": 200, "c": 30, "b": 20}, {"a": 300}]))
        self.assertEqual(self.column("cs", "--per-comm", "--top", 1,
                                     cells=("scope", "value", "status", "runs", "stddev")),
                         [("a", "200", "measured", "3", "100"),
                          ("(others)", "20", "measured", "3", "")])

    def test_a_run_that_did_not_count_an_event_is_no_zero_in_the_others(self):
        counted = ("run\nevent a\nevent b\nplace pid=1 thread=p\nplace pid=2 thread=q\ngrid\n"
                   "snap 1 9 100 1 40\n")
        for event in "", "event b flags=1\n":
            other = (f"run\nevent a\n{event}place pid=3 thread=p\nplace pid=4 thread=q\n"
                     "grid\nsnap 1 2 1\n")
            for script in counted + other, other + counted:
                self.tape(script)
                rows = self.rows("report", "--per-process", "--sort", "a", "--top", 1)
                self.assertEqual([(row["name"], row["value"], row["status"], row["runs"])
                                  for row in rows if row["scope"] == "(others)"],
                                 [("a", "2", "measured", "2"), ("b", "40", "partial", "1")])

    def test_hosts_are_added_up(self):
        self.tape("".join(f"run\nfact hostname {host}\nevent cs\nplace\ngrid\nsnap 1 {count}\n"
                          for host, count in (("x", 1), ("y", 50), ("z", 20), ("x", 3))))
        self.assertEqual(self.column("cs", "--per-host", "--top", 1),
                         [("y", "50", "measured"), ("(others)", "22", "measured")])

    def test_rows_add_up_to_the_total_in_every_window_phase_and_run(self):
        pick = random.Random(1)
        script = ""
        for host in "xxy":
            script += f"run\nfact hostname {host}\nevent cs\n"
            script += "".join(f"place cpu={cpu}\n" for cpu in range(6)) + "grid\n"
            counts = [0] * 6
            for second in range(1, 7):
                counts = [count + 2 * pick.randrange(2**50) for count in counts]
                script += f"phase p{second % 2}\nsnap {second} {' '.join(map(str, counts))}\n"
        self.tape(script)
        for words in [], ["--intervals"], ["-I", "2s"], ["--per-run"], ["--per-phase"]:
            cells = "run", "phase", "start", "scope", "value"
            sums, tops = Counter(), {}
            for *window, scope, value in self.column("cs", "-A", "--top", 2, *words, cells=cells):
                sums[tuple(window)] += int(value)
                tops.setdefault(tuple(window), []).append(int(value))
            self.assertEqual(sums, {tuple(row[:3]): int(row[4])
                                    for row in self.column("cs", *words, cells=cells)})
            every = self.column("cs", "-A", *words, cells=cells)
            for window, values in tops.items():
                self.assertEqual(values[:-1], sorted((int(row[4]) for row in every
                                                      if row[:3] == window), reverse=True)[:2])

    def test_every_format(self):
        self.tape(PROCESSES)
        for words in (["--wide", "--format", "csv"], ["-x,"], ["-j"],
                      *(["--format", name] for name in ("text", "json", "markdown", "html"))):
            text = self.perftape("report", "--per-process", "--top", 1, *words).stdout
            self.assertRegex(text, r"(?s)e-5.*\\?\(others\\?\)")
        text = self.perftape("report", "--per-process", "--top", 1).stdout
        self.assertRegex(text, r"\n \(others\) +15 +10\.00 ")

    def test_wrong_usage(self):
        self.tape(PROCESSES)
        for words, message in ((["--top", 1], "needs a scope"),
                               (["--per-comm", "--top", 0], "at least 1"),
                               (["--per-comm", "--sort", "cz"], "names are cs, task-clock"),
                               (["--per-comm", "--sort", "*"], "could be cs or task-clock"),
                               (["--per-host", "--top", 1, "--intervals"], "by their totals")):
            done = self.perftape("report", *words, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_an_export_keeps_the_same_scopes_throughout(self):
        path = self.tape("event cs\nplace pid=1 thread=a\nplace pid=2 thread=b\ngrid\n"
                         "snap 1 1 5\nsnap 2 101 -\n")
        with open(path, "rb") as file:
            text = self.perftape("export", "--format", "openmetrics", "--per-process", "--top", 1,
                                 "-", stdin=file).stdout
        self.assertNotIn('"b"', text)
        counts = [line.split()[1] for line in text.splitlines()
                  if line.startswith("perftape_event_total")]
        self.assertEqual(counts, ["0", "1", "101", "0", "5", "5"])
        trace = self.perftape("export", "--format", "perfetto", "--per-process", "--top", 1).stdout
        self.assertIn("(others)", json.dumps(json.loads(trace)))


class Diff(Case):
    def compare(self, base, new, *words, **options):
        self.tape(by_name(base), "base")
        self.tape(by_name(new), "new")
        return [(row["scope"], row["base"], row["new"])
                for row in self.rows("diff", "base", "new", *words, **options)
                if row["name"] == "cs"]

    def test_the_size_of_a_change_ranks(self):
        base = [{"tiny": 1, "big": 1000, "gone": 60, "unknown": 9000}]
        new = [{"tiny": 9, "big": 900, "born": 70, "unknown": "0,1,0"}]
        self.assertEqual([row[0] for row in self.compare(base, new, "--per-process")],
                         ["big", "born", "gone", "tiny", "unknown"])

    def test_the_others_are_summed_in_each_run(self):
        base = [{"a": 100, "b": 1, "c": 9}, {"a": 100, "b": 9, "c": 1}]
        new = [{"a": 500, "b": 2, "c": 10}, {"a": 500}]
        self.assertEqual(self.compare(base, new, "--per-comm", "--top", 1),
                         [("a", "100", "500"), ("(others)", "10", "6")])

    def test_hiding_a_scope_changes_no_gate_or_verdict(self):
        base = [{"big": 1000 + i, "small": 10} for i in range(3)]
        new = [{"big": 900 + i, "small": 20} for i in range(3)]
        self.compare(base, new)
        words = "base", "new", "--per-comm", "--fail-on", "cs=+50%"
        self.assertEqual(self.row(self.rows("diff", *words, "--top", 1, status=1), scope="big"),
                         self.row(self.rows("diff", *words, status=1), scope="big"))
        self.assertRegex(self.perftape("diff", *words, "--top", 1, status=1).stdout,
                         r"small.*cs \+100")
        self.compare(base, [{"big": 900, "small": "0,1,0"}] * 3, "--per-comm", "--top", 1,
                     "--fail-on", "cs=+50%", status=3)

    def test_people_get_one_line_for_each_scope(self):
        self.tape(PROCESSES, "base")
        path = self.tape(PROCESSES.replace("2000000", "9000000"), "new")
        with open(path, "rb") as file:
            text = self.perftape("diff", "base", "-", "--per-comm", "--top", 1, stdin=file).stdout
        self.assertRegex(text, r"verdict *\nc +task-clock .*\n\(others\) +task-clock .*\nall ")
        self.assertIn("names are", self.perftape("diff", "base", "new", "--per-comm", "--sort",
                                                 "cz", status=2).stderr)
