"""Clock times, folders and timelines. Each second counts a known number, so sums show the range."""

import json
import os
import re
import shutil
import subprocess
from datetime import datetime, timezone

from harness import PERFTAPE, Case
from perfdata import PerfData, halves
from perfdata import words as pack

BERLIN = {**os.environ, "TZ": "CET-1CEST,M3.5.0,M10.5.0/3"}
UTC = {**os.environ, "TZ": "UTC"}


def moment(text):
    return int(datetime.fromisoformat(text).replace(tzinfo=timezone.utc).timestamp())


class Timeline(Case):
    def perftape(self, *words, **options):
        return super().perftape(*words, **{"env": UTC, **options})

    def script(self, epoch, start, end, step=10, rate=1, host="web1", head="", flags=0):
        """A run's part from `start` to `end` seconds, in which cs counts `rate` a second."""
        text = (f"run epoch={epoch}000000000 period={step}000000000 {head}\nfact hostname {host}\n"
                f"event cs flags={flags}\nplace\ngrid\n")
        text += f"snap {start} flags=1 {start * rate}\n" * bool(start)
        return text + "".join(f"snap {time} {time * rate}\nflush\n"
                              for time in range(start + step, end + 1, step))

    def rotated(self, began, files, seconds=60, base="d/host.ptape", skew=0, **options):
        (self.dir / "d").mkdir(exist_ok=True)
        epoch, names = moment(began), []
        for part in range(files):
            named = datetime.fromtimestamp(epoch + part * seconds + skew, timezone.utc)
            names.append(f"{base}.{named:%Y%m%d-%H%M%S}.000")
            head = f"id={epoch}{len(base)} part={part}"
            self.tape(self.script(epoch, part * seconds, (part + 1) * seconds, head=head,
                                  **options), names[-1])
        return names

    def restarted(self):
        """15:00 to 15:03 at 1 a second, and 15:10 to 15:12 at 100."""
        return (self.rotated("2026-12-25T15:00:00", 3) +
                self.rotated("2026-12-25T15:10:00", 2, rate=100))

    def total(self, *words, **options):
        return self.row(self.rows("report", *words, **options), name="cs")

    def span(self, time, *words, **options):
        row = self.total("--time", time, *words or ["d"], **options)
        return row["time"][:19], row["value"]


class Restarts(Timeline):
    def test_rotated_runs_are_added_and_the_gap_shows(self):
        names = self.restarted()
        for words in ["d"], ["-i", "d/"], names, ["d/host.ptape"], names[3:] + names[:3]:
            row = self.total(*words)
            self.assertEqual([row[key]
                              for key in ("run", "start", "end", "value", "runs", "status")],
                             ["", "0", "720", "12180", "", "partial"])
            self.assertEqual((row["time"], row["host"]), ("2026-12-25T15:00:00.000000Z", "web1"))
            self.assertIn("nothing was recorded between", row["reason"])
        rate = self.row(self.rows("report", "--metric", "r=cs/duration_time", "d"), name="r")
        self.assertAlmostEqual(float(rate["value"]), 12180 / 300)
        text = self.perftape("report", "d", env=BERLIN).stdout
        self.assertIn("from 2026-12-25 16:00:00.000 to 16:12:00.000 CET", text)
        self.assertNotIn("mean", text)
        self.assertEqual([row["value"] for row in self.rows("report", "--per-run", "d")],
                         ["180", "12000"])

    def test_a_metric_never_takes_the_notes_of_another_run(self):
        def per_note(runs, *words):
            self.tape("".join(
                self.script(1000 * (i + 1), 0, 10, host=host).replace(
                    "event", f"fact note.n {note}\nfact note.other {i}\nevent")
                for i, (host, note) in enumerate(runs)))
            rows = self.rows("report", "--clock", "--metric", "x=cs/n", *words)
            return [row["value"] or row["reason"] for row in rows if row["name"] == "x"]

        unknown = "it depends on the run: use --per-run"
        self.assertEqual(per_note([("a", 4), ("a", 4)]), ["5"])
        self.assertEqual(per_note([("a", 2), ("a", 4)]), [unknown])
        self.assertEqual(per_note([("a", 2), ("a", 2), ("b", 5), ("c", 4), ("c", 4)], "--per-host"),
                         [unknown, "2", "5"])

    def test_rows_over_time_keep_their_released_columns(self):
        self.restarted()
        rows = self.rows("report", "-I", "2m", "d")
        self.assertEqual([(row["run"], row["start"], row["time"][11:19]) for row in rows],
                         [("1", "0", "15:00:00"), ("1", "120", "15:02:00"), ("2", "0", "15:10:00")])
        text = self.perftape("report", "-I", "2m", "d").stdout
        self.assertEqual(text.count("Counts"), 1)
        self.assertRegex(text, r"15:02:00.000 +15:03:00.000 +60 +cs\n\n gap: .* 15:03:00.000 to "
                               r"15:10:00.000 UTC\n\n 15:10:00.000")

    def test_other_runs_are_a_mean_unless_the_clock_is_asked_for(self):
        start = moment("2026-12-25T15:00:00")
        self.tape(self.script(start, 0, 60) + self.script(start + 100, 0, 60, rate=3))
        self.assertEqual([self.total()[key] for key in ("value", "time", "host")],
                         ["120", "", "web1"])
        self.assertEqual(self.total("--clock")["value"], "240")
        self.assertEqual(self.total("--time", "-20")["value"], "40")
        self.assertEqual(self.total("--clock", "--time", "-20")["value"], "60")

    def test_rotated_and_other_runs_of_a_host_go_by_the_first(self):
        rotated, = self.rotated("2026-12-25T15:00:00", 1)
        other = self.tape(self.script(moment("2026-12-25T16:00:00"), 0, 60, rate=3))
        for words, value, said in (([rotated, other], "240", ["added up"]),
                                   ([other, rotated], "120", ["averaged"]),
                                   (["--clock", other, rotated], "240", [])):
            self.assertEqual(self.total(*words)["value"], value)
            warnings = self.perftape("report", *words).stderr
            self.assertEqual(re.findall(r"rotated ones are; all are ([\w ]+)", warnings), said)

    def test_a_joined_copy_still_knows_that_it_was_rotated(self):
        start = moment("2026-12-25T15:00:00")
        for line, command, value in (("--rotate 1h -a", "", "240"),
                                     ("job --rotate 1", "job --rotate 1", "120")):
            facts = f"fact recorder_command perftape record {line}\nfact command {command}\n"
            self.tape(self.script(start, 0, 60).replace("event", facts + "event") +
                      self.script(start + 100, 0, 60, rate=3).replace("event", facts + "event"))
            self.assertEqual(self.total()["value"], value)

    def test_a_level_is_the_last_one(self):
        self.rotated("2026-12-25T15:00:00", 1, flags=4)
        self.rotated("2026-12-25T15:10:00", 1, flags=4, rate=2)
        self.assertEqual(self.total("d")["value"], "120")

    def test_hosts_are_added_and_overlapping_runs_refused(self):
        self.restarted()
        self.rotated("2026-12-25T15:01:00", 1, base="d/other.ptape", host="web2", rate=7)
        self.assertEqual([self.total("d")[key] for key in ("value", "host")], ["12600", ""])
        self.assertEqual({row["scope"]: row["value"]
                          for row in self.rows("report", "--per-host", "d")},
                         {"web1": "12180", "web2": "420"})
        self.rotated("2026-12-25T15:01:00", 1, base="d/b.ptape")
        self.assertIn("at the same time", self.perftape("report", "d", status=2).stderr)

    def test_windows_begin_at_round_times(self):
        self.rotated("2026-12-25T15:00:40", 2)
        self.assertEqual([(row["time"][11:19], row["value"])
                          for row in self.rows("report", "--clock", "-I", "1m", "d")],
                         [("15:00:40", "20"), ("15:01:00", "60"), ("15:02:00", "40")])


class Times(Timeline):
    def test_ways_to_write_a_range(self):
        self.restarted()
        for time in ("15:01,15:02", "15:01:00.0,+1m", "15:01", "16:01+01:00,15:02Z", "-11m,-10m",
                     "2026-12-25T15:01:00Z,2026-12-25 15:02", "2026-12-25t10:01-0500, +60",
                     "15:01,-10m", "-11m,15:02", "15:01,2026-12-25T15:02:00Z", "-660,+1min"):
            with self.subTest(time):
                self.assertEqual(self.span(time), ("2026-12-25T15:01:00", "60"))
        self.assertEqual(self.span("16:01,16:02", env=BERLIN), ("2026-12-25T15:01:00", "60"))
        for time, value in (("-30s", "3000"), (",15:01", "60"), ("15:11,", "6000"),
                            ("14:00,", "12180"),
                            ("2026-12-25", "12180"), ("15:02,15:11", "6060"), ("16:00,", ""),
                            ("15:05,15:06", ""), ("1m,2m", "6060")):
            with self.subTest(time):
                self.assertEqual(self.span(time)[1], value)
        self.assertEqual(self.total("--time", "15:05,15:11", "d")["status"], "measured")

    def test_a_range_from_the_end_can_begin_before_the_run(self):
        self.tape(self.script(moment("2026-12-25T15:00:00"), 0, 60))
        for time, value in (("-80,+30", "10"), ("-80,-50", "10"), ("-5m,+1m", ""),
                            ("-30,+20", "20"), ("-30,50", "20"), ("-30,20", "")):
            with self.subTest(time):
                self.assertEqual(self.total("--time", time)["value"], value)

    def test_midnight_and_several_days(self):
        self.rotated("2026-12-24T12:00:00", 2, seconds=86400, step=3600)
        self.assertEqual(self.span("2026-12-24T23:00,01:00"), ("2026-12-24T23:00:00", "7200"))
        self.assertEqual(self.span("23:00,01:00"), ("2026-12-25T23:00:00", "7200"))
        self.assertEqual(self.span("13:00,14:00"), ("2026-12-25T13:00:00", "3600"))
        self.assertEqual(self.span("10:00,11:00"), ("2026-12-26T10:00:00", "3600"))
        self.assertIn("the last is taken, at 2026-12-25 23:00",
                      self.perftape("report", "--time", "23:00,01:00", "d").stderr)
        self.assertIn(" 2026-12-25 UTC:\n 00:00:00.000",
                      self.perftape("report", "--intervals", "d").stdout)

    def test_summer_time(self):
        self.rotated("2026-10-24T23:00:00", 4, seconds=3600, step=600)
        self.assertEqual(self.span("01:30,03:30", env=BERLIN), ("2026-10-24T23:30:00", "10800"))
        for time in "02:10,02:20", "2026-10-25T02:10,+10m":
            self.assertEqual(self.span(time, env=BERLIN), ("2026-10-25T01:10:00", "600"))
            self.assertIn("more than once",
                          self.perftape("report", "--time", time, "d", env=BERLIN).stderr)
        self.assertEqual(self.span("02:10+02,+10m", env=BERLIN), ("2026-10-25T00:10:00", "600"))
        self.assertIn(" 2026-10-25 CET:\n 02:00:00.000",
                      self.perftape("report", "--intervals", "d", env=BERLIN).stdout)
        self.assertIn("skipped", self.perftape("report", "--time", "2026-03-29T02:30,", "d",
                                               env=BERLIN, status=2).stderr)

    def test_mistakes(self):
        self.restarted()
        self.tape("event cs\nplace\ngrid\nsnap 1 1")
        for words, message in [
                ("--time 25:00, d", "START,END"), ("--time 2026-02-30, d", "START,END"),
                ("--time +5, d", "START,END"), ("--time 15:00,30 d", "+30s"),
                ("--time -1m,-2m d", "ends before"),
                ("--time 2026-12-25,2026-12-24 d", "ends before"),
                ("--time 15:00, -", "needs a file"), ("--time 15:00, missing", "missing"),
                ("--time 15:00,", "when it was recorded"), ("--clock", "when it was recorded"),
                ("-I 5x d", "such as 2s")]:
            with self.subTest(words):
                self.assertIn(message,
                              self.perftape("report", *words.split(), status=2, input="").stderr)
        self.assertIn("the input is from 2026-12-25 15:00:00.000 to 15:12:00.000 UTC",
                      self.perftape("report", "--time", "1:30,2:00", "d").stderr)

    def test_a_pipe_takes_times_with_a_date(self):
        joined = b"".join((self.dir / name).read_bytes() for name in self.restarted())
        done = subprocess.run([PERFTAPE, "report", "-x,", "--time", "2026-12-25T15:11Z,", "-"],
                              input=joined, capture_output=True, check=True)
        self.assertTrue(done.stdout.startswith(b"6000,"), done.stdout)


class Folders(Timeline):
    def test_what_is_in_it_and_in_which_order(self):
        (self.dir / "d/sub").mkdir(parents=True)
        for name, start, rate in (("z", 100, 1), ("a.ptape", 300, 3), ("m.ptape", 200, 2),
                                  ("a.ptape.old", 50, 9), (".hidden", 60, 9),
                                  ("sub/b.ptape", 70, 9)):
            self.tape(self.script(start, 0, 10, rate=rate), f"d/{name}")
        (self.dir / "d/README").write_text("Recordings\n")
        self.assertEqual([row["value"] for row in self.rows("report", "--per-run", "d")],
                         ["10", "20", "30"])
        self.assertRegex(self.perftape("verify", "-i", "d").stdout, r"^d/z: ok.*\nd/m.*\nd/a.*\n$")
        self.assertIn("missing", self.perftape("list", "metrics", "-i", "d").stdout)
        self.assertIn("same file", self.perftape("report", "d", "-o", "d/z", status=2).stderr)
        self.perftape("report", "d", "-o", "d/README")
        row = self.row(self.rows("diff", "d/z", "-i", "d/m.ptape"), name="cs")
        self.assertEqual((row["base"], row["new"]), ("10", "20"))
        (self.dir / "d/broken.ptape").write_bytes(b"\0\1\2")
        self.assertIn("broken.ptape", self.perftape("report", "d", status=2).stderr)
        (self.dir / "empty").mkdir()
        self.assertIn("has no recordings", self.perftape("report", "empty", status=2).stderr)

    def test_only_the_files_of_the_range_are_opened(self):
        if not shutil.which("strace"):
            self.skipTest("strace is not installed")
        names = self.rotated("2026-12-25T15:00:00", 30)
        for time, needed in (("2026-12-25T15:10:10Z,+20s", [10]), ("15:10:30,+1m", [10, 11, 29]),
                             ("-30s", [29])):
            done = subprocess.run(["strace", "-e", "trace=openat", PERFTAPE, "report", "--time",
                                   time, "d"],
                                  cwd=self.dir, capture_output=True, text=True, env=UTC)
            self.assertEqual([i for i, name in enumerate(names) if name in done.stderr], needed)

    def test_names_that_differ_from_the_times_lose_nothing(self):
        for skew in -150, 150:
            self.rotated("2026-12-25T15:00:00", 10, skew=skew)
            self.assertEqual(self.span("15:04:30,15:06"), ("2026-12-25T15:04:30", "90"))
            shutil.rmtree(self.dir / "d")


class OtherCommands(Timeline):
    def test_diff(self):
        self.restarted()
        row = self.row(self.rows("diff", "--base-time", "15:01,15:02", "--new-time", "-1m", "d"),
                       name="cs")
        self.assertEqual((row["base"], row["new"]), ("60", "6000"))
        row = self.row(self.rows("diff", "--base-time", "15:02,15:11", "--new-time", "15:05,15:11",
                                 "d"),
                       name="cs")
        self.assertEqual([row[key] for key in ("base", "new", "base_runs", "new_runs")],
                         ["6060", "6000", "1", "1"])
        rows = self.rows("diff", "-I", "1m", "--base-time", "15:01,15:03", "--new-time", "15:10,",
                         "d")
        self.assertEqual([(row["base"], row["new"]) for row in rows if row["name"] == "cs"],
                         [("60", "6000")] * 2)

    def test_convert_reports_the_same(self):
        self.restarted()
        for time in "15:02:30,15:10:30", "15:05,15:11", "-90s":
            self.perftape("convert", "--time", time, "d", "-o", "cut")
            ours, theirs = (self.total("--clock", *words)
                            for words in (["cut"], ["--time", time, "d"]))
            for key in "value", "status", "time", "start", "end":
                self.assertEqual(ours[key], theirs[key], time)

    def test_info_and_exports(self):
        self.restarted()
        facts = {row["name"]: row["value"]
                 for row in self.rows("info", "--time", "15:01,15:02", "d")}
        self.assertEqual((facts["start_time"], facts["end_time"], facts["intervals"]),
                         ("2026-12-25T15:01:00.000000Z", "2026-12-25T15:02:00.000000Z", "6"))
        self.assertRegex(self.perftape("info", "d").stdout, "run2.end_time +2026-12-25T15:12:00")
        trace = json.loads(self.perftape("export", "--format", "perfetto", "-I", "1m", "--time",
                                         "15:02,15:11", "d").stdout)["traceEvents"]
        self.assertEqual([event["ts"] / 1e6 for event in trace if event["ph"] == "C"],
                         [moment("2026-12-25T15:02:00"), moment("2026-12-25T15:10:00")])

    def test_c2c(self):
        data = PerfData()
        data.features[29] = halves(1, 1) + pack(moment("2026-12-25T15:00:00") * 10**9, 0)
        for second in 30, 70, 80, 130:
            data.sample(10, 10, 0, 0x1000, 0x2000, 1 << 1, time=second * 10**9)
        data.write(self.dir / "perf.data")
        self.perftape("convert", "perf.data", "-o", "perf.ptape")
        for name in "perf.data", "perf.ptape":
            for time, expected in (("15:01,", [("15:01:00", "2"), ("15:02:00", "1")]),
                                   ("-10s", [("", "1")])):
                rows = self.rows("c2c", "--stats", "-I", "1m", "--time", time, "-i", name)
                self.assertEqual([(row["time"][11:19], row["value"]) for row in rows
                                  if row["name"] == "nr_entries"], expected)

    def test_a_page_has_one_timeline(self):
        self.restarted()
        page = self.perftape("report", "--format", "html", "d").stdout
        self.assertEqual(page.count('class="chart-group"'), 1)
        self.assertIn('"clock":54000.000000,', page)
        self.assertIn('"times":[[0,10,', page)
        self.assertIn(",170,180,600,610,", page)
        self.assertIn(">gap</span>", page)
