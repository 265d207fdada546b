"""The systemd unit: systemd accepts it, and its command line works with its privileges alone."""

import os
import re
import resource
import shlex
import shutil
import subprocess
import time

from harness import PERFTAPE, ROOT, Case


class Service(Case):
    def setUp(self):
        super().setUp()
        # Where a user without privileges can reach it.
        self.dir.chmod(0o755)
        shutil.copy(PERFTAPE.with_name("perftape-record"), self.dir)
        template = (ROOT / "record/perftape.service.in").read_text()
        self.unit = template.replace("@BINDIR@", str(self.dir))
        self.folder = self.dir / "perftape"
        self.folder.mkdir()

    def setting(self, name):
        return re.search(f"^{name}=(.*)", self.unit, re.M)[1]

    def command(self):
        powers = self.setting("CapabilityBoundingSet").lower().replace("cap_", "-all,+")
        drop = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "--no-new-privs",
                f"--bounding-set={powers}", f"--inh-caps={powers}", f"--ambient-caps={powers}"]
        if os.geteuid() or not shutil.which("setpriv") or subprocess.call([*drop, "true"]):
            self.skipTest("it takes root and setpriv to leave a process CAP_PERFMON alone")
        with open("/proc/sys/kernel/perf_event_paranoid") as paranoid:
            if int(paranoid.read()) > 2:
                self.skipTest("this kernel wants more than CAP_PERFMON")
        os.chown(self.folder, 65534, 65534)
        return drop + shlex.split(self.setting("ExecStart").replace("%S", str(self.dir)))

    def test_systemd_accepts_it(self):
        if not shutil.which("systemd-analyze"):
            self.skipTest("systemd is not installed")
        (self.dir / "perftape.service").write_text(self.unit)
        done = subprocess.run(["systemd-analyze", "verify", "--man=no",
                               self.dir / "perftape.service"],
                              capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "", ""))

    def test_it_records_stops_cleanly_and_carries_on_after_a_restart(self):
        for files in 1, 2:
            recorder = subprocess.Popen(self.command())
            self.addCleanup(recorder.kill)
            deadline = time.monotonic() + 20
            while len(os.listdir(self.folder)) < files and time.monotonic() < deadline:
                time.sleep(0.02)
            recorder.terminate()
            self.assertIn(recorder.wait(20), (0, -15))
        self.assertEqual(self.perftape("verify", self.folder).stdout.count(": ok"), 2)
        runs = self.rows("report", "--per-run", "-e", "cpu-clock", self.folder)
        total = self.row(self.rows("report", "--time", "-5m", self.folder), name="cpu-clock")
        self.assertEqual(int(total["raw"]), sum(int(row["raw"] or 0) for row in runs))
        self.assertGreater(int(total["raw"]), 0)
        self.assertEqual(total["status"], "partial")

    def test_runs_that_end_at_the_size_limit_do_not_fill_the_disk(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))
        keep = int(re.search(r"--keep (\d+)", self.unit)[1])
        for day in range(keep):
            (self.folder / f"host.ptape.20200101-000000.{day:03}").write_text("old")
        done = subprocess.run([*self.command(), "-I", "1ms"], preexec_fn=limit, timeout=60,
                              capture_output=True)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(len(os.listdir(self.folder)), keep)
        self.assertNotIn("host.ptape.20200101-000000.000", os.listdir(self.folder))
