"""What `run` costs with no options, on programs that take from 0.2 s to 20 s natively.

LONGPOLE_PROGRAMS may name some of them, with spaces between.
"""

import os
import threading
from pathlib import Path

import long_runs
from harness import Bench, Command, Measurement

PROGRAMS = {
    "gzip": (long_runs.gzip, 5),
    "xz": (long_runs.xz, 5),
    "sqlite3": (long_runs.sqlite3, 30),
    "python": (long_runs.python, 10),
    "cc1": (long_runs.cc1, 5),
    "node": (long_runs.node, 6),
    "xz-T2": (long_runs.threaded_xz, 5),
    "long-python": (long_runs.python, 600),
}


def resident_mb_under(pid: int) -> float:
    """Of all its descendants together."""
    total = 0.0
    try:
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                pages = int(Path(f"/proc/{child}/statm").read_text().split()[1])
                total += pages * os.sysconf("SC_PAGESIZE") / 1e6 + resident_mb_under(int(child))
    except OSError:  # One has just ended.
        pass
    return total


def measure_all_processes(bench: Bench, command: Command) -> Measurement:
    """The harness knows only the largest process, and Longpole is two."""
    sizes, ended = [0.0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.05):
            sizes.append(resident_mb_under(os.getpid()))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        measured = bench.measure(command)
    finally:
        ended.set()
        watcher.join()
    measured.peak_mb = max(measured.peak_mb, *sizes)
    return measured


def run(bench: Bench) -> None:
    for name in os.environ.get("LONGPOLE_PROGRAMS", "").split() or PROGRAMS:
        make, scale = PROGRAMS[name]
        program = make(bench, scale)
        native = bench.measure(program)
        ours = measure_all_processes(bench, [bench.longpole, "run", "--", *program])
        bench.report(f"{name}: natively", native.cpu_seconds, "s")
        bound = round(15 * native.cpu_seconds + 20, 1)
        bench.report(f"{name}: CPU time", ours.cpu_seconds, "s", at_most=bound)
        extra_mb = ours.peak_mb - native.peak_mb
        bench.report(f"{name}: memory beside its own", extra_mb, "MB", at_most=1000)
