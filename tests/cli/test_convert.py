"""perftape convert: cutting, thinning, joining, repairing, and how it writes."""

import os
import pty
import random
import resource
import signal
import subprocess
import time

from harness import PERFTAPE, Case
from perfdata import PerfData
from samples import list_samples

BASE, GAP, PAUSED = 1, 2, 4
EVENTS = ["cycles", "instructions", "task-clock unit=msec decimals=6", "level flags=4",
          "printed flags=2"]
STEADY = "event cycles\ngrid\n" + "".join(f"snap {i} {10 * i}\n" for i in range(1, 7))


def random_reading(rng, total):
    """Advances one series' running totals, with every oddity that a reading can have."""
    if rng.random() < 0.06:
        return rng.choice("-?")
    enabled = rng.choice([0, 1000, 1000, 1000, 1000])
    running = rng.choice([enabled, enabled, enabled, rng.randint(0, enabled)])
    for i, step in enumerate([rng.randrange(1000) if running else 0, enabled, running]):
        total[i] += step
    if rng.random() < 0.01:
        total[0] //= 2
    return ",".join(map(str, [*total, rng.choice([1] * 20 + [3, 5, 13, 13])]))


def random_segment(rng, now_ms, later):
    lines = [f"event {event}" for event in EVENTS] + ["event absent flags=1"]
    totals = []
    for step in range(rng.randint(5, 25)):
        while len(totals) < 3 * len(EVENTS) or (step and rng.random() < 0.1):
            cpu = len(totals) // len(EVENTS)
            lines += [f"place cpu={cpu % 3} tid={100 + cpu} thread=t", "grid"]
            totals += [[0, 0, 0] for _ in EVENTS]
        flags = BASE if later and not step else rng.choice([0] * 20 + [BASE, GAP, PAUSED, PAUSED])
        now_ms += rng.choice([0, 0, 900] if flags == BASE else [0, 30, 100, 100, 100, 100, 700])
        if rng.random() < 0.15:
            lines.append(f"phase {rng.choice('abc')}")
        readings = [",".join(map(str, total)) if flags & (BASE | GAP)
                    else random_reading(rng, total) for total in totals]
        lines.append(f"snap {now_ms / 1000} flags={flags} {' '.join(readings)}")
        if flags == GAP or (flags == BASE and (step or later)):
            lines.append("flush")
    return lines, now_ms


def random_script(rng):
    lines = []
    for run in range(1, rng.randint(2, 3)):
        now_ms = 0
        for part in range(rng.randint(1, 3)):
            segment, now_ms = random_segment(rng, now_ms, part)
            lines += [f"run id={run} part={part}", *segment]
    return "\n".join(lines)


class Cutting(Case):
    def counts(self, *words):
        return [(row["start"], row["end"], row["value"])
                for row in self.rows("report", *words) if row["kind"] == "event"]

    def test_a_cut_reports_what_its_options_report_on_the_original(self):
        for seed in range(int(os.environ.get("PERFTAPE_TEST_SEEDS", 30))):
            rng = random.Random(seed)
            self.tape(random_script(rng))
            start = rng.randrange(300) / 1000
            cuts = [["--time", rng.choice([f"{start},", f"{start},{start + 1.2}", ",1.55"])],
                    ["-e", rng.choice(["cycles,instructions", "*l*", "printed,absent"])],
                    ["-C", rng.choice(["0", "1-2"])]]
            cut = sum(rng.sample(cuts, rng.randint(0, 3)), [])
            thin = rng.choice([[], ["-I", 250], ["-I", 1000]])
            self.perftape("convert", *cut, *thin, "perf.ptape", "-o", "cut.ptape")
            views = [[], ["--per-run", "-A"], ["--per-phase"], ["--per-thread"], ["--no-scale"]]
            for view in [rng.choice(views), rng.choice(views) + (thin or ["--intervals"])]:
                view += ["--metric", "seconds=duration_time"] if "-e" not in cut else []
                with self.subTest(seed=seed, cut=cut + thin, view=view):
                    lost = {"low": "", "mean": "", "high": ""} if thin else {}
                    self.assertEqual(
                        self.rows("report", *view, "cut.ptape"),
                        [row | lost for row in self.rows("report", *view, *cut, "perf.ptape")])

    def test_windows_become_intervals_and_times_stay(self):
        self.tape(STEADY)
        self.perftape("convert", "--time", "1.4,5.5", "-I", 2000, "perf.ptape", "-o", "cut.ptape")
        self.assertEqual(self.counts("--intervals", "cut.ptape"),
                         [("1", "2", "10"), ("2", "4", "20"), ("4", "5", "10")])

    def test_a_window_is_split_where_its_phase_changes(self):
        self.tape(STEADY.replace("snap 3", "phase late\nsnap 3"))
        self.perftape("convert", "-I", 60000, "perf.ptape", "-o", "perf.ptape")
        self.assertEqual(self.counts("--intervals"), [("0", "2", "20"), ("2", "6", "40")])

    def test_the_cpu_time_of_the_whole_run_does_not_meet_the_counts_of_a_part(self):
        self.tape("fact user_time_ns 6000000000\n" + STEADY)
        self.perftape("convert", "--time", "0,2", "perf.ptape", "-o", "cut.ptape")
        for name, values in [("perf.ptape", ["10"]), ("cut.ptape", [])]:
            rows = self.rows("report", "--metric", "each=cycles / user_time", name)
            self.assertEqual([r["value"] for r in rows if r["name"] == "each" and r["value"]],
                             values)

    def test_samples_are_cut_by_their_own_time(self):
        data = PerfData()
        for second in range(6):
            data.sample(1, 1, 0, 0x1000, 0x2000 + second, 0, time=(second + 1) * 10**9)
        data.write(self.dir / "perf.data")
        self.perftape("convert", "--time", "1.5,3.5", "perf.data", "-o", "cut.ptape")
        self.assertEqual(list_samples(self.dir / "cut.ptape")[0],
                         list_samples(self.dir / "perf.data")[0][2:4])

    def test_a_cut_that_cannot_be_made_leaves_the_input(self):
        before = self.tape(STEADY).read_bytes()
        for words, message in [(["--time", "50,"], "nothing was recorded"),
                               (["-e", "misspelt"], "no event matches"), (["-C", 1], "by CPU"),
                               (["absent.ptape"], "absent.ptape")]:
            done = self.perftape("convert", "perf.ptape", *words, "-o", "perf.ptape", status=2)
            self.assertIn(message, done.stderr)
            self.assertEqual([file.read_bytes() for file in self.dir.iterdir()], [before])


class Joining(Case):
    def test_parts_make_one_run_and_must_be_in_order(self):
        self.tape("run id=7\nevent cycles\ngrid\nsnap 1 10", "a")
        self.tape("run id=7 part=1\nevent cycles\ngrid\nsnap 1 flags=1 10\nsnap 2 25", "b")
        self.tape("event cycles\ngrid\nsnap 1 3", "c")
        self.perftape("convert", "a", "b", "c", "-o", "perf.ptape")
        self.assertEqual([(r["run"], r["value"]) for r in self.rows("report", "--per-run")
                          if r["name"] == "cycles"], [("1", "25"), ("2", "3")])
        done = self.perftape("convert", "b", "a", "-o", "x", status=2)
        self.assertIn("oldest first", done.stderr)

    def test_a_damaged_file_becomes_a_clean_one_with_its_gap(self):
        path = self.tape(STEADY.replace("snap", "flush\nsnap"))
        whole = path.read_bytes()
        blocks = [i for i in range(len(whole)) if whole.startswith(b"\xa7PTB\x02", i)]
        path.write_bytes(whole[:blocks[2]] + bytes(8) + whole[blocks[2] + 8:])
        before = self.rows("report", "--intervals", status=3)
        self.assertEqual(self.row(before, start="2", name="cycles")["status"], "not-counted")
        self.perftape("convert", path, "-o", path, status=3)
        self.perftape("verify", path)
        self.assertEqual(self.rows("report", "--intervals"), before)
        self.assertEqual(self.row(self.rows("info"), name="lost_to_damage")["value"],
                         "2.000 to 3.000 s")

    def test_a_thread_born_after_a_gap_lost_nothing(self):
        self.tape("event cycles\nplace tid=1\ngrid\nsnap 1 5\nsnap 2 flags=2 9\nflush\n"
                  "place tid=2\ngrid\nsnap 3 10 7")
        self.perftape("convert", "perf.ptape", "-o", "perf.ptape")
        self.assertEqual([row["status"] for row in self.rows("report", "--per-thread")
                          if row["name"] == "cycles"], ["partial", "measured"])

    def test_an_unfinished_file_is_finished_and_says_so(self):
        self.tape(STEADY + "kill")
        self.assertIn("unfinished", self.perftape("convert", "-o", "perf.ptape").stderr)
        self.perftape("verify", "perf.ptape")
        self.assertEqual(self.row(self.rows("info"), name="stopped_early")["value"], "at 6.000 s")


class Writing(Case):
    def setUp(self):
        super().setUp()
        self.input = self.tape(STEADY)

    def test_the_file_is_private_and_pipes_work(self):
        self.perftape("convert", self.input, "-o", "out", umask=0)
        self.assertEqual((self.dir / "out").stat().st_mode & 0o777, 0o600)
        piped = subprocess.run([PERFTAPE, "convert", "-", "-o", "-"], capture_output=True,
                               input=self.input.read_bytes(), check=True)
        self.assertEqual(piped.stderr, b"")
        (self.dir / "out").write_bytes(piped.stdout)
        self.assertEqual(self.rows("report", "out"), self.rows("report"))

    def test_a_signal_leaves_nothing(self):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            with subprocess.Popen(
                    [PERFTAPE, "convert", "-", "-o", self.dir / "out"], stdin=subprocess.PIPE,
                    preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as child:
                while len(os.listdir(self.dir)) < 2 and child.poll() is None:
                    time.sleep(0.005)
                child.send_signal(number)
                self.assertEqual(child.wait(), -number)
            self.assertEqual(os.listdir(self.dir), ["perf.ptape"])

    def test_a_failed_write_leaves_nothing(self):
        done = self.perftape(
            "convert", self.input, "-o", "out", status=2, restore_signals=False,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertIn("cannot write out", done.stderr)
        self.assertEqual(os.listdir(self.dir), ["perf.ptape"])

    def on_terminal(self, *words):
        screen, terminal = pty.openpty()
        status = subprocess.run([PERFTAPE, "convert", self.input, *words], cwd=self.dir,
                                stdout=terminal, stderr=terminal).returncode
        os.write(terminal, b"$")
        shown = b""
        while not shown.endswith(b"$"):
            shown += os.read(screen, 4096)
        os.close(screen)
        os.close(terminal)
        return status, shown.decode()

    def test_a_terminal_gets_progress_and_never_a_recording(self):
        self.assertRegex(self.on_terminal("-o", "out")[1], r"^\rconverting \[.*%.*\r +\r\$$")
        self.assertEqual(self.on_terminal("-q", "-o", "out"), (0, "$"))
        status, shown = self.on_terminal("-o", "-")
        self.assertEqual(status, 2)
        self.assertRegex(shown, r"^perftape: a recording is binary.*\r\n\$$")
