"""The recorder's command line, as far as it needs no counters."""

import os

from harness import Case


class Options(Case):
    def test_help_and_version(self):
        text = self.perftape("record", "--help").stdout
        for word in "--rotate", "--mem-event", "--per-thread", "Examples:":
            self.assertIn(word, text)
        self.assertEqual(self.perftape("record", "--version").stdout,
                         self.perftape("--version").stdout)
        self.assertIn("Examples:", self.perftape("mark", "--help").stdout)

    def test_mistakes_are_named_and_write_nothing(self):
        for line, words in {
            "--bogus true": "--bogus",
            "-I 0 true": "at least 1",
            "-D soon true": "'soon'",
            "-D -1 true": "--control",
            "-r 2": "need a command",
            "--keep 2 true": "needs --rotate",
            "--rotate 3weeks true": "such as",
            "--rotate 99999999999d true": "such as",
            "--rotate 1s -o - true": "standard output",
            "--rotate 1s --append true": "--append",
            "--note =x true": "KEY=VALUE",
            "-n -d true": "counts nothing",
            "--control ctl true": "fifo:CTL",
            "--control fifo:missing true": "mkfifo",
            "--control fifo:/dev/null true": "not a named pipe",
            "--control fd:99 true": "descriptor 99",
            "--all-user --all-kernel true": "not both",
            "--td-level 7 true": "1 to 6",
            "-n --topdown true": "counts nothing",
            "--cputype huge true": "no type of core 'huge'",
            "-T true": "perf list -j",
            "--smi-cost true": "freeze_on_smi",
            "--iostat=list true": "uncore_iio",
            "-b 12 true": "BPF programs",
        }.items():
            with self.subTest(line):
                self.assertIn(words, self.perftape("record", *line.split(), status=125).stderr)
                self.assertEqual(os.listdir(self.dir), [])

    def test_display_options_of_perf_stat_point_to_the_report(self):
        said = self.perftape("record", "-x;", "--per-socket", "--table", "--interval-print", 10,
                             "--repeat", 1, "-o", "a b", "true", status=None).stderr
        self.assertIn("perftape report --per-socket -x ';' 'a b'\n", said)
        self.assertRegex(said, "ignored.* --table\n")

    def test_names_of_phases(self):
        for name in "", "two\nlines", "x" * 256:
            self.assertIn("one line", self.perftape("mark", name, status=2).stderr)
        self.assertIn("one name", self.perftape("mark", "a", "b", status=2).stderr)
