"""Programs of which we have the source. timer.c repeats their main() in one process."""

from dataclasses import dataclass
from pathlib import Path

from harness import SOURCE
from silicon.timing import TIMER, Figures, Host, Timing, cycles_of

FLAGS = ["-O2", "-march=x86-64-v3", "-fno-math-errno", "-falign-loops=64", "-fno-pie", "-no-pie"]
FLAGS += ["-fno-predictive-commoning"]  # It would split a loop's block in two.
AS_SUBJECT = ["-Dmain=subject_main", "-Dcalloc=subject_calloc", "-Dfree=subject_free"]


@dataclass(frozen=True)
class Job:
    program: Path
    arguments: tuple[object, ...]


def build(host: Host, source: Path) -> tuple[Path, str]:
    """The source under the timer, and its assembly."""
    bench = host.bench
    program, assembly = bench.scratch / source.stem, bench.scratch / f"{source.stem}.s"
    if not program.exists():
        bench.measure(["gcc", *FLAGS, *AS_SUBJECT, "-S", "-o", assembly, source])
        timer = [SOURCE / "bench/silicon/timer.c", *TIMER]
        bench.measure(["gcc", *FLAGS, "-o", program, assembly, *timer, "-lm"])
    return program, assembly.read_text()


def native(host: Host, jobs: dict[str, Job]) -> Figures:
    def once(name: str) -> Timing:
        command = [jobs[name].program, "native", host.full_speed, *jobs[name].arguments]
        return Timing(*map(float, host.bench.measure(command).output.split()[-2:]))

    return host.time_each(jobs, once)


def modelled(host: Host, job: Job) -> tuple[list[float], int]:
    """The cycles in each lane, and the instructions, of a repetition that others have warmed up."""
    timing = ["--quick", "--exact", "--", job.program, "marked", 1, *job.arguments]
    report = host.bench.measure([*host.longpole("run"), *timing]).json()
    return cycles_of(report), report["instructions"]
