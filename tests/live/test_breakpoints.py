"""Breakpoints on symbols, on the real kernel."""

import os
import subprocess

from harness import PERFTAPE, ROOT, WORKLOADS
from permissions import can_set_breakpoints, need
from recording import Recording

SHARING = WORKLOADS / "sharing"
PAIR = "mem:tallies/8:w,mem:tallies+8/8:w"


class Symbols(Recording):
    def setUp(self):
        super().setUp()
        need(can_set_breakpoints)

    def compile(self, *flags, **sources):
        need("cc")
        for name, text in sources.items():
            (self.dir / f"{name}.c").write_text(text)
        subprocess.run(["cc", "-D_GNU_SOURCE", "-pthread", "-o", "program", *flags,
                        *(f"{name}.c" for name in sources)], cwd=self.dir, check=True)

    def counts(self, *words):
        return [(row["name"].removesuffix(":u"), row["raw"]) for row in self.rows("report", *words)
                if row["kind"] == "event"]

    def lines(self):
        return [(row["variables"], row["store"], row["verdict"])
                for row in self.rows("c2c", "--all")]

    def test_verdicts(self):
        for mode, events, wanted in [
                ("false", PAIR, [("tallies", "1000", "likely false sharing")]),
                ("true", "mem:total/8:w", [("total", "1000", "true sharing")]),
                ("padded", "mem:spaced:w,mem:spaced+0x80:w", [("spaced", "500", "one thread")] * 2),
                ("false", "mem:tallies,mem:tallies+8:rw", [("tallies", "0", "unknown")])]:
            self.perftape("record", "--mem-event", events, SHARING, mode, 500)
            self.assertEqual(self.lines(), wanted)

    def test_page_faults_beside_them_are_not_stores(self):
        self.perftape("record", "-e", "page-faults", "--mem-event", f"page-faults,{PAIR}", SHARING,
                      "false", 50)
        totals = {row["name"]: row["value"] for row in self.rows("c2c", "--stats")}
        self.assertEqual((totals["store"], totals["noparse"]), ("100", self.counts()[0][1]))

    def test_counts_keep_their_names_over_runs_and_however_it_is_linked(self):
        for flags in ["-pie", "-fPIE"], ["-no-pie"], ["-static"]:
            self.compile(*flags, ROOT / "tests/workloads/sharing.c")
            self.perftape("record", "-r", 2, "-e", "{mem:tallies+8:w,mem:work:x/name=calls/}",
                          "-e", "mem:total:w", "./program", "false", 300)
            self.assertEqual(self.counts("--per-run"),
                             [("mem:tallies+8:w", "300"), ("calls", "2"), ("mem:total:w", "0")] * 2)

    def test_each_thread(self):
        self.perftape("record", "--per-thread", "-e", "mem:tallies+8:w", SHARING, "false", 300)
        self.assertEqual({row["scope"].split("-")[0]: row["raw"]
                          for row in self.rows("report", "--per-thread") if row["kind"] == "event"},
                         {"sharing": "0", "left": "0", "right": "300"})

    def test_a_small_variable_is_watched_whole_and_alone(self):
        self.compile("-fno-toplevel-reorder", main="""
            volatile char a = 1, b = 1; volatile long wide = 1;
            extern volatile long alias __attribute__((alias("wide")));
            int main(void) { a = 2; b = 2; b = 3; ((volatile char *)&wide)[7] = 1; }""")
        self.perftape("record", "-e", "mem:a:w,mem:b:w,mem:wide:w,mem:alias:w", "./program")
        self.assertEqual([count for _, count in self.counts()], ["1", "2", "1", "1"])

    def test_the_command_runs_as_it_would_otherwise(self):
        self.compile(main="""
            #include <stdio.h>
            #include <unistd.h>
            int word;
            int main(void) {
                execlp("grep", "grep", "-hE", "^(Tracer|Sig[BIP]|ShdPnd|0)", "/proc/self/status",
                       "/proc/self/personality", NULL);
            }""")
        self.assertEqual(*[self.perftape("record", "-e", event, "./program").stdout
                           for event in ("mem:word:w", "page-faults")])

    def test_a_running_process(self):
        with subprocess.Popen([SHARING, "--wait", "false", "200"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            with subprocess.Popen([PERFTAPE, "record", "-q", "-e", "mem:tallies:w", "--mem-event",
                                   PAIR, "-p", str(child.pid)], cwd=self.dir) as recorder:
                self.until(lambda: recorder.poll() is not None or any(
                    row["name"] == "snapshots" and row["value"] != "0"
                    for row in self.rows("info", status=None)))
                child.communicate(b"\n")
        self.assertEqual(self.lines(), [("tallies", "400", "likely false sharing")])
        self.assertEqual(self.counts(), [("mem:tallies:w", "200")])

    def test_refusals_come_before_the_command_runs(self):
        twin = "static int twin; int *%s(void) { static int inner; return twin ? &twin : &inner; }"
        self.compile(one=twin % "one", two=twin % "two", main="""
            #include <stdio.h>
            long counts[2];
            int main(void) { puts("ran"); }""")
        need("strip")
        subprocess.run(["strip", "-o", "bare", "program"], cwd=self.dir, check=True)
        (self.dir / "script").write_text("#!/bin/sh\necho ran\n")
        (self.dir / "script").chmod(0o755)
        for event, target, words in [
                ("mem:count:w", "./program", "did you mean counts"),
                ("mem:inner", "./program", "did you mean inner."),
                ("mem:nothing_like_it", "./program", "no variable or function"),
                ("mem:twin", "./program", "more than one 'twin'"),
                ("mem:counts+16", "./program", "has 16 bytes"),
                ("mem:counts+4/8", "./program", "multiple of the length"),
                ("mem:counts+x", "./program", "must be a number"),
                ("mem:counts/9", "./program", "mem:counts/9"),
                ("mem:ns::counts", "./program", "mangled"),
                ("mem:counts", "./bare", "is stripped"),
                ("mem:counts", "./script", "is a script"),
                ("mem:counts", f"-p{os.getpid()},{os.getppid()}", "one id in -p")]:
            for option in "-e", "--mem-event":
                done = self.perftape("record", option, event, target, status=125)
                self.assertIn(words, done.stderr)
                self.assertEqual(done.stdout, "")
        self.assertFalse((self.dir / "perf.ptape").exists())

    def test_a_failed_exec_keeps_its_status(self):
        (self.dir / "script").write_text("#!/absent\n")
        (self.dir / "script").chmod(0o755)
        self.assertIn("cannot run",
                      self.perftape("record", "-e", "mem:x", "./script", status=127).stderr)
