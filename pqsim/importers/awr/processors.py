"""What sharing the old host's CPUs added to a statement's time. The simulation adds it again, so it is taken out."""

import math

from pqsim.importers.awr.record import Interval
from pqsim.importers.awr.work import Work, is_cpu_saturated
from pqsim.model.hardware.cpu import output
from pqsim.spec import limits
from pqsim.spec.processor import Cpu

_MOST_QUEUED_SHARE = 0.5  # of its waiting; more would only mean that the DOP is wrong
_BISECTIONS = 20


def host_cpu(interval: Interval) -> Cpu:
    cores = min(limits.CORES, interval.system.cores or interval.system.threads)
    return Cpu(cores=cores, threads_per_core=min(limits.THREADS_PER_CORE, round(interval.system.threads / cores)))


def other_programs_share(interval: Interval) -> float:
    """Of the hosts' CPUs, that went on anything but this database."""
    threads = interval.system.threads * len(interval.instances)
    return max(0, interval.host_busy - (interval.cpu_s + interval.background_cpu_s) / (threads * interval.elapsed_s))


def thread_slowdown(work: Work) -> float:
    """How many times the CPU time its work took, for sharing cores with other threads."""
    interval = work.interval
    cpu = host_cpu(interval)
    threads = cpu.cores * cpu.threads_per_core
    own_busy = work.cpu_s / work.running_s * (1 if work.is_steady else 1 - 1 / work.processes)
    others_busy = (own_busy + (interval.cpu_s - work.cpu_s) / interval.elapsed_s) / len(interval.instances)
    running = threads if is_cpu_saturated(interval) else min(threads, 1 + round(others_busy))
    return running / output(cpu, running)


def hidden_queue_s(work: Work) -> float:
    """The time for which a batch's processes queued for a CPU, if they outnumber those that were free.

    Oracle counts it in the wait that came before. This is the machine-repairman model, at the measured use of the CPUs.
    """
    interval = work.interval
    nodes = len(interval.instances)
    others_busy = (interval.cpu_s - work.cpu_s) / interval.elapsed_s / nodes
    free = max(1, interval.system.threads * (1 - other_programs_share(interval)) - others_busy)
    processes = min(limits.CORES, round(work.processes / nodes))
    if work.is_steady or processes <= free or is_cpu_saturated(interval):
        return 0
    low = -20.0
    high = 20.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        running, queued = _mean_running_and_queued(processes, free, middle)
        if running < work.cpu_s / work.running_s / nodes:
            low = middle
        else:
            high = middle
    return min(_MOST_QUEUED_SHARE * work.waiting_s, work.cpu_s * queued / running)


def _mean_running_and_queued(processes: int, cpus: float, log_ratio: float) -> tuple[float, float]:
    """`log_ratio` is the logarithm of a process's CPU time over its waiting."""
    log_weights = [0.0]
    for ready in range(1, processes + 1):
        log_weights.append(log_weights[-1] + log_ratio + math.log((processes - ready + 1) / min(ready, cpus)))
    largest = max(log_weights)
    weights = [math.exp(each - largest) for each in log_weights]
    running = sum(weight * min(ready, cpus) for ready, weight in enumerate(weights)) / sum(weights)
    return running, sum(weight * ready for ready, weight in enumerate(weights)) / sum(weights) - running
