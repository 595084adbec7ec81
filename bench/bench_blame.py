"""Reattributed slots against what their fixes save, on the accuracy suite and the shared cases."""

from pathlib import Path

from bench_accuracy import CORES, NOTHING, programs
from harness import Bench, Command, Skip

REGION = ["--warmup", "200k", "--count", "100k"]
PAIRS = ["branchless", "divide", "interchange", "reduce"]
# Each program of cases/memory, with its options and its arguments.
CASES: dict[str, tuple[list[str], list[str]]] = {
    "mcf": (["-c", "microflow", "--start-at", "primal_bea_mpp"], []),
    "leela": (["-c", "microflow", "--set", "branch.ras_repair=none", "--skip", "20M"], []),
    "transpose": (["--start-at", "mirror"], ["512"]),
    "triad": (["--start-at", "triad"], []),
    "search": (["--start-at", "lookups"], []),
    "gups": (["--start-at", "gups"], []),
    "thp": (["--start-at", "walk"], []),
    "cold": (["--start-at", "probe"], []),
}
IDEALS = """[scenario branches]
edit = ideal_branch
[scenario memory]
edit = ideal_memory
[scenario both]
edit = ideal_branch, ideal_memory
"""


def outside(share: float, one: float, other: float) -> float:
    """In points; 0 between the two."""
    return 100 * max(min(one, other) - share, share - max(one, other), 0)


def distances(bench: Bench, ideals: Path) -> dict[str, float]:
    """For run.mfir. The simulator gives the savings, where reattribution asks the graph."""
    tma = bench.measure([bench.longpole, "tma", "--format", "json", "run.mfir"]).json()
    fixes: Command = ["whatif", "--verify", "--quick", "-s", ideals, "--format", "json"]
    lanes = bench.measure([bench.longpole, *fixes, "run.mfir"]).json()["scenarios"]
    _, predicted, cached, both = (
        lane["verified"]["cycles"] / lanes[0]["verified"]["cycles"] for lane in lanes
    )
    speculation = tma["reattributed"]["bad_speculation"] / tma["slots"]
    memory = tma["reattributed_level2"]["memory_bound"] / tma["slots"]
    return {
        "bad speculation": outside(speculation, 1 - predicted, cached - both),
        "memory": outside(memory, 1 - cached, predicted - both),
    }


def record(bench: Bench, options: Command, program: Command, stdin: Path = NOTHING) -> None:
    # The environment lies on the stack, and so would move its addresses.
    start: Command = ["env", "-i", "PATH=/usr/bin:/bin", bench.longpole, "record", "--repeatable"]
    bench.measure([*start, *options, *REGION, "--stop", "-o", "run.mfir", "--", *program], stdin)


def add_cases(bench: Bench, ideals: Path, found: dict[str, dict[str, float]]) -> None:
    for name, (options, arguments) in CASES.items():
        flags = ["-O3", "-march=x86-64-v3"] if name == "triad" else []
        program = bench.compile(bench.shared(f"cases/memory/{name}.c"), *flags, "-lm")
        record(bench, options, [program, *arguments])
        found[f"{name}.c"] = distances(bench, ideals)
    for name in PAIRS:
        source = bench.shared(f"cases/pairs/{name}.c")
        record(bench, ["--start-at", "kernel"], [bench.compile(source)])
        found[f"{name}.c"] = distances(bench, ideals)
        why = bench.measure([bench.longpole, "why", "--format", "json", "run.mfir"]).json()
        first = why["findings"][0]
        is_hot = "HOT" in source.read_text().splitlines()[first["line"] - 1]
        bench.report(f"{name}.c: first findings at the hot line", is_hot, at_least=1)
        bench.report(f"  speedup of its fix ({first['kind']})", first["speedup"], at_least=1.01)


def run(bench: Bench) -> None:
    ideals = bench.write("ideals.ini", IDEALS)
    found: dict[str, dict[str, float]] = {}
    try:
        add_cases(bench, ideals, found)
    except Skip as absent:
        print(f"  without the shared cases: {absent}")
    for program in programs(bench):
        bench.need(str(program.command[0]))
        for core in CORES:
            record(bench, ["-c", core, "--skip", program.skip], program.command, program.stdin)
            found[f"{program.name} on {core}"] = distances(bench, ideals)
    for cause in "bad speculation", "memory":
        print(f"  {cause}: points outside its bracket, in the worst of {len(found)} runs")
        for name in sorted(found, key=lambda name: -found[name][cause])[:5]:
            bench.report(f"  {name}", found[name][cause], "points", at_most=5)
