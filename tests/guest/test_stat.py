"""perftape stat on the emulated PMU, and perf's own test of its metrics."""

import re

from guest import Guest, in_guest

SHADOW = "/usr/lib/perf-core/tests/shell/stat+shadow_stat.sh"


class Stat(Guest):
    topology = "1x2x1"

    @in_guest(f"""printf '#!/bin/sh\\nperftape "$@" 2>&1 | tee -a printed\\n' >perf
        printf '#!/bin/sh\\nloop; /bin/sleep 0.03\\n' >sleep
        chmod +x perf sleep; PATH=$PWD:$PATH sh {SHADOW}
        taskset 1 perftape stat -x, -o loop.csv -e instructions:u,cycles:u loop""")
    def test_perfs_test_of_instructions_per_cycle(self):
        # The script passes over rows without a count, and in a true sleep every ratio is 0.00.
        printed = self.text("printed")
        for scope in ("", "CPU0", "CPU1"):
            self.assertRegex(printed, rf"(?m)^{scope} +[1-9]\d* +cycles .*\n(.*\n)?"
                                      rf"{scope} +\d+ +instructions +# +\d+\.\d\d  insn per cycle")
        self.assertRegex(printed, r"(?m)^ +\d+ +instructions +# +0\.[1-9]\d ")
        self.assertEqual(self.text("out") + self.text("err"), "")
        count = int(re.search(r"(\d+),,instructions:u", self.text("loop.csv"))[1])
        self.assertAlmostEqual(count / 20_000_006, 1, delta=0.05)
