"""Reads a report back as its reader sees it: the page's text, and a plot's data by way of its axes' ticks."""
import base64
import re
import tempfile
import unittest
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[4]
SVG = "{http://www.w3.org/2000/svg}"


class ReportTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="flitwave <$a> '")))

    def assert_close(self, actual, expected):
        self.assertEqual(len(actual), len(expected), (actual, expected))
        for found, wanted in zip(actual, expected):
            if isinstance(wanted, tuple):
                self.assert_close(found, wanted)
            else:
                self.assertAlmostEqual(found, wanted, delta=1e-5 * max(1, abs(wanted)))


class Html(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.rows, self.text, self.in_cell = set(), [], [], "", False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.in_cell = tag in ("td", "th")
        if tag == "img":
            source = dict(attributes)["src"].removeprefix("data:image/svg+xml;base64,")
            self.images.append(base64.b64decode(source, validate=True))
        elif tag == "tr":
            self.rows.append([])
        elif self.in_cell:
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self.in_cell = False

    def handle_data(self, data):
        self.text += data
        if self.in_cell:
            self.rows[-1][-1] += data


class Svg:
    def __init__(self, path):
        self.root = ElementTree.parse(path).getroot()

    def group(self, name):
        return self.root.find(f".//{SVG}g[@id='{name}']")

    def texts(self, name="figure_1"):
        return [text.text for text in self.group(name).iter(f"{SVG}text")]

    def value(self, axis, position):
        ticks = [(float(tick.find(f".//{SVG}use").get(axis)), float(text.text.replace(",", "")))
                 for tick in self.root.iter(f"{SVG}g") if tick.get("id", "").startswith(f"{axis}tick")
                 for text in tick.iter(f"{SVG}text")]
        (first_at, first), (last_at, last) = ticks[0], ticks[-1]
        return first + (float(position) - first_at) * (last - first) / (last_at - first_at)

    def markers(self, name):
        return [(self.value("x", use.get("x")), self.value("y", use.get("y")))
                for use in self.group(name).iter(f"{SVG}use")]

    def outline(self, name, axis):
        """One coordinate of each corner of a line or shape."""
        group = self.group(name)
        use = group.find(f".//{SVG}use")
        shift = 0 if use is None else float(use.get(axis))
        numbers = re.findall(r"-?[\d.]+", group.find(f".//{SVG}path").get("d"))
        return [self.value(axis, float(number) + shift) for number in numbers["xy".index(axis)::2]]

    def fills(self, name):
        return [re.search(r"fill: ([^;]+)", path.get("style"))[1] for path in self.group(name)]
