#!/usr/bin/env python3
"""seeds.py LONGPOLE FOLDER: writes FOLDER/TARGET/*, the first inputs of each fuzz target.

They come from the shipped configurations, the tests' samples, the findings, and recordings made
here. Formats with checksums are taken apart as layouts.h describes. The heads of the reference
traces in ../shared are added when that folder is there.
"""

import bz2
import gzip
import hashlib
import lzma
import random
import re
import shutil
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHUNK, PIECE = b"<CHUNK>", b"<PIECE>"
Seeds = Iterator[tuple[str, bytes]]

TEXTS = {
    "numbers": ["1_000", "0x200", "1.5M", "48 KiB", "30%", "1.2us", "1e-3", "off", "p0 p1, 2-4"],
    "where": ['function:push, "std::sort<int, less>*"', "line:src/*.c:80-90, pc:0x10-0x1f",
              "loop:0x401a10", "auto ns::f<T>(int)::{lambda()#1}::operator()<a>(b&) const"],
    "scenarios": ["[scenario a]\nedit = faster\nwhere = function:f\nscale.icache = 0.5\n"
                  "[sweep b]\ncore.rob, core.iq = 0.5x..2x times 2\nports.load = 2 3 | 2\n"],
    "vectors": ["T:1:60 :2:40\nT:2:99 :7:1\n# note\nT:1:100\n"],
    "foreign-machine": [
        '{"ooo_cpu": [{"rob_size": 352, "frequency": 4000, "branch_predictor": "bimodal"}],'
        ' "L1D": {"sets": 64, "ways": 12, "latency": 5}, "physical_memory": {"tCAS": 12.5}}',
        "Core OoO\nFetch_Bandwidth 32\nD_Cache StatisticalC\nD_Cache_Config 98:2:10:98:2:10\n",
        "[root]\ntype=Root\neventq_index=0\n[system.cpu]\ntype=DerivO3CPU\nnumROBEntries=192\n",
        '{"type": "Root", "s": {"path": "s", "cpu": [{"path": "s.cpu", "type": "BaseMinorCPU",'
        ' "dcache_port": {"peer": "s.d.cpu_side"}}], "d": {"path": "s.d", "type": "Cache",'
        ' "size": 8192, "mem_side": {"peer": ["s.m.port"]}},'
        ' "m": {"path": "s.m", "type": "DRAMCtrl", "range": "0:4096"}}}',
        "[root]\ntype=Root\n[s.cpu]\ntype=BaseO3CPU\ndcache_port=s.a.sequencer.in_ports[0]\n"
        "[s.a]\ntype=L1Cache_Controller\n[s.a.sequencer]\ntype=RubySequencer\n"
        "[s.a.L1Dcache]\nsize=8192\n[s.b.L2cache]\nsize=65536\n[s.r]\nlatency=1\n"
        "[s.e]\ntype=SimpleExtLink\next_node=s.a\nint_node=s.r\n"],
    "reports": [
        "--- Begin Simulation Statistics ---\nsimInsts 70\nsystem.cpu.numCycles 90\n"
        "system.cpu.dcache.demandMshrMisses::total 5\n--- End Simulation Statistics ---\n",
        "*** ChampSim Multicore Out-of-Order Simulator ***\nRegion of Interest Statistics\n"
        "CPU 0 cumulative IPC: 1.25 instructions: 100 cycles: 80\n"
        "CPU 0 Branch Prediction Accuracy: 96% MPKI: 7\nLLC LOAD ACCESS: 5 HIT: 2 MISS: 3\n",
        "6000,,instructions:u,610,100.00,2.00,insn per cycle\n3000,,cycles:u,610,100.00,,\n",
        'workload,scenario,ipc,L1D MPKI\n"x, ""z""",baseline,1.5,12\ny,big,2,n/a\n'],
    "profile": ["main;tick;fetch 30\nmain;tick 5\n"],
}
FILES = {
    "machine": "configs/machines/*", "scenarios": "configs/scenarios/*",
    "study": "configs/studies/*", "domain": "configs/domains/*",
    "components": "configs/components/*", "profile": "tests/tracer/host/*.json",
    "edge": "examples/edge/*.edge", "kanata": "tests/**/samples/*.kanata",
    "o3pipeview": "tests/**/samples/*.o3pipeview", "gem5-exec": "tests/**/samples/*.gem5-exec",
    "calipers": "tests/**/samples/*.calipers", "any-file": "tests/**/samples/*",
}
REFERENCE_HEADS = [
    ("foreign-machine", "*.cfg", 1 << 16), ("foreign-machine", "*config.*", 1 << 16),
    ("calipers", "*.trace", 2048), ("cbp", "*.cbp2025.gz", 2048), ("kanata", "*.kanata.gz", 4096),
    ("o3pipeview", "*.o3pipeview.xz", 4096), ("champsim", "*.champsim.xz", 2048),
]


def output_of(*words: str | Path, folder: Path | None = None, given: bytes = b"") -> bytes:
    return subprocess.run(words, cwd=folder, input=given, stdout=subprocess.PIPE, check=True).stdout


def unzstd(packed: bytes) -> bytes:
    return output_of("zstd", "-dq", given=packed)


def mfir_contents(file: bytes) -> bytes:
    chunks: list[bytes] = []
    at = 16
    while True:
        kind, count = struct.unpack_from("<HH", file, at + 4)
        if kind == 0:
            return CHUNK.join(chunks)
        pieces = [file[at:at + 24]]
        entries = file[at + 32:at + 32 + 16 * count]
        at += 32 + len(entries)
        for stored, size, _ in struct.iter_unpack("<IIQ", entries):
            section = file[at:at + stored]
            pieces.append(section if stored == size else unzstd(section))
            at += stored
        chunks.append(PIECE.join(pieces))


def raw_trace_contents(file: bytes) -> bytes:
    frames, at = [], 8
    while at < len(file):
        size = struct.unpack_from("<I", file, at + 4)[0]
        frames.append(file[at + 24:at + 24 + size])
        at += 24 + size
    return PIECE.join([frames[0], *map(unzstd, frames[1:-1])])


def checkpoint_contents(file: bytes) -> bytes:
    blocks, at = [], 24
    while at < len(file):
        stored = struct.unpack_from("<I", file, at)[0]
        block = unzstd(file[at + 4:at + 4 + stored])
        blocks.append(struct.pack("<I", len(block)) + block[:2048].rstrip(b"\0"))
        at += 4 + stored
    return PIECE.join(blocks)


def written_seeds() -> Seeds:
    for target, texts in TEXTS.items():
        yield from ((target, text.encode()) for text in texts)
    for target, pattern in FILES.items():
        yield from ((target, path.read_bytes()) for path in ROOT.glob(pattern))
    for path in ROOT.glob("tests/fuzz/findings/*/*"):
        yield path.parent.name, path.read_bytes()
    for example in re.findall(rb"```ini\n(.*?)```", (ROOT / "docs/studies.md").read_bytes(), re.S):
        yield from (("campaign", example), ("study", example))
    for target in "cells-scan", "cells-export", "cells-tma", "cells-why":
        yield from ((target, random.Random(seed).randbytes(6 + seed % 2)) for seed in range(100))
    yield "mtrace", raw_trace_contents((ROOT / "tests/tracer/samples/story-1.mtrace").read_bytes())
    sample = sorted(ROOT.glob("tests/engine/sample/version1/*"))
    yield "sample", PIECE.join(path.read_bytes() for path in sample)


def cvp_seeds() -> Seeds:
    """A load, an addition and a taken branch."""
    pc, value = struct.Struct("<QB"), bytes(8)
    load = pc.pack(0x1000, 1) + struct.pack("<QB", 0x8000, 8)
    registers = b"\1\2\1\3" + value
    rest = pc.pack(0x1004, 0) + registers + pc.pack(0x1008, 3) + struct.pack("<BQ", 1, 0x1000)
    yield "cvp", (load + registers + rest + b"\1\3\0") * 4
    yield "cbp", (load + b"\0" + registers + rest + b"\1\3\0") * 4


def reference_seeds() -> Seeds:
    for target, pattern, size in REFERENCE_HEADS:
        for path in (ROOT.parent / "shared/traces").glob(pattern):
            whole = path.read_bytes()
            if path.suffix in (".gz", ".xz"):
                whole = (gzip if path.suffix == ".gz" else lzma).decompress(whole)
            yield target, whole[:size]


def recorded_seeds(longpole: Path, folder: Path) -> Seeds:
    def run(line: str) -> bytes:
        return output_of("env", "-i", longpole, *line.split(), folder=folder)

    output_of("cc", "-g", "-nostdlib", "-static", "-Wl,-z,noseparate-code", "-o", folder / "guest",
              ROOT / "tests/fuzz/guest.s")
    timed = [run("record --count 30 -o - -- ./guest"),
             (ROOT / "tests/tracer/samples/story-1.mfir").read_bytes(),
             run(f"export --to mfir -o - {ROOT}/tests/mfir/import/samples/replay.kanata")]
    flows = [run("record --functional --values --count 60 -o - -- ./guest"),
             (ROOT / "tests/mfir/samples/flows-1.mfir").read_bytes(),
             run(f"export --to mfir -o - {ROOT}/examples/edge/sum.edge")]
    yield from (("mfir-tables", mfir_contents(file)) for file in timed)
    for contents in map(mfir_contents, flows):
        yield from ((target, contents) for target in ("mfir-tables", "mfir-graph"))
    for file in flows:
        yield from (("recovery", file), ("recovery", file[:-100]))
    for packed in gzip.compress(flows[1]), lzma.compress(flows[1]), bz2.compress(flows[1]):
        yield "any-file", packed

    (folder / "flows").write_bytes(flows[0])
    yield "reports", run("whatif -s none --format json flows")
    champsim = run("export --to champsim -o - flows")
    yield "champsim", champsim
    yield "cloudsuite", b"".join(
        struct.pack("<Q2s4s4s6x32s32s8x", *fields)
        for fields in struct.iter_unpack("<Q2s2s4s16s32s", champsim))

    run("sample --interval 1000 --periodic --regions 1 --warmup 0 --checkpoint-gap 1 -o s "
        "-- ./guest")
    log = (folder / "s/system-calls").read_bytes()
    # The target adds the checksums, which would stop every mutation.
    body = log[:struct.unpack("<Q", log[-8:])[0]]
    for path in folder.glob("s/checkpoints/*"):
        yield "checkpoint", body + PIECE + checkpoint_contents(path.read_bytes())


def main() -> None:
    if len(sys.argv) != 3 or not shutil.which("zstd"):
        sys.exit("usage: seeds.py LONGPOLE FOLDER (it needs zstd and cc)")
    longpole, corpus = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    with tempfile.TemporaryDirectory() as scratch:
        for target, seed in (*written_seeds(), *cvp_seeds(), *reference_seeds(),
                             *recorded_seeds(longpole, Path(scratch))):
            (corpus / target).mkdir(parents=True, exist_ok=True)
            (corpus / target / hashlib.sha1(seed).hexdigest()).write_bytes(seed)


if __name__ == "__main__":
    main()
