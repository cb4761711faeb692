"""A scenario in, a result out: runs are repeated until the intervals are narrow enough."""

import math
from collections.abc import Callable

from pqsim.model.approximation.decomposition import Decomposition
from pqsim.model.result import Result
from pqsim.model.summary.assemble import Method, assemble
from pqsim.model.summary.estimates import Estimates, probe_error
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.scenario import Scenario

MOST_EXACT_STEPS = 2 * 10**9
_STEPS_PER_S = 140_000  # as measured on one core

DEFAULT_PRECISION = 0.03
_USUAL_STEPS = 250_000  # the most for probes, and again for replications, at the default precision
_MOST_STEPS = 10**8  # at any precision
_FEW_STEPS = 5_000  # a run that has no more is no quicker by probes


def simulate(scenario: Scenario, seed: int = 0, exact: bool = False, precision: float | None = None) -> Result:
    """Simulates a scenario. The same seed gives the same result.

    `precision` is how narrow the intervals on the targets, or else on the times, should be, as a share either way.
    """
    site = Site(scenario)
    model = Decomposition(site, seed)
    exact_steps = _exact_steps(model) if exact else model.pilot.database.steps
    width = precision or DEFAULT_PRECISION
    # An interval narrows with the root of the effort.
    steps = min(_MOST_STEPS, _USUAL_STEPS * max(0.4, DEFAULT_PRECISION / width) ** 2)
    is_small = exact_steps < max(_FEW_STEPS, 2 * (model.rates.steps + model.pilot.effort))
    if exact or (is_small and model.has_met_every_statement and width >= DEFAULT_PRECISION):
        luck = model.luck()
        estimates = _replicate(lambda n: _exact_run(site, f"{seed} {n}"), lambda _: luck, precision, steps)
        return assemble(estimates, Method(seed, True, 1, round(sum(run.effort for run in estimates.runs))))
    # Stop probing once the probes' error is below half of what chance will leave after all the runs.
    chance = Estimates([model.pilot], {}).least_chance() / math.sqrt(_most_runs(model.pilot, steps))
    model.refine(max(probe_error(width, model.pilot.is_random), chance / 2), steps)
    estimates = _replicate(model.run, lambda runs: model.shares(runs).errors(), precision, steps)
    return _approximate(estimates, model, seed)


def sketch(scenario: Scenario, seed: int = 0) -> Result:
    """The pilot alone. It may be well out, but errs alike for like scenarios, so it shows what a change does."""
    model = Decomposition(Site(scenario), seed)
    return _approximate(Estimates([model.pilot], {}), model, seed)


def exact_s(scenario: Scenario) -> float:
    """Roughly how long an exact run would take. Refuses one that is past the limit."""
    return _exact_steps(Decomposition(Site(scenario), 0)) / _STEPS_PER_S


def _exact_steps(model: Decomposition) -> float:
    steps = model.pilot.database.steps
    if steps > MOST_EXACT_STEPS:
        raise InputError(
            f"an exact run would take about {steps / 1e9:,.0f} billion steps, and the limit is "
            f"{MOST_EXACT_STEPS / 1e9:g} billion; leave out --exact, or try it on less data or a shorter time"
        )
    return steps


def _exact_run(site: Site, seed: str) -> Run:
    run = Run(site, seed)
    run.run()
    return run


def _most_runs(run: Run, steps: float) -> int:
    return max(1, int(steps / (run.effort + _FEW_STEPS))) if run.is_random else 1


def _replicate(
    make: Callable[[int], Run], errors: Callable[[list[Run]], dict[str, float]], precision: float | None, steps: float
) -> Estimates:
    """`errors` gives each job's standard error that replications do not show, as a share."""
    runs = [make(0)]
    most = _most_runs(runs[0], steps)
    while len(runs) < most:
        width = Estimates(runs, {}).excess_width(precision, DEFAULT_PRECISION)
        if width <= 1 or all(any(job.is_overloaded for job in run.jobs.values()) for run in runs):
            break
        wanted = min(most, math.ceil(len(runs) * min(4, max(1.5, width**2))))
        runs += [make(number) for number in range(len(runs), wanted)]
    return Estimates(runs, errors(runs))


def _approximate(estimates: Estimates, model: Decomposition, seed: int) -> Result:
    sampled_share = min(1, model.rates.steps / (estimates.typical.database.steps or 1))
    steps = model.rates.steps + sum(run.effort for run in estimates.runs)
    return assemble(estimates, Method(seed, False, float(sampled_share), round(steps)))
