"""What `longpole profile` costs its target, and how its memory grows."""

from harness import SOURCE, Bench, Failure, Skip


def run(bench: Bench) -> None:
    bench.need("xz")
    profile = [bench.longpole, "profile"]
    try:
        bench.measure([*profile, "--", "true"])
    except Failure as failure:
        raise Skip(str(failure)) from failure

    job = ["xz", "-6", "-T1", "-k", "-f", bench.text_input(6_000_000)]
    alone, sampled = bench.compare(job, [*profile, "-o", "xz.json", "--", *job], rounds=5)
    bench.report("xz by itself", alone.cpu_seconds, "s CPU")
    overhead = 100 * (sampled.cpu_seconds / alone.cpu_seconds - 1)
    bench.report("overhead at the default rate, profiler included", overhead, "%", at_most=3)

    # This target stops by its own CPU time, so whatever is above that is the profiler's.
    workload = bench.compile(SOURCE / "tests/tracer/host/programs/workload.c", "-pthread")
    seconds = 5
    paced = bench.measure([*profile, "--", workload, "split", seconds])
    own = 100 * (paced.cpu_seconds / seconds - 1)
    bench.report("the profiler's own CPU time, over 5 s", own, "%", at_most=3)

    fast = [*profile, "--rate", 5000, "--stack-bytes", 1024, "--format", "json", "--", workload]
    short, long = (bench.measure([*fast, "split", length]) for length in (0.5, 5))
    bench.report("samples in the long run", long.json()["samples"])
    bench.report("samples lost", long.json()["lost_samples"])
    bench.report("peak memory", long.peak_mb, "MB")
    bench.report("growth over a run a tenth as long", long.peak_mb - short.peak_mb, "MB", at_most=1)
