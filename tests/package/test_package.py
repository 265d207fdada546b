"""Builds a clone with clang, installs and packages it, removes it, and uses what is left."""

import csv
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

from harness import ROOT
from permissions import can_count, need


def run(*words, **options):
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    if done.returncode:
        raise AssertionError(f"{words}: status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


class Package(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory(prefix="perftape-")
        cls.addClassCleanup(folder.cleanup)
        cls.dir = Path(folder.name)
        cls.prefix, clone = cls.dir / "prefix", cls.dir / "clone"
        run("git", "clone", "-q", f"file://{ROOT}", clone)
        env = {key: value for key, value in os.environ.items()
               if key not in ("BUILD", "MAKEFLAGS", "MFLAGS")}
        make = ["make", "-C", clone, f"-j{os.cpu_count()}", "CC=clang", "CFLAGS=-O1", "WERROR=1"]
        run(*make, "install", f"PREFIX={cls.prefix}", env=env)
        run(*make, "install", f"DESTDIR={cls.dir}/staged", env=env)
        cls.staged = [path for path in (cls.dir / "staged").rglob("*") if not path.is_dir()]
        run(*make, "uninstall", f"DESTDIR={cls.dir}/staged", env=env)
        run(*make, "deb", "dist", env=env)
        cls.deb = shutil.copy(next(clone.glob("build/*.deb")), cls.dir)
        cls.dist = shutil.copy(next(clone.glob("build/*.tar.gz")), cls.dir)
        shutil.rmtree(clone)
        cls.env = {**env, "PKG_CONFIG_PATH": f"{cls.prefix}/lib/pkgconfig",
                   "LD_LIBRARY_PATH": f"{cls.prefix}/lib",
                   "PATH": f"{cls.prefix}/bin:{env['PATH']}"}

    def here(self, *words):
        return run(*words, cwd=self.dir, env=self.env)

    def report(self, *words, program="perftape"):
        return list(csv.DictReader(self.here(program, "report", "--format=csv",
                                             *words).split("\n")))

    def main_job(self, program):
        self.here(program, "record", "-e", "page-faults", "true")
        row = self.report(program=program)[0]
        self.assertEqual(row["status"], "measured")
        self.assertGreater(int(row["value"]), 10)

    def build(self, name, *more):
        flags = self.here("pkg-config", "--cflags", "--libs", *more, "perftape").split()
        source = self.prefix / f"share/doc/perftape/docs/examples/{name}.c"
        static = ["-static"] if more else []
        self.here("cc", "-Wall", "-Wextra", "-Werror", *static, source, *flags, "-o", name)
        return self.dir / name

    def test_installed_programs_record_and_report(self):
        self.main_job(self.prefix / "bin/perftape")

    def test_debian_package_records_and_reports(self):
        self.assertIn("libzstd1", run("dpkg-deb", "--field", self.deb, "Depends"))
        run("dpkg-deb", "--extract", self.deb, self.dir / "unpacked")
        self.main_job(self.dir / "unpacked/usr/bin/perftape")
        unit = self.dir / "unpacked/usr/lib/systemd/system/perftape.service"
        self.assertIn("ExecStart=/usr/bin/perftape-record ", unit.read_text())
        self.assertEqual([*self.dir.glob("unpacked/**/*.wants")], [])

    def test_uninstall_removes_all_that_was_installed(self):
        self.assertIn(self.dir / "staged/usr/local/bin/perftape-record", self.staged)
        self.assertEqual([path for path in self.staged if os.path.lexists(path)], [])

    def test_source_archive_has_what_a_build_needs(self):
        with tarfile.open(self.dist) as archive:
            names = {name.partition("/")[2] for name in archive.getnames()}
        self.assertLessEqual({"Makefile", ".ci/deps", "record/main.c", "LICENSE"}, names)

    def test_libraries_export_the_headers_and_no_more(self):
        headers = "".join(path.read_text() for path in self.prefix.glob("include/perftape/*.h"))
        declared = set(re.findall(r"^PT_API[^(;]*?\b(pt_\w+)\(", headers, re.MULTILINE))
        shared = run("nm", "-D", "--defined-only", self.prefix / "lib/libperftape.so")
        static = run("nm", "-g", "--defined-only", self.prefix / "lib/libperftape.a")
        self.assertIn("pt_reader_open", declared)
        self.assertEqual(set(re.findall(r" [TDBR] (\w+)@@PERFTAPE_", shared)), declared)
        self.assertEqual(set(re.findall(r" [TDBR] (\w+)", static)), declared)

    def test_each_header_stands_alone_in_c99_and_cpp(self):
        for header in self.prefix.glob("include/perftape/*.h"):
            for language, standard in ("c", "c99"), ("c++", "c++11"):
                run("clang", "-x", language, f"-std={standard}", "-pedantic", "-Werror",
                    "-fsyntax-only", header)

    def test_read_example(self):
        (self.dir / "saved.csv").write_text("0.5,512,,page-faults\n1.5,256,,page-faults\n")
        for more in [], ["--static"]:
            self.assertEqual(self.here(self.build("read", *more), "saved.csv").splitlines()[:2],
                             ["0.000 to 0.500 s  page-faults: 512, measured",
                              "0.000 to 0.500 s  faulted_mib: 2, measured"])

    def test_describe_example(self):
        (self.dir / "exact.csv").write_text(f"{2**53 + 1},,page-faults\n<not supported>,,cycles\n")
        self.assertEqual(self.here(self.build("describe"), "exact.csv").splitlines(),
                         [f"page-faults: {2**53 + 1}, measured", "cycles: no value, not-supported",
                          "run 1: no command, exit status unknown", "the machine lacked cycles"])

    def test_write_example(self):
        self.here(self.build("write"))
        rows = self.report("--per-phase", "own.ptape")
        self.assertEqual([(row["phase"], row["value"]) for row in rows if row["kind"] == "event"],
                         [("warm-up", "300"), ("steady", "700")])

    def test_count_example(self):
        need(can_count)
        done = subprocess.run([self.build("count")], env=self.env, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"[1-9]\d+")

    def test_cases_example(self):
        need(can_count)
        self.here(self.build("cases"))
        self.assertIn("passed",
                      self.here("perftape", "diff", "--fail-on", "page-faults=+1%", "cases.ptape"))

    def test_every_command_has_a_man_page(self):
        for command in re.findall(r"^  (\w+)  ", self.here("perftape", "--help"), re.MULTILINE):
            page = self.prefix / f"share/man/man1/perftape-{command}.1"
            self.assertIn(".SH SYNOPSIS", page.read_text())

    def test_bash_completion(self):
        def complete(*words):
            script = ('. "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                      '_perftape perftape; echo "${COMPREPLY[@]}"')
            file = self.prefix / "share/bash-completion/completions/perftape"
            return self.here("bash", "-c", script, "bash", file, "perftape", *words).split()
        self.assertEqual(complete("re"), ["record", "report"])
        self.assertEqual(complete("report", "--per-s"), ["--per-socket"])
        self.assertIn("cs,task-clock", complete("record", "-e", "cs,task-c"))

    def test_zsh_completion(self):
        def complete(*words):
            script = ('_describe() { print -rl -- ${(P)2} }; f=$1; shift; words=("$@"); '
                      'CURRENT=$#; PREFIX=$words[-1]; () { . $f }')
            file = self.prefix / "share/zsh/site-functions/_perftape"
            return self.here("zsh", "-fc", script, "zsh", file, "perftape", *words).splitlines()
        self.assertIn("verify:check every byte", complete(""))
        self.assertIn("--per-socket:rows for each socket", complete("report", "--"))
