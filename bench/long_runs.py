"""Programs for the benchmarks of sampling. A scale of 1 is just over 200M instructions."""

import subprocess
from collections.abc import Callable

from harness import Bench, Command

SCRIPT = """\
import json, re, sys
counts = {}
for round in range(int(sys.argv[1])):
    text = " ".join(f"w{i * 7919 % (503 + round)}x" for i in range(2000))
    for word in re.findall(r"w(\\d+)", text):
        counts[word] = counts.get(word, 0) + 1
    counts = json.loads(json.dumps(dict(sorted(counts.items()))))
print(len(counts))
"""

JAVASCRIPT = """\
const counts = new Map();
for (let round = 0; round < +process.argv[2]; round++) {
  const items = Array.from({ length: 20000 },
    (_, i) => ({ key: `k${(i * 7919 + round) % 30011}`, i }));
  items.sort((a, b) => (a.key < b.key ? -1 : 1));
  for (const { key } of JSON.parse(JSON.stringify(items)))
    counts.set(key, (counts.get(key) ?? 0) + 1);
}
console.log(counts.size);
"""

# 24 MiB, which the default machine's LLC holds and a smaller one does not.
TABLE = """\
#include <stdio.h>
#include <stdlib.h>
enum { WORDS = 3 << 20 };
int main(int argc, char **argv)
{
    unsigned long *table = malloc(WORDS * sizeof *table), key = 1;
    for (unsigned long i = 0; i < WORDS; i++) table[i] = i;
    for (long left = atol(argv[1]); left--;) {
        for (int byte = 0; byte < 8; byte++) key = (key ^ key >> 29) * 0x9e3779b97f4a7c15 + left;
        key += table[(key >> 32) * WORDS >> 32]++;
    }
    printf("%lx\\n", key);
}
"""

DECLARATIONS = """\
unsigned long strlen(const char *);
struct node { struct node *next; long key; char *name; };
"""

FUNCTION = """\
long f{n}(const struct node *at, long *out, int size)
{{
    long sum = {n};
    for (int i = 0; i < size && at; i++, at = at->next)
        switch ((at->key + i) % {cases}) {{
        case 0: sum += at->key * {n}; break;
        case 1: out[i] = sum / {cases} + strlen(at->name); break;
        default: sum ^= out[i / 2] << {shift};
        }}
    return sum;
}}
"""


def compressor(*words: str, size: int) -> Callable[[Bench, float], Command]:
    def command(bench: Bench, scale: float) -> Command:
        bench.need(words[0])
        return [*words, "-c", bench.text_input(int(size * scale)).name]

    return command


def sqlite3(bench: Bench, scale: float) -> Command:
    """It has phases: it fills, indexes, joins and sorts."""
    bench.need("sqlite3")
    return ["sqlite3", ":memory:", f".read {bench.sql_input(int(14_000 * scale)).name}"]


def python(bench: Bench, scale: float) -> Command:
    bench.need("/usr/bin/python3")
    return ["/usr/bin/python3", "-S", bench.write("words.py", SCRIPT).name, int(16 * scale)]


def node(bench: Bench, scale: float) -> Command:
    bench.need("node")
    return ["node", bench.write("sort.js", JAVASCRIPT).name, int(scale)]


def cc1(bench: Bench, scale: float) -> Command:
    """It has large code."""
    compiler = subprocess.check_output(["cc", "-print-prog-name=cc1"], text=True).strip()
    bench.need(compiler)
    functions = [FUNCTION.format(n=n, cases=3 + n % 7, shift=n % 9) for n in range(int(5 * scale))]
    source = bench.write("unit.c", DECLARATIONS + "".join(functions))
    return [compiler, "-quiet", "-O2", "-o", "-", source.name]


def table(bench: Bench, scale: float) -> Command:
    """Its data fills the LLC."""
    return [f"./{bench.compile(bench.write('table.c', TABLE)).name}", int(2_900_000 * scale)]


gzip = compressor("gzip", size=1_150_000)
xz = compressor("xz", size=165_000)
threaded_xz = compressor("xz", "-T2", "--block-size=500KiB", size=165_000)
