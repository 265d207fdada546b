"""--per-process and --children on the real kernel, against workloads with known counts."""

import os
import resource
import signal
import subprocess
import sys

import tape_reader
from harness import PERFTAPE, WORKLOADS
from permissions import (can_count_cgroups, can_count_cpus, can_make_namespaces,
                         can_read_counts_at_exit, cgroup_root, need)
from recording import EVENT, FAULTS, START, Recording

CHILDREN = WORKLOADS / "children"
THREADS = WORKLOADS / "threads"
SWITCHES = WORKLOADS / "switches"
MISSED = "context switches were missed"


class Processes(Recording):
    def named(self, name, *words):
        return [row for row in self.counts(*words or ["--per-process"])
                if row["scope"].rpartition("-")[0] == name]

    def missed(self):
        return any(MISSED in self.perftape("info", path).stdout for path in self.dir.glob("perf.*"))

    def undisturbed(self, *words, check, **options):
        """Records and checks. A kernel may keep some task out of samples, which spoils the slice
        after it: if the recording says that a switch was missed, a failure gets another try."""
        for tries_left in range(9, -1, -1):
            done = self.record(*words, **options)
            missed = self.missed()
            try:
                return check(done)
            except AssertionError:
                if not tries_left or not missed:
                    raise

    def places(self):
        [segment] = tape_reader.read((self.dir / "perf.ptape").read_bytes())
        return segment.schema.tables[3]

    def check_children(self, done):
        rows = {row["scope"]: row for row in self.rows("report", "--per-process")
                if row["name"] == "page-faults"}
        expected = {f"child-{pid}": (faults, "measured")
                    for pid, faults in map(str.split, done.stdout.splitlines())
                    if MISSED not in rows[f"child-{pid}"]["reason"]}
        self.assertGreaterEqual(len(expected), 180 if self.missed() else 200)
        self.assertEqual({scope: (rows[scope]["value"], rows[scope]["status"])
                          for scope in expected}, expected)
        for pid, faults in map(str.split, done.stdout.splitlines()):
            self.assertLessEqual(int(rows[f"child-{pid}"]["value"] or 0), int(faults))
        total = self.row(self.rows("report"), name="page-faults")
        self.assertEqual((int(total["value"]), total["status"]),
                         (sum(int(row["value"] or 0) for row in rows.values()), "measured"))

    def spawn(self, *words):
        process = subprocess.Popen(list(map(str, words)), stdin=subprocess.PIPE,
                                   stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process


class Command(Processes):
    def test_each_child_has_the_faults_that_wait4_gives(self):
        need(can_read_counts_at_exit, can_count_cpus)
        self.check_children(self.record("--per-process", "-e", "page-faults", CHILDREN, 200))

    def test_threads_add_up_to_their_process_which_has_cpu_time(self):
        need(can_read_counts_at_exit)
        self.record("--per-process", "sh", "-c", f"{THREADS} a:1000 b:2000; true")
        [row] = self.named("threads")
        self.assert_faults(row, 3000)
        [clock] = [each for each in self.rows("report", "--per-process", "-e", "task-clock")
                   if each["scope"] == row["scope"] and each["kind"] == "event"]
        self.assertGreater(float(clock["value"]), 0)

    def test_the_total_is_measured_though_a_thread_outlasts_the_recording(self):
        process = self.spawn(THREADS, "say", "wait", "stay", "late:1000", "wait", "release")
        process.stdout.readline()
        recorder = self.start_with_orders("-p", process.pid, "--per-thread")
        print(file=process.stdin, flush=True)
        process.stdout.readline()
        self.order("stop")
        self.finish(recorder)
        self.assertIn(self.named("late", "--per-thread")[0]["status"], ["partial", "not-counted"])
        self.assert_faults(self.counts()[0], 1000)


class MemoryAndTraffic(Processes):
    # For each line that it reads, it does as the line says, and prints its own traffic so far.
    WORK = """import os, resource, subprocess, sys
held = []
for line in sys.stdin:
    if line == "hold\\n":
        held.append(b"x" * (32 << 20))
    if line == "write\\n":
        open(os.urandom(4).hex(), "wb", 0).write(bytes(1 << 20))
    if line == "child\\n":
        subprocess.run("head -c 3000000 /dev/zero >child", shell=True)
    print(512 * resource.getrusage(resource.RUSAGE_SELF).ru_oublock, flush=True)
"""

    def check(self, *target):
        process = subprocess.Popen([sys.executable, "-c", self.WORK], cwd=self.dir, text=True,
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(process.communicate)

        def work(line):
            print(line, file=process.stdin, flush=True)
            return int(process.stdout.readline())

        def figure(name, *words):
            rows = self.rows("report", "--per-process", "-e", name, *words)
            return [row for row in rows if row["pid"] == str(process.pid)]

        before = work("write")
        if not before:
            self.skipTest("this file system does not account for writes")
        recorder = self.start_with_orders(*target or ("-p", process.pid), "--per-process")
        for line in "write", "child", "hold":
            after = work(line)
            self.order("snapshot")
        self.order("stop")
        self.finish(recorder)
        self.perftape("convert", "perf.ptape", "-I", 10000, "--redact", "-o", "copy")
        for name in "perf.ptape", "copy":
            [row] = figure("task.disk_written", name)
            self.assertEqual((row["kind"], int(row["value"]), row["status"]),
                             ("context", after - before, "measured"))
            [row] = figure("task.rss", name)
            self.assertIn(int(row["value"]) >> 20, range(33, 64))
        self.assertLess(float(figure("task.rss")[0]["low"]), 32 << 20)
        self.assertEqual([row for words in ([], ["--per-process"])
                          for row in self.rows("report", *words) if "task." in row["name"]], [])

    def test_of_a_process_that_was_attached_to(self):
        self.check()

    def test_on_the_whole_machine(self):
        need(can_count_cpus)
        self.check("-a")

    def test_a_sleeping_process_whose_first_thread_has_ended_has_memory(self):
        need(can_count_cpus)
        process = self.spawn(THREADS, "stay", "a:1", "leave-main")
        process.stdout.readline()
        recorder = self.start_with_orders("-a", "--per-process")
        for order in "snapshot", "snapshot", "stop":
            self.order(order)
        self.finish(recorder)
        rows = self.rows("report", "--per-process", "-e", "task.rss")
        self.assertGreater(int(self.row(rows, pid=str(process.pid))["value"]), 1 << 16)

    def test_a_process_that_was_never_read_has_no_traffic_of_0(self):
        need(can_read_counts_at_exit)
        self.record("--per-process", "-I", 100000, CHILDREN, 3)
        row = self.row(self.rows("report", "--per-comm", "-e", "task.disk_read"), scope="child")
        self.assertEqual((row["value"], row["status"]), ("", "not-counted"))
        self.assertIn("took some of its context with it", row["reason"])


class Children(Processes):
    def family(self):
        """A shell whose grandchild takes 2000 faults once it has read a line."""
        process = self.spawn("sh", "-c", f"({THREADS} say wait a:2000; true); true")
        process.stdout.readline()
        return process

    def attach(self, process, *words):
        recorder = self.start_with_orders("-p", process.pid, *words)
        print(file=process.stdin, flush=True)
        return self.finish(recorder)

    def test_earlier_descendants_are_counted_when_asked_for(self):
        self.assertNotIn("--children", self.attach(self.family(), "--children", "--per-process"))
        self.assert_faults(self.counts()[0], 2000)
        self.assertEqual(int(self.named("threads")[0]["value"]) // 100, 20)

    def test_otherwise_there_is_a_hint(self):
        self.assertIn("leaves out 2 child processes that started earlier: add --children",
                      self.attach(self.family()))
        self.assertLess(int(self.counts()[0]["value"]), START)

    def test_the_recorder_is_no_reason_for_the_hint(self):
        done = subprocess.run(["sh", "-c", f"{PERFTAPE} record -e {EVENT} -p $$ true; true"],
                              cwd=self.dir, capture_output=True, text=True)
        self.assertRegex(done.stderr, r"^perftape: recorded")

    def test_it_needs_processes(self):
        self.assertIn("needs -p", self.record("--children", "true", status=125).stderr)


class Machine(Processes):
    def setUp(self):
        super().setUp()
        need(can_count_cpus)

    def test_each_child_has_the_faults_that_wait4_gives(self):
        self.check_children(
            self.record("-a", "--per-process", "-I", 5, "-e", "page-faults", CHILDREN, 200))

    def test_every_moment_of_every_cpu_is_someones(self):
        self.record("-a", "--per-process", "sh", "-c", f"{CHILDREN} 50; sleep 0.2")
        row = self.row(self.rows("report"), name="cpu-clock")
        self.assertAlmostEqual(float(row["value"]) / 1000 / float(row["end"]),
                               os.sysconf("SC_NPROCESSORS_ONLN"), delta=0.1)

    def test_a_process_has_its_parent_its_birth_and_its_last_name(self):
        done = self.record("-a", "--per-process", "sh", "-c",
                           f"echo $$; sh -c 'echo $$; sleep 0.15; exec {FAULTS} 1'; true")
        parent, pid = map(int, done.stdout.split())
        self.assertEqual(self.row(self.counts("--per-process"), pid=str(pid))["ppid"], str(parent))
        [place] = [place for place in self.places() if place[6] == pid]
        self.assertEqual((place[7], place[9], place[14]), (-1, b"faults", parent))
        self.assertIn(place[8], range(1, 5 * 10**9))
        [own] = [place for place in self.places() if place[6] == os.getpid()]
        self.assertEqual((own[8], own[14]), (0, os.getppid()))

    def test_descriptors_do_not_grow_with_threads(self):
        limit = max(256, 16 * os.cpu_count())
        self.record("-a", "--per-thread", THREADS, "hold", *["t:10"] * 2000, "release",
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit)))
        rows = [row for row in self.named("t", "--per-thread") if MISSED not in row["reason"]]
        self.assertGreater(len(rows), 1900)
        self.assertEqual({(int(row["value"]) // 10, row["status"]) for row in rows},
                         {(1, "measured")})

    def test_a_task_that_never_leaves_its_cpu_has_counts_in_every_interval(self):
        def check(done):
            rows = [row for row in self.rows("report", "--per-process", "--intervals")
                    if row["name"] == "cpu-clock" and row["scope"] == f"sh-{done.stdout.strip()}"]
            self.assertGreater(len(rows), 5)
            for row in rows:
                self.assertLess(float(row["value"] or 0),
                                1000 * (float(row["end"]) - float(row["start"])) + 1, row)
            self.assertEqual({row["status"] for row in rows if MISSED not in row["reason"]}
                             - {"idle"}, {"measured"})

        self.undisturbed("-a", "--per-process", "-I", 2, "sh", "-c",
                         "echo $$; i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done", check=check)

    def test_a_full_ring_loses_no_counts(self):
        recorder = self.start_with_orders("-a", "--per-process", "-e", "cs", "-I", 100000)
        recorder.send_signal(signal.SIGSTOP)
        subprocess.run([SWITCHES, "60000"], check=True, stdout=subprocess.DEVNULL)
        recorder.send_signal(signal.SIGCONT)
        self.order("stop")
        self.assertIn(MISSED, self.finish(recorder))
        total = self.row(self.rows("report"), name="cs")
        self.assertEqual(total["status"], "measured")
        self.assertGreaterEqual(int(total["value"]), 120000)
        rows = self.rows("report", "--per-comm")
        for scope in "switches", "(unattributed)":
            row = self.row(rows, scope=scope, name="cs")
            self.assertEqual(row["status"], "partial")
            self.assertIn(MISSED, row["reason"])
            self.assertGreater(int(row["value"]), 1000)

    def test_a_pause_is_left_out(self):
        process = self.spawn(THREADS, *["say", "wait", "a:1000", "join"] * 3, "say", "wait")
        recorder = self.start_with_orders("-a", "--per-process", "-D", -1)
        for order in "ping", "enable", "disable":
            process.stdout.readline()
            self.order(order)
            print(file=process.stdin, flush=True)
        process.stdout.readline()
        self.order("stop")
        self.finish(recorder)
        row = self.row(self.counts("--per-process"), scope=f"threads-{process.pid}")
        if MISSED in row["reason"]:
            self.assertLess(int(row["value"] or 0), 1000 + START)
        else:
            self.assert_faults(row, 1000)

    def test_rotated_files_hold_what_is_alive_and_add_up(self):
        def check(done):
            files = sorted(path.name for path in self.dir.glob("perf.ptape.2*"))
            rows = self.counts("--per-process", *files)
            last = {row["scope"] for row in self.counts("--per-process", files[-1])}
            for name in files:
                (self.dir / name).unlink()
            pid, child = done.stdout.split()[:2]
            self.assert_faults(self.row(rows, scope=f"faults-{pid}"), 3000)
            self.assertEqual(self.row(rows, scope=f"child-{child}")["status"], "measured")
            self.assertNotIn(f"child-{child}", last)

        self.undisturbed("-a", "--per-process", "-I", 20, "--rotate", "100ms", "sh", "-c",
                         f"echo $$; {CHILDREN} 1; exec {FAULTS} 3000 300", check=check)

    def test_in_a_pid_namespace_the_rest_of_the_machine_is_one_row(self):
        need(can_make_namespaces)
        subprocess.run(["unshare", "--pid", "--fork", "--mount-proc", PERFTAPE, "record", "-a",
                        "-e", EVENT, "--per-process", FAULTS, "2000"], cwd=self.dir, check=True,
                       capture_output=True)
        self.assertEqual({row["scope"] for row in self.counts("--per-comm")} - {"(unattributed)"},
                         {"perftape-record", "faults", "(outside)"})

    def test_stat_prints_each_name(self):
        said = self.perftape("stat", "-a", "--per-comm", "-x,", "-e", EVENT, CHILDREN, 20).stderr
        self.assertRegex(said, rf"(?m)^child,\d+,,{EVENT},")


class Cgroups(Processes):
    def setUp(self):
        super().setUp()
        need(can_count_cgroups)
        self.top = f"perftape-processes-{os.getpid()}"
        for name in "", "web1", "web1/inner", "web2", "db":
            (cgroup_root() / self.top / name).mkdir()
            self.addCleanup((cgroup_root() / self.top / name).rmdir)

    def move_to(self, name):
        return f"echo $$ >{cgroup_root()}/{self.top}/{name}/cgroup.procs"

    def test_each_child_has_the_faults_that_wait4_gives(self):
        self.check_children(self.record("-G", self.top, "--per-process", "-e", "page-faults", "sh",
                                        "-c", f"{self.move_to('db')}; exec {CHILDREN} 200"))
        self.assertEqual({row["scope"] for row in self.counts("--per-comm")} - {"(unattributed)"},
                         {"children", "child"})

    def test_globs_and_a_process_that_moves(self):
        self.record("-G", f"{self.top}/web?", "--per-process", "sh", "-c",
                    f"{self.move_to('web1')}; {FAULTS} 1000; {self.move_to('web2')}; {FAULTS} 3000;"
                    f"{self.move_to('db')}; {FAULTS} 9000; true")
        self.assertEqual([(row["scope"], int(row["value"]) // 1000, row["status"])
                          for row in self.counts("--per-cgroup")],
                         [(f"{self.top}/web1", 1, "measured"), (f"{self.top}/web2", 3, "measured")])
        self.assertEqual(len(self.named("faults")), 2)
        self.assertEqual(len(self.named("sh")), 1)

    def test_wrong_cgroups_are_refused(self):
        for names, words in (("@/x*", "nothing in"), ("@/web1,@/*/inner", "twice")):
            self.assertIn(words, self.record("-G", names.replace("@", self.top), "--per-process",
                                             "true", status=125).stderr)
