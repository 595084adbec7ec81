"""Cycles and findings from gem5's O3PipeView and Exec traces in ../shared, against gem5's own."""

import csv
from pathlib import Path
from typing import Any

from bench_simulators import RISCV_FLAGS
from harness import Bench, Command

TICKS_PER_CYCLE = 400
STAGES = {"decode": "dispatched", "dispatch": "dispatched", "issue": "issued"}
PIPELINE = """SELECT f.*, i.text FROM flows f JOIN instructions i ON i.id = f.instruction
WHERE f.kind = 'instruction' ORDER BY f.id"""


def ask(bench: Bench, *words: object) -> Any:
    return bench.measure([bench.longpole, words[0], "--format", "json", *words[1:]]).json()


def report_error(bench: Bench, what: str, cycles: float, truth: float) -> None:
    error = 100 * (cycles / truth - 1)
    bench.report(f"{what}: error in cycles", error, "%", at_least=-5, at_most=5)


def report_finding(bench: Bench, what: str, machine: Path, trace: Path) -> None:
    """The loop of `hash` has one load, which reads the table at random."""
    first = ask(bench, "why", "-c", machine, trace)["findings"][0]
    is_load = first["kind"] in ("cache_miss", "mshr") and first["instruction"].startswith("c_ld")
    bench.report(f"{what}: `why` first names the load that misses", is_load, at_least=1)
    bench.report("  its share of the cycles", 100 * first["share"], "%")


def check_gem5_traces(bench: Bench, folder: Path, machine: Path) -> None:
    with (folder / "cycles.csv").open(newline="") as file:
        cycles = {row["program"]: int(row["cycles"]) for row in csv.DictReader(file)}
    for trace in sorted(folder.glob("*.xz")):
        program = trace.name.partition(".")[0]
        baseline = ask(bench, "whatif", "-c", machine, "-s", "none", trace)["scenarios"][0]
        report_error(bench, trace.stem, baseline["cycles"], cycles[program])
    report_finding(bench, "hash.o3pipeview", machine, folder / "hash.o3pipeview.xz")
    # An Exec trace has no times until it is simulated.
    record: Command = ["record", "-c", machine, "-o", "timed.mfir", folder / "hash.exec.xz"]
    bench.measure([bench.longpole, *record])
    report_finding(bench, "hash.exec", machine, bench.scratch / "timed.mfir")


def as_o3pipeview(flows: Any) -> str:
    """As gem5 would write them: with no address, and with a load complete once it has begun."""

    def tick(cycle: int | None) -> int:
        return 0 if cycle is None else (cycle + 1) * TICKS_PER_CYCLE

    lines = []
    for flow in flows:
        if flow["fetched"] is None:
            continue
        if flow["class"] == "load" and flow["issued"] is not None:
            flow["completed"] = flow["issued"] + 1
        lines.append(f"fetch:{tick(flow['fetched'])}:{flow['pc']:#x}:0:{flow['id']}:{flow['text']}")
        lines += [f"{stage}:{tick(flow[column])}" for stage, column in STAGES.items()]
        lines.append(f"complete:{tick(flow['completed'])}")
        lines.append(f"retire:{tick(flow['committed'])}:store:0")
    return "".join(f"O3PipeView:{line}\n" for line in lines)


def check_stripped_recordings(bench: Bench, machine: Path) -> None:
    """More programs than gem5's traces cover, and a gain whose truth is known."""
    bench.need("riscv64-linux-gnu-gcc")
    window = "".join(f"core.{key} = 2x\n" for key in ("rob", "iq", "lq", "sq"))
    wider = bench.write("window.ini", f"[scenario window]\n{window}")
    print("  our own simulator's runs, stripped to what O3PipeView holds")
    for source in sorted(bench.shared("riscv").glob("*.c")):
        name = source.stem
        bench.measure(["riscv64-linux-gnu-gcc", *RISCV_FLAGS, "-o", name, source])
        region = ["--repeatable", "--skip", "200k", "--count", "30k"]
        record: Command = ["record", "-c", machine, *region, "-o", "run.mfir", "--", f"./{name}"]
        bench.measure([bench.longpole, *record])
        trace = bench.write("run.o3", as_o3pipeview(ask(bench, "sql", "run.mfir", PIPELINE)))
        truth = ask(bench, "whatif", "-s", wider, "--verify", "run.mfir")["scenarios"]
        before, after = (lane["verified"]["cycles"] for lane in truth)
        lanes = ask(bench, "whatif", "-c", machine, "-s", wider, "--any-baseline", trace)
        report_error(bench, name, lanes["scenarios"][0]["cycles"], before)
        gain = 100 * lanes["scenarios"][1]["speedup"] - 100
        bench.report("  gain of twice the window", gain, "%")
        bench.report("  the same, simulated with addresses", 100 * before / after - 100, "%")


def run(bench: Bench) -> None:
    folder = bench.shared("reference/gem5")
    machine = folder / "configs/baseline.ini"
    check_gem5_traces(bench, folder / "traces", machine)
    check_stripped_recordings(bench, machine)
