"""The manual quotes files that the tests build, names headers that exist, and has no broken link."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]
QUOTE = re.compile(r"<!-- from (\S+) -->\n```\w+\n(.*?)```", re.DOTALL)
CODE_PAGES = "".join((DOCS / page).read_text("utf-8") for page in ["integration.md", "plugins.md"])


def without_indents(text: str) -> str:
    return "\n".join(line.strip() for line in text.splitlines())


def prose_of(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    """GitHub's rule: a heading in lower case, without punctuation, and with hyphens for spaces."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative link or image."""
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


class Manual(unittest.TestCase):
    def test_every_quote_matches_its_file(self) -> None:
        for page in PAGES:
            for path, quote in QUOTE.findall(page.read_text("utf-8")):
                self.assertIn(without_indents(quote), without_indents((ROOT / path).read_text()), path)

    def test_code_for_users_to_copy_is_quoted(self) -> None:
        blocks = re.findall(r"```(?:cpp|cmake|verilog|yaml)\n", CODE_PAGES)
        self.assertTrue(blocks)
        self.assertEqual(len(QUOTE.findall(CODE_PAGES)), len(blocks))

    def test_examples_include_only_public_headers(self) -> None:
        public = set(re.findall(r"`((?:hw|models)/\S+\.hpp)`", CODE_PAGES))
        for header in public:
            self.assertTrue((ROOT / header).is_file(), header)
        for source in ROOT.glob("examples/*/*.[ch]pp"):
            included = set(re.findall(r'#include ["<]flitwave/(\S+)[">]', source.read_text()))
            self.assertEqual(included - public, set(), source)

    def test_every_link_resolves(self) -> None:
        broken = [f"{page.name}: {target}#{anchor}" for page in PAGES for target, anchor in links_of(page)
                  if not target.exists() or (anchor and anchor not in anchors_of(target))]
        self.assertEqual(broken, [])

    def test_every_image_is_used(self) -> None:
        linked = {target for page in PAGES for target, _ in links_of(page)}
        self.assertEqual(set((DOCS / "images").iterdir()) - linked, set())

    def test_the_index_lists_every_page(self) -> None:
        index = DOCS / "README.md"
        self.assertEqual(set(DOCS.glob("*.md")) - {target for target, _ in links_of(index)}, {index})


if __name__ == "__main__":
    unittest.main()
