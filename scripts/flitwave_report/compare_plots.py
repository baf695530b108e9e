"""The pictures of a comparison."""
from .figure import COLOURS, GREY, MARKERS, Chart, shortened
from .page import Plot
from .stored import Record, as_text, percent, sentence_case

ROW_INCHES = 0.4
FINDING_COLOURS = {"better": COLOURS[2], "worse": COLOURS[1], "higher": COLOURS[0], "lower": COLOURS[0]}


def relative_change(metric: Record) -> tuple[float, float] | None:
    """The change and its interval's half-width, as shares of the first design's figure, unless that is 0."""
    if metric["difference"] is None or not metric["a"]:
        return None
    return metric["difference"] / metric["a"], metric["ci95"] / metric["a"]


def change_plot(metrics: list[Record], a: str, b: str) -> Plot:
    """A row for each metric, with its finding in words too, so that nothing rests on colour."""
    chart = Chart(shortened(f"Change from {a} to {b} (%)", 80), "", height=ROW_INCHES * (len(metrics) + 0.5))
    axes = chart.axes
    reach = 0.0
    for row, metric in enumerate(metrics):
        colour, words = FINDING_COLOURS.get(metric["finding"], GREY), as_text(metric["finding"])
        if found := relative_change(metric):
            change, half = (100 * share for share in found)
            axes.plot([change - half, change + half], [row, row], color=colour, linewidth=2.5,
                      gid=f"interval-{row}")
            axes.plot(change, row, marker="o", color=colour, markersize=6, gid=f"change-{row}",
                      markerfacecolor=colour if metric["differs"] else "white")
            reach = max(reach, abs(change) + half)
            words = f"{percent(found[0], '+')}, {words}" if metric["differs"] else words
        axes.text(1.01, row, shortened(words, 36), va="center", color=colour,
                  transform=axes.get_yaxis_transform())
    axes.axvline(0, color="black", linewidth=0.8, zorder=1)
    axes.set_yticks(range(len(metrics)), [shortened(sentence_case(each["title"]), 32) for each in metrics])
    edge = max(1.1 * reach, 1)  # so that a change of a fraction of a percent does not fill the picture
    axes.set(xlim=(-edge, edge), ylim=(len(metrics) - 0.4, -0.6))
    axes.grid(axis="x")
    return chart.finish("change")


def seed_plot(metric: Record, seeds: list[int], a: str, b: str) -> Plot:
    """Seeds are drawn by their place, as a float cannot tell large ones apart."""
    chart = Chart(f"Run, from seed {seeds[0]} on", f"{sentence_case(metric['title'])} ({metric['unit']})",
                  height=2.8)
    for index, (side, name) in enumerate((("a", a), ("b", b))):
        marks = [(run, value) for run, value in enumerate(metric["by_seed"][side], 1) if value is not None]
        chart.legend[name], = chart.axes.plot(*zip(*marks), linestyle="", marker=MARKERS[index],
                                              color=COLOURS[index], markersize=7 + 3 * index,
                                              fillstyle=("full", "none")[index], gid=f"series-{index}")
    chart.axes.set_ylim(0, 1.1 * chart.axes.dataLim.y1 or 1)
    chart.whole_ticks(chart.axes.xaxis)
    chart.axes.grid(axis="y")
    return chart.finish("seeds")
