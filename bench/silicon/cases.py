"""Slowdowns from public reports: each on the machine that its report names, and on this host."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Command
from silicon import repeated, watched
from silicon.timing import Comparison, Figures, Host, Timing, by_lane, cycles_of

ITERATIONS = 20000


@dataclass(frozen=True)
class Case:
    folder: str
    machine: str
    loop: int
    least: float  # Cycles an iteration, as the report has them. They are for the slow loop.
    most: float
    cause: str | None  # That the critical path must name.


CASES = [
    Case("zen5-false-dep", "zen5", 0, 7, 7, "false_dependence"),
    Case("zen5-false-dep", "zen5", 1, 7, 7, "false_dependence"),
    Case("zen5-false-dep", "zen5", 2, 0, 2, None),
    Case("sbb-amd", "zen4", 0, 2, 2, None),
    Case("popcnt-false-dep", "skylake", 0, 4, 4, None),
    Case("popcnt-false-dep", "skylake", 1, 12, 12, "false_dependence"),
    Case("dirty-upper", "skylake", 0, 1.5, 1.5, None),
    Case("dirty-upper", "skylake", 1, 6 * 1.5, 16, "upper_halves"),
    Case("pause", "skylake", 0, 125, 140, "serialize"),
    Case("div-width", "skylake", 0, 6, 6, "divider"),
    Case("div-width", "skylake", 1, 6 * 9.9 / 3.8, 90, "divider"),
    Case("denormals", "skylake", 0, 15, 15, None),
    Case("denormals", "skylake", 1, 10 * 15, 20 * 15, "denormal"),
    Case("store-forward-stall", "golden-cove", 0, 1, 1.07, None),
    Case("store-forward-stall", "golden-cove", 1, 7, 18, "store_forward"),
    Case("store-forward-stall", "golden-cove", 2, 18, 19, "store_forward"),
    Case("line-split", "skylake", 0, 5, 5, None),
    Case("line-split", "skylake", 1, 11, 11, "split"),
    Case("line-split", "skylake", 2, 11, 12, "split"),
    Case("line-split", "skylake", 3, 4, 4, None),
    Case("line-split", "skylake", 4, 8, 8, "split"),
]
LOOPS = {f"{case.folder} {case.loop}": case for case in CASES}
MARGIN = 0.1
TRANSPOSES, PAGES = "512 over 513, transposed", "small pages over huge"


def run_loop(host: Host, start: Command, case: Case) -> Any:
    """The native figure is the best of several runs, and so has no page faults."""
    options = ["--set", "kernel.page_fault=0", "--only", f"loop{case.loop}"]
    return host.bench.measure([*start, *options, "--", f"./{case.folder}", case.loop]).json()


def check_reports(host: Host) -> None:
    print(f"  {'on the machine of its report':<36} {'reported':>12} {'Longpole':>9}  cause")
    wrong = 0
    for case in CASES:
        start = [host.bench.longpole, "run", "-c", case.machine, "-s", "none", "--format", "json"]
        lane = run_loop(host, start, case)["scenarios"][0]
        cycles = lane["cycles"] / ITERATIONS
        share = lane["critical_path"].get(case.cause, 0) / lane["cycles"]
        is_right = (1 - MARGIN) * case.least <= cycles <= (1 + MARGIN) * case.most
        is_right &= not case.cause or share > 0.05
        wrong += not is_right
        name = f"{case.folder} {case.loop}, {case.machine}"
        cause = (f"{case.cause} {share:.0%}" if case.cause else "") + " WRONG" * (not is_right)
        reported = f"{case.least:.3g}" + f" to {case.most:g}" * (case.most != case.least)
        print(f"  {name:<36} {reported:>12} {cycles:9.2f}  {cause}".rstrip())
    host.bench.report("cases without their slowdown or their cause", wrong, at_most=0)


def build(host: Host) -> tuple[dict[str, repeated.Job], Path]:
    """The loops' programs have their folders' names. Returns the transposes and gups."""
    bench = host.bench
    for folder in {case.folder for case in CASES}:
        source = bench.shared(f"cases/silicon/{folder}/t.c")
        bench.measure(["gcc", "-O1", "-mno-red-zone", "-o", folder, source])
    transpose = repeated.build(host, bench.shared("cases/memory/transpose.c"))[0]
    jobs = {size: repeated.Job(transpose, (size,)) for size in ("512", "513")}
    return jobs, bench.compile(bench.shared("cases/memory/gups.c"))


def time(host: Host) -> Figures:
    def once(name: str) -> Timing:
        run = watched.run_natively(host, [f"./{LOOPS[name].folder}", LOOPS[name].loop, "native"])
        return Timing(run.own_figure(), run.timing.speed)

    transposes, gups = build(host)
    timed = repeated.native(host, transposes)
    # A run lasts too long to find a quiet core, and takes its own best of five.
    small, huge = (
        min(watched.run_natively(host, [gups, pages]).own_figure() for _ in range(3))
        for pages in ("small", "huge")
    )
    ratios = {TRANSPOSES: timed["512"] / timed["513"], PAGES: small / huge}
    return host.time_each(LOOPS, once) | ratios


def compare(host: Host, native: Figures) -> Comparison:
    transposes, gups = build(host)
    check_reports(host)
    run = host.longpole("run")
    modelled = {
        name: [cycles / ITERATIONS for cycles in cycles_of(run_loop(host, run, case))]
        for name, case in LOOPS.items()
    }
    updates = [*run, "--quick", "--start-at", "gups", "--warmup", "8M", "--count", "300k"]
    updates += ["--", gups]
    sides = {
        TRANSPOSES: [repeated.modelled(host, job)[0] for job in transposes.values()],
        PAGES: [
            cycles_of(host.bench.measure([*updates, size]).json()) for size in ("small", "huge")
        ],
    }
    for name, (slow, fast) in sides.items():
        modelled[name] = [more / less for more, less in zip(slow, fast)]
    comparison = Comparison(native, by_lane(modelled))
    comparison.show("on this host", ".2f")
    largest = 100 * max(abs(error) for error in comparison.errors())
    host.bench.report("largest error in a case", largest, "%", at_most=25)
    return comparison
