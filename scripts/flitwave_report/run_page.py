"""The report of one run."""
import heapq

from .job_plots import critical_path_plot, timeline_plot
from .metrics import RATE, in_real_units, unit_name
from .page import Page
from .run_plots import is_real, latency_plot, router_stall_plot, stall_cause_plot, time_unit, utilisation_plot
from .stored import Record, as_text, flatten, rounded

BUSIEST_LINKS = 10
STATUS_NOTES = {
    "saturated": "the fabric cannot carry the load, so latency depends on the run's length",
    "unsettled": "the window was too short to tell, or the fabric was still filling, so the figures are not "
                 "to be trusted",
    "deadlock": "the figures cover only the cycles before the run was stopped",
    "check_failed": "the hardware broke one of its own checks",
    "interrupted": "the figures cover only the cycles before the signal",
}
FIGURES = {
    "makespan": "Makespan ({time})",
    "job.algorithm_gbps": "Algorithm bandwidth (Gb/s)", "job.bus_gbps": "Bus bandwidth (Gb/s)",
    "job.ranks": "Ranks", "job.messages": "Messages", "job.bytes": "Bytes sent",
    "packets.created": "Measured packets", "packets.delivered": "Of which delivered",
    "throughput.offered": "Offered load ({rate})", "throughput.accepted": "Accepted load ({rate})",
    "bounds.ideal_throughput": "Ideal throughput ({rate})",
    "latency.mean": "Mean latency ({time})", "latency.ci95": "Its 95% confidence interval (± {time})",
    "latency.p50": "Median latency ({time})", "latency.p99": "99th-percentile latency ({time})",
    "latency.max": "Longest latency ({time})", "bounds.zero_load_latency": "Zero-load latency ({time})",
    "round_trip.mean": "Mean round trip ({time})", "hops.mean": "Mean hops",
    "detours.fraction": "Detour share (fraction of packets)",
    "buffer_flits.min": "Shallowest input buffer (flits per VC)",
    "buffer_flits.max": "Deepest input buffer (flits per VC)",
    "buffer_flits.output": "Output queues (flits per VC)",
    "cycles": "Cycles simulated",
}


def fabric_name(scenario: Record) -> str:
    topology = scenario["topology"]
    if topology["kind"] == "hypercube":
        return f"{topology['dimensions']}-cube"
    kind: str = topology["kind"].replace("hyperx", "HyperX").replace("slim_fly", "Slim Fly").replace("_", " ")
    if shape := topology.get("shape"):
        return f"{'×'.join(map(str, shape))}{'-router' if len(shape) == 1 else ''} {kind}"
    return kind


def add_summary(page: Page, results: Record) -> None:
    status = results["status"]
    page.add("p", f"Status: {status}" + (f"; {STATUS_NOTES[status]}." if status in STATUS_NOTES else "."))
    if reason := results.get("reason"):
        page.add("p", f"Reason: {reason}.")
    if window := results.get("window"):
        page.add("p", f"Measurement window: {window['to'] - window['from']:,} cycles, from cycle "
                      f"{window['from']:,}.")
    settings = flatten(results["scenario"])
    page.add("p", ", ".join(f"{key} = {as_text(settings[key])}" for key in (
        "routing.algorithm", "router.queueing", "router.vcs", "router.buffer_flits", "traffic.pattern",
        "traffic.load", "traffic.job", "traffic.collective", "traffic.algorithm", "run.seed")
        if key in settings))
    flows = results.get("flows", {})
    columns = [flatten(column) for column in (results, *flows.values())]
    real = is_real(results)
    if real:
        columns = [in_real_units(column, columns[0]) for column in columns]
    page.add_table(["", "All traffic", *flows] if flows else [],
                   ([name.format(time=unit_name("cycles", real), rate=unit_name(RATE, real)),
                     *(rounded(column.get(key)) for column in columns)]
                    for key, name in FIGURES.items() if columns[0].get(key) is not None))


def add_failures(page: Page, results: Record) -> None:
    if deadlock := results.get("deadlock"):
        page.add_section("Deadlock", f"Since about cycle {deadlock['since']:,}, with "
                         f"{deadlock['stuck_vcs']:,} VCs stuck.")
        if deadlock["cycle"]:
            page.add("p", "Each of these waits for the next, and the last for the first.")
            page.add_table(["Router", "Port", "VC", "Packet", "Waits for", "On output port"],
                           ([wait[key] for key in ("router", "port", "vc", "packet", "waits_for", "output")]
                            for wait in deadlock["cycle"]))
    if check := results.get("check"):
        page.add_section("Failed check", f"{check['name']}: {check['meaning']}")
        page.add_table(["Router", "Port", "Cycle"], [[check["router"], check["port"], check["cycle"]]])
    if unmet := [each for each in results.get("expectations", []) if not each["held"]]:
        page.add("h2", "Unmet expectations")
        page.add_table(["Key", "Expected", "Actual"],
                       ([each["key"], each["expected"], each["actual"]] for each in unmet))


def add_job(page: Page, results: Record) -> None:
    timeline = results["timeline"]
    if not timeline["waiting"][0]:
        return
    page.add_section("Timeline", "A rank that is not done, and neither computes nor sends, is waiting. Where "
                     "a moment mixes these, each has its share of the row's height.",
                     [timeline_plot(results)])
    if not results["makespan"]:
        return
    page.add_section("Critical path", "The chain of operations that ends last. Transfer is the time that its "
                     "messages would take alone, and queueing is the rest of theirs. The table lists its "
                     "longest steps; flitwave explain --packet follows any of their packets.",
                     [critical_path_plot(results)])
    unit, cycle = time_unit(results)
    page.add_table(["Rank", "Line", "Operation", f"From ({unit})", f"Length ({unit})",
                    f"Queueing ({unit})", "Last packet"],
                   ([step["rank"], step["line"] or "–", step["operation"], rounded(cycle * step["from"]),
                     rounded(cycle * (step["to"] - step["from"])), rounded(cycle * step["queueing"]),
                     step["last_packet"] if step["last_packet"] is not None else "–"]
                    for step in timeline["longest_steps"]))


def add_latency(page: Page, results: Record) -> None:
    if results["latency_histogram"]["from"]:
        page.add_section("Latency distribution", "From a measured packet's creation to its tail's arrival.",
                         [latency_plot(results)])
    else:
        page.add_section("Latency distribution", "No measured packet was delivered.")


def add_links(page: Page, links: Record, routers: int) -> None:
    used = links["utilisation"]
    if not any(used):
        page.add_section("Link utilisation", "No link carried a flit in the measurement window." if used
                         else "This fabric has no router-to-router links.")
        return
    page.add_section("Link utilisation", "Each cell is the link that leaves a router by a port, or the "
                     "busiest in a group of them. White is no link. The table lists the busiest links.",
                     [utilisation_plot(links, routers)])
    page.add_table(["From router", "Port", "To router", "Utilisation (flits/cycle)",
                    "Mean occupancy (flits)"],
                   ([links["from"][row], links["port"][row], links["to"][row], rounded(used[row]),
                     rounded(links["occupancy"][row])]
                    for row in heapq.nlargest(BUSIEST_LINKS, range(len(used)), key=used.__getitem__)))


def add_stalls(page: Page, results: Record, routers: int) -> None:
    if not any(results["stalls"].values()):
        page.add_section("Stalls", "No flit stalled in the measurement window.")
        return
    plots = [stall_cause_plot(results["stalls"])]
    if routers > 1:
        plots.append(router_stall_plot(results["router_stalls"], routers))
    page.add_section("Stalls", "Why the flit at the front of a queue could not move.", plots)


def run_page(results: Record) -> Page:
    page = Page(f"Run on the {fabric_name(results['scenario'])}")
    routers = len(results["router_stalls"]["no_vc"])
    add_summary(page, results)
    add_failures(page, results)
    if "timeline" in results:
        add_job(page, results)
    add_latency(page, results)
    add_links(page, results["links"], routers)
    add_stalls(page, results, routers)
    page.add("p", f"Flitwave {results['version']}, fingerprint {results['fingerprint']}.")
    page.add_scenario(results["scenario"], "The scenario")
    return page
