"""explain finds five faults that tests/workloads/incident.c hides among a steady load."""

from datetime import datetime

from harness import WORKLOADS, Case
from permissions import can_count_cpus, need


class Incident(Case):
    def wrong(self):
        """Records an incident, and returns what explain got wrong about it."""
        printed = self.perftape("record", "-q", "--per-process",
                                "--", WORKLOADS / "incident").stdout
        rows, text = self.rows("explain"), self.perftape("explain").stdout
        # Other programs on this machine can give true findings in its context.
        ours = {row["finding"] for row in rows if not row["name"].startswith(("host.", "cgroup."))}
        self.assertLessEqual(len(ours), 8, text)
        faults = [line.split() for line in printed.splitlines()]
        self.assertEqual(len(faults), 5)
        named = {}
        for row in rows:
            if row["who"] and row["finding"] not in named:
                began = datetime.fromisoformat(row["time"]).timestamp()
                named[row["finding"]] = (row["who"], row["who_pid"], began,
                                         began + float(row["end"]) - float(row["start"]))
        missed = [name for name, pid, start, end in faults
                  if not any(found[:2] == (name, pid) and abs(found[2] - float(start)) <= 0.5 and
                             abs(found[3] - float(end)) <= 0.5 for found in named.values())]
        return f"missed {missed} of\n{printed}{text}" if missed else ""

    def test_each_fault_is_timed_and_named(self):
        need(can_count_cpus)
        # Other work on the machine can mask a fault, so there is a second try.
        self.assertEqual(self.wrong() and self.wrong(), "")
