"""`record -M` on the real kernel."""

import json
from pathlib import Path

from harness import WORKLOADS, Case
from permissions import can_count, can_count_cpus, need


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


class EventsFromFiles(Case):
    def test_a_name_from_perfs_list_is_counted_and_listed(self):
        need(can_count_cpus)
        if not Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
            self.skipTest("there is no msr PMU")
        (self.dir / "cpu.json").write_text(json.dumps([
            {"Unit": pmu, "Topic": "other", "EventName": name, "EventType": "Kernel PMU event",
             "BriefDescription": "Ticks", "Encoding": f"{pmu}/event=0,period=0x3/"}
            for pmu, name in (("msr", "own.ticks"), ("absent", "own.other"))]))
        self.perftape("record", "--metrics-file", "cpu.json", "-e", "{OWN.TICKS,msr/tsc/}",
                      WORKLOADS / "faults", 500)
        own, tsc = (int(row["value"]) for row in self.rows("report") if row["kind"] == "event")
        self.assertAlmostEqual(own / tsc, 1, delta=0.1)
        listed = self.rows("list", "--metrics-file", "cpu.json", "own.*")
        self.assertEqual([(row["name"], row["kind"], row["description"]) for row in listed],
                         [("own.ticks", "vendor", "Ticks")])
