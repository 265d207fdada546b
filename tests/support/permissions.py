"""What this machine lets a test do, asked of the kernel itself.

No probe runs perftape: a test that skips when the product fails would hide every failure.
Each `can_` function answers a question, and `need` skips a test unless the answers are yes.
"""

import contextlib
import ctypes
import mmap
import os
import platform
import shutil
import struct
import tempfile
import unittest
from pathlib import Path
from typing import Callable, Iterator

PMUS = Path("/sys/bus/event_source/devices")
LIBC = ctypes.CDLL(None)
PERF_EVENT_OPEN = {"x86_64": 298, "i686": 336, "aarch64": 241, "armv7l": 364, "riscv64": 241,
                   "loongarch64": 241, "ppc64le": 319}
FSOPEN, FSCONFIG, FSMOUNT, FSCONFIG_CREATE = 430, 431, 432, 6
# From linux/perf_event.h.
HARDWARE, SOFTWARE, TRACEPOINT, BREAKPOINT = 0, 1, 2, 5
CYCLES, PAGE_FAULTS, DUMMY = 0, 2, 9
INHERIT, USER_ONLY, INHERIT_STAT = 1 << 1, 1 << 5 | 1 << 6, 1 << 11
ON_WRITE, PID_IS_CGROUP = 2, 4
NEW_MOUNTS, NEW_PIDS = 0x20000, 0x20000000
RING_HEAD_OFFSET = 1024


@contextlib.contextmanager
def system_call(number: int, *arguments: object) -> Iterator[int]:
    """The descriptor that the call returns, or -1."""
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in arguments]
    fd = LIBC.syscall(ctypes.c_long(number), *words)
    try:
        yield fd
    finally:
        if fd >= 0:
            os.close(fd)


def event(kind: int, config: int, flags: int = USER_ONLY, pid: int = 0, cpu: int = -1,
          watched: int = 0, open_flags: int = 0) -> "contextlib.AbstractContextManager[int]":
    """Opens an event. A breakpoint is for writes to the 8 bytes at `watched`."""
    breakpoint = (ON_WRITE, watched, 8) if watched else (0, 0, 0)
    attr = struct.pack("=IIQ24xQ4xIQQ", kind, 72, config, flags, *breakpoint)
    return system_call(PERF_EVENT_OPEN[platform.machine()], ctypes.create_string_buffer(attr),
                       pid, cpu, -1, open_flags)


def opens(opening: "contextlib.AbstractContextManager[int]") -> bool:
    with opening as fd:
        return fd >= 0


def can_count() -> bool:
    return opens(event(SOFTWARE, PAGE_FAULTS))


def can_count_the_kernel() -> bool:
    return opens(event(SOFTWARE, PAGE_FAULTS, flags=0))


def can_count_cpus() -> bool:
    return opens(event(SOFTWARE, PAGE_FAULTS, flags=0, pid=-1, cpu=min(os.sched_getaffinity(0))))


def can_count_hardware() -> bool:
    return opens(event(HARDWARE, CYCLES))


def can_set_breakpoints() -> bool:
    return opens(event(BREAKPOINT, 0, watched=1 << 20))


def can_count_topdown() -> bool:
    return any(PMUS.glob("*/events/topdown-retiring")) and can_count_hardware()


def can_sample_loads() -> bool:
    """Whether there is a PMU for `record --mem`."""
    return any([*PMUS.glob("*/events/mem-loads"), *PMUS.glob("ibs_op")]) and can_count_cpus()


def can_count_tracepoints() -> bool:
    """Their numbers come from a mounted tracefs, or from one that is attached nowhere."""
    def counts(tracefs: str) -> bool:
        try:
            number = int(Path(tracefs, "events/syscalls/sys_enter_write/id").read_text())
        except OSError:
            return False
        return opens(event(TRACEPOINT, number, flags=0))

    if counts("/sys/kernel/tracing") or counts("/sys/kernel/debug/tracing"):
        return True
    with system_call(FSOPEN, b"tracefs", 0) as context:
        LIBC.syscall(*map(ctypes.c_long, (FSCONFIG, context, FSCONFIG_CREATE, 0, 0, 0)))
        with system_call(FSMOUNT, context, 0, 0) as mount:
            return mount >= 0 and counts(f"/proc/self/fd/{mount}")


def can_read_counts_at_exit() -> bool:
    """Whether an inherited event writes its counts to the ring when its task exits."""
    cpu = min(os.sched_getaffinity(0))
    # An event that is not inherited keeps the kernel from swapping the child's events with ours.
    with event(SOFTWARE, DUMMY, cpu=cpu), \
            event(SOFTWARE, DUMMY, USER_ONLY | INHERIT | INHERIT_STAT, cpu=cpu) as fd:
        if fd < 0:
            return False
        with mmap.mmap(fd, 2 * mmap.PAGESIZE) as ring:
            in_child(lambda: True)
            return any(ring[RING_HEAD_OFFSET:RING_HEAD_OFFSET + 8])


def can_gain_privileges() -> bool:
    """Whether a setuid program in a temporary folder runs as its owner, whom only root can set."""
    if os.geteuid() or os.statvfs(tempfile.gettempdir()).f_flag & os.ST_NOSUID:
        return False
    return "NoNewPrivs:\t0" in Path("/proc/self/status").read_text() and \
        Path("/proc/sys/fs/suid_dumpable").read_text() != "1\n"


def can_make_namespaces() -> bool:
    return in_child(lambda: not LIBC.unshare(NEW_PIDS | NEW_MOUNTS))


def cgroup_root() -> Path:
    """Where version 2 is mounted."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    return Path(next((mount[1] for mount in mounts if mount[2] == "cgroup2"), "/absent"))


def can_count_cgroups() -> bool:
    """New ones, of version 2."""
    path = cgroup_root() / f"perftape-probe-{os.getpid()}"
    try:
        path.mkdir()
    except OSError:
        return False
    folder = os.open(path, os.O_RDONLY)
    try:
        return opens(event(SOFTWARE, PAGE_FAULTS, pid=folder, cpu=min(os.sched_getaffinity(0)),
                           open_flags=PID_IS_CGROUP))
    finally:
        os.close(folder)
        path.rmdir()


def in_child(probe: Callable[[], bool]) -> bool:
    child = os.fork()
    if not child:
        answer = False
        try:
            answer = probe()
        finally:
            os._exit(0 if answer else 1)
    return os.waitpid(child, 0)[1] == 0


def as_user(user: int, probe: Callable[[], bool]) -> Callable[[], bool]:
    """The same question for another user, which only root can ask."""
    def become() -> bool:
        os.setuid(user)
        return probe()

    def ask() -> bool:
        return in_child(become)

    ask.__name__ = f"{probe.__name__} as user {user}"
    return ask


def need(*needs: "str | Callable[[], bool]") -> None:
    """Skips the test unless each probe says yes, and each program that is named is installed."""
    for wanted in needs:
        if isinstance(wanted, str):
            if not shutil.which(wanted):
                raise unittest.SkipTest(f"{wanted} is not installed")
        elif not wanted():
            raise unittest.SkipTest(wanted.__name__.replace("can_", "cannot ").replace("_", " "))
