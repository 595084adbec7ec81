"""The budgeted search against an exhaustive run, in a space of more than 100,000 machines."""

from typing import Any

from harness import SOURCE, Bench

# 5 x 6 x 6 x 5 x 5 x 4 x 3 x 2 = 108,000 machines, with the prices of the shipped study. The budget
# is tight, so that it binds and most axes have to give something up.
STUDY = """[sweep space]
core.scaled_width = 2..10 step 2
core.rob = 64, 128, 192, 256, 384, 512
core.iq = 16, 32, 48, 64, 96, 160
core.lq, core.sq = 16, 32, 48, 64, 112
core.int_regs, core.fp_regs = 80, 112, 160, 224, 288
units.int_alu = 2..5
units.load = 1..3
l1d.mshrs = 4, 16

[area]
budget = 60%
core.scaled_width = 0.35 per 1 power 2
core.rob = 0.9 per 32
core.iq = 0.9 per 16
core.lq = 0.4 per 16
core.sq = 0.6 per 16
core.int_regs = 0.3 per 16
core.fp_regs = 0.5 per 16
units.int_alu = 1.2
units.load = 3
l1d.mshrs = 0.1
"""
# Short, since the exhaustive run models it on every machine within the budget.
REGION = ["--skip", "3M", "--warmup", "20k", "--count", "10k"]


def compare(bench: Bench, name: str, *program: object) -> None:
    recording = bench.scratch / f"{name}.mfir"
    bench.measure([bench.longpole, "record", "--functional", *REGION, "-o", recording, "--", *program])

    def explore(method: str) -> Any:
        options = ["--format", "json", "--no-verify", "--method", method]
        study = bench.write("space.ini", STUDY)
        report = bench.measure([bench.longpole, "explore", *options, "-s", study, recording]).json()
        return report["studies"][0]

    found, whole = explore("search"), explore("grid")
    shortfall = 1 - found["best"]["speedup"] / whole["best"]["speedup"]
    evaluated = found["evaluations"] / found["machines"]
    bench.report(f"{name}: machines", found["machines"], at_least=100_000)
    bench.report(f"{name}: evaluated by the search", 100 * evaluated, "%", at_most=2)
    bench.report(f"{name}: short of the exhaustive best by", 100 * shortfall, "%", at_most=1)


def run(bench: Bench) -> None:
    bench.need("xz")
    compare(bench, "xz", "xz", "-c", bench.text_input(200_000))
    for example in "interpreter", "hash":
        compare(bench, example, bench.compile(SOURCE / "examples" / f"{example}.c"))
