"""Made-up benchmarks: runs that belong to cases and rounds, in diff, report and the rest."""

import html

from harness import Case

# The same as in tests/unit/test_paired.c. The machine's speed varies far more than the cases do.
OLD = [100, 120, 90, 140, 110, 95, 130, 105]
NEW = [108, 127, 99, 149, 116, 104, 141, 111]


def run(case, number, round, count, seconds=1, **facts):
    facts = {"case": case, "case_number": number, "round": round, "exit_status": 0, **facts}
    return ("run\n" + "".join(f"fact {key} {value}\n" for key, value in facts.items())
            + f"event cs\nplace\ngrid\nsnap {seconds} {count}\n")


def benchmark(old=OLD, new=NEW, **facts):
    """The new case goes first in odd rounds."""
    return "".join("".join([run("old", 1, n, a, a, **facts),
                            run("new", 2, n, b, b, **facts)][::(-1) ** n])
                   for n, (a, b) in enumerate(zip(old, new), 1))


def work(case, number, round, ms, cycles, instructions):
    return (f"run\nfact case {case}\nfact case_number {number}\nfact round {round}\n"
            f"fact user_time_ns {ms * 10**6}\nfact system_time_ns 0\n"
            "event task-clock unit=msec\nevent cycles\nevent instructions\nplace\ngrid\n"
            f"snap {ms / 1000} {ms} {cycles} {instructions}\n")


class Comparing(Case):
    def cs(self, *words, **options):
        return self.row(self.rows("diff", *words, **options), name="cs")

    def assert_interval(self, row, low, high):
        self.assertAlmostEqual(float(row["ci_low_pct"]), low, places=5)
        self.assertAlmostEqual(float(row["ci_high_pct"]), high, places=5)

    def test_rounds_are_pairs(self):
        row = self.cs(self.tape(benchmark()))
        self.assertEqual(list(row)[-4:], ["note", "case", "base_median", "new_median"])
        self.assertEqual([row[key]
                          for key in ("case", "evidence", "verdict", "base_median", "new_median")],
                         ["new", "paired", "up", "107.5", "113.5"])
        self.assert_interval(row, 5.968905, 8.805890)

    def test_the_interval_allows_for_looking_unless_the_plan_was_kept(self):
        self.assert_interval(self.cs(self.tape(benchmark(planned_rounds=8))), 5.968905, 8.805890)
        for planned in 0, 20:
            self.assert_interval(self.cs(self.tape(benchmark(planned_rounds=planned))), 4.973752,
                                 10.198231)

    def test_it_comes_from_a_pipe_too(self):
        with open(self.tape(benchmark(gates="cs=+5%")), "rb") as file:
            self.assertEqual(self.cs("-", stdin=file, status=1)["new_runs"], "8")

    def test_a_round_that_lacks_a_case_is_left_out_and_named(self):
        file = self.tape(benchmark() + run("new", 2, 9, 1000))
        self.assertIn("left out 1 round", self.perftape("diff", file).stderr)
        self.assert_interval(self.cs(file), 5.968905, 8.805890)
        file = self.tape(run("old", 1, 1, 5) + run("new", 2, 2, 5))
        self.assertIn("in turn", self.perftape("diff", file, status=2).stderr)

    def test_joined_files_have_more_rounds(self):
        part = self.tape(benchmark()).read_bytes()
        (self.dir / "both").write_bytes(part + part)
        self.assertEqual(self.cs("both")["new_runs"], "16")

    def test_damage_keeps_a_gate_from_passing(self):
        data = bytearray(self.tape(benchmark(gates="cs=+50%")).read_bytes())
        self.perftape("diff", "perf.ptape")
        data[len(data) // 2] ^= 1
        (self.dir / "damaged").write_bytes(data)
        self.assertIn("cannot be judged", self.perftape("diff", "damaged", status=3).stdout)

    def test_the_summary(self):
        text = self.perftape("diff", self.tape(benchmark())).stdout
        self.assertIn("'new' is 1.07x slower than 'old' [1.06x, 1.09x].", text)
        self.assertRegex(text, r"old +111\.[23] s +17\.5 s +107\.5 s +90\.0 s +140\.0 s +8\n")
        text = self.perftape("diff", "--format", "markdown", self.tape(benchmark(NEW, OLD))).stdout
        self.assertRegex(text, r"^\W*new\W* is 1\\?.07x faster than ")
        text = self.perftape("diff", self.tape(benchmark(OLD, OLD[::-1]))).stdout
        self.assertIn("'new' is not surely faster or slower than 'old': 0% [", text)
        self.assertRegex(text, r"It would take about \d+ more rounds to make that 1.0%")

    def test_it_says_why(self):
        for counts, cause in [((120, 240, 120), "It runs more instructions: instructions +20.0%"),
                              ((120, 240, 100),
                               "Its instructions are slower: cycles per instruction +20.0%"),
                              ((120, 200, 100), "at a lower frequency: frequency -16.7%"),
                              ((80, 160, 80), "It runs fewer instructions")]:
            file = self.tape("".join(work("a", 1, n, 100 * n, 200 * n, 100 * n)
                                     + work("b", 2, n, *(count * n for count in counts))
                                     for n in range(10, 20)))
            self.assertIn(cause, self.perftape("diff", file).stdout)

    def test_without_a_pmu_it_tells_work_from_waiting(self):
        """The machine is busy, so a second of CPU time takes four."""
        for cpu, cause in (12, "It uses more CPU time: +20.0%"), (10, "It waits longer"):
            file = self.tape("".join(
                run("a", 1, n, 1, 40 * n, user_time_ns=10 * n * 10**9, system_time_ns=0)
                + run("b", 2, n, 1, 48 * n, user_time_ns=cpu * n * 10**9, system_time_ns=0)
                for n in range(10, 20)))
            self.assertIn(cause, self.perftape("diff", file).stdout)

    def test_the_context_names_disturbed_rounds(self):
        """Round 8 is slow by itself, and in round 9 stolen time did no harm."""
        slow = {3: (15, 1, 5), 5: (16, 7, 0), 6: (14, 4, 0), 8: (20, 2, 0), 9: (10, 1, 5)}

        def delayed(case, number, round, seconds, waited, stolen):
            return run(case, number, round, f"1 | {waited} {stolen}", seconds).replace(
                "grid\n", "grid\ncontext task.run_wait unit=sec\ncontext host.cpu_steal unit=sec\n"
                "snap 0 flags=1 0 | 0 0\n")
        text = self.perftape("diff", self.tape("".join(
            delayed("a", 1, n, 10, 1, 0) + delayed("b", 2, n, *slow.get(n, (10, 1, 0)))
            for n in range(1, 11)))).stdout
        self.assertIn("Disturbed rounds of 'b', which are part of the result: "
                      "3 (time stolen by the hypervisor); 5, 6 (waiting for a CPU).", text)
        self.assertNotIn("rounds of 'a'", text)
        self.assertRegex(text, r"\nb +12.50 s ")

    def test_a_starved_case_is_named(self):
        def cases(waited):
            return "".join(run(name, number, 1, f"1 | 10 {wait}", 10 + wait).replace(
                "grid\n", "grid\ncontext task.cpu_time unit=sec\ncontext task.run_wait unit=sec\n")
                for number, (name, wait) in enumerate([("a", 0), ("b", 0), ("c", waited)], 1))
        calm, busy = self.tape(cases(0), "calm"), self.tape(cases(30), "busy")
        self.assertIn("Only 'c' was starved", self.perftape("diff", busy).stdout)
        self.assertIn("Only new of 'c' was starved", self.perftape("diff", calm, busy).stdout)

    def test_a_gate_says_what_it_lacks(self):
        for script, reason in [(benchmark(OLD[:1]), "no interval, which a benchmark's gate needs"),
                               (run("a", 1, 1, 5) + run("a", 1, 2, 5), "only one case")]:
            self.assertIn(reason, self.perftape("diff", "--fail-on", "cs=+50%", self.tape(script),
                                                status=3).stdout)

    def test_two_benchmarks_are_compared_case_by_case(self):
        self.tape(benchmark(), "monday")
        self.tape(benchmark(OLD, [2 * n for n in NEW]) + run("extra", 3, 8, 1), "tuesday")
        rows = [row for row in self.rows("diff", "-e", "cs", "monday", "tuesday")
                if row["name"] == "cs"]
        self.assertEqual([(row["case"], row["change_pct"], row["evidence"]) for row in rows],
                         [("old", "0", "between-runs"), ("new", "100", "between-runs"),
                          ("extra", "", "")])
        self.tape("event cs\nplace\ngrid\nsnap 1 5\n", "plain")
        self.assertIn("several cases", self.perftape("diff", "plain", "monday", status=2).stderr)
        row = self.cs("--base-run", 2, "--new-run", 1, "monday")
        self.assertEqual((row["base"], row["new"]), ("100", "108"))

    def test_a_file_without_cases_is_no_benchmark(self):
        plain = "run\nevent cs\nplace\ngrid\nsnap 1 5\n"
        self.assertIn("two files", self.perftape("diff", self.tape(plain), status=2).stderr)
        self.assertIn("only some",
                      self.perftape("diff", self.tape(plain + benchmark()), status=2).stderr)
        self.perftape("verify", "perf.ptape")


class Reporting(Case):
    def means(self, *words):
        return [(row["case"], row["value"], row["runs"]) for row in self.rows("report", *words)
                if row["name"] == "cs"]

    def test_each_case_has_its_own_mean(self):
        self.tape(benchmark())
        self.assertEqual(self.means(), [("old", "111.25", "8"), ("new", "119.375", "8")])
        done = self.perftape("report")
        self.assertRegex(done.stdout, r"(?s)case 'old'.*mean of 8 runs.*111.*case 'new'.*119")
        self.assertEqual(done.stderr, "")
        self.assertEqual([(row["case"], row["cs"]) for row in self.rows("report", "--wide")],
                         [("old", "111.25"), ("new", "119.375")])
        self.assertIn("--format csv", self.perftape("report", "-x,", status=2).stderr)

    def test_each_case_has_its_own_top(self):
        threads = "".join(f"place pid=1 tid={n} thread=t{n}\n" for n in (1, 2, 3))
        self.tape("".join(run(name, number, n, counts).replace("place\n", threads)
                          for n in (1, 2)
                          for name, number, counts in (("b", 2, "1 2 9"), ("a", 1, "5 2 1"))))
        self.assertEqual([row[:2] for row in self.means("--per-thread", "--top", 1)],
                         [("a", "5"), ("a", "3"), ("b", "9"), ("b", "3")])
        rows = self.rows("diff", "--per-thread", "--top", 1, "perf.ptape")
        self.assertEqual([(row["base"], row["new"]) for row in rows if row["name"] == "cs"],
                         [("1", "9"), ("7", "3")])

    def test_cases_survive_converting_and_redacting(self):
        self.tape(benchmark())
        self.perftape("convert", "--redact", "-o", "public", "perf.ptape")
        names, *rest = zip(*self.means("public"))
        self.assertEqual(rest, [("111.25", "119.375"), ("8", "8")])
        self.assertFalse({"old", "new"} & set(names))
        self.assertEqual(self.row(self.rows("diff", "public"), name="cs")["evidence"], "paired")

    def test_names_stay_text_in_pages(self):
        self.tape(benchmark().replace("case new", "case <b>new"))
        for command in "report", "diff":
            page = self.perftape(command, "--format", "html", "perf.ptape").stdout
            self.assertIn("<b>new", html.unescape(page))
            self.assertNotIn("<b>new", page)
