"""Advice for other programs and for a shell."""

import shlex
from collections.abc import Iterable, Sequence
from typing import Any

from pqsim.report.common.targets import targets_data
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.advice.judging import Gain, Shift
from pqsim.studies.advice.search import Advice
from pqsim.studies.measures import joint_verdict, status


def set_options(changes: Iterable[Change]) -> str:
    """Ready to paste into a POSIX shell."""
    return " ".join(f"--set {shlex.quote(f'{key}={value}')}" for key, value in merged(changes).items())


def advice_dict(advice: Advice, answer: Sequence[str]) -> dict[str, Any]:
    return {
        "answer": " ".join(answer),
        **_outcome(advice.base),
        **{name: [_piece(gain) for gain in gains] for name, gains in _lists(advice).items()},
        "together": _piece(Gain(advice.base, advice.improved)) if advice.steps else None,
        "steps": [_piece(step) | {"pays_alone": advice.pays_alone(step)} for step in advice.steps],
        "rejected": [_piece(gain) | {"objection": gain.objection or None} for gain in advice.rejected],
        "dop": [
            {
                "statement": curve.statement,
                "dop": curve.dop,
                "lowest_near_best": curve.knee,
                "points": [{"dop": dop, **_outcome(case)} for dop, case in curve.cases.items()],
            }
            for curve in advice.curves
        ],
        "simulations": advice.simulations,
        "skipped": advice.skipped,
    }


def advice_rows(advice: Advice) -> list[dict[str, Any]]:
    """The scenario as given, and then a row for each piece of advice."""
    lists = _lists(advice) | {"together": [Gain(advice.base, advice.improved)] if advice.steps else []}
    rows = [{"list": "given", "rank": 0, **_row(Gain(advice.base, advice.base))}]
    for name, gains in lists.items():
        rows += [{"list": name, "rank": rank, **_row(gain)} for rank, gain in enumerate(gains, start=1)]
    return rows


def _lists(advice: Advice) -> dict[str, list[Gain]]:
    return {"free": advice.free, "risks": advice.risks, "purchases": advice.purchases}


def _outcome(case: Case) -> dict[str, Any]:
    result = case.result
    return {
        "elapsed_s": result.elapsed_s,
        "uncertainty_s": result.uncertainty_s,
        "status": status(result),
        "bottleneck": result.bottleneck,
        "verdict": joint_verdict(result.targets),
        "targets": targets_data(result.targets),
    }


def _piece(gain: Gain) -> dict[str, Any]:
    return {
        "changes": [change.title for change in gain.changes],
        "speedup": gain.speedup,
        **_outcome(gain.after),
        "cured": gain.cured,
        "met": [f"{target.job} {target.measure}" for target in gain.met if not target.is_close],
        "cost": gain.cost,
        "cost_per_percent": gain.cost_per_percent,
        "rules": gain.rules,
        "oracle": [line for change in gain.changes for line in change.oracle],
        "caveats": [change.caveat for change in gain.changes if change.caveat],
        "set": set_options(gain.after.changes),
        "settings": merged(gain.after.changes),
        "judged_by": [_shift(shift) for shift in gain.shifts],
        "jobs": [_shift(shift) for shift in gain.jobs],
    }


def _shift(shift: Shift) -> dict[str, Any]:
    return {
        "name": shift.name,
        "before_s": shift.before.value_s,
        "after_s": shift.after.value_s,
        "before_uncertainty_s": shift.before.uncertainty_s,
        "after_uncertainty_s": shift.after.uncertainty_s,
        "speedup": shift.speedup,
    }


def _row(gain: Gain) -> dict[str, Any]:
    nested = "settings", "judged_by", "jobs", "targets"
    piece = {key: value for key, value in _piece(gain).items() if key not in nested}
    # A cell that began with `--` would get an apostrophe, lest a spreadsheet run it.
    piece["set"] = f"pqsim run SCENARIO {piece['set']}".strip()
    cells = {key: " | ".join(value) if isinstance(value, list) else value for key, value in piece.items()}
    return cells | {f"jobs.{shift.name}.mean_s": shift.after.value_s for shift in gain.jobs}
