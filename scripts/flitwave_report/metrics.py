"""The quantities that a sweep's report plots."""
from dataclasses import dataclass
from typing import Any

RATE = "flits/terminal/cycle"
REAL_UNITS = {"cycles": "ns", RATE: "Gb/s per terminal"}
TIMES = ("latency.", "round_trip.", "makespan", "bounds.zero_load_latency")
RATES = ("throughput.", "traffic.load", "saturation", "bounds.ideal_throughput")


def unit_name(unit: str, real: bool) -> str:
    return REAL_UNITS.get(unit, unit) if real else unit


def in_real_units(figures: dict[str, Any], scale: dict[str, Any]) -> dict[str, Any]:
    """The same dotted keys, with times in ns and rates in Gb/s. `scale` holds a run's `physical.` keys."""
    converted = dict(figures)
    for key, value in figures.items():
        if isinstance(value, (int, float)) and key.startswith(TIMES + RATES):
            factor = scale.get("physical.clock_ns" if key.startswith(TIMES) else "physical.line_rate_gbps")
            converted[key] = float(f"{value * factor:.12g}") if factor else None
    return converted


@dataclass(frozen=True)
class Metric:
    name: str  # of its files
    key: str
    title: str
    unit: str
    bound: str = ""  # the key of its analytic bound
    diverges: bool = False  # past saturation

    def label(self, real: bool) -> str:
        return f"{self.title} ({unit_name(self.unit, real)})"


ZERO_LOAD = "bounds.zero_load_latency"
IDEAL = "bounds.ideal_throughput"
IDEAL_LOAD = "bounds.ideal_load"  # not stored: the traffic.load that offers the ideal throughput
BOUND_NAMES = {ZERO_LOAD: "zero-load latency", IDEAL: "ideal throughput", IDEAL_LOAD: "ideal throughput"}

STEPS = Metric("steps", "steps", "Routing time", "steps")
LINK_LOAD = Metric("link-load", "max_link_load", "Busiest link", "packets")
QUEUE = Metric("queue", "max_queue", "Longest queue", "packets")
MAKESPAN = Metric("makespan", "makespan", "Makespan", "cycles")
BUS_BANDWIDTH = Metric("bus-bandwidth", "job.bus_gbps", "Bus bandwidth", "Gb/s")
LATENCY = Metric("latency", "latency.mean", "Mean latency", "cycles", ZERO_LOAD, diverges=True)
THROUGHPUT = Metric("throughput", "throughput.accepted", "Accepted load", RATE, IDEAL)
TAIL = Metric("tail-latency", "latency.p99", "99th-percentile latency", "cycles", diverges=True)
DETOURS = Metric("detours", "detours.fraction", "Detour share", "fraction of packets")
SATURATION = Metric("saturation", "saturation", "Saturation load", RATE, IDEAL_LOAD)
