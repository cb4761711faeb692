"""What to buy, how sure that is, and why nothing cheaper will do."""

from collections.abc import Sequence
from typing import Any

from pqsim.report.capacity.trial_words import OF_TARGET, limit_cell, trial_row, verdict
from pqsim.report.common.charts import Lines, Mark, Panel, Series
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.money import bill_table, money, term
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import amount, targets_data, targets_table
from pqsim.report.common.words import TimeUnit, counted, listed, percent, short_key, times
from pqsim.spec.display import format_seconds
from pqsim.studies.capacity.bounds import Bound
from pqsim.studies.capacity.configurations import Option, one_a_machine
from pqsim.studies.capacity.sizing import SEEDS, Sizing
from pqsim.studies.capacity.trials import Trial
from pqsim.studies.grid.experiment import is_dop
from pqsim.studies.grid.points import RIVAL
from pqsim.studies.measures import DONE, MISSED, OVERLOADED, TOO_CLOSE

_NEAREST = 8  # cheaper options that are shown without --detail
_MOST_USED = 300  # percent of a target: a chart that went higher would flatten what matters
_UNUSED_DISKS = (
    "Some options add disks that no tablespace lies on, and gain nothing by them. Leave out a tablespace's `disks` to "
    "spread it over its whole group, or write each layout as a variant."
)
_ONE_OPTION = "There was nothing to choose among: offer some options with --vary KEY=A,B, --dop or --machine."
TODAYS_TARGETS = (
    "No target was given, so each is today's simulated time, eased by 2% and its uncertainty. Steady jobs with under "
    "5% of the time spent in statements need only keep up."
)


def sized_for(growth: Sequence[str], months: int | None) -> str:
    """`growth` and `months` are as given."""
    return f"This is after {counted(months, 'month')} of growth at {listed(growth)}." if months else ""


def size_document(
    title: str, sizing: Sizing, growth: Sequence[str], months: int | None, targets_are_todays: bool = False
) -> Document:
    notes = [
        _UNUSED_DISKS if sizing.adds_unused_disks else "",
        _ONE_OPTION if len(sizing.options) == 1 else "",
        sized_for(growth, months),
        TODAYS_TARGETS if targets_are_todays else "",
    ]
    chosen = sizing.best or sizing.closest
    simulated = sizing.simulated
    frontier = [] if sizing.frontier == [chosen] else sizing.frontier
    runners_up = [option for option in sizing.runners_up if option not in frontier]
    nearest = one_a_machine(sorted(sizing.cheaper, key=_nearness))
    method = (
        f"{counted(len(sizing.options), 'option')}, {counted(sizing.simulations, 'simulation')}. Options were taken "
        "cheapest first. One was skipped only if its data does not fit, if its work could not be done in time even "
        "without queueing, or if it has no more of what another lacked when that one clearly missed."
    )
    failed = "cheaper options" if sizing.best else "options"
    return Document(
        title,
        [*_answer(sizing), *filter(None, notes)],
        [
            *(_details("The choice" if sizing.best else "The closest", chosen) if chosen else []),
            Section("What money buys", [_chart(sizing), _table(frontier, "The best simulated at each cost")]),
            Section("Runners-up", [_table(runners_up[:_NEAREST])]),
            Section(f"The {failed} that came nearest", [_table(nearest[:_NEAREST])]),
            Section("The search", [method]),
            Section(f"Why each of the {failed} failed", [_table(sizing.cheaper)], detail=True),
            assumptions(o.trial.result for o in ([chosen] if chosen else simulated) if o.trial and o.trial.result),
        ],
    )


def _nearness(option: Option) -> tuple[bool, float]:
    """Sorts the simulated options first, by their margins, and then the others by their bounds."""
    return not option.trial, -(option.margin if option.trial else option.best_possible_margin)


def size_dict(sizing: Sizing, answer: Sequence[str]) -> dict[str, Any]:
    def entry(option: Option | None) -> dict[str, Any] | None:
        if option is None:
            return None
        found = {"settings": option.settings, "cost": option.cost, "met": option.met, "reason": reason(option)}
        found["verdict"] = _verdict(option)
        if option.trial and option.trial.result:
            found |= {"elapsed_s": option.trial.result.elapsed_s, "targets": targets_data(option.trial.targets)}
        found["simulated"] = bool(option.trial)
        is_checked = option.reruns or option in (sizing.best, sizing.safe)
        return found | ({"confirmed": option.is_confirmed} if is_checked else {})

    return {
        "answer": " ".join(answer),
        "best": entry(sizing.best),
        "safe": entry(sizing.safe),
        "knife_edge": entry(sizing.knife_edge),
        "closest": None if sizing.best else entry(sizing.closest),
        "options": len(sizing.options),
        "simulations": sizing.simulations,
        "runners_up": [entry(option) for option in sizing.runners_up],
        "frontier": [entry(option) for option in sizing.frontier],
        "rejected": [entry(option) for option in sizing.cheaper],
    }


def size_rows(sizing: Sizing) -> list[dict[str, Any]]:
    """A row for each option, cheapest first. `met` is empty for one that nothing is known of."""
    return [
        option.settings
        | {"cost": option.cost, "best": option is sizing.best, "reason": reason(option)}
        | (trial_row(option.trial) if option.trial else {})
        | {"met": option.met if option.trial or option.is_ruled_out else None, "verdict": _verdict(option)}
        for option in sizing.options
    ]


def _verdict(option: Option) -> str | None:
    """On its tightest day; None if nothing is known of it."""
    return option.worst.verdict if option.trial else MISSED if option.is_ruled_out else None


def _answer(sizing: Sizing) -> list[str]:
    if (best := sizing.best) is None:
        surely = "surely " if _near_misses(sizing) else ""
        headline = f"{_none_of(len(sizing.options))} {surely}meets the targets."
        if (closest := sizing.closest) is None:
            return [headline, f"Even the dearest {reason(sizing.options[-1])}."]
        is_dop_open = closest.worst.status in (DONE, OVERLOADED) and not any(map(is_dop, closest.settings))
        hint = "Try --dop too: more hardware may need more servers." if is_dop_open else ""
        found = f"The closest found is {_priced(closest)}: it {reason(closest)}. {hint}".strip()
        return [headline, found, *_near_misses(sizing)]
    days = f" normally and on each of {counted(len(best.bad_days), 'bad day')}" if best.bad_days else ""
    doubt = "" if best.is_confirmed else f", but it is {TOO_CLOSE}"
    sentences = [
        f"The cheapest that {'may meet' if doubt else 'meets'} the targets{days} is {_priced(best)}{doubt}.",
        f"It {reason(best)}. {_confirmation(best)}",
    ]
    if sizing.safe is not best:
        safe = sizing.safe and f"The cheapest found that holds beyond doubt is {_priced(sizing.safe)}."
        sentences.append(safe or "No option was found that holds beyond doubt.")
    if edge := sizing.knife_edge:
        sentences.append(f"It is a knife edge: {_name(edge)} {reason(edge)}.")
    if ties := [option for option in sizing.runners_up if option.cost == best.cost]:
        sentences.append(f"At the same cost, {listed(map(_name, ties), 2, 'or')} would also do.")
    if not sizing.cheaper and sizing.options[-1].cost > best.cost:
        sentences.append("Nothing cheaper was offered, so a smaller machine may also do.")
    return sentences + _near_misses(sizing)


def _none_of(options: int) -> str:
    return {1: "No option", 2: "Neither option"}.get(options, f"None of the {options:,} options")


def _confirmation(option: Option) -> str:
    met = 1 + sum(trial.met for trial in option.reruns)
    if not option.reruns:
        return "That margin is at least twice the ±."
    if option.is_confirmed:
        return f"That held on all {SEEDS} seeds tried."
    return f"The estimate met the targets on {met} of the {SEEDS} seeds tried."


def _near_misses(sizing: Sizing) -> list[str]:
    close = [option for option in sizing.cheaper if option.trial and option.worst.is_close]
    if not close:
        return []
    cheapest = "the cheapest being " if len(close) > 1 else ""
    options = counted(len(close), "cheaper option" if sizing.best else "option")
    return [f"{options} {'are' if cheapest else 'is'} {TOO_CLOSE}, {cheapest}{_priced(close[0])}."]


def _details(title: str, option: Option) -> list[Section]:
    assert option.trial
    settings = Table.of(option.settings, {"Setting": str, "Value": lambda key: str(option.settings[key])})
    days = Table.of(option.bad_days, {"Bad day": str, "Result": lambda name: verdict(option.bad_days[name])})
    bill = bill_table(option.scenario)
    return [Section(title, [settings, targets_table(option.trial.targets), days]), Section("Its cost", [bill])]


def _name(option: Option) -> str:
    settings = option.settings
    names = {key: "DOP " if key == "dop" else f"{short_key(key, settings)}=" for key in settings}
    keys = sorted(settings, key=lambda key: key == "dop")
    return ", ".join(f"{names[key]}{settings[key]}" for key in keys) or "the scenario as it is"


def _priced(option: Option) -> str:
    return (
        f"{_name(option)}, at a cost of {money(option.cost)}{term(option.scenario)}" if option.cost else _name(option)
    )


def reason(option: Option) -> str:
    """Why it meets the targets or does not. A clause without a subject."""
    if option.trial:
        day = next((f", on a day with {name}" for name, trial in option.bad_days.items() if trial is option.worst), "")
        return verdict(option.worst) + day
    if stronger := option.weaker_than:
        return f"has no more of anything than {stronger.settings.get(RIVAL) or _name(stronger)}, which misses"
    if option.same_as:
        return f"only adds idle parts to {_name(option.same_as)}, which {reason(option.same_as)}"
    if isinstance(option.screening, Trial):
        return verdict(option.screening)
    return _ruled_out(option.screening) if option.screening and option.is_ruled_out else "was not needed for the answer"


def _ruled_out(bound: Bound) -> str:
    if bound.measure == "overload":
        return f"cannot keep up with {bound.job}, which needs {times(bound.best)} what the {bound.cause} can do"
    if bound.measure.endswith("utilization"):
        busy = f"at least {percent(bound.best)} busy, against a ceiling of {percent(bound.limit)}"
        return f"cannot meet the deadlines without the {bound.cause} being {busy}"
    if bound.measure == "throughput":
        best = amount(bound.best, "per_s")
        wanted = amount(bound.limit, "per_s")
        return f"cannot reach {wanted} for {bound.job}: the {bound.cause} could do at most {best}"
    best = format_seconds(bound.best)
    wanted = format_seconds(bound.limit)
    return f"cannot meet the {wanted} {bound.measure} of {bound.job}: the {bound.cause} would need at least {best}"


def _table(options: Sequence[Option], caption: str = "") -> Table:
    keys = list(dict.fromkeys(key for option in options for key in option.settings))
    return Table.of(
        options,
        {short_key(key, keys): lambda o, key=key: str(o.settings.get(key, "")) for key in keys}
        | {f"Cost{term(options[0].scenario) if options else ''}": lambda o: money(o.cost), "Result": reason},
        caption,
    )


def _chart(sizing: Sizing) -> Lines | None:
    """In time where there is one target and it is a time, and otherwise as a share of the tightest target."""
    frontier = sizing.frontier
    if len({option.cost for option in sizing.simulated}) < 2 or not frontier:
        return None
    trial = frontier[-1].worst
    scale = 100.0
    y_label = OF_TARGET
    first = trial.targets[0]
    targets = {(t.job, t.measure, t.limit) for option in frontier for t in option.worst.targets}
    if len(targets) == 1 and first.unit == "s" and first.limit:
        unit = TimeUnit.fitting(first.limit)
        what = "Time to finish" if first.measure == "deadline" else f"Response ({first.measure}) of"
        scale = first.limit / unit.seconds
        y_label = f"{what} {first.job} ({unit.name})"
    top = max(1 - frontier[-1].margin, 1) * _MOST_USED / 100
    shown = [option for option in sizing.simulated if 1 - option.margin <= top]
    frontier = [option for option in frontier if option in shown]
    costs = [option.cost for option in shown]
    marks = [Mark("dot", "Other options simulated", o.cost, scale * (1 - o.margin)) for o in shown if o not in frontier]
    if best := sizing.best:
        marks.append(Mark("ring", "The choice", best.cost, scale * (1 - best.margin)))
        title = f"The targets are first met at a cost of {money(best.cost)}, with {percent(best.margin)} to spare"
    else:
        title = f"No option meets the targets; the closest is limited by {limit_cell(trial)}"
    series = [
        Series("Best for the money", [o.cost for o in frontier], [scale * (1 - o.margin) for o in frontier]),
        Series("Target", [min(costs), max(costs)], [scale, scale], guide=True),
    ]
    return Lines(
        name="frontier",
        title=title,
        subtitle="Lower is better. Options that were ruled out without simulating are not shown.",
        panels=[Panel(series, marks)],
        x_label=f"Cost{term(trial.scenario)}",
        y_label=y_label,
        y_max=1.1 * scale * max(1, *(1 - option.margin for option in shown)),
    )
