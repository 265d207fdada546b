"""Writes made-up perf.data files. Those with samples are accepted by `perf c2c report`.

    data = PerfData(cpus=4, nodes=2)
    data.comm(10, 10, "demo")
    data.mmap(10, 0x400000, 0x1000, "/opt/demo", code=True)
    data.mmap(10, 0x600000, 0x1000, "//anon")
    data.sample(pid=10, tid=10, cpu=1, ip=0x400010, address=0x600040, source=0x268100142)
    data.write(path)

Records are stored in the order of the calls. Each is 1 microsecond after the last unless it is
given a `time`.
"""

import struct
import subprocess
from pathlib import Path
from typing import Optional, Sequence

(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER,
 STACK_USER, WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP,
 DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
# What `perf c2c record` asks for.
C2C = IP | TID | TIME | ADDR | ID | CPU | PERIOD | WEIGHT | DATA_SRC | PHYS_ADDR
KERNEL, USER = 1, 2
FIRST_ID = 100


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *(value % 2**64 for value in values))


def halves(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *(value % 2**32 for value in values))


def padded(text: str) -> bytes:
    data = text.encode()
    return data + bytes(8 - len(data) % 8)


def string(text: str) -> bytes:
    return halves(len(padded(text))) + padded(text)


def record(kind: int, body: bytes, misc: int = 0) -> bytes:
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


class PerfData:
    """CPU n is core n // nodes of socket and node n % nodes."""

    def __init__(self, cpus: int = 2, nodes: int = 1, fields: Optional[int] = C2C,
                 attr_size: int = 128):
        """With `fields` None it has no event until `event` is called."""
        self.attr_size = attr_size
        self.events: list[tuple[bytes, Sequence[int], str]] = []
        self.fields: list[int] = []
        self.records: list[bytes] = []
        self.time = 10**9
        lists = [",".join(map(str, range(node, cpus, nodes))) for node in range(nodes)]
        self.features = {
            3: string("madeup"), 6: string("x86_64"), 7: halves(cpus, cpus),
            13: (halves(nodes) + b"".join(map(string, lists))
                 + halves(cpus) + b"".join(string(str(cpu)) for cpu in range(cpus))
                 + b"".join(halves(cpu // nodes, cpu % nodes) for cpu in range(cpus))),
            14: halves(nodes) + b"".join(halves(node) + words(1 << 20, 1 << 19) + string(text)
                                         for node, text in enumerate(lists)),
        }
        if fields is not None:
            self.event("cpu/mem-loads,ldlat=30/P", 4, 0x1cd, [FIRST_ID], fields)

    def event(self, name: str, kind: int, config: int, ids: Sequence[int],
              fields: int = IDENTIFIER, flags: int = 1 << 18) -> None:
        """Its samples have a group of two counts, three registers and indexed branches."""
        attr = (halves(kind, self.attr_size) + words(config, 1000, fields, 31, flags, 0, 0, 0)
                + words(1 << 17 if fields & BRANCH_STACK else 0, 7, 16, 7))
        self.events.append((attr.ljust(self.attr_size, b"\0")[:self.attr_size], ids, name))
        self.fields.append(fields)

    def add(self, kind: int, body: bytes, misc: int = 0) -> None:
        self.records.append(record(kind, body, misc))

    def _tick(self, time: Optional[int]) -> int:
        self.time = self.time + 1000 if time is None else time
        return self.time

    def _side(self, kind: int, misc: int, body: bytes, pid: int, time: Optional[int]) -> None:
        parts = ((TID, halves(pid, pid)), (TIME, words(self._tick(time))), (ID, words(FIRST_ID)),
                 (STREAM_ID, words(FIRST_ID)), (CPU, words(0)), (IDENTIFIER, words(FIRST_ID)))
        self.add(kind, body + b"".join(part for bit, part in parts if self.fields[0] & bit), misc)

    def comm(self, pid: int, tid: int, name: str, is_exec: bool = False,
             time: Optional[int] = None) -> None:
        self._side(3, is_exec << 13, halves(pid, tid) + padded(name), pid, time)

    def fork(self, pid: int, tid: int, parent: int, time: Optional[int] = None) -> None:
        """A thread if `parent` is `pid`."""
        self._side(7, 0, halves(pid, parent, tid, parent) + words(time or self.time), pid, time)

    def exit(self, pid: int, tid: int, time: Optional[int] = None) -> None:
        self._side(4, 0, halves(pid, 1, tid, 1) + words(time or self.time), pid, time)

    def mmap(self, pid: int, start: int, size: int, path: str, offset: int = 0, code: bool = False,
             shared: bool = False, inode: int = 0, build_id: str = "",
             time: Optional[int] = None) -> None:
        """A pid of -1 is the kernel."""
        identity = halves(8 if inode else 0, 0) + words(inode, 0)
        if build_id:
            identity = halves(len(build_id) // 2) + bytes.fromhex(build_id).ljust(20, b"\0")
        misc = (KERNEL if pid < 0 else USER) | (not code) << 13 | bool(build_id) << 14
        self._side(10, misc, halves(pid, pid) + words(start, size, offset) + identity
                   + halves(5 if code else 3, 1 if shared else 2) + padded(path), pid, time)

    def build_id(self, path: str, build_id: str) -> None:
        data = bytes.fromhex(build_id)
        body = halves(-1) + data.ljust(20, b"\0") + halves(len(data)) + padded(path)
        self.features[2] = self.features.get(2, b"") + record(67, body, USER | 1 << 15)

    def lost(self, count: int, time: Optional[int] = None) -> None:
        self._side(2, 0, words(FIRST_ID, count), 0, time)

    def round(self) -> None:
        self.add(68, b"")

    def sample(self, pid: int, tid: int, cpu: int, ip: int, address: int, source: int,
               latency: int = 0, time: Optional[int] = None, event: int = 0) -> None:
        fields, ident, time = self.fields[event], self.events[event][1][0], self._tick(time)
        mode = KERNEL if ip >> 63 else USER
        if fields == C2C:
            # The common case is quick enough for a million.
            self.records.append(struct.pack("<IHHQII8Q", 9, mode, 88, ip, pid, tid, time, address,
                                            ident, cpu, 1000, latency, source, 0))
            return
        junk = 0x5a5a5a5a5a5a5a5a
        parts = ((IDENTIFIER, words(ident)), (IP, words(ip)), (TID, halves(pid, tid)),
                 (TIME, words(time)), (ADDR, words(address)), (ID, words(ident)),
                 (STREAM_ID, words(ident)), (CPU, words(cpu)), (PERIOD, words(1000)),
                 (READ, words(2, *[junk] * 8)), (CALLCHAIN, words(tid % 4, *[ip] * (tid % 4))),
                 (RAW, halves(12, 1, 2, 3)), (BRANCH_STACK, words(2, *[junk] * 7)),
                 (REGS_USER, words(2, 1, 2, 3) if mode == USER else words(0)),
                 (STACK_USER, words(16, junk, junk, 16) if mode == USER else words(0)),
                 (WEIGHT, words(latency)), (WEIGHT_STRUCT, halves(latency, 0x20003)),
                 (DATA_SRC, words(source)), (TRANSACTION, words(0)), (REGS_INTR, words(2, 1, 2, 3)),
                 (PHYS_ADDR, words(0)), (CGROUP, words(1)), (DATA_PAGE_SIZE, words(4096)),
                 (CODE_PAGE_SIZE, words(4096)), (AUX, words(8, junk)))
        self.add(9, b"".join(part for bit, part in parts if fields & bit), mode)

    def _features(self) -> list[tuple[int, bytes]]:
        names = halves(len(self.events), self.attr_size) + b"".join(
            attr + halves(len(ids)) + string(name) + words(*ids) for attr, ids, name in self.events)
        return sorted({12: names, **self.features}.items())

    def _records(self, compressed: int) -> bytes:
        data = b"".join(self.records)
        if not compressed:
            return data
        stream = subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout
        pieces = [stream[at:at + 101] for at in range(0, len(stream), 101)]
        if compressed == 83:
            pieces = [words(len(piece)) + piece + bytes(-len(piece) % 8) for piece in pieces]
        return b"".join(record(compressed, piece) for piece in pieces)

    def write(self, path: Path, pipe: bool = False, compressed: int = 0) -> Path:
        """`compressed` is the record type, 81 or 83, and needs the zstd command."""
        data, features = self._records(compressed), self._features()
        if pipe:
            head = b"".join(record(64, attr + words(*ids)) for attr, ids, _ in self.events)
            head += b"".join(body if number == 2 else record(80, words(number) + body)
                             for number, body in features)
            path.write_bytes(b"PERFILE2" + words(16) + head + data)
            return path
        all_ids, attrs = b"", b""
        for attr, ids, _ in self.events:
            attrs += attr + words(104 + len(all_ids), 8 * len(ids))
            all_ids += words(*ids)
        start = 104 + len(all_ids) + len(attrs)
        table, bodies = b"", b""
        for _, body in features:
            table += words(start + len(data) + 16 * len(features) + len(bodies), len(body))
            bodies += body
        mask = sum(1 << number for number, _ in features)
        header = words(104, self.attr_size + 16, 104 + len(all_ids), len(attrs), start, len(data),
                       0, 0, mask, 0, 0, 0)
        path.write_bytes(b"PERFILE2" + header + all_ids + attrs + data + table + bodies)
        return path
