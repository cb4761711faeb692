"""How fast each member of any mix advances, from the probes made so far."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from pqsim.model.approximation.loads import BackgroundReads, CallLoad, Load, Mix, PhaseLoad
from pqsim.model.approximation.probes.counters import Pools, Row, Table
from pqsim.model.approximation.probes.measurement import Measurement, pooled
from pqsim.model.approximation.probes.probe import Arrangement, Probe, Probed
from pqsim.model.approximation.probes.probed_phases import WINDOWS
from pqsim.model.approximation.probes.reuse import Reuse
from pqsim.model.approximation.rates import mva
from pqsim.model.approximation.rates.correction import Correction, Points, distances, joined
from pqsim.model.approximation.rates.profile import Profile, profile
from pqsim.model.execution.database import Database
from pqsim.model.workload.times import Column
from pqsim.oracle.site import Site

FIRST_EVENTS = 3072
"""In a load's first probe, which takes about 15 ms and measures a plain scan to within 1%."""

UNFELT_LOAD = 0.005
"""Calls that take less than this share of every device hardly wait for each other, however rare they are."""


@dataclass(eq=False)
class Prediction:
    """Of one mix, by mean value analysis."""

    mix: Mix
    population: mva.Population
    times_s: Column
    points: Points
    io_bytes: Column


class MixRates:
    """Of one mix, corrected by the probes."""

    def __init__(self, prediction: Prediction, residuals: Column | float, pools: Pools, nearest: Probed | None) -> None:
        self.mix = prediction.mix
        self.prediction = prediction
        self._pools = pools
        self._nearest = nearest
        found = prediction.population
        self.times_s = mva.within_capacity(found, prediction.times_s * np.exp(residuals), found.least_demands(pools))
        most_per_s = [load.arrivals_per_s or math.inf for load, _ in self.mix.members]
        self.per_s = np.minimum(found.per_s(self.times_s), most_per_s)  # units, of all its phases or sessions
        self.each_per_s = {
            load: per_s / count for (load, count), per_s in zip(self.mix.members, self.per_s.tolist(), strict=True)
        }

    def is_overloaded(self, number: int) -> bool:
        return bool(
            self.mix.members[number][0].arrivals_per_s and not self.prediction.population.arrivals_per_s[number]
        )

    @cached_property
    def counters_per_s(self) -> Table:
        """What the members would count if alone, but with the seeks and waits of the nearest mix that was probed."""
        counters = np.tensordot(self.per_s, self.prediction.population.counters, 1)
        if probed := self._nearest:
            seen = (probed.counters[Row.REQUESTS] > 0) & (counters[Row.REQUESTS] > 0)
            each = probed.counters / np.maximum(probed.counters[Row.REQUESTS], 1e-30) * counters[Row.REQUESTS]
            counters[Row.WAIT] = np.where(seen, each[Row.WAIT], counters[Row.WAIT])
            seek_s = np.where(seen & self._pools.seeks, each[Row.SEEK], counters[Row.SEEK])
            transfer_s = counters[Row.BUSY] - counters[Row.SEEK]
            counters[Row.SEEK] = np.minimum(seek_s, np.maximum(0, self._pools.capacities - transfer_s))
            counters[Row.BUSY] = transfer_s + counters[Row.SEEK]
        return np.asarray(
            counters / np.maximum(1, counters[Row.BUSY] / self._pools.capacities)
        )  # of a link that is asked less

    @property
    def bytes_per_s(self) -> float:
        """That its members ask for."""
        return float(self.per_s @ self.prediction.io_bytes)

    @cached_property
    def utilizations(self) -> Column:
        """Of each pool."""
        return np.asarray(self.counters_per_s[Row.BUSY] / self._pools.capacities)


class Rates:
    def __init__(self, site: Site, seed: str) -> None:
        self._site = site
        self._seed = seed
        self._other_load = site.scenario.hardware.cpu.other_load
        self._reuse = Reuse(site)
        self._pools: Pools | None = None
        self.loads: dict[object, Load] = {}  # by what tells them apart
        self._profiles: dict[tuple[Load, frozenset[int]], Profile] = {}
        self.probes: dict[Mix, list[Probed]] = {}
        self.probed: dict[Mix, Probed] = {}  # each mix's probes together
        self._attempts: Counter[Mix] = Counter()
        self._predictions: dict[Mix, Prediction] = {}
        self._rates: dict[Mix, MixRates] = {}
        self._families: dict[str, int] = {}
        self._member_numbers = count()
        self._seen: list[tuple[Probed, Load]] = []
        self._seen_points: Points | None = None
        self._correction: Correction | None = None
        self.measurement_numbers: dict[Measurement, int] = {}
        self.events = 0
        self.steps = 0.0

    def use(self, database: Database) -> Pools:
        """Any database of the site shows its devices."""
        self._pools = self._pools or Pools(database)
        return self._pools

    @property
    def pools(self) -> Pools:
        assert self._pools
        return self._pools

    def profile(self, load: Load, spent: frozenset[int]) -> Profile:
        return self._profiles.get((load, spent)) or self.probe_alone(load, spent, FIRST_EVENTS)

    def probe_alone(self, load: Load, spent: frozenset[int], events: float) -> Profile:
        mix = Mix(((load, 1),), spent)
        if isinstance(load, BackgroundReads) and not load.arrivals_per_s:  # it takes only its share of the CPUs
            nothing = np.zeros((len(Row), len(self.pools.sizes)))
            probed = Probed(mix, {load: Measurement(1, 0)}, nothing, 0, 1, 0, 0, 1, 0)
        else:
            probed = self._probe(mix, None, events)
        earlier = self._profiles[load, spent].probes if (load, spent) in self._profiles else []
        if earlier:
            self._predictions = {mix: each for mix, each in self._predictions.items() if load not in dict(mix.members)}
            self._forget()
        self._profiles[load, spent] = profile(_with(earlier, probed), self.pools)
        return self._profiles[load, spent]

    def probe(self, mix: Mix, events: float) -> None:
        rates = self.of(mix)
        probed = self._probe(mix, _arrangements(rates, {}), events)
        # Rare calls are seen too seldom, and are measured again at a higher rate. The others keep their first figures.
        if boosts := _boosts(rates):
            again = self._probe(mix, _arrangements(rates, boosts), events).measurements
            probed.measurements.update({load: again[load] for load in boosts if load in again})
        probes = self.probes[mix] = _with(self.probes.get(mix, []), probed)
        seen = {
            load: [each.measurements[load] for each in probes if load in each.measurements] for load, _ in mix.members
        }
        self.probed[mix] = probes[-1]._replace(measurements={load: pooled(each) for load, each in seen.items() if each})
        self._forget()

    def least_events(self, mix: Mix) -> float:
        """About what a probe would cost. All members go on until the one with the slowest turns has had enough."""
        rates = self.of(mix)
        events_per_s = length_s = 0.0
        for (load, _), per_s, time_s in zip(mix.members, rates.per_s.tolist(), rates.times_s.tolist(), strict=True):
            alone = self.profile(load, mix.spent)
            events_per_s += (
                per_s * alone.measurement.time_s * alone.probes[0].events / (alone.probes[0].simulated_s or 1)
            )
            if isinstance(load, PhaseLoad):
                servers = len(load.work.phase.stages[0].nodes)
                length_s = max(length_s, time_s * min(1, 2 * WINDOWS * servers / load.work.slices))
        return events_per_s * length_s

    def of(self, mix: Mix) -> MixRates:
        if not (rates := self._rates.get(mix)):
            prediction = self.prediction(mix)
            residuals: Column | float = 0
            nearest = None
            if self.probed and prediction.points.exposure.any() and self.correction and self._seen:
                residuals = self.correction.residuals(prediction.points)
                nearest = self.probed.get(mix) or self._seen[self._distances(prediction.points).sum(axis=0).argmin()][0]
            self._rates[mix] = rates = MixRates(prediction, residuals, self.pools, nearest)
        return rates

    def prediction(self, mix: Mix) -> Prediction:
        if not (prediction := self._predictions.get(mix)):
            profiles = [self.profile(load, mix.spent) for load, _ in mix.members]
            found = mva.population(mix, profiles, self.pools, self._other_load)
            is_alone = len(profiles) == 1 and mix.members[0][1] == 1 and isinstance(mix.members[0][0], PhaseLoad)
            slowdowns = np.ones(1) if is_alone else mva.slowdowns(found, profiles, self.pools, self._other_load)
            times_s = mva.within_capacity(found, found.alone_s * slowdowns, found.demands)
            points = self._points(mix, found, times_s, is_alone)
            self._predictions[mix] = prediction = Prediction(
                mix, found, times_s, points, np.array([each.measurement.io_bytes for each in profiles])
            )
        return prediction

    @property
    def correction(self) -> Correction:
        if self._correction is None:
            self._seen = [(probed, load) for probed in self.probed.values() for load in probed.measurements]
            parts = []
            residuals = []
            for probed, load in self._seen:
                prediction = self.prediction(probed.mix)
                number = [each for each, _ in probed.mix.members].index(load)
                parts.append(prediction.points.rows([number]))
                residuals.append(
                    math.log((probed.measurements[load].time_s + 1e-30) / (prediction.times_s[number] + 1e-30))
                )
            none = next(iter(self._predictions.values())).points.rows([])
            errors = np.array([probed.measurements[load].error for probed, load in self._seen])
            self._seen_points = joined([none, *parts])
            self._correction = Correction(self._seen_points, np.array(residuals), errors)
        return self._correction

    def measurements(self, load: Load, spent: frozenset[int]) -> list[Measurement]:
        """All that there are of a load; first, of it alone."""
        beside_others = [probed.measurements[load] for probed in self.probed.values() if load in probed.measurements]
        return [self.profile(load, spent).measurement, *beside_others]

    def nearest_calls(self, rates: MixRates, number: int, same_load: bool) -> Measurement:
        """The calls that were seen in the mix most like this one. Unless of the `same_load`, their reads may differ."""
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
        return best

    def _distances(self, points: Points) -> Table:
        assert self._seen_points
        return distances(points, self._seen_points)

    def _forget(self) -> None:
        self._rates.clear()
        self._correction = None

    def _probe(self, mix: Mix, arrangements: list[Arrangement] | None, events: float) -> Probed:
        """Its seed comes from names alone, so like jobs and the points of a study share their luck and probes."""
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

    def _points(self, mix: Mix, found: mva.Population, times_s: Column, is_alone: bool) -> Points:
        """For the regression. A member's features are the load offered to each kind of device, and its slowdown.

        Its exposure grows with what the others offer to the devices that it uses, and scales its prior error.
        """
        pools = self.pools
        offered = (
            found.per_s(found.alone_s)[:, None]
            * found.counters[:, Row.BUSY]
            @ pools.by_cause
            / (found.room @ pools.by_cause)
        )
        total = offered.sum(axis=0)
        slowed = np.log((times_s + 1e-30) / (found.alone_s + 1e-30))
        common = np.append(np.log1p(2 * total), len(mix.spent) > 0)
        features = np.column_stack([np.tile(common, (len(times_s), 1)), slowed])
        own = np.where(found.arrivals_per_s > 0, 0, 1 / found.sessions)[:, None]
        others = ((total - own * offered) * (offered > 0)).max(axis=1)
        exposure = np.clip(np.maximum(np.sqrt(np.maximum(0, others)), slowed), 0.1, 1) * (not is_alone)
        family = [self._families.setdefault(load.name, len(self._families)) for load, _ in mix.members]
        return Points(features, exposure, np.array(family), np.array([next(self._member_numbers) for _ in family]))


def _boosts(rates: MixRates) -> dict[Load, float]:
    """How many times as often rare calls can be made while they stay few at once, and a small load."""
    demands = rates.prediction.population.demands
    boosts = {
        load: min(UNFELT_LOAD / (per_s * demands[number].max() or 1), 1 / (2 * per_s * rates.times_s[number] or 1))
        for number, ((load, _), per_s) in enumerate(zip(rates.mix.members, rates.per_s.tolist(), strict=True))
        if isinstance(load, CallLoad)
    }
    return {load: float(boost) for load, boost in boosts.items() if boost > 3}


def _arrangements(rates: MixRates, boosts: dict[Load, float]) -> list[Arrangement]:
    found = rates.prediction.population
    arrangements = []
    for number, (load, _) in enumerate(rates.mix.members):
        running = round(rates.per_s[number] * rates.times_s[number])
        is_open = bool(found.arrivals_per_s[number])
        pause_s = (1 / load.arrivals_per_s if is_open else load.think_s) / boosts.get(load, 1)
        arrangements.append(Arrangement(0 if is_open else int(found.sessions[number]), pause_s, running))
    return arrangements


def _with(earlier: list[Probed], probed: Probed) -> list[Probed]:
    """A longer probe takes the place of shorter ones, which are more swayed by how they started."""
    return [*(each for each in earlier if 2 * each.wanted_events > probed.wanted_events), probed]
