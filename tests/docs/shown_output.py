"""Compares the output that a page shows with what its command printed.

A command whose region was cut down has other figures and other rows. It must still print the title
and every table's heading, and all other words must be ones that Longpole or its examples can print.
A whole and repeatable command must print every line, with nearly the same figures.
"""

import re

# Hexadecimal is matched whole, so that its letters are not taken for words.
NUMBER = r"\+?0x[0-9a-f]+|\b[0-9a-f]{16}\b|[+-]?(?<!\w)\d[\d,]*(?:\.\d+)?[kMG]?"
PICTURE = r"[▁-▏]+"
UNITS = {"k": 1e3, "M": 1e6, "G": 1e9}
# Another release of the compiler or of the C library moves a figure by about this much.
SHARE, POINTS = 0.05, 1.0


def shape(line: str) -> str:
    """Without its figures, bars and alignment."""
    return " ".join(re.sub(NUMBER, "#", re.sub(PICTURE, "", line)).split())


def figures(line: str) -> list[tuple[float, float]]:
    """Each with how far it may be off. Addresses and the numbers of flows are left out."""
    found = []
    for text, percent in re.findall(f"({NUMBER})(%?)", re.sub(r"0x\w+|--flow \d+", "", line)):
        digits = text.rstrip("kMG").replace(",", "")
        value = float(digits) * UNITS.get(text[-1], 1)
        found.append((value, max(SHARE * abs(value), POINTS if percent else 0)))
    return found


def is_near(shown: str, printed: str) -> bool:
    return shape(shown) == shape(printed) and all(
        abs(value - other) <= slack
        for (value, slack), (other, _) in zip(figures(shown), figures(printed))
    )


def columns(heading: str) -> list[str]:
    """Less what a short region may lack: source lines, intervals, and a cheaper machine that ties."""
    # Without lines a table has addresses, and so those of objdump too.
    words = shape(heading).replace("Address", "Line").replace("objdump", "").split()
    return [word for word in words if word not in ("cheapest", "+/-")]


def is_heading(line: str) -> bool:
    """Of a table: it has columns, and no figure but the numbers of some."""
    return len(re.split(r" {2,}", line.strip())) > 1 and not re.search(r"\d[.,%]|\w +\d+$", line)


def phrases(line: str) -> list[str]:
    """What lies between its figures, columns and punctuation. An instruction is the compiler's."""
    line = re.sub(r"(  |: )[a-z]+ (0x\w+|\[?[re]\w\w\b.*)", "", line)
    parts = re.split(rf"{NUMBER}|{PICTURE}| {{2,}}|[:;,=()\[\]+%]|\.(?: |$)", line)
    return [part.strip() for part in parts if re.search(r"[a-zA-Z]{2}", part)]


def is_made_of(phrase: str, vocabulary: str) -> bool:
    """A message may have names within it, so a phrase may come in up to four pieces."""
    words, pieces = phrase.split(), 0
    while words and pieces < 4:
        length = next((n for n in range(len(words), 0, -1) if " ".join(words[:n]) in vocabulary), 0)
        words, pieces = words[length:], pieces + 1
    return not words


def faults(shown: list[str], printed: str, vocabulary: str, is_whole: bool) -> list[str]:
    lines = [line for line in shown if line.strip() and line != "..."]
    actual = printed.splitlines()
    if is_whole:
        return [line for line in lines if not any(is_near(line, other) for other in actual)]
    shapes = {shape(line) for line in actual}
    known = printed + vocabulary
    return [
        line
        for line in lines
        if shape(line) not in shapes
        and (
            columns(line) not in map(columns, actual)
            if is_heading(line)
            else re.search(r": IPC \d|, IPC \d", line)
            or not all(is_made_of(phrase, known) for phrase in phrases(line))
        )
    ]
