"""Longpole beside cachegrind and llvm-mca on the same work, and the kernel's own instructions."""

import re
from pathlib import Path

from bench_graph import LANES, Job
from harness import Bench, Command

CACHEGRIND = ["valgrind", "--tool=cachegrind", "--cachegrind-out-file=/dev/null", "--log-file=log"]
ITERATIONS = 200_000
LOOP = """\
.Lloop: movq (%rsp,%rdx,8), %rax
imulq %rcx, %rax
addq %rax, %rsi
xorq %rsi, %rdi
rolq $5, %rdi
movq %rdi, -8(%rsp)
decq %rcx
jnz .Lloop
"""


def counted(bench: Bench, what: str) -> int:
    found = re.search(rf"{what}:\s+([\d,]+)", (bench.scratch / "log").read_text())
    assert found, f"valgrind did not print {what}"
    return int(found[1].replace(",", ""))


def run_of(bench: Bench, scenarios: str | Path, *words: object) -> Command:
    return [bench.longpole, "run", "-j1", "-s", scenarios, "--format", "json", *words]


def against_cachegrind(bench: Bench) -> None:
    program: Command = ["xz", "-T1", "-c", bench.text_input(20_000)]
    plain = ["--set", "l1d.prefetcher=none", "--set", "wrong_path.depth=0"]
    outside, one, usual = bench.compare(
        [*CACHEGRIND, "--cache-sim=yes", "--branch-sim=yes", "--D1=49152,12,64", *program],
        run_of(bench, "none", *plain, "--", *program),
        run_of(bench, "default", "--", *program),
        rounds=3,
    )
    answer = one.json()
    misses = answer["scenarios"][0]["mpki"]["l1d"] * answer["instructions"] / 1000
    bench.report("xz: L1D misses over cachegrind's", misses / counted(bench, "D1  misses"), "times")
    ratio = one.cpu_seconds / outside.cpu_seconds
    bench.report("xz: one lane's time over cachegrind's, no wrong path", ratio, "times")
    ratio = usual.cpu_seconds / outside.cpu_seconds / len(usual.json()["scenarios"])
    bench.report("xz: a usual scenario's time over cachegrind's", ratio, "times")


def against_mca(bench: Bench, scenarios: Path) -> None:
    start = f".globl _start\n_start: movl ${ITERATIONS}, %ecx\nxorl %edx, %edx\n"
    source = bench.write("loop.s", f"{start}{LOOP}movl $60, %eax\nxorl %edi, %edi\nsyscall\n")
    program = bench.compile(source, "-nostdlib", "-static")
    body = bench.write("body.s", LOOP)
    outside, one, many = bench.compare(
        ["llvm-mca-19", "-mcpu=alderlake", f"-iterations={ITERATIONS}", body],
        run_of(bench, "none", "--", program),
        run_of(bench, scenarios, "--", program),
        rounds=3,
    )
    bench.report("a loop: llvm-mca's time over one lane's", outside.cpu_seconds / one.cpu_seconds, "times")
    ratio = LANES * outside.cpu_seconds / many.cpu_seconds
    bench.report(f"a loop: the same, for each of {LANES} lanes", ratio, "times")


def count_own_instructions(bench: Bench, scenarios: Path) -> None:
    """With AVX2, which is as far as valgrind goes."""
    program: Command = ["xz", "-T1", "-c", bench.text_input(1_000_000)]
    region = ["--skip", "20M", "--count", "200k"]
    bench.measure([bench.longpole, "record", "--functional", *region, "-o", "xz.mfir", "--", *program])
    avx2 = ["env", "LONGPOLE_SIMD=avx2"]
    ask: Command = [bench.longpole, "whatif", "-j1", "-s", scenarios, "xz.mfir"]
    bench.measure([*avx2, *CACHEGRIND, "--cache-sim=no", *ask])
    instructions = counted(bench, "I   refs")
    seconds = bench.compare([*avx2, *ask])[0].cpu_seconds
    bench.report("AVX2: host instructions for 8 lanes of one", instructions / (200e3 * LANES / 8))
    bench.report("AVX2: host instructions a nanosecond", instructions / seconds / 1e9)


def run(bench: Bench) -> None:
    bench.need("valgrind")
    bench.need("llvm-mca-19")
    scenarios = Job(bench, []).scenarios
    against_cachegrind(bench)
    against_mca(bench, scenarios)
    count_own_instructions(bench, scenarios)
