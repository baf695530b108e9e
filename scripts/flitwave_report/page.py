"""A page of HTML that needs no other file and runs no script. Every text given to it is escaped."""
import base64
import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .stored import Record, as_text, flatten

LONGEST_SETTING = 200
LONGEST_UNBROKEN = 16  # a cell this short, such as a number or an interval, stays on one line
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem;
       margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.2rem; border-bottom: 1px solid #ccc }
figure { margin: 1.2rem 0; break-inside: avoid }
img { max-width: 100% }
pre { background: #f3f3f3; padding: .7rem; white-space: pre-wrap }
.table { margin: 1rem 0 }
@media (max-width: 62rem) { .table { overflow-x: auto } }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { text-align: left; vertical-align: top; padding: .25rem .7rem; border-bottom: 1px solid #ddd }
td.short { white-space: nowrap }
th { vertical-align: bottom; border-color: #777 }
.verdict { font-size: 1.3rem; background: #f3f3f3; border-left: .3rem solid #0072b2; padding: .8rem 1rem }
summary { cursor: pointer; margin-top: 1rem }
"""


@dataclass(frozen=True)
class Plot:
    name: str
    description: str
    svg: bytes


def element(tag: str, value: object) -> str:
    return f"<{tag}>{html.escape(as_text(value))}</{tag}>"


def data_cell(value: object) -> str:
    cell = element("td", value)
    return cell.replace("<td>", '<td class="short">') if len(as_text(value)) <= LONGEST_UNBROKEN else cell


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self.plots: list[Plot] = []
        self.parts = [element("h1", title)]

    def add(self, tag: str, text: str) -> None:
        self.parts.append(element(tag, text))

    def add_verdict(self, text: str) -> None:
        self.parts.append(f'<div class="verdict">{element("strong", text)}</div>')

    def add_table(self, header: Sequence[str], rows: Iterable[Sequence[object]], folded: str = "") -> None:
        """With `folded`, the table is hidden behind those words until they are clicked."""
        lines = ["".join(element("th", cell) for cell in header)] if header else []
        lines += ["".join(map(data_cell, row)) for row in rows]
        table = '<div class="table"><table>\n' + "".join(f"<tr>{line}</tr>\n" for line in lines)
        table += "</table></div>"
        self.parts.append(f"<details>{element('summary', folded)}{table}</details>" if folded else table)

    def add_section(self, heading: str, text: str, plots: Sequence[Plot] = ()) -> None:
        self.add("h2", heading)
        self.add("p", text)
        self.plots += plots
        for plot in plots:
            self.parts.append(f'<figure><img alt="{html.escape(as_text(plot.description))}" src="data:'
                              f'image/svg+xml;base64,{base64.b64encode(plot.svg).decode()}"></figure>')

    def add_scenario(self, scenario: Record, folded: str) -> None:
        self.add_table(["Key", "Value"], flatten(scenario).items(), folded)

    def add_settings(self, designs: Sequence[str], settings: dict[str, list[object]]) -> None:
        """A column for each design. A long list, as of packets, would bury the rest."""
        def cell(value: object) -> str:
            text = "–" if value is None else as_text(value)
            return text if len(text) <= LONGEST_SETTING else text[:LONGEST_SETTING] + "…"

        self.add_table(["Setting", *designs], ([key, *map(cell, values)] for key, values in settings.items()))

    def html(self) -> str:
        return "\n".join([
            "<!DOCTYPE html>", '<html lang="en">', "<head>", '<meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            element("title", self.title), f"<style>{STYLE}</style>", "</head>",
            "<body>", *self.parts, "</body>", "</html>", ""])
