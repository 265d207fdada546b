"""explain finds five faults that tests/workloads/incident.c hides among a steady load."""

from datetime import datetime

from harness import WORKLOADS, Case
from permissions import can_count_cpus, need


class Incident(Case):
    def test_each_fault_is_timed_and_named(self):
        need(can_count_cpus)
        printed = self.perftape("record", "-q", "--per-process", "--", WORKLOADS / "incident").stdout
        rows, text = self.rows("explain"), self.perftape("explain").stdout
        # Other programs on this machine can give true findings in its context.
        ours = {row["finding"] for row in rows if not row["name"].startswith(("host.", "cgroup."))}
        self.assertLessEqual(len(ours), 8, text)
        faults = [line.split() for line in printed.splitlines()]
        self.assertEqual(len(faults), 5)
        for name, pid, start, end in faults:
            with self.subTest(name):
                row = next((row for row in rows if row["who_pid"] == pid), None)
                self.assertIsNotNone(row, printed + text)
                began = datetime.fromisoformat(row["time"]).timestamp()
                self.assertEqual(row["who"], name)
                self.assertAlmostEqual(began, float(start), delta=0.5, msg=text)
                self.assertAlmostEqual(began + float(row["end"]) - float(row["start"]), float(end),
                                       delta=0.5, msg=text)
