"""explain, on made-up recordings whose changes are known."""

import json
import random
import shlex

from harness import Case

EPOCH = 1798214100 * 10**9  # 2026-12-25T15:55:00Z
CLOCK = "task-clock unit=msec decimals=6"


def perf_log(series, period=1):
    """perf stat -I -x, output. A count of None was not counted."""
    return "".join(f"{(i + 1) * period:.9f},{'<not counted>' if count is None else count},,{name},"
                   f"{0 if count is None else int(period * 10**9)},100.00,,\n"
                   for i, counts in enumerate(zip(*series.values()))
                   for name, count in zip(series, counts))


def noise(count, mean, seed=1, spread=0.03):
    source = random.Random(seed)
    return [round(source.gauss(mean, mean * spread)) for _ in range(count)]


def during(values, first, end, value):
    return values[:first] + [value] * (end - first) + values[end:]


def snaps(columns, context=(), period=1, levels=()):
    """Script lines from the counts of each interval. None is a series that does not exist."""
    totals, lines = {}, []
    for i in range(len(columns[0])):
        words = []
        for k, column in enumerate([*columns, *context]):
            totals[k] = (column[i] or 0) + (0 if k - len(columns) in levels else totals.get(k, 0))
            words += ["|"] * (k == len(columns)) + ["-" if column[i] is None else str(totals[k])]
        lines.append(f"snap {(i + 1) * period:.3f} {' '.join(words)}")
    return "\n".join(lines) + "\n"


class Explain(Case):
    def log(self, series, period=1):
        (self.dir / "log").write_text(perf_log(series, period))
        return "log"

    def found(self, *words):
        """The first row of each finding."""
        return list({row["finding"]: row for row in reversed(self.rows("explain", *words))}
                    .values())[::-1]

    def brief(self, *words):
        return [(row["shape"], row["start"], row["end"], row["name"]) for row in self.found(*words)]


class Changes(Explain):
    def test_shapes_times_and_values(self):
        log = self.log({"page-faults": during(noise(200, 1200), 50, 54, 310000),
                        "instructions": during(noise(200, 10**9, 2), 100, 110, 10**8),
                        "cache-misses": noise(150, 10**6, 3) + noise(50, 2 * 10**6, 4)})
        self.assertCountEqual(self.brief(log), [("burst", "50", "54", "page-faults"),
                                                ("dip", "100", "110", "instructions"),
                                                ("shift", "150", "200", "cache-misses")])
        first = self.found(log)[0]
        self.assertEqual((first["unit"], first["value"], first["who"]), ("/sec", "310000", ""))
        self.assertAlmostEqual(float(first["usual"]), 1200, delta=20)
        self.assertRegex(first["text"], r"^page faults rose from 1\.2\d?k/s to 310k/s\.$")
        self.assertRegex(self.perftape("explain", log).stdout,
                         r" 1\. 50 to 54 s  page faults rose .*\n"
                         r" +perftape report --time 50,54 log\n")

    def test_one_moment_is_one_finding(self):
        log = self.log({"cycles": noise(120, 10**9),
                        "cs": during(noise(120, 900, 3), 61, 70, 90000),
                        "instructions": during(noise(120, 2 * 10**9, 4), 60, 70, 5 * 10**8)})
        rows = self.rows("explain", log)
        self.assertEqual({row["finding"] for row in rows}, {"1"})
        self.assertCountEqual([row["name"] for row in rows],
                              ["cs", "instructions", "insn_per_cycle"])

    def test_with_nothing_to_say_it_says_so(self):
        log = self.log({f"event{i}": noise(100, 1000, i) for i in range(50)})
        self.assertEqual(self.rows("explain", "--all", log), [])
        self.assertIn("Nothing stands out. No series had a burst, a dip or a shift (50 searched).",
                      self.perftape("explain", log).stdout)
        self.assertIn("too little", self.perftape("explain", self.log({"cs": [1, 2]})).stdout)

    def test_a_gap_is_not_a_dip(self):
        self.assertEqual(self.rows("explain", "--all",
                                   self.log({"cycles": during(noise(100, 10**9), 40, 55, None)})),
                         [])
        lines = snaps([during(noise(100, 10**6), 40, 55, 0)]).splitlines()
        for flags in (1, 2):  # lost, and paused
            gap = lines[54].replace("snap 55.000", f"snap 55.000 flags={flags}")
            self.tape("\n".join(["event cs", "grid", *lines[:40], gap, *lines[55:]]))
            self.assertEqual(self.rows("explain", "--all"), [])

    def test_a_sliver_of_time_is_no_burst(self):
        for count in 100, 5000:
            lines = snaps([noise(count, 1000)]).splitlines()
            lines.insert(50, f"snap 50.0001 {int(lines[49].split()[-1]) + 20}")
            self.tape("\n".join(["event cs", "grid", *lines]))
            self.assertEqual(self.rows("explain", "--all"), [])

    def test_small_findings_need_all(self):
        series = {f"event{i}": during(noise(400, 10**6, i), 20 + 30 * i, 25 + 30 * i,
                                      10**7 * (i + 1))
                  for i in range(12)}
        series["cs"] = during(noise(400, 100), 390, 395, 200)
        log = self.log(series)
        self.assertEqual((len(self.found(log)), len(self.found("--all", log))), (10, 13))
        self.assertEqual(self.found("--all", log)[-1]["name"], "cs")
        self.assertIn("--all shows 3 smaller", self.perftape("explain", log).stdout)

    def test_a_clear_change_is_shown_unless_it_is_dwarfed(self):
        small = {"page-faults": during(noise(100, 200), 40, 50, 2000)}
        self.assertEqual(self.brief(self.log(small)), [("burst", "40", "50", "page-faults")])
        self.assertEqual(self.brief(self.log({**small,
                                              "cs": during(noise(100, 900), 70, 80, 10**6)})),
                         [("burst", "70", "80", "cs")])
        self.assertEqual(self.brief(self.log({"cs": [2] * 30 + [3] * 30})), [])

    def test_bursts_are_usual_only_if_they_are_regular(self):
        def starts(times):
            values = noise(400, 10**9)
            for at in times:
                values = during(values, at, at + 4, 5 * 10**9)
            return sorted(int(row["start"]) for row in self.found(self.log({"cycles": values})))
        self.assertEqual(starts([20, 70, 100, 190, 260, 300, 370]),
                         [20, 70, 100, 190, 260, 300, 370])
        self.assertEqual(starts(range(20, 400, 50)), [])
        self.assertEqual(starts(range(210, 400, 30)), [210])

    def test_times_are_not_rounded_to_another_interval(self):
        log = self.log({"cycles": during(noise(60, 10**9), 21, 25, 10**10)}, period=1.5)
        self.assertIn(" 31.5 to 37.5 s ", self.perftape("explain", log).stdout)
        log = self.log({"cycles": during(noise(60, 10**6), 21, 22, 10**7)}, period=0.0005)
        self.assertIn(" --time 0.0105,0.0110 ", self.perftape("explain", log).stdout)

    def test_scopes_are_not_ranked(self):
        self.assertIn("do not apply", self.perftape("explain", "-A", "--top", 1, status=2).stderr)

    def test_the_suggested_command_shows_the_series(self):
        self.tape("event cs\nplace cpu=0\nplace cpu=1\ngrid\n" +
                  snaps([noise(60, 1000), during(noise(60, 1000, 2), 30, 35, 90000)]))
        text = self.perftape("explain", "-A", "--metric", "twice=2 * cs").stdout
        rows = self.rows(*shlex.split(text.splitlines()[1])[1:])
        self.assertEqual(float(self.row(rows, scope="CPU1", name="twice")["value"]), 900000)
        (self.dir / "m.json").write_text('[{"MetricName": "thrice", "MetricExpr": "3 * cs"}]')
        text = self.perftape("explain", "-A", "--metrics-file", "m.json", "-M", "thrice").stdout
        rows = self.rows(*shlex.split(text.splitlines()[1])[1:])
        self.assertEqual(float(self.row(rows, scope="CPU1", name="thrice")["value"]), 1350000)

    def test_partial_counts_show_a_rise_but_no_dip(self):
        def changes(values, partial):
            lines = snaps([values, [0] * 100]).splitlines()
            self.tape("event cs\nplace cpu=0\nplace cpu=1\ngrid\n" + "\n".join(
                line[:-1] + "?" if i in partial else line for i, line in enumerate(lines)))
            return self.brief("--all")
        steady = noise(100, 10**5)
        for partial in range(40, 49), range(5, 100):
            self.assertEqual(changes(during(steady, 40, 50, 10**6), partial),
                             [("burst", "40", "50", "cs")])
        self.assertEqual(changes(during(steady, 40, 50, 10), range(40, 50)), [])
        self.assertEqual(changes(during(steady, 30, 100, 10), range(30, 100)), [])

    def test_a_long_input_is_timed_exactly(self):
        log = self.log({"page-faults": during(noise(40000, 1000), 12345, 12347, 500000),
                        "instructions": noise(30001, 10**9, 2) + noise(9999, 2 * 10**9, 3),
                        "cycles": during(noise(40000, 10**9, 4), 5003, 5004, 10**8)})
        for words, options in (([log], {}), (["-"], {"input": (self.dir / log).read_text()})):
            rows = self.rows("explain", "--all", *words, **options)
            burst, shift, dip = (self.row(rows, name=name)
                                 for name in ("page-faults", "instructions", "cycles"))
            self.assertEqual((burst["start"], burst["end"], burst["value"]),
                             ("12345", "12347", "500000"))
            self.assertEqual((shift["start"], shift["end"]), ("30001", "40000"))
            self.assertEqual((dip["shape"], dip["start"], dip["end"]), ("dip", "5003", "5004"))

    def test_long_changes_are_timed_exactly_at_both_ends(self):
        def found(last):
            return sorted(self.brief(self.log(
                {"cs": noise(3003, 10**6) + noise(4004, 3 * 10**6) + noise(2993, last)})))
        self.assertEqual(found(10**6), [("burst", "3003", "7007", "cs")])
        self.assertEqual(found(9 * 10**6),
                         [("shift", "3003", "7007", "cs"), ("shift", "7007", "10000", "cs")])

    def test_partial_counts_do_not_lengthen_a_dip_in_a_long_input(self):
        lines = snaps([during(noise(5000, 10**5), 2003, 2060, 100), [0] * 5000]).splitlines()
        self.tape("event cs\nplace cpu=0\nplace cpu=1\ngrid\n" + "\n".join(
            line[:-1] + "?" if 2040 <= i < 2060 else line for i, line in enumerate(lines)))
        self.assertEqual(self.brief(), [("dip", "2003", "2040", "cs")])

    def test_runs_that_overlap_or_go_back_are_searched_apart(self):
        def run(number, at, values):
            return (f"run id={number} epoch={EPOCH + at * 10**9}\nfact hostname h\n"
                    f"event cycles\ngrid\n{snaps([values])}")
        for at in 0, 200:
            self.tape(run(1, at, noise(100, 10**9)) +
                      run(2, 20, during(noise(60, 10**9), 30, 35, 10**10)))
            self.assertEqual([(row["run"], row["start"], row["end"])
                              for row in self.found("--clock")], [("2", "30", "35")])

    def test_a_hosts_runs_on_the_clock(self):
        self.tape("".join(f"run id={n + 1} epoch={EPOCH + n * 100 * 10**9}\n"
                          "fact hostname h\nevent cycles\ngrid\n" +
                          snaps([noise(60, (n + 1) * 10**9, n)]) for n in range(2)))
        self.assertEqual(self.rows("explain"), [])
        row = self.row(self.rows("explain", "--clock"), shape="shift")
        self.assertEqual((row["run"], row["start"], row["host"]), ("2", "0", "h"))
        self.assertRegex(row["time"], r"^2026-12-25T15:56:40(\.0+)?Z$")
        text = self.perftape("explain", "--clock", env={"TZ": "UTC"}).stdout
        self.assertIn("from 15:56:40 on  cycles rose", text)

    def test_formats(self):
        log = self.log({"a|*b": during(noise(60, 1000), 30, 35, 10**6)})
        document = json.loads(self.perftape("explain", "--format", "json", log).stdout)
        self.assertEqual(document["schema"], "perftape.explain/1")
        self.assertEqual(list(document["rows"][0])[:14],
                         "finding shape start end time scope name unit usual value who who_pid "
                         "who_share text".split())
        self.assertIn("1. **30 to 35 s** a\\|\\*b rose",
                      self.perftape("explain", "--format", "markdown", log).stdout)


class Who(Explain):
    def machine(self, tasks, count=100):
        """Each task is its place, and its CPU time in ms and page faults for each interval."""
        columns = [[value if value is None else value * factor for value in values]
                   for _, cpu, faults in tasks for values, factor in ((cpu, 10**6), (faults, 1))]
        self.tape(f"event {CLOCK}\nevent page-faults\n" +
                  "".join(f"place {task[0]}\n" for task in tasks) +
                  "grid\n" + snaps(columns))

    def steady(self, place, seed):
        return place, noise(100, 200, seed), noise(100, 1000, seed + 1)

    def test_the_share_is_of_the_change_and_not_of_the_total(self):
        self.machine([("pid=7 thread=busy", noise(100, 200), during([10**5] * 100, 50, 54, 130000)),
                      ("pid=4121 thread=backup", [0] * 100, during([0] * 100, 50, 54, 70000))])
        row = self.row(self.found(), name="page-faults")
        self.assertEqual((row["who"], row["who_pid"]), ("backup", "4121"))
        self.assertAlmostEqual(float(row["who_share"]), 0.7)
        text = self.perftape("explain").stdout
        self.assertIn("backup (pid 4121) accounts for 70% of the change in page faults.", text)
        self.assertNotIn("cause", text)

    def test_nobody_is_named_for_a_change_that_many_share(self):
        self.machine([(f"pid={pid} thread=w", noise(100, 100, pid),
                       during(noise(100, 900, pid), 50, 60, 50000))
                      for pid in (5, 6, 7)])
        self.assertEqual([row["who"] for row in self.found()], [""])

    def test_a_fall_is_not_put_down_to_a_task_that_had_stopped_before(self):
        def named(handover):
            self.machine([("pid=5 thread=early", noise(100, 100),
                           during([10] * 100, 0, handover, 50000)),
                          ("pid=6 thread=late", noise(100, 100, 2),
                           during([10] * 100, handover, 70, 50000))])
            return [(row["start"], row["who"]) for row in self.found()]
        self.assertEqual(named(5), [("70", "late")])
        self.assertEqual(named(48), [("70", "")])

    def test_a_hog_shows_although_the_machines_clock_is_steady(self):
        hog, load = during([0] * 100, 40, 46, 900), noise(100, 100)
        idle = [2000 - a - b for a, b in zip(hog, load)]
        self.machine([(place, cpu, [0] * 100) for place, cpu in (
            ("pid=0 thread=(idle)", idle), ("pid=5 thread=load", load), ("pid=6 thread=hog", hog))])
        (row,) = self.found()
        self.assertEqual([row[column] for column in ("start", "end", "scope", "who")],
                         ["40", "46", "all processes", "hog"])
        self.assertAlmostEqual(float(row["value"]), 1000, delta=5)

    def test_a_swarm_is_put_down_to_its_parent(self):
        def child(number):
            at = 40 + number // 5
            alive = during([None] * 100, at, at + 1, 1)
            return (f"pid={100 + number} thread=true parent=20 born={at * 10**9 + 5}", alive,
                    [value and 9000 for value in alive])
        self.machine([self.steady("pid=10 thread=shell", 1),
                      ("pid=20 thread=storm parent=10", [0] * 100, during([0] * 100, 40, 44, 50)),
                      *map(child, range(20))])
        row = self.row(self.found(), name="page-faults")
        self.assertEqual((row["who"], row["who_pid"]), ("storm", "20"))
        self.assertIn("with 20 short-lived processes", self.perftape("explain").stdout)

    def test_threads_count_for_their_process(self):
        def threads(sizes):
            self.machine([(f"pid=5 tid={5 + i} thread={name}", noise(100, 100, i),
                           during([10] * 100, 20, 30, size))
                          for i, (name, size) in enumerate(zip(("main", "w1", "w2"), sizes))])
            return [(row["who"], row["who_pid"], row["who_tid"]) for row in self.found()]
        self.assertEqual(threads([40000, 40000, 40000]), [("main", "5", "")])
        self.assertEqual(threads([10, 10, 90000]), [("w2", "5", "7")])

    def test_faults_at_even_gaps_are_usual_only_if_one_program_has_them(self):
        def named(names):
            self.machine([self.steady("pid=10 thread=load", 1), *(
                (f"pid={20 + i} thread={name}", during([0] * 100, 15 + 20 * i, 20 + 20 * i, 1000),
                 [0] * 100)
                for i, name in enumerate(names))])
            return sorted((row["who"], row["start"]) for row in self.found("--all"))
        self.assertEqual(named("abcd"), [("a", "15"), ("b", "35"), ("c", "55"), ("d", "75")])
        self.assertEqual(named("aaaa"), [])

    def test_disk_traffic_is_divided_among_processes_of_threads(self):
        def writers(own):
            self.tape(f"event {CLOCK}\nevent task.disk_written unit=bytes flags=16384\n"
                      "place pid=5 tid=5 thread=dd\nplace pid=5 thread=dd\nseries 0 0\nseries 1 1\n"
                      "context host.disk_written unit=bytes\n" +
                      snaps([noise(100, 10**8), during([0] * 100, 50, 55, own)],
                            [during([0] * 100, 50, 55, 10**8)]))
            return self.row(self.rows("explain"), name="host.disk_written")["who"]
        self.assertEqual(writers(10**8), "dd")
        self.assertEqual(writers(4096), "")  # the writer was not recorded

    def test_the_processes_of_one_program_fall_silent_together(self):
        self.machine([self.steady("pid=10 thread=load", 1),
                      *((f"pid={pid} thread=web", during([1] * 100, 60, 100, 0), [0] * 100)
                        for pid in (3, 4, 5))])
        self.assertEqual([row["text"] for row in self.found()],
                         ["web (pid 3) fell silent, after a steady 0.001 CPUs, "
                          "as did 2 other tasks."])

    def test_names_stay_text(self):
        self.machine([self.steady("pid=10 thread=load", 1),
                      ("pid=7 thread==%1b[2J%0a*<b>%ff", [0] * 100,
                       during([0] * 100, 50, 54, 70000))])
        shown = {name: self.perftape("explain", "--format", name).stdout
                 for name in ("text", "markdown", "csv", "json")}
        for name, text in shown.items():
            self.assertNotIn("\x1b", text, name)
            self.assertNotIn("\n*", text, name)
        self.assertNotIn("<b>", shown["markdown"])
        self.assertNotIn(",=", shown["csv"])
        self.assertTrue(json.loads(shown["json"])["rows"][0]["who"].startswith("=\x1b[2J\n*<b>"))

    def test_a_cgroup(self):
        pod = "/kubepods.slice" * 10
        self.machine([self.steady(f"cpu=0 cgroup={pod}/web", 1),
                      (f"cpu=0 cgroup={pod}/batch", during(noise(100, 50), 70, 80, 900), [0] * 100),
                      (f"cpu=0 cgroup={pod}/stops", during([1] * 100, 50, 100, 0), [0] * 100)])
        self.assertEqual([(row["who"], row["who_pid"]) for row in self.found()],
                         [(f"{pod}/batch", ""), (f"{pod}/stops", "")])

    def test_the_usual_rate_of_a_silent_task(self):
        def usual(lines):
            self.tape(f"event page-faults\nevent {CLOCK}\nplace pid=10 thread=load\n"
                      "place pid=3 thread=web\ngrid\n" + "\n".join(lines))
            return float(self.row(self.found(), who="web")["usual"])

        def lines(faults, cpu):
            return snaps([[1000] * 100, [2 * 10**8] * 100, faults, cpu]).splitlines()
        work = during([10**7] * 100, 60, 100, 0)
        self.assertEqual(usual(lines(during([0] * 100, 1, 60, 1), work)), 10)
        paused = lines([0] * 100, during(work, 10, 40, 0))
        paused[10:40] = [paused[39].replace("40.000", "40.000 flags=2")]
        self.assertEqual(usual(paused), 10)

    def test_a_small_service_that_falls_silent(self):
        for service, shape, end in ((during([1] * 100, 60, 100, None), "shift", "100"),
                                    (during([1] * 100, 60, 100, 0), "shift", "100"),
                                    (during([1] * 100, 60, 80, 0), "dip", "80")):
            self.machine([self.steady("pid=10 thread=load", 1),
                          ("pid=33 thread=heartbeat", service, [value and 0 for value in service])])
            self.assertEqual([(row["shape"], row["start"], row["end"], row["who"], row["who_pid"])
                              for row in self.found()], [(shape, "60", end, "heartbeat", "33")])

    def test_passing_jobs_and_rare_wakers_are_not_silent(self):
        source = random.Random(5)
        wakers = [(f"pid={pid} thread=w", [int(source.random() < 0.3) for _ in range(100)],
                   [0] * 100)
                  for pid in range(100, 200)]
        job = during([None] * 100, 50, 65, 1)
        self.machine([self.steady("pid=10 thread=load", 1), *wakers,
                      ("pid=40 thread=job", job, [value and 0 for value in job])])
        self.assertEqual(self.found("--all"), [])


class Conditions(Explain):
    def context(self, **rates):
        """Seconds a second, or bytes, throughout or for each interval."""
        names = [name.replace("_", ".", 1) for name in rates]
        columns = [[round(value * (1 if "swap" in name else 10**6)) for value in
                    (rate if isinstance(rate, list) else [rate] * 30)] for name,
                   rate in rates.items()]
        self.tape("run period=1000000000\nevent cs\ngrid\n" + "".join(
            f"context {name} " + ("unit=bytes\n" if "swap" in name else "unit=sec decimals=6\n")
            for name in names) + snaps([noise(30, 100)], columns))
        return [(row["shape"], row["name"], row["text"]) for row in self.found()]

    def test_each_rule_has_its_threshold(self):
        for name, words, calm, bad in (
                ("task.run_wait", "Starved of CPU: work was ready, but waited for a CPU 75%",
                 dict(task_cpu_time=0.9, task_run_wait=0.1),
                 dict(task_cpu_time=0.25, task_run_wait=0.75)),
                ("host.cpu_pressure", "Starved", dict(host_cpu_pressure=0.2),
                 dict(host_cpu_pressure=0.9)),
                ("cgroup.throttled", "Throttled: the cgroup's CPU limit stopped its tasks 80%",
                 dict(cgroup_throttled=0.01),
                 dict(cgroup_throttled=0.8, task_cpu_time=0.2, task_run_wait=0.8,
                      host_cpu_pressure=0.8)),
                ("host.cpu_steal", "took 25%", dict(host_cpu_busy=3, host_cpu_steal=0.1),
                 dict(host_cpu_busy=3, host_cpu_steal=1)),
                ("host.swap_out", "moved 12 MiB", dict(host_swap_in=4096, host_swap_out=0),
                 dict(host_swap_in=4 * 2**20, host_swap_out=8 * 2**20)),
                ("host.io_pressure", "Waiting on disk", dict(host_io_pressure=0.1),
                 dict(host_io_pressure=0.6))):
            with self.subTest(name):
                self.assertEqual(self.context(**calm), [])
                [(shape, series, text)] = self.context(**bad)
                self.assertEqual((shape, series), ("condition", name))
                self.assertIn(words, text)

    def test_diff_says_when_the_machine_differed(self):
        def side(name, seconds, waited, cpu):
            return self.tape(f"fact user_time_ns {cpu * 10**9}\nfact system_time_ns 0\n"
                             "event cs\ngrid\n"
                             "context task.cpu_time unit=sec\ncontext task.run_wait unit=sec\n"
                             f"snap {seconds} 1 | {cpu} {waited}", name)
        calm, nearly = side("calm", 10, 0, 10), side("nearly", 13, 3, 10)
        starved, heavier = side("starved", 40, 30, 10), side("heavier", 80, 60, 20)
        self.assertIn("The machine differed, and the program's CPU time hardly did. "
                      "Only new was starved of CPU: "
                      "work was ready, but waited for a CPU 75%",
                      self.perftape("diff", calm, starved).stdout)
        self.assertIn("not only the program. Only base was starved",
                      self.perftape("diff", heavier, calm).stdout)
        for base, new in (calm, calm), (starved, heavier), (nearly, starved):
            self.assertNotIn("The machine", self.perftape("diff", base, new).stdout)

    def test_what_held_for_a_while_is_a_change(self):
        self.assertEqual(self.context(host_io_pressure=during([0.01] * 30, 10, 20, 0.95)),
                         [("burst", "host.io_pressure", "I/O pressure rose from 1% to 95%.")])
        for words in ["--context"], ["-e", "host.io_pressure"]:
            self.assertEqual([row["shape"] for row in self.rows("explain", *words)], ["burst"])
        self.assertEqual(self.rows("explain", "-e", "cs"), [])

    def test_a_benchmark_has_a_condition_once_for_its_worst_case(self):
        self.tape("".join(f"run id={n + 1}\nfact case {case}\nevent cs\ngrid\n"
                          f"context host.io_pressure unit=sec\nsnap 10 1 | {stalled}\n"
                          for n, (case, stalled) in enumerate(zip("abc", (5, 6, 4)))))
        self.assertEqual([(row["scope"], row["text"]) for row in self.found()], [
            ("all", "Waiting on disk: some task was stalled on I/O 60% of the time (case b).")])

    def test_rules_for_counts(self):
        def texts(script):
            self.tape(script)
            return " ".join(row["text"] for row in self.found())
        cpus = "run flags=4\nevent cycles\n" + "".join(f"place cpu={cpu}\n"
                                                       for cpu in range(4)) + "grid\nsnap 1 "
        self.assertIn("CPU2 was one hot CPU: it did 30 times",
                      texts(cpus + f"{10**8} {10**8} {3 * 10**9} {10**8}"))
        self.assertEqual(texts(cpus + f"{10**9} {10**9} {3 * 10**9} {10**9}"), "")
        self.assertEqual(texts(cpus + f"{10**9} " * 4 + f"\nsnap 10 {10**10} ? ? ?"), "")
        self.assertIn("cycles is too multiplexed to trust: it was not counted 90%",
                      texts("event cycles\ngrid\nsnap 1 500,1000,100"))
        self.assertEqual(texts("event cycles\ngrid\nsnap 1 500,1000,500"), "")
        topdown = "".join(f"event topdown-{name}\n"
                          for name in ("retiring", "bad-spec", "fe-bound", "be-bound"))
        self.assertIn("tma_backend_bound is the bottleneck: it took 60%",
                      texts(topdown + "grid\nsnap 1 20 10 10 60"))
        self.assertEqual(texts(topdown + "grid\nsnap 1 60 10 10 20"), "")
