"""Vendors' files: reading them, and the events that `record -M` takes from them."""

import ctypes
import json
import multiprocessing
import os
import random
import re
import subprocess
from collections import defaultdict
from unittest import mock

from faults import each_fault
from harness import ROOT, TOOLS, Case, sample_data

TREE = ROOT / "tests" / "data" / "metrics"
SERVER = "Example-6-8F-1"
KERNELS_BITS = 0x530000  # enable, interrupt and privilege levels: no part of a config
DEVICES = "sys/bus/event_source/devices"


def entries(folder):
    files = sorted(folder.glob("*.json")) if folder.is_dir() else [folder]
    lists = [json.loads(file.read_text()) for file in files]
    lists = [item.get("Metrics", item.get("Events", [])) if isinstance(item, dict) else item
             for item in lists]
    return [entry for items in lists for entry in items]


class Files(Case):
    def counts(self, events, cpu_id=SERVER, facts="fact smt on"):
        self.tape("\n".join([f"fact cpu_id {cpu_id}", facts, *(f"event {name}" for name in events),
                             "grid", "snap 2 " + " ".join(map(str, events.values()))]))

    def values(self, *words, **options):
        return {row["name"]: float(row["value"]) if row["value"] else None
                for row in self.rows("report", *words, **options) if row["kind"] == "metric"}


class Reading(Files):
    def test_tree_file_and_variable_agree(self):
        self.counts({"loads.all": 200, "Loads.Miss": 50, "LOADS.FAR": 25})
        expected = {"load_misses": 25, "far_loads": 12.5}
        for path in ("", "x86", "x86/mapfile.csv", "x86/server", "x86/server/metrics.json"):
            self.assertEqual(self.values("--metrics-file", TREE / path), expected)
        env = {**os.environ, "PERFTAPE_METRICS": f"{TREE}/perfmon.json:{TREE}"}
        self.assertEqual(self.values("-M", "memory", env=env), expected)
        self.assertEqual(self.values(env=env), {})
        self.assertRegex(self.perftape("report", "-M", "Memory", env=env).stdout,
                         r"% ( +)load_misses .*threshold\n.*% \1  far_loads .*threshold")

    def test_one_that_cannot_be_used_stops_no_other(self):
        self.counts({"STALLS.FETCH": 30, "cpu/STALLS.FETCH,edge=1,cmask=0x1/": 5})
        self.assertEqual(self.values("--metrics-file", TREE, "-M", "Stalls"), {
            "stall_length": 6, "stalls_per_insn": None, "unknown_event": None, "misprint": None})
        done = self.perftape("report", "--metrics-file", TREE, "-M", "misprint", status=2)
        self.assertIn("column 13", done.stderr)

    def test_arm_builds_on_the_standard_entries(self):
        self.counts({"armv8_pmuv3/cpu_cycles/": 30, "instructions": 10}, "0x00000000411fd070")
        for path in (TREE, TREE / "arm64/arm/a57/all.json"):
            row = self.row(self.rows("report", "--metrics-file", path, "-M", "General"), name="cpi")
            self.assertEqual((row["value"], row["unit"]), ("3", "per instruction"))

    def test_each_core_type_has_its_own_definition(self):
        self.counts({"cpu_core/LOADS.ALL/": 6, "cpu_core/instructions/": 3,
                     "cpu_atom/LOADS.ALL/": 5, "cpu_atom/instructions/": 2}, "Example-6-97-2")
        self.assertEqual(self.values("--metrics-file", TREE, "-M", "loads"),
                         {"cpu_core/loads/": 2, "cpu_atom/loads/": 5})

    def test_intels_own_dialect(self):
        self.counts({"cpu/STALLS.FETCH,cmask=1,edge/": 5, "cycles": 25, "LOADS.ALL:k": 300})
        words = ("--metrics-file", TREE / "perfmon.json")
        self.assertEqual(self.values(*words), {"Stalled": 20, "Kernel_Rate": 3})
        self.assertRegex(self.perftape("report", *words, "-M", "TopdownL1").stdout,
                         "% +Stalled .*threshold")

    def test_one_cpus_folder_of_perfmon(self):
        self.counts({"LOADS.ALL:k": 300})
        (self.dir / "CPU/metrics").mkdir(parents=True)
        (self.dir / "CPU/metrics/all.json").symlink_to(TREE / "perfmon.json")
        self.assertEqual(self.values("--metrics-file", "CPU"), {"Kernel_Rate": 3})

    def test_a_failed_allocation_is_never_a_different_answer(self):
        self.counts({"cpu_cycles": 30, "instructions": 10}, "0x00000000411fd070")
        words = ("report", "--metrics-file", TREE / "arm64", "-M", "General")
        clean = self.perftape(*words).stdout.encode()
        for fault, done in each_fault(self.dir, *words, kinds="alloc"):
            self.assertTrue(done.stdout == clean or done.returncode == 2, fault)

    def test_bad_files_say_what_is_wrong(self):
        self.counts({"cycles": 1}, "Example-6-97-5")
        (self.dir / "cut.json").write_text('[\n{"MetricName": ')
        (self.dir / "other.json").write_text('{"a": 1}')
        (self.dir / "out.csv").write_text("Example-6-97,v1,../x,core")
        for path, words in {"cut.json": "cut.json: line 2", "other.json": "has no metrics",
                            "none.json": "No such file", "out.csv": "leaves the folder",
                            TREE: "absent, which mapfile.csv names",
                            TREE / "arm64": "no row for the CPU Example-6-97-5"}.items():
            done = self.perftape("report", "--metrics-file", path, "-M", "loads", status=2)
            self.assertIn(words, done.stderr)


class Samples(Files):
    """Python, whose expressions these nearly are, works out every metric from random counts."""

    MACHINE = {"smt_on": 1, "system_tsc_freq": 2e9, "num_packages": 1, "num_dies": 1, "slots": 5,
               "num_cpus_online": 2, "has_pmem": 1}
    FACTS = "cpu 0\ncpu 1\nfact smt on\nfact tsc_hz 2000000000\nfact slots 5\nfact has_pmem 1"

    def compare(self, path, cpu_id, formulas, expect):
        words = ("--metrics-file", sample_data("metrics/" + path))
        self.counts({"a": 1}, cpu_id, self.FACTS)
        listed = [row for row in self.rows("list", "metrics", "perf.ptape", *words)
                  if row["source"] == "file"]
        self.assertEqual(sorted(row["name"] for row in listed), sorted(formulas))
        self.assertNotIn("invalid", [row["status"] for row in listed])
        names = {name.lower(): name for row in listed for name in row["missing"].split()}
        chance = random.Random(1)
        counts = {name: chance.randrange(10**6, 10**7) for name in sorted(names)}
        if "cycles" in counts:
            counts["cycles"] = counts["cpu_clk_unhalted.thread"]
        self.counts(counts, cpu_id, self.FACTS)
        values = self.values(*words, "-M", ",".join(formulas))
        for name in formulas:
            with self.subTest(name):
                try:
                    expected = expect(name, counts)
                except ZeroDivisionError:
                    self.assertIsNone(values[name])
                else:
                    self.assertAlmostEqual(values[name], expected, delta=abs(expected) * 1e-9)

    def compare_perfs(self, path, cpu_id, folder, standard=()):
        known = {entry["MetricName"]: entry for entry in standard}
        own = [{**known.get(entry.get("ArchStdEvent"), {}), **entry}
               for entry in entries(sample_data("metrics/" + folder))]
        formulas = {entry["MetricName"]: entry for entry in own if "MetricName" in entry}
        done = {}

        def value(name, counts):
            if name not in formulas:
                name = name.replace("\\", "").replace("@", "/").lower()
                return 2 if name == "duration_time" else counts[name]
            if name not in done:
                text = re.sub(r"source_count\(.*?\)", "1", formulas[name]["MetricExpr"])
                text = re.sub(r"has_event\(.*?\)", "0", text)
                text = re.sub(r"strcmp_cpuid_str\((\w+)\)", r"(\1 == 0x410fd490)", text)
                text = re.sub(r"#(\w+)", lambda word: str(self.MACHINE[word[1].lower()]), text)
                text = re.sub(r"\b(?!(if|else|min|max|d_ratio)\b)[a-zA-Z](\\.|[\w.:@])*",
                              lambda word: f"value({word[0]!r})", text)
                done[name] = eval(text, {"value": lambda word: value(word, counts),
                                         "d_ratio": lambda a, b: a / b if b else 0})
            return done[name]

        def scaled(name, counts):
            scale = re.match(r"[\d.]+(e-?\d+)?", formulas[name].get("ScaleUnit", "1"))[0]
            return value(name, counts) * float(scale)
        self.compare(path, cpu_id, formulas, scaled)

    def test_intel_in_the_kernel(self):
        self.compare_perfs("pmu-events", "GenuineIntel-6-8F-8", "pmu-events/x86/sapphirerapids")

    def test_amd(self):
        self.compare_perfs("pmu-events/x86", "AuthenticAMD-25-11-1", "pmu-events/x86/amdzen4")

    def test_arm(self):
        self.compare_perfs("pmu-events/arm64", "0x00000000410fd490",
                           "pmu-events/arm64/arm/neoverse-n2-v2",
                           entries(sample_data("metrics/pmu-events/arm64/sbsa.json")))

    def test_perfmon_in_perfs_dialect(self):
        folder = "intel-perfmon/SPR/metrics/perf"
        self.compare_perfs(folder, "unknown", folder)

    def test_perfmon_in_its_own_dialect(self):
        formulas = {entry["MetricName"]: entry
                    for entry in entries(sample_data("metrics/intel-perfmon/SPR/metrics"))}
        suffixes = {"": "{}", "perf_metrics": "{}", "one_unit": "{}", "sup": "{}:k", "user": "{}:u",
                    "c1:e1": "cpu/{},cmask=1,edge=1/", "percore": "cpu/{},percore/",
                    "ocr_msr_val=0x103b800002": "cpu/{},offcore_rsp=0x103b800002/"}

        def expect(name, counts):
            entry = formulas[name]
            constants = {"SYSTEM_TSC_FREQ": 4e9 if entry["Category"] == "TMA" else 2e9, "20": 20,
                         "DURATIONTIMEINMILLISECONDS": 2000, "THREADS_PER_CORE": 2,
                         "system.sockets[0].cpus.count * system.socket_count": 2}
            scope = {item["Alias"]: constants.get(item["Name"], 1) for item in entry["Constants"]}
            for item in entry["Events"]:
                event, _, suffix = item["Name"].lower().partition(":")
                form = "{}/thresh=%s/" if event.startswith("unc_") else "cpu/{},cmask=%s/"
                form = suffixes.get(suffix, form % suffix[1:])
                scope[item["Alias"]] = counts.get(form.format(event))
            return eval(entry["Formula"], {"DURATIONTIMEINSECONDS": 2, **scope})
        self.compare("intel-perfmon", "GenuineIntel-6-8F-8", formulas, expect)


def libpfm_codes(pmu, names):
    """The registers that libpfm4 would set. It reads its environment once in a process."""
    os.environ.update(LIBPFM_FORCE_PMU=pmu, LIBPFM_ENCODE_INACTIVE="1")
    library = ctypes.CDLL("libpfm.so.4")
    library.pfm_initialize()
    found = {}
    for name, theirs in names.items():
        codes, count = (ctypes.c_uint64 * 4)(), ctypes.c_int(4)
        if not library.pfm_get_event_encoding(f"{pmu}::{theirs}".encode(), 9, None, None,
                                              ctypes.byref(ctypes.pointer(codes)),
                                              ctypes.byref(count)):
            found[name] = (codes[0] & ~KERNELS_BITS, codes[1] if count.value > 1 else 0)
    return found


class Planning(Files):
    """What `record -M` opens on a fake machine."""

    def plan(self, names, *settings, path=TREE, machine="server"):
        done = subprocess.run([TOOLS / "plan_metrics", machine, names, path, f"cpu_id={SERVER}",
                               *settings], capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = done.stderr
        return [line.split("\t") for line in done.stdout.splitlines()]

    def codes(self, *words, **options):
        return {name: (int(config, 0), int(extra, 0))
                for name, _, config, extra, *_ in self.plan(*words, **options)}

    def groups(self, *words, **options):
        members = defaultdict(list)
        for name, *_, group, _ in self.plan(*words, **options):
            members[group].append(name)
        return [names for group, names in members.items() if group != "0" and len(names) > 1]

    def test_encodings(self):
        self.assertEqual(self.codes("far_loads,Stalls,bandwidth"), {
            "LOADS.ALL": (0x81d0, 0), "LOADS.MISS": (0x8d1, 0), "LOADS.FAR": (0x12a, 0x10001),
            "STALLS.FETCH": (0x480, 0), "cpu/STALLS.FETCH,cmask=0x1,edge=0x1/": (0x1040480, 0),
            "STALLS.ANY": (0xc8004a3, 0), "INST_RETIRED.ANY": (0xc0, 0),
            "UNC_M_READS": (0xcf05, 0), "UNC_M_WRITES": (0xf005, 0)})
        self.assertRegex(self.warnings, "unknown_event cannot be counted(.|\n)*misprint: column")

    def test_groups(self):
        self.assertEqual(self.groups("Memory,stall_length"),
                         [["LOADS.MISS", "LOADS.ALL", "LOADS.FAR"],
                          ["STALLS.FETCH", "cpu/STALLS.FETCH,cmask=0x1,edge=0x1/"]])
        self.assertEqual(self.groups("loose"), [])
        self.assertEqual(self.groups("loose_with_watchdog"), [["STALLS.ANY", "LOADS.ALL"]])
        self.assertEqual(self.groups("loose_with_watchdog", "nmi_watchdog=on"), [])
        self.assertIn(["slots", "topdown-retiring"], self.groups("crowded"))
        self.assertEqual(self.groups("insn_per_cycle", path=""), [["instructions", "cycles"]])

    def test_each_core_type_has_its_own_encoding(self):
        codes = self.codes("loads", "cpu_id=Example-6-97-1", machine="hybrid")
        self.assertEqual({name: code[0] for name, code in codes.items()},
                         {"cpu_core/LOADS.ALL/": 0x81d0, "cpu_core/instructions/": 0xc0,
                          "cpu_atom/LOADS.ALL/": 0x11d0, "cpu_atom/instructions/": 0xc0})

    def test_what_is_planned_is_what_a_report_needs(self):
        level_2 = [f"{DEVICES}/cpu/events/topdown-{name}=event=0,umask={0x84 + i}" for i, name
                   in enumerate(["heavy-ops", "br-mispredict", "fetch-lat", "mem-bound"])]
        for tree in ("pmu-events", "intel-perfmon"):
            path, cpu_id = sample_data("metrics/" + tree), "GenuineIntel-6-8F-8"
            asked = "TopdownL1,TopdownL2,TopdownL3"
            events = self.plan(asked, f"cpu_id={cpu_id}", "smt=on", "has_pmem=0", *level_2,
                               path=path)
            self.assertEqual(self.warnings, "")
            self.counts({name: 1000 + i for i, (name, *_) in enumerate(events)},
                        cpu_id, "fact smt on\nfact has_pmem 0")
            values = self.values("--metrics-file", path, "-M", asked)
            self.assertGreater(len(values), 30)
            self.assertEqual([name for name, value in values.items() if value is None], [])

    def compare_with_libpfm(self, pmu, path, names, *settings):
        """`names` has libpfm4's name for each of the file's."""
        try:
            with multiprocessing.get_context("fork").Pool(1) as pool:
                theirs = pool.apply(libpfm_codes, (pmu, names))
        except OSError:
            self.skipTest("libpfm4 is not installed")
        if not theirs:
            self.skipTest(f"this libpfm4 does not know {pmu}")
        each = self.dir / "each.json"
        each.write_text(json.dumps([
            {"MetricName": f"m{i}", "MetricExpr": name, "MetricGroup": "all"}
            for i, name in enumerate(theirs)]))
        with mock.patch.dict(os.environ, PERFTAPE_METRICS=f"{each}:{path}"):
            self.assertEqual(self.codes("all", *settings, path=""), theirs)

    def test_intel_encodings_agree_with_libpfm4(self):
        # libpfm4 4.13 has other codes for these than both of Intel's files, or a fixed counter's.
        disputed = re.compile(r"INST_RETIRED\.ANY|CPU_CLK_UNHALTED\.THREAD|TOPDOWN\.\w+_SLOTS|"
                              r"ARITH\.(IDIV|INT_DIVIDER)_ACTIVE|EXE\.AMX_BUSY|UOPS_RETIRED\.MS|"
                              r"INT_MISC\.UNKNOWN_BRANCH_CYCLES|MEM_TRANS_RETIRED\.STORE_SAMPLE")
        for folder in ("pmu-events/x86/sapphirerapids", "intel-perfmon/SPR/events"):
            path = sample_data("metrics/" + folder)
            names = [entry["EventName"] for entry in entries(path)
                     if "EventName" in entry and "Unit" not in entry]
            self.compare_with_libpfm(
                "spr", path, {name: name for name in names if not disputed.fullmatch(name)})

    def test_amd_encodings_agree_with_libpfm4(self):
        path = sample_data("metrics/pmu-events/x86/amdzen4")
        self.compare_with_libpfm("amd64_fam19h_zen4", path, {
            "ex_ret_instr": "RETIRED_INSTRUCTIONS",
            "ex_ret_ops": "RETIRED_OPS",
            "ex_ret_ucode_ops": "RETIRED_UCODE_OPS",
            "ls_not_halted_cyc": "CYCLES_NOT_IN_HALT",
            "ls_dispatch.ld_dispatch": "LS_DISPATCH:LD_DISPATCH",
            "de_no_dispatch_per_slot.no_ops_from_frontend": "DISPATCH_STALLS_1:FE_NO_OPS",
            "de_no_dispatch_per_slot.backend_stalls": "DISPATCH_STALLS_1:BE_STALLS",
            "de_no_dispatch_per_slot.smt_contention": "DISPATCH_STALLS_1:SMT_CONTENTION",
            "ic_tag_hit_miss.instruction_cache_miss": "IC_TAG_HIT_MISS:IC_MISS",
            "op_cache_hit_miss.op_cache_miss": "OP_CACHE_HIT_MISS:OC_MISS",
        }, f"{DEVICES}/cpu/format/event=config:0-7,32-35")
