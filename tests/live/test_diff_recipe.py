"""The CI recipes of docs/diff.md, run as they stand on two builds of a workload."""

import os
import re
import subprocess

from harness import PERFTAPE, ROOT, Case
from permissions import can_count, need

INTERLEAVED, STORED = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/diff.md").read_text(), re.S)


class Recipe(Case):
    def setUp(self):
        super().setUp()
        need(can_count, "cc")
        self.build("base", 500)

    def build(self, folder, rows):
        (self.dir / folder).mkdir(exist_ok=True)
        subprocess.run(["cc", "-O2", f"-DROWS={rows}", ROOT / "tests/workloads/table.c", "-o",
                        self.dir / folder / "bench"], check=True)

    def job(self, script, status):
        path = f"{PERFTAPE.parent}:{os.environ['PATH']}"
        done = subprocess.run(["sh", "-ec", script], cwd=self.dir, env={**os.environ, "PATH": path},
                              capture_output=True, text=True, timeout=120)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)

    def test_a_regression_fails_the_job(self):
        self.build("new", 650)
        self.job(INTERLEAVED, 1)
        comment = (self.dir / "comment.md").read_text()
        self.assertIn("FAILED", comment)
        self.assertIn("build id", comment)
        rows = [row for row in self.rows("diff", "base.ptape", "new.ptape")
                if row["name"].startswith("page-faults")]
        row = self.row(rows, verdict="up", base_runs="10", new_runs="10")
        self.assertAlmostEqual(float(row["new"]) - float(row["base"]), 150, delta=10)

    def test_a_small_change_passes_against_a_stored_baseline(self):
        self.build("new", 502)
        (self.dir / "artefact").mkdir()
        self.perftape("record", "-q", "-r", 5, "-o", "artefact/main.ptape", "base/bench")
        self.job(STORED, 0)
