"""perftape stat with the real recorder: the command's surroundings, files, and signals."""

import os
import pty
import re
import shutil
import signal
import subprocess

from harness import PERFTAPE
from permissions import can_count_cpus, can_count_tracepoints, need
from recording import EVENT, FAULTS, START, Recording
from watching import Watched

# It says when it is ready, and then which signals it gets, until its input ends.
# Python does not handle a signal that comes just before a blocking call, so it waits in steps.
LISTENER = """import os, select, signal, sys
for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
    signal.signal(number, lambda number, _: os.write(1, b"got %d\\n" % number))
os.write(1, b"ready\\n")
while not select.select([0], [], [], 0.02)[0]:
    pass
sys.exit(7)"""


class Stat(Recording):
    def stat(self, *words, **options):
        return self.perftape("stat", "-e", EVENT, *words, **options)

    def watch(self, *words, **options):
        return Watched(self, "stat", "--log-fd=1", "-x,", "-e", EVENT, *words,
                       stdin=subprocess.PIPE, **options)


class Command(Stat):
    def test_a_known_count_and_nothing_left_behind(self):
        said = self.stat(FAULTS, 5000, env={"LC_ALL": "C", "TMPDIR": str(self.dir)}).stderr
        self.assertIn(int(re.search(rf"(\d+) +{EVENT}", said)[1]), range(5000, 5000 + START))
        self.assertEqual(list(self.dir.iterdir()), [])

    def test_it_keeps_its_descriptors_and_signals(self):
        probe = ["sh", "-c", "cat; echo to err >&2; ls /proc/$$/fd; "
                 "grep 'SigBlk\\|SigIgn' /proc/self/status; exit 3"]
        alone = subprocess.run(probe, input="in\n", capture_output=True, text=True)
        done = self.stat("-o", "out", "--save", "kept", *probe, input="in\n", status=3)
        self.assertEqual((done.stdout, done.stderr), (alone.stdout, "to err\n"))

    def test_closed_standard_descriptors(self):
        subprocess.run(["sh", "-c", '"$0" stat -x, -o out -e $1 true <&- >&- 2>&-', PERFTAPE,
                        EVENT], cwd=self.dir, check=True)
        self.assertIn(EVENT, (self.dir / "out").read_text())

    def test_statuses_are_those_of_record(self):
        (self.dir / "broken").write_text("#!/absent\n")
        (self.dir / "broken").chmod(0o755)
        for words, status in ((["absent"], 127), (["./broken"], 127), (["/dev/null"], 126),
                              (["-e", "absent", "true"], 125), (["--pre", "false", "true"], 125)):
            with self.subTest(words):
                self.assertRegex(self.stat(*words, status=status).stderr, r"\Aperftape: .*\n\Z")
        self.assertIn("sh: Killed", self.stat("sh", "-c", "kill -9 $$", status=137).stderr)
        self.assertIn(EVENT, self.stat("--timeout", "20ms", "sleep", 60, status=143).stderr)

    def test_mistakes_show_before_the_command_runs(self):
        self.record("true")
        for words, why in (("-A", "need -a or -C"), ("--table", "needs -r"), ("-j -x,", "not both"),
                           ("--interval-count 2", "need -I"), ("--log-fd 77", "Bad file"),
                           ("--log-fd x", "not the number"), ("-o a --log-fd 1", "not both"),
                           ("-o absent/a", "No such"), ("--save absent/a", "No such"),
                           ("-o a --save ./a", "cannot both"), ("--rotate 1h", "add --save"),
                           ("--metric a=(", "formula|metric"), ("-G a,b -A", "one cgroup"),
                           ("-o perf.ptape", "is a recording"), ("--stat-fd 1", "unknown")):
            with self.subTest(words):
                self.assertRegex(self.stat(*words.split(), "touch", "ran", status=125).stderr, why)
                self.assertFalse((self.dir / "ran").exists())
        self.perftape("verify")
        self.assertIn("--save", self.perftape("stat", "record", "true", status=125).stderr)

    def test_a_formula_and_a_metric(self):
        said = self.stat("-x,", "-M", "CPUs_utilized", "--metric", "pages=page-faults * #num_cpus "
                         "/ #num_cpus", FAULTS, 900).stderr
        rows = [line.split(",") for line in said.splitlines()]
        self.assertEqual([float(row[5]) for row in rows if row[6] == "pages"], [float(rows[0][0])])
        self.assertIn("CPUs utilized", said)
        said = self.stat("-x,", "--metric-only", "-M", "CPUs_utilized", "--metric", "one=1", "true")
        self.assertRegex(said.stderr, r"\Aone,CPUs  CPUs_utilized,\n1.000,\d\.\d+,\n\Z")

    def test_a_filter(self):
        need(can_count_tracepoints)
        said = self.perftape("stat", "-x,", "-e", "syscalls:sys_enter_write", "--filter=count==7",
                             "dd", "if=/dev/zero", "of=/dev/null", "bs=7", "count=33").stderr
        self.assertIn("\n33,,syscalls:sys_enter_write,", said)

    def test_filters_stay_in_names_that_would_be_the_same(self):
        need(can_count_tracepoints)
        write = "syscalls:sys_enter_write"
        said = self.perftape("stat", "-x,", "-e", write, "--filter=count==7", "-e", write,
                             "-e", f"{write}:k", "--filter=count==8", "true").stderr
        self.assertEqual([line.split(",")[2] for line in said.splitlines()],
                         [f"{write}/filter='count==7'/", write, f"{write}:k"])

    def test_options_that_only_change_how_perf_counts(self):
        said = self.perftape("stat", "-x,", "--bpf-counters", "--pfm-events", EVENT,
                             FAULTS, 900).stderr
        [(count, _, name, *_)] = (line.split(",") for line in said.splitlines())
        self.assertEqual(name, EVENT)
        self.assertIn(int(count), range(900, 900 + START))

    def test_only_a_recorder_with_privileges_is_executed(self):
        for name in "perftape", "perftape-record":
            shutil.copy(PERFTAPE.with_name(name), self.dir)
        for mode, program in (0o755, "perftape"), (0o4755, "perftape-record"):
            (self.dir / "perftape-record").chmod(mode)
            seen = subprocess.check_output(
                ["./perftape", "stat", "-q", "sh", "-c", "readlink /proc/$PPID/exe"], cwd=self.dir,
                text=True)
            self.assertEqual(os.path.basename(seen), program + "\n")

    def test_missing_counts_are_marked_and_explained_once(self):
        said = self.stat("sh", "-c", "sleep 1 >&- 2>&- &").stderr
        self.assertRegex(said, rf"{EVENT} .*\(partial\)")
        self.assertEqual(said.count("still running"), 1)

    def test_runs_and_hooks(self):
        done = self.stat("-r3", "--pre", "echo pre", "--post", "echo post", "echo", "run")
        self.assertEqual(done.stdout, "pre\nrun\npost\n" * 3)
        self.assertIn("'echo run' (3 runs):", done.stderr)

    def test_a_run_that_cannot_start_is_not_in_the_mean(self):
        for save in ([], ["--save", "kept"]):
            (self.dir / "once").write_text("#!/bin/sh\nrm once\n")
            (self.dir / "once").chmod(0o755)
            said = self.stat(*save, "-r2", "./once", status=127).stderr
            self.assertIn("stats for './once':", said)
            self.assertNotRegex(said, "partial|stopped early")


class Files(Stat):
    def test_output_is_replaced_or_appended_to(self):
        for words, runs in (([], 1), (["--append"], 2), ([], 1)):
            self.assertEqual(self.stat("-o", "out", *words, FAULTS, 900).stderr, "")
            self.assertEqual((self.dir / "out").read_text().count("# started on "), runs)
            rows = self.counts("out", "--per-run")
            self.assertEqual(len(rows), runs)
            self.assert_faults(rows[-1], 900)

    def test_a_saved_recording_gives_what_was_printed(self):
        for words in ([], ["-r2"], ["-I", "10"]):
            said = self.stat("--save", "kept", "-x,", *words, FAULTS, 900, 30).stderr
            split = ["--intervals"] if "-I" in words else []
            self.assertEqual(self.perftape("report", "-x,", *split, "kept").stdout, said)
        self.perftape("verify", "kept", "kept.old")
        self.assertEqual((self.dir / "kept").stat().st_mode & 0o777, 0o600)

    def test_rotation_does_not_cut_the_totals(self):
        said = self.stat("--save", "kept", "--rotate", "20ms", "-I", 10, "--summary", "-x,",
                         FAULTS, 900, 100).stderr
        files = sorted(self.dir.glob("kept.*"))
        self.assertGreater(len(files), 1)
        self.assertIn(f"summary,{self.counts(*files)[0]['value']},", said)

    def test_the_recording_outlasts_the_reader_of_the_counts(self):
        running = self.watch("--save", "kept", "-I", 5, "sh", "-c", f"cat; {FAULTS} 900 50")
        running.expect(EVENT)
        running.process.stdout.close()
        running.process.stdin.close()
        self.assertEqual(running.process.wait(60), 125)
        self.perftape("verify", "kept")
        self.assert_faults(self.counts("kept")[0], 900, 3 * START)

    def test_the_recording_goes_on_while_the_counts_are_not_read(self):
        # Long names soon fill the pipe of the counts, and then the recorder's pipe fills.
        wide = f"software/config=2,name={'x' * 150}/u"
        running = self.watch("--save", "kept", "-I", 1, "-e", ",".join([wide] * 10), "cat")
        self.until(lambda: self.written("kept", 200_000))
        running.finish()
        self.assertEqual(running.seen.count(f",{EVENT},"), len(self.counts("kept", "--intervals")))


class Signals(Stat):
    def test_rows_appear_as_each_interval_ends(self):
        running = self.watch("-I", 20, "cat")
        running.expect(EVENT, 2)
        running.finish()

    def test_they_reach_the_command_which_decides(self):
        running = self.watch("python3", "-c", LISTENER)
        running.expect("ready")
        for number in (signal.SIGINT, signal.SIGTERM):
            running.process.send_signal(number)
            running.expect(f"got {number:d}")
        self.assertEqual(running.finish(7), "")
        self.assertEqual((running.seen.count("got"), running.seen.count(EVENT)), (2, 1))

    def test_ctrl_c_reaches_the_command_once(self):
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        self.addCleanup(os.close, terminal)
        running = self.watch("python3", "-c", LISTENER, start_new_session=True,
                             preexec_fn=lambda: os.open(os.ttyname(terminal), os.O_RDWR))
        running.expect("ready")
        os.write(keyboard, b"\x03")
        running.expect("got 2")
        running.finish(7)
        self.assertEqual((running.seen.count("got"), running.seen.count(EVENT)), (1, 1))

    def test_a_run_that_they_cut_short_is_not_in_the_mean(self):
        # The third run does none of the work, and ends as if all were well.
        script = (f"echo >>runs; [ $(wc -l <runs) = 3 ] || exec {FAULTS} 9000; "
                  "trap 'exit 0' INT; echo ready; read never")
        running = self.watch("--save", "kept", "-r5", "sh", "-c", script)
        running.expect("ready")
        running.process.send_signal(signal.SIGINT)
        running.expect(EVENT)
        self.assertIn("run 3 was interrupted", running.finish())
        mean = running.seen.splitlines()[1].split(",")[0]
        self.assertIn(int(mean), range(9000, 9000 + 5 * START))
        self.assertEqual(self.perftape("report", "-x,", "kept").stdout.split(",")[0], mean)
        self.assertEqual(len(self.counts("kept", "--per-run")), 3)

    def totals_after(self, number, *target):
        running = self.watch(*target, "-I", 10, "--summary")
        running.expect(EVENT)
        running.process.send_signal(number)
        self.assertEqual(running.finish(), "")
        *intervals, total = (line.split(",") for line in running.seen.splitlines())
        self.assertEqual(total[:2], ["summary", str(sum(int(row[1]) for row in intervals))])

    def test_totals_without_a_command(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            self.totals_after(number, "-p", os.getpid())

    def test_totals_of_all_cpus(self):
        need(can_count_cpus)
        self.totals_after(signal.SIGINT, "-a")

    def test_a_killed_stat_leaves_a_finished_recording_and_no_recorder(self):
        running = self.watch("--save", "kept", "-I", 10, "-p", os.getpid())
        running.expect(EVENT)
        running.process.kill()
        # The recorder has the same standard error, so this waits for it too.
        running.finish(-signal.SIGKILL)
        self.perftape("verify", "kept")

    def test_a_killed_recorder(self):
        running = self.watch("-I", 10, "--summary", "sh", "-c", "read go; kill -9 $PPID")
        running.expect(EVENT)
        self.assertIn("stopped early", running.finish(137))
