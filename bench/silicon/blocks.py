"""Basic blocks, each repeated to fill a loop. blocks.c runs the loops."""

import csv
import math
import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from harness import SOURCE
from silicon.timing import TIMER, Comparison, Figures, Host, Timing
from silicon.timing import errors, mca_cycles, mean_percent

LEAST_INSTRUCTIONS = 24
ITERATIONS = 200  # By which the long run of blocks.c is longer than its short one.
REGISTERS = "rax rbx rcx rdx rdi rbp r8 r9 r10 r11 r12 r13 r14".split()
SAVED = "rbx rbp r12 r13 r14 r15".split()
# Natively everything hits, and only the loop's exit is mispredicted. The model meets each block
# cold, so its misses are made free.
WARM = ["branch.predictor=perfect", "l2.latency=0", "llc.latency=0", "dram.latency=0ns"]
WARM += ["dram.refresh=0ns", "dram.row_cycle=0ns", "tlb.walkers=0", "tlb.walk_latency=0"]
WARM += ["kernel.call=0", "kernel.page_fault=0"]


@dataclass(frozen=True)
class Block:
    code: bytes
    lines: Sequence[str]  # Its disassembly.

    @property
    def copies(self) -> int:
        return math.ceil(LEAST_INSTRUCTIONS / len(self.lines))


def disassemble(host: Host, codes: list[bytes]) -> list[Block]:
    end = b"\x0f\x0b"  # ud2
    text = "\n".join(" ".join(hex(byte) for byte in code + end) for code in codes)
    listing = host.bench.measure(["llvm-mc-19", "--disassemble", host.bench.write("bytes", text)])
    parts = listing.output.decode().replace("\t.text\n", "").split("\tud2\n")
    return [Block(code, part.splitlines()) for code, part in zip(codes, parts)]


def assembly(blocks: list[Block]) -> str:
    """Far from the rest of the program, so that an access relative to rip meets nothing."""
    lines = ['.section .blocks, "ax"']
    for number, block in enumerate(blocks):
        lines += [f".balign 64\n.type block_{number}, @function\nblock_{number}:"]
        lines += [f"push %{name}" for name in SAVED] + ["mov %rdi, %r15"]
        lines += [f"mov %rsi, %{name}" for name in REGISTERS]
        lines += [f"vmovq %rsi, %xmm{n}\nvpunpcklqdq %xmm{n}, %xmm{n}, %xmm{n}" for n in range(16)]
        lines += [".balign 64\n1: .byte " + ",".join(map(str, block.code * block.copies))]
        lines += ["dec %r15\njnz 1b\nvzeroupper\ncld"]
        lines += [f"pop %{name}" for name in reversed(SAVED)]
        lines += [f"ret\n.size block_{number}, . - block_{number}"]
    lines += [".data\n.globl loops, loop_count\nloops:"]
    lines += [f".quad block_{number}" for number in range(len(blocks))]
    lines += [f"loop_count: .long {len(blocks)}", '.section .note.GNU-stack, "", @progbits\n']
    return "\n".join(lines)


class Blocks:
    """Figures are by a block's number, in cycles for one iteration of its loop."""

    def __init__(self, host: Host, codes: list[bytes]) -> None:
        self.host, self.blocks = host, disassemble(host, codes)
        self.program = host.bench.scratch / "blocks"
        sources = [SOURCE / "bench/silicon/blocks.c", *TIMER]
        sources += [host.bench.write("loops.s", assembly(self.blocks))]
        place = ["-no-pie", "-Wl,--section-start=.blocks=0x60000000"]
        host.bench.measure(["gcc", "-O2", *place, "-o", self.program, *sources])

    def time_once(self, numbers: list[int]) -> dict[int, Timing]:
        command = [self.program, "native", self.host.full_speed, *numbers]
        rows = map(bytes.split, self.host.bench.measure(command).output.splitlines())
        return {int(number): Timing(float(cycles), float(speed)) for number, cycles, speed in rows}

    def native(self) -> dict[int, float]:
        """A timing is a difference, which noise can make too small as well as too large."""
        return self.host.time(range(len(self.blocks)), self.time_once, 3, statistics.median_low)

    def modelled(self, numbers: list[int]) -> list[dict[int, float]]:
        """For each lane. A block's cycles are its function's share of the critical path."""
        path = [*self.host.longpole("path", WARM), "--exact", "--by", "function"]
        path += ["--", self.program, "marked"]
        short, long = (
            [
                {row["name"]: row["cycles"] for row in lane["breakdown"]}
                for lane in report["scenarios"]
            ]
            for length in ("short", "long")
            for report in [self.host.bench.measure([*path, length, *numbers]).json()]
        )
        return [
            {n: (many[f"block_{n}"] - few[f"block_{n}"]) / ITERATIONS for n in numbers}
            for few, many in zip(short, long)
        ]

    def rival(self, numbers: list[int]) -> dict[int, float]:
        blocks = [self.blocks[number] for number in numbers]
        bodies = [[*block.lines] * block.copies + ["decq %r15", "jne ."] for block in blocks]
        return dict(zip(numbers, mca_cycles(self.host.bench, bodies)))


def load(host: Host) -> Blocks:
    path = os.environ.get("LONGPOLE_SILICON_BLOCKS") or host.bench.shared("reference/blocks.csv")
    with open(path) as file:
        return Blocks(host, [bytes.fromhex(row["bytes"]) for row in csv.DictReader(file)])


def time(host: Host) -> Figures:
    return {str(number): cycles for number, cycles in load(host).native().items()}


def compare(host: Host, timed: Figures) -> Comparison:
    blocks, native = load(host), {int(number): cycles for number, cycles in timed.items()}
    lanes = blocks.modelled(list(native))
    print(f"  {'the worst blocks':<18} {'native':>8} {'Longpole':>9}")
    for number in sorted(native, key=lambda n: -abs(lanes[0][n] / native[n] - 1))[:10]:
        print(f"  {number:<18} {native[number]:8.2f} {lanes[0][number]:9.2f}")
    report, ours = host.bench.report, errors(lanes[0], native)
    report("blocks that run on four pages or fewer", len(native), at_least=0.8 * len(blocks.blocks))
    theirs = errors(blocks.rival(list(native)), native)
    report("llvm-mca's mean error on the blocks", mean_percent(theirs), "%")
    median = statistics.median(abs(error) for error in ours)
    report("Longpole's median error on the blocks", 100 * median, "%")
    report("Longpole's mean error on the blocks", mean_percent(ours), "%", at_most=4)
    named = [{str(number): cycles for number, cycles in each.items()} for each in (native, *lanes)]
    return Comparison(named[0], named[1:])
