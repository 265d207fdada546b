"""The context of real programs whose behaviour is known."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import permissions as may
from harness import PERFTAPE, WORKLOADS
from recording import Recording

NOBODY = 65534
SPIN = [sys.executable, "-c", "import time\nwhile time.process_time() < 0.15: pass"]
# For each line of input it writes a file. Before and after, it prints the bytes written so far.
WRITER = """import itertools, resource, sys
for n in itertools.count(1):
    print(512 * resource.getrusage(resource.RUSAGE_SELF).ru_oublock, flush=True)
    sys.stdin.readline() or sys.exit()
    open(str(n), "wb", 0).write(bytes(n << 16))
"""
NAMES = {"host.": "cpu_busy cpu_idle cpu_iowait cpu_steal cpu_pressure memory_pressure io_pressure "
                  "mem_available swap_in swap_out disk_read disk_written net_received net_sent "
                  "forks oom_kills",
         "task.": "cpu_time run_wait rss disk_read disk_written",
         "cgroup.": "throttled memory cpu_pressure memory_pressure io_pressure"}


def can_see_waits():
    return Path("/proc/thread-self/children").exists() and Path("/proc/self/schedstat").exists()


def can_see_disk_writes():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_oublock
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(bytes(4096))
    return resource.getrusage(resource.RUSAGE_SELF).ru_oublock > before and can_see_waits()


def cpu_hierarchy():
    """Where new cgroups can have a CPU limit, and the file and the text that set one of 10%."""
    for line in Path("/proc/mounts").read_text().splitlines():
        _, folder, kind, options, *_ = line.split()
        if kind == "cgroup" and "cpu" in options.split(","):
            return Path(folder), "cpu.cfs_quota_us", "10000"
    return may.cgroup_root(), "cpu.max", "10000 100000"


def can_limit_cpu():
    root, name, limit = cpu_hierarchy()
    path = root / f"perftape-probe-{os.getpid()}"
    try:
        path.mkdir()
    except OSError:
        return False
    try:
        return (path / name).exists()
    finally:
        path.rmdir()


class Context(Recording):
    def context(self, *words):
        return {row["name"]: row for row in self.rows("report", "--context", *words)
                if row["kind"] == "context"}

    def measured(self, row, key="value"):
        self.assertEqual(row["status"], "measured", row)
        return float(row[key])

    def test_the_names_and_leaving_them_out(self):
        self.record("true")
        self.assertEqual(set(self.context()),
                         {prefix + name for prefix in NAMES for name in NAMES[prefix].split()})
        self.record("--no-context", "true")
        self.assertEqual(self.context(), {})
        kib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") // 1024
        self.assertEqual(self.facts()["memory_kib"], str(kib))
        self.assertEqual(self.facts()["kernel_command_line"],
                         Path("/proc/cmdline").read_text().strip())

    def test_a_sleeping_program_and_the_whole_machine(self):
        may.need(can_see_waits)
        self.record("-I", "10", "sleep", "0.5")
        rows = self.context()
        elapsed = float(rows["task.run_wait"]["end"])
        awake = self.measured(rows["task.run_wait"]) + self.measured(rows["task.cpu_time"])
        self.assertLess(awake, elapsed - 0.49)
        cpus = sum(self.measured(rows[f"host.cpu_{name}"])
                   for name in ("busy", "idle", "iowait", "steal")) / elapsed
        self.assertAlmostEqual(cpus / os.cpu_count(), 1, delta=0.3)
        for row in self.rows("report", "--intervals", "-e", "host.cpu_busy,host.cpu_idle"):
            if row["value"]:
                self.assertLess(float(row["value"]),
                                os.cpu_count() * (float(row["end"]) - float(row["start"]) + 0.04))

    def test_a_starved_program_is_running_or_waiting_all_the_time(self):
        may.need(can_see_waits)
        cpu = {min(os.sched_getaffinity(0))}
        for _ in range(2):
            rival = subprocess.Popen(["sh", "-c", "while :; do :; done"],
                                     preexec_fn=lambda: os.sched_setaffinity(0, cpu))
            self.addCleanup(rival.wait)
            self.addCleanup(rival.kill)
        self.record(*SPIN, preexec_fn=lambda: os.sched_setaffinity(0, cpu))
        rows, facts = self.context(), self.facts()
        running, waiting = map(self.measured, (rows["task.cpu_time"], rows["task.run_wait"]))
        self.assertAlmostEqual(
            running, (int(facts["user_time_ns"]) + int(facts["system_time_ns"])) / 1e9, delta=0.005)
        self.assertGreater(waiting, running)
        self.assertAlmostEqual((running + waiting) / float(facts["duration_s"]), 0.9, delta=0.15)

    def test_a_throttled_program_that_moves_itself(self):
        may.need(can_limit_cpu)
        root, name, limit = cpu_hierarchy()
        cgroup = root / f"perftape-test-{os.getpid()}"
        cgroup.mkdir()
        self.addCleanup(cgroup.rmdir)
        (cgroup / name).write_text(limit)
        self.record("sh", "-c", f'echo $$ > {cgroup}/cgroup.procs; exec "$@"', "sh", *SPIN)
        stat = dict(map(str.split, (cgroup / "cpu.stat").read_text().splitlines()))
        seconds = int(stat.get("throttled_time") or stat["throttled_usec"] + "000") / 1e9
        row = self.context()["cgroup.throttled"]
        self.assertEqual((row["status"], self.facts()["cpu_limit"]), ("partial", "0.1"))
        self.assertTrue(0.4 * seconds < float(row["value"]) <= seconds + 2e-5, (row, seconds))
        self.assertIn("throttled", self.perftape("report").stdout)

    def test_memory_that_takes_no_page_faults(self):
        may.need(can_see_waits)
        size = 128 << 20
        self.record(sys.executable, "-c", "import mmap, time\ntime.sleep(0.15)\n"
                    f"mmap.mmap(-1, {size}, mmap.MAP_PRIVATE | mmap.MAP_POPULATE).close()\n"
                    "time.sleep(0.15)")
        row = self.context()["task.rss"]
        self.assertTrue(size < self.measured(row, "high") < size + (32 << 20), row)
        self.assertLess(self.measured(row, "low"), 32 << 20)

    def test_short_children_leave_their_writes_even_without_privileges(self):
        may.need(can_see_disk_writes)
        user = NOBODY if may.as_user(NOBODY, may.can_count)() and not os.geteuid() else None
        self.dir.chmod(0o777)
        for name in ("perftape", "perftape-record"):
            shutil.copy(PERFTAPE.with_name(name), self.dir)
        script = "for n in $(seq 20); do head -c 1048576 /dev/zero > $n; sleep 0.01; done"
        subprocess.run(["./perftape", "record", "-q", "-e", "page-faults:u", "sh", "-c", script],
                       cwd=self.dir, user=user, check=True)
        rows = self.context()
        self.assertAlmostEqual(self.measured(rows["task.disk_written"]) / (20 << 20), 1.02,
                               delta=0.03)
        self.assertEqual(rows["task.run_wait"]["status"], "partial")
        self.assertGreaterEqual(self.measured(rows["host.forks"]), 41)

    def test_marks_and_pauses_divide_it_exactly(self):
        may.need(can_see_disk_writes)
        writer = subprocess.Popen([sys.executable, "-c", WRITER], cwd=self.dir, text=True,
                                  bufsize=1, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(writer.communicate)
        totals = [int(writer.stdout.readline())]
        recorder = self.start_with_orders("-I", "5", "-p", writer.pid)
        for order in ("mark a", "disable", "enable", "mark b"):
            self.order(order)
            print(file=writer.stdin)
            totals.append(int(writer.stdout.readline()))
        self.order("stop")
        self.finish(recorder)
        first, paused, second, last = (after - before for before, after in zip(totals, totals[1:]))
        self.assertGreater(min(first, paused, second, last), 0)
        rows = self.rows("report", "--per-phase", "-e", "task.disk_written")
        self.assertEqual([(row["phase"], self.measured(row)) for row in rows],
                         [("", 0), ("a", first + second), ("b", last)])

    def test_children_from_before_count_only_with_the_option(self):
        may.need(can_see_waits)
        child = f"import sys\nheld = b'x' * {64 << 20}\nprint(flush=True)\nsys.stdin.read()"
        parent = subprocess.Popen(["sh", "-c", '"$@"; true', "sh", sys.executable, "-c", child],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(parent.communicate)
        parent.stdout.readline()
        for options in ([], ["--children"]):
            self.record("-p", parent.pid, *options, "true")
            self.assertEqual(self.measured(self.context()["task.rss"]) > 64 << 20, bool(options))

    def test_rotation_repeats_appending_and_pipes(self):
        self.record("-I", "7", "--rotate", "130ms", "-o", "set", "sleep", "0.45")
        files = sorted(self.dir.glob("set.*"))
        self.assertGreater(len(files), 1)
        self.measured(self.context(*files)["host.forks"])
        self.record("-r", "2", "--warmup", "1", "sh", "-c", "true & wait")
        self.record("--append", "sh", "-c", "true & wait")
        row = self.context()["host.forks"]
        self.assertEqual((row["runs"], self.measured(row) >= 1), ("3", True))
        with open(self.dir / "piped", "wb") as file:
            recorder = self.start("-o", "-", "sleep", "0.25", stdout=subprocess.PIPE)
            file.write(recorder.communicate()[0])
        self.assertGreater(self.measured(self.context("piped")["task.rss"]), 100_000)

    def test_many_threads_under_a_low_limit_on_descriptors(self):
        may.need(can_see_waits)
        recorder = self.start(
            WORKLOADS / "threads", "hold", *["t:1"] * 600, "say", "wait", "release",
            stdout=subprocess.PIPE,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
        recorder.stdout.readline()
        time.sleep(0.3)
        self.assertLess(len(os.listdir(f"/proc/{recorder.pid}/fd")), 32)
        self.finish(recorder)
        rows = self.context()
        self.measured(rows["task.cpu_time"])
        self.measured(rows["host.cpu_busy"])
        self.assertEqual(rows["task.run_wait"]["status"], "partial")

    def test_the_cgroups_of_an_option(self):
        may.need(may.can_count_cgroups, "sleep")
        names = [f"perftape-test-{os.getpid()}-{n}" for n in range(2)]
        for name in names:
            (may.cgroup_root() / name).mkdir()
            self.addCleanup((may.cgroup_root() / name).rmdir)
        self.record("-G", ",".join(names), "sleep", "0.01")
        has = (may.cgroup_root() / names[0] / "cpu.pressure").exists()
        self.assertEqual([(row["scope"], row["value"]) for row in
                          self.rows("report", "--per-cgroup", "-e", "cgroup.cpu_pressure")],
                         [(name, "0" if has else "") for name in names])

    def test_stat_records_it_only_when_it_is_wanted(self):
        count = ["stat", "-x,", "-e", "page-faults:u"]
        self.assertNotIn("host.", self.perftape(*count, "--save", "saved", "true").stderr)
        self.assertIn("host.forks", self.context("saved"))
        self.assertRegex(self.perftape(*count, "--context", "true").stderr, r"\d+,,host.forks")
        self.assertRegex(self.perftape(*count, "--metric", "x=host.forks + 1", "true").stderr,
                         r"[1-9]\d*\.\d+,x")
        open_files = "sh", "-c", "ls -l /proc/$PPID/fd"
        self.assertIn("/proc/stat", self.perftape(*count, "--context", *open_files).stdout)
        self.assertNotIn("/proc/stat", self.perftape(*count, *open_files).stdout)
