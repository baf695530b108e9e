"""The plots of one run."""
import math

from .figure import COLOURS, Chart
from .page import Plot
from .stored import Record, rounded

MOST_COLUMNS = 128
MOST_ROWS = 32
LONG_TAIL = 10  # times the median, beyond which the slow packets would not show on a linear scale
CAUSES = {"no_vc": "no output VC", "no_credit": "no credit", "lost_switch": "lost the switch",
          "link_busy": "link busy"}
HATCHES = ["////", "....", "", "xxxx"]


def group_size(count: int, most: int) -> int:
    """How many neighbours share a cell, so that `most` cells hold them all. A power of two, as sizes are."""
    return 1 << (math.ceil(count / most) - 1).bit_length()


def cell_edges(first: int, end: int, size: int) -> list[float]:
    return [edge - 0.5 for edge in [*range(first, end, size), end]]


def grouped(label: str, size: int) -> str:
    return label if size == 1 else f"{label} (in groups of {size:,})"


def is_real(results: Record) -> bool:
    return bool(results["scenario"].get("units") == "real")


def time_unit(results: Record) -> tuple[str, float]:
    """The unit in which times are shown, and the length of a cycle in it."""
    return ("ns", results["physical"]["clock_ns"]) if is_real(results) else ("cycles", 1)


def latency_plot(results: Record) -> Plot:
    starts, counts = results["latency_histogram"]["from"], results["latency_histogram"]["packets"]
    width = starts[1] - starts[0] if len(starts) > 1 else 1
    unit, cycle = time_unit(results)
    edges = [cycle * edge for edge in cell_edges(starts[0], starts[-1] + width, width)]
    per_bin = f" per {width * cycle:,g} {unit}" if width * cycle != 1 else ""
    chart = Chart(f"Latency ({unit})", "Packets" + per_bin, height=3)
    chart.axes.stairs(counts, edges, fill=True, color=COLOURS[5], gid="histogram")
    marks = [("zero-load mean", results["bounds"]["zero_load_latency"], ":", COLOURS[6]),
             ("mean", results["latency"]["mean"], "-", COLOURS[7]),
             ("99th percentile", results["latency"]["p99"], "--", COLOURS[1])]
    for name, value, dashes, colour in marks:
        if value is not None:
            line = chart.axes.axvline(cycle * value, ls=dashes, color=colour)
            chart.legend[f"{name}: {rounded(cycle * value)}"] = line
    chart.axes.set_xlim(0, 1.03 * max(edges[-1], cycle * (marks[0][1] or 0)))
    chart.whole_ticks(chart.axes.xaxis)
    if (results["latency"]["p99"] or 0) > LONG_TAIL * (results["latency"]["p50"] or 0):
        chart.axes.set(yscale="log", ylim=(0.5, None), ylabel=f"Packets{per_bin} (log scale)")
        chart.plain_numbers()
    else:
        chart.whole_ticks(chart.axes.yaxis)
    chart.axes.grid(axis="y")
    return chart.finish("latency-distribution")


def utilisation_plot(links: Record, routers: int) -> Plot:
    """A cell shows the busiest of its links, so that one hot link shows in a fabric of any size."""
    first, end = min(links["port"]), max(links["port"]) + 1
    across, down = group_size(routers, MOST_COLUMNS), group_size(end - first, MOST_ROWS)
    xs, ys = cell_edges(0, routers, across), cell_edges(first, end, down)
    cells = [[math.nan] * (len(xs) - 1) for _ in ys[1:]]
    for router, port, utilisation in zip(links["from"], links["port"], links["utilisation"]):
        row, column = cells[(port - first) // down], router // across
        row[column] = utilisation if math.isnan(row[column]) else max(row[column], utilisation)

    chart = Chart(grouped("Router", across), grouped("Output port", down),
                  height=min(4.5, max(2.4, 0.3 * len(cells))))
    mesh = chart.axes.pcolormesh(xs, ys, cells, cmap="viridis", vmin=0, vmax=max(links["utilisation"]) or 1,
                                 edgecolors="face", linewidth=0.2, gid="links")
    chart.figure.colorbar(mesh, chart.axes.inset_axes((1.02, 0, 0.025, 1)), label="Utilisation (flits/cycle)")
    chart.description = "Link utilisation by router and output port"
    chart.whole_ticks(chart.axes.xaxis)
    chart.whole_ticks(chart.axes.yaxis)
    return chart.finish("link-utilisation")


def causes_in(stalls: Record) -> dict[str, str]:
    """Only a slow link or one with output queues can be busy, so that cause is shown only if it occurs."""
    busy = stalls.get("link_busy", 0)
    occurs = any(busy) if isinstance(busy, list) else busy > 0
    return {cause: name for cause, name in CAUSES.items() if occurs or cause != "link_busy"}


def stall_cause_plot(stalls: Record) -> Plot:
    chart = Chart("Stalls (cycles, summed over queues)", "", height=1.2)
    causes = causes_in(stalls)
    total = sum(stalls[cause] for cause in causes)
    for index, cause in enumerate(causes):
        bar = chart.axes.barh(index, stalls[cause], color=COLOURS[index], hatch=HATCHES[index],
                              edgecolor="white", linewidth=0, gid=cause)
        chart.axes.bar_label(bar, [f"{stalls[cause]:,} ({stalls[cause] / total:.1%})"], padding=4)
    chart.axes.set_yticks(range(len(causes)), causes.values())
    chart.axes.invert_yaxis()
    chart.axes.margins(x=0.25)
    chart.axes.locator_params(axis="x", nbins=5, integer=True)
    return chart.finish("stalls")


def router_stall_plot(stalls: Record, routers: int) -> Plot:
    size = group_size(routers, MOST_COLUMNS)
    chart = Chart(grouped("Router", size), "Stalls per router (cycles)", height=2.6)
    edges = cell_edges(0, routers, size)
    floor = [0.0] * (len(edges) - 1)
    for index, (cause, name) in enumerate(causes_in(stalls).items()):
        groups = [stalls[cause][first:first + size] for first in range(0, routers, size)]
        top = [below + sum(group) / len(group) for below, group in zip(floor, groups)]
        chart.legend[name] = chart.axes.stairs(top, edges, baseline=floor, fill=True, hatch=HATCHES[index],
                                               facecolor=COLOURS[index], edgecolor="white", linewidth=0)
        floor = top
    chart.axes.set(xlim=(edges[0], edges[-1]), ylim=(0, 1.05 * max(floor)))
    chart.whole_ticks(chart.axes.xaxis)
    return chart.finish("stalls-by-router")
