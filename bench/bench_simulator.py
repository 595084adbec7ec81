"""The cycle-level simulator on xz and the tree search: untraced, and recording every event."""

from harness import Bench, Command, Failure

COUNT = "4M"


def measure_program(bench: Bench, name: str, program: Command, skip: str) -> None:
    def job(command: Command) -> Command:
        region = ["--skip", skip, "--count", COUNT, "--format", "json"]
        return [bench.longpole, *command, *region, "--", *program]

    sim, record = ["sim"], ["record", "-o", "run.mfir"]
    untraced, traced = bench.compare(job(sim), job(record), rounds=3)
    if traced.json()["cycles"] != untraced.json()["cycles"]:
        raise Failure(f"{name}: tracing changed the cycle count")
    speed = untraced.json()["instructions"] / untraced.wall_seconds / 1e6
    bench.report(f"{name}: committed instructions a second, untraced", speed, "M", at_least=2)
    slowdown = traced.wall_seconds / untraced.wall_seconds
    bench.report("  time of recording and compiling", slowdown, "times", at_most=3)
    bench.report("  its CPU time", traced.cpu_seconds / untraced.cpu_seconds, "times")
    size = traced.json()["bytes"] / traced.json()["instructions"]
    bench.report("  size for each million instructions", size, "MB", at_most=40)
    bench.report("  peak memory", traced.peak_mb, "MB")


def measure_memory(bench: Bench) -> None:
    search: Command = [bench.build / "examples" / "search", 26]
    short, long = (
        bench.measure([bench.longpole, "record", "--count", count, "-o", "run.mfir", "--", *search])
        for count in ("2M", "20M")
    )
    bench.report("peak memory of recording 20M instructions of search", long.peak_mb, "MB")
    bench.report("  against 2M", long.peak_mb / short.peak_mb, "times", at_most=1.1)


def run(bench: Bench) -> None:
    bench.need("xz")
    measure_program(bench, "xz", ["xz", "-T1", "-c", bench.text_input(1_000_000)], "20M")
    measure_program(bench, "search", [bench.build / "examples" / "search"], "1M")
    measure_memory(bench)
