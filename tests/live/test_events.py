"""Events of every kind that needs no PMU, on the real kernel."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import PERFTAPE, WORKLOADS, Case
from permissions import (PMUS, as_user, can_count, can_count_hardware, can_count_the_kernel,
                         can_count_tracepoints, need)

WRITES = ["dd", "if=/dev/zero", "of=/dev/null", "count=1234", "status=none"]


class Events(Case):
    def setUp(self):
        super().setUp()
        need(can_count)

    def count(self, events, *command):
        """The event rows by name."""
        self.perftape("record", "-I", 2, "-e", events, "--", *command)
        return {row["name"]: row for row in self.rows("report") if row["kind"] == "event"}

    def test_tracepoints_count_exactly_and_share_a_clock(self):
        need(can_count_tracepoints)
        rows = self.count("cs,syscalls:sys_enter_write*,task-clock", *WRITES)
        self.assertEqual(rows["syscalls:sys_enter_write"]["value"], "1234")
        self.assertEqual(rows["syscalls:sys_enter_writev"]["value"], "0")
        self.assertEqual(len({(row["enabled"], row["running"]) for row in rows.values()}), 1)

    def test_spellings_agree_and_levels_add_up(self):
        need(can_count_the_kernel)
        rows = self.count("faults,software/config=2,name=raw/,{faults:u,faults:k}",
                          WORKLOADS / "faults", 3000)
        values = {name: int(row["value"]) for name, row in rows.items()}
        self.assertEqual(values["faults"], values["raw"])
        self.assertEqual(values["faults"], values["faults:u"] + values["faults:k"])
        self.assertTrue(3000 <= values["faults:u"] < 3300, values)

    def test_all_user_and_all_kernel(self):
        need(can_count_the_kernel)
        for option, level in (("--all-user", "u"), ("--all-kernel", "k")):
            self.perftape("record", option, "-e", "faults,page-faults:u,page-faults:k",
                          WORKLOADS / "faults", 3000)
            rows = self.rows("report")
            self.assertEqual(self.row(rows, name=f"faults:{level}")["value"],
                             self.row(rows, name=f"page-faults:{level}")["value"])

    def test_what_cannot_happen_in_user_space_is_warned_of(self):
        for words in (["-e", "{faults,cs}:u"], ["--all-user", "-e", "faults,cs"]):
            self.assertRegex(self.perftape("record", *words, "true").stderr,
                             "causes cs(:u)?, which will always read 0")

    def advice_without_a_pmu(self, *words):
        if can_count_hardware() or any([*PMUS.glob("cpu"), *PMUS.glob("*/cpus")]):
            self.skipTest("this machine has a PMU")
        return self.perftape("record", *words, "true").stderr

    def test_a_missing_pmu_is_mentioned_once(self):
        for words, times in (([], 1), (["-r", 3, "-e", "cycles,r1"], 1), (["-q"], 0),
                             (["-M", "insn_per_cycle"], 1), (["-e", "faults"], 0)):
            self.assertEqual(self.advice_without_a_pmu(*words).count("no PMU"), times, words)

    def test_what_is_suggested_without_a_pmu_counts(self):
        need(can_count_tracepoints)
        suggested = re.findall(r"\(-e (\S+)\)", self.advice_without_a_pmu())
        rows = self.count(",".join(suggested), "sleep", "0.01")
        self.assertEqual(len(rows), 4)
        for row in rows.values():
            self.assertGreater(float(row["value"]), 0, row)

    def test_a_run_shorter_than_its_delay_is_warned_of(self):
        self.assertIn("nothing was counted", self.perftape("record", "-D", 600000, "true").stderr)
        done = self.perftape("record", "-D", 1, "--timeout", 1, "sleep", 100, status=143)
        self.assertNotIn("nothing was counted", done.stderr)

    def test_children_that_come_and_go_lose_nothing(self):
        need(can_count_tracepoints)
        script = "for k in 1 2 3 4; do (for i in $(seq 100); do (echo) >/dev/null; done) & done"
        rows = self.count("cs,faults,task-clock,sched:sched_process_exit", "sh", "-c",
                          script + "; wait")
        self.assertEqual({row["status"] for row in rows.values()}, {"measured"})
        self.assertGreaterEqual(int(rows["sched:sched_process_exit"]["value"]), 405)

    def test_what_is_listed_is_counted(self):
        need(can_count_the_kernel)
        names = [row["name"] for row in self.rows("list", "software", "tool")
                 if row["kind"] in ("software", "tool")]
        rows = self.count(",".join(names), "true")
        self.assertEqual(list(rows), names)
        self.assertEqual(rows["task-clock"]["status"], "measured")

    def test_an_unprivileged_user(self):
        if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
            self.skipTest("perf_event_paranoid is not 2")
        if os.getuid() == 0:
            need(as_user(65534, can_count))
        elif can_count_the_kernel():
            self.skipTest("this user is privileged")
        self.dir.chmod(0o777)
        recorder = shutil.copy(PERFTAPE.with_name("perftape-record"), self.dir)

        def record(*words):
            return subprocess.run([recorder, *words, "true"], cwd=self.dir, capture_output=True,
                                  text=True, user=65534 if os.getuid() == 0 else None)

        done = record("-e", "faults,cs")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("cs:u, which will always read 0", done.stderr)
        self.assertGreater(int(self.row(self.rows("report"), name="faults:u")["value"]), 0)
        for words, fix in ((["-a"], "paranoid=0"), (["-e", "cs:k"], "paranoid=1")):
            done = record(*words)
            self.assertEqual(done.returncode, 125)
            self.assertIn(fix, done.stderr)
        if os.getuid() == 0:
            for option in ("-p", "-t"):
                done = record(option, str(os.getpid()))
                self.assertEqual(done.returncode, 125)
                self.assertIn(f"Run as the owner of task {os.getpid()}", done.stderr)
                self.assertNotIn("sysctl", done.stderr)
