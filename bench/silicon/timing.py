"""What the parts of `bench/run silicon` share: the host's machine, its clock and its errors."""

import itertools
import statistics
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from harness import SOURCE, Bench

MCA = "llvm-mca-19"
TIMER = ["-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/include", SOURCE / "engine/calibrate/timer.c"]
QUIET_SHARE = 0.96  # Of the best speed of the loop of nops, as in engine/calibrate/timer.c.
PATIENCE_SECONDS = 30  # For one group of timings, once each has had its rounds.
Key = TypeVar("Key", bound=Hashable)
Figures = dict[str, float]
Settings = Sequence[str]  # Each is section.key=value.


@dataclass(frozen=True)
class Timing:
    cycles: float
    speed: float  # Of the nops beside it.


@dataclass
class Host:
    bench: Bench
    machine: str
    full_speed: float = 0  # The most nops a cycle so far.
    variants: dict[str, Settings] = field(default_factory=dict)
    noisy: list[str] = field(default_factory=list)  # What never met a quiet core.

    def is_quiet(self, timing: Timing) -> bool:
        return timing.speed >= QUIET_SHARE * self.full_speed

    def find_full_speed(self) -> None:
        source = SOURCE / "bench/silicon/full_speed.c"
        self.bench.measure(["gcc", "-O2", "-o", "full_speed", source, *TIMER])
        self.full_speed = max(self.full_speed, float(self.bench.measure(["./full_speed"]).output))

    def time(
        self,
        keys: Iterable[Key],
        once: Callable[[list[Key]], dict[Key, Timing]],
        rounds: int,
        choose: Callable[[list[float]], float],
    ) -> dict[Key, float]:
        """One of up to `rounds` quiet timings of each key, or else the least of all.

        `once` times some keys. It leaves out those that cannot be timed.
        """
        found: dict[Key, list[Timing]] = {key: [] for key in keys}
        deadline = time.monotonic() + PATIENCE_SECONDS
        for turn in itertools.count():
            wanted = [key for key in found if sum(map(self.is_quiet, found[key])) < rounds]
            if not wanted or (turn >= rounds and time.monotonic() > deadline):
                break
            timings = once(wanted)
            for key in wanted:
                if key in timings:
                    found[key].append(timings[key])
                    self.full_speed = max(self.full_speed, timings[key].speed)
                else:
                    del found[key]
        cycles = {}
        for key, all_timings in found.items():
            quiet = [timing.cycles for timing in all_timings if self.is_quiet(timing)]
            self.noisy += [] if quiet else [str(key)]
            cycles[key] = choose(quiet or [min(t.cycles for t in all_timings)])
        return cycles

    def time_each(self, names: Iterable[str], once: Callable[[str], Timing]) -> Figures:
        """They take turns, so that each meets a quiet moment.

        Other tenants' use of the caches slows a run and not the nops, so the least counts.
        """
        return self.time(names, lambda wanted: {name: once(name) for name in wanted}, 5, min)

    def longpole(self, command: str, settings: Settings = ()) -> list[object]:
        """The start of a command that answers for the machine, and then for each variant."""
        text = "".join(
            f"[scenario {name}]\n" + "\n".join(keys) + "\n" for name, keys in self.variants.items()
        )
        scenarios = self.bench.write("variants.ini", text) if text else "none"
        words: list[object] = [command, "-c", self.machine, "-s", scenarios, "--format", "json"]
        words += [word for setting in settings for word in ("--set", setting)]
        return [self.bench.longpole, *words]


@dataclass(frozen=True)
class Comparison:
    """Figures by name: the host's, and those of the machine and then of each variant."""

    native: Figures
    lanes: list[Figures]

    def errors(self, lane: int = 0) -> list[float]:
        return errors(self.lanes[lane], self.native)

    def show(self, title: str, figure: str) -> None:
        print(f"  {title:<28} {'native':>14} {'Longpole':>22}")
        for name, error in zip(self.native, self.errors()):
            both = f"{self.native[name]:14{figure}} {self.lanes[0][name]:14{figure}}"
            print(f"  {name:<28} {both} {error:+7.0%}", flush=True)


def by_lane(figures: dict[str, list[float]]) -> list[Figures]:
    return [dict(zip(figures, lane)) for lane in zip(*figures.values())]


def cycles_of(report: Any) -> list[float]:
    return [float(lane["cycles"]) for lane in report["scenarios"]]


def errors(modelled: dict[Key, float], native: dict[Key, float]) -> list[float]:
    return [modelled[key] / native[key] - 1 for key in native]


def mean_percent(shares: Iterable[float]) -> float:
    return 100 * statistics.mean(abs(share) for share in shares)


def mca_cycles(bench: Bench, bodies: list[list[str]]) -> list[float]:
    """Of one iteration of each loop."""
    iterations = 200
    regions = ["# LLVM-MCA-BEGIN\n" + "\n".join(body) + "\n# LLVM-MCA-END\n" for body in bodies]
    source = bench.write("bodies.s", "".join(regions))
    command = [MCA, "-mcpu=native", "-all-views=false", "-summary-view", "-json", source]
    totals = [
        [region["SummaryView"]["TotalCycles"] for region in report["CodeRegions"]]
        for count in (iterations // 2, iterations)
        for report in [bench.measure([*command, f"-iterations={count}"]).json()]
    ]
    return [(long - short) / (iterations // 2) for short, long in zip(*totals)]
