"""The check that folders depend one way, tried on small made-up trees."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = (Path(__file__).resolve().parents[2] / ".ci" / "includes").read_text()


class Includes(unittest.TestCase):
    def check(self, path, line, script=SCRIPT):
        """Returns the complaints about a tree whose only file has this line."""
        with tempfile.TemporaryDirectory() as top:
            for folder in "lib", "format", "record", "report", Path(path).parent:
                Path(top, folder).mkdir(parents=True, exist_ok=True)
            Path(top, path).write_text(f"#include <stdio.h>\n{line}\n")
            done = subprocess.run(["sh", "-c", script], cwd=top, text=True, capture_output=True)
        self.assertEqual(done.returncode, 1 if done.stderr else 0)
        return done.stderr

    def test_allows_what_the_table_lists(self):
        for header in "format/codec/codec.h", "format/tape/block.h", "generated.inc":
            self.assertEqual(self.check("format/tape/a.c", f'#include "{header}"'), "")

    def test_refuses_other_includes(self):
        for line in ('#include "format/tape/block.h"', '#  include <format/tape/block.h>',
                     '#include "../tape/block.h"', '#include "tests/support/check.h"',
                     "#include <perftape/read.h>"):
            self.assertIn("format/codec/a.h:2: format/codec may not include",
                          self.check("format/codec/a.h", line))

    def test_refuses_a_folder_without_a_row(self):
        self.assertIn("lib/new has no row", self.check("lib/new/a.c", ""))

    def test_refuses_a_cycle_in_the_table(self):
        script = SCRIPT.replace("\nformat/codec:", "\nformat/codec: format/tape")
        self.assertRegex(self.check("lib/base/a.c", "", script),
                         "format/codec names format/tape.*cycle")
