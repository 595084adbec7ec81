"""The speed of RISC-V and AArch64 guests by CPU time, on the examples."""

from harness import SOURCE, Bench

PERFECT = ["--set", "branch.predictor=perfect"]
PARTITION = ["--start-at", "partition"]

# What is measured, on which example and argument, and over how many million instructions.
CASES = [
    ("--skip", "sort", 4_000_000, 300, ["--skip", "300M", "--warmup", "0", "--count", "1"]),
    ("recording", "sort", 1_000_000, 15, ["--count", "15M", *PERFECT]),
    ("recording with wrong paths", "sort", 100_000, 5, [*PARTITION, "--count", "5M"]),
    ("the same, floating point", "matmul", 200, 15, ["--count", "15M"]),
]

# Commit 3adc501 recorded 1M RISC-V instructions a second with wrong paths. The aim is 5 times that.
AIMS = {("riscv64", "recording with wrong paths"): 5.0}


def run(bench: Bench) -> None:
    for isa in ("riscv64", "aarch64"):
        compiler = f"{isa}-linux-gnu-gcc"
        bench.need(compiler)
        for example in ("sort", "matmul"):
            source = SOURCE / f"examples/{example}.c"
            bench.measure([compiler, "-O2", "-static", "-o", example, source])
        for what, example, argument, count, options in CASES:
            command = [bench.longpole, "record", "--functional", "-o", "out.mfir", *options]
            seconds = bench.measure([*command, "--", f"./{example}", argument]).cpu_seconds
            bench.report(f"{isa}: {what}", count / seconds, "M/s", at_least=AIMS.get((isa, what)))
