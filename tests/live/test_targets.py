"""Targets on the real kernel, against workloads with known numbers of page faults."""

import os
import resource
import select
import signal
import subprocess
import time
from pathlib import Path

from harness import PERFTAPE, WORKLOADS, Case
from permissions import can_count, can_count_cpus, can_read_counts_at_exit, need

FAULTS = WORKLOADS / "faults"
THREADS = WORKLOADS / "threads"
RECORD = ["record", "-q", "-e", "page-faults"]
SLACK = 10  # what a thread takes for its stack and its first calls
STARTUP = 400  # the same for a shell or a program


class Targets(Case):
    def setUp(self):
        super().setUp()
        need(can_count)

    def faults(self, *options):
        return self.rows("report", "-e", "page-faults", *options)

    def total(self):
        [row] = self.faults()
        return int(row["value"])

    def named(self, rows, name):
        return [row for row in rows if row["scope"].rpartition("-")[0] == name]

    def check_thread(self, rows, name, faults, slack=SLACK):
        [row] = self.named(rows, name)
        self.assertEqual(row["status"], "measured", row)
        self.assertIn(int(row["value"]) - faults, range(slack), row)

    def spawn(self, *words, **options):
        process = subprocess.Popen(list(map(str, words)), cwd=self.dir, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def workload(self, *steps):
        process = self.spawn(THREADS, *steps)
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def attach(self, *words, **options):
        """Returns a recorder that has begun to count."""
        for name in "control", "ack":
            os.mkfifo(self.dir / name)
            setattr(self, name, os.open(self.dir / name, os.O_RDWR))
            self.addCleanup(os.close, getattr(self, name))
        recorder = self.spawn(PERFTAPE, *RECORD, "--control", "fifo:control,ack", *words,
                              **options)
        self.ping()
        return recorder

    def ping(self):
        os.write(self.control, b"ping\n")
        self.assertTrue(select.select([self.ack], [], [], 60)[0])
        os.read(self.ack, 64)

    def proceed(self, process):
        process.stdin.write("\n")
        process.stdin.flush()


class Tasks(Targets):
    def test_descendants_are_counted_unless_no_inherit(self):
        command = ["--", "sh", "-c", f"{FAULTS} 5000; {THREADS} a:2000; true"]
        self.perftape(*RECORD, *command)
        self.assertIn(self.total(), range(7000, 7000 + STARTUP))
        self.perftape(*RECORD, "--no-inherit", *command)
        self.assertIn(self.total(), range(1, STARTUP))

    def test_process_ends_with_its_last_thread(self):
        process = self.workload("before:7000", "join", "say", "wait", "later:2000:50", "leave-main")
        recorder = self.attach("-p", process.pid, "-I", "100000")
        self.proceed(process)
        self.assertEqual(recorder.wait(60), 0)
        self.assertIn(self.total(), range(2000, 2000 + STARTUP))

    def gated(self):
        """A process whose two threads, besides the first, wait before they take their faults."""
        process = self.workload("hold", "a:1000", "b:3000", "say", "wait", "release")
        tids = sorted(int(task.name) for task in Path(f"/proc/{process.pid}/task").iterdir())
        return process, [tid for tid in tids if tid != process.pid]

    def test_process_has_all_its_existing_threads(self):
        process, _ = self.gated()
        recorder = self.attach("-p", process.pid, "--per-thread")
        self.proceed(process)
        self.assertEqual(recorder.wait(60), 0)
        rows = self.faults("--per-thread")
        self.check_thread(rows, "a", 1000)
        self.check_thread(rows, "b", 3000)

    def test_thread_is_counted_alone(self):
        process, tids = self.gated()
        recorder = self.attach("-t", tids[0])
        self.proceed(process)
        self.assertEqual(recorder.wait(60), 0)
        self.assertIn(self.total(), [*range(1000, 1000 + SLACK), *range(3000, 3000 + SLACK)])

    def test_wrong_targets_are_refused(self):
        for options, words in ((["-p", "4999999"], "process 4999999: No such"),
                               (["-t", "4999999"], "thread 4999999: No such"),
                               (["-C", "9999"], "CPU 9999 is not"),
                               (["-a", "-p", "1"], "choose one"),
                               (["-C", "0", "--per-thread"], "--per-thread")):
            self.assertIn(words, self.perftape(*RECORD, *options, "--", "true", status=125).stderr)

    def test_descriptor_limit_is_raised(self):
        process = self.workload("hold", *["t:10"] * 100, "say", "wait", "release")
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        self.perftape(*RECORD, "-p", process.pid, "--", "true",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, hard)))
        self.assertLess(self.total(), 100 * SLACK)


class Cpus(Targets):
    def setUp(self):
        super().setUp()
        need(can_count_cpus)
        self.cpu = max(os.sched_getaffinity(0))

    def test_faults_are_on_their_cpu(self):
        self.perftape(*RECORD, "-a", "--", "taskset", "-c", self.cpu, FAULTS, 20000)
        rows = self.faults("-A")
        self.assertEqual(len(rows), os.sysconf("SC_NPROCESSORS_ONLN"))
        self.assertGreaterEqual(int(self.row(rows, scope=f"CPU{self.cpu}")["value"]), 20000)
        self.perftape(*RECORD, "-C", self.cpu, "--", "true")
        self.assertEqual([row["scope"] for row in self.faults("-A")], [f"CPU{self.cpu}"])

    def test_missing_cgroup_is_refused(self):
        done = self.perftape(*RECORD, "-G", "no/such", "--", "true", status=125)
        self.assertRegex(done.stderr, "no cgroup 'no/such'|to be mounted")


class PerThread(Targets):
    def setUp(self):
        super().setUp()
        need(can_read_counts_at_exit)

    def record(self, *words):
        self.perftape(*RECORD, "--per-thread", *words)
        return self.faults("--per-thread")

    def test_short_threads_are_exact(self):
        rows = self.record("-I", "100000", "--", THREADS, "a:40", "b:1100", "c:23000")
        for name, faults in ("a", 40), ("b", 1100), ("c", 23000):
            self.check_thread(rows, name, faults)
        self.check_thread(rows, "threads", 0, STARTUP)
        self.assertEqual(len(rows), 4)

    def test_long_threads_have_intervals(self):
        self.check_thread(self.record("-I", "20", "--", THREADS, "long:3000:300"), "long", 3000)
        threads, sums = self.faults("--per-thread", "--intervals"), self.faults("--intervals")
        rows = self.named(threads, "long")
        self.assertEqual(rows[-1]["status"], "partial")
        # A tick can fall between the last thread's exit and the end of the recording.
        while sums[-1]["end"] != threads[-1]["end"]:
            after = sums.pop()
            self.assertEqual((after["status"], after["reason"]), ("not-counted", ""))
        for row in rows + sums:
            self.assertEqual("only known in sum" in row["reason"],
                             row["status"] in ("partial", "not-counted"), row)
        self.assertGreater(sum(row["status"] == "measured" for row in rows), 2)
        self.assertIn(sum(int(row["raw"] or 0) for row in rows), range(3000, 3000 + SLACK))

    def test_totals_survive_rotation(self):
        self.perftape(*RECORD, "--per-thread", "-I", "20", "--rotate", "100ms", "--",
                      THREADS, "long:3000:400")
        files = sorted(self.dir.glob("perf.ptape.2*"))
        self.assertGreater(len(files), 1)
        self.check_thread(self.faults("--per-thread", *files), "long", 3000)

    def test_children_have_their_own_names(self):
        rows = self.record("--", "sh", "-c", f"{FAULTS} 5000; {THREADS} a:700; true")
        self.check_thread(rows, "faults", 5000, STARTUP)
        self.check_thread(rows, "a", 700)

    def test_exec_from_a_later_thread(self):
        rows = self.record("-I", "5", "--", THREADS, "exec", FAULTS, 4000, 40)
        self.check_thread(rows, "faults", 4500, STARTUP)
        self.assertEqual(len(rows), 2)

    def test_no_inherit_has_one_row(self):
        rows = self.record("--no-inherit", "--", THREADS, "a:1000")
        self.check_thread(rows, "threads", 0, STARTUP)
        self.assertEqual(len(rows), 1)

    def test_thread_that_outlives_the_recording_is_partial(self):
        process = self.workload("say", "wait", "stay", "a:5000", "wait", "release")
        recorder = self.attach("-p", process.pid, "--per-thread")
        self.proceed(process)
        self.assertEqual(process.stdout.readline(), "ready\n")
        recorder.send_signal(signal.SIGINT)
        recorder.wait(60)
        [row] = self.named(self.faults("--per-thread"), "a")
        self.assertIn(row["status"], ["partial", "not-counted"])
        self.assertIn(self.total(), range(5000, 5000 + 3 * SLACK))

    def test_churn_leaks_no_descriptors(self):
        process = self.workload("say", "wait", *["churn=500", "say", "wait"] * 10)
        recorder = self.attach("-p", process.pid, "--per-thread", "-I", "10")
        held = Path(f"/proc/{recorder.pid}/fd")
        before = len(os.listdir(held))
        for _ in range(10):
            self.proceed(process)
            process.stdout.readline()
            self.ping()
        deadline = time.monotonic() + 30
        while len(os.listdir(held)) > before and time.monotonic() < deadline:
            time.sleep(0.01)
        self.assertLessEqual(len(os.listdir(held)), before)
        self.proceed(process)
        self.assertEqual(recorder.wait(60), 0)
        rows = self.named(self.faults("--per-thread"), "churn")
        self.assertEqual(len(rows), 5000)
        self.assertEqual({int(row["value"]) for row in rows} - set(range(3, 3 + SLACK)), set())

    def test_lost_records_are_reported_and_the_total_stands(self):
        process = self.workload("say", "wait", "churn=6000", "say")
        recorder = self.attach("-p", process.pid, "--per-thread", stderr=subprocess.PIPE)
        recorder.send_signal(signal.SIGSTOP)
        self.proceed(process)
        process.wait(60)
        recorder.send_signal(signal.SIGCONT)
        self.assertRegex(recorder.communicate(timeout=60)[1], r"\d+ records about threads")
        self.assertEqual(self.faults()[0]["status"], "measured")
        self.assertEqual(self.named(self.faults("--per-thread"), "(unattributed)")[0]["status"],
                         "partial")
        self.assertIn(self.total(), range(18000, 18000 + STARTUP))
