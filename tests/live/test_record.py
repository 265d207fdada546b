"""Recording a command: its counts, its status, the facts, and signals."""

import os
import platform
import pty
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import time

from harness import PERFTAPE
from recording import EVENT, FAULTS, Recording

# Says when it is ready, counts the signals that come until its input ends, and exits with 40 more.
LISTENER = """
import os, select, signal, sys
read, write = os.pipe()
os.set_blocking(write, False)
signal.set_wakeup_fd(write)
signal.signal(int(sys.argv[1]), lambda *_: None)
open("ready", "w").write(".")
select.select([read], [], [])
open("heard", "w").close()
sys.stdin.readline()
sys.exit(40 + len(os.read(read, 100)))
"""


class Counts(Recording):
    def test_known_faults_of_a_command_and_its_children(self):
        self.record(FAULTS, 0)
        start = int(self.counts()[0]["raw"])
        self.record("-I", 5, FAULTS, 20000, 30)
        total = self.counts()[0]
        self.assertAlmostEqual(int(total["raw"]) - start, 20000, delta=10)
        intervals = self.counts("--intervals")
        self.assertGreater(len(intervals), 1)
        self.assertEqual(sum(int(row["raw"]) for row in intervals), int(total["raw"]))
        self.record("sh", "-c", f"{FAULTS} 3000 & {FAULTS} 4000; wait")
        self.assert_faults(self.counts()[0], 7000, 600)

    def test_totals_agree_with_perf_stat(self):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        perf = subprocess.run(["perf", "stat", "-x,", "-e", EVENT, FAULTS, "12345"],
                              capture_output=True, text=True, env={**os.environ, "LC_ALL": "C"})
        if perf.returncode:
            self.skipTest("perf does not run here")
        self.record(FAULTS, 12345)
        theirs = int(perf.stderr.split(",")[0])
        self.assertAlmostEqual(int(self.counts()[0]["raw"]), theirs, delta=10)

    def test_tool_events(self):
        self.record("-e", "duration_time,user_time,system_time", "-I", 5, FAULTS, 9000, 20)
        rows, facts = self.rows("report"), self.facts()
        for name in "user_time", "system_time":
            row = self.row(rows, name=name)
            self.assertEqual((row["raw"], row["status"]), (facts[name + "_ns"], "measured"))
        row = self.row(rows, name="duration_time")
        self.assertAlmostEqual(int(row["raw"]) / 1e9, float(row["end"]), places=8)
        first = self.rows("report", "--intervals", "-e", "user_time")[0]
        self.assertEqual(first["status"], "partial")

    def test_cpu_time_is_not_made_up(self):
        self.record("-e", "user_time", "-p", os.getpid(), "true")
        self.assertEqual(self.row(self.rows("report"), name="user_time")["status"], "not-supported")
        self.record("-e", "user_time", "-D", 1, "sleep", 0.02)
        self.assertEqual(self.row(self.rows("report"), name="user_time")["value"], "")

    def test_null_run_has_only_time(self):
        self.perftape("record", "-n", "true")
        names = [row["name"] for row in self.rows("report") if row["kind"] == "event"]
        self.assertEqual(names, ["duration_time"])


class Command(Recording):
    def test_status_is_passed_on_and_stored(self):
        for script, status in ("exit 0", 0), ("exit 7", 7), ("kill -KILL $$", 137):
            self.record("sh", "-c", script, status=status)
            self.assertEqual(self.facts()["exit_status"], str(status))

    def test_command_that_cannot_run_leaves_the_last_recording(self):
        self.record("true")
        before = (self.dir / "perf.ptape").read_bytes()
        (self.dir / "plain").write_text("")
        (self.dir / "orphan").write_text("#!/no/such/shell\n")
        (self.dir / "orphan").chmod(0o755)
        for name, status in ("no-such-thing", 127), ("./plain", 126), ("/", 126), ("./orphan", 127):
            self.assertIn(f"cannot run '{name}'", self.record(name, status=status).stderr)
            self.assertEqual((self.dir / "perf.ptape").read_bytes(), before)

    def test_command_does_not_run_unless_it_is_recorded(self):
        self.record("-o", "missing/file", "touch", "ran", status=125)
        self.record("-e", "no-such-event", "touch", "ran", status=125)
        self.assertEqual(os.listdir(self.dir), [])

    def test_command_inherits_nothing_of_the_recorder(self):
        script = "ulimit -Sn; grep SigBlk /proc/self/status; ls /proc/self/fd"
        limited = ["sh", "-c", 'ulimit -Sn 200; exec "$@"', "sh"]
        plain, recorded = (
            subprocess.check_output([*limited, *words, "sh", "-c", script], cwd=self.dir,
                                    stderr=subprocess.DEVNULL)
            for words in ([], [PERFTAPE, "record", "-r", "2"]))
        self.assertEqual(recorded, plain * 2)

    def test_facts(self):
        words = ["sh", "-c", ":", "it's", "", "a b"]
        started = time.time()
        self.record("--note", "load=x=1", *words)
        facts = self.facts()
        self.assertEqual(shlex.split(facts["command"]), words)
        self.assertEqual(facts["program"], os.path.realpath(shutil.which("sh")))
        self.assertEqual(facts["hostname"], platform.node())
        self.assertEqual(facts["kernel"], platform.release())
        self.assertEqual(facts["note.load"], "x=1")
        self.assertGreater(int(facts["max_rss_kib"]), 100)
        self.assertGreaterEqual(facts["started"], time.strftime("%FT%T", time.gmtime(started)))

    def test_build_id_is_that_of_readelf(self):
        if not shutil.which("readelf"):
            self.skipTest("readelf is not installed")
        notes = subprocess.check_output(["readelf", "-n", FAULTS], text=True,
                                        env={**os.environ, "LC_ALL": "C"})
        self.record(FAULTS, 0)
        self.assertEqual([self.facts()["build_id"]], re.findall(r"Build ID: (\w+)", notes))

    def test_redaction(self):
        self.record("--redact", "sh", "-c", ": secret",
                    env={**os.environ, "XDG_STATE_HOME": str(self.dir)})
        self.assertNotIn("secret", str(self.facts()))
        self.assert_faults(self.counts()[0], 1)

    def test_redaction_keeps_what_it_is_told_to(self):
        self.record("--redact-keep", "processes,note.a", "--note", "a=1", "--note", "b=secret",
                    "--per-process", "sh", "-c", ": secret",
                    env={**os.environ, "XDG_STATE_HOME": str(self.dir)})
        self.assertNotIn("secret", str(self.facts()))
        self.assertEqual(self.facts()["note.a"], "1")
        self.assertIn("sh", [row["scope"] for row in self.rows("report", "--per-comm")])

    def test_summary_is_one_line_unless_quiet(self):
        self.assertRegex(self.record("-I", 60000, "true").stderr,
                         r"\Aperftape: recorded 1 event, 1 snapshot in .*perf.ptape.*KiB\n\Z")
        self.assertEqual(self.record("-q", "true").stderr, "")


class Signals(Recording):
    def listen(self, number, send, **options):
        process = self.start(sys.executable, "-I", "-S", "-c", LISTENER, int(number), **options)
        self.until(lambda: self.written("ready"))
        send(process)
        self.until((self.dir / "heard").exists)
        time.sleep(0.05)
        self.finish(process, 41)
        self.assertEqual(self.facts()["finished"], "yes")
        for name in "ready", "heard":
            (self.dir / name).unlink()

    def terminal(self):
        """Its keyboard, and what makes a process the leader of a session on it."""
        master, slave = pty.openpty()
        keyboard = open(master, "r+b", buffering=0)
        self.addCleanup(keyboard.close)
        self.addCleanup(os.close, slave)
        name = os.ttyname(slave)
        return keyboard, slave, {"start_new_session": True,
                                 "preexec_fn": lambda: os.close(os.open(name, os.O_RDWR))}

    def test_each_reaches_the_command_once(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            self.listen(number, lambda process: process.send_signal(number),
                        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))

    def test_ctrl_c_is_not_doubled(self):
        keyboard, _, options = self.terminal()
        self.listen(signal.SIGINT, lambda _: keyboard.write(b"\x03"), **options)

    def test_hangup_of_the_terminal_reaches_the_command(self):
        if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
            self.skipTest("running under nohup")
        keyboard, _, options = self.terminal()
        self.listen(signal.SIGHUP, lambda _: keyboard.close(), **options)

    def test_without_a_command_a_signal_is_a_clean_end(self):
        process = self.start("-t", os.getpid(), "-I", 60000)
        self.until(self.written)
        process.send_signal(signal.SIGINT)
        self.finish(process)
        self.assertEqual(self.facts()["snapshots"], "1")
        self.perftape("verify")

    def test_signal_ends_the_repeats(self):
        self.record("-r", 0, "sh", "-c", "test -e once && kill $PPID && exec sleep 60; touch once",
                    status=143)
        self.assertEqual([row["run"] for row in self.counts("--per-run")], ["1", "2"])

    def test_status_line_on_a_terminal(self):
        keyboard, slave, options = self.terminal()
        process = self.start("-I", 500, "cat", stderr=slave, env={**os.environ, "TERM": "xterm"},
                             **options)
        self.assertTrue(select.select([keyboard], [], [], 20)[0])
        self.assertRegex(keyboard.read(200), rb"\[recording: \d+ s, \d+ snapshots?, [\d.]+ KiB\]")
        self.finish(process)
