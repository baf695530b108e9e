"""Plots with one mark for each configuration."""
from .curve_plots import axis_top
from .figure import COLOURS, MARKERS, Chart, shortened
from .metrics import BOUND_NAMES, SATURATION, Metric
from .page import Plot
from .stored import as_text, rounded
from .sweep import Group, Sweep

ROW_INCHES = 0.3
BOUND_MARK = {"linestyle": "", "marker": "|", "markersize": 15, "markeredgewidth": 2}


def bar_plot(sweep: Sweep, metric: Metric) -> Plot:
    """Bars lie flat, so that any number of long names can be read. Values stand in a column beside them."""
    rows = sweep.configurations
    labels = [shortened(", ".join(map(as_text, row.settings.values())), 40) or "the scenario" for row in rows]
    lines = max(label.count("\n") + 1 for label in labels)
    chart = Chart(metric.label(sweep.real), "", height=ROW_INCHES * (len(rows) + 0.5) * (1 + lines) / 2)
    axes = chart.axes
    bounds = {index: bound for index, row in enumerate(rows) if (bound := row.mean(metric.bound)) is not None}
    edge = max([axis_top(metric, [[row] for row in rows], False)] + [1.05 * each for each in bounds.values()])
    for index, row in enumerate(rows):
        axes.text(1.01, index, draw_bar(chart, metric, row, index), va="center",
                  transform=axes.get_yaxis_transform())
    if bounds:
        axes.plot(list(bounds.values()), list(bounds), color="black", gid="bounds", **BOUND_MARK)
        chart.explain(BOUND_NAMES[metric.bound], **BOUND_MARK)
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlim=(0, edge), ylim=(len(rows) - 0.4, -0.6))
    axes.set_title(shortened(", ".join(map(as_text, sweep.keys)), 70), loc="left", fontsize="medium")
    axes.grid(axis="x")
    return chart.finish(metric.name)


def draw_bar(chart: Chart, metric: Metric, row: Group, index: int) -> str:
    """Returns the words to put beside it."""
    found = row.estimate(metric.key)
    if found is None:
        return "no result"
    saturated = metric is not SATURATION and row.saturated()
    unsettled = metric is not SATURATION and row.unsettled()
    chart.axes.barh(index, found.mean, 0.62, color="white" if saturated or unsettled else COLOURS[5],
                    edgecolor=COLOURS[0], hatch="///" if unsettled else None, gid=f"bar-{index}")
    if found.low < found.high and not unsettled:
        chart.axes.plot([found.low, found.high], [index, index], color="black", linewidth=1.2)
    return rounded(found.mean) + (" (saturated)" if saturated else " (unsettled)" if unsettled else "")


def storage_plots(sweep: Sweep) -> list[Plot]:
    """Saturation against buffer bits. Keys that leave the storage alone choose the series."""
    def changes_storage(key: str) -> bool:
        others = sweep.whole.split([other for other in sweep.keys if other != key])
        return any(len(group.along("buffer_bits")) > 1 for group in others)

    sizing = [key for key in sweep.keys if changes_storage(key)]
    if not sizing:
        return []
    # Only one key runs along a curve, so that equal storage spent in different ways stays apart.
    panels = sweep.panels(len(COLOURS), sizing[-1])
    plots = []
    for number, (title, panel) in enumerate(panels, 1):
        chart = Chart("Buffer storage (bits)", SATURATION.label(sweep.real), title)
        for index, series in enumerate(panel):
            marks = sorted((bits, found.mean, found.low, found.high)
                           for row in series.split(sizing[-1:])
                           if (bits := row.mean("buffer_bits")) and (found := row.estimate(SATURATION.key)))
            xs, ys, lows, highs = ([mark[column] for mark in marks] for column in range(4))
            chart.axes.vlines(xs, lows, highs, color=COLOURS[index])
            chart.legend[series.label() or f"as {sizing[-1]} varies"], = chart.axes.plot(
                xs, ys, color=COLOURS[index], marker=MARKERS[index], gid=f"series-{index}")
        chart.axes.set_xlim(0, 1.05 * max(row.mean("buffer_bits") or 1 for row in sweep.configurations))
        chart.axes.set_ylim(0, axis_top(SATURATION, [sweep.configurations], False))
        chart.axes.locator_params(axis="x", nbins=5)
        chart.axes.grid()
        plots.append(chart.finish("saturation-storage" + (f"-{number}" if len(panels) > 1 else "")))
    return plots
