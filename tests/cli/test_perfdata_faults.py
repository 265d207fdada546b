"""A failed allocation or read in a perf.data gives an error, never another answer."""

from faults import each_fault
from harness import ROOT, Case

INPUTS = ROOT / "tests/fuzz/inputs/perfdata"


class Faults(Case):
    def test_counts_and_samples(self):
        for name, command in (("counts", ["info"]), ("compressed", ["c2c", "--stats"])):
            words = (*command, "--format", "csv", INPUTS / name)
            clean = self.perftape(*words).stdout.encode()
            self.assertGreater(clean.count(b"\n"), 1)
            for fault, done in each_fault(self.dir, *words, kinds="alloc read"):
                self.assertTrue(done.returncode == 2 or done.stdout == clean, (name, fault))
