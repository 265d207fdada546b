"""No command but convert writes over what it reads."""

import os
import subprocess

from harness import PERFTAPE, Case
from perfdata import PerfData

SCRIPT = "event work\nplace\ngrid\nsnap 1 10\nsnap 2 30\n"
METRICS = '[{"MetricName": "twice", "MetricExpr": "2 * work"}]'
READERS = [["report"], ["report", "--format", "html"], ["info"], ["c2c"], ["list", "metrics"],
           ["export", "--format", "perfetto"], ["diff", "other"]]


class SameFile(Case):
    def setUp(self):
        super().setUp()
        self.tape(SCRIPT)
        self.tape(SCRIPT, "other")

    def contents(self):
        return {path: path.read_bytes() for path in self.dir.rglob("*") if path.is_file()}

    def refuse(self, *words, **options):
        before = self.contents()
        self.assertRegex(self.perftape(*words, status=2, **options).stderr,
                         "cannot write to .* the input", words)
        self.assertEqual(self.contents(), before)

    def test_any_name_of_an_input(self):
        (self.dir / "soft").symlink_to("perf.ptape")
        os.link(self.dir / "perf.ptape", self.dir / "hard")
        for command in READERS:
            for name in "perf.ptape", self.dir / "perf.ptape", "soft", "hard":
                self.refuse(*command, "perf.ptape", "-o", name)
                self.refuse(*command, name, "-o", "./perf.ptape")

    def test_any_place_among_the_inputs(self):
        for command in "report", "diff", "info", "c2c":
            for name in "perf.ptape", "other":
                self.refuse(command, "perf.ptape", "other", "-o", name)

    def test_the_default_file(self):
        for command in ["report"], ["info"], ["c2c"], ["export", "--format", "openmetrics"]:
            self.refuse(*command, "-o", "perf.ptape")

    def test_standard_input(self):
        for command in READERS:
            for name in "-", "/dev/stdin":
                with open(self.dir / "perf.ptape", "rb") as file:
                    self.refuse(*command, name, "-o", "perf.ptape", stdin=file)

    def test_standard_output(self):
        before = self.contents()
        with open(self.dir / "perf.ptape", "ab") as file:
            done = subprocess.run([PERFTAPE, "report"], cwd=self.dir, stdout=file,
                                  stderr=subprocess.PIPE)
        self.assertEqual((done.returncode, self.contents()), (2, before))

    def test_metric_files(self):
        (self.dir / "vendor/metrics").mkdir(parents=True)
        file = "vendor/metrics/own.json"
        (self.dir / file).write_text(METRICS)
        for command in ["report"], ["list", "metrics"], READERS[-2], [*READERS[-1], "perf.ptape"]:
            for source in file, "vendor":
                self.refuse(*command, "--metrics-file", source, "-o", file)
                self.refuse(*command, "-o", file,
                            env={**os.environ, "PERFTAPE_METRICS": f"other:{source}"})
        for _ in range(2):
            self.perftape("report", "--metrics-file", "vendor", "-o", "vendor/report.txt")

    def test_a_binary(self):
        PerfData(cpus=1).write(self.dir / "perf.data")
        self.refuse("c2c", "--binary", "other", "-o", "other", "perf.data")

    def test_other_files_are_still_replaced(self):
        self.perftape("report", "other", "-o", "perf.ptape")
        self.assertIn("work", (self.dir / "perf.ptape").read_text())
        self.perftape("list", "metrics", "-o", "perf.ptape")
        self.assertIn("insn_per_cycle", (self.dir / "perf.ptape").read_text())

    def test_convert_may(self):
        self.perftape("convert", "--time", "1,2", "perf.ptape", "-o", "perf.ptape")
        self.row(self.rows("report"), name="work", value="20")
