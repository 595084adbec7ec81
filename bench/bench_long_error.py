"""The default sample against --exact, on six runs of just over 200M instructions.

The exact runs take half an hour. If LONGPOLE_EXACT_ANSWERS names a folder, they are kept there and
used again, which is sound for as long as the model stays the same. LONGPOLE_PROGRAMS may name some
of the programs, with spaces between.
"""

import json
import os
from pathlib import Path
from typing import Any

import long_runs
from harness import SOURCE, Bench, Command

PROGRAMS = ["gzip", "xz", "sqlite3", "python", "cc1", "table"]
WITHIN = {"at_least": -3, "at_most": 3}
LLC_SWEEP = "[sweep llc]\nllc.size = 4, 8, 16 MiB\n"


def answer(bench: Bench, options: Command, program: Command) -> Any:
    command = [bench.longpole, "run", "--quick", "-j", 1, "--format", "json", *options]
    command += ["-o", "answer.json", "--repeatable", "--", *program]
    bench.measure(["env", "-i", "PATH=/usr/bin:/bin", *command])
    return bench.read_json(bench.scratch / "answer.json")


def exact_answer(bench: Bench, name: str, options: Command, program: Command) -> Any:
    kept = Path(os.environ.get("LONGPOLE_EXACT_ANSWERS", bench.scratch), f"{name}.json")
    if not kept.exists():
        kept.write_text(json.dumps(answer(bench, ["--exact", *options], program)))
    return bench.read_json(kept)


def compare(bench: Bench, name: str) -> list[bool]:
    """Says of each interval whether it holds the exact figure."""
    program = getattr(long_runs, name)(bench, 1)
    usual = (SOURCE / "configs/scenarios/default.ini").read_text()
    options = ["-s", bench.write("llc.ini", usual + LLC_SWEEP).name] if name == "table" else []
    exact, sampled = exact_answer(bench, name, options, program), answer(bench, options, program)
    pairs = list(zip(sampled["scenarios"], exact["scenarios"], strict=True))
    errors: dict[str, float]
    errors = {ours["name"]: ours["speedup"] / whole["speedup"] - 1 for ours, whole in pairs}
    worst = max(errors, key=lambda scenario: abs(errors[scenario]))
    baseline, whole_baseline = pairs[0]
    half_width = baseline["confidence_95"]["cycles"][1] / baseline["cycles"] - 1
    bench.report(f"{name}: instructions", exact["instructions"] / 1e6, "M", at_least=200)
    error = baseline["cycles"] / whole_baseline["cycles"] - 1
    bench.report(f"{name}: error in cycles", 100 * error, "%", **WITHIN)
    bench.report(f"{name}: their interval, either way", 100 * half_width, "%")
    bench.report(f"{name}: worst speedup, {worst}", 100 * errors[worst], "%", **WITHIN)
    held = [
        ours["confidence_95"][figure][0] <= whole[figure] <= ours["confidence_95"][figure][1]
        for ours, whole in pairs
        for figure in ("cycles", "speedup")
        if ours is not baseline or figure == "cycles"
    ]
    bench.report(f"{name}: intervals that hold, of {len(held)}", sum(held))
    return held


def run(bench: Bench) -> None:
    names = os.environ.get("LONGPOLE_PROGRAMS", "").split() or PROGRAMS
    held = [holds for name in names for holds in compare(bench, name)]
    share = sum(held) / len(held)
    bench.report("intervals that hold the exact figure", 100 * share, "%", at_least=90)
