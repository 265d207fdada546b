"""perftape check must find the emulated PMU right. With one CPU, it is exact."""

import csv
import io

from guest import NO_EXIT_COUNTS, Guest, in_guest

CHECK = "perftape check --format csv"
ADD_USER = "mkdir -p /etc; echo 'someone:x:1000:1000::/:/bin/sh' >/etc/passwd"


class Check(Guest):
    topology = "1x1x1"

    def found(self):
        rows = {row["name"]: row for row in csv.DictReader(io.StringIO(self.text("out")))}
        for name in "page-faults", "task-clock", "cpu-clock", "elapsed-time", "instructions":
            self.assertEqual(rows[name]["result"], "ok", rows[name])
        return rows

    @in_guest(f"{CHECK}; perftape record --per-thread -e cs -- sh -c 'loop; true'")
    def test_the_pmu_is_right(self):
        rows = self.found()
        self.assertAlmostEqual(int(rows["instructions"]["got"]), 100_000_000, delta=1000)
        # The emulator takes a nanosecond for each cycle, and a Cortex-A57 has six counters.
        self.assertAlmostEqual(float(rows["cycles"]["got"].split()[0]), 1, delta=0.05)
        self.assertEqual(rows["free-counters"]["got"], "6")
        self.assertEqual(rows["multiplexing"]["result"], "ok")
        self.assertEqual(rows["branches"]["got"], "not supported")
        for name in "thread-faults", "thread-instructions":
            self.assertEqual(rows[name]["result"],
                             "warning" if NO_EXIT_COUNTS in self.text("err") else "ok")

    @in_guest(f"""{ADD_USER}
        echo 2 >/proc/sys/kernel/perf_event_paranoid
        perf stat -a -o perf.txt -e instructions:D,instructions:D,instructions:D -- \\
            su someone -c '/bin/{CHECK}'""")
    def test_a_user_beside_somebody_who_holds_counters(self):
        rows = self.found()
        self.assertEqual((rows["free-counters"]["result"], rows["free-counters"]["got"]),
                         ("warning", "3"))
        self.assertEqual(rows["multiplexing"]["result"], "ok")
        self.assertEqual(rows["permission-kernel"]["got"], "refused")

    @in_guest(f"""{ADD_USER}
        echo 3 >/proc/sys/kernel/perf_event_paranoid
        su someone -c '/bin/perftape check'""")
    def test_debian_refuses_a_user(self):
        self.assertIn("sudo sysctl kernel.perf_event_paranoid=2", self.text("out"))
        self.assertRegex(self.text("out"), r"instructions +unavailable .* not permitted")
