"""The manual pages, against --help."""

import re

from harness import ROOT, Case


class Manual(Case):
    def test_every_option_is_in_its_page(self):
        commands = re.findall(r"^  (\w+)  ", self.perftape("--help").stdout, re.M)
        self.assertIn("record", commands)
        for command in [*commands, "list metrics"]:
            page = (ROOT / f"docs/man/perftape-{command.split()[0]}.1.scd").read_text()
            if re.search(r"are those of\s+\*perftape-report\*", page):
                page += (ROOT / "docs/man/perftape-report.1.scd").read_text()
            text = self.perftape(*command.split(), "--help").stdout
            options = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", text, re.M)
            self.assertTrue(options, command)
            for short, long in options:
                self.assertTrue(f"*{long}*" in page or (short and f"*{short}*" in page),
                                f"{command} {long}")
