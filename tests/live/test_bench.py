"""perftape bench on real commands. Verdicts rest on page faults, which load does not change."""

import json
import os
import pty
import signal
import subprocess

from harness import BUILD, PERFTAPE, ROOT, WORKLOADS
from permissions import can_count, need
from recording import Recording

FEW, MANY = f"{WORKLOADS}/faults 500", f"{WORKLOADS}/faults 650"
GATE = "--fail-on", "page-faults=+5%"


class Bench(Recording):
    def setUp(self):
        super().setUp()
        need(can_count)

    def faults(self, *words, status=0, **cells):
        rows = self.rows("bench", "-e", "page-faults:u", *words, status=status)
        return self.row(rows, name="page-faults:u", **cells)

    def log(self):
        return (self.dir / "log").read_text().split()

    def assert_diff_agrees(self, *words, status):
        """In every format that has no timeline, the saved file gives what bench printed."""
        for form in "text", "json":
            done = self.perftape("bench", "--save", "runs", "--format", form, *words, status=status)
            again = self.perftape("diff", "--format", form, "runs", status=status)
            self.assertEqual(again.stdout, done.stdout)
        return done


class Gates(Bench):
    def test_a_regression_fails_after_the_fewest_rounds(self):
        row = self.faults(*GATE, FEW, MANY, status=1)
        self.assertEqual([row[key] for key in ("verdict", "evidence", "case", "new_runs")],
                         ["up", "paired", MANY, "10"])
        self.assertAlmostEqual(float(row["new"]) - float(row["base"]), 150, delta=5)
        self.assertAlmostEqual(float(row["new_median"]) - float(row["base_median"]), 150, delta=5)

    def test_a_command_passes_against_itself(self):
        self.assertEqual(self.faults(*GATE, "--min-runs", 12, FEW, FEW,
                                     case=f"{FEW} #2")["new_runs"], "12")

    def test_an_open_gate_goes_on_to_the_bound(self):
        (self.dir / "vary").write_text(f"""n=$(cat count 2>/dev/null); echo $((n + 1)) >count
            exec {WORKLOADS}/faults $((n % 2 * 400 + 320))""")
        (self.dir / "stay").write_text(f"n=$(cat stay); exec {FEW}")
        done = self.assert_diff_agrees(*GATE, "--max-runs", 14, "sh stay", "sh vary", status=3)
        self.assertRegex(json.loads(done.stdout)["gates"][0]["reason"],
                         r"after 14 rounds, and it would take about \d{3,} more rounds")

    def test_time_runs_out(self):
        row = self.faults("--max-time", "1ms", *GATE, FEW, MANY, status=3)
        self.assertEqual((row["new_runs"], row["ci_high_pct"]), ("2", ""))

    def test_a_fixed_number_of_rounds_needs_less_evidence(self):
        self.assert_diff_agrees("-r", 4, *GATE, FEW, MANY, status=1)

    def test_one_round_decides_nothing(self):
        self.faults("-r", 1, *GATE, FEW, MANY, status=3)

    def test_each_case_is_compared_with_the_first(self):
        done = self.assert_diff_agrees(
            *GATE, "-L", "n", "500,501,650", "--metric", "extra=page-faults - n", "-n", "n={n}",
            f"{WORKLOADS}/faults {{n}}", status=1)
        result = json.loads(done.stdout)
        self.assertEqual([(gate["case"], gate["verdict"]) for gate in result["gates"]],
                         [("n=501", "passed"), ("n=650", "failed")])
        row = self.row(result["rows"], case="n=650", name="extra")
        self.assertAlmostEqual(row["new"], row["base"], delta=5)
        self.perftape("diff", "--fail-on", "page-faults=+50%", "runs")

    def test_a_misspelt_gate_shows_after_one_round(self):
        done = self.perftape("bench", "--fail-on", "fault=+1%", "-p", "echo p >>log", FEW, FEW,
                             status=2)
        self.assertIn("no row is called 'fault'", done.stderr)
        self.assertEqual(len(self.log()), 2)


class Commands(Bench):
    def test_the_order_of_everything(self):
        self.perftape("bench", "-r", 30, "-w", 2, "-L", "x", "a,b", "--shell", "sh",
                      "-s", "echo setup-{x} >>log", "-p", "echo prepare-{x} >>log",
                      "-c", "echo cleanup-{x} >>log", "--save", "runs", "echo {x} >>log")
        log = self.log()
        self.assertEqual(log[:2] + log[-2:], ["setup-a", "setup-b", "cleanup-a", "cleanup-b"])
        runs = log[3:-2:2]
        self.assertEqual(log[2:-2:2], [f"prepare-{name}" for name in runs])
        rounds = [first + second for first, second in zip(runs[::2], runs[1::2])]
        self.assertEqual((len(rounds), set(rounds)), (32, {"ab", "ba"}))
        saved = self.rows("report", "--per-run", "-e", "page-faults", "runs")
        self.assertEqual([row["case"] for row in saved if row["kind"] == "event"],
                         [f"echo {name} >>log" for name in runs[4:]])

    def test_words_are_split_as_by_a_shell(self):
        done = self.perftape("bench", "-r", 1, "--show-output", "-L", "v", r"1\,2", "-n", "x",
                             r"""printf '<%s>' "a b" c\ d '$e' {v}""")
        self.assertIn("<a b><c d><$e><1,2>", done.stdout)

    def test_commands_are_quiet_and_read_only_their_input(self):
        (self.dir / "in").write_text("word\n")
        words = "bench", "-r", 2, "-S", "sh", "-n", "x", "cat >>log; echo loud; echo loud >&2"
        done = self.perftape(*words, input="typed\n")
        self.assertNotIn("loud", done.stdout + done.stderr)
        self.perftape(*words, "--input", "in")
        self.assertEqual(self.log(), ["word", "word"])

    def test_standard_input_may_be_closed(self):
        self.assertIn("slower", self.perftape("bench", "-r", 1, "true", "true",
                                              preexec_fn=lambda: os.close(0)).stdout)

    def test_preparing_is_not_counted(self):
        self.assertLess(float(self.faults("-r", 2, "-p", f"{WORKLOADS}/faults 5000", FEW)["base"]),
                        700)

    def test_setup_may_build_the_program(self):
        self.faults("-r", 2, "--setup", f"cp {WORKLOADS}/faults built", "./built 1")

    def test_a_failure_stops_it(self):
        script = "n=$(cat count); echo $((n + 1)) >count; [ $((n % 4)) != 3 ] || exit 7"
        for gate in (), ("--fail-on", "max_rss=+500%"):
            done = self.assert_diff_agrees(*gate, "-r", 9, "-n", "ok", "-n", "flaky", "-S", "sh",
                                           "-c", "echo done >>log", "true", script, status=3)
            self.assertIn("'flaky' ended with status 7 in round 4", done.stderr)
            self.assertEqual(json.loads(done.stdout)["rows"][0]["new_runs"], 3)
        self.assertEqual(len(self.log()), 8)
        self.assert_diff_agrees("true", "false", status=3)
        self.assertIn("warm-up", self.perftape("bench", "-w", 1, "false", status=3).stderr)

    def test_failures_can_be_ignored_but_not_by_a_gate(self):
        self.assert_diff_agrees("-i", "-r", 3, "true", "false", status=0)
        self.assert_diff_agrees("-i", "-r", 3, "--fail-on", "max_rss=+500%", "true", "false",
                                status=3)

    def test_mistakes_are_named(self):
        (self.dir / "in").write_text("kept")
        for words, message in [
                ([], "needs commands"), ([""], "no command"), (["a | b"], "--shell"),
                (["echo $(touch log)"], "--shell"), (["'a"], "unclosed"), (["A=1 true"], "env"),
                (["absent-program"], "cannot run 'absent-program'"), (["-L", "x"], "values"),
                (["-e", "no-such-event", "true"], "no-such-event"),
                ([*GATE, "true"], "two commands"),
                (["-r", 2, "--max-time", 1, "true"], "-r fixes"),
                (["-p", "false", "true"], "--prepare"),
                (["--min-runs", 3, "--max-runs", 2, "true"], "more than"),
                (["-n", "a", "-n", "b", "true"], "more names"),
                (["--input", ".", "true"], "a file"),
                (["--output", "null", "true"], "--show-output"),
                (["--export-json", "x", "true"], "with -o x"),
                (["-P", "n", 1, 3, "true"], "-L n"),
                (["-L", "o", "1,2", "-s", "cc -O{o}", "./a.out"], "would all be the same"),
                (["--save", "x", "-o", "./x", "true"], "cannot both"),
                (["--save", "in", "--input", "in", "true"], "would replace"),
                (["-o", "in", "--input", "in", "true"], "same file"),
                (["--save", "no/folder", "true"], "no/folder"),
                (["-L", "a", "1," * 40, "-L", "b", "1," * 40, "true"], "at most 1000")]:
            with self.subTest(words):
                done = self.perftape("bench", *words, status=2)
                self.assertIn(message, done.stderr)
                self.assertEqual((done.stdout, done.stderr.count("perftape:")), ("", 1),
                                 done.stderr)
        self.assertEqual([path.read_text() for path in self.dir.iterdir()], ["kept"])


class Showing(Bench):
    def test_the_summary_and_a_slow_start(self):
        text = self.perftape("bench", "-r", 8, "-S", "sh", "-n", "quick", "-n", "slow", "true",
                             "if [ -e seen ]; then sleep 0.1; else >seen; sleep 0.6; fi").stdout
        self.assertRegex(text, r"The first run of 'slow' took [\d.]+x as long.*--warmup 1 ")
        self.assertRegex(text, r"case +mean +stddev +median +min +max +runs\nquick ")

    def test_a_signal_gives_the_whole_rounds_so_far(self):
        script = "echo run >>log; [ $(wc -l <log) != 8 ] || exec sleep 60"
        for send in os.kill, os.killpg:
            (self.dir / "log").write_text("")
            bench = subprocess.Popen(
                [PERFTAPE, "bench", "--save", "runs", "-S", "sh", "-c", "echo end >>log", script,
                 script],
                cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                start_new_session=True)
            self.until(lambda: len(self.log()) == 8)
            send(bench.pid, signal.SIGINT)
            text, said = bench.communicate(timeout=30)
            self.assertEqual((bench.returncode, said),
                             (0, "perftape: stopped after 3 whole rounds\n"))
            self.assertEqual(self.perftape("diff", "runs").stdout, text)
            self.assertEqual(self.log()[8:], ["end", "end"])
            self.perftape("verify", "runs")
            self.assertEqual({row["runs"]
                              for row in self.rows("report", "-e", "page-faults", "runs")}, {"3"})

    def test_a_terminal_shows_the_progress(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        subprocess.run([PERFTAPE, "bench", "-r", "3", *GATE, "-n", "a", "-n", "b\033[31m", FEW,
                        MANY],
                       stdout=subprocess.DEVNULL, stderr=theirs,
                       env={**os.environ, "TERM": "xterm"})
        os.close(theirs)
        shown = os.read(ours, 4096).decode()
        self.assertRegex(shown, r"\[#+\.+\] round 1: page-faults(:u)? \+2\d\.\d%")
        self.assertNotIn("\033[31m", shown)
        self.assertTrue(shown.endswith("\r\033[K"))


class InAProgram(Bench):
    def test_the_example(self):
        need("cc")
        if b"__asan" in PERFTAPE.read_bytes():
            self.skipTest("the library needs the sanitizers' flags")
        subprocess.run(["cc", ROOT / "docs/examples/cases.c", "-I", ROOT / "lib/include", "-L",
                        BUILD / "lib", f"-Wl,-rpath,{BUILD}/lib", "-lperftape", "-o", "cases"],
                       cwd=self.dir, check=True)
        subprocess.run(["./cases"], cwd=self.dir, check=True)
        rows = self.rows("diff", *GATE, "cases.ptape")
        row = self.row(rows, name="page-faults:u", evidence="paired", case="new", new_runs="100")
        self.assertAlmostEqual(float(row["new"]), (4 << 20) / os.sysconf("SC_PAGESIZE"), delta=1)
        self.perftape("record", "-e", "page-faults:u", "./cases", 5)
        row = self.row(self.rows("diff", *GATE, "cases.ptape", status=1), name="page-faults:u")
        self.assertAlmostEqual(float(row["change_pct"]), 25, delta=0.1)
        row = self.row(self.rows("report", "--per-phase"), phase="rounds", kind="event")
        self.assertGreater(int(row["value"]), (900 << 20) / os.sysconf("SC_PAGESIZE"))
