"""A calibration: from a scenario and measured runs to a fitted scenario, with its errors.

This chooses the runs and quantities to fit, calls `fitting`, and cross-validates. Nodes of unequal speed are fitted
apart, from each node's CPU time.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from statistics import fmean, geometric_mean

import numpy as np

from pqsim.model.hardware.cpu import output
from pqsim.model.result import Result
from pqsim.spec.calibration import CalibratedInput, Calibration
from pqsim.spec.cpu_conversion import timed_on
from pqsim.spec.errors import InputError
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.fitting import Problem, Solution, Surrogate, solve
from pqsim.studies.calibration.quantities import (
    CPU,
    KINDS,
    Z90,
    Quantity,
    is_given,
    machine_quantities,
    movable,
    quantity,
    serial_work,
)
from pqsim.studies.calibration.ranges import Array, coverage
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.measures import DONE, status, total
from pqsim.studies.running.executor import CachedExecutor, Executor

_MOST_FITTED = 8  # different runs of a statement; more would take long and teach little
_MOST_CHECKED = 24  # of the others, which are only predicted
_FEWEST_TO_LEAVE_OUT = 3
_PINNED = 0.5  # a quantity whose posterior is narrower than this share of its prior counts as fitted
_SIMULATIONS_A_RUN = 20  # roughly, for the progress bar
SLOWDOWNS = "hardware.node_slowdowns"
CONTENTION = "hardware.node_contention"

_NOTABLY_SLOWER = 1.2  # times the quickest node's CPU time
_ALIKE_LOADS = 0.05  # loads closer than about twice this say nothing of how a node's slowness grows


@dataclass(frozen=True)
class Comparison:
    """A run beside its simulations."""

    run: Run
    before: Result | None
    """By the scenario as it was given, if the fit used this run."""
    fitted: Result | None
    """By the fit that used it."""
    left_out: Result | None
    """By a fit that did not."""

    def error(self, result: Result, measure: str = "elapsed_s") -> float:
        return MEASURES[measure](result) / self.run.measured[measure] - 1


@dataclass(frozen=True)
class Fit:
    scenario: Scenario
    comparisons: list[Comparison]
    priors: dict[str, str]
    """The value before the fit of each quantity that it moved."""
    implausible: list[str]
    """The hardware keys that it moved by more than twice their 90% range, which suggests a wrong input."""
    simulations: int
    slow_node_excess: float
    """The most CPU time, as a share, that one node took over another; 0 if they are taken to be alike."""

    @property
    def inputs(self) -> tuple[CalibratedInput, ...]:
        return self.scenario.calibration.inputs if self.scenario.calibration else ()


def fitted_errors(comparisons: Sequence[Comparison]) -> list[float]:
    return [abs(each.error(each.fitted)) for each in comparisons if each.fitted]


def left_out_errors(comparisons: Sequence[Comparison]) -> list[float]:
    return [abs(each.error(each.left_out)) for each in comparisons if each.left_out]


def calibrate(scenario: Scenario, runs: Sequence[Run], executor: Executor, measured: Sequence[str] = ()) -> Fit:
    """Fits a scenario to some runs. `measured` are the keys that were read straight from them."""
    listed = scenario.calibration.measured if scenario.calibration else ()
    for key in listed:
        if not is_given(scenario, key):
            raise InputError(f"calibration.measured: the scenario gives no value for {key}")
    nodes = SlowNodes(runs)
    slow = nodes.settings(nodes.instances)
    scenario = timed_on(scenario, override(scenario, slow))
    runs = [replace(run, settings=nodes.settings(sorted(run.node_cpu_s)) | run.settings) for run in runs]
    used = _evenly_spaced(runs, _MOST_FITTED)
    held_out = _evenly_spaced([run for run in runs if run not in used], _MOST_CHECKED)

    cached = CachedExecutor(executor, _SIMULATIONS_A_RUN * len(used))
    before = dict(zip(used, cached.run([run.scenario(scenario) for run in used]), strict=True))
    for run, result in before.items():
        if status(result) != DONE:
            raise InputError(f"{run.source}: this run ended, but its simulation is {status(result)}; see `pqsim run`")
    problem = Problem(scenario, used, _candidates(scenario, before), cached)
    timed = _timed_factors(before)
    required = [number for number, each in enumerate(problem.quantities) if each.key in timed]
    solution, surrogate = solve(problem, _starts(scenario, problem.quantities, before), required)
    fitted = override(scenario, problem.settings(solution.scores))

    left_out = {} if held_out else _leave_one_out(surrogate, required)
    left_out |= dict(zip(held_out, cached.run([run.scenario(fitted) for run in held_out]), strict=True))
    after = dict(zip(used, problem.results(solution.scores), strict=True))
    comparisons = [
        Comparison(run, before.get(run), after.get(run), left_out.get(run))
        for run in runs
        if run in before or run in left_out
    ]

    inputs = _inputs(solution, surrogate, timed)
    inputs += [CalibratedInput(key=key, basis="fitted") for key in slow]
    inputs += [CalibratedInput(key=key, basis="measured") for key in dict.fromkeys([*measured, *listed])]
    covers = coverage((run.scenario(fitted), result) for run, result in after.items())
    error = max(_rms(fitted_errors(comparisons)), _rms(left_out_errors(comparisons) or [0]))
    record = Calibration.model_validate(
        {"runs": len(used), "cost_table": 2, "error": round(min(1, error), 2), "covers": covers, "inputs": inputs}
    )
    moved = {problem.quantities[number]: abs(solution.scores[number]) for number in solution.free}
    return Fit(
        override(fitted, {"calibration": record}),
        comparisons,
        {each.key: each.text(0) for each in moved},
        [each.key for each, score in moved.items() if score > 2 * Z90 and each.key.startswith("hardware.")],
        len(cached),
        nodes.worst_excess if slow else 0,
    )


def _evenly_spaced(runs: Sequence[Run], most: int) -> list[Run]:
    """The runs at up to `most` points of each statement, evenly spaced from the quickest to the slowest."""
    kept = set()
    for statement in {run.statement for run in runs}:
        own = sorted((run for run in runs if run.statement == statement), key=lambda run: run.elapsed_s)
        points = list(dict.fromkeys(run.point for run in own))
        kept |= {points[round(at)] for at in np.linspace(0, len(points) - 1, min(most, len(points)))}
    return [run for run in runs if run.point in kept]


def _statements(result: Result) -> list[str]:
    return list(dict.fromkeys(execution.statement for execution in result.executions))


def _candidates(scenario: Scenario, before: dict[Run, Result]) -> list[Quantity]:
    """The quantities that may be moved, given the statements that ran and what was measured of them."""
    ran = {name for result in before.values() for name in _statements(result)}
    names = [name for name in scenario.statements if name in ran]
    is_varied = len({run.point for run in before}) > 1
    # More CPU work could explain any one elapsed time, so it takes other evidence to put the blame there.
    may_be_cpu = is_varied or any("cpu_s" in run.measured or each.bottleneck in CPU for run, each in before.items())
    keys = [f"statements.{name}.cpu_factor" for name in names if may_be_cpu]
    if is_varied:  # at one load, these cannot be told from more CPU work
        keys += ["hardware.cpu.turbo", "hardware.cpu.memory_bus_load"]
    if any("temp_written_bytes" in run.measured for run in before):
        keys += ["costs.row_overhead", "costs.hash_entry"]
    found = [quantity(scenario, key) for key in keys]
    for name in names:
        own = [run for run, result in before.items() if name in _statements(result)]
        # One elapsed time cannot show serial work, and a report of each process has shown it already.
        can_show = len({run.point for run in own}) > 1 or any("cpu_s" in run.measured for run in own)
        if can_show and not all(run.profiled for run in own):
            found += serial_work(scenario, name)
    return [*movable(scenario, found), *machine_quantities(scenario)]


def _timed_factors(before: dict[Run, Result]) -> set[str]:
    """The keys of the CPU work of the statements whose own CPU time was measured."""
    alone = [_statements(result) for run, result in before.items() if "cpu_s" in run.measured]
    return {f"statements.{names[0]}.cpu_factor" for names in alone if len(names) == 1}


def _starts(scenario: Scenario, quantities: Sequence[Quantity], before: dict[Run, Result]) -> list[Array]:
    """Starting points. A resource that is not yet the limit has no gradient, so disks and CPUs each get their own."""

    def scores(scales: dict[str, float]) -> Array:
        return np.array(
            [np.clip(q.score(q.prior * scales[q.key]), *q.bounds) if q.key in scales else 0 for q in quantities]
        )

    by_cpu_time: dict[str, float] = {}
    by_elapsed_time: dict[str, float] = {}  # the most CPU work that the elapsed times leave room for
    points: dict[str, set[object]] = {}
    for run, result in before.items():
        hardware = run.scenario(scenario).hardware
        cores = hardware.nodes * output(hardware.cpu, hardware.cpu.cores * hardware.cpu.threads_per_core)
        at_once = sum(each.weight * each.dop * each.elapsed_s for each in result.executions) / result.elapsed_s
        cpu_s = total(result, "cpu_s") or math.inf
        for name in _statements(result):
            key = f"statements.{name}.cpu_factor"
            points.setdefault(key, set()).add(run.point)
            room = max(1e-3, run.elapsed_s * min(cores, at_once) / cpu_s)
            by_elapsed_time[key] = min(room, by_elapsed_time.get(key, math.inf))
            if "cpu_s" in run.measured:
                by_cpu_time.setdefault(key, max(1e-3, run.measured["cpu_s"] / cpu_s))
    # The CPU work can be no more than the cores could do in the measured time.
    cpu = {key: min(1, room) for key, room in by_elapsed_time.items()} | by_cpu_time
    quicker = geometric_mean(result.elapsed_s / run.elapsed_s for run, result in before.items())
    disks = {each.key: quicker for each in quantities if each.kind is KINDS["transfer_rate"]}
    # Raising the CPU work until it is the limit needs evidence from at least two different runs.
    varied = {key: room for key, room in by_elapsed_time.items() if len(points[key]) > 1}
    return [scores(cpu), scores(cpu | disks), scores(cpu | varied | by_cpu_time)]


def _leave_one_out(surrogate: Surrogate, required: Sequence[int]) -> dict[Run, Result]:
    """Each run, simulated in full after a fit on the surrogate that has neither it nor its repeats."""
    problem = surrogate.problem
    trials = []
    for run in problem.runs:
        if len({other.point for other in problem.runs if other.statement == run.statement}) >= _FEWEST_TO_LEAVE_OUT:
            repeats = [other for other in problem.runs if other.point == run.point]
            trials.append((run, surrogate.select(required, without=repeats).scores))
    return {run: result for (run, _), result in zip(trials, problem.simulate(trials), strict=True)}


def _inputs(solution: Solution, surrogate: Surrogate, timed: Collection[str]) -> list[CalibratedInput]:
    covariance = surrogate.covariance(solution)
    widths = np.sqrt(np.diag(covariance))
    correlations = (covariance / np.outer(widths, widths)).round(2) + 0.0  # adding zero turns -0.0 into 0.0
    inputs = []
    for number, each in enumerate(surrogate.problem.quantities):
        score = float(solution.scores[number])
        width = float(widths[number])
        is_learnt = number in solution.free or width < _PINNED
        inputs.append(
            CalibratedInput(
                key=each.key,
                basis="measured" if each.key in timed else "fitted" if is_learnt else "assumed",
                value=each.text(score),
                fast=each.text(score - Z90 * width),
                slow=each.text(score + Z90 * width),
                correlations=tuple(np.trim_zeros(correlations[number, :number], "b").tolist()),
            )
        )
    return inputs


def _rms(errors: Sequence[float]) -> float:
    return math.sqrt(fmean(error**2 for error in errors))


class SlowNodes:
    """By instance, how much of its slowness is always there, and how much comes with each other busy core.

    Runs at different loads tell the two apart. One run cannot, and then each is given half.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self.instances = sorted({instance for run in runs for instance in run.node_cpu_s})
        seen = {instance: _observations(instance, runs) for instance in self.instances}
        self.worst_excess = max((excess for own in seen.values() for _, excess in own), default=0)
        self._slowdown_parts = {instance: _slowdown_parts(own) for instance, own in seen.items()}

    def settings(self, instances: Sequence[int]) -> dict[str, str]:
        """For a machine made of these instances. There are none if the nodes are much alike."""
        if 1 + self.worst_excess < _NOTABLY_SLOWER or not instances:
            return {}
        always, by_load = zip(*(self._slowdown_parts[instance] for instance in instances), strict=True)
        return {
            SLOWDOWNS: f"[{', '.join(f'{1 + each:.2f}' for each in always)}]",
            CONTENTION: f"[{', '.join(f'{min(1, each):.1%}' for each in by_load)}]",
        }


def _observations(instance: int, runs: Sequence[Run]) -> list[tuple[float, float]]:
    """Its mean busy cores, and its excess over the quickest node, in each run that can compare it."""
    return [
        (own_s / run.elapsed_s, own_s / min(run.node_cpu_s.values()) - 1)
        for run in runs
        if (own_s := run.node_cpu_s.get(instance)) and len(run.node_cpu_s) > 1 and all(run.node_cpu_s.values())
    ]


def _slowdown_parts(observations: list[tuple[float, float]]) -> tuple[float, float]:
    """The intercept and slope of a node's excess CPU time against its busy cores, by least squares."""
    if not observations:
        return 0, 0
    loads, excesses = np.array(observations).T
    terms = np.column_stack([np.ones(len(loads)), loads / loads.mean()])
    by_load = float(np.linalg.lstsq(terms, excesses, rcond=_ALIKE_LOADS)[0][1].clip(0, excesses.mean()))
    return float(excesses.mean()) - by_load, by_load / float(loads.mean())
