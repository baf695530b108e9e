"""Times each workload of scenarios/bench, alone or beside its twins on other simulators, as a table."""

import argparse
import configparser
import json
import os
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import Callable, NoReturn

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = ROOT / "build/flitwave"
WORKLOADS = {path.stem: path for path in sorted((ROOT / "scenarios" / "bench").glob("*.yaml"))}


@dataclass(frozen=True)
class Cost:
    seconds: float  # user and system
    megabytes: float


@dataclass(frozen=True)
class Simulator:
    name: str
    suffix: str  # of its workload files
    measure: Callable[[Path], Cost]
    only: str = "*"  # the workloads that it runs


def fail(command: list[str], code: int, output: str) -> NoReturn:
    sys.exit(f"{output[-2000:]}bench: {shlex.join(command)} did not finish a run (exit code {code})")


def wait_for_seconds(process: subprocess.Popen[str]) -> float:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return float(usage.ru_utime + usage.ru_stime)


def whole_process(command: list[str], succeeded: Callable[[int, str], bool]) -> Cost:
    """`succeeded` is given the exit code and the output."""
    # A child's peak memory starts at its parent's, so the small `time` stands between it and Python.
    # The seconds come from wait4, as `time` rounds them to hundredths.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(["/usr/bin/time", "--quiet", "--format=%M", "-o", peak.name, *command],
                                   stdin=subprocess.DEVNULL, stdout=log, stderr=log, text=True)
        seconds = wait_for_seconds(process)
        log.seek(0)
        output = log.read()
        if not succeeded(process.returncode, output):
            fail(command, process.returncode, output)
        return Cost(seconds, int(peak.read()) * 1024 / 1e6)


def up_to_line(command: list[str], prefix: str) -> tuple[Cost, str]:
    """Runs a command in a scratch folder until it prints a line so begun. Gives the rest of that line too."""
    output = ""
    with tempfile.TemporaryDirectory() as scratch, subprocess.Popen(
            command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True, errors="replace") as process:
        for line in process.stdout or []:
            if line.startswith(prefix):
                peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                os.kill(process.pid, signal.SIGKILL)
                if peak:
                    return Cost(wait_for_seconds(process), int(peak[1]) * 1024 / 1e6), line[len(prefix):]
            output += line
        fail(command, process.wait(), output)


def flitwave() -> Simulator:
    return Simulator("Flitwave", ".yaml", lambda workload: whole_process(
        [str(PROGRAM), "run", str(workload)], lambda code, _: code == 0))


def rtl() -> Simulator:
    """The Verilated routers run in lock step with the model, and take over nine tenths of the time."""
    def measure(workload: Path) -> Cost:
        command = [str(PROGRAM), "run", str(workload), "--twin"]
        subprocess.run([*command, "--set", "run.measure=1"], capture_output=True)  # fills the build cache
        return whole_process(command, lambda code, _: code == 0)
    return Simulator("RTL", ".yaml", measure, only="cube6")


def booksim(program: Path) -> Simulator:
    # It exits with 255 both after a run and on a bad configuration, so only its last words tell them apart.
    return Simulator("BookSim", ".cfg", lambda workload: whole_process(
        [str(program), str(workload)], lambda code, output: code in (0, 255) and "Total run time" in output))


def noxim(program: Path, power: Path) -> Simulator:
    # It exits with 0 on a bad configuration too.
    return Simulator("Noxim", ".noxim", lambda workload: whole_process(
        [str(program), "-config", str(workload), "-power", str(power), "-seed", "1"],
        lambda code, output: code == 0 and "simulation completed" in output))


def cycles_of(scenario: Path) -> int:
    results = subprocess.check_output([PROGRAM, "run", scenario, "--json", "-"], stderr=subprocess.DEVNULL)
    return int(json.loads(results)["cycles"])


def cnsim(program: Path) -> Simulator:
    """Its seconds are scaled to the number of cycles that Flitwave runs."""
    def measure(workload: Path) -> Cost:
        settings = configparser.ConfigParser()
        settings.read(workload)
        measured = settings.getint("Simulation", "simulation_time")
        cost, printed = up_to_line([str(program), str(workload)], "Time elapsed:")
        # It prints the wall-clock time of the measured cycles, without start-up or its warm-up of half as
        # many again. A busy machine stretches that, so its CPU time over all the cycles is a cap.
        per_cycle = min(float(printed.rstrip("s\n")) / measured, cost.seconds / (measured + measured // 2))
        return Cost(per_cycle * cycles_of(workload.with_suffix(".yaml")), cost.megabytes)
    return Simulator("CNSim", ".cnsim", measure)


def median_costs(simulators: list[Simulator], workload: Path, runs: int) -> dict[str, Cost]:
    """Of those with a twin of the workload. They take turns, so that the machine's load falls on each."""
    twins = {each: workload.with_suffix(each.suffix) for each in simulators
             if fnmatch(workload.stem, each.only)}
    rounds = [{each.name: each.measure(twin) for each, twin in twins.items() if twin.exists()}
              for _ in range(runs)]
    return {name: Cost(statistics.median(costs[name].seconds for costs in rounds),
                       statistics.median(costs[name].megabytes for costs in rounds)) for name in rounds[0]}


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def cells_of(cost: Cost) -> list[str]:
    return [f"{cost.seconds:.3f}", f"{cost.megabytes:.1f}"]


def print_table(ours: Simulator, peers: list[Simulator], names: list[str], runs: int) -> None:
    columns = [f"{ours.name} CPU s", f"{ours.name} peak MB"]
    for peer in peers:
        columns += [f"{peer.name} CPU s", f"{peer.name} peak MB", "Speed ratio"]
    print_row(["Workload", *columns])
    print_row(["---"] + ["---:"] * len(columns))
    for name in names:
        costs = median_costs([ours, *peers], WORKLOADS[name], runs)
        cells = cells_of(costs[ours.name])
        for peer in peers:
            cost = costs.get(peer.name)
            cells += [*cells_of(cost), f"{cost.seconds / costs[ours.name].seconds:.2f}"] if cost else [""] * 3
        print_row([name, *cells])


def executable(text: str) -> Path:
    if not (os.path.isfile(text) and os.access(text, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{text} is not a program")
    return Path(text).absolute()


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("booksim", nargs="?", type=executable, metavar="BOOKSIM", help="a built BookSim 2")
    parser.add_argument("--noxim", type=executable, metavar="PATH", help="a built Noxim")
    parser.add_argument("--noxim-power", type=Path, metavar="FILE",
                        help="Noxim's own power file (default: power.yaml beside it)")
    parser.add_argument("--cnsim", type=executable, metavar="PATH", help="a built CNSim")
    parser.add_argument("--rtl", action="store_true", help="also time cube6 on the RTL, with Verilator")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="the median of N runs (default 3)")
    parser.add_argument("--only", action="append", choices=WORKLOADS, metavar="NAME",
                        help="one of %(choices)s; repeatable")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    peers = [booksim(options.booksim)] if options.booksim else []
    if options.noxim:
        power = options.noxim_power or options.noxim.with_name("power.yaml")
        if not power.is_file():
            parser.error(f"{power} is not a file; give Noxim's power file with --noxim-power")
        peers.append(noxim(options.noxim, power))
    elif options.noxim_power:
        parser.error("--noxim-power needs --noxim")
    if options.cnsim:
        peers.append(cnsim(options.cnsim))
    if options.rtl:
        peers.append(rtl())
    print_table(flitwave(), peers, options.only or list(WORKLOADS), options.runs)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
