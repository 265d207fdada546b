"""Sampling page faults and breakpoints on the real kernel."""

import os
import shutil
import subprocess
import time
from collections import Counter

from harness import PERFTAPE, ROOT, WORKLOADS, Case
from permissions import can_count, can_count_cpus, can_set_breakpoints, need
from samples import list_samples

SHARING = WORKLOADS / "sharing"
FIELD = {(("left", "right")[page >= 32], "work", page << 16) for page in range(64)}


def touches(rows, variable):
    return [(row["thread"], row["function"], int(row["in_variable"]))
            for row in rows if row["variable"] == variable]


class Live(Case):
    def setUp(self):
        super().setUp()
        need(can_count)

    def sample(self, *words, event="page-faults"):
        self.perftape("record", "--mem-event", event, *words)
        return list_samples(self.dir / "perf.ptape")[0]

    def test_names_outlast_a_program_that_a_shell_started(self):
        shutil.copy(SHARING, self.dir / "copy")
        self.sample("-e", "page-faults", "--", "sh", "-c", "./copy pages; ./copy pages; true")
        os.remove(self.dir / "copy")
        rows, lost = list_samples(self.dir / "perf.ptape")
        self.assertEqual(Counter(touches(rows, "field")), dict.fromkeys(FIELD, 2))
        self.assertEqual(len({row["space"] for row in rows if row["variable"] == "field"}), 2)
        self.assertTrue(any("libc" in row["code_path"] and row["function"] for row in rows))
        self.assertEqual(str(len(rows) + lost), self.row(self.rows("report"), kind="event")["raw"])

    def test_fixed_addresses_and_shared_libraries(self):
        need("cc")
        source = ROOT / "tests/workloads/sharing.c"
        (self.dir / "main.c").write_text(
            "int entry(int, char **); int main(int c, char **v) { return entry(c, v); }\n")
        for flags in (["-no-pie", "-Wl,--build-id=none", source, "-o", "fixed"],
                      ["-shared", "-fPIC", "-Dmain=entry", source, "-o", "lib.so"],
                      ["main.c", self.dir / "lib.so", "-o", "linked"]):
            subprocess.run(["cc", "-D_GNU_SOURCE", "-pthread", *flags], cwd=self.dir, check=True)
        for program in ("./fixed", "./linked"):
            self.assertEqual(set(touches(self.sample(program, "pages"), "field")), FIELD, program)

    def test_breakpoints_see_every_write(self):
        need("setarch", can_set_breakpoints)
        fixed = ["setarch", "-R", SHARING]
        where = subprocess.run([*fixed, "where"], capture_output=True, text=True)
        if where.returncode:
            self.skipTest(where.stderr)
        start = int(where.stdout.split()[1], 16)
        events = [f"mem:{address:#x}/8:w:u" for address in (start, start + 8)]
        rows = self.sample("--mem-event", events[1], *fixed, "false", 500, event=events[0])
        self.assertEqual(Counter(hit for hit in touches(rows, "tallies") if hit[1] == "work"),
                         {("left", "work", 0): 500, ("right", "work", 8): 500})

    def test_a_running_process(self):
        with subprocess.Popen([SHARING, "--wait", "pages"], stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            with subprocess.Popen([PERFTAPE, "record", "-q", "--mem-event", "page-faults", "-p",
                                   str(child.pid)], cwd=self.dir) as recorder:
                while recorder.poll() is None and not self.has_snapshot_of(child.pid):
                    time.sleep(0.05)
                child.stdin.write(b"\n")
                child.stdin.close()
        self.assertEqual(set(touches(list_samples(self.dir / "perf.ptape")[0], "field")), FIELD)

    def has_snapshot_of(self, pid):
        info = {row["name"]: row["value"] for row in self.rows("info", status=None)}
        return str(pid) in info.get("target", "") and info["snapshots"] != "0"

    def test_all_cpus(self):
        need(can_count_cpus)
        shutil.copy(SHARING, self.dir / "copy")
        self.perftape("record", "--mem-event", "page-faults", "-a", "./copy", "pages")
        rows, lost = list_samples(self.dir / "perf.ptape")
        rows = [row for row in rows if row["code_path"] == str(self.dir.resolve() / "copy")]
        seen = set(touches(rows, "field"))
        self.assertLessEqual(seen, FIELD)
        # Other processes can fill the rings, and a lost mapping costs all of its names.
        self.assertTrue(seen == FIELD or lost, FIELD - seen)

    def test_samples_and_losses_add_up_when_the_recorder_stalls(self):
        if int(os.uname().release.split(".")[0]) < 6:
            self.skipTest("the kernel does not count the last losses")
        faults = WORKLOADS / "faults"
        script = (f"{faults} 5000; kill -STOP $PPID; "
                  f"for i in 1 2 3; do {faults} 25000; done; kill -CONT $PPID; "
                  f"{faults} 5000")
        cpu = str(min(os.sched_getaffinity(0)))
        need("taskset")
        done = self.perftape("record", "-e", "page-faults", "--mem-event", "page-faults", "--",
                             "taskset", "-c", cpu, "sh", "-c", script)
        rows, lost = list_samples(self.dir / "perf.ptape")
        kept = len(rows)
        self.assertIn(f"dropped {lost} memory samples", done.stderr)
        counted = int(self.row(self.rows("report"), kind="event")["raw"])
        # Records of mappings and threads were lost too.
        self.assertTrue(kept > 0 and counted <= kept + lost <= counted + 500, (kept, lost, counted))

    def test_perf_s_own_files(self):
        need("perf")
        for flags in ([], ["-z", "-g"], ["--call-graph", "dwarf", "--buildid-mmap"]):
            done = subprocess.run(["perf", "record", "-N", "-e", "page-faults", "-c1", "-d", "-W",
                                   "--no-bpf-event", "-o", "perf.data", *flags, SHARING, "pages"],
                                  cwd=self.dir, capture_output=True, text=True)
            if done.returncode:
                self.skipTest(done.stderr)
            rows, lost = list_samples(self.dir / "perf.data")
            script = subprocess.run(["perf", "script", "-i", "perf.data", "-G", "-F", "tid,addr"],
                                    cwd=self.dir, capture_output=True, text=True,
                                    check=True).stdout.split()
            self.assertEqual(Counter((row["tid"], f"{int(row['address']):x}") for row in rows),
                             Counter(zip(script[::2], script[1::2])))
            # With -z, perf stores no build ids.
            if "-z" not in flags and not lost:
                self.assertEqual(set(touches(rows, "field")), FIELD)
