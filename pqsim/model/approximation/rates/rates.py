"""How fast each member of any mix advances, from the probes made so far.

1. Each load is probed alone, which gives its `Profile`.
2. Mean value analysis combines the profiles into a `Prediction` for a mix.
3. The mixes that were probed show how far predictions are out. Regression on those residuals gives the `MixRates`.

A *unit* is what a load advances in: a phase, a call or a request. A *pool* is a set of like devices, not of servers.
`spent` is the set of token buckets that have no burst credits left. `refinement.py` chooses which mixes to probe.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from pqsim.model.approximation.constants import FIRST_EVENTS, NEGLIGIBLE
from pqsim.model.approximation.loads import (
    BackgroundReads,
    CallLoad,
    DirtyBlocks,
    Load,
    Mix,
    PhaseLoad,
    Places,
    dirty_blocks_of,
)
from pqsim.model.approximation.probes.counters import Pools, Row, Table
from pqsim.model.approximation.probes.measurement import Measurement, pooled
from pqsim.model.approximation.probes.probe import Arrangement, Probe, Probed, least_slices
from pqsim.model.approximation.probes.reuse import Reuse
from pqsim.model.approximation.rates import mva
from pqsim.model.approximation.rates.correction import Correction, Points, distances, joined
from pqsim.model.approximation.rates.profile import Profile, profile
from pqsim.model.approximation.rates.shared_room import sharing_the_room
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.writer import most_dirty_blocks
from pqsim.model.workload.times import Column
from pqsim.oracle.site import Site


@dataclass(eq=False)
class Prediction:
    """What mean value analysis says of one mix. Each array has an entry for each member."""

    mix: Mix
    population: mva.Population
    times_s: Column  # of one unit
    points: Points  # the inputs of the regression
    asked_bytes: Table  # read and written by one unit


class _Nearest(NamedTuple):
    """The probed mix that is most like another."""

    probed: Probed
    cpu_growth: float  # its members' CPU work, over what they need alone. Busy cores slow each other


class MixRates:
    """The prediction for one mix, corrected by the probes and held within the devices' capacity."""

    def __init__(
        self, prediction: Prediction, residuals: Column | float, pools: Pools, nearest: _Nearest | None
    ) -> None:
        self.mix = prediction.mix
        self.prediction = prediction
        self._pools = pools
        self._nearest = nearest
        population = prediction.population
        self.times_s = mva.within_capacity(
            population, prediction.times_s * np.exp(residuals), population.least_demands(pools)
        )
        most_per_s = [load.arrivals_per_s or math.inf for load, _ in self.mix.members]
        # Units a second: of each member in all, and then of one of its phases or sessions.
        self.per_s = np.minimum(population.per_s(self.times_s), most_per_s)
        self.each_per_s = {
            load: per_s / count for (load, count), per_s in zip(self.mix.members, self.per_s.tolist(), strict=True)
        }

    def is_overloaded(self, number: int) -> bool:
        """Whether a member's units arrive faster than they can be served. `mva` then treats it as a closed load."""
        load, _ = self.mix.members[number]
        return bool(load.arrivals_per_s and not self.prediction.population.arrivals_per_s[number])

    @cached_property
    def counters_per_s(self) -> Table:
        """The devices' counters for one second of this mix.

        They are summed from the profiles, but seeks, waits and CPU work are as in the nearest mix that was probed.
        """
        counters = np.tensordot(self.per_s, self.prediction.population.counters, 1)
        if self._nearest:
            probed, cpu_growth = self._nearest
            counters[Row.BUSY, self._pools.is_cpu] *= cpu_growth
            seen = (probed.counters[Row.REQUESTS] > 0) & (counters[Row.REQUESTS] > 0)
            each = probed.counters / np.maximum(probed.counters[Row.REQUESTS], 1e-30) * counters[Row.REQUESTS]
            counters[Row.WAIT] = np.where(seen, each[Row.WAIT], counters[Row.WAIT])
            seek_s = np.where(seen & self._pools.seeks, each[Row.SEEK], counters[Row.SEEK])
            transfer_s = counters[Row.BUSY] - counters[Row.SEEK]
            counters[Row.SEEK] = np.minimum(seek_s, np.maximum(0, self._pools.capacities - transfer_s))
            counters[Row.BUSY] = transfer_s + counters[Row.SEEK]
        # The rates are not held to a link's capacity, since a mix changes which node reads what. Show it at most full.
        return np.asarray(counters / np.maximum(1, counters[Row.BUSY] / self._pools.capacities))

    @property
    def asked_bytes_per_s(self) -> Column:
        """What its members read, and what they write."""
        return self.per_s @ self.prediction.asked_bytes

    @cached_property
    def utilizations(self) -> Column:
        """Of each pool."""
        return np.asarray(self.counters_per_s[Row.BUSY] / self._pools.capacities)


class Rates:
    """Makes and keeps the probes of one scenario. `of` gives the rates of any mix."""

    def __init__(self, site: Site, seed: str) -> None:
        self._site = site
        self._seed = seed
        self._other_load = site.scenario.hardware.cpu.other_load
        self._reuse = Reuse(site)
        self._pools: Pools | None = None
        self.loads: dict[object, Load] = {}  # by a signature, so that like work in any timeline is one load
        self._profiles: dict[tuple[Load, frozenset[int]], Profile] = {}
        self.places: dict[Mix, Places] = {}  # as each mix began, in the latest timeline that met it
        self.probes: dict[Mix, list[Probed]] = {}
        self.probed: dict[Mix, Probed] = {}  # each mix's last probe, with the measurements of all pooled
        self._cpu_growths: dict[Mix, float] = {}
        self._attempts: Counter[Mix] = Counter()  # so that each probe of a mix has a new seed
        self._predictions: dict[Mix, Prediction] = {}
        self._rates: dict[Mix, MixRates] = {}
        self._families: dict[str, int] = {}  # a number for each name of a load
        self._member_numbers = count()
        self._seen: list[tuple[Probed, Load]] = []  # the observations of the regression; `correction` sets both
        self._seen_points: Points | None = None
        self._correction: Correction | None = None
        self._nearest_calls: dict[tuple[MixRates, int, bool], Measurement] = {}
        self.measurement_numbers: dict[Measurement, int] = {}
        # The cost of all its probes:
        self.events = 0
        self.steps = 0.0

    def use(self, database: Database) -> Pools:
        """Finds the pools from the first database that it is given. All those of a site have the same devices."""
        self._pools = self._pools or Pools(database)
        return self._pools

    @property
    def pools(self) -> Pools:
        assert self._pools
        return self._pools

    def profile(self, load: Load, spent: frozenset[int]) -> Profile:
        """Probes the load alone, if that has not been done."""
        return self._profiles.get((load, spent)) or self.probe_alone(load, spent, FIRST_EVENTS)

    def left_by(self, work: PhaseWork) -> DirtyBlocks:
        load = dirty_blocks_of(work)
        known = self.loads.setdefault(load.signature, load)
        assert isinstance(known, DirtyBlocks)
        return known

    def probe_alone(self, load: Load, spent: frozenset[int], events: float) -> Profile:
        mix = Mix(((load, 1),), spent)
        if isinstance(load, BackgroundReads) and not load.arrivals_per_s:  # only CPU load, so nothing to probe
            nothing = np.zeros((len(Row), len(self.pools.sizes)))
            probed = Probed(mix, {load: Measurement(1, 0)}, nothing, np.zeros(3), 1, 0, 0, 1, 0)
        else:
            probed = self._probe(mix, None, events)
        earlier = self._profiles[load, spent].probes if (load, spent) in self._profiles else []
        if earlier:
            self._predictions = {mix: each for mix, each in self._predictions.items() if load not in dict(mix.members)}
            self._drop_corrected_rates()
        self._profiles[load, spent] = profile(_with_probe(earlier, probed), self.pools)
        return self._profiles[load, spent]

    def probe(self, mix: Mix, events: float) -> None:
        rates = self.of(mix)
        places = self.places.get(mix, {})
        probed = self._probe(mix, _arrangements(rates, places, {}), events)
        # Rare calls are seen too seldom, so a second probe makes them more often. Only their figures come from it.
        if boosts := _boosts(rates, self._events_per_s(rates)):
            again = self._probe(mix, _arrangements(rates, places, boosts), events).measurements
            probed.measurements.update({load: again[load] for load in boosts if load in again})
        probes = self.probes[mix] = _with_probe(self.probes.get(mix, []), probed)
        seen = {
            load: [each.measurements[load] for each in probes if load in each.measurements] for load, _ in mix.members
        }
        self.probed[mix] = probes[-1]._replace(measurements={load: pooled(each) for load, each in seen.items() if each})
        self._cpu_growths[mix] = _cpu_growth(rates, self.probed[mix], self.pools)
        self._drop_corrected_rates()

    def least_events(self, mix: Mix) -> float:
        """About the least that a probe of the mix costs. All members run until the slowest phase has its windows."""
        rates = self.of(mix)
        length_s = 0.0
        for (load, _), time_s in zip(mix.members, rates.times_s.tolist(), strict=True):
            if isinstance(load, PhaseLoad):
                length_s = max(length_s, time_s * min(1, least_slices(load) / load.work.slices))
        return float(self._events_per_s(rates).sum()) * length_s

    def of(self, mix: Mix) -> MixRates:
        if not (rates := self._rates.get(mix)):
            prediction = self.prediction(mix)
            residuals: Column | float = 0
            nearest = None
            if self.probed and prediction.points.exposure.any() and self.correction and self._seen:
                residuals = self.correction.residuals(prediction.points)
                probed = self.probed.get(mix) or self._seen[self._distances(prediction.points).sum(axis=0).argmin()][0]
                nearest = _Nearest(probed, self._cpu_growths[probed.mix])
            self._rates[mix] = rates = MixRates(prediction, residuals, self.pools, nearest)
        return rates

    def prediction(self, mix: Mix) -> Prediction:
        if not (prediction := self._predictions.get(mix)):
            profiles = [self.profile(load, mix.spent) for load, _ in mix.members]
            population = mva.population(mix, profiles, self.pools, self._other_load)
            is_alone = len(profiles) == 1 and mix.members[0][1] == 1 and isinstance(mix.members[0][0], PhaseLoad)
            if is_alone:
                demands = np.hstack([population.demands, [each.writer_s for each in profiles]])
                times_s = mva.within_capacity(population, population.alone_s, demands)
            else:
                times_s = mva.times_s(population, self._in_company(mix, profiles), self.pools, self._other_load)
            points = self._points(mix, population, times_s, is_alone)
            self._predictions[mix] = prediction = Prediction(
                mix, population, times_s, points, np.array([each.asked_bytes for each in profiles])
            )
        return prediction

    @property
    def correction(self) -> Correction:
        """The regression, fitted again if there has been a probe since."""
        if self._correction is None:
            self._seen = [(probed, load) for probed in self.probed.values() for load in probed.measurements]
            parts = []
            residuals = []
            for probed, load in self._seen:
                prediction = self.prediction(probed.mix)
                number = [each for each, _ in probed.mix.members].index(load)
                parts.append(prediction.points.rows([number]))
                measured_s = probed.measurements[load].time_s
                residuals.append(math.log((measured_s + 1e-30) / (prediction.times_s[number] + 1e-30)))
            no_points = next(iter(self._predictions.values())).points.rows([])  # gives the shape if none was probed
            errors = np.array([probed.measurements[load].error for probed, load in self._seen])
            self._seen_points = joined([no_points, *parts])
            self._correction = Correction(self._seen_points, np.array(residuals), errors)
        return self._correction

    def measurements(self, load: Load, spent: frozenset[int]) -> list[Measurement]:
        """Every measurement of a load: alone, and then in each mix that was probed."""
        beside_others = [probed.measurements[load] for probed in self.probed.values() if load in probed.measurements]
        return [self.profile(load, spent).measurement, *beside_others]

    def nearest_calls(self, rates: MixRates, number: int, same_load: bool) -> Measurement:
        """The measurement of a member's calls in the probed mix that is most like this one, or else alone.

        Unless `same_load`, it may be of another load of the same name: the same calls, with other cache misses.
        """
        if best := self._nearest_calls.get((rates, number, same_load)):
            return best
        load = rates.mix.members[number][0]
        best = self.profile(load, rates.mix.spent).measurement
        if self.probed and self.correction:
            point = rates.prediction.points.rows([number])
            least = math.inf
            for (probed, other), distance in zip(self._seen, self._distances(point)[0].tolist(), strict=True):
                seen = probed.measurements[other]
                if other is load or (other.name == load.name and not same_load):
                    distance += math.log((seen.time_s + 1e-30) / (rates.times_s[number] + 1e-30)) ** 2
                    if distance < least:
                        least = distance
                        best = seen
        self._nearest_calls[rates, number, same_load] = best
        return best

    def _in_company(self, mix: Mix, profiles: list[Profile]) -> list[Profile]:
        block_times_s = [
            self.profile(self.left_by(load.work), mix.spent).measurement.time_s
            if isinstance(load, PhaseLoad) and alone.measurement.dirty_blocks
            else 0
            for (load, _), alone in zip(mix.members, profiles, strict=True)
        ]
        if not any(block_times_s):
            return profiles
        counts = [count for _, count in mix.members]
        return sharing_the_room(profiles, counts, block_times_s, most_dirty_blocks(self._site.settings))

    def _events_per_s(self, rates: MixRates) -> Column:
        """What each member would cost a probe of the mix."""
        profiles = [self.profile(load, rates.mix.spent) for load, _ in rates.mix.members]
        each = [
            alone.measurement.time_s * alone.probes[0].events / (alone.probes[0].simulated_s or 1) for alone in profiles
        ]
        return np.asarray(rates.per_s * each)

    def _distances(self, points: Points) -> Table:
        assert self._seen_points
        return distances(points, self._seen_points)

    def _drop_corrected_rates(self) -> None:
        self._rates.clear()
        self._nearest_calls.clear()
        self._correction = None

    def _probe(self, mix: Mix, arrangements: list[Arrangement] | None, events: float) -> Probed:
        """Its seed comes from names alone, so the points of a study have common random numbers, and can share it."""
        name = " ".join(sorted(f"{load.name} {count}" for load, count in mix.members))
        seed = f"{self._seed} {name} {self._attempts[mix]}"
        how = seed, tuple(arrangements or ()), events
        probed = self._reuse.probed(
            mix, how, lambda: Probe(self._site, seed, self.pools, mix, arrangements, events).run()
        )
        self._attempts[mix] += 1
        self.events += probed.events
        self.steps += probed.steps
        return probed

    def _points(self, mix: Mix, population: mva.Population, times_s: Column, is_alone: bool) -> Points:
        """The regression's inputs, a row for each member.

        Its features are the utilization offered to each group of devices, whether burst credits are spent, and its
        predicted slowdown. Its exposure, which scales its prior error, grows with the others' load on its devices.
        """
        pools = self.pools
        # By member and group of devices: the utilization if nothing were slowed.
        offered = (
            population.per_s(population.alone_s)[:, None]
            * population.counters[:, Row.BUSY]
            @ pools.by_cause
            / (population.room @ pools.by_cause)
        )
        total = offered.sum(axis=0)
        log_slowdowns = np.log((times_s + 1e-30) / (population.alone_s + 1e-30))
        common = np.append(np.log1p(2 * total), len(mix.spent) > 0)
        features = np.column_stack([np.tile(common, (len(times_s), 1)), log_slowdowns])
        # The share of a member's load that is one unit's own, which that unit does not queue behind.
        own = np.where(population.arrivals_per_s > 0, 0, 1 / population.sessions)[:, None]
        others = ((total - own * offered) * (offered > 0)).max(axis=1)
        exposure = np.clip(np.maximum(np.sqrt(np.maximum(0, others)), log_slowdowns), 0.1, 1) * (not is_alone)
        family = [self._families.setdefault(load.name, len(self._families)) for load, _ in mix.members]
        return Points(features, exposure, np.array(family), np.array([next(self._member_numbers) for _ in family]))


def _boosts(rates: MixRates, events_per_s: Column) -> dict[Load, float]:
    """The factor by which a probe may raise the rate of each load of rare calls, where that is worth a second probe.

    Their utilization must stay negligible, on average at most half a call may be under way, and they may no more than
    double the probe's events.
    """
    demands = rates.prediction.population.demands
    boosts: dict[Load, float] = {}
    for number, ((load, _), per_s) in enumerate(zip(rates.mix.members, rates.per_s.tolist(), strict=True)):
        if isinstance(load, CallLoad):
            utilization = per_s * demands[number].max()
            boost = min(NEGLIGIBLE / (utilization or 1), 1 / (2 * per_s * rates.times_s[number] or 1))
            boost = min(boost, events_per_s.sum() / (events_per_s[number] or 1))
            if boost > 3:
                boosts[load] = float(boost)
    return boosts


def _cpu_growth(rates: MixRates, probed: Probed, pools: Pools) -> float:
    """The CPU work of a probed mix, over what its members need alone.

    A process is on CPU for longer than it works where threads share a core, so that part is taken out.
    """
    alone_s = rates.prediction.population.counters[:, Row.BUSY] @ pools.is_cpu
    work_s, sharing_s = probed.counters[[Row.BUSY, Row.LATENCY]] @ pools.is_cpu
    found = expected = 0.0
    for (load, _), per_s, each_s in zip(rates.mix.members, rates.per_s, alone_s, strict=True):
        if load in probed.measurements:
            found += per_s * probed.measurements[load].time.cpu_s
            expected += per_s * each_s
    return float(found / expected * work_s / (work_s + sharing_s)) if expected and work_s else 1


def _arrangements(rates: MixRates, places: Places, boosts: dict[Load, float]) -> list[Arrangement]:
    population = rates.prediction.population
    arrangements = []
    for number, (load, _) in enumerate(rates.mix.members):
        running = round(rates.per_s[number] * rates.times_s[number])  # Little's law
        is_open = bool(population.arrivals_per_s[number])
        pause_s = (1 / load.arrivals_per_s if is_open else load.think_s) / boosts.get(load, 1)
        sessions = 0 if is_open else int(population.sessions[number])
        arrangements.append(Arrangement(sessions, pause_s, running, places.get(load, ())))
    return arrangements


def _with_probe(earlier: list[Probed], probed: Probed) -> list[Probed]:
    """Adds a probe, and drops those with half its budget or less, which are more biased by how they started."""
    return [*(each for each in earlier if 2 * each.wanted_events > probed.wanted_events), probed]
