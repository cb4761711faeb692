"""The validation page, and chosen cases point by point, in Markdown."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean, median

from pqsim.report.calibration import run_name, signed
from pqsim.report.common.document import Table
from pqsim.report.common.uncertainty import noun
from pqsim.report.common.words import digits, listed, percent
from pqsim.report.output.text_formats import markdown
from pqsim.spec.display import format_size
from pqsim.studies.calibration.ranges import INTERPOLATION_ERROR, MODEL_ERROR
from pqsim.studies.validation import FOLDER, LAWS, NAPKIN, PQSIM, Point, Trial, own_error

_SEEN = {"no": "no", "yes": "yes", "shaped it": "yes, and shaped it"}
_MISS = 0.15  # a mean error above this is listed among the misses


def validation_page(trials: Sequence[Trial]) -> str:
    """Of all the cases. The prose around the figures is data too, kept beside them."""
    points = [point for trial in trials for point in trial.points if point.bounds]
    real = [trial for trial in trials if not trial.case.simulated]
    rivalled = [(trial, trial.best_rival) for trial in trials if trial.best_rival]
    template = (FOLDER / "page.md").read_text(encoding="utf-8")
    return template.format(
        table=markdown(_summary(trials), str),
        rows=len(trials),
        median_error=percent(median(trial.mean_error() for trial in trials)),
        rivalled=len(rivalled),
        rivalled_error=percent(median(trial.mean_error() for trial, _ in rivalled)),
        rival_error=percent(median(trial.mean_error(rival) for trial, rival in rivalled)),
        beaten=sum(trial.mean_error(rival) < trial.mean_error() for trial, rival in rivalled),
        points=len(points),
        held=sum(point.is_held for point in points),
        held_share=_held_share(trials),
        real_error=percent(median(trial.mean_error() for trial in real)),
        real_held_share=_held_share(real),
        median_span=f"{median(span for trial in trials for span in trial.spans):.2f}",
        model_error=percent(own_error(trials, interpolates=False)),
        interpolation_error=percent(own_error(trials, interpolates=True)),
        model_allowance=percent(MODEL_ERROR),
        interpolation_allowance=percent(INTERPOLATION_ERROR),
        miss=percent(_MISS),
        misses="\n".join(_misses(trials)),
    )


def cases_in_detail(trials: Sequence[Trial]) -> str:
    blocks = [markdown(_summary(trials), str)]
    for trial in trials:
        napkin = f" The napkin: {trial.case.napkin}." if trial.case.napkin else ""
        moved = listed((f"{noun(each)} {each.value}" for each in trial.moved), most=12) or "nothing moved"
        fitted = f"Fitted on {_fitted_on(trial)}: {moved}." if trial.fitted_on else "Nothing was fitted."
        blocks += [f"## {trial.case.title}", f"{trial.case.about}{napkin} {fitted}", markdown(_points(trial), str)]
    return "\n\n".join(blocks) + "\n"


def _held_share(trials: Sequence[Trial]) -> str:
    return percent(fmean(point.is_held for trial in trials for point in trial.points if point.bounds))


def _summary(trials: Sequence[Trial]) -> Table:
    def rival(trial: Trial) -> str:
        return f"{percent(trial.mean_error(trial.best_rival))} {trial.best_rival}" if trial.best_rival else ""

    def held(trial: Trial) -> str:
        return f"{sum(point.is_held for point in trial.points)} of {len(trial.spans)}" if trial.spans else ""

    return Table.of(
        trials,
        {
            "Case": lambda trial: f"`{trial.name}`",
            "What was measured": lambda trial: trial.case.title,
            "In view": lambda trial: _SEEN[trial.case.seen],
            "Fitted on": _fitted_on,
            "Error": lambda trial: percent(trial.mean_error()),
            "Simple rival": rival,
            "In range": held,
            "Span": lambda trial: f"{median(trial.spans):.1f}" if trial.spans else "",
            "Source": lambda trial: trial.case.credit,
        },
    )


def _fitted_on(trial: Trial) -> str:
    picks = [f"{key.rpartition('.')[2]} {', '.join(values)}" for key, values in trial.fitted_on.items()]
    return "; ".join(picks) or "nothing"


def _misses(trials: Sequence[Trial]) -> list[str]:
    """A line for each case, the worst first, from its worst fit."""
    worst: dict[str, Trial] = {}
    for trial in sorted(trials, key=lambda trial: -trial.mean_error()):
        if trial.mean_error() > _MISS:
            worst.setdefault(trial.name, trial)
    lines = []
    for name, trial in worst.items():
        errors = sorted(point.error() for point in trial.points)
        spread = " to ".join(dict.fromkeys([signed(errors[0]), signed(errors[-1])]))
        lines.append(f"- **`{name}`, {spread}.** {trial.case.cause or 'The cause is not known.'}")
    return lines


def _points(trial: Trial) -> Table:
    def amount(value: float) -> str:
        return format_size(value) if trial.case.measure.endswith("_bytes") else f"{digits(value)} s"

    def predicted(predictor: str, point: Point) -> str:
        if predictor not in point.predictions:
            return ""
        return f"{amount(point.predictions[predictor])} ({signed(point.error(predictor))})"

    return Table.of(
        trial.points,
        {
            "Run": lambda point: run_name(point.run),
            "Measured": lambda point: amount(point.measured),
            PQSIM: partial(predicted, PQSIM),
            "90% range": lambda point: " to ".join(map(amount, point.bounds or ())),
            **{name: partial(predicted, name) for name in (NAPKIN, *LAWS)},
        },
    )
