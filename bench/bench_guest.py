"""How fast a guest runs: skipped, as flows, and as flows with wrong paths."""

from harness import Bench, Command


def flows(bench: Bench, name: str, command: Command, paths: str, at_least: float) -> None:
    (result,) = bench.compare([bench.build / "bench/guest_flows", paths, *command], rounds=3)
    instructions, all_flows = map(int, result.output.split()[-2:])
    rate = instructions / result.cpu_seconds / 1e6
    bench.report(f"{name}: flows, {paths}", rate, "M/s", at_least=at_least)
    if paths == "wrong-paths":
        bench.report(f"{name}: flows for each committed instruction", all_flows / instructions)


def skip(bench: Bench, name: str, command: Command) -> None:
    instructions = 1_000_000_000
    region = ["--skip", instructions, "--count", 1000]
    (result,) = bench.compare(
        [bench.longpole, "record", "--functional", "-o", "skipped.mfir", *region, "--", *command],
        rounds=3,
    )
    bench.report(f"{name}: --skip", instructions / result.cpu_seconds / 1e6, "M/s", at_least=300)


def run(bench: Bench) -> None:
    bench.need("xz")
    bench.need("sqlite3")

    def xz(size_bytes: int) -> Command:
        return ["xz", "-c", bench.text_input(size_bytes)]

    def sqlite(rows: int) -> Command:
        return ["sqlite3", ":memory:", f".read {bench.sql_input(rows).name}"]

    for name, short, long in [
        ("xz", xz(60_000), xz(1_000_000)),
        ("sqlite3", sqlite(6_000), sqlite(100_000)),
    ]:
        skip(bench, name, long)
        flows(bench, name, short, "correct-path", at_least=50)
        flows(bench, name, short, "wrong-paths", at_least=20)
