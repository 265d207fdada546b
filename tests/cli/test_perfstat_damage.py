"""Saved perf stat output that lost lines. A total is right, or it is partial and says why."""

import random

from harness import Case

REASON = "some lines of perf's output could not be read"
LAYOUTS = {
    "text": "{0:16.9f} {1}{2:18,}      {3}\n",
    "csv": "{0:16.9f},{4}{2},,{3},1000000000,100.00,,\n",
    "json": '{{"interval" : {0:.9f}, "counter-value" : "{2}.000000", "event" : "{3}"}}\n',
}


def intervals(layout, times, names=("cs",), places=("",)):
    """Every row counts 1,000."""
    return "".join(LAYOUTS[layout].format(time, place, 1000, name, place and place + ",")
                   for time in times for name in names for place in places).encode()


def overwrite(text, at, junk):
    return (text[:at] + junk + text[at + len(junk):])[:len(text)]


class Damage(Case):
    def totals(self, text, *words, status=3):
        (self.dir / "in").write_bytes(text)
        return [(row["value"], row["status"], row["reason"])
                for row in self.rows("report", "in", *words, status=status)
                if row["kind"] == "event"]

    def assert_partial(self, text, status=3):
        self.assertEqual({row[1:] for row in self.totals(text, status=status)},
                         {("partial", REASON)})

    def test_a_lost_page_anywhere(self):
        chance = random.Random(1)
        for layout in LAYOUTS:
            for names in (("cs",), ("cs", "faults")):
                text = intervals(layout, range(1, 401), names)
                line = text.index(b"\n", 5000) + 1
                for at in (0, 4096, line, line - 1, line + 5, len(text) - 4096, len(text) - 200,
                           *chance.sample(range(len(text) - 4096), 3)):
                    for junk in (bytes(4096), b"\xff" * 4096, chance.randbytes(4096)):
                        with self.subTest(layout=layout, names=names, at=at, junk=junk[:4]):
                            self.assert_partial(overwrite(text, at, junk))

    def test_two_ends_of_lines_are_not_one_number(self):
        text = b"1.000000000,12" + bytes(50) + b"34,,cs,9,100.00\n2.000000000,5,,cs,9,100.00\n"
        self.assertEqual(self.totals(text), [("5", "partial", REASON)])

    def test_every_command_knows_and_lost_time_is_no_duration(self):
        text = intervals("csv", range(1, 11)) + bytes(4096) + intervals("csv", range(91, 101))
        (self.dir / "whole").write_bytes(intervals("csv", range(1, 101)))
        self.assertEqual(self.totals(text), [("20000", "partial", REASON)])
        self.assertIn("damaged", self.perftape("verify", "in", status=1).stdout)
        self.perftape("convert", "in", "-o", "out", status=3)
        for name, status in (("in", 3), ("out", 0)):
            rows = self.rows("report", name, "--metric", "rate=cs/duration_time", status=status)
            rate = self.row(rows, name="rate")
            self.assertEqual((rate["value"], rate["status"], rate["reason"]),
                             ("1000", "partial", REASON))
            self.perftape("diff", "whole", name, "--fail-on", "cs=+5%", status=3)
        self.assertEqual(self.totals(text, "--time", "9,91", "--intervals"), [
            ("1000", "measured", ""), ("", "not-counted", REASON), ("1000", "measured", "")])

    def test_one_line_that_was_an_interval(self):
        for times in ((1, 2, 3, 4, 5, 6), (1, 2, 3, 4, 5, 5.001)):
            for layout in LAYOUTS:
                lines = intervals(layout, times).splitlines(True)
                for index, line in enumerate(lines):
                    with self.subTest(times=times, line=line):
                        bad = line.replace(b"1,000", b"1,0?0").replace(b"1000", b"10?0", 1)
                        self.assert_partial(b"".join(lines[:index] + [bad] + lines[index + 1:]))

    def test_a_line_that_no_longer_looks_like_a_counter(self):
        self.assert_partial(intervals("csv", (1, 2, 3)) + b"     4.000000000 ???\n" +
                            intervals("csv", (5, 6)))

    def test_a_last_line_that_began_an_interval(self):
        for layout in LAYOUTS:
            self.assert_partial(intervals(layout, (1, 2, 3)) + intervals(layout, (4,))[:20], 0)

    def test_the_summary_of_damaged_intervals_is_no_second_run(self):
        text = intervals("csv", (1, 2, 3)) + bytes(100) + intervals("csv", (6, 7))
        self.assertEqual(self.totals(text + b"7000,,cs,7000000000,100.00,,\n", "--per-run"),
                         [("5000", "partial", REASON)])

    def test_a_thread_that_only_the_lost_line_named(self):
        self.assert_partial(intervals("csv", (1, 2), places=("a-1",)) +
                            b"     2.000000000,b-2,10?0,,cs,1000000000,100.00,,\n" +
                            intervals("csv", (3, 4), places=("a-1",)))

    def test_totals_that_lost_a_place_or_a_run(self):
        for text in (b"5,,cs,a,9,100.00\n1?2,,cs,b,9,100.00\n",
                     b"5,,cs,9,100.00\n1?2,,cs,9,100.00\n7,,cs,9,100.00\n",
                     b"CPU0,5,,cs,9,100.00\nCPU1,6,,cs,9,100.00\nCPU2,1?,,cs,9,100.00\n"
                     b"CPU0,5,,faults,9,100.00\nCPU1,?6,,faults,9,100.00\n"
                     b"CPU2,?7,,faults,9,100.00\n"):
            with self.subTest(text):
                self.assert_partial(text)

    def test_what_cannot_have_hidden_a_count(self):
        head, tail = intervals("text", (1, 2, 3)), intervals("text", (4, 5))
        for odd in (b"caf\xe9 au lait\n", b"done\a\b\b\n", b"\0\n", b"1024 rows\n",
                    b"         12      cycles completed so far\n", b"a name\0"):
            for text in (head + odd + tail, odd + head + tail):
                with self.subTest(text):
                    self.assertEqual(self.totals(text, status=None), [("5000", "measured", "")])
        stalled = head + b"1024 rows\n" + intervals("text", (9, 10))
        self.assertEqual(self.totals(stalled, status=0), [("5000", "measured", "")])
        output = bytes(range(256))
        run = b"\n Performance counter stats for 'a':\n\n    5   cs\n\n  1.0 seconds time elapsed\n"
        self.assertEqual(self.totals(output + run + output, status=0), [("5", "measured", "")])
