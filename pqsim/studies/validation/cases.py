"""A validation case: a scenario with a `case` beside it, which holds the published runs and says which to fit."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from pqsim.spec import bundled
from pqsim.spec.base import Spec
from pqsim.spec.loading import build
from pqsim.spec.merging import read
from pqsim.spec.scenario import Scenario
from pqsim.spec.units import Share
from pqsim.spec.validation import validate
from pqsim.studies.calibration.ranges import estimate_ranges
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.calibration.study import Fit, calibrate
from pqsim.studies.ranking import Objective
from pqsim.studies.running.executor import Executor
from pqsim.studies.validation.laws import LAWS, fit_law

FOLDER = bundled.ROOT / "experiments" / "validation"
PQSIM = "pqsim"


class Case(Spec):
    title: str
    credit: str
    about: str
    cause: str | None = None
    """Why pqsim misses, as far as can be told."""
    measure: str = "elapsed_s"
    """What is judged."""
    bars: tuple[Share, ...] = ()
    """The mean error that was aimed for in each fit. The last serves for any further fits."""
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


@dataclass(frozen=True)
class Trial:
    """One fit of one case."""

    case: Case
    fitted_on: dict[str, tuple[str, ...]]
    fit: Fit | None
    runs: list[Run]
    """Those that the fit never saw."""
    predictions: dict[str, list[float]]
    """Of those runs, by pqsim and by each law that could be fitted."""
    in_range: int | None
    """How many of those runs lie within the 90% range that pqsim gave; None if it gave none."""

    @property
    def bar(self) -> float | None:
        bars = self.case.bars[: self.case.fits.index(self.fitted_on) + 1]
        return bars[-1] if bars else None

    def errors(self, predictor: str = PQSIM) -> list[float]:
        pairs = zip(self.predictions[predictor], self.runs, strict=True)
        return [predicted / run.measured[self.case.measure] - 1 for predicted, run in pairs]

    def mean_error(self, predictor: str = PQSIM) -> float:
        return fmean(map(abs, self.errors(predictor)))


def load_cases(folder: Path = FOLDER) -> Iterator[tuple[str, Case, Scenario]]:
    """By name. A file without a `case` is there to be extended."""
    for path in sorted(folder.glob("*.yml")):
        document = read(path)
        if (own := document.take("case")).data:
            yield path.stem, validate(_File, own).case, build(document)


def try_case(case: Case, scenario: Scenario, executor: Executor) -> Iterator[Trial]:
    runs = [_run(case, dict(zip(case.columns, row, strict=True))) for row in case.runs]
    for fitted_on in case.fits:
        seen = [run for run in runs if any(run.settings[key] in values for key, values in fitted_on.items())]
        unseen = [run for run in runs if run not in seen]
        fit = calibrate(scenario, seen, executor) if seen else None
        scenarios = [run.scenario(fit.scenario if fit else scenario) for run in unseen]
        results = executor.run(scenarios)
        predictions = {PQSIM: [MEASURES[case.measure](result) for result in results]}
        ranges = [estimate_ranges({"": each}, executor, Objective()) for each in zip(scenarios, results, strict=True)]
        held = [each[""].holds(run.elapsed_s) for each, run in zip(ranges, unseen, strict=True) if each]
        predictions |= _by_laws(case, seen, unseen)
        yield Trial(case, fitted_on, fit, unseen, predictions, sum(held) if fit else None)


def _run(case: Case, row: dict[str, str]) -> Run:
    measured = {name: float(row.pop(name)) for name in MEASURES if name in row}
    statement = row.pop("statement", None)
    leeway = {"elapsed_s": float(row.pop("unmodelled_wait_s", 0))}
    node_cpu_s = dict(enumerate(map(float, row.pop("node_cpu_s", "").split())))
    return Run(case.title, row, measured, statement, leeway, node_cpu_s, profiled=bool(node_cpu_s))


def _by_laws(case: Case, seen: list[Run], unseen: list[Run]) -> dict[str, list[float]]:
    if case.parallelism is None:
        return {}
    workers = {run: float(run.settings[case.parallelism]) for run in seen + unseen}
    work = {run: count if case.work_grows else 1 for run, count in workers.items()}
    points = [workers[run] for run in seen], [run.elapsed_s / work[run] for run in seen]
    return {
        name: [law(workers[run]) * work[run] for run in unseen]
        for name, terms in LAWS.items()
        if (law := fit_law(terms, *points))
    }
