"""Counts stay exact while threads are being born: in attaching, and in switching on and off."""

import resource
import subprocess

from harness import PERFTAPE, WORKLOADS
from permissions import (can_count_tracepoints, can_make_namespaces, can_read_counts_at_exit,
                         need)
from recording import EVENT, FAULTS, Recording

BIRTHS = WORKLOADS / "births"
CALLS = "syscalls:sys_enter_getppid"


class Births(Recording):
    def setUp(self):
        super().setUp()
        need(can_count_tracepoints)

    def call(self, process, times):
        """Has each chain and stayer make so many calls."""
        process.stdin.write(b"%d\n" % times)
        process.stdin.flush()
        self.assertEqual(process.stdout.readline(), b"ready\n")

    def workload(self, *words):
        process = subprocess.Popen([BIRTHS, *map(str, words)], stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        process.stdout.readline()
        return process

    def calls(self):
        row = self.row(self.rows("report", "-e", CALLS), name=CALLS)
        return int(row["value"]), row["status"], row["reason"]

    def toggle(self, *options):
        recorder = self.start_with_orders("-e", CALLS, "-D", "-1", *options, "--", BIRTHS, 16,
                                          stdout=subprocess.PIPE)
        recorder.stdout.readline()
        for _ in range(40):
            self.call(recorder, 7)
            self.order("enable")
            self.call(recorder, 10)
            self.order("disable")
        self.call(recorder, 7)
        self.finish(recorder)

    def test_switching_misses_no_thread(self):
        self.toggle()
        self.assertEqual(self.calls(), (16 * 10 * 40, "measured", ""))

    def test_switching_misses_no_thread_that_has_its_own_row(self):
        need(can_read_counts_at_exit)
        self.toggle("--per-thread")
        rows = [row for row in self.rows("report", "--per-thread") if row["name"] == CALLS]
        exact = [int(row["value"]) for row in rows if row["status"] == "measured"]
        self.assertEqual(set(exact), {0, 10})
        # On a busy machine records are dropped, and then their counts are only in the sum.
        self.assertEqual(self.calls()[0], 16 * 10 * 40)

    def attach(self, workload, *options, **how):
        process = self.workload(*workload)
        recorder = self.start_with_orders("-e", CALLS, "-p", process.pid, *options, **how)
        self.call(process, 10)
        process.stdin.close()
        self.finish(recorder)
        return self.calls()

    def test_attaching_counts_each_thread_once(self):
        for chains, stayers in [(1, 0), (8, 0), (0, 300), (4, 300)] * 3:
            with self.subTest(chains=chains, stayers=stayers):
                self.assertEqual(self.attach((chains, stayers)),
                                 (10 * (chains + stayers), "measured", ""))

    def test_attaching_with_a_row_for_each_thread(self):
        need(can_read_counts_at_exit)
        self.assertEqual(self.attach((2, 200), "--per-thread")[0], 2020)

    def test_attaching_without_the_means_to_be_exact_says_so(self):
        """There are descriptors for 30 threads' counters, but not for their markers too."""
        need(can_make_namespaces, "setpriv")
        process = self.workload(4, 30)
        self.call(process, 0)
        done = subprocess.run(
            ["setpriv", "--bounding-set=-sys_resource", PERFTAPE, "record", "-e", EVENT, "-p",
             str(process.pid), "--timeout", "50"], cwd=self.dir, capture_output=True, text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (130, 130)))
        self.assertIn("too fast", done.stderr)
        [row] = self.counts()
        self.assertEqual(row["status"], "partial")
        self.assertIn("too fast", row["reason"])


class PidNamespace(Recording):
    SCRIPT = f"""mkfifo go
        (read line <go; exec {FAULTS} 5000) &
        $1 {PERFTAPE} record -e page-faults:u -p $! -- sh -c "echo >go; sleep 0.5" || exit $?
        wait"""

    def run_inside(self, wrapper):
        need(can_make_namespaces, "unshare", "setpriv")
        return subprocess.run(["unshare", "-pf", "--kill-child", "sh", "-c", self.SCRIPT, "sh",
                               wrapper], cwd=self.dir, capture_output=True, text=True, timeout=60)

    def test_the_outer_proc_is_not_believed(self):
        done = self.run_inside("")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assert_faults(self.counts()[0], 5000)

    def test_without_the_right_to_mount_it_is_refused(self):
        done = self.run_inside("setpriv --bounding-set=-sys_admin")
        self.assertEqual(done.returncode, 125)
        self.assertIn("unshare --mount-proc", done.stderr)
