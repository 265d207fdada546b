"""--per-cache and --per-cluster, from each kind of input that knows them."""

from harness import Case, sample_data

MACHINE = """event cs
cpu 0 cluster=8 l2=0 l3=0
cpu 1 cluster=8 l2=1 l3=0
cpu 2 cluster=4 l2=2 l3=2
cpu 3 socket=1 cluster=4 l2=3
place cpu=0
place cpu=1
place cpu=2
place cpu=3
grid
snap 1 1 10 100 1000
"""


class Caches(Case):
    def sums(self, *words, **options):
        return {row["scope"]: row["value"] for row in self.rows("report", *words, **options)
                if row["kind"] == "event"}

    def test_labels_and_sums(self):
        self.tape(MACHINE)
        self.perftape("convert", "--redact", "-o", "redacted")
        for name in "perf.ptape", "redacted":
            self.assertEqual(self.sums("--per-cluster", name),
                             {"S0-D0-CLS4": "100", "S0-D0-CLS8": "11", "S1-D0-CLS4": "1000"})
            # Each CPU has a last level of its own.
            self.assertEqual(self.sums("--per-cache", name), {
                "S0-D0-L3-ID0": "11", "S0-D0-L3-ID2": "100", "S1-D0-L2-ID3": "1000"})
            self.assertEqual(self.sums("--per-cache=l2", "-C", "0-1", name),
                             {"S0-D0-L2-ID0": "1", "S0-D0-L2-ID1": "10"})

    def test_other_commands_and_layouts(self):
        self.tape(MACHINE)
        self.assertIn("S0-D0-L3-ID0,2,11,,cs,",
                      self.perftape("report", "--per-cache", "-x,").stdout)
        self.assertIn('"cluster" : "S0-D0-CLS8"',
                      self.perftape("report", "--per-cluster", "-j").stdout)
        self.assertIn('cache_level="3",cache="2"',
                      self.perftape("export", "--format", "openmetrics", "--per-cache").stdout)
        self.row(self.rows("diff", "--per-cache", "perf.ptape", "perf.ptape"),
                 scope="S0-D0-L3-ID0", name="cs", base="11")

    def test_perf_stat_output_keeps_them_through_convert(self):
        text = "S0-D0-L3-ID0,2,5,,cs,10,100.00,,\nS0-D0-L3-ID2,2,7,,cs,10,100.00,,\n"
        self.perftape("convert", "-", "-o", "perf.ptape", input=text)
        self.assertEqual(self.sums("--per-cache"), {"S0-D0-L3-ID0": "5", "S0-D0-L3-ID2": "7"})
        self.assertIn("S0-D0,4,12,", self.perftape("report", "--per-die", "-x,").stdout)
        self.assertIn("counted by L3", self.perftape("report", "--per-cache=L2", status=2).stderr)
        self.assertIn("counted by cache", self.perftape("report", "--per-cluster", status=2).stderr)

    def test_perf_data_has_caches_but_no_clusters(self):
        path = sample_data("perf-data/stat/6.12-percpu.data")
        whole, cpus = self.sums("-e", "cs", path), self.sums("-e", "cs", "-A", path)
        self.assertEqual(self.sums("-e", "cs", "--per-cache", path), {"S0-D0-L3-ID0": whole["all"]})
        self.assertEqual(self.sums("-e", "cs", "--per-cache=L1", path),
                         {"S0-D0-L1-ID0": cpus["CPU0"], "S0-D0-L1-ID1": cpus["CPU1"]})
        self.assertIn("which cluster",
                      self.perftape("report", "--per-cluster", path, status=2).stderr)

    def test_what_is_not_known_is_refused(self):
        self.tape(MACHINE)
        self.tape("event cs\ncpu 0\nplace cpu=0\ngrid\nsnap 1 1", "old")
        for words, message in [("--per-cache old", "does not say which cache"),
                               ("--per-cluster old", "does not say which cluster"),
                               ("--per-cache=L4", "last level is L3"),
                               ("--per-cache=3", "L1 to L4"), ("--per-cache=L5", "L1 to L4")]:
            self.assertIn(message, self.perftape("report", *words.split(), status=2).stderr)
