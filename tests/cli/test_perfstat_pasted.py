"""perf's output as people paste it: amid other text, wrapped, marked up, or saved again."""

import textwrap

from harness import sample_data
from test_perfstat import FOOTER, TITLE, Reading

CYCLES = "     7,000,000      cycles\n"
FAULTS = "         5,210      page-faults\n"
HEADING = "#           time             counts unit events\n"
NOISY = """\
 Performance counter stats for './job --with a rather long list of its own arguments' (4 runs):

     7,000,000      cycles                    #    3.027 GHz        ( +-  9.00% )  (41.20%)
     9,000,000      instructions              #    1.29  insn per cycle
                                              #    0.20  stalled cycles per insn  ( +-  1.00% )\
  (58.80%)
        50,000      L1-dcache-load-misses     #    0.17% of all L1-dcache hits ( +- 10.00% )\
  (20.00%)
           800      page-faults                                     ( +-  5.00% )

       2.31200 +- 0.00700 seconds time elapsed  ( +-  0.30% )
"""
# The standard deviation is the mean times the spread times the root of 4.
NOISY_ROWS = [("7000000", "scaled", "1260000"), ("9000000", "scaled", "180000"),
              ("50000", "scaled", "10000"), ("800", "measured", "80")]
NOISE = ("value", "status", "stddev")


def interval(second, count=1000):
    return f"{second:16.9f} {count:18,}      cycles\n"


class SomebodysText(Reading):
    LINES = ("used : 41000000, capacity : 820000000, used_share : 0.050000",
             "~/src % sudo perf stat -r 5 -a -e cycles:u,instructions:u ./run.sh",
             "$ perf stat -x, -e cycles,instructions -I 1000", "name,value,cycles,unit",
             "BM_sort/1024          1234 ns         1233 ns       567890",
             "          144110 ops/sec", "Copied 12 of 20 (60.00%)", "real\t0m1.002s",
             "That is 300 cycles more than before, for 5 branches.",
             "cycles: 1293076 273429 273429", "| cycles | 1421498 | 1409937 | -0.81% |",
             "min:    21640 cycles,    66443 instructions,    1 branch mis.",
             "    12.50%  job  libc.so.6  [.] memcpy", "# 5 cycles were saved")

    def test_it_changes_nothing_wherever_it_stands(self):
        metric = CYCLES[:-1] + "     #  1.0 GHz\n"
        for parts in ((TITLE, metric, FAULTS, FOOTER), (interval(1), interval(2), interval(3)),
                      ("1.000000000,5,,cycles,9,100.00\n", "2.000000000,6,,cycles,9,100.00\n")):
            clean = self.read("".join(parts))
            for at in range(len(parts) + 1):
                for lines in (self.LINES, self.LINES[::-1], self.LINES[4:], self.LINES[6:]):
                    text = "".join((*parts[:at], "\n".join(lines), "\n", *parts[at:]))
                    with self.subTest(text):
                        self.assertEqual(self.read(text), clean)
                        self.assertEqual(self.perftape("report", "in").stderr, "")

    def test_by_itself_it_has_no_counters(self):
        for text in ("\n".join(self.LINES), "  07\t\tx = next(x);\n  08\t\tif (x < 0);",
                     "  12      std::max_element(v)\n  13      item_count",
                     "          1234567890  instructions retired",
                     "  12      cycles = rdtsc();\n  13      total_time += 2;",
                     'It prints "Performance counter stats for" about\n10 times'):
            with self.subTest(text):
                self.assertIn("has no counters: expected", self.complaint(text + "\n", status=2))

    def test_it_is_not_added_to_a_table_that_has_no_end(self):
        for text in ("So we save\n2,000,000 cycles\n", "Throughput\n100\n",
                     "\nResults\n       1000      iterations\n        250      ops_per_sec\n"):
            with self.subTest(text):
                self.assertEqual(self.events(TITLE + CYCLES[:-1] + "  # 1.0 GHz\n" + text),
                                 [("cycles", "7000000")])

    def test_a_program_may_print_nanoseconds(self):
        text = interval(1) + "0.123456789 seconds\n" + interval(2)
        self.assertEqual(self.events(text, keys=("value", "status")), [("2000", "measured")])

    def test_other_outputs_are_named(self):
        for text, words in (
                (TITLE + "   GHz      insn per cycle    branch-misses of all branches\n"
                 "    0.5        1.20       2.1%\n" + FOOTER, "metrics, not counts"),
                (TITLE + "  TopdownL1    #   53.4 %  tma_retiring\n" + FOOTER, "metrics, not"),
                (" time,GHz,insn per cycle,\n 1.001000000,0.5,1.20,\n", "metrics, not counts"),
                ("FE    Frontend_Bound     % Slots     20.1   [ 50.0%]\n", "toplev"),
                ('"42";"cpu-cycles";"1.4";"GHz"\n"Total test time";"2";"seconds"\n', "simpleperf"),
                ("a,70,75,42,cpu-cycles,1.4,GHz\nTotal test time,2,seconds,,,,\n", "simpleperf"),
                ("# Overhead  Command\n    12.50%  job\n", "perf report")):
            with self.subTest(text):
                self.assertIn(words, self.complaint(text, status=2))


class Rows(Reading):
    def test_margins(self):
        for margin in "|", "| ", " * ", "// ", ">> ", "> \t":
            text = f"{margin}21.400.300      branches   # 1,5 M/sec\n{margin}     5      cs\n"
            self.assertEqual(self.events(text), [("branches", "21400300"), ("cs", "5")])

    def test_a_remark_keeps_the_spread_and_the_share(self):
        for remark in " -- went up", " <== (12.50%)", " worse by 5 (10.00%)", " // !", " \u2584":
            text = NOISY.replace("%)\n", "%)" + remark + "\n").replace(" )\n", " )" + remark + "\n")
            with self.subTest(remark):
                self.assertEqual(self.events(text, keys=NOISE)[:3], NOISY_ROWS[:3])
        for remark in "  <-- down (12.50%)", "   (+12%)", "  # 1.0 (-22.72%) GHz":
            self.assertEqual(self.events(TITLE + CYCLES[:-1] + remark + "\n", keys=("status",)),
                             [("measured",)])

    def test_a_remark_may_come_before_the_percentages(self):
        for rest in ("   went up a lot  ( +-  9.00% )  (41.20%)", "  ( +/- 9.00% )  (41.20%)",
                     "  ( +-  9.00% )  <-- this is\nbad  (41.20%)",
                     "  # 3.0 GHz   (112.50%)  ( +-  9.00% )  (41.20%)"):
            with self.subTest(rest):
                text = TITLE.replace(":", " (4 runs):") + CYCLES[:-1] + rest + "\n"
                self.assertEqual(self.events(text, keys=NOISE), NOISY_ROWS[:1])

    def test_a_word_outside_the_column_of_cgroups_gets_a_warning(self):
        self.assertIn("'before' is read as a cgroup",
                      self.complaint(CYCLES[:-1] + "   before\n", status=0))
        for width in 25, 32:
            self.assertEqual(self.complaint(f"{7:18}      {'cycles':{width}} web\n", status=0), "")

    def test_a_row_that_ends_in_a_hash_does_not_take_the_next(self):
        self.assertEqual(self.events(TITLE + CYCLES[:-1] + "   #\n" + FAULTS),
                         [("cycles", "7000000"), ("page-faults", "5210")])

    def test_a_first_row_needs_no_title_and_no_known_event(self):
        self.assertEqual(self.events(f"{9:18}      uops\n{7:18}      cycles\n"),
                         [("uops", "9"), ("cycles", "7")])

    def test_a_label_parts_two_tables(self):
        row = CYCLES[:-1] + "  # 1.0 GHz\n"
        for label in "After:\n", "\nWith the patch\n":
            text = TITLE + row + label + row.replace("7", "5")
            self.assertEqual(self.events(text, "--per-run", keys=("run", "value")),
                             [("1", "7000000"), ("2", "5000000")])

    def test_digits_grouped_in_fours(self):
        for value in "1,0251", "4384,1610", "1,0622,7381":
            self.assertEqual(self.events(f"{TITLE}{value:>18}      cycles\n{FOOTER}"),
                             [("cycles", value.replace(",", ""))])
        text = f"{TITLE}    312,4012 msec task-clock   # 0,99 CPUs utilized\n"
        self.assertEqual(self.events(text), [("task-clock", "312.4012")])

    def test_a_mail_may_wrap_anywhere_after_the_event(self):
        for width in range(44, 108, 3):
            lines = [piece for line in NOISY.splitlines()
                     for piece in textwrap.wrap(line, width, break_on_hyphens=False) or [""]]
            for quote in "", "> ":
                text = "".join(f"{quote}{line}\n" for line in lines)
                with self.subTest(text):
                    self.assertEqual(self.events(text, keys=NOISE), NOISY_ROWS)

    def test_a_row_broken_in_a_percentage_is_damage(self):
        for stump in "( +-  9.", "( +-  9.00", "( +-  9.00% )  (41", "(41.20%":
            text = f"{TITLE}{CYCLES[:-1]}   # 3.0 GHz   {stump}\n{FAULTS}"
            self.assertIn("line 3 breaks off", self.complaint(text, status=3))

    def test_what_was_done_to_a_row_is_named(self):
        for row, words in (
                (f"<pre>{CYCLES}", "HTML"), ("  &lt;not counted&gt;      cycles\n", "HTML"),
                ("     7,000,000      <b>cycles</b>\n", "HTML"), ("-" + CYCLES, "diff"),
                ("   **7,000,000      cycles**\n", "Markdown"),
                ("     7,000,000      L1-dcache-\nloads   (41.20%)\n", "breaks off"),
                ("    312.40 msec\ntask-clock   # 0.99 CPUs utilized\n", "no event"),
                ("       ?      cycles   # 1.0 GHz\n", "cannot be read"),
                ("     7,000,000      cycles  # 1.0 GHz  =\n     (41.20%)\n", "quoted-printable"),
                ("     7,000,000      cycles   |   5,000,000      cycles\n", "several rows"),
                ("  7,000,000 cycles # 1.0 GHz 9,000 branches # 2.0 K/sec\n", "several rows"),
                ("          1.47 MiB\nuncore_imc/data_read/\n", "no event")):
            for text in TITLE + row + FAULTS, TITLE + FAULTS + row:
                with self.subTest(text):
                    self.assertRegex(self.complaint(text, status=3), rf"line [34] [^:]*{words}")
        self.assertIn("diff", self.complaint("-" + interval(1) + "+" + interval(1), status=3))
        self.assertIn("several rows", self.complaint(
            " ".join((TITLE + CYCLES + FOOTER).split()) + "\n", status=2))
        self.assertIn("comment", self.complaint("# 1,234  cycles   # 3.4 GHz\n", status=2))

    def test_a_stump_beside_rows_is_damage(self):
        csv = "5,,cs,9,100.00,,\n"
        for row, stump in ((csv, "3000,,instruc\n"), (csv, ",3000,,cycles,9,100.00\n"),
                           (csv, "3000,,cycles,1.00%,9?,50.00\n"),
                           (interval(1), interval(1).replace("00 ", "0? ", 1))):
            for text in row + stump, stump + row:
                with self.subTest(text):
                    self.assertIn("cannot be read", self.complaint(text, status=3))
        for text in (TITLE + CYCLES + "   20,000,\n", interval(1) + interval(2)[:36] + "\n",
                     "CPU0" + CYCLES + "CPU1     7,0\n", "1.0,5,,cs\n2.?,6,,faults\n",
                     interval(1) + interval(2)[:18] + "\n", interval(1) + interval(2)[32:],
                     HEADING + interval(1)[:32] + "?\n" + interval(2),
                     "     1.000000000,5,,cs\n     2.000000000,6\n",
                     interval(1) + "busy\n" + interval(2)[:-1] + "busy... 5 of 9\n"):
            with self.subTest(text):
                self.assertIn("line ", self.complaint(text, status=3))

    def test_a_broken_row_of_another_output_is_only_a_warning(self):
        text = TITLE + CYCLES + FOOTER + "\nThen:\n  5,0?0,000      cycles    # 1.0 GHz\n"
        self.assertIn("line 8 ", self.complaint(text, status=0))

    def test_one_late_interval_has_no_length(self):
        for text, end in (interval(47), ""), (interval(47) + interval(48), ""), (interval(1), "1"):
            self.assertEqual(self.events(text, keys=("end",)), [(end,)])
        self.assertIn("length", self.complaint(interval(47), status=0))

    def test_what_shows_that_one_interval_is_the_first(self):
        for row in ("{:16.9f} {:18.2f} msec cpu-clock   #    4.000 CPUs utilized\n",
                    "{:16.9f},{:.2f},msec,cpu-clock,9,100.00,4.000,CPUs utilized\n"):
            for second, msec, end in (60, 240000, "60"), (5, 4000, ""), (1.2, 400, ""):
                self.assertEqual(self.events(row.format(second, msec), keys=("end",)), [(end,)])
        for text, end in ((HEADING + interval(5), "5"), (HEADING + interval(26), ""),
                          (HEADING + "...\n" + interval(5), "")):
            self.assertEqual(self.events(text, keys=("end",)), [(end,)])

    def test_two_logs_of_one_interval_each(self):
        text = HEADING + interval(1.001, 8) + "After:\n" + HEADING + interval(1.002, 5)
        self.assertEqual(self.events(text, "--per-run"), [("cycles", "8"), ("cycles", "5")])

    def test_elapsed_time_alone(self):
        run = TITLE.replace(":", " (4 runs):") + "  {} +- 0.0100 seconds time elapsed\n"
        text = run.format("0.7500") + run.format("1.5000")
        self.assertEqual(self.events(text, "--per-run", keys=("value", "runs")),
                         [("750000000", "4"), ("1500000000", "4")])
        rows = self.rows("diff", "--base-run=1", "--new-run=2", "--fail-on", "duration_time=+5%",
                         "in", status=1)
        self.row(rows, name="duration_time", change_pct="100", verdict="up")

    def test_a_spreadsheet_saved_it(self):
        for row in ('"64803","","cycles","214050000000","50","",""', "64803;;cycles;2,1E+11;50;;",
                    "6.4803E+04,,cycles,2.14050E+11,50,1.5,GHz", "6.480300e+04,,cycles,9,5e+01,,",
                    '"64,803",,cycles,900,49.5,,'):
            with self.subTest(row):
                self.assertEqual(self.events(row + "\n", keys=("value", "status")),
                                 [("64803", "scaled")])
        self.assertEqual(self.events("3.00038E+03,msec,cpu-clock,9,100\n")[0][1], "3000.38")
        self.assertIn("spreadsheet", self.complaint("6.4803E+11,,cycles,900,100,,\n", status=2))


class Simpleperf(Reading):
    def test_text_and_csv(self):
        for text in ("Performance counter statistics:\n\n"
                     "     42,000  cpu-cycles   # 1.400000 GHz   (100%)\n"
                     "30.500000(ms)  task-clock   # 0.006 cpus used\n\n"
                     "Total test time: 5.000000 seconds.\n",
                     "Performance counter statistics,\n42000,cpu-cycles,1.400000,GHz,(100%),\n"
                     "30.500000(ms),task-clock,0.006000,cpus used,\n"
                     "Total test time,5.000000,seconds,\n"):
            self.assertEqual(self.events(text, keys=("name", "value", "unit", "status", "end")), [
                ("cpu-cycles", "42000", "", "measured", "5"),
                ("task-clock", "30.5", "msec", "measured", "5")])

    def test_threads_and_cpus(self):
        text = ("# thread_name  pid  tid  cpu   count  event_name   # count / runtime\n"
                "  pool 1       700  705  6    30,000  cpu-cycles   # 1.0 GHz\n"
                "  pool 1       700  705  2    10,000  cpu-cycles   # 1.0 GHz\n"
                "  main         700  700  2     5,000  cpu-cycles   # 1.0 GHz\n")
        for option, rows in (("-A", {"CPU2": "15000", "CPU6": "30000"}),
                             ("--per-thread", {"pool 1-705": "40000", "main-700": "5000"})):
            self.assertEqual(dict(self.events(text, option, keys=("scope", "value"))), rows)

    def test_a_garbled_row_is_damage(self):
        rows = "a,70,75,9?0,cpu-cycles,1.800000,GHz,\n", "b,70,79,300,cpu-cycles,1.500000,GHz,\n"
        for text in "".join(rows), "".join(rows[::-1]):
            self.assertEqual(self.events(text, keys=("value", "status"), status=3),
                             [("300", "partial")])

    def test_a_count_that_was_not_scaled_is_partial(self):
        text = "  42,000  cpu-cycles  # 1.400000 GHz  (50%)\nTotal test time: 5.000000 seconds.\n"
        for part in text, text[:text.index("Total")]:
            self.assertEqual(self.events(part, keys=("value", "status")), [("42000", "partial")])


class Samples(Reading):
    """The results are those that the folder's expected.tsv gives in words."""

    def test_counts(self):
        for name, event, want in (
                ("program-output-in-log.txt", "cycles", dict(value="7000000", status="measured")),
                ("prompt-in-log.txt", "cycles:u", dict(value="4000000")),
                ("one-late-interval.txt", "cpu-clock", dict(value="4001.25", end="")),
                ("bar-quoted-no-title.txt", "branches", dict(value="21400300200100")),
                ("null-run.txt", "duration_time", dict(end="0.742", runs="6")),
                ("spreadsheet-runtime.csv", "page-faults", dict(value="5210", status="measured")),
                ("simpleperf.txt", "task-clock", dict(value="30", end="5")),
                ("simpleperf-per-core.txt", "cpu-cycles", dict(value="40000000")),
                ("simpleperf-per-thread.csv", "cpu-cycles", dict(value="12000000"))):
            with self.subTest(name):
                self.row(self.rows("report", sample_data("pasted/" + name)), name=event, **want)

    def test_messages(self):
        for name, status, words in (
                ("html-first-row.html", 3, "line 1 has HTML"), ("diff-block.md", 3, "two outputs"),
                ("quoted-printable.txt", 2, "still encoded"), ("toplev.csv", 2, "toplev"),
                ("spreadsheet-count.csv", 3, "spreadsheet"), ("topdown.txt", 2, "metrics, not"),
                ("numbered-listing.txt", 2, "no counters")):
            done = self.perftape("report", sample_data("pasted/" + name), status=status)
            self.assertIn(words, done.stderr)

    def test_comparisons(self):
        for name in "remark-after-row.txt", "wrapped-row.txt":
            self.perftape("diff", "--fail-on", "cycles=+5%", sample_data("pasted/remark-base.txt"),
                          sample_data("pasted/" + name), status=3)
        rows = self.rows("diff", "--base-run=1", "--new-run=2",
                         sample_data("pasted/before-after.txt"))
        self.row(rows, name="cycles", change_pct="-37.5")
