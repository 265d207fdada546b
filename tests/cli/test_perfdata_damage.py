"""perf.data that lost counts to damage."""

from harness import Case
from perfdata import words
from test_perfdata_counts import count, counting

REASON = "some records of a perf.data file could not be read"


class Damage(Case):
    def test_a_lost_page_makes_the_total_partial(self):
        data = counting()
        for n in range(1, 201):
            count(data, 10, 1, 100 * n, 1000 * n)
            count(data, 11, 3, 100 * n, 1000 * n)
            data.add(77, words(0, n * 10**8))
        path = data.write(self.dir / "perf.data")
        whole = path.read_bytes()
        self.assertEqual(self.rows("report", path)[0]["value"], "40000")
        for at in range(8192, 8192 + 120, 4):
            with self.subTest(at):
                path.write_bytes(whole[:at] + bytes(4096) + whole[at + 4096:])
                self.perftape("convert", path, "-o", "out", status=3)
                for name, status in ((path, 3), ("out", 0)):
                    row = self.row(self.rows("report", name, status=status), name="cycles")
                    self.assertEqual((row["status"], row["reason"]), ("partial", REASON))

    def test_a_cpu_whose_only_record_is_lost(self):
        data = counting()
        count(data, 10, 1, 100, 1000)
        count(data, 99, 3, 100, 1000)
        data.add(77, words(1, 10**8))
        row = self.rows("report", data.write(self.dir / "perf.data"), status=3)[0]
        self.assertEqual((row["value"], row["status"], row["reason"]), ("100", "partial", REASON))
