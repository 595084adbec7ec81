"""A function under --only against itself in the whole run, and callers' shares in a sample."""

from typing import Any

from harness import SOURCE, Bench

# `probe` reads 512 KiB that main() has just written, so a cold start would send it to DRAM.
PROBE = """\
enum { WORDS = 1 << 16 };
static long table[WORDS];
__attribute__((noipa)) long probe(int steps)
{
    unsigned long sum = 0, random = 1;
    while (steps--)
        sum += table[(((random = random * 6364136223846793005 + 1) >> 33) + sum) % WORDS];
    return sum;
}
int main(void)
{
    for (int i = 0; i < WORDS; i++) table[i] = i;
    return probe(20000) == 1;
}
"""

# Of the sixteen units of work in paths.c.
UNITS = {"first_hop": 4, "outer": 4, "helper": 3, "even": 2, "catcher": 2, "signalled": 2}


def callers(bench: Bench, *words: object) -> dict[str, Any]:
    command = [bench.longpole, "path", "--by", "caller", "--format", "json", *words]
    return {row["name"]: row for row in bench.measure(command).json()["breakdown"]}


def compare_only(bench: Bench, function: str, *program: object) -> None:
    within = callers(bench, "--exact", "--", *program)[function]["inclusive_cycles"]
    ask = [bench.longpole, "run", "-s", "none", "--format", "json", "--only", function]
    alone = bench.measure([*ask, "--", *program]).json()["scenarios"][0]["cycles"]
    error = 100 * (alone / within - 1)
    bench.report(f"{function}: alone, against in its run", error, "%", at_least=-5, at_most=5)


def run(bench: Bench) -> None:
    examples = bench.build / "examples"
    compare_only(bench, "probe", bench.compile(bench.write("probe.c", PROBE)))
    compare_only(bench, "chase", examples / "chase", 16384)
    compare_only(bench, "partition", examples / "sort", 30000)
    compare_only(bench, "insertion_sort", examples / "sort", 30000)

    paths = bench.compile(SOURCE / "tests/engine/stacks/programs/paths.c", "-DUNIT=2000000")
    rows = callers(bench, "--", paths)
    worst = max(abs(rows[name]["inclusive_share"] - units / 16) for name, units in UNITS.items())
    bench.report("worst inclusive share in a sample of 224M", 100 * worst, "points", at_most=2)
