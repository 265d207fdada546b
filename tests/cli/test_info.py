"""perftape info."""

import json

from harness import Case
from perfdata import PerfData

RUN = """run id={run} epoch=1700000000000000000 period=500000000
fact hostname alpha
fact command make -j8
fact build_id 0123
fact perf_event_paranoid -1
fact missed_ticks 2
fact recorder_cpu_ns 10000000
fact finished no
cpu 0
cpu 1 core=1
cpu 2 socket=1 node=1
event cycles
event slots flags=1
place cpu=2
place cpu=1 tid=9 pid=8 thread=cc cgroup=/jobs
grid
phase link
snap 0.5 1 1
snap 1 flags=4 1 1
run id={run} part=1
fact missed_ticks 3
fact exit_status {status}
event cycles
grid
snap 1.5 flags=1 0
snap 2 1
"""


class Info(Case):
    def info(self, *words, **options):
        return {row["name"]: row["value"] for row in self.rows("info", *words, **options)}

    def test_a_run_of_two_segments(self):
        path = self.tape(RUN.format(run=1, status=0))
        self.assertEqual(self.info(), {
            "format": "perftape", "size_bytes": str(path.stat().st_size), "finished": "yes",
            "damaged": "no", "runs": "1", "snapshots": "3", "started": "2023-11-14T22:13:20Z",
            "period_ms": "500", "command": "make -j8", "build_id": "0123", "hostname": "alpha",
            "perf_event_paranoid": "-1", "missed_ticks": "5", "recorder_cpu_ns": "10000000",
            "recorder_cpu_pct": "0.5", "fact.finished": "no", "sockets": "2", "dies": "2",
            "cores": "3", "numa_nodes": "2", "cpus_counted": "1-2", "events": "cycles",
            "not_supported": "slots", "threads": "cc-9", "pids": "8", "cgroups": "/jobs",
            "phases": "link", "exit_status": "0", "intervals": "3", "duration_s": "2",
            "paused_s": "0.5", "gaps": "1", "gaps_s": "0.5"})

    def test_later_runs_show_what_differs(self):
        self.tape(RUN.format(run=1, status=0) + RUN.format(run=2, status=0) +
                  RUN.format(run=3, status=7).replace("fact hostname alpha", "fact note.why slow"))
        later = {name: value for name, value in self.info().items() if name.startswith("run")}
        self.assertEqual(later, {"runs": "3", "run3.exit_status": "7", "run3.hostname": "",
                                 "run3.note.why": "slow"})

    def test_many_threads_lose_their_ids_but_no_name(self):
        places = [f"place pid={i} tid={i} thread={'cc' if i < 3000 else 'ld'}"
                  for i in range(1, 3001)]
        self.tape("\n".join(["event cycles", *places, "grid", "snap 1" + " 1" * 3000]))
        info = self.info()
        self.assertRegex(info["threads"], r"^cc-1, cc-2, .{1900,2100}, cc, ld$")
        self.assertRegex(info["pids"], r"^1, 2, .{,2000}, \.\.\.$")

    def test_the_facts_of_a_benchmark_are_known(self):
        self.tape("fact case old\nfact round 2\nfact gates cs=+1\nevent cs\ngrid\nsnap 1 1")
        self.assertEqual([self.info().get(name) for name in ("case", "round", "gates")],
                         ["old", "2", "cs=+1"])

    def test_samples_alone_show_the_time(self):
        data = PerfData()
        for seconds in 5, 6, 8:
            data.sample(10, 10, 0, 0x1000, 0x2000, 0, time=seconds * 10**9)
        data.write(self.dir / "perf.data")
        for words, times in (([], [None, "3"]), (["--time", "0.5,"], ["1", "2"])):
            info = {row["name"]: row["value"] for row in self.rows("info", "perf.data", *words)}
            self.assertEqual([info.get("start_s"), info["duration_s"]], times)

    def test_health(self):
        path = self.tape("event cycles\ngrid\nsnap 1 1\nflush\nsnap 2 2\nkill")
        self.assertEqual([self.info()[name] for name in ("finished", "snapshots")], ["no", "2"])
        path.write_bytes(path.read_bytes().replace(b"\xa7PTB\x02", b"wrong", 1))
        self.assertEqual(self.info(status=3)["damaged"], "yes")

    def test_formats(self):
        self.tape(RUN.format(run=1, status=0))
        rows = json.loads(self.perftape("info", "--format", "json").stdout)["rows"]
        self.assertIn({"name": "exit_status", "value": 0}, rows)
        self.assertIn({"name": "build_id", "value": "0123"}, rows)
        for form, pattern in [("text", r"\nhostname +alpha\n"),
                              ("markdown", r"\n\| hostname \| alpha \|\n"),
                              ("html", r"(?s)^<!DOCTYPE html>.*hostname.*alpha.*</html>\n$")]:
            self.assertRegex(self.perftape("info", "--format", form).stdout, pattern)
