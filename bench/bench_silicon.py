"""Longpole and llvm-mca against this computer's CPU, and what each mechanism is worth."""

import json
import os
import platform
from pathlib import Path

from harness import Bench, Failure, Skip
from silicon import blocks, cases, loops, pairs, programs
from silicon.timing import MCA, Comparison, Host, Settings, mean_percent

# Each has time(), which needs a quiet computer, and compare(), which does not.
PARTS = {"blocks": blocks, "loops": loops, "programs": programs, "pairs": pairs, "cases": cases}
# Each mechanism, and the keys that switch it off.
MECHANISMS = {
    "tables of forms": "x86.forms=none",
    "false dependences": "form.*.false_dependence=off",
    "memory renaming": "x86.memory_renaming=none",
    "move fusion": "x86.move_fusion=off",
    "unlamination": "x86.unlamination=off",
    "integer moves that issue": "x86.eliminated_moves=all",
    "dirty upper halves": "x86.upper_halves=separate x86.transition_latency=0",
    "denormals": "x86.denormal_latency=0",
    "micro-op cache": "core.uop_cache=0 core.decode_width=128 core.decode_switch=0",
    "blocks a cycle": "core.fetch_blocks=128",
    "gaps in long blocks": "core.fetch_gap=0",
    "BTB bubbles": "branch.btb_l1_bubble=0 branch.btb_bubble=0",
    "indirect bubbles": "branch.indirect_bubble=0",
    "call bubbles": "branch.call_bubble=0",
    "several schedulers": "core.iq_int=100% core.iq_fp=100% core.iq_memory=100%",
    "ports bound at dispatch": "core.port_binding=off",
    "write-back width": "core.writeback_width=128",
    "loads that wait for all stores": "core.memory_wait=0",
    "recovery delay": "core.recovery_delay=0",
    "splits": "core.split_penalty=0 core.page_split_penalty=0",
    "4K aliasing": "core.alias_penalty=0",
    "stores that conflict in L1D": "core.conflict_penalty=0",
    "blocking forwards": "core.forward_fail_blocks=off",
    "rate of store drain": "core.store_drain=unlimited",
    "bandwidth between caches": "l2.bandwidth=0 llc.bandwidth=0",
    "physical pages": "tlb.placement=virtual",
    "walks through the caches": "tlb.walkers=0",
    "nested walks": "tlb.host_page=0",
    "huge pages on request": "tlb.madvise=off",
    "L2 streamer": "l2.prefetcher=none",
    "adjacent-line prefetch": "l2.adjacent_line=off",
    "limits of prefetches": "l1d.prefetch_queue=0 l2.prefetch_queue=0 l2.prefetch_across_pages=on",
    "open rows first": "dram.scheduling=fcfs",
    "refresh and turnarounds": "dram.refresh=0ns dram.turnaround=0ns",
}


def mechanisms_of(bench: Bench, machine: str) -> dict[str, Settings]:
    """Those that the machine has."""

    def configure(settings: Settings) -> object:
        sets = [word for setting in settings for word in ("--set", setting)]
        command = [bench.longpole, "config", "-c", machine, "--format", "json", *sets]
        return bench.measure(command).json()

    whole = configure([])
    switches = {name: keys.split() for name, keys in MECHANISMS.items()}
    return {name: keys for name, keys in switches.items() if configure(keys) != whole}


def show_worth(host: Host, results: dict[str, Comparison]) -> None:
    print(f"  {'mean error without':<32}" + "".join(f"{part:>10}" for part in results))
    for lane, name in enumerate(["nothing", *host.variants]):
        means = [mean_percent(result.errors(lane)) for result in results.values()]
        print(f"  {name:<32}" + "".join(f"{mean:9.1f}%" for mean in means))
    absent = [name for name in MECHANISMS if name not in host.variants]
    print("  not on this machine: " + ", ".join(absent))


def time_parts(host: Host, names: list[str]) -> dict[str, dict[str, float]]:
    """LONGPOLE_SILICON_TIMES names a file of timings. A part in it is not timed again."""
    path = Path(os.environ.get("LONGPOLE_SILICON_TIMES", host.bench.scratch / "times.json"))
    kept = json.loads(path.read_text()) if path.exists() else {"figures": {}, "noisy": {}}
    host.full_speed = kept.get("full_speed", 0)
    for name in [name for name in names if name not in kept["figures"]]:
        host.noisy = []
        host.find_full_speed()
        try:
            kept["figures"][name] = PARTS[name].time(host)
        except Skip as reason:
            print(f"  {name} skipped: {reason}")
            continue
        kept["noisy"][name], kept["full_speed"] = host.noisy, host.full_speed
        path.write_text(json.dumps(kept, indent=1))
    host.noisy = [key for name in names for key in kept["noisy"].get(name, [])]
    return {name: kept["figures"][name] for name in names if name in kept["figures"]}


def run(bench: Bench) -> None:
    if platform.machine() != "x86_64":
        raise Skip("the code is timed on x86-64 only")
    bench.need(MCA)
    wanted = os.environ.get("LONGPOLE_SILICON", ",".join([*PARTS, "worth"])).split(",")
    if unknown := set(wanted) - {*PARTS, "worth", "native"}:
        choices = ", ".join(PARTS)
        raise Failure(f"there is no part {unknown.pop()}; choose from {choices}, worth and native")
    host = Host(bench, os.environ.get("LONGPOLE_HOST_MACHINE", "host"))
    timed = time_parts(host, [name for name in PARTS if name in wanted])
    print(f"  machine: {host.machine}; full speed: {host.full_speed:.2f} nops a cycle")
    bench.report("timings that never met a quiet core", len(host.noisy))
    if host.noisy:
        print("  they include " + ", ".join(host.noisy[:20]))
    if "native" in wanted:
        return
    if "worth" in wanted:
        host.variants = mechanisms_of(bench, host.machine)
    results = {name: PARTS[name].compare(host, figures) for name, figures in timed.items()}
    if "worth" in wanted:
        show_worth(host, results)
