"""What other programs, other recorders and kill -9 can do to a recorder's files."""

import fcntl
import itertools
import os
import re
import shutil
import signal
import struct
import subprocess

from harness import BUILD
from recording import EVENT, FAULTS, Recording

FAULTY = BUILD / "tests" / "faulty" / "perftape-record"
# A command that makes its faults once its standard input is closed.
WORK = "sh", "-c", f"cat; exec {FAULTS} 5000"
SHELL = 1000  # faults, at most


class TakenAway(Recording):
    def begin(self, *words, name="perf.ptape"):
        process = self.start("-I", 500, "-o", name, *words, *WORK)
        self.until(lambda: self.written(name))
        return process

    def assert_saved(self, process):
        """Gives the name in the summary, where the whole recording must be."""
        said = self.finish(process)
        name = re.search(r"wrote (.*), [\d.]+ KiB", said)[1]
        self.assertIn(f"is now in {name}", said)
        self.perftape("verify", name)
        self.assert_faults(self.counts("--per-run", name)[-1], 5000, SHELL)
        self.assertEqual((self.dir / name).stat().st_mode & 0o777, 0o600)
        return os.path.relpath(self.dir / name, self.dir)

    def test_removed_file_comes_back_while_recording(self):
        process = self.begin()
        (self.dir / "perf.ptape").unlink()
        self.until(self.written)
        self.assertEqual(self.assert_saved(process), "perf.ptape")

    def test_removed_file_keeps_the_runs_that_it_was_appended_to(self):
        self.record(FAULTS, 1000)
        size = (self.dir / "perf.ptape").stat().st_size
        process = self.begin("--append")
        self.until(lambda: self.written(size=size + 1))
        (self.dir / "perf.ptape").unlink()
        self.assert_faults(self.counts("--per-run", self.assert_saved(process))[0], 1000)

    def test_file_that_is_moved_over_it_stays(self):
        process = self.begin()
        (self.dir / "notes").write_text("mine")
        (self.dir / "notes").rename(self.dir / "perf.ptape")
        self.assertRegex(self.assert_saved(process), r"^perf\.ptape\.saved-")
        self.assertEqual((self.dir / "perf.ptape").read_text(), "mine")

    def test_moved_folder(self):
        (self.dir / "a").mkdir()
        process = self.begin(name="a/f")
        (self.dir / "a").rename(self.dir / "b")
        self.assertEqual(self.assert_saved(process), "b/f")

    def test_removed_folder(self):
        (self.dir / "a").mkdir()
        process = self.begin(name="a/f")
        shutil.rmtree(self.dir / "a")
        self.assertRegex(self.assert_saved(process), r"^f\.saved-")

    def test_nowhere_left_to_save_it(self):
        process = self.begin()
        shutil.rmtree(self.dir)
        self.assertIn("no copy can be saved", self.finish(process, 125))

    def test_second_recorder(self):
        process = self.begin()
        self.record(FAULTS, 1000)
        self.assertEqual(self.assert_saved(process), "perf.ptape.old")
        self.assert_faults(self.counts()[0], 1000)

    def test_third_recorder(self):
        process = self.begin()
        self.record(FAULTS, 1000)
        self.record(FAULTS, 2000)
        self.assertRegex(self.assert_saved(process), r"^perf\.ptape\.saved-")
        self.assert_faults(self.counts("perf.ptape.old")[0], 1000)
        self.assert_faults(self.counts()[0], 2000)

    def test_truncated_or_overwritten_file_is_an_error_and_is_left_alone(self):
        file = self.dir / "perf.ptape"
        for content in lambda size: b"", lambda size: b"x" * size, lambda size: b"x" * 99999:
            process = self.start("-I", 600000, *WORK)
            self.until(self.written)
            theirs = content(file.stat().st_size)
            file.write_bytes(theirs)
            said = self.finish(process, 125)
            self.assertEqual(said.count("truncated or wrote to perf.ptape"), 1)
            self.assertEqual(file.read_bytes(), theirs)
            file.unlink()

    def test_file_behind_standard_output(self):
        for spoil in os.unlink, lambda path: os.truncate(path, 0):
            with open(self.dir / "f", "wb") as file:
                process = self.start("-I", 600000, "-o", "-", *WORK, stdout=file)
            self.until(lambda: self.written("f"))
            spoil(self.dir / "f")
            self.assertIn("removed or truncated", self.finish(process, 125))

    def test_every_append_that_succeeds_has_its_run(self):
        for number in range(20):
            name = f"{number}.ptape"
            processes = [self.start("--append", "-o", name, "true") for _ in range(4)]
            said = [process.communicate(timeout=60)[1] for process in processes]
            refused = sum(b"another recorder" in text or b"File exists" in text for text in said)
            self.assertEqual(sorted(process.returncode for process in processes),
                             [0] * (4 - refused) + [125] * refused, said)
            self.perftape("verify", name)
            self.assertEqual(len(self.counts("--per-run", name)), 4 - refused)

    def test_file_that_arrives_as_the_repacked_one_goes_in_stays(self):
        process = subprocess.Popen([FAULTY, "-e", EVENT, "-I", "500", *WORK], cwd=self.dir,
                                   stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                                   env={**os.environ, "FAULT": "stop 0"})
        self.addCleanup(process.kill)
        self.until(lambda: self.written() and self.counts("--intervals"))
        process.stdin.close()
        process.stdin = None
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        (self.dir / "notes").write_text("mine")
        (self.dir / "notes").rename(self.dir / "perf.ptape")
        process.send_signal(signal.SIGCONT)
        saved = self.assert_saved(process)
        self.assertEqual((self.dir / "perf.ptape").read_text(), "mine")
        self.assertEqual(sorted(os.listdir(self.dir)), ["perf.ptape", saved])


class Rotated(Recording):
    def rotate(self, *words):
        self.record("-t", os.getpid(), "-I", 2, "--interval-count", 4, "--rotate", "1ms", "-o", "r",
                    *words)

    def test_removed_file_comes_back(self):
        process = self.start("-I", 500, "--rotate", "1h", "-o", "r", *WORK)
        self.until(lambda: os.listdir(self.dir))
        file, = self.dir.iterdir()
        file.unlink()
        self.assertIn(file.name, self.finish(process))
        self.assert_faults(self.counts(file)[0], 5000, SHELL)

    def test_keep_spares_the_file_of_another_recorder(self):
        process = self.start("-I", 500, "--rotate", "1h", "-o", "r", *WORK)
        self.until(lambda: os.listdir(self.dir))
        file, = self.dir.iterdir()
        self.rotate("--keep", 1)
        self.assertNotIn("warning", self.finish(process))
        self.assert_faults(self.counts(file)[0], 5000, SHELL)

    def test_keep_removes_what_dead_recorders_left(self):
        dead = [".r.20200101-000000.000.0123abcd.tmp", "r.20990101-000000.000"]
        locked = [".r.20200101-000001.000.0123abcd.tmp", "r.20200101-000002.000"]
        others = [".r.20200101-000002.000.0123abcd.tmp", ".r.0123abcd.tmp",
                  ".rr.20200101-000000.000.0123abcd.tmp", ".r.20200101-000000.000.my-notes.tmp"]
        for name in dead + locked + others:
            (self.dir / name).touch()
        for name in locked:
            fcntl.flock(self.enterContext(open(self.dir / name)), fcntl.LOCK_EX)
        self.rotate("--keep", 2)
        left = set(os.listdir(self.dir))
        self.assertEqual(left & {*dead, *locked, *others}, {*locked, *others})
        self.assertEqual(len(left), len(locked + others) + 2)

    def kill_at_each_step(self, **environment):
        """Yields the hidden files that each kill leaves, having checked the others."""
        for call in itertools.count():
            done = subprocess.run(
                [FAULTY, "-e", EVENT, "-t", str(os.getpid()), "-I", "3", "--interval-count", "9",
                 "--rotate", "9ms", "--keep", "2", "-o", "r"], cwd=self.dir, capture_output=True,
                env={**os.environ, **environment, "FAULT": f"kill {call}"}, timeout=60)
            files = sorted(self.dir.glob("r.*"))
            for file in files:
                self.assertTrue(self.counts(file), call)
            if done.returncode != -signal.SIGKILL:
                self.assertEqual(done.returncode, 0, done.stderr)
                self.perftape("verify", *files)
                self.assertEqual(sorted(self.dir.iterdir()), files)
                self.assertGreater(call, 15)
                return
            if files:
                self.counts(*files)
            yield list(self.dir.glob(".*"))
            self.rotate("--keep", 1)
            only, = self.dir.iterdir()
            only.unlink()

    def test_killed_at_each_step(self):
        for hidden in self.kill_at_each_step():
            # Replacing a file needs a second name for an instant, but only for a whole copy.
            for file in hidden:
                self.perftape("verify", file)

    def test_killed_at_each_step_without_unnamed_files(self):
        self.assertTrue(any(list(self.kill_at_each_step(LIKE_NFS="1"))))


class Privacy(Recording):
    def mode(self, name):
        return (self.dir / name).stat().st_mode & 0o777

    def test_files_that_others_could_read_become_private(self):
        for name, content in ("empty", ""), ("full", "x"), ("converted", "x"):
            (self.dir / name).write_text(content)
            (self.dir / name).chmod(0o666)
        self.record("-o", "empty", "true", umask=0)
        self.record("-o", "full", "true", umask=0)
        self.perftape("convert", "full", "-o", "converted", umask=0)
        self.record("-I", 2, "--rotate", "4ms", "-o", "r", "sleep", 0.05, umask=0)
        (self.dir / "full.old").unlink()
        self.assertEqual({self.mode(name) for name in os.listdir(self.dir)}, {0o600})

    def append_and_repack(self):
        file = self.dir / "perf.ptape"
        inode = file.stat().st_ino
        process = self.start("--append", "-I", 500, "cat")
        self.until(lambda: any(row["run"] == "2" for row in self.counts("--intervals")))
        self.assertNotIn("warning", self.finish(process))
        self.assertNotEqual(file.stat().st_ino, inode)

    def test_repacking_lets_no_other_group_in(self):
        groups = {1} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
        if not groups:
            self.skipTest("this user has only one group")
        self.record("true")
        os.chown(self.dir / "perf.ptape", -1, min(groups))
        (self.dir / "perf.ptape").chmod(0o640)
        self.append_and_repack()
        self.assertEqual(((self.dir / "perf.ptape").stat().st_gid, self.mode("perf.ptape")),
                         (min(groups), 0o640))

    def test_repacking_keeps_an_access_list(self):
        self.record("true")
        # user::rw-, user:1:r--, group::---, mask::r--, other::---
        entries = (1, 6, -1), (2, 4, 1), (4, 0, -1), (16, 4, -1), (32, 0, -1)
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        try:
            os.setxattr(self.dir / "perf.ptape", "system.posix_acl_access", acl)
        except OSError:
            self.skipTest("this file system has no access lists")
        self.append_and_repack()
        self.assertEqual(os.getxattr(self.dir / "perf.ptape", "system.posix_acl_access"), acl)

    def test_named_pipe_keeps_its_mode(self):
        os.mkfifo(self.dir / "pipe")
        (self.dir / "pipe").chmod(0o666)
        process = self.start("-o", "pipe", "true")
        self.perftape("verify", "pipe")
        self.finish(process)
        self.assertEqual(self.mode("pipe"), 0o666)
