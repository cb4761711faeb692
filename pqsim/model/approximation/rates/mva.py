"""How much the members of a mix slow each other, by Schweitzer's approximate mean value analysis.

A request finds the others' mean queue at each device. Every figure here is relative to the load's profile, so a load
that is alone takes just the time that was measured. Left out, for probes to correct: the seeks that one stream causes
another, and the bursts in which work comes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.model.approximation.loads import BackgroundReads, CallLoad, Mix
from pqsim.model.approximation.probes.counters import Pools, Row, Table
from pqsim.model.approximation.rates.profile import Profile
from pqsim.model.workload.times import Column
from pqsim.spec.workload import MOST_BACKGROUND_CPU

_TINY = 1e-30
_EITHER_WAY = np.array([-1, 1]).reshape(2, 1, 1)


class Population(NamedTuple):
    """For each member of a mix: how its units come, and what each asks."""

    sessions: Column  # 1 if they arrive
    think_s: Column
    arrivals_per_s: Column  # 0 if sessions run them, as an overloaded job's backlog in effect does
    alone_s: Column
    counters: NDArray[np.float64]  # a `Table` for each
    room: Column  # of each pool: the seconds of work that it can do for them in a second

    def per_s(self, times_s: Column) -> Column:
        """Units, of all its sessions."""
        return np.where(self.arrivals_per_s > 0, self.arrivals_per_s, self.sessions / (self.think_s + times_s + _TINY))

    @property
    def demands(self) -> Table:
        """The share of each pool that one unit a second would take."""
        return self.counters[:, Row.BUSY] / self.room

    def least_demands(self, pools: Pools) -> Table:
        """The same, of the work that no company could spare it: others change its seeks, and which node does what.

        So links are left out, and the CPUs of all nodes count as one more pool.
        """
        least_s = self.counters[:, Row.BUSY] - self.counters[:, Row.SEEK]
        is_fixed = (pools.kinds != "interconnect") & ~pools.is_cpu
        return np.column_stack([least_s / self.room * is_fixed, least_s @ pools.is_cpu / (self.room @ pools.is_cpu)])


def population(mix: Mix, profiles: Sequence[Profile], pools: Pools, other_load: float) -> Population:
    loads = [load for load, _ in mix.members]
    taken = float(other_load) * pools.is_cpu
    for load in loads:
        for node, share in load.cpu_shares.items() if isinstance(load, BackgroundReads) else ():
            taken[node] += share
    found = Population(
        np.array([count for _, count in mix.members], dtype=float),
        np.array([load.think_s for load in loads], dtype=float),
        np.array([load.arrivals_per_s for load in loads], dtype=float),
        np.array([profile.measurement.time_s for profile in profiles]),
        np.array([profile.counters for profile in profiles]),
        pools.capacities * (1 - np.minimum(MOST_BACKGROUND_CPU, taken)),
    )
    if found.arrivals_per_s.any():
        demands = found.demands
        offered = ((found.arrivals_per_s @ demands) * (demands > 0)).max(axis=1)
        for number in np.flatnonzero((offered >= 1) * found.arrivals_per_s):
            load = loads[number]
            # Its backlog grows steadily, and is on average half of what it comes to.
            length_s = load.length_s if isinstance(load, CallLoad) else np.inf
            backlog = load.arrivals_per_s * (1 - 1 / offered[number] + _TINY) * length_s / 2
            found.sessions[number] = np.ceil(min(load.most_at_once, max(backlog, np.sqrt(load.most_at_once))))
            found.arrivals_per_s[number] = 0
    return found


def times_s(found: Population, profiles: Sequence[Profile], pools: Pools, other_load: float) -> Column:
    """How long each member's unit takes."""
    requests = found.counters[:, Row.REQUESTS] + _TINY
    busy_s = found.counters[:, Row.BUSY]
    latency_s = found.counters[:, Row.LATENCY]
    wait_s = found.counters[:, Row.WAIT]
    cpus = int(pools.is_cpu.sum())
    present_s = busy_s + wait_s + latency_s * pools.is_cpu
    response_s = (busy_s + wait_s + latency_s) / requests + _TINY
    own_wait = wait_s / requests / response_s
    work_s = busy_s / requests / pools.sizes  # that one request puts before a newcomer to the pool
    critical = np.array([profile.critical for profile in profiles])
    hidden = np.array([profile.hidden for profile in profiles])
    processes = np.array([profile.processes for profile in profiles])
    cause_s = present_s @ pools.by_cause + _TINY
    own = np.where(found.arrivals_per_s > 0, 0, 1 / found.sessions)[:, None]  # a unit does not meet itself
    own_cpu = present_s[:, :cpus] / (found.alone_s[:, None] + _TINY)
    leading_s = np.array([profile.measurement.time.leading_cpu_s for profile in profiles])[:, None]
    own_rivals = np.maximum(0, own_cpu - 1)
    off_cpu_alone = np.maximum(0, 1 - leading_s / (found.alone_s[:, None] + _TINY))  # a process's share of its time
    cpu_alone = _sharing(pools, own_rivals, own_rivals * off_cpu_alone, pools.capacities[:cpus] * (1 - other_load))

    def slowdown_at(stretch: Table) -> Column:
        exposed = (hidden * ((present_s * stretch) @ pools.by_cause) / cause_s).max(axis=1)
        return np.asarray(np.maximum(np.maximum(1, exposed), 1 + (critical * (stretch - 1)).sum(axis=1)))

    stretch = np.ones_like(busy_s)  # of a request's response at each pool
    slowdown = np.ones(len(profiles))
    for _ in range(100):
        per_s = found.per_s(found.alone_s * slowdown)[:, None]
        queued = per_s * present_s * stretch
        ahead_s = (queued - per_s * busy_s / 2) * work_s  # a request that is being served is half done
        crowding = stretch / slowdown[:, None]  # of a unit's own requests, against when it is alone
        stretch = 1 + own_wait * (crowding - 1) + (ahead_s.sum(axis=0) - own * ahead_s) / response_s
        on_cpu = np.minimum(queued[:, :cpus], processes * found.sessions[:, None])
        own_rivals = np.maximum(0, np.minimum(own_cpu * crowding[:, :cpus], processes) - 1)
        rivals = on_cpu.sum(axis=0) - own * on_cpu + own_rivals
        # The number on CPU is binomial, and so varies less if each process seldom pauses.
        off_cpu = np.maximum(0, 1 - own * per_s * leading_s * cpu_alone * stretch[:, :cpus])
        variances = (on_cpu * off_cpu).sum(axis=0) + (own_rivals - own * on_cpu) * off_cpu
        stretch[:, :cpus] = _sharing(pools, rivals, variances, found.room[:cpus]) / cpu_alone
        stretch = np.where(present_s > 0, np.minimum(stretch, 1e9), 1)
        before = slowdown
        slowdown = slowdown_at(stretch)
        if abs(slowdown / before - 1).max() < 2e-3 and _:
            break
    growth = np.ones_like(busy_s)  # of the work itself, since busy cores slow each other
    growth[:, :cpus] = _cpu_slowdowns(pools, 1 + rivals) / _cpu_slowdowns(pools, np.maximum(1, own_cpu))
    demands = np.hstack([found.demands * growth, [profile.writer_s for profile in profiles]])
    return within_capacity(found, found.alone_s * slowdown_at(stretch * growth), demands)


def _cpu_slowdowns(pools: Pools, threads: Table) -> Table:
    """With so many busy threads on each node, which need not be whole."""
    nodes, length = pools.cpu_slowdowns.shape
    places = np.minimum(threads, length - 1) + length * np.arange(nodes)
    return np.asarray(np.interp(places, np.arange(nodes * length), pools.cpu_slowdowns.ravel()))


def _sharing(pools: Pools, rivals: Table, variances: Table, room: Column) -> Table:
    """How much longer a burst takes among a number of others with this mean and variance.

    It is the mean over the two numbers of Gauss's rule, for a distribution that is skewed as a Poisson one is.
    """
    variances = np.maximum(variances, _TINY)
    shift = variances / (rivals + _TINY) / 2  # of the two numbers' midpoint, above the mean
    spread = np.sqrt(variances + shift**2)
    threads = 1 + rivals + shift + spread * _EITHER_WAY
    outputs = np.interp(threads, np.arange(len(pools.cpu_outputs)), pools.cpu_outputs)
    fewer, more = threads / np.minimum(outputs, room)
    return np.asarray(fewer + (more - fewer) * (1 - shift / spread) / 2)


def within_capacity(found: Population, times_s: Column, demands: Table) -> Column:
    """The times, made just long enough for no pool to be asked more than it can do. Arrivals yield nothing."""
    yields = found.arrivals_per_s == 0
    for _ in range(100):
        per_s = found.per_s(times_s)
        used = per_s @ demands
        pool = used.argmax()
        excess = used[pool] - 1
        # Newton's method, on a wait that is in proportion to each unit's work in that pool.
        slope = (yields * (per_s * demands[:, pool]) ** 2 / found.sessions).sum()
        if excess < 1e-6 or not slope:
            break
        times_s = times_s + yields * demands[:, pool] * excess / slope
    return times_s
