"""Programs that run as they are, with preload.c watching."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import SOURCE, Command, Measurement
from silicon.timing import TIMER, Host, Timing


@dataclass(frozen=True)
class Run:
    timing: Timing
    cycle_seconds: float
    measurement: Measurement

    def own_figure(self) -> float:
        """The first number that the program printed."""
        return float(re.findall(rb"\d+\.\d+", self.measurement.output)[0])


def preload(host: Host) -> str:
    library: Path = host.bench.scratch / "preload.so"
    if not library.exists():
        sources = [SOURCE / "bench/silicon/preload.c", *TIMER]
        host.bench.measure(["gcc", "-O2", "-shared", "-fPIC", "-o", library, *sources])
    return f"LD_PRELOAD={library}"


def run_natively(host: Host, command: Command) -> Run:
    """The command may start with variables. Its standard error joins its output."""
    report = host.bench.scratch / "report"
    variables = [preload(host), f"SILICON_SPEED={host.full_speed}", f"SILICON_REPORT={report}"]
    done = host.bench.measure(["sh", "-c", 'exec env "$@" 2>&1', "sh", *variables, *command])
    cycles, speed, cycle_seconds = map(float, report.read_text().split())
    report.unlink()
    return Run(Timing(cycles, speed), cycle_seconds, done)
