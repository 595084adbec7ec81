"""The commands that the docs show succeed: every `sh` block, and each line after a `$` prompt.

A page's commands run in order, in a folder of their own that holds the files of files.sh.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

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
    r"--thread \d": "needs megabytes of input before xz starts a second thread",
    r"^examples/case_studies/run": "tests/examples runs it, at a small size",
    r"^dot ": "needs Graphviz",
    r"^export PATH=": "would bypass small_longpole.py",
}


def shown_lines(page: Path) -> list[str]:
    lines: list[str] = []
    for language, block in re.findall(r"^```(\S*)\n(.*?)^```", page.read_text(), re.S | re.M):
        block = block.replace("\\\n", "")
        prompted = re.findall(r"^\$ (.*)", block, re.M)
        lines += prompted or (block.splitlines() if language == "sh" else [])
    # `set -e` does not see the left side of && fail.
    return [part for line in lines for part in line.split(" && ")]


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

    def test_each_page(self) -> None:
        files = self.scratch / "files"
        files.mkdir()
        self.run_lines([shlex.join(map(str, [HERE / "files.sh", ROOT, BUILD]))], files)
        for page in sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")]):
            if lines := shown_lines(page):
                with self.subTest(page=str(page.relative_to(ROOT))):
                    folder = shutil.copytree(files, self.scratch / "page", symlinks=True)
                    try:
                        self.run_lines([as_tested(line) for line in lines], folder)
                    finally:
                        shutil.rmtree(folder)

    def test_the_examples_of_help_use_options_that_exist(self) -> None:
        manual = subprocess.check_output([BUILD / "longpole", "help", "--man"], text=True)
        plain = manual.replace("\\&", "").replace("\\-", "-").replace("\\(aq", "'")
        blocks = "\n".join(re.findall(r"^\.EX\n(.*?)^\.EE", plain, re.S | re.M))
        examples = re.findall(r"^longpole [^|\n]*", blocks, re.M)
        self.assertGreater(len(examples), 40)
        self.run_lines(["export ONLY_PARSE=1", *examples], self.scratch)


if __name__ == "__main__":
    unittest.main()
