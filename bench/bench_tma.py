"""Top-down analysis of cycle-level recordings of 2M instructions, and of ten times that."""

from harness import Bench, Command, Measurement


def analyse(bench: Bench, program: Command, skip: str, count: str, rounds: int) -> Measurement:
    region = ["--skip", skip, "--count", count]
    bench.measure([bench.longpole, "record", *region, "-o", "run.mfir", "--", *program])
    tma = [bench.longpole, "tma", "--by", "function", "--format", "json", "run.mfir"]
    return bench.compare(tma, rounds=rounds)[0]


def run(bench: Bench) -> None:
    bench.need("xz")
    xz: Command = ["xz", "-T1", "-c", bench.text_input(1_000_000)]
    search: Command = [bench.build / "examples" / "search"]
    for name, program, skip in ("xz", xz, "20M"), ("search", search, "1M"):
        short = analyse(bench, program, skip, "2M", rounds=3)
        bench.report(f"{name}: tma on 2M instructions", short.wall_seconds, "s", at_most=1)
        bench.report("  its CPU time", short.cpu_seconds, "s")
        bench.report("  its peak memory", short.peak_mb, "MB", at_most=500)
    long = analyse(bench, xz, "20M", "20M", rounds=1)
    bench.report("xz: peak memory on 20M instructions", long.peak_mb, "MB", at_most=500)
