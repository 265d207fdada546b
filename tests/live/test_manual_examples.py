"""Every shell example of the manual, taken from its page and run in a folder of stand-ins."""

import os
import re
import signal
import subprocess

import permissions as may
import stand_ins
from harness import sample_data
from manual import examples
from recording import Recording, stat_if_there

NEVER_RUN = {
    r"^make deps": "it installs packages, as .ci/run does",
    r"^(sudo )?make install": "it installs, as tests/package does",
    r"^export PKG_CONFIG_PATH|^cc docs/examples|^\./read ": "tests/package has the library for it",
    r"^make static": "it builds, as `make test-static` does",
    r"^scp |^ssh ": "it needs another machine",
    r"cpu\.json": "it needs a PMU and a recent perf; tests/cli/test_vendor_events.py fakes both",
    r"^sudo systemctl ": "it changes the machine; test_service.py runs the unit's command",
    r"^prometheus ": "it takes a fixed port; tests/cli/test_export.py asks such a server",
}
NEEDS = {
    r"record .*-a\b|record -M \w+$|perf stat -a": may.can_count_cpus,
    r"sched:|syscalls:": may.can_count_tracepoints,
    r"--mem(?!-)": may.can_sample_loads,
    r"--mem-event mem:": may.can_set_breakpoints,
    r"record .*-M Topdown": may.can_count_topdown,
    r"\bperf stat": "perf",
    r"\bduckdb": "duckdb",
    r"\bpromtool": "promtool",
}
PLACEHOLDERS = {r"\bCMD\b": "make", r"\bFILE\b": "perf.ptape", r"\bNAMES\b": "CPUs_utilized"}
# It goes on until it is interrupted, or for too long to wait: a recorder without a command.
ENDLESS = re.compile(r"perftape record (?!.*(-- |make))|--follow", re.S)
PRINTS = re.compile(r"perftape (report|diff|c2c|info|list|export|verify)\b|duckdb -markdown")
ROW_OF_COUNTS = re.compile(r"\d.*(clock|faults|cycles|switch|measured)|clock.*\n.*\n.* \d")


def why_never_run(command):
    return next((why for pattern, why in NEVER_RUN.items() if re.search(pattern, command)), None)


class Examples(Recording):
    def fill_in(self, command, example):
        """Puts this test's own process and times for the reader's."""
        for placeholder, word in PLACEHOLDERS.items():
            command = re.sub(placeholder, word, command)
        command = re.sub(r"-p \d+", f"-p {os.getpid()}", command)
        if "perftape record" in example.text:
            command = re.sub(r"--time \d+,", "--time 0,", command)
        return command

    def launch(self, command):
        """Starts it as a terminal would, in a process group of its own."""
        logs = [self.dir / f"{len(self.started)}.{name}" for name in ("out", "err")]
        env = {**os.environ, "PATH": str(self.dir / "bin"), "USER": str(os.getuid()),
               "XDG_STATE_HOME": str(self.dir)}
        with open(logs[0], "w") as out, open(logs[1], "w") as err:
            process = subprocess.Popen(
                ["/bin/bash", "-eo", "pipefail", "-c", f"trap : INT\n{command}"], cwd=self.dir,
                env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=err, start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        self.addCleanup(process.wait)
        self.addCleanup(lambda: process.poll() is None and os.killpg(process.pid, signal.SIGKILL))
        process.out, process.err = logs
        self.started.append(process)
        return process

    def expect(self, process, *statuses):
        process.wait(60)
        said = process.args[-1] + "\n" + process.err.read_text() + process.out.read_text()
        self.assertIn(process.returncode, statuses, said)
        self.assertNotRegex(said, "Sanitizer|runtime error:")

    def files(self):
        return {path: status for path in self.dir.glob("*.*")
                if path.suffix not in (".out", ".err") and path.name[0] != "."
                and (status := stat_if_there(path))}

    def has_result(self, command, process, before):
        """Whether it has printed rows, or written the file that it is meant to."""
        written = {path: status.st_size for path, status in self.files().items()
                   if path not in before or status.st_mtime_ns != before[path].st_mtime_ns}
        target = re.findall(r" -o (\S+)", command)[-1:]
        if PRINTS.search(command) and target in ([], ["-"]):
            text = process.out.read_text()
            return ROW_OF_COUNTS.search(text) if "perftape report" in command \
                else len(text.strip().splitlines()) > 1
        if "perftape record" in command and ENDLESS.search(command):
            return any(self.facts_of(path).get("snapshots", "0") != "0" for path in written)
        if "perftape record" in command or target:
            prefix = (target or ["perf.ptape"])[0]
            return any(path.name.startswith(prefix) and size for path, size in written.items())
        return True

    def facts_of(self, path):
        return {row["name"]: row["value"] for row in self.rows("info", path, status=None)}

    def run_command(self, command, statuses):
        before = self.files()
        process = self.launch(command)
        if ENDLESS.search(command):
            self.until(lambda: process.poll() is not None
                       or self.has_result(command, process, before))
            self.assertIsNone(process.poll(), process.err.read_text())
            os.killpg(process.pid, signal.SIGINT)
            # Only the reader at the end of a pipe may die of it.
            statuses = [0, 128 + signal.SIGINT] if "|" in command else [0]
        self.expect(process, *statuses)
        self.assertTrue(self.has_result(command, process, before),
                        f"{command} gave nothing\n{process.err.read_text()}")

    def run_example(self, example):
        commands = [command for command in example.commands() if not why_never_run(command)]
        if not commands:
            self.skipTest(f"never run: {why_never_run(example.commands()[0])}")
        may.need(*(need for pattern, need in NEEDS.items()
                   if re.search(pattern, "\n".join(commands))))
        stand_ins.provide(self, example.text)
        if "pmu-events/arch" in example.text:
            (self.dir / "linux/tools/perf/pmu-events").mkdir(parents=True)
            (self.dir / "linux/tools/perf/pmu-events/arch").symlink_to(
                sample_data("metrics/pmu-events"))
        self.started, background = [], []
        for command in commands:
            if command.endswith("&"):
                background.append(self.launch(command[:-1]))
            else:
                self.run_command(self.fill_in(command, example),
                                 [1 if stand_ins.shows_a_failed_gate(example.text) else 0])
        for process in background:
            self.assertIsNone(process.poll(), process.err.read_text())
            os.killpg(process.pid, signal.SIGINT)
            self.expect(process, 0, 128 + signal.SIGINT)

    def test_no_exception_outlives_its_example(self):
        text = "\n".join(example.text for example in examples())
        for pattern in [*NEVER_RUN, *NEEDS, *PLACEHOLDERS]:
            self.assertRegex(text, re.compile(pattern, re.M))


def add_tests():
    for number, example in enumerate(examples()):
        page = re.sub(r"\W", "_", example.page.name)
        setattr(Examples, f"test_{page}_line_{example.line}_{number}",
                lambda self, example=example: self.run_example(example))


add_tests()
