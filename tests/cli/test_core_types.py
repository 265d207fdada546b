"""CPUs with several types of core. The expected values are worked out by hand.

The task runs for a second: 0.7 s on a 5 GHz core, and 0.3 s on a 3 GHz one.
"""

from harness import Case

MS = 10**6
EVENTS = """
event task-clock unit=msec decimals=6
event page-faults
event cpu_atom/cycles/{0}
event cpu_core/cycles/{0}
event cpu_atom/instructions/{0}
event cpu_core/instructions/{0}
"""
TRUE = {"cpu_atom/cycles/": 9e8, "cpu_core/cycles/": 35e8, "cycles": 44e8,
        "cpu_atom/instructions/": 6e8, "cpu_core/instructions/": 24e8, "instructions": 30e8,
        "cpu_atom/cycles_frequency/": 3, "cpu_core/cycles_frequency/": 5, "cycles_frequency": 4.4}


def printed(lines, title="./work"):
    """perf's plain text, from (value, event, percentage or None)."""
    rows = [f"{value:>18} {event}" + (f"   ({share:.2f}%)" if share is not None else "")
            for value, event, share in lines]
    return "\n".join([f" Performance counter stats for '{title}':", "", *rows, "",
                      "       1.000000000 seconds time elapsed", ""])


def as_perf_prints(atom=0.3, counted=(1, 1)):
    """Each count is extrapolated to the whole second. `counted`: what multiplexing leaves."""
    shares = (100 * atom * counted[0], 100 * (1 - atom) * counted[1])
    return [("1,000.00 msec", "task-clock", None),
            ("3,000,000,000", "cpu_atom/cycles/", shares[0]),
            ("5,000,000,000", "cpu_core/cycles/", shares[1]),
            ("2,000,000,000", "cpu_atom/instructions/", shares[0]),
            ("3,428,571,429", "cpu_core/instructions/", shares[1]),
            ("100,000", "cpu_atom/branches/", shares[0]),
            ("200,000", "cpu_core/branches/", shares[1])]


class CoreTypes(Case):
    def recording(self, name="perf.ptape", atom_ms=300, atom_instructions=6 * 10**8, suffix="",
                  extra=0):
        atom, core = atom_ms * MS, (1000 - atom_ms) * MS
        on_core = 3 * 10**9 - atom_instructions + extra
        return self.tape(EVENTS.format(suffix) + f"grid\nsnap 1 {1000 * MS} 50 "
                         f"{3 * atom},{atom},{atom} {5 * core},{core},{core} "
                         f"{atom_instructions},{atom},{atom} {on_core},{core},{core}", name)

    def text(self, text, name="perf.txt"):
        (self.dir / name).write_text(text)
        return name

    def named(self, *words):
        return {row["name"]: row for row in self.rows("report", *words)}

    def check(self, rows, expected, status=None, error=1e-6):
        for name, value in expected.items():
            with self.subTest(name):
                self.assertAlmostEqual(float(rows[name]["value"]), value, delta=value * error)
                self.assertEqual(rows[name]["status"], status or rows[name]["status"])


class Recorded(CoreTypes):
    def test_rates_are_for_the_time_on_their_type(self):
        self.recording()
        rows = self.named("--metric", "ghz=cycles / task-clock")
        self.check(rows, TRUE, "measured")
        self.check(rows, {"ghz": 4.4, "cpu_atom/ghz/": 3, "cpu_core/ghz/": 5,
                          "insn_per_cycle": 30 / 44, "page_faults_per_second": 50})
        self.assertFalse([name for name in rows if "/" in name and
                          ("faults" in name or "CPUs" in name)])

    def test_rate_of_any_event(self):
        self.tape("event task-clock unit=msec decimals=6\nevent cpu_atom/loads/\n"
                  f"event cpu_core/loads/\ngrid\nsnap 1 {10**9} 30,{300 * MS},{300 * MS} "
                  f"70,{700 * MS},{350 * MS}")
        self.check(self.named(), {"cpu_atom/loads/_per_second": 100, "loads": 170,
                                  "cpu_core/loads/_per_second": 200, "loads_per_second": 170})

    def test_mean_of_runs(self):
        files = [self.recording("a", 100), self.recording("b", 500)]
        rows = self.named(*files)
        self.check(rows, TRUE, "measured")
        self.assertEqual(rows["instructions"]["stddev"], "0")

    def test_a_spelt_out_type_means_the_clock_literally(self):
        self.recording()
        rows = self.named("--metric", "x=cpu_core/cycles/ / task-clock")
        self.assertEqual([(name, row["value"]) for name, row in rows.items() if "x" in name],
                         [("x", "3.5")])

    def test_selection_keeps_the_parts(self):
        self.recording(suffix="u")
        for pattern, names in {
                "cycles": ["cpu_atom/cycles/u", "cpu_core/cycles/u", "cycles:u"],
                "cycles:u": ["cpu_atom/cycles/u", "cpu_core/cycles/u", "cycles:u"],
                "cpu_core/cycles/": ["cpu_core/cycles/u"]}.items():
            self.assertEqual(list(self.named("-e", pattern)), names)

    def test_gate_judges_the_total(self):
        for suffix in ("", "u"):
            base = self.recording("base", suffix=suffix)
            moved = self.recording("moved", 700, 14 * 10**8, suffix)
            worse = self.recording("worse", suffix=suffix, extra=3 * 10**8)
            self.perftape("diff", "--fail-on", "instructions=+5%", base, moved)
            self.perftape("diff", "--fail-on", "instr*=+5%", base, moved)
            self.perftape("diff", "--fail-on", "cpu_atom/instructions/=+5%", base, moved, status=1)
            self.perftape("diff", "--fail-on", "instructions=+5%", base, worse, status=1)

    def test_total_matches_a_machine_with_one_type(self):
        plain = self.tape(f"event instructions\ngrid\nsnap 1 {33 * 10**8}", "plain")
        rows = self.rows("diff", self.recording(), plain)
        self.assertAlmostEqual(float(self.row(rows, name="instructions")["change_pct"]), 10)

    def test_each_cpu_has_the_count_of_its_own_type(self):
        self.tape("run flags=4\ncpu 0\ncpu 1 core=1\nevent cpu_atom/cycles/\n"
                  "event cpu_core/cycles/\nevent cpu_atom/misses/ flags=1\n"
                  "event cpu_core/misses/\nplace cpu=0\nplace cpu=1\n"
                  "series 1 0\nseries 0 1\nseries 3 0\nsnap 1 50 30 7")
        rows = self.rows("report", "-A")
        self.assertEqual([(row["scope"], row["name"], row["value"], row["status"])
                          for row in rows if "/" not in row["name"] and row["value"]],
                         [("CPU0", "cycles", "50", "measured"), ("CPU0", "misses", "7", "measured"),
                          ("CPU1", "cycles", "30", "measured")])
        total = self.named()["misses"]
        self.assertEqual((total["value"], total["status"]), ("7", "partial"))
        self.assertIn("one type of core", total["reason"])

    def test_bare_encodings_have_no_total(self):
        for code in ("event=0x3c", "r3c"):
            self.tape(f"event cpu_atom/{code}/\nevent cpu_core/{code}/\ngrid\nsnap 1 1 2")
            self.assertEqual(len(self.named()), 2)

    def test_metrics_of_the_totals_are_listed(self):
        self.recording()
        listed = self.perftape("list", "metrics", "perf.ptape", "insn_per_cycle").stdout.split()
        self.assertEqual(listed[3::2], ["insn_per_cycle", "cpu_atom/insn_per_cycle/",
                                        "cpu_core/insn_per_cycle/"])
        self.assertEqual(set(listed[4::2]), {"available"})

    def test_multiplexing_that_was_not_timed_is_partial(self):
        def total(running_ms):
            events = [f"event cpu_{type}/{name}/ flags=16" for name in "abc"
                      for type in ("atom", "core")]
            pair = f"30,{10**9},{300 * MS} 70,{10**9},{running_ms * MS} "
            self.tape("\n".join(events) + "\ngrid\nsnap 1 " + 3 * pair)
            return self.named()["a"]["value"], self.named()["a"]["status"]
        self.assertEqual(total(700), ("100", "measured"))
        self.assertEqual(total(500), ("100", "partial"))


class FromPerf(CoreTypes):
    def test_extrapolation_is_undone(self):
        name = self.text(printed(as_perf_prints()))
        self.perftape("convert", name, "-o", "converted")
        for file in (name, "converted"):
            rows = self.named(file)
            self.check(rows, TRUE, "scaled")
            self.assertEqual(rows["cycles"]["running"], "")
            self.check(self.named("-e", "cpu_atom/cycles/", file), {"cpu_atom/cycles/": 9e8})
        self.assertRegex(self.perftape("report", name).stdout,
                         r"4,400,000,000 +cycles .*\(scaled\)")

    def test_each_interval_has_its_own_shares(self):
        lines = [f"{time}.000000000,{value},,cpu_{type}/cycles/,{share * 10**7},{share}.00,,"
                 for time, shares in ((1, (10, 90)), (2, (50, 50)))
                 for type, value, share in zip(("atom", "core"), (3000, 5000), shares)]
        name = self.text("\n".join(lines) + "\n")
        self.check(self.named(name), {"cpu_atom/cycles/": 1800, "cycles": 8800})
        self.check(self.named(name, "--time", "1,2"), {"cycles": 4000})

    def test_run_times_refine_whole_percentages(self):
        name = self.text("6000000000,,cpu_atom/instructions/,26000000,2.00,,\n"
                         "20000000000,,cpu_core/instructions/,974000000,97.00,,\n")
        self.check(self.named(name), {"instructions": 0.026 * 6e9 + 0.974 * 20e9})

    def test_task_that_stayed_on_one_type(self):
        for counted, status in ((1, "measured"), (0.6, "scaled")):
            lines = [("<not counted>" if "atom" in event else value, event,
                      share if share != 100 else None)
                     for value, event, share in as_perf_prints(0, (1, counted))]
            rows = self.named(self.text(printed(lines)))
            self.check(rows, {"cycles": 5e9, "cpu_core/cycles_frequency/": 5}, status)
            self.assertEqual(rows["cpu_atom/cycles/"]["status"], "not-counted")

    def test_events_that_were_not_multiplexed_show_the_shares_for_the_others(self):
        lines = as_perf_prints() + [("1,000", "cpu_atom/loads/", 10),
                                    ("2,000", "cpu_core/loads/", 35)]
        self.check(self.named(self.text(printed(lines))), {"loads": 1700}, "scaled")

    def test_multiplexing_hides_the_shares(self):
        name = self.text(printed(as_perf_prints(counted=(0.7, 0.8))))
        row = self.named(name)["instructions"]
        self.assertEqual(row["status"], "partial")
        self.assertLess(float(row["value"]), 30e8)
        self.assertIn("each type of core", row["reason"])
        self.perftape("diff", "--fail-on", "instructions=+5%", name, name, status=3)

    def test_shares_of_a_threaded_task_can_add_up_to_more_than_the_whole(self):
        def lines(*events):
            return [("1,000.00 msec", "task-clock", None)] + [
                (value, f"cpu_{type}/{event}/", share) for event in events
                for value, type, share in (("1,500,000,000", "atom", 60),
                                           ("4,375,000,000", "core", 80))]
        rows = self.named(self.text(printed(lines("cycles"))))
        self.check(rows, {"cycles": 44e8, "cycles_frequency": 4.4}, "scaled")
        self.assertEqual(rows["cpu_atom/cycles_frequency/"]["value"], "")
        self.check(self.named(self.text(printed(lines("cycles", "a", "b")))),
                   {"cycles": 44e8}, "partial")
        self.check(self.named(self.text(printed(lines("cycles"), "system wide"))),
                   {"cycles": 5875e6})
        name = self.text("1000.00,msec,task-clock,1000000000,100.00,,\n" + "".join(
            f"1500000000,,cpu_atom/{event}/,300000000,60.00,,\n"
            f"4375000000,,cpu_core/{event}/,700000000,80.00,,\n" for event in ("cycles", "a", "b")))
        self.check(self.named(name), {"cycles": 44e8, "cpu_atom/cycles_frequency/": 3}, "scaled")

    def test_one_type_alone(self):
        lines = [line for line in as_perf_prints()[:5] if "atom" not in line[1]]
        self.check(self.named(self.text(printed(lines))),
                   {"cpu_core/cycles/": 35e8, "cycles_frequency": 5}, "scaled")

    def test_whole_cpus_are_not_extrapolated_over_types(self):
        lines = [("8,000.00 msec", "cpu-clock", None), ("3,000", "cpu_atom/cycles/", 50),
                 ("5,000", "cpu_core/cycles/", 50)]
        rows = self.named(self.text(printed(lines, "system wide")))
        self.check(rows, {"cycles": 8000})
        self.assertEqual(rows["cpu_core/cycles_frequency/"]["reason"],
                         "the time on cpu_core is not known")
        name = self.text("6000.00,msec,cpu-clock,6000000000,100.00,,\n"
                         "4000000000,,cpu_atom/cycles/,2000000000,50.00,,\n"
                         "6000000000,,cpu_core/cycles/,1000000000,50.00,,\n")
        self.check(self.named(name), {"cycles": 10e9, "cpu_atom/cycles_frequency/": 1,
                                      "cpu_core/cycles_frequency/": 3})

    def test_each_cpu_lists_only_its_own_type(self):
        name = self.text(printed([("CPU0 1,000.00 msec", "cpu-clock", None),
                                  ("CPU1 1,000.00 msec", "cpu-clock", None),
                                  ("CPU1 3,000,000,000", "cpu_atom/cycles/", None),
                                  ("CPU0 5,000,000,000", "cpu_core/cycles/", None)], "system wide"))
        self.check(self.named(name), {"cycles": 8e9, "cpu_atom/cycles_frequency/": 3,
                                      "cpu_core/cycles_frequency/": 5}, "measured")

    def test_our_own_output_is_not_corrected_again(self):
        self.tape("event cpu_atom/cycles/\nevent cpu_core/cycles/\ngrid\n"
                  "snap 1 100,1000,500 200,1000,500")
        name = self.text(self.perftape("report", "-x,").stdout)
        self.assertEqual([(row["name"], row["value"]) for row in self.rows("report", name)],
                         [("cpu_atom/cycles/", "200"), ("cpu_core/cycles/", "400"),
                          ("cycles", "600")])

    def test_raw_counts_of_perf_data(self):
        atom, core = f"{10**9},{300 * MS}", f"{10**9},{700 * MS}"
        self.tape("fact imported_from perf.data" + EVENTS.format("") +
                  f"grid\nsnap 1 {10**9} 50 {9 * 10**8},{atom} {35 * 10**8},{core} "
                  f"{6 * 10**8},{atom} {24 * 10**8},{core}")
        self.check(self.named(), TRUE, "measured")
        self.check(self.named("--intervals"), TRUE, "measured")

    def test_one_arm_pmu_is_only_multiplexed(self):
        name = self.text(printed([("5,000", "armv8_pmuv3_0/cycles/", 50)]))
        self.check(self.named(name), {"armv8_pmuv3_0/cycles/": 5000})
