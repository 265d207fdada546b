"""Replay's arithmetic, against values worked out by hand."""

from harness import Case


class Scaling(Case):
    def test_multiplexed_series_is_scaled(self):
        self.tape("event cycles\ngrid\nsnap 1 100,4,1")
        row = self.row(self.rows("report"), name="cycles")
        self.assertEqual((row["value"], row["raw"], row["status"]), ("400", "100", "scaled"))
