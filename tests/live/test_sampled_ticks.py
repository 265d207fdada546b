"""The ticks that the kernel takes, against known counts and against a recorder that reads."""

import os
import signal
import time
from pathlib import Path

from permissions import can_count_cpus, can_count_tracepoints, need
from recording import Recording

# Nothing else makes this system call.
CALLS = "syscalls:sys_enter_sched_rr_get_interval"
CPUS = Path("/sys/devices/system/cpu")


def can_sample_every_cpu():
    return (int(Path("/proc/sys/kernel/perf_event_max_sample_rate").read_text()) >= 10000
            and (CPUS / "online").read_text() == (CPUS / "present").read_text())


def make_calls(count):
    """Spreads them over half a second or more."""
    for _ in range(100):
        for _ in range(count // 100):
            os.sched_rr_get_interval(0)
        time.sleep(0.005)


class SampledTicks(Recording):
    def setUp(self):
        super().setUp()
        need(can_count_cpus, can_count_tracepoints, can_sample_every_cpu)

    def calls(self, *words):
        return [row for row in self.rows("report", "-e", CALLS, *words) if row["name"] == CALLS]

    def test_phases_are_exact_and_times_are_true(self):
        options = "-a", "-e", f"{CALLS},cpu-clock"
        reader = self.start_with_orders(*options, "-o", "read.ptape", "cat")
        recorder = self.start_with_orders(*options, "-I", 20, "--no-context", "cat")
        for order, count in ("mark a", 1000), ("mark b", 3000), ("disable", 500), ("enable", 200):
            self.order(order)
            make_calls(count)
        self.finish(recorder)
        self.finish(reader)
        self.assertGreater(int(self.facts()["sampled_ticks"]), 10)
        self.assertNotIn("sampled_ticks", self.facts("read.ptape"))
        self.assertEqual([row["value"] for row in self.calls("read.ptape")], ["4700"])
        self.assertEqual([(row["phase"], row["value"], row["status"])
                          for row in self.calls("--per-phase")],
                         [("", "0", "measured"), ("a", "1000", "measured"),
                          ("b", "3200", "measured")])
        intervals = self.calls("--intervals")
        self.assertEqual({row["status"] for row in intervals}, {"measured", "idle"})
        self.assertGreater(sum(row["value"] != "0" for row in intervals), 30)
        # A CPU's clock counts the time between its readings.
        errors = sorted(abs(float(row["value"]) / 1000 - float(row["end"]) + float(row["start"]))
                        for row in self.rows("report", "--intervals", "-A", "-e", "cpu-clock")
                        if row["name"] == "cpu-clock" and row["status"] == "measured")
        self.assertLess(errors[len(errors) // 2], 0.001)

    def test_cpu_times_are_read_at_each_tick(self):
        for events, sampled in ("cs", True), ("cs,user_time", False):
            self.perftape("record", "-a", "-e", events, "-I", 10, "--no-context", "sleep", 0.2)
            self.assertEqual("sampled_ticks" in self.facts(), sampled)

    def test_a_recorder_that_is_stopped_keeps_its_ticks(self):
        recorder = self.start_with_orders("-a", "-e", CALLS, "-I", 20, "--no-context", "cat")
        # Its first flush comes after it has handed the ticks over.
        size = (self.dir / "perf.ptape").stat().st_size
        self.until(lambda: self.written(size=size + 1))
        recorder.send_signal(signal.SIGSTOP)
        make_calls(1000)
        recorder.send_signal(signal.SIGCONT)
        self.finish(recorder)
        counts = [int(row["value"]) for row in self.calls("--intervals")]
        self.assertEqual(sum(counts), 1000)
        self.assertGreater(len([count for count in counts if count]), 10)
