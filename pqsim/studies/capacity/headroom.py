"""How much more load or data a machine takes before the first target is missed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pqsim.model.result import Job
from pqsim.spec import limits
from pqsim.spec.errors import InputError, unknown
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.growth import is_load, scaled
from pqsim.studies.capacity.steps import Steps
from pqsim.studies.capacity.threshold_search import ThresholdSearch
from pqsim.studies.capacity.trials import Trial, require_targets, used
from pqsim.studies.measures import DONE
from pqsim.studies.running.executor import CachedExecutor, Executor

DATA = "data"
LOAD = "load"
STEP = 0.02
"""Each step is this much more than the last, or one session if that is more."""
_MOST_TIMES = 100  # the search goes no further from today, either way
_SURE_STEPS = 5  # that may be too close to call before the limit is sought more precisely
_CUTS = (1, 1.6, 2.5, 6, _MOST_TIMES)  # today's amount is divided by these, until one meets the targets
_FOR_THE_CURVE = (0.25, 0.5, 0.75)  # times the first amount that fails
_PAST_THE_MISS = 1.25  # a further point for sessions, to show throughput levelling off; arrivals would only pile up
_ALIKE = 1.2  # amounts closer than this make one point on a chart


@dataclass(frozen=True)
class Dimension:
    """What is increased: the data, all the load, or one job's load."""

    name: str
    """`data`, `load`, or a job's name."""
    unit: str
    """`bytes`, `sessions`, `per_s`, or `times` today's."""
    today: float
    tables: tuple[str, ...] = ()
    jobs: tuple[str, ...] = ()

    def at(self, scenario: Scenario, amount: float) -> Scenario:
        factor = amount / self.today
        return scaled(scenario, dict.fromkeys(self.tables, factor), dict.fromkeys(self.jobs, factor))

    def amounts(self, most: float) -> list[float]:
        """Every step, from far below today's amount to far above it."""
        amounts = [self.today]
        while (less := self._next(amounts[0], -1)) >= self.today / _MOST_TIMES:
            amounts.insert(0, less)
        while (more := self._next(amounts[-1], 1)) <= min(most, self.today * _MOST_TIMES):
            amounts.append(more)
        return amounts

    def _next(self, amount: float, way: int) -> float:
        return amount + way * max(1, int(amount * STEP)) if self.unit == "sessions" else amount * (1 + STEP) ** way


@dataclass(frozen=True)
class Headroom:
    """The headroom in one dimension."""

    dimension: Dimension
    trials: dict[float, Trial]
    """By amount, in order."""
    most: float | None
    """The step before the first miss: less than today's if that misses, and None if every step does."""
    first_miss: float | None
    """None if the search reached its end without one."""
    doubtful: list[float]
    """The steps from the first that is too close to call, up to `sure_miss`."""
    sure_miss: float | None
    """The first that is known to miss by more than the uncertainty; None if the search reached its end without one."""

    @property
    def job(self) -> str | None:
        """The job whose throughput and response are charted: the one that grows, or else the first to miss."""
        trial = self.trials[self.first_miss or self.dimension.today]
        names = [job.name for t in self.trials.values() if t.result for job in t.result.jobs if job.mean_s]
        preferred = [self.dimension.name, *([trial.tightest.job] if trial.tightest else []), *names]
        return next((name for name in preferred if name in names), None)

    @property
    def curve(self) -> dict[float, Job]:
        """That job's figures, at each amount where all the work was done."""
        return {
            amount: job
            for amount, trial in self.trials.items()
            if trial.result and trial.status == DONE
            for job in trial.result.jobs
            if job.name == self.job and job.mean_s
        }

    @property
    def knee(self) -> float | None:
        """The load with the most throughput for its response time (Kleinrock's power), if the curve passes it."""
        curve = self.curve
        if self.dimension.tables or not curve:
            return None
        knee = max(curve, key=lambda amount: curve[amount].throughput_per_s / curve[amount].mean_s)
        return knee if knee < max(self.trials) else None


def dimensions(scenario: Scenario, names: Sequence[str] = ()) -> list[Dimension]:
    """Those that are named; by default each job that grows with its users, or else the only job, and the data."""
    jobs = scenario.workload
    tables = scenario.database.tables
    loads = tuple(name for name, job in jobs.items() if is_load(job))
    known = {LOAD: Dimension(LOAD, "times", 1, jobs=loads)} if loads else {}
    if tables:
        known[DATA] = Dimension(DATA, "bytes", sum(table.size_bytes for table in tables.values()), tuple(tables))
    for name, job in jobs.items():
        unit = "times" if job.background else "per_s" if job.arrivals_per_s else "sessions"
        known[f"jobs.{name}" if name in (DATA, LOAD) else name] = Dimension(
            name, unit, job.arrivals_per_s or job.sessions, jobs=(name,)
        )
    if strays := [name for name in names if name not in known]:
        raise InputError(f"--of: {unknown('job', strays[0], known)}")
    if names:
        return [known[name] for name in dict.fromkeys(names)]
    if not known:
        raise InputError("there is nothing to have more of: the scenario has no tables and no workload")
    # Nobody runs more copies of one step of a batch.
    growing = loads or (jobs if len(jobs) == 1 or not tables else ())
    own = [each for key, each in known.items() if key not in (DATA, LOAD) and each.name in growing]
    return [*own, known[DATA]] if tables else own


def headroom(scenario: Scenario, wanted: Sequence[Dimension], executor: Executor) -> list[Headroom]:
    require_targets(scenario)
    cached = CachedExecutor(executor, 12 * len(wanted))
    return [_room(scenario, dimension, cached) for dimension in wanted]


def _room(scenario: Scenario, dimension: Dimension, cached: CachedExecutor) -> Headroom:
    sessions = sum(job.sessions for job in scenario.workload.values())
    grows_sessions = dimension.unit == "sessions" or dimension.name == LOAD
    amounts = dimension.amounts(dimension.today * limits.SESSIONS // sessions if grows_sessions else float("inf"))

    def nearest(amount: float) -> int:
        return min(range(len(amounts)), key=lambda step: abs(amounts[step] - amount))

    log_sizes = [math.log(amount) for amount in amounts]
    search = ThresholdSearch(Steps(lambda step: dimension.at(scenario, amounts[step]), log_sizes, cached))
    cuts = (nearest(dimension.today / cut) for cut in _CUTS)
    end = len(amounts) - 1
    start = next((step for step in cuts if search.settle(step).met), None)

    def trials() -> dict[float, Trial]:
        return {amounts[step]: trial for step, trial in search.trials.items()}

    if start is None:
        return Headroom(dimension, trials(), None, dimension.today, [], None)
    search.find([used], start, end, thorough=True)
    if (miss := search.first(used, start)) is not None:
        shares = (*_FOR_THE_CURVE, _PAST_THE_MISS) if dimension.unit == "sessions" else _FOR_THE_CURVE
        search.visit(
            nearest(amount)
            for amount in (share * amounts[miss] for share in shares)
            if not any(1 / _ALIKE < amounts[step] / amount < _ALIKE for step in search.trials)
        )
        search.find([used], start, end, thorough=True)  # in case one of those has failed
    search.refine(used, start, end, _SURE_STEPS, thorough=True)
    search.find_sure_failure(used, start, end)
    miss, earliest, latest = search.crossing(used, start, end)
    return Headroom(
        dimension,
        trials(),
        most=amounts[-1 if miss is None else miss - 1],
        first_miss=None if miss is None else amounts[miss],
        doubtful=[] if earliest is None else amounts[earliest:latest],
        sure_miss=None if latest is None else amounts[latest],
    )
