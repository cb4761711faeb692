"""A scenario in, a result out: runs are repeated until the intervals are narrow enough.

The default mode runs every request after all where that is cheaper than its probes, or where it is affordable and they
cannot settle a figure.

Effort is counted in *steps*: bursts of CPU simulated request by request, or what costs as much. *Chance* is in a
workload's arrivals, pauses and choices of statement. *Luck* is in the places and times of its requests.
"""

import math
from collections.abc import Callable

from pqsim.model.approximation.decomposition import Decomposition
from pqsim.model.result import Result
from pqsim.model.summary.assemble import Method, assemble
from pqsim.model.summary.estimates import FEWEST_RUNS, Estimates, probe_error, probes_margin
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario

MOST_EXACT_STEPS = 2 * 10**9
MOST_EXECUTIONS = 2_000_000  # that the default mode takes one by one, in some minutes and a gigabyte

DEFAULT_PRECISION = 0.03
_USUAL_STEPS = 250_000  # the budget for probes, and again for replications, at the default precision
_MOST_STEPS = 10**8  # at any precision
_FEW_STEPS = 5_000  # a run that has no more is no quicker by probes
_FAR = 2  # times the aim: a figure that is this unsure is worth more than one budget
_MOST_BUDGETS = 3  # that such a figure may have, of probes or of exact runs


def simulate(scenario: Scenario, seed: int = 0, exact: bool = False, precision: float | None = None) -> Result:
    """Simulates a scenario. The same seed gives the same result.

    `precision` is how narrow the intervals on the targets, or else on the times, should be, as a share either way.
    """
    model = _decomposed(scenario, seed)
    width = precision or DEFAULT_PRECISION
    # An interval narrows with the root of the effort.
    steps = min(_MOST_STEPS, _USUAL_STEPS * max(0.4, DEFAULT_PRECISION / width) ** 2)
    exact_steps = _exact_steps(model) if exact else model.exact_steps
    if exact or exact_steps < max(_FEW_STEPS, 2 * (model.rates.steps + model.pilot.effort)):
        return _exactly(model, seed, precision, steps)

    chances = Estimates([model.pilot], {}).chances()
    timelines = _most_runs(model.pilot, steps)
    # Stop probing once the probes' error is below a quarter of what chance will leave after all the timelines.
    least_chance = min(chances.values(), default=0) / math.sqrt(timelines)
    wanted_error = max(probe_error(width, model.pilot.is_random), least_chance / 4)
    # A random day has many mixes to learn. Where one run would be enough, probes are not worth more than an exact one.
    model.refine(wanted_error, 2 * steps if model.pilot.is_random else min(steps, exact_steps))

    exact_runs = min(FEWEST_RUNS, _MOST_BUDGETS * steps // (exact_steps + _FEW_STEPS))
    most_error = max(wanted_error, probe_error(width, is_random=False))  # more would by itself pass the width
    if exact_runs and _exact_is_better(model, most_error, chances, timelines, exact_runs):
        # What unsettles probes is often luck that they understate, so the run is repeated if that is affordable.
        return _exactly(model, seed, precision, steps, has_luck=exact_runs == FEWEST_RUNS)
    if not model.pilot.is_random:  # exact runs are no way out, so a figure that is far from its aim gets more probes
        model.refine(_FAR * most_error, (_MOST_BUDGETS - 1) * steps)

    def margins(runs: list[Run]) -> dict[str, float]:
        shares = model.shares(runs)
        probes = shares.probes_behind()
        return {job: probes_margin(error, probes[job]) for job, error in shares.errors().items()}

    return _approximate(_replicate(model.run, margins, precision, steps, has_luck=False), model, seed)


def sketch(scenario: Scenario, seed: int = 0) -> Result:
    """The pilot alone. It may be well out, but errs alike for like scenarios, so it shows what a change does."""
    model = _decomposed(scenario, seed)
    return _approximate(Estimates([model.pilot], {}), model, seed)


def steps_if_exact(scenario: Scenario) -> float:
    """Roughly what an exact run would cost. Refuses one that is past the limit."""
    return _exact_steps(_decomposed(scenario, 0))


def _decomposed(scenario: Scenario, seed: int) -> Decomposition:
    return Decomposition(Site(scenario), seed, MOST_EXECUTIONS)


def _exact_steps(model: Decomposition) -> float:
    steps = model.pilot.database.steps
    if steps > MOST_EXACT_STEPS:
        raise InputError(
            f"an exact run would take about {steps / 1e9:,.0f} billion steps, and the limit is "
            f"{MOST_EXACT_STEPS / 1e9:g} billion; leave out --exact, or try it on less data or a shorter time"
        )
    return steps


def _exact_is_better(
    model: Decomposition, most_error: float, chances: dict[str, float], timelines: int, exact_runs: float
) -> bool:
    """Whether the probes leave some job more than `most_error`, and the exact runs would leave it less in all.

    `chances` has what a random workload adds to the standard error of one run, in either mode.
    """
    luck: dict[str, float] = {}  # in an exact run's requests. Several runs average it out, and show what is left
    if exact_runs < FEWEST_RUNS:
        luck = model.luck()
        most_error *= 2  # that luck is only a guess, so the gain must be plain
    for job, error in model.shares([model.pilot]).errors().items():
        chance = chances.get(job, 0)
        exact_error = math.hypot(luck.get(job, 0), chance) / math.sqrt(exact_runs)
        if error > most_error and exact_error < math.hypot(error, chance / math.sqrt(timelines)):
            return True
    return False


def _exactly(model: Decomposition, seed: int, precision: float | None, steps: float, has_luck: bool = False) -> Result:
    luck = model.luck()
    has_luck |= max(luck.values(), default=0) > probe_error(precision or DEFAULT_PRECISION, is_random=False)

    def make(number: int) -> Run:
        run = Run(model.pilot.site, f"{seed} {number}")
        run.run()
        return run

    def margins(runs: list[Run]) -> dict[str, float]:
        if len(runs) >= FEWEST_RUNS:
            return {}
        return {job: probes_margin(each / math.sqrt(len(runs))) for job, each in luck.items()}

    estimates = _replicate(make, margins, precision, steps, has_luck)
    return assemble(estimates, Method(seed, True, 1, round(sum(run.effort for run in estimates.runs))))


def _most_runs(run: Run, steps: float) -> int:
    return max(1, int(steps / (run.effort + _FEW_STEPS)))


def _replicate(
    make: Callable[[int], Run],
    margins: Callable[[list[Run]], dict[str, float]],
    precision: float | None,
    steps: float,
    has_luck: bool,
) -> Estimates:
    """Repeats a run whose workload is random, or that `has_luck` enough in its requests to matter.

    `margins` gives each job's margin that the replications do not show, as a share.
    """
    runs = [make(0)]
    is_random = runs[0].is_random
    usual = _most_runs(runs[0], steps) if is_random or has_luck else 1
    most = max(usual, _most_runs(runs[0], _MOST_BUDGETS * steps)) if has_luck else usual
    if has_luck:
        runs += [make(number) for number in range(1, min(most, FEWEST_RUNS))]
    while len(runs) < most:
        width = Estimates(runs, {}).excess_width(precision, DEFAULT_PRECISION)
        # Few random workloads ever reach the aim, so they have the larger budget only while they are far from it.
        allowed = usual if is_random and width < _FAR else most
        if width <= 1 or len(runs) >= allowed:
            break
        if all(any(job.is_overloaded for job in run.jobs.values()) for run in runs):
            break
        wanted = min(allowed, math.ceil(len(runs) * min(4, max(1.5, width**2))))
        runs += [make(number) for number in range(len(runs), wanted)]
    return Estimates(runs, margins(runs))


def _approximate(estimates: Estimates, model: Decomposition, seed: int) -> Result:
    sampled_share = min(1, model.rates.steps / (estimates.typical.database.steps or 1))
    steps = model.rates.steps + sum(run.effort for run in estimates.runs)
    return assemble(estimates, Method(seed, False, float(sampled_share), round(steps)))
