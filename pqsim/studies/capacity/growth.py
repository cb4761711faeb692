"""A scenario with more data or more load, and the rates of growth that `--growth` takes."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from pqsim.spec import limits
from pqsim.spec.errors import InputError, quoted, unknown
from pqsim.spec.loading import override
from pqsim.spec.plan import Aggregate, GroupBy, IndexRangeScan, Load, Scan, Step, UnionAll, subplans
from pqsim.spec.scenario import Scenario
from pqsim.spec.work_totals import Totals
from pqsim.spec.workload import MOST_BACKGROUND_CPU, Job
from pqsim.studies.capacity.steps import Steps
from pqsim.studies.capacity.threshold_search import LOG_STRIDE, ThresholdSearch
from pqsim.studies.running.executor import CachedExecutor

Setting = tuple[str, Any]
"""A dotted key and its new value."""

_MONTHS_IN = {"week": 12 / 52, "month": 1, "quarter": 3, "year": 12}
_RATE = re.compile(rf"([-+]?\d{{1,4}}(?:\.\d+)?) ?% ?(?:/|a |per ) ?({'|'.join(_MONTHS_IN)})", re.IGNORECASE)
_MOST_A_MONTH = 2.0
_LONGEST_STRIDE_MONTHS = 12


def scaled(scenario: Scenario, tables: Mapping[str, float], jobs: Mapping[str, float]) -> Scenario:
    """With some tables' sizes and some jobs' loads multiplied. Indexes follow their tables."""
    changes: dict[str, Any] = {"variants": None}
    for name, factor in tables.items():
        table = scenario.database.tables[name]
        changes[f"database.tables.{name}.size"] = max(1, round(table.size_bytes * factor))
        if table.rows:
            changes[f"database.tables.{name}.rows"] = max(1, round(table.rows * factor))
    for name, statement in scenario.statements.items():
        key = f"statements.{name}.plan"
        source = statement.plan[0].operation
        if isinstance(source, Totals):
            factor = tables.get(source.scanned or source.table, 1)
            changes.update(_scaled_totals(source, f"{key}.0.totals", factor, _is_users_call(scenario, name)))
        else:
            changes.update(_scaled_plan(scenario, statement.plan, key, tables))
    for name, factor in jobs.items():
        changes.update(
            (f"workload.{name}.{key}", value) for key, value in _scaled_load(scenario.workload[name], factor)
        )
    return override(scenario, changes)


def is_load(job: Job) -> bool:
    """Whether a job grows with the number of users. A batch job in one session does not."""
    return bool(job.background or job.arrivals_per_s or job.think_time_s is not None or job.sessions > 1)


def _scaled_load(job: Job, factor: float) -> Iterator[Setting]:
    if load := job.background:
        yield "background.cpu", min(MOST_BACKGROUND_CPU, round(load.cpu * factor, 9))
        yield "background.iops", round(load.iops * factor, 9)
        yield "background.writes", round(load.writes * factor, 9)
        for key, bytes_per_s in ("throughput", load.throughput_bytes_per_s), ("redo", load.redo_bytes_per_s):
            if bytes_per_s:
                yield f"background.{key}", f"{bytes_per_s * factor:.9g} B/s"
    elif job.arrivals_per_s:
        yield "arrivals", f"{job.arrivals_per_s * factor:.9g}/s"
        if job.repeat:
            yield "repeat", min(limits.REPEATS, max(1, round(job.repeat * factor)))
    else:
        yield "sessions", max(1, round(job.sessions * factor))


def _is_users_call(scenario: Scenario, statement: str) -> bool:
    jobs = [job for job in scenario.workload.values() if statement == job.statement or statement in (job.mix or ())]
    return bool(jobs) and all(job.arrivals_per_s or job.think_time_s is not None for job in jobs)


def _scaled_totals(totals: Totals, key: str, factor: float, is_users_call: bool) -> Iterator[Setting]:
    """All of a batch statement grows. A user's call looks up and commits as much as before, and only scans more.

    Its CPU time and other waits are taken to grow as its number of requests does, the call itself being one.
    """
    if factor == 1:
        return
    counts = {kind: requests.count for kind, requests in totals.requests().items()}
    fixed = ("lookups", "commits") if is_users_call else ()
    grown = {kind: count if kind in fixed else count * factor for kind, count in counts.items()}
    yield from ((f"{key}.{kind}.count", round(count, 9)) for kind, count in grown.items())
    if is_users_call:
        factor = (1 + sum(grown.values())) / (1 + sum(counts.values()))
    yield f"{key}.other_waits", f"{totals.other_waits_s * factor:.9g} s"
    if totals.cpu_time_s:
        yield f"{key}.cpu_time", f"{totals.cpu_time_s * factor:.9g} s"


def _scaled_plan(scenario: Scenario, plan: Sequence[Step], key: str, tables: Mapping[str, float]) -> Iterator[Setting]:
    """A stated CPU time is for today's rows, so it grows with those that flow through its step."""
    factor = _row_factor(scenario, plan, tables)
    for number, step in enumerate(plan):
        at = f"{key}.{number}.{step.name}"
        operation = step.operation
        if operation.cpu_time_s and factor != 1:
            yield f"{at}.cpu_time", f"{operation.cpu_time_s * factor:.9g} s"
        if isinstance(operation, Load):
            yield f"{at}.size", max(1, round(operation.size_bytes * factor))
        elif isinstance(operation, Aggregate | GroupBy):
            factor = 1  # there are as many groups as before
        for field, steps in subplans(operation).items():
            yield from _scaled_plan(scenario, steps, f"{at}.{field}", tables)


def _row_factor(scenario: Scenario, plan: Sequence[Step], tables: Mapping[str, float]) -> float:
    """How many times as many rows a plan's source gives. A lookup fetches a fixed number."""
    source = plan[0].operation
    if isinstance(source, UnionAll):
        return sum(_row_factor(scenario, branch, tables) for branch in source.branches) / len(source.branches)
    if isinstance(source, Scan | IndexRangeScan) and source.index:
        return tables.get(scenario.database.indexes[source.index].table, 1)
    return tables.get(str(source.table), 1) if isinstance(source, Scan | Load) else 1


@dataclass(frozen=True)
class Growth:
    """What each table's size and each job's load is multiplied by in a month."""

    tables: dict[str, float]
    jobs: dict[str, float]

    def after(self, scenario: Scenario, months: int) -> Scenario:
        tables, jobs = ({name: factor**months for name, factor in each.items()} for each in (self.tables, self.jobs))
        return scaled(scenario, tables, jobs)

    def search(self, scenario: Scenario, horizon_months: int, cached: CachedExecutor) -> ThresholdSearch:
        """A search with a step for each month. A step's size is that of the table or job that changes fastest."""
        rates = [abs(math.log(factor)) for factor in (*self.tables.values(), *self.jobs.values())]
        rate = max([LOG_STRIDE / _LONGEST_STRIDE_MONTHS, *rates])
        log_sizes = [rate * month for month in range(horizon_months + 1)]
        return ThresholdSearch(Steps(partial(self.after, scenario), log_sizes, cached))


def read_growth(scenario: Scenario, texts: Sequence[str]) -> Growth:
    """From `RATE` or `WHAT=RATE`. A rate for one table or job wins over that for all `data` or all `load`."""
    tables = scenario.database.tables
    jobs = scenario.workload
    subjects: dict[str, tuple[list[str], list[str]]] = {name: ([], [name]) for name in jobs}
    subjects |= {name: ([name], []) for name in tables}
    subjects |= {f"tables.{name}": ([name], []) for name in tables} | {f"jobs.{name}": ([], [name]) for name in jobs}
    overall = {"data": (list(tables), []), "load": ([], [name for name, job in jobs.items() if is_load(job)])}
    subjects |= overall
    growth = Growth({}, {})
    given = [text.rpartition("=") for text in texts]
    for what, _, rate in sorted(given, key=lambda parts: (parts[0].strip() or "data") not in overall):
        what = what.strip() or "data"
        if what not in subjects:
            raise InputError(f"--growth: {unknown('table or job', what, [*overall, *tables, *jobs])}")
        if what in tables and what in jobs:
            raise InputError(f"--growth: {quoted(what)} is both a table and a job; write tables.{what} or jobs.{what}")
        if not any(subjects[what]):
            raise InputError(f"--growth: the scenario has no {what} to grow; name a table or a job")
        for factors, names in zip((growth.tables, growth.jobs), subjects[what], strict=True):
            factors.update(dict.fromkeys(names, _monthly_factor(rate.strip())))
    return growth


def _monthly_factor(text: str) -> float:
    if not (match := _RATE.fullmatch(text)):
        raise InputError(f"--growth: {quoted(text)} is not a rate of growth: write it like 3%/month or 40%/year")
    factor: float = max(0, 1 + float(match[1]) / 100) ** (1 / _MONTHS_IN[match[2].lower()])
    if not 1 / _MOST_A_MONTH <= factor <= _MOST_A_MONTH:
        raise InputError(f"--growth: {quoted(text)} more than doubles or halves in a month")
    return factor
