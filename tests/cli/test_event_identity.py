"""One count under several names is one event: to -e, to a mean of runs, to diff and to a gate."""

from harness import Case

SAME = [("inst_retired.any", "instructions"), ("ex_ret_instr:u", "INSTRUCTIONS:u"),
        ("cs", "context-switches"), ("cpu/cpu-cycles/", "cpu_clk_unhalted.thread"),
        ("cpu/event=0xd1,umask=0x20/", "cpu/umask=32,event=0xD1/"),
        ("cpu/event=0x3c,edge,inv/", "cpu/inv=1,event=60,edge/"),
        ("cpu/config=0x1,edge,inv/", "cpu/inv,edge,config=1/"),
        ("cpu/edge,cycles/", "cpu/cycles,edge=1/"), ("cpu/config=2,config=3/", "cpu/config=3/"),
        ("l1d-load-miss", "L1-dcache-load-misses"), ("tsc", "msr/tsc/"), ("r20d1", "r020d1"),
        ("cpu/event=0x3c/", "cpu/event=0x3c,umask=0,inv=0/")]
DIFFERENT = [("cpu/event=0xd1,umask=0x20/", "cpu/event=0xd1,umask=0x21/"),
             ("cpu/event=1,umask=2/", "uncore_imc_0/umask=2,event=1/"),
             ("inst_retired.any:k", "instructions:u"), ("inst_retired.any_p", "instructions"),
             ("cpu/mem-loads,ldlat=0/", "cpu/mem-loads/"),
             ("software/config=2/", "cpu/config=2/"), ("cpu/config=2/", "tracepoint/config=2/"),
             ("cpu/config=2,config=3/", "cpu/config=3,config=2/"),
             ("cpu/event=1,umask=1,umask=2/", "cpu/event=1,umask=2,umask=1/"),
             ("cpu/event=1,umask=1,umask=0/", "cpu/event=1,umask=1/"),
             ("cpu/config=0x20d1,umask=0/", "cpu/config=0x20d1/"),
             ("branch-misses", "branch-load-misses"), ("l1d-loads", "l1d-load-miss")]


class Identity(Case):
    def file(self, name, *counts):
        """A run of perf stat -x for each list of (event, count)."""
        (self.dir / name).write_text("".join(
            "# started on Mon Jan  1 00:00:00 2024\n\n"
            + "".join(f"{count};;{event};1000;100.00;;\n" for event, count in run)
            for run in counts))
        return name

    def events(self, *words, **options):
        return [row for row in self.rows(*words, **options) if row["kind"] == "event"]

    def test_each_spelling_finds_the_other(self):
        for one, other in SAME + [pair[::-1] for pair in SAME]:
            with self.subTest(recorded=one, asked=other):
                base = self.file("base", [(one, 100), ("branches", 5)])
                new = self.file("new", [("branches", 5), (other, 120)])
                self.assertEqual([row["name"] for row in self.events("report", "-e", other, base)],
                                 [one])
                row = self.row(self.events("diff", base, new), base="100")
                self.assertEqual(row["new"], "120")
                self.perftape("diff", base, new, "--fail-on", f"{other}=+5%", status=1)
                row = self.row(self.events("report", base, new), value="110")
                self.assertEqual((row["runs"], row["status"]), ("2", "measured"))

    def test_other_counts_stay_apart(self):
        for one, other in DIFFERENT:
            with self.subTest(recorded=one, asked=other):
                base, new = self.file("base", [(one, 100)]), self.file("new", [(other, 120)])
                self.perftape("report", "-e", other, base, status=2)
                self.assertEqual({row["verdict"] for row in self.events("diff", base, new)},
                                 {"missing"})
                self.assertEqual([row["value"] for row in self.events("report", base, new)],
                                 ["100", "120"])

    def test_a_late_run_among_many_events_keeps_its_metrics(self):
        runs = [[(f"e{n}", n)] for n in range(200)] + [[("instructions", 30), ("cycles", 10)]]
        rows = self.rows("report", "--per-run", self.file("log", *runs))
        self.assertEqual([(row["name"], row["value"]) for row in rows if row["run"] == "201"],
                         [("instructions", "30"), ("cycles", "10"), ("insn_per_cycle", "3")])
        self.assertEqual(self.row(self.rows("report", "log"), name="insn_per_cycle")["value"], "3")

    def test_the_closest_spelling_is_meant(self):
        both = [("instructions:u", 100), ("inst_retired.any:u", 200)]
        self.file("both", both)
        self.file("turned", both[::-1])
        for asked, value in ("instructions", "100"), ("inst_retired.any", "200"):
            self.assertEqual([row["value"] for row in self.events("report", "-e", asked, "both")],
                             [value])
        self.assertEqual([row["value"] for row in self.events("report", "both", "turned")],
                         ["100", "200"])

    def test_the_mode_matters_more_than_the_spelling(self):
        for one, other in ("cpu_clk_unhalted.thread", "cycles"), ("cpu_cycles", "cpu-cycles"):
            for first, second in (one, other), (other, one), (one, one):
                with self.subTest(base=first, new=second):
                    self.file("base", [(first, 100), ("cycles:k", 10)])
                    self.file("new", [(second, 200), ("cycles:k", 10)])
                    self.perftape("diff", "base", "new", "--fail-on", "cycles=+5%", status=1)
                    self.perftape("diff", "base", "new", "--fail-on", "cycles:k=+5%")
                    self.assertEqual([(row["base"], row["new"]) for row in
                                      self.events("diff", "-e", "cycles", "base", "new")],
                                     [("100", "200")])

    def test_other_modes_are_meant_only_where_the_own_is_absent(self):
        for names, meant in ((["inst_retired.any", "inst_retired.any:u"], 1),
                             (["inst_retired.any:u", "instructions:k"], 2)):
            self.file("log", [(name, 1) for name in names])
            self.assertEqual([row["name"] for row in
                              self.events("report", "-e", "instructions", "log")], names[:meant])

    def test_a_gate_knows_every_spelling_of_a_row(self):
        names = "instructions", "ex_ret_instr", "inst_retired.any"
        self.file("base", [(names[0], 100), ("inst_retired.nop", 5)])
        self.file("new", *([(name, 200), ("inst_retired.nop", 5)] for name in names[1:]))
        self.perftape("diff", "base", "new", "--fail-on", "inst_ret*=+5%", status=1)
        self.file("base", [(names[0], 100)], [(names[1], 100)])
        self.file("new", [(names[0], 100)], [(names[1], 200)])
        self.perftape("diff", "--per-run", "base", "new", "--fail-on", "instructions=+5%", status=1)

    def test_the_order_of_files_does_not_hide_an_event(self):
        self.file("a", [("inst_retired.any", 100), ("cycles", 50)])
        self.file("b", [("instructions", 120), ("cycles", 60)])
        for files in "ab", "ba":
            rows = self.rows("report", "-e", "inst_ret*", "--metric", "x=instructions/cycles",
                             *files)
            self.assertEqual([(row["name"], row["value"]) for row in rows],
                             [("inst_retired.any", "110"), ("x", "2"), ("insn_per_cycle", "2")])

    def test_a_metric_of_other_modes_is_not_tested(self):
        # Each event has a mode on both sides, but the two only meet in different ones.
        def run(mode, instructions):
            return [("cycles:u", 10), ("cycles:k", 10), ("instructions:h", 1),
                    (f"instructions:{mode}", instructions)]
        self.file("base", run("u", 10), run("u", 11))
        for mode, verdict, status in ("k", "untested", 3), ("u", "up", 1):
            self.file("new", run(mode, 90), run(mode, 91))
            row = self.row(self.rows("diff", "base", "new"), name="insn_per_cycle")
            self.assertEqual(row["verdict"], verdict)
            self.perftape("diff", "base", "new", "--fail-on", "insn_per_cycle=+5%", status=status)

    def test_the_rate_of_an_event_goes_with_it(self):
        for name, event, count in ("base", "r20d1", 100), ("new", "r020d1", 200):
            self.tape("event task-clock unit=msec decimals=6\n"
                      f"event {event}\ngrid\nsnap 1 {10**9} {count}", name)
        for words in [], ["-M", "r20d1_per_second"]:
            row = self.row(self.rows("diff", *words, "base", "new"), name="r20d1_per_second")
            self.assertEqual((row["base"], row["new"]), ("100", "200"))
        self.perftape("diff", "base", "new", "--fail-on", "r020d1_per_second=+5%", status=1)
        row = self.row(self.rows("report", "base", "new"), name="r020d1_per_second")
        self.assertEqual((row["value"], row["runs"]), ("150", "2"))
        self.assertAlmostEqual(float(row["stddev"]), 50 * 2**0.5)

    def test_a_formula_can_name_the_event_of_a_much_earlier_run(self):
        self.file("log", [("my_own-event", 4)], *([(f"e{n}", n)] for n in range(100)),
                  [("my_own-event", 5)])
        rows = self.rows("report", "--per-run", "--metric", "x=2*my_own-event", "log")
        rows = [row for row in rows if row["name"] == "x"]
        self.assertEqual([row["value"] for row in rows], ["8", *[""] * 100, "10"])
        self.assertEqual({row["reason"] for row in rows[1:-1]}, {rows[1]["reason"]})
