"""perftape export, and reports over a fleet."""

import json
import os
import re
import resource
import shutil
import socket
import subprocess
import time
import urllib.parse
import urllib.request

from harness import Case

EPOCH = 1700000000
HOSTILE = 'a"b\\c} 1'
RECORDING = f"""
run epoch={EPOCH}000000000
fact hostname {HOSTILE}
event cycles
event instructions
event slots flags=1
event lost
place cpu=0 cgroup=web
place cpu=1 cgroup=db
grid
phase load
snap 1 100,4,4 200 ? 10 20 ?
phase %22serve%22
snap 2 200,8,5 400 ? 20 ? ?
snap 3 300,12,9 600 ? 30 60 ?
"""


class Perfetto(Case):
    def trace(self, script, *words):
        self.tape(script)
        self.perftape("export", "--format", "perfetto", "-o", "trace.json", *words)
        return json.loads((self.dir / "trace.json").read_text())["traceEvents"]

    @staticmethod
    def counter(events, name):
        return [(event["ts"], event["args"]["value"]) for event in events
                if event["ph"] == "C" and event["name"] == name]

    @staticmethod
    def lane(events, name):
        tids = [event["tid"] for event in events
                if event["name"] == "thread_name" and event["args"]["name"] == name]
        return [(event["name"], event["ts"], event["dur"]) for event in events
                if event["ph"] == "X" and event["tid"] in tids]

    def test_tracks_and_phases(self):
        events = self.trace(RECORDING, "-A")
        self.assertEqual(self.counter(events, "cycles [CPU0]"), [(0, 100), (1e6, 400), (2e6, 100)])
        self.assertEqual(self.counter(events, "insn_per_cycle [CPU0]")[0], (0, 2))
        self.assertEqual(self.lane(events, "phases"), [("load", 0, 1e6), ('"serve"', 1e6, 2e6)])
        self.assertEqual(events[0]["args"]["name"], f"run 1 on {HOSTILE}")

    def test_windows_keep_the_true_phases(self):
        events = self.trace(RECORDING, "-I", 3000, "--time", "1,")
        self.assertEqual(self.counter(events, "cycles"), [(1e6, 200 * 8 // 5 + 20)])
        self.assertEqual(self.lane(events, "phases"), [('"serve"', 1e6, 2e6)])

    def test_no_value_is_a_slice_and_not_a_zero(self):
        events = self.trace(RECORDING)
        self.assertEqual(self.counter(events, "lost") + self.counter(events, "slots"), [])
        self.assertEqual(self.lane(events, "lost"), [("not-counted", 0, 3e6)])
        events = self.trace("event cs\nplace tid=1 thread=a\nplace tid=2 thread=b\ngrid\n"
                            "snap 1 5 6\nsnap 2 9 -", "--per-thread")
        self.assertEqual(self.lane(events, "cs [b-2]"), [("absent", 1e6, 1e6)])

    def test_each_of_perfs_means_is_a_run(self):
        events = self.trace("run flags=2\nevent cs\ngrid\nsnap 1 5\n" * 2)
        self.assertEqual([event["pid"] for event in events if event["ph"] == "C"], [1, 2])

    def test_a_failure_leaves_no_file(self):
        self.tape(RECORDING)
        for words in ((), ("--format", "csv"), ("--format", "perfetto", "--per-thread")):
            self.perftape("export", "-o", "out", *words, status=2)
        self.assertEqual(os.listdir(self.dir), ["perf.ptape"])


class OpenMetrics(Case):
    def export(self, *words):
        """The samples of each series, having checked that no series or family is split."""
        self.perftape("export", "--format", "openmetrics", "-o", "out.om", *words)
        *lines, last = (self.dir / "out.om").read_text().splitlines()
        self.assertEqual(last, "# EOF")
        series, family, previous = {}, None, None
        for line in lines:
            if line.startswith("#"):
                family = line.split()[2]
                continue
            name, value, stamp = line.rsplit(" ", 2)
            if name != previous:
                self.assertRegex(name, rf"^{family}(_total)?{{")
                self.assertNotIn(name, series)
                series[name], previous = [], name
            series[name].append((float(stamp) - EPOCH, float(value)))
        return series

    def test_counters_are_running_sums_with_labels(self):
        self.tape(RECORDING)
        series = self.export("--per-cgroup")
        labels = r'host="a\"b\\c} 1",run="1",cgroup="web"}'
        self.assertEqual(series['perftape_event_total{event="cycles",' + labels],
                         [(0, 0), (1, 100), (2, 500), (3, 600)])
        self.assertEqual(series['perftape_run_value{event="cycles",' + labels], [(3, 400)])
        self.assertEqual({name.split("{")[0] for name in series if re.search("lost|slots", name)},
                         {"perftape_incomplete_intervals_total"})

    def test_more_samples_than_memory_holds(self):
        names, count = "".join(f"event e{n}\n" for n in range(20)), 27000
        self.tape(f"run epoch={EPOCH}000000000\n{names}grid\n" +
                  "".join(f"snap {n}{f' {n}' * 20}\n" for n in range(1, count)))
        self.perftape("export", "--format", "openmetrics", "-o", "out.om")
        want = [f'perftape_event_total{{event="e7",run="1"}} {n} {EPOCH + n}\n'
                for n in range(count)]
        self.assertTrue("".join(want) in (self.dir / "out.om").read_text())

    def test_undated_input_ends_when_its_file_did(self):
        (self.dir / "in").write_text("1.000000000,5,,cs\n1.000000000,6,,cs\n")
        os.utime(self.dir / "in", (EPOCH, EPOCH))
        self.assertEqual(self.export("in")['perftape_event_total{event="cs",run="1",repeat="2"}'],
                         [(-1, 0), (0, 6)])
        self.assertIn("when it was recorded", self.perftape("export", "--format=openmetrics",
                                                            "in").stderr)

    def test_a_folder_ends_when_its_newest_file_did(self):
        (self.dir / "d").mkdir()
        os.utime(self.tape("event cs\ngrid\nsnap 1 5", "d/a.ptape"), (EPOCH, EPOCH))
        self.assertEqual(self.export("d")['perftape_event_total{event="cs",run="1"}'],
                         [(-1, 0), (0, 5)])

    def serve(self):
        """Starts Prometheus on loopback over the blocks, and returns its address."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        (self.dir / "empty.yml").write_text("")
        log = self.dir / "server.log"
        with open(log, "w") as errors:
            server = subprocess.Popen(
                ["prometheus", "--config.file=empty.yml", "--storage.tsdb.path=blocks",
                 "--storage.tsdb.retention.time=100y", f"--web.listen-address={address}"],
                cwd=self.dir, stderr=errors)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        deadline = time.monotonic() + 120
        while "Server is ready" not in log.read_text():
            self.assertTrue(server.poll() is None and time.monotonic() < deadline, log.read_text())
            time.sleep(0.05)
        return address

    def test_prometheus_returns_the_totals(self):
        if not (shutil.which("promtool") and shutil.which("prometheus")):
            self.skipTest("prometheus is not installed")
        self.tape(RECORDING, "a.ptape")
        # Several snapshots in each millisecond.
        self.tape(f"run epoch={EPOCH}000000000\nfact hostname b\nevent instructions\nplace cpu=1\n"
                  "grid\n" + "".join(f"snap 0.{n * 5:04} {n}\n" for n in range(1, 1001)), "b.ptape")
        self.export("-A", "a.ptape", "b.ptape")
        subprocess.run("promtool tsdb create-blocks-from openmetrics out.om blocks".split(),
                       cwd=self.dir, check=True, capture_output=True)
        address, direct = self.serve(), urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def query(text, label):
            words = urllib.parse.urlencode({"query": text, "time": EPOCH + 10})
            with direct.open(f"http://{address}/api/v1/query?{words}", timeout=60) as reply:
                return {row["metric"][label]: row["value"][1]
                        for row in json.load(reply)["data"]["result"]}

        self.assertEqual(query('sum by (host) (perftape_event_total{event=~"inst.*"})', "host"),
                         {HOSTILE: "660", "b": "1000"})
        self.assertEqual(query('perftape_run_value{event="cycles"}', "cpu"),
                         {"0": "400", "1": "30"})
        self.assertEqual(query("sum by (event) (perftape_run_value)", "event"),
                         {"cycles": "430", "instructions": "1660"})


class ReusedThreadId(Case):
    def setUp(self):
        super().setUp()
        self.tape(f"run epoch={EPOCH}000000000\nevent cs\nplace pid=1 tid=7 thread=w\n"
                  "place pid=1 tid=7 thread=w born=1500000000\ngrid\n"
                  "snap 1 10 -\nsnap 2 - 20\nsnap 3 - 50\n")

    def export(self, name):
        return self.perftape("export", "--format", name, "--per-thread").stdout

    def test_openmetrics_has_a_series_for_each_thread(self):
        last = dict(line.split()[:2] for line in self.export("openmetrics").splitlines()
                    if line.startswith("perftape_"))
        self.assertEqual(last, {
            f'perftape_{family}{{event="cs",run="1",tid="7",{born}thread="w"}}': value
            for family in ("event_total", "run_value")
            for born, value in (("", "10"), ('born="1.5",', "50"))})

    def test_perfetto_has_a_track_for_each_thread(self):
        events = json.loads(self.export("perfetto"))["traceEvents"]
        self.assertEqual(Perfetto.counter(events, "cs [w-7]"), [(0, 10)])
        self.assertEqual(Perfetto.counter(events, "cs [w-7, born at 1.5 s]"),
                         [(1e6, 20), (2e6, 30)])

    def test_the_page_has_a_row_for_each_thread(self):
        page = self.perftape("report", "--format", "html").stdout
        self.assertEqual(re.findall(r'<th>(w-7[^<]*)</th>.*?"number"[^>]*>(\d+)', page),
                         [("w-7, born at 1.5 s", "50"), ("w-7", "10")])

    def test_so_are_processes(self):
        self.tape(f"run epoch={EPOCH}000000000\nevent cs\nplace pid=7 thread=w\n"
                  "place pid=7 thread=w born=1500000000\ngrid\nsnap 1 10 -\nsnap 2 - 20\n")
        self.assertIn("w-7, born at 1.5 s", self.perftape("report", "--per-process").stdout)
        text = self.perftape("export", "--format", "openmetrics", "--per-process").stdout
        self.assertRegex(text, r'perftape_run_value{.*born="1.5".*} 20 ')

    def test_text_tells_the_threads_apart(self):
        later = "w-7, born at 1.5 s"
        for words, rows in (([], [("w-7", "10"), (later, "50")]),
                            (["--intervals"], [("w-7", "10"), (later, "20"), (later, "30")])):
            text = self.perftape("report", "--per-thread", *words).stdout
            self.assertEqual(re.findall(r"(w-7.*?) +(\d+) +cs", text), rows)
        self.assertEqual([row["scope"] for row in self.rows("report", "--per-thread")], ["w-7"] * 2)


class RenamedThread(Case):
    def setUp(self):
        super().setUp()
        self.tape("".join(f"run id=3 part={part} epoch={EPOCH}000000000\nevent cs\n"
                          f"place pid=1 tid=7 thread={name}\ngrid\n{snaps}"
                          for part, name, snaps in ((0, "old", "snap 1 5\nsnap 2 7\n"),
                                                    (1, "new", "snap 2 flags=1 0\nsnap 4 8\n"))))

    def export(self, name):
        return self.perftape("export", "--format", name, "--per-thread").stdout

    def test_openmetrics_has_one_series_that_ends_at_the_total(self):
        last = dict(line.split()[:2] for line in self.export("openmetrics").splitlines()
                    if line.startswith("perftape_"))
        self.assertEqual(last, {f'perftape_{name}{{event="cs",run="1",tid="7",thread="new"}}': "15"
                                for name in ("event_total", "run_value")})

    def test_perfetto_has_one_track_that_is_never_absent(self):
        text = self.export("perfetto")
        self.assertEqual(Perfetto.counter(json.loads(text)["traceEvents"], "cs [old-7]"),
                         [(0, 5), (1e6, 2), (2e6, 8)])
        self.assertNotIn("absent", text)

    def test_other_runs_threads_are_not_taken_for_it(self):
        self.tape("event cs\nplace pid=1 tid=7 thread=other\ngrid\nsnap 1 1", "second")
        rows = self.rows("report", "--per-thread", "perf.ptape", "second")
        self.assertEqual([(row["scope"], row["value"]) for row in rows],
                         [("new-7", "15"), ("other-7", "1")])


class Fleet(Case):
    def test_a_thousand_files_from_ten_hosts(self):
        places = "".join(f"place cpu={cpu}\n" for cpu in range(64))
        for host in range(10):
            self.tape(f"fact hostname h{host}\nevent cycles\nevent instructions\n{places}grid\n"
                      f"snap 1{f' {host} {3 * host}' * 64}\n", f"h{host}")

        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

        names = [f"h{n % 10}" for n in range(1000)]
        rows = self.rows("report", *names, preexec_fn=few_descriptors)
        self.assertEqual(self.row(rows, name="cycles")["value"], str(64 * sum(range(10))))
        self.assertEqual(self.row(rows, name="insn_per_cycle")["value"], "3")
        row = self.row(self.rows("report", "--per-host", *names), scope="h7", name="cycles")
        self.assertEqual((row["value"], row["runs"]), (str(64 * 7), "100"))
