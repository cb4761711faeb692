"""Published measurements, predicted by fits that never saw them, beside the curves that a planner would fit instead.

A case is a scenario with a `case` key, which holds the published runs and says which of them to fit.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Literal, NamedTuple

import numpy as np

from pqsim.spec import bundled
from pqsim.spec.base import Spec
from pqsim.spec.calibration import CalibratedInput
from pqsim.spec.errors import InputError, unknown
from pqsim.spec.input_files import validate
from pqsim.spec.loading import build
from pqsim.spec.merging import read
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.calibrate import calibrate
from pqsim.studies.calibration.ranges import estimate_range
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.measures import total
from pqsim.studies.ranking import Objective
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.workers import on_cores

FOLDER = bundled.ROOT / "experiments" / "validation"
PQSIM = "pqsim"
NAPKIN = "napkin"

_JUDGED = MEASURES | {"peak_memory_bytes": lambda result: total(result, "peak_memory_bytes")}
_MOST_PREDICTED = 6  # of a series that is fitted, evenly spaced: neighbours in a long one say the same

Terms = Callable[[float], list[float]]

LAWS: dict[str, Terms] = {
    "Amdahl": lambda n: [1 / n, 1 - 1 / n],
    # Gunther's Universal Scalability Law adds a cost for each pair of workers.
    "USL": lambda n: [1 / n, 1 - 1 / n, n - 1],
}
"""The time for fixed work on n workers is a sum of these terms, each with a weight that is not negative."""


class Case(Spec):
    title: str
    credit: str
    about: str
    seen: Literal["no", "yes", "shaped it"] = "yes"
    """Whether its measurements were in view when the model was written."""
    simulated: bool = False
    """Its figures are another simulator's, and not a real machine's."""
    cause: str | None = None
    """Why pqsim misses, as far as can be told."""
    measure: str = "elapsed_s"
    """What is judged."""
    napkin: str | None = None
    """How the figures in the column `napkin` were worked out: what a planner would expect without a simulator."""
    parallelism: str | None = None
    """The column that counts workers, for the scaling laws."""
    work_grows: bool = False
    """Each worker brings its own work."""
    fits: tuple[dict[str, tuple[str, ...]], ...] = ({},)
    """Each picks the runs to fit, by the values in a column, and predicts the rest. By default nothing is fitted."""
    columns: tuple[str, ...]
    """As in a CSV of runs. For SQL Monitor reports also `node_cpu_s`, a figure a node, and `unmodelled_wait_s`."""
    runs: tuple[tuple[str, ...], ...]


class _File(Spec):
    case: Case


class Point(NamedTuple):
    """A run that no fit saw."""

    run: Run
    measured: float
    predictions: dict[str, float]
    """By pqsim, and by each simple rival: a scaling law or a napkin estimate."""
    bounds: tuple[float, float] | None
    """Of pqsim's 90% range, which only a time has."""
    interpolates: bool

    def error(self, predictor: str = PQSIM) -> float:
        return self.predictions[predictor] / self.measured - 1

    @property
    def is_held(self) -> bool:
        return self.bounds is not None and self.bounds[0] <= self.measured <= self.bounds[1]


@dataclass(frozen=True)
class Trial:
    """One fit of one case."""

    name: str
    case: Case
    fitted_on: dict[str, tuple[str, ...]]
    moved: list[CalibratedInput]
    """What the fit changed."""
    points: list[Point]

    def mean_error(self, predictor: str = PQSIM) -> float:
        return fmean(abs(point.error(predictor)) for point in self.points)

    @property
    def best_rival(self) -> str | None:
        """Chosen after the fact, which favours the rivals."""
        return min(
            self.points[0].predictions.keys() - {PQSIM}, key=lambda name: (self.mean_error(name), name), default=None
        )

    @property
    def spans(self) -> list[float]:
        """Of the ranges: the high end over the low."""
        return [point.bounds[1] / point.bounds[0] for point in self.points if point.bounds]


def own_error(trials: Sequence[Trial], interpolates: bool) -> float:
    """The model's error as a range uses it: the root mean square of the logarithm, in the median trial."""
    errors = [[point.error() for point in trial.points if point.interpolates == interpolates] for trial in trials]
    return median([math.sqrt(fmean(math.log1p(error) ** 2 for error in own)) for own in errors if own] or [math.nan])


def load_cases(patterns: Sequence[str] = (), folder: Path = FOLDER) -> dict[str, tuple[Case, Scenario]]:
    """By name: all, or those that some names with `*` match. A file without a `case` is there to be extended."""
    documents = {path.stem: read(path) for path in sorted(folder.glob("*.yml"))}
    cases = {name: own for name, document in documents.items() if (own := document.take("case")).data}
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in cases):
            raise InputError(unknown("case", pattern, cases))
    return {
        name: (validate(_File, own).case, build(documents[name]))
        for name, own in cases.items()
        if not patterns or any(fnmatchcase(name, pattern) for pattern in patterns)
    }


def try_cases(cases: dict[str, tuple[Case, Scenario]], executor: Executor) -> list[Trial]:
    """Each trial has a core to itself, since a fit has few simulations to run at once."""
    alone = replace(executor, jobs=1, progress=_no_progress)
    tasks = [
        partial(_try, name, case, scenario, fitted_on, alone)
        for name, (case, scenario) in cases.items()
        for fitted_on in case.fits
    ]
    trials = {}
    with closing(on_cores(dict(enumerate(tasks)), executor.jobs)) as answers:
        for number, answer in answers:
            if isinstance(answer, Exception):
                raise InputError(f"{tasks[number].args[0]}: {answer}")
            trials[number] = answer
            executor.progress(len(trials), len(tasks))
    return [trials[number] for number in sorted(trials)]


def _no_progress(done: int, total: int) -> None:
    """A trial's own simulations show no progress: the trials do."""


def _try(name: str, case: Case, scenario: Scenario, fitted_on: dict[str, tuple[str, ...]], executor: Executor) -> Trial:
    napkins = dict(_run(case, dict(zip(case.columns, row, strict=True))) for row in case.runs)
    seen = [run for run in napkins if any(run.settings[key] in values for key, values in fitted_on.items())]
    unseen = [run for run in napkins if run not in seen]
    moved = []
    if seen:
        fit = calibrate(scenario, seen, executor)
        scenario = fit.scenario
        moved = [each for each in fit.inputs if each.key in fit.priors]
        unseen = [unseen[round(at)] for at in np.linspace(0, len(unseen) - 1, min(_MOST_PREDICTED, len(unseen)))]
    points = []
    for run in unseen:
        own = run.scenario(scenario)
        (result,) = executor.run([own])
        predicted = _JUDGED[case.measure](result)
        found = estimate_range(own, result, executor, Objective()) if case.measure.endswith("_s") else None
        bounds = (predicted * found.low_s / found.time_s, predicted * found.high_s / found.time_s) if found else None
        predictions = {PQSIM: predicted} | napkins[run] | _by_laws(case, seen, run)
        points.append(Point(run, run.measured[case.measure], predictions, bounds, bool(found and found.interpolates)))
    return Trial(name, case, fitted_on, moved, points)


def _run(case: Case, row: dict[str, str]) -> tuple[Run, dict[str, float]]:
    """A row's run, and the napkin's prediction of it if there is one."""
    measured = {name: float(row.pop(name)) for name in _JUDGED if name in row}
    napkin = {NAPKIN: float(row.pop(NAPKIN))} if NAPKIN in row else {}
    statement = row.pop("statement", None)
    tolerance = {"elapsed_s": float(row.pop("unmodelled_wait_s", 0))}
    node_cpu_s = dict(enumerate(map(float, row.pop("node_cpu_s", "").split())))
    return Run(case.title, row, measured, statement, tolerance, node_cpu_s, profiled=bool(node_cpu_s)), napkin


def _by_laws(case: Case, seen: list[Run], unseen: Run) -> dict[str, float]:
    if case.parallelism is None:
        return {}
    workers = {run: float(run.settings[case.parallelism]) for run in (*seen, unseen)}
    work = {run: count if case.work_grows else 1 for run, count in workers.items()}
    points = [workers[run] for run in seen], [run.elapsed_s / work[run] for run in seen]
    return {
        name: law(workers[unseen]) * work[unseen] for name, terms in LAWS.items() if (law := fit_law(terms, *points))
    }


def fit_law(terms: Terms, workers: Sequence[float], times_s: Sequence[float]) -> Callable[[float], float] | None:
    """Least squares on relative error. None if there are fewer points than terms."""
    from scipy.optimize import nnls

    matrix = np.array([terms(n) for n in workers]) / np.array(times_s)[:, None]
    if len(set(workers)) < matrix.shape[1]:
        return None
    weights, _ = nnls(matrix, np.ones(len(workers)))
    return lambda n: float(weights @ terms(n))
