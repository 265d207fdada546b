"""A cut leaves out the tasks that are not in it, and reports the same all the same."""

import random

from harness import Case

SECONDS = 12


def machine(pick, threads):
    """Two segments in which tasks come and go, some with the pids of earlier ones."""
    tasks = []
    for number in range(40):
        born = pick.randrange(SECONDS)
        pid, name = 10 + number, pick.choice("abcdefgh")
        for tid in [pid, 100 + pid][:pick.randint(1, 2)] if threads else [-1]:
            start = born + pick.randrange(2) * (tid > 100)
            tasks.append((start, start + pick.randint(1, 3),
                          f"place pid={pid} tid={tid} born={start}000000000 parent={pid - 1} "
                          f"thread={name if tid < 100 else 'worker'}\n"))
    tasks.sort(key=lambda task: task[0])
    script = ""
    for part, (first, last) in enumerate(((0, 5), (5, SECONDS))):
        known = [task for task in tasks if task[0] < last and task[1] >= first]
        script += f"run id=1 part={part}\nevent cs\nevent size flags=4\ncontext host.forks\n"
        script += "context task.rss flags=1\n" + "".join(task[2] for task in known) + "grid\n"
        for second in range(first, last + 1):
            readings = " ".join(f"{(second - born) * (born + 1)} {second}"
                                if born < second <= gone else "- -" for born, gone, _ in known)
            script += (f"snap {second} flags={int(second == first)} {readings} "
                       f"| {second * second} {100 - second}\n")
    return script


class Cutting(Case):
    def assert_same(self, cut, options, views):
        for view in views:
            with self.subTest(options=options, view=view):
                self.assertEqual(self.rows("report", *view, *cut),
                                 self.rows("report", *view, *options, "perf.ptape"))

    def test_reports_stay_the_same(self):
        for seed in range(6):
            pick = random.Random(seed)
            threads = seed % 2
            self.tape(machine(pick, threads))
            start = pick.randrange(SECONDS - 1)
            time = ["--time", f"{start},{start + pick.randint(1, 3)}"]
            self.perftape("convert", *time, "perf.ptape", "-o", "cut")
            self.assert_same(["cut"], time, [
                ["--context"], ["--per-process"], ["--per-comm"], ["--per-process", "--intervals"],
                *[["--per-thread"]] * threads])

    def test_thinning_choosing_and_joining(self):
        self.tape(machine(random.Random(1), False))
        views = [["--per-process", "-e", "cs"], ["--per-comm", "-e", "cs"], ["-e", "host.forks"]]
        for options in ["-I", "3s"], ["-e", "cs,host.forks"]:
            self.perftape("convert", *options, "perf.ptape", "-o", "out")
            self.assert_same(["out"], [], views + [view + ["-I", "3s"] for view in views])
        self.perftape("convert", "--time", ",7", "perf.ptape", "-o", "early")
        self.perftape("convert", "--time", "7,", "perf.ptape", "-o", "late")
        self.perftape("convert", "early", "late", "-o", "joined")
        for view in views:
            self.assertCountEqual(self.rows("report", *view, "joined"), self.rows("report", *view))

    def test_only_the_first_task_and_those_of_the_range_stay(self):
        self.tape("event cs\n" + "".join(f"place pid={pid} thread=p{pid}\n" for pid in range(1, 6))
                  + "grid\nsnap 1 1 1 - - -\nsnap 2 - - 1 - -\nsnap 3 - - - 1 -\n"
                  "snap 4 - - - - 1\n")
        self.perftape("convert", "--time", "2,3", "-o", "cut")
        self.assertEqual(self.row(self.rows("info", "cut"), name="pids")["value"], "1, 4")

    def test_a_run_without_tasks_in_the_range_and_a_gap_keep_their_rows(self):
        tasks = "run\nevent cs\nplace pid=1 thread=a\nplace pid=2 thread=b\ngrid\nsnap 1 1 1\n"
        self.tape(tasks + tasks + "snap 2 2 -\nsnap 3 flags=2 3 -\nflush\nplace pid=3 thread=c\n"
                  "grid\nsnap 4 4 - 1\n")
        self.perftape("convert", "--time", "1,", "-o", "cut")
        self.assert_same(["cut"], ["--time", "1,"], [["--per-run"], ["--per-process"]])
