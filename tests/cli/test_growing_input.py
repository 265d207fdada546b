"""Pipes that are still being written, and sets of rotated files."""

import csv
import re
import signal
import subprocess

from harness import Case
from watching import Watched

SCRIPT = """
event instructions
grid
snap 1 111
flush
snap 2 333
flush
snap 3 777
"""


class Pipes(Case):
    def setUp(self):
        super().setUp()
        self.whole = self.tape(SCRIPT).read_bytes()
        self.cut = [match.start() for match in re.finditer(b"\xa7PTB\x02", self.whole)][2]

    def begin(self, *words):
        reader = Watched(self, *words, "-", stdin=subprocess.PIPE)
        reader.feed(self.whole[:self.cut])
        return reader

    def test_rows_appear_before_the_pipe_ends(self):
        layouts = [("--format", name) for name in ("text", "csv", "json", "markdown")]
        for words, text in [*((("report", "--intervals", *layout), "222")
                              for layout in (*layouts, ("-x", ","), ("-j",))),
                            (("report", "-I", 2000), "333"),
                            (("export", "--format", "perfetto"), "222")]:
            with self.subTest(words):
                reader = self.begin(*words)
                reader.expect(text)
                reader.feed(self.whole[self.cut:])
                self.assertEqual(reader.finish(), "")
                self.assertEqual(reader.seen, self.perftape(*words).stdout)

    def test_perf_stat_intervals_appear_once_the_next_has_begun(self):
        for line in ("{0}.000100000,{0}11,,cycles,1000,100.00,,\n",
                     "     {0}.000100000      {0}11      cycles\n",
                     '{{"interval" : {0}.000100000, "counter-value" : "{0}11.000000", "unit" : "", '
                     '"event" : "cycles", "event-runtime" : 1000, "pcnt-running" : 100.00}}\n'):
            reader = Watched(self, "report", "--intervals", "-", stdin=subprocess.PIPE)
            for second in range(1, 7):
                reader.feed(line.format(second).encode())
                if second > 3:
                    reader.expect(f" {second - 1}11 ")
            self.assertEqual(reader.finish(), "")
            self.assertIn(" 611 ", reader.seen)

    def test_recording_after_a_greeting_is_still_found(self):
        reader = Watched(self, "report", "-", stdin=subprocess.PIPE)
        reader.feed(b"Welcome to server 1.2\n" + self.whole)
        reader.finish(3)
        self.assertIn(" 777 ", reader.seen)

    def interrupted(self):
        reader = self.begin("report", "--intervals", "--format", "json")
        reader.expect("222")
        reader.process.send_signal(signal.SIGINT)
        return reader

    def test_interrupt_reads_on_to_the_end(self):
        reader = self.interrupted()
        reader.feed(self.whole[self.cut:])
        self.assertEqual(reader.finish(), "")
        self.assertRegex(reader.seen, r'"value":444.*\n]}\n$')

    def test_interrupt_gives_up_on_a_silent_writer(self):
        reader = self.interrupted()
        reader.expect("]}")
        self.assertIn("before the pipe was closed", reader.finish())

    def test_second_interrupt_gives_up_on_a_busy_writer(self):
        writer = self.enterContext(subprocess.Popen(
            ["sh", "-c", "while cat perf.ptape; do sleep 0.01; done"], cwd=self.dir,
            stdout=subprocess.PIPE))
        reader = Watched(self, "report", "--intervals", "-", stdin=writer.stdout)
        writer.stdout.close()
        for _ in range(2):
            reader.expect(" 444 ", reader.seen.count(" 444 ") + 10)
            reader.process.send_signal(signal.SIGINT)
        self.assertIn("before the pipe was closed", reader.finish())


class Sets(Case):
    NAMES = [f"r.20260101-00000{number}.000" for number in range(4)]

    def setUp(self):
        super().setUp()
        # Second n counts n hundred.
        for part, name in enumerate(self.NAMES):
            before = 50 * part * (part + 1)
            base = f"snap {part} flags=1 {before}\n" if part else ""
            self.tape(f"run id=7 part={part}\nevent instructions\ngrid\n{base}"
                      f"snap {part + 1} {before + 100 * (part + 1)}\n", name)

    def follow(self, *names):
        return Watched(self, "report", "--follow", "--format", "csv", *names)

    def values(self, follower):
        return [row["value"] for row in csv.DictReader(follower.seen.splitlines())]

    def test_file_that_a_killed_recorder_left_is_passed_over(self):
        start = (self.dir / self.NAMES[3]).read_bytes()
        for size in 0, 5, 32, 50:
            (self.dir / self.NAMES[3]).write_bytes(start[:size])
            for names in self.NAMES, self.NAMES[3:] + self.NAMES[:3]:
                self.assertIn(self.NAMES[3], self.perftape("report", *names).stderr)
                self.row(self.rows("report", *names), value="600", status="measured")

    def test_other_empty_files_are_errors(self):
        for name in "empty", *self.NAMES[:2]:
            (self.dir / name).write_bytes(b"")
        for names in self.NAMES[:1], self.NAMES[:2], (self.NAMES[2], "empty"):
            self.assertIn("is empty", self.perftape("report", *names, status=2).stderr)

    def test_follow_goes_through_the_set(self):
        for names, first in (["r"], 0), (self.NAMES[:2], 0), (self.NAMES[2:3], 2):
            follower = self.follow(*names)
            self.assertEqual(follower.finish(), "")
            self.assertEqual(self.values(follower), ["100", "200", "300", "400"][first:])

    def test_follow_tells_of_files_that_were_removed(self):
        (self.dir / self.NAMES[1]).unlink()
        for names in self.NAMES[:1], self.NAMES[:2], self.NAMES:
            follower = self.follow(*names)
            self.assertIn(f"just before {self.NAMES[2]} is gone", follower.finish())
            self.assertEqual(self.values(follower), ["100", "", "300", "400"])

    def test_follow_tells_why_it_stops(self):
        file = self.dir / "perf.ptape"
        for spoil, why in (file.unlink, "was removed"), (lambda: file.write_text(""), "truncated"):
            file.write_bytes(self.tape(SCRIPT).read_bytes()[:-64])
            follower = self.follow()
            follower.expect("444")
            spoil()
            self.assertIn(why, follower.finish())
