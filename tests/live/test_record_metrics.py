"""`record -M` on the real kernel."""

import json

from harness import WORKLOADS, Case
from permissions import can_count, need


class StoredDefinitions(Case):
    def test_the_recording_reports_without_the_files(self):
        need(can_count)
        file = self.dir / "metrics.json"
        file.write_text(json.dumps([
            {"MetricName": "touched", "MetricExpr": "minor\\-faults * page_size",
             "ScaleUnit": "0.001kB"},
            {"MetricName": "page_size", "MetricExpr": "4096"},
            {"MetricName": "unasked", "MetricExpr": "major\\-faults"}]))
        self.perftape("record", "--metrics-file", file, "-M", "touched", "-e", "cs",
                      WORKLOADS / "faults", 500)
        file.unlink()
        self.assertIn([row["name"] for row in self.rows("report", "-e", "cs")], [["cs"], ["cs:u"]])
        event, metric = self.rows("report", "-e", "minor-faults")
        self.assertGreaterEqual(int(event["value"]), 500)
        self.assertEqual((metric["name"], metric["unit"]), ("touched", "kB"))
        self.assertAlmostEqual(float(metric["value"]), int(event["value"]) * 4.096)
        self.assertIn("did you mean insn_per_cycle",
                      self.perftape("record", "-M", "insn_per_cyle", "true", status=125).stderr)
