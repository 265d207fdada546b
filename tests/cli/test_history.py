"""perftape history, on made-up recordings."""

import json
import re
import xml.etree.ElementTree as xml

from harness import Case

QUIET = [1000, 1010, 990, 1005, 995, 1000]
HIGH = [value + 200 for value in QUIET]
GATE = "--fail-on", "cs=+5%"


def run(count, epoch=0, event="cs", end="", **facts):
    facts = {"exit_status": 0, "kernel": "6.1", **facts}
    return (f"run epoch={epoch}000000000\n"
            + "".join(f"fact {key.replace('note_', 'note.')} {value}\n"
                      for key, value in facts.items())
            + f"event {event}\nplace\ngrid\nsnap 1 {count}\n{end}")


class History(Case):
    def files(self, *points):
        """A point is a script, or the count of one run."""
        return [self.tape(point if isinstance(point, str) else run(point, hostname=f"job{n}"),
                          f"{n}.ptape") for n, point in enumerate(points, 1)]

    def series(self, *words, name="cs", **options):
        return [row for row in self.rows("history", *words, **options) if row["name"] == name]

    def verdicts(self, rows):
        return {int(row["point"]): row["verdict"] for row in rows if row["verdict"]}

    def gate(self, files, status, *words):
        done = self.perftape("history", "--format=json", *(words or GATE), *files, status=status)
        return json.loads(done.stdout)["gates"][0]["reason"]


class Points(History):
    def test_a_revert_is_an_up_and_a_down_and_a_lone_point_neither(self):
        rows = self.series(*self.files(*QUIET, *HIGH, *QUIET[:3], 2000, *QUIET[3:]))
        self.assertEqual(list(rows[0])[:13], "point label time case scope kind name unit value "
                                             "runs stddev verdict change_pct".split())
        self.assertEqual(self.verdicts(rows), {7: "up", 13: "down", 16: "outlier"})
        for point, change in (7, 20), (13, -100 / 6), (16, 100):
            self.assertAlmostEqual(float(rows[point - 1]["change_pct"]), change)

    def test_a_folder_is_oldest_first(self):
        (self.dir / "all").mkdir()
        self.tape(run(1, epoch=1700000060), "all/a.ptape")
        self.tape(run(10, epoch=1700000000) + run(20, epoch=1700000001), "all/b.ptape")
        first, second = self.series("all")
        self.assertEqual([first[key] for key in ("label", "time", "value", "runs")],
                         ["all/b.ptape", "2023-11-14T22:13:20.000000Z", "15", "2"])
        self.assertAlmostEqual(float(first["stddev"]), 50 ** 0.5)
        self.assertEqual((second["value"], second["stddev"]), ("1", ""))

    def test_a_note_gathers_runs_from_any_file(self):
        files = self.files(run(10, note_commit="z") + run(50, note_commit="a"),
                           run(30, note_commit="z", event="context-switches"), run(7))
        self.assertEqual([(row["label"], row["value"], row["runs"])
                          for row in self.series("--by", "commit", *files)],
                         [("z", "20", "2"), ("a", "50", "1"), (str(files[2]), "", "")])
        self.assertIn("no run has a note 'comit'",
                      self.perftape("history", "--by", "comit", *files, status=2).stderr)

    def test_cases_are_series_of_their_own(self):
        files = self.files(*[(run(500, case="a") + run(count, case="b")) * 2
                             for count in QUIET + HIGH[:2]])
        rows = self.series(*files)
        self.assertEqual({row["runs"] for row in rows}, {"2"})
        self.assertEqual([(row["case"], row["point"]) for row in rows if row["verdict"]],
                         [("b", "7")])
        self.assertIn("b: cs", self.gate(files[:7], 1))

    def test_perf_stat_output(self):
        for n, count in enumerate(QUIET + HIGH):
            (self.dir / f"{n}.csv").write_text(f"{count},,cs,1000,100.00,,\n")
        self.assertEqual(self.verdicts(self.series(*[f"{n}.csv" for n in range(12)])), {7: "up"})

    def test_an_unsound_point_has_no_value(self):
        for script, note in [(run(5, exit_status=139), "killed"), (run(5, exit_status=1), "failed"),
                             (run(5, exit_status=143, stopped_by="timeout"), "stopped"),
                             (run(5, end="flush\nkill\n"), "unfinished"),
                             (run(5, event="faults"), "not recorded"),
                             (run("0,1000,0"), "not.counted"),
                             (run(5) + run(5, kernel="6.2"), "different machines")]:
            with self.subTest(note):
                files = self.files(*QUIET, script, 1000)
                rows = self.series(*files)
                self.assertEqual((rows[6]["value"], self.verdicts(rows)), ("", {}))
                self.assertRegex(rows[6]["note"], note)
                self.assertRegex(self.gate(files[:7], 3), note)
                self.gate(files, 0)

    def test_an_unreadable_file_is_a_point_without_values(self):
        files = self.files(*QUIET, 0, 1000)
        files[6].write_bytes(b"\0\1 no recording")
        self.assertEqual(self.series(*files, status=3)[6]["value"], "")
        self.assertIn("7.ptape", self.perftape("history", *files, status=3).stderr)
        self.gate(files, 0)
        self.gate(files[:7], 3)
        self.perftape("history", files[6], status=2)

    def test_a_metric_of_another_mode_is_not_compared(self):
        files = self.files(*QUIET, run(2000, event="cs:u"))
        self.assertIn("too little history",
                      self.gate(files, 3, "--metric", "twice=2*cs", "--fail-on", "twice=+5%"))

    def test_wrong_usage(self):
        files = self.files(*QUIET)
        for words, message in [(["-e", "cycles"], "matches 'cycles'"), (["-I", 5], "do not apply"),
                               (["--top", 1], "do not apply"),
                               (["--fail-on", "cz=+5%"], "no row is called 'cz'")]:
            self.assertIn(message, self.perftape("history", *words, *files, status=2).stderr)
        self.perftape("history", status=2)


class Series(History):
    def test_cases_are_in_the_order_of_their_benchmark(self):
        files = self.files(run(1, case="new", case_number=2) + run(1, case="old", case_number=1))
        self.assertEqual([row["case"] for row in self.series(*files)], ["old", "new"])

    def test_one_tick_of_user_time_is_no_step(self):
        def verdicts(microseconds):
            files = self.files(*[run(1, user_time_ns=1000 * each, system_time_ns=0)
                                 for each in microseconds])
            return self.verdicts(self.series(*files, name="user_time"))

        self.assertEqual(verdicts([3257, 127, 144, 3500, 3650, 118, 120, 131, 3600, 3700, 108]), {})
        self.assertEqual(verdicts([100 * each for each in QUIET + HIGH]), {7: "up"})


class Machines(History):
    def test_a_new_machine_is_no_step(self):
        files = self.files(*QUIET, *[run(count, kernel="6.2") for count in HIGH])
        rows = self.series(*files)
        self.assertEqual(self.verdicts(rows), {})
        self.assertEqual([row["machine"] for row in rows], ["1"] * 6 + ["2"] * 6)
        self.assertIn("kernel from 6.1 to 6.2", self.perftape("history", *files).stdout)
        self.assertIn("kernel from 6.1 to 6.2", self.gate(files[:7], 3))
        self.gate(files[:11], 3)
        self.gate(files, 0)

    def test_machines_that_take_turns_each_have_their_level(self):
        points = [run(count, cpu_model=model) for pair in zip(QUIET, HIGH)
                  for count, model in zip(pair, "AB")]
        self.gate(self.files(*points), 0)
        self.gate(self.files(*points, run(1200, cpu_model="A")), 1)


class Gate(History):
    def test_outcomes(self):
        # The noise is 0.7%, so a single point can be 1.7% off.
        for newest, limit, status in [(1100, "+5%", 1), (1100, "-5%", 0), (900, "-5%", 1),
                                      (1040, "+5%", 0), (1055, "+5%", 3), (1010, "+0%", 0)]:
            with self.subTest(newest=newest, limit=limit):
                self.gate(self.files(*QUIET, newest), status, "--fail-on", f"cs={limit}")
        self.gate(self.files(*QUIET, 1040), 3, "--strict", *GATE)
        self.gate(self.files(*QUIET, 1000), 0, "--strict", *GATE)

    def test_it_takes_five_earlier_points(self):
        self.assertIn("too little history", self.gate(self.files(*QUIET[:4], 2000), 3))
        self.gate(self.files(*QUIET[:5], 2000), 1)

    def test_two_points_make_a_new_level(self):
        files = self.files(*QUIET, *HIGH[:3])
        self.gate(files[:8], 1)
        self.gate(files, 0)

    def test_exact_counts_have_no_noise(self):
        self.gate(self.files(*[50] * 6, 51), 1, "--fail-on", "cs=+0%")
        self.gate(self.files(*[50] * 7), 0, "--fail-on", "cs=+0%")
        self.gate(self.files(50, 50, 51, 50, 50, 50, 51, 50, 50, 51), 0, "--fail-on", "cs=+0%")

    def test_a_time_that_was_always_zero_has_the_noise_of_a_tick(self):
        for ms, status in (1, 0), (40, 1):
            self.gate(self.files(*[run(1, user_time_ns=5, system_time_ns=each * 10**6)
                                   for each in [0] * 6 + [ms]]),
                      status, "--fail-on", "system_time=+5%")

    def test_a_last_run_of_an_older_point_does_not_pass_as_the_newest(self):
        points = [run(count, note_commit=f"c{n}") for n, count in enumerate(QUIET + QUIET)]
        words = "--by", "commit", *GATE
        self.gate(self.files(*points, run(1000, note_commit="c11")), 0, *words)
        points.append(run(5000, note_commit="c2"))
        for files in points, ["".join(points)]:
            self.assertIn("the last run is of c2", self.gate(self.files(*files), 3, *words))

    def test_strict_wants_the_newest_point_to_be_of_one_build(self):
        mixed = run(900, build_id="aa") + run(1100, build_id="bb")
        files = self.files(*QUIET, mixed, run(1000, build_id="cc") * 2)
        self.assertIn("different builds", self.perftape("history", *GATE, *files[:7]).stderr)
        self.assertIn("different builds", self.gate(files[:7], 3, "--strict", *GATE))
        self.gate(files, 0, "--strict", *GATE)

    def test_a_case_that_is_gone_holds_up_one_point(self):
        files = self.files(*[run(count, case="a") + run(9, case="b") for count in QUIET],
                           *[run(1000, case="a")] * 2)
        self.gate(files[:7], 3)
        self.gate(files, 0)
        (self.dir / "empty").touch()
        self.gate([*files[:6], "empty", files[7]], 3)
        self.gate([*files[:7], "empty", files[7]], 0)


class Formats(History):
    def show(self, format):
        points = [run(count, note_commit=f"<b>|{n}") for n, count in enumerate(QUIET + HIGH, 1)]
        points[2] = run(1, note_commit="crash", exit_status=139)
        return self.perftape("history", "--by=commit", "--format", format, *GATE,
                             *self.files(*points)).stdout

    def test_text(self):
        text = self.show("text")
        self.assertRegex(text, r"cs +1,200 .*[▁▂]{2} [▁▂]{3}[▇█]{6}\n")
        self.assertRegex(text, r"7 +<b>\|7 +up +cs \+19.8%, from 1,002 to 1,200\n")
        self.assertIn("Gate cs=+5% passed", text)

    def test_markdown(self):
        text = self.show("markdown")
        self.assertNotIn("<b>|", text)
        self.assertIn("killed by a signal", text)

    def test_page(self):
        page = self.show("html")
        self.assertNotIn("<b>|", page)
        picture = xml.fromstring(re.search(r'<svg[^>]*"cs at.*?</svg>', page, re.S)[0])
        heights = [float(dot.get("cy")) for dot in picture.iter("circle")]
        self.assertEqual(len(heights), 11)
        self.assertGreater(min(heights[:5]), max(heights[5:]))
