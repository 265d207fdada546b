"""A PMU whose counters run and read 0, as under some hypervisors, has measured nothing."""

from harness import Case


class ZeroCounts(Case):
    def statuses(self, script, *words):
        self.tape(script)
        return [row["status"] for row in self.rows("report", *words) if row["kind"] == "event"]

    def test_hardware_events_have_no_value(self):
        for mode in ("", ":u"):
            script = (f"event cycles{mode}\nevent cache-misses{mode}\nevent major-faults\n"
                      "event sched:sched_switch\ngrid\nsnap 0.001 0 0 0 0")
            self.assertEqual(self.statuses(script),
                             ["not-counted", "not-counted", "measured", "measured"])
            self.assertIn("read 0", self.rows("report")[0]["reason"])
            self.perftape("diff", "--fail-on", "cycles=+5%", "perf.ptape", "perf.ptape", status=3)

    def test_choosing_events_changes_no_status(self):
        script = "event cycles\nevent stalled-cycles-frontend\ngrid\nsnap 1 {} 0"
        for cycles, status in ((0, "not-counted"), (9, "measured")):
            self.tape(script.format(cycles))
            rows = self.rows("report", "-e", "stall*")
            self.assertEqual([(row["name"], row["status"]) for row in rows],
                             [("stalled-cycles-frontend", status)])

    def test_types_of_core_are_judged_together(self):
        script = ("event cpu_atom/cycles/u\nevent cpu_core/cycles/u\ngrid\n"
                  "snap 1 0,400000,400000 {0}\n")
        self.assertEqual(self.statuses(script.format(5)), 3 * ["measured"])
        self.assertEqual(self.statuses(script.format(0)), 3 * ["not-counted"])
        in_kernel = script.format(5) + "snap 2 0,400000,400000 5"
        self.assertEqual(self.statuses(in_kernel, "--intervals")[3:],
                         ["idle", "measured", "measured"])

    def test_in_perfs_output(self):
        (self.dir / "a").write_text(" Performance counter stats for 'x':\n\n  0  instructions:u\n\n"
                                    "  1.000000000 seconds time elapsed\n")
        self.assertEqual([row["status"] for row in self.rows("report", "a")], ["not-counted"])

    def test_a_pmu_that_stops_counting(self):
        script = "event instructions\ngrid\nsnap 1 5\nsnap 2 5"
        self.assertEqual(self.statuses(script, "--intervals"), ["measured", "not-counted"])

    def test_true_zeros_stay(self):
        for name, script, words in (
                ("no misses", "event cycles\nevent cache-misses\ngrid\nsnap 1 9 0", []),
                ("no guest", "event cycles:G\ngrid\nsnap 1 0", []),
                ("too brief", "event cycles\ngrid\nsnap 1 0,900,900", []),
                ("in the kernel", "event cycles:u\ngrid\nsnap 1 5\nsnap 2 5", ["--intervals"]),
                ("being loaded", "event cycles:u\ngrid\nsnap 0.001 0\nsnap 1 5", ["--intervals"]),
                ("an idle CPU", "run flags=4\nfact target all CPUs\nevent cycles:u\nplace cpu=0\n"
                                "place cpu=1\ngrid\nsnap 1 0 5", ["-A"]),
                ("an isolated CPU", "run flags=4\nfact target CPU 3\nevent cycles:k\nplace cpu=3\n"
                                    "grid\nsnap 1 0", [])):
            with self.subTest(name):
                self.assertEqual(set(self.statuses(script, *words)), {"measured"})
