"""Several `convert --time` cuts of one run are one timeline. Second n counts n."""

from harness import Case

SCHEMA = "event cs\ngrid\n"


def snapshots(first, last):
    return "".join(f"snap {n} {n * (n + 1) // 2}\nflush\n" for n in range(first, last + 1))


ONE = SCHEMA + snapshots(1, 10)
SCRIPTS = {
    "with an id": "run id=5\n" + ONE,
    "without": ONE,
    "in parts": "run id=5\n" + SCHEMA + snapshots(1, 3) + "run id=5 part=1\n" + SCHEMA +
                "snap 3 flags=1 6\n" + snapshots(4, 10),
}


class Cuts(Case):
    def sources(self):
        for name, script in SCRIPTS.items():
            yield self.tape(script, name)
        (self.dir / "text").write_text(
            "".join(f"{n}.000000000,{n},,cs,9,100.00\n" for n in range(1, 11)))
        yield self.dir / "text"

    def cuts(self, source, *ranges):
        names = [f"{source.name} {times}" for times in ranges]
        for name, times in zip(names, ranges):
            self.perftape("convert", source, "--time", times, "-o", name)
        return names

    def total(self, *names):
        row = self.row(self.rows("report", *names), name="cs")
        return row["value"], row["status"], row["runs"]

    def test_adjacent_cuts_add_up_and_a_hole_is_a_gap(self):
        for source in self.sources():
            for ranges, total in ((("0,5", "5,10"), ("55", "measured", "")),
                                  ((",2", "2,7", "7,"), ("55", "measured", "")),
                                  (("0,4", "6,10"), ("44", "partial", ""))):
                with self.subTest(source=source.name, ranges=ranges):
                    names = self.cuts(source, *ranges)
                    self.assertEqual(self.total(*names), total)
                    self.perftape("convert", *names, "-o", "joined")
                    self.assertEqual(self.total("joined"), total)

    def test_a_cut_of_a_cut_keeps_within_it(self):
        for source in self.sources():
            first, second = self.cuts(source, "0,5", "5,10")
            self.assertEqual(self.total(*self.cuts(self.dir / first, "2,"), second),
                             ("52", "measured", ""))

    def test_overlap_and_disorder_are_refused(self):
        for source in self.sources():
            for ranges in (("0,6", "4,10"), ("5,10", "0,5"), ("0,5", "0,5"), ("2,", "5,6")):
                with self.subTest(source=source.name, ranges=ranges):
                    said = self.perftape("report", *self.cuts(source, *ranges), status=2).stderr
                    self.assertIn("do not overlap, oldest first", said)

    def test_intervals_that_overlap_although_the_ranges_do_not(self):
        source = self.tape(SCRIPTS["with an id"])
        self.perftape("convert", source, "-I", "6000", "-o", "thin")
        names = self.cuts(self.dir / "thin", "0,4") + self.cuts(source, "4,10")
        self.assertIn("overlap", self.perftape("report", *names, status=2).stderr)

    def test_another_run_between_two_cuts_is_refused(self):
        first, second = self.cuts(self.tape(ONE), "0,5", "5,10")
        other = self.tape("run id=6\n" + ONE, "other")
        self.assertIn("between", self.perftape("report", first, other, second, status=2).stderr)

    def test_different_runs_are_still_averaged(self):
        for script in (ONE, SCRIPTS["with an id"]):
            source = self.tape(script)
            self.assertEqual(self.total(source, source), ("55", "measured", "2"))
            self.perftape("convert", source, source, "--time", "0,5", "-o", "twice")
            self.assertEqual(self.total("twice"), ("15", "measured", "2"))
        other = self.tape(SCHEMA + "snap 1 5\n", "other")
        self.assertEqual(self.total(*self.cuts(self.tape(ONE), "0,5"), *self.cuts(other, "0,5")),
                         ("10", "measured", "2"))
