"""The quantities that a sweep's report plots."""
from dataclasses import dataclass

RATE = "flits/terminal/cycle"


@dataclass(frozen=True)
class Metric:
    name: str  # of its files
    key: str
    title: str
    unit: str
    bound: str = ""  # the key of its analytic bound
    diverges: bool = False  # past saturation

    def label(self) -> str:
        return f"{self.title} ({self.unit})"


ZERO_LOAD = "bounds.zero_load_latency"
IDEAL = "bounds.ideal_throughput"
IDEAL_LOAD = "bounds.ideal_load"  # not stored: the traffic.load that offers the ideal throughput
BOUND_NAMES = {ZERO_LOAD: "zero-load latency", IDEAL: "ideal throughput", IDEAL_LOAD: "ideal throughput"}

STEPS = Metric("steps", "steps", "Routing time", "steps")
LINK_LOAD = Metric("link-load", "max_link_load", "Busiest link", "packets")
QUEUE = Metric("queue", "max_queue", "Longest queue", "packets")
MAKESPAN = Metric("makespan", "makespan", "Makespan", "cycles")
LATENCY = Metric("latency", "latency.mean", "Mean latency", "cycles", ZERO_LOAD, diverges=True)
THROUGHPUT = Metric("throughput", "throughput.accepted", "Accepted load", RATE, IDEAL)
TAIL = Metric("tail-latency", "latency.p99", "99th-percentile latency", "cycles", diverges=True)
DETOURS = Metric("detours", "detours.fraction", "Detour share", "fraction of packets")
SATURATION = Metric("saturation", "saturation", "Saturation load", RATE, IDEAL_LOAD)
