"""Stands in for `longpole` while the docs' commands run, and cuts their regions down.

small_longpole.py LONGPOLE COMMAND [ARG...]
"""

import os
import shlex
import subprocess
import sys

MOST = {"--skip": 1000, "--warmup": 1000, "--count": 8000, "--interval": 1000}
UNITS = {"k": 10**3, "M": 10**6, "G": 10**9}
# What makes a command quick, when it is not among its options already.
ADDED = {
    "calibrate": ["--largest", "1MiB"],
    "explore": ["--points", "24"],
    "sample": ["--interval", "1000"],
}


def number(text: str) -> float:
    return float(text[:-1]) * UNITS[text[-1]] if text[-1] in UNITS else int(text)


def cut_down(command: str, options: list[str], has_program: bool) -> list[str]:
    if "--repeatable" in options and "--count" in options:
        return options  # The page's figures are checked.
    cut = [
        str(MOST[before]) if before in MOST and number(word) > MOST[before] else word
        for before, word in zip(["", *options], options)
    ]
    if has_program and command != "profile" and not {"--count", "--sample"} & set(options):
        cut += ["--count", str(MOST["--count"]), "--stop"]
    if command in ADDED and ADDED[command][0] not in options:
        cut += ADDED[command]
    return cut


def main(longpole: str, command: str, *words: str) -> None:
    end = words.index("--") if "--" in words else len(words)
    options, program = list(words[:end]), words[end:]
    if "ONLY_PARSE" in os.environ:
        os.execv(longpole, [longpole, command, *options, "--help"])
    line = [longpole, command, *cut_down(command, options, bool(program)), *program]
    if command == "view":
        # It gets a terminal, and the key that quits.
        terminal = ["env", "TERM=xterm", "script", "-qec", shlex.join(line), "/dev/null"]
        sys.exit(subprocess.run(terminal, input=b"q").returncode)
    os.execv(longpole, line)


if __name__ == "__main__":
    main(*sys.argv[1:])
