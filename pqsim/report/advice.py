"""Advice: what to change, what it gains and exactly how. First for people, then as JSON and CSV."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from pqsim.report.capacity.trial_words import job_limit
from pqsim.report.common.document import Block, Bullets, Document, Listing, Section, Table
from pqsim.report.common.money import money, term
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import missed, named, shortfall, targets_data
from pqsim.report.common.words import TimeUnit, counted, estimate, faster, limit, listed, longer, percent, trouble
from pqsim.spec.display import format_seconds
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, merged
from pqsim.studies.advice.dop_search import Curve
from pqsim.studies.advice.judging import WORTHWHILE_SHARE, Gain, TimeChange, objectives
from pqsim.studies.advice.search import Advice
from pqsim.studies.measures import TOO_CLOSE, joint_verdict, status
from pqsim.studies.pricing import bill
from pqsim.studies.ranking import KNEE_SHARE


def advice_document(name: str, advice: Advice) -> Document:
    buying = "Each is on top of the free changes together, and its --set includes them." if advice.steps else ""
    return Document(
        f"Advice for {name}",
        _answer(advice),
        [
            Section("Free changes, each from the scenario as given", _ranked(advice.free)),
            Section("The free changes together", _plan(advice)),
            Section("Changes that give up safety or support (never in -o)", _ranked(advice.risks)),
            Section("Purchases", [buying, *_ranked(advice.purchases)] if advice.purchases else []),
            Section("DOP, with everything else as given", [b for curve in advice.curves for b in _curve(curve)]),
            Section("Tried, and not worth it", [_rejected(advice.rejected)]),
            assumptions([advice.base.result]),
        ],
    )


def _answer(advice: Advice) -> list[str]:
    base = advice.base
    if advice.free:
        lines = [f"{_title(advice.free[0])}: {_verdict(advice.free[0])}."]
    elif base.troubles:
        lines = [f"No free change that was tried cures {listed(sorted(base.troubles))}."]
    elif missed(base.result):
        lines = [f"It misses {listed(missed(base.result))}, and no free change that was tried cures that."]
    else:
        others = {"buying hardware": advice.purchases, "taking a risk": advice.risks}
        means = [name for name, gains in others.items() if gains]
        unless = f", short of {listed(means, joint='or')}" if means else ""
        lines = [f"Nothing is worth changing{unless}: no free change tried surely gains {percent(WORTHWHILE_SHARE)}."]
    lines.append(f"As given: {_state(base)}.")
    if len(advice.steps) > 1 or (advice.steps and not advice.meets_targets):
        lines.append(f"With the free changes together: {_state(advice.improved)}.")
    for gain in advice.purchases[:1]:
        short = f" Even then {shortfall(gain.after.result)}." if shortfall(gain.after.result) else ""
        is_needless = base.result.targets and not (shortfall(advice.improved.result) or advice.improved.troubles)
        opening = "The targets need no purchase. The one" if is_needless else "The purchase"
        lines.append(f"{opening} that gains most: {_title(gain)} ({_verdict(gain)}).{short}")
    priced = sorted((g for g in advice.purchases if g.cost_per_percent), key=lambda g: g.cost_per_percent or 0)
    if priced and priced[0] is not advice.purchases[0]:
        lines.append(f"The most gain for the money: {_title(priced[0])} ({_verdict(priced[0])}).")
    best = "the best balance of the jobs' times" if len(objectives(base)) > 1 else "the best time"
    searched = [curve for curve in advice.curves if curve.knee and len(curve.cases) > 1]
    if knees := [
        f"{curve.knee} for {curve.statement} (now {curve.dop})" for curve in searched if curve.knee != curve.dop
    ]:
        lowest = f"the lowest DOP tried that comes within {percent(KNEE_SHARE)} of {best}"
        lines.append(f"With nothing else changed, {lowest} is {listed(knees)}.")
    if kept := [f"{curve.dop} for {curve.statement}" for curve in searched if curve.knee == curve.dop]:
        lines.append(f"With nothing else changed, keep DOP {listed(kept)}.")
    for curve in advice.curves:
        if curve.knee and (edge := curve.knife_edge):
            drop = _verdict(Gain(curve.cases[curve.knee], curve.cases[edge]))
            lines.append(f"DOP {curve.knee} for {curve.statement} is a knife edge. At DOP {edge}: {drop}.")
    cut = f" (leaving out {advice.skipped} more, to save time)" if advice.skipped else ""
    return [*lines, f"From {counted(advice.simulations, 'simulation')}{cut}."]


def _rejected(gains: Sequence[Gain]) -> Table:
    return Table.of(gains, {"Change": _title, "Result": _verdict, "Note": lambda gain: _coarse(gain.after)})


def _coarse(case: Case) -> str:
    return "coarse run" if case.is_coarse else ""


def _state(case: Case) -> str:
    times = [f"{name} {estimate(*time)}" for name, time in objectives(case).items()]
    state = ", ".join(filter(None, [*times, trouble(case.result), f"limited by {_limits(case)}"]))
    if not case.result.targets:
        return state
    return f"{state}; {shortfall(case.result) or 'every target is met'}"


def _limits(case: Case) -> str:
    """The run's limit or, if jobs with targets have different ones, each with its jobs."""
    result = case.result
    jobs: dict[str, list[str]] = {}
    for job in case.judged_jobs:
        jobs.setdefault(job_limit(result, job), []).append(job.name)
    if jobs.keys() <= {limit(result)}:
        return limit(result)
    return listed(f"{name} ({listed(names, 2)})" for name, names in jobs.items())


def titled(changes: Sequence[Change]) -> str:
    """Several changes in one sentence."""
    first, *rest = (change.title for change in changes)
    rest = [title[0].lower() + title[1:] for title in rest]
    return "; ".join([first, *rest[:-1], *(f"and {title}" for title in rest[-1:])])


def _title(gain: Gain) -> str:
    return titled(gain.changes)


def _verdict(gain: Gain) -> str:
    if gain.objection:
        return f"ruled out: {gain.objection}"
    if gain.cured:
        return f"cures {listed(gain.cured)}"
    material = [each for each in gain.time_changes if each.speedup != 1]
    parts = [f"{each.name} {_ratio(each)}" if len(gain.time_changes) > 1 else _ratio(each) for each in material]
    if sure := [named(target) for target in gain.met if not target.is_close]:
        parts.append(f"meets {listed(sure)}")
    if close := [named(target) for target in gain.met if target.is_close]:
        parts.append(f"may meet {listed(close)} ({TOO_CLOSE})")
    if not parts and gain.worst_target_speedup > 1:
        parts.append(
            f"comes nearer to {listed((named(t) for t in gain.before.result.targets if not t.met), joint='or')}"
        )
    return ", ".join(parts) or "no material difference"


def _ratio(time_change: TimeChange) -> str:
    if time_change.speedup > 1:
        return faster(time_change.after.value_s, time_change.before.value_s)
    return longer(1 / time_change.speedup)


def _span(time_change: TimeChange) -> str:
    unit = TimeUnit.fitting(time_change.before.value_s)
    return f"{time_change.name} from {unit.estimate(*time_change.before)} to {unit.estimate(*time_change.after)}"


def _spans(gain: Gain) -> str:
    return ", ".join(map(_span, gain.time_changes))


def _ranked(gains: Sequence[Gain]) -> list[Block]:
    return [
        block for rank, gain in enumerate(gains, start=1) for block in _recommendation(f"{rank}. {_title(gain)}", gain)
    ]


def _recommendation(title: str, gain: Gain) -> list[Block]:
    changes = gain.changes
    spans = _spans(gain)
    facts = [
        f"Simulated: {spans}; then limited by {_limits(gain.after)}." if spans else "",
        "These gain this much only together." if len(changes) > 1 else "",
        _cost_to_jobs(gain),
        _money(gain),
        *dict.fromkeys(change.caveat for change in changes),
        f"Rule: {', '.join(gain.rules)} (see pqsim rules).",
    ]
    return [Bullets([fact for fact in facts if fact], f"{title}: {_verdict(gain)}"), _how(gain)]


def _how(gain: Gain) -> Listing:
    oracle = [line for change in gain.changes for line in change.oracle]
    return Listing("\n".join(f"    {line}" for line in [set_options(gain.after.changes), *oracle]))


def _cost_to_jobs(gain: Gain) -> str:
    if len(gain.after.site.jobs) < 2:
        return ""
    slowed = [f"{_span(each)} ({_ratio(each)})" for each in gain.jobs if each.speedup < 1]
    return f"It slows {listed(slowed)}." if slowed else "No job is materially slower."


def _money(gain: Gain) -> str:
    if gain.cost is None and not bill(gain.before.scenario):
        return "Add `prices` to the scenario to see what it costs."
    if gain.cost is None:
        return "The scenario has no price for some of what is bought."
    if not gain.cost:
        return ""
    rate = f", or {money(gain.cost_per_percent)} for each 1% of the time saved" if gain.cost_per_percent else ""
    return f"Costs {money(gain.cost)}{term(gain.after.scenario) or ' up front'}{rate}."


def _plan(advice: Advice) -> list[Block]:
    if len(advice.steps) < 2:
        return []
    whole = Gain(advice.base, advice.improved)
    steps = Table.of(
        advice.steps,
        {
            "Step": _title,
            "Gain on the step before": _verdict,
            "Note": lambda step: "" if advice.pays_alone(step) else "pays only together",
        },
    )
    facts = [f"Simulated: {_spans(whole)}." if whole.time_changes else "", _cost_to_jobs(whole)]
    facts += dict.fromkeys(change.caveat for change in whole.changes)
    return [steps, Bullets([fact for fact in facts if fact], f"In all: {_verdict(whole)}"), _how(whole)]


def _curve(curve: Curve) -> list[Block]:
    def note(dop: int) -> str:
        marks = ["as given" if dop == curve.dop else "", "lowest near the best" if dop == curve.knee else ""]
        return ", ".join(filter(None, [*marks, _coarse(curve.cases[dop]), trouble(curve.cases[dop].result)]))

    def time(name: str, dop: int) -> str:
        found = objectives(curve.cases[dop]).get(name)
        return estimate(*found) if found else ""

    def own_time(dop: int) -> str:
        case = curve.cases[dop]
        return format_seconds(case.mean_s(curve.statement)) if len(case.statement_shares) > 1 else ""

    times = {
        name[0].upper() + name[1:]: partial(time, name) for case in curve.cases.values() for name in objectives(case)
    }
    cells: dict[str, Callable[[int], str]] = {
        "DOP": str,
        **times,
        "The statement": own_time,
        "Limited by": lambda dop: _limits(curve.cases[dop]),
        "Note": note,
    }
    table = Table.of(curve.cases, cells, curve.statement)
    if curve.knee is None or curve.knee >= curve.dop:
        return [table]
    return [
        table.noting("To use fewer servers, if you change nothing else:"),
        _how(Gain(curve.cases[curve.dop], curve.cases[curve.knee])),
    ]


def set_options(changes: Iterable[Change]) -> str:
    """Ready to paste into a POSIX shell."""
    return " ".join(f"--set {shlex.quote(f'{key}={value}')}" for key, value in merged(changes).items())


def advice_dict(advice: Advice, answer: Sequence[str]) -> dict[str, Any]:
    return {
        "answer": " ".join(answer),
        **_case_dict(advice.base),
        **{name: [_gain_dict(gain) for gain in gains] for name, gains in _lists(advice).items()},
        "together": _gain_dict(Gain(advice.base, advice.improved)) if advice.steps else None,
        "steps": [_gain_dict(step) | {"pays_alone": advice.pays_alone(step)} for step in advice.steps],
        "rejected": [_gain_dict(gain) | {"objection": gain.objection or None} for gain in advice.rejected],
        "dop": [
            {
                "statement": curve.statement,
                "dop": curve.dop,
                "lowest_near_best": curve.knee,
                "knife_edge": curve.knife_edge,
                "points": [{"dop": dop, **_case_dict(case)} for dop, case in curve.cases.items()],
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


def _case_dict(case: Case) -> dict[str, Any]:
    result = case.result
    return {
        "elapsed_s": result.elapsed_s,
        "uncertainty_s": result.uncertainty_s,
        "status": status(result),
        "bottleneck": result.bottleneck,
        "coarse": case.is_coarse,
        "verdict": joint_verdict(result.targets),
        "targets": targets_data(result.targets),
    }


def _gain_dict(gain: Gain) -> dict[str, Any]:
    return {
        "changes": [change.title for change in gain.changes],
        "speedup": gain.speedup,
        **_case_dict(gain.after),
        "cured": gain.cured,
        "met": [f"{target.job} {target.measure}" for target in gain.met if not target.is_close],
        "cost": gain.cost,
        "cost_per_percent": gain.cost_per_percent,
        "rules": gain.rules,
        "oracle": [line for change in gain.changes for line in change.oracle],
        "caveats": [change.caveat for change in gain.changes if change.caveat],
        "set": set_options(gain.after.changes),
        "settings": merged(gain.after.changes),
        "judged_by": [_time_change_dict(each) for each in gain.time_changes],
        "jobs": [_time_change_dict(each) for each in gain.jobs],
    }


def _time_change_dict(time_change: TimeChange) -> dict[str, Any]:
    return {
        "name": time_change.name,
        "before_s": time_change.before.value_s,
        "after_s": time_change.after.value_s,
        "before_uncertainty_s": time_change.before.uncertainty_s,
        "after_uncertainty_s": time_change.after.uncertainty_s,
        "speedup": time_change.speedup,
    }


def _row(gain: Gain) -> dict[str, Any]:
    nested = "settings", "judged_by", "jobs", "targets", "coarse"
    piece = {key: value for key, value in _gain_dict(gain).items() if key not in nested}
    # A cell that began with `--` would get an apostrophe, to keep a spreadsheet from running it.
    piece["set"] = f"pqsim run SCENARIO {piece['set']}".strip()
    cells = {key: " | ".join(value) if isinstance(value, list) else value for key, value in piece.items()}
    return cells | {f"jobs.{each.name}.mean_s": each.after.value_s for each in gain.jobs}
