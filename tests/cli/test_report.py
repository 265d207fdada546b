"""Replay's arithmetic, against values worked out by hand or by a model in Python."""

import random
import statistics

from harness import Case

BIG = 2**60


class Replay(Case):
    def events(self, *words, keys=("value", "status"), **options):
        rows = self.rows("report", *words, **options)
        return [tuple(row[key] for key in keys) for row in rows if row["kind"] == "event"]


class Scaling(Replay):
    def test_each_status(self):
        self.tape("event a\nevent b\nevent c\nevent d\nevent e\nevent f flags=1\ngrid\n"
                  "snap 1 100,4,4 100,4,1 0,0,0 0,4,0 ?")
        self.assertEqual(self.events(), [
            ("100", "measured"), ("400", "scaled"), ("0", "idle"), ("", "not-counted"),
            ("", "not-counted"), ("", "not-supported")])
        self.assertEqual(self.events("--no-scale", "-e", "b"), [("100", "partial")])

    def test_large_numbers_are_exact(self):
        self.tape(f"event a\nevent b\nevent c\ngrid\nsnap 1 {BIG + 1},{2**40},{2**40} "
                  f"{BIG + 1},{3 * 2**40},{2**40} {2**64 - 1},8,1")
        self.assertEqual([int(value) for value, _ in self.events()],
                         [BIG + 1, 3 * BIG + 3, 8 * (2**64 - 1)])

    def test_each_series_is_scaled_before_they_are_added(self):
        self.tape("event a\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 1000,100,100 500,100,10")
        self.assertEqual(self.events(keys=("value", "raw", "enabled", "running")),
                         [("6000", "1500", "200", "110")])

    def test_a_window_is_scaled_as_a_whole(self):
        self.tape("event a\ngrid\nsnap 1 10,100,10\nsnap 2 910,200,100")
        self.assertEqual(self.events("--intervals"), [("100", "scaled"), ("1000", "scaled")])
        self.assertEqual(self.events(), [("1820", "scaled")])

    def test_a_missing_series_makes_a_sum_partial_but_never_zero(self):
        self.tape("event a\nplace cpu=0\nplace cpu=1\ngrid\n"
                  "snap 1 5,1,1 0,1,0\nsnap 2 5,1,1 0,2,0\nsnap 3 7,2,2 -")
        self.assertEqual(self.events("--intervals"),
                         [("5", "partial"), ("", "not-counted"), ("2", "measured")])

    def test_a_counter_that_goes_backwards(self):
        self.tape("event a\ngrid\nsnap 1 100\nsnap 2 40\nsnap 3 45")
        self.assertEqual(self.events("--intervals"),
                         [("100", "measured"), ("", "not-counted"), ("5", "measured")])
        self.assertEqual(self.events(), [("105", "partial")])
        self.assertIn("a went backwards at 2.0", self.perftape("report").stderr)

    def test_units_and_gauges(self):
        self.tape("event clock unit=msec decimals=6\nevent joules scale=0.25\nevent level flags=4\n"
                  "grid\nsnap 1 1000000 4 70\nsnap 2 2500001 10 30")
        self.assertEqual(self.events(keys=("value", "unit")),
                         [("2.500001", "msec"), ("2.5", ""), ("30", "")])

    def test_late_counts_are_exact_only_where_they_all_are(self):
        self.tape("event a\ngrid\nsnap 1 10,1,1,13\nsnap 2 30,2,2,9\nsnap 3 65,3,3,5")
        self.assertEqual([status for _, status in self.events("--intervals")],
                         ["partial", "measured", "partial"])
        self.assertEqual(self.events(), [("65", "measured")])
        self.assertEqual(self.events("--time", "1,"), [("55", "partial")])


class Windows(Replay):
    def setUp(self):
        super().setUp()
        self.tape("event a\ngrid\nsnap 0.9 1\nsnap 1.2 11\nflush\nsnap 2.7 111\nsnap 3.1 1111")

    def windows(self, *words):
        return self.events(*words, keys=("start", "end", "raw"))

    def test_an_interval_goes_to_the_window_of_its_midpoint(self):
        self.assertEqual(self.windows("-I", 1000),
                         [("0", "0.9", "1"), ("0.9", "2.7", "110"), ("2.7", "3.1", "1000")])

    def test_adjacent_ranges_add_up(self):
        self.assertEqual(self.windows("--time", ",1.95"), [("0", "1.2", "11")])
        self.assertEqual(self.windows("--time", "1.95,"), [("1.2", "3.1", "1100")])

    def test_an_empty_range_is_not_zero(self):
        self.assertEqual(self.events("--time", "50,60"), [("", "not-counted")])

    def test_phases_of_one_name_are_one_row_and_pauses_take_no_time(self):
        self.tape("event a\ngrid\nsnap 1 1\nphase x\nsnap 2 11\nphase y\nsnap 3 111\nphase x\n"
                  "snap 7 flags=4 111,3000000000,3000000000\nsnap 8 1111,4000000000,4000000000")
        rows = self.rows("report", "--per-phase", "--metric", "seconds=duration_time + 0 * a")
        self.assertEqual([(row["phase"], row["value"]) for row in rows],
                         [("", "1"), ("", "1"), ("x", "1010"), ("x", "2"), ("y", "100"),
                          ("y", "1")])

    def test_segments_are_one_timeline(self):
        for part, text in enumerate(["snap 1 5", "snap 1 flags=1 5\nsnap 2 12",
                                     "snap 2 flags=1 12\nsnap 3 20"]):
            self.tape(f"run id=9 part={part}\nevent a\ngrid\n{text}", f"{part}")
        self.assertEqual(self.events(0, 1, 2), [("20", "measured")])
        self.assertEqual(self.events(1, 2, keys=("start", "value")), [("1", "15")])
        self.assertEqual(self.events(0, 2), [("13", "partial")])
        self.assertIn("oldest first", self.perftape("report", 1, 0, status=2).stderr)

    def test_levels_and_late_counts_across_a_join(self):
        head = "event level flags=4\nevent a\ngrid\n"
        self.tape(f"run id=9\n{head}snap 1 70 10,1,1,13\nrun id=9 part=1\n{head}"
                  "snap 1 flags=1 70 10,1,1,9\nsnap 2 30 30,2,2,9\nsnap 3 20 65,3,3,5")
        self.assertEqual(self.events(), [("20", "measured"), ("65", "measured")])
        self.assertEqual(self.events("--time", ",2"), [("30", "measured"), ("30", "partial")])
        self.assertEqual(self.events("--time", "1,"), [("20", "measured"), ("55", "partial")])


class Scopes(Replay):
    def setUp(self):
        super().setUp()
        cpus = {0: "core=0", 3: "core=0", 4: "core=17", 64: "socket=2 die=1 core=0 node=5"}
        self.tape("event cycles:u\nevent cs\n"
                  + "".join(f"cpu {cpu} {ids}\nplace cpu={cpu}\n"
                            for cpu, ids in reversed(cpus.items()))
                  + "grid\nsnap 1 1000 0 100 0 10 0 1 0")

    def scopes(self, *words):
        return self.events("-e", "cpu-cycles", *words, keys=("scope", "value"))

    def test_sparse_ids(self):
        self.assertEqual(self.scopes("-A"),
                         [("CPU0", "1"), ("CPU3", "10"), ("CPU4", "100"), ("CPU64", "1000")])
        self.assertEqual(self.scopes("--per-core"),
                         [("S0-D0-C0", "11"), ("S0-D0-C17", "100"), ("S2-D1-C0", "1000")])
        self.assertEqual(self.scopes("--per-die"), [("S0-D0", "111"), ("S2-D1", "1000")])
        self.assertEqual(self.scopes("--per-socket", "-C", "3-64"), [("S0", "110"), ("S2", "1000")])
        self.assertEqual(self.scopes("--per-node"), [("N0", "111"), ("N5", "1000")])

    def test_what_the_input_cannot_answer(self):
        for words, message in [(["--per-thread"], "record with --per-thread"),
                               (["-C", "9"], "none of the CPUs"),
                               (["-e", "cylces"], "the events are cycles:u, cs"),
                               (["-A", "--per-die"], "one scope"),
                               (["--time", "5"], "START,END"), (["-I", "0"], "at least 1")]:
            done = self.perftape("report", "--format", "csv", *words, status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_wide_recordings_against_a_model(self):
        """Some blocks are ordinary, and others have what the quick way must leave to the slow."""
        rng = random.Random(5)
        cpus, totals, expected = 80, [[0, 0, 0] for _ in range(80)], []
        script = "".join(f"cpu {n} socket={n % 2}\nplace cpu={n}\n" for n in range(cpus))
        script += "event a\ngrid\n"
        for second in range(1, 1201):
            sums, missing = [0, 0], [False, False]
            for cpu, total in enumerate(totals):
                running = rng.randrange(0 if cpu == 7 and second % 9 == 0 else 1, 1000)
                running = 0 if (cpu, second % 50) == (8, 0) else running
                value = running and (BIG if (cpu, second) == (5, 700) else rng.randrange(10**6))
                total[:] = total[0] + value, total[1] + 1000, total[2] + running
                sums[cpu % 2] += running and value * 1000 // running
                missing[cpu % 2] |= not running
            expected += [(str(total), "partial" if lacks else "scaled")
                         for total, lacks in zip(sums, missing)]
            script += f"snap {second} " + " ".join("%d,%d,%d" % tuple(total) for total in totals)
            script += "\nflush\n" if second in (100, 150, 1100) else "\n"
        self.tape(script)
        self.assertEqual(self.events("--intervals", "--per-socket"), expected)
        self.assertEqual(self.events("--intervals", "--per-socket", "--time", "120,1150"),
                         expected[240:2300])


class Runs(Replay):
    def test_mean_and_spread(self):
        values = [10, 14, 21]
        self.tape("".join(f"run\nevent a\ngrid\nsnap 1 {value}\n" for value in values))
        row = self.row(self.rows("report"), name="a")
        self.assertEqual((row["run"], row["runs"], row["value"]), ("", "3", "15"))
        self.assertAlmostEqual(float(row["stddev"]), statistics.stdev(values))
        self.assertEqual(self.events("--per-run", keys=("run", "value")),
                         [("1", "10"), ("2", "14"), ("3", "21")])

    def test_a_run_that_was_not_counted_is_no_zero_in_the_mean(self):
        self.tape("event a\ngrid\nsnap 1 10\nrun\nevent a\ngrid\nsnap 1 0,5,0")
        self.assertEqual(self.events(keys=("value", "runs", "status")), [("10", "1", "partial")])

    def test_hosts_add_up(self):
        self.tape("".join(f"run\nfact hostname {host}\nevent a\ngrid\nsnap 1 {value}\n"
                          for host, value in [("x", 10), ("y", 500), ("x", 20)]))
        self.assertEqual(self.events(), [("515", "measured")])
        self.assertEqual(self.events("--per-host", keys=("scope", "value")),
                         [("x", "15"), ("y", "500")])
