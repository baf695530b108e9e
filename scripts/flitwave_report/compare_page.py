"""The report of a comparison. The program has drawn the conclusions, and this lays them out."""
from collections import Counter

from .compare_plots import change_plot, relative_change, seed_plot
from .page import Page
from .stored import Record, percent, rounded, sentence_case

METHOD = ("Both designs were simulated with the same {seeds} random seeds, and each seed's two results were "
          "subtracted. The intervals come from how much those differences vary. They are widened for the "
          "number of figures, so that all of them hold together with 95% confidence: of twenty comparisons "
          "between equivalent designs, at most about one would report any difference.")
SIZES = {"terminals": "Terminals", "routers": "Routers", "buffer_bits": "Buffer storage (bits)"}


def change_cells(metric: Record) -> list[str]:
    if metric["difference"] is None:
        return ["–", "–"]
    found = relative_change(metric)
    if found is None:
        middle, half = metric["difference"], metric["ci95"]
        return [rounded(middle), f"{rounded(middle - half)} to {rounded(middle + half)}" if half else "exact"]
    change, half = found
    return [percent(change, "+"),
            f"{percent(change - half, '+')} to {percent(change + half, '+')}" if half else "exact"]


def add_figures(page: Page, results: Record, a: str, b: str) -> None:
    metrics = [metric for metric in results["metrics"].values() if metric["shown"]]
    if any(map(relative_change, metrics)):
        page.add_section("What changes", "Each dot is the measured change, and its bar is the range in which "
                         "the true change lies. Where a bar touches zero, the runs cannot tell the designs "
                         "apart.", [change_plot(metrics, a, b)])
    if metrics:
        page.add_table(["Figure", a, b, "Change", "95% interval", "Finding"],
                       ([f"{sentence_case(metric['title'])} ({metric['unit']})", rounded(metric["a"]),
                         rounded(metric["b"]), *change_cells(metric), metric["finding"]]
                        for metric in metrics))


def add_designs(page: Page, results: Record, a: str, b: str) -> None:
    differences = results["differences"]
    page.add_section("The designs", "These settings differ, and all others are the same." if differences
                     else "The two scenarios are the same in every setting.")
    if differences:
        page.add_settings([a, b], {each["key"]: [each["a"], each["b"]] for each in differences})
    designs = results["designs"].values()
    page.add_table(["Size", a, b], ([title, *(rounded(design[key]) for design in designs)]
                                    for key, title in SIZES.items() if any(each[key] for each in designs)))


def add_runs(page: Page, results: Record, a: str, b: str) -> None:
    designs = results["designs"].values()
    endings = [f"{design['name']}: " + ", ".join(
        f"{count:,} {status}" for status, count in Counter(run["status"] for run in design["runs"]).items())
        for design in designs if design["runs"]]
    key = results["verdict"]["metric"]
    page.add_section("The runs", ("; ".join(endings) or "None ended") + ".",
                     [seed_plot(results["metrics"][key], results["seeds"], a, b)] if key else [])
    if troubled := [[design["name"], run["seed"], run["status"], run["reason"]]
                    for design in designs for run in design["runs"] if run["status"] != "ok"]:
        page.add_table(["Design", "Seed", "Status", "Reason"], troubled, "Why some runs were not ok")


def compare_page(results: Record) -> Page:
    a, b = (design["name"] for design in results["designs"].values())
    page = Page(f"{b} against {a}")
    page.add_verdict(results["verdict"]["headline"])
    for note in results["verdict"]["notes"]:
        page.add("p", note)
    add_figures(page, results, a, b)
    add_designs(page, results, a, b)
    add_runs(page, results, a, b)
    page.add_section("Method", METHOD.format(seeds=f"{len(results['seeds']):,}"))
    page.add("p", f"To reproduce this with Flitwave {results['version']}:")
    page.add("pre", results["command"])
    for design in results["designs"].values():
        page.add_scenario(design["scenario"], f"The scenario of {design['name']}")
    return page
