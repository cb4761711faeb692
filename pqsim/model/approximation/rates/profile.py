"""What one unit of a load asks of each pool of devices, from probes of it alone."""

from dataclasses import dataclass

import numpy as np

from pqsim.model.approximation.loads import Load, PhaseLoad
from pqsim.model.approximation.probes.counters import Pools, Row, Table
from pqsim.model.approximation.probes.measurement import Measurement, pooled
from pqsim.model.approximation.probes.probe import Probed
from pqsim.model.execution.writer import WRITER
from pqsim.model.workload.times import Column
from pqsim.oracle.program import Io

_PATH_KINDS = "disk", "controller", "adapter", "storage_cpu"
_IO_KINDS = *_PATH_KINDS, "log_writer"


@dataclass(frozen=True, eq=False)
class Profile:
    probes: list[Probed]
    measurement: Measurement
    counters: Table
    asked_bytes: Column  # read and written, that those counters answer to
    critical: Column  # the share of its time for which each pool sets its pace
    hidden: Column  # by cause: the share of its time that would be left if that alone set the pace
    processes: Column  # on each node
    writer_s: Column  # on each node: its time held up by the database writers, who then do nothing else
    io_utilization: float  # of the busiest pool that carries its bytes


def profile(probes: list[Probed], pools: Pools) -> Profile:
    ((load, _),) = probes[0].mix.members
    measurements = [probed.measurements[load] for probed in probes]
    measurement = pooled(measurements)
    each = [_per_unit(probed, probed.measurements[load], pools) for probed in probes]
    counters = np.mean([table for table, _ in each], axis=0)
    busiest_s = (counters[Row.BUSY] / pools.capacities)[np.isin(pools.kinds, _IO_KINDS)].max()
    processes = _processes(load, int(pools.is_cpu.sum()))
    causes_s = measurement.time.causes_s
    return Profile(
        probes,
        measurement,
        counters,
        np.mean([asked_bytes for _, asked_bytes in each], axis=0),
        _critical(load, measurement, counters, pools),
        _hidden(load, measurement, counters, pools),
        processes,
        (processes > 0) * measurement.time_s * causes_s.get(WRITER, 0) / (sum(causes_s.values()) or 1),
        min(1, float(busiest_s) / (measurement.time_s or 1)),
    )


def _per_unit(probed: Probed, measurement: Measurement, pools: Pools) -> tuple[Table, Column]:
    """The counters, and the bytes read and written.

    A unit's bytes and CPU time are known, so the counters are scaled to them and only their make-up is measured.
    """
    io_scale = scale = measurement.time_s / (probed.elapsed_s or 1)
    counters = probed.counters * scale
    read_bytes, written_bytes, dirty_bytes = np.maximum(0, probed.asked_bytes).tolist()
    if measurement.io_bytes and probed.asked_bytes.max() > 0:
        io_scale = measurement.io_bytes / (read_bytes + written_bytes + dirty_bytes)
        is_io = np.isin(pools.kinds, _IO_KINDS)
        counters[:, is_io] = probed.counters[:, is_io] * io_scale
    if not measurement.dirty_blocks:  # or else the writers' backlog answers for them
        written_bytes += dirty_bytes
    if cpu_s := counters[[Row.BUSY, Row.LATENCY]][:, pools.is_cpu].sum():
        counters[:, pools.is_cpu] *= measurement.time.cpu_s / cpu_s
    return counters, io_scale * np.array([read_bytes, written_bytes])


def _critical(load: Load, measurement: Measurement, counters: Table, pools: Pools) -> Column:
    present_s = counters[[Row.BUSY, Row.LATENCY, Row.WAIT]].sum(axis=0)
    causes_s = measurement.time.causes_s
    if not causes_s:  # it has no process, only requests
        return np.asarray(present_s / max(present_s.sum(), measurement.time_s) if present_s.any() else present_s)
    critical = np.zeros(len(present_s))
    for cause, time_s in causes_s.items():
        if cause in pools.causes:
            where = pools.by_cause[:, pools.causes.index(cause)]
        else:
            where = pools.kinds == {"coordinator": "cpu", "startup": "cpu", "memory": "disk", "writer": "disk"}.get(
                cause.kind
            )
        critical += time_s * where * present_s / (where @ present_s or 1)
    # A phase's links mostly carry its rows, for which a read does not wait.
    path = _PATH_KINDS if isinstance(load, PhaseLoad) else (*_PATH_KINDS, "interconnect")
    return _along_the_path(path, critical, present_s, pools) / (sum(causes_s.values()) or 1)


def _along_the_path(path: tuple[str, ...], critical: Column, present_s: Column, pools: Pools) -> Column:
    """A wait for I/O is blamed on one device, but a queue at any other that it passes through would lengthen it too."""
    on_path = np.isin(pools.kinds, path)
    found = critical * ~on_path
    for kind in path:
        is_kind = pools.kinds == kind
        weights = is_kind * (critical if critical @ is_kind else present_s)
        share = present_s @ is_kind / (present_s @ on_path or 1)
        found += share * (critical @ on_path) * weights / (weights.sum() or 1)
    return found


def _hidden(load: Load, measurement: Measurement, counters: Table, pools: Pools) -> Column:
    """Asynchronous I/O hides behind CPU work, and the reverse, until it takes the longer of the two."""
    by_cause = counters @ pools.by_cause
    on_cpu_s = by_cause[Row.BUSY] + by_cause[Row.LATENCY]
    response_s = (on_cpu_s + by_cause[Row.WAIT]) / np.maximum(by_cause[Row.REQUESTS], 1e-30)
    kinds = np.array([cause.kind for cause in pools.causes])
    hidden_s = np.zeros(len(kinds))
    for number, kind in enumerate(kinds):
        if kind == "cpu" and on_cpu_s[number]:
            hidden_s[number] = measurement.time.leading_cpu_s * (1 + by_cause[Row.WAIT, number] / on_cpu_s[number])
        elif kind in _IO_KINDS and isinstance(load, PhaseLoad):
            share = by_cause[Row.REQUESTS, number] / (by_cause[Row.REQUESTS, kinds == kind].sum() or 1)
            hidden_s[number] = _batches_in_a_row(load) * share * response_s[number]
    return np.minimum(1, hidden_s / (measurement.time_s or 1))


def _processes(load: Load, nodes: int) -> Column:
    """A phase's servers stay on their nodes. Of other loads, any node may have any number."""
    if not isinstance(load, PhaseLoad):
        return np.full(nodes, np.inf)
    homes = [node for stage in load.work.phase.stages for node in stage.nodes]
    return np.bincount(homes, minlength=nodes).astype(float)


def _batches_in_a_row(load: PhaseLoad) -> float:
    """The most that any one process issues for one purpose."""
    work = load.work
    batches = [max(due.counts) / due.batch for each in work.demands for due in each if isinstance(due.request, Io)]
    if scan := work.phase.stages[0].scan:
        batches.append(
            work.scan_miss_share * scan.segment.size_bytes / (scan.read_bytes * scan.depth * len(scan.cycles))
        )
    return max(batches, default=0)
