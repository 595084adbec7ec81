"""Reading foreign traces: the speed of `info`, and its memory at ten times the length."""

import lzma
import re
from collections.abc import Callable
from pathlib import Path

from harness import Bench

Maker = Callable[[Bench, int], Path]  # Takes how many times the basic length.


def repeated(bench: Bench, name: str, content: bytes, times: int) -> Path:
    path = bench.scratch / name
    with path.open("wb") as file:
        for _ in range(times):
            file.write(content)
    return path


def champsim(bench: Bench, times: int) -> Path:
    return repeated(bench, "champsim", bench.shared("traces/pin.champsim.xz").read_bytes(), times)


def cbp(bench: Bench, times: int) -> Path:
    return repeated(bench, "cbp", bench.shared("traces/fp.cbp2025.gz").read_bytes(), times)


def calipers(bench: Bench, times: int) -> Path:
    sample = bench.shared("traces/calipers-sample1.trace").read_bytes()
    return repeated(bench, "calipers", sample * 2000, times)


def gem5_exec(bench: Bench, times: int) -> Path:
    """Calipers' instructions in gem5's lines, since there is no real Exec trace to hand."""
    lines: list[str] = []
    for line in bench.shared("traces/calipers-sample2.trace").read_text().splitlines():
        _, pc, rest = line.split(" ", 2)
        text, _, address = rest.partition(" @A ")
        kind = "IntAlu" if not address else "MemRead" if "l" in text.split()[0] else "MemWrite"
        tail = f" D={len(lines):#018x}" + (f" A={address}" if address else "")
        lines.append(f"4171650: system.cpu: T0 : {pc} @main+12    : {text:26} : {kind} : {tail}\n")
    return repeated(bench, "exec", "".join(lines).encode() * 1000, times)


def o3pipeview(bench: Bench, times: int) -> Path:
    """The real trace again and again, with a digit or two before each tick and sequence number."""
    text = lzma.decompress(bench.shared("traces/gem5.o3pipeview.xz").read_bytes()).decode()
    ticks = r"(:(?:fetch|decode|rename|dispatch|issue|complete|retire|store):)([1-9]\d*)"
    text = re.sub(ticks, lambda m: f"{m[1]}@{m[2]:0>8}", text)
    text = re.sub(r"(:0x\w+:\d+:)(\d+)", lambda m: f"{m[1]}@{m[2]:0>5}", text)
    path = bench.scratch / "o3pipeview"
    with path.open("w") as file:
        for copy in range(1, 10 * times + 1):
            file.write(text.replace("@", str(copy)))
    return path


def kanata(bench: Bench, times: int) -> Path:
    trace = bench.shared("traces/pin.champsim.xz")
    bench.measure([bench.longpole, "record", "--count", 60_000 * times, "-o", "k.mfir", trace])
    bench.measure([bench.longpole, "export", "--to", "kanata", "-o", "kanata", "k.mfir"])
    return bench.scratch / "kanata"


def measure(bench: Bench, make: Maker, decompressor: str | None = None) -> None:
    name = make.__name__
    info = [bench.longpole, "info", "--format", "json"]
    short = bench.measure([*info, make(bench, 1)])
    path = make(bench, 10)
    if decompressor:
        bench.need(decompressor)
        long, unpacking = bench.compare([*info, path], [decompressor, "-t", path], rounds=3)
        speed = long.json()["instructions"] / long.cpu_seconds / 1e6
        ratio = long.cpu_seconds / unpacking.cpu_seconds
        # Either of the two will do.
        bench.report(f"{name}, instructions", speed, "M/s", at_least=20 if ratio > 1.5 else None)
        most = 1.5 if ratio <= 1.5 else None
        bench.report(f"{name}, against {decompressor} alone", ratio, "x", at_most=most)
    else:
        (long,) = bench.compare([*info, path], rounds=3)
        bench.report(name, path.stat().st_size / long.cpu_seconds / 1e6, "MB/s", at_least=100)
    bench.report(f"{name}, peak memory", long.peak_mb, "MB")
    growth = long.peak_mb / short.peak_mb
    bench.report(f"{name}, against a tenth of the length", growth, "x", at_most=1.1)
    path.unlink()


def run(bench: Bench) -> None:
    measure(bench, champsim, "xz")
    measure(bench, cbp, "gzip")
    for make in (calipers, gem5_exec, o3pipeview, kanata):
        measure(bench, make)
