"""perf.data with memory samples: the fields, the address spaces and the symbols."""

import os
import random
import shutil

import perfdata
from harness import WORKLOADS, Case, sample_data
from perfdata import PerfData, halves, words
from samples import list_samples

HITM = 0x600842
EVERYTHING = 2**25 - 1


def program(**options):
    data = PerfData(**options)
    data.comm(10, 10, "demo")
    data.mmap(10, 0x400000, 0x1000, "/nowhere/demo", code=True)
    data.mmap(10, 0x600000, 0x1000, "//anon")
    return data


def touch(data, pid=10, address=0x600040, **options):
    data.sample(pid, pid, 1, 0x400010, address, HITM, **options)


class Samples(Case):
    def listed(self, data, *columns, **options):
        rows, _ = list_samples(data.write(self.dir / "perf.data", **options))
        return [tuple(row[column] for column in columns) for row in rows]

    def test_any_choice_of_fields(self):
        generator = random.Random(7)
        needed = perfdata.IP | perfdata.TID | perfdata.ADDR | perfdata.CPU | perfdata.DATA_SRC
        choices = [EVERYTHING] * 2 + [generator.getrandbits(25) for _ in range(40)]
        for n, fields in enumerate(choices):
            weights = (perfdata.WEIGHT, perfdata.WEIGHT_STRUCT)
            data = program(fields=(fields | needed | weights[n % 2]) & ~weights[1 - n % 2])
            data.sample(10, 11, 1, 0x400010, 0x600040, HITM, 70000)
            data.sample(10, 12, 0, 2**64 - 4096, 0x600048, HITM + 1, 9)
            self.assertEqual(
                self.listed(data, "tid", "cpu", "address", "source", "latency", "path"),
                [("11", "1", str(0x600040), str(HITM), "70000", "//anon"),
                 ("12", "0", str(0x600048), str(HITM + 1), "9", "//anon")], hex(fields))

    def test_events_with_different_fields(self):
        common = perfdata.IDENTIFIER | perfdata.IP | perfdata.TID | perfdata.TIME
        data = program(fields=common | perfdata.ADDR | perfdata.WEIGHT)
        data.event("cycles", 0, 0, [200], common)
        data.event("stores", 4, 2, [300], common | perfdata.ADDR | perfdata.CPU)
        for event in range(3):
            touch(data, event=event, latency=5)
        self.assertEqual(self.listed(data, "cpu", "latency"), [("-1", "5"), ("1", "0")])

    def test_pipes_and_compression(self):
        if not shutil.which("zstd"):
            self.skipTest("there is no zstd command")
        data = program()
        for n in range(7000):
            touch(data, address=0x600000 + n % 4096, latency=n)
        wanted = [(str(1000 * n), str(n), "//anon") for n in range(7000)]
        for pipe, compressed in ((True, 0), (True, 81), (False, 81), (False, 83)):
            self.assertEqual(self.listed(data, "time", "latency", "path", pipe=pipe,
                                         compressed=compressed), wanted)

    def test_payloads_that_trail_their_record(self):
        data = program()
        data.add(66, halves(16, 0))
        data.records.append(bytes(16))
        touch(data)
        self.assertEqual(self.listed(data, "path", pipe=True), [("//anon",)])

    def test_records_are_put_in_order_across_rounds(self):
        data = program()
        start = data.time
        data.round()
        touch(data, address=0x700000, time=start + 10)
        touch(data, address=0x700000, time=start + 30)
        data.round()
        data.mmap(10, 0x700000, 0x1000, "[heap]", time=start + 20)
        data.round()
        self.assertEqual(self.listed(data, "time", "path"), [("0", ""), ("20", "[heap]")])

    def test_fork_exec_and_a_reused_pid(self):
        data = program()
        data.mmap(10, 0x700000, 0x2000, "/dev/shm/s", offset=0x3000, shared=True, inode=9)
        data.fork(20, 20, 10)
        data.mmap(10, 0x600000, 0x1000, "/parent/only")
        for pid in (10, 20):
            touch(data, pid)
        touch(data, 20, 0x701008)
        data.comm(20, 20, "other", is_exec=True)
        touch(data, 20)
        data.exit(20, 20)
        data.fork(20, 20, 10)
        touch(data, 20)
        rows = self.listed(data, "thread", "path", "space", "flags", "inode", "offset")
        self.assertEqual([row[:2] for row in rows],
                         [("demo", "/parent/only"), ("other", "//anon"), ("other", "/dev/shm/s"),
                          ("other", ""), ("demo", "/parent/only")])
        self.assertEqual(len({rows[n][2] for n in (0, 1, 4)}), 3)
        self.assertEqual(rows[2][3:], ("1", "9", str(0x4008)))

    def test_more_mappings_than_one_segment_holds(self):
        data = program()
        for n in range(70000):
            data.mmap(10, 0x600000, 0x1000, "/f", offset=n << 12)
            touch(data)
        self.perftape("convert", data.write(self.dir / "a"), "-o", "b")
        rows, _ = list_samples(self.dir / "b")
        self.assertEqual([int(row["offset"]) for row in rows], [n << 12 | 64 for n in range(70000)])
        self.assertNotEqual(rows[-1]["part"], "0")

    def test_losses_survive_conversion(self):
        data = program()
        touch(data)
        data.lost(5)
        data.lost(7, time=data.time + 10**9)
        self.perftape("convert", data.write(self.dir / "a"), "-o", "b", status=None)
        self.assertEqual(list_samples(self.dir / "b")[1], 12)

    def test_a_binary_is_used_only_with_the_recorded_build_id(self):
        path = str(WORKLOADS / "sharing")
        image = (WORKLOADS / "sharing").read_bytes()
        note = image.index(halves(4, 20, 3) + b"GNU\0") + 16
        right, entry = image[note:note + 20].hex(), int.from_bytes(image[24:32], "little")
        os.mkfifo(self.dir / "fifo")
        for name, in_map, listed, wanted in (
                (path, right, "", "_start"), (path, "", right, "_start"), (path, "", "", ""),
                (path, "ab" * 20, "", ""), (path, "", right[:32], ""),
                (str(self.dir / "fifo"), right, "", "")):
            data = PerfData()
            data.mmap(10, 0x550000, 0x2000, name, code=True, build_id=in_map)
            if listed:
                data.build_id(name, listed)
            data.sample(10, 10, 0, 0x550000 + entry, 8, HITM)
            self.assertEqual(self.listed(data, "function", "code_build_id"),
                             [(wanted, in_map + listed)])

    def test_what_cannot_be_reported_says_so(self):
        data = program()
        touch(data)
        path = data.write(self.dir / "a")
        self.assertIn("c2c", self.perftape("report", path, status=2).stderr)
        data.add(70, words(4))
        self.assertIn("Arm SPE", self.perftape("c2c", data.write(path), status=2).stderr)
        data = program(fields=perfdata.IP | perfdata.TID)
        touch(data)
        for pipe in (False, True):
            self.assertIn("sampling profile",
                          self.perftape("c2c", data.write(path, pipe), status=2).stderr)

    def test_real_files_convert_exactly_and_shrink_tenfold(self):
        for name, count in (("intel-false-sharing", 5075), ("intel-weight-struct", 14)):
            path = sample_data(f"perf-data/mem/{name}.data")
            self.perftape("convert", path, "-o", name)
            before = list_samples(path)
            self.assertEqual(len(before[0]), count)
            self.assertEqual(list_samples(self.dir / name), before)
            self.assertLess(10 * (self.dir / name).stat().st_size, path.stat().st_size)
