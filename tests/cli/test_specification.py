"""A reader written from the format's specification alone must read what perftape reads."""

import random
import subprocess
import zlib

import tape_reader
from harness import ROOT, TOOLS, Case
from tape_reader import ADAPTIVE, END, NO_CODER, RICE, SAMPLES, SCHEMA, SNAPSHOTS, ZSTD

GOLDEN = sorted((ROOT / "tests/data/golden").glob("*.ptape"))


def line(*words):
    return " ".join("x" + word.hex() if isinstance(word, bytes) else str(word) for word in words)


def dump_lines(segment):
    """A segment as tests/tools/dump prints it."""
    yield "segment"
    time = 0
    for record in segment.records:
        if isinstance(record, tape_reader.Sample):
            yield line("sample", *record)
        else:
            time = record.time
            readings = (",".join(map(str, reading)) for reading in record.readings)
            context = ("/".join(map(str, reading)) for reading in record.context)
            yield line("snapshot", time, record.flags, record.phase, *readings, *context)
    yield line("schema", *segment.schema.run)
    for number, rows in enumerate(segment.schema.tables):
        for row in rows:
            yield line("table", number, *row)
        if number == tape_reader.INCIDENTS and not segment.finished:
            yield line("table", number, 2, -1, time, time, 0)


def without_zstd(data):
    """The same recording with plain payloads, which the writer seldom chooses."""
    out = bytearray(data[:tape_reader.HEADER.size])
    at = len(out)
    for block in tape_reader.read_blocks(data):
        fields = list(tape_reader.BLOCK.unpack_from(data, at))
        recording = fields[3]
        at += tape_reader.BLOCK.size + fields[7]
        fields[2] &= ~ZSTD
        fields[7] = len(block.payload)
        fields[13] = zlib.crc32(block.payload, recording)
        fields[14] = zlib.crc32(tape_reader.BLOCK.pack(*fields)[:60], recording)
        out += tape_reader.BLOCK.pack(*fields) + block.payload
    return bytes(out)


def random_script(seed):
    """Counters of many habits, at places and in phases that appear as the run goes on."""
    rng = random.Random(seed)
    habits = [
        lambda elapsed, last: 0,
        lambda elapsed, last: elapsed * 3 + rng.randrange(50),
        lambda elapsed, last: 4096 * rng.randrange(1000),
        lambda elapsed, last: last + rng.randrange(-9, 1000),
        lambda elapsed, last: rng.getrandbits(rng.randrange(65)),
        lambda elapsed, last: 7 if rng.random() < 0.95 else 10**12,
    ]
    lines = [f"run id={rng.getrandbits(60)} epoch={rng.getrandbits(60)} period=1000000",
             "fact note.seed é " + str(seed), "cpu 0", "cpu 3 socket=1 core=2 node=1"]
    lines += [f"event e{n} unit=%FF scale=0.{n} decimals={n}" for n in range(len(habits))]
    lines += [f"context host.c{n} flags={n % 2}" for n in range(5)]
    counters = []
    time = 0
    places = rng.choice([1, 3, 20, 70])
    for row in range(600 // places + 5):
        if row == 0 or rng.random() < 0.01:
            for _ in range(1 if row else places):
                lines.append(f"place cpu={rng.choice([0, 3])} tid={len(counters)} thread=t{row}")
                counters += [[habit, 0, 0, 0] for habit in habits]
            lines += ["grid", f"phase p{row}"]
        elapsed = 10**6 + rng.randrange(10**5)
        time += elapsed
        readings = []
        for counter in counters:
            habit, last, value, running = counter
            last = habit(elapsed, last)
            value = (value + last) % 2**64
            running += elapsed if habit is not habits[2] else rng.randrange(elapsed)
            counter[1:] = last, value, running
            odd = rng.choice(["-", "?", f"{value},{time},{running},{rng.randrange(1, 16, 2)}"])
            readings.append(odd if rng.random() < 0.01 else f"{value},{time},{running}")
        flags = rng.choice([2, 4]) if row and rng.random() < 0.03 else 0
        context = [",".join(map(str, (rng.getrandbits(rng.choice([4, 40, 64])), rng.randrange(16),
                                      *rng.sample(range(99), rng.randrange(4)))))
                   for _ in range(min(row // 2, 5) if seed else 0)]
        lines.append(line("snap", f"{time / 1e9:.9f}", f"flags={flags}", *readings, "|", *context))
        if rng.random() < 0.01:
            lines.append("flush")
    return "\n".join(lines + ["kill"] * (seed % 2)) + "\n"


class Specification(Case):
    def compare(self, data):
        path = self.dir / "compared.ptape"
        path.write_bytes(data)
        dumped = subprocess.run([TOOLS / "dump", path], stdout=subprocess.PIPE, text=True,
                                check=True).stdout.splitlines()
        read = [text for segment in tape_reader.read(data) for text in dump_lines(segment)]
        for number, (ours, theirs) in enumerate(zip(read, dumped), 1):
            self.assertEqual(ours, theirs, f"line {number}")
        self.assertEqual(len(read), len(dumped))
        self.assertTrue(any(text.startswith("snapshot") for text in read))

    def test_golden_files(self):
        for path in GOLDEN:
            with self.subTest(path.name):
                self.compare(path.read_bytes())

    def test_every_block_type_without_zstd(self):
        plain = without_zstd((ROOT / "tests/data/golden/samples.ptape").read_bytes())
        kinds = {(block.type, block.flags & ZSTD) for block in tape_reader.read_blocks(plain)}
        self.assertEqual(kinds, {(SCHEMA, 0), (SNAPSHOTS, 0), (SAMPLES, 0), (END, 0)})
        self.compare(plain)

    def test_concatenated_files(self):
        first, second = (path.read_bytes() for path in GOLDEN[:2])
        self.compare(first + second)
        self.compare(second + first)

    def test_files_cut_short(self):
        whole = self.tape("event e\nplace\ngrid\nsnap 1 5\nflush\nsnap 2 9\n").read_bytes()
        starts = [at for at in range(len(whole)) if whole.startswith(tape_reader.SYNC, at)]
        for cut in (starts[-1], starts[-1] + 2, starts[-2], starts[-2] + 30, starts[-2] + 70):
            for rest in (b"", whole):
                with self.subTest(cut=cut, rest=len(rest)):
                    self.compare(whole[:cut] + rest)
        self.compare(whole + whole[:20])

    def test_damage_is_an_error(self):
        whole = GOLDEN[0].read_bytes()
        for at in (9, 40, 100, len(whole) // 2, len(whole) - 1):
            with self.subTest(at), self.assertRaises(tape_reader.FormatError):
                tape_reader.read(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1:])

    def test_random_scripts(self):
        for seed in range(5):
            with self.subTest(seed):
                self.compare(self.tape(random_script(seed)).read_bytes())

    def test_synthetic_machines(self):
        for shape in ("1 4 600", "8 6 60", "130 3 8"):
            with self.subTest(shape):
                words = [TOOLS / "synthesize", "tape", *shape.split()]
                self.compare(subprocess.check_output(words))

    def test_golden_files_cover_the_format(self):
        blocks = [block for path in GOLDEN for segment in tape_reader.read(path.read_bytes())
                  for block in segment.blocks]
        plans = [plan for block in blocks for plan in block.plans]
        self.assertLessEqual(
            {(SCHEMA, ZSTD), (SNAPSHOTS, ZSTD), (SNAPSHOTS, 0), (SAMPLES, ZSTD), (END, 0)},
            {(block.type, block.flags & ZSTD) for block in blocks})
        self.assertEqual({plan.coder for plan in plans}, {NO_CODER, RICE, ADAPTIVE})
        self.assertEqual({term.kind for plan in plans for term in plan.terms}, set(range(6)))
        self.assertGreater(max(plan.step for plan in plans), 1)
        self.assertGreater(max(block.width for block in blocks), 1)
        self.assertTrue(any(plan.is_copy() for plan in plans))
        # Only these two together show that a guess is remembered before it is rounded.
        self.assertIn(4, {term.kind for plan in plans if plan.step > 1 for term in plan.terms})
