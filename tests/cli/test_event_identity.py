"""One count under several names is one event: to -e, to a mean of runs, to diff and to a gate."""

from harness import Case

SAME = [("inst_retired.any", "instructions"), ("ex_ret_instr:u", "INSTRUCTIONS:u"),
        ("cs", "context-switches"), ("cpu/cpu-cycles/", "cpu_clk_unhalted.thread"),
        ("cpu/event=0xd1,umask=0x20/", "cpu/umask=32,event=0xD1/"),
        ("cpu/event=0x3c,edge,inv/", "cpu/inv=1,event=60,edge/")]
DIFFERENT = [("cpu/event=0xd1,umask=0x20/", "cpu/event=0xd1,umask=0x21/"),
             ("cpu/event=1,umask=2/", "uncore_imc_0/umask=2,event=1/"),
             ("inst_retired.any:k", "instructions:u"), ("inst_retired.any_p", "instructions"),
             ("cpu/mem-loads,ldlat=0/", "cpu/mem-loads/")]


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
