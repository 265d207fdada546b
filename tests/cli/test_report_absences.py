"""What is missing from the input must show in the rows, however the input is read."""

import resource

from harness import PERFTAPE, Case


class Absences(Case):
    def events(self, *words, keys=("value", "status"), **options):
        rows = self.rows("report", *words, **options)
        return [tuple(row[key] for key in keys) for row in rows if row["kind"] == "event"]

    def parts(self, name="", run=9):
        """Three files of one run, which counts 10 in each second."""
        for part in range(3):
            self.tape(f"run id={run} part={part}\nfact hostname h{name}\nevent a\ngrid\n"
                      + (f"snap {2 * part} flags=1 {20 * part}\n" if part else "")
                      + "".join(f"snap {2 * part + n} {20 * part + 10 * n}\n" for n in (1, 2)),
                      f"{name}{part}")


class Files(Absences):
    def test_the_parts_of_a_run_are_never_averaged(self):
        self.parts("x", 1)
        self.parts("y", 2)
        self.assertEqual(self.events("x0", "x1", "y0", "y1"), [("80", "measured")])
        self.assertIn("together", self.perftape("report", "x0", "y0", "x1", "y1", status=2).stderr)
        self.assertIn("together", self.perftape("report", "x1", "y1", "x0", "y2", status=2).stderr)
        self.assertEqual(self.events("x0", "y0", "x0", keys=("value",)), [("40",)])

    def test_a_range_that_reaches_into_a_missing_file(self):
        self.parts()
        self.assertEqual(self.events("--time", "3,6", 0, 2), [("20", "partial")])
        self.assertEqual(self.events("--time", "0,3", 0, 2), [("20", "partial")])
        self.assertEqual(self.events("--time", "4,6", 0, 2), [("20", "measured")])
        self.assertEqual(self.events("--time", "0,2", 0, 2), [("20", "measured")])
        self.assertEqual(self.events("--time", "2.2,3.9", 0, 1, 2), [("20", "measured")])

    def test_the_times_of_a_run_do_not_go_with_its_last_files(self):
        self.tape("run id=9\nevent a\ngrid\nsnap 1 5", "0")
        self.tape("run id=9 part=1\nfact user_time_ns 2000000000\n"
                  "event a\ngrid\nsnap 1 flags=1 5\nsnap 2 7", "1")
        words = "--metric", "busy=user_time / duration_time"
        self.assertEqual(self.row(self.rows("report", *words, 0, 1), name="busy")["value"], "1")
        self.assertEqual(self.row(self.rows("report", *words, 1), name="busy")["value"], "")

    def test_a_cpu_that_comes_online_later(self):
        for block_end in "", "flush\n":
            self.tape(f"run flags=4\nevent a\nplace cpu=0\ngrid\nsnap 1 5\n{block_end}"
                      "place cpu=1\ngrid\nsnap 2 9 7")
            self.assertEqual(self.events("-C", 1), [("7", "measured")])
            self.assertIn("none of the CPUs", self.perftape("report", "-C", 2, status=2).stderr)
            for words in ["--intervals"], ["-I", 1000]:
                self.assertEqual(self.events("-A", *words, keys=("scope", "value")),
                                 [("CPU0", "5"), ("CPU0", "4"), ("CPU1", "7")])


class Gaps(Absences):
    def test_any_phase_may_have_had_a_part_of_a_gap(self):
        rest = "phase y\nsnap 5 flags=2 50\nsnap 6 60\nphase z\nsnap 7 70"
        self.tape(f"event a\ngrid\nsnap 1 10\nphase x\nsnap 2 20\n{rest}")
        self.assertEqual(self.events("--per-phase"), [("10", "measured")] + [("10", "partial")] * 3)
        self.assertEqual(self.events("--per-phase", "--time", "5,"), [("10", "measured")] * 2)
        self.tape(f"event a\ngrid\nsnap 1 10\n{rest}")
        self.assertEqual(self.events("--per-phase"), [("10", "partial")] * 3)

    def test_a_thread_that_ended_in_a_missing_file(self):
        self.tape("run id=9\nevent a\nplace tid=1 thread=t\ngrid\nsnap 1 10\n"
                  "run id=9 part=2\n"
                  "event a\nplace tid=2 thread=t\ngrid\nsnap 2 flags=1 5\nsnap 3 12")
        self.assertEqual(self.events("--per-thread"), [("10", "partial"), ("7", "partial")])


class Means(Absences):
    def test_an_event_that_some_runs_lack(self):
        self.tape("event a\nevent b\ngrid\nsnap 1 10 7\nrun\nevent a\ngrid\nsnap 9 20")
        self.assertEqual(self.events(keys=("value", "runs", "status")),
                         [("15", "2", "measured"), ("7", "1", "partial")])

    def test_a_run_without_a_host_does_not_make_the_hosts_one(self):
        counts = {"x": 10, "": 20, "y": 500}
        for hosts in ["", "x", "y"], ["x", "", "y"], ["y", "x", ""]:
            self.tape("".join("run\n" + (f"fact hostname {host}\n" if host else "")
                              + f"event a\ngrid\nsnap 1 {counts[host]}\n" for host in hosts))
            self.assertEqual(self.events(), [("515", "measured")], hosts)

    def test_a_phase_of_one_run_says_so(self):
        self.tape("event a\ngrid\nsnap 1 10\nrun\nevent a\ngrid\nsnap 1 20\nphase x\nsnap 2 27")
        self.assertEqual(self.events("--per-phase", keys=("run", "runs", "value")),
                         [("", "2", "15"), ("", "1", "7")])

    def test_a_run_that_is_given_twice(self):
        self.tape("run id=5\nevent a\ngrid\nsnap 1 10", "x")
        self.assertIn("more than once", self.perftape("report", "x", "x").stderr)
        self.assertEqual(self.perftape("report", "--per-run", "x", "x").stderr, "")

    def test_a_mean_of_perfs_among_other_runs(self):
        for name, flags, value in ("x", 2, 10), ("y", 0, 5):
            self.tape(f"run flags={flags}\nfact hostname {name}\nfact command c\n"
                      f"event a\ngrid\nsnap 1 {value}", name)
        for files in ["x", "y"], ["y", "x"]:
            self.assertEqual(self.events(*files, keys=("run", "value")), [("", "15")])

    def test_a_cgroup_can_be_called_all(self):
        self.tape("event a\nplace cgroup=all\nplace\ngrid\nsnap 1 10 500")
        self.assertEqual(self.events("--per-cgroup", keys=("value", "runs")),
                         [("10", ""), ("500", "")])

    def test_a_metric_keeps_its_reason(self):
        self.tape("run\nevent a\ngrid\nsnap 1 10\n" * 2)
        self.assertIn("user_time",
                      self.row(self.rows("report", "--metric", "m=user_time"), name="m")["reason"])

    def test_memory_follows_the_rows_not_scopes_times_events(self):
        count = 2000
        self.tape("".join(f"event e{n}\nplace cpu={n}\nseries {n} {n}\n" for n in range(count))
                  + "snap 1" + " 3" * count)

        def cap():
            if b"__asan_init" not in PERFTAPE.read_bytes():  # which reserves terabytes
                resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        self.assertEqual(self.events("-A", preexec_fn=cap), [("3", "measured")] * count)


class Text(Absences):
    def test_one_hosts_time_is_not_shown_for_all(self):
        self.tape("fact hostname x\nevent a\ngrid\nsnap 1 10\n"
                  "run\nfact hostname y\nevent a\ngrid\nsnap 9 20")
        self.assertNotIn("elapsed", self.perftape("report", "--per-host").stdout)

    def test_a_phase_with_a_pause_is_not_elapsed_time(self):
        self.tape("event a\ngrid\nsnap 5 flags=4 0,0,0\nsnap 6 10")
        self.assertIn(" 1.000000 seconds counted", self.perftape("report", "--per-phase").stdout)

    def test_a_metric_beside_its_event_has_its_own_status(self):
        self.tape("event cycles\nevent instructions\ngrid\nsnap 1 10 20\nsnap 2 ? 40")
        self.assertRegex(self.perftape("report").stdout,
                         r"instructions .* insn per cycle.*\(metric partial\)")

    def test_a_metric_that_was_asked_for_is_shown_without_a_value(self):
        self.tape("event cycles\nevent instructions\ngrid\nsnap 1 ? 20")
        self.assertRegex(self.perftape("report", "-M", "insn_per_cycle").stdout,
                         "<not counted> +insn_per_cycle")
