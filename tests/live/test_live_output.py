"""Reports on a recorder that is still running: through a pipe, and by following its files."""

import csv
import os
import signal
import struct
import subprocess

from recording import EVENT, FAULTS, Recording
from watching import Watched

SHELL = 1000  # faults, at most


def counts(reader):
    return [row for row in csv.DictReader(reader.seen.splitlines()) if row["name"] == EVENT]


class Pipeline(Recording):
    def pipeline(self, *words):
        recorder = self.start("-I", 100, "-o", "-", "sh", "-c",
                              f"{FAULTS} 5000; touch done; exec cat",
                              stdout=subprocess.PIPE, process_group=0)
        reader = Watched(self, "report", "--format", "csv", *words, "-", stdin=recorder.stdout,
                         process_group=recorder.pid)
        recorder.stdout.close()
        recorder.stdout = None
        self.until((self.dir / "done").exists)
        return recorder, reader

    def catches_interrupts(self, process):
        with open(f"/proc/{process.pid}/status") as status:
            mask = next(line.split()[1] for line in status if line.startswith("SigCgt"))
        return int(mask, 16) & 1 << signal.SIGINT - 1

    def is_reading(self, process):
        with open(f"/proc/{process.pid}/status") as status:
            return "S (sleeping)" in status.read() and self.catches_interrupts(process)

    def interrupt(self, recorder, reader):
        self.until(lambda: self.catches_interrupts(reader.process))
        os.killpg(recorder.pid, signal.SIGINT)
        self.assertEqual(reader.finish(), "")
        self.finish(recorder, 128 + signal.SIGINT)
        self.assertTrue(5000 <= sum(int(row["value"]) for row in counts(reader)) < 5000 + SHELL)

    def test_intervals_appear_and_ctrl_c_loses_none(self):
        recorder, reader = self.pipeline("--intervals")
        reader.expect(EVENT, 3)
        self.interrupt(recorder, reader)

    def test_first_snapshot_does_not_wait_for_others(self):
        recorder = self.start("-t", os.getpid(), "-I", 100, "--interval-count", 4, "-o", "-",
                              stdout=subprocess.PIPE)
        stream = recorder.communicate(timeout=60)[0]
        count, = struct.unpack_from("<I", stream, stream.index(b"\xa7PTB\x02") + 32)
        self.assertEqual(count, 1)

    def test_ctrl_c_gives_the_totals(self):
        self.interrupt(*self.pipeline())

    def test_and_writes_them_to_a_file(self):
        recorder, reader = self.pipeline("-o", "totals")
        self.until(lambda: self.is_reading(reader.process))
        os.killpg(recorder.pid, signal.SIGINT)
        self.assertEqual(reader.finish(), "")
        self.finish(recorder, 128 + signal.SIGINT)
        self.assertRegex((self.dir / "totals").read_text(), rf"{EVENT},5\d\d\d,")


class Following(Recording):
    def begin(self, *words):
        recorder = self.start("-I", 20, "--rotate", "200ms", "-o", "r", *words,
                              "sh", "-c", f"cat; exec {FAULTS} 5000 300")
        self.until(lambda: len(self.files()) > 1)
        return recorder

    def files(self):
        return sorted(file.name for file in self.dir.glob("r.*"))

    def follow(self, *names):
        follower = Watched(self, "report", "--follow", "--format", "csv", *names)
        follower.expect(EVENT)
        return follower

    def rotate_twice(self):
        for _ in range(2):
            newest = self.files()[-1]
            self.until(lambda: self.files()[-1:] > [newest])

    def test_every_way_to_name_the_set_gives_the_rows_of_the_whole(self):
        recorder = self.begin()
        names = self.files()
        followers = [(self.follow("r"), 0), (self.follow(*names), 0),
                     (self.follow(names[-1]), len(names) - 1)]
        self.rotate_twice()
        self.finish(recorder)
        for follower, first in followers:
            self.assertEqual(follower.finish(), "")
            self.assertEqual(counts(follower), self.counts("--intervals", *self.files()[first:]))
        self.assert_faults(self.counts(*self.files())[0], 5000, SHELL)

    def test_follower_that_falls_behind_keep_shows_a_gap(self):
        recorder = self.begin("--keep", 2)
        follower = self.follow("r")
        follower.process.send_signal(signal.SIGSTOP)
        for _ in range(3):
            self.rotate_twice()
        self.finish(recorder)
        follower.process.send_signal(signal.SIGCONT)
        self.assertIn("is gone", follower.finish())
        rows = counts(follower)
        self.assertIn("not-counted", [row["status"] for row in rows])
        self.assertEqual([row["end"] for row in rows[:-1]], [row["start"] for row in rows[1:]])
        self.assertEqual(rows[-1], self.counts("--intervals", *self.files())[-1])

    def test_killed_recorder_ends_it_with_a_warning(self):
        recorder = self.begin()
        follower = self.follow("r")
        follower.expect(EVENT, follower.seen.count(EVENT) + 30)
        recorder.kill()
        self.assertIn("lost its recorder", follower.finish())

    def test_interrupt_ends_it(self):
        self.begin()
        follower = self.follow("r")
        follower.process.send_signal(signal.SIGINT)
        self.assertIn("unfinished", follower.finish())
