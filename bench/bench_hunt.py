"""Hunts for disagreement of the graph and the simulator, on 2,000 random points. Takes minutes."""

import os
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from harness import Bench
from hunt_kernels import Case, random_cases

LANES = 10
REGION = ["--start-at", "kernel", "--warmup", "60k", "--count", "20k"]
WORST_ERROR = 6.0


@dataclass
class Point:
    case: Case
    error: float  # In percent, as are the gains.
    gain: float
    simulated_gain: float
    in_order_of_time: bool

    def has_wrong_sign(self) -> bool:
        larger = max(abs(self.gain), abs(self.simulated_gain))
        return larger >= 2 and self.gain * self.simulated_gain < 0

    def is_a_find(self) -> bool:
        return abs(self.error) > WORST_ERROR or self.has_wrong_sign()


def measure(bench: Bench, cases: Sequence[Case]) -> list[Point]:
    """The first case is the baseline."""
    program = bench.compile(bench.write("kernel.c", cases[0].source()), "-static")
    sections = [f"[scenario {i}]\n" + "\n".join(case.keys) for i, case in enumerate(cases) if i]
    scenarios = bench.write("hunt.ini", "\n".join(sections) + "\n") if sections else "none"
    options = ["--repeatable", "--verify", "-c", cases[0].machine, "-s", scenarios, *REGION]
    command = [bench.longpole, "run", *options, "--format", "json", "--", program]
    lanes = bench.measure(command).json()["scenarios"]
    errors = [lane["verified"]["error"] for lane in lanes]
    return [
        Point(
            case,
            100 * error,
            100 * (lane["speedup"] - 1),
            100 * (lane["speedup"] * (1 + error) / (1 + errors[0]) - 1),
            lane["in_order_of_time"],
        )
        for case, lane, error in zip(cases, lanes, errors)
    ]


def smaller_cases(case: Case) -> Iterator[Case]:
    for i in range(len(case.keys)):
        yield replace(case, keys=case.keys[:i] + case.keys[i + 1 :])
    for i in range(len(case.parts) if len(case.parts) > 1 else 0):
        yield replace(case, parts=case.parts[:i] + case.parts[i + 1 :])


def shrink(bench: Bench, point: Point) -> Point:
    """Drops keys and parts for as long as most of the error stays."""
    for case in smaller_cases(point.case):
        tried = measure(bench, [replace(case, keys=()), case] if case.keys else [case])[-1]
        if tried.has_wrong_sign() or abs(tried.error) >= 0.8 * abs(point.error):
            return shrink(bench, tried)
    return point


def run(bench: Bench) -> None:
    first, _, last = os.environ.get("LONGPOLE_HUNT_SEEDS", "1..200").partition("..")
    seeds = range(int(first), int(last or first) + 1)
    points = [point for seed in seeds for point in measure(bench, random_cases(seed, LANES))]
    errors = [abs(point.error) for point in points]
    bench.report("points", len(points))
    retimed = statistics.mean(point.in_order_of_time for point in points)
    bench.report("timed in order of time", 100 * retimed, "%")
    bench.report("mean error in cycles", statistics.mean(errors), "%", at_most=1)
    bench.report("worst error in cycles", max(errors), "%", at_most=WORST_ERROR)
    bench.report("gains of 2% with the wrong sign", sum(map(Point.has_wrong_sign, points)), "", 0)
    worst = shrink(bench, max(points, key=lambda point: (point.is_a_find(), abs(point.error))))
    print(f"\n  The worst, shrunk, is {worst.error:+.1f}% off on {worst.case.machine}:")
    print("\n".join(f"    {line}" for line in (*worst.case.keys, *worst.case.parts)))
