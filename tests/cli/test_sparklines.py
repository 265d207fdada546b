"""The sparklines of a long file are drawn from whole blocks, and those of a pipe from intervals."""

import random
import re
import subprocess

from harness import Case

HEAD = "event cycles\ngrid\n"
BARS = "▁▂▃▄▅▆▇█"


def snapshots(counts: list[int], block: int, start: int = 0) -> str:
    """One a second, with so many in each block."""
    lines = []
    total = 0
    for number, count in enumerate(counts, 1):
        total += count
        lines.append(f"snap {start + number} {total}\n" + ("" if number % block else "flush\n"))
    return "".join(lines)


def ramp(intervals: int) -> list[int]:
    return list(range(1, intervals + 1))


class Sparklines(Case):
    def bars(self, *words: object, **options: object) -> list[int]:
        text = self.perftape("report", *words, status=0, **options).stdout
        found = re.search(f"cycles +([{BARS}]+)", text)
        assert found, text
        return [BARS.index(bar) for bar in found[1]]

    def both_ways(self, script: str, *words: object) -> tuple[list[int], list[int]]:
        path = self.tape(script)
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
            return self.bars(*words, path), self.bars(*words, "-", stdin=cat.stdout)

    def test_blocks_that_fit_the_bars_give_the_same_picture(self) -> None:
        # 16 bars of 128 intervals, each at a rate of its own.
        chance = random.Random(1)
        rates = [chance.choice([1, 800]) for _ in range(16)]
        counts = [rate for rate in rates for _ in range(128)]
        expected = [0 if rate == 1 else 7 for rate in rates]
        for block in (1, 16, 64, 128, 1024):
            self.assertEqual(self.both_ways("run\n" + HEAD + snapshots(counts, block)),
                             (expected, expected), block)

    def test_other_blocks_give_nearly_the_same(self) -> None:
        chance = random.Random(2)
        for _ in range(8):
            intervals, block = chance.randrange(1000, 3000), chance.randrange(2, 120)
            words = chance.choice([[], ["--time", f"{chance.randrange(800)},"]])
            file, pipe = self.both_ways("run\n" + HEAD + snapshots(ramp(intervals), block), *words)
            # The last block can lie across the start of the last bar.
            self.assertIn(len(pipe) - len(file), (0, 1))
            self.assertLessEqual(max(abs(a - b) for a, b in zip(file, pipe)), 1, (file, pipe))

    def test_time_without_intervals_costs_no_bars(self) -> None:
        late = snapshots(ramp(600), 300, 90000)
        paused = f"run\n{HEAD}snap 90000 flags=4 0\n{late}"
        last_part = f"run id=1 part=99\n{HEAD}snap 90000 flags=1 0\n{late}"
        with_gap = f"run id=1\n{HEAD}{snapshots(ramp(600), 300)}{last_part}"
        for script, words, bars in [(paused, [], 19), (with_gap, [], 19),
                                    (with_gap, ["--time", ",90300"], 15),
                                    (last_part, ["--time", ",90300"], 19)]:
            file, pipe = self.both_ways(script, *words)
            self.assertEqual(len(file), bars)
            self.assertEqual(file, pipe)
