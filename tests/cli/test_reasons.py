"""A row that lacks counts has the reason of the incident in its time."""

from harness import Case

EXEC = "the kernel stopped counting a program that gained privileges (setuid or capabilities)"
DAEMON = "processes that the command started were still running at its end"
SCHEMA = "event a\nevent b\ngrid\n"
WHOLE = SCHEMA + "snap 1 1 1\nsnap 2 2 2\nsnap 3 3 3\n"
LACKING = SCHEMA + "snap 1 1 1\nincident 6 1 2\nsnap 2 ? 2\nsnap 3 3 3\n"


class Reasons(Case):
    def reasons(self, *words, name="a"):
        return [row["reason"] for row in self.rows("report", *words) if row["name"] == name]

    def test_only_the_cells_and_windows_that_lack_counts(self):
        self.tape(LACKING)
        self.perftape("convert", "--time", "1,", "--redact", "-o", "cut")
        self.assertEqual(self.reasons(), [EXEC])
        self.assertEqual(self.reasons("cut"), [EXEC])
        self.assertEqual(self.reasons(name="b"), [""])
        self.assertEqual(self.reasons("--intervals"), ["", EXEC, ""])
        self.assertEqual(self.reasons("--metric", "m=b+a*2", name="m"), [EXEC])
        self.assertEqual(self.reasons("--metric", "m=b*2", name="m"), [""])

    def test_an_incident_of_no_length_at_the_end(self):
        self.tape(SCHEMA + "snap 1 ? 1\nsnap 2 2,2,2,3 2\nflush\nincident 7 2 2\n")
        self.assertEqual(self.reasons(), [DAEMON])
        self.tape(SCHEMA + "snap 1 ? 1\nsnap 2 2,2,2,3 2\nincident 7 2 2\n")
        self.assertEqual(self.reasons("--intervals"), ["", DAEMON])

    def test_an_incident_that_grows(self):
        self.tape(SCHEMA + "incident 6 0 1\nincident 7 0 0.5\nsnap 1 ? 1\nflush\n"
                  "incident 6 0 2 index=0\nsnap 2 ? 2\nflush\nsnap 3 ? 3\n")
        self.assertEqual(self.reasons("--intervals"), [EXEC, EXEC, ""])

    def test_where_the_reader_adds_up_the_interval(self):
        self.tape(SCHEMA + "incident 6 1 2\nsnap 1 1,9,9 1\nsnap 2 1,18,9 2\nsnap 3 1,27,9 3\n")
        self.assertEqual(self.reasons("--intervals", "--format", "csv"), ["", EXEC, ""])

    def test_an_earlier_segment_another_run_or_another_host(self):
        later = "run id=1 part=1\n" + SCHEMA + "snap 3 flags=1 0 0\nsnap 4 1 1\n"
        for script in ("run id=1\n" + LACKING + later, LACKING + "run\n" + WHOLE,
                       WHOLE + "run\n" + LACKING,
                       WHOLE + "run\n" + SCHEMA + "incident 6 0 1\nsnap 1 ? 1\n",
                       "fact hostname x\n" + WHOLE + "run\nfact hostname y\n" + LACKING):
            with self.subTest(script):
                self.tape(script)
                self.assertEqual(self.reasons(), [EXEC])
                self.assertEqual(self.reasons("--metric", "m=a/b", name="m"), [EXEC])

    def test_an_incident_stays_in_its_run_and_phase(self):
        self.tape(LACKING + "run\n" + SCHEMA + "snap 2 ? 2\n")
        self.assertEqual(self.reasons("--per-run"), [EXEC, ""])
        self.tape(SCHEMA + "incident 7 0 1\nincident 6 1 2\nphase p\nsnap 1 ? 1\n"
                  "phase q\nsnap 2 ? 2\nphase p\nsnap 3 3 3\n")
        self.assertEqual(self.reasons("--per-phase"), [DAEMON, EXEC])

    def test_thousands_in_any_order(self):
        seconds = range(1, 6001)
        self.tape(SCHEMA + "".join(f"incident {5 + n % 3} {n - 1} {n}\n" for n in seconds[::-1]) +
                  "".join(f"snap {n} ? {n}\n" for n in seconds))
        self.assertEqual(self.reasons("--intervals"), [EXEC, DAEMON, ""] * 2000)

    def test_a_diff_says_each_once(self):
        self.tape(WHOLE, "base")
        self.tape(SCHEMA + "incident 6 0 1\nsnap 1 1,1,1,3 1,1,1,3\n"
                  "snap 2 2,2,2,3 2,2,2,3\nincident 7 2 2\n", "new")
        words = "--intervals", "base", "new"
        done = self.perftape("diff", *words)
        self.assertEqual(done.stdout.count(" new lacks some counts\n"), 4)
        for text in (done.stdout + done.stderr,
                     self.perftape("diff", "--format", "markdown", *words).stdout):
            self.assertEqual((text.count("setuid"), text.count(DAEMON)), (1, 1))
        self.assertIn(EXEC, self.row(self.rows("diff", *words), name="b", start="0")["note"])

    def test_text_and_pages_say_it_once(self):
        self.tape(SCHEMA + "incident 6 0 3\nsnap 1 ? ?\nsnap 2 ? ?\nsnap 3 3,3,3,3 3,3,3,3\n")
        for words in ([], ["--intervals"]):
            self.assertEqual(self.perftape("report", *words).stdout.count(EXEC), 1)
            page = self.perftape("report", "--format", "html", *words).stdout
            self.assertEqual(page.count("Counts are missing: " + EXEC), 1)
            self.assertNotIn("<small>" + EXEC, page)
        for kind in ("json", "markdown"):
            self.assertEqual(self.perftape("report", "--format", kind).stdout.count("setuid"), 2)
