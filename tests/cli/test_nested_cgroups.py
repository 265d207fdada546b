"""A cgroup's counts include those of the cgroups inside it, so a total has each count once."""

from harness import Case


class NestedCgroups(Case):
    def values(self, *words):
        return [int(row["value"]) for row in self.rows("report", *words) if row["kind"] == "event"]

    def record(self, *names):
        """On each of two CPUs, the cgroups count 1, 10, 100 and so on."""
        places = [f"place cpu={cpu} cgroup={name}\n" for name in names for cpu in (0, 1)]
        counts = [str(10**i) for i in range(len(names)) for _ in (0, 1)]
        self.tape("run flags=4\nevent cs\n" + "".join(places) + "grid\nsnap 1 " + " ".join(counts))

    def test_the_names_show_the_nesting(self):
        for names, on_a_cpu in {("a", "a/b"): 1, ("a/b/c", "a"): 10, ("a", "ab", "b/a"): 111,
                                ("/", "a", "b"): 1, ("/a/", "./a//b"): 1, ("a", "a/../b"): 11,
                                ("a/b", "a/c"): 11, ("a", "a/b", "a/b/c", "d"): 1001,
                                ("/sys/fs/cgroup/a", "a/b"): 1,
                                ("a", "/sys/fs/cgroup"): 10}.items():
            with self.subTest(names):
                self.record(*names)
                self.assertEqual(self.values(), [2 * on_a_cpu])
                self.assertEqual(self.values("-A", "--intervals"), 2 * [on_a_cpu])
                self.assertEqual(self.values("--per-cgroup"),
                                 [2 * 10**i for i in range(len(names))])

    def test_perf_can_count_other_events_in_the_inner_one(self):
        (self.dir / "a").write_text("40,,cs,a/b,1000,100.00,,\n7,,faults,a/b,1000,100.00,,\n"
                                    "100,,cs,a,1000,100.00,,\n")
        self.assertEqual(self.values("a"), [100, 7])

    def test_perf_can_count_whole_cpus_beside_a_cgroup(self):
        (self.dir / "a").write_text("40,,cs,a,1000,100.00,,\n100,,cs,,1000,100.00,,\n")
        self.assertEqual(self.values("a"), [100])

    def test_a_cut_keeps_the_inner_one(self):
        self.record("a", "a/b")
        self.perftape("convert", "-C", "0", "perf.ptape", "-o", "cut")
        self.assertEqual(self.values("--per-cgroup", "cut"), [1, 10])

    def test_redaction_keeps_the_nesting(self):
        for names, total in {("secret/b", "secret", "c"): 220, ("/", "secret"): 2}.items():
            self.record(*names)
            self.perftape("convert", "--redact", "perf.ptape", "-o", "redacted",
                          env={"XDG_STATE_HOME": str(self.dir)})
            self.assertEqual(self.values("redacted"), [total])
            self.assertNotIn("secret", self.perftape("report", "--per-cgroup", "redacted").stdout)
