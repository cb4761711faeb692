"""When growth first breaks something, why, and what puts that off."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from pqsim.report.advice import set_options, titled
from pqsim.report.capacity.trial_words import (
    OF_TARGET,
    cause,
    limit_cell,
    status_cell,
    target_lines,
    targets_cell,
    trial_row,
    verdict,
)
from pqsim.report.common.charts import Bar, Bars, Lines, Mark, Panel
from pqsim.report.common.document import Block, Bullets, Document, Listing, Section, Table
from pqsim.report.common.money import money, term
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import targets_table
from pqsim.report.common.words import counted, listed, size_or_blank
from pqsim.spec.display import format_size
from pqsim.studies.advice.change import in_effect, merged
from pqsim.studies.capacity.forecasting import SPACE, WORK, Event, Forecast, Upgrade
from pqsim.studies.capacity.trials import Trial, spills
from pqsim.studies.measures import DONE, TOO_CLOSE, by_check, total

_GROWTH_ERROR = 0.25  # to show how much the month depends on the rate
_SKETCHED = (
    "Changes were screened by rough simulations, and only the most promising were tried. To check one, add its --set "
    "to this command. `pqsim advise` tries more."
)


def forecast_document(title: str, forecast: Forecast) -> Document:
    answer = _answer(forecast)
    months = forecast.months
    is_screened = forecast.first and forecast.sketches and all(upgrade.is_rough for upgrade in forecast.upgrades)
    return Document(
        title,
        answer,
        [
            Section(
                "What fails when",
                [_chart(forecast), _events(forecast), Bullets(list(_spill_months(forecast).values()))],
            ),
            Section(
                "What buys time",
                [_upgrade_bars(forecast), *_upgrades(forecast), _SKETCHED if is_screened else ""],
            ),
            Section("Today", [targets_table(months[0].targets)]),
            Section("The months simulated", [_months(forecast)], detail=True),
            assumptions(trial.result for trial in months.values() if trial.result),
        ],
    )


def forecast_dict(forecast: Forecast, answer: Sequence[str]) -> dict[str, Any]:
    return {
        "answer": " ".join(answer),
        "first_miss_month": forecast.first and forecast.first.month,
        "verdict_today": forecast.months[0].verdict,
        "broken_month": forecast.broken_month,
        "horizon_months": forecast.horizon_months,
        "monthly_factors": {"tables": forecast.growth.tables, "jobs": forecast.growth.jobs},
        "simulations": forecast.simulations,
        "sketches": forecast.sketches,
        "events": [
            dict(zip(("job", "measure"), event.check, strict=True))
            | {"month": event.month, "earliest_month": event.earliest_month, "latest_month": event.latest_month}
            | {"cause": _cause(forecast, event)}
            for event in forecast.events
        ],
        "steps": [{"month": month, "text": text} for month, text in _spill_months(forecast).items()],
        "upgrades": [
            {"name": _name(u), "free": u.is_free, "settings": merged(u.changes)}
            | {"first_miss_month": u.month, "extra_cost": u.extra_cost, "cures": u.cures or None}
            for u in forecast.upgrades
        ],
        "months": forecast_rows(forecast),
    }


def forecast_rows(forecast: Forecast) -> list[dict[str, Any]]:
    return [{"month": m, "data_bytes": _data_bytes(trial)} | trial_row(trial) for m, trial in forecast.months.items()]


def _answer(forecast: Forecast) -> list[str]:
    rates = [*_rates(forecast.growth.tables, "data"), *_rates(forecast.growth.jobs, "load")]
    growth = f"That is with {listed(rates)}."
    first = forecast.first
    horizon = forecast.horizon_months
    if first is None or first.month is None:
        last = forecast.months[horizon]
        close_months = [event.earliest_month for event in forecast.events if event.earliest_month is not None]
        ending = f"In month {horizon} the machine {verdict(last)}."
        if close_months:
            ending += f" From month {min(close_months)} it is {TOO_CLOSE}."
        if not last.targets:
            ending += " No job has a deadline or target, so only space and errors were checked."
        return [
            f"Nothing {'is expected to fail' if close_months else 'fails'} within {counted(horizon, 'month')}.",
            growth,
            ending,
        ]
    if first.month == 0:
        sentences = [f"Already today the machine {verdict(forecast.months[0])}."]
    else:
        sooner, later = (round(first.month / (1 + error)) for error in (_GROWTH_ERROR, -_GROWTH_ERROR))
        is_a_miss = forecast.months[first.month].status == DONE
        span = f"The exact month is {TOO_CLOSE}: expect {_range(first)}. " if _range(first) else ""
        sentences = [
            f"In month {first.month} the machine {'first ' if is_a_miss else ''}{_cause(forecast, first)}.",
            growth,
            f"{span}Growth a quarter faster or slower would make it about month {sooner} or {later}.",
        ]
        if forecast.months[0].is_close:
            sentences.insert(1, f"Already today it {verdict(forecast.months[0])}.")
    sentences += [text for month, text in _spill_months(forecast).items() if month <= first.month][-1:]
    return sentences + _not_judged(forecast) + _remedies(forecast)


def _not_judged(forecast: Forecast) -> list[str]:
    """Of the targets that still held when the work failed."""
    names = [f"the {e.check[1]} of {e.check[0]}" for e in forecast.events if e.month is None and e.check[0]]
    if not names or forecast.broken_month is None:
        return []
    when = f"From month {forecast.broken_month}" if forecast.broken_month else "Until that is cured"
    return [f"{when}, {listed(names, 3)} cannot be judged, since not all the work gets done."]


def _remedies(forecast: Forecast) -> list[str]:
    """The free changes, and a purchase only if it outlasts them."""
    useful = [upgrade for upgrade in forecast.upgrades if _gain_months(forecast, upgrade) or upgrade.cures]
    if not useful:
        return ["No change that was tried buys any time."] if forecast.months[0].result else []
    free = next((upgrade for upgrade in useful if upgrade.is_free), None)
    sentences = [f"Without buying anything: {_name(free)}. Then {_lasts(forecast, free)}."] if free else []
    if (best := useful[0]) is not free:
        cost = f", for {_cost(forecast, best.extra_cost)}" if best.extra_cost else ""
        sentences.append(f"The purchase that buys most time{cost}: {_name(best)}. Then {_lasts(forecast, best)}.")
    return sentences


def _cost(forecast: Forecast, amount: float) -> str:
    return money(amount) + (term(forecast.months[0].scenario) or " up front")


def _name(upgrade: Upgrade) -> str:
    bought = [change for change in upgrade.changes if change.price != "free"]
    if not bought:
        return titled(in_effect(upgrade.changes))
    if not (free := [change for change in upgrade.changes if change.price == "free"]):
        return titled(bought)
    named = titled(in_effect(free))
    return f"{titled(bought)}, after the free changes ({named[0].lower()}{named[1:]})"


def _rates(factors: Mapping[str, float], noun: str) -> Iterator[str]:
    for factor in dict.fromkeys(factors.values()):
        names = listed((name for name in factors if factors[name] == factor), 3)
        monthly, yearly = (f"{float(f'{100 * abs(factor**months - 1):.3g}'):,.10g}" for months in (1, 12))
        verb = "shrinking" if factor < 1 else "growing"
        yield f"the {noun} {'in' if noun == 'data' else 'of'} {names} {verb} {monthly}% a month ({yearly}% a year)"


def _cause(forecast: Forecast, event: Event) -> str:
    if event.month is None:
        return ""
    trial = forecast.months[event.month]
    return (cause if event.month else verdict)(trial, by_check(trial.targets).get(event.check))


def _range(event: Event) -> str:
    if event.earliest_month == event.latest_month:
        return ""
    if event.latest_month is None:
        return f"month {event.earliest_month} or later"
    return f"months {event.earliest_month} to {event.latest_month}"


def _spill_months(forecast: Forecast) -> dict[int, str]:
    """The months in which a work area starts to spill, or takes another pass."""
    steps = {}
    for (last, before), (month, after) in pairwise(forecast.months.items()):
        if before.status != DONE:
            break
        was = spills(before)
        starts = "starts to spill too" if was else "starts to spill"
        changes = [
            f"{step} in {statement} " + (f"goes to {passes} passes" if (statement, step) in was else starts)
            for (statement, step), passes in spills(after).items()
            if passes > was.get((statement, step), 0)
        ]
        if changes:
            steps[month] = f"{'In' if month == last + 1 else 'By'} month {month}, {listed(changes)}."
    return steps


def _events(forecast: Forecast) -> Table:
    names = {SPACE: "Space for the data", WORK: "No errors or overload"}
    broken = forecast.broken_month

    def when(event: Event) -> str:
        if event.month is not None:
            return f"month {event.month}"
        if event.check == SPACE or broken is None:
            return f"not by month {forecast.horizon_months}"
        return f"not by month {broken - 1}; cannot be judged later" if broken else "cannot be judged"

    return Table.of(
        (event for event in forecast.events if event.month is not None or event.check != WORK),
        {
            "Target": lambda e: names.get(e.check, ": ".join(e.check)),
            "First missed": when,
            "Range": _range,
            "The machine then": lambda e: _cause(forecast, e),
        },
    )


def _lasts(forecast: Forecast, upgrade: Upgrade) -> str:
    if upgrade.month is None:
        return f"it lasts beyond month {forecast.horizon_months}"
    if upgrade.cures and not _gain_months(forecast, upgrade):
        return f"all the work gets done in month {upgrade.month}, but a target is missed"
    about = "about " if upgrade.is_rough else ""
    return f"it first fails in {about}month {upgrade.month}" if _gain_months(forecast, upgrade) else "it buys no time"


def _gain_months(forecast: Forecast, upgrade: Upgrade) -> int:
    month = forecast.horizon_months + 1 if upgrade.month is None else upgrade.month
    return month - (forecast.events[0].month or 0)


def _upgrades(forecast: Forecast) -> Iterator[Block]:
    for upgrade in forecast.upgrades:
        facts = [f"Costs {_cost(forecast, upgrade.extra_cost)}." if upgrade.extra_cost else ""]
        facts += dict.fromkeys(c.caveat for c in upgrade.changes if upgrade.is_free or c.price != "free")
        facts = [f"{_lasts(forecast, upgrade).capitalize()}.", *filter(None, facts)]
        yield Bullets(facts, _name(upgrade))
        yield Listing(f"    {set_options(upgrade.changes)}")


def _label(upgrade: Upgrade) -> str:
    bought = [change.topic for change in upgrade.changes if change.price != "free"]
    return f"Buying {listed(bought)}" if bought else "The free changes"


def _gained(upgrade: Upgrade, months: int) -> str:
    if upgrade.month is None:
        return f"{counted(months, 'month')} or more"
    return f"{counted(months, 'month')}, to month {upgrade.month}"


def _upgrade_bars(forecast: Forecast) -> Bars | None:
    gains = [(upgrade, _gain_months(forecast, upgrade)) for upgrade in forecast.upgrades]
    if len(gains) < 2 or not any(gain for _, gain in gains):
        return None
    return Bars(
        name="upgrades",
        title=f"The best change buys {_gained(*max(gains, key=lambda pair: pair[1]))}",
        subtitle="A purchase comes on top of any free changes. Longer is better.",
        bars=[Bar(_label(upgrade), gain, _gained(upgrade, gain)) for upgrade, gain in gains],
        x_label="Months gained",
    )


def _data_bytes(trial: Trial) -> int:
    return sum(table.size_bytes for table in trial.scenario.database.tables.values())


def _months(forecast: Forecast) -> Table:
    def spilled(trial: Trial) -> str:
        return size_or_blank(total(trial.result, "temp_written_bytes")) if trial.result else ""

    trials = Table.of(
        forecast.months.values(),
        {
            "Tables": lambda trial: format_size(_data_bytes(trial)),
            "Targets": targets_cell,
            "Limited by": limit_cell,
            "Spilled": spilled,
            "Status": status_cell,
        },
    )
    return Table.of(forecast.months, {"Month": str}).beside(trials)


def _chart(forecast: Forecast) -> Lines | None:
    months = forecast.months
    first = forecast.first
    series = target_lines({float(month): trial for month, trial in months.items()})
    if len(series) < 2 or len(months) < 2:
        return None
    heights = dict(zip(series[0].x, series[0].y, strict=True))
    marks = [
        Mark("triangle", "A spill starts or takes another pass", m, heights[m])
        for m in _spill_months(forecast)
        if m in heights
    ]
    marks += [
        Mark("square", "First missed", e.month, 100)
        for e in forecast.events
        if e.check[0] and e.month in heights and e.month
    ]
    broken = {trial.status: month for month, trial in reversed(months.items()) if trial.status != DONE}
    marks += [Mark("cross", f"From month {month}: {status}", month) for status, month in broken.items()]
    projected = [str(month) for month, trial in months.items() if trial.is_projected]
    read_off = f" Not simulated, but read off the curve: month {listed(projected)}." if projected else ""
    return Lines(
        name="forecast",
        title=f"The first failure comes in month {first.month}" if first else "Every target holds to the horizon",
        subtitle=f"Above the dashed line a target is missed. Shading is the simulation's uncertainty.{read_off}",
        panels=[Panel(series, marks)],
        x_label="Months from today",
        y_label=OF_TARGET,
        y_max=min(250, 1.1 * max(100, *series[0].y)),
    )
