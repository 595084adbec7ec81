"""Kernels before and after a real optimization: is the predicted speedup the real one?"""

from silicon import watched
from silicon.timing import Comparison, Figures, Host, Timing, by_lane, cycles_of

SIDES = ("BEFORE", "AFTER")


def build(host: Host) -> list[str]:
    """The names of the pairs. Each side's program is NAME-SIDE."""
    sources = sorted(host.bench.shared("cases/pairs").glob("*.c"))
    for source in sources:
        for side in SIDES:
            program = f"{source.stem}-{side}"
            host.bench.measure(["gcc", "-O2", "-g", f"-D{side}", "-o", program, source])
    return [source.stem for source in sources]


def time(host: Host) -> Figures:
    def once(program: str) -> Timing:
        run = watched.run_natively(host, ["TIME=1", f"./{program}"])
        return Timing(run.own_figure() * 1e-3 / run.cycle_seconds, run.timing.speed)

    return host.time_each([f"{name}-{side}" for name in build(host) for side in SIDES], once)


def compare(host: Host, timed: Figures) -> Comparison:
    names = build(host)
    run = [*host.longpole("run"), "--quick", "--only", "kernel", "--"]
    lanes = {name: cycles_of(host.bench.measure([*run, f"./{name}"]).json()) for name in timed}
    Comparison(timed, by_lane(lanes)).show("cycles", ",.0f")
    native, modelled = {}, {}
    for name in names:
        before, after = (f"{name}-{side}" for side in SIDES)
        native[name] = timed[before] / timed[after]
        modelled[name] = [slow / fast for slow, fast in zip(lanes[before], lanes[after])]
    comparison = Comparison(native, by_lane(modelled))
    comparison.show("speedup of the fix", ".2f")
    largest = 100 * max(abs(error) for error in comparison.errors())
    host.bench.report("largest error in a speedup", largest, "%", at_most=15)
    return comparison
