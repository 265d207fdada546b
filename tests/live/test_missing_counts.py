"""Where the kernel stops counting, or cannot count, no row is `measured` and no gate passes."""

import os
import shutil
import signal
import subprocess

from harness import PERFTAPE, WORKLOADS
from permissions import (can_count_cgroups, can_gain_privileges, can_make_namespaces,
                         can_read_counts_at_exit, cgroup_root, need)
from recording import EVENT, FAULTS, Recording

NOBODY = 65534
PRESENT = "/sys/devices/system/cpu/present"


class Missing(Recording):
    def assert_missing(self, words, *options):
        [row] = self.counts(*options)
        self.assertIn(row["status"], ["partial", "not-counted"])
        self.assertIn(words, row["reason"])

    def assert_no_gate(self, words):
        done = self.perftape("diff", "perf.ptape", "perf.ptape", "--fail-on", f"{EVENT}=+5%",
                             status=3)
        self.assertIn(words, done.stdout + done.stderr)


class Privileged(Missing):
    def setUp(self):
        super().setUp()
        need(can_gain_privileges)
        self.dir.chmod(0o755)
        shutil.copy(FAULTS, self.dir / "setuid")
        os.chown(self.dir / "setuid", NOBODY, NOBODY)
        (self.dir / "setuid").chmod(0o4755)

    def test_what_the_accounts_alone_have_is_no_loss(self):
        for command in (["true"], [WORKLOADS / "populate", 20000],
                        ["dd", "if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"],
                        [WORKLOADS / "threads", "churn=2000"],
                        ["sh", "-c", "for i in $(seq 200); do (:); done"]):
            with self.subTest(command=command):
                self.record("--", *command)
                self.assertEqual(self.counts()[0]["status"], "measured")

    def test_a_run_that_the_recorder_ends(self):
        self.record("--timeout", 600, "--", "sh", "-c", "./setuid 50000; exec sleep 9", status=143)
        self.assert_missing("gained privileges")

    def test_the_command_or_a_descendant(self):
        for options, script in (([], None), (["--no-inherit"], None), (["--per-thread"], None),
                                ([], "exec ./setuid 20000"), ([], "./setuid 20000; true"),
                                ([], f"{FAULTS} 5000; ./setuid 20000; true"),
                                (["--per-thread"], f"{FAULTS} 20000; ./setuid 1; true")):
            with self.subTest(options=options, script=script):
                command = ["sh", "-c", script] if script else ["./setuid", 1]
                self.assertIn("gained privileges", self.record(*options, "--", *command).stderr)
                self.assert_missing("gained privileges")
                self.assert_no_gate("gained privileges")

    def test_intervals_before_the_exec_stand(self):
        self.record("-I", 20, "--", "sh", "-c", f"{FAULTS} 900 100; exec ./setuid 900 200")
        statuses = [row["status"] for row in self.counts("--intervals")]
        self.assertEqual(statuses[0], "measured")
        self.assertLessEqual(set(statuses[-5:]), {"partial", "not-counted"})

    def test_other_threads_keep_their_rows(self):
        need(can_read_counts_at_exit)
        self.record("--per-thread", "--", "sh", "-c", f"./setuid 1; {FAULTS} 3000; true")
        rows = {row["scope"].split("-")[0]: row for row in self.counts("--per-thread")}
        self.assert_faults(rows["faults"], 3000)
        self.assertEqual(rows["setuid"]["status"], "partial")

    def test_a_process_that_was_attached_to(self):
        self.attach_to("read line; exec ./setuid 900 300")

    def attach_to(self, script):
        process = subprocess.Popen(["sh", "-c", script], cwd=self.dir, stdin=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        recorder = self.start_with_orders("-p", process.pid, "-I", 100000)
        process.communicate(b"\n")
        self.finish(recorder)
        self.assert_missing("gained privileges")


class OnFewCpus(Privileged):
    """The recorder hears of every exec."""

    def setUp(self):
        super().setUp()
        if os.sysconf("SC_NPROCESSORS_CONF") > 8:
            self.skipTest("this machine has more than 8 CPUs")

    def test_however_small_and_whoever_waits_for_it(self):
        for script in (f"{FAULTS} 50000; ./setuid 1; true", "(./setuid 1 &) | cat"):
            with self.subTest(script=script):
                self.record("--", "sh", "-c", script)
                self.assert_missing("gained privileges")

    def test_a_child_of_a_process_that_was_attached_to(self):
        self.attach_to("read line; ./setuid 1; true")

    def test_an_exec_from_a_second_thread_is_no_loss(self):
        self.record("--no-inherit", "-I", 10, "--", WORKLOADS / "threads", "exec", FAULTS, 9, 50)
        self.assertEqual(self.counts()[0]["status"], "measured")


class OnManyCpus(Privileged):
    """The recorder is told that there are 64, and has only the command's accounts to go by."""

    def record(self, *words, status=0):
        need(can_make_namespaces, "unshare")
        (self.dir / "present").write_text("0-63\n")
        # --per-thread would open events on the CPUs that are not there.
        script = ":" if "--per-thread" in words else f"mount --bind present {PRESENT}"
        done = subprocess.run(
            ["unshare", "-m", "sh", "-c", f'{script} && exec "$@"', "sh", PERFTAPE, "record",
             "-e", EVENT, *map(str, words)], cwd=self.dir, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def test_no_interval_stands_if_the_moment_is_unknown(self):
        self.record("-I", 20, "-e", "duration_time", "--", "sh", "-c",
                    f"{FAULTS} 9 50; ./setuid 30000 200; true")
        rows = self.counts("--intervals")
        self.assertGreater(len(rows), 5)
        self.assertLessEqual({row["status"] for row in rows}, {"partial", "not-counted"})
        self.assertEqual({"privileges" in row["reason"] for row in rows}, {True})
        self.assertEqual(self.row(self.rows("report"), name="duration_time")["status"], "measured")


del Privileged


class Outlived(Missing):
    def test_a_daemon_makes_the_total_partial(self):
        os.mkfifo(self.dir / "stay")
        stay = os.open(self.dir / "stay", os.O_RDWR)
        self.addCleanup(os.close, stay)
        for options in [], ["--per-thread"]:
            with self.subTest(options=options):
                self.record(*options, "-e", "user_time", "--",
                            "sh", "-c", f"cat stay >/dev/null 2>&1 & {FAULTS} 900")
                self.assert_missing("still running")
                self.assert_no_gate("still running")
                rows = self.rows("report", "--metric", "system=system_time")
                for name in "user_time", "system":
                    self.assertEqual(self.row(rows, name=name)["status"], "partial")

    def test_a_new_thread_that_is_alive_at_the_end_says_why(self):
        self.record("--per-thread", "--timeout", 200, "--", WORKLOADS / "threads", "a:9:9000",
                    status=143)
        rows = [row for row in self.counts("--per-thread") if row["scope"].startswith("a-")]
        self.assertIn(rows[0]["status"], ["partial", "not-counted"])
        self.assertIn("(unattributed)", rows[0]["reason"])

    def test_one_that_ended_first_is_counted(self):
        self.record("--", "sh", "-c", f"({FAULTS} 3000 &) | cat")
        self.assert_faults(self.counts()[0], 3000, 600)

    def test_a_stop_by_the_recorder_is_no_loss(self):
        self.record("--timeout", 50, "--", "sh", "-c", "sleep 1 >/dev/null 2>&1; true", status=143)
        self.assertEqual(self.counts()[0]["status"], "measured")
        self.assertEqual(self.facts()["stopped_by"], "timeout")
        self.perftape("diff", "perf.ptape", "perf.ptape", "--fail-on", f"{EVENT}=+5%")


class Cgroups(Missing):
    NAME = "{}"

    def setUp(self):
        super().setUp()
        need(can_count_cgroups)
        self.name = self.NAME.format(f"perftape-test-{os.getpid()}")
        self.path = cgroup_root() / self.name
        self.path.mkdir(parents=True)
        for folder in {self.path.parent} - {cgroup_root()}:
            self.addCleanup(folder.rmdir)
        self.addCleanup(lambda: self.path.exists() and self.path.rmdir())
        self.recorder = self.start_with_orders("-G", self.name, "-I", 100000)

    def serve(self, faults):
        subprocess.run(["sh", "-c", f"echo $$ >{self.path}/cgroup.procs; exec {FAULTS} {faults}"],
                       check=True)

    def stop(self):
        self.recorder.send_signal(signal.SIGCONT)
        self.order("stop")
        self.finish(self.recorder)

    def pause_recorder(self):
        self.recorder.send_signal(signal.SIGSTOP)
        os.waitpid(self.recorder.pid, os.WUNTRACED)

    def test_the_name_is_followed(self):
        self.serve(1000)
        for faults in 2000, 3000:
            self.path.rmdir()
            self.order("snapshot")
            self.path.mkdir()
            self.order("snapshot")
            self.serve(faults)
        self.stop()
        self.assert_faults(self.counts()[0], 6000, 600)

    def test_what_ran_before_it_was_seen_is_missing(self):
        self.serve(1000)
        self.order("snapshot")
        self.pause_recorder()
        self.path.rmdir()
        self.path.mkdir()
        self.serve(2000)
        self.recorder.send_signal(signal.SIGCONT)
        self.order("snapshot")
        self.serve(3000)
        self.stop()
        before, during, after = self.counts("--intervals")
        self.assert_faults(before, 1000)
        self.assertEqual(during["status"], "not-counted")
        self.assert_faults(after, 3000)
        self.assert_missing("made again")
        self.assert_no_gate("made again")

    def test_one_that_came_and_went_is_missing(self):
        self.path.rmdir()
        self.order("snapshot")
        self.pause_recorder()
        self.path.mkdir()
        self.serve(2000)
        self.path.rmdir()
        self.stop()
        self.assert_missing("made again")


class NestedCgroups(Cgroups):
    """The parent goes and comes back with it."""
    NAME = "parent-{}/service"

    def remake(self):
        self.path.rmdir()
        self.path.parent.rmdir()
        self.order("snapshot")

    def test_a_parent_that_is_made_first_loses_nothing(self):
        self.remake()
        for folder in self.path.parent, self.path:
            folder.mkdir()
            self.order("snapshot")
        self.serve(2000)
        self.stop()
        self.assert_faults(self.counts()[0], 2000)

    def test_a_life_under_a_new_parent_is_missing(self):
        self.remake()
        self.pause_recorder()
        self.path.mkdir(parents=True)
        self.serve(2000)
        self.path.rmdir()
        self.path.mkdir()
        self.stop()
        self.assert_missing("made again")
