"""Rows by process, and sums over tasks whose counts are partly in the remainder."""

from harness import Case

# Process 10 has two threads. Its pid is used again by a process whose second thread comes first.
THREADS = """event cs
place pid=10 tid=10 thread=server parent=1
place pid=10 tid=11 thread=worker
place pid=20 tid=21 thread=helper
place pid=20 tid=20 thread=client
place pid=10 tid=10 born=1500000000 thread=client parent=20
place pid=10 tid=12 born=1600000000 thread=worker
grid
snap 1 1 2 4 8 - -
snap 2 - - 4 8 16 32
"""
# In the second interval the ring was full. State 3 is incomplete; 13 and 9 are behind.
MACHINE = """run flags=20
event cs
place pid=5 thread=a parent=1
place pid=6 thread=a parent=5
place pid=0 thread=(idle)
place pid=0 thread=(unattributed)
grid
snap 1 1,1,1 10,1,1 100,1,1 -
incident 13 1 2
snap 2 2,2,2,3 20,2,2,3 200,2,2,13 1000,2,2,{}
snap 3 3,3,3 30,3,3 300,3,3,9 1000,2,2,9
"""
# The second thread is still behind at the end, where the remainder makes up for it.
COMMAND = """event cs
place pid=5 tid=5 thread=a
place pid=5 tid=6 thread=b
place pid=0 tid=0 thread=(unattributed)
grid
snap 1 1 10,1,1,13 -
snap 2 2 20,2,2,9 300,1,1,{}
"""


class Processes(Case):
    def events(self, *words):
        return [(row["scope"], row["value"], row["status"])
                for row in self.rows("report", *words) if row["kind"] == "event"]

    def test_threads_add_up_under_the_name_of_the_first(self):
        self.tape(THREADS)
        self.assertEqual([row[:2] for row in self.events("--per-process")],
                         [("server-10", "3"), ("client-20", "12"), ("client-10", "48")])
        self.assertEqual([row[:2] for row in self.events("--per-comm")],
                         [("server", "3"), ("client", "60")])

    def test_a_process_outlives_its_first_thread_into_the_next_segment(self):
        self.tape("run id=1\nevent cs\nplace pid=7 tid=7 born=9 thread=main\n"
                  "place pid=7 tid=8 born=10 thread=worker\ngrid\nsnap 1 1 2\n"
                  "run id=1 part=1\nevent cs\nplace pid=7 tid=8 born=10 thread=worker\ngrid\n"
                  "snap 1 flags=1 2\nsnap 2 6\n")
        self.assertEqual(self.events("--per-process"), [("main-7", "7", "measured")])

    def test_a_full_ring_spoils_processes_but_not_their_sum(self):
        self.tape(MACHINE.format(13))
        self.assertEqual(self.events(), [("all", "1333", "measured")])
        self.assertEqual([row[1:] for row in self.events("--intervals")],
                         [("111", "measured"), ("1111", "measured"), ("111", "measured")])
        self.assertEqual(self.events("--per-comm"), [("a", "33", "partial"),
                                                     ("(idle)", "300", "partial"),
                                                     ("(unattributed)", "1000", "partial")])
        self.assertEqual([row[2] for row in self.events("--per-process", "--time", "2,")],
                         ["measured", "measured", "measured", "idle"])
        self.assertIn("context switches were missed", self.row(
            self.rows("report", "--per-process"), scope="a-6", name="cs")["reason"])

    def test_an_incomplete_remainder_spoils_the_sum(self):
        self.tape(MACHINE.format(15))
        self.assertEqual([row[2] for row in self.events("--intervals")],
                         ["measured", "partial", "measured"])
        self.tape(COMMAND.format(2))
        self.assertEqual(self.events(), [("all", "22", "partial")])

    def test_a_remainder_at_the_end_settles_only_the_whole_run(self):
        self.tape(COMMAND.format(13))
        self.assertEqual(self.events(), [("all", "322", "measured")])
        self.assertEqual([row[2] for row in self.events("--intervals")], ["partial"] * 2)
        self.assertEqual(self.events("--time", "1,")[0][2], "partial")
        self.assertEqual(self.events("--per-process")[0], ("a-5", "22", "partial"))

    def test_memory_of_each_process_is_context_and_only_by_process(self):
        self.tape("event cs\nevent task.rss unit=bytes flags=16388\nplace pid=5 thread=a parent=1\n"
                  "place pid=6 thread=a parent=5\ngrid\nsnap 1 1 100 2 20\nsnap 2 2 300 - -\n")
        rows = self.rows("report", "--per-process", "--context")
        self.assertEqual([(row["ppid"], row["value"]) for row in rows if row["kind"] == "context"],
                         [("1", "300"), ("5", "20")])
        [row] = self.rows("report", "--per-comm", "-e", "task.rss")
        self.assertEqual((row["low"], row["mean"], row["high"]), ("120", "210", "300"))
        self.assertEqual([row["name"] for row in self.rows("report", "--context")], ["cs"])

    def test_scopes_that_the_recording_lacks(self):
        self.tape(MACHINE.format(13))
        self.assertIn("counted by process; record with --per-thread",
                      self.perftape("report", "--per-thread", status=2).stderr)
        self.tape("event cs\nplace tid=4 thread=a\ngrid\nsnap 1 1")
        self.assertIn("record with --per-process",
                      self.perftape("report", "--per-comm", status=2).stderr)

    def test_other_commands(self):
        self.tape(MACHINE.format(13))
        self.assertEqual(self.row(self.rows("diff", "--per-process", "perf.ptape", "perf.ptape"),
                                  scope="a", name="cs")["base"], "33")
        self.assertIn('pid="6",process="a"',
                      self.perftape("export", "--format", "openmetrics", "--per-process").stdout)
        self.assertIn("\na-6,30,", self.perftape("report", "-x,", "--per-process").stdout)
        self.assertIn("a-5, a-6", self.row(self.rows("info"), name="processes")["value"])
        self.assertIn("Busiest processes", self.perftape("report", "--format", "html").stdout)

    def test_redaction_hides_names_and_keeps_the_rest(self):
        self.tape(MACHINE.format(13).replace("=a ", "=secret "))
        self.perftape("convert", "--redact", "perf.ptape", "-o", "shared")
        before, after = (self.events("--per-process", name) for name in ("perf.ptape", "shared"))
        self.assertEqual([row[1:] for row in after], [row[1:] for row in before])
        self.assertEqual(after[2:], before[2:])
        self.assertNotIn("secret", self.perftape("info", "shared").stdout)
