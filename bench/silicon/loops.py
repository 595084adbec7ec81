"""The compiled loops of loops.c, against llvm-mca."""

import re

from harness import SOURCE, Failure
from silicon import repeated
from silicon.timing import Comparison, Figures, Host, by_lane, errors, mca_cycles, mean_percent

FEW, MANY = 512, 2048  # Elements. The difference between the two leaves only the loop.


def loop_bodies(assembly: str) -> dict[str, list[str]]:
    """The instructions of each function's first loop. A second is for a vector's remainder."""
    bodies = {}
    for name, text in re.findall(r"^loop_(\w+):$(.*?)\.cfi_endproc", assembly, re.M | re.S):
        loops = re.findall(r"^(\.L\d+):\n((?:\t[^j].*\n)+\tj\w+\t\1)$", text, re.M)
        if not loops:
            raise Failure(f"{name} did not compile to a loop of one block")
        bodies[name] = [line for line in loops[0][1].splitlines() if not line.startswith("\t.")]
    return bodies


def load(host: Host) -> tuple[dict[str, list[str]], dict[str, repeated.Job]]:
    program, assembly = repeated.build(host, SOURCE / "bench/silicon/loops.c")
    bodies = loop_bodies(assembly)
    jobs = {f"{name} {n}": repeated.Job(program, (name, n)) for name in bodies for n in (FEW, MANY)}
    return bodies, jobs


def time(host: Host) -> Figures:
    return repeated.native(host, load(host)[1])


def compare(host: Host, timed: Figures) -> Comparison:
    bodies, jobs = load(host)
    native, modelled = {}, {}
    for name, body in bodies.items():
        few, many = f"{name} {FEW}", f"{name} {MANY}"
        short, long = (repeated.modelled(host, jobs[job]) for job in (few, many))
        iterations = (long[1] - short[1]) / len(body)
        native[name] = (timed[many] - timed[few]) / iterations
        modelled[name] = [(more - less) / iterations for less, more in zip(short[0], long[0])]
    comparison = Comparison(native, by_lane(modelled))
    comparison.show("cycles an iteration", ".2f")
    rival = dict(zip(bodies, mca_cycles(host.bench, list(bodies.values()))))
    ours, theirs = mean_percent(comparison.errors()), mean_percent(errors(rival, native))
    host.bench.report("loops", len(native), at_least=40)
    host.bench.report("llvm-mca's mean error on the loops", theirs, "%")
    host.bench.report("Longpole's mean error on the loops", ours, "%", at_most=6)
    host.bench.report("that error over llvm-mca's", ours / theirs, "x", at_most=0.5)
    return comparison
