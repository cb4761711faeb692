"""When jobs start and are due, in hours from the first midnight."""

import pytest
import yaml

from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError
from pqsim.spec.loading import dump, load, override

NIGHTS = {
    "past midnight": ("a: {start: 23:00, deadline: 02:15}, b: {start: 0:30, deadline: 2:00}", [23, 26.25, 24.5, 26]),
    "in either order": ("a: {start: 00:30}, b: {start: 23:00}", [24.5, None, 23, None]),
    "a window": ("a: {start: 23:00}, b: {window: 00:00-04:00}", [23, None, 24, None]),
    "within a window": ("a: {window: 22:00-06:00}, b: {start: 03:00}", [22, None, 27, None]),
    "one day stays": ("a: {window: 08:00-18:00}, b: {start: 20:00}", [8, None, 20, None]),
    "small hours alone stay": ("a: {start: 01:00}, b: {start: 04:00, deadline: 06:00}", [1, None, 4, 6]),
    "a day and then its night": ("a: {window: 08:00-22:00}, b: {start: 01:00}", [8, None, 25, None]),
    "a night up to the morning's users": ("a: {start: 20:00, deadline: 10:00}, b: {start: 09:00}", [20, 34, 33, None]),
    "lengths of time stay": ("a: {start: 23 h}, b: {start: 30 min}", [23, None, 0.5, None]),
    "a window follows them": ("a: {start: 23 h}, b: {window: 00:00-04:00}", [23, None, 24, None]),
    "no start is the run's": ("a: {start: 23:00}, b: {}", [23, None, 0, None]),
    "or midnight, if it is due by the clock": ("a: {start: 23:00}, b: {deadline: 02:00}", [23, None, 24, 26]),
    "a chain's time of day": ("a: {start: 22:00}, b: {after: a, deadline: 06:00}", [22, None, 22, 30]),
    "a chain's length of time": ("a: {start: 22:00}, b: {after: a, deadline: 3 h}", [22, None, 22, 25]),
    "a link past midnight": ("a: {start: 22:00}, b: {after: a, start: 01:00, deadline: 1 h}", [22, None, 25, 26]),
    "a link in the morning": ("a: {start: 18:00}, b: {after: a, start: 07:00}", [18, None, 31, None]),
    "a link that only says not before": ("a: {start: 23:00}, b: {after: a, start: 22:00}", [23, None, 22, None]),
    "a link late in the day": ("a: {start: 08:00}, b: {after: a, start: 23:00}", [8, None, 23, None]),
    "a chain of two beginnings": (
        "a: {start: 00:30}, b: {start: 23:00}, c: {after: [a, b], deadline: 06:00}",
        [24.5, None, 23, None, 23, 30],
    ),
    "load all day covers the night": (
        "a: {start: 23:00}, b: {start: 00:30}, c: {window: 00:00-24:00}",
        [23, None, 24.5, None, 23, None],
    ),
    "an hourly job keeps its minutes": (
        "a: {start: 23:00}, b: {window: 00:10-00:10, every: 1 h}",
        [23, None, 22 + 1 / 6, None],
    ),
    "load without end from the day before": (
        "a: {start: 22:00}, b: {start: 08:00, arrivals: 1/s}",
        [22, None, 8, None],
    ),
    "load without end from the night": ("a: {start: 23:00}, b: {start: 00:30, arrivals: 1/s}", [23, None, 24.5, None]),
}


def with_jobs(base, text):
    jobs = yaml.load(f"{{{text}}}", yaml.BaseLoader)
    return override(
        base, {"workload": {name: {"statement": "q"} | job for name, job in jobs.items()} | {"reports": None}}
    )


def hours(scenario):
    jobs = Site(scenario).jobs.values()
    return [
        each
        for job in jobs
        for each in (job.earliest_s / 3600, job.deadline_s and (job.earliest_s + job.deadline_s) / 3600)
    ]


@pytest.mark.parametrize(("jobs", "expected"), NIGHTS.values(), ids=NIGHTS)
def test_starts_and_deadlines(base, write, jobs, expected):
    scenario = with_jobs(base, jobs)
    assert hours(scenario) == pytest.approx(expected)
    assert hours(load(write("saved.yaml", dump(scenario)))) == pytest.approx(expected)


def test_a_window_keeps_its_length(base):
    jobs = Site(with_jobs(base, "a: {start: 23:00}, b: {window: 00:00-04:00}")).jobs
    assert jobs["b"].window_s == (24 * 3600, 28 * 3600)


@pytest.mark.parametrize(
    ("jobs", "problem"),
    [
        ("a: {start: 22:00}, b: {after: a, start: 07:00}, c: {after: b, start: 22:00, deadline: 06:00}", "before 'b'"),
        ("a: {start: 22:00}, b: {start: 23:30}, c: {after: [a, b], deadline: 1 h}", "its chain's start"),
        ("a: {every: 1 h, arrivals: 1/s}", "arrivals: cannot go with 'every'"),
        ("a: {every: 1 h, think_time: 1 s}", "think_time: cannot go with 'every'"),
        ("a: {every: 0 s}", "every: must be more than 0"),
        ("a: {every: 1 ms, window: 08:00-18:00}", "every: makes more than the limit"),
        ("a: {every: 1 h}, b: {after: a}", "lasts as long as the other jobs"),
    ],
)
def test_refusals(base, jobs, problem):
    with pytest.raises(InputError, match=problem):
        with_jobs(base, jobs)
