"""The CI recipes of bench.md, diff.md and history.md, run on two builds of a workload."""

import os
import re
import subprocess
import textwrap

from harness import PERFTAPE, ROOT, Case
from permissions import can_count, need

STORED, = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/diff.md").read_text(), re.S)
IN_CI = (ROOT / "docs/bench.md").read_text().partition("## In CI")[2]
# The test gates on what no load can change.
INTERLEAVED, ACTION = (
    textwrap.dedent(re.search(pattern, IN_CI, re.S)[1]).replace("task-clock", "page-faults")
    for pattern in (r"```sh\n(.*?)```", r"name: Compare\n +run: \|\n(.*?) +- uses"))
HISTORY = textwrap.dedent(re.search(r"name: Record and judge\n +run: \|\n(.*?) +- uses",
                                    (ROOT / "docs/history.md").read_text(), re.S)[1])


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
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.returncode

    def test_a_regression_fails_the_job(self):
        self.build("new", 650)
        self.job(INTERLEAVED, 1)
        comment = (self.dir / "comment.md").read_text()
        self.assertIn("FAILED", comment)
        self.assertIn("build id", comment)
        rows = [row for row in self.rows("diff", "bench.ptape", status=1)
                if row["name"].startswith("page-faults")]
        row = self.row(rows, verdict="up", base_runs="10", new_runs="10")
        self.assertAlmostEqual(float(row["new"]) - float(row["base"]), 150, delta=10)

    def test_the_action_lets_only_an_open_gate_pass(self):
        action = "GITHUB_STEP_SUMMARY=summary\n" + ACTION
        self.build("new", 650)
        self.job(action, 1)
        self.assertIn("FAILED", (self.dir / "summary").read_text())
        self.job(action.replace("5m", "1ms"), 0)
        for script in "exit 1", "echo >>count; [ $(wc -l <count) != 4 ]":
            (self.dir / "comment.md").unlink(missing_ok=True)
            (self.dir / "new/bench").write_text(f"#!/bin/sh\n{script}\n")
            self.assertNotEqual(self.job(action, None), 0)

    def test_a_small_change_passes_against_a_stored_baseline(self):
        self.build("new", 502)
        (self.dir / "artefact").mkdir()
        self.perftape("record", "-q", "-r", 5, "-o", "artefact/main.ptape", "base/bench")
        self.job(STORED, 0)

    def test_the_history_fails_the_commit_with_the_regression(self):
        self.build("new", 650)
        action = HISTORY.replace("task-clock", "page-faults")
        for n, build in enumerate(["base"] * 6 + ["new"]):
            self.job(f"GITHUB_SHA=c{n} GITHUB_STEP_SUMMARY=summary\n"
                     + action.replace("./benchmark", f"{build}/bench"), int(build == "new"))
        self.assertRegex((self.dir / "history.md").read_text(), "FAILED: .* at c6")
