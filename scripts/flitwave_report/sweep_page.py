"""The report of a sweep."""
from collections import Counter
from dataclasses import replace

from .configuration_plots import bar_plot, storage_plots
from .cost_plots import AREA, PERIOD, at_own_clock, frontier_plots, latency_plots
from .curve_plots import Curves
from .metrics import (BUS_BANDWIDTH, DETOURS, IDEAL, LATENCY, LINK_LOAD, MAKESPAN, QUEUE, RATE, SATURATION,
                      STEPS, TAIL, THROUGHPUT, ZERO_LOAD, Metric, unit_name)
from .page import Page, Plot
from .stored import Record, flatten, rounded
from .sweep import LOAD, Group, Sweep, by_flow, has_result

CAPTIONS = {
    STEPS: "The step of the last delivery in the unit-step model. Marks are means over the seeds, and bands "
           "and whiskers span them.",
    LINK_LOAD: "The most packets that crossed one link. No schedule of these paths takes fewer steps.",
    QUEUE: "The most packets in one queue at the start of a step.",
    MAKESPAN: "The time at which the workload ends.",
    BUS_BANDWIDTH: "The collective's bandwidth, scaled so that it can be held against a link's rate.",
    LATENCY: "From a packet's creation to its tail's arrival. Bands and whiskers give the 95% confidence "
             "interval; with several seeds, they span every seed's interval around the seeds' mean. "
             "The latency of a saturated or unsettled point depends on the run's length, so it does not set "
             "the scale. A bound that several curves share is grey.",
    THROUGHPUT: "What the fabric delivered.",
    TAIL: "One packet in a hundred took longer than this.",
    DETOURS: "The packets that took more hops than the minimum.",
}
MEASURED = [STEPS, LINK_LOAD, QUEUE, MAKESPAN, BUS_BANDWIDTH, LATENCY, TAIL, THROUGHPUT, DETOURS]
OF_FLOWS = [replace(metric, name=f"flow-{metric.name}") for metric in (LATENCY, TAIL, THROUGHPUT)]


def plots_of(sweep: Sweep, metric: Metric) -> list[Plot]:
    return Curves(sweep, sweep.axis, metric).plots() if sweep.axis else [bar_plot(sweep, metric)]


def add_metric(page: Page, sweep: Sweep, metric: Metric) -> None:
    found = sweep.whole.estimate(metric.key)
    if found is None:
        return
    if metric is DETOURS and found.high == 0:
        page.add_section(metric.title, "No packet took more hops than the minimum.")
        return
    page.add_section(metric.title, CAPTIONS[metric], plots_of(sweep, metric))


def add_saturation(page: Page, sweep: Sweep) -> None:
    if sweep.whole.estimate(SATURATION.key) is None:
        return
    page.add_section(SATURATION.title, "The highest load that each configuration sustains. Whiskers span "
                     "the seeds.", [bar_plot(sweep, SATURATION)])
    if plots := storage_plots(sweep):
        page.add_section("Saturation against storage", "What more buffering buys.", plots)


def add_costs(page: Page, sweep: Sweep) -> None:
    if plots := frontier_plots(sweep):
        page.add_section("Throughput against area", "Each router runs at the fastest clock that it reaches. "
                         "Throughput is the saturation load, or else the most that was accepted; a router "
                         "that never saturated may carry more. Area leaves out placement, wires and SRAM "
                         "macros.", plots)
    if plots := latency_plots(sweep):
        page.add_section("Latency at each router's own clock", "Links keep their delays in cycles.", plots)


def count_statuses(group: Group) -> str:
    counts = Counter(point["status"] for point in group.points)
    return ", ".join(f"{count:,} {status}" for status, count in counts.items())


def interval_text(group: Group) -> str:
    """The mean latency's band, which means nothing for a saturated or unsettled run."""
    found = group.estimate(LATENCY.key)
    if found is None or group.saturated() or group.unsettled():
        return "–"
    return f"{rounded(found.low)} to {rounded(found.high)}"


def add_table(page: Page, groups: list[Group], columns: dict[str, str], folded: str = "") -> None:
    """A row for each group. A column that has no value at all is left out."""
    cells: dict[str, list[str]] = {}
    for key, title in columns.items():
        if any(group.estimate(key) for group in groups):
            cells[title] = [rounded(group.mean(key)) for group in groups]
        if key == LATENCY.key and any(group.estimate("latency.ci95") for group in groups):
            cells["Its 95% interval"] = list(map(interval_text, groups))
    cells["Points"] = list(map(count_statuses, groups))
    page.add_table([*groups[0].settings, *cells],
                   ([*group.settings.values(), *row] for group, row in zip(groups, zip(*cells.values()))),
                   folded)


def add_configurations(page: Page, sweep: Sweep) -> None:
    fixed = {SATURATION.key: SATURATION.label(sweep.real),
             IDEAL: f"Ideal throughput ({unit_name(RATE, sweep.real)})",
             ZERO_LOAD: f"Zero-load latency ({unit_name('cycles', sweep.real)})",
             "buffer_bits": "Buffer storage (bits)", AREA: "Router area (µm²)", PERIOD: "Clock period (ns)"}
    measured = {metric.key: metric.label(sweep.real) for metric in MEASURED}
    page.add_section("Configurations", "Each value is the mean over seeds.")
    if sweep.axis == LOAD:
        add_table(page, sweep.configurations, fixed)
        steps = [step for configuration in sweep.configurations for step in configuration.along(LOAD)]
        add_table(page, steps, measured, "The values at each load")
    else:
        add_table(page, sweep.configurations, measured | fixed)


def add_flows(page: Page, flows: Sweep) -> None:
    metrics = [metric for metric in OF_FLOWS if flows.whole.estimate(metric.key)]
    if not metrics:
        return
    page.add_section("Flows", "Each flow's own figures, with its own confidence intervals. A flow's load is "
                     "per terminal that sends it. Saturated and unsettled describe the whole run.",
                     [plot for metric in metrics for plot in plots_of(flows, metric)])
    steps = [step for each in flows.configurations for step in each.along(LOAD)] if flows.axis == LOAD else []
    add_table(page, steps or flows.configurations, {each.key: each.label(flows.real) for each in metrics},
              "The flows' values at each load" if steps else "")


def add_designs(page: Page, designs: Record) -> None:
    flat = [flatten(scenario) for scenario in designs.values()]
    differing = {key: values for scenario in flat for key in scenario
                 if (values := [each.get(key) for each in flat]).count(values[0]) < len(values)}
    if differing:
        page.add_section("Designs", "The settings in which the files differ, before any key is varied.")
        page.add_settings(list(designs), differing)


def list_points(page: Page, heading: str, text: str, points: list[Record], varied: list[str]) -> None:
    if not points:
        return
    keys = [key for key in dict.fromkeys([*varied, LOAD]) if any(one.get(key) is not None for one in points)]
    page.add_section(heading, text)
    page.add_table([*keys, "Status", "Reason"],
                   ([*(point.get(key) for key in keys), point["status"], point.get("reason") or ""]
                    for point in points))


def sweep_page(results: Record) -> Page:
    sweep = Sweep(results)
    page = Page(f"Sweep of {results['name']}")
    page.add("p", f"Points: {count_statuses(sweep.whole) or 'none'}. "
                  f"To reproduce them with Flitwave {results['version']}:")
    page.add("pre", results["command"])
    add_designs(page, results.get("designs", {}))
    add_saturation(page, sweep)
    add_costs(page, at_own_clock(results))
    for metric in CAPTIONS:
        add_metric(page, sweep, metric)
    add_flows(page, Sweep(by_flow(results)))
    if sweep.configurations:
        add_configurations(page, sweep)
    points = sweep.whole.points
    list_points(page, "Unsettled points", "The window was too short to tell, or the fabric was still "
                "filling. Their figures are in the plots and tables, marked, but are not to be trusted.",
                [point for point in points if point["status"] == "unsettled"], results["varied"])
    list_points(page, "Points without a result", "These failed or did not run, and are not in the plots.",
                [point for point in points if not has_result(point)], results["varied"])
    for name, scenario in results.get("designs", {"The scenario": results["scenario"]}).items():
        page.add_scenario(scenario, f"{name}, before any key is varied")
    return page
