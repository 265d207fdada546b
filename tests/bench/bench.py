"""Measures perftape beside perf, and prints a table. Arguments choose the parts by name."""

import importlib
import sys

PARTS = ["size", "recorder", "context", "stat_start", "rounds", "gate", "replay", "importing",
         "c2c", "scaling"]


def main() -> None:
    print("| What | perftape | peer | ratio |\n|---|---|---|---|", flush=True)
    for part in sys.argv[1:] or PARTS:
        for row in importlib.import_module(part).measure():
            print("| " + " | ".join(row) + " |", flush=True)


if __name__ == "__main__":
    main()
