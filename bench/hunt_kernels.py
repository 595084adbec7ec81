"""Seeded C programs and machines for the hunt for disagreement (bench_hunt.py).

A kernel is a loop of a few parts. Its arrays are never written first, so a run starts at once: they
hold zeros, and a part that needs varied data adds a hash to what it loads.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass

MACHINES = ["golden-cove", "skylake", "zen4", "zen5", "microflow", "cortex-a55"]
SPACING = 1 << 27  # Words between the arrays of two parts.


def words(chance: random.Random) -> int:
    """The size of an array: from within L1 to far beyond the LLC."""
    return 1 << chance.choice([9, 12, 14, 16, 18, 21, 23, 24])


def step(chance: random.Random) -> int:
    return chance.choice([1, 1, 2, 8, 8, 16, 24, 65, 512, 513, 4096])


def stride(chance: random.Random) -> str:
    return f"sum += A[i * {step(chance)} & {words(chance) - 1}];"


def stores(chance: random.Random) -> str:
    operator = chance.choice(["=", "=", "+="])
    place = f"A[i * {step(chance)} & {words(chance) // 4 - 1}]"
    return f"{place} {operator} {chance.choice(['i', 'sum'])};"


def streams(chance: random.Random) -> str:
    apart = chance.choice([1 << 20, (1 << 20) + 520])
    loads = " + ".join(f"A[n + {apart * k}]" for k in range(1, chance.randint(2, 5)))
    return f"{{ word n = i * {chance.choice([1, 4, 8])} & {(1 << 19) - 1}; A[n] = {loads}; }}"


def conflicts(chance: random.Random) -> str:
    ways, apart = chance.randint(6, 40), chance.choice([512, 512, 8192, 16384])
    place = f"A[i % {ways} * {apart} + (i >> {chance.randint(4, 10)} & 511)]"
    return chance.choice([f"sum += {place};", f"{place} += i;", f"{place} = i;"])


def chase(chance: random.Random) -> str:
    hops = chance.randint(1, 2)
    return f"V = mix(V + A[V & {words(chance) - 1}] + 1); " * hops


def scatter(chance: random.Random) -> str:
    place = f"A[mix(i + K) & {words(chance) // 4 - 1}]"
    return chance.choice([f"sum += {place};", f"{place} ^= i;", f"{place} = sum;"])


def search(chance: random.Random) -> str:
    size = words(chance)
    return (
        f"for (word low = 0, high = {size}, wanted = mix(i + K) % {size}; low < high;) {{"
        " word middle = (low + high) / 2;"
        ' if (A[middle] + middle < wanted) { low = middle + 1; __asm__ volatile(""); }'
        " else high = middle; }"
    )


def branch(chance: random.Random) -> str:
    """A branch on a load, with a load behind it that may or may not be used again."""
    size, behind = words(chance) - 1, chance.choice(["i + 1", "i * 7"])
    return (
        f"if (mix(A[mix(i + K) & {size}] + i) % {chance.choice([2, 4, 16])} == 0)"
        f' {{ sum += A[mix({behind} + K) & {size}]; __asm__ volatile(""); }}'
    )


def recursion(chance: random.Random) -> str:
    return f"sum += descend(A, {words(chance) - 1}, i + K, {chance.randint(2, 7)});"


def arithmetic(chance: random.Random) -> str:
    divides = ["V += sum / (i | 1);", "sum += (V | 99) / (i | 3);"]
    return chance.choice(["V = V * 77 + sum;", *divides, "V = mix(mix(V));"])


PARTS: list[Callable[[random.Random], str]] = [
    *[stride, stores, streams, conflicts, chase, scatter] * 2,
    *[search, branch, branch, recursion, arithmetic, arithmetic],
]

PROGRAM = """#include <sys/mman.h>
typedef unsigned long word;
static inline word mix(word x) {{ x *= 0x9e3779b97f4a7c15; return x ^ x >> 29; }}
__attribute__((noipa)) word descend(volatile word *table, word last, word key, int depth)
{{
    key = mix(key + table[key & last]);
    if (!depth || key % 8 == 0) return key;
    word found = descend(table, last, key, depth - 1);
    return key >> 8 & 1 ? found ^ descend(table, last, ~key, depth - 1) : found + 1;
}}
__attribute__((noipa)) word kernel(volatile word *base)
{{
    word sum = 0, value[8] = {{0}};
    for (word i = 0; i < 10000000; i++) {{
{body}
        __asm__ volatile("" : "+r"(sum));
    }}
    return sum + value[0] + value[1] + value[2] + value[3];
}}
int main(void)
{{
    return kernel(mmap(0, 4ul << 30, 3, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) == 1;
}}
"""

CHOICES = {
    "core.rob": "32 64 128 224 352 768 1024 2048",
    "core.iq": "16 32 64 128 400",
    "core.lq": "16 48 128 400",
    "core.sq": "8 24 56 200",
    "core.scaled_width": "1 2 4 8 12",
    "core.kind": "ooo inorder",
    "core.ftq": "2 8 64",
    "core.squash_width": "2 8 512",
    "core.frequency": "1 2 5",
    "core.uop_cache": "0 64 512",
    "core.iq_int": "10% 100%",
    "core.port_binding": "on off",
    "core.writeback_width": "2 4 8",
    "core.recovery_delay": "4 20",
    "core.memory_wait": "0 2 100",
    "core.store_drain": "unlimited single",
    "core.micro_ops": "whole_stores whole",
    "core.store_sets": "16",
    "core.hold_squashed": "on",
    "core.posted_stores": "on",
    "l1d.model": "statistical",
    "l2.model": "statistical",
    "latency.branch": "20 100",
    "branch.btb_l0": "0 8",
    "branch.predictor": "gshare bimodal perfect tage_sc_l",
    "branch.penalty": "2 20 40",
    "branch.ras_repair": "none top full",
    "l1d.size": "8KiB 32KiB 128KiB",
    "l1d.ways": "1 2 4 8",
    "l1d.latency": "2 8",
    "l1d.mshrs": "1 2 4 8 32 64",
    "l1d.prefetcher": "none next_line stride",
    "l1d.prefetch_degree": "2 4",
    "l1d.prefetch_distance": "2 32",
    "l2.size": "0 128KiB 512KiB 4MiB",
    "l2.mshrs": "4 16 128",
    "l2.prefetcher": "none next_line stride stream",
    "l2.prefetch_queue": "0 4",
    "l1d.prefetch_queue": "0 2 32",
    "llc.bandwidth": "0 4",
    "tlb.walkers": "0 1 8",
    "tlb.host_page": "4KiB 2MiB",
    "l2.prefetch_degree": "2 8",
    "llc.size": "0 1MiB 8MiB",
    "llc.prefetcher": "next_line stride",
    "tlb.dtlb": "8 32 512",
    "tlb.page": "2MiB",
    "tlb.walk_latency": "100",
    "dram.latency": "40 150 300",
    "dram.bandwidth": "4 12 200",
    "dram.channels": "1 4",
    "dram.banks": "2 8",
    "dram.row_cycle": "0 100",
    "dram.scheduling": "fcfs open_row_first",
    "edit": "ideal_branch no_wrong_path value_predict faster wp_throttle ras_fix ideal_fetch",
    "remove": "rob mshr dram_queue store_drain data tlb store_forward l2",
    "scale.dram": "0.5 2",
}


@dataclass(frozen=True)
class Case:
    """One kernel on one machine, with some keys changed."""

    parts: tuple[str, ...]
    machine: str
    keys: tuple[str, ...] = ()

    def source(self) -> str:
        lines = [
            part.replace("A[", f"(base + {SPACING * number}ul)[")
            .replace("(A,", f"(base + {SPACING * number}ul,")
            .replace("V", f"value[{number}]")
            .replace("K", str(1000003 * number))
            for number, part in enumerate(self.parts)
        ]
        return PROGRAM.format(body="\n".join(" " * 8 + line for line in lines))


def random_keys(chance: random.Random) -> tuple[str, ...]:
    names = chance.sample(sorted(CHOICES), chance.choice([1, 2, 3, 5, 8]))
    return tuple(f"{name} = {chance.choice(CHOICES[name].split())}" for name in names)


def random_cases(seed: int, count: int) -> list[Case]:
    """They share a kernel and a machine. The first changes no key."""
    chance = random.Random(seed)
    parts = tuple(chance.choice(PARTS)(chance) for _ in range(chance.randint(1, 4)))
    machine = chance.choice(MACHINES)
    return [Case(parts, machine, random_keys(chance) if i else ()) for i in range(count)]
