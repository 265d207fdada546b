"""perftape list, for events."""

import json

from harness import Case


class List(Case):
    def names(self, *words):
        return [row["name"] for row in self.rows("list", *words)]

    def test_columns(self):
        self.assertEqual(self.row(self.rows("list"), name="context-switches")["alias"], "cs")
        found = json.loads(self.perftape("list", "events", "task-clock", "--format", "json").stdout)
        self.assertEqual(found["schema"], "perftape.events/1")
        self.assertEqual([(row["kind"], row["unit"], row["alias"]) for row in found["rows"]],
                         [("software", "msec", None)])

    def test_patterns(self):
        self.assertEqual(self.names("M?[jn]or-faults"), ["minor-faults", "major-faults"])
        self.assertEqual(self.names("cpu-clock", "task-clock"), ["cpu-clock", "task-clock"])
        self.assertIn("user_time", self.names("tool"))
        self.assertIn("page-faults", self.names("sw"))
        self.assertIn("no event", self.perftape("list", "no-such-thing").stderr)

    def test_metrics_may_follow_options(self):
        self.assertEqual(self.perftape("list", "--format", "csv", "metrics").stdout,
                         self.perftape("list", "metrics", "--format", "csv").stdout)
        self.assertIn("insn_per_cycle", self.names("metrics"))
