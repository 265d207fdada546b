"""The public reader, against hand arithmetic and against the commands on the same input."""

import subprocess
from datetime import datetime, timezone
from decimal import Decimal

from faults import each_fault
from harness import ROOT, TOOLS, Case

S = 10**9
EPOCH = 1_800_000_000 * S  # 2027-01-15T08:00:00Z
CONTEXT, LEVEL, NOT_SUPPORTED = 1, 2, 4
IDS = "cpu core cluster cache cache_level die socket node cpus pid tid ppid born unknown_id".split()
# The library's settings for each option of report.
SETTINGS = {
    "-A": "scope=1", "--per-core": "scope=2", "--per-die": "scope=3", "--per-socket": "scope=4",
    "--per-node": "scope=5", "--per-thread": "scope=6", "--per-cgroup": "scope=7",
    "--per-host": "scope=8", "--per-cluster": "scope=10", "--per-cache": "scope=11",
    "--per-process": "scope=12", "--per-comm": "scope=13", "--intervals": "split=1",
    "--per-run": "split=2", "-I2s": f"split=0,{2 * S}", "--context": "context",
    "--clock": "clock=0,0", "--time=1,": f"time={S},0", "--metric=r=cs/0": "metric=r=cs/0"}

MACHINE = f"""run epoch={EPOCH} period={S} flags=4
fact hostname web1
cpu 0 cluster=0 l3=0
cpu 5 socket=1 die=2 core=3 node=4 cluster=6 l3=5
cpu 7 socket=1 die=2 core=3 node=4 cluster=6 l3=5
event cs
event cycles flags=1
place cpu=0
place cpu=5
place cpu=7
series 0 0
series 0 1
series 0 2
context host.cpu_busy unit=sec decimals=2
context host.mem_available unit=bytes flags=1
context host.swap_in
snap 0 flags=1 0,0,0 0,0,0 0,0,0 | 0 100 ?
snap 1 1 10 100 | 50 100 ?
snap 4 2 20 200 | 125 500 ?
"""
TASKS = """event cs
place pid=10 tid=10 thread=a-1 parent=1
place pid=10 tid=11 thread=b born=500
grid
snap 1 1 2
"""


def run(command, status, count, head=""):
    """The exit status is known only after the first interval has been written."""
    return (f"run {head}\nfact command {command}\nfact note.size 4\nevent cs\nplace\ngrid\n"
            f"snap 1 1\nflush\nsnap 2 {count}\nfact exit_status {status}\n")


def utc(ns):
    return f"{datetime.fromtimestamp(ns // S, timezone.utc):%Y-%m-%dT%H:%M:%S}.{ns % S:09}"[:-3]


def cells(row, names):
    return [row.get(name) for name in names.split()]


class Library(Case):
    def read(self, *settings, files=("perf.ptape",), status=0, **options):
        """Gives the rows, and sets `runs` (from run 0), `events` and `said`."""
        done = subprocess.run([TOOLS / "library_rows", str(len(files)), *files, *settings],
                              cwd=self.dir, capture_output=True, timeout=120, **options)
        self.said = done.stderr.decode()
        self.assertEqual(done.returncode, status, self.said)
        found = {"row": [], "run": [], "event": []}
        for record in done.stdout.decode().split("\0\0")[:-1]:
            fields = dict(field.split("=", 1) for field in record.split("\0"))
            found[fields.pop("is")].append(fields)
        self.runs = found["run"]
        self.events = [(each["name"], each["unit"], int(each["traits"])) for each in found["event"]]
        return found["row"]

    def as_report(self, *options, files=("perf.ptape",), settings=None):
        """Gives the rows, having compared every column with the CSV."""
        rows = self.read(*settings or map(SETTINGS.get, options), files=files)
        table = self.rows("report", *options, *files)
        self.assertEqual(len(rows), len(table))
        for row, line in zip(rows, table):
            for column, text in line.items():
                self.check_cell(row, column, text)
        return rows

    def check_cell(self, row, column, text):
        got, where = row.get(column, ""), (column, row)
        if column == "run":
            self.assertEqual(got, text or "0", where)
        elif not got or not text:
            self.assertEqual(got, text, where)
        elif column == "time":
            self.assertEqual(utc(int(got)) + "Z", text, where)
        elif column in ("start", "end"):
            self.assertEqual(int(got), Decimal(text) * S, where)
        elif column == "value" and "count" in row:
            self.assertEqual(Decimal(row["count"]).scaleb(-int(row["decimals"])), Decimal(text))
        elif column in ("value", "stddev", "low", "mean", "high"):
            self.assertEqual(float(got), float(text), where)
        else:
            self.assertEqual(got, text, where)

    def rotated(self):
        """Three files of 10 s at 1 a second; then, from 60 s, one file at 100 a second."""
        (self.dir / "d").mkdir()
        for part in range(3):
            start = 10 * part
            self.tape(f"run id=1 part={part} epoch={EPOCH}\nfact hostname web1\n"
                      f"fact missed_ticks {part + 1}\nevent cs\nplace\ngrid\n" +
                      f"snap {start} flags=1 {start}\n" * bool(part) +
                      f"snap {start + 5} {start + 5}\nsnap {start + 10} {start + 10}\n" +
                      "fact exit_status 7\n" * (part == 2), f"d/a.20270115-0800{start:02}.000")
        self.tape(f"run id=2 epoch={EPOCH + 60 * S}\nfact hostname web1\nfact missed_ticks 9\n"
                  "event cs\nplace\ngrid\nsnap 5 500\nsnap 10 1000\n", "d/a.20270115-080100.000")
        return ["d"]


class Facts(Library):
    def test_a_total_has_its_own_runs_facts(self):
        self.tape(run("a", 0, 10) + run("b", 3, 20))
        self.assertEqual([cells(row, "value command exit_status")
                          for row in self.as_report("--per-run")],
                         [["10", "a", "0"], ["20", "b", "3"]])
        self.assertEqual(self.runs[2], {"command": "b", "note.size": "4", "exit_status": "3"})

    def test_an_interval_can_come_before_the_exit_status(self):
        self.tape(run("a", 0, 10) + run("b", 3, 20))
        rows = self.as_report("--intervals")
        self.assertEqual(cells(rows[2], "run command exit_status"), ["2", "b", None])
        self.assertEqual([facts.get("exit_status") for facts in self.runs], [None, "0", "3"])

    def test_a_mean_has_what_its_runs_agree_on(self):
        self.tape(run("a", 0, 10) + run("a", 3, 20) + run("a", 0, 30))
        self.assertEqual(cells(self.as_report()[0], "run value runs stddev command exit_status"),
                         ["0", "20", "3", "10", "a", None])
        self.assertEqual(self.runs[0], {"command": "a", "note.size": "4"})

    def test_the_files_of_a_run_are_joined(self):
        files = self.rotated()
        for settings in [], ["scan"]:
            self.read(*settings, files=files)
            self.assertEqual(self.runs, [
                {"hostname": "web1"},
                {"hostname": "web1", "started_ns": str(EPOCH), "missed_ticks": "6",
                 "exit_status": "7"},
                {"hostname": "web1", "started_ns": str(EPOCH + 60 * S), "missed_ticks": "9"}])

    def test_an_input_without_rows(self):
        self.tape("run period=5\nfact command a\nevent cs\n")
        self.assertEqual(self.as_report("--intervals"), [])
        self.assertEqual((self.runs[1], self.events),
                         ({"command": "a", "period_ns": "5"}, [("cs", "", 0)]))

    def test_a_scan_needs_no_counts(self):
        self.tape("run flags=8\nfact command a\n")
        self.read(status=2)
        self.assertEqual((self.read("scan"), self.runs[1]), ([], {"command": "a"}))
        self.read("scan", "scan", status=2)

    def test_a_scan_agrees_with_info(self):
        for name in "command", "context", "printed":
            file = ROOT / f"tests/data/golden/{name}.ptape"
            self.read("scope=6", "events=none", "scan", files=[file])
            info = {row["name"]: row["value"] for row in self.rows("info", file)}
            self.assertEqual(str(len(self.runs) - 1), info["runs"])
            for key in self.runs[1].keys() - {"started_ns", "period_ns"}:
                self.assertEqual(self.runs[1][key], info[key])
            for key, mask in ("events", 0), ("context", CONTEXT), ("not_supported", NOT_SUPPORTED):
                self.assertEqual(", ".join(name for name, _, traits in self.events
                                           if traits & ~LEVEL == mask), info.get(key, ""))

    def test_a_warning_from_opening_is_not_lost(self):
        files = self.rotated()
        (self.dir / "d/a.20270115-075900.000").touch()
        for settings in [], ["scan"], [f"clock=1,{EPOCH + S}"]:
            self.read(*settings, files=files, status=3)
            self.assertEqual(self.said.count("075900.000 is empty"), 1)


class Clock(Library):
    def test_a_rows_time(self):
        self.tape(MACHINE)
        row = self.as_report("--time=1,")[0]
        self.assertEqual(cells(row, "time end_time host"),
                         [str(EPOCH + S), str(EPOCH + 4 * S), "web1"])

    def test_a_mean_has_no_time_and_a_timeline_has(self):
        self.tape("".join(run("a", 0, 10 * n, f"epoch={EPOCH + 60 * n * S}") for n in (1, 3)))
        self.assertEqual(cells(self.as_report()[0], "value time"), ["20", None])
        self.assertEqual(cells(self.as_report("--clock")[0], "value time end_time"),
                         ["40", str(EPOCH + 60 * S), str(EPOCH + 182 * S)])
        self.assertEqual(self.as_report("--time=1,", "--clock")[0]["value"], "38")
        self.assertEqual(self.read("clock=1,2", f"time={S},0")[0]["value"], "38")

    def test_a_range_of_rotated_files(self):
        files = self.rotated()
        self.assertIn("nothing was recorded between", self.as_report(files=files)[0]["reason"])
        for start, end, total in (15, 25, "10"), (25, 65, "505"), (65, 0, "500"), (0, 5, "5"):
            times = [EPOCH + second * S if second else 0 for second in (start, end)]
            typed = "--time=" + ",".join(utc(ns) + "Z" if ns else "" for ns in times)
            setting = "clock={},{}".format(*times)
            self.assertEqual(self.as_report(typed, files=files, settings=[setting])[0]["value"],
                             total)
            self.as_report(typed, "--intervals", files=files, settings=[setting, "split=1"])

    def test_a_range_of_a_pipe(self):
        data = self.tape(MACHINE).read_bytes()
        for files, total in (["-"], "111"), (["-", *self.rotated()], "116"):
            rows = self.read(f"clock={EPOCH + S},{EPOCH + 4 * S}", "split=2", "events=cs",
                             files=files, input=data)
            self.assertEqual(str(sum(int(row.get("value", 0)) for row in rows)), total)

    def test_refusals(self):
        self.tape(TASKS)
        self.read("clock=0,0", status=2)
        self.assertIn("does not say when", self.said)
        self.read("clock=5,5", status=2)
        self.assertIn("ends before", self.said)


class Rows(Library):
    def ids(self, option):
        row = self.as_report(option)[-1 if option in ("--per-thread", "--per-process") else -2]
        return {name: int(row[name]) for name in IDS if name in row}

    def test_events_and_context(self):
        self.tape(MACHINE)
        self.assertEqual([row["name"] for row in self.as_report()], ["cs", "cycles"])
        self.read("events=cs")
        self.assertEqual(self.events, [
            ("cs", "", 0), ("cycles", "", NOT_SUPPORTED), ("host.cpu_busy", "sec", CONTEXT),
            ("host.mem_available", "bytes", CONTEXT | LEVEL), ("host.swap_in", "", CONTEXT)])
        self.assertEqual([cells(row, "traits count decimals coverage low mean high")
                          for row in self.as_report("--context")[:5]],
                         [["0", "222", "0", "1", None, None, None],
                          [str(NOT_SUPPORTED)] + [None] * 6,
                          [str(CONTEXT), "125", "2", "1", None, None, None],
                          [str(CONTEXT | LEVEL), "500", "0", "1", "100", "400", "500"],
                          [str(CONTEXT | NOT_SUPPORTED)] + [None] * 6])

    def test_an_event_that_one_run_supports(self):
        lacking = "run\nevent cs flags=1\nsnap 1\n"
        self.tape(lacking + run("a", 0, 10) + lacking)
        self.assertEqual(cells(self.as_report()[0], "traits value runs stddev"),
                         ["0", "10", "1", None])
        self.assertEqual(self.events, [("cs", "", 0)])

    def test_ids_of_cpus(self):
        self.tape(MACHINE)
        die = {"socket": 1, "die": 2, "cpus": 2}
        for option, ids in (("--per-host", {"cpus": 3}), ("-A", {"cpu": 7, "cpus": 1}),
                            ("--per-core", {**die, "core": 3}), ("--per-die", die),
                            ("--per-cluster", {**die, "cluster": 6}),
                            ("--per-cache", {**die, "cache_level": 3, "cache": 5}),
                            ("--per-socket", {"socket": 1, "cpus": 2}),
                            ("--per-node", {"node": 4, "cpus": 2})):
            self.assertEqual(self.ids(option), ids)
        self.assertEqual(self.as_report("-A")[0]["cpu"], "0")

    def test_ids_and_names_of_tasks(self):
        self.tape(TASKS + "run\n" + TASKS)
        self.assertEqual(self.ids("--per-thread"), {"pid": 10, "tid": 11, "born": 500})
        self.assertEqual(self.ids("--per-process"), {"pid": 10, "ppid": 1})
        self.assertEqual(cells(self.as_report("--per-comm")[0], "comm cgroup pid"),
                         ["a-1", "", None])
        self.tape("event cs\nplace cpu=0 cgroup=/a/b\ngrid\nsnap 1 1\n")
        self.assertEqual(cells(self.as_report("--per-cgroup")[0], "comm cgroup"), ["", "/a/b"])

    def test_exact_counts_and_coverage(self):
        self.tape("event cs\nevent t unit=msec decimals=6\nevent j scale=0.5\nevent idle\n"
                  f"event lost\nplace\ngrid\nsnap 1 {2**63 + 1} 1500001,4,1 3 0,0,0 0,5,0\n")
        rows = self.as_report("--metric=r=cs/0")
        self.assertEqual([cells(row, "count decimals coverage") for row in rows],
                         [[str(2**63 + 1), "0", "1"], ["6000004", "6", "0.25"], [None, None, "1"],
                          ["0", "0", None], [None] * 3, [None] * 3])
        self.assertEqual(rows[-1]["reason"], "division by zero")

    def test_values_that_are_not_exact(self):
        self.tape(run("a", 0, 10) + run("a", 0, 11))
        self.assertEqual(cells(self.as_report()[0], "value count"), ["10.5", None])
        self.tape(f"event cs\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 {2**63} {2**63}\n")
        row = self.read()[0]
        self.assertEqual((float(row["value"]), row.get("count")), (2**64, None))

    def test_perf_stat_output(self):
        (self.dir / "a.csv").write_text("S1,4,12.50,msec,task-clock,500,25.00,,\n"
                                        "S1,4,<not supported>,,cycles,0,100.00,,\n")
        row = self.as_report("--per-socket", files=["a.csv"])[0]
        self.assertEqual(Decimal(row["count"]).scaleb(-int(row["decimals"])), Decimal("12.5"))
        self.assertEqual(cells(row, "socket cpus running coverage raw time host"),
                         ["1", "4", "500", "0.25", None, None, ""])
        self.assertEqual(self.events, [("task-clock", "msec", 0), ("cycles", "", NOT_SUPPORTED)])

    def test_real_recordings(self):
        for name, *options in (["command", "-I2s"], ["context", "--context", "--per-cgroup"],
                               ["processes", "--context", "--per-process"], ["printed"]):
            self.assertTrue(self.as_report(*options,
                                           files=[ROOT / f"tests/data/golden/{name}.ptape"]))


class Faults(Library):
    def test_every_allocation_can_fail(self):
        files = self.rotated()
        for settings in ["scan"], ["context", f"clock={EPOCH + 25 * S},0"]:
            words = ["1", *files, *settings]
            clean = subprocess.run([TOOLS / "library_rows", *words], cwd=self.dir, check=True,
                                   capture_output=True).stdout
            for fault, done in each_fault(self.dir, *words, kinds="alloc", program="library_rows"):
                if done.returncode:
                    self.assertEqual(done.returncode, 2, fault)
                    self.assertIn(b"memory", done.stderr, fault)
                else:
                    self.assertEqual(done.stdout, clean, fault)
