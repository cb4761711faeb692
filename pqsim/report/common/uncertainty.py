"""A time's range, the input that could move it most, and how well each input is known, added to any report."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.words import TimeUnit, digits, percent
from pqsim.spec.calibration import CalibratedInput
from pqsim.spec.cpu_conversion import conversion
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.quantities import kind_of
from pqsim.studies.calibration.ranges import Effect, Range

_SLIGHT = 1.05  # from an input's quick end to its slow one: no reason to go and measure it


def with_ranges(document: Document, ranges: Mapping[str, Range]) -> Document:
    """`ranges` are by rival, the quickest first."""
    if not ranges:
        return document
    (name, best), *_ = ranges.items()
    at = next((n for n, each in enumerate(document.sections) if each.title == "Assumed inputs"), len(document.sections))
    sections = [*document.sections[:at], *range_sections(ranges), *document.sections[at:]]
    return replace(
        document, answer=[*document.answer, range_sentence(best, name), *_winner_sentence(ranges)], sections=sections
    )


def range_sections(ranges: Mapping[str, Range]) -> list[Section]:
    if not ranges:
        return []
    best, *_ = ranges.values()
    unit = TimeUnit.fitting(best.time_s)
    spans = Table.of(ranges, {"Rival": str, "90% range": lambda name: _span(ranges[name], unit)})
    return [
        Section("Calibrated inputs", [spans if len(ranges) > 1 else None, _fitted_table(best)]),
        Section("What each guess could do", [_effects_table(best, unit)], detail=True),
    ]


def range_sentence(found: Range, whose: str = "") -> str:
    """The range, then the input that could move the time most, how far, and what would settle it."""
    unit = TimeUnit.fitting(found.time_s)
    opening = "Given its calibration," if found.fitted else "It is not calibrated, so on a real machine"
    expected = f"{opening} expect {_span(found, unit)}{f' for {whose}' if whose else ''} (90% range)."
    widest = _worth_measuring(found)
    if widest is None:
        return f"{expected} That is mostly the model's own error; to narrow it, measure {_measurement(found)}."
    cause = "The least certain input" if found.fitted else "The guess that matters most"
    overload = ", or overload the machine" if widest.overloads else ""
    return (
        f"{expected} {cause} is {widest.guess.noun}, which alone could make it {_span(widest, unit)}{overload}; "
        f"to settle that, measure {_measurement(found)}."
    )


def conversion_note(scenario: Scenario) -> str:
    """That measured CPU time came from another processor, and how sure that is; empty if none did."""
    if (found := conversion(scenario)) is None:
        return ""
    ratios = found.speed_ratio, found.speed_ratio / found.range_factor, found.speed_ratio * found.range_factor
    likely, least, most = (digits(ratio, 2) for ratio in ratios)
    speed = f"a core here is taken to be {likely} times as fast ({least} to {most})"
    if found.by_ratings:
        return (
            f"Measured CPU time was converted by SPEC ratings, {found.from_rating:g} to {found.to_rating:g}: {speed}."
        )
    unrated = "this processor" if found.from_rating else "the old processor" if found.to_rating else "each processor"
    advice = "Naming it in its file, as hardware.cpu.part, narrows that."
    return f"Measured CPU time was converted, judging {unrated} by its clock alone: {speed}. {advice}"


def range_dict(found: Range) -> dict[str, Any]:
    """As JSON has it."""
    guesses = [
        {
            "input": each.guess.noun,
            "keys": list({**each.guess.fast, **each.guess.slow}),
            "low_s": each.low_s,
            "high_s": each.high_s,
            "overloads": each.overloads,
            "measurement": each.guess.measurement,
        }
        for each in found.effects
    ]
    return {
        "time_s": found.time_s,
        "low_s": found.low_s,
        "high_s": found.high_s,
        "calibrated": found.fitted is not None,
        "model_error": found.error,
        "narrowed_by": _measurement(found),
        "guesses": guesses,
    }


def ranges_dict(ranges: Mapping[str, Range]) -> dict[str, Any]:
    """What JSON gains: the quickest's range and inputs, and the rivals that might yet beat it."""
    if not ranges:
        return {}
    best, *_ = ranges.values()
    whole: dict[str, Any] = {"range": range_dict(best)}
    if fitted := best.fitted:
        changed = {"basis": "changed"}
        whole["inputs"] = [input_dict(each) | (changed if each.key in fitted.stale else {}) for each in fitted.inputs]
    if len(ranges) > 1:
        whole["could_win"] = {name: each.key for name, each in _reversals(ranges).items()}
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


def _fitted_table(found: Range) -> Table | None:
    if not (fitted := found.fitted):
        return None
    effects = {each.key: abs(effect) for each, effect in zip(fitted.inputs, fitted.effects.tolist(), strict=True)}
    return inputs_table(fitted.inputs, effects=effects, stale=fitted.stale)


def _effects_table(found: Range, unit: TimeUnit) -> Table:
    table = Table.of(
        [each for each in found.effects if _matters(each)],
        {
            "Guess": lambda each: each.guess.noun,
            "Time": lambda each: _span(each, unit) + (", or overloaded" if each.overloads else ""),
            "To settle it, measure": lambda each: each.guess.measurement,
        },
    )
    return table.noting(f"Each is of that guess alone. The model's own error is typically {percent(found.error)}.")


def _span(each: Range | Effect, unit: TimeUnit) -> str:
    """To two digits, or to three where two would hide the difference."""
    count = 2 if each.high_s > 1.3 * each.low_s else 3
    return f"{digits(each.low_s / unit.seconds, count)} to {digits(each.high_s / unit.seconds, count)} {unit.name}"


def _matters(effect: Effect) -> bool:
    return effect.overloads or effect.high_s > _SLIGHT * effect.low_s


def _worth_measuring(found: Range) -> Effect | None:
    return found.widest if found.widest and _matters(found.widest) else None


def _measurement(found: Range) -> str:
    widest = _worth_measuring(found)
    return widest.guess.measurement if widest else "a run near these settings"


def _reversals(ranges: Mapping[str, Range]) -> dict[str, CalibratedInput]:
    return {name: each.could_win_by for name, each in ranges.items() if each.could_win_by}


def _winner_sentence(ranges: Mapping[str, Range]) -> list[str]:
    if len(ranges) < 2:
        return []
    reversals = [
        f"{name} could be quicker, depending on {noun(cause)} ({cause.key})"
        for name, cause in _reversals(ranges).items()
    ]
    if reversals:
        return [f"The winner could change within that range: {'; '.join(reversals)}."]
    return ["The winner stays the same over the ranges of the calibrated inputs."]
