"""The decision as a document, and as data."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pqsim.model.result import Target
from pqsim.report.capacity.size import sized_for
from pqsim.report.capacity.trial_words import limit_cell
from pqsim.report.common.charts import Dot, Scatter
from pqsim.report.common.document import Bullets, Document, Section, Table
from pqsim.report.common.money import LICENCE_CAVEAT, bill_table, money, term
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import targets_data, targets_table
from pqsim.report.common.words import TimeUnit, percent
from pqsim.report.decision.caveats import caveats
from pqsim.report.decision.sentences import answer, full_name, headline, standing, time_label
from pqsim.report.grid.labels import StudyLabels
from pqsim.report.grid.sweep import comparison_document
from pqsim.spec.cpu_conversion import conversion
from pqsim.studies.decision.choice import Decision, Rival, among_outcomes
from pqsim.studies.grid.points import RIVAL, VARIANT
from pqsim.studies.grid.study import Study
from pqsim.studies.measures import DONE, MISSED, Check, by_check
from pqsim.studies.pricing import COST_PARTS, cost_parts, licences_needed

_MOST_SHOWN = 8  # rivals, before the rest are folded away
_MOST_USED = 4  # times the target: a chart that went higher would flatten what matters


def comparison_of_machines(title: str, decision: Decision, study: Study) -> Document:
    # The comparison's own costs would pass over a missing price.
    comparison = comparison_document(title, study)
    details = [section for section in comparison.sections if section.title != "Cost"]
    document = _document(title, decision, details)
    return document if decision.has_targets else replace(document, answer=[*comparison.answer, *document.answer])


def comparison_dict(decision: Decision, study: Study, answer: Sequence[str]) -> dict[str, Any]:
    whole = StudyLabels(study).to_dict(answer)
    unpriced = {rival.name for rival in decision.rivals if not rival.is_priced}
    points = [row | {"cost": None} if row[RIVAL] in unpriced else row for row in whole["points"]]
    return whole | {"points": points} | decision_dict(decision)


def sizing_of_machines(title: str, decision: Decision, growth: Sequence[str], months: int | None) -> Document:
    return _document(title, decision, note=sized_for(growth, months))


def recommending(title: str, study: Study) -> Document:
    """A comparison of scenarios, which opens with the one to buy if they have targets and their costs differ."""
    document = comparison_document(title, study)
    decision = _among(study)
    if decision and decision.recommended and len({rival.cost for rival in decision.rivals}) > 1:
        return replace(document, answer=[headline(decision)[0], *document.answer])
    return document


def recommendation_dict(study: Study) -> dict[str, Any]:
    decision = _among(study)
    return {"recommended": decision.recommended and decision.recommended.name} if decision else {}


def _among(study: Study) -> Decision | None:
    """None without both prices and targets. A rival that is a file or a variant goes by its bare name."""
    labels = StudyLabels(study)
    keys = study.grid.others()
    is_named = keys in ([RIVAL], [VARIANT])
    decision = among_outcomes({str(o.settings[keys[0]]) if is_named else labels.name(o): o for o in study.outcomes})
    return decision if decision.has_targets and any(rival.cost is not None for rival in decision.rivals) else None


def _document(title: str, decision: Decision, details: Sequence[Section] = (), note: str = "") -> Document:
    """`details` are folded away under the decision. `note` ends the answer."""
    choice = decision.choice
    shown = _shown(decision)
    rest = [rival for rival in decision.rivals if rival not in shown]
    results = [rival.option.trial.result for rival in ([choice] if choice else shown) if rival.option.trial]
    sections = [
        Section("The machines", [_chart(decision, shown), _verdicts(decision, shown), _costs(shown)]),
        Section("What this rests on", [Bullets(caveats(decision))]),
        Section(f"The other {len(rest)} machines", [_verdicts(decision, rest), _costs(rest)], detail=True),
    ]
    if choice and choice.option.trial:
        blocks = [targets_table(choice.option.trial.targets), bill_table(choice.scenario)]
        sections.append(Section(f"Targets and bill of {choice.name}", blocks, detail=True))
    sections += [section if section.brief else replace(section, detail=True) for section in details]
    if not any(section.title == "Assumed inputs" for section in details):
        sections.append(assumptions(filter(None, results)))
    return Document(title, [*answer(decision), *filter(None, [note])], sections)


def decision_dict(decision: Decision) -> dict[str, Any]:
    lifetime = decision.lifetime
    doubt = decision.doubt
    return {
        "machines": [_entry(decision, rival) for rival in decision.rivals],
        "recommended": decision.recommended and decision.recommended.name,
        "best_move": decision.best_move and decision.best_move.name,
        "tuned": decision.saving and _entry(decision, decision.saving),
        "nearest": decision.nearest and decision.nearest.name,
        "second_best": decision.fallback_name,
        "targets_are_todays": decision.targets_are_todays,
        "growth": lifetime and vars(lifetime),
        "measurement": doubt
        and {"machine": doubt.rival, "measure": doubt.guess.measurement, "changes_verdict": doubt.changes_verdict},
    }


def _entry(decision: Decision, rival: Rival) -> dict[str, Any]:
    scenario = rival.scenario
    trial = rival.option.trial
    result = trial.result if trial else None
    converted = conversion(scenario)
    return {
        "name": rival.name,
        "cost": rival.cost,
        "cost_parts": cost_parts(scenario),
        "years": scenario.prices.years,
        "licences": {name: licences_needed(scenario, each) for name, each in scenario.prices.licences.items()},
        "meets_targets": rival.meets_targets,
        "reason": standing(decision, rival),
        "settings": rival.option.settings,
        "elapsed_s": result and result.elapsed_s,
        "bottleneck": result and result.bottleneck,
        "targets": targets_data(trial.targets if trial else ()),
        "cpu_conversion": converted and {"speed_ratio": converted.speed_ratio, "range_factor": converted.range_factor},
    }


def _shown(decision: Decision) -> list[Rival]:
    """Those that the answer names; then those that beat all cheaper ones; then those that meet or came nearest."""
    named = decision.current, decision.choice, decision.fallback, decision.nearest
    simulated = [rival for rival in decision.others if rival.option.trial]

    def interest(rival: Rival) -> tuple[bool, bool, bool, float]:
        option = rival.option
        if not option.trial:
            is_judged = not rival.obstacle and rival.meets_targets is not None
            return rival not in named, True, True, -option.best_possible_margin if is_judged else math.inf
        cheaper = simulated[: simulated.index(rival)] if rival in simulated else []
        is_beaten = not all(option.beats(other.option) for other in cheaper)
        return rival not in named, False, is_beaten, -min(0, option.margin)

    kept = sorted(decision.rivals, key=interest)[:_MOST_SHOWN]
    return [rival for rival in decision.rivals if rival in kept]


def _telling_targets(decision: Decision) -> list[Target]:
    """The longest deadline, which says whether the night fits, and the target on a time that most find tightest."""
    trials = [rival.option.trial for rival in [*decision.others, *decision.rivals[:1]] if rival.option.trial]
    targets: dict[Check, Target] = {}
    votes: Counter[Check] = Counter()
    for trial in trials:
        on_times = by_check(target for target in trial.targets if target.unit == "s" and target.limit)
        targets |= on_times
        votes.update(sorted(on_times, key=lambda check: on_times[check].margin)[:1])
    deadlines = [check for check, target in targets.items() if target.measure == "deadline"]
    longest = sorted(deadlines, key=lambda check: -targets[check].limit)[:1]
    return [targets[check] for check in dict.fromkeys([*longest, *(check for check, _ in votes.most_common(1))])]


def _own(rival: Rival, target: Target) -> Target | None:
    """How a rival does on a target, if it did all its work."""
    trial = rival.option.trial
    if not (trial and trial.status == DONE):
        return None
    return by_check(trial.targets).get((target.job, target.measure))


def _verdicts(decision: Decision, rivals: Sequence[Rival]) -> Table:
    def time(rival: Rival, target: Target) -> str:
        own = _own(rival, target)
        return TimeUnit.fitting(target.limit).estimate(own.actual, own.uncertainty) if own else ""

    def limited_by(rival: Rival) -> str:
        trial = rival.option.trial
        return limit_cell(trial) if trial else ""

    cells: dict[str, Callable[[Rival], str]] = {
        "Machine": full_name,
        f"Cost{term(decision.rivals[-1].scenario)}": lambda rival: (
            "no price" if rival.cost is None else money(rival.cost)
        ),
        **{time_label(target): partial(time, target=target) for target in _telling_targets(decision)},
        "Limited by": limited_by,
        "Verdict": lambda rival: standing(decision, rival),
    }
    return Table.of(rivals, cells)


def _costs(rivals: Sequence[Rival]) -> Table | None:
    rivals = [rival for rival in rivals if rival.cost is not None or not rival.is_priced]
    parts = {rival: cost_parts(rival.scenario) for rival in rivals}
    if len({part for each in parts.values() for part, amount in each.items() if amount}) < 2:
        return None
    names = dict.fromkeys(name for rival in rivals for name in rival.scenario.prices.licences)

    def count(rival: Rival, name: str) -> str:
        licence = rival.scenario.prices.licences.get(name)
        owned = f" ({licence.owned:,} owned)" if licence and licence.owned else ""
        return f"{licences_needed(rival.scenario, licence):,}{owned}" if licence else ""

    def amount(rival: Rival, part: str) -> str:
        is_gap = not rival.is_priced and part == ("rent" if rival.scenario.prices.cloud else "hardware")
        return "no price" if is_gap else money(parts[rival][part]) if parts[rival][part] else ""

    cells: dict[str, Callable[..., str]] = {"Machine": lambda rival: rival.name}
    cells |= {part.capitalize(): lambda rival, part=part: amount(rival, part) for part in COST_PARTS}
    cells |= {f"{name} licences needed": lambda rival, name=name: count(rival, name) for name in names}
    table = Table.of(rivals, cells, "What the cost is made of")
    return table.noting(LICENCE_CAVEAT) if names else table


def _chart(decision: Decision, shown: Sequence[Rival]) -> Scatter | None:
    def misses(target: Target) -> int:
        return sum(own.verdict == MISSED for rival in decision.others if (own := _own(rival, target)))

    target = max(_telling_targets(decision), key=misses, default=None)
    if target is None:
        return None
    unit = TimeUnit.fitting(target.limit)
    choice = decision.choice
    dots = [
        Dot(
            rival.name,
            rival.cost,
            own.actual / unit.seconds,
            "chosen" if rival is choice else "plain" if rival.meets_targets else "missed",
        )
        for rival in shown
        if rival.cost is not None and (own := _own(rival, target)) and own.actual <= _MOST_USED * own.limit
    ]
    if len(dots) < 2:
        return None
    title = "No machine with a price meets the targets"
    if choice:
        title = f"{choice.name} meets the targets for {money(choice.option.cost)}"
        title += f", with {percent(choice.option.margin)} to spare"
    left_out = " Those without a price or a time, or far too slow, are not shown." * (len(dots) < len(shown))
    y_target = target.limit / unit.seconds
    below = " A cross under the line misses another target." * any(d.kind == "missed" and d.y < y_target for d in dots)
    return Scatter(
        name="cost-time",
        title=title,
        subtitle=f"Lower and further left is better.{below}{left_out}",
        x_label=f"Cost{term(decision.rivals[-1].scenario)}",
        y_label=f"{time_label(target)} ({unit.name})",
        dots=dots,
        y_target=y_target,
        kinds={"chosen": "The choice", "plain": "Meets the targets", "missed": "Misses a target"},
    )
