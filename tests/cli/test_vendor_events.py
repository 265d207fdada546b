"""Vendors' names after -e, the output of `perf list -j`, and the machines that differ."""

import json
import os
import subprocess
from unittest import mock

from harness import ROOT, TOOLS, Case

TREE = ROOT / "tests" / "data" / "metrics"
PERF_LIST = TREE / "perf-list-hybrid.json"
DEVICES = "sys/bus/event_source/devices"
SERVER, HYBRID = "cpu_id=Example-6-8F-1", "cpu_id=Example-6-97-1"
NO_ATOMS = f"{DEVICES}/cpu_atom"


def uncore(name, *formats):
    files = ["type=20", "cpumask=0", "format/event=config:0-7", *formats]
    return [f"{DEVICES}/{name}/{file}" for file in files]


class Machines(Case):
    """Runs the recorder's choice of events on a fake machine."""

    def run_plan(self, *words, metrics="", path=TREE, machine="server"):
        cpu_id = SERVER if machine == "server" else HYBRID
        return subprocess.run([TOOLS / "plan_metrics", machine, metrics, path, cpu_id, *words],
                              capture_output=True, encoding="utf-8")

    def plan(self, *words, **options):
        """Each event's PMU, config, config1 and number of instances."""
        done = self.run_plan(*words, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = done.stderr
        rows = [line.split("\t") for line in done.stdout.splitlines()]
        return {name: (pmu, int(config, 0), int(extra, 0), int(count))
                for name, pmu, config, extra, _, count in rows}

    def refusal(self, *words, **options):
        done = self.run_plan(*words, **options)
        self.assertEqual(done.returncode, 2, done.stdout)
        return done.stderr

    def file(self, *entries):
        (self.dir / "own.json").write_text(json.dumps(entries))
        return self.dir / "own.json"

    def record(self, planned, counts, cpu_id=HYBRID):
        """A recording of 2 seconds with the planned events; `counts` goes by their configs."""
        events = [f"event {name} sources={count}" + (f" pmu={pmu}" if pmu else "")
                  for name, (pmu, _, _, count) in planned.items()]
        values = [str(counts[config]) for _, config, _, _ in planned.values()]
        self.tape("\n".join(["fact " + cpu_id.replace("=", " "), "cpu 0", *events, "grid",
                             "snap 2 " + " ".join(values)]))

    def values(self, path, names):
        rows = self.rows("report", "--metrics-file", path, "-M", names)
        return {row["name"]: float(row["value"]) if row["value"] else None
                for row in rows if row["kind"] == "metric"}


class Events(Machines):
    def test_every_form_of_a_name(self):
        self.assertEqual(self.plan("-eloads.far:u,cpu/STALLS.FETCH,cmask=2/,LOADS.ALL/inv/"), {
            "loads.far:u": ("", 0x12a, 0x10001, 1),
            "cpu/STALLS.FETCH,cmask=2/": ("", 0x2000480, 0, 1),
            "LOADS.ALL/inv/": ("", 0x8081d0, 0, 1)})

    def test_all_instances_unless_one_is_named(self):
        planned = self.plan("-eunc_m_reads,imc/unc_m_reads/,uncore_imc_1/unc_m_reads/")
        self.assertEqual(list(planned.values()),
                         [("uncore_imc", 0xcf05, 0, count) for count in (2, 2, 1)])
        self.assertIn("unknown event", self.refusal("-euncore_cha/unc_m_reads/"))

    def test_each_type_of_core(self):
        self.assertEqual(self.plan("-eloads.all", machine="hybrid"), {
            "cpu_atom/loads.all/": ("cpu_atom", 0x11d0, 0, 1),
            "cpu_core/loads.all/": ("cpu_core", 0x81d0, 0, 1)})

    def test_the_variable_is_read_only_for_a_name_that_needs_it(self):
        with mock.patch.dict(os.environ, PERFTAPE_METRICS=str(TREE)):
            self.assertEqual(self.plan("-eloads.miss", path="")["loads.miss"][1], 0x8d1)
        with mock.patch.dict(os.environ, PERFTAPE_METRICS=str(self.dir / "none")):
            self.assertEqual(list(self.plan("-ecycles,tsc", path="")), ["cycles", "tsc"])
            self.assertIn("PERFTAPE_METRICS", self.refusal("-eloads.miss", path=""))
        self.assertIn("No such file", self.refusal("-ecycles", path=self.dir / "none"))

    def test_an_unknown_name_says_what_to_do(self):
        for words, metrics in (["-eno_such.event"], ""), ([], "no_such_metric"):
            self.assertIn("perf list -j > cpu.json", self.refusal(*words, metrics=metrics, path=""))
            self.assertNotIn("perf list -j", self.refusal(*words, metrics=metrics))
        self.assertNotIn("perf list -j", self.refusal("-ecylces", path=""))
        self.assertIn("did you mean LOADS.MISS", self.refusal("-eloads.mis"))
        self.assertIn("needs the PMU 'uncore_imc'", self.refusal(
            "-eunc_m_reads", f"{DEVICES}/uncore_imc_0", f"{DEVICES}/uncore_imc_1"))

    def test_an_entry_can_be_both_an_event_and_a_metric(self):
        path = self.file({"EventName": "UNC_M_IDLE", "EventCode": "0x85", "Unit": "iMC",
                          "MetricName": "idle", "MetricExpr": "UNC_M_IDLE / 2"})
        self.assertEqual(self.plan(metrics="idle", path=path),
                         {"UNC_M_IDLE": ("uncore_imc", 0x85, 0, 2)})

    def test_the_socket_clock_is_where_the_kernel_has_it(self):
        boxes = uncore("uncore_cbox_0") + uncore("uncore_cbox_1")
        for unit, pmu in (("NCU", "uncore_cbox"), ("NCU", "uncore_clock"), ("NCU", "uncore_cncu"),
                          ("CLOCK", "uncore_cncu"), ("SANTA", "uncore_clock")):
            path = self.file({"EventName": "UNC_CLOCK.SOCKET", "EventCode": "0", "UMask": "1",
                              "Unit": unit, "Counter": "FIXED"},
                             {"MetricName": "ticks", "MetricExpr": "UNC_CLOCK.SOCKET"})
            machine = boxes + (uncore(pmu) if pmu != "uncore_cbox" else [])
            for words, metrics in ([], "ticks"), (["-eUNC_CLOCK.SOCKET"], ""):
                self.assertEqual(self.plan(*machine, *words, metrics=metrics, path=path),
                                 {"UNC_CLOCK.SOCKET": (pmu, 0xff, 0, 1)})

    def test_units_and_terms_that_the_kernel_calls_otherwise(self):
        path = self.file(
            {"EventName": "UNC_A", "EventCode": "1", "Unit": "iMC_DCLK"},
            {"EventName": "UNC_B", "EventCode": "2", "Unit": "HAC_CBO", "CounterMask": "3"})
        box = uncore("uncore_hac_cbox_0", "format/threshold=config:24-29")
        self.assertEqual(self.plan("-eUNC_A,UNC_B", *box, path=path), {
            "UNC_A": ("uncore_imc", 1, 0, 2), "UNC_B": ("uncore_hac_cbox", 0x3000002, 0, 1)})


class Formulas(Machines):
    def intels(self, formula, *names):
        return self.file(
            {"EventName": "UNC_CHA_MISS", "EventCode": "0x35", "Unit": "CHA"},
            {"EventName": "UNC_M_BUSY", "EventCode": "0x1", "Unit": "iMC"},
            {"EventName": "UNC_M_CLOCKTICKS", "EventCode": "0x2", "Unit": "iMC"},
            {"MetricName": "m", "Formula": formula,
             "Events": [{"Name": name, "Alias": alias} for name, alias in zip(names, "ab")]})

    def test_the_first_instance_of_a_clock(self):
        path = self.intels("(a / b[0]) * 3", "UNC_M_BUSY", "UNC_M_CLOCKTICKS")
        self.record(self.plan(metrics="m", path=path), {1: 500, 2: 2 * 100})
        self.assertEqual(self.values(path, "m"), {"m": 15})

    def test_filters(self):
        formats = [f"{DEVICES}/uncore_cha_0/format/{text}" for text in (
            "filter_opc=config1:52-60", "filter_tid=config1:0-5", "tid_en=config:19")]
        for suffix, code in {"filter1=0x40433": (0x35, 0x40433 << 32),
                             "opc=0x182:tid=0x3e": (0x80035, 0x182 << 52 | 0x3e)}.items():
            path = self.intels("a", "UNC_CHA_MISS:" + suffix)
            planned = self.plan(*formats, metrics="m", path=path)
            self.assertEqual([event[1:3] for event in planned.values()], [code])
            self.record(planned, {code[0]: 7})
            self.assertEqual(self.values(path, "m"), {"m": 7})

    def test_one_instance_is_not_taken_for_all(self):
        path = self.file({"EventName": "UNC_M_TICKS", "EventCode": "0x2", "Unit": "iMC"},
                         {"MetricName": "one", "MetricExpr": "imc_0@UNC_M_TICKS@"},
                         {"MetricName": "all", "MetricExpr": "UNC_M_TICKS"})
        planned = self.plan(metrics="one,all", path=path)
        self.record({name: (pmu, count, 0, count) for name, (pmu, _, _, count) in planned.items()},
                    {1: 100, 2: 200})
        self.assertEqual(self.values(path, "one,all"), {"one": 100, "all": 200})

    def test_a_retirement_latency_is_named_as_the_cause(self):
        path = self.file({"MetricName": "m", "MetricExpr": "cpu@instructions@R"})
        self.assertIn("retirement latency", self.refusal(metrics="m", path=path))


class CoreTypes(Machines):
    COUNTS = {0x81d0: 600, 0x11d0: 50, 0xc0: 100, 0x12a: 150}

    def test_only_performance_cores(self):
        """The PMU of the other type is absent, or has no CPUs."""
        for atoms in (NO_ATOMS, NO_ATOMS + "/cpus="):
            for words, metrics in ([], "loads"), (["-eloads.all,instructions"], ""):
                planned = self.plan(atoms, *words, metrics=metrics, machine="hybrid")
                self.assertEqual((len(planned), self.warnings), (2, ""))
                self.record(planned, {**self.COUNTS, 1: 100})
                self.assertEqual(self.values(TREE, "cpu_core/loads/"), {"cpu_core/loads/": 6})

    def test_metrics_of_an_absent_type(self):
        options = {"path": PERF_LIST, "machine": "hybrid"}
        self.assertEqual(list(self.plan(NO_ATOMS, metrics="all,Small", **options)),
                         ["cpu_core/loads.all/"])
        self.assertNotIn("metric mixed", self.warnings)
        self.plan(NO_ATOMS, metrics="all,mixed", **options)
        self.assertRegex(self.warnings, "metric mixed .* another type of core")
        self.assertIn("another type of core", self.refusal(NO_ATOMS, metrics="Small", **options))

    def test_recording_for_one_type(self):
        for name in ("cpu_atom/loads/", "cpu_atom/insn_per_cycle/"):
            planned = self.plan(metrics=name, machine="hybrid")
            self.assertEqual([event[0] for event in planned.values()], ["cpu_atom"] * 2)
        self.assertEqual(len(self.plan(metrics="cpu_atom/loads/,loads", machine="hybrid")), 4)
        self.assertIn("another type", self.refusal(metrics="cpu_atom/insn_per_cycle/"))
        self.assertIn("--all-user", self.refusal(metrics="insn_per_cycle:u"))

    def test_a_report_takes_the_names_that_are_listed(self):
        names = [f"{pmu}/{event}/{mode}" for pmu in ("cpu_core", "cpu_atom") for mode in "uk"
                 for event in ("instructions", "cycles")]
        self.tape("\n".join([*(f"event {name}" for name in names), "grid",
                             "snap 1 10 10 20 10 30 10 40 10"]))
        listed = [row["name"] for row in self.rows("list", "metrics", "perf.ptape", "insn_per")]
        for name, value in {"cpu_core/insn_per_cycle/u": 1, "cpu_atom/insn_per_cycle/k": 4}.items():
            self.assertIn(name, listed)
            self.assertEqual(self.values(PERF_LIST, name), {name: value})
        self.assertEqual(list(self.values(PERF_LIST, "cpu_atom/insn_per_cycle/").values()), [3, 4])
        self.assertIn("do not give cpu_atom/insn_per_cycle/h",
                      self.perftape("report", "-M", "cpu_atom/insn_per_cycle/h", status=2).stderr)


class PerfsOptions(Machines):
    def test_one_type_of_core(self):
        def pmus(*words, **options):
            planned = self.plan(*words, machine="hybrid", **options)
            self.assertEqual(self.warnings, "")
            return [event[0] for event in planned.values()]
        self.assertEqual(pmus("--cputype=atom", path=""), [""] * 4 + ["cpu_atom"] * 4)
        self.assertEqual(pmus("-ecycles,cs,loads.all,cpu/event=1/", "--cputype=cpu_core"),
                         ["cpu_core", "", "cpu_core", "cpu_core"])
        self.assertEqual(pmus("--cputype=atom", "-ecycles,cpu_core/topdown-retiring/"),
                         ["cpu_atom", "cpu_core", "cpu_core"])
        for metrics in "loads", "IPC":
            self.assertEqual(pmus("--cputype=atom", metrics=metrics), ["cpu_atom"] * 2)
        self.assertIn("only on other cores than cpu_atom",
                      self.refusal("--cputype=atom", "-eslots", machine="hybrid"))
        self.assertIn("has atom, core", self.refusal("--cputype=big", machine="hybrid", path=""))
        self.assertEqual(self.plan("--cputype=cpu", metrics="IPC"), self.plan(metrics="IPC"))

    def test_ipc(self):
        self.assertEqual(list(self.plan(metrics="IPC", path="")), ["instructions", "cycles"])
        self.tape("event instructions\nevent cycles\ngrid\nsnap 1 30 10")
        self.assertEqual(self.values(PERF_LIST, "ipc"), {"insn_per_cycle": 3})
        path = self.file({"MetricName": "ipc", "MetricExpr": "2 * instructions / cycles"})
        self.assertEqual(self.values(path, "IPC"), {"ipc": 6})

    def levels(self):
        return self.file(
            {"MetricName": "one", "MetricExpr": "r1 / r2", "MetricGroup": "TopdownL1"},
            {"MetricName": "two", "MetricExpr": "r3 / r2", "MetricGroup": "TopdownL2",
             "MetricThreshold": "two > 0.1 & one > 0.2"},
            {"MetricName": "aborts", "MetricExpr": "r4", "MetricGroup": "transaction"})

    def test_top_down_and_thresholds(self):
        for words, events in {"--topdown": "r1 r2", "--topdown --td-level=0": "r1 r2",
                              "--td-level=2 --topdown": "r2 r3", "-MTopdownL2": "r1 r2 r3",
                              "-MTopdownL2 --metric-no-threshold": "r2 r3", "-T": "r4"}.items():
            self.assertEqual(sorted(self.plan(*words.split(), path=self.levels())), events.split())
        self.assertEqual(sorted(self.plan("--topdown", path="")), [
            "slots", "topdown-bad-spec", "topdown-be-bound", "topdown-fe-bound",
            "topdown-retiring"])
        self.assertIn("perf list -j", self.refusal("--td-level=2", path=""))
        self.assertRegex(self.refusal("--topdown", f"{DEVICES}/cpu", path=""), "no hardware PMU$")

    def groups(self, *words, **options):
        done = self.run_plan(*words, **options)
        return [line.split("\t")[4] for line in done.stdout.splitlines()]

    def test_metrics_without_groups(self):
        self.assertEqual(self.groups(metrics="IPC"), ["1", "1"])
        self.assertEqual(self.groups("--metric-no-group", metrics="IPC"), ["0", "0"])
        self.assertEqual(self.groups("--metric-no-group", "--topdown", path=""), ["1"] * 5)


class PerfList(Machines):
    def test_hybrid(self):
        planned = self.plan(metrics="Loads,Small", path=PERF_LIST, machine="hybrid")
        self.assertEqual(planned, {"cpu_core/loads.all/": ("cpu_core", 0x81d0, 0, 1),
                                   "cpu_core/loads.far/": ("cpu_core", 0x12a, 0x10001, 1),
                                   "cpu_atom/loads.all/": ("cpu_atom", 0x11d0, 0, 1)})
        self.record(planned, CoreTypes.COUNTS)
        self.assertEqual(self.values(PERF_LIST, "Remote"), {"far": 25})
        # The list may have lost the `all` of cpu_atom, which `whose` and `mixed` would need.
        self.assertEqual(self.values(PERF_LIST, "Loads,Small"),
                         {"far": 25, "near": 75, "small": 150, "mixed": None})

    def test_only_its_metrics(self):
        path = self.file(*(entry for entry in json.loads(PERF_LIST.read_text())
                           if "MetricName" in entry))
        self.record(self.plan("-eloads.all,loads.far", path=PERF_LIST, machine="hybrid"),
                    CoreTypes.COUNTS)
        self.assertEqual(self.values(path, "Remote,mixed"), {"far": 25, "mixed": None})

    def test_spellings_of_events(self):
        def event(name, encoding, topic="other"):
            return {"Unit": encoding.split("/")[0], "Topic": topic, "EventName": name,
                    "EventType": "Kernel PMU event", "Encoding": encoding}
        path = self.file(event("a.b", "default_core/event=0x1,period=0x1e8483,umask=0x2/"),
                         event("uncore_imc_0/c.d/", "uncore_imc/event=0x3/"),
                         event("e.f", "armv8_pmuv3_0/event=0x4/"),
                         event("g.h", "cpu/event=0x5,(null)=0x1e8483/"),
                         event("cycles", "cpu/legacy-hardware-config=0/"),
                         event("cpu-clock", "software/config=0/"),
                         {"MetricName": "m", "MetricExpr": "cycles / cpu\\-clock"})
        self.assertEqual(self.plan("-ea.b,c.d,e.f", path=path), {
            "a.b": ("", 0x201, 0, 1), "c.d": ("uncore_imc", 3, 0, 2), "e.f": ("", 4, 0, 1)})
        self.assertIn("unknown event", self.refusal("-eg.h", path=path))
        self.assertEqual(sorted(self.plan(metrics="m", path=path)), ["cpu-clock", "cycles"])

    def test_what_an_old_perf_leaves(self):
        (self.dir / "cpu.json").touch()
        self.assertIn("perf 6.2 or later", self.refusal("-ecycles", path=self.dir / "cpu.json"))


class WholeCores(Machines):
    """Skylake with SMT, as arch/x86/events/intel/core.c describes it in sysfs."""

    SKYLAKE = [f"{DEVICES}/cpu/events", f"{DEVICES}/cpu/format/any=config:21", "smt=on",
               *(f"{DEVICES}/cpu/events/topdown-{text}" for text in (
                   "total-slots=event=0x3c,umask=0x0,any=1", "slots-issued=event=0xe,umask=0x1",
                   "slots-retired=event=0xc2,umask=0x2", "fetch-bubbles=event=0x9c,umask=0x1",
                   "recovery-bubbles=event=0xd,umask=0x1,cmask=1,any=1"))]

    def test_the_built_in_top_down_needs_them(self):
        options = {"metrics": "TopdownL1", "path": ""}
        for target in ([], ["-C0"], ["-a", "-Gsome"]):
            self.assertRegex(self.refusal(*self.SKYLAKE, *target, **options),
                             "both threads of a core.* -a")
        no_smt = ["smt=off", f"{DEVICES}/cpu/events/topdown-total-slots=event=0x3c"]
        for words in (["-a"], ["-C0-7"], no_smt):
            self.assertEqual(len(self.plan(*self.SKYLAKE, *words, **options)), 5)
            self.assertEqual(self.warnings, "")
        self.assertIn("topdown-retiring", self.plan("smt=on", **options))

    def test_a_vendors_formula_is_an_estimate_without_them(self):
        path = self.file({"EventName": "CLKS.ANY", "EventCode": "0x3c", "AnyThread": "1"},
                         {"MetricName": "m", "MetricExpr": "CLKS.ANY / 2"})
        self.plan(*self.SKYLAKE, metrics="m", path=path)
        self.assertIn("CLKS.ANY counts both threads", self.warnings)
        self.plan(*self.SKYLAKE, "-a", metrics="m", path=path)
        self.assertEqual(self.warnings, "")

    def test_a_cgroup_is_not_core_wide(self):
        for cgroup, value in (" cgroup=a", "0"), ("", "1"):
            self.tape(f"run flags=4\nfact smt on\ncpu 0\ncpu 1\nevent cycles\nplace cpu=0{cgroup}\n"
                      f"place cpu=1{cgroup}\ngrid\nsnap 1 5 5")
            rows = self.rows("report", "--metric", "wide=#core_wide")
            self.assertEqual(self.row(rows, name="wide")["value"], value)
