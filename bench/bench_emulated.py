"""The speed of RISC-V and AArch64 guests, on the sort example."""

from harness import SOURCE, Bench

# What is measured, over how many million instructions.
CASES = [
    ("--skip", 100, ["--skip", "100M", "--count", "1"]),
    ("recording", 30, ["--count", "30M", "--set", "branch.predictor=perfect"]),
    ("recording with wrong paths", 2, ["--start-at", "partition", "--count", "2M"]),
]


def run(bench: Bench) -> None:
    for isa in ("riscv64", "aarch64"):
        compiler = f"{isa}-linux-gnu-gcc"
        bench.need(compiler)
        bench.measure([compiler, "-O2", "-static", "-o", isa, SOURCE / "examples/sort.c"])
        for what, count, options in CASES:
            command = [bench.longpole, "record", "--functional", "-o", "out.mfir", *options]
            seconds = bench.measure([*command, "--", f"./{isa}", 1_000_000]).wall_seconds
            bench.report(f"{isa}: {what}", count / seconds, "M/s")
