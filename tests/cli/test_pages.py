"""The HTML pages, in a browser where it takes one; and hostile text in every format."""

import csv
import html
import io
import json
import os
import random
import re
import subprocess
from urllib.parse import quote

from browser import Browser
from harness import TOOLS, Case
from perfdata import PerfData

HITM = 1 << 1 | 1 << 6 | 1 << 11 | 1 << 23
STORE = 1 << 2 | 1 << 6 | 1 << 8
HOSTILE = "=1+1\"'></script></title><img src=x onerror=alert(1)>\x1b[2J\n[a](b)|\u202e"
EPOCH = 1798214100 * 10**9  # 2026-12-25T15:55:00Z
UTC = {**os.environ, "TZ": "UTC"}
SHORT = "=<img>\x1b[2J\n[a]|"  # a thread's name in the kernel has 15 bytes


def ramp(factor=1):
    """Second n has 100 n cycles on CPU0 and ten times that on CPU1. 4 is scaled and 9 is lost."""
    lines = ["event cycles", "place cpu=0 tid=1 thread=slow", "place cpu=1 tid=2 thread=fast",
             "grid", "phase load"]
    for n in range(1, 11):
        total, times = factor * 50 * n * (n + 1), f"{n}00,{100 * n - (50 if n >= 4 else 0)}"
        lines += ["phase serve"] * (n == 6)
        lines.append(f"snap {n} flags={2 * (n == 9)} {total},{times} {10 * total},{times}")
    return "\n".join(lines) + "\n"


def machine(seconds=30, period=0.1, processes=20, hog=(17.5, 18.5)):
    """Steady processes, and a hog that only runs in its range. There is a mark after 12.3 s."""
    source = random.Random(1)
    lines = [f"run epoch={EPOCH} period={round(period * 1e9)}", "fact target all%20CPUs",
             "event task-clock unit=msec decimals=6", "event page-faults",
             *(f"place pid={100 + n} thread=steady" for n in range(processes)),
             "place pid=99 thread=hog", "grid", "context host.forks", "context host.oom_kills",
             "phase load"]
    totals = [0] * (2 * processes + 3)
    for n in range(1, round(seconds / period) + 1):
        busy = hog[0] < (n - 0.5) * period < hog[1]
        steps = [round(source.uniform(1, 1.1) * size * (k + 1) * period)
                 for k in range(processes) for size in (1e5, 100)]
        steps += [round(busy * period * size) for size in (9e8, 3e5, 5000)]
        totals = [total + step for total, step in zip(totals, steps)]
        lines.append(f"snap {n * period:.3f} {' '.join(map(str, totals[:-1]))} | {totals[-1]} 0")
        lines += ["phase serve"] * (n == round(12.3 / period))
    return "\n".join(lines) + "\n"


def contention(name="demo", path="/absent/demo"):
    data = PerfData()
    data.comm(10, 10, name, is_exec=True)
    data.mmap(10, 0x400000, 0x1000, path, code=True)
    data.mmap(10, 0x600000, 0x1000, path)
    data.fork(10, 11, 10)
    for source in (HITM, HITM, STORE):
        data.sample(10, 10, 0, 0x400000, 0x600000, source)
        data.sample(10, 11, 1, 0x400000, 0x600010, source)
    return data


def hostile_commands(case):
    """Each prints the hostile text."""
    text = quote(HOSTILE)
    for name, count in (("a", 5), (HOSTILE.replace("/", ""), 9)):
        case.tape("".join(f"fact {key} {text}{count}\n" for key in
                          ("hostname", "command", "cpu_model", "exit_status", f"note.{text}")) +
                  f"event {text} unit={text}\nplace cpu=0 tid=1 thread={text}\nplace cpu=1\ngrid\n"
                  f"phase {text}\nsnap 1 1 1\nsnap 2 {count} 2", name)
    contention(SHORT, "/" + HOSTILE).write(case.dir / "perf.data")
    return [["report", "--per-thread", "--per-phase", "a"], ["report", "a"], ["info", "a"],
            ["diff", "--per-phase", "a", name], ["c2c", "perf.data"]]


class InBrowser(Case):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, command, *words, **options):
        self.perftape(command, "--format", "html", "-o", "page.html", *words, env=UTC)
        self.browser.open(self.dir / "page.html", **options)
        return self.browser

    def tearDown(self):
        self.assertEqual(self.browser.problems, [])

    def test_the_wall_clock(self):
        # Half a second after 1970-01-01 15:55:10, in a zone an hour east of UTC.
        self.tape("run epoch=53710500000000\nevent cs\nplace\ngrid\n"
                  + "".join(f"snap {n} {n}\n" for n in range(10, 101, 10)))
        self.perftape("report", "--clock", "--format", "html", "-o", "page.html",
                      env={**os.environ, "TZ": "CET-1"})
        page = self.browser
        page.open(self.dir / "page.html")
        self.assertEqual(page.texts(".axis span")[:2], ["15:55:15", "15:55:30"])
        page.mouse("Moved", ".plot", 0.25)
        self.assertIn("15:55:30 to 15:55:40", page.texts(".tooltip")[0])
        page.mouse("Pressed", ".plot", 0.2)
        page.mouse("Released", ".plot", 0.5)
        self.assertRegex(page.texts(".controls span")[0],
                         r"--time 1970-01-01T14:55:3.*Z,1970-01-01T14:56:0.*Z")

    def totals(self, selector=".chart"):
        """Each chart in sight, with what stands beside it."""
        return dict(zip(self.browser.texts(f"section > {selector} b"),
                        self.browser.texts(f"section > {selector} output")))

    def table(self, selector):
        return self.browser.ask(
            f"[...document.querySelectorAll('{selector} tbody:not([hidden]) tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))")

    def test_hover_and_zoom(self):
        page = self.show("report", self.tape(ramp()))
        for target, across, down, text in [
                (".plot", 0.25, 0.5, "3.3 k events/wall-sec\ncount 3,300\n2.0 to 3.0 s\nload"),
                (".plot", 0.35, 0.5,
                 "8.8 k events/wall-sec, scaled\ncount about 8.8 k, scaled\n3.0 to 4.0 s\nload"),
                (".plot", 0.85, 0.5, "no value\ngap"),
                (".heat .plot", 0.35, 0.2,
                 "CPU0: 800 events/wall-sec, scaled\ncount about 800, scaled\n3.0 to 4.0 s\nload"),
                (".heat .plot", 0.65, 0.8,
                 "CPU1: 7 k events/wall-sec\ncount 7,000\n6.0 to 7.0 s\nserve")]:
            page.mouse("Moved", target, across, down)
            self.assertEqual(page.texts(".tooltip"), ["cycles\n" + text])

        page.drag(".plot", 0.28, 0.12)
        self.assertEqual(page.texts(".controls span"), ["--time 1,3"])
        self.assertEqual(page.texts(".axis span"), ["1.0 s", "1.5 s", "2.0 s", "2.5 s", "3.0 s"])
        self.assertEqual(page.texts(".marks span"), ["load"])
        self.assertEqual(page.texts(".chart .scale span"), ["3.5 k", "0"])
        self.assertEqual(self.totals(), {"cycles": "total 5,500\npeak 3.3 k"})
        self.assertEqual(self.table(".threads"),
                         [["fast-2", "90.9%", "5,000"], ["slow-1", "9.1%", "500"]])
        self.assertEqual(self.table(".cpus"), [["CPU0", "500"], ["CPU1", "5,000"]])
        self.assertEqual(page.ask("document.querySelector('.plot svg').viewBox.baseVal.x"), 10000)
        page.mouse("Moved", ".plot", 0.25)
        self.assertEqual(page.texts(".chart output"), ["2.2 k"])
        page.click(".controls button")
        self.assertEqual(page.texts(".axis span")[-1], "10 s")
        page.drag(".plot", 0.62, 0.98)
        self.assertEqual(self.totals(), {"cycles": "total 27,500, partial\npeak 11 k"})

    def assert_agrees_with_report(self):
        """The option that the zoomed page shows gives the page's totals and processes."""
        time = self.browser.texts(".controls span")[0].split()
        rows = self.rows("report", "--context", *time)
        for name, text in self.totals().items():
            self.assertEqual(float(text.split()[1].replace(",", "")),
                             round(float(self.row(rows, name=name)["value"]), 2), name)
        rows = self.rows("report", "--per-process", *time)
        ranked = sorted((row for row in rows if row["name"] == "task-clock"),
                        key=lambda row: -float(row["value"]))
        counts = {row["scope"]: int(row["value"]) for row in rows if row["name"] == "page-faults"}
        faults = [(row["scope"], counts[row["scope"]]) for row in ranked]
        self.assertEqual([(row[0], int(row[3].replace(",", ""))) for row in self.table(".threads")],
                         faults[:12] + [("(others)", sum(count for _, count in faults[12:]))])

    def test_a_finding_zooms_to_totals_that_agree_with_report(self):
        page = self.show("report", self.tape(machine()))
        self.assertIn(self.rows("explain")[0]["text"], page.texts("main > :first-child li")[0])
        self.assertEqual(list(self.totals()), ["task-clock", "page-faults", "host.forks"])
        self.assertEqual(page.texts(".folded summary span"),
                         ["CPUs_utilized", "page_faults_per_second", "host.oom_kills"])
        page.click(".findings button")
        self.assertEqual(page.texts(".controls span"), ["--time 17.5,18.5"])
        self.assertIn("15:55:18.0", page.texts(".axis.clock span"))
        self.assertEqual(self.table(".threads")[0][:1] + self.table(".threads")[0][2:],
                         ["hog-99", "900", "300,000"])
        self.assert_agrees_with_report()
        page.click(".controls button")
        page.drag(".plot", 0.1, 0.4)
        self.assertRegex(self.totals()["page-faults"], r"peak 22\.\d+ k")
        self.assert_agrees_with_report()

        page.ask("scrollTo(0, document.querySelector('.threads').offsetTop + 200)")
        self.assertEqual(page.ask("{const box = document.querySelector('.controls button')"
                                  ".getBoundingClientRect();"
                                  "document.elementFromPoint(box.x + 5, box.y + 5).textContent}"),
                         "Reset zoom")

    def test_merged_steps_and_phases_have_exact_counts(self):
        page = self.show("report", self.tape(machine(period=0.005, processes=2)))
        for place, name in enumerate(["load", "serve"], 1):
            page.mouse("Moved", f".phases span:nth-child({place})")
            count = self.row(self.rows("report", "--per-phase"), phase=name, name="page-faults")
            self.assertIn(f"page-faults: {int(count['value']):,}", page.texts(".tooltip")[0])
        page.drag(".plot", 0.6, 0.7)
        count = self.row(self.rows("report", *page.texts(".controls span")[0].split()),
                         name="page-faults")
        self.assertIn(f"total {int(count['value']):,}\n", self.totals()["page-faults"])

    def test_a_zoom_on_the_wall_clock(self):
        page = self.show("report", "--clock", self.tape(machine()))
        page.click(".findings button")
        self.assertEqual(page.texts(".controls span"),
                         ["--time 2026-12-25T15:55:17.5Z,2026-12-25T15:55:18.5Z"])
        self.assert_agrees_with_report()

    def test_a_sliver_is_no_peak(self):
        page = self.show("report", self.tape(
            "run period=1000000000\nevent cs\nplace cpu=0\nplace cpu=1\ngrid\nsnap 1 10 0\n"
            "snap 1.001 15 0\nphase a\nsnap 2 20 0\nsnap 3 50 0\n"))
        self.assertEqual(self.totals(), {"cs": "total 50\npeak 30"})
        self.assertEqual(page.texts(".chart .scale span"), ["30", "0"])
        self.assertEqual(page.texts(".key span")[-1], "30")

    def test_the_keyboard_reads_and_zooms(self):
        page = self.show("report", self.tape(ramp()))
        page.press(*["Tab"] * 4)  # past the three phases
        self.assertEqual(page.texts(".tooltip"),
                         ["cycles\n11 k events/wall-sec\ncount 11,000\n9.0 to 10.0 s\nserve"])
        page.press("Home", "ArrowRight", "Shift+ArrowRight")
        self.assertIn("cycles: 5,500", page.texts(".tooltip")[0])
        page.press("Enter")
        self.assertEqual(page.texts(".controls span"), ["--time 1,3"])
        page.press("Tab", "ArrowDown")
        self.assertIn("CPU1: 2 k", page.texts(".tooltip")[0])
        page.press("Escape", "+")
        self.assertEqual(page.texts(".controls span"), ["--time 0,5"])
        page.press("-")
        self.assertEqual(page.texts(".controls button"), [])
        page.press("Shift+Tab", "Shift+Tab", "Shift+Tab", "Enter")
        self.assertEqual(page.texts(".controls span"), ["--time 5,8"])

    def test_an_uncounted_cpu_is_not_zero_and_scaling_is_marked(self):
        page = self.show("report", self.tape(
            "event cycles\nplace cpu=0\nplace cpu=1\nplace cpu=2\ngrid\n"
            "snap 1 10,2,1 0,2,2 0,2,0\nsnap 2 50,4,2 0,4,4 0,4,0\n"), dark=True)
        self.assertEqual(self.table(".cpus"),
                         [["CPU0", "about 100, scaled"], ["CPU1", "0"], ["CPU2", "not counted"]])
        self.assertEqual(page.texts(".heat .tag"), ["scaled"])
        self.assertIn("repeating-linear-gradient", page.ask(
            "getComputedStyle(document.querySelector('.heat .plot')).backgroundImage"))
        self.assertEqual(page.ask(
            "{const pen = new OffscreenCanvas(1, 3).getContext('2d');"
            "pen.imageSmoothingEnabled = false;"
            "pen.drawImage(document.querySelector('image'), 0, 0, 1, 3);"
            "[0, 1, 2].map(y => pen.getImageData(0, y, 1, 1).data[3])}"), [255, 255, 0])
        page = self.show("report", "-C", 0)
        self.assertEqual(page.texts(".tiles .tag"), ["scaled from 50.0%"])

    def test_a_phone_shows_everything_and_its_tooltip_goes(self):
        self.tape(machine(seconds=3).replace("steady", "a-long-thread-name"))
        self.tape(ramp(), "ramp")
        contention().write(self.dir / "perf.data")
        for command in (["diff", "--per-phase", "ramp", "ramp"], ["c2c", "perf.data"],
                        ["report", "--per-phase", "ramp"], ["report"]):
            page = self.show(*command, width=390)
            self.assertEqual(page.ask(
                "[...document.querySelectorAll(':is(th, td, .tag, output, dd):not(details *)')]"
                ".filter(each => each.getBoundingClientRect().right > innerWidth - 20)"
                ".map(each => each.textContent)"), [], command)
        page.tap(".plot")
        self.assertEqual(len(page.texts(".tooltip")), 1)
        page.ask("scrollBy(0, 50)")
        page.settle()
        self.assertEqual(page.texts(".tooltip"), [])
        page.tap(".plot")
        page.tap(".chart figcaption")
        self.assertEqual(page.texts(".tooltip"), [])

    def test_narrow_dark_and_without_script(self):
        page = self.show("report", self.tape(ramp()), width=360, dark=True, script=False)
        self.assertEqual(page.texts(".controls"), [])
        self.assertEqual(page.texts(".marks span"), ["load", "serve", "serve", "gap"])
        self.assertEqual(page.texts(".threads tbody th"), ["fast-2", "slow-1"])
        self.assertEqual(page.ask("document.querySelector('path.line').getBBox().width"), 100000)
        self.assertEqual(page.ask("document.querySelector('path.scaled').getBBox().x"), 30000)
        self.assertLessEqual(page.ask("document.documentElement.scrollWidth"), 360)
        self.assertRegex(page.ask("getComputedStyle(document.body).color"), r"^rgb\(2\d\d, 2\d\d")

    def test_diff(self):
        self.tape(("run\n" + ramp()) * 3, "base")
        self.tape(("run\n" + ramp(2)) * 2, "new")
        page = self.show("diff", "base", "new")
        dots = [page.texts(f"tr:nth-child(2) .dots .side{side} circle") for side in (0, 1)]
        self.assertEqual(list(map(len, dots)), [3, 2])
        height = page.ask("document.body.offsetHeight")
        page.mouse("Moved", ".plot", 0.25)
        self.assertEqual(page.texts(".chart output"), ["base: 3.3 k\nnew: 6.6 k"])
        self.assertEqual(page.ask("document.body.offsetHeight"), height)

    def test_diff_shows_a_small_sure_change_beside_noise(self):
        for name, work, noise in (("base", 1000000, 100), ("new", 1000400, 160)):
            self.tape("".join("run\nevent work\nevent noise\nplace pid=1\ngrid\n"
                              f"snap 1 {work + n} {noise + 200 * n}\n" for n in range(4)), name)
        page = self.show("diff", "base", "new")
        self.assertEqual(page.texts(".changes td b")[:2], ["+0.04%", "+15.0%"])
        self.assertEqual(page.texts(".changes th:nth-child(5)"),
                         ["95% confidence interval−0.05%0+0.05%"])

    def test_c2c(self):
        page = self.show("c2c", contention().write(self.dir / "perf.data"))
        self.assertEqual(page.texts(".map > span:not(.label)"), ["demo-10", "demo-11"])
        self.assertEqual(page.texts(".bytes span"), ["RW 2", "RW 2"])
        self.assertEqual(page.ask("[...document.querySelectorAll('.bytes span')]"
                                  ".map(box => box.style.left)"), ["0%", "25%"])

    def test_hostile_text_stays_text(self):
        for command in hostile_commands(self):
            page = self.show(*command)
            if page.texts(".plot"):
                page.mouse("Moved", ".plot")
                self.assertIn("<img src=x", page.texts(".tooltip")[0])
            self.assertIn("<img src=x onerror=alert(1)>", page.ask("document.body.innerText"))
            self.assertEqual(page.ask("document.querySelectorAll('img, [onerror]').length"), 0)
            self.assertEqual(page.problems, [], command)


class WithoutBrowser(Case):
    def page(self, *words, **options):
        text = self.perftape("report", "--format", "html", *words, **options).stdout
        return text, [json.loads(data) for data in re.findall(r'json">(.*?)</script>', text)]

    def test_hostile_text_in_the_other_formats(self):
        for command in hostile_commands(self):
            with self.subTest(command=command):
                text, markdown, table = [self.perftape(*command, "--format", form).stdout
                                         for form in ("text", "markdown", "csv")]
                self.assertIn("\\x1b[2J", text)
                self.assertNotRegex(text + markdown + table, "[\x1b\u202e]|\n\\[a\\]")
                self.assertIn("img", markdown)
                self.assertNotRegex(markdown, r"<img|</script|\[a\]\(b\)|b\\?\)\|")
                for row in csv.reader(io.StringIO(table)):
                    self.assertEqual([cell for cell in row if cell.startswith("=")], [])

    def test_a_day_is_thinned_and_keeps_its_spike(self):
        lines = ["event cycles", "place cpu=0", "place cpu=1", "grid"]
        for n in range(1, 8641):
            lines += [f"phase p{n}", f"snap {10 * n} {100 * n} {100 * n + 5000 * (n > 5000)}"]
        text, [group, chart, heat] = self.page(self.tape("\n".join(lines)))
        series, times = chart["series"][0]["steps"], group["sides"][0]["times"][0]
        self.assertLess(len(series["high"]), 2500)
        self.assertEqual((sorted(set(series["high"])), set(series["low"])), ([20, 520], {20}))
        spike = series["high"].index(520)
        self.assertTrue(times[2 * spike] <= 50000 < times[2 * spike + 1] <= 50100)
        self.assertEqual([max(row["high"]) for row in heat["rows"]], [10, 510])
        self.assertLess(text.count("several phases"), 200)

    def test_a_wide_noisy_recording_from_a_pipe_stays_under_3_mb(self):
        with subprocess.Popen([TOOLS / "synthesize", "tape", "192", "10", "1300"],
                              stdout=subprocess.PIPE) as source:
            text, data = self.page("-A", "-", stdin=source.stdout)
        self.assertEqual(len(data[-1]["rows"]), 192)
        self.assertLess(len(text.encode()), 3e6)

    def test_the_timelines_follow_the_options(self):
        self.tape("event other\n" + re.sub(r" (\d+,\S+)", r" 0 \1", ramp()))
        _, [group, chart, _] = self.page("-e", "cycles", "-C", 0, "--time", "4,8", "-I", 2000)
        self.assertEqual(group["sides"][0]["times"][0], [4, 6, 6, 8])
        self.assertEqual(chart["series"][0]["steps"]["mean"], [550, 750])

    def wide(self):
        with open(self.dir / "wide", "wb") as file:
            subprocess.run([TOOLS / "synthesize", "tape", "192", "32", "40"], stdout=file,
                           check=True)
        return "wide"

    def test_intervals_that_the_reader_adds_up_give_the_same_charts(self):
        """Totals take every reading; rows by interval let the reader add them up."""
        _, from_readings = self.page(self.wide())
        _, from_subtotals = self.page("--intervals", "--per-socket", "wide")
        self.assertEqual(len(from_readings[-1]["rows"]), 192)
        self.assertEqual(from_subtotals, from_readings)

    def test_heat_maps_have_only_the_chosen_events(self):
        text, _ = self.page("-e", "r102", self.wide())
        self.assertEqual(re.findall(r'"row heat".*?<b>(.*?)</b>', text), ["r102"])

    def test_each_run_has_its_own_timeline(self):
        text, data = self.page(self.tape("".join(f"run\n{ramp(n)}" for n in range(1, 8))))
        self.assertEqual([each["series"][0]["steps"]["mean"][0] for each in data
                          if "series" in each],
                         [1100, 2200, 3300, 4400, 5500])
        self.assertIn("More runs, not shown: 2.", text)

    def test_a_day_of_processes_stays_under_3_mb_and_names_the_hog(self):
        text, data = self.page(self.tape(machine(86400, 60, 150, (50040, 50100))))
        self.assertLess(len(text.encode()), 3e6)
        [table] = [each for each in data if "tasks" in each]
        self.assertGreater(table["unnamed"], 0)
        faults = {task["name"]: sum(task["entries"][3::4]) for task in table["tasks"]}
        self.assertEqual(faults["hog-99"], 60 * 300000)
        self.assertEqual(sum(faults.values()) + sum(table["others"][3::4]),
                         int(self.row(self.rows("report"), name="page-faults")["value"]))

    def test_explain_gives_the_page_also_from_a_pipe(self):
        log = "".join(f"{n + 1:.9f},{9000 if n == 20 else 1000 + n % 3},,a,1,100.00,,\n"
                      f"{n + 1:.9f},{(10000 if n < 60 else 10040) + n * 7 % 5},,b,1,100.00,,\n"
                      for n in range(99))
        (self.dir / "old.log").write_text(log)
        for command, words, count in [("report", ["-"], 1), ("explain", ["old.log"], 1),
                                      ("explain", ["--all", "-"], 2)]:
            text = self.perftape(command, "--format", "html", *words, input=log).stdout
            self.assertEqual(text.count(">Zoom</button>"), count)
            self.assertIn("<h1>Standard input<" if "-" in words else "<h1>old.log<", text)

    def test_a_sleeping_program_lacks_nothing(self):
        text, _ = self.page(self.tape(
            "event task-clock unit=msec decimals=6\nevent cs\nplace pid=1\ngrid\n"
            "snap 1 5,5,5 1,5,5\nsnap 2 5,5,5 1,5,5\nsnap 3 9,9,9 3,9,9\n"))
        self.assertIn("<b>cs_per_second</b>", text)
        self.assertNotRegex(text, 'class="missing"( d="M|>)')

    def test_the_context_is_summed_up_as_in_text(self):
        self.tape("event cs\ngrid\ncontext task.cpu_time unit=sec decimals=2\n"
                  "snap 1 1 | 25\nsnap 2 2 | 50\n")
        for command in (["report"], ["diff", "perf.ptape", "perf.ptape"]):
            self.assertIn(">running 25% of the time<",
                          self.perftape(*command, "--format", "html").stdout)

    def test_a_mean_of_different_commands_is_not_named_after_one(self):
        text, _ = self.page(self.tape("".join(f"run\nfact command {name}\n{ramp()}"
                                              for name in ("make", "ninja"))))
        self.assertIn("<h1>2 different commands</h1>", text)
        self.assertIn("<code>ninja</code>", text)

    def test_every_warning_is_on_the_page_and_printed_once(self):
        self.tape(ramp() + "flush\nkill\n")
        data = contention().write(self.dir / "perf.data")
        data.write_bytes(data.read_bytes()[:-20])
        for command in (["report", "--context", "--metric", "m=absent", "perf.ptape"],
                        ["explain", "perf.ptape"], ["info", "perf.ptape"], ["c2c", "perf.data"],
                        ["diff", "--strict", "perf.ptape", "perf.ptape"]):
            with self.subTest(command):
                done = self.perftape(*command, "--format", "html", status=None)
                warnings = re.findall("perftape: warning: (.*)", done.stderr)
                self.assertTrue(warnings)
                if command[0] != "diff":
                    self.assertEqual(len(set(warnings)), len(warnings))
                for warning in warnings:
                    self.assertEqual(html.unescape(done.stdout).count(warning), 1, warning)

    def test_c2c_claims_nothing_of_what_it_lost_or_left_out(self):
        data = contention()
        for line in range(1, 25):
            data.sample(10, 10, 0, 0x400000, 0x600000 + 64 * line, HITM)
        data.write(self.dir / "many")
        self.assertIn("More lines, not shown: 5.",
                      self.perftape("c2c", "--format", "html", "many").stdout)
        calm = "No sampled load found"
        self.assertNotIn(calm, self.perftape("c2c", "--stats", "--format", "html", "many").stdout)
        data = PerfData()
        for source in (STORE, STORE, HITM):
            data.sample(10, 10, 0, 0x400000, 0x600000, source)
        path = data.write(self.dir / "cut")
        whole = path.read_bytes()
        path.write_bytes(whole[:whole.rindex(HITM.to_bytes(8, "little"))])
        text = self.perftape("c2c", "--format", "html", "cut", status=None).stdout
        self.assertNotIn(calm, text)
        self.assertIn("contention cannot be ruled out", text)
