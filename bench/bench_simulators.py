"""Cycles and gains against gem5's and ChampSim's own results in ../shared. Takes minutes."""

import csv
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

RISCV_FLAGS = "-O2 -g -static -nostdlib -ffreestanding -fno-pie -no-pie -Wl,--no-relax".split()
LEAST_CHANGE = 0.02


@dataclass
class Workload:
    name: str
    command: Sequence[object]  # Without the machine, the scenarios and what follows `--`.
    subject: Sequence[object]
    machines: dict[str, Path]  # The baseline is first.
    cycles: dict[str, int]  # The simulator's, by machine.


def read_rows(path: Path, column: str) -> dict[str, list[dict[str, str]]]:
    groups: dict[str, list[dict[str, str]]] = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            groups.setdefault(row[column], []).append(row)
    return groups


def workload(
    name: str,
    rows: list[dict[str, str]],
    configs: Path,
    command: Sequence[object],
    subject: Sequence[object],
) -> Workload:
    cycles = {row["variant"]: int(row["cycles"]) for row in rows}
    files = {file.stem: file for file in configs.iterdir()}
    order = sorted(cycles, key=lambda variant: variant != "baseline")
    return Workload(name, command, subject, {variant: files[variant] for variant in order}, cycles)


def gem5_workloads(bench: Bench) -> list[Workload]:
    bench.need("riscv64-linux-gnu-gcc")
    folder = bench.shared("reference/gem5")
    workloads = []
    for name, rows in read_rows(folder / "results.csv", "program").items():
        source = bench.shared(f"riscv/{name}.c")
        bench.measure(["riscv64-linux-gnu-gcc", *RISCV_FLAGS, "-o", name, source])
        subject = ["--", f"./{name}"]
        workloads.append(workload(name, rows, folder / "configs", ["run", "--repeatable"], subject))
    return workloads


def champsim_workloads(bench: Bench) -> list[Workload]:
    folder = bench.shared("reference/champsim")
    workloads = []
    for name, rows in read_rows(folder / "results.csv", "trace").items():
        trace = next(
            (folder / "traces").glob(f"{name}.*"), bench.shared("traces") / f"{name}.champsim.xz"
        )
        command = ["whatif", "--warmup", rows[0]["warmup"], "--count", rows[0]["instructions"]]
        workloads.append(workload(name, rows, folder / "configs", command, [trace]))
    return workloads


def ask(bench: Bench, work: Workload, machine: Path, scenarios: object) -> list[int]:
    options = ["--quick", "-c", machine, "-s", scenarios, "--format", "json"]
    answer = bench.measure([bench.longpole, *work.command, *options, *work.subject]).json()
    return [lane["cycles"] for lane in answer["scenarios"]]


def in_separate_runs(bench: Bench, work: Workload) -> list[int]:
    return [ask(bench, work, machine, "none")[0] for machine in work.machines.values()]


def in_one_pass(bench: Bench, work: Workload) -> list[int]:
    (_, baseline), *others = work.machines.items()
    lanes = "".join(f"[scenario {name}]\nbase = {file}\n" for name, file in others)
    return ask(bench, work, baseline, bench.write("lanes.ini", lanes))


def judge(
    bench: Bench, what: str, results: list[tuple[Workload, list[int]]], bounds: tuple[int, int]
) -> None:
    errors, gain_errors, wrong_signs = [], [], 0
    for work, ours in results:
        theirs = [work.cycles[name] for name in work.machines]
        own_errors = [100 * (mine / cycles - 1) for mine, cycles in zip(ours, theirs)]
        worst, machine = max(zip(own_errors, work.machines), key=lambda pair: abs(pair[0]))
        print(f"    {work.name}: baseline {own_errors[0]:+.1f}%, worst {worst:+.1f}% on {machine}")
        errors += own_errors
        for mine, cycles in zip(ours[1:], theirs[1:]):
            gain, true_gain = ours[0] / mine - 1, theirs[0] / cycles - 1
            if abs(true_gain) >= LEAST_CHANGE:
                gain_errors.append(100 * abs(gain / true_gain - 1))
                wrong_signs += gain * true_gain <= 0
    mean = statistics.mean(abs(error) for error in errors)
    bench.report(f"{what}: mean error in cycles, {len(errors)} points", mean, "%", bounds[0])
    median = statistics.median(gain_errors)
    bench.report(f"{what}: median error of {len(gain_errors)} gains", median, "%", bounds[1])
    bench.report(f"{what}: gains with the wrong sign", wrong_signs, "", 0)


def run(bench: Bench) -> None:
    for simulator, workloads, bounds in (
        ("gem5", gem5_workloads(bench), (4, 5)),
        ("ChampSim", champsim_workloads(bench), (6, 8)),
    ):
        for manner, method in (("separately", in_separate_runs), ("one pass", in_one_pass)):
            results = [(work, method(bench, work)) for work in workloads]
            judge(bench, f"{simulator}, {manner}", results, bounds)
