"""perftape c2c, on generated samples and beside perf."""

import collections
import json
import os
import random
import re
import shutil
import subprocess
import unittest

from harness import Case, sample_data
from perfdata import C2C, PerfData, halves, string

HIT = 1 << 1 | 1 << 6
L1 = HIT | 1 << 8
HITM = HIT | 1 << 11 | 1 << 23
REMOTE_HITM = HIT | 1 << 15 | 1 << 23
PEER = HIT | 1 << 11 | 1 << 39
STORE = 1 << 2 | 1 << 6 | 1 << 8
NO_SOURCE = 0x1e05080021
CODE, HEAP = 0x400000, 0x600000

# perf's "Trace Event Information", without its percentages.
PERF_TOTALS = """nr_entries locks load ld_uncache ld_io ld_miss ld_noadrs ld_fbhit ld_l1hit ld_l2hit
    ld_llchit+lcl_hitm lcl_hitm rmt_hitm rmt_hit lcl_dram rmt_dram ld_excl ld_shared
    lcl_dram+rmt_dram+rmt_hit+rmt_hitm blk_data blk_addr lcl_peer rmt_peer store st_uncache
    st_noadrs st_l1hit st_l1miss st_na nomap noparse""".split()


class Samples(Case):
    """Process 10 has the threads 10 to 13, each on a CPU of its own."""

    def setUp(self):
        super().setUp()
        self.data = PerfData(cpus=4, nodes=2)
        self.process(10)

    def process(self, pid):
        self.data.comm(pid, pid, "demo", is_exec=True)
        self.data.mmap(pid, CODE, 0x1000, "/absent/demo", code=True)
        self.data.mmap(pid, HEAP, 0x10000, "//anon")
        for tid in range(pid + 1, pid + 4):
            self.data.fork(pid, tid, pid)

    def touch(self, tid, offset, *sources, ip=CODE, **more):
        for source in sources:
            self.data.sample(tid // 10 * 10, tid, tid % 10, ip, HEAP + offset, source, **more)

    def lines(self, *words):
        return self.rows("c2c", self.data.write(self.dir / "perf.data"), *words)

    def column(self, name, *words):
        return [row[name] for row in self.lines(*words)]


class Lines(Samples):
    def test_no_samples_is_not_no_contention(self):
        self.touch(10, 0, HITM)
        path = self.data.write(self.dir / "perf.data")
        for words in ("--time", "5,6"), ("-C", "3"):
            self.assertIn("no sample was taken", self.perftape("c2c", path, *words).stderr)

    def test_ranking(self):
        self.touch(10, 0x000, HITM, HITM, REMOTE_HITM)
        self.touch(10, 0x040, REMOTE_HITM, REMOTE_HITM)
        self.touch(10, 0x080, *[PEER] * 5)
        self.touch(10, 0x100, *[L1] * 9)
        for words, offsets in [((), [0, 0x40, 0x80]), (("-d", "rmt"), [0x40, 0]), (("-n", 1), [0]),
                               (("-d", "lcl"), [0]), (("-d", "peer"), [0x80]),
                               (("--all",), [0, 0x40, 0x80, 0x100]),
                               (("--line-size", 128), [0, 0x80])]:
            self.assertEqual(self.column("address", *words), [hex(HEAP + at) for at in offsets])
        self.assertEqual(list(self.lines()[0])[:2], ["address", "nr_entries"])
        rows = json.loads(self.perftape("c2c", "--format", "json", "perf.data").stdout)["rows"]
        self.assertEqual((rows[0]["lcl_hitm"], rows[0]["rmt_hitm"]), (2, 1))

    def test_verdicts(self):
        false, true = "likely false sharing", "true sharing"
        cases = [
            (false, (10, 0, STORE, HITM), (11, 8, STORE, HITM)),
            (false, (10, 0, STORE), (11, 8, HITM), (12, 8, HITM)),
            (false, (10, 0, HITM), (11, 8, HITM)),
            (false, (10, 0, STORE, HITM, HITM), (11, 8, STORE), (10, 16, STORE), (11, 16, HITM)),
            (true, (10, 0, STORE, *[HITM] * 10), (11, 0, STORE), (11, 8, STORE, HITM)),
            (true, (10, 0, STORE, HITM), (11, 0, STORE, HITM)),
            (true, (10, 0, STORE), (10, 8, STORE), (11, 0, HITM), (11, 8, HITM)),
            (true, (10, 0, HITM | 1 << 25), (11, 0, HITM | 1 << 25), (11, 8, L1)),
            (true, (10, 0, HITM), (11, 0, HITM)),
            ("read-only", (10, 0, L1), (11, 8, L1)),
            ("one thread", (10, 0, STORE), (10, 8, L1)),
            ("unknown", (10, 0, HITM)),
            ("unknown", (10, 0, STORE, STORE), (11, 8, HITM, L1)),
            ("unknown", (10, 0, STORE), (11, 8, *[STORE] * 9)),
            (false, (10, 0, STORE, STORE), (11, 8, STORE), (11, 16, STORE)),
            ("unknown", (10, 0, NO_SOURCE), (11, 8, NO_SOURCE)),
        ]
        for number, (_, *accesses) in enumerate(cases):
            for tid, offset, *sources in accesses:
                self.touch(tid, 64 * number + offset, *sources)
        rows = sorted(self.lines("--all"), key=lambda row: row["address"])
        self.assertEqual([row["verdict"] for row in rows], [case[0] for case in cases])
        self.assertRegex(rows[3]["evidence"], "2 threads on 3 offsets.* 2 of 3 .*0x10, is true")

    def test_processes_share_only_shared_mappings(self):
        self.process(20)
        self.data.mmap(10, HEAP + 0x20000, 0x2000, "/dev/shm/q", shared=True, inode=7)
        self.data.mmap(20, HEAP + 0x50000, 0x1000, "/dev/shm/q", 0x1000, shared=True, inode=7)
        for tid, offset in (10, 0), (20, 0), (10, 0x21000), (20, 0x50008), (10, 0x20000):
            self.touch(tid, offset, HITM)
        self.assertEqual([(int(row["address"], 16) - HEAP, row["threads"]) for row in self.lines()],
                         [(0x21000, "2"), (0, "1"), (0, "1"), (0x20000, "1")])

    def test_offsets(self):
        self.touch(10, 8, HITM, latency=100)
        self.touch(10, 8, HITM, latency=201)
        self.touch(10, 8, L1, latency=4)
        self.touch(10, 8, STORE, latency=999)
        self.touch(13, 8, REMOTE_HITM, latency=400)
        rows = self.lines("--offsets")
        self.row(rows, offset="0x8", thread="demo-10", cpus="0", nodes="0", object="demo",
                 lcl_hitm_latency="150.5", load_latency="4", rmt_hitm_latency="", store="1")
        self.row(rows, tid="13", cpus="3", nodes="1", rmt_hitm_latency="400")
        self.row(self.lines(), cpus="0,3", nodes="0-1")
        self.assertRegex(self.perftape("c2c", "perf.data").stdout, "234 +4 +demo-10, demo-13 +0,3")

    def test_time_and_scopes(self):
        for ms, tid, offset in (0, 10, 0), (50, 11, 0), (150, 11, 64), (260, 13, 0):
            self.touch(tid, offset, HITM, time=2 * 10**9 + ms * 10**6)
        self.assertEqual(self.column("tot_hitm", "--time", "0.1,"), ["1", "1"])
        self.assertEqual(self.column("tot_hitm", "-C", "0,3"), ["2"])
        self.assertEqual([(row["start"], row["tot_hitm"]) for row in self.lines("--intervals")],
                         [("0", "2"), ("0.1", "1"), ("0.2", "1")])
        self.row(self.lines("--stats", "-I", 200), name="load", end="0.2", value="3")
        self.row(self.lines("--per-thread"), name="load", scope="demo-11", value="2")
        self.row(self.lines("--per-node"), name="load", scope="N1", value="3")
        self.row(self.lines("-A"), name="load", scope="CPU3", value="1")

    def test_a_recording_gives_the_same_and_keeps_runs_apart(self):
        self.touch(10, 0, HITM, STORE, latency=70)
        self.touch(11, 8, HITM)
        direct = self.lines("--offsets")
        self.perftape("convert", "perf.data", "-o", "perf.ptape")
        self.assertEqual(self.rows("c2c", "--offsets"), direct)
        self.assertEqual(self.column("run", "perf.ptape"), ["1", "2"])

    def test_lost_samples(self):
        self.touch(10, 0, HITM)
        self.data.lost(42)
        self.lines()
        self.assertIn(" 42 ", self.perftape("c2c", "perf.data").stderr)
        self.perftape("diff", "perf.data", "perf.data", "--fail-on", "tot_hitm=+5%", status=3)

    def test_no_data_source_is_not_no_contention(self):
        self.touch(10, 0, NO_SOURCE)
        self.assertEqual(self.lines(), [])
        self.assertIn("cannot show contention", self.perftape("c2c", "perf.data").stdout)
        self.perftape("diff", "perf.data", "perf.data", "--fail-on", "tot_hitm=+5%", status=3)

    def test_text_is_brief_unless_asked(self):
        for number in range(25 * 20):
            self.touch(10, number // 20 * 64, HITM, ip=CODE + number)
        self.lines()
        for words, lines, rows in ([], 10, 160), (["--offsets"], 25, 500):
            text = self.perftape("c2c", "perf.data", *words).stdout
            self.assertEqual((text.count("\nLine "), text.count("demo-10")), (lines, rows))

    def test_refusals(self):
        self.tape("run\nevent x\nplace\ngrid\nsnap 1 1\n")
        self.assertIn("--mem", self.perftape("c2c", status=2).stderr)
        self.touch(10, 0, HITM)
        self.lines()
        for words in "--line-size 48", "-d far", "-A --per-node", "--stats --offsets", "--binary x":
            self.perftape("c2c", "perf.data", *words.split(), status=2)
        self.perftape("convert", "--redact", "perf.data", "-o", "perf.ptape")
        self.assertIn("redacted", self.perftape("c2c", "--line-size", 256, status=2).stderr)


class Sources(Samples):
    def test_amd_s_near_caches_are_on_this_node(self):
        """The sources are those of g_data_src and g_zen4_data_src in the kernel's amd/ibs.c."""
        any_cache, remote, hitm = 0xb << 33, 1 << 37, 1 << 23
        zen3_local = HIT | 1 << 11 | 1 << 15 | any_cache | 1 << 43
        zen4_near = HIT | 1 << 15 | any_cache | remote | 1 << 43
        far = HIT | 1 << 16 | any_cache | remote | 2 << 43
        for line, source in enumerate([zen3_local, zen4_near, far]):
            self.touch(10, 64 * line, *[source | hitm] * 100, source)
        local, distant = "100 0 100 1", "0 100 100 0"
        for vendor, wanted in [("AuthenticAMD,25,1,1", [local, local, distant]),
                               ("GenuineIntel,6,85,4", ["100 100 200 1", distant, distant])]:
            self.data.features[9] = string(vendor)
            self.assertEqual([" ".join(row[name] for name in ("lcl_hitm", "rmt_hitm", "tot_hitm",
                                                              "ld_llchit"))
                              for row in self.lines()], wanted)

    def write_twice(self, **more):
        for tid, offset in (10, 0), (11, 8):
            self.touch(tid, offset, NO_SOURCE, NO_SOURCE, **more)

    def test_only_a_write_breakpoint_s_samples_are_stores(self):
        for event, access in (1, 2), (2, 3):
            self.data.event("mem", 5, 0, [200 + event], C2C)
            attr, ids, name = self.data.events[event]
            self.data.events[event] = attr[:52] + halves(access) + attr[56:], ids, name
        self.write_twice(event=1)
        self.touch(10, 64, NO_SOURCE, event=2)
        self.assertEqual([(row["store"], row["noparse"], row["verdict"])
                          for row in self.lines("--all")],
                         [("4", "0", "likely false sharing"), ("0", "1", "one thread")])
        self.assertIn("cannot show contention", self.perftape("c2c", "perf.data").stdout)
        self.perftape("diff", "perf.data", "perf.data", "--fail-on", "tot_hitm=+5%", status=3)
        self.perftape("convert", "--redact", "perf.data", "-o", "perf.ptape")
        self.assertEqual(self.rows("c2c", "--all")[0]["store"], "4")

    def test_unmarked_samples_go_by_the_command_line(self):
        self.write_twice()
        first, second = f"mem:{HEAP:#x}", f"mem:{HEAP + 8}"
        for words, stores in [(["-e", f"{first}/8:w", f"-e{second}:w:u"], "4"),
                              ([f"--event={{{first}:w, {second}:w}}:u"], "4"),
                              (["-e", f"{first}:w,{second}:rw"], "2"),
                              (["-e", f"{first}:w,{second}:wr,{first}"], "0"),
                              (["-e", f"{first}:w, page-faults"], "0"),
                              (["-o", f"{first}:w"], "0")]:
            words = ["perf", "record", "-d", *words]
            self.data.features[11] = halves(len(words)) + b"".join(map(string, words))
            self.assertEqual(self.column("store", "--all"), [stores], words)

    def test_unnamed_code_is_an_offset_in_its_file(self):
        self.data.mmap(10, 0x7f0000, 0x1000, "/absent/lib.so", 0x3000, code=True)
        self.touch(10, 0, HITM, ip=0x7f0123)
        self.touch(10, 8, HITM, ip=HEAP + 0x500)
        self.assertEqual([(row["ip"], row["function"], row["object_offset"])
                          for row in self.lines("--offsets")],
                         [("0x7f0123", "", "0x3123"), ("0x600500", "", "")])
        self.perftape("convert", "--redact", "perf.data", "-o", "perf.ptape")
        for form in "text", "html":
            self.assertIn("lib.so+0x3123",
                          self.perftape("c2c", "--format", form, "perf.data").stdout)
            self.assertNotRegex(self.perftape("c2c", "--format", form).stdout, r"lib\.so|\+0x")
        self.assertEqual({row["object_offset"] for row in self.rows("c2c", "--offsets")}, {""})


@unittest.skipUnless(shutil.which("cc") and shutil.which("nm"), "there is no C compiler")
class Names(Samples):
    BUILD_ID = "12" * 20

    def build(self, name, build_id=BUILD_ID):
        (self.dir / "demo.c").write_text(
            "long pair[2] __attribute__((aligned(64))) = {1, 1};\n"
            "void bump(int i) { pair[i]++; }\n"
            "int main(void) { bump(0); }\n")
        subprocess.run(["cc", "-g", "-no-pie", f"-Wl,--build-id=0x{build_id}", "demo.c", "-o",
                        name], cwd=self.dir, check=True)

    def record(self, name, *sources, function="bump", variable="pair"):
        def output(*command):
            return subprocess.check_output([*command, self.dir / "demo"], text=True)

        data = PerfData(cpus=2)
        data.comm(10, 10, "demo", is_exec=True)
        for offset, start, size, flags in re.findall(r"LOAD +(\S+) (\S+) \S+ (\S+) \S+ (...)",
                                                     output("readelf", "-lW")):
            data.mmap(10, int(start, 16), int(size, 16), str(self.dir / "demo"), int(offset, 16),
                      code="E" in flags, build_id=self.BUILD_ID)
        at = {symbol: int(address, 16)
              for address, symbol in re.findall(r"(\w+) . (\w+)", output("nm"))}
        for source in sources:
            for i in 0, 1:
                data.sample(10, 10 + i, i, at[function], at[variable] + 8 * i, source)
        self.perftape("convert", data.write(self.dir / "perf.data"), "-o", name)

    def source(self, *words):
        return self.row(self.rows("c2c", "--offsets", *words), variable="pair",
                        variable_offset="8", function="bump")["source"]

    def test_source_lines_need_the_same_build(self):
        self.build("demo")
        self.record("perf.ptape", STORE, HITM)
        self.assertEqual(self.source(), "demo.c:2")
        os.rename(self.dir / "demo", self.dir / "moved")
        self.assertEqual(self.source(), "")
        self.assertEqual(self.source("--binary", "moved"), "demo.c:2")
        self.build("demo", "34" * 20)
        self.assertEqual(self.source("--binary", "demo"), "")
        os.remove(self.dir / "demo")
        os.mkfifo(self.dir / "demo")
        self.assertEqual(self.source(), "")

    def test_names_are_demangled_beside_the_symbols(self):
        if "/" not in subprocess.check_output(["cc", "-print-file-name=libiberty.a"], text=True):
            self.skipTest("libiberty is not installed")
        steps = "".join(f"S0_IS{n}_S{n}_E" for n in "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        doubling = f"_Z1fI1AI1BS1_E{steps}Evv"
        variable = "_ZN5stats4pairE"
        for symbol, name in [("_ZN5Queue4pushEi", "^Queue::push$"),
                             ("_ZN4demo4bump17h0123456789abcdefE", "^demo::bump$"),
                             ("_RNvCs1234_4demo4bump", "^demo::bump$"),
                             ("_Znonsense", "^_Znonsense$"), ("i", "^i$"),
                             (doubling, r"^f<A<B, B>, .{900,1000}\.\.\.$")]:
            self.build("demo")
            subprocess.run(["objcopy", f"--redefine-sym=bump={symbol}",
                            f"--redefine-sym=pair={variable}", "demo"], cwd=self.dir, check=True)
            self.record("perf.ptape", STORE, HITM, function=symbol, variable=variable)
            row = self.row(self.rows("c2c", "--offsets"), offset="0x8", function=symbol,
                           variable=variable, variable_demangled="stats::pair")
            self.assertRegex(row["function_demangled"], name)
            self.assertIn(row["function_demangled"], self.perftape("c2c").stdout)
        self.row(self.rows("c2c"), variables=variable, variables_demangled="stats::pair")

    def test_diff_shows_that_a_fix_worked(self):
        self.build("demo")
        for name, counts in ("before", [20, 21, 22]), ("after", [0, 1, 0]):
            for count in counts:
                self.record(f"{name}{count}", STORE, *[HITM] * count)
            self.perftape("convert", *(f"{name}{count}" for count in counts), "-o", name)
        rows = self.rows("diff", "before", "after")
        for kind, name in ("c2c", "tot_hitm"), ("variable", "pair"), ("function", "bump"):
            row = self.row(rows, kind=kind, name=name, base="42", new_runs="3", verdict="down")
            self.assertAlmostEqual(float(row["new"]), 2 / 3)
        self.assertRegex(self.perftape("diff", "before", "after").stdout, "variable +pair .* down")


class BesidePerf(Samples):
    def agree(self, path, report):
        head, table = report.split("Global Shared")[0], report.split("Cache Line Table")[1]
        ours = {row["name"]: int(row["value"]) for row in self.rows("c2c", "--stats", path)}
        self.assertEqual([sum(map(ours.get, names.split("+"))) for names in PERF_TOTALS],
                         [int(value) for value in re.findall(r": +(\d+)\n", head)])
        theirs, mine = collections.Counter(), collections.Counter()
        for address, local, remote in re.findall(r"\n +\d+ +(0x\w+) .*?% +\d+ +(\d+) +(\d+)",
                                                 table.split("Pareto")[0]):
            theirs.update({(address, "lcl"): int(local), (address, "rmt"): int(remote)})
        for row in self.rows("c2c", path):
            mine.update({(row["address"], kind): int(row[kind + "_hitm"])
                         for kind in ("lcl", "rmt")})
        self.assertEqual(+mine, +theirs)
        return ours

    def test_intel_machines(self):
        for name in "intel-false-sharing", "intel-weight-struct":
            path = sample_data(f"perf-data/mem/{name}.data")
            self.agree(path, path.with_suffix(".perf-c2c.txt").read_text())

    def test_counters_beside_a_lock(self):
        worst = self.rows("c2c", sample_data("perf-data/mem/intel-false-sharing.data"))[0]
        self.assertEqual(worst["verdict"], "likely false sharing")
        self.assertIn("0x30, is true sharing", worst["evidence"])

    @unittest.skipUnless(shutil.which("perf"), "perf is not installed")
    def test_the_whole_decision_table(self):
        dice = random.Random(1)
        for _ in range(6000):
            source = dice.getrandbits(46) & (dice.getrandbits(46) | 0x46)
            source &= ~(dice.choice([0, 7]) << 43)
            if source & 1 << 10:
                source &= ~(1 << 23)  # perf's versions disagree about an L2 HITM
            offset = dice.choice([-HEAP, 0x900000] + list(range(0, 640, 40)))
            self.touch(dice.randrange(10, 14), offset, source, ip=dice.choice([CODE] * 9 + [64]))
        path = self.data.write(self.dir / "perf.data")
        done = subprocess.run(["perf", "c2c", "report", "--stdio", "--show-all", "--no-source",
                               "-d", "tot", "-f", "-i", path],
                              capture_output=True, text=True, cwd=self.dir)
        if done.returncode:
            self.skipTest("perf c2c does not work here: " + done.stderr)
        self.assertGreater(min(self.agree(path, done.stdout).values()), 10)
