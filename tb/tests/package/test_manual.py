"""The pages on integration and plug-ins quote files that the tests build, and name headers that exist."""
import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
MANUAL = "".join((ROOT / "docs" / page).read_text() for page in ["integration.md", "plugins.md"])


def without_indents(text):
    return "\n".join(line.strip() for line in text.splitlines())


class Manual(unittest.TestCase):
    def test_every_code_block_is_a_quote_that_matches(self):
        quotes = re.findall(r"<!-- from (\S+) -->\n```\w+\n(.*?)```", MANUAL, re.DOTALL)
        self.assertEqual(len(quotes), len(re.findall(r"```(?:cpp|cmake|verilog|yaml)\n", MANUAL)))
        self.assertTrue(quotes)
        for path, quote in quotes:
            self.assertIn(without_indents(quote), without_indents((ROOT / path).read_text()), path)

    def test_examples_include_only_public_headers(self):
        public = set(re.findall(r"`((?:hw|models)/\S+\.hpp)`", MANUAL))
        for header in public:
            self.assertTrue((ROOT / header).is_file(), header)
        for source in ROOT.glob("examples/*/*.[ch]pp"):
            included = set(re.findall(r'#include ["<]flitwave/(\S+)[">]', source.read_text()))
            self.assertEqual(included - public, set(), source)


if __name__ == "__main__":
    unittest.main()
