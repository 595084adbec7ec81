#!/usr/bin/env python3
"""Writes model/forms/*.txt from llvm-mca's figures and scripts/form_corrections.txt.

usage: scripts/form_tables.py BUILD [FOLDER]

BUILD needs the targets longpole and bench_list_forms. docs/forms.md describes the lines.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
LLVM = 22
Ports = frozenset[int]

ACCESSES = {"load", "store", "store_data"}
HELPERS = {"transfer", "int_alu", "vec_alu"}
DIVIDES = {"int_div", "fp_div"}
VECTOR = re.compile("fp_|vec_")
ADDRESSES = "b bd bi bid bis bisd id isd d".split()
MARKS = "side joins apart false idiom copies low vector data first last".split()
DIGITS = "0123456789abcdefghijklmn"
MOST_OPS, MOST_LATENCY, UNKNOWN_LATENCY = 60, 250, 100
# The decoder's micro-ops for these are not one stretch of work, or llvm-mca has only a guess.
LEFT_TO_CLASSES = re.compile(
    r"rep|push|pop[_f]|enter|leave|.*(gather|scatter)|(movs|cmps|lods|stos|scas|ins|outs)[bwdq]$"
    r"|f?x(save|rstor)|(in|out|clwb|clflush.*)_|rd(tsc|rand|seed)|mov_.*r(_|$)"
)
# What a class's keys stand for, and what `longpole calibrate` times.
PLAIN_FORMS = {
    "int_alu": "add_r64_r64",
    "int_shift": "shl_r64_i",
    "int_lea": "lea_r64_m_bis",
    "int_bit": "popcnt_r64_r64",
    "int_mul": "imul_r64_r64",
    "int_div": "div_r64",
    "fp_add": "vaddsd_xmm_xmm_xmm",
    "fp_mul": "vmulsd_xmm_xmm_xmm",
    "fp_fma": "vfmadd213sd_xmm_xmm_xmm",
    "fp_div": "vdivsd_xmm_xmm_xmm",
    "fp_convert": "vcvtdq2ps_xmm_xmm",
    "vec_alu": "vpaddd_xmm_xmm_xmm",
    "vec_shift": "vpsllq_xmm_xmm_i",
    "vec_shuffle": "vpshufd_xmm_xmm_i",
    "vec_permute": "vpermq_ymm_ymm_i",
    "vec_mul": "vpmaddwd_xmm_xmm_xmm",
    "transfer": "vmovq_r64_xmm",
}


@dataclass(frozen=True)
class Core:
    name: str
    cpu: str  # llvm-mca's.
    # The vendor's ports, as the machine's file numbers them. Intel's 10 and 11 are a and b.
    ports: dict[str, dict[str, int]]
    has_avx512: bool = True
    # Where llvm-mca models only the core before: its groups of ports, as they now are.
    regrouped: dict[str, str] = field(default_factory=dict)


def numbered(names: str, *numbers: int) -> dict[str, int]:
    return dict(zip(names, numbers or range(len(names)), strict=True))


ZEN = {"alu": numbered("0123", 4, 3, 1, 2), "agu": numbered("012", 5, 6, 7)}
ZEN["fp"] = numbered("012345", 12, 13, 11, 10, 14, 15)
ZEN5 = {"alu": numbered("012345"), "agu": numbered("0123", 6, 7, 8, 9)}
ZEN5["fp"] = numbered("012345", 15, 14, 13, 12, 16, 17)
WIDER = {"alu0123": "alu012345", "alu03": "alu012345", "alu12": "alu345", "alu1": "alu012"}
CORES = [
    Core("skylake", "skylake", {"p": numbered("65107234")}, has_avx512=False),
    Core("icelake", "icelake-server", {"p": numbered("6510237849")}),
    Core("golden-cove", "sapphirerapids", {"p": numbered("b650123a7849")}),
    Core("zen3", "znver3", ZEN, has_avx512=False),
    Core("zen4", "znver4", ZEN),
    Core("zen5", "znver4", ZEN5, regrouped=WIDER | {"alu0": "alu5"}),
]


@dataclass(frozen=True)
class Form:
    code: str
    name: str
    twin: str
    classes: tuple[str, ...]  # Of the decoder's micro-ops.

    @property
    def work(self) -> list[str]:
        names = [name.rstrip("+") for name in self.classes]
        return [name for name in names if name not in ACCESSES and name != "move"]

    @property
    def main(self) -> str:
        """As lp_main_op() picks it."""
        moves = "vec_alu" if re.search("mm|st", self.name) else "int_alu"
        return ([moves] + self.work + [name for name in self.work if name not in HELPERS])[-1]


@dataclass(frozen=True)
class Step:
    op_class: str
    latency: int
    ports: Ports
    interval: int = 0
    marks: frozenset[str] = frozenset()
    repeats: int = 1

    def __str__(self) -> str:
        words = [self.op_class, str(self.latency)] + [f"/{self.interval}"] * bool(self.interval)
        words += ["p" + "".join(DIGITS[port] for port in sorted(self.ports))] * bool(self.ports)
        words += [mark for mark in MARKS if mark in self.marks]
        return " ".join(words + [f"x{self.repeats}"] * (self.repeats > 1))


@dataclass(frozen=True)
class Figures:
    """What llvm-mca says of a form, less its loads and stores."""

    uops: int
    latency: int
    ports: list[Ports]  # One for each cycle that it takes of some port.
    divider: int


def output(*command: object, text: str | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, input=text, check=True, capture_output=True, text=True).stdout


def list_forms(build: Path) -> dict[str, Form]:
    rows = map(str.split, output(build / "bench/list_forms").splitlines())
    return {row[1]: Form(row[0], row[1], row[2], tuple(row[3:])) for row in rows}


def disassemble(forms: list[Form]) -> dict[str, str]:
    """By name. Each encoding is a group of its own, so that one that LLVM refuses harms no other."""
    groups = [" ".join(f"0x{byte:02x}" for byte in bytes.fromhex(form.code)) for form in forms]
    with tempfile.NamedTemporaryFile("w") as file:
        file.write("".join(f"[{group}]\n[0x0f 0x0b]\n" for group in groups))
        file.flush()
        done = subprocess.run(
            [f"llvm-mc-{LLVM}", "--disassemble", file.name], capture_output=True, text=True
        )
    parts = re.sub("#.*", "", done.stdout).split("\tud2\n")[:-1]
    texts = {form.name: part.strip() for form, part in zip(forms, parts, strict=True)}
    return {
        name: " ".join(text.split()) for name, text in texts.items() if text and "\n" not in text
    }


def port_set(core: Core, word: str) -> Ports:
    kind, digits = re.findall("(p|alu|agu|fp)([0-9ab]+)$", word)[0]
    return frozenset(core.ports[kind][digit] for digit in digits)


def vendor_name(units: frozenset[str]) -> str | None:
    """Of a group of llvm-mca's units, unless it is for memory or counts other groups again."""
    names = []
    for unit in units:
        if found := re.search(r"Port(\d+)$", unit):
            names.append(("p", f"{int(found[1]):x}"))
        elif found := re.search(r"(ALU|FP)(\d+|St)$", unit):
            names.append((found[1].lower(), found[2].replace("St", "5")))
        else:
            return None
    kinds, digits = {kind for kind, _ in names}, "".join(sorted(digit for _, digit in names))
    is_memory = kinds == {"p"} and bool(set(digits) & set("234789a"))
    return None if is_memory or len(digits) > 5 else kinds.pop() + digits


def read_ports(
    core: Core, groups: dict[str, frozenset[str]], listed: str
) -> tuple[list[Ports], int]:
    """llvm-mca lists a cycle again under every larger group, so the smaller ones are taken away."""
    cycles = {name: int(count or 1) for name, count in re.findall(r"(\w+)(?:\[(\d+)\])?", listed)}
    own: dict[frozenset[str], int] = {}
    for name in sorted(cycles, key=lambda name: len(groups[name])):
        units = groups[name]
        own[units] = own.get(
            units, cycles[name] - sum(n for less, n in own.items() if less < units)
        )
    ports = []
    for units, count in own.items():
        if word := vendor_name(units):
            ports += [port_set(core, core.regrouped.get(word, word))] * count
    return ports, max((count for name, count in cycles.items() if "Divider" in name), default=0)


def ask_mca(core: Core, texts: dict[str, str]) -> dict[str, Figures]:
    command = [f"llvm-mca-{LLVM}", f"-mcpu={core.cpu}", "-instruction-tables=full"]
    command += ["-resource-pressure=false", "-skip-unsupported-instructions=any"]
    report = output(*command, text="\n".join(texts.values()) + "\n")
    groups = {
        name: frozenset(members.replace(",", " ").split() or [name])
        for name, members in re.findall(r"^\[\d+\] +- (\w+):\d+ *(.*)$", report, re.M)
    }
    by_text = {}
    row = r"^ (\d+) +(\d+) +[\d.]+ +([*U ]*?) (\d+) +(?:([A-Z][a-zA-Z]+\d?[A-Z]\S*) +)??\w+ +([a-z{].*)$"
    for uops, latency, effects, _, listed, text in re.findall(row, report, re.M):
        ports, divider = read_ports(core, groups, listed)
        is_intel = "p" in core.ports
        count = len(ports) if is_intel and "*" in effects else int(uops)
        by_text[" ".join(text.split())] = Figures(count, int(latency), ports, divider)
    return {name: by_text[text] for name, text in texts.items() if text in by_text}


class Table:
    def __init__(self, core: Core, build: Path, forms: dict[str, Form]) -> None:
        machine = json.loads(output(build / "longpole", "config", "--format", "json", core.name))
        latencies = machine["latency"] | {"load": machine["l1d"]["latency"]}
        self.core, self.forms = core, forms
        self.plain = {"nop": Step("nop", 0, frozenset())}
        for name, ports in machine["ports"].items():
            numbers = frozenset(map(int, re.findall(r"\d+", str(ports))))
            self.plain[name] = Step(
                name, latencies[name], numbers, machine["interval"].get(name, 0)
            )
        self.steps: dict[str, list[Step]] = {}

    def side_step(self, main: str, ports: Ports) -> Step:
        """Under a class that has those ports, if there is one, so that it needs no row of its own."""
        kin = [name for name in PLAIN_FORMS if bool(VECTOR.match(name)) == bool(VECTOR.match(main))]
        classes = [name for name in (main, *kin, *PLAIN_FORMS) if name not in DIVIDES]
        nearest = min(classes, key=lambda name: len(self.plain[name].ports ^ ports))
        return replace(self.plain[nearest], marks=frozenset({"side"}))

    def take_step(self, op_class: str, left: list[Ports]) -> Step:
        plain = self.plain[op_class]
        ports = min(left, key=lambda ports: len(ports ^ plain.ports))
        left.remove(ports)
        return replace(plain, ports=ports)

    def derive(self, form: Form, figures: Figures) -> list[Step]:
        """The main step has the latency. Only a transfer between register files is a step apart."""
        left = list(figures.ports)
        main = self.take_step(form.main, left)
        if form.main in DIVIDES:
            held = [ports for ports in left if ports == main.ports and not figures.divider]
            main = replace(
                main, interval=figures.divider or (1 + len(held) if held else main.interval)
            )
            left = [ports for ports in left if ports not in held]
        before, after = [], []
        if left and form.main != "transfer" and form.work[0] == "transfer":
            before = [self.take_step("transfer", left)]
            main = replace(main, marks=frozenset({"vector"}))
        elif left and form.main != "transfer" and form.work[-1] == "transfer":
            after = [self.take_step("transfer", left)]
        least = self.plain["vec_alu"].latency if VECTOR.match(form.main) else 1
        latency = figures.latency - sum(step.latency for step in before + after)
        chain = [*before, replace(main, latency=min(max(latency, least), MOST_LATENCY)), *after]
        return chain + self.fill_slots(form, min(figures.uops, MOST_OPS) - len(chain), left)

    def fill_slots(self, form: Form, slots: int, left: list[Ports]) -> list[Step]:
        """Zen 4 passes 512 bits through its ports in two halves, which share a slot."""
        slots = max(slots, 0)
        sides = [self.side_step(form.main, ports) for ports in left[:slots]]
        sides += [self.plain["nop"]] * (slots - len(sides))
        if self.core.name == "zen4" and "zmm" in form.name and len(left) > slots:
            half = self.side_step(form.main, left[-1])
            sides.insert(0, replace(half, marks=frozenset({"side", "joins"})))
        return [replace(step, repeats=sides.count(step)) for step in dict.fromkeys(sides)]

    def generate(self, figures: dict[str, Figures]) -> None:
        """llvm-mca's figures for a register are better kept than those for memory, which are used
        only to count the micro-ops of a form that has many."""
        for form in self.forms.values():
            # The bit that broadcasts from memory means something else with a register.
            is_twin = re.fullmatch(re.sub(r"_m\d+", "_[a-z0-9]+", form.name), form.twin)
            like = re.sub(r"(_.mm)_m\d+", r"\1\1", form.name)
            twin = self.forms.get(form.twin if is_twin else like, form)
            source = twin if twin.work == form.work and twin.name in figures else form
            found = figures.get(source.name)
            if not found or not found.ports or found.latency == UNKNOWN_LATENCY:
                continue
            if re.search(r"_m\d", source.name):
                if found.uops <= len(form.classes):
                    continue
                found = replace(found, latency=sum(self.plain[name].latency for name in form.work))
            self.steps[form.name] = self.derive(form, found)

    def amend(self, step: Step, words: list[str]) -> Step:
        for word in words:
            if word in MARKS:
                step = replace(step, marks=step.marks | {word})
            elif word.isdigit():
                step = replace(step, latency=int(word))
            elif word[0] in "/x":
                number = int(word[1:])
                step = (
                    replace(step, interval=number)
                    if word[0] == "/"
                    else replace(step, repeats=number)
                )
            else:
                step = replace(step, ports=port_set(self.core, word))
        return step

    def correct(self, name: str, form: Form | None, sign: str, text: str) -> None:
        main = form.main if form else "nop"
        if sign == "=":
            rows = [words.split() for words in text.split(",")]
            self.steps[name] = [
                self.amend(self.plain[main if row[0] == "_" else row[0]], row[1:]) for row in rows
            ]
            return
        steps = self.steps.setdefault(
            name, list(self.steps.get(form.name if form else name, [self.plain[main]]))
        )
        chain = [i for i, step in enumerate(steps) if "side" not in step.marks and step.ports]
        at = (
            0 if text == "apart" else ([i for i in chain if steps[i].op_class == main] or chain)[-1]
        )
        steps[at] = self.amend(steps[at], text.split())

    def apply_corrections(self, text: str) -> None:
        names: dict[str, Form | None] = dict(self.forms)
        variants: dict[str, Form | None] = {f"address_{shape}": None for shape in ADDRESSES}
        variants |= {f"access_{kind}": None for kind in ("r", "xmm", "ymm", "zmm")}
        for name, form in self.forms.items():
            endings = ADDRESSES if name.startswith("lea_") else ["high"] * name.endswith("_r8")
            endings = endings + ["same"] * bool(re.search(r"_(r\d+|.mm)_\1$", name))
            variants |= {f"{name}_{ending}": form for ending in endings}
        applies = False
        for line in re.sub("#.*", "", text).splitlines():
            if line.startswith("["):
                applies = self.core.name in line.strip("[] ").split()
            elif applies and line.strip():
                patterns, sign, change = re.split(r" ([=:]) ", line.strip(), maxsplit=1)
                wanted = re.compile("|".join(f"(?:{pattern})" for pattern in patterns.split()))
                whole = re.compile(rf"(?:{wanted.pattern})\d*(_.*)?")
                found = [pair for pair in names.items() if whole.fullmatch(pair[0])]
                found += [
                    pair
                    for pair in variants.items()
                    if wanted.fullmatch(pair[0]) and not (pair[1] and whole.fullmatch(pair[1].name))
                ]
                if not found:
                    sys.exit(f"no form of {self.core.name} matches this correction: {line}")
                for name, matched in found:
                    self.correct(name, matched, sign, change.strip())

    def check(self) -> None:
        for op_class, name in PLAIN_FORMS.items():
            steps = self.steps.get(name, [self.plain[op_class]])
            if replace(steps[0], marks=frozenset()) != self.plain[op_class]:
                sys.exit(
                    f"{self.core.name}.ini has `{self.plain[op_class]}`, but {name} is `{steps[0]}`"
                )

    def text(self) -> str:
        lines = defaultdict(list)
        for name, steps in self.steps.items():
            form = self.forms.get(name)
            is_one_step = form and len(form.work) == 1 and form.main + "+" not in form.classes
            if not (form and is_one_step and steps == [self.plain[form.main]]):
                mnemonic, _, operands = name.partition("_")
                lines[mnemonic, ", ".join(map(str, steps))].append(operands or "-")
        rows = set()
        for step in {step for steps in self.steps.values() for step in steps}:
            plain = self.plain[step.op_class]
            rows |= (
                {f"+ {Step(step.op_class, step.latency, frozenset())}"}
                if step.latency < plain.latency
                else set()
            )
            rows |= (
                {f"+ {Step(step.op_class, 0, step.ports)}"} if step.ports != plain.ports else set()
            )
        head = [
            f"# The instruction forms of {self.core.name}. Written by scripts/form_tables.py: do not edit."
        ]
        head += [
            f"# The figures are those of LLVM's llvm-mca {LLVM} (-mcpu={self.core.cpu}), as corrected by"
        ]
        head += ["# scripts/form_corrections.txt. docs/forms.md describes the lines."]
        head += [f"= {step}" for step in self.plain.values()] + sorted(rows)
        body = [
            f"{mnemonic} {' '.join(sorted(kinds))} = {steps}"
            for (mnemonic, steps), kinds in lines.items()
        ]
        return "\n".join(head + sorted(body)) + "\n"


def can_be_timed(form: Form) -> bool:
    drains = {"branch", "system", "atomic"} & set(form.work)
    return (
        bool(form.work)
        and form.work != ["nop"]
        and not drains
        and not LEFT_TO_CLASSES.match(form.name)
    )


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    build, folder = Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else SOURCE / "model/forms"
    forms = list_forms(build)
    texts = disassemble([form for form in forms.values() if can_be_timed(form)])
    corrections = (SOURCE / "scripts/form_corrections.txt").read_text()
    for core in CORES:
        own = {
            name: form
            for name, form in forms.items()
            if core.has_avx512 or not (form.code.startswith("62") or name.startswith("k"))
        }
        table = Table(core, build, own)
        table.generate(ask_mca(core, {name: texts[name] for name in own if name in texts}))
        table.apply_corrections(corrections)
        table.check()
        (folder / f"{core.name}.txt").write_text(table.text())


if __name__ == "__main__":
    main()
