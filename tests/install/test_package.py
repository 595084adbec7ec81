"""The Debian package, unpacked outside the checkout. CPack fills it by the rules of install."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["LONGPOLE_BUILD"])
SCRATCH = tempfile.TemporaryDirectory()
PREFIX = Path(SCRATCH.name) / "usr"
LONGPOLE = PREFIX / "bin/longpole"


def output(*words: str | Path) -> str:
    return subprocess.check_output(words, cwd=SCRATCH.name, text=True)


def installed(name: str) -> Path:
    return next(PREFIX.rglob(name))


def command_names() -> list[str]:
    return re.findall(r"^COMMAND\((\w+),", (ROOT / "cli/commands.def").read_text(), re.M)


def key_names() -> list[str]:
    return [row["key"] for row in json.loads(output(LONGPOLE, "config", "--keys", "--format=json"))]


def completions(line: str) -> list[str]:
    script = 'source "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _longpole; echo "${COMPREPLY[@]}"'
    completion = PREFIX / "share/bash-completion/completions/longpole"
    return sorted(output("bash", "-c", script, completion, line).split())


class Package(unittest.TestCase):
    package: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.addClassCleanup(SCRATCH.cleanup)
        output("cpack", "--config", BUILD / "CPackConfig.cmake")
        cls.package = next(Path(SCRATCH.name).glob("longpole_*.deb"))
        output("dpkg-deb", "--extract", cls.package, ".")

    def test_it_depends_on_the_libraries_of_both_executables(self) -> None:
        depends = output("dpkg-deb", "--field", self.package, "Depends")
        for library in ["libgsl", "libigraph", "libinih", "libzydis", "libunicorn"]:
            self.assertIn(library, depends)
        self.assertNotIn("-dev", depends)

    def test_it_runs_the_main_job_natively_and_emulated(self) -> None:
        for compiler in ["cc", "riscv64-linux-gnu-gcc"]:
            output(compiler, "-O2", "-static", "-o", "sort", installed("sort.c"))
            region = ["--start-at", "partition", "--count", "5k", "--stop"]
            report = json.loads(output(LONGPOLE, "run", "--format=json", *region, "--", "./sort"))
            self.assertEqual(report["instructions"], 5000)
            self.assertEqual(report["functions"][0]["function"], "partition")

    def test_nothing_leads_back_to_the_build(self) -> None:
        for binary in [*PREFIX.glob("bin/*"), *PREFIX.rglob("lib*.so")]:
            self.assertNotIn(str(BUILD), output("objdump", "-p", binary))
        for description in [*PREFIX.rglob("*.pc"), *PREFIX.rglob("*.cmake")]:
            self.assertNotIn(str(ROOT) + "/", description.read_text())

    def test_each_library_exports_what_its_headers_declare_and_no_more(self) -> None:
        libraries = {
            "longpole": ["call.h", "whatif.h", "mfir.h"],
            "microtracer": ["microtracer.h"],
        }
        for library, headers in libraries.items():
            text = "".join(installed(header).read_text() for header in headers)
            declared = re.findall(r"^LP_API [^(;]*?(\w+)[(;]", text, re.M)
            symbols = output("nm", "-Dj", "--defined-only", installed(f"lib{library}.so")).split()
            exported = [name for name in symbols if not name.startswith("__odr_asan")]
            self.assertCountEqual(exported, declared)

    def test_each_header_stands_alone_in_c_and_in_cpp(self) -> None:
        headers = sorted(PREFIX.glob("include/longpole/*.h"))
        self.assertEqual([path.name for path in headers], sorted(os.listdir(ROOT / "include/longpole")))
        for language in ["c", "c++"]:
            output("cc", "-fsyntax-only", "-Wall", "-Werror", "-Iusr/include", "-x", language, *headers)

    def test_the_licence_and_the_manual_are_there(self) -> None:
        self.assertIn((ROOT / "LICENSE").read_text(), installed("copyright").read_text())
        self.assertTrue(installed("tutorial.md").is_file())

    def test_the_man_page_has_every_command_and_key(self) -> None:
        page = PREFIX / "share/man/man1/longpole.1"
        groff = ["groff", "-k", "-man", "-ww", "-Tascii", "-P-cbou", str(page)]
        shown = subprocess.run(groff, capture_output=True, text=True, check=True)
        self.assertEqual(shown.stderr, "")
        for name in [f"longpole {name} [OPTION...]" for name in command_names()] + key_names():
            self.assertIn(name, shown.stdout)

    def test_completion_offers_commands_options_keys_and_their_words(self) -> None:
        expected: dict[str, list[str]] = {
            "longpole ": command_names(),
            "longpole help wha": ["whatif"],
            "longpole run --st": ["--start-at", "--stop"],
            "longpole run -c sky": ["skylake"],
            "longpole run --format=": ["table", "json", "csv"],
            "longpole export --to pa": ["parquet"],
            "longpole sim --set core.ro": ["core.rob="],
            "longpole sim --set core.kind=": ["ooo", "inorder", "edge"],
            "longpole sim --set=edit=ideal_b": ["ideal_branch"],
            "longpole run -- gzip --": [],
            "longpole whatif ": [],
        }
        for line, words in expected.items():
            self.assertEqual(completions(line), sorted(words), line)
        offered = {word.rstrip("=") for word in completions("longpole run --set ")}
        self.assertLessEqual(set(key_names()), offered)


if __name__ == "__main__":
    unittest.main()
