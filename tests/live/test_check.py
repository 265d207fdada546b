"""perftape check on this machine, whatever it has."""

import getpass
import json
import os
import platform
import shutil
import signal
import subprocess
import time
from pathlib import Path

import permissions as may
from harness import PERFTAPE, Case
from recording import Recording

NOBODY = 65534
COLUMNS = ["name", "result", "expected", "got", "advice"]


def children(pid):
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(stat.parent.name))
        except (OSError, IndexError):
            pass
    return found


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (OSError, IndexError):
        return False


class Usage(Case):
    def test_wrong_usage(self):
        for words, said in ((["--format", "html"], "not text, csv, json or markdown"),
                            (["perf.ptape"], "perftape verify"),
                            (["-o", "absent/out"], "absent/out")):
            done = self.perftape("check", *words, status=2)
            self.assertIn(said, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_missing_or_dying_recorder_is_an_error(self):
        def check():
            done = subprocess.run([self.dir / "perftape", "check"], capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            return done.stderr
        shutil.copy(PERFTAPE, self.dir)
        recorder = self.dir / "perftape-record"
        self.assertIn(f"cannot run {recorder}", check())
        recorder.write_text("#!/bin/sh\nkill -KILL $$\n")
        recorder.chmod(0o755)
        self.assertIn("status 137", check())


class Check(Recording):
    def check(self, **options):
        """Hardware counts may really be wrong here, but the kernel's own may not."""
        rows = {row["name"]: row for row in self.rows("check", status=None, **options)}
        self.assertEqual(list(rows["page-faults"]), COLUMNS)
        self.assertEqual(rows["page-faults"]["result"], "ok")
        self.assertAlmostEqual(int(rows["page-faults"]["got"]), 20000, delta=200)
        self.assertEqual(rows["elapsed-time"]["result"], "ok")
        for name in "task-clock", "cpu-clock":
            self.assertIn(rows[name]["result"], ("ok", "warning"))
        for row in rows.values():
            if row["result"] == "ok":
                self.assertEqual(row["advice"], "", row)
        return rows

    def test_it_agrees_with_the_kernel_about_what_there_is(self):
        rows = self.check()
        for name, probe in (("permission-user", may.can_count),
                            ("permission-kernel", may.can_count_the_kernel),
                            ("permission-cpus", may.can_count_cpus),
                            ("thread-faults", may.can_read_counts_at_exit)):
            self.assertEqual(rows[name]["result"], "ok" if probe() else "warning", name)
        if not may.can_count_hardware():
            self.assertEqual(rows["instructions"]["result"], "unavailable")
            self.assertIn("no hardware counters", rows["instructions"]["advice"])

    def test_one_busy_cpu(self):
        def confine():
            os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])
        for _ in range(3):
            busy = subprocess.Popen(["sh", "-c", "while :; do :; done"], preexec_fn=confine)
            self.addCleanup(busy.wait)
            self.addCleanup(busy.kill)
        self.assertEqual(self.check(preexec_fn=confine)["load"]["result"], "warning")

    def test_odd_inheritance(self):
        def prepare():
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            os.close(0)
            os.close(2)
        self.check(preexec_fn=prepare)

    def test_as_nobody(self):
        if os.geteuid():
            self.skipTest("needs root, to become nobody")
        may.need(may.as_user(NOBODY, may.can_count))
        self.dir.chmod(0o755)
        for name in "perftape", "perftape-record":
            shutil.copy(PERFTAPE.parent / name, self.dir)
        rows = self.check(executable=self.dir / "perftape", user=NOBODY, group=NOBODY)
        if not may.as_user(NOBODY, may.can_count_cpus)():
            self.assertEqual(rows["permission-cpus"]["got"], "refused")
            self.assertIn("kernel.perf_event_paranoid=0", rows["permission-cpus"]["advice"])

    def test_markdown_names_the_machine_but_nobody(self):
        done = self.perftape("check", "--format", "markdown", "-o", "check.md", status=None)
        self.assertEqual((done.stdout, done.stderr), ("", ""))
        text = (self.dir / "check.md").read_text().replace("\\", "")
        version = self.perftape("--version").stdout.split()[1]
        for line in (f"| perftape | {version} |", f"| kernel | {platform.release()} |",
                     f"| arch | {platform.machine()} |", "| page-faults | ok | 20,000 |"):
            self.assertIn(line, text)
        cells = [cell.strip() for cell in text.split("|")]
        for private in platform.node(), getpass.getuser():
            self.assertNotIn(private, cells)
        self.assertNotIn(str(PERFTAPE.parent), text)

    def test_json(self):
        found = json.loads(self.perftape("check", "--format", "json", status=None).stdout)
        self.assertEqual(found["schema"], "perftape.check/1")
        self.assertEqual(self.row(found["rows"], name="page-faults")["expected"], 20000)
        self.assertEqual(self.row(found["machine"], name="kernel")["value"], platform.release())

    def test_a_signal_leaves_nothing(self):
        for number, send in (signal.SIGINT, os.killpg), (signal.SIGTERM, os.kill):
            process = subprocess.Popen(
                [PERFTAPE, "check", "-o", "out"], cwd=self.dir, start_new_session=True,
                env={**os.environ, "TMPDIR": str(self.dir)},
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            self.addCleanup(process.kill)
            started = []
            while len(started) < 2:
                self.assertIsNone(process.poll())
                time.sleep(0.002)
                started = children(process.pid)
                started += [child for pid in started for child in children(pid)]
            send(process.pid, number)
            self.assertEqual(process.wait(60), -number)
            self.until(lambda: not any(map(is_running, started)))
            self.assertEqual(list(self.dir.iterdir()), [])
