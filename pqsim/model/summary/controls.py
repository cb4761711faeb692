"""Control variates: how far the work that a job was offered by chance was from what it is offered on average.

Each has a mean of zero, and a job's times move with it. So regression on them takes much of a run's chance out of its
figures. Some count the starts of each statement: the work variables of Lavenberg, Moeller and Welch (1982). One more
asks whether those starts met more work under way than is usual, and is a martingale, as in Henderson and Glynn (2002).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pqsim.model.workload.jobs import JobRun
from pqsim.model.workload.run import Run
from pqsim.model.workload.times import ITSELF, Column, Times, joined

Controls = NDArray[np.float64]
"""A row for each part of each run, with like parts together, and a column for each control."""

Span = tuple[float, float]
"""A job's start and end in one run."""

FEWEST_EXECUTIONS = 200  # in all runs; with fewer, the regression would add more noise than it takes out
_FEWEST_OF_A_STATEMENT = 20  # or a few batches would hold them all
_MOST_COUNTS = 4  # each adds noise, so past this many, statements of like size are counted together
_MOST_DEVIATIONS = 4  # that chance can explain


def part_numbers(moments_s: Column, span_s: Span, parts: int) -> NDArray[np.int64]:
    """In which of so many equal parts of a job's time each moment is."""
    start_s, end_s = span_s
    return np.clip(parts * (moments_s - start_s) // (end_s - start_s or 1), 0, parts - 1).astype(np.int64)


def leading_job(runs: Sequence[Run], name: str) -> str | None:
    """The job whose chance is to explain this one's times: itself, or else the busiest that has controls."""

    def work_s(job: str) -> float:
        executions = [execution for run in runs for execution in run.recorder.executions[job]]
        is_sound = not any(run.jobs[job].is_overloaded or run.jobs[job].has_had_failures for run in runs)
        has_controls = runs[0].jobs[job].is_random and is_sound and len(executions) >= FEWEST_EXECUTIONS
        return sum(execution.elapsed_s for execution in executions) if has_controls else 0

    if work_s(name):
        return name
    if not runs[0].jobs[name].spec.is_steady:
        return None
    return max(filter(work_s, runs[0].jobs), key=work_s, default=None)


def controls(jobs: Sequence[JobRun], runs: Sequence[Times], spans_s: Sequence[Span], parts: int) -> Controls | None:
    """Of a leading job in each of its runs, in so many parts of the spans of the job that it explains."""
    times = joined(runs)
    sizes_s = _sizes_s(times.rows(times.measurement == ITSELF), len(jobs[0].shares))
    by_run = [_of_run(*each, parts, sizes_s) for each in zip(jobs, runs, spans_s, strict=True)]
    found = np.stack(by_run, axis=1).reshape(parts * len(runs), -1)
    is_usable = abs(found.sum(axis=0)) < _MOST_DEVIATIONS * found.std(axis=0) * np.sqrt(len(found))
    is_usable &= found.std(axis=0) > 1e-9 * sizes_s.max()  # or it is only rounding
    return found[:, is_usable] / found[:, is_usable].std(axis=0) if is_usable.any() else None


def explained(influences: Column, variates: Controls, batches: NDArray[np.int64], runs: int) -> Column:
    """What the controls explain of each part's influence on a figure. `batches` has the batch of each part.

    Least squares on the differences between like parts, so that a change of load is not taken for chance. A batch's
    slopes are fitted with that batch left out, or they would explain its own noise and bias the figure.
    """
    firsts = np.arange(len(batches) - 1)
    firsts = firsts[(firsts + 1) % runs > 0] if runs > 1 else firsts  # of the pairs: in two runs, or else in a row
    table = np.column_stack([variates, influences])
    differences = table[firsts + 1] - table[firsts]
    terms = differences[:, :-1, None] * differences[:, None, :]  # of the normal equations, with their right side last
    left_out = np.zeros((batches.max() + 1, *terms.shape[1:]))  # for each batch, the terms that it has a part in
    np.add.at(left_out, batches[firsts], terms)
    spans_two = batches[firsts + 1] != batches[firsts]
    np.add.at(left_out, batches[firsts + 1][spans_two], terms[spans_two])
    equations = terms.sum(axis=0) - left_out
    slopes = np.linalg.pinv(equations[:, :, :-1]) @ equations[:, :, -1:]
    return np.asarray((variates * slopes[batches, :, 0]).sum(axis=1))


def _sizes_s(times: Times, statements: int) -> Column:
    """Each statement's mean time, or 0 if it is too rare to count."""
    numbers = times.statement.astype(int)
    executions = np.bincount(numbers, minlength=statements)
    total_s = np.bincount(numbers, times.elapsed_s, statements)
    return np.where(executions >= _FEWEST_OF_A_STATEMENT, total_s / np.maximum(1, executions), 0)


def _of_run(job: JobRun, times: Times, span_s: Span, parts: int, sizes_s: Column) -> Controls:
    """In each part, the work that started less the work that was due: of each statement, and then by what it met."""
    is_own = times.measurement == ITSELF
    own = times.rows(is_own)
    numbers = own.statement.astype(int)
    in_calls = times.weight @ (times.elapsed_s * ~is_own) / (job.end_s - job.start_s or 1)  # sessions, on average
    edges_s = np.linspace(*span_s, parts + 1)
    due_s, due = _due(job, own, in_calls, edges_s)

    def excess(work_s: Column, met_at_starts: Column | float = 1, met_when_due: Column | float = 1) -> Column:
        started_s, _ = np.histogram(own.start_s, edges_s, weights=work_s[numbers] * met_at_starts)
        expected, _ = np.histogram(due_s, edges_s, weights=due * met_when_due)
        return np.asarray(started_s - expected * np.average(work_s, weights=job.shares))

    counted = [number for number in np.argsort(sizes_s) if sizes_s[number]]
    groups = np.array_split(counted, max(1, min(len(counted), _MOST_COUNTS)))
    found = [excess(sizes_s * np.isin(np.arange(len(sizes_s)), group)) for group in groups]
    # Nobody knows just when sessions were in short calls, and so not thinking. It must be too seldom to matter.
    if job.spec.arrivals_per_s or in_calls < job.spec.sessions / 100:
        met = [_under_way(own, sizes_s[numbers], at_s) / (sizes_s.max() or 1) for at_s in (own.start_s, due_s)]
        return np.column_stack([*found, excess(sizes_s, *met)])
    return np.column_stack([*found, np.zeros(parts)])  # so that every run has the same columns


def _due(job: JobRun, own: Times, in_calls: float, edges_s: Column) -> tuple[Column, Column]:
    """Some moments, and how many starts were to be expected about each.

    Only arrivals and pauses, which have no memory, start at a known rate. Other starts are taken as they came, so that
    just the choice of statement is chance.
    """
    spec = job.spec
    if spec.repeat or not (spec.arrivals_per_s or spec.think_time_s):
        return own.start_s, own.weight
    changes_s = np.concatenate([[job.start_s], edges_s, own.start_s, own.start_s + own.elapsed_s])
    changes_s = np.unique(np.clip(changes_s, job.start_s, job.stopped_s))
    middles_s = (changes_s[1:] + changes_s[:-1]) / 2
    thinking = spec.sessions - _under_way(own, own.weight, middles_s) - in_calls
    per_s = spec.arrivals_per_s or thinking / (spec.think_time_s or 1)
    return middles_s, sum(job.shares) * per_s * np.diff(changes_s)


def _under_way(times: Times, amounts: Column, at_s: Column) -> Column:
    """The sum of the amounts of the executions that were under way just before each moment."""

    def before(moments_s: Column) -> Column:
        order = moments_s.argsort()
        return np.append(0, amounts[order].cumsum())[np.searchsorted(moments_s[order], at_s)]

    return before(times.start_s) - before(times.start_s + times.elapsed_s)
