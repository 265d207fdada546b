"""Runs a command many times, with each of its allocations, reads and writes failing in turn."""

import itertools
import os
import subprocess
from pathlib import Path
from typing import Iterator, Optional

from harness import BUILD

# After the first calls, only every so many fail. That suits a build with sanitizers, which is slow.
STEP = int(os.environ.get("FAULT_STEP", 1))
FIRST = 30


def each_fault(folder: Path, *words: object, kinds: str = "alloc read write pipe short",
               made: Optional[Path] = None, program: str = "perftape"
               ) -> Iterator[tuple[str, "subprocess.CompletedProcess[bytes]"]]:
    """Yields the runs in which a fault was injected. None may crash, hang or leak.

    The file `made` is removed before each.
    """
    command = [str(BUILD / "tests" / "faulty" / program), *map(str, words)]
    for kind in kinds.split():
        for call in itertools.chain(range(FIRST), itertools.count(FIRST, STEP)):
            fault = f"{kind} {call}"
            if made:
                made.unlink(missing_ok=True)
            done = subprocess.run(command, cwd=folder, env={**os.environ, "FAULT": fault},
                                  stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
            clean = b"Sanitizer" not in done.stderr and b"runtime error" not in done.stderr
            assert done.returncode >= 0 and clean, f"{fault}: {done}"
            if b"injected" not in done.stderr:
                assert call or kind == "short", f"{fault} was never reached"
                break
            yield fault, done
