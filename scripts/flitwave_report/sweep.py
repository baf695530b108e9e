"""A sweep's points, grouped into series and pooled over seeds."""
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from .metrics import IDEAL, IDEAL_LOAD, in_real_units
from .stored import Record, as_text, is_number

LOAD = "traffic.load"
SEED = "run.seed"
DESIGN = "design"  # the name of a point's file, in a sweep of several
FLOW = "flow"
SIZES = ("topology.dimensions", "topology.levels")
SHAPE = "topology.shape"
TERMINALS = "terminals"  # a result of the step model


def has_result(point: Record) -> bool:
    return point["status"] in ("ok", "saturated", "unsettled")


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Group:
    """The points that share some settings."""
    settings: Record
    points: list[Record]

    def label(self) -> str:
        return ", ".join(as_text(value) if key == DESIGN else f"{key} = {as_text(value)}"
                         for key, value in self.settings.items())

    def saturated(self) -> bool:
        return any(point["status"] == "saturated" for point in self.points)

    def unsettled(self) -> bool:
        """Whether a point could not tell, and none showed that these settings are saturated."""
        return not self.saturated() and any(point["status"] == "unsettled" for point in self.points)

    def estimate(self, key: str) -> Estimate | None:
        """The points' mean, in a band that spans them and their confidence intervals."""
        # What a run measured before it failed is no result, but these hold for the whole configuration.
        is_measured = not key.startswith(("bounds.", "buffer_bits", "saturation"))
        samples = [(point[key], point.get("latency.ci95") or 0 if key == "latency.mean" else 0)
                   for point in self.points
                   if point.get(key) is not None and (has_result(point) or not is_measured)]
        if not samples:
            return None
        if key == "saturation":  # one search's answer is repeated at each of its loads
            samples = list({point.get(SEED): (point[key], 0) for point in self.points
                            if point.get(key) is not None}.values())
        return Estimate(fmean(value for value, _ in samples), min(value - half for value, half in samples),
                        max(value + half for value, half in samples))

    def mean(self, key: str) -> float | None:
        estimate = self.estimate(key)
        return estimate.mean if estimate else None

    def split(self, keys: Sequence[str]) -> list["Group"]:
        """A group for each combination of these keys' values, in the order in which they first appear."""
        groups: dict[str, Group] = {}
        for point in self.points:
            settings = {key: point.get(key) for key in keys}
            groups.setdefault(repr(settings), Group(self.settings | settings, [])).points.append(point)
        return list(groups.values())

    def along(self, key: str) -> list["Group"]:
        """A group for each value of a numeric key, in rising order."""
        groups = [group for group in self.split([key]) if is_number(group.settings[key])]
        return sorted(groups, key=lambda group: float(group.settings[key]))


def add_ideal_load(configuration: Group) -> None:
    """Replies and idle terminals make a load offer more or less than itself. Sampling noise is ignored."""
    stable = [point for point in configuration.points
              if point["status"] == "ok" and point.get(LOAD) and point.get("throughput.offered")]
    ratio = sum(each["throughput.offered"] for each in stable) / (sum(each[LOAD] for each in stable) or 1)
    for point in configuration.points:
        if point.get(IDEAL) is not None:
            point[IDEAL_LOAD] = point[IDEAL] / (ratio if stable and abs(ratio - 1) > 0.1 else 1)


def flow_points(point: Record, varied: list[str]) -> list[Record]:
    """A point for each flow, in which the flow's figures stand in for those of all traffic."""
    shared = {key: point.get(key)
              for key in (*varied, LOAD, "status", "physical.clock_ns", "physical.line_rate_gbps")}
    flows: dict[str, Record] = {}
    for key, value in point.items():
        if key.startswith("flows.") and value is not None:
            _, name, figure = key.split(".", 2)  # a name has no dot
            flows.setdefault(name, shared | {FLOW: name})[figure] = value
    return list(flows.values())


def by_flow(results: Record) -> Record:
    """The same sweep, as if the flow were one more varied key."""
    varied = results["varied"]
    return results | {"varied": [*varied, FLOW],
                      "points": [each for point in results["points"] for each in flow_points(point, varied)]}


class Sweep:
    def __init__(self, results: Record) -> None:
        self.real = results.get("units") == "real"
        self.whole = Group({}, [in_real_units(point, point) if self.real else point
                                for point in results["points"]])
        self.keys = [key for key in results["varied"] if key not in (LOAD, SEED)]
        self.configurations = self.whole.split(self.keys)
        self.axis = self.size_axis() or self.choose_axis()
        for configuration in self.configurations:
            add_ideal_load(configuration)

    def size_axis(self) -> str | None:
        """Steps are drawn against the fabric's size. Shapes of different sizes stand as their terminals."""
        sized = Group({}, [point for point in self.whole.points if point.get(TERMINALS)])
        counts = [len(sized.split(keys)) for keys in ([SHAPE], [TERMINALS], [SHAPE, TERMINALS])]
        if SHAPE in self.keys and min(counts) == max(counts) > 1:
            return TERMINALS
        return next((key for key in SIZES if key in self.keys and len(sized.along(key)) > 1), None)

    def choose_axis(self) -> str | None:
        """The key to draw curves along: the load, or else the numeric key with most values, if three."""
        if any(len(configuration.along(LOAD)) > 1 for configuration in self.configurations):
            return LOAD
        counts = {key: len(self.whole.along(key)) for key in reversed(self.keys)
                  if all(is_number(point.get(key)) for point in self.whole.points)}
        return max((key for key in counts if counts[key] >= 3), key=counts.__getitem__, default=None)

    def panels(self, most: int, axis: str) -> list[tuple[str, list[Group]]]:
        """Titled sets of up to `most` series. The first keys choose the panel, and the rest the series."""
        keys = [key for key in self.keys if key != (SHAPE if axis == TERMINALS else axis)]
        fixed = 0
        while fixed < len(keys) - 1 and len(self.whole.split(keys[fixed:])) > most:
            fixed += 1
        panels = []
        for panel in self.whole.split(keys[:fixed]):
            series = Group({}, panel.points).split(keys[fixed:])
            panels += [(panel.label(), series[first:first + most]) for first in range(0, len(series), most)]
        return panels
