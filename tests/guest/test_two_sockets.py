"""Topology, cgroups and hotplug, on 2 sockets of 2 cores of 2 threads."""

from itertools import groupby

from guest import Guest, in_guest

SCOPES = ["--per-socket", "--per-die", "--per-core", "--per-node"]
# CPU n takes 1000 x (n + 1) faults more than starting the programs costs.
WORK = "for n in 0 1 2 3 4 5 6 7; do taskset -c $n faults $((1000 * n + 1000)); done"
ONLINE = "/sys/devices/system/cpu/cpu{}/online"


def in_cgroups(root):
    return f"""mkdir {root}/in {root}/idle
        perftape record -e page-faults,instructions -G in,idle -- sh -c '
            faults 9000; sh -c "echo \\$\\$ >{root}/in/cgroup.procs; exec faults 3000"'
        rmdir {root}/in {root}/idle"""


def unplugging(options, wait=0.3):
    return f"""perftape record {options} -I 50 -- sh -c '
        taskset -c 3 faults 1000; sleep 0.3; echo 0 >{ONLINE.format(3)}; sleep 0.3
        echo 1 >{ONLINE.format(3)}; sleep {wait}; taskset -c 3 faults 2000; sleep 0.1'"""


def stretches(rows, **cells):
    """The statuses of the intervals, with repeats run together."""
    return [status for status, _ in groupby(
        row["status"] for row in rows if all(row[key] == value for key, value in cells.items()))]


class TwoSockets(Guest):
    topology = "2x2x2"

    @in_guest("\n".join(f"""perftape record -a -e page-faults -o ours{scope} -- \\
        perf stat -a -x, -e page-faults {scope} -o perf{scope} -- sh -c '
            perftape mark work; {WORK}; perftape mark rest'""" for scope in SCOPES))
    def test_scopes_agree_with_perf(self):
        for scope, size in zip(SCOPES, [4, 4, 2, 4]):
            lines = [line.split(",") for line in self.text("perf" + scope).splitlines()
                     if "page-faults" in line]
            rows = self.rows("report", scope, "--per-phase", "-e", "page-faults", "ours" + scope)
            rows = [row for row in rows if row["phase"] == "work"]
            self.assertEqual([row["scope"] for row in rows], [line[0] for line in lines])
            self.assertEqual(len(rows), 8 // size)
            for n, (row, line) in enumerate(zip(rows, lines)):
                known = sum(1000 * (cpu + 1) for cpu in range(n * size, n * size + size))
                self.assertIn(int(row["value"]) - known, range(800), row)
                # perf also counts starting the shell, and the marks.
                self.assertIn(int(line[2]) - int(row["value"]), range(400), row)

    def check_cgroups(self):
        rows = self.rows("report", "--per-cgroup")
        self.assertIn(int(self.row(rows, scope="in", name="page-faults")["value"]),
                      range(3000, 3200))
        self.assertGreater(int(self.row(rows, scope="in", name="instructions")["value"]), 3000)
        idle = self.row(rows, scope="idle", name="page-faults")
        self.assertEqual((idle["value"], idle["status"]), ("0", "idle"))

    @in_guest(in_cgroups("/sys/fs/cgroup"))
    def test_cgroup_2(self):
        self.check_cgroups()

    # Last by name: once version 1 has the controller, it takes a while to give it back.
    @in_guest(f"""mkdir /v1
        for try in $(seq 50); do mount -t cgroup -o perf_event v1 /v1 && break; sleep 0.2; done
        {in_cgroups("/v1")}""")
    def test_version_1_cgroup(self):
        self.check_cgroups()

    def check_hotplug(self):
        self.assertIn("CPU 3 went offline", self.text("err"))
        rows = self.rows("report", "--intervals", "-A", "-e", "page-faults")
        self.assertEqual(stretches(rows, scope="CPU2"), ["measured"])
        statuses = stretches(rows, scope="CPU3")
        self.assertEqual([status for status in statuses if status != "partial"],
                         ["measured", "not-counted", "measured"])
        rows = self.rows("report", "--intervals", "--per-core", "-e", "page-faults")
        cores = list(dict.fromkeys(row["scope"] for row in rows))
        self.assertEqual(stretches(rows, scope=cores[0]), ["measured"])
        self.assertEqual(stretches(rows, scope=cores[1]), ["measured", "partial", "measured"])
        total = self.row(self.rows("report", "-A"), scope="CPU3", name="page-faults")
        self.assertEqual(total["status"], "partial")
        self.assertIn(int(total["value"]), range(3000, 3900))

    @in_guest(unplugging("-a -e page-faults,cpu-clock,cycles"))
    def test_hotplug_of_groups(self):
        self.check_hotplug()

    @in_guest(unplugging("-a -e page-faults"))
    def test_hotplug_of_a_lone_event(self):
        self.check_hotplug()

    @in_guest(unplugging("-a --no-context -e page-faults,cpu-clock,cycles", wait=1.2))
    def test_hotplug_while_the_kernel_takes_the_ticks(self):
        self.check_hotplug()
        self.assertGreater(int(self.row(self.rows("info"), name="sampled_ticks")["value"]), 5)

    @in_guest(unplugging("-a --per-process -e page-faults,cycles"))
    def test_hotplug_of_processes(self):
        rows = self.rows("report", "--intervals", "-e", "page-faults")
        self.assertEqual(stretches(rows, kind="event"), ["measured", "partial", "measured"])
        self.assertIn("CPU came online", [row for row in rows if row["reason"]][0]["reason"])
        rows = [row for row in self.rows("report", "--per-process", "-e", "page-faults")
                if row["scope"].startswith("faults-") and row["kind"] == "event"]
        self.assertEqual([(int(row["value"]) // 1000, row["status"]) for row in rows],
                         [(1, "measured"), (2, "measured")])

    @in_guest("""mkdir /sys/fs/cgroup/jobs; cp /bin/loop inside
        perftape record --per-process -e instructions:u -G 'job*' -- sh -c '
            loop; sh -c "echo \\$\\$ >/sys/fs/cgroup/jobs/cgroup.procs; exec ./inside"'
        rmdir /sys/fs/cgroup/jobs""")
    def test_cgroup_by_process(self):
        rows = self.rows("report", "--per-comm", "-e", "instructions:u")
        # This kernel has a cgroup's hardware event wait for a moment, so its value may be scaled.
        # The shell runs a little in the cgroup too, before it becomes the loop.
        self.assertEqual([(row["scope"], int(row["raw"]) // 500_000)
                          for row in rows if row["kind"] == "event"],
                         [("(unattributed)", 0), ("inside", 40)])

    @in_guest(f"""echo 0 >{ONLINE.format(5)}
        perftape record -a -I 50 -e page-faults -- sh -c '
            echo 1 >{ONLINE.format(5)}; sleep 0.3; taskset -c 5 faults 2000'""")
    def test_hotplug_of_a_cpu_that_was_offline(self):
        rows = self.rows("report", "--per-node", "-C", "5", "-e", "page-faults")
        self.assertIn(int(self.row(rows, scope="N1")["value"]), range(2000, 2500))

    @in_guest(f"""echo 0 >{ONLINE.format(6)}
        perftape record --per-thread -e page-faults -- sh -c '
            echo 1 >{ONLINE.format(6)}
            sleep 0.5 | taskset -c 6,1 threads hold a:40 b:1100 c:2300 wait release'""")
    def test_threads_on_many_cpus(self):
        rows = self.rows("report", "--per-thread", "-e", "page-faults")
        for name, faults in ("a-", 40), ("b-", 1100), ("c-", 2300):
            [row] = [row for row in rows if row["scope"].startswith(name)]
            self.assertEqual(row["status"], self.thread_status("measured"))
            self.assertIn(int(row["value"]) - faults, range(10))
