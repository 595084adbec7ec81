"""What benchmarks share: measuring commands, making inputs and reporting figures.

A benchmark is a file bench/bench_NAME.py with a one-line docstring and `run(bench: Bench)`.
"""

import json
import random
import resource
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parent.parent
Command = Sequence[object]


class Skip(Exception):
    """Something that the benchmark needs is absent."""


class Failure(Exception):
    """A command that had to succeed did not."""


@dataclass
class Measurement:
    cpu_seconds: float  # User and system time, with every descendant that was waited for.
    wall_seconds: float
    peak_mb: float  # Resident, of the largest of those processes.
    output: bytes

    def json(self) -> Any:
        return json.loads(self.output)


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.longpole = build / "longpole"
        self.scratch = scratch  # Commands run here. It is removed afterwards.
        self.missed = 0

    def need(self, program: str) -> None:
        if not shutil.which(program):
            raise Skip(f"{program} is not installed")

    def shared(self, name: str) -> Path:
        path = SOURCE.parent / "shared" / name
        if not path.exists():
            raise Skip(f"{path} is absent")
        return path

    def measure(self, command: Command, stdin: Path = Path("/dev/null")) -> Measurement:
        """Runs a command once. GNU time starts it, so that Python's own size is not counted."""
        words = [str(word) for word in command]
        if "--" in words and "--count" in words[: words.index("--")]:
            # Or the captured output would have it run on.
            words.insert(words.index("--"), "--stop")
        usage = self.scratch / ".usage"
        with stdin.open("rb") as source:
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            started = time.perf_counter()
            done = subprocess.run(
                ["time", "-f", "%M", "-o", str(usage), *words],
                stdin=source,
                capture_output=True,
                cwd=self.scratch,
            )
            wall = time.perf_counter() - started
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode:
            errors = done.stderr[-2000:].decode(errors="replace")
            raise Failure(f"{shlex.join(words)} exited with {done.returncode}\n{errors}")
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Measurement(cpu, wall, int(usage.read_text()) * 1024 / 1e6, done.stdout)

    def compare(self, *commands: Command, rounds: int = 5) -> list[Measurement]:
        """The median of each command. They take turns, so that drift falls on all alike."""
        turns = [[self.measure(command) for command in commands] for _ in range(rounds)]
        return [
            Measurement(
                statistics.median(run.cpu_seconds for run in runs),
                statistics.median(run.wall_seconds for run in runs),
                max(run.peak_mb for run in runs),
                runs[-1].output,
            )
            for runs in zip(*turns)
        ]

    def report(
        self,
        what: str,
        value: float,
        unit: str = "",
        at_most: float | None = None,
        at_least: float | None = None,
    ) -> None:
        bounds = [("at least", at_least), ("at most", at_most)]
        target = ", ".join(f"{word} {bound:g}" for word, bound in bounds if bound is not None)
        met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
        self.missed += not met
        verdict = f"{target:<18} {'met' if met else 'MISSED'}" if target else ""
        figure = f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
        print(f"  {what:<56} {figure:>10} {unit:<8} {verdict}".rstrip(), flush=True)

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path

    def read_json(self, path: Path) -> Any:
        return json.loads(path.read_text())

    def compile(self, source: Path, *flags: str) -> Path:
        program = self.scratch / source.stem
        self.measure(["cc", "-O2", "-g", "-o", program, source, *flags])
        return program

    def text_input(self, size_bytes: int, seed: int = 1) -> Path:
        """Input for xz or gzip: made-up words with Zipf's frequencies, the same on every run."""
        chance = random.Random(seed)
        letters = "eeeetttaaooiinnsshhrdlcumwfgypbvk"
        words = ["".join(chance.choices(letters, k=chance.randint(2, 10))) for _ in range(20000)]
        weights = [1 / rank for rank in range(1, len(words) + 1)]
        text = " ".join(chance.choices(words, weights, k=size_bytes // 3 + 1))
        return self.write(f"text-{size_bytes}-{seed}.txt", text[:size_bytes])

    def sql_input(self, rows: int) -> Path:
        """A script for `sqlite3 :memory:` that fills, indexes, joins and sorts a table."""
        return self.write(
            f"rows-{rows}.sql",
            f"""CREATE TABLE t(id INTEGER PRIMARY KEY, peer INTEGER, name TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
INSERT INTO t SELECT i, i * 2654435761 % {rows}, printf('%x', i * 40503 % 65521) FROM n;
CREATE INDEX by_name ON t(name);
SELECT a.name, count(*), sum(b.peer) FROM t a JOIN t b ON b.id = a.peer
GROUP BY 1 ORDER BY 3 DESC, 1 LIMIT 10;
""",
        )
