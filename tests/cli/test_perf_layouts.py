"""report -x and -j: perf's columns and keys, and reading them back."""

import json

from harness import Case

MACHINE = """
cpu 0 core=0
cpu 1 core=0
cpu 2 socket=1 node=1
event cpu-clock unit=msec decimals=6
event cpu/event=1,umask=2/
event lost
event slots flags=1
place cpu=0 cgroup=web
place cpu=1 cgroup=db
place cpu=2 cgroup=db
grid
snap 1 1000001 10,4,1 ? 2000000 20 ? 3000000 30 ?
snap 2 2000002 20,8,2 ? 4000000 40 ? 6000000 60 ?
"""
THREADS = "event cs\nplace tid=7 thread=a%20%22b%5C\nplace tid=8 thread=c\ngrid\nsnap 1 1 2\n"


class Layouts(Case):
    def lines(self, *words):
        return self.perftape("report", *words).stdout.splitlines()

    def test_columns(self):
        self.tape(MACHINE)
        words = ("--per-core", "--intervals", "-C0,1", "-e", "cpu/*/,lost,slots")
        self.assertEqual(self.lines("-x;", *words), [
            f"{second}.000000000;S0-D0-C0;2;{rest}" for second in (1, 2) for rest in (
                "60;;cpu/event=1,umask=2/;1000000001;99.99;;", "<not counted>;;lost;0;0.00;;",
                "<not supported>;;slots;0;100.00;;")])

    def test_keys(self):
        self.tape("event cycles\nevent instructions\nplace cpu=3\ngrid\nsnap 1 100,4,2 300,4,4")
        self.assertIn({"interval": 1, "cpu": "3", "counter-value": "300.000000", "unit": "",
                       "event": "instructions", "event-runtime": 4, "pcnt-running": 100,
                       "metric-value": "1.500000", "metric-unit": "insn per cycle"},
                      [json.loads(line) for line in self.lines("-j", "-A", "--intervals")])

    def test_a_mean_has_the_relative_standard_error(self):
        self.tape("".join(f"run\nevent r1\ngrid\nsnap 1 {count},8,8\n" for count in (90, 110)))
        self.assertEqual(self.lines("-x,"), ["100,,r1,10.00%,8,100.00,,"])
        self.assertEqual(json.loads(self.lines("-j")[0])["variance"], 10)

    def test_names_add_no_columns_and_run_no_formulas(self):
        self.tape("event r1\nplace tid=7 thread=%3Da,b%0A\ngrid\nsnap 1 5,1,1")
        self.assertEqual(self.lines("-x,", "--per-thread"), ["'=a_b\\x0a-7,5,,r1,1,100.00,,"])
        for thread, event, separator, start in (
                ("%22=1%22", "r1", ",", "'\"=1\"-7,5,,r1,"), ("%20=1", "r1", ",", "' =1-7,5,,r1,"),
                ("a", "cpu/a=1,b=2/", ",", "a-7,5,,cpu/a=1,b=2/,"),
                ("a", "b,=1,%22c", ",", "a-7,5,,b_=1_\"c,"), ("a:1:@b", "r1", ":", "a:1_@b-7:5:")):
            with self.subTest(start):
                self.tape(f"event {event}\nplace tid=7 thread={thread}\ngrid\nsnap 1 5,1,1")
                self.assertEqual(self.lines("-x" + separator, "--per-thread")[0][:len(start)],
                                 start)

    def test_reading_back_gives_the_same_counts(self):
        def counts(*words):
            return sorted([row[key] for key in ("run", "scope", "name", "value", "unit", "status")]
                          for row in self.rows("report", *words) if row["kind"] == "event")

        scopes = ["--per-run", "-A", "--per-core", "--per-die", "--per-socket", "--per-node",
                  "--per-cgroup"]
        cases = [(MACHINE, scope) for scope in scopes] + [(THREADS, "--per-thread")]
        for script, scope in cases + [(f"run{MACHINE}run{MACHINE}", "--per-run")]:
            self.tape(script)
            for time in ((), ("--intervals",)):
                want = counts(scope, *time)
                for layout in ("-x,", "-x\\t", "-j"):
                    with self.subTest(scope=scope, time=time, layout=layout):
                        self.perftape("report", scope, *time, layout, "-o", "out")
                        self.assertEqual(counts("out", scope, *time), want)
