"""What every plot shares: its look, its legend, and how it becomes an SVG. Only this imports matplotlib."""
import io
import textwrap
import warnings
from typing import Any

import matplotlib  # type: ignore
from matplotlib.figure import Figure  # type: ignore
from matplotlib.lines import Line2D  # type: ignore
from matplotlib.textpath import TextPath  # type: ignore
from matplotlib.ticker import FuncFormatter, MaxNLocator  # type: ignore

from .output import signature
from .page import Plot

# Okabe and Ito's colours for colour-blind readers, with a wine red for their yellow, which is faint on white.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#882255"]
MARKERS = "osDvPX*<"  # none points up, which means "above the axis"
QUESTION_MARK = TextPath((-2.5, -3.7), "?", size=10, prop="DejaVu Sans:bold")  # centred, as a marker
GREY = "#666666"
WIDTH_INCHES = 7.2
LEGEND_CHARACTERS = 90  # that fit in this width

STYLE = {
    "svg.fonttype": "none",  # text stays text, to be searched and edited
    "svg.hashsalt": "flitwave",  # the same ids every time
    "text.parse_math": False,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "path.simplify": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
}


def shortened(text: str, width: int) -> str:
    """At most three lines. The tables have the whole text."""
    lines = textwrap.wrap(text, width, break_on_hyphens=False)
    return "\n".join(lines if len(lines) <= 3 else [lines[0], lines[1] + "…", lines[-1]])


class Chart:
    def __init__(self, x_label: str, y_label: str, title: str = "", height: float = 3.5) -> None:
        matplotlib.rcdefaults()  # a user's matplotlibrc must not change the output
        matplotlib.rcParams.update(STYLE)
        self.figure = Figure(figsize=(WIDTH_INCHES, height))
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.axes.set(xlabel=x_label, ylabel=y_label, title=shortened(title, 70))
        self.axes.patch.set_gid("plot-area")
        self.description = f"{y_label} against {x_label}" if y_label else x_label
        self.description += f"; {title}" if title else ""
        self.height = height
        self.legend: dict[str, Any] = {}
        self.plain_numbers()

    def plain_numbers(self) -> None:
        for axis in (self.axes.xaxis, self.axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))

    def explain(self, label: str, **line_style: Any) -> None:
        """Adds to the legend a grey sample of a style that several series use."""
        self.legend[label] = Line2D([], [], color=GREY, **line_style)

    def name_mark(self, name: str, at: tuple[float, float], colour: str) -> None:
        self.axes.annotate(shortened(name, 24), at, xytext=(0, 6), textcoords="offset points", color=colour,
                           ha="center", fontsize="small")

    @staticmethod
    def whole_ticks(axis: Any) -> None:
        axis.set_major_locator(MaxNLocator(nbins="auto", integer=True, steps=[1, 2, 4, 5, 10], min_n_ticks=1))

    def place_legend(self) -> None:
        """Below the axes, where it covers no data."""
        labels = [shortened(label, LEGEND_CHARACTERS) for label in self.legend]
        columns = max(1, min(4, LEGEND_CHARACTERS // (max(map(len, labels)) + 7)))
        # matplotlib drops a label that starts with "_", so the words go in afterwards.
        legend = self.axes.legend(list(self.legend.values()), ["."] * len(labels), ncol=columns,
                                  loc="upper center", bbox_to_anchor=(0.5, -0.55 / self.height),
                                  frameon=False)
        for text, label in zip(legend.get_texts(), labels):
            text.set_text(label)
        legend.set_gid("legend")

    def finish(self, name: str) -> Plot:
        if self.legend:
            self.place_legend()
        svg = io.BytesIO()
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # the reader's fonts draw the text, not ours
            self.figure.savefig(svg, format="svg", bbox_inches="tight",
                                metadata={"Date": None, "Identifier": signature(name)})
        return Plot(name, self.description, svg.getvalue())
