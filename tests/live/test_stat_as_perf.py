"""perftape under the name perf: perf's own tests, and the calls that public wrappers make."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from harness import PERFTAPE
from permissions import can_count_cgroups, can_count_cpus, need
from recording import EVENT, FAULTS, START, Recording

SHELL_TESTS = Path("/usr/lib/perf-core/tests/shell")
# It keeps a note of each call, with its status and what it printed.
PERF = f"""#!/bin/sh
echo "call $*" >>calls
'{PERFTAPE}' "$@" 2>printed
status=$?
cat printed >&2
sed 's/^/line /' printed >>calls
echo "status $status" >>calls
exit $status
"""


def can_count_as_perfs_tests_require():
    """They skip their cases by this rule."""
    paranoid = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    return can_count_cpus() and (not os.geteuid() or paranoid <= 0)


class PerfsOwnTests(Recording):
    def setUp(self):
        super().setUp()
        need(can_count_as_perfs_tests_require, "bash")
        (self.dir / "perf").write_text(PERF)
        (self.dir / "perf").chmod(0o755)

    def find(self, name):
        if not (SHELL_TESTS / name).exists():
            self.skipTest(f"{SHELL_TESTS / name} is not installed")
        return SHELL_TESTS / name

    def run_script(self, name, cases):
        """Gives what each call printed. The scripts would also pass if that were nothing."""
        done = subprocess.run([self.find(name)], cwd=self.dir, capture_output=True, text=True,
                              env={**os.environ, "PATH": f"{self.dir}:{os.environ['PATH']}",
                                   "PYTHON": sys.executable}, timeout=120)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertNotIn("[Skip]", done.stdout)
        calls = re.split(r"^call ", (self.dir / "calls").read_text(), flags=re.M)[1:]
        self.assertGreaterEqual(len(calls), cases)
        for call in calls:
            self.assertRegex(call, r"\nline .*(clock|cycles)(.*\n)+status 0\n$")
        return calls

    def test_csv_output(self):
        self.run_script("stat+csv_output.sh", 10)

    def test_json_output(self):
        self.run_script("stat+json_output.sh", 10)

    def test_csv_summary(self):
        labelled, plain = self.run_script("stat+csv_summary.sh", 2)
        self.assertEqual((labelled.count("cycles"), labelled.count("line summary ")), (3, 1))
        self.assertEqual((plain.count("cycles"), plain.count("line summary")), (3, 0))

    def test_report_passes_the_json_linter_too(self):
        linter = self.find("lib/perf_json_output_lint.py")
        self.perftape("record", "-a", "true")
        for words, kind in (([], "--no-args"), (["--intervals"], "--interval"),
                            (["-A"], "--system-wide-no-aggr"), (["--per-core"], "--per-core")):
            text = self.perftape("report", "-j", *words).stdout
            self.assertIn('"event" : "cycles"', text)
            subprocess.run([sys.executable, linter, kind], input=text, text=True, check=True)


class Wrappers(Recording):
    """Each makes the calls of a kind of wrapper, and reads the result as that one does."""

    def perf(self, line, *command, **options):
        return self.perftape("stat", *line.split(), *command, **options,
                             env={**os.environ, "LC_ALL": "C"})

    def assert_count(self, text, expected=900):
        self.assertIn(round(float(text)), range(expected, expected + START))

    def test_jmh_tries_options_and_goes_by_the_status(self):
        for line in ("--log-fd 2", "--log-fd 2 --delay 1", "--log-fd 2 --field-separator ,",
                     "--log-fd 2 --field-separator , --interval-print 100",
                     "--log-fd 2 --detailed --detailed --detailed",
                     "--log-fd 2 -x, --event cycles,instructions,L1-dcache-loads"):
            self.assertEqual(self.perf(line, "echo", "1").stdout, "1\n")

    def test_jmh_adds_up_intervals(self):
        said = self.perf(f"--log-fd 2 --field-separator , --event {EVENT},cycles -I 10",
                         FAULTS, 900, 40).stderr
        rows = [line.split(",") for line in said.splitlines()]
        self.assertEqual(sorted(rows, key=lambda row: float(row[0])), rows)
        self.assert_count(sum(int(row[1]) for row in rows if row[3] == EVENT))

    def test_regular_expressions_on_the_text(self):
        said = self.perf("-e page-faults,cycles --", FAULTS, 900).stderr
        self.assert_count(re.search(r"(\d[\d,.]*)\s+page-faults", said)[1])
        for words in ("time elapsed", "user", "sys"):
            self.assertRegex(said, rf"(?m)^ *\d+\.\d+ seconds {words}$")

    def test_lines_of_the_text_by_position(self):
        need(can_count_cpus)
        lines = self.perf("--log-fd 1 -e cs,faults,migrations -a true").stdout.splitlines()
        self.assertEqual([line[:20].strip().isdigit() for line in lines[3:-2]],
                         [True, True, True, False])

    def test_attaching_with_json_in_a_file_until_interrupted(self):
        target = subprocess.Popen(["sh", "-c", f"read go; {FAULTS} 900; echo done; read end"],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.addCleanup(target.__exit__, None, None, None)
        (orders, self.orders), (self.replies, replies) = os.pipe(), os.pipe()
        for fd in (orders, self.orders, self.replies, replies):
            self.addCleanup(os.close, fd)
        perf = subprocess.Popen(
            [PERFTAPE, "stat", "--delay", "-1", "--control", f"fd:{orders},{replies}", "--json",
             "--inherit", "-p", str(target.pid), "-o", "perf.json", "-e", EVENT],
            cwd=self.dir, pass_fds=(orders, replies))
        self.addCleanup(perf.kill)
        self.order("enable")
        target.stdin.write(b"\n")
        target.stdout.readline()
        perf.send_signal(signal.SIGINT)
        self.finish(perf)
        [row] = [json.loads(line) for line in (self.dir / "perf.json").read_text().splitlines()
                 if line.startswith("{")]
        self.assert_count(row["counter-value"])

    def test_a_cgroup_for_each_event(self):
        need(can_count_cgroups)
        text = self.perf("--log-fd 1 -x; -a -ecpu-clock,page-faults -G/,/ --", FAULTS, 900).stdout
        rows = [line.split(";") for line in text.splitlines()]
        self.assertEqual([row[2:4] for row in rows], [["cpu-clock", "/"], ["page-faults", "/"]])
        self.assertGreaterEqual(int(rows[1][0]), 900)
