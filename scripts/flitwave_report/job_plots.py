"""The plots of a job: what each rank did when, and what its critical path is made of."""
from .figure import COLOURS, Chart
from .page import Plot
from .run_plots import grouped, time_unit
from .stored import Record, rounded

STATES = {"computing": COLOURS[0], "sending": COLOURS[4], "waiting": "#d9d9d9"}
PARTS = {"computing": COLOURS[0], "transfer": COLOURS[4], "queueing": COLOURS[7]}
ROW_PIXELS = 20
WHITE = b"\xff\xff\xff"


def cell_pixels(percents: list[int]) -> list[bytes]:
    """One column of a row, with a band for each state as tall as its share, and a gap above and below."""
    pixels: list[bytes] = []
    for count, colour in enumerate(STATES.values(), 1):
        height = round(min(sum(percents[:count]), 100) * ROW_PIXELS / 100)
        pixels += [bytes.fromhex(colour[1:])] * (height - len(pixels))
    return [WHITE] * 2 + pixels + [WHITE] * (ROW_PIXELS + 2 - len(pixels))


def timeline_plot(results: Record) -> Plot:
    timeline = results["timeline"]
    unit, cycle = time_unit(results)
    group, rows, columns = timeline["ranks_per_row"], len(timeline["waiting"]), len(timeline["waiting"][0])
    image = [[list(pixel) for pixel in line]
             for row in zip(*(timeline[state] for state in STATES))
             for line in zip(*(cell_pixels(list(cell)) for cell in zip(*row)))]
    chart = Chart(f"Time ({unit})", grouped("Rank", group), height=min(6.0, max(1.6, 0.25 * rows)))
    chart.axes.imshow(image, aspect="auto", interpolation="none", gid="ranks",
                      extent=(0, columns * timeline["cycles_per_column"] * cycle, rows * group - 0.5, -0.5))
    for state, colour in STATES.items():
        chart.legend[state] = chart.axes.fill([], [], color=colour)[0]
    if timeline["critical_cycles"]:
        chart.legend["critical path"] = chart.axes.plot(
            [cycle * at for at in timeline["critical_cycles"]], timeline["critical_ranks"], color="black",
            linewidth=1.2, gid="critical-path")[0]
    chart.description = "What each rank does over time"
    chart.whole_ticks(chart.axes.yaxis)
    chart.axes.locator_params(axis="x", nbins=6)
    return chart.finish("job-timeline")


def critical_path_plot(results: Record) -> Plot:
    unit, cycle = time_unit(results)
    chart = Chart(f"Time on the critical path ({unit})", "", height=1.0)
    for index, (part, colour) in enumerate(PARTS.items()):
        cycles = results["job"]["critical_path"][part]
        bar = chart.axes.barh(index, cycle * cycles, color=colour, gid=part)
        label = f"{rounded(cycle * cycles)} ({cycles / results['makespan']:.1%})"
        chart.axes.bar_label(bar, [label], padding=4)
    chart.axes.set_yticks(range(len(PARTS)), PARTS)
    chart.axes.invert_yaxis()
    chart.axes.margins(x=0.3)
    chart.axes.locator_params(axis="x", nbins=5)
    return chart.finish("critical-path")
