"""Runs benchmarks, and prints each figure beside its target. Exits with 1 if one is missed."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import SOURCE, Bench, Failure, Skip


def main() -> int:
    known = sorted(p.stem.removeprefix("bench_") for p in (SOURCE / "bench").glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--list", action="store_true", help="describe them, and run nothing")
    parser.add_argument("--build", type=Path, default=SOURCE / "build", metavar="FOLDER")
    options = parser.parse_args()
    for name in set(options.names) - set(known):
        parser.error(f"there is no benchmark {name}; choose from {', '.join(known)}")

    # Benchmarks compare runs of a program with each other.
    os.environ["LONGPOLE_REPEATABLE"] = "1"
    problems = 0
    for name in options.names or known:
        module = importlib.import_module(f"bench_{name}")
        print(f"{name}: {(module.__doc__ or '').strip()}", flush=True)
        if options.list:
            continue
        with tempfile.TemporaryDirectory(prefix="longpole-bench-") as scratch:
            bench = Bench(options.build.resolve(), Path(scratch))
            try:
                module.run(bench)
            except Skip as reason:
                print(f"  skipped: {reason}")
            except Failure as reason:
                print(f"  FAILED: {reason}")
                problems += 1
            problems += bench.missed
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
