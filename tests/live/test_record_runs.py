"""Repeats, limits in time, phases and the control channel."""

import os
import select

from harness import PERFTAPE
from recording import FAULTS, MARK, START, Recording

# Run n takes 1000 n faults.
GROWING = f"echo >>turns; exec {FAULTS} $(wc -l <turns)000"


class Runs(Recording):
    def test_warmups_are_run_but_not_stored(self):
        self.record("-r", 3, "--warmup", 2, "sh", "-c", GROWING)
        runs = self.counts("--per-run")
        self.assertEqual(len(runs), 3)
        for row, expected in zip(runs, (3000, 4000, 5000)):
            self.assert_faults(row, expected, 2 * START)
        self.assertAlmostEqual(float(self.counts()[0]["stddev"]), 1000, delta=30)

    def test_failing_run_keeps_its_status(self):
        done = self.record("-r", 3, "sh", "-c", "echo >>turns; test $(wc -l <turns) != 2 || exit 9",
                           status=9)
        self.assertIn("run 2 ended with status 9", done.stderr)
        self.assertEqual(len(self.counts("--per-run")), 3)

    def test_command_that_vanishes_leaves_the_earlier_runs(self):
        (self.dir / "once").write_text("#!/bin/sh\nrm once\n")
        (self.dir / "once").chmod(0o755)
        self.record("-r", 2, "./once", status=127)
        self.perftape("verify")
        self.assertEqual(len(self.counts("--per-run")), 1)

    def test_pre_and_post_are_not_counted(self):
        done = self.record("-r", 2, "--pre", f"{FAULTS} 5000; printf '('", "--post", "printf ')'",
                           "printf", "x")
        self.assertEqual(done.stdout, "(x)(x)")
        self.assert_faults(self.counts()[0], 1)
        self.assertIn("--pre", self.record("--pre", "false", "true", status=125).stderr)

    def test_timeout_ends_the_command(self):
        self.record("--timeout", 30, "sleep", 60, status=143)
        self.assertGreaterEqual(float(self.counts()[0]["end"]), 0.03)
        self.perftape("verify")

    def test_interval_count_lets_the_command_finish(self):
        process = self.start("-I", 1, "--interval-count", 3, "sh", "-c",
                             f"cat; {PERFTAPE} mark late && exit 5")
        self.until(lambda: self.written() and len(self.counts("--intervals")) == 3)
        self.finish(process, 5)
        self.assertEqual(len(self.counts("--intervals")), 3)
        self.assertEqual(self.facts()["exit_status"], "5")

    def test_delay_leaves_out_the_start(self):
        self.record("-D", 60000, FAULTS, 5000)
        self.assertIn(self.counts()[0]["raw"], ("0", ""))


class Marks(Recording):
    def test_phases_are_exact_at_any_period(self):
        def phases(load, odd):
            script = (f"{PERFTAPE} mark load; {FAULTS} {load}; {PERFTAPE} mark \"it's, odd\"; "
                      f"{FAULTS} {odd}; {PERFTAPE} mark load; {FAULTS} {load}")
            self.record("-I", 60000, "sh", "-c", script)
            return {row["phase"]: int(row["raw"]) for row in self.counts("--per-phase")}
        empty, full = phases(0, 0), phases(7000, 3000)
        self.assertEqual(list(full), ["", "load", "it's, odd"])
        for name, expected in zip(full, (0, 14000, 3000)):
            self.assertLess(empty[name], MARK)
            self.assertAlmostEqual(full[name] - empty[name], expected, delta=100)

    def test_mark_with_no_recorder(self):
        variable = self.record("printenv", "PERFTAPE_MARK").stdout.strip()
        stale = {**os.environ, "PERFTAPE_MARK": variable}
        self.assertIn("has ended", self.perftape("mark", "x", status=2, env=stale).stderr)
        del stale["PERFTAPE_MARK"]
        self.assertIn("not inside", self.perftape("mark", "x", status=2, env=stale).stderr)
        self.perftape("mark", "--if-recording", "x", env=stale)

    def test_mark_needs_the_key(self):
        script = f"PERFTAPE_MARK=${{PERFTAPE_MARK%?}}x {PERFTAPE} mark wrong"
        self.assertIn("refused", self.record("sh", "-c", script, status=2).stderr)
        self.assertEqual([row["phase"] for row in self.counts("--per-phase")], [""])


class Control(Recording):
    def setUp(self):
        super().setUp()
        for name in "ctl", "ack":
            os.mkfifo(self.dir / name)

    def test_enable_and_disable(self):
        script = f"""
            request() {{ echo $1 >ctl; head -c5 ack >>acks; }}
            {FAULTS} 9000; request enable; request enable; {FAULTS} 2000; request disable
            {FAULTS} 9000; request enable; {FAULTS} 3000"""
        self.record("-D", -1, "--control", "fifo:ctl,ack", "sh", "-c", script)
        self.assert_faults(self.counts()[0], 5000, 5 * START)
        self.assertEqual((self.dir / "acks").read_bytes(), b"ack\n\0" * 4)

    def test_descriptors_replies_and_stop(self):
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        for fd in their_requests, requests, replies, their_replies:
            self.addCleanup(os.close, fd)
        process = self.start("--control", f"fd:{their_requests},{their_replies}", "sleep", 60,
                             pass_fds=(their_requests, their_replies))
        for request, reply in ((b"ping", b"ack"), (b"mark one\r\n", b"ack"), (b"dance\n", b"nak"),
                               (b"snapshot\0", b"ack"), (b"stop\n", b"ack")):
            os.write(requests, request)
            self.assertTrue(select.select([replies], [], [], 60)[0])
            self.assertEqual(os.read(replies, 99), reply + b"\n\0")
        self.assertIn("'dance'", self.finish(process, 143))
        self.assertEqual([row["phase"] for row in self.counts("--per-phase")], ["", "one"])

    def test_mark_from_outside(self):
        mark = ("mark", "--control", "fifo:ctl,ack", "outer")
        self.assertIn("no recorder", self.perftape(*mark, status=2).stderr)
        process = self.start("--control", "fifo:ctl,ack", "sh", "-c", f"cat; {FAULTS} 4000")
        self.until(self.written)
        self.perftape(*mark)
        self.finish(process)
        self.assert_faults(self.row(self.counts("--per-phase"), phase="outer"), 4000, 2 * START)
