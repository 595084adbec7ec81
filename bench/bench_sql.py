"""Queries on a cycle-level recording of 20M instructions: narrow cycle ranges, and whole scans."""

from harness import Bench, Command, Failure


def run(bench: Bench) -> None:
    bench.need("xz")
    job = ["xz", "-9", "-c", bench.text_input(1_000_000)]
    region = ["--skip", "2M", "--count", "20M"]
    bench.measure([bench.longpole, "record", *region, "-o", "run.mfir", "--", *job])

    def sql(query: str) -> Command:
        return [bench.longpole, "sql", "run.mfir", "--format", "json", query]

    middle = bench.measure(sql("SELECT max(cycle) / 2 AS cycle FROM squashes")).json()[0]["cycle"]
    cycles = {"events": "cycle", "flows": "issued", "tenancies": "acquired", "edges": "target_cycle"}
    for table, column in cycles.items():
        query = f"SELECT * FROM {table} WHERE {column} BETWEEN {middle} AND {middle + 200}"
        (narrow,) = bench.compare(sql(query))
        rows = len(narrow.json())
        if not rows:
            raise Failure(f"no rows from {query}")
        what = f"200 cycles of {table}, {rows:,} rows as JSON"
        bench.report(what, 1000 * narrow.wall_seconds, "ms", at_most=50)
        bench.report("  its CPU time", 1000 * narrow.cpu_seconds, "ms")

    whole = bench.measure(sql("SELECT sum(completed - issued) FROM flows WHERE NOT wrong_path"))
    bench.report("a sum over every flow", whole.cpu_seconds, "s CPU")
    bench.report("its peak memory", whole.peak_mb, "MB", at_most=500)
