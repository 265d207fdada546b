"""A reader of recordings that follows docs/format.md and docs/format-samples.md, and nothing else.

It shows that those pages are enough, so change it only to follow them, never to follow the C code.
It reads intact and unfinished files, and raises FormatError at anything else.
"""

import ctypes
import struct
import zlib
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Iterator, NamedTuple, Union

MAGIC = b"\x89PTAPE\r\n"
SYNC = b"\xa7PTB"
HEADER = struct.Struct("<8sI6s6sII")
BLOCK = struct.Struct("<4sBBxxIIIIIIIIQQII")
SCHEMA, SNAPSHOTS, SAMPLES, END = 1, 2, 3, 4
REQUIRED, ZSTD, CLOSES = 1, 2, 4
NO_CODER, RICE, ADAPTIVE = 0, 1, 2
MAX_PAYLOAD = 64 << 20
U32 = 2**32 - 1
U64 = 2**64 - 1

# The types of each table's columns.
TABLES = ["tt", "iiiii", "tttuufuuuUUU", "iiiiiuiiUtt", "uuf", "t", "uiUUU", "ttttttttfu",
          "uuUUUUUtt", "uUUt"]
OPTIONAL = {1: "iiiii", 3: "iiii"}  # the columns that may follow them, by table
LATER_TABLES = ["tttuu"]
SERIES, INCIDENTS, CONTEXT = 4, 6, 10

Cell = Union[int, bytes]  # A double is kept as its 64 bits.
ABSENT: dict[str, Cell] = {"t": b"", "i": -1}
Matrix = list[list[int]]  # By row, and then by lane.


class FormatError(Exception):
    pass


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise FormatError(fault)


def signed(number: int, bits: int = 64) -> int:
    half = 1 << bits - 1
    return (number + half) % (2 * half) - half


def unzigzag(number: int) -> int:
    return ((number >> 1) ^ -(number & 1)) & U64


def running_sums(stored: list[int]) -> list[int]:
    return [total & U64 for total in accumulate(map(unzigzag, stored))]


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = 0

    def take(self, size: int) -> bytes:
        self.at += size
        require(self.at <= len(self.data), "the bytes run out")
        return self.data[self.at - size:self.at]

    def column(self, count: int) -> list[int]:
        """Varints, with all their first bytes first, then their second bytes, and so on."""
        numbers = [0] * count
        unfinished = list(range(count))
        shift = 0
        while unfinished:
            require(shift < 70, "a varint is longer than ten bytes")
            pairs = list(zip(unfinished, self.take(len(unfinished))))
            for index, byte in pairs:
                numbers[index] |= (byte & 127) << shift & U64
            unfinished = [index for index, byte in pairs if byte & 128]
            shift += 7
        return numbers

    def varint(self) -> int:
        return self.column(1)[0]

    def svarint(self) -> int:
        return unzigzag(self.varint())


# Schema blocks

@dataclass
class Schema:
    run: list[int]  # run_id, part, flags, mean_runs, epoch, period
    tables: list[list[tuple[Cell, ...]]]


def read_cells(data: bytes, rows: int, kind: str) -> list[Cell]:
    if kind == "t":
        texts = data.split(b"\0")
        require(len(texts) > rows, "a text column is short")
        return list(texts[:rows])
    cursor = Cursor(data)
    numbers = running_sums([cursor.varint() for _ in range(rows)])
    return [n & U32 if kind == "u" else signed(n, 32) if kind == "i" else n for n in numbers]


def read_schema(cursor: Cursor) -> Schema:
    schema = Schema([cursor.varint() for _ in range(6)], [])
    count = cursor.varint()
    require(count >= len(TABLES), "tables are missing")
    for number, kinds in enumerate(TABLES + LATER_TABLES):
        if number >= count:
            schema.tables.append([])
            continue
        rows = cursor.varint()
        columns = [cursor.take(cursor.varint()) for _ in range(cursor.varint())]
        require(rows == 0 or len(columns) >= len(kinds), "columns are missing")
        kinds += OPTIONAL.get(number, "")
        cells = [read_cells(data, rows, kind) for data, kind in zip(columns, kinds)]
        cells += [[ABSENT.get(kind, 0)] * rows for kind in kinds[len(cells):]]
        schema.tables.append(list(zip(*cells)))
    return schema


# Snapshots blocks

class Term(NamedTuple):
    kind: int
    distance: int
    weight: int


@dataclass
class Plan:
    coder: int
    constant: int
    shift: int = 0
    terms: list[Term] = field(default_factory=list)
    step: int = 1
    rate: int = 0
    first_bits: int = 0
    bits: int = 0
    class_size: int = 0
    raw_size: int = 0

    def is_copy(self) -> bool:
        return (self.coder == self.constant == self.shift == 0
                and [(term.kind, term.weight) for term in self.terms] == [(0, 1)])


@dataclass
class Column:
    plan: Plan
    bases: list[int]
    x: Matrix = field(default_factory=list)

    def totals(self) -> Matrix:
        """Rows 1 to `count`."""
        rows = [self.bases]
        for differences in self.x[1:]:
            rows.append([(a + b) & U64 for a, b in zip(rows[-1], differences)])
        return rows[1:]


class Snapshot(NamedTuple):
    time: int
    flags: int
    phase: int
    readings: list[tuple[int, int, int, int]]  # state, value, enabled, running
    context: list[tuple[int, int, int, int, int]]  # state, value, low, mean, high


class Bits:
    def __init__(self, data: bytes) -> None:
        self.digits = "".join(f"{byte:08b}"[::-1] for byte in data)
        self.at = 0

    def take(self, count: int) -> int:
        self.at += count
        require(self.at <= len(self.digits), "the bits run out")
        return int("0" + self.digits[self.at - count:self.at][::-1], 2)

    def zeros(self) -> int:
        """Counts the 0 bits before the next 1 bit, and consumes them all."""
        count = self.digits.find("1", self.at) - self.at
        require(0 <= count <= 67, "a bad class")
        self.at += count + 1
        return count


class Coder:
    """Coder 0, and what the other two share."""

    def __init__(self, plan: Plan, lanes: int, classes: bytes, raw: bytes) -> None:
        self.rate = plan.rate
        self.means = [256 * plan.first_bits] * lanes
        self.raw = Bits(raw)

    def adapt(self, lane: int, length: int) -> None:
        self.means[lane] += (256 * length - self.means[lane]) >> self.rate

    def residual(self, lane: int) -> int:
        return 0


class Rice(Coder):
    def __init__(self, plan: Plan, lanes: int, classes: bytes, raw: bytes) -> None:
        super().__init__(plan, lanes, classes, raw)
        self.classes = Bits(classes)

    def residual(self, lane: int) -> int:
        zeros = self.classes.zeros()
        k = min((self.means[lane] + 64) >> 8, 56)
        if zeros < 4:
            u = (zeros << k) + self.raw.take(k)
        else:
            u = ((3 + 2**(zeros - 4)) << k) + self.raw.take(k + zeros - 4)
        change = -1 if zeros == 0 else max(zeros // 2 + 1, zeros - 2)
        self.adapt(lane, min(64, max(0, k + change)))
        return unzigzag(u & U64)


class Adaptive(Coder):
    def __init__(self, plan: Plan, lanes: int, classes: bytes, raw: bytes) -> None:
        super().__init__(plan, lanes, classes, raw)
        self.classes = iter(classes)
        self.low, self.high = 0, U32
        self.code = int.from_bytes(bytes(next(self.classes, 0) for _ in range(4)), "big")
        self.p = [32768] * 114
        self.seen = [0] * 114
        self.recent = [0] * lanes

    def decide(self, context: int) -> int:
        p = self.p[context]
        middle = self.low + ((self.high - self.low) * p >> 16)
        self.seen[context] = min(self.seen[context] + 1, 127)
        r = (self.seen[context] + 1).bit_length()
        bit = self.code <= middle
        if bit:
            self.high = middle
            self.p[context] += (65535 - p) >> r
        else:
            self.low = middle + 1
            self.p[context] -= p >> r
        while self.low >> 24 == self.high >> 24:
            self.low = self.low << 8 & U32
            self.high = (self.high << 8 | 255) & U32
            self.code = (self.code << 8 | next(self.classes, 0)) & U32
        return int(bit)

    def residual(self, lane: int) -> int:
        recent, mean = self.recent[lane], self.means[lane]
        if self.decide(recent):
            self.recent[lane] = 0
            return 0
        negative = self.decide(5 + recent)
        mood = (recent + 1) // 2
        up = self.decide(10 + 2 * mood + (mean >> 7 & 1))
        length = min(63, max(1, mean >> 8)) + up
        steps = 0
        while length != (64 if up else 1):
            if self.decide(18 + 16 * (2 * mood + up) + min(steps, 15)):
                break
            length += 1 if up else -1
            steps += 1
        size = 1
        if length > 1:
            size = (2 + self.decide(16 + up)) << (length - 2) | self.raw.take(length - 2)
        self.recent[lane] = 1 + 2 * up + negative
        self.adapt(lane, length)
        return -size if negative else size


CODERS = {NO_CODER: Coder, RICE: Rice, ADAPTIVE: Adaptive}


def read_plan(cursor: Cursor) -> Plan:
    coder, terms = cursor.take(1)[0], cursor.varint()
    require(coder in CODERS, "an unknown coder")
    require(terms <= 6, "too many terms")
    plan = Plan(coder, cursor.svarint())
    if terms:
        plan.shift = cursor.varint()
    for _ in range(terms):
        distance, kind = divmod(cursor.varint(), 8)
        require(kind <= 5 and (distance > 0) == (kind <= 2), "a bad term")
        plan.terms.append(Term(kind, distance, cursor.svarint()))
    if coder != NO_CODER:
        plan.step, plan.rate, plan.first_bits, plan.bits, plan.class_size, plan.raw_size = (
            cursor.varint() for _ in range(6))
    require(plan.shift <= 63 and plan.step >= 1 and plan.rate <= 7
            and max(plan.first_bits, plan.bits) <= 64, "a bad plan")
    return plan


def referred(earlier: list[Column], term: Term, lanes: int) -> Column:
    """The column that a term refers to, with column 0 widened to `lanes`."""
    index = len(earlier) - term.distance
    require(index >= 0, "a term refers to no column")
    column = earlier[index]
    if index == 0:
        return Column(column.plan, column.bases * lanes, [row * lanes for row in column.x])
    require(len(column.bases) == lanes, "a term refers to a column of another width")
    return column


def read_column(cursor: Cursor, earlier: list[Column], lanes: int) -> Column:
    plan = read_plan(cursor)
    stored = [cursor.varint() for _ in range(lanes)]
    if not plan.is_copy():
        return Column(plan, running_sums(stored))
    guesses = referred(earlier, plan.terms[0], lanes).bases
    return Column(plan, [(guess + unzigzag(z)) & U64 for guess, z in zip(guesses, stored)])


def term_value(kind: int, x: Matrix, y: Matrix, guesses: Matrix, t: int, j: int) -> int:
    if kind == 0:
        return y[t][j]
    if kind == 1:
        return y[t - 1][j]
    if kind == 2:
        return x[t - 1][j] * y[t][j] // y[t - 1][j] if y[t - 1][j] else x[t - 1][j]
    if kind == 3:
        return x[t - 1][j]
    if kind == 4:
        return 0 if t == 2 else x[t - 1][j] - guesses[t - 1][j]
    return x[t][j - 1] if j else x[t - 1][0]


def read_differences(cursor: Cursor, earlier: list[Column], column: Column, count: int) -> Matrix:
    plan, lanes = column.plan, len(column.bases)
    classes, raw = cursor.take(plan.class_size), cursor.take(plan.raw_size)
    coder = CODERS[plan.coder](plan, lanes, classes, raw)
    terms = [(term, referred(earlier, term, lanes).x if term.distance else [])
             for term in plan.terms]
    looks_back = any(1 <= term.kind <= 4 for term in plan.terms)
    x = [[0] * lanes for _ in range(count + 1)]
    guesses = [[0] * lanes for _ in range(count + 1)]
    for t in range(1, count + 1):
        if t == 2:
            coder.means = [256 * plan.bits] * lanes
        for j in range(lanes):
            if t == 1 and looks_back:
                guess = x[1][j - 1] if j else 0
            else:
                total = sum(term.weight * term_value(term.kind, x, y, guesses, t, j)
                            for term, y in terms)
                guess = (plan.constant + (signed(total) >> plan.shift)) & U64
            guesses[t][j] = guess
            x[t][j] = (guess // plan.step + coder.residual(j)) * plan.step & U64
    return x


def make_bundles(series: list[tuple[Cell, ...]], width: int) -> list[list[int]]:
    by_event: dict[Cell, list[int]] = {}
    for index, row in enumerate(series):
        by_event.setdefault(row[0], []).append(index)
    bundles = sorted((start // width, event, members[start:start + width])
                     for event, members in by_event.items()
                     for start in range(0, len(members), width))
    return [lanes for _tier, _event, lanes in bundles]


def read_rows(cursor: Cursor, block: "Block",
              series: list[tuple[Cell, ...]]) -> tuple[int, list[Snapshot]]:
    """Row 0's time, and the other rows. Also notes the width and the plans in `block`."""
    size, block.width = cursor.varint(), cursor.varint()
    require(size <= len(series) and 1 <= block.width <= 64 and 1 <= block.count <= 4096,
            "a bad snapshots block")
    bundles = make_bundles(series[:size], block.width)
    columns: list[Column] = []
    for lanes in [1, 1, 1] + [len(bundle) for bundle in bundles for _ in range(4)]:
        columns.append(read_column(cursor, columns, lanes))
    for index, column in enumerate(columns):
        column.x = read_differences(cursor, columns[:index], column, block.count)
    block.plans = [column.plan for column in columns]

    snapshots = []
    for (time,), (flags,), (phase,), *cells in zip(*(column.totals() for column in columns)):
        readings = [(0, 0, 0, 0)] * size
        for n, bundle in enumerate(bundles):
            for index, state, enabled, running, value in zip(bundle, *cells[4 * n:4 * n + 4]):
                readings[index] = (state & 15, value, enabled, running)
        snapshots.append(Snapshot(time, flags & 7, phase, readings, []))
    return columns[0].bases[0], snapshots


def read_context(cursor: Cursor, block: "Block", schema: Schema, snapshots: list[Snapshot]) -> None:
    levels = [int(row[3]) & 1 for row in schema.tables[CONTEXT]]
    _, rows = read_rows(cursor, replace(block), [(n,) for n in range(len(levels) + sum(levels))])
    for snapshot, row in zip(snapshots, rows):
        stored = iter(row.readings)
        for level, (state, value, _, _) in zip(levels, stored):
            _, mean, below, above = next(stored, (0, 0, 0, 0)) if level else (0, 0, 0, 0)
            snapshot.context.append((state, value, (value - below) & U64, (value + mean) & U64,
                                     (value + above) & U64))


def read_snapshots(cursor: Cursor, block: "Block", schema: Schema) -> list[Snapshot]:
    start, snapshots = read_rows(cursor, block, schema.tables[SERIES])
    require((start, snapshots[-1].time) == (block.start, block.end),
            "the times are not those of the block's header")
    if schema.tables[CONTEXT] and cursor.at < len(cursor.data):
        read_context(cursor, block, schema, snapshots)
    return snapshots


# Samples blocks

class Sample(NamedTuple):
    time: int
    address: int
    ip: int
    source: int
    latency: int
    cpu: int
    place: int
    data_map: int
    code_map: int


def read_samples(cursor: Cursor, count: int) -> list[Sample]:
    require(cursor.varint() == 1, "an unknown codec")
    site_count, actor_count = cursor.varint(), cursor.varint()
    require(1 <= count <= 65536 and max(site_count, actor_count) <= count, "a bad samples block")
    sources, code_maps, ips, data_maps = (running_sums(cursor.column(site_count)) for _ in range(4))
    places, cpus = (running_sums(cursor.column(actor_count)) for _ in range(2))
    sites, actors = cursor.column(count), cursor.column(count)
    require(max(sites) < site_count and max(actors) < actor_count, "not in the dictionary")
    times = running_sums(cursor.column(count))
    grouped = sorted(range(count), key=lambda i: (sites[i], actors[i], i))
    addresses = dict(zip(grouped, running_sums(cursor.column(count))))
    latencies = dict(zip(grouped, cursor.column(count)))
    return [Sample(times[i], addresses[i], ips[site], sources[site], latencies[i] & U32,
                   signed(cpus[actor] - 1, 32), places[actor], data_maps[site], code_maps[site])
            for i, (site, actor) in enumerate(zip(sites, actors))]


# Files

@dataclass
class Block:
    type: int
    flags: int
    sequence: int
    segment: int
    count: int
    position: int
    start: int
    end: int
    payload: bytes
    width: int = 0
    plans: list[Plan] = field(default_factory=list)


@dataclass
class Segment:
    schema: Schema
    blocks: list[Block] = field(default_factory=list)
    records: list[Union[Snapshot, Sample]] = field(default_factory=list)
    snapshots: int = 0
    finished: bool = False


def decompress(stored: bytes, size: int) -> bytes:
    zstd = ctypes.CDLL("libzstd.so.1").ZSTD_decompress
    zstd.argtypes = [ctypes.c_char_p, ctypes.c_size_t] * 2
    zstd.restype = ctypes.c_size_t
    out = ctypes.create_string_buffer(size)
    require(zstd(out, size, stored, len(stored)) == size, "bad zstd frames")
    return out.raw


def is_header(data: bytes, at: int) -> bool:
    header = data[at:at + HEADER.size]
    return (header.startswith(MAGIC)
            and header[28:] == zlib.crc32(header[:28]).to_bytes(4, "little"))


def skip_cut_short(data: bytes, at: int, size: int, marker: bytes) -> int:
    """Where the file, or another header, cuts short the `size` bytes that should be at `at`."""
    for end in range(at + 1, at + size):
        if end == len(data) or is_header(data, end):
            require(marker.startswith(data[at:end][:len(marker)]), f"damage at byte {at}")
            return end
    raise FormatError(f"damage at byte {at}")


def read_blocks(data: bytes) -> Iterator[Block]:
    require(is_header(data, 0), "not a recording")
    at = 0
    while at < len(data):
        if is_header(data, at):
            _, version, features, _, recording, _ = HEADER.unpack_from(data, at)
            unknown = int.from_bytes(features, "little") & ~3  # cases; levels of processes
            require(version == 1 and not unknown, "written by a newer perftape")
            expected = 0
            at += HEADER.size
            continue
        head = data[at:at + BLOCK.size]
        if head[0] == MAGIC[0]:
            at = skip_cut_short(data, at, HEADER.size, MAGIC)
            continue
        if head[60:] != zlib.crc32(head[:60], recording).to_bytes(4, "little"):
            at = skip_cut_short(data, at, BLOCK.size, SYNC)
            continue
        (sync, kind, flags, owner, sequence, segment, _schema, stored_size, size, count, position,
         start, end, crc, _) = BLOCK.unpack(head)
        require((sync, owner, sequence) == (SYNC, recording, expected), f"damage at byte {at}")
        require(max(stored_size, size) <= MAX_PAYLOAD, "a payload is too large")
        stored = data[at + BLOCK.size:at + BLOCK.size + stored_size]
        if len(stored) < stored_size or zlib.crc32(stored, recording) != crc:
            at = skip_cut_short(data, at, BLOCK.size + stored_size, SYNC)
            continue
        payload = decompress(stored, size) if flags & ZSTD else stored
        yield Block(kind, flags, sequence, segment, count, position, start, end, payload)
        expected += 1
        at += BLOCK.size + stored_size


def read(data: bytes) -> list[Segment]:
    segments: list[Segment] = []
    for block in read_blocks(data):
        cursor = Cursor(block.payload)
        if block.sequence == 0 or block.segment != segments[-1].blocks[-1].segment:
            require(block.type in (SCHEMA, END), "a segment starts without a schema")
            if block.type == END:
                continue
            segments.append(Segment(Schema([], [])))
        segment = segments[-1]
        require(block.position == segment.snapshots & U32, "snapshots are missing")
        if block.type == SCHEMA:
            segment.schema = read_schema(cursor)
        elif block.type == SNAPSHOTS:
            segment.records += read_snapshots(cursor, block, segment.schema)
            segment.snapshots += block.count
        elif block.type == SAMPLES:
            segment.records += read_samples(cursor, block.count)
        elif block.type != END:
            require(not block.flags & REQUIRED, "written by a newer perftape")
        segment.finished |= block.type == END or bool(block.flags & CLOSES)
        segment.blocks.append(block)
    return segments
