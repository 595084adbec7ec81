"""record --functional: its speed and its size, with and without wrong paths."""

from harness import Bench, Command

INSTRUCTIONS = 50_000_000


def measure(bench: Bench, name: str, program: Command) -> None:
    def record(output: str, *options: str) -> Command:
        region = ["--count", INSTRUCTIONS, "--format", "json", "-o", output]
        return [bench.longpole, "record", "--functional", *options, *region, "--", *program]

    plain, forked = bench.compare(
        record("plain.mfir", "--no-wrong-path"), record("forked.mfir"), rounds=3
    )
    for run, what, least_speed, most_bytes in (
        (plain, f"{name}, no wrong paths", 50, 1),
        (forked, f"{name}, wrong paths", 20, None),
    ):
        made = run.json()
        millions = made["instructions"] / 1e6
        bench.report(what, millions / run.wall_seconds, "M/s", at_least=least_speed)
        bench.report(f"{what}, by CPU time", millions / run.cpu_seconds, "M/s")
        size = made["bytes"] / made["instructions"]
        bench.report(f"{what}, an instruction", size, "bytes", at_most=most_bytes)


def run(bench: Bench) -> None:
    bench.need("xz")
    bench.need("sqlite3")
    text = bench.text_input(2_000_000)
    measure(bench, "xz", ["xz", "-c", text])
    measure(bench, "gzip", ["gzip", "-c", text])
    measure(bench, "sqlite3", ["sqlite3", ":memory:", f".read {bench.sql_input(40_000)}"])
