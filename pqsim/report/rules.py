"""The scorecard: each rule's verdict, its simulated effect beside the claimed one, and the mechanism."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pqsim.report.common.charts import Bar, Bars
from pqsim.report.common.document import Block, Bullets, Document, Section, Table
from pqsim.report.common.words import counted, digits, limit, listed, percent
from pqsim.report.output.text_formats import markdown
from pqsim.spec.display import format_seconds, format_size
from pqsim.studies.measures import DONE
from pqsim.studies.rules.rule import Source, Test
from pqsim.studies.rules.scorecard import Trial
from pqsim.studies.rules.verdicts import Check, Verdict, is_close, passed_cases

Card = Sequence[Trial]
"""One rule's trials: then and now, or on the user's machine."""

_ERAS = {"then": "Then", "now": "Now", "yours": "On yours"}
_WHERE = {"then": "On the machines of their day", "now": "On modern machines", "yours": "On your machine"}
_VERBS: dict[Verdict, tuple[str, str]] = {
    "holds": ("holds", "hold"),
    "conditional": ("holds only in some cases", "hold only in some cases"),
    "fails": ("fails", "fail"),
    "not_applicable": ("does not apply", "do not apply"),
}
_MOST_TOLD_IN_FULL = 5  # without --detail


def scorecard(trials: Sequence[Trial], unfolded: bool = False) -> Document:
    """`unfolded` tells of each rule in full, however many there are."""
    cards = _cards(trials)
    folded = len(cards) > _MOST_TOLD_IN_FULL and not unfolded
    answer = [_tally([card[number] for card in cards]) for number in range(len(cards[0]))]
    if folded:
        answer.append("Add a rule's id to the command to see its claim, its tests and the mechanism.")
    table = _verdict_table(trials).noting(
        "A claim of several parts fails if one part does. These are simulations, not measurements."
    )
    table = replace(table, is_contents=True)
    sections = [_section(number, card, folded) for number, card in enumerate(cards, start=1)]
    return Document("Tuning rules, tested", answer, [Section("Verdicts", [table]), *sections])


def _verdict_table(trials: Sequence[Trial], with_claims: bool = False) -> Table:
    cards = _cards(trials)
    table = Table.of(
        [card[0].rule for card in cards],
        {
            "Rule": lambda rule: rule.id,
            "Group": lambda rule: rule.design.group,
            "Claim": lambda rule: rule.design.claim if with_claims else "",
        },
    )
    eras = [Table.of(column, {_ERAS[column[0].era]: _verdict}) for column in zip(*cards, strict=True)]
    return table.beside(*eras)


def rules_dict(trials: Sequence[Trial]) -> dict[str, Any]:
    """Each rule with its first trial's fields, and the modern machine's under `now`."""
    rules = [
        {"id": first.rule.id}
        | first.rule.design.model_dump(mode="json", include={"claim", "sources", "group", "note"})
        | _trial_dict(first)
        | {trial.era: _trial_dict(trial) for trial in others}
        for first, *others in _cards(trials)
    ]
    return {"rules": rules}


def rules_rows(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """A row for each check, or for a rule that does not apply."""
    return [
        {"id": trial.rule.id, "era": trial.era, "verdict": trial.verdict} | row
        for trial in trials
        for row in [_check_dict(check) for check in trial.checks] or [{"reason": trial.reason}]
    ]


def _cards(trials: Sequence[Trial]) -> list[Card]:
    return [[trial for trial in trials if trial.rule is rule] for rule in dict.fromkeys(t.rule for t in trials)]


def _trial_dict(trial: Trial) -> dict[str, Any]:
    return {
        "verdict": trial.verdict,
        "era": trial.era,
        "machine": _machine(trial),
        "boundary": _boundary(trial) or None,
        "reason": trial.reason or None,
        "close": is_close(trial.checks),
        "checks": [_check_dict(check) for check in trial.checks],
        "mechanism": _mechanism(trial),
    }


def _check_dict(check: Check) -> dict[str, Any]:
    test = check.test
    return {
        "says": test.says,
        "case": check.case or None,
        "measure": test.measure,
        "compared": " / ".join(check.points),
        "claimed": _claimed(test),
        "simulated": None if check.value == math.inf else check.value,
        "passed": check.passed,
        "close": check.close,
    }


def verdicts_markdown(trials: Sequence[Trial]) -> str:
    return markdown(_verdict_table(trials, with_claims=True)) + "\n"


def _tally(trials: Sequence[Trial]) -> str:
    if len(trials) == 1:
        return f"{_ERAS[trials[0].era]}: {_verdict(trials[0])}."
    counts = Counter(trial.verdict for trial in trials)
    parts = [counted(counts[verdict], *verbs) for verdict, verbs in _VERBS.items() if counts[verdict]]
    return f"{_WHERE[trials[0].era]}, of {counted(len(trials), 'rule')}, {listed(parts)}."


def _verdict(trial: Trial) -> str:
    """The verdict and what qualifies it."""
    text = trial.verdict.replace("_", " ")
    if qualifier := trial.reason or _boundary(trial):
        text += f": {qualifier}"
    elif trial.verdict == "fails":
        tests = trial.rule.design.tests
        failed = {check.test for check in trial.checks if not check.passed}
        if len(failed) < len(tests):
            says = listed((f'"{test.says}"' for test in tests if test in failed), 2)
            text += f" in {len(failed)} of {len(tests)} parts: {says}"
    return text


def _boundary(trial: Trial) -> str:
    if trial.verdict != "conditional":
        return ""
    cases = passed_cases(trial.checks)
    held, failed = ([case for case in cases if cases[case] is side] for side in (True, False))
    parts = [f"with {listed(held, joint='or')}, not with {listed(failed, joint='or')}"] if held and failed else []
    if is_close(trial.checks):
        # The one to name is in a case that nothing else rules out.
        lost = {check.case for check in trial.checks if not (check.passed or check.close)}
        edge = next(check for check in trial.checks if check.close and check.case not in lost)
        figures = f"{_amount(edge.test, edge.value)} against {_claimed(edge.test)}"
        parts.append(f'too close to call on "{_label(edge.case, edge.test.says)}" ({figures})')
    return "; ".join(parts)


def _machine(trial: Trial) -> str:
    machine = trial.machine
    return f"{machine.description or 'your hardware'}; release {machine.database.release}"


def _section(number: int, card: Card, folded: bool) -> Section:
    design = card[0].rule.design
    blocks: list[Block | None] = [
        design.claim,
        " ".join([*map(_source, design.sources), design.note or ""]).strip(),
        Bullets([f"{_ERAS[trial.era]} ({_machine(trial)}): {_verdict(trial)}." for trial in card]),
    ]
    if not card[0].reason:
        blocks += [_effects(card), _chart(number, card)]
        blocks += [Bullets(_mechanism(trial), f"Why, {_ERAS[trial.era].lower()}") for trial in card]
    return Section(card[0].rule.id, blocks, detail=folded)


def _source(source: Source) -> str:
    return ", ".join(filter(None, [source.author, f'"{source.title}"', source.tip and f"tip {source.tip}"])) + "."


def _effects(card: Card) -> Table:
    """Every trial of a rule makes the same checks in the same order."""
    table = Table.of(
        card[0].checks,
        {
            "Test": lambda check: check.test.says,
            "With": lambda check: check.case,
            "Compares": lambda check: _comparison(check.test),
            "Claimed": lambda check: _claimed(check.test),
        },
    )
    eras = [Table.of(trial.checks, {_ERAS[trial.era]: _simulated}) for trial in card]
    return table.beside(*eras)


def _comparison(test: Test) -> str:
    sides = [side[0] if len(side) == 1 else f"least of {', '.join(side)}" for side in (test.of, test.over) if side]
    measure = "" if test.measure == "elapsed_s" else f"{test.measure}: "
    return measure + " / ".join(sides)


def _claimed(test: Test) -> str:
    low, high = (None if bound is None else _amount(test, bound) for bound in (test.at_least, test.at_most))
    if low and high:
        return low if low == high else f"{low} to {high}"
    return test.equals or (f"at least {low}" if low else f"at most {high}")


def _simulated(check: Check) -> str:
    return f"{_amount(check.test, check.value)}: {'yes' if check.passed else 'no'}{', just' if check.close else ''}"


def _amount(test: Test, value: float | str) -> str:
    if isinstance(value, str) or not test.over:
        return _measured(test.measure, value)
    return "infinite" if value == math.inf else f"{digits(value)}x"


def _measured(measure: str, value: float | str) -> str:
    if isinstance(value, str):
        return value
    if measure.endswith("_bytes"):
        return format_size(value)
    return format_seconds(value) if measure.endswith("_s") and not measure.endswith("_per_s") else f"{value:.3g}"


def _mechanism(trial: Trial) -> list[str]:
    """For the checks that decide the verdict: what limited each point, and the findings that set it apart."""
    deciding = [c for c in trial.checks if not c.passed][:1] + [c for c in trial.checks if c.passed][:1]
    lines: dict[tuple[str, str], str] = {}
    for check in deciding:
        results = {name: trial.results[check.case][name] for name in check.points}
        for name, result in results.items():
            elsewhere = {f.cause for other in results.values() if other is not result for f in other.findings}
            findings = [f for f in result.findings if f.cause != "next_limit_close"]
            own = [f.text for f in findings if f.cause not in elsewhere][:2] or [f.text for f in findings][-1:]
            share = f" for {percent(result.limits[0].share)} of it" if result.limits else ""
            label = _label(check.case, name)
            start = f"{label}: {format_seconds(result.elapsed_s)}, limited by {limit(result)}{share}."
            lines.setdefault((check.case, name), " ".join([start, *own]))
    return list(lines.values())


def _label(case: str, point: str) -> str:
    return f"{point}, with {case}" if case else point


def _chart(number: int, card: Card) -> Bars:
    """The first numeric measure tested, at each point. Eras differ a thousandfold, so each is scaled to itself."""
    rule = card[0].rule
    numeric = [test for test in rule.design.tests if test.equals is None]
    measure = numeric[0].measure if numeric else "elapsed_s"
    tested = {name for test in numeric if test.measure == measure for name in test.of + test.over}
    bars = []
    for trial in card:
        for case, points in trial.measures.items():
            shown = {name: point for name, point in points.items() if name in tested or not tested}
            values = {name: point[measure] if point["status"] == DONE else 0 for name, point in shown.items()}
            for name, point in shown.items():
                text = _measured(measure, values[name]) if point["status"] == DONE else point["status"]
                height = values[name] / (max(values.values()) or 1)
                bars.append(Bar(_label(case, name), height, text, group=_ERAS[trial.era]))
    return Bars(
        name=f"{number:02}-{re.sub('[^a-z0-9]+', '-', rule.id.lower())[:40]}",
        title=f"{rule.id}: " + ", ".join(f"{trial.verdict} {_ERAS[trial.era].lower()}" for trial in card),
        subtitle=f"{'Elapsed time' if measure == 'elapsed_s' else measure} at each point",
        bars=bars,
        x_label="Share of the largest on the same machine" + (" and case" if rule.design.cases else ""),
    )
