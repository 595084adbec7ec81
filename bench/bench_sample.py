"""Samples of three real programs against their full runs, which take some minutes."""

from harness import Bench

SCENARIOS = """\
[scenario smaller window]
core.rob = 128
[scenario narrower]
core.scaled_width = 4
[scenario ideal fetch]
edit = ideal_fetch
[scenario ideal branch]
edit = ideal_branch
[scenario ideal memory]
edit = ideal_memory
[scenario small L2]
l2.size = 256KiB
[scenario slow DRAM]
dram.latency = 2x
"""


def check(bench: Bench, name: str, *arguments: object) -> None:
    bench.need(name)
    program = ["--", name, *arguments]
    length = ["--count", "500M"]
    ask = [bench.longpole, "run", "--format", "json", "-s", bench.write("ideas.ini", SCENARIOS)]
    bench.measure([bench.longpole, "sample", *length, "-o", name, *program])
    sampled_run = bench.measure([*ask, "--sample", name, *program])
    full_run = bench.measure([*ask, *length, *program])
    sampled, full = sampled_run.json(), full_run.json()

    pairs = list(zip(sampled["scenarios"], full["scenarios"]))
    cpi_error = abs(pairs[0][1]["ipc"] / pairs[0][0]["ipc"] - 1)
    speedup_error = max(abs(ours["speedup"] - whole["speedup"]) for ours, whole in pairs)
    share = sampled["sampled_instructions"] / full["instructions"]
    warmed = sampled["warmup_instructions"] / full["instructions"]
    bench.report(f"{name}: instructions", full["instructions"] / 1e6, "M", at_least=500)
    bench.report(f"{name}: sampled", 100 * share, "%", at_most=5)
    bench.report(f"{name}: warm-up", 100 * warmed, "%")
    bench.report(f"{name}: CPI error", 100 * cpi_error, "%", at_most=3)
    bench.report(f"{name}: worst speedup error", 100 * speedup_error, "points", at_most=2)
    saving = full_run.cpu_seconds / sampled_run.cpu_seconds
    bench.report(f"{name}: CPU time saved, at {len(pairs)} lanes", saving, "times")


def run(bench: Bench) -> None:
    check(bench, "xz", "-c", bench.text_input(700_000))
    check(bench, "bzip2", "-c", bench.text_input(2_500_000))
    check(bench, "sqlite3", ":memory:", f".read {bench.sql_input(70_000).name}")
