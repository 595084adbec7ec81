#!/usr/bin/env python3
"""Makes the README's picture: records an example, runs `longpole view` in tmux, and writes the
screen as SVG.

    scripts/viewer_picture.py build > docs/viewer.svg
"""

import html
import itertools
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

COLUMNS, LINES = 124, 40
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8, 17, 14
PAPER, INK = "#16181d", "#d8dee9"
REGION = ["--skip", "1M", "--warmup", "200k", "--count", "200k", "--stop"]
# Keys, and a text that the screen shows once they have had their effect.
STEPS = [
    (":pin fetch,commit\r:50%\r:search mispredicted rows=issue\r", " matches"),
    (":clear\rt+", "2:1"),
    ("7k7k14jzzw", "from here"),
]
BLOCKS = "▁▂▃▄▅▆▇█"
STROKES = {"─": 1, "━": 4}


@dataclass(frozen=True)
class Ink:
    fore: str = INK
    back: str | None = None
    bold: bool = False


def palette(number: int) -> str:
    """The viewer uses only the colour cube and the greys of xterm's 256 colours."""
    if number >= 232:
        levels = [8 + 10 * (number - 232)] * 3
    else:
        steps = [(number - 16) // size % 6 for size in (36, 6, 1)]
        levels = [55 + 40 * step if step else 0 for step in steps]
    return "#" + "".join(f"{level:02x}" for level in levels)


def restyle(ink: Ink, parameters: str) -> Ink:
    codes = iter(int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code in (38, 48):
            colour = palette([next(codes), next(codes)][1])
            ink = replace(ink, fore=colour) if code == 38 else replace(ink, back=colour)
        else:
            ink = {
                0: Ink(),
                1: replace(ink, bold=True),
                39: replace(ink, fore=INK),
                49: replace(ink, back=None),
            }.get(code, ink)
    return ink


def read_cells(screen: str) -> Iterator[list[tuple[str, Ink]]]:
    ink = Ink()
    for line in screen.splitlines():
        cells = []
        for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                cells.append((character, ink))
            else:
                ink = restyle(ink, parameters)
        yield cells


def rectangle(x: float, y: float, width: float, height: float, fill: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{fill}"/>'


def draw_run(text: str, ink: Ink, x: int, y: int) -> Iterator[str]:
    """Bars and lines become shapes, so that they join in any font."""
    width = len(text) * CELL_WIDTH
    if ink.back:
        yield rectangle(x, y + 1, width, CELL_HEIGHT - 2, ink.back)
    if text[0] in BLOCKS:
        height = round((BLOCKS.index(text[0]) + 1) * CELL_HEIGHT / 8)
        yield rectangle(x, y + CELL_HEIGHT - height, width, height, ink.fore)
    elif text[0] in STROKES:
        height = STROKES[text[0]]
        yield rectangle(x, y + (CELL_HEIGHT - height) // 2, width, height, ink.fore)
    elif text[0] == "│":
        yield rectangle(x + CELL_WIDTH // 2, y, 1, CELL_HEIGHT, ink.fore)
    elif text.strip():
        weight = ' font-weight="bold"' if ink.bold else ""
        yield (
            f'<text x="{x}" y="{y + 13}" textLength="{width}" fill="{ink.fore}"{weight}>'
            f"{html.escape(text)}</text>"
        )


def svg_of(screen: str) -> str:
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, LINES * CELL_HEIGHT + 2 * MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="13.3">',
        "<title>longpole view: a mispredicted branch on the critical path</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>',
    ]
    apart = {*BLOCKS, *STROKES, "│", " "}
    for line, cells in enumerate(read_cells(screen)):
        x = MARGIN
        shapes: list[str] = []
        for (_, ink), run in itertools.groupby(cells, lambda c: (c[0] * (c[0] in apart), c[1])):
            text = "".join(character for character, _ in run)
            shapes += draw_run(text, ink, x, MARGIN + line * CELL_HEIGHT)
            x += len(text) * CELL_WIDTH
        parts.append("".join(shapes))
    return "\n".join([*parts, "</svg>"])


def photograph(build: Path, folder: str) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    environment["LC_ALL"] = "C.UTF-8"

    def run(*words: object) -> str:
        command = [str(word) for word in words]
        return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")

    def tmux(*words: object) -> str:
        return run("tmux", "-u", "-f", "/dev/null", "-S", Path(folder) / "tmux", *words)

    def await_text(text: str) -> None:
        deadline = time.monotonic() + 60
        while text not in tmux("capture-pane", "-p"):
            if time.monotonic() > deadline:
                sys.exit(f"the screen never showed {text!r}")
            time.sleep(0.05)

    longpole = build / "longpole"
    program = build / "examples" / "search"
    run(longpole, "record", "--repeatable", *REGION, "-o", "search.mfir", "--", program)
    viewer = ["env", "TERM=screen-256color", longpole, "view", "search.mfir"]
    tmux("new-session", "-d", "-x", COLUMNS, "-y", LINES, *viewer)
    try:
        await_text("resources")
        for keys, text in STEPS:
            tmux("send-keys", "-l", "--", keys)
            await_text(text)
        return tmux("capture-pane", "-p", "-e", "-N")
    finally:
        tmux("kill-server")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        print(svg_of(photograph(Path(sys.argv[1]).resolve(), scratch)))
