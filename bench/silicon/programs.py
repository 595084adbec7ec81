"""Whole programs: the examples, three that DRAM bounds, and seven of Debian's."""

import statistics

from harness import SOURCE, Bench, Command
from silicon import repeated, watched
from silicon.timing import Comparison, Figures, Host, by_lane, cycles_of, mean_percent

EXAMPLES = {"chase": 16384, "hash": 20000, "interpreter": 200, "matmul": 80}
EXAMPLES |= {"search": 18, "sort": 20000}
COUNTING = "my %seen; while (<>) { $seen{$_}++ for split } print scalar(keys %seen), qq(\\n)"
PYTHON = ["PYTHONHASHSEED=1", "PYTHONMALLOC=malloc", "/usr/bin/python3"]
SIEVE = "print(sum(all(n % d for d in range(2, int(n**0.5) + 1)) for n in range(2, 30000)))"


def own_jobs(host: Host) -> dict[str, repeated.Job]:
    jobs = {
        f"{name} {size}": repeated.Job(repeated.build(host, source)[0], (size,))
        for name, size in EXAMPLES.items()
        for source in [SOURCE / f"examples/{name}.c"]
    }
    memory = repeated.build(host, SOURCE / "bench/silicon/memory.c")[0]
    patterns = ("stream", "scatter", "walk")
    return jobs | {f"DRAM {name}": repeated.Job(memory, (name,)) for name in patterns}


def debian_commands(bench: Bench) -> dict[str, Command]:
    """Each runs some hundreds of millions of instructions. cc1 has the large code."""
    for program in ("gzip", "bzip2", "xz", "sqlite3", "perl", "/usr/bin/python3"):
        bench.need(program)
    compiler = bench.measure(["gcc", "-print-prog-name=cc1"]).output.decode().strip()
    source = bench.write(
        "sums.c",
        "".join(
            f"long sum{n}(int *a, int m) {{ long s = 0; for (int i = 0; i < m; i++)"
            f" s += a[i] % {n + 3} ? a[i] : {n} * s; return s; }}\n"
            for n in range(40)
        ),
    )
    commands: dict[str, Command] = {
        "gzip": ["gzip", "-c", bench.text_input(1_500_000)],
        "bzip2": ["bzip2", "-c", bench.text_input(800_000)],
        "xz": ["xz", "-T1", "-2", "-c", bench.text_input(800_000)],
        "sqlite3": ["sqlite3", ":memory:", f".read {bench.sql_input(30000)}"],
        "perl": ["PERL_HASH_SEED=1", "perl", "-e", COUNTING, bench.text_input(1_500_000)],
        "python3": [*PYTHON, "-S", "-c", SIEVE],
        "cc1": [compiler, "-quiet", "-O2", "-o", "/dev/null", source],
    }
    return {name: ["SILICON_HEAP=48", "LC_ALL=C", *command] for name, command in commands.items()}


def time(host: Host) -> Figures:
    commands = debian_commands(host.bench)
    whole = host.time_each(commands, lambda name: watched.run_natively(host, commands[name]).timing)
    return repeated.native(host, own_jobs(host)) | whole


def compare(host: Host, native: Figures) -> Comparison:
    jobs, commands = own_jobs(host), debian_commands(host.bench)
    modelled = {name: repeated.modelled(host, job)[0] for name, job in jobs.items()}
    for name, command in commands.items():
        run = [*host.longpole("run"), "--quick", "--sample-size", "2M", "--markers", "on"]
        run += ["--", "env", watched.preload(host)]
        modelled[name] = cycles_of(host.bench.measure([*run, *command]).json())
    comparison = Comparison(native, by_lane(modelled))
    comparison.show("cycles", ",.0f")
    errors = comparison.errors()
    host.bench.report("programs", len(errors), at_least=12)
    host.bench.report("mean error on the programs", mean_percent(errors), "%", at_most=12)
    host.bench.report("their bias", 100 * statistics.mean(errors), "%", at_least=-5, at_most=5)
    return comparison
