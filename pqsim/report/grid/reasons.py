"""Why one run was quicker than another, from their own measures."""

from collections.abc import Callable, Iterator

from pqsim.model.result import Device, Result
from pqsim.report.common.words import TimeUnit, counted, limit, percent
from pqsim.spec.display import format_seconds, format_size
from pqsim.studies.measures import active_s, device_groups, downgraded, is_idle, total

_NOTABLE = 1.2  # a ratio between two measures that is worth a sentence
_NOTABLE_SHARE = 0.1
_TOTALS: dict[str, tuple[str, Callable[[float], str]]] = {
    "temp_written_bytes": ("It spills {} to temp, against {}.", format_size),
    "interconnect_bytes": ("It sends {} over the interconnect, against {}.", format_size),
    "read_bytes": ("It reads {}, against {}.", format_size),
    "queued_s": ("Its statements queue for {} in all, against {}.", format_seconds),
    "cpu_s": ("It needs {} of CPU time, against {}.", format_seconds),
}


def reasons(quick: Result, slow: Result) -> list[str]:
    """Sentences that each set a measure of the quick run ("it") against the slow one's."""
    measured = [*_devices(quick, slow), *_servers(quick, slow), *_work(quick, slow), *_waits(quick, slow)]
    return [_limits(quick, slow), *measured, *_findings(quick, slow)]


def _limits(quick: Result, slow: Result) -> str:
    if limit(quick) == limit(slow):
        return f"Both are limited by {limit(slow)}."
    sentence = f"It is limited by {limit(quick)}, and the other by {limit(slow)}"
    devices = device_groups(slow).get(limit(slow), [])
    if len(devices) > 1 and _NOTABLE * _mean_busy(devices) < slow.limits[0].share:
        return f"{sentence}: there, some of them stand idle while others hold it up."
    return f"{sentence}."


def _findings(quick: Result, slow: Result) -> list[str]:
    """The first cause that only the slow run shows."""
    shared = {"next_limit_close", "low_dop", *(finding.cause for finding in quick.findings)}
    return [f"Only in the other: {finding.text}" for finding in slow.findings if finding.cause not in shared][:1]


def _devices(quick: Result, slow: Result) -> Iterator[str]:
    """How the devices that hold the slow run back fare in the quick one."""
    for name in (each.name for each in slow.limits if each.share > _NOTABLE_SHARE):
        ours = device_groups(quick).get(name, [])
        theirs = device_groups(slow).get(name, [])
        if _busy(ours) and _busy(theirs):
            yield from _group(name, ours, theirs, _busy(ours) * active_s(quick), _busy(theirs) * active_s(slow))


def _group(
    name: str, ours: list[Device], theirs: list[Device], our_work_s: float, their_work_s: float
) -> Iterator[str]:
    if _sharing(ours) > _NOTABLE * _sharing(theirs):
        what = "nodes" if ours[0].kind == "cpu" else f"of the {name}"
        yield f"It spreads the load over {_sharing(ours)} {what}, against {_sharing(theirs)}."
    seeking = [sum(d.seek_share * d.utilization for d in group) / _busy(group) for group in (ours, theirs)]
    if seeking[1] > seeking[0] + _NOTABLE_SHARE:
        yield f"The {name} spend {percent(seeking[0])} of their busy time seeking, against {percent(seeking[1])}."
    elif their_work_s > _NOTABLE * our_work_s and ours[0].kind != "cpu":  # CPU time has a sentence of its own
        yield f"The {name} are busy for {_seconds_against(our_work_s, their_work_s)}, in all."
    elif len(ours) == len(theirs) and round(100 * _mean_busy(ours)) > round(100 * _mean_busy(theirs)):
        yield f"It keeps the {name} {percent(_mean_busy(ours))} busy, against {percent(_mean_busy(theirs))}."


def _servers(quick: Result, slow: Result) -> Iterator[str]:
    passes = [max((spill.passes for spill in result.spills), default=0) for result in (quick, slow)]
    if 0 < passes[0] < passes[1]:
        yield f"Each server's share of the rows spills in {counted(passes[0], 'pass', 'passes')}, against {passes[1]}."
    if downgraded(slow) > downgraded(quick):
        yield f"{downgraded(quick):,.0f} of its executions are downgraded, against {downgraded(slow):,.0f}."


def _work(quick: Result, slow: Result) -> Iterator[str]:
    for measure, (sentence, show) in _TOTALS.items():
        ours = total(quick, measure)
        theirs = total(slow, measure)
        if theirs > _NOTABLE * ours:
            yield sentence.format(show(ours), show(theirs))


def _waits(quick: Result, slow: Result) -> Iterator[str]:
    events = [event for event in slow.waits_s if event != "CPU" and not is_idle(event)]
    if event := max(events, key=lambda event: slow.waits_s[event] - quick.waits_s.get(event, 0), default=None):
        ours_s = quick.waits_s.get(event, 0)
        theirs_s = slow.waits_s[event]
        if theirs_s > _NOTABLE * ours_s and theirs_s > 0.05 * sum(slow.waits_s.values()):
            yield f"Its processes wait for {event} for {_seconds_against(ours_s, theirs_s)}."


def _seconds_against(ours_s: float, theirs_s: float) -> str:
    """In one unit unless they are far apart, so that they can be compared at a glance."""
    show = TimeUnit.fitting(ours_s).text if 10 * ours_s > theirs_s else format_seconds
    return f"{show(ours_s)}, against {show(theirs_s)}"


def _busy(group: list[Device]) -> float:
    return sum(device.utilization for device in group)


def _mean_busy(group: list[Device]) -> float:
    return _busy(group) / len(group)


def _sharing(group: list[Device]) -> int:
    """How many of the devices take a real share of the work: a third as much as the busiest, or more."""
    busiest = max(device.utilization for device in group)
    return sum(3 * device.utilization >= busiest for device in group)
