"""perf.data from `perf stat record`."""

import csv
import struct
from collections import Counter

from harness import Case, sample_data
from perfdata import PerfData, halves, padded, string, words

CPU_LIST = struct.pack("<4H", 0, 2, 1, 3)


def counting(names=("cycles",), cpu_map=CPU_LIST, threads=((-1, ""),), mode=1, **options):
    """Event n has the ids 10n+10 and 10n+11, and config n."""
    data = PerfData(cpus=4, nodes=2, fields=None, **options)
    for n, name in enumerate(names):
        data.event(name, 0, n, [10 * n + 10, 10 * n + 11])
    data.features[19] = b""
    data.add(73, words(len(threads)) + b"".join(words(tid) + name.encode().ljust(16, b"\0")
                                                for tid, name in threads))
    data.add(74, cpu_map)
    data.add(75, words(2, 0, mode, 1, 100))
    return data


def count(data, ident, cpu, value, enabled, running=None, thread=0):
    data.add(76, words(ident) + halves(cpu, thread) + words(value, enabled, running or enabled))


def two_rounds(data, cpus=(1, 3)):
    for n in (1, 2):
        count(data, 10, cpus[0], 100 * n, 1000 * n)
        count(data, 11, cpus[1], 7 * n * n, 1000 * n, 500 * n)
        data.add(77, words(0, n * 10**8))
    return data


class MadeUp(Case):
    def values(self, path, *flags, **options):
        return [(row["scope"], row["name"], row["value"])
                for row in self.rows("report", path, *flags, **options) if row["kind"] == "event"]

    def test_every_container_gives_the_same_counts(self):
        wanted = [("CPU1", "cycles", "100"), ("CPU3", "cycles", "14"),
                  ("CPU1", "cycles", "100"), ("CPU3", "cycles", "42")]
        for size in (64, 96, 128, 136, 200):
            for pipe in (False, True):
                with self.subTest(size=size, pipe=pipe):
                    path = two_rounds(counting(attr_size=size)).write(self.dir / "a", pipe)
                    self.assertEqual(self.values(path, "-A", "--intervals"), wanted)
                    piped = {"input": path.read_bytes().decode(errors="surrogateescape"),
                             "errors": "surrogateescape"}
                    self.assertEqual(self.values("-", "-A", "--intervals", **piped), wanted)

    def test_cpus_by_number_or_by_position_in_any_map(self):
        maps = (CPU_LIST, struct.pack("<3HIxx", 1, 1, 4, 10), struct.pack("<3H4xQxx", 1, 1, 8, 10))
        for cpu_map in maps:
            for cpus in ((1, 3), (0, 1)):
                path = two_rounds(counting(cpu_map=cpu_map), cpus).write(self.dir / "a")
                self.assertEqual(self.values(path, "-A"),
                                 [("CPU1", "cycles", "200"), ("CPU3", "cycles", "56")])

    def test_topology_and_facts(self):
        data = two_rounds(counting())
        data.features[9] = string("GenuineIntel,6,143,8")
        data.features[11] = halves(5) + b"".join(map(string, ["perf", "stat", "--", "sh", "it's"]))
        path = data.write(self.dir / "a")
        self.assertEqual(self.values(path, "--per-core"),
                         [("S1-D0-C0", "cycles", "200"), ("S1-D0-C1", "cycles", "56")])
        self.assertEqual(self.values(path, "--per-node"), [("N1", "cycles", "256")])
        info = {row["name"]: row["value"] for row in self.rows("info", path)}
        self.assertEqual((info["hostname"], info["cpu_id"], info["command"]),
                         ("madeup", "GenuineIntel-6-8F-8", "sh 'it'\\''s'"))

    def test_threads_under_either_numbering_of_the_mode(self):
        for mode in (5, 7):
            data = counting(cpu_map=struct.pack("<4H", 0, 1, 0xffff, 0), mode=mode,
                            threads=((70, "main"), (71, "sixteen-letters!")))
            count(data, 10, -1, 5, 9)
            count(data, 11, -1, 6, 9, thread=1)
            data.add(77, words(1, 10**8))
            self.assertEqual(self.values(data.write(self.dir / "a"), "--per-thread"),
                             [("main-70", "cycles", "5"), ("sixteen-letters!-71", "cycles", "6")])

    def test_uncore_instances_add_up_in_their_unit(self):
        data = counting(names=())
        for n in (0, 1):
            data.event("cas", 20 + n, 4, [10 + n])
            data.add(78, words(0, 10 + n) + padded("MiB"))
            data.add(78, words(1, 10 + n) + struct.pack("<d", 0.25))
        count(data, 10, 1, 8, 9)
        count(data, 11, 1, 2, 9)
        data.add(77, words(1, 10**8))
        row = self.row(self.rows("report", data.write(self.dir / "a")), name="cas")
        self.assertEqual((row["value"], row["unit"], row["raw"]), ("2.5", "MiB", "10"))

    def test_a_missed_reading_spoils_its_intervals_but_not_the_total(self):
        data = counting()
        for n in (1, 2, 3):
            count(data, 10, 1, n, n)
            if n != 2:
                count(data, 11, 3, 10 * n, n)
            data.add(77, words(0, n * 10**8))
        path = data.write(self.dir / "a")
        self.assertEqual([row["status"] for row in self.rows("report", "--intervals", path)],
                         ["measured", "partial", "partial"])
        self.row(self.rows("report", path), value="33", status="measured")

    def test_a_killed_recorder_s_file_is_named_from_its_attrs(self):
        data = two_rounds(counting(names=("lost name",)))
        whole = data.write(self.dir / "a").read_bytes()
        start, size = struct.unpack_from("<2Q", whole, 40)
        for cut, total in ((0, "256"), (1, "114"), (24, "114"), (120, "114"), (121, "")):
            for stored_size in (0, size):
                (self.dir / "b").write_bytes(whole[:48] + words(stored_size)
                                             + whole[56:start + size - cut])
                self.assertEqual(self.values("b"), [("all", "cycles", total)])
                self.assertIn("unfinished", self.perftape("report", "b").stderr)

    def test_damage_is_skipped_and_reported(self):
        for bad in (struct.pack("<IHH", 76, 0, 0), struct.pack("<IHH", 76, 0, 16) + words(10)):
            data = two_rounds(counting())
            data.records.append(bad)
            path = data.write(self.dir / "a")
            self.assertEqual(self.values(path, status=3), [("all", "cycles", "256")])
            self.assertIn("damaged at byte", self.perftape("report", path, status=3).stderr)

    def test_other_kinds_are_refused_by_name(self):
        whole = two_rounds(counting()).write(self.dir / "a").read_bytes()
        for content, reason in ((b"2ELIFREP" + whole[8:], "big-endian"), (whole[:50], "cut short"),
                                (b"PERFFILE" + whole[8:], "before Linux")):
            (self.dir / "b").write_bytes(content)
            self.assertIn(reason, self.perftape("report", "b", status=2).stderr)


class FromPerf(Case):
    def check_line(self, rows, cells):
        """`cells` are a value, unit, name and run time that perf printed."""
        value, unit, name, running = cells[:4]
        row = rows.pop(0)
        self.assertEqual((row["name"], row["unit"]), (name, unit))
        if value.startswith("<"):
            self.assertEqual((row["value"], row["status"]), ("", value[1:-1].replace(" ", "-")))
        else:
            self.assertAlmostEqual(float(row["value"]), float(value), delta=0.00501)
            self.assertEqual(row["running"], running)

    def test_intervals_agree_with_what_perf_printed_live(self):
        files = [path for folder in ("stat", "emulated-pmu")
                 for path in sorted(sample_data(f"perf-data/{folder}").glob("*.live.csv"))]
        self.assertGreaterEqual(len(files), 8)
        for live in files:
            with self.subTest(live.name), open(live) as text:
                lines = [cells for cells in csv.reader(text) if cells]
                path = live.with_name(live.name.replace("live.csv", "data"))
                if "command" in live.name:
                    lines = [["", "all", *cells] for cells in lines]
                scope = {"C": ["-A"], "a": []}.get(lines[0][1][0], ["--per-thread"])
                rows = {}
                for row in self.rows("report", "--intervals", *scope, path):
                    end = f"{float(row['end']):.9f}" if scope else ""
                    if row["kind"] == "event":
                        rows.setdefault((end, row["scope"], row["name"]), []).append(row)
                for cells in lines:
                    # perf forgets the label of a CPU that is offline as it prints.
                    if scope == ["-A"] and not cells[1].startswith("CPU"):
                        cells.insert(1, "CPU3")
                    if cells[4]:
                        self.check_line(rows[cells[0].strip(), cells[1], cells[4]], cells[2:])
                self.assertEqual([row for left in rows.values() for row in left], [])

    def test_a_pipe_without_features(self):
        rows = self.rows("report", "-A", "--intervals", sample_data("perf-data/stat/6.1-pipe.data"))
        self.assertEqual(Counter(row["name"] for row in rows if row["kind"] == "event"),
                         {"cpu-clock": 12, "context-switches": 12, "page-faults": 12})

    def test_a_profile_is_told_for_what_it_is(self):
        path = sample_data("perf-data/mem/no-memory-samples-zstd.data")
        self.assertIn("sampling profile of cycles", self.perftape("report", path, status=2).stderr)
