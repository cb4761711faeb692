"""Control variates: how far the work that a job was offered by chance was from what it is offered on average.

Each has a mean of zero, and a job's times move with it. So regression on them takes much of a run's chance out of its
figures. They are the work variables of Lavenberg, Moeller and Welch (1982).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pqsim.model.workload.jobs import JobRun
from pqsim.model.workload.times import ITSELF, Column, Times, joined

Controls = NDArray[np.float64]
"""A row for each part of each run, with like parts together, and a column for each control."""

_FEWEST_EXECUTIONS = 200  # in all runs; with fewer, the regression would add more noise than it takes out
_FEWEST_OF_A_STATEMENT = 20  # or a few batches would hold them all
_MOST_DEVIATIONS = 4  # that chance can explain


def part_numbers(times: Times, span_s: tuple[float, float], parts: int) -> NDArray[np.int64]:
    """In which of so many equal parts of a job's time each execution started."""
    start_s, end_s = span_s
    return np.clip(parts * (times.start_s - start_s) // (end_s - start_s or 1), 0, parts - 1).astype(np.int64)


def controls(jobs: Sequence[JobRun], runs: Sequence[Times], parts: int) -> Controls | None:
    """Of one job, in each of its runs. There are none if chance has no part in it, or if it could not keep up."""
    times = joined(runs)
    if not jobs[0].is_random or any(job.is_overloaded or job.has_had_failures for job in jobs):
        return None
    if (times.measurement == ITSELF).sum() < _FEWEST_EXECUTIONS:
        return None
    sizes_s = _sizes_s(times, list((jobs[0].spec.mix or {}).values()))
    by_run = [
        np.column_stack([_choices(job, each, parts, sizes_s), _starts(job, each, parts)])
        for job, each in zip(jobs, runs, strict=True)
    ]
    found = np.stack(by_run, axis=1).reshape(parts * len(runs), -1)
    is_usable = abs(found.sum(axis=0)) < _MOST_DEVIATIONS * found.std(axis=0) * np.sqrt(len(found))
    return found[:, is_usable] / found[:, is_usable].std(axis=0) if is_usable.any() else None


def explained(influences: Column, variates: Controls, batches: NDArray[np.int64]) -> Column:
    """What the controls explain of each part's influence on a figure. `batches` has the batch of each part.

    Least squares on the differences between neighbouring parts, so that a change of load is not taken for chance.
    A batch's slopes are fitted with that batch left out, or they would explain its own noise and bias the figure.
    """
    differences = np.diff(np.column_stack([variates, influences]), axis=0)
    terms = differences[:, :-1, None] * differences[:, None, :]  # of the normal equations, with their right side last
    left_out = np.zeros((batches.max() + 1, *terms.shape[1:]))  # for each batch, the terms that it has a part in
    np.add.at(left_out, batches[:-1], terms)
    spans_two = batches[1:] != batches[:-1]
    np.add.at(left_out, batches[1:][spans_two], terms[spans_two])
    equations = terms.sum(axis=0) - left_out
    slopes = np.linalg.pinv(equations[:, :, :-1]) @ equations[:, :, -1:]
    return np.asarray((variates * slopes[batches, :, 0]).sum(axis=1))


def _sizes_s(times: Times, mix: list[float]) -> Column:
    """Each statement's mean time, less the mean of the mix."""
    numbers = times.statement.astype(int)
    executions = np.bincount(numbers, times.weight, len(mix))
    if len(mix) < 2 or executions.min() < _FEWEST_OF_A_STATEMENT:
        return np.zeros(len(executions))
    means_s = np.bincount(numbers, times.weight * times.elapsed_s, len(mix)) / executions
    return np.asarray(means_s - np.average(means_s, weights=mix))


def _choices(job: JobRun, times: Times, parts: int, sizes_s: Column) -> Column:
    """How much longer the statements that were drawn are than the mix would have them."""
    numbers = part_numbers(times, (job.start_s, job.end_s), parts)
    return np.bincount(numbers, times.weight * sizes_s[times.statement.astype(int)], parts).astype(float)


def _starts(job: JobRun, times: Times, parts: int) -> Column:
    """How many more executions started than were due, given the time for which it had sessions thinking."""
    spec = job.spec
    numbers = part_numbers(times, (job.start_s, job.end_s), parts)
    open_s = np.diff(np.minimum(np.linspace(job.start_s, job.end_s, parts + 1), job.stopped_s))
    started = np.bincount(numbers, times.weight, parts)
    if spec.arrivals_per_s and not spec.repeat:
        return np.asarray(started - spec.arrivals_per_s * open_s)
    if spec.think_time_s and not spec.repeat:
        running_s = np.bincount(
            numbers, times.weight * np.minimum(times.elapsed_s, job.stopped_s - times.start_s), parts
        )
        return np.asarray(started - (spec.sessions * open_s - running_s) / spec.think_time_s)
    return np.zeros(parts)
