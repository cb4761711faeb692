"""How much more a machine takes, and what gives out first."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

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
from pqsim.report.common.charts import Lines, Mark, Panel, Series
from pqsim.report.common.document import Document, Section, Table
from pqsim.report.common.provenance import assumptions
from pqsim.report.common.target_words import amount, targets_table
from pqsim.report.common.words import TimeUnit, counted, digits, ends, percent, times
from pqsim.spec.display import format_size
from pqsim.studies.capacity.headroom import DATA, LOAD, Headroom
from pqsim.studies.measures import DONE, MET, TOO_CLOSE

_NOUNS = {"sessions": "sessions", "per_s": "arrivals", "times": "load"}


def headroom_document(title: str, rooms: Sequence[Headroom]) -> Document:
    today = rooms[0].trials[rooms[0].dimension.today]
    tightest = sorted(rooms, key=lambda room: (room.most or 0) / room.dimension.today)
    lack = "There may be no headroom" if today.is_close else "There is no headroom"
    opening = [] if today.verdict == MET else [f"{lack}: already today the machine {verdict(today)}."]
    (headline, *details), *others = map(_sentences, tightest)
    answer = [headline, " ".join(details), *map(" ".join, others)]
    return Document(
        title,
        [*opening, *filter(None, answer), _next_step(tightest[0])],
        [
            Section("Today", [targets_table(today.targets)]),
            *(Section(f"More {_subject(room)}", _charts(room, number)) for number, room in enumerate(tightest, 1)),
            *(Section(f"Steps simulated: {_subject(room)}", [_steps(room)], detail=True) for room in tightest),
            assumptions(trial.result for room in rooms for trial in room.trials.values() if trial.result),
        ],
    )


def headroom_dict(rooms: Sequence[Headroom], answer: Sequence[str]) -> dict[str, Any]:
    def entry(room: Headroom) -> dict[str, Any]:
        miss = room.trials[room.first_miss] if room.first_miss else None
        return {
            "of": room.dimension.name,
            "unit": room.dimension.unit,
            "today": room.dimension.today,
            "most": room.most,
            "first_miss": room.first_miss,
            "doubtful": ends(room.doubtful),
            "sure_miss": room.sure_miss,
            "knee": room.knee,
            "cause": miss and cause(miss),
            "bottleneck": miss and miss.bottleneck,
        }

    return {
        "answer": " ".join(answer),
        "verdict_today": rooms[0].trials[rooms[0].dimension.today].verdict,
        "headroom": [entry(room) for room in rooms],
        "points": headroom_rows(rooms),
    }


def headroom_rows(rooms: Sequence[Headroom]) -> list[dict[str, Any]]:
    return [
        {"of": room.dimension.name, "unit": room.dimension.unit, "amount": value} | trial_row(trial)
        for room in rooms
        for value, trial in room.trials.items()
    ]


def _subject(room: Headroom) -> str:
    name = room.dimension.name
    unit = room.dimension.unit
    if room.dimension.tables:
        return DATA
    return LOAD if (name, unit) == (LOAD, "times") else f"{_NOUNS[unit]} of {name}"


def _amount(room: Headroom, value: float) -> str:
    unit = room.dimension.unit
    if unit == "sessions":
        return counted(value, "session")
    if unit == "bytes":
        return format_size(value)
    return f"{digits(value)}x" if unit == "times" else amount(value, unit)


def _sentences(room: Headroom) -> list[str]:
    """How much room there is, and then what ends it."""
    today = room.dimension.today
    subject = _subject(room)
    opening = f"{subject[0].upper()}{subject[1:]}:"
    if room.most is None and min(room.trials) == today:
        return [f"{opening} {_amount(room, today)} cannot be cut."]
    if room.most is None:
        least = _amount(room, min(room.trials))
        return [f"{opening} cutting this alone, as far as {least}, does not meet the targets."]
    most = _amount(room, room.most)
    ratio = room.most / today
    doubts = _doubts(room)
    if room.first_miss is None:
        return [f"{opening} nothing is missed up to {most}, {times(ratio)} today's, where the search ends.", *doubts]
    if room.most > today:
        more = f"{room.most - today:,.0f}" if room.dimension.unit == "sessions" else _amount(room, room.most - today)
        room_for = f"room for {more} more ({percent(ratio - 1)}), up to {most}"
    else:
        less = f"the targets hold only up to {most}, against today's {_amount(room, today)}"
        room_for = f"no room beyond today's {most}" if ratio == 1 else less
    miss = f"At {_amount(room, room.first_miss)} the machine {cause(room.trials[room.first_miss])}."
    return [f"{opening} {room_for}.", miss, *doubts]


def _doubts(room: Headroom) -> list[str]:
    if not room.doubtful:
        return []
    if room.doubtful == [room.first_miss]:
        return [f"That miss is within the ±, and so {TOO_CLOSE}."]
    first = _amount(room, room.doubtful[0])
    if len(room.doubtful) == 1:
        return [f"At {first} it is {TOO_CLOSE}."]
    if room.sure_miss is None:
        return [f"From {first} to the end of the search it is {TOO_CLOSE}."]
    return [f"From {first} it is {TOO_CLOSE}, and by {_amount(room, room.sure_miss)} it surely misses."]


def _next_step(tightest: Headroom) -> str:
    today = tightest.trials[tightest.dimension.today]
    miss = tightest.trials[tightest.first_miss] if tightest.first_miss else today
    if miss is today and today.verdict == MET:
        return "Next: nothing needs changing. `pqsim bad-days` checks that the targets also hold with a part down."
    buy = "`pqsim size` finds the cheapest machine that meets the targets"
    if miss.result is None:
        return f"Next: add disk space. With --growth, {buy} as the data grows."
    cure = f"`pqsim advise` tries free changes first, and {buy}"
    if today.verdict != MET:
        return f"Next: {cure}."
    return f"Next: `pqsim forecast --growth RATE` says in which month the room runs out. To get more, {cure}."


def _steps(room: Headroom) -> Table:
    trials = Table.of(room.trials.values(), {"Targets": targets_cell, "Limited by": limit_cell, "Status": status_cell})
    return Table.of(room.trials, {"Amount": lambda value: _amount(room, value)}).beside(trials)


def _axis(room: Headroom) -> tuple[float, str]:
    """What one unit along the horizontal axis stands for, and its label."""
    top = max(room.trials)
    subject = _subject(room)
    scale, unit = {
        "bytes": (2**40, " (TiB)") if top >= 2**41 else (2**30, " (GiB)"),
        "per_s": (1, " (a second)") if top >= 1 else (1 / 3600, " (an hour)"),
        "times": (1, " (times today's)"),
        "sessions": (1, ""),
    }[room.dimension.unit]
    return scale, f"{subject[0].upper()}{subject[1:]}{unit}"


def _charts(room: Headroom, number: int) -> list[Lines]:
    scale, x_label = _axis(room)
    curve = room.curve
    knee = room.knee
    broken = {trial.status: value for value, trial in reversed(room.trials.items()) if trial.status != DONE}

    def chart(name: str, title: str, subtitle: str, y_label: str, series: list[Series]) -> Lines:
        heights = dict(zip(series[0].x, series[0].y, strict=True))
        points = [
            Mark("star", "Today", room.dimension.today / scale),
            Mark("ring", "Knee", (knee or 0) / scale),
            Mark("square", "First miss", (room.first_miss or 0) / scale),
        ]
        marks = [replace(point, y=heights[point.x]) for point in points if point.x in heights]
        marks += [Mark("cross", f"No result: {status}", value / scale) for status, value in broken.items()]
        top = 1.1 * max(y for line in series for y in line.y)
        panels = [Panel(series, marks)]
        return Lines(
            name=f"{name}-{number}",
            title=title,
            subtitle=subtitle,
            panels=panels,
            x_label=x_label,
            y_label=y_label,
            y_max=top,
        )

    if len(curve) < 2:
        return []
    lines = target_lines({value / scale: trial for value, trial in room.trials.items()})
    title = f"The targets hold up to {_amount(room, room.most)}" if room.most else "No step meets the targets"
    charts = [
        chart(
            "targets", title, "Above the dashed line a target is missed. Shading is the uncertainty.", OF_TARGET, lines
        )
    ]
    if room.dimension.tables:
        return charts
    x = [value / scale for value in curve]
    jobs = list(curve.values())
    rates = [job.throughput_per_s for job in jobs]
    means_s = [job.mean_s for job in jobs]
    unit = TimeUnit.fitting(min(means_s))
    period_s, per = (1, "a second") if max(rates) >= 1 else (3600, "an hour")
    subtitle = "The knee is the load with the most throughput for its response time. Shading is the uncertainty."
    title = f"Throughput of {room.job} reaches {amount(max(rates), 'per_s')}"
    errors = [job.throughput_uncertainty_per_s * period_s for job in jobs]
    throughputs = [Series("", x, [rate * period_s for rate in rates], errors)]
    charts.append(chart("throughput", title, subtitle, f"Executions {per}", throughputs))
    title = f"The knee is at {_amount(room, knee)}" if knee else "The knee lies beyond the loads simulated"
    errors = [job.uncertainty_s / unit.seconds for job in jobs]
    responses = [Series("", x, [mean_s / unit.seconds for mean_s in means_s], errors)]
    return [*charts, chart("response", title, subtitle, f"Mean response of {room.job} ({unit.name})", responses)]
