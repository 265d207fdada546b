"""Recordings that released versions wrote, which must read the same for ever.

Never make one of them anew. Each line of NAME.cases is ARGUMENTS, a tab, and the expected CSV.
Columns may have been added at its end.
"""

import csv
import io
import subprocess

from harness import PERFTAPE, ROOT, Case

GOLDEN = ROOT / "tests/data/golden"


class Golden(Case):
    def test_reports_are_unchanged(self):
        tapes = sorted(GOLDEN.glob("*.ptape"))
        self.assertGreaterEqual(len(tapes), 5)
        for tape in tapes:
            for line in tape.with_suffix(".cases").read_text().splitlines():
                words, expected = line.split("\t")
                with self.subTest(tape=tape.name, words=words):
                    done = subprocess.run([PERFTAPE, *words.split(), tape.name], cwd=GOLDEN,
                                          capture_output=True, check=True)
                    old, new = (list(csv.reader(io.StringIO(text))) for text in
                                ((GOLDEN / expected).read_text(), done.stdout.decode()))
                    self.assertEqual([row[:len(old[0])] for row in new], old)
