"""Where a recording goes, and what is left of it after a failure."""

import os
import random
import resource
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from faults import each_fault
from harness import PERFTAPE
from recording import EVENT, FAULTS, Recording


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class Files(Recording):
    def test_last_recording_becomes_old(self):
        self.record(FAULTS, 1000, umask=0)
        (self.dir / "link").symlink_to("perf.ptape")
        self.record("-o", "link", FAULTS, 2000, umask=0)
        self.assert_faults(self.counts("perf.ptape.old")[0], 1000)
        self.assert_faults(self.counts("link")[0], 2000)
        self.assertEqual((self.dir / "perf.ptape").stat().st_mode & 0o777, 0o600)

    def test_append_adds_runs(self):
        for count in 1000, 3000:
            self.record("--append", FAULTS, count)
        self.assertEqual(self.counts()[0]["runs"], "2")
        self.assert_faults(self.counts()[0], 2000)
        self.assertEqual(os.listdir(self.dir), ["perf.ptape"])

    def test_append_after_a_torn_end(self):
        self.record(FAULTS, 1000)
        os.truncate(self.dir / "perf.ptape", (self.dir / "perf.ptape").stat().st_size - 9)
        self.record("--append", FAULTS, 3000)
        for row, expected in zip(self.counts("--per-run"), (1000, 3000), strict=True):
            self.assert_faults(row, expected)

    def test_append_refuses_other_files_and_other_writers(self):
        (self.dir / "notes").write_text("mine\n")
        done = self.record("--append", "-o", "notes", "true", status=125)
        self.assertIn("not a perftape recording", done.stderr)
        self.assertEqual((self.dir / "notes").read_text(), "mine\n")
        process = self.start("cat")
        self.until(self.written)
        self.assertIn("another recorder", self.record("--append", "true", status=125).stderr)
        self.finish(process)
        self.perftape("verify")

    def test_standard_output_is_the_recordings_alone(self):
        for name in "-", "/dev/stdout":
            process = self.start("-o", name, "sh", "-c", f"echo hello; exec {FAULTS} 3000",
                                 stdout=subprocess.PIPE)
            self.assert_faults(self.rows("report", "-", stdin=process.stdout)[0], 3000)
            self.assertIn("hello", self.finish(process))
        self.assertEqual(os.listdir(self.dir), [])

    def test_closed_standard_error_does_not_spoil_the_file(self):
        subprocess.run(["sh", "-c", f"{PERFTAPE} record -r 2 false <&- >&- 2>&-"], cwd=self.dir)
        self.perftape("verify")

    def test_rotation_loses_no_count(self):
        self.record("-I", 2, "--rotate", "10ms", "-o", "r", FAULTS, 20000, 60)
        files = sorted(self.dir.iterdir())
        self.assertGreater(len(files), 1)
        whole = self.counts(*files)[0]
        self.assert_faults(whole, 20000)
        self.assertEqual(sum(int(self.counts(file)[0]["raw"]) for file in files), int(whole["raw"]))

    def test_keep_removes_only_its_own_files(self):
        others = ["r", "r.old", "r.20200101-000000.000.gz", "rr.20200101-000000.000"]
        for name in *others, "r.20200101-000000.000":
            (self.dir / name).write_text("x")
        self.record("-t", os.getpid(), "-I", 2, "--interval-count", 6, "--rotate", "1ms",
                    "--keep", 2, "-o", "r")
        kept = sorted(set(os.listdir(self.dir)) - set(others))
        self.assertEqual(len(os.listdir(self.dir)), len(others) + 2)
        self.assertNotIn("r.20200101-000000.000", kept)
        intervals = self.counts("--intervals", *kept)
        self.assertGreaterEqual(float(intervals[-1]["end"]), 0.012)
        self.assertEqual([row["end"] for row in intervals[:-1]],
                         [row["start"] for row in intervals[1:]])


class Failures(Recording):
    def test_full_device_shows_before_the_command_runs(self):
        done = self.record("-o", "/dev/full", "touch", "ran", status=125)
        self.assertIn("/dev/full: No space left", done.stderr)
        self.assertEqual(os.listdir(self.dir), [])

    def test_disk_that_fills_leaves_a_readable_file(self):
        self.record(FAULTS, 1000)
        size = (self.dir / "perf.ptape").stat().st_size
        done = self.record("-r", 50, FAULTS, 1000, status=125, preexec_fn=limit_files(3 * size))
        self.assertIn("cannot write perf.ptape", done.stderr)
        self.assert_faults(self.counts("--per-run")[0], 1000)
        self.assertIn("unfinished", self.perftape("verify", status=1).stdout)

    def test_file_that_cannot_be_written_pushes_out_no_older_one(self):
        words = "-t", os.getpid(), "-I", 2, "--interval-count", 3, "--rotate", "1ms", "--keep", 1
        left = []
        for fault, _ in each_fault(self.dir, "record", "-e", EVENT, *words, kinds="write"):
            files = list(self.dir.iterdir())
            left.append(bool(files))
            for file in files:
                self.assertTrue(self.counts(file), fault)
                file.unlink()
        self.assertEqual(left[:1] + left[-1:], [False, True])
        self.assertEqual(left, sorted(left))

    def test_closed_pipe_is_an_error_that_spares_the_command(self):
        process = self.start("-o", "-", "-I", 500, "sh", "-c", "cat; touch ended",
                             stdout=subprocess.PIPE)
        process.stdout.read(1)
        process.stdout.close()
        self.assertIn(b"Broken pipe", process.stderr.readline())
        self.assertEqual(os.listdir(self.dir), [])
        self.finish(process, 125)
        self.assertEqual(os.listdir(self.dir), ["ended"])

    def test_repacking_spares_a_newer_file_of_the_same_name(self):
        first = self.start("-I", 500, "cat")
        self.until(lambda: self.written() and len(self.counts("--intervals")) > 1)
        self.record(FAULTS, 1000)
        newer = (self.dir / "perf.ptape").read_bytes()
        self.finish(first)
        self.assertEqual((self.dir / "perf.ptape").read_bytes(), newer)
        self.perftape("verify", "perf.ptape.old")

    def test_killed_at_200_random_moments(self):
        # Short runs follow one another, so that a kill can land in any part of the recorder.
        moments = random.Random(1)

        def kill(number, delay):
            name = f"{number}.ptape"
            with subprocess.Popen([PERFTAPE, "record", "-e", EVENT, "-I", "1", "-r", "0",
                                   "-o", name, FAULTS, "500", "2"], cwd=self.dir) as process:
                self.until(lambda: self.written(name, 4000 if number % 10 == 0 else 1))
                time.sleep(delay)
                process.kill()
            self.assertEqual(process.returncode, -signal.SIGKILL)
            return name

        with ThreadPoolExecutor(4) as pool:
            names = list(pool.map(kill, range(200), [moments.uniform(0, 0.02) for _ in range(200)]))
        verdicts = self.perftape("verify", *names, status=1).stdout.splitlines()
        self.assertEqual([line.split()[1] for line in verdicts], ["unfinished"] * 200)
        runs = [row for row in self.counts("--per-run", *names) if row["value"]]
        self.assertGreaterEqual(len(runs), 20)
        for row in runs:
            self.assert_faults(row, 500)
