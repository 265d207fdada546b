"""Reading perf stat output. Every expected value is worked out by hand from the text beside it."""

import csv
import gzip
import os
import shutil
import subprocess
from decimal import Decimal

from harness import Case, sample_data

TITLE = " Performance counter stats for './job':\n\n"
FOOTER = "\n       2.000000000 seconds time elapsed\n"


class Reading(Case):
    def read(self, text, *words, **options):
        (self.dir / "in").write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.rows("report", "in", *words, **options)

    def events(self, text, *words, keys=("name", "value"), **options):
        rows = self.read(text, *words, **options)
        return [tuple(row[key] for key in keys) for row in rows if row["kind"] == "event"]

    def complaint(self, text, *words, status):
        self.read(text, *words, status=status)
        return self.perftape("report", "in", *words, status=status).stderr


class Layouts(Reading):
    def test_text_of_2_6(self):
        text = TITLE + (
            "     288.908743  task-clock-msecs   #      0.444 CPUs \n"
            "    715,288,186 cycles     #   2475.827 M/sec  (scaled from 49.77%)\n"
            "  <not counted>  cache-misses\n"
            "             17  raw 0x1a8\n"
            "         12,000 branches   #   1.0 M/sec  [50.00%]\n"
            "\n    0.650000000  seconds time elapsed\n")
        self.assertEqual(self.events(text, keys=("name", "value", "unit", "status", "end")), [
            ("task-clock", "288.908743", "msec", "measured", "0.65"),
            ("cycles", "715288186", "", "scaled", "0.65"),
            ("cache-misses", "", "", "not-counted", "0.65"),
            ("raw 0x1a8", "17", "", "measured", "0.65"),
            ("branches", "12000", "", "scaled", "0.65")])

    def test_clocks_are_in_msec(self):
        for line in ("1500.250000,task-clock", "1500.250000,,task-clock (msec)",
                     "1500250000,,task-clock,1500250000,100.00,,", "1500.25,msec,task-clock",
                     "     1,500,250,000      task-clock      #  1.0 CPUs utilized",
                     '{"counter-value" : "1500250000.000000", "event" : "task-clock"}'):
            with self.subTest(line):
                self.assertEqual(self.events(line + "\n", keys=("name", "value", "unit")),
                                 [("task-clock", "1500.25", "msec")])

    def test_any_separator(self):
        rows = [["     1.000000000", "CPU1", "2.50", "Joules", "power/energy-pkg/", "9", "50.00"],
                ["     1.000000000", "CPU1", "<not counted>", "", "cs", "0", "0.00", "", ""],
                ["     1.000000000", "CPU1", "123", "", "cycles:u", "900", "100.00", "1.5", "GHz"]]
        for separator in (",", ";", "\t", "|", " ", ":", "::", " ; ", ", ", "#", "@@@", "XX", "_"):
            for first in (0, 1, 2):
                with self.subTest(separator=separator, first=first):
                    text = "".join(separator.join(row[first:]) + "\n" for row in rows)
                    self.assertEqual(self.events(text), [
                        ("power/energy-pkg/", "2.5"), ("cs", ""), ("cycles:u", "123")])

    def test_every_scope_in_every_layout(self):
        for option, key, label, cpus in (
                ("-A", "cpu", "CPU3", ""), ("--per-core", "core", "S1-D0-C2", "2"),
                ("--per-core", "core", "S1-C2", "2"), ("--per-core", "core", "S1-D0-C2", ""),
                ("--per-die", "die", "S1-D1", "8"), ("--per-socket", "socket", "S1", "16"),
                ("--per-cluster", "cluster", "S1-D0-CLS36", "4"),
                ("--per-cache", "cache", "S1-D0-L3-ID8", "8"),
                ("--per-cache=L2", "cache", "S1-D0-L2-ID8", "2"),
                ("--per-node", "node", "N1", "16"), ("--per-thread", "thread", "a b,1-c-77", "")):
            for time in ("", "1.500000000"):
                columns = [column for column in (time, label, cpus) if column]
                members = [f'"interval" : {time}'] * bool(time)
                members += [f'"{key}" : "{label.replace("CPU", "")}"']
                members += [f'"aggregate-number" : {cpus}'] * bool(cpus)
                for line in (",".join(columns) + ",4321,,cycles,10,100.00,,",
                             "   ".join(columns) + "        4,321      cycles     # 1.0 GHz",
                             "{" + ", ".join(members) + ', "counter-value" : "4321.000000", '
                             '"unit" : "", "event" : "cycles"}'):
                    with self.subTest(line):
                        self.assertEqual(self.events(line + "\n", option, keys=("scope", "value")),
                                         [(label, "4321")])

    def test_metric_lines_of_csv_are_no_damage(self):
        metrics = (",,,,,0.20,stalled cycles per insn", ",,0.20,stalled cycles per insn",
                   ",225849327050,100.00,,,,TopdownL1", ",225849327050,100,00,,,,TopdownL1",
                   ",648266,57.00,,,24.0,%  tma_frontend_bound",
                   ",1.20%,648266,100.00,,,,TopdownL1 (cpu_atom)", ",1,20%,648266,100,00,,,,Group")
        for time in ("", "     1.001000000,"):
            for scope in ("", "CPU0,", "S0-D0-C0,2,", "S0-D0-C0,", "S0-D0-L3-ID0,8,", "a-1,"):
                for metric in metrics:
                    lines = ("5,,cs,9,100.00,,", metric, "7,,faults,9,100.00,,")
                    text = "".join(f"{time}{scope}{line}\n" for line in lines)
                    with self.subTest(text):
                        self.assertEqual(self.events(text, keys=("value", "status")),
                                         [("5", "measured"), ("7", "measured")])

    def test_coarser_scopes_add_up_and_finer_ones_are_refused(self):
        text = "S0-D0-L3-ID0,4,10,,cs,1,100.00\nS0-D0-L3-ID1,4,20,,cs,1,100.00\n"
        self.assertEqual(self.events(text, "--per-socket"), [("cs", "30")])
        self.assertIn("no rows by CPU", self.complaint(text, "-A", status=2))

    def test_cgroups(self):
        for text in ("5,,cpu/a=1,b=2/,web,1.00%,9,100.00\n7,,cpu/a=1,b=2/,123,1.00%,0,100.00\n",
                     TITLE + "        5      cpu/a=1,b=2/     web\n"
                     "        7      cpu/a=1,b=2/     123    # 1.0 K/sec\n"):
            self.assertEqual(self.events(text, "--per-cgroup", keys=("scope", "name", "value")),
                             [("web", "cpu/a=1,b=2/", "5"), ("123", "cpu/a=1,b=2/", "7")])

    def test_unsupported_on_some_cpus_takes_nothing_away(self):
        text = ("CPU0,8,,cpu_core/cycles/,5,100.00\nCPU1,<not supported>,,cpu_core/cycles/,0,100.00"
                "\nCPU0,<not supported>,,slots,0,100.00\n")
        self.assertEqual(self.events(text, keys=("value", "status")),
                         [("8", "measured"), ("", "not-supported")])

    def test_not_counted_is_not_zero(self):
        text = "1.000000000,5,,cs,9,100.00\n2.000000000,<not counted>,,cs,0,0.00\n"
        keys = ("value", "status")
        self.assertEqual(self.events(text, "--intervals", keys=keys),
                         [("5", "measured"), ("", "not-counted")])
        self.assertEqual(self.events(text, keys=keys), [("5", "partial")])

    def test_sleep_takes_nothing_from_a_sum(self):
        json = ('{{"interval" : {}.0, "counter-value" : "{}", "event" : "cs", '
                '"event-runtime" : {}, "pcnt-running" : 100.00}}\n')
        for row, status in (("{}.000000000,{},,cs,{},100.00\n", "measured"), (json, "measured"),
                            ("   {}.000000000   {:>15}      cs\n", "measured"),
                            ("{}.000000000,CPU0,{},,cs,web,{},100.00\n", "measured"),
                            ("{}.000000000,CPU0,{},,cs,{},100.00\n", "partial"),
                            ("{}.000000000,S0,2,{},,cs,{},100.00\n", "partial"),
                            ("{}.000000000,{},,cs,7,100.00\n", "partial"),
                            ("{}.000000000,{},cs\n", "partial")):
            text = row.format(1, 5, 9) + row.format(2, "<not counted>", 0) + row.format(3, 6, 9)
            with self.subTest(row):
                self.assertEqual(self.events(text, keys=("value", "status")), [("11", status)])
                self.assertEqual(self.events(text, "--intervals", keys=("value", "status"))[1],
                                 ("", "not-counted"))
        starved = "  1.000000000      5      cs  [50.00%]\n  2.000000000  <not counted>      cs\n"
        self.assertEqual(self.events(starved, keys=("value", "status")), [("5", "partial")])

    def test_all_64_bits_are_exact(self):
        for line in ("18446744073709551615,,cs,1,100.00",
                     '{"counter-value" : "18446744073709551615.000000", "event" : "cs"}'):
            self.assertEqual(self.events(line + "\n"), [("cs", str(2**64 - 1))])

    def test_json_as_jq_leaves_it(self):
        one = '{\n  "counter-value": "%d.000000",\n  "event": "%s"\n}'
        objects = [one % (1, "cs"), one % (2, "cycles")]
        for text in ("\n".join(objects), "[" + ",".join(objects).replace("\n", "") + "]"):
            self.assertEqual(self.events(text + "\n"), [("cs", "1"), ("cycles", "2")])

    def test_length_comes_from_duration_time(self):
        for unit in "ns", "":
            text = f"2500000000,{unit},duration_time,2500000000,100.00\n4,,cs,9,100.00\n"
            self.assertEqual(self.row(self.read(text), name="cs")["end"], "2.5")


class Locales(Reading):
    def test_grouping(self):
        for number in ("12,345,678.25", "12.345.678,25", "12'345'678.25", "12\u2019345\u2019678.25",
                       "12\u202f345\u202f678,25", "12\u00a0345\u00a0678,25", "12 345 678,25",
                       "1,23,45,678.25", "12345678,25", "12\u066c345\u066c678\u066b25"):
            with self.subTest(number):
                self.assertEqual(self.events(f"{TITLE}  {number} msec task-clock\n"),
                                 [("task-clock", "12345678.25")])

    def test_a_later_line_decides_even_in_a_pipe(self):
        row = TITLE + "        52.104 Joules power/energy-pkg/\n"
        for footer, value in ((FOOTER, "52.104"), (FOOTER.replace(".", ","), "52104")):
            self.assertEqual(self.events(row + footer), [("power/energy-pkg/", value)])
            self.assertEqual(self.rows("report", "-", input=row + footer)[0]["value"], value)

    def test_each_run_has_its_own_locale(self):
        text = (TITLE + "     1,500      cs\n" + FOOTER +
                TITLE + "     2.500      cs\n" + FOOTER.replace(".", ","))
        self.assertEqual(self.events(text, "--per-run"), [("cs", "1500"), ("cs", "2500")])

    def test_ambiguity_is_never_silent(self):
        text = TITLE + "        52.104 msec task-clock\n"
        self.assertRegex(self.complaint(text, status=2), "line 3: 52.104 .*--decimal-mark")
        self.assertEqual(self.events(text, "--decimal-mark", "point")[0][1], "52.104")
        self.assertEqual(self.events(text, "--decimal-mark", "comma")[0][1], "52104")
        text = TITLE + "        52.104      cycles\n"
        self.assertIn("--decimal-mark", self.complaint(text, status=0))
        self.assertEqual(self.events(text), [("cycles", "52104")])

    def test_decimal_comma_in_every_column(self):
        text = "S0,2,12,50,msec,task-clock,4,00%,12500000,50,25,1,CPUs utilized\n"
        self.assertEqual(self.events(text, keys=("value", "running", "status")),
                         [("12.5", "12500000", "scaled")])


class Runs(Reading):
    def test_appended_totals_are_runs(self):
        text = "".join(f"{n},,cycles,9,100.00\n{n + 1},,cs,9,100.00\n" for n in (10, 20, 30))
        self.assertEqual(self.events(text, keys=("name", "value", "runs", "stddev")),
                         [("cycles", "20", "3", "10"), ("cs", "21", "3", "10")])

    def test_damage_does_not_join_runs(self):
        text = "".join(f"{n},,cycles,9,100.00\n{m},,cs,9,100.00\n" for n, m in ("12", "3?", "56"))
        self.assertEqual(self.events(text, "--per-run", keys=("run", "value"), status=3),
                         [("1", "1"), ("1", "2"), ("2", "3"), ("3", "5"), ("3", "6")])

    def test_an_event_listed_twice_is_two_events(self):
        for text in ("10,,cycles,9,100.00\n5,,cs,9,100.00\n11,,cycles,9,100.00\n",
                     "# started on Mon Jan  5 10:00:00 2026\n\n10,,cycles\n11,,cycles\n",
                     "1.000000000,10,,cycles\n1.000000000,11,,cycles\n"):
            self.assertEqual(self.events(text, "-ecycles"), [("cycles", "10"), ("cycles", "11")])

    def test_time_starting_again(self):
        text = "1.000000000,1,,cs\n2.000000000,2,,cs\n1.000000000,4,,cs\n2.000000000,8,,cs\n"
        self.assertEqual(self.events(text, "--per-run"), [("cs", "3"), ("cs", "12")])

    def test_repeats_keep_their_spread(self):
        text = (" Performance counter stats for './job' (4 runs):\n\n"
                "     1,000      instructions  #  1.25  insn per cycle\n"
                "                              #  0.20  stalled cycles per insn  ( +-  1.00% )"
                "  (50.00%)\n\n    0.500 +- 0.005 seconds time elapsed  ( +-  1.00% )\n")
        self.assertEqual(self.events(text, keys=("value", "runs", "stddev", "status")),
                         [("1000", "4", "20", "scaled")])

    def test_perf_keeps_no_spread_in_a_scope(self):
        title = " Performance counter stats for 'system wide' (4 runs):\n\n"
        footer = "\n    0.500 +- 0.005 seconds time elapsed  ( +-  1.00% )\n"
        for scope, words, stddev in (("", (), "0"), ("CPU0", ("-A",), "")):
            self.assertEqual(self.events(f"{title}{scope}       100      cs\n{footer}", *words,
                                         keys=("runs", "stddev")), [("4", stddev)])

    def test_summary_is_not_a_second_run(self):
        intervals = "1.000000000,10,,cs,9,100.00\n2.000000000,20,,cs,9,100.00\n"
        for summary in ("  summary,30,,cs,18,100.00\n", "30,,cs,18,100.00\n"):
            self.assertEqual(self.events(intervals + summary, "--per-run"), [("cs", "30")])
        self.assertEqual(self.events(intervals + "7,,cs,9,100.00\n", "--per-run"),
                         [("cs", "30"), ("cs", "7")])

    def test_the_tail_of_a_log_does_not_start_at_zero(self):
        text = "".join(f"{second}.000000000,10,,cs,9,100.00\n" for second in (500, 501, 502))
        self.assertEqual(self.events(text, keys=("value", "start", "end")), [("30", "499", "502")])
        self.assertIn("missing", self.complaint(text, status=0))


class Mess(Reading):
    CLEAN = TITLE + "         1,234      cycles    # 1.0 GHz\n            56      cs\n" + FOOTER

    def test_what_surrounds_perf_changes_nothing(self):
        def each(prefix):
            return "".join(prefix + line for line in self.CLEAN.splitlines(True))

        noise = "$ perf stat ./job\n1024 rows\n   12 total\n1,000 cycles\n3,4,5\n7,,x\n{\n"
        for name, text in dict(
                crlf=self.CLEAN.replace("\n", "\r\n"), cr=self.CLEAN.replace("\n", "\r"),
                mark="\ufeff" + self.CLEAN, blank=self.CLEAN.replace("\n", "\n\n"),
                mail=each("> > "), ci=each("2026-01-05T10:00:00.1234567Z "),
                log=each("[10:00:01] job: "), colour=self.CLEAN.replace("1.0", "\x1b[31m1.0\x1b[m"),
                web=self.CLEAN.replace("  ", " \u00a0"),
                remark=self.CLEAN.replace(" cs", " cs      <-- far too many"),
                uptime="".join(f"[{97 + n:4}.5] job[{7 + n}]: {line}"
                               for n, line in enumerate(self.CLEAN.splitlines(True))),
                flush="\n".join(" ".join(line.split()) for line in self.CLEAN.split("\n")),
                noise=noise + self.CLEAN + noise, binary="\0\1\2\n" + self.CLEAN,
                within=self.CLEAN.replace("GHz\n", "GHz\n1024 rows\n5 cycles completed\n"),
                long="x" * 200000 + "\n" + self.CLEAN).items():
            with self.subTest(name):
                self.assertEqual(self.events(text, keys=("name", "value", "end", "runs")),
                                 [("cycles", "1234", "2", ""), ("cs", "56", "2", "")])

    def test_an_unreadable_counter_is_damage(self):
        text = "1.000000000,CPU0,5,,cs,9,100.00\r\n1.000000000,CPU1,%s,,cs,9,100.00\r\n" \
               "2.000000000,CPU0,6,,cs,9,100.00\r\n2.000000000,CPU1,7,,cs,9,100.00\r\n"
        for value in ("1x2", "-4", "", "1.2E+09", "9" * 20):
            with self.subTest(value):
                self.assertIn("line 2 ", self.complaint(text % value, status=3))
                self.assertEqual(self.events(text % value, keys=("value", "status"), status=3),
                                 [("18", "partial")])
        for value in ("5?6", "12,34", "1,23,4"):
            self.assertIn("line 4 ", self.complaint(self.CLEAN.replace("56", value), status=3))
        self.assertIn("line 2 ", self.complaint(
            '{"counter-value" : "1", "event" : "cs"}\n{"counter-value" : "2", "ev\n', status=3))

    def test_no_counter_is_dropped_in_silence(self):
        self.assertIn("line 4 ", self.complaint(
            self.CLEAN.replace(" cs", " cs      far 2 many"), status=3))
        self.assertIn("line 1 ", self.complaint("1,5,,cs,9,100.00\n2,6,,cs,9,100.00\n", status=2))
        threads = "a-1,5,,cs,9,100.00\n-2,6,,cs,9,100.00\n"
        self.assertEqual(self.events(threads, keys=("value", "status"), status=3),
                         [("5", "partial")])

    def test_a_word_does_not_shift_the_columns(self):
        for row in ("S0,2,{},,cs,9,100.00\n", "S0-D0-C0,2,{},msec,cpu-clock,9,100.00\n",
                    "  1.000000000 S0-D0-C0    2     {}      cs\n"):
            self.assertIn("line 2 ", self.complaint(row.format(1) + row.format("NaN"), status=3))

    def test_intervals_amid_a_program_that_talks(self):
        for row in ("     {}.000000000,10,,cs,9,100.00\n", "     {}.000000000       10      cs\n"):
            text = ("0.123456789,1,2\n" + row.format(1) + "1700000000.123456789 42 requests\n"
                    "1.500000000 3 items\nstep 7..." + row.format(2) + row.format(3))
            self.assertEqual(self.events(text, keys=("value", "runs", "status")),
                             [("30", "", "measured")])

    def test_a_cut_never_gives_a_wrong_count(self):
        for layout in ("{}.000000000,{},,{},1000,100.00,,\n", "  {}.000000000   {:10,}      {}  \n",
                       '{{"interval" : {}.0, "counter-value" : "{}.000000", "event" : "{}"}}\n'):
            whole = "".join(layout.format(second, 100, name) for second, name in
                            ((1, "cycles:u"), (1, "cs"), (2, "cs")))
            last = layout.format(2, 2345, "cycles:u")
            for size in range(0, len(last), 2):
                with self.subTest(last[:size]):
                    found = self.events(whole + last[:size], keys=("name", "value", "status"))
                    self.assertEqual(found[1:], [("cs", "200", "measured")])
                    self.assertIn(found[0][1:], [("100", "partial"), ("2445", "measured")])
        for stump in ("2,,cyc", "2,,cycles:", "2,,cpu/a=1,b=2/,1"):
            self.assertIn("line 2 is cut", self.complaint("1,,cs,9,100.00\n" + stump, status=0))

    def test_a_missing_final_line_end_loses_nothing(self):
        for text in ("5,,cs,9,100.00,,", "5,,cs", TITLE + "      5      cs"):
            self.assertEqual(self.events(text), [("cs", "5")])

    def test_limits(self):
        text = "1,,cs,9,100.00\n2,,cycles,9,100.00,," + "x" * 70000 + "\n3,,faults,9,100.00\n"
        self.assertIn("line 2 is longer than 65536", self.complaint(text, status=3))
        self.assertEqual(self.events(text, status=3), [("cs", "1"), ("faults", "3")])

    def test_other_files_are_named(self):
        for content, words in ((b"", "is empty"), (b"name,age\nx,3\n4 cats\n", "has no counters"),
                               (gzip.compress(b"1,,cs\n"), "gzip"), (b"\0\1\2" * 99, "binary data"),
                               ("1,,cs\n".encode("utf-16"), "UTF-16"), (b"\x7fELF", "a program")):
            self.assertIn(words, self.complaint(content, status=2))

    def test_a_recording_whose_start_is_text_is_still_a_recording(self):
        snapshots = "".join(f"snap {n} {n}\nflush\n" for n in range(1, 4))
        content = self.tape("event cs\ngrid\n" + snapshots).read_bytes()
        self.assertEqual(self.events(b"x" * 12 + content[12:], status=3)[0][0], "cs")


class Samples(Case):
    def test_expected_totals(self):
        for folder in "layouts", "quirks":
            table = sample_data(f"perf-stat/{folder}/expected.tsv")
            reports = {}
            for want in csv.DictReader(table.read_text().splitlines(), delimiter="\t"):
                with self.subTest(**want):
                    if want["file"] not in reports:
                        reports[want["file"]] = self.rows("report", table.parent / want["file"])
                    row = self.row(reports[want["file"]], kind="event", name=want["event"])
                    if want["total"].startswith("not-"):
                        self.assertEqual((row["value"], row["status"]), ("", want["total"]))
                    else:
                        # perf rounded each of at most 12 rows to two places.
                        slack = Decimal("0.06") if "." in want["total"] else 0
                        self.assertLessEqual(abs(Decimal(row["value"]) - Decimal(want["total"])),
                                             slack)

    def test_real_captures_add_up(self):
        for name, separator, column in (("hperf-icelake-percpu-tab.tsv", "\t", 2),
                                        ("hperf-arm-percpu.csv", ",", 2),
                                        ("cmpe202-10ms-ipc.csv", ",", 1)):
            path = sample_data("perf-stat/real") / name
            sums = {}
            for line in path.read_text().splitlines():
                fields = line.split(separator)[column:]
                if fields and fields[0][:1].isdigit():
                    sums[fields[2]] = sums.get(fields[2], 0) + Decimal(fields[0])
            rows = [row for row in self.rows("report", path) if row["kind"] == "event"]
            self.assertEqual({row["name"]: Decimal(row["value"]) for row in rows}, sums)

    def test_converted_files_give_the_same_rows(self):
        paths = [path for path in sample_data("perf-stat").glob("*/*") if path.stem != "expected"]
        self.assertTrue(paths)
        for path in paths:
            self.perftape("convert", path, "-o", "out")
            for words in ((), ("--intervals",)):
                with self.subTest(path=path.name, words=words):
                    self.assertEqual(self.perftape("report", "--format=csv", path, *words).stdout,
                                     self.perftape("report", "--format=csv", "out", *words).stdout)


class InstalledPerf(Reading):
    def test_each_layout_gives_the_count_that_perf_printed(self):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        for words in ([], ["-x,"], ["-j"], ["-r2"], ["-r2", "-x;"], ["-I10", "--summary"]):
            done = subprocess.run(["perf", "stat", "-e", "page-faults", *words, "true"], text=True,
                                  capture_output=True, env={**os.environ, "LC_ALL": "C"})
            if done.returncode or "<not" in done.stderr and not words:
                self.skipTest("perf cannot count here")
            with self.subTest(done.stderr):
                ((value,),) = self.events(done.stderr, "--per-run", keys=("value",))
                self.assertRegex(done.stderr, rf"\b{value}[0.]*\W+(unit\W+event\W+)?page-faults")
