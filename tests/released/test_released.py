"""Today's programs and library beside the released ones, which `make test-released` builds."""

import csv
import io
import json
import os
import re
import subprocess
from pathlib import Path

import cases
from harness import BUILD, PERFTAPE, ROOT, Case
from permissions import can_count_cpus, need

SOURCE = BUILD / "released"
OLD_BUILD = SOURCE / "build"
OLD = OLD_BUILD / "bin/perftape"
# What a version can be expected to get right in a file from a later one.
NUMBERS = ("run", "phase", "start", "end", "scope", "kind", "name", "value", "unit", "status")


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def counts(text):
    return {*re.findall(r"\d[\d,.]*|<not \w+>|partial", text)}


def only_known(new, old):
    """`new` without the keys that were added after `old`."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: only_known(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return [only_known(*pair) for pair in zip(new, old)]
    return new


class Versions(Case):
    def call(self, *words, **options):
        return subprocess.run(words, cwd=self.dir, capture_output=True, text=True, timeout=120,
                              errors="replace", stdin=subprocess.DEVNULL, **options)

    def write(self, build, scripts, texts):
        """Gives the names of the files, of which `build` wrote the recordings."""
        for name, script in scripts.items():
            (self.dir / name).write_bytes(subprocess.check_output(
                [build / "tests/tools/mktape"], input=script.encode()))
        for name, text in texts.items():
            (self.dir / name).write_text(text)
        return [*scripts, *texts]

    def numbers(self, program, *words):
        done = self.call(program, "report", "--format", "csv", *words)
        if program == OLD and "written by a newer perftape" in done.stderr:
            return None
        self.assertEqual(done.returncode, 0, done.stderr)
        return [[row[key] for key in NUMBERS] for row in table(done.stdout)]

    def assert_read_alike(self, name):
        for words in ([], ["--intervals"]):
            self.assertIn(self.numbers(OLD, name, *words),
                          (None, self.numbers(PERFTAPE, name, *words)))

    def assert_conversions_read_alike(self, writer, names):
        for name in names:
            for words in cases.CONVERSIONS:
                with self.subTest(name=name, words=words):
                    done = self.call(writer, "convert", name, *words.split(), "-o", "out")
                    self.assertIn(done.returncode, (0, 3), done.stderr)
                    self.assertEqual(self.call(PERFTAPE, "verify", "out").returncode, 0)
                    self.assert_read_alike("out")

    def need_counters(self):
        if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) > 2 and os.geteuid():
            self.skipTest("perf_event_paranoid lets this user count nothing")


class Files(Versions):
    def test_we_read_what_it_writes(self):
        self.assert_conversions_read_alike(OLD, self.write(OLD_BUILD, cases.SCRIPTS, cases.TEXTS))

    def test_it_reads_what_we_write(self):
        names = self.write(BUILD, cases.SCRIPTS | cases.NEW_SCRIPTS, cases.TEXTS | cases.NEW_TEXTS)
        for name in cases.SCRIPTS | cases.NEW_SCRIPTS:
            with self.subTest(name):
                self.assert_read_alike(name)
        self.assert_conversions_read_alike(PERFTAPE, names)

    def test_live_recordings_both_ways(self):
        self.need_counters()
        for recorder in (OLD, PERFTAPE):
            for words in ([], ["-I", "10", "--per-thread"], ["-r", "2"]):
                with self.subTest(recorder=recorder, words=words):
                    done = self.call(recorder, "record", "-e", "page-faults:u", *words,
                                     "-o", "live", "sleep", "0.03")
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assert_read_alike("live")

    def test_it_reads_processes_as_their_total(self):
        need(can_count_cpus)
        self.perftape("record", "-a", "--per-process", "-e", "page-faults", "-o", "whole", "true")
        # It would add up the last memory of every process, even of those that have ended.
        self.perftape("convert", "whole", "-I", 1000, "-o", "copy")
        self.assertEqual([self.numbers(OLD, name) for name in ("whole", "copy")], [None, None])
        self.perftape("convert", "whole", "-e", "page-faults,cpu-clock", "-o", "live")
        old = self.numbers(OLD, "live")
        # It does not know that a sum with a remainder is exact, so its statuses may be weaker.
        self.assertEqual([row[:-1] for row in old],
                         [row[:-1] for row in self.numbers(PERFTAPE, "live")])
        self.assertIn("no rows by thread", self.call(OLD, "report", "--per-thread", "live").stderr)

    def cut_in_two(self, program, name):
        for times in ("0,1", "1,"):
            self.call(program, "convert", name, "--time", times, "-o", times, check=True)
        return "0,1", "1,"

    def test_we_join_its_cuts(self):
        dated = "# started on Mon Jan  5 10:00:00 2026\n\n" + cases.INTERVALS
        self.write(OLD_BUILD, cases.SCRIPTS, {"dated": dated, "undated": cases.INTERVALS})
        for name, total in (("parts", "14"), ("dated", "55")):
            row = self.row(self.rows("report", *self.cut_in_two(OLD, name)), name="cs")
            self.assertEqual((row["value"], row["status"]), (total, "measured"))
        said = self.perftape("report", *self.cut_in_two(OLD, "undated")).stderr
        self.assertIn("taken for different runs", said)

    def test_it_reads_the_cuts_that_we_joined(self):
        for name in self.write(BUILD, {"parts": cases.SCRIPTS["parts"]}, {"text": cases.INTERVALS}):
            self.perftape("convert", *self.cut_in_two(PERFTAPE, name), "-o", "joined")
            self.assertEqual(self.numbers(OLD, "joined"), self.numbers(OLD, name))


class Commands(Versions):
    def assert_same_output(self, line, new, old):
        """Columns and keys may have been added at the end."""
        if "--format json" in line and old:
            self.assertEqual(only_known(json.loads(new), json.loads(old)), json.loads(old))
        elif " -j " in line:
            new_rows, old_rows = ([*map(json.loads, text.splitlines())] for text in (new, old))
            self.assertEqual(only_known(new_rows, old_rows), old_rows)
        elif "--format csv" in line and old:
            new_rows, old_rows = (list(csv.reader(io.StringIO(text))) for text in (new, old))
            self.assertEqual([row[:len(old_rows[0])] for row in new_rows], old_rows)
        elif "--format perfetto" in line and old:
            # The events of a trace can come in any order.
            self.assertCountEqual(*(json.loads(text)["traceEvents"] for text in (new, old)))
        elif re.search("^report(?!.* -[xj])", line):
            # Text and Markdown are for people. Their wording can change, but no count may go.
            self.assertEqual(counts(old) - counts(new), set())
        else:
            self.assertEqual(new, old)

    def test_output_and_status_are_as_released(self):
        golden = sorted(str(path) for path in SOURCE.glob("tests/data/golden/*.ptape"))
        for name in self.write(OLD_BUILD, cases.SCRIPTS, cases.TEXTS) + golden + ["missing"]:
            for line in cases.COMMANDS:
                if (line, os.path.basename(name)) in cases.CORRECTED:
                    continue
                with self.subTest(line=line, name=name):
                    words = [name if word == "FILE" else word for word in line.split()]
                    new, old = self.call(PERFTAPE, *words), self.call(OLD, *words)
                    self.assertEqual(new.returncode, old.returncode, new.stderr)
                    self.assert_same_output(line, new.stdout, old.stdout)

    def test_no_command_or_option_is_gone(self):
        pages = list(SOURCE.glob("docs/man/perftape-*.1.scd"))
        self.assertTrue(pages)
        for page in pages:
            command = page.name.split(".")[0].removeprefix("perftape-")
            new, old = ({*re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*",
                                     self.call(program, command, "--help", check=True).stdout)}
                        for program in (PERFTAPE, OLD))
            self.assertTrue(old, command)
            self.assertEqual(old - new, set(), command)


class Library(Versions):
    def example(self, name, *words):
        """Builds it with the released headers and library, and runs it with that and today's."""
        self.call("cc", SOURCE / f"docs/examples/{name}.c", "-I", SOURCE / "lib/include", "-L",
                  OLD_BUILD / "lib", "-lperftape", "-o", name, check=True)
        return [self.call(self.dir / name, *words, check=True,
                          env={**os.environ, "LD_LIBRARY_PATH": build / "lib"}).stdout
                for build in (OLD_BUILD, BUILD)]

    def test_every_symbol_is_still_exported(self):
        old, new = ({*self.call("nm", "-D", "--defined-only", "--format=just-symbols",
                                build / "lib/libperftape.so.1", check=True).stdout.split()}
                    for build in (OLD_BUILD, BUILD))
        self.assertTrue(any(name.startswith("pt_reader_open") for name in old))
        self.assertEqual(old - new, set())

    def test_the_reading_example(self):
        for name in ("command", "context"):
            old, new = self.example("read", ROOT / f"tests/data/golden/{name}.ptape")
            self.assertIn("faulted_mib", old)
            if name == "context":  # the release counts its inner cgroup twice
                old, new = (re.sub(r": [\d.e+-]+", "", text) for text in (old, new))
            self.assertEqual(new, old)

    def test_the_writing_example(self):
        self.example("write")
        self.assertEqual(self.row(self.rows("report", "own.ptape"), kind="event")["value"], "1000")
        self.assert_read_alike("own.ptape")

    def test_the_counting_example(self):
        self.need_counters()
        old, new = (re.sub(r"\d+", "N", output) for output in self.example("count"))
        self.assertIn("N", old)
        self.assertEqual(new, old)
