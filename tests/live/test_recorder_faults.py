"""Under any fault the recorder fails with 125 or carries on, and its file never lies."""

from faults import each_fault
from harness import WORKLOADS, Case
from permissions import can_count, need


class RecorderFaults(Case):
    def test_every_allocation_and_write(self):
        words = "record", "-q", "-e", "page-faults:u", "-o", "f.ptape", WORKLOADS / "faults", 300
        need(can_count)
        self.perftape(*words)
        file = self.dir / "f.ptape"

        for fault, done in each_fault(self.dir, *words, kinds="alloc write read short", made=file):
            self.assertIn(done.returncode, (0, 125), (fault, done.stderr))
            if done.returncode == 0:
                self.perftape("verify", file)
            if file.exists() and file.stat().st_size:
                for row in self.rows("report", "-e", "page-faults", file):
                    if row["status"] == "measured" and done.returncode == 0:
                        self.assertTrue(300 <= int(row["value"]) < 500, (fault, row))
