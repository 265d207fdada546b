"""--filter and --for-each-cgroup, on the real kernel."""

import os
import subprocess

from harness import WORKLOADS, Case
from permissions import (can_count_cgroups, can_count_cpus, can_count_tracepoints, cgroup_root,
                         need)

WRITE = "syscalls:sys_enter_write"
# 30 writes of 7 bytes and 500 of 9, by two children.
WRITES = ["sh", "-c", "; ".join(f"dd if=/dev/zero of=/dev/null bs={size} count={count} status=none"
                                for size, count in ((7, 30), (9, 500)))]


def named(text, event=WRITE, modifiers=""):
    return f"{event}/filter='{text}'/{modifiers}"


class Filters(Case):
    def setUp(self):
        super().setUp()
        need(can_count_tracepoints)

    def counts(self, *words):
        return {row["name"]: int(row["value"]) for row in self.rows("report", *words)
                if row["kind"] == "event"}

    def test_each_applies_to_all_of_the_e_before_it(self):
        self.perftape("record", "-e", WRITE, "--filter", "count == 7", "-e", WRITE,
                      "-e", f"{{{WRITE}:u,{WRITE}/name=own/}}", "--filter", "count == 9", *WRITES)
        self.assertEqual(self.counts(), {named("count == 7"): 30, WRITE: 530,
                                         named("count == 9", modifiers="u"): 500,
                                         named("count == 9", "own"): 500})
        self.assertEqual(self.counts("-e", WRITE), {WRITE: 530})
        self.assertEqual(self.counts("-e", named("count == 7")), {named("count == 7"): 30})

    def test_several_must_all_hold(self):
        self.perftape("record", "-e", WRITE, "--filter", "count == 7 || count == 9",
                      "--filter", "count < 8", *WRITES)
        self.assertEqual(list(self.counts().values()), [30])

    def test_other_targets_and_later_runs(self):
        need(can_count_cpus)
        name = f"dd{os.getpid()}"
        (self.dir / name).symlink_to(subprocess.getoutput("command -v dd"))
        for words in (["-a"], ["--per-thread"], ["-a", "--per-thread"], ["-r", 2], ["--all-user"]):
            with self.subTest(words):
                self.perftape("record", *words, "-e", WRITE,
                              "--filter", f'count == 7 && comm == "{name}"',
                              "sh", "-c", WRITES[2].replace("dd ", f"./{name} "))
                self.assertEqual(list(self.counts().values()), [30])

    def test_different_filters_are_different_events(self):
        filters = ['comm ~ "dd"', 'comm ~ "DD"', 'comm != "/a,b/c"', 'comm != "/a,b/d"', None]
        for number, text in enumerate(filters):
            self.perftape("record", "-o", f"{number}.ptape", "-e", WRITE,
                          *(["--filter", text] if text else []), *WRITES)
        for base, new in (0, 1), (2, 3), (0, 4), (2, 2):
            rows = self.rows("diff", f"{base}.ptape", f"{new}.ptape", status=None)
            compared = [row for row in rows if WRITE in row["name"] and row["base"] and row["new"]]
            self.assertEqual(bool(compared), base == new, rows)
        self.assertEqual(self.counts("2.ptape"), {named('comm != "%2Fa%2Cb%2Fc"'): 530})
        self.assertEqual(self.counts("1.ptape"), {named('comm ~ "%44%44"'): 0})

    def test_a_formula_takes_the_filter_that_it_names(self):
        self.perftape("record", "-e", WRITE, "--filter", "count == 7", "-e", WRITE, *WRITES)
        rows = self.rows("report", "--metric", f'rest={WRITE} - "{named("count == 7")}"')
        self.assertEqual(self.row(rows, name="rest")["value"], "500")

    def test_long_filters_that_differ_at_their_ends(self):
        words = [word for size in (7, 9) for word in
                 ("-e", WRITE, "--filter", "fd != 99 && " * 30 + f"count == {size}")]
        self.perftape("record", *words, *WRITES)
        counts = self.counts()
        self.assertEqual(list(counts.values()), [30, 500])
        for name, value in counts.items():
            rows = self.rows("report", "--metric", f'same="{name}"')
            self.assertEqual(self.row(rows, name="same")["value"], str(value))

    def test_redacting_hides_it(self):
        self.perftape("record", "--redact", "-e", WRITE, "--filter", 'comm != "secret"', *WRITES)
        (name, value), = self.counts().items()
        self.assertEqual((name[:6], value), ("event-", 530))

    def test_mistakes_are_refused_before_the_command_runs(self):
        for words, said in ((["-e", WRITE, "--filter", "size == 1"], "refuses the filter 'size"),
                            (["-e", WRITE, "--filter", ""], "refuses the filter ''"),
                            (["-e", WRITE, "--filter", "x" * 5000], "at most 4095"),
                            (["-e", f"cs,{WRITE}", "--filter", "fd == 1"], "cs is not a trace"),
                            (["--filter", "fd == 1", "-e", WRITE], "must follow the -e")):
            self.assertIn(said, self.perftape("record", *words, "touch", "ran", status=125).stderr)
            self.assertEqual(os.listdir(self.dir), [])


class CgroupPatterns(Case):
    def setUp(self):
        super().setUp()
        need(can_count_cgroups)
        self.top = f"perftape-patterns-{os.getpid()}"
        for name in "", "web1", "web1/worker", "web2", "db", "c++", "c++/old":
            (cgroup_root() / self.top / name).mkdir()
            self.addCleanup((cgroup_root() / self.top / name).rmdir)

    def faults(self, names):
        """For each cgroup, in thousands, while 2000 are made in web2."""
        work = f"echo $$ >{cgroup_root()}/{self.top}/web2/cgroup.procs; {WORKLOADS}/faults 2000"
        self.said = self.perftape("record", "-e", "faults", "--for-each-cgroup",
                                  names.replace("@", self.top), "sh", "-c", work).stderr
        return {row["scope"].replace(self.top, "@"): int(row["value"] or 0) // 1000
                for row in self.rows("report", "--per-cgroup") if row["kind"] == "event"}

    def test_names_and_expressions(self):
        for names, found in {
            "@/web2,@/db": {"@/web2": 2, "@/db": 0},
            "^@/web": {"@/web1": 0, "@/web1/worker": 0, "@/web2": 2},
            "@/web[0-9]$,@/d": {"@/web1": 0, "@/web2": 2, "@/db": 0},
            r"@/\(db\|web2\),@/.*2": {"@/db": 0, "@/web2": 2},
            "@/c++": {"@/c++": 0},
        }.items():
            self.assertEqual(self.faults(names), found)
        self.assertEqual(set(self.faults("^@$,")), {"@", "/"})

    def test_the_total_has_an_inner_cgroup_once(self):
        for names in ("@,@/web2", f"@/web2/,{cgroup_root()}/@"):
            self.assertEqual(set(self.faults(names).values()), {2})
            self.assertEqual(int(self.rows("report")[0]["value"]) // 1000, 2)
            self.assertNotIn("twice", self.said)

    def test_mistakes(self):
        for option, names, said in (("--for-each-cgroup", "(db|web2)", "no cgroup in .* matches"),
                                    ("--for-each-cgroup", "web[", r"'.*web\[': "),
                                    ("--for-each-cgroup", "web", "no cgroup '"),
                                    ("-G", "web.*", "no cgroup '")):
            self.assertRegex(self.perftape("record", option, f"{self.top}/{names}", "true",
                                           status=125).stderr, said)
