"""A calibrated scenario's range, and the standing of each input, added to any report."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.words import TimeUnit, digits, percent
from pqsim.spec.calibration import CalibratedInput
from pqsim.studies.calibration.quantities import kind_of
from pqsim.studies.calibration.ranges import Range


def with_ranges(document: Document, ranges: Mapping[str, Range]) -> Document:
    """`ranges` are by rival, the quickest first. A lone run's name is empty."""
    if not ranges:
        return document
    (name, best), *_ = ranges.items()
    unit = TimeUnit.fitting(best.time_s)
    whose = f" for {name}" if name else ""
    expected = f"Given its calibration, expect {_span(best, unit)}{whose} (90% range). {_advice(best)}"
    spans = Table.of(ranges, {"Rival": str, "90% range": lambda name: _span(ranges[name], unit)})
    effects = {each.key: abs(effect) for each, effect in zip(best.inputs, best.effects.tolist(), strict=True)}
    inputs = inputs_table(best.inputs, effects=effects, stale=best.stale)
    section = Section("Calibrated inputs", [spans if len(ranges) > 1 else None, inputs])
    at = next((n for n, each in enumerate(document.sections) if each.title == "Assumed inputs"), len(document.sections))
    sections = [*document.sections[:at], section, *document.sections[at:]]
    return replace(document, answer=[*document.answer, expected, *_flips(ranges)], sections=sections)


def ranges_dict(ranges: Mapping[str, Range]) -> dict[str, Any]:
    """What JSON gains: the quickest's range and inputs, and the rivals that might yet beat it."""
    if not ranges:
        return {}
    best, *_ = ranges.values()
    whole: dict[str, Any] = {
        "range": {"low_s": best.low_s, "high_s": best.high_s, "narrowed_by": _measurement(best.widest)},
        "inputs": [input_dict(each) | ({"basis": "changed"} if each.key in best.stale else {}) for each in best.inputs],
    }
    if len(ranges) > 1:
        whole["could_win"] = {name: each.key for name, each in _threats(ranges).items()}
    return whole


def input_dict(each: CalibratedInput) -> dict[str, Any]:
    return each.model_dump(exclude={"correlations"})


def noun(each: CalibratedInput) -> str:
    kind = kind_of(each.key)
    return kind.noun if kind else each.key


def inputs_table(
    inputs: Sequence[CalibratedInput],
    priors: Mapping[str, str] | None = None,
    effects: Mapping[str, float] | None = None,
    stale: Collection[str] = (),
) -> Table:
    """With `priors`, what each was before the fit; with `effects`, how far its range moves this result."""
    table = Table.of(
        sorted(inputs, key=lambda each: ("measured", "fitted", "assumed").index(each.basis)),
        {
            "Key": lambda each: each.key,
            "Basis": lambda each: "changed since" if each.key in stale else each.basis,
            "Before": lambda each: (priors or {}).get(each.key, ""),
            "Value": lambda each: "" if each.key in stale else each.value or "",
            "Fast to slow": lambda each: f"{each.fast} to {each.slow}" if each.slow and each.key not in stale else "",
            "Effect": lambda each: percent(share) if (share := (effects or {}).get(each.key, 0)) >= 0.005 else "",
        },
    )
    note = "An effect is of that input alone at its slow end; fitted ones partly cancel."
    return table.noting(note) if effects else table


def _named(each: CalibratedInput) -> str:
    return f"{noun(each)} ({each.key})"


def _span(each: Range, unit: TimeUnit) -> str:
    low, high = (digits(time_s / unit.seconds, 2) for time_s in (each.low_s, each.high_s))
    return f"{low} to {high} {unit.name}"


def _measurement(widest: CalibratedInput | None) -> str:
    kind = kind_of(widest.key) if widest else None
    return kind.measurement if kind else "a run near these settings"


def _advice(best: Range) -> str:
    widest = best.widest
    own = f"Most of that is the fit's own error, typically {percent(best.error)}"
    cause = f"The least certain input is {_named(widest)}" if widest else own
    return f"{cause}; to narrow the range, measure {_measurement(best.widest)} and calibrate again."


def _threats(ranges: Mapping[str, Range]) -> dict[str, CalibratedInput]:
    return {name: each.could_win_by for name, each in ranges.items() if each.could_win_by}


def _flips(ranges: Mapping[str, Range]) -> list[str]:
    if len(ranges) < 2:
        return []
    threats = [f"{name} could be quicker, depending on {_named(cause)}" for name, cause in _threats(ranges).items()]
    if threats:
        return [f"The winner could change within that range: {'; '.join(threats)}."]
    return ["The winner stays the same over the ranges of the calibrated inputs."]
