"""A gauge's value over a window is the sum of the series that exist at the window's end."""

from harness import Case

THREADS = "event level flags=4\nplace pid=1 tid=1 thread=a\nplace pid=1 tid=2 thread=b\ngrid\n"
CPUS = "cpu 0\ncpu 1\nevent level flags=4\nplace cpu=0\nplace cpu=1\ngrid\n"
SNAPSHOTS = ["10 800", "20 900", "30 -", "40 -"]


def script(schema, snapshots, split=None):
    """The second segment begins after `split` snapshots."""
    lines = [f"snap {n} {readings}\n" for n, readings in enumerate(snapshots, 1)]
    if split:
        base = f"snap {split} flags=1 {snapshots[split - 1]}\n"
        lines.insert(split, "run id=7 part=1\n" + schema + base)
    return "run id=7\n" + schema + "".join(lines)


class Levels(Case):
    def levels(self, *words):
        return [(row["value"], row["status"]) for row in self.rows("report", *words)]

    def test_a_dead_thread_is_left_out_wherever_the_run_is_split(self):
        for split in (None, 1, 2, 3):
            self.tape(script(THREADS, SNAPSHOTS, split))
            self.perftape("convert", "-I", "4000", "-o", "thin")
            for name in ("perf.ptape", "thin"):
                with self.subTest(split=split, name=name):
                    self.assertEqual(self.levels(name), [("40", "measured")])
                    self.assertEqual(self.levels(name, "--per-thread"),
                                     [("40", "measured"), ("900", "measured")])
            self.assertEqual(self.levels("-I", "3000"), [("30", "measured"), ("40", "measured")])
            self.assertEqual(self.levels("--time", "0,2"), [("920", "measured")])

    def test_after_the_last_series_its_level_stays(self):
        for split in (None, 1, 2, 3):
            self.tape(script(THREADS, ["10 800", "20 -", "- -", "- -"], split))
            self.assertEqual(self.levels(), [("20", "measured")])
            self.assertEqual(self.levels("--time", "2,"), [("", "not-counted")])

    def test_an_offline_cpu_is_left_out_of_a_sum(self):
        for split in (None, 1, 2):
            self.tape(script(CPUS, ["10 800", "20 ?", "40 ?"], split))
            self.assertEqual(self.levels(), [("40", "partial")])
            self.assertEqual(self.levels("-A"), [("40", "measured"), ("800", "partial")])

    def test_a_gap_at_the_end_leaves_the_last_level_that_is_known(self):
        for split in (None, 2, 4):
            self.tape(script(THREADS, SNAPSHOTS, split) + "snap 6 flags=2 - -\n")
            self.assertEqual(self.levels(), [("40", "partial")])

    def test_each_phase_has_the_level_at_its_last_end(self):
        self.tape(THREADS + "phase p\nsnap 1 10 800\nphase q\nsnap 2 20 900\n"
                  "phase p\nsnap 3 30 950\nsnap 4 40 -\n")
        self.assertEqual(self.levels("--per-phase"), [("40", "measured"), ("920", "measured")])
