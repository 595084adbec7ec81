"""Whatever the docs point to is there."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
OUR_FOLDERS = "base|bench|cli|cmake|configs|costs|engine|examples|graph|mfir|scenarios|scripts|sim|tests|tracer"


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def links(page: Path) -> list[str]:
    found = re.findall(r'\]\(([^)\s]+)\)|src="([^"]+)"', prose(page))
    return [link for link in map("".join, found) if "://" not in link]


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


class Links(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self) -> None:
        for page in PAGES:
            for link in links(page):
                with self.subTest(page=page.name, link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_every_path_and_benchmark_that_is_named_exists(self) -> None:
        for page in PAGES:
            paths = re.findall(rf"`((?:{OUR_FOLDERS})/[a-z0-9_./*-]*)[` ]", prose(page))
            benchmarks = re.findall(r"`bench/run ([a-z]\w*)", prose(page))
            for path in paths + [f"bench/bench_{name}.py" for name in benchmarks]:
                with self.subTest(page=page.name, path=path):
                    self.assertTrue(any(ROOT.glob(path)))

    def test_the_index_has_every_page(self) -> None:
        index = ROOT / "docs/README.md"
        pages = {page.name for page in ROOT.glob("docs/*.md")}
        self.assertEqual(pages - set(links(index)), {index.name})


if __name__ == "__main__":
    unittest.main()
