"""Times each workload of scenarios/bench, alone or beside its twin on BookSim, and prints a table."""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = {path.stem: path for path in sorted((ROOT / "scenarios" / "bench").glob("*.yaml"))}


@dataclass(frozen=True)
class Simulator:
    name: str
    command: list[str]
    suffix: str  # of its workload files
    succeeded: Callable[[int, str], bool]  # given the exit code and the output


@dataclass(frozen=True)
class Cost:
    seconds: float  # user and system, of the whole process
    megabytes: float


def flitwave() -> Simulator:
    return Simulator("Flitwave", [str(ROOT / "build/flitwave"), "run"], ".yaml", lambda code, _: code == 0)


def booksim(program: Path) -> Simulator:
    # It exits with 255 both after a run and on a bad configuration, so only its last words tell them apart.
    return Simulator("BookSim", [str(program.absolute())], ".cfg",
                     lambda code, output: code in (0, 255) and "Total run time" in output)


def measure(simulator: Simulator, workload: Path) -> Cost:
    command = [*simulator.command, str(workload.with_suffix(simulator.suffix))]
    # A child's peak memory starts at its parent's, so the small `time` stands between it and Python.
    # The seconds come from wait4, as `time` rounds them to hundredths.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(["/usr/bin/time", "--quiet", "--format=%M", "-o", peak.name, *command],
                                   stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read()
        if not simulator.succeeded(process.returncode, output):
            sys.exit(f"{output[-2000:]}bench: {shlex.join(command)} did not finish a run "
                     f"(exit code {process.returncode})")
        return Cost(usage.ru_utime + usage.ru_stime, int(peak.read()) * 1024 / 1e6)


def median_costs(simulators: list[Simulator], workload: Path, runs: int) -> list[Cost]:
    """The simulators take turns, so that a change in the machine's load falls on each."""
    rounds = [[measure(simulator, workload) for simulator in simulators] for _ in range(runs)]
    return [Cost(statistics.median(cost.seconds for cost in costs),
                 statistics.median(cost.megabytes for cost in costs)) for costs in zip(*rounds)]


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_table(simulators: list[Simulator], names: list[str], runs: int) -> None:
    compared = len(simulators) > 1
    columns = [f"{each.name} {unit}" for each in simulators for unit in ("CPU s", "peak MB")]
    columns += ["Speed ratio"] if compared else []
    print_row(["Workload", *columns])
    print_row(["---"] + ["---:"] * len(columns))
    for name in names:
        costs = median_costs(simulators, WORKLOADS[name], runs)
        cells = [cell for cost in costs for cell in (f"{cost.seconds:.3f}", f"{cost.megabytes:.1f}")]
        cells += [f"{costs[1].seconds / costs[0].seconds:.1f}"] if compared else []
        print_row([name, *cells])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("booksim", nargs="?", type=Path, metavar="BOOKSIM", help="a built BookSim 2 program")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="the median of N runs (default 3)")
    parser.add_argument("--only", action="append", choices=WORKLOADS, metavar="NAME",
                        help="one of %(choices)s; repeatable")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    simulators = [flitwave()]
    if options.booksim is not None:
        if not (options.booksim.is_file() and os.access(options.booksim, os.X_OK)):
            parser.error(f"{options.booksim} is not a program")
        simulators.append(booksim(options.booksim))
    print_table(simulators, options.only or list(WORKLOADS), options.runs)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
