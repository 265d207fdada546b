"""perftape check on machines that tests/fake_pmu makes up, through the real recorder and replay."""

import errno
import os
import platform
import threading

from harness import BUILD
from recording import Recording

FAKE = BUILD / "tests" / "fake_pmu" / "perftape"
CPUS = sorted(os.sched_getaffinity(0))
CPU, PMUS = "sys/devices/system/cpu", "sys/bus/event_source/devices"
HARDWARE = ["instructions", "branches", "cycles", "free-counters", "multiplexing"]
TASK_CLOCK, PAGE_FAULTS = 1, 2


class Fake(Recording):
    def setUp(self):
        super().setUp()
        if platform.machine() not in ("x86_64", "aarch64"):
            self.skipTest("there is no loop for this architecture")
        for name in "online", "present":
            self.write(f"{CPU}/{name}", f"0-{CPUS[-1]}")

    def write(self, name, text):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text(f"{text}\n")

    def options(self, cpus=CPUS, **settings):
        settings = {f"FAKE_{name.upper()}": str(value) for name, value in settings.items()}
        return {"executable": FAKE, "env": {**os.environ, "FAKE_ROOT": str(self.dir), **settings},
                "preexec_fn": lambda: os.sched_setaffinity(0, cpus)}

    def check(self, *wrong, maybe=None, **settings):
        """Exactly these rows must be wrong, and the row `maybe` can be."""
        rows = self.rows("check", status=1 if wrong else 0, **self.options(**settings))
        self.assertEqual([row["name"] for row in rows
                          if row["result"] == "wrong" and row["name"] != maybe], list(wrong))
        for row in rows:
            if row["result"] == "wrong":
                self.assertIn("Do not trust", row["advice"])
        return {row["name"]: row for row in rows}

    def assert_row(self, row, result, got=None, advice=""):
        self.assertEqual((row["result"], row["got"]), (result, row["got"] if got is None else got))
        self.assertIn(advice, row["advice"])


class Counts(Fake):
    def test_a_right_pmu(self):
        rows = self.check()
        self.assertEqual([rows[name]["result"] for name in HARDWARE], ["ok"] * 5)
        self.assertEqual([rows[name]["got"] for name in HARDWARE[:4]],
                         ["100000000", "25000000", "3.00 GHz", "6"])

    def test_zero(self):
        rows = self.check("instructions", "branches", "cycles", factor=0)
        self.assertEqual(rows["instructions"]["got"], "0")

    def test_double(self):
        rows = self.check("instructions", "branches", factor=2)
        self.assertEqual(rows["instructions"]["got"], "200000000")

    def test_one_percent_too_few(self):
        self.check("instructions", "branches", factor=0.99)

    def test_one_dead_counter(self):
        rows = self.check("free-counters", factor=0, only_counter=5)
        self.assertEqual(rows["free-counters"]["got"], "6, of which 1 counts less")

    def test_wrong_only_when_multiplexed(self):
        self.check("multiplexing", factor=0.5, only_multiplexed=1)

    def test_rough_when_multiplexed(self):
        rows = self.check(factor=1.1, only_multiplexed=1)
        self.assert_row(rows["multiplexing"], "warning", advice="rough")

    def test_off_only_once(self):
        self.write("once", "")
        rows = self.check(factor=2, only_once=self.dir / "once")
        self.assert_row(rows["instructions"], "warning", advice="tried again")

    def test_software_events(self):
        # The fake changes only reads, and a thread is read only if it lives long enough.
        self.check("page-faults", maybe="thread-faults", counters=0, factor=2,
                   only_software=PAGE_FAULTS)
        self.check("task-clock", counters=0, factor=0.5, only_software=TASK_CLOCK)

    def test_no_pmu_is_not_wrong(self):
        rows = self.check(counters=0)
        self.assertEqual({rows[name]["result"] for name in HARDWARE}, {"unavailable"})
        self.assertEqual(sum(bool(rows[name]["advice"]) for name in HARDWARE), 1)

    def test_counters_that_others_hold_are_not_wrong(self):
        self.assert_row(self.check(share=0)["instructions"], "unavailable", "never got a counter")
        rows = self.check(share=0.6, factor=1.1)
        self.assert_row(rows["instructions"], "warning", advice="estimate")
        self.assert_row(rows["free-counters"], "warning", "0")

    def test_few_counters(self):
        self.write("proc/sys/kernel/nmi_watchdog", 1)
        rows = self.check(counters=3)
        self.assert_row(rows["free-counters"], "warning", "3", "kernel.nmi_watchdog=0")
        self.assert_row(rows["multiplexing"], "ok")

    def test_counting_is_refused(self):
        for number in errno.EPERM, errno.EACCES, errno.ENOSYS:
            rows = self.check(errno=number)
            self.assert_row(rows["permission-user"], "warning", "refused", os.strerror(number))
            for name in "page-faults", "task-clock", "thread-faults", "instructions":
                self.assert_row(rows[name], "unavailable", "not permitted")

    def test_text_gives_each_piece_of_advice_once(self):
        text = self.perftape("check", status=1, **self.options(factor=0)).stdout
        self.assertRegex(text, r"\ninstructions +wrong +100,000,000 +0\n")
        self.assertIn("\ninstructions, branches, cycles\n  Do not trust", text)
        self.assertEqual(text.count("Do not trust"), 1)
        self.assertIn(", 3 wrong, ", text.splitlines()[-1])


class Hybrid(Fake):
    def setUp(self):
        super().setUp()
        if len(CPUS) < 2:
            self.skipTest("needs two CPUs")
        for name, number, cpu in ("cpu_core", 4, CPUS[0]), ("cpu_atom", 10, CPUS[1]):
            self.write(f"{PMUS}/{name}/type", number)
            self.write(f"{PMUS}/{name}/cpus", cpu)

    def test_each_type_is_judged_alone(self):
        rows = self.check("cpu_atom/instructions/", "cpu_atom/branches/", factor=2, only_type=10)
        self.assertEqual([rows[f"cpu_core/{name}/"]["result"] for name in HARDWARE], ["ok"] * 5)
        self.assert_row(rows["cpu_atom/free-counters/"], "ok", "6")

    def test_confined_to_one_type(self):
        rows = self.check(cpus=CPUS[1:2])
        self.assert_row(rows["cpu_atom/instructions/"], "ok", "100000000")
        self.assert_row(rows["cpu_core/instructions/"], "unavailable", "may not run on these cores")


class Noise(Fake):
    def noise(self, busy, steal):
        """Each reading of /proc/stat finds our CPU 100 ticks on, and another one fully busy."""
        def serve():
            for n in range(3):
                with open(stat, "w") as file:
                    # The next reader gets a pipe of its own.
                    stat.unlink()
                    os.mkfifo(stat)
                    file.write(f"cpu  1 2 3 4 5 6 7 8 0 0\ncpu{CPUS[0]} {n * busy} 0 0 "
                               f"{n * (100 - busy - steal)} 0 0 0 {n * steal} 0 0\n"
                               f"cpu{CPUS[0] + 1} {n * 100} 0 0 0 0 0 0 0 0 0\nintr 5\n")
        stat = self.dir / "proc/stat"
        stat.parent.mkdir()
        os.mkfifo(stat)
        threading.Thread(target=serve, daemon=True).start()
        return self.check(cpus=CPUS[:1], errno=errno.EPERM)

    def test_noisy(self):
        self.write(f"{CPU}/cpu{CPUS[0]}/cpufreq/scaling_governor", "powersave")
        self.write(f"{CPU}/intel_pstate/no_turbo", 0)
        self.write(f"{CPU}/smt/active", 1)
        rows = self.noise(busy=60, steal=20)
        self.assert_row(rows["governor"], "warning", "powersave", "echo performance")
        self.assert_row(rows["turbo"], "warning", "on", f"echo 1 | sudo tee /{CPU}/intel_pstate/")
        self.assert_row(rows["smt"], "warning", "on", "smt/control")
        self.assert_row(rows["steal"], "warning", "25.0%", "dedicated")
        self.assert_row(rows["load"], "warning", "60.0%", "taskset")

    def test_quiet(self):
        self.write(f"{CPU}/cpu{CPUS[0]}/cpufreq/scaling_governor", "performance")
        self.write(f"{CPU}/cpu{CPUS[0] + 1}/cpufreq/scaling_governor", "powersave")
        self.write(f"{CPU}/cpufreq/boost", 0)
        self.write(f"{CPU}/smt/active", 0)
        rows = self.noise(busy=3, steal=0)
        for name in "governor", "turbo", "smt", "steal", "load":
            self.assertEqual((rows[name]["result"], rows[name]["advice"]), ("ok", ""), name)

    def test_unknown_is_not_quiet(self):
        rows = self.check(errno=errno.EPERM)
        for name in "governor", "turbo", "smt", "steal", "load":
            self.assertEqual(rows[name]["result"], "unavailable", name)
