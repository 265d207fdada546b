"""Built-in metrics and formulas, against values worked out by hand."""

import random
import re

from harness import Case, sample_data

CLOCK = "task-clock unit=msec decimals=6"


class Metrics(Case):
    def counts(self, events, before="", name="perf.ptape"):
        """A run of two seconds with these counts."""
        lines = [before, *(f"event {event}" for event in events), "grid",
                 "snap 2 " + " ".join(str(count) for count in events.values() if count != "")]
        return self.tape("\n".join(lines), name)

    def metrics(self, *words):
        return {row["name"]: row for row in self.rows("report", *words) if row["kind"] == "metric"}

    def values(self, *words):
        return {name: float(row["value"]) if row["value"] else None
                for name, row in self.metrics(*words).items()}

    def formulas(self, texts):
        rows = self.metrics(*(f"--metric=m{i}={text}" for i, text in enumerate(texts)))
        return [rows[f"m{i}"] for i in range(len(texts))]

    def check(self, expected):
        for (text, value), row in zip(expected.items(), self.formulas(expected)):
            with self.subTest(text):
                if isinstance(value, str):
                    self.assertEqual(row["value"], "")
                    self.assertIn(value, row["reason"])
                else:
                    self.assertAlmostEqual(float(row["value"]), value, delta=abs(value) * 1e-12)

    def refusal(self, *words):
        return self.perftape("report", *words, status=2).stderr


class BuiltIn(Metrics):
    def test_values(self):
        self.counts({CLOCK: 10**9, "cs": 7, "page-faults": 30, "cpu-cycles": 4 * 10**9,
                     "instructions": 6 * 10**9, "branches": 10**9, "branch-misses": 10**7,
                     "cache-references": 400, "cache-misses": 100, "dTLB-loads": 80,
                     "dTLB-load-misses": 10, "stalled-cycles-frontend": 10**9,
                     "stalled-cycles-backend": 3 * 10**9, "sched:sched_switch": 9})
        self.assertEqual(self.values(), {
            "CPUs_utilized": 0.5, "cs_per_second": 7, "page_faults_per_second": 30,
            "cycles_frequency": 4, "insn_per_cycle": 1.5, "branch_frequency": 1000,
            "branch_miss_rate": 1, "cache_miss_rate": 25, "dtlb_miss_rate": 12.5,
            "stalled_cycles_per_instruction": 0.5, "frontend_cycles_idle": 0.25,
            "backend_cycles_idle": 0.75, "cache-references_per_second": 400,
            "dTLB-loads_per_second": 80, "sched:sched_switch_per_second": 9})
        self.assertRegex(self.perftape("report").stdout, r"instructions +# +1\.50* insn per cycle")

    def test_absent_without_a_supported_input(self):
        self.counts({"instructions": 5, CLOCK: 10**9, "cycles flags=1": ""})
        self.assertEqual(self.values(), {"CPUs_utilized": 0.5, "instructions_per_second": 5})
        self.assertEqual(self.metrics("-M", "insn_per_cycle")["insn_per_cycle"]["status"],
                         "not-supported")

    def test_weakest_status_and_each_interval(self):
        self.tape("event cycles\nevent instructions\ngrid\n"
                  "snap 1 10,8,8 20,8,8\nsnap 2 20,16,12 80,16,16\nsnap 3 20,24,12 90,24,24")
        rows = [row for row in self.rows("report", "--intervals") if row["kind"] == "metric"]
        self.assertEqual([(row["value"], row["status"]) for row in rows],
                         [("2", "measured"), ("3", "scaled"), ("", "not-counted")])

    def test_topdown_tree_marks_what_is_over_its_threshold(self):
        self.counts({"slots": 1000, "topdown-retiring": 300, "topdown-bad-spec": 100,
                     "topdown-fe-bound": 100, "topdown-be-bound": 500, "topdown-mem-bound": 450})
        text = self.perftape("report", "-M", "tma_core_bound,TopdownL1,tma_memory_bound").stdout
        found = re.findall(r"([\d.]+) %( +)(tma_\w+)(.*)", text)
        margin = len(found[0][1])
        self.assertEqual(
            [(name, float(value), len(gap) - margin, "threshold" in rest)
             for value, gap, name, rest in found],
            [("tma_retiring", 30, 0, False), ("tma_bad_speculation", 10, 0, False),
             ("tma_frontend_bound", 10, 0, False), ("tma_backend_bound", 50, 0, True),
             ("tma_core_bound", 5, 2, False), ("tma_memory_bound", 45, 2, True)])

    def test_topdown_of_older_cores(self):
        self.counts({"topdown-total-slots": 800, "topdown-slots-issued": 300,
                     "topdown-slots-retired": 200, "topdown-fetch-bubbles": 50,
                     "topdown-recovery-bubbles": 50})
        self.assertEqual(self.values(), {"tma_retiring": 25, "tma_bad_speculation": 18.75,
                                         "tma_frontend_bound": 6.25, "tma_backend_bound": 50})

    def test_topdown_of_older_cores_with_smt_needs_whole_cores(self):
        def retiring(target, *words):
            self.tape(f"{target}\ncpu 0\ncpu 1\ncpu 2 core=1\ncpu 3 core=1\n"
                      f"event topdown-total-slots flags=32 config={0x20003c} scale=2\n"
                      "event topdown-slots-retired\ngrid\nsnap 1 100 50" +
                      " 100 50" * (target.count("place") - 1))
            rows = self.rows("report", "-M", "tma_retiring", *words)
            return {row["value"] or row["reason"][:8] for row in rows if row["kind"] == "metric"}
        cpus = [f"\nplace cpu={cpu}" for cpu in range(4)]
        for target, words, expected in (
                ("", [], "with SMT"), ("run flags=4" + "".join(cpus), [], "25"),
                ("run flags=4" + "".join(cpus), ["--per-core"], "25"),
                ("run flags=4" + "".join(cpus), ["-A"], "with SMT"),
                ("run flags=4" + "".join(cpus), ["-C", "0,2"], "with SMT"),
                ("run flags=4" + "".join(cpus[:2]), ["--per-core"], "25"),
                ("run flags=4" + "".join(cpu + " cgroup=a" for cpu in cpus), [], "with SMT")):
            with self.subTest(target=target, words=words):
                self.assertEqual(retiring(target, *words), {expected})

    def test_a_vendors_formula_takes_raw_counts(self):
        (self.dir / "power.json").write_text(
            '[{"MetricName": "watts", "MetricExpr": '
            f'"power@energy\\\\-pkg@ * {2**-32} / duration_time"}}, '
            '{"MetricName": "other", "MetricExpr": "dsa@bytes@"}]')
        self.counts({f"power/energy-pkg/ unit=Joules scale={2**-32}": 100 * 2**32})
        (self.dir / "perf.txt").write_text(
            "2.000000000,100.00,Joules,power/energy-pkg/,2000000000,100.00\n"
            "2.000000000,1.00,MB,dsa/bytes/,2000000000,100.00\n")
        for file in ("perf.ptape", "perf.txt"):
            self.assertEqual(self.values("--metrics-file", "power.json", "-M", "watts", "--metric",
                                         "own=power/energy-pkg/ / duration_time", file),
                             {"watts": 50, "own": 50})
        other = self.metrics("--metrics-file", "power.json", "-M", "other", "perf.txt")["other"]
        self.assertEqual(other["reason"], "the raw count of dsa/bytes/ is not in perf's output")

    def test_topdown_agrees_with_what_perf_printed(self):
        path = sample_data("perf-stat/real/topdown-slots.txt")
        printed = re.findall(r"topdown-\S+ +# +([\d.]+)%", path.read_text())
        rows = self.rows("report", "--per-run", "-M", "TopdownL1", path)
        self.assertGreater(len(printed), 4)
        self.assertEqual([f"{float(row['value']):.1f}" for row in rows if row["kind"] == "metric"],
                         printed)

    def test_misspelt_name(self):
        self.counts({"cycles": 1})
        self.assertIn("did you mean insn_per_cycle", self.refusal("-M", "insn_per_cycel"))
        self.assertIn("TopdownL1", self.refusal("-M", "topdown1"))

    def test_misspelt_event(self):
        self.counts({"page-faults:u": 1, "cs:u": 2})
        self.assertIn("page-fault was not recorded; did you mean page-faults:u?",
                      self.perftape("report", "--metric", "x=page-fault / cs").stderr)

    def test_list_says_what_is_missing(self):
        self.counts({"cycles": 1, "instructions": 1, "branches": 1})
        rows = self.rows("list", "metrics", "perf.ptape")
        self.assertEqual([row["name"] for row in rows if row["status"] == "available"],
                         ["insn_per_cycle"])
        self.assertEqual(self.row(rows, name="branch_miss_rate")["missing"], "branch-misses")
        self.assertEqual([row["name"] for row in self.rows("list", "metrics", "tlb")],
                         ["dtlb_miss_rate", "itlb_miss_rate"])


class Matching(Metrics):
    def test_modifiers_agree(self):
        self.counts({"cycles": 10, "cycles:u": 4, "instructions:pu": 12, "instructions": 20,
                     "instructions:k": 8})
        self.assertEqual(self.values(), {"insn_per_cycle": 2, "insn_per_cycle:u": 3})
        self.check({"instructions / cycles": 2, "cycles:u / cycles": 0.4})

    def test_modifiers_that_all_have_are_not_in_the_name(self):
        self.counts({"CPU-CYCLES:u": 4, "INST_RETIRED.ANY:u": 12})
        self.assertEqual(self.values(), {"insn_per_cycle": 3})
        self.check({"instructions / cycles": 3, "cycles:u / cycles": "matching modifiers"})

    def test_modifiers_that_differ_give_nothing(self):
        self.counts({"cycles:k": 4, "instructions:u": 12})
        self.assertEqual(self.values(), {})
        self.check({"instructions / cycles": "matching modifiers", "instructions:u / cycles:k": 3})

    def test_core_types_agree(self):
        self.counts({"cpu_core/cycles/": 10, "cpu_atom/cycles/": 4, "cpu_atom/instructions/": 2,
                     "cpu_core/instructions/": 30, "page-faults": 5})
        self.assertEqual(self.values("--metric", "x=cycles / page-faults"), {
            "cpu_core/insn_per_cycle/": 3, "cpu_atom/insn_per_cycle/": 0.5,
            "insn_per_cycle": 32 / 14, "cpu_core/x/": 2, "cpu_atom/x/": 0.8, "x": 2.8})
        self.check({"cpu_core/cycles/ + cpu_atom@cycles@": 14})

    def test_instances_of_a_pmu_add_up(self):
        self.counts({"uncore_imc_0/reads/": 3, "uncore_imc_1/reads/": 4,
                     "UNC_X pmu=uncore_cha sources=40": 80, "cpu/event=0x3c,umask=0/": 9})
        self.check({"uncore_imc@reads@": 7, "imc/reads/": 7, "uncore_imc_1/reads/": 4,
                    "source_count(reads)": 2, "unc_x / source_count(unc_x)": 2,
                    r"cpu@umask\=0x0\,event\=60@": 9, "cpu/event=0x3c/": 9,
                    "cpu/event=0x3c,umask=1/": "not recorded"})


class Language(Metrics):
    def test_operators(self):
        self.counts({"a": 6, "z": 0})
        self.check({
            "1 + 2 * a": 13, "a - 2 - 1": 3, "a / 2 / 3": 1, "--a * -2": -12, "7.9 % 4.5": 3,
            "1 | 1 ^ 1": 1, "1 ^ 1 & 0": 1, "2 & a": 1, "1 + 1 < 3 & a > 5": 1, "a >= 6": 1,
            "1 if z else 2 if a else 3": 2, "1 + 1 if z | z else 5 + 1": 6,
            "1e3 + .5 + 1e-1": 1000.6,
            "min(a, 2) + max(a, 2)": 8, "d_ratio(a, z)": 0, "d_ratio(a, 4)": 1.5,
            "a / z if z > 0 else 4": 4, "b if has_event(b) else a": 6, "a > 1 | b > 1": 1,
            "a / z": "division by zero", "a % 0.5": "division by zero", "0 * b": "b was not",
            "a * 1e308": "too large", "NaN": "NaN", "d_ratio(b, z)": "b was not",
            "+".join(["a"] * 20000): 120000})

    def test_random_arithmetic_agrees_with_python(self):
        chance = random.Random(5)

        def formula(depth):
            if not depth:
                return chance.choice(["a", "b", "-a", "2", "0.5"])
            form = chance.choice(["{} + {}", "{} - {}", "{} * {}", "{} / b + {}", "({} - {})",
                                  "min({}, {})", "({} if {} > 1 else {})"])
            return form.format(*(formula(depth - 1) for _ in range(3)))
        self.counts({"a": 3, "b": 7})
        texts = [formula(4) for _ in range(100)]
        self.check({text: eval(text, {"a": 3.0, "b": 7.0}) for text in texts})

    def test_ordinary_names(self):
        self.counts({CLOCK: 1500000, "page-faults": 30, "minor-faults": 20, "cycles": 9,
                     "sched:sched_switch": 4, "mem:0x10/8:w": 2, "msr/tsc/": 6})
        self.check({"task-clock": 1.5e6, "page-faults-minor-faults": 10,
                    r"page\-faults/cycles/2": 30 / 18,
                    "cycles-1": 8, "faults/sched:sched_switch": 7.5, "'mem:0x10/8:w' * 2": 4,
                    "msr/tsc//2": 3, "TSC": 6, "cycles-t": "cycles-t was not",
                    "duration_time": 2, "2 * CPUs_utilized": 0.0015})

    def test_clocks_are_in_nanoseconds_in_imported_files(self):
        (self.dir / "stat.csv").write_text("2.50,msec,task-clock,2500000,100.00,,\n")
        self.assertEqual(self.values("--metric", "t=task-clock", "stat.csv"), {"t": 2.5e6})

    def test_literals_are_the_recorded_machines(self):
        cpus = "\n".join(f"cpu {n} socket={n // 6} die={n // 12} core={n % 3}" for n in range(12))
        self.counts({"a": 1}, cpus + "\nfact cpus_present 16\nfact tsc_hz 2100000000\n"
                    "fact cpu_id 0x00000000411fd492\nfact user_time_ns 1500000000")
        self.check({"#num_cpus": 16, "#num_cpus_online": 12, "#num_cores": 6, "#num_dies": 2,
                    "#num_packages": 2, "#SMT_on": 1, "#core_wide + #target_cpu": 0,
                    "#SYSTEM_TSC_FREQ": 2.1e9, "#slots": "not known", "user_time": 1.5,
                    "strcmp_cpuid_str(0x410fd493)": 1, "strcmp_cpuid_str(0x411fd493)": 0,
                    "strcmp_cpuid_str(0x410fd400)": 0})
        self.assertIsNone(self.values("--intervals", "--metric", "u=user_time")["u"])

    def test_each_run_uses_its_own_note(self):
        self.counts({"cycles": 100}, "fact note.requests 10\nfact note.label 1,000", "1.ptape")
        self.counts({"cycles": 100}, "fact note.requests 50\nfact note.label 1,000", "2.ptape")
        values = self.values("--metric", "x=cycles / requests", "--metric", "y=x * #requests",
                             "--metric", "z=label", "1.ptape", "2.ptape")
        self.assertEqual(values, {"x": 6, "y": 100, "z": None})

    def test_a_run_without_the_note_is_left_out_wherever_it_comes(self):
        self.counts({"cycles": 100}, "fact note.requests 10", "1.ptape")
        self.counts({"cycles": 100}, name="2.ptape")
        for files in ("1.ptape", "2.ptape"), ("2.ptape", "1.ptape"):
            row = self.metrics("--metric", "x=cycles / requests", *files)["x"]
            self.assertEqual((row["value"], row["status"]), ("10", "partial"))

    def test_the_first_run_does_not_decide_whether_a_mean_is_over_its_threshold(self):
        (self.dir / "m.json").write_text('[{"MetricName": "x", "MetricExpr": "cycles / #n", '
                                         '"MetricThreshold": "x > 10"}]')
        for runs, marked in ([(11, 1), (1, 1)], False), ([(9, 1), (99, 1)], True), (
                [(11, 1), (2, 2)], False), ([(11, 1), (22, 2)], True):
            files = [self.counts({"cycles": count}, f"fact note.n {note}", f"{i}.ptape")
                     for i, (count, note) in enumerate(runs)]
            text = self.perftape("report", "--metrics-file", "m.json", *files).stdout
            self.assertEqual("threshold" in text, marked, runs)

    def test_syntax_errors_point_at_their_column(self):
        self.counts({"a": 1})
        for text, column in {"x=a + * 2": 7, "x=(a": 5, "x=a)": 4, "x=a $ 2": 5, "x=": 3,
                             "x=a if a": 9, "x=sqrt(a)": 3, "x=min(a)": 8, "x='a": 3}.items():
            self.assertIn(f"column {column}:", self.refusal("--metric", text))
        self.assertIn("NAME=EXPR", self.refusal("--metric", "a / 2"))
        self.assertIn("twice", self.refusal("--metric", "x=1", "--metric", "x=2"))

    def test_cycles_and_limits(self):
        self.counts({"a": 1})
        self.assertIn("cycle", self.refusal("--metric", "x=y + 1", "--metric", "y=x"))
        self.check({"(" * 200 + "a" + ")" * 200: 1})
        self.assertIn("limit of 200", self.refusal("--metric", "x=" + "(" * 50000))
        chain = [f"--metric=m{i}=m{i + 1} + m{i + 1}" for i in range(70)]
        self.assertIn("limit of 64", self.refusal(*chain))
        self.assertEqual(self.values(*chain[:60], "--metric=m60=a")["m0"], 2**60)
