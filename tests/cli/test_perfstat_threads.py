"""A long per-thread log is read in segments, which must not show in any number."""

import random

from harness import Case

INTERVALS = 1500


class LongLog(Case):
    def setUp(self):
        super().setUp()
        chance = random.Random(1)
        # Most threads live for two intervals, one throughout, and some wake now and then.
        self.counts = [(n, tid, chance.randrange(1, 999)) for n in range(1, INTERVALS + 1)
                       for tid in (7, 1000 + n, 1001 + n, *[10 + n % 5] * (n % 211 < 2))]
        self.lines = [f"{n:6}.000000000,w-{tid},{count},,cs,1000,100.00,,\n"
                      for n, tid, count in self.counts]
        (self.dir / "log").write_text("".join(self.lines))

    def events(self, *words, **options):
        return [row for row in self.rows("report", *words, **options) if row["kind"] == "event"]

    def test_rows_are_the_lines(self):
        self.perftape("convert", "log", "-o", "tape")
        self.assertGreater((self.dir / "tape").read_bytes().count(b"\xa7PTB\x01"), 4)
        totals = {}
        for _, tid, count in self.counts:
            totals[f"w-{tid}"] = totals.get(f"w-{tid}", 0) + count
        for name in "log", "tape":
            rows = self.events("--per-thread", "--intervals", name)
            self.assertEqual(sorted((int(row["end"]), int(row["scope"][2:]), int(row["value"]))
                                    for row in rows), sorted(self.counts))
            rows = self.events("--per-thread", name)
            self.assertEqual({row["scope"]: int(row["value"]) for row in rows}, totals)
            self.assertEqual({(row["status"], row["run"]) for row in rows}, {("measured", "1")})

    def test_cuts_of_it_are_one_run_and_two_copies_are_two(self):
        total = str(sum(count for _, _, count in self.counts))
        self.perftape("convert", "--time", ",900", "log", "-o", "early")
        self.perftape("convert", "--time", "900,", "log", "-o", "late")
        for names, runs in (("early", "late"), ""), (("log", "log"), "2"):
            [row] = self.events(*names)
            self.assertEqual((row["value"], row["status"], row["runs"]), (total, "measured", runs))

    def test_damage_in_a_later_segment(self):
        self.lines[4000:4030] = ["\0" * 1000]
        (self.dir / "log").write_text("".join(self.lines))
        [row] = self.events("log", status=3)
        self.assertEqual(row["status"], "partial")
        self.assertIn("could not be read", row["reason"])
        [row] = self.events("--time", "1400,", "log", status=3)
        self.assertEqual((row["value"], row["status"]),
                         (str(sum(count for n, _, count in self.counts if n > 1400)), "measured"))
