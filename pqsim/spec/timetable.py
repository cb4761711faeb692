"""Times of day placed on the simulation's clock, so that a night that crosses midnight is one night.

A workload's times of day describe one cycle of a day that repeats. The cycle is taken to begin after its longest
quiet spell, which makes it shortest. A time of day before that beginning belongs to the next day.
"""

import math
from collections.abc import Mapping
from datetime import time
from graphlib import TopologicalSorter
from itertools import accumulate

from pqsim.spec.units import DAY_S
from pqsim.spec.workload import Job

# How near two times of day must be to be meant for the same night, where nothing else tells. A guess.
_SAME_NIGHT_S = 6 * 3600


def timetable(jobs: Mapping[str, Job]) -> dict[str, Job]:
    """The jobs with `start_s` and `window_s` counted from the first midnight, and `deadline_s` from there.

    A job with `after` and no start of its own gets its chain's. Raises `graphlib.CycleError`.
    """
    order = in_order(jobs)
    by_the_clock = _by_the_clock(jobs, order)
    first_s = _first_start_s(_placed(jobs, order, by_the_clock, 0), by_the_clock)
    placed = _placed(jobs, order, by_the_clock, first_s)
    ends_s = [_end_s(job) for job in placed.values() if job.earliest_s and not _is_all_day(job)]
    last_s = max([first_s + _SAME_NIGHT_S, *ends_s]) if ends_s else 0
    # Load that goes on all day does not decide where the cycle begins, and follows it.
    all_day = {name: _moved_to_cycle(jobs[name], first_s, last_s) for name in by_the_clock if _is_all_day(jobs[name])}
    placed = _placed({**jobs, **all_day}, order, by_the_clock, first_s) if all_day else placed
    return {name: placed[name] for name in jobs}


def in_order(jobs: Mapping[str, Job]) -> list[str]:
    """Each after those that it waits for."""
    return list(TopologicalSorter({name: job.after for name, job in jobs.items()}).static_order())


def _by_the_clock(jobs: Mapping[str, Job], order: list[str]) -> set[str]:
    """The jobs that begin a chain at a time of day. With no start that is 00:00, if the chain names any other."""
    named = {name for name, job in jobs.items() if job.names_a_time_of_day}
    for name in reversed(order):
        named.update(jobs[name].after if name in named else ())
    firsts = (name for name in named if not jobs[name].after)
    return {name for name in firsts if _starts_by_the_clock(jobs[name]) or not jobs[name].given("start")}


def _starts_by_the_clock(job: Job) -> bool:
    return bool(job.window_s) or isinstance(job.start, time)


def _is_all_day(job: Job) -> bool:
    return job.is_open_ended or _length_s(job) >= DAY_S


def _length_s(job: Job) -> float:
    return job.window_s[1] - job.window_s[0] if job.window_s else job.duration_s or 0


def _end_s(job: Job) -> float:
    """The last moment that a job names."""
    return job.earliest_s + max(_length_s(job), job.deadline_s or 0)


def _placed(jobs: Mapping[str, Job], order: list[str], by_the_clock: set[str], first_s: float) -> dict[str, Job]:
    """For a cycle that begins at `first_s`."""
    placed: dict[str, Job] = {}
    chains_s: dict[str, float] = {}
    for name in order:
        job = jobs[name]
        start_s = jobs[name].earliest_s
        if job.after:
            chain_s = min(chains_s.get(each, placed[each].earliest_s) for each in job.after)
            chains_s[name] = chain_s
            if not job.given("start", "window") or (_starts_by_the_clock(job) and start_s == chain_s % DAY_S):
                start_s = chain_s
            elif _starts_by_the_clock(job):
                # A start a little before theirs only says "not before", and is no wait until the next day.
                from_s = min(placed[each].earliest_s for each in job.after) - _SAME_NIGHT_S
                start_s += DAY_S * max(0, math.ceil((from_s - start_s) / DAY_S))
        elif name in by_the_clock and start_s < first_s and not _is_all_day(job):
            start_s += DAY_S
        placed[name] = _with_start(job, start_s)
    return placed


def _with_start(job: Job, start_s: float) -> Job:
    if start_s == job.earliest_s:
        return job
    return job.model_copy(
        update={"window_s": (start_s, start_s + _length_s(job))} if job.window_s else {"start": start_s}
    )


def _first_start_s(jobs: Mapping[str, Job], by_the_clock: set[str]) -> float:
    """The time of day that begins the shortest cycle; the earliest of equals. The jobs are placed from midnight."""
    spans: dict[str, tuple[float, float]] = {}
    for name, job in jobs.items():
        is_timed = name in by_the_clock or 0 < job.earliest_s <= DAY_S
        starts_s = [spans[each][0] for each in job.after if each in spans] if job.after else [job.earliest_s] * is_timed
        if starts_s and not _is_all_day(job):
            spans[name] = min(starts_s), _end_s(job)
    ordered = sorted(spans.values())
    ends_s = [end_s for _, end_s in ordered]
    next_day_s = accumulate((end_s + DAY_S for end_s in ends_s), max, initial=0.0)
    same_day_s = reversed(list(accumulate(reversed(ends_s), max)))
    cycles = zip(ordered, next_day_s, same_day_s, strict=False)
    return min(((max(ends) - start_s, start_s) for (start_s, _), *ends in cycles), default=(0, 0))[1]


def _moved_to_cycle(job: Job, first_s: float, last_s: float) -> Job:
    """A job that goes on all day, moved to where it meets a cycle from `first_s` to `last_s`."""
    start_s = job.earliest_s
    if job.is_open_ended:
        is_next_day = 0 < start_s < first_s and start_s + DAY_S <= last_s
        return _with_start(job, start_s + DAY_S * is_next_day)
    if not last_s or _length_s(job) > DAY_S or (start_s <= first_s and last_s <= start_s + DAY_S):
        return job
    if not job.every_s:
        return _with_start(job, first_s)
    # A schedule keeps its times.
    return _with_start(job, max(first_s - (first_s - start_s) % job.every_s, start_s % job.every_s))
