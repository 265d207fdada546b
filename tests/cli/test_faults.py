"""Under any fault a command gives its right answer, or part of it and an error."""

import subprocess

from faults import each_fault
from harness import ROOT, TOOLS, Case

GOLDEN = ROOT / "tests/data/golden"
SCRIPT = """
fact command work
cpu 0
cpu 1 socket=1
event task-clock unit=msec decimals=6
event cycles
event instructions
place cpu=0
place cpu=1
grid
snap 1 900 10,4,2 20 800 30 40
flush
phase p
snap 2 1900 25,8,4 41 1700 70 90
"""


class Faults(Case):
    def check(self, *words, **options):
        clean = self.perftape(*words).stdout.encode()
        for fault, done in each_fault(self.dir, *words, **options):
            if done.returncode == 0:
                self.assertEqual(done.stdout, clean, fault)
            else:
                self.assertEqual(done.returncode, 2, (fault, done.stderr))
                self.assertTrue(clean.startswith(done.stdout), fault)
                if not fault.startswith("pipe"):
                    self.assertRegex(done.stderr, b"(?i)memory|Input/output|No space", fault)

    def test_report(self):
        self.tape(SCRIPT + "run\n" + SCRIPT)
        self.check("report", "--per-socket", "--metric", "twice=2 * cycles")

    def test_blocks_that_are_not_decoded(self):
        self.check("report", GOLDEN / "rising.ptape")
        self.check("report", "-I", "40s", "--time", "20,", "--format", "csv",
                   GOLDEN / "rising.ptape")

    def test_blocks_that_are_read_ahead(self):
        (self.dir / "wide").write_bytes(
            subprocess.check_output([TOOLS / "synthesize", "tape", "24", "2", "2100"]))
        self.check("report", "--format", "csv", "wide", kinds="read short")

    def test_a_benchmark(self):
        self.tape("".join(f"run\nfact case {name}\nfact round {n}\nfact gates cs=+50%\n"
                          f"event cs\nplace\ngrid\nsnap 1 9{n}\n" for n in (1, 2)
                          for name in "abc"))
        self.check("diff", "perf.ptape")

    def test_a_folder_by_the_clock(self):
        (self.dir / "d").mkdir()
        for second in 10, 20:
            self.tape(f"run epoch={second}000000000\n" + SCRIPT, f"d/a.19700101-0000{second}.000")
        self.check("report", "--time", "-11s", "--wide", "-e", "cycles", "d")

    def test_diff(self):
        self.tape(SCRIPT)
        self.check("diff", "--format", "json", "perf.ptape", "perf.ptape")

    def test_top(self):
        self.tape("run\nevent cs\nplace cpu=0 cgroup=a\nplace cpu=0 cgroup=b\n"
                  "grid\nsnap 1 1 2\n" * 2)
        self.check("report", "--per-cgroup", "--top", 1, "--sort", "cs", "--format", "csv")
        self.check("diff", "--per-cgroup", "--top", 1, "--base-run", 1, "--new-run", 2,
                   "perf.ptape")

    def test_a_cut_leaves_a_whole_file_or_none(self):
        self.tape("event cs\nplace pid=1 thread=a\nplace pid=2 thread=b\nplace pid=3 thread=c\n"
                  "grid\nsnap 1 1 1 -\nsnap 2 2 - 5\n")
        expected, out = self.rows("report", "--per-process", "--time", "1,"), self.dir / "out"
        for fault, done in each_fault(self.dir, "convert", "--time", "1,", "-o", out, made=out):
            if done.returncode == 0:
                self.assertEqual(self.rows("report", "--per-process", out), expected, fault)
            else:
                self.assertEqual((done.returncode, out.exists()), (2, False), fault)

    def test_history(self):
        self.tape("".join(f"run\nfact note.n {n}\nevent cs\nplace\ngrid\nsnap 1 9\n"
                          for n in range(2)))
        self.check("history", "--by", "n", "perf.ptape")

    def test_info_and_export(self):
        self.tape(SCRIPT)
        self.check("info", "--format", "csv")
        self.check("export", "--format", "perfetto", "-e", "cycles", "perf.ptape", "-o", "-")

    def test_context(self):
        self.tape("event cs\ngrid\ncontext task.cpu_time decimals=1\ncontext task.rss flags=1\n"
                  "snap 1 5 | 3 4096\nsnap 2 7 | 9 8192\n")
        self.check("report", "--context")

    def test_explain(self):
        """A burst that one process accounts for, and another process that falls silent."""
        self.tape("event cs\nplace pid=1 thread=a\nplace pid=2 thread=b\ngrid\n"
                  "context host.io_pressure unit=sec\n" +
                  "".join(f"snap {n} {10**6 * (n > 8)} {min(n, 20)} | {n}\n" for n in range(1, 41)))
        self.assertEqual({row["shape"] for row in self.rows("explain")},
                         {"burst", "shift", "condition"})
        self.check("explain")

    def test_c2c(self):
        # Without its paths, or each run would read this machine's debug information.
        self.perftape("convert", "--redact", GOLDEN / "samples.ptape", "-o", "perf.ptape")
        self.check("c2c", "--all", "-n", 2)

    def test_import_leaves_a_whole_file_or_none(self):
        (self.dir / "in.csv").write_text("1.0,CPU0,5,,cs,100,100.00\n2.0,CPU0,7,,cs,50,50.00\n")
        expected, out = self.rows("report", "in.csv"), self.dir / "out.ptape"
        for fault, done in each_fault(self.dir, "convert", "in.csv", "-o", out, made=out):
            if done.returncode == 0:
                self.assertEqual(self.rows("report", out), expected, fault)
                out.unlink()
            self.assertEqual([path.name for path in self.dir.iterdir()], ["in.csv"], fault)
