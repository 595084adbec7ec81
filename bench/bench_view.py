"""The viewer on a recording of 10M instructions: first screen, pans and zooms, search, memory."""

import fcntl
import os
import random
import re
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Failure

COLUMNS, LINES = 200, 50
# Typed at the prompt after a key. The last line is sent last, so seeing one means a whole frame.
SENTINELS = "ЖЩ"


class Viewer:
    """The real binary on a pseudo-terminal."""

    def __init__(self, bench: Bench, recording: str) -> None:
        self.terminal, other_end = os.openpty()
        fcntl.ioctl(other_end, termios.TIOCSWINSZ, struct.pack("4H", LINES, COLUMNS, 0, 0))
        self.frames = 0
        self.sent_bytes = 0
        self.process = subprocess.Popen(
            [bench.longpole, "view", recording],
            stdin=other_end,
            stdout=other_end,
            cwd=bench.scratch,
            env={"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"},
        )
        os.close(other_end)

    def time(self, keys: str, pattern: str) -> float:
        """Milliseconds from typing the keys until the output matches."""
        started, output = time.perf_counter(), b""
        os.write(self.terminal, keys.encode())
        while not re.search(pattern.encode(), output[-20000:]):
            if not select.select([self.terminal], [], [], 120)[0]:
                raise Failure(f"the viewer never showed {pattern!r} after {keys!r}")
            output += os.read(self.terminal, 1 << 16)
        self.sent_bytes += len(output)
        return 1000 * (time.perf_counter() - started)

    def frame(self, keys: str) -> float:
        self.frames += 1
        sentinel = SENTINELS[self.frames % 2]
        close_prompt = "\x03" if self.frames > 1 else ""
        return self.time(f"{close_prompt}{keys}:{sentinel}", sentinel)

    def settle(self) -> float:
        """Seconds until it has nothing more to draw."""
        started = last = time.perf_counter()
        while select.select([self.terminal], [], [], 1)[0]:
            os.read(self.terminal, 1 << 16)
            last = time.perf_counter()
        return last - started

    def cpu_ms(self) -> float:
        return int(Path(f"/proc/{self.process.pid}/schedstat").read_text().split()[0]) / 1e6

    def peak_mb(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def wander(viewer: Viewer, chance: random.Random) -> Iterator[tuple[float, float]]:
    """From a new place, zooms all the way out and in again, and pans. Gives wall and CPU times."""
    viewer.frame(f":{chance.randint(5, 95)}%\r")
    for zoom in "+++" + "-" * 18 + "+" * 15:
        for key in zoom, *chance.choices("HL", k=2):
            before = viewer.cpu_ms()
            yield viewer.frame(key), viewer.cpu_ms() - before


def measure(bench: Bench, recording: str) -> None:
    started = time.perf_counter()
    viewer = Viewer(bench, recording)
    try:
        viewer.time("", "(?s)█.*quit|quit.*█")
        bench.report("first screen", 1000 * (time.perf_counter() - started), "ms", at_most=300)
        bench.report("  its CPU time", viewer.cpu_ms(), "ms")
        chance = random.Random(7)
        for name in "resource", "transaction":
            viewer.sent_bytes = 0
            frames = [each for _ in range(3) for each in wander(viewer, chance)]
            times, cpu_times = (sorted(column) for column in zip(*frames))
            at = len(times) * 99 // 100
            bench.report(f"{name} view: pan or zoom, 99th percentile", times[at], "ms", at_most=30)
            bench.report("  its CPU time", cpu_times[at], "ms")
            bench.report("  median", times[len(times) // 2], "ms")
            bench.report("  output for each", viewer.sent_bytes / len(times) / 1e3, "kB")
            viewer.frame("t")
        bench.report("a search shows progress after", viewer.time("\x03/absent\r", "Esc"), "ms")
        bench.report("  and is cancelled in", viewer.time("\x03", "cancelled"), "ms")
        bench.report("  or reads all in", viewer.time("/absent\r", "no event m") / 1000, "s")
        peak_mb = viewer.peak_mb()
    finally:
        viewer.close()
    viewer = Viewer(bench, recording)
    try:
        viewer.time("", "quit")
        viewer.frame("=")
        bench.report("the whole run's density, from a fresh start", viewer.settle(), "s")
        bench.report("  its CPU time", viewer.cpu_ms() / 1000, "s")
        bench.report("peak memory", max(peak_mb, viewer.peak_mb()), "MB", at_most=400)
    finally:
        viewer.close()


def run(bench: Bench) -> None:
    bench.need("xz")
    program = ["xz", "-T1", "-c", bench.text_input(1_000_000)]
    region = ["--skip", "20M", "--count", "10M"]
    bench.measure([bench.longpole, "record", *region, "-o", "run.mfir", "--", *program])
    measure(bench, "run.mfir")
