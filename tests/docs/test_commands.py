"""The commands that the docs show succeed: every `sh` block, and each line after a `$` prompt.

The output that follows a prompt is held to the command's own, by shown_output.py.
A page's commands run in order, in a folder of their own that holds the files of files.sh.
"""

import functools
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

import shown_output

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["LONGPOLE_BUILD"])

# Lines that cannot run here. Where one calls Longpole, its options are still parsed.
NOT_RUN = {
    r"^(git clone|cd longpole|scripts/|bench/run|cmake -S \. |cmake --build build( |$))": (
        "builds or tests the project"
    ),
    r"^(sudo|micromamba|cpack) |\| man ": "installs something, or needs what is not installed",
    r"--pid \d": "needs a process of the reader's",
    r"--executor slurm": "needs Slurm, which tests/engine/campaign starts",
    r"DUCKDB|--to parquet": "needs DuckDB",
    r"cbp2025": "needs the championship's sources",
    r"^scons |bin/champsim |build-module |spp_dev": "needs gem5's or ChampSim's sources",
    r"--thread \d": "needs megabytes of input before xz starts a second thread",
    r"^examples/case_studies/run": "tests/examples runs it, at a small size",
    r"^dot ": "needs Graphviz",
    r"^export PATH=": "would bypass small_longpole.py",
}


class Shown(NamedTuple):
    line: str
    output: list[str]


def shown_commands(page: Path) -> list[Shown]:
    commands: list[Shown] = []
    for language, block in re.findall(r"^```(\S*)\n(.*?)^```", page.read_text(), re.S | re.M):
        block = block.replace("\\\n", "")
        prompted = [part.splitlines() for part in re.split(r"^\$ ", block, flags=re.M)[1:]]
        plain = [[line] for line in block.splitlines() if language == "sh"]
        for line, *output in prompted or plain:
            # `set -e` does not see the left side of && fail.
            *first, last = line.split(" && ")
            commands += [*(Shown(part, []) for part in first), Shown(last, output)]
    return commands


@functools.cache
def messages() -> str:
    """Its constants alone: under ASan and with debug information, the whole file is vast."""
    section = ["readelf", "--string-dump=.rodata", str(BUILD / "longpole")]
    return subprocess.check_output(section).decode(errors="replace")


@functools.cache
def vocabulary(page: Path) -> str:
    """All the words that a command could print."""
    examples = [path.read_text() for path in ROOT.glob("examples/*.*") if path.is_file()]
    typed = [command.line for command in shown_commands(page)]
    return "\n".join([messages(), *examples, *typed])


@functools.cache
def has_the_manuals_compiler() -> bool:
    example = (BUILD / "examples/sort").read_bytes()
    return platform.machine() == "x86_64" and b"GNU C17 12." in example


def as_tested(line: str) -> str:
    line = re.sub(r"(\./)?build/longpole ", "longpole ", line)
    if not any(re.search(pattern, line) for pattern in NOT_RUN):
        return line
    call = re.match(r"(\w+=\S+ )*longpole [^|]*", line)
    return f"ONLY_PARSE=1 {call[0]}" if call else ""


class Commands(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        small = [sys.executable, "-S", str(HERE / "small_longpole.py"), str(BUILD / "longpole")]
        stand_in = self.scratch / "longpole"
        stand_in.write_text(f'#!/bin/sh\nexec {shlex.join(small)} "$@"\n')
        stand_in.chmod(0o755)

    def run_lines(self, lines: list[str], folder: Path) -> None:
        environment = os.environ | {
            "LC_ALL": "C.UTF-8",
            "HOME": str(folder),
            "PATH": f"{self.scratch}:{folder}:{os.environ['PATH']}",
            "CXXFLAGS": os.environ["LONGPOLE_CLIENT_FLAGS"],
        }
        script = "\n".join(["set -exo pipefail", *lines])
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=folder,
            env=environment,
            input=b".tables\n",  # For the prompt of sql.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        if "perf_event_paranoid" in (said := done.stderr.decode(errors="replace")):
            self.skipTest("this kernel refuses to sample")
        self.assertEqual(done.returncode, 0, "\n" + said[-1500:])

    def check_page(self, page: Path, commands: list[Shown], folder: Path) -> None:
        lines = [
            f"(set +x; {as_tested(line)}) &>{self.scratch}/{index}.out"
            if output
            else as_tested(line)
            for index, (line, output) in enumerate(commands)
        ]
        self.run_lines(lines, folder)
        whole: set[str] = set()  # The recordings that were made whole and repeatably.
        for index, (line, output) in enumerate(commands):
            recordings = set(re.findall(r"\S+\.mfir", line))
            is_whole = "--repeatable" in line or bool(recordings and recordings <= whole)
            if "--repeatable" in line:
                whole |= recordings
            if output:
                printed = (self.scratch / f"{index}.out").read_text(errors="replace")
                has_figures = is_whole and has_the_manuals_compiler()
                faults = shown_output.faults(output, printed, vocabulary(page), has_figures)
                with self.subTest(command=line):
                    self.assertFalse(faults, "\n".join(["not printed:", *faults, "in:", printed]))

    def test_each_page(self) -> None:
        files = self.scratch / "files"
        files.mkdir()
        self.run_lines([shlex.join(map(str, [HERE / "files.sh", ROOT, BUILD]))], files)
        for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]):
            if commands := shown_commands(page):
                with self.subTest(page=str(page.relative_to(ROOT))):
                    folder = shutil.copytree(files, self.scratch / "page", symlinks=True)
                    try:
                        self.check_page(page, commands, folder)
                    finally:
                        shutil.rmtree(folder)

    def test_a_page_that_is_out_of_date_is_caught(self) -> None:
        printed = "sort on zen4: IPC 1.20\n\nWhat if   gain\nwider    +2.5%\n"
        same = ["sort on zen4: IPC 1.21", "What if  gain", "wider  +2.9%", "..."]
        for is_whole in False, True:
            self.assertEqual(shown_output.faults(same, printed, "", is_whole), [])
            for stale in ["sort on zen3: IPC 1.20", "What if  speedup", "narrower  +2.5%"]:
                self.assertEqual(shown_output.faults([stale], printed, "", is_whole), [stale])
        self.assertTrue(shown_output.faults(["wider  +9.0%"], printed, "", is_whole=True))

    def test_the_examples_of_help_use_options_that_exist(self) -> None:
        manual = subprocess.check_output([BUILD / "longpole", "help", "--man"], text=True)
        plain = manual.replace("\\&", "").replace("\\-", "-").replace("\\(aq", "'")
        blocks = "\n".join(re.findall(r"^\.EX\n(.*?)^\.EE", plain, re.S | re.M))
        examples = re.findall(r"^longpole [^|\n]*", blocks, re.M)
        self.assertGreater(len(examples), 40)
        self.run_lines(["export ONLY_PARSE=1", *examples], self.scratch)


if __name__ == "__main__":
    unittest.main()
