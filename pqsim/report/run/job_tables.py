"""The tables of a run's jobs and executions."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from pqsim.model.result import Execution, Job, Responses, Result
from pqsim.report.common.document import Table
from pqsim.report.common.words import estimate, listed, moment, plus_minus, size_or_blank
from pqsim.spec.display import format_seconds
from pqsim.studies.measures import DONE, status, total
from pqsim.studies.running.executor import group_alike, mean_execution

_MOST_EXECUTIONS = 8  # listed one by one
_HOUR_S = 3600


class _Row(NamedTuple):
    name: str
    runs: float
    figures: Job | Responses


def jobs_table(result: Result) -> Table | None:
    """A row for each job and, below it, for each statement of its mix."""
    if sum(job.executions for job in result.jobs) <= 1:
        return None  # the headline says it all
    rows = list(_rows(result))

    def if_repeated(cell: Callable[[Job | Responses], str]) -> Callable[[Job | Responses], str]:
        """A job that runs once has a time, but no rate or percentiles."""
        return lambda row: cell(row) if row.mean_s and (row.executions > 1 or isinstance(row, Responses)) else ""

    def of_job(cell: Callable[[Job], str]) -> Callable[[Job | Responses], str]:
        return lambda row: cell(row) if isinstance(row, Job) else ""

    is_by_the_clock = any(job.start_s >= _HOUR_S for job in result.jobs)
    figures = Table.of(
        (row.figures for row in rows),
        {
            "Failed": of_job(lambda job: f"{job.failed:,.0f}" if job.failed else ""),
            "An hour": if_repeated(
                lambda row: plus_minus(row.throughput_per_s * _HOUR_S, row.throughput_uncertainty_per_s * _HOUR_S)
            ),
            "Mean": lambda row: estimate(row.mean_s, row.uncertainty_s) if row.mean_s else "",
            "p50": if_repeated(lambda row: estimate(row.p50_s, row.p50_uncertainty_s)),
            "p95": if_repeated(lambda row: estimate(row.p95_s, row.p95_uncertainty_s)),
            "p99": if_repeated(lambda row: estimate(row.p99_s, row.p99_uncertainty_s)),
            "Queued": of_job(lambda job: format_seconds(job.mean_queued_s) if job.mean_queued_s else ""),
            "Ends at": of_job(lambda job: moment(job.end_s) if is_by_the_clock else format_seconds(job.end_s)),
        },
    )
    table = Table.of(rows, {"Job": lambda row: row.name, "Runs": lambda row: f"{row.runs:,.0f}"}).beside(figures)
    return table.noting(_typical_run_note(rows) if any(job.statements for job in result.jobs) else "")


def _rows(result: Result) -> Iterator[_Row]:
    for job in result.jobs:
        yield _Row(f"{job.name} (overloaded)" if job.overloaded else job.name, job.executions, job)
        for each in job.statements:
            runs = sum(e.weight for e in result.executions if (e.job, e.statement) == (job.name, each.statement))
            yield _Row(f"{job.name}: {each.statement}", runs, each)


def _typical_run_note(rows: Sequence[_Row]) -> str:
    note = "Runs are counted in one typical simulation. Rates and times are long-run values, over all that were made."
    rare = [row.name for row in rows if row.figures.mean_s and not round(row.runs)]
    return f"{note} Too rare to have run in that one: {listed(rare)}." if rare else note


def executions_table(result: Result) -> Table:
    """A row for each execution or, when there are many, for each set that fared alike."""
    many = sum(execution.weight for execution in result.executions) > _MOST_EXECUTIONS
    queued = total(result, "queued_s") > 0
    troubled = status(result) != DONE
    rows: list[Execution] = list(map(mean_execution, group_alike(result.executions)) if many else result.executions)
    table = Table.of(
        rows,
        {
            "Statement": lambda e: e.statement if e.job == e.statement else f"{e.job}: {e.statement}",
            "Runs": lambda e: f"{e.weight:,.0f}" if many else "",
            "Status": lambda e: e.status if troubled else "",
            "DOP asked": lambda e: str(e.requested_dop),
            "DOP given": lambda e: str(e.dop),
            "Servers": lambda e: str(e.servers),
            "Queued": lambda e: format_seconds(e.queued_s) if queued else "",
            "Elapsed": lambda e: format_seconds(e.elapsed_s),
            "CPU": lambda e: format_seconds(e.cpu_s),
            "Read": lambda e: size_or_blank(e.read_bytes),
            "Why that DOP": lambda e: e.dop_reason,
        },
        most=20,
    )
    return table.noting("Means over the executions that fared alike; --format json lists each." if many else "")
