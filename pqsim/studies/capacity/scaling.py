"""A scenario with more data, or more load."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pqsim.spec import limits
from pqsim.spec.loading import override
from pqsim.spec.plan import Aggregate, GroupBy, IndexRangeScan, Join, Load, Scan, Step, Subquery, UnionAll
from pqsim.spec.scenario import Scenario
from pqsim.spec.work_totals import Totals
from pqsim.spec.workload import MOST_BACKGROUND_CPU, Job

Change = tuple[str, Any]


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
            changes.update(_totals(source, f"{key}.0.totals", factor, _is_users_call(scenario, name)))
        else:
            changes.update(_plan(scenario, statement.plan, key, tables))
    for name, factor in jobs.items():
        changes.update((f"workload.{name}.{key}", value) for key, value in _load(scenario.workload[name], factor))
    return override(scenario, changes)


def is_load(job: Job) -> bool:
    """Whether a job grows with the number of users. A batch job in one session does not."""
    return bool(job.background or job.arrivals_per_s or job.think_time_s is not None or job.sessions > 1)


def _load(job: Job, factor: float) -> Iterator[Change]:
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


def _totals(totals: Totals, key: str, factor: float, is_users_call: bool) -> Iterator[Change]:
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


def _plan(scenario: Scenario, plan: Sequence[Step], key: str, tables: Mapping[str, float]) -> Iterator[Change]:
    """A stated CPU time is for today's rows, so it grows with those that flow through its step."""
    factor = _flow(scenario, plan, tables)
    for number, step in enumerate(plan):
        at, operation = f"{key}.{number}.{step.name}", step.operation
        if operation.cpu_time_s and factor != 1:
            yield f"{at}.cpu_time", f"{operation.cpu_time_s * factor:.9g} s"
        if isinstance(operation, Load):
            yield f"{at}.size", max(1, round(operation.size_bytes * factor))
        elif isinstance(operation, Join):
            yield from _plan(scenario, operation.build, f"{at}.build", tables)
        elif isinstance(operation, Subquery):
            yield from _plan(scenario, operation.plan, f"{at}.plan", tables)
        elif isinstance(operation, Aggregate | GroupBy):
            factor = 1  # there are as many groups as before
        elif isinstance(operation, UnionAll):
            for branch, steps in enumerate(operation.branches):
                yield from _plan(scenario, steps, f"{at}.branches.{branch}", tables)


def _flow(scenario: Scenario, plan: Sequence[Step], tables: Mapping[str, float]) -> float:
    """How many times as many rows a plan's source gives. A lookup fetches a fixed number."""
    source = plan[0].operation
    if isinstance(source, UnionAll):
        return sum(_flow(scenario, branch, tables) for branch in source.branches) / len(source.branches)
    if isinstance(source, Scan | IndexRangeScan) and source.index:
        return tables.get(scenario.database.indexes[source.index].table, 1)
    return tables.get(str(source.table), 1) if isinstance(source, Scan | Load) else 1
