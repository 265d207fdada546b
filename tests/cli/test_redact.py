"""--redact, judged by the decompressed blocks and by what still reports the same."""

import os
import re
import subprocess
from pathlib import Path

from harness import TOOLS, Case, sample_data
from perfdata import PerfData
from samples import list_samples

HITM = 1 << 1 | 1 << 6 | 1 << 11 | 1 << 23
STORE = 1 << 2 | 1 << 6 | 1 << 8
SCRIPT = """
fact hostname secret-host
fact command /home/secret/run --password secret
fact program /home/secret/run
fact recorder_command perftape record secret
fact target cgroup secret
fact build_id 5ec4e75ec4e7
fact note.secret secret
fact added_later secret
fact kernel 6.1.0
fact cpu_model Example 9000
cpu 0 socket=1 core=3
event cycles
event mem:0x5ec4e7:w
event probe_secret:secret
place cpu=0 tid=5 thread=secret-one cgroup=/secret
grid
phase secret-phase
snap 1 10,4,2 20 30
flush
place cpu=0 tid=6 thread=secret-two cgroup=/secret
grid
phase secret-later
snap 2 20,8,4 40 60 1 2 3
"""
PROCESSES = """
event cs
place pid=5 parent=1 thread=secret_process cgroup=secret/secret
place pid=6 tid=6 parent=5 thread=secret_first
place pid=6 tid=7 thread=secret_second
grid
context cgroup.memory cgroup=secret/secret
context secret unit=/secret/
phase secret_phase
snap 1 1 2 3 | 4 5
"""


class Redacting(Case):
    def redact(self, source, name="out", state="state", option="--redact"):
        done = self.perftape("convert", option, source, "-o", name,
                             env={**os.environ, "XDG_STATE_HOME": str(self.dir / state)})
        self.stderr = done.stderr
        return self.dir / name

    def blocks(self, path):
        return subprocess.run([TOOLS / "unpack"], input=path.read_bytes(), capture_output=True,
                              check=True).stdout.lower()

    def info(self, path):
        return {row["name"]: row["value"] for row in self.rows("info", path)}

    def numbers(self, *words, without):
        return sorted([value for key, value in row.items() if key not in ("host", *without)]
                      for row in self.rows(*words))

    def test_no_block_has_a_secret_and_the_counts_stay(self):
        original = self.tape(SCRIPT)
        redacted = self.redact(original)
        for secret in (b"secret", b"5ec4e7", b"/home"):
            self.assertIn(secret, self.blocks(original))
            self.assertNotIn(secret, self.blocks(redacted))
        info = self.info(redacted)
        self.assertEqual((info["kernel"], info["cpu_model"], info["redacted"]),
                         ("6.1.0", "Example 9000", "yes"))
        self.assertRegex(info["events"], r"^cycles, event-\w{12}, event-\w{12}$")
        names = ["name", "scope", "phase"]
        for view in (["--per-thread", "--intervals"], ["--per-phase"], ["--per-cgroup"]):
            self.assertEqual(*[self.numbers("report", *view, path, without=names)
                               for path in (original, redacted)])
        self.assertEqual(*(self.numbers("report", "--per-core", "-e", "cycles", path, without=[])
                           for path in (redacted, original)))

    def test_no_fact_process_or_context_has_a_secret(self):
        keys = re.findall(r'define PT_FACT_\w+[\s\\]+"([\w.]+)"',
                          (Path(__file__).parents[2] / "lib/model/facts.h").read_text())
        self.assertIn("kernel_command_line", keys)
        self.tape("".join(f"fact {key} secret_{key}!\n" for key in keys) + PROCESSES)
        blocks = self.blocks(self.redact("perf.ptape"))
        # These are the kernel's and the recorder's own words.
        self.assertCountEqual(set(re.findall(rb"secret(\w*)", blocks)), [
            b"_" + key for key in b"kernel arch cpu_model cpu_id governor smt recorder "
            b"imported_from virtualisation nmi_watchdog stopped_by transparent_huge_pages "
            b"mitigations".split()])

    def test_the_kind_of_target_stays(self):
        for target, kept in (("pids 4,7-9 with children", None), ("CPUs 0-3", None),
                             ("all threads", None), ("process id 12", None), ("user secret", ""),
                             ("cgroup secret and CPU 1", r"cgroup cgroup-\w{12} and CPU 1"),
                             ("cgroup 7 and CPU secret", r"cgroup cgroup-\w{12}"),
                             ("cgroup children", r"cgroup cgroup-\w{12}")):
            self.tape(f"fact target {target}\nevent cs\nplace\ngrid\nsnap 1 1\n")
            self.assertRegex(self.info(self.redact("perf.ptape")).get("target", ""),
                             f"^{target if kept is None else kept}$")

    def test_only_what_is_listed_is_kept(self):
        self.tape("fact note.a secret_a\nfact note.ab secret_ab\nfact note.c secret_c\n"
                  + PROCESSES)
        for words, kept in (("phases", "phase"), ("processes", "process first"),
                            ("threads", "process first second"), ("note.a", "a"),
                            ("note.a*, phases", "a ab phase")):
            blocks = self.blocks(self.redact("perf.ptape", option=f"--redact-keep={words}"))
            self.assertEqual(set(re.findall(r"secret_?(\w*)", blocks.decode("latin1"))),
                             set(kept.split()))
        for words in "notes", "note.", "*", "":
            self.assertIn("is not phases", self.perftape("convert", "--redact-keep", words, "-o",
                                                         "out", status=2).stderr)

    def test_a_breakpoint_s_symbol_is_hidden_even_if_it_looks_like_modifiers(self):
        self.tape("run\nevent mem:keep\nevent mem:secret+8/8:w\nplace\ngrid\nsnap 1 1 2\n")
        self.assertRegex(self.info(self.redact("perf.ptape"))["events"],
                         r"^event-\w{12}, event-\w{12}$")

    def test_aliases_depend_on_a_secret_that_is_kept(self):
        self.tape(SCRIPT)
        first, again, stranger = [self.info(self.redact("perf.ptape", state=state))
                                  for state in ("mine", "mine", "theirs")]
        for name in ("hostname", "command", "threads", "phases", "cgroups"):
            self.assertEqual(first[name], again[name])
            self.assertNotEqual(first[name], stranger[name])
        [key] = (self.dir / "mine" / "perftape").iterdir()
        self.assertEqual(key.stat().st_mode & 0o777, 0o600)
        blocks = self.blocks(self.redact("perf.ptape", state="mine"))
        self.assertNotIn(key.read_bytes().lower(), blocks)

    def test_without_a_place_for_the_key_it_warns_and_still_redacts(self):
        redacted = self.redact(self.tape(SCRIPT), state="perf.ptape")
        self.assertIn("will not match", self.stderr)
        self.assertNotIn(b"secret", self.blocks(redacted))

    def check_samples(self, original):
        redacted = self.redact(original)
        hidden = ["address", "variables", "mapping", "evidence"]
        self.assertEqual(*[self.numbers("c2c", "--all", path, without=hidden)
                           for path in (original, redacted)])
        self.assertEqual(*[self.rows("c2c", "--stats", path) for path in (original, redacted)])
        before, after = list_samples(original)[0], list_samples(redacted)[0]
        for column in ("address", "ip"):
            old, new = [[int(row[column]) for row in rows] for rows in (before, after)]
            self.assertEqual([at % 128 for at in old], [at % 128 for at in new])
            self.assertFalse({at // 4096 for at in old if at} & {at // 4096 for at in new})
        return self.blocks(redacted)

    def test_shared_lines_still_meet_and_private_ones_stay_apart(self):
        data = PerfData()
        for pid, shared in ((10, 0x7000000), (20, 0x9000000)):
            data.comm(pid, pid, "secret", is_exec=True)
            data.mmap(pid, 0x400000, 0x1000, "/secret/program", code=True)
            data.mmap(pid, 0x600000, 0x1000, "//anon")
            data.mmap(pid, shared, 0x1000, "/dev/shm/secret", shared=True, inode=9)
            for address in (shared + pid // 10 * 8 - 8, 0x600040):
                for source in (HITM, STORE):
                    data.sample(pid, pid, pid // 20, 0x400123, address, source)
        self.assertNotIn(b"secret", self.check_samples(data.write(self.dir / "perf.data")))
        self.assertEqual(sorted(row["nr_entries"] for row in self.rows("c2c", "out")),
                         ["2", "2", "4"])

    def test_a_real_capture(self):
        blocks = self.check_samples(sample_data("perf-data/mem/intel-false-sharing.data"))
        for secret in (b"host01", b"user00", b"problem2", b"libc"):
            self.assertNotIn(secret, blocks)
