"""Text for people: --wide, events that are named once, rates that say their second; durations."""

from harness import Case

SLEEPER = """run epoch=1000000000000
fact hostname web1
event task-clock unit=msec decimals=6
event context-switches
event cycles flags=1
place pid=7 tid=8 thread=a
series 0 0
series 1 0
snap 70 50000000 70
snap 140 100000000 140,140000000000,140000000000,3
"""


class Readable(Case):
    def setUp(self):
        super().setUp()
        self.tape(SLEEPER)

    def test_what_is_not_supported_is_named_once(self):
        for words in [], ["--intervals"], ["--per-thread"], ["--intervals", "--wide"]:
            text = self.perftape("report", *words).stdout
            self.assertEqual((text.count("<not supported>"), text.count("cycles")), (1, 1), text)
        self.assertEqual(self.perftape("report", "--intervals", "-x,").stdout.count("<not supp"), 2)

    def test_a_rate_says_which_second(self):
        self.assertIn("1.400 K/CPU-sec", self.perftape("report").stdout)
        both = ["perf.ptape"] * 2
        for command, files in ("report", []), ("diff", both):
            for layout in "markdown", "html":
                text = self.perftape(command, "--format", layout, *files).stdout
                self.assertIn("cs/CPU-sec", text)
                self.assertNotIn("cs/sec", text)
            self.row(self.rows(command, *files), name="cs_per_second", unit="cs/sec")
        self.assertRegex(self.perftape("diff", "--rates", *both).stdout,
                         r"context-switches +1(\.0+)? +1(\.0+)? +/wall-sec")

    def test_wide_text(self):
        lines = [line.split()
                 for line in self.perftape("report", "--wide", "--intervals").stdout.splitlines()]
        self.assertIn(["start", "end", "task-clock", "context-switches", "CPUs_utilized"], lines)
        self.assertIn(["0.0000", "70.0000", "50.00", "70", "0.000714"], lines)
        self.assertIn(["70.0000", "140.0000", "50.00", "70*", "0.000714"], lines)
        self.assertIn(["*", "partial"], lines)

    def test_wide_csv_has_the_values_of_the_long_one(self):
        self.tape(SLEEPER + "run\nevent time\nevent cs\nevent cs\n"
                  "place tid=9 thread==b\ngrid\nsnap 1 1 2 3")
        words = ["--intervals", "--per-thread"]
        wide, long = self.rows("report", "--wide", *words), self.rows("report", *words)
        self.assertEqual([(row["scope"], row["status"]) for row in wide],
                         [("a-8", "measured"), ("a-8", "partial"), ("'=b-9", "measured")])
        for row in long:
            if row["run"] == "1":
                self.assertEqual(self.row(wide, run="1", start=row["start"])[row["name"]],
                                 row["value"])
        self.assertEqual([list(row.values())[-2:] for row in wide], [["", ""]] * 2 + [["1", "3"]])
        self.assertEqual((wide[2]["time#2"], wide[2]["context-switches"]), ("1", "2"))
        self.assertIn("text and", self.perftape("report", "--wide", "-j", status=2).stderr)

    def test_the_new_columns(self):
        rows = self.rows("report", "--per-thread", "--intervals")
        self.assertEqual({(row["start"], row["time"][11:19]) for row in rows},
                         {("0", "00:16:40"), ("70", "00:17:50")})
        row = rows[-1]
        self.assertEqual(list(row.items())[16:21], [
            ("time", "1970-01-01T00:17:50.000000Z"), ("host", "web1"), ("pid", "7"), ("tid", "8"),
            ("case", "")])

    def test_durations(self):
        for window, rows in [("140000", 1), ("70000ms", 2), ("140s", 1), ("1.5 M", 2), (".04h", 1),
                             ("1d", 1)]:
            self.assertEqual(len(self.rows("report", "-e", "cs", "-I", window)), rows, window)
        for window in "1.5.5s", "s", "2x", "-2s", "999us", "99999999999999h":
            self.perftape("report", "-I", window, status=2)
