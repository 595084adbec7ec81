"""Longpole and llvm-mca against this computer's CPU, in units of a dependent add."""

import os
import platform
import re
import statistics
from dataclasses import dataclass
from pathlib import Path

from harness import SOURCE, Bench, Failure, Skip

MCA = "llvm-mca-19"
FLAGS = ["-O2", "-march=x86-64-v3", "-fno-math-errno", "-falign-loops=64", "-fno-pie", "-no-pie"]
FLAGS += ["-fno-predictive-commoning"]  # It would split a loop's block in two.
AS_SUBJECT = ["-Dmain=subject_main", "-Dcalloc=subject_calloc", "-Dfree=subject_free"]
FEW, MANY = 512, 2048  # Elements. The difference between the two leaves only the loop.
ROUNDS = 5
EXAMPLES = {
    "chase": "16384",
    "hash": "20000",
    "interpreter": "200",
    "matmul": "80",
    "search": "18",
    "sort": "20000",
}


@dataclass(frozen=True)
class Job:
    program: Path
    arguments: tuple[object, ...]
    repetitions: int  # Native ones, in each round.


def host_machine(bench: Bench) -> str:
    """$LONGPOLE_HOST_MACHINE, or the shipped file for this CPU, or else a calibrated one."""
    if named := os.environ.get("LONGPOLE_HOST_MACHINE"):
        return named
    cpu = Path("/proc/cpuinfo").read_text()
    if "AuthenticAMD" in cpu and re.search(r"cpu family\s*: 26\b", cpu):
        return "zen5"
    base = "zen4" if "AuthenticAMD" in cpu else "golden-cove"
    bench.measure([bench.longpole, "calibrate", "-c", base, "-o", "host.ini"])
    return "host.ini"


def build(bench: Bench, source: Path) -> tuple[Path, str]:
    """The source under the timer, and its assembly."""
    program, assembly = bench.scratch / source.stem, bench.scratch / f"{source.stem}.s"
    timer = SOURCE / "bench/silicon/timer.c"
    bench.measure(["gcc", *FLAGS, *AS_SUBJECT, "-S", "-o", assembly, source])
    bench.measure(["gcc", *FLAGS, f"-I{SOURCE}/include", "-o", program, assembly, timer, "-lm"])
    return program, assembly.read_text()


def loop_bodies(assembly: str) -> dict[str, list[str]]:
    """The instructions of each function's first loop. A second is for a vector's remainder."""
    bodies = {}
    for name, text in re.findall(r"^loop_(\w+):$(.*?)\.cfi_endproc", assembly, re.M | re.S):
        loops = re.findall(r"^(\.L\d+):\n((?:\t[^j].*\n)+\tj\w+\t\1)$", text, re.M)
        if not loops:
            raise Failure(f"{name} did not compile to a loop of one block")
        bodies[name] = [line for line in loops[0][1].splitlines() if not line.startswith("\t.")]
    return bodies


def native_cycles(bench: Bench, jobs: list[Job]) -> dict[Job, float]:
    """The jobs take turns, so that each meets a quiet moment."""
    best = {job: float("inf") for job in jobs}
    for job in jobs * ROUNDS:
        output = bench.measure([job.program, "native", job.repetitions, *job.arguments]).output
        best[job] = min(best[job], float(output.split()[-1]))
    return best


def modelled(bench: Bench, machine: str, job: Job) -> tuple[int, int]:
    """The cycles and instructions of a second repetition, which the first has warmed up."""
    run = [bench.longpole, "run", "-c", machine, "-s", "none", "--format", "json"]
    run += ["--set", "tlb.page=2MiB"]
    counting = ["--set", "branch.predictor=perfect", "--", job.program, "marked", 1]
    first = bench.measure([*run, *counting, *job.arguments]).json()["instructions"]
    timing = ["--warmup", first, "--", job.program, "marked", 2]
    report = bench.measure([*run, *timing, *job.arguments]).json()
    return report["scenarios"][0]["cycles"], report["instructions"]


def mca_cycles(bench: Bench, body: list[str]) -> float:
    """Of one iteration."""
    iterations = 1000
    source = bench.write("body.s", "\n".join(body) + "\n")
    command = [MCA, "-mcpu=native", f"-iterations={iterations}", "-json", source]
    summary = bench.measure(command).json()["CodeRegions"][0]["SummaryView"]
    return float(summary["TotalCycles"]) / iterations


def mean_percent(errors: list[float]) -> float:
    return 100 * statistics.mean(abs(error) for error in errors)


def compare_loops(bench: Bench, machine: str) -> None:
    program, assembly = build(bench, SOURCE / "bench/silicon/loops.c")
    bodies = loop_bodies(assembly)
    pairs = {name: [Job(program, (name, n), 300) for n in (FEW, MANY)] for name in bodies}
    native = native_cycles(bench, [job for pair in pairs.values() for job in pair])
    ours, theirs = [], []
    print(f"  {'cycles an iteration':<20} {'native':>8} {'Longpole':>17} {'llvm-mca':>17}")
    for name, (few, many) in pairs.items():
        short, long = modelled(bench, machine, few), modelled(bench, machine, many)
        iterations = (long[1] - short[1]) / len(bodies[name])
        real = (native[many] - native[few]) / iterations
        model, rival = (long[0] - short[0]) / iterations, mca_cycles(bench, bodies[name])
        ours.append(model / real - 1)
        theirs.append(rival / real - 1)
        print(f"  {name:<20} {real:8.2f} {model:9.2f} {ours[-1]:+7.0%}", end="")
        print(f" {rival:9.2f} {theirs[-1]:+7.0%}", flush=True)
    rival_error = mean_percent(theirs)
    error = mean_percent(ours)
    bench.report("loops", len(pairs), at_least=30)
    bench.report("llvm-mca's mean error on the loops", rival_error, "%")
    bench.report("Longpole's mean error on the loops", error, "%", at_most=15)
    bench.report("that error over llvm-mca's", error / rival_error, "x", at_most=1)


def compare_examples(bench: Bench, machine: str) -> None:
    jobs = [
        Job(build(bench, SOURCE / f"examples/{name}.c")[0], (size,), 10)
        for name, size in EXAMPLES.items()
    ]
    native = native_cycles(bench, jobs)
    errors = []
    print(f"  {'cycles':<20} {'native':>12} {'Longpole':>20}")
    for job in jobs:
        cycles = modelled(bench, machine, job)[0]
        errors.append(cycles / native[job] - 1)
        name = f"{job.program.name} {job.arguments[0]}"
        print(f"  {name:<20} {native[job]:12,.0f} {cycles:12,} {errors[-1]:+7.0%}", flush=True)
    bench.report("mean error on the examples", mean_percent(errors), "%")


def run(bench: Bench) -> None:
    if platform.machine() != "x86_64":
        raise Skip("the loops are timed on x86-64 only")
    bench.need(MCA)
    machine = host_machine(bench)
    print(f"  machine: {machine}")
    compare_loops(bench, machine)
    compare_examples(bench, machine)
