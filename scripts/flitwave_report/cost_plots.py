"""What each configuration of a sweep gives for what it costs, at the clock that its own router reaches."""
from dataclasses import replace

from .configuration_plots import bar_plot
from .curve_plots import Curves
from .figure import COLOURS, GREY, MARKERS, Chart
from .metrics import LATENCY
from .page import Plot
from .stored import Record, as_text
from .sweep import LOAD, Group, Sweep, has_result

AREA = "cost.area_um2.total"
PERIOD = "cost.period_ns"
FRONTIER_STYLE = {"linestyle": "--", "linewidth": 1}


def at_own_clock(results: Record) -> Sweep:
    """The same sweep in real units, as if each scenario's clock were its router's shortest period."""
    return Sweep(results | {"units": "real", "points": [
        point | {"physical.clock_ns": point[PERIOD], "physical.line_rate_gbps": point["cost.link_gbps"]}
        for point in results["points"] if point.get(PERIOD)]})


def throughput_of(configuration: Group) -> float | None:
    """Its saturation if that was searched for, and otherwise the most that it accepted at any load."""
    if any("saturation" in point for point in configuration.points):
        return configuration.mean("saturation")
    accepted = [step.mean("throughput.accepted") for step in configuration.split([LOAD])]
    return max((each for each in accepted if each is not None), default=None)


def name_of(configuration: Group, along: list[str]) -> str:
    """A router that carried every load that it was offered may carry more."""
    is_limit = configuration.saturated() or configuration.mean("saturation") is not None
    name = " ".join(as_text(configuration.settings[key]) for key in along)
    return name if is_limit else f"{name} (not saturated)"


def marks_of(configurations: list[Group]) -> list[tuple[float, float]]:
    """Areas in square millimetres, with their throughputs, from the smallest."""
    return sorted((area / 1e6, throughput) for each in configurations
                  if (area := each.mean(AREA)) and (throughput := throughput_of(each)) is not None)


def frontier_plots(sweep: Sweep) -> list[Plot]:
    marks = marks_of(sweep.configurations)
    frontier = [(area, gbps) for area, gbps in marks
                if all(other <= gbps for smaller, other in marks if smaller <= area)]
    if not frontier:
        return []
    along = sweep.keys[-1:]
    panels = sweep.panels(len(COLOURS), "".join(along))
    plots = []
    for number, (title, panel) in enumerate(panels, 1):
        chart = Chart("Area of a router (mm²)", "Throughput at its own clock (Gb/s per terminal)", title)
        for index, series in enumerate(panel):
            own = marks_of(series.split(along))
            chart.legend[series.label() or "a configuration"], = chart.axes.plot(
                [area for area, _ in own], [gbps for _, gbps in own], color=COLOURS[index],
                marker=MARKERS[index], linestyle="", gid=f"series-{index}")
            for each in series.split(along):
                for mark in marks_of([each]):
                    chart.name_mark(name_of(each, along), mark, COLOURS[index])
        chart.axes.step(*zip(*frontier), where="post", color=GREY, zorder=1, gid="frontier", **FRONTIER_STYLE)
        chart.explain("the best for its area", **FRONTIER_STYLE)
        chart.axes.set(xlim=(0, 1.15 * marks[-1][0]), ylim=(0, 1.15 * frontier[-1][1] or 1))
        if along:
            chart.axes.set_title(f"marked by {along[0]}", loc="right", fontsize="small")
        chart.axes.grid()
        plots.append(chart.finish("throughput-area" + (f"-{number}" if len(panels) > 1 else "")))
    return plots


def latency_plots(sweep: Sweep) -> list[Plot]:
    metric = replace(LATENCY, name="latency-own-clock", title="Mean latency at its own clock")
    if not any(has_result(point) and point.get(metric.key) for point in sweep.whole.points):
        return []
    return Curves(sweep, sweep.axis, metric).plots() if sweep.axis else [bar_plot(sweep, metric)]
