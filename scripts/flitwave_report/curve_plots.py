"""A metric against the load or another numeric key, with a curve for each series."""
import math
from typing import Any

from .figure import COLOURS, GREY, MARKERS, QUESTION_MARK, Chart
from .metrics import BOUND_NAMES, IDEAL, IDEAL_LOAD, LATENCY, RATE, THROUGHPUT, Metric, unit_name
from .page import Plot
from .sweep import LOAD, Estimate, Group, Sweep

HEADROOM = 1.1
KNEE = 5  # times a curve's lowest latency, beyond which the curve is as good as vertical
UNITS = {"routing.bias": "cycles", "topology.link_delay": "cycles", "topology.terminal_delay": "cycles",
         "run.measure": "cycles", "run.warmup": "cycles"}
BOUND_STYLE = {"linestyle": ":", "linewidth": 1.3}
LIMIT_STYLE = {"linestyle": "--", "linewidth": 1}
OFF_SCALE_STYLE = {"linestyle": "", "marker": 6, "markersize": 7}  # 6 is a caret that points up
UNSETTLED_STYLE = {"linestyle": "", "marker": QUESTION_MARK, "markersize": 10, "markeredgewidth": 0}


def axis_top(metric: Metric, curves: list[list[Group]], along_load: bool) -> float:
    """High enough for the stable points, but not for a latency that has diverged."""
    measured = [[(step, found) for step in curve if (found := step.estimate(metric.key))] for curve in curves]
    every = [found.high for curve in measured for _, found in curve]
    stable = [[found for step, found in curve if not (step.saturated() or step.unsettled())]
              for curve in measured]
    top = max(every, default=0)
    if metric.diverges and any(stable):
        floor = max(min(found.mean for found in curve) for curve in stable if curve)
        needed = max(found.high for curve in stable for found in curve)
        top = min(top, max(needed, 3 * floor), KNEE * floor) if along_load else min(top, 1.3 * needed)
    if metric.key == THROUGHPUT.key and along_load:
        top = max([top] + [step.mean("throughput.offered") or 0 for curve in curves for step in curve])
    return top * HEADROOM or 1


def widened(edge: float, sweep: Sweep, bound: str) -> float:
    """Takes in the configurations' bounds, except those so far off that they would squash the curves."""
    bounds = [configuration.mean(bound) or 0 for configuration in sweep.configurations]
    return max([edge] + [HEADROOM * value for value in bounds if value <= 2 * edge])


class Curves:
    """Draws one metric's panels, all to the same scale."""

    def __init__(self, sweep: Sweep, axis: str, metric: Metric) -> None:
        self.axis = axis
        self.metric = metric
        self.real = sweep.real
        self.panels = sweep.panels(len(COLOURS), axis)
        curves = [series.along(axis) for _, panel in self.panels for series in panel]
        self.positions = sorted({self.position(step) for curve in curves for step in curve})
        self.top = widened(axis_top(metric, curves, axis == LOAD), sweep, metric.bound)
        self.right = self.positions[-1] * HEADROOM or 1
        if metric is LATENCY:
            self.right = widened(self.right, sweep, IDEAL_LOAD)

    def position(self, step: Group) -> float:
        # Replies and idle sources make the offered load differ from the load that was set.
        is_measured = self.metric.key == THROUGHPUT.key and self.axis == LOAD
        offered = step.mean("throughput.offered") if is_measured else None
        return float(step.settings[self.axis] if offered is None else offered)

    def plots(self) -> list[Plot]:
        plots = []
        for number, (title, panel) in enumerate(self.panels, 1):
            chart = self.empty_chart(title)
            for index, series in enumerate(panel):
                self.draw_series(chart, series, index)
            self.explain_marks(chart)
            self.draw_bounds(chart, panel)
            plots.append(chart.finish(self.metric.name + (f"-{number}" if len(self.panels) > 1 else "")))
        return plots

    def empty_chart(self, title: str) -> Chart:
        unit = f" ({UNITS[self.axis]})" if self.axis in UNITS else ""  # other keys name their own unit
        load = f"Offered load ({unit_name(RATE, self.real)})"
        chart = Chart(load if self.axis == LOAD else self.axis + unit, self.metric.label(self.real), title)
        chart.axes.grid()
        chart.axes.set_ylim(-0.02 * self.top, self.top)  # so that a curve at zero shows
        if self.axis == LOAD:
            chart.axes.set_xlim(0, self.right)
            return chart
        first, last, few = self.positions[0], self.positions[-1], len(self.positions) <= 8
        if 0 < 16 * first <= last:
            chart.axes.set_xscale("log", base=2)
        elif few and first == 0 < last and 16 * self.positions[1] <= last:  # such as 0, 8, 32, 128
            chart.axes.set_xscale("symlog", base=2, linthresh=self.positions[1])
        elif all(position.is_integer() for position in self.positions):
            chart.whole_ticks(chart.axes.xaxis)
        if few and chart.axes.get_xscale() != "linear":
            chart.axes.set_xticks(self.positions)
            chart.axes.minorticks_off()
        chart.plain_numbers()
        return chart

    def draw_series(self, chart: Chart, series: Group, index: int) -> None:
        steps = series.along(self.axis)
        gap = Estimate(math.nan, math.nan, math.nan)
        found = [step.estimate(self.metric.key) or gap for step in steps]
        xs, ys = [self.position(step) for step in steps], [estimate.mean for estimate in found]
        style: dict[str, Any] = {"color": COLOURS[index], "marker": MARKERS[index], "markersize": 5.5}
        settled = [not (step.unsettled() or self.metric.diverges and step.saturated()) for step in steps]
        sure = [y if is_settled else math.nan for y, is_settled in zip(ys, settled)]
        line, = chart.axes.plot(xs, sure, gid=f"series-{index}", **style)
        label = series.label() or self.metric.title.lower()
        chart.legend[label + (" (no result)" if all(map(math.isnan, ys)) else "")] = line

        if not all(settled):
            # It leads to the caret. The slope to a diverged latency would show a knee that nobody measured.
            faint = [y if is_settled else min(y, 1.01 * self.top) for y, is_settled in zip(ys, settled)]
            chart.axes.plot(xs, faint, color=COLOURS[index], alpha=0.3, linewidth=1, gid=f"faint-{index}")
        unsettled = [(x, y) for x, y, step in zip(xs, ys, steps) if step.unsettled() and y <= self.top]
        if unsettled:
            chart.axes.plot(*zip(*unsettled), color=COLOURS[index], gid=f"unsettled-{index}",
                            **UNSETTLED_STYLE)

        chart.axes.fill_between(xs, [each.low for each in found], [each.high for each in found], settled,
                                color=COLOURS[index], alpha=0.2, linewidth=0, gid=f"band-{index}")
        saturated = [(x, y) for x, y, step in zip(xs, ys, steps) if step.saturated() and y <= self.top]
        if saturated:
            chart.axes.plot(*zip(*saturated), linestyle="", markerfacecolor="white", gid=f"hollow-{index}",
                            **style)
        above = [x for x, y in zip(xs, ys) if y > self.top]
        if self.axis == LOAD:
            above = above[:1]  # the later ones would only hide other curves' marks
        if above:
            chart.axes.plot(above, [self.top] * len(above), color=COLOURS[index], clip_on=False,
                            gid=f"above-{index}", **OFF_SCALE_STYLE)

    @staticmethod
    def explain_marks(chart: Chart) -> None:
        drawn = {line.get_gid().split("-")[0] for line in chart.axes.lines}
        if "hollow" in drawn:
            chart.explain("saturated", linestyle="", marker="o", markerfacecolor="white")
        if "unsettled" in drawn:
            chart.explain("unsettled", **UNSETTLED_STYLE)
        if "above" in drawn:
            chart.explain("above the axis", **OFF_SCALE_STYLE)

    def draw_bounds(self, chart: Chart, panel: list[Group]) -> None:
        axes, bound = chart.axes, self.metric.bound
        if self.axis != LOAD:
            lines = [[(self.position(step), value) for step in series.along(self.axis)
                      if (value := step.mean(bound)) is not None] for series in panel]
            for index, line in enumerate(lines):
                if any(value <= self.top for _, value in line) and lines.index(line) == index:
                    colour = COLOURS[index] if lines.count(line) == 1 else GREY
                    axes.plot(*zip(*line), color=colour, gid=f"bound-{index}", **BOUND_STYLE)
                    chart.explain(BOUND_NAMES[bound], **BOUND_STYLE)
            return
        if self.metric.key == THROUGHPUT.key:
            axes.axline((0, 0), slope=1, color=GREY, linewidth=0.6, zorder=1)
            chart.explain("accepted = offered", linewidth=0.6)
        rules = [(bound, axes.axhline, self.top, LIMIT_STYLE if bound == IDEAL else BOUND_STYLE)]
        if self.metric is LATENCY:
            rules.append((IDEAL_LOAD, axes.axvline, self.right, LIMIT_STYLE))
        for key, draw_rule, edge, style in rules:
            values = [series.mean(key) for series in panel]
            for index, value in enumerate(values):
                if value is not None and value <= edge and values.index(value) == index:
                    colour = COLOURS[index] if values.count(value) == 1 else GREY
                    draw_rule(value, color=colour, zorder=1.5, gid=f"{key}-{index}", **style)
                    chart.explain(BOUND_NAMES[key], **style)
