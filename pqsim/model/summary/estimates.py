"""The jobs' figures over all runs, and the one run that is described in full."""

import math
from collections.abc import Callable
from dataclasses import asdict
from functools import cached_property

import numpy as np

from pqsim.model.result import Job, Responses
from pqsim.model.summary.controls import FEWEST_EXECUTIONS, Controls, Span, controls, leading_job
from pqsim.model.summary.intervals import Batches, Interval, across, parts_for, slices_for, student
from pqsim.model.workload.jobs import JobRun
from pqsim.model.workload.run import Run
from pqsim.model.workload.times import BATCHES, ITSELF, Times

LEAST_MARGIN = 0.01  # for what neither probes nor runs show, such as luck in a phase's last granules; a guess
FEWEST_RUNS = 3  # whose scatter gives an interval
_PERCENTILE_WIDTH = 8 / 3  # times a mean's, by default: a 95th percentile takes that much more to pin down
_WARM_UP_SHARE = 0.05  # of a steady job's executions
_FEWEST_FOR_WARM_UP = 30


def probe_error(width: float, is_random: bool) -> float:
    """The standard error that probes may leave, for intervals of this width. Chance takes as much, if there is any."""
    return math.sqrt(max(width**2 - LEAST_MARGIN**2, width**2 / 4) / (1 + is_random)) / 2


def probes_margin(error: float, probes: int = 1) -> float:
    """For a standard error that so many probes gave, each from a few batches."""
    return student(probes * BATCHES // 2) * error


class Estimates:
    def __init__(self, runs: list[Run], margins: dict[str, float]) -> None:
        """`margins` has each job's margin that the runs do not show, as a share of its times."""
        self.runs = runs
        self._margins = margins
        self.site = runs[0].site
        leaders = {name: leading_job(runs, name) for name in self.site.jobs}
        parts = {
            name: parts_for(len(runs[0].recorder.executions[leader]), len(runs)) if leader else slices_for(len(runs))
            for name, leader in leaders.items()
        }
        self._times = {name: [_measured(run, name, parts[name]) for run in runs] for name in self.site.jobs}
        self._controls = {name: self._controls_of(name, leader, parts[name]) for name, leader in leaders.items()}
        self._batches = {name: self._batches_of(name, times) for name, times in self._times.items()}

    @cached_property
    def typical(self) -> Run:
        """The run whose length and mean times are nearest to the means. Of batch jobs, only its length counts."""
        figures = np.array([
            [run.active_s, *(times[number].weight @ times[number].elapsed_s for times in self._times.values())]
            for number, run in enumerate(self.runs)
        ])  # fmt: skip
        figures = figures if self._random_jobs else figures[:, :1]
        run = self.runs[int(((figures / np.maximum(figures.mean(axis=0), 1e-300) - 1) ** 2).sum(axis=1).argmin())]
        run.complete()
        return run

    def unseen(self, job: str) -> float:
        """The margin on a job's times that the runs do not show, as a share."""
        return math.hypot(LEAST_MARGIN, self._margins.get(job, 0))

    def over_runs(self, figure: Callable[[Run], float], jobs: list[str]) -> Interval:
        """A figure that each run has one of. From too few runs, it is taken to be as unsure as these jobs' work."""
        interval = across([figure(run) for run in self.runs])
        if len(self.runs) >= FEWEST_RUNS:
            return interval
        return Interval(interval.value, 0).widened(max((self._chance(job) for job in jobs), default=0))

    def responses(self, job: str, statement: str = "", batches: Batches | None = None) -> Responses:
        batches = batches or self._batches[job]
        unseen = self.unseen(job)
        mean_s = batches.mean_s()
        if not batches.shows_chance:
            mean_s = mean_s.widened(self._chance(job))
        spec = self.site.jobs[job]
        # Pauses and arrivals keep their own time, however long the executions take.
        working = (
            0 if spec.arrivals_per_s or spec.every_s else mean_s.value / (mean_s.value + (spec.think_time_s or 0) or 1)
        )
        throughput = batches.throughput_per_s().widened(max(LEAST_MARGIN, working * unseen))
        if not batches.shows_chance and job in self._random_jobs:  # so take its count to be Poisson
            throughput = throughput.widened(min(1, 2 / math.sqrt(batches.executions * len(self.runs) or 1)))
        if batches.executions <= 1:
            percentiles_s = [mean_s] * 3
        else:
            percentiles_s = batches.percentiles_s(unseen=max(map(self.unseen, self.site.jobs)))
        mean_s, p50_s, *upper_s = (each.widened(unseen) for each in (mean_s, *percentiles_s))
        if self._meets_flows_by_chance(batches):
            share = self.runs[0].tail_margin
            upper_s = [
                Interval(value, max(margin, min(share * value, value - p50_s.value))) for value, margin in upper_s
            ]
        times_s = [part for each in (mean_s, p50_s, *upper_s) for part in each]
        return Responses(statement, round(batches.executions), *throughput, *times_s)

    @cached_property
    def jobs(self) -> tuple[Job, ...]:
        return tuple(self._job(job) for job in self.typical.jobs.values())

    def chances(self) -> dict[str, float]:
        """The standard error that chance leaves in each job's mean time, as a share, where the runs can say."""
        means_s = {name: batches.mean_s() for name, batches in self._batches.items() if batches.shows_chance}
        return {name: margin / value / 2 for name, (value, margin) in means_s.items() if value}

    def excess_width(self, precision: float | None, default: float) -> float:
        """How many times too wide the widest interval is, for the part of it that more runs would narrow."""
        shares = []
        on_targets = precision and any(job.target.model_fields_set or job.deadline for job in self.site.jobs.values())
        for name, batches in self._batches.items():
            if not (batches.executions and batches.shows_chance):
                shares.append(math.inf if batches.executions else 0)
                continue
            job = self.site.jobs[name]
            p50_s, p95_s, p99_s = batches.percentiles_s()
            wanted = {"mean_s": batches.mean_s(), "throughput_per_s": batches.throughput_per_s()}
            if on_targets:
                wanted |= {"p50_s": p50_s, "p95_s": p95_s, "p99_s": p99_s}
                wanted = {
                    key: each
                    for key, each in wanted.items()
                    if getattr(job.target, key) or (job.deadline and key == "mean_s")
                }
            elif batches.executions > 1 and not precision:
                wanted["p95_s"] = Interval(p95_s.value, p95_s.margin / _PERCENTILE_WIDTH)
            shares += [margin / value for value, margin in wanted.values() if value]
        return max(shares, default=0) / (2 * probe_error(precision or default, is_random=True))

    def _controls_of(self, job: str, leader: str | None, parts: int) -> Controls | None:
        if leader is None or sum(times.weight.sum() for times in self._times[job]) < FEWEST_EXECUTIONS:
            return None
        return controls([run.jobs[leader] for run in self.runs], self._times[leader], self._spans_s(job), parts)

    def _batches_of(self, job: str, times: list[Times]) -> Batches:
        is_random = bool(self._random_jobs) or len(self.runs) >= FEWEST_RUNS
        return Batches(times, self._spans_s(job), is_random, self._controls[job])

    def _spans_s(self, job: str) -> list[Span]:
        return [(run.jobs[job].start_s, run.jobs[job].end_s) for run in self.runs]

    @cached_property
    def _random_jobs(self) -> list[str]:
        return [name for name, job in self.runs[0].jobs.items() if job.is_random]

    def _meets_flows_by_chance(self, batches: Batches) -> bool:
        """Short calls do so only if the flows beside them come and go at random."""
        return batches.has_own_executions or any(self._batches[name].has_own_executions for name in self._random_jobs)

    def _chance(self, job: str) -> float:
        """How far chance moves a job's time, as a share, if too few runs can say: as far as the work beside it."""
        own = self.runs[0].jobs[job]
        variance = 0.0
        for name in self._random_jobs:
            other = self.runs[0].jobs[name]
            overlap_s = min(own.end_s, other.end_s) - max(own.start_s, other.start_s)
            times = self._times[name][0]
            if overlap_s > 0 and (work_s := float(times.weight @ times.elapsed_s)):
                # Executions come as a Poisson count, and matter by their share of the processes at work.
                length_s = other.end_s - other.start_s
                processes = work_s / length_s * self._dop(name)
                share = processes / (processes + (name != job) * own.spec.sessions * self._dop(job))
                variance += share**2 * float(times.weight @ times.elapsed_s**2) / work_s**2 * length_s / overlap_s
        return min(1, 2 * math.sqrt(variance))

    def _dop(self, job: str) -> int:
        return max((cursor.request.dop for cursor in self.site.cursors[job].values()), default=1)

    def _job(self, job: JobRun) -> Job:
        executions = self.typical.recorder.executions[job.name]
        figures = asdict(self.responses(job.name))
        del figures["statement"], figures["executions"]
        mean_queued_s, (p50_queued_s, p95_queued_s, p99_queued_s) = self._batches[job.name].queued_s()
        statements = [
            self.responses(
                job.name,
                name,
                self._batches_of(job.name, [t.rows(t.statement == number) for t in self._times[job.name]]),
            )
            for number, name in enumerate(job.spec.mix or ())
        ]
        return Job(
            name=job.name,
            executions=round(sum(e.weight for e in executions)),
            failed=round(sum(e.weight for e in executions if e.has_failed)),
            downgraded=round(sum(e.weight for e in executions if e.status == "done" and e.dop < e.requested_dop)),
            start_s=job.start_s,
            end_s=job.end_s,
            mean_queued_s=mean_queued_s,
            p50_queued_s=p50_queued_s,
            p95_queued_s=p95_queued_s,
            p99_queued_s=p99_queued_s,
            overloaded=job.is_overloaded,
            statements=tuple(statements) if len(statements) > 1 else (),
            **figures,
        )


def _measured(run: Run, name: str, parts: int) -> Times:
    """Without a warm-up, if its sessions start together and so meet as they never will again.

    Arrivals, schedules and sessions that think first have no such wave. What a passing job does to them is real.
    """
    job = run.jobs[name]
    times = run.times(name, parts)
    starts_s = times.start_s[times.measurement == ITSELF]
    spec = job.spec
    starts_together = spec.is_steady and not (spec.arrivals_per_s or spec.every_s or spec.think_time_s)
    if not starts_together or len(starts_s) < _FEWEST_FOR_WARM_UP:
        return times
    warm_s = np.quantile(starts_s, _WARM_UP_SHARE)
    middle_s = (job.start_s + job.end_s) / 2
    if any(other.start_s < warm_s and job.start_s < other.end_s < middle_s for other in run.jobs.values()):
        return times
    return times._replace(is_warm=1.0 * ((times.start_s >= warm_s) | (times.measurement != ITSELF)))
