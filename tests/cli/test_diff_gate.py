"""What keeps a gate from passing: failed runs, missing counts, and --strict."""

import json

from test_diff import BASE, NEW, Diff, runs, steady, summary

SAME = "work=+5%"  # BASE against itself is within [-2.3%, +2.4%]


def ended(status, *facts, work=BASE):
    return runs("".join(f"fact {fact}\n" for fact in (f"exit_status {status}", *facts)), work=work)


def released(options, status=143, command="job", version="1.0.0"):
    """Runs of one second, as version 1.0.0 recorded them."""
    return ended(status, f"command {command}", f"recorder perftape {version}",
                 f"recorder_command perftape record {options} -- {command}")


class Gate(Diff):
    def gate(self, limit, usual, strict, *words):
        """Checks the status without and with --strict, and returns what the second says."""
        self.diff("--fail-on", limit, *words, status=usual)
        return self.diff("--strict", "--fail-on", limit, *words, status=strict).stdout


class Endings(Gate):
    def test_one_status_everywhere(self):
        for status, usual, strict, words in [
                (0, 0, 0, "passed"), (1, 0, 3, "failed in 5"), (125, 0, 3, "failed"),
                (126, 3, 3, "could not be started"), (127, 3, 3, "could not be started"),
                (128, 0, 3, "failed"), (129, 3, 3, "killed"), (143, 3, 3, "killed"),
                (139, 3, 3, "signal in 5 of the runs of base (status 139) and 5 of")]:
            with self.subTest(status):
                self.sides(ended(status), ended(status))
                self.assertIn(words, self.gate(SAME, usual, strict))
                self.assertEqual("failed in 5 of the runs of new" in self.diff().stderr, status > 0)

    def test_a_crash_against_a_side_that_has_no_status(self):
        self.sides(runs(work=BASE), ended(139))
        self.gate(SAME, 3, 3)

    def test_a_failed_gate_stays_failed_and_names_the_crash(self):
        self.sides(ended(139), ended(0, work=NEW))
        self.assertRegex(self.gate("work=+1%", 1, 1), "FAILED.*killed by a signal in 5 .* base")

    def test_a_stop_by_the_recorder_is_no_failure(self):
        for how in "timeout", "control":
            for base, new in (143, 143), (143, 0), (1, 143):
                self.sides(ended(base, f"stopped_by {how}"), ended(new, f"stopped_by {how}"))
                self.assertNotIn("exit status", self.gate(SAME, 0, 0))
                self.assertEqual(self.diff().stderr, "")

    def test_a_stop_in_some_runs_is_only_warned_of(self):
        self.sides(ended(0), ended(143, "stopped_by timeout"))
        self.assertNotIn("exit status", self.gate(SAME, 0, 0))
        self.assertIn("0 of base, 5 of new", self.diff().stderr)

    def test_a_stop_excuses_nothing_else(self):
        self.sides(ended(139, "stopped_by timeout"), ended(139, "stopped_by timeout"))
        self.gate(SAME, 3, 3)
        self.sides(ended(143, "stopped_by timeout"), ended(1))
        self.assertRegex(self.gate(SAME, 3, 3), r"exit status +143 \(stopped\) +1")

    def test_recordings_that_do_not_note_the_stop(self):
        for script, usual, strict in [
                (released("--timeout 1000"), 0, 0), (released("-r 5 --timeo=900.5 -q"), 0, 0),
                (released(r"--note 'a=it'\''s' --timeout 900"), 0, 0),
                (released("--timeout 1001"), 3, 3), (released("--timeout 900", 139), 3, 3),
                (released("--note 'a=b --timeout 900 c'"), 3, 3),
                (released("-q", command="job --timeout 900"), 3, 3),
                (released("--control fifo:ctl"), 0, 3),
                (released("--timeout 900 --control fifo:ctl", version="1.1.0"), 3, 3)]:
            with self.subTest(script[:130]):
                self.sides(script, script)
                self.gate(SAME, usual, strict)

    def test_a_part_of_such_a_recording(self):
        script = released("--timeout 2000").replace("snap 1", "snap 1 9\nflush\nsnap 2")
        self.sides(script, script)
        self.gate(SAME, 0, 0, "--time", "0,1")
        self.perftape("convert", "--time", "0,1", "a", "-o", "a")
        self.gate(SAME, 0, 0, "--time", "0,1")


class Strict(Gate):
    def test_the_whole_interval_has_to_be_within_the_limit(self):
        self.sides(runs(work=BASE), runs(work=NEW))  # +6.14%, in [3.54, 8.80]
        self.gate("work=+3.5%", 1, 1)
        self.gate("work=+3.6%", 3, 3)
        self.assertIn("more runs", self.gate("work=+8.8%", 0, 3))
        self.gate("work=+8.81%", 0, 0)
        self.gate("work=-0%", 0, 0)
        self.sides(runs(work=NEW), runs(work=BASE))  # 1 / 1.088 is 8.09% less than 1
        self.gate("work=-8%", 0, 3)
        self.gate("work=-8.1%", 0, 0)

    def test_an_open_interval(self):
        self.sides(runs(work=[0, 0, 30]), runs(work=[9, 10, 11]))
        self.gate("work=+1000%", 0, 3)

    def test_every_row_has_to_pass(self):
        script = "run\nevent work\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 {} {}\n"
        self.sides(script.format(100, 90) + script.format(100, 110),
                   script.format(101, 90) + script.format(101, 110))
        self.assertIn("CPU1: work", self.gate(SAME, 0, 3, "-A"))

    def test_without_an_interval(self):
        self.sides(runs(work=BASE), runs(work=[100]))
        self.assertRegex(self.gate(SAME, 0, 3), "single run there is no interval.*-r 10")
        self.sides(runs(work=BASE), runs(work=[200]))
        self.gate(SAME, 1, 1)

    def test_other_intervals_count(self):
        self.sides(summary(1000, 0.001, 10), summary(1000, 0.001, 10))
        self.gate(SAME, 0, 0)
        self.sides(steady([100] * 20), steady([100] * 20))
        self.gate(SAME, 0, 0, "--rates")

    def test_each_side_is_one_build(self):
        one, two = (runs(f"fact build_id {build}", work=BASE) for build in ("aa", "bb"))
        self.sides(one, two)
        self.gate(SAME, 0, 0)
        self.assertEqual(self.diff().stderr, "")
        for side, scripts in ("base", (one + two, two)), ("new", (one, one + two)):
            self.sides(*scripts)
            self.assertIn(f"{side} are of 2 different builds", self.gate(SAME, 0, 3))
            self.assertIn(f"{side} are of 2 different builds", self.diff().stderr)

    def test_without_a_gate(self):
        self.sides(runs(work=BASE), runs(work=BASE))
        self.assertIn("checks nothing", self.diff("--strict").stderr)


class Partial(Gate):
    def either_side(self, whole, partial, names, *words):
        for sides in (whole * 2, whole + partial), (whole + partial, whole * 2):
            self.sides(*sides)
            for name in names:
                for limit in "+1000%", "+0%", "-0%":
                    self.gate(f"{name}={limit}", 3, 3, *words)

    def test_events_and_their_metrics(self):
        script = "run\nevent work\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 10 {}\n"
        self.either_side(script.format(10), script.format("?"), ["work", "m"],
                         "--metric", "m=2 * work")
        self.gate("duration_time=+0%", 0, 0)

    def test_cpu_time_is_as_partial_as_its_parts(self):
        script = ("run\nfact user_time_ns 9\nfact system_time_ns 9\nevent user_time unit=ns\n"
                  "place\ngrid\nsnap 1 5\nsnap 2 {}\n")
        self.either_side(script.format(9), script.format("?"), ["user_time", "cpu_time"])

    def test_a_gap_does_not_make_a_run_faster(self):
        script = "run\nevent work\nplace\ngrid\nphase p\nsnap 1 10\nsnap 2 flags={} 20\nsnap 3 30\n"
        for words in [], ["--per-phase"], ["--time", "0,2"], ["-I", 3000]:
            self.either_side(script.format(0), script.format(2), ["duration_time"], *words)
        self.assertIn("a stretch of the recording is missing", self.one("duration_time")["note"])
        self.gate("duration_time=+0%", 0, 0, "--time", "2,3")
        rows = self.compare("--intervals")
        for start in "0", "2":
            self.row(rows, name="duration_time", start=start, note="")


class Formats(Gate):
    def setUp(self):
        super().setUp()
        self.sides(runs(**{'a"b': BASE}, work=BASE), runs(work=NEW))

    def test_json_has_the_verdicts(self):
        plain = json.loads(self.diff("--format", "json").stdout)
        limits = ["work=+1.5%", "work=-2%", 'a"b=+5%']
        document = json.loads(self.diff("--format", "json", "--strict", status=1,
                                        *(f"--fail-on={limit}" for limit in limits)).stdout)
        gates = document.pop("gates")
        self.assertEqual(document, plain)
        self.assertIn("+6.14%", gates[0]["reason"])
        self.assertEqual(
            [[gate[key] for key in ("gate", "name", "limit_pct", "verdict", "strict")]
             for gate in gates],
            [[limits[0], "work", 1.5, "failed", True], [limits[1], "work", -2, "passed", True],
             [limits[2], 'a"b', 5, "unjudged", True]])

    def test_every_other_format_gives_the_verdict(self):
        for limit, status, word in (1, 1, "FAILED"), (5, 3, "cannot be judged"), (9, 0, "passed"):
            for form in "text", "markdown", "html", "csv":
                done = self.diff("--fail-on", f"work=+{limit}%", "--format", form, status=status)
                self.assertRegex(done.stderr if form == "csv" else done.stdout, f"Gate .*{word}")
