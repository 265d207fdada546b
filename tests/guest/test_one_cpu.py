"""With one CPU the emulated PMU is exact, so counts are checked against arithmetic."""

import csv
import shutil

from guest import Guest, in_guest
from harness import ROOT

GOLDEN = ROOT / "tests" / "data" / "golden"
# The PMU has six counters, and one more for cycles.
TEN = ",".join(f"armv8_pmuv3/inst_retired,name=i{n}/u" for n in range(10))
SEVEN = ",".join(f"armv8_pmuv3/inst_retired,name=i{n}/u" for n in range(7))


def loop_instructions(arguments):
    return 2 * 10_000_000 * (arguments + 1) + 6


def golden_cases():
    for cases in sorted(GOLDEN.glob("*.cases")):
        for line in filter(None, cases.read_text().splitlines()):
            words, expected = line.split("\t")
            yield f"{words} {cases.stem}.ptape", expected


class OneCpu(Guest):
    topology = "1x1x1"

    @classmethod
    def prepare(cls):
        shutil.copytree(ROOT / "tests" / "data" / "metrics",
                        cls.folder / "test_vendor_metrics" / "vendor")
        if GOLDEN.is_dir():
            shutil.copytree(GOLDEN, cls.folder / "test_golden_files_read_the_same")

    @in_guest("perftape record -I 5 -e instructions:u -- loop 1 2")
    def test_instructions_are_exact(self):
        total = self.row(self.rows("report"), name="instructions:u")
        self.assertEqual((total["value"], total["status"]), (str(loop_instructions(2)), "measured"))
        intervals = self.rows("report", "--intervals", "-e", "instructions:u")
        self.assertGreater(len(intervals), 10)
        self.assertEqual(sum(int(row["raw"]) for row in intervals), loop_instructions(2))

    @in_guest("""perftape record -a -I 10 --no-context -e instructions:u,cycles -- loop $(seq 9)
        perftape record -a -o read.ptape --no-context -I 1000 -e instructions:u -- loop $(seq 9)""")
    def test_ticks_that_the_kernel_takes(self):
        rows = [row for row in self.rows("report", "--intervals") if row["kind"] == "event"]
        self.assertEqual({row["status"] for row in rows}, {"measured"})
        sampled = int(self.row(self.rows("info"), name="sampled_ticks")["value"])
        self.assertGreater(sampled, len(rows) / 4)
        counts = [int(row["value"]) for row in rows if row["name"] == "instructions:u"]
        read = self.row(self.rows("report", "read.ptape"), name="instructions:u")
        # The recorder's own instructions are counted too.
        for total in sum(counts), int(read["value"]):
            self.assertAlmostEqual(total / loop_instructions(9), 1.005, delta=0.005)
        # The emulator runs the loop at a steady pace.
        paces = sorted(int(row["value"]) / (float(row["end"]) - float(row["start"]))
                       for row in rows if row["name"] == "instructions:u")
        self.assertAlmostEqual(paces[len(paces) // 4] / paces[-1], 1, delta=0.01)

    @in_guest(f"""perftape record -a -I 10 --no-context -e instructions:u -- sh -c '
        loop $(seq 9); perftape record -q -a -o other -e {TEN} -- loop $(seq 29)
        loop $(seq 19)'""")
    def test_multiplexing_takes_the_ticks_back(self):
        self.assertGreater(int(self.row(self.rows("info"), name="sampled_ticks")["value"]), 5)
        total = self.row(self.rows("report"), name="instructions:u")
        self.assertEqual(total["status"], "scaled")
        # The missed ticks are scaled as one interval, which may hold the other's idle end.
        self.assertAlmostEqual(int(total["value"]) / loop_instructions(59), 1, delta=0.125)
        rows = self.rows("report", "--intervals", "-e", "instructions:u")
        self.assertAlmostEqual(int(total["enabled"]) / 1e9, float(rows[-1]["end"]), delta=0.001)
        for row in rows:
            self.assertEqual(row["status"] == "measured", row["running"] == row["enabled"])
        # The last loop goes on well past the read at 1 s, which ends the scaled interval.
        self.assertEqual((rows[5]["status"], rows[-5]["status"]), ("measured", "measured"))

    @in_guest(f"perftape record -e {TEN} -- loop $(seq 29)")
    def test_multiplexed_events_are_scaled(self):
        rows = [row for row in self.rows("report") if row["kind"] == "event"]
        self.assertEqual([row["status"] for row in rows], ["scaled"] * 10)
        for row in rows:
            self.assertLess(int(row["raw"]), 0.8 * loop_instructions(29))
            self.assertAlmostEqual(int(row["value"]) / loop_instructions(29), 1, delta=0.02)

    @in_guest(f"perftape record -e '{{{TEN}}}' -- loop || echo $?")
    def test_oversized_group_names_the_event(self):
        self.assertEqual(self.text("out"), "125\n")
        self.assertRegex(self.text("err"), r"\bi6\b")

    @in_guest(f"perftape record -e '{{{TEN}}}:W' -- loop $(seq 29)")
    def test_oversized_weak_group_is_split(self):
        rows = [row for row in self.rows("report") if row["kind"] == "event"]
        self.assertEqual([row["status"] for row in rows], ["scaled"] * 10)

    @in_guest(f"perftape record -e {SEVEN},cycles:u,instructions:u -- loop $(seq 29)")
    def test_a_few_events_too_many_keep_the_counters_busy(self):
        rows = {row["name"]: row for row in self.rows("report") if row["kind"] == "event"}
        self.assertEqual(rows["cycles:u"]["running"], rows["instructions:u"]["running"])
        for row in rows.values():
            # Eight groups take turns on six counters. Two full groups would each get half.
            self.assertAlmostEqual(int(row["running"]) / int(row["enabled"]), 6 / 8, delta=0.05)
            self.assertAlmostEqual(int(row["value"]) / loop_instructions(29), 1, delta=0.02)

    @in_guest("""echo 3 >/proc/sys/kernel/perf_event_paranoid
        mkdir -p /etc; echo nobody:x:65534:65534::/:/bin/sh >>/etc/passwd
        su nobody -c '/bin/perftape record -o /dev/null -- loop' || echo $?
        echo 2 >/proc/sys/kernel/perf_event_paranoid""")
    def test_debians_strictest_setting_names_its_capability(self):
        self.assertEqual(self.text("out"), "125\n")
        self.assertIn("is 3, and any counting needs 2 or less, or CAP_SYS_ADMIN", self.text("err"))

    @in_guest("""pmus=/sys/bus/event_source/devices; real=$pmus/armv8_pmuv3
        for name in big little; do
            mkdir -p /tmp/pmus/$name
            cp -r $real/type $real/cpus $real/format $real/events /tmp/pmus/$name
        done
        mount --bind /tmp/pmus $pmus; trap "umount $pmus" EXIT
        perftape record -e instructions:u -- loop""")
    def test_generic_events_open_on_each_of_two_pmus(self):
        """Sysfs shows the one PMU twice, so that each event has to name its PMU's type."""
        rows = self.rows("report")
        for name in "big/instructions/u", "little/instructions/u":
            row = self.row(rows, name=name)
            self.assertEqual((row["value"], row["status"]), (str(loop_instructions(0)), "measured"))

    @in_guest("perftape record -- loop")
    def test_default_events(self):
        rows = self.rows("report")
        self.assertEqual(self.row(rows, name="instructions")["status"], "measured")
        self.assertEqual(self.row(rows, name="branches")["status"], "not-supported")
        self.assertNotIn("warning", self.text("err"))
        # The emulator takes a cycle for each instruction.
        self.assertAlmostEqual(float(self.row(rows, name="insn_per_cycle")["value"]), 1, delta=0.01)

    @in_guest("perftape record -M insn_per_cycle,cycles_frequency -- loop")
    def test_metrics_choose_their_events(self):
        rows = self.rows("report")
        for name in "insn_per_cycle", "cycles_frequency":
            self.assertAlmostEqual(float(self.row(rows, name=name)["value"]), 1, delta=0.01)

    @in_guest("perftape record --metrics-file vendor -M General -- loop")
    def test_vendor_metrics(self):
        values = {row["name"]: float(row["value"]) for row in self.rows("report")}
        self.assertEqual(values["is_a57"], 1)
        self.assertEqual(values["user_instructions"], loop_instructions(0))
        self.assertAlmostEqual(values["cpi"], values["CPU_CYCLES"] / values["INST_RETIRED"])

    @in_guest("""cp /bin/loop short; cp /bin/loop long
        perftape record -I 30 --per-thread -e instructions:u -- \\
            sh -c './short & ./long 1 2 3 4 5 6 7 8 9; wait'""")
    def test_instructions_of_each_thread(self):
        rows = self.rows("report", "--per-thread", "-e", "instructions:u")
        for name, arguments in ("short-", 0), ("long-", 9):
            [row] = [row for row in rows if row["scope"].startswith(name)]
            self.assertEqual(row["status"], self.thread_status("measured"))
            # A millisecond can be missing, and the shell's work before exec is in there too.
            self.assertAlmostEqual(int(row["value"]), loop_instructions(arguments), delta=1e6)
        total = int(self.row(self.rows("report"), name="instructions:u")["value"])
        self.assertIn(total - loop_instructions(0) - loop_instructions(9), range(200_000))

    @in_guest(f"""perftape record --per-thread -e {TEN} -- sh -c 'loop $(seq 29); true'""")
    def test_multiplexed_threads_are_scaled(self):
        rows = [row for row in self.rows("report", "--per-thread")
                if row["scope"].startswith("loop-") and row["kind"] == "event"]
        self.assertEqual([row["status"] for row in rows], [self.thread_status("scaled")] * 10)
        for row in rows:
            self.assertAlmostEqual(int(row["value"]) / loop_instructions(29), 1, delta=0.03)

    @in_guest("""cp /bin/loop short; cp /bin/loop long
        perftape record -I 30 -a --per-process -e instructions:u,cycles,page-faults -- \\
            sh -c './short & ./long 1 2 3 4 5 6 7 8 9; wait; children 20 >list'""")
    def test_instructions_of_each_process(self):
        rows = self.rows("report", "--per-comm")
        for name, arguments in ("short", 0), ("long", 9):
            row = self.row(rows, scope=name, name="instructions:u")
            self.assertEqual(row["status"], "measured")
            # The shell's work before exec is in there too.
            self.assertIn(int(row["value"]) - loop_instructions(arguments), range(20_000))
        rows = self.rows("report", "--per-process", "-e", "page-faults")
        for pid, faults in map(str.split, self.text("list").splitlines()):
            row = self.row(rows, scope=f"child-{pid}", name="page-faults")
            self.assertEqual((row["value"], row["status"]), (faults, "measured"))

    @in_guest(f"""cp /bin/loop alone
        perftape record -I 20 -a --per-process -e {TEN} -- ./alone $(seq 29)""")
    def test_multiplexed_processes_are_scaled(self):
        rows = [row for row in self.rows("report", "--per-comm", "-e", "i*")
                if row["scope"] == "alone" and row["kind"] == "event"]
        self.assertEqual([row["status"] for row in rows], ["scaled"] * 10)
        for row in rows:
            self.assertAlmostEqual(int(row["value"]) / loop_instructions(29), 1, delta=0.03)

    @in_guest(f"""cp /bin/loop busy
        perftape record -I 20 -a --per-process -e {TEN} -- sh -c '
            ./busy $(seq 9) & faults 300 300; wait'""")
    def test_a_multiplexed_process_never_gets_its_neighbours_counts(self):
        rows = [row for row in self.rows("report", "--per-comm", "-e", "i*")
                if row["scope"] == "faults" and row["kind"] == "event"]
        self.assertEqual(len(rows), 10)
        # A millisecond of the loop would be a million instructions.
        self.assertLess(max(int(row["raw"] or 0) for row in rows), 500_000)

    @in_guest("".join(f"perftape {words} >got.{n} || true\n"
                      for n, (words, _) in enumerate(golden_cases())))
    def test_golden_files_read_the_same(self):
        cases = list(golden_cases())
        if not cases:
            self.skipTest("there are no golden files")
        for n, (words, expected) in enumerate(cases):
            with self.subTest(words):
                old, new = (list(csv.reader(path.read_text().splitlines(keepends=True)))
                            for path in (GOLDEN / expected, self.dir / f"got.{n}"))
                # Columns may have been added at the end.
                self.assertEqual([row[:len(old[0])] for row in new], old, self.text("err"))
