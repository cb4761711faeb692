"""Fits the CPU costs to SQL Monitor reports, and prints the error on each when it is left out.

    python benchmarks/cpu_costs.py REPORT...

Each report is imported without its CPU time and compiled, which gives its CPU as a sum of counts times costs. The
costs are fitted to each report's total and, where it has activity samples, to the time of each kind of plan line.
The fit is ridge regression on logarithms: a cost stays near the optimizer's figure times one factor that all share,
unless the reports say otherwise. Runs of one plan together weigh as much as a plan that has one report.

The reports do not name their processors, so all are taken to have pqsim's default clock.
"""

import re
import statistics
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from pqsim.importers.files import read_reports, report_scenario
from pqsim.importers.plans.printed_plan import CPU
from pqsim.oracle.program import Placement
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario

# Where each cost starts: the optimizer's figure, or a guess in proportion to those.
FITTED = {"row": 200, "hash_build": 150, "hash_probe": 100, "join_row": 50, "aggregate": 100, "send_row": 50}
FITTED |= {"hash_miss": 200, "copy_byte": 0.5, "message": 4000, "remote_message": 20000}
# No report shows these apart, so they take only the shared factor.
SCALED = {"filter": 50, "compare": 46, "decompress": 100, "compress": 1000, "fetch_row": 100, "change_row": 5000}
SCALED |= {"load_row": 2000}
START = FITTED | SCALED
KINDS = {
    "scan": "TABLE ACCESS.* FULL|PX BLOCK",
    "send": "PX SEND|PX RECEIVE",
    "join": "(HASH|MERGE) JOIN",
    "total": "SORT AGGREGATE|(HASH|SORT) GROUP BY",
}
SPREAD = np.log(2)  # of a cost about its start, and of a measurement about the model: a factor of two. A guess.
FEWEST_SAMPLES = 4
LEAST_FITTED_S = 0.1  # a shorter run is mostly start-up, and its time is rounded to a figure or two
MACHINE = {"memory": "1T", "storage": {"any": {"disk": {"capacity": "1000 TB", "transfer_rate": "1 GB/s"}}}}


@dataclass
class Measurement:
    cpu_s: float
    fixed_s: float  # from the costs that are not fitted
    s_per_cycle: np.ndarray  # for each cost in START

    def ratio(self, costs):
        return (self.fixed_s + self.s_per_cycle @ costs) / self.cpu_s


@dataclass
class Run:
    name: str
    plan: int
    whole: Measurement
    parts: list[Measurement]


def modelled_s(report, imported, costs):
    """CPU seconds in all, and for each kind of line."""
    hardware = dict(MACHINE)
    if report.nodes > 1:
        hardware |= {"architecture": "cluster", "nodes": report.nodes, "interconnect": {"bandwidth": "1 GB/s"}}
    scenario = Scenario.model_validate(imported | {"hardware": hardware, "costs": costs})
    [cursor] = Site(scenario).all_cursors
    servers = tuple(server % report.nodes for server in range(report.dop)) if report.dop > 1 else ()
    program = cursor.program(Placement(0, servers))
    start_up = sum(stage.setup_cycles * len(stage.nodes) for phase in program.phases for stage in phase.stages)
    start_up += report.servers * scenario.costs.enlist_server_cycles
    cycles = [start_up + sum(line.cycles for line in program.lines)]
    cycles += [sum(line.cycles for line in program.lines if re.match(kind, line.operation)) for kind in KINDS.values()]
    return np.array(cycles) / scenario.hardware.cpu.cycles_per_s


def run_of(name, report):
    imported = report_scenario(report, measured_cpu=False)
    free = dict.fromkeys(START, 0)
    fixed_s = modelled_s(report, imported, free)
    slopes = np.array([modelled_s(report, imported, free | {cost: 1}) - fixed_s for cost in START]).T
    lines = report.plan.lines
    all_samples = sum(line.activity.get(CPU, 0) for line in lines)
    parts = []
    for row, kind in enumerate(KINDS.values(), 1):
        samples = sum(line.activity.get(CPU, 0) for line in lines if re.match(kind, line.operation))
        if samples >= FEWEST_SAMPLES and slopes[row].any():
            parts.append(Measurement(report.cpu_s * samples / all_samples, fixed_s[row], slopes[row]))
    return Run(name, report.plan.hash_value, Measurement(report.cpu_s, fixed_s[0], slopes[0]), parts)


def costs_at(logs):
    """The first is the logarithm of the shared factor, and the rest are those of each fitted cost's own."""
    return np.array(list(START.values())) * np.exp(logs[0] + np.pad(logs[1:], (0, len(SCALED))))


def fit(runs):
    runs = [run for run in runs if run.whole.cpu_s >= LEAST_FITTED_S]
    repeats = Counter(run.plan for run in runs)

    def residuals(logs):
        costs = costs_at(logs)
        errors = [(np.log(each.ratio(costs)), repeats[run.plan]) for run in runs for each in (run.whole, *run.parts)]
        # Soft L1 loss, so that one odd plan does not drag every cost with it.
        softened = [error / np.sqrt(count * (1 + np.hypot(1, error / SPREAD)) / 2) for error, count in errors]
        return np.concatenate([softened, logs]) / SPREAD

    return least_squares(residuals, np.zeros(1 + len(FITTED))).x


def read_runs(paths):
    """Finished runs only, each of them once."""
    runs = {}
    for path in map(Path, paths):
        try:
            reports = read_reports(path)
        except InputError:
            continue
        for report in reports:
            if report.cpu_s and report.dop and not report.plan.is_partial:
                runs.setdefault((report.plan.hash_value, round(report.cpu_s, 2)), (path.name, report))
    return [run_of(*each) for each in runs.values()]


def median_factor(ratios):
    return statistics.median(max(ratio, 1 / ratio) for ratio in ratios)


def main(paths):
    runs = read_runs(paths)
    logs = fit(runs)
    print(f"Shared factor {np.exp(logs[0]):.2f}")
    for (cost, start), cycles in zip(START.items(), costs_at(logs), strict=True):
        print(f"  {cost:15} {start:7g} -> {float(f'{cycles:.2g}'):7g}  {'fitted' if cost in FITTED else 'scaled'}")
    print("\nModelled over measured CPU: unfitted; fitted without the report; without any report of its plan")
    table = []
    for run in runs:
        without_report = fit([other for other in runs if other is not run])
        without_plan = fit([other for other in runs if other.plan != run.plan])
        table.append([run.whole.ratio(costs_at(each)) for each in (0 * logs, without_report, without_plan)])
        print(f"  {run.name:42} {run.whole.cpu_s:9.3f} s", *(f"{ratio:7.2f}" for ratio in table[-1]))
    print(f"  {'Median factor, over reports':54}", *(f"{median_factor(column):7.2f}" for column in np.transpose(table)))
    plans = {run.plan: row for run, row in reversed(list(zip(runs, table, strict=True)))}
    by_plan = np.transpose(list(plans.values()))
    print(f"  {'Median factor, over the first report of each plan':54}", *(f"{median_factor(c):7.2f}" for c in by_plan))


if __name__ == "__main__":
    main(sys.argv[1:])
