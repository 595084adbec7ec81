"""The picture in graph.md is the one that the page's commands draw today.

To renew it, run them in docs/, and keep graph.dot and graph.svg.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

DOCS = Path(__file__).resolve().parents[2] / "docs"
BUILD = Path(os.environ["LONGPOLE_BUILD"])
SVG = "{http://www.w3.org/2000/svg}"

# A vertex's number or an edge's ends, its label, and its colour if it is an edge.
Mark = tuple[str, str, str]


def marks_in_dot(path: Path) -> list[Mark]:
    """Only what is drawn, since the rest of the text varies with igraph's release."""
    marks = []
    for name, body in re.findall(r"^ *(\d[\d >-]*) \[\n(.*?)^ *\];", path.read_text(), re.S | re.M):
        fields = dict(re.findall(r'(\w+)="?([^"\n]*)', body))
        marks.append((name.replace(" ", ""), fields["label"], fields.get("color", "")))
    return sorted(marks)


def marks_in_svg(path: Path) -> list[Mark]:
    return sorted(
        (
            group.findtext(f"{SVG}title", ""),
            group.findtext(f"{SVG}text", ""),
            "".join(line.attrib["stroke"] for line in group.findall(f"{SVG}path")),
        )
        for group in ElementTree.parse(path).iter(f"{SVG}g")
        if group.get("class") in ("node", "edge")
    )


class Picture(unittest.TestCase):
    def test_its_source_is_what_longpole_exports(self) -> None:
        block = re.findall(r"^```sh\n(.*?)^dot ", (DOCS / "graph.md").read_text(), re.S | re.M)[0]
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}"}
        subprocess.run(["bash", "-ec", block], cwd=folder, env=environment, check=True)
        self.assertEqual(marks_in_dot(folder / "graph.dot"), marks_in_dot(DOCS / "graph.dot"))

    def test_it_was_drawn_from_that_source(self) -> None:
        self.assertEqual(marks_in_svg(DOCS / "graph.svg"), marks_in_dot(DOCS / "graph.dot"))

    def test_its_red_edges_sum_to_the_cycles_that_the_page_gives(self) -> None:
        red = [label for _, label, colour in marks_in_svg(DOCS / "graph.svg") if colour == "red"]
        cycles = sum(int(label.split()[1]) for label in red)
        self.assertIn(f"Its {cycles} cycles", (DOCS / "graph.md").read_text())


if __name__ == "__main__":
    unittest.main()
