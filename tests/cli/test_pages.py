"""The HTML pages, in a browser where it takes one; and hostile text in every format."""

import csv
import io
import json
import os
import re
import subprocess
from urllib.parse import quote

from browser import Browser
from harness import TOOLS, Case
from perfdata import PerfData

HITM = 1 << 1 | 1 << 6 | 1 << 11 | 1 << 23
STORE = 1 << 2 | 1 << 6 | 1 << 8
HOSTILE = "=1+1\"'></script></title><img src=x onerror=alert(1)>\x1b[2J\n[a](b)|\u202e"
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
        self.perftape(command, "--format", "html", "-o", "page.html", *words)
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

    def test_hover_and_zoom(self):
        page = self.show("report", self.tape(ramp()))
        for target, across, down, text in [
                (".plot", 0.25, 0.5, "3.3 k events/wall-sec\n2.0 to 3.0 s\nload"),
                (".plot", 0.35, 0.5, "8.8 k events/wall-sec, scaled\n3.0 to 4.0 s\nload"),
                (".plot", 0.85, 0.5, "no value\ngap"),
                (".heat .plot", 0.65, 0.8, "CPU1: 7 k events/wall-sec\n6.0 to 7.0 s\nserve")]:
            page.mouse("Moved", target, across, down)
            self.assertEqual(page.texts(".tooltip"), ["cycles\n" + text])

        page.mouse("Pressed", ".plot", 0.28)
        page.mouse("Released", ".plot", 0.12)
        self.assertEqual(page.texts(".controls span"), ["--time 1.20,2.80"])
        self.assertEqual(page.texts(".axis span"), ["1.5 s", "2.0 s", "2.5 s"])
        self.assertEqual(page.texts(".marks span"), ["load"])
        self.assertEqual(page.texts(".chart .scale span"), ["3.5 k", "0"])
        self.assertAlmostEqual(page.ask("document.querySelector('.plot svg').viewBox.baseVal.x"),
                               12000, delta=200)
        page.mouse("Moved", ".plot", 0.25)
        self.assertEqual(page.texts(".chart output"), ["2.2 k"])
        page.mouse("Pressed", "button")
        page.mouse("Released", "button")
        self.assertEqual(page.texts(".axis span")[-1], "10 s")

    def test_narrow_dark_and_without_script(self):
        page = self.show("report", self.tape(ramp()), width=360, dark=True, script=False)
        self.assertEqual(page.texts(".controls"), [])
        self.assertEqual(page.texts(".marks span"), ["load", "serve", "serve", "gap"])
        self.assertEqual(page.texts(".threads tr + tr th"), ["fast-2", "slow-1"])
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
        page.mouse("Moved", ".plot", 0.25)
        self.assertEqual(page.texts(".chart output"), ["base: 3.3 k\nnew: 6.6 k"])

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
        [series], times = chart["series"], group["sides"][0]["times"]
        self.assertLess(len(series["high"]), 2500)
        self.assertEqual((sorted(set(series["high"])), set(series["low"])), ([20, 520], {20}))
        spike = series["high"].index(520)
        self.assertTrue(times[2 * spike] <= 50000 < times[2 * spike + 1] <= 50100)
        self.assertEqual([max(row[1:]) for row in heat["rows"]], [10, 510])
        self.assertLess(text.count("several phases"), 200)

    def test_a_wide_noisy_recording_from_a_pipe_stays_under_3_mb(self):
        with subprocess.Popen([TOOLS / "synthesize", "tape", "192", "10", "1300"],
                              stdout=subprocess.PIPE) as source:
            text, data = self.page("-A", "-", stdin=source.stdout)
        self.assertEqual(len(data[-1]["rows"]), 192)
        self.assertLess(len(text.encode()), 3e6)

    def test_the_timelines_follow_the_options(self):
        self.tape("event other\n" + re.sub(r" (\d+,\S+)", r" 0 \1", ramp()))
        _, [group, chart] = self.page("-e", "cycles", "-C", 0, "--time", "4,8", "-I", 2000)
        self.assertEqual(group["sides"][0]["times"], [4, 6, 6, 8])
        self.assertEqual(chart["series"][0]["mean"], [550, 750])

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
        self.assertEqual([each["series"][0]["mean"][0] for each in data if "series" in each],
                         [1100, 2200, 3300, 4400, 5500])
        self.assertIn("More runs, not shown: 2.", text)
