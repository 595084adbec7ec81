"""The speed of the predictor and cache models, apart from the graph."""

from pathlib import Path

from harness import Bench

SWEEPS = {
    "L1D": "l1d.size = 16KiB..128KiB times 2\nl1d.ways = 2..16 times 2",
    "L2 and LLC": "l2.size = 256KiB..2MiB times 2\nllc.size = 4MiB..32MiB times 2",
    "predictor": "branch.size = 4KiB..32KiB times 2",
}


def replay(bench: Bench, trace: Path, scenarios: object) -> tuple[float, int]:
    """Nanoseconds for each instruction, and the lanes."""
    figures = bench.measure([bench.build / "bench" / "replay", trace, scenarios]).json()
    return 1e9 * figures["seconds"] / figures["instructions"], figures["lanes"]


def run(bench: Bench) -> None:
    bench.need("xz")
    trace = bench.scratch / "xz.mfir"
    region = ["--skip", "50M", "--count", "10M"]
    program = ["xz", "-c", bench.text_input(700_000)]
    bench.measure([bench.longpole, "record", "--functional", *region, "-o", trace, "--", *program])
    alone, _ = replay(bench, trace, "none")
    bench.report("one machine's models, with wrong paths", alone, "ns/inst")
    for name, axes in SWEEPS.items():
        time, lanes = replay(bench, trace, bench.write("sweep.ini", f"[sweep models]\n{axes}\n"))
        bench.report(f"each further {name}", (time - alone) / (lanes - 1), "ns/inst")
