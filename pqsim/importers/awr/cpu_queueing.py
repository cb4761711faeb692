"""What sharing the old host's CPUs added to a statement's time. The simulation adds it again, so it is taken out."""

import math
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from pqsim.importers.awr.interval import Interval
from pqsim.importers.awr.workload_split import Work, is_cpu_saturated
from pqsim.model.hardware.cpu import output
from pqsim.spec import limits
from pqsim.spec.processor import Cpu
from pqsim.spec.workload import MOST_BACKGROUND_CPU

SESSIONS_FOR_EACH_ACTIVE = 10  # so many that calls come at nearly the measured rate, however long they take

_MOST_SHARE = 0.9
_MOST_QUEUED_SHARE = 0.5  # of its waiting; more would only mean that the DOP is wrong
_MOST_PROCESSES = 2000
_WIDEST_LOG_RATIO = 20.0
_BISECTIONS = 16


class Contention(NamedTuple):
    slowdown: float
    """How many times the CPU time its work took, for sharing cores with other threads."""
    hidden_queue_s: float
    """The time for which it queued for a CPU. Oracle counts that in the wait that came before."""


def host_cpu(interval: Interval) -> Cpu:
    cores = min(limits.CORES, interval.system.cores or interval.system.threads)
    return Cpu(cores=cores, threads_per_core=min(limits.THREADS_PER_CORE, round(interval.system.threads / cores)))


def other_programs_share(interval: Interval) -> float:
    """Of the hosts' CPUs, that went on anything but this database."""
    threads = interval.system.threads * len(interval.instances)
    own = (interval.cpu_s + interval.background_cpu_s) / (threads * interval.elapsed_s)
    return min(_MOST_SHARE, max(0, interval.host_busy - own))


def background_share(interval: Interval) -> float:
    """Of what the hosts' CPUs can do, that went on the background processes."""
    cpu = host_cpu(interval)
    threads = cpu.cores * cpu.threads_per_core
    capacity = len(interval.instances) * (threads if is_cpu_saturated(interval) else output(cpu, threads))
    return min(_MOST_SHARE, interval.background_cpu_s / interval.elapsed_s / capacity)


def contention(work: Work) -> Contention:
    """The machine-repairman model of one host, with the ratio of work to waiting that gives the measured CPU time.

    A batch's processes meet the mean of the other load. Short calls are taken together with it, as many sessions.
    """
    interval = work.interval
    host = _Host(interval)
    nodes = len(interval.instances)
    all_busy = interval.cpu_s / interval.elapsed_s / nodes
    if work.is_steady:
        processes = SESSIONS_FOR_EACH_ACTIVE * (1 + max(all_busy, interval.db_time_s / interval.elapsed_s / nodes))
        busy = all_busy
        others = 0.0
    else:
        processes = work.processes / nodes
        busy = work.cpu_s / work.running_s / nodes
        others = all_busy - work.cpu_s / interval.elapsed_s / nodes
    states = [host.state(ready, others) for ready in range(1 + min(_MOST_PROCESSES, math.ceil(processes)))]
    low = -_WIDEST_LOG_RATIO
    high = _WIDEST_LOG_RATIO
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        mean = _mean_state(states, middle)
        if mean.on_cpu < busy:
            low = middle
        else:
            high = middle
    queue_s = work.cpu_s * max(0, mean.ready / mean.on_cpu - 1)
    # On a full host the queue is the time that the report does not account for, which is already left out.
    hidden_s = 0 if is_cpu_saturated(interval) else min(queue_s, _MOST_QUEUED_SHARE * work.waiting_s)
    return Contention(mean.on_cpu / mean.speed, hidden_s)


class _State(NamedTuple):
    """Of a statement's processes on one host."""

    ready: float
    on_cpu: float
    speed: float
    """The work that they do together, in idle cores."""


class _Host:
    def __init__(self, interval: Interval) -> None:
        self._cpu = host_cpu(interval)
        self._threads = self._cpu.cores * self._cpu.threads_per_core
        taken = other_programs_share(interval) + background_share(interval)
        self._most_speed = (1 - min(MOST_BACKGROUND_CPU, taken)) * output(self._cpu, self._threads)

    def state(self, ready: int, others: float) -> _State:
        running = min(self._threads, max(1, ready + round(others)))
        speed = min(output(self._cpu, running), self._most_speed) * ready / max(1, ready + round(others))
        return _State(ready, speed * running / output(self._cpu, running), speed)


def _mean_state(states: list[_State], log_ratio: float) -> _State:
    """Of a birth-death process. `log_ratio` is the logarithm of a process's work over its waiting."""
    steps = (log_ratio + math.log((len(states) - state.ready) / state.speed) for state in states[1:])
    log_weights = list(accumulate(steps, initial=0.0))
    largest = max(log_weights)
    weights = [math.exp(each - largest) for each in log_weights]
    return _State(*(fmean(column, weights) for column in zip(*states, strict=True)))
