"""The main job's speed and memory: 256 lanes on 20M instructions of xz and of sqlite3."""

from pathlib import Path

from harness import Bench, Command, Measurement

LANES = 256
# With the baseline, 255 of these make 256 lanes.
MACHINES = [
    f"core.rob = {rob}\ncore.iq = {iq}\ncore.width = {width}\nl1d.latency = {latency}\n"
    f"latency.int_mul = {latency - 1}\ndram.latency = {20 * latency}ns\n"
    for rob in (128, 256, 384, 512)
    for iq in (48, 96, 160, 240)
    for width in (3, 4, 6, 8)
    for latency in (3, 4, 5, 6)
][1:]


class Job:
    def __init__(self, bench: Bench, program: Command) -> None:
        self.bench = bench
        self.program = program
        sections = [f"[scenario {number}]\n{keys}" for number, keys in enumerate(MACHINES)]
        self.scenarios: Path = bench.write("lanes.ini", "".join(sections))

    def command(self, count: str, *options: str, simd: str = "") -> Command:
        region = ["--skip", "20M", "--count", count]
        model = ["-s", self.scenarios, "--format", "json", "-o", "answers.json", *options]
        start: Command = ["env", f"LONGPOLE_SIMD={simd}", self.bench.longpole, "run"]
        return [*start, *model, *region, "--", *self.program]

    def measure(self, count: str, *options: str) -> Measurement:
        return self.bench.measure(self.command(count, *options))


def measure_speed(bench: Bench, name: str, job: Job) -> None:
    one = job.measure("20M", "-j1")
    # CPU time, so that the guest's own process counts against the one thread.
    bench.report(f"{name}: one thread", LANES * 20 / one.cpu_seconds, "M/s", at_least=80)
    quick = job.measure("2M", "-j1", "--quick")
    bench.report(f"{name}: one thread, --quick", LANES * 2 / quick.cpu_seconds, "M/s")
    short, two = bench.compare(job.command("2M", "-j1"), job.command("2M", "-j2"))
    ratio = short.wall_seconds / two.wall_seconds
    bench.report(f"{name}: two threads against one", ratio, "times", at_least=1.7)
    bench.report(f"{name}: peak memory", one.peak_mb, "MB", at_most=400)
    ratio = one.peak_mb / short.peak_mb
    bench.report(f"{name}: memory at 20M against 2M", ratio, "times", at_most=1.1)


def measure_ratios(bench: Bench, name: str, job: Job) -> None:
    scalar, avx2, graph, verified = bench.compare(
        job.command("500k", "-j1", simd="scalar"),
        job.command("500k", "-j1", simd="avx2"),
        job.command("500k", "-j1"),
        job.command("500k", "-j1", "--verify"),
        rounds=1,
    )
    ratio = scalar.cpu_seconds / avx2.cpu_seconds
    bench.report(f"{name}: AVX2 against one lane wide", ratio, "times", at_least=3)
    ratio = (verified.cpu_seconds - graph.cpu_seconds) / graph.cpu_seconds
    bench.report(f"{name}: the graph against 256 simulations", ratio, "times", at_least=20)


def run(bench: Bench) -> None:
    bench.need("sqlite3")
    programs: dict[str, Command] = {
        "xz": ["xz", "-T1", "-c", bench.text_input(1_000_000)],
        "sqlite3": ["sqlite3", ":memory:", f".read {bench.sql_input(20000).name}"],
    }
    for name, program in programs.items():
        measure_speed(bench, name, Job(bench, program))
        measure_ratios(bench, name, Job(bench, program))
