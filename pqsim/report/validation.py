"""The validation page, in Markdown."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from statistics import fmean

from pqsim.report.calibration import run_name, signed
from pqsim.report.common.document import Table
from pqsim.report.common.ranges import noun
from pqsim.report.common.words import digits, listed, percent
from pqsim.report.output.markdown import markdown
from pqsim.spec.display import format_size
from pqsim.studies.calibration.study import fitted_errors
from pqsim.studies.validation.cases import FOLDER, PQSIM, Trial
from pqsim.studies.validation.laws import LAWS

_MOST_ROWS = 10  # of a long series
_PREDICTORS = (PQSIM, *LAWS)


def validation_page(trials: Sequence[Trial]) -> str:
    """The prose around the figures is data too, kept beside the cases."""
    cases = []
    for case, own in groupby(trials, key=lambda trial: trial.case):
        cases += [f"### {case.title}", f"{case.about} Source: {case.credit}."]
        cases += [block for trial in own for block in (_caption(trial), markdown(_points(trial), str))]
        cases += [f"**Likely cause of the misses.** {case.cause}"] if case.cause else []
    template = (FOLDER / "page.md").read_text(encoding="utf-8")
    return template.format(summary=markdown(_summary(trials), str), cases="\n\n".join(cases))


def _summary(trials: Sequence[Trial]) -> Table:
    def verdict(trial: Trial) -> str:
        bar = trial.bar
        return f"{percent(bar)}: {'met' if trial.mean_error() <= bar else '**missed**'}" if bar else ""

    def error(predictor: str, trial: Trial) -> str:
        return f"{trial.mean_error(predictor):.1%}" if predictor in trial.predictions else ""

    return Table.of(
        trials,
        {
            "Case": lambda trial: trial.case.title,
            "Fitted on": _fitted_on,
            "Predicted": lambda trial: str(len(trial.runs)),
            **{name: partial(error, name) for name in _PREDICTORS},
            "In range": lambda trial: "" if trial.in_range is None else str(trial.in_range),
            "Aim": verdict,
        },
    )


def _fitted_on(trial: Trial) -> str:
    picks = [f"{key.rpartition('.')[2]} {', '.join(values)}" for key, values in trial.fitted_on.items()]
    return "; ".join(picks) or "nothing"


def _caption(trial: Trial) -> str:
    if trial.fit is None:
        return "Nothing was fitted."
    learnt = [each for each in trial.fit.inputs if each.basis != "assumed" and each.value]
    values = listed(dict.fromkeys(f"{noun(each)} {each.value}" for each in learnt), most=12)
    error = fmean(fitted_errors(trial.fit.comparisons))
    fitted = f"Fitted on {_fitted_on(trial)}, which it matches to {error:.1%}"
    return f"{fitted}, with {values}." if values else f"{fitted}."


def _points(trial: Trial) -> Table:
    measure, count = trial.case.measure, len(trial.runs)

    def amount(value: float) -> str:
        return format_size(value) if measure.endswith("_bytes") else f"{digits(value)} s"

    def predicted(predictor: str, number: int) -> str:
        if predictor not in trial.predictions:
            return ""
        return f"{amount(trial.predictions[predictor][number])} ({signed(trial.errors(predictor)[number])})"

    worst = max(range(count), key=lambda number: abs(trial.errors()[number]))
    shown = sorted({*range(0, count, 1 + count // _MOST_ROWS), worst, count - 1})
    table = Table.of(
        shown,
        {
            "Run": lambda number: run_name(trial.runs[number]),
            "Measured": lambda number: amount(trial.runs[number].measured[measure]),
            **{name: partial(predicted, name) for name in _PREDICTORS},
        },
    )
    if len(shown) == count:
        return table
    return table.noting(f"{len(shown)} of the {count} predictions, pqsim's worst among them.")
