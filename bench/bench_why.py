"""`longpole why` on 2M instructions, projections included, and its memory at ten times that."""

from harness import Bench, Command


def run(bench: Bench) -> None:
    bench.need("xz")

    def record(count: str, job: Command) -> Command:
        region = ["--skip", "5M", "--count", count]
        bench.measure([bench.longpole, "record", *region, "-o", "run.mfir", "--", *job])
        return [bench.longpole, "why", "--format", "json", "run.mfir"]

    xz: Command = ["xz", "-9", "-c", bench.text_input(1_000_000)]
    search: Command = [bench.build / "examples" / "search"]
    for name, job in ("xz", xz), ("search", search):
        why = record("2M", job)
        whole, alone = bench.compare(why, [*why, "--no-projection"], rounds=3)
        bench.report(f"{name}, 2M instructions", whole.wall_seconds, "s", at_most=1)
        bench.report("  in CPU time", whole.cpu_seconds, "s")
        bench.report("  without projections", alone.wall_seconds, "s")
        bench.report("  peak memory", whole.peak_mb, "MB", at_most=500)
    longer = bench.measure(record("20M", xz))
    bench.report("xz, 20M instructions: peak memory", longer.peak_mb, "MB", at_most=500)
