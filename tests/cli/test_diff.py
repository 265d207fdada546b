"""perftape diff, on made-up recordings whose answers are known."""

import json

from harness import Case

BASE = [100, 102, 98, 101, 99]
NEW = [105, 108, 103, 107, 110, 104, 106]  # SciPy: +6.14%, in [3.54, 8.80], p = 0.000337


def runs(head="", **events):
    """A run of one second for each position in the events' lists."""
    names = "".join(f"event {name.replace('_', '-')}\n" for name in events)
    return "".join(f"run\n{head}\n{names}place\ngrid\nsnap 1 {' '.join(map(str, values))}\n"
                   for values in zip(*events.values()))


def steady(rates, event="work"):
    """One run with an interval of a second for each rate."""
    return f"run period=1000000000\nevent {event}\nplace\ngrid\n" + "".join(
        f"snap {i + 1} {sum(rates[:i + 1])}\n" for i in range(len(rates)))


def summary(mean, spread, count):
    return (f"run flags=2 mean_runs={count}\nevent work flags=2\nplace\n"
            f"series 0 0 spread={spread}\nsnap 1 {mean},0,0\n")


class Diff(Case):
    def sides(self, base, new):
        self.tape(base, "a")
        self.tape(new, "b")

    def compare(self, *words, **options):
        return self.rows("diff", "a", "b", *words, **options)

    def one(self, name, *words, **cells):
        return self.row(self.compare(*words), name=name, **cells)

    def diff(self, *words, status=0):
        return self.perftape("diff", "a", "b", *words, status=status)


class Rows(Diff):
    def test_columns(self):
        self.sides(runs(work=BASE), runs(work=NEW))
        row = self.one("work")
        self.assertEqual(list(row)[:11], "scope kind name unit base new change_pct ci_low_pct "
                         "ci_high_pct p verdict".split())
        for column, value in dict(base=100, new=743 / 7, change_pct=43 / 7, ci_low_pct=3.5386655,
                                  ci_high_pct=8.8000757, p=0.00033727453).items():
            self.assertAlmostEqual(float(row[column]) / value, 1, 6, column)
        self.assertEqual((row["verdict"], row["base_runs"], row["new_runs"]), ("up", "5", "7"))
        document = json.loads(self.diff("--format", "json").stdout)
        self.assertEqual(document["schema"], "perftape.diff/1")
        self.assertEqual(list(document["rows"][0]), list(row))

    def test_what_matters_comes_first(self):
        self.sides(runs(gone=BASE, noisy=[10, 90, 50, 20, 80], small=BASE, large=BASE),
                   runs(noisy=[20, 130, 70, 30, 99], small=NEW[:5], large=[50, 51, 49, 50, 50],
                        added=BASE))
        self.assertEqual([(row["name"], row["verdict"]) for row in self.compare()
                          if row["kind"] == "event"],
                         [("large", "down"), ("small", "up"), ("noisy", "within-noise"),
                          ("gone", "missing"), ("added", "missing")])

    def test_constants_and_zeros(self):
        self.sides(runs(same=[7] * 3, step=[100] * 3, none=[0] * 3, born=[0] * 3, died=[9, 10, 11]),
                   runs(same=[7] * 3, step=[110] * 3, none=[0] * 3, born=[50, 51, 52],
                        died=[0] * 3))
        rows = self.compare()
        for name, change, verdict in [("same", "0", "within-noise"), ("step", "10", "up"),
                                      ("none", "0", "within-noise"), ("born", "", "up"),
                                      ("died", "-100", "down")]:
            self.row(rows, name=name, change_pct=change, verdict=verdict)
        self.diff("--fail-on", "born=+1000%", status=1)
        self.diff("--fail-on", "died=-90%", status=1)
        self.diff("--fail-on", "step=+10%", "--fail-on", "none=+0%")

    def test_single_runs_are_untested(self):
        self.sides(steady([100] * 20), runs(work=[3000, 3001, 3002]))
        self.row(self.compare(), name="work", verdict="untested", p="", ci_low_pct="")
        self.assertRegex(self.diff().stdout, "single run.* -r")

    def test_metrics_are_evaluated_run_by_run(self):
        self.sides(runs(x=[10, 300], y=[10, 100]), runs(x=[40, 40], y=[10, 10]))
        self.row(self.compare("--metric", "r=x / y"), name="r", kind="metric", base="2", new="4")

    def test_resources(self):
        head = "fact user_time_ns {}00000000\nfact system_time_ns 100000000\nfact max_rss_kib {}"
        self.sides(runs(head.format(4, 1000), work=[1]), runs(head.format(9, 1500), work=[1]))
        rows = self.compare()
        self.row(rows, name="cpu_time", base="0.5", new="1", unit="sec")
        self.row(rows, name="max_rss", change_pct="50")
        self.row(rows, name="duration_time", base="1")
        self.assertNotIn("max_rss", self.diff("--time", "0,0.9").stdout)

    def test_perfs_time_events_match_a_recordings_times(self):
        self.tape(runs("fact user_time_ns 500000000", work=[1]), "b")
        (self.dir / "a").write_text("2000000000,ns,duration_time:u,1,100.00\n"
                                    "250000000,ns,user_time,1,100.00\n")
        for name, base, new in ("duration_time", "2", "1"), ("user_time", "0.25", "0.5"):
            row = self.one(name)
            self.assertEqual((row["base"], row["new"], row["unit"]), (base, new, "sec"))

    def test_an_event_is_not_a_time_for_starting_like_one(self):
        for name in "system_time_stolen", "user_times", "duration_time.gc", "app/user_time/":
            script = f"fact user_time_ns 7\nevent {name} unit=ns\nplace\ngrid\nsnap 1 500\n"
            self.sides(script, script)
            self.assertEqual({row["name"]: float(row["new"]) for row in self.compare()},
                             {name: 500, "duration_time": 1, "user_time": 7e-9})

    def test_outliers(self):
        self.sides(runs(work=[1000, 1010, 990, 1500, 1005, 995]), runs(work=NEW))
        self.assertEqual(self.one("work")["note"], "outlier: base run 4")

    def test_summaries(self):
        self.sides(summary(1000, 0.01, 10), summary(1050, 0.02, 5))
        # scipy.stats.ttest_ind_from_stats(1000, 10 * 10**.5, 10, 1050, 21 * 5**.5, 5, False)
        self.assertAlmostEqual(float(self.one("work")["p"]), 0.07602983355207331)
        self.sides(summary(1000, 0.01, 0), summary(1050, 0.02, 5))
        self.assertIn("--summary-runs", self.diff().stderr)
        self.assertGreater(float(self.one("work")["p"]), 0.077)
        self.assertAlmostEqual(float(self.one("work", "--summary-runs", 10)["p"]), 0.0760298335)

    def test_a_summary_is_rounded(self):
        self.sides(summary(1, 0.16, 10), summary(0, 0, 10))
        self.one("work", verdict="within-noise")

    def test_an_event_may_be_chosen_that_one_side_lacks(self):
        self.sides(runs(x=[1], y=[2], z=[3]), runs(x=[1]))
        self.assertEqual({row["name"]: row["verdict"] for row in self.compare("-e", "x,y")
                          if row["kind"] == "event"}, dict(x="untested", y="missing"))
        self.assertIn("'w'", self.diff("-e", "x,w", status=2).stderr)

    def test_spellings_match(self):
        self.sides(runs(cs=[10], cpu_cycles=[5]), runs(cycles=[6], context_switches=[20]))
        self.row(self.compare(), name="cs", new="20")
        self.diff("--fail-on", "context-switches=+50%", status=1)

    def test_threads_match_by_name(self):
        script = ("run\nevent work\nplace tid={} thread=pool\nplace tid={} thread=pool\n"
                  "place tid=9 thread={}\ngrid\nsnap 1 10 {} 5\n")
        self.sides(script.format(1, 2, "old", 10), script.format(3, 4, "young", 30))
        rows = self.compare("--per-thread")
        self.row(rows, scope="pool", name="work", base="20", new="40")
        self.row(rows, scope="young", name="work", base="", verdict="missing")

    def test_two_stretches_of_one_file(self):
        self.tape(steady([10, 10, 20, 40, 99]) + "kill\n", "a")
        words = "diff", "--base-time", "0,2", "--new-time", "2,4", "a"
        self.row(self.rows(*words), name="work", base="20", new="60", note="")
        rows = self.rows(*words, "--intervals", "-e", "work")
        self.row(rows, name="work", start="1", base="10", new="40")

    def test_some_runs_of_one_file(self):
        script = "run\nevent work\nplace\ngrid\nsnap 1 {0}\nsnap 2 {1}\n"
        self.tape("".join(script.format(n, 3 * n) for n in (10, 20, 30, 50, 70)), "a")
        words = "diff", "--base-run", "1-2", "--new-run", "4-5", "a"
        self.row(self.rows(*words), name="work", base="45", new="180", base_runs="2", new_runs="2")
        self.row(self.rows(*words, "--per-run"), name="work", run="2", base="60", new="210")
        self.row(self.rows(*words, "--intervals"), name="work", start="1", base="30", new="120")
        self.row(self.rows(*words, "--time", "0,1"), name="work", base="15", new="60")
        self.row(self.rows("diff", "--new-run", "3", "a", "a"), name="work", base="108", new="90")
        self.assertRegex(self.perftape(*words).stdout, r"a runs 1-2\b[^$]*a runs 4-5")
        self.assertIn("no run 6, only 5", self.perftape(*words, "--new-run=5-6", status=2).stderr)
        self.assertIn("--new-run", self.perftape("diff", "--base-run=1", "a", status=2).stderr)
        for runs in "0", "2-1", "1-", "-1", "1.5", "1,2", "1-2-3", "4294967296":
            self.assertIn("such as 1 or 1-5",
                          self.perftape(*words, "--new-run=" + runs, status=2).stderr)

    def test_an_outlier_keeps_its_number_in_the_file(self):
        counts = 5, 5, 100, 101, 99, 100, 900, 102, 98, 101, 100, 99
        self.tape("".join(f"run\nevent work\nplace\ngrid\nsnap 1 {n}\n" for n in counts), "a")
        rows = self.rows("diff", "--base-run=1-2", "--new-run=3-12", "a")
        self.row(rows, name="work", note="outlier: new run 7")

    def test_both_sides_from_one_pipe(self):
        text = "".join(f"{side}:\n{n:18,}      cycles\n" for side, n in (("A", 8000), ("B", 5000)))
        for name in "-", "/dev/stdin":
            rows = self.rows("diff", "--base-run=1", "--new-run=2", name, input=text)
            self.row(rows, name="cycles", change_pct="-37.5")

    def test_phases_and_runs(self):
        script = "run\nevent work\nplace\ngrid\nphase load\nsnap 1 10\nphase sort\nsnap 2 {}\n"
        self.sides(script.format(30) * 2, script.format(50) + script.format(70))
        self.row(self.compare("--per-phase"), name="work", phase="sort", base="20", new="50")
        self.row(self.compare("--per-run"), name="work", run="2", base="30", new="70")

    def test_rates(self):
        self.sides(steady([98, 102, 101, 99] * 10), steady([119, 121, 122, 118] * 4))
        row = self.one("work", "--rates", unit="/s", base="100", new="120", verdict="up",
                       evidence="within-run")
        self.assertTrue(17 < float(row["ci_low_pct"]) < 20 < float(row["ci_high_pct"]) < 23, row)
        self.assertIn("within-run", self.diff("--rates").stdout)

    def test_a_sum_is_no_rate(self):
        self.sides(steady([100] * 20), steady([100] * 10))
        self.diff("--rates", "--metric", "twice=2 * work", "--fail-on", "twice=+1%", status=3)

    def test_a_drift_is_not_taken_for_many_samples(self):
        self.sides(steady([90] * 100 + [110] * 100), steady([113] * 100 + [93] * 100))
        self.one("work", "--rates", change_pct="3", verdict="within-noise")


class Comparability(Diff):
    def test_differences(self):
        head = "fact kernel {}\nfact governor performance\nfact exit_status {}\n{}"
        self.sides(runs(head.format("6.1", 0, "cpu 0"), work=BASE),
                   runs(head.format("6.12", 3, "cpu 0\ncpu 1\nfact note.flags -O3"), work=NEW))
        done = self.diff()
        for pattern in (r"kernel +6\.1 +6\.12", "exit status +0 +3", r"note\.flags +\(none\) +-O3",
                        "topology .*1 CPU .*2 CPUs"):
            self.assertRegex(done.stdout, pattern)
        self.assertNotIn("governor", done.stdout)
        self.assertIn("failed in 7 of the runs of new", done.stderr)
        self.assertIn("kernel differs", self.diff("--format", "csv").stderr)

    def test_whole_cpus_are_not_a_command(self):
        self.tape(runs("fact command job", cs=BASE), "b")
        (self.dir / "a").write_text("CPU0,5,,cs,9,100.00\n")
        self.assertRegex(self.diff().stdout, "counted +whole CPUs +tasks")

    def test_low_coverage(self):
        self.sides(runs(work=["10,1000,100"]), runs(work=[100]))
        self.assertIn("only 10.0% of the time", self.diff().stderr)

    def test_user_only_is_not_user_and_kernel(self):
        for spelling in "x:u", "x flags=128":
            self.sides(runs(x=BASE), runs(**{spelling: BASE}))
            self.assertIn("user only", self.diff().stderr)
            self.assertEqual([row["verdict"] for row in self.compare() if row["kind"] == "event"],
                             ["missing"] * 2)
            self.diff("--fail-on", "x=+5%", status=3)

    def test_nor_are_its_metrics(self):
        self.sides(runs(x=BASE), runs(**{"x flags=128": BASE}))
        self.diff("--metric", "m=2 * x", "--fail-on", "m=+5%", status=3)

    def test_modes_are_unlike_when_a_formula_would_take_different_ones(self):
        def side(text):
            return "".join(runs(**dict.fromkeys(["y", *names.split()], BASE))
                           for names in text.split("|"))

        for base, new, words in [
                ("x x:u x:k", "x", None), ("x x:u", "x x:k", None), ("x:u x:k", "", None),
                ("x:u x:k", "x:k x:u", None),
                ("x:u x:k", "x", "kernel only in base, but user and kernel in new"),
                ("x x:u", "x:u", "user and kernel in base, but user only in new"),
                ("x:uH", "x:kH", "user only (host only) in base, but kernel only (host only) in"),
                ("x:u", "x:u|x:k", "user only in some runs of new, but kernel only in others")]:
            with self.subTest(base=base, new=new):
                self.sides(side(base), side(new))
                said = self.diff("--metric", "q=y", "--fail-on", "q*=+5%",
                                 status=3 if words else 0).stderr
                self.assertIn(words, said) if words else self.assertEqual(said, "")

    def test_hostile_names_stay_text(self):
        script = runs("fact command <b>|*x*", **{"a|b<i>%1b[2J": [1]})
        self.sides(script, script.replace("*x*", "y"))
        self.assertNotRegex(self.diff("--format", "markdown").stdout, r"(?<!\\)<[bi]>|a\|b|\x1b")
        self.assertNotIn("\x1b", self.diff().stdout)


class Why(Diff):
    def test_factors(self):
        self.sides(runs(task_clock=[1000], cycles=[3000], instructions=[6000]),
                   runs(task_clock=[8000], cycles=[12000], instructions=[12000]))
        text = self.diff().stdout
        self.assertIn("task-clock rose by 700.0%", text)
        for pattern in (r"instructions +\+100.0% ", r"per instruction +\+100.0% ",
                        "frequency +-50.0% "):
            self.assertRegex(text, pattern + r"+\+233.3 +33%")

    def test_threads_and_phases(self):
        script = ("run\nevent task-clock\nplace tid=1 thread=calm\nplace tid=2 thread=busy\ngrid\n"
                  "phase load\nsnap 1 100 100\nphase sort\nsnap 2 {} {}\n")
        self.sides(script.format(200, 200), script.format(210, 290))
        text = self.diff().stdout
        self.assertRegex(text, r"thread +busy +\+45.0% +\+22.5 +90%")
        self.assertRegex(text, r"phase +sort +\+50.0% +\+25.0 +100%")
        self.assertNotIn("calm", text)

    def test_cpus(self):
        script = "run flags=4\nevent cycles\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 100 {}\n"
        self.sides(script.format(100), script.format(50))
        self.assertRegex(self.diff().stdout, "cycles fell by 25.0%\n.*\n +CPU +CPU1 +-50.0%")

    def test_noise_needs_no_explanation(self):
        self.sides(runs(task_clock=[90, 110], cycles=[9, 11], instructions=[9, 11]),
                   runs(task_clock=[95, 115], cycles=[9, 12], instructions=[9, 11]))
        self.assertNotIn("Why", self.diff().stdout)


class Gate(Diff):
    def test_statuses(self):
        self.sides(runs(work=BASE, gone=BASE), runs(work=NEW))
        for limits, status in [("work=+3.5%", 1), ("work=+3.6%", 3), ("work=+6.2%", 0),
                               ("work=-1%", 0), ("gone=+5%", 3), ("gone=+5% work=+1%", 1),
                               ("max_rss=+5%", 3), ("wrok=+5%", 2), ("work=5%", 2), ("work=+5", 2),
                               ("work=+x%", 2), ("=+5%", 2), ("work", 2)]:
            with self.subTest(limits):
                self.diff(*(f"--fail-on={limit}" for limit in limits.split()), status=status)
        self.perftape("diff", "b", "a", "--fail-on", "work=-3%", status=1)

    def test_single_runs_say_so(self):
        self.sides(runs(work=[100]), runs(work=[106]))
        self.assertIn("estimate alone", self.diff("--fail-on", "work=+5%", status=1).stdout)
        self.assertIn("estimate alone", self.diff("--fail-on", "work=+6%").stdout)

    def test_the_worst_scope_decides(self):
        script = "run\nevent work\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 100 {}\n"
        self.sides(script.format(10), script.format(12))
        self.diff("--fail-on", "work=+5%")
        self.assertIn("CPU1: work +20", self.diff("-A", "--fail-on", "work=+5%", status=1).stdout)

    def test_incomplete_counts_never_pass(self):
        for last in "snap 1 50\nkill", "snap 1 50\nsnap 2 ?", "snap 1 0,100,0":
            with self.subTest(last):
                self.sides(runs(work=BASE),
                           runs(work=BASE) + f"run\nevent work\nplace\ngrid\n{last}\n")
                self.one("work", verdict="untested", p="")
                self.diff("--fail-on", "work=+5%", status=3)

    def test_a_crash_is_no_improvement(self):
        for base, new, status in (0, 139, 3), (1, 1, 0):
            self.sides(runs(f"fact exit_status {base}", work=NEW),
                       runs(f"fact exit_status {new}", work=BASE))
            self.diff("--fail-on", "work=+5%", status=status)

    def test_damage_never_passes(self):
        self.sides(runs(work=BASE * 4), runs(work=BASE * 4))
        data = bytearray((self.dir / "b").read_bytes())
        data[len(data) // 2] ^= 0xff
        (self.dir / "b").write_bytes(data)
        self.assertIn("cannot be judged", self.diff("--fail-on", "work=+50%", status=3).stdout)

    def test_markdown_leads_with_the_gate(self):
        self.sides(runs(work=BASE), runs(work=NEW))
        done = self.diff("--fail-on", "work=+2%", "--format", "markdown", "-o", "c.md", status=1)
        self.assertIn("FAILED", done.stderr)
        text = (self.dir / "c.md").read_text()
        self.assertRegex(text, r"^\*\*Gate .* FAILED")
        self.assertRegex(text, r"\n\| work \| 100.0 \| 106.1 \|.*\*\*up\*\*")

    def test_usage(self):
        self.sides(runs(work=[1]), runs(work=[1]))
        for words in ["a"], ["a", "b", "a"], ["-", "-"], ["a", "absent"], ["-A", "a", "b"]:
            self.perftape("diff", *words, status=2)
        with open(self.dir / "b", "rb") as file:
            self.row(self.rows("diff", "a", "-", stdin=file), name="work", new="1")
