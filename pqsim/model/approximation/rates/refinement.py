"""Which probes are worth making, given where the jobs' time goes, and how much error is left after them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.constants import ALIKE, FIRST_EVENTS, NEGLIGIBLE, PRIOR_ERROR, SAMPLE
from pqsim.model.approximation.loads import CallLoad, Load, Mix, PhaseLoad
from pqsim.model.approximation.probes.probe import Probed
from pqsim.model.approximation.rates.correction import Matrix, Points, joined
from pqsim.model.approximation.rates.rates import MixRates, Rates
from pqsim.model.workload.jobs import repeats
from pqsim.model.workload.times import Column
from pqsim.spec.workload import Job


class _Sample(NamedTuple):
    mixes: list[Mix]
    points: Points
    weights: Matrix  # how far each moves a job's time, a row for each job


class _Stay(NamedTuple):
    """Of one load in one mix."""

    time_s: float  # of all its executions
    slowdown: float
    thinking: float  # the share of its job's sessions that are between executions. 1 if they arrive from outside
    job: Job


class Shares:
    """The share of each job's figures that hangs on each of its loads in each mix."""

    def __init__(self, rates: Rates, mix_times_s: dict[Mix, float]) -> None:
        self._rates = rates
        stays: defaultdict[str, dict[tuple[Mix, int], _Stay]] = defaultdict(dict)
        for mix, time_s in mix_times_s.items():
            for number, stay in _stays(rates.of(mix), time_s):
                stays[mix.members[number][0].job][mix, number] = stay
        self._of_jobs = {job: dict(zip(each, _shares(each.values()), strict=True)) for job, each in stays.items()}
        self._feedbacks = {
            job: sum(share * _feedback(mix.members[n][0], stays[job][mix, n]) for (mix, n), share in shares.items())
            for job, shares in self._of_jobs.items()
        }
        self._stays = stays

    def errors(self) -> dict[str, float]:
        """The standard error of each job's time that the probes leave, as a share."""
        of_mixes = self._mix_variances()
        variances = {job: sum(each.values()) + of_mixes[job] for job, each in self._profile_variances().items()}
        own = np.array([math.sqrt(variance) + self._bias(job) for job, variance in variances.items()])
        # No error is taken to be more than the prior's twice over, which makes an interval as wide as its figure.
        own = np.minimum(2 * PRIOR_ERROR, own)
        errors = np.minimum(2 * PRIOR_ERROR, np.sqrt(own**2 + self._delays() ** 2 @ own**2))
        return dict(zip(variances, errors.tolist(), strict=True))

    def _delays(self) -> Matrix:
        """The share of each job's time (a row) that is lost beside each other job, and so grows with that one's time.

        It is none if the other is there throughout.
        """
        columns = {mix: n for n, mix in enumerate({mix: None for each in self._stays.values() for mix, _ in each})}
        times_s, alone_s = np.zeros((2, len(self._stays), len(columns)))
        for row, stays in enumerate(self._stays.values()):
            for (mix, _), stay in stays.items():
                times_s[row, columns[mix]] += stay.time_s
                alone_s[row, columns[mix]] += stay.time_s / stay.slowdown
        is_absent = (times_s == 0).T
        totals_s = times_s.sum(axis=1, keepdims=True)
        apart_s = times_s @ is_absent
        without_s = alone_s.sum(axis=1, keepdims=True) * apart_s / (alone_s @ is_absent + 1e-30)
        return np.where(apart_s > NEGLIGIBLE * totals_s, np.maximum(0, 1 - without_s / totals_s), 0)

    def probes_behind(self) -> dict[str, int]:
        """How many probed mixes each job's time rests on. If most of it is in one, the others add little."""
        found = {}
        for job, shares in self._of_jobs.items():
            probed = sum(any(load.job == job for load, _ in mix.members) for mix in self._rates.probed)
            found[job] = max(1, min(probed, int(1 / sum(share**2 for share in shares.values()))))
        return found

    def profiles_share(self) -> float:
        """Of a budget, for probes of loads alone: in proportion to the error that they leave (Neyman allocation).

        It is at most half, so that what they show can change where the rest goes.
        """
        alone = math.sqrt(max((sum(each.values()) for each in self._profile_variances().values()), default=0))
        together = math.sqrt(max(self._mix_variances().values(), default=0))
        return min(1 / 2, alone / (alone + together or 1))

    def _mix_variances(self) -> dict[str, float]:
        if not (sample := self._sample()):
            return dict.fromkeys(self._of_jobs, 0)
        covariance = self._rates.correction.covariance(sample.points)
        variances = np.maximum(0, (sample.weights @ covariance * sample.weights).sum(axis=1))
        return dict(zip(self._of_jobs, variances.tolist(), strict=True))

    def _bias(self, job: str) -> float:
        """What no number of probes would cure, as a share. The sizes are guesses."""
        bias = 0.0
        for (mix, number), share in self._of_jobs[job].items():
            if self._rates.of(mix).is_overloaded(number):
                bias += 2 * PRIOR_ERROR * share  # its backlog is taken to be steady, but builds and drains
            elif _may_follow_others(mix, mix.members[number][0]):
                bias += PRIOR_ERROR / 4 * share
            elif self._may_catch_up(mix, mix.members[number][0]):
                bias += share * max(0, 1 - 1 / self._stays[job][mix, number].slowdown) / 2  # half the time that it lost
        return bias

    def _may_catch_up(self, mix: Mix, load: Load) -> bool:
        """Whether it waits for the database writers, who make room whenever a job that comes and goes holds it up."""
        others = [other for other, _ in mix.members if isinstance(other, PhaseLoad) and other.job != load.job]
        is_held_up = any(other.work.cursor.job.is_steady for other in others)
        return is_held_up and isinstance(load, PhaseLoad) and bool(self._rates.profile(load, mix.spent).writer_s.any())

    def luck(self) -> dict[str, float]:
        """How far chance in its requests moves one execution of each job: the standard deviation, as a share."""
        luck = {}
        for job, shares in self._of_jobs.items():
            by_load: defaultdict[Load, float] = defaultdict(float)
            for (mix, number), share in shares.items():
                load, count = mix.members[number]
                alone = self._rates.profile(load, mix.spent).measurement
                spread = alone.spread_in_company if count * len(mix.members) > 1 else alone.spread
                if isinstance(load, PhaseLoad) and mix in self._rates.probed:
                    spread = max(spread, self._rates.probed[mix].measurements[load].spread)
                by_load[load] += share * spread
            luck[job] = math.hypot(*by_load.values())
        return luck

    def refine_profiles(self, error: float, most_events: float) -> bool:
        """Probes loads alone again, until each job's error from that is small. Returns whether it did."""
        rates = self._rates
        events = rates.events
        while rates.events < most_events:
            worst = max(self._profile_variances().values(), key=lambda each: sum(each.values()), default={})
            excess = sum(worst.values()) / error**2
            if excess <= 1:
                break
            wanted = {key: _next_events(rates.profile(*key).probes, excess) for key in worst}
            key = max(worst, key=lambda key: worst[key] / wanted[key])
            last = rates.profile(*key).probes[-1]
            if rates.events + last.events > most_events:
                break
            rates.probe_alone(*key, min(wanted[key], max(most_events - rates.events, last.wanted_events)))
        return rates.events > events

    def refine_mixes(self, error: float, most_events: float) -> bool:
        """Probes the mixes that would most narrow the jobs' errors, until those are small. Returns whether it did."""
        rates = self._rates
        events = rates.events
        sample = self._sample()
        least_events = {mix: rates.least_events(mix) for mix in sample.mixes} if sample else {}
        while sample and rates.events < most_events:
            covariance = rates.correction.covariance(sample.points)
            with_jobs = sample.weights @ covariance
            variances = (with_jobs * sample.weights).sum(axis=1)
            # A mean hides the tail, so calls are also seen wherever much of their time goes.
            if not (mix := self._unseen_calls()):
                if variances.max() <= error**2:
                    break
                gains: defaultdict[Mix, float] = defaultdict(float)
                narrowing = (with_jobs[variances > error**2] ** 2).sum(axis=0) / (covariance.diagonal() + error**2)
                for each, gain in zip(sample.mixes, narrowing.tolist(), strict=True):
                    gains[each] += gain / max(self._events(each), least_events[each])
                mix = max(gains, key=gains.__getitem__)
            left_events = most_events - rates.events
            last_events = rates.probes[mix][-1].wanted_events if mix in rates.probes else self._events(mix)
            if rates.probed and max(last_events, least_events.get(mix, 0)) / 2 > left_events:
                break
            rates.probe(mix, min(self._events(mix), max(left_events, last_events)))
        return rates.events > events

    def _events(self, mix: Mix) -> float:
        probes = self._rates.probes.get(mix)
        return _next_events(probes, 3) if probes else 3 * FIRST_EVENTS

    def _unseen_calls(self) -> Mix | None:
        seen = {_names(mix) for mix in self._rates.probed}
        for shares in self._of_jobs.values():
            for (mix, number), share in shares.items():
                if share > ALIKE and isinstance(mix.members[number][0], CallLoad) and _names(mix) not in seen:
                    return mix
        return None

    def _by_profile(self) -> dict[str, dict[tuple[Load, frozenset[int]], float]]:
        found = {}
        for job, shares in self._of_jobs.items():
            totals: defaultdict[tuple[Load, frozenset[int]], float] = defaultdict(float)
            for (mix, number), share in shares.items():
                if mix not in self._rates.probed:
                    totals[mix.members[number][0], mix.spent] += share
            found[job] = dict(totals)
        return found

    def _profile_variances(self) -> dict[str, dict[tuple[Load, frozenset[int]], float]]:
        """A mix that was probed itself does not rest on the profiles."""
        return {
            job: {
                key: (self._feedbacks[job] * share * self._rates.profile(*key).measurement.error) ** 2
                for key, share in shares.items()
            }
            for job, shares in self._by_profile().items()
        }

    def _sample(self) -> _Sample | None:
        """A systematic sample of the members of mixes, since judging them costs the square of their number."""
        numbers: dict[tuple[Mix, int], int] = {}
        rows: list[Column] = []
        each = max(4, SAMPLE // max(1, len(self._of_jobs)))
        for job, shares in self._of_jobs.items():
            members = list(shares)
            weights = np.array(list(shares.values()))
            if len(members) > each:
                order = weights.argsort()
                picks = order[np.searchsorted(weights[order].cumsum(), (np.arange(each) + 0.5) / each)]
                weights = np.bincount(picks, minlength=len(members)) / each
            weights *= self._feedbacks[job]
            rows.append(
                np.array([(numbers.setdefault(members[n], len(numbers)), weights[n]) for n in np.flatnonzero(weights)])
            )
        if not numbers:
            return None
        points = joined([self._rates.prediction(mix).points.rows([number]) for mix, number in numbers])
        if not points.exposure.any():
            return None
        table = np.array([np.bincount(row[:, 0].astype(int), row[:, 1], len(numbers)) for row in rows])
        return _Sample([mix for mix, _ in numbers], points, table.astype(float))


def _stays(rates: MixRates, time_s: float) -> Iterator[tuple[int, _Stay]]:
    """For the members that are a job's executions, each with its number."""
    loads = [load for load, _ in rates.mix.members]
    running = (rates.per_s * rates.times_s).tolist()
    slowdowns = (rates.times_s / (rates.prediction.population.alone_s + 1e-30)).tolist()
    for number, load in enumerate(loads):
        if isinstance(load, PhaseLoad | CallLoad) and running[number] * time_s:
            job = (load.work.cursor if isinstance(load, PhaseLoad) else next(iter(load.shares))).job
            at_work = sum(each for other, each in zip(loads, running, strict=True) if other.job == load.job)
            thinking = 1 if job.arrivals_per_s else max(0, 1 - at_work / job.sessions) * bool(job.think_time_s)
            yield number, _Stay(running[number] * time_s, slowdowns[number], thinking, job)


def _shares(stays: Collection[_Stay]) -> list[float]:
    """How much each stay weighs in its job's mean time.

    Mostly that is its time. But sessions that run for a set time and seldom think fit more executions into a quick mix,
    so for them it is the work done there.
    """
    mean_slowdown = sum(stay.time_s for stay in stays) / sum(stay.time_s / stay.slowdown for stay in stays)
    weights = [
        stay.time_s * (stay.thinking + (1 - stay.thinking) * mean_slowdown / stay.slowdown)
        if repeats(stay.job) == math.inf and not stay.job.every_s
        else stay.time_s
        for stay in stays
    ]
    total = sum(weights)
    return [weight / total for weight in weights]


def _feedback(load: Load, stay: _Stay) -> float:
    """Slower phases overlap more, which slows them further: by the slowdown itself, under processor sharing.

    Not so if a fixed number run at once, nor of calls, whose probes have their overlap in them.
    """
    return 1 / (1 - stay.thinking * (1 - 1 / max(1, stay.slowdown))) if isinstance(load, PhaseLoad) else 1


def _next_events(probes: list[Probed], excess: float) -> float:
    """For one more probe, where the variance is so many times too large.

    A longer one is less swayed by its start, but only a fresh one lessens luck that lasts a whole run.
    """
    last = probes[-1]
    is_luck = all(each.error**2 < 2 * each.spread**2 and each.has_fine_skips for each in last.measurements.values())
    if is_luck or (len(probes) == 1 and excess < 2):
        return last.wanted_events
    return max(FIRST_EVENTS, sum(each.events for each in probes)) * min(max(3, 1.5 * excess), 16)


def _may_follow_others(mix: Mix, load: Load) -> bool:
    """Whether it reads datafiles in turn and meets other scans there, for a time that hangs on just where each is."""
    if not (isinstance(load, PhaseLoad) and load.scans_files_in_turn):
        return False
    scans = [(other.scanned_tablespace, count) for other, count in mix.members if isinstance(other, PhaseLoad)]
    return sum(count for tablespace, count in scans if tablespace == load.scanned_tablespace) > 1


def _names(mix: Mix) -> frozenset[tuple[str, int]]:
    """The same for mixes that differ only by a few sessions out of many."""
    return frozenset((load.name, round(2 * math.log2(count))) for load, count in mix.members)
