"""The graph against the simulator: 14 programs by 29 scenarios on three cores. Takes minutes."""

import itertools
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Bench, Command

CORES = ["golden-cove", "skylake", "cortex-a55"]
REGION = ["--warmup", "500k", "--count", "500k"]
NOTHING = Path("/dev/null")
PYTHON_WORK = "d = {}\nfor i in range(10**6): d[str(i * 7919 % 50021)] = [i] * (i % 5)"


@dataclass
class Program:
    name: str
    command: Command
    skip: str  # Past its start-up.
    stdin: Path = NOTHING


@dataclass
class Point:
    program: str
    core: str
    scenario: str
    cycles: int
    simulated: int
    speedup: float
    simulated_speedup: float
    in_order_of_time: bool

    def error(self) -> float:
        return 100 * abs(self.cycles / self.simulated - 1)

    def speedup_error(self) -> float:
        return 100 * abs(self.speedup - self.simulated_speedup)

    def has_wrong_sign(self) -> bool:
        gains = self.speedup - 1, self.simulated_speedup - 1
        return gains[0] * gains[1] < 0 and max(abs(gains[0]), abs(gains[1])) >= 0.02

    def kind(self) -> str:
        return self.scenario.partition(":")[0]

    def __str__(self) -> str:
        return f"{self.program} on {self.core}, {self.scenario}"


def programs(bench: Bench) -> list[Program]:
    text, examples = bench.text_input(1_000_000), bench.build / "examples"
    return [
        Program("chase", [examples / "chase"], "4M"),
        Program("hash", [examples / "hash"], "2M"),
        Program("interpreter", [examples / "interpreter"], "1M"),
        Program("matmul", [examples / "matmul"], "1M"),
        Program("search", [examples / "search"], "1M"),
        Program("quicksort", [examples / "sort"], "1M"),
        Program("gzip", ["gzip", "-c", text], "10M"),
        Program("xz", ["xz", "-T1", "-c", text], "20M"),
        Program("bzip2", ["bzip2", "-c", text], "60M"),
        Program("grep", ["grep", "-cE", "(ee|th)[a-z]*s [a-m]+o .*Q", text], "1M"),
        Program("sort", ["sort", "--parallel=1", lines_of(bench, text)], "30M"),
        Program("sqlite3", ["sqlite3", ":memory:"], "30M", bench.sql_input(20000)),
        Program("python3", ["/usr/bin/python3", "-c", PYTHON_WORK], "200M"),
        Program("perl", ["perl", "-ne", "$n{$_}++ for split", text], "30M"),
    ]


def lines_of(bench: Bench, text: Path) -> Path:
    return bench.write("lines.txt", text.read_text().replace(" ", "\n"))


def answers(bench: Bench, program: Program, core: str, mode: str) -> Any:
    report = bench.scratch / "report.json"
    options = ["-c", core, "-s", "accuracy", mode, "--skip", program.skip, *REGION]
    output: Command = ["--format", "json", "-o", report]
    # The environment lies on the stack, and so would move its addresses.
    start: Command = ["env", "-i", "PATH=/usr/bin:/bin", bench.longpole, "run"]
    bench.measure([*start, *options, *output, "--", *program.command], program.stdin)
    return bench.read_json(report)["scenarios"]


def verify(bench: Bench, program: Program, core: str) -> list[Point]:
    lanes = answers(bench, program, core, "--verify")
    baseline = lanes[0]["verified"]["cycles"]
    return [
        Point(
            program.name,
            core,
            lane["name"],
            lane["cycles"],
            lane["verified"]["cycles"],
            lane["speedup"],
            baseline / lane["verified"]["cycles"],
            lane["in_order_of_time"],
        )
        for lane in lanes
    ]


def kendall_tau(run: Sequence[Point]) -> float:
    """Over the pairs of scenarios whose simulated cycles differ by more than 1%."""
    signs = [
        (a.cycles > b.cycles) - (a.cycles < b.cycles)
        for a, b in itertools.permutations(run, 2)
        if a.simulated > 1.01 * b.simulated
    ]
    return statistics.mean(signs) if signs else 1.0


def groups(points: Sequence[Point], key: Callable[[Point], str]) -> Iterator[list[Point]]:
    for name in dict.fromkeys(map(key, points)):
        yield [point for point in points if key(point) == name]


def print_table(points: Sequence[Point], title: str, key: Callable[[Point], str]) -> None:
    print(f"\n  | {title} | cycles: mean | worst | speedup: mean | worst |\n  |---|--:|--:|--:|--:|")
    for group in groups(points, key):
        errors = [point.error() for point in group]
        speedups = [point.speedup_error() for point in group]
        print(
            f"  | {key(group[0])} | {statistics.mean(errors):.2f}% | {max(errors):.1f}% "
            f"| {statistics.mean(speedups):.2f} | {max(speedups):.1f} |"
        )


def summarize(bench: Bench, points: Sequence[Point]) -> None:
    edited = [point for point in points if point.scenario != "baseline"]
    worst, worst_speedup = max(points, key=Point.error), max(edited, key=Point.speedup_error)
    taus = [kendall_tau(run) for run in groups(points, lambda point: point.program + point.core)]
    bench.report("mean error in cycles", statistics.mean(map(Point.error, points)), "%", 1)
    bench.report(f"worst: {worst}", worst.error(), "%", 6)
    mean_speedup_error = statistics.mean(map(Point.speedup_error, edited))
    bench.report("mean error in speedup", mean_speedup_error, "points", 1.5)
    bench.report(f"worst: {worst_speedup}", worst_speedup.speedup_error(), "points", 5)
    bench.report("gains of 2% with the wrong sign", sum(map(Point.has_wrong_sign, points)), "", 0)
    retimed = statistics.mean(point.in_order_of_time for point in points)
    bench.report("timed in order of time", 100 * retimed, "%")
    bench.report("Kendall's tau of the ranking, lowest of any run", min(taus), at_least=0.9)
    bench.report("points within 6%", 100 * statistics.mean(p.error() <= 6 for p in points), "%")
    within = statistics.mean(point.speedup_error() <= 5 for point in edited)
    bench.report("speedups within 5 points", 100 * within, "%")
    gains = [100 * (p.simulated_speedup - 1) for p in points if p.scenario == "wrong path: none"]
    bench.report("simulated gain of having no wrong path: least", min(gains), "%")
    bench.report("simulated gain of having no wrong path: most", max(gains), "%")
    for point in points:
        if point.error() > 6 or point.speedup_error() > 5:
            print(f"    {point}: {point.error():.1f}%, {point.speedup_error():.1f} points")
    print_table(points, "program", lambda point: point.program)
    print_table(points, "kind of edit", Point.kind)
    print_table(points, "core", lambda point: point.core)


def run(bench: Bench) -> None:
    runs = itertools.product(programs(bench), CORES)
    summarize(bench, [point for program, core in runs for point in verify(bench, program, core)])
