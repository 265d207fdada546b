"""The formats, exit statuses, pipes and growing files."""

import json
import os
import pty
import re
import resource
import signal
import struct
import subprocess
import time
import zlib

from harness import PERFTAPE, Case

SCRIPT = """
fact command make all
fact user_time_ns 1500000000
event task-clock unit=msec decimals=6
event cycles
event instructions
event branches flags=1
grid
snap 1 500000000 1000,4,1 1000
flush
snap 2 1000000000 249000,8,2 1999000
flush
snap 3 1500000000 250000,12,3 2000000
"""


class Formats(Case):
    def setUp(self):
        super().setUp()
        self.file = self.tape(SCRIPT)

    def test_text(self):
        text = self.perftape("report").stdout
        for line in [r"Counts for 'make all'",
                     r" 1,500.00 msec task-clock +# +0.500 CPUs utilized +███$",
                     r" 1,000,000 +cycles .*▁█▁ +\(25.00%\)$",
                     r" 2,000,000 +instructions +# +2.000 insn per cycle",
                     r"<not supported> +branches$", r"3.000000 seconds time elapsed",
                     r"1.500000 seconds user"]:
            self.assertRegex(text, re.compile(line, re.MULTILINE))
        self.assertNotIn("\033", text)

    def test_colour_is_for_terminals_that_want_it(self):
        for no_colour in "", "1":
            ours, theirs = pty.openpty()
            subprocess.run([PERFTAPE, "report", self.file], stdout=theirs, check=True,
                           env={**os.environ, "TERM": "xterm", "NO_COLOR": no_colour})
            self.assertEqual(b"\033[" in os.read(ours, 4096), not no_colour)
            os.close(ours)
            os.close(theirs)

    def test_json_has_the_rows_of_the_csv(self):
        text = self.perftape("report", "--intervals", "--format", "json").stdout
        document = json.loads(text, parse_float=str, parse_int=str)
        self.assertEqual(document["schema"], "perftape.report/1")
        rows = [{key: value or None for key, value in row.items()}
                for row in self.rows("report", "--intervals")]
        self.assertEqual(document["rows"], rows)

    def test_awkward_names_survive(self):
        self.tape('event cpu/event=1,umask="2"/\nevent ""a"\nevent ' + "x" * 300
                  + "\ngrid\nsnap 1 1 2 3")
        names = ['cpu/event=1,umask="2"/', '""a"', "x" * 300]
        self.assertEqual([row["name"] for row in self.rows("report")], names)
        rows = json.loads(self.perftape("report", "--format", "json").stdout)["rows"]
        self.assertEqual([row["name"] for row in rows], names)

    def test_every_command_has_help_with_examples(self):
        for command in re.findall(r"^  (\w+)  ", self.perftape("--help").stdout, re.MULTILINE):
            self.assertRegex(self.perftape(command, "--help").stdout, r"Examples:\n.*perftape")
        self.assertRegex(self.perftape("--version").stdout, r"^perftape \d+\.\d+\.\d+\n$")
        self.assertIn("--bogus", self.perftape("report", "--bogus", status=2).stderr)

    def test_statuses(self):
        whole = self.file.read_bytes()
        middle = [match.start() for match in re.finditer(b"\xa7PTB\x02", whole)][1] + 70
        flipped = whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:]
        for content, report, verify in [(whole, 0, 0), (whole[:middle], 0, 1), (flipped, 3, 1),
                                        (b"", 2, 2), (b"\0\1\2", 2, 2)]:
            self.file.write_bytes(content)
            done = self.perftape("report", status=report)
            self.assertEqual(bool(done.stderr), content != whole)
            self.perftape("verify", self.file, status=verify)

    def test_a_pipe_reads_as_a_file_does(self):
        piped = subprocess.run([PERFTAPE, "report", "-I", "1000", "--time", "2,", "-"],
                               input=self.file.read_bytes(), capture_output=True, check=True)
        self.assertEqual(piped.stdout.decode(),
                         self.perftape("report", "-I", 1000, "--time", "2,").stdout)

    def follow(self, size):
        whole = self.file.read_bytes()
        self.file.write_bytes(whole[:size])
        follower = subprocess.Popen([PERFTAPE, "report", "--follow", "-e", "instructions",
                                     "--format", "csv", self.file],
                                    stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(follower.kill)
        follower.stdout.readline()
        self.assertIn(",0,1,all,event,instructions,1000,", follower.stdout.readline())
        return follower, whole[size:]

    def test_follow_waits_for_the_rest(self):
        follower, rest = self.follow(self.file.stat().st_size * 3 // 5)
        with open(self.file, "ab", buffering=0) as file:
            file.write(rest[:9])
            time.sleep(0.15)
            file.write(rest[9:])
        self.assertEqual(follower.stdout.read().count("instructions"), 2)
        self.assertEqual((follower.communicate()[1], follower.returncode), ("", 0))

    def test_follow_waits_for_an_appended_run(self):
        size = self.file.stat().st_size
        self.file.write_bytes(self.file.read_bytes() * 2)
        follower, rest = self.follow(size + size * 3 // 5)
        for _ in range(3):
            self.assertIn("instructions", follower.stdout.readline())
        time.sleep(0.15)
        with open(self.file, "ab") as file:
            file.write(rest)
        self.assertEqual(follower.stdout.read().count("instructions"), 2)
        self.assertEqual((follower.communicate()[1], follower.returncode), ("", 0))

    def test_follow_ends_on_a_signal(self):
        follower, _ = self.follow(self.file.stat().st_size * 3 // 5)
        follower.send_signal(signal.SIGTERM)
        self.assertIn("unfinished", follower.communicate()[1])
        self.assertEqual(follower.returncode, 0)


class Claims(Case):
    """A small file that claims to be huge, with good checksums."""

    def refuse(self, blocks, message, status):
        header = b"\x89PTAPE\r\n" + struct.pack("<I12xI", 1, 7)
        content = header + struct.pack("<I", zlib.crc32(header))
        for sequence, (kind, flags, stored, plain, payload) in enumerate(blocks):
            head = struct.pack("<4sBBxx8IQQI", b"\xa7PTB", kind, flags, 7, sequence, 0, 0,
                               stored or len(payload), plain, 1, 0, 0, 0, zlib.crc32(payload, 7))
            content += head + struct.pack("<I", zlib.crc32(head, 7)) + payload
        (self.dir / "perf.ptape").write_bytes(content)

        def cap():
            if b"__asan_init" not in PERFTAPE.read_bytes():  # which reserves terabytes
                resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        self.assertIn(message, self.perftape("report", status=status, preexec_fn=cap).stderr)

    def test_a_block(self):
        self.refuse([(1, 1, 2**32 - 1, 0, b"x")], "limit", 2)
        self.refuse([(1, 3, 0, 2**32 - 1, b"x")], "limit", 2)
        self.refuse([(1, 3, 0, 64 << 20, b"x")], "does not decompress", 3)

    def test_a_table(self):
        self.refuse([(1, 1, 0, 0, bytes(6) + b"\x0a" + b"\xff" * 8 + b"\x01\x02")], "malformed", 3)
