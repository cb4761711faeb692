"""Storage as a report shows it: for each kind of I/O, a device that gives the waits that were measured.

A report times requests but does not show the disks behind them. So a device's latency is worked out from the waits,
and its bandwidth is assumed from the most that was asked of it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pqsim.importers.awr.workload_split import Split, Transfers, Work, io_wait_factor, is_cpu_saturated
from pqsim.importers.draft import rate_text, time_text
from pqsim.spec.work_totals import MOST_IN_FLIGHT

DEVICES = {
    "reads": "scans",
    "writes": "scans",
    "lookups": "lookups",
    "temp_reads": "temp",
    "temp_writes": "temp",
    "commits": "redo",
}
"""The device for each kind of I/O."""
USUAL_UTILIZATION = 0.25  # at a device's busiest; a guess
HIGH_UTILIZATION = 0.5  # the upper end of that guess
SATURATED_UTILIZATION = 0.9

_SLOWEST_UNQUEUED_S = 0.010  # for a spinning disk to reach its data
_FEWEST_QUEUED = 16  # requests in flight, for slow ones to be a sign of a queue and not of a slow device; a guess
_LEAST_LATENCY_S = 1e-5
_UNTIMED_LATENCY_S = 1e-4  # where nobody waited for any I/O; a guess
_MOST_BYTES_IN_FLIGHT = 2**24  # for one process; a guess
_LEAST_BYTES_PER_S = 1e8  # no storage that Oracle 11 runs on is slower to scan; a guess
_LEAST_WAITING_SHARE = 0.2  # of a statement's time, allowed for transfers that overlapped its CPU work
_BISECTIONS = 12


@dataclass(frozen=True)
class _Waits:
    """For one kind of I/O."""

    in_flight: float
    wait_s: float
    """For so many together."""
    each_bytes: float


class Storage:
    """The bandwidth of each device, and the latency of each kind of I/O."""

    def __init__(
        self, splits: Sequence[Split], benchmark_bytes_per_s: float, utilization: float = USUAL_UTILIZATION
    ) -> None:
        """A benchmark's rate, unless it is 0, takes the place of the assumed bandwidths."""
        self._utilization = utilization
        self._splits = {each.interval: each for each in splits}
        self._works = [work for each in splits for work in each.works]
        self._intervals = list(self._splits)
        self.benchmark_bytes_per_s = benchmark_bytes_per_s
        self._waits = {kind: self._measured_waits(kind) for kind in DEVICES}
        self.saturated = {DEVICES[kind] for kind in DEVICES if self._is_saturated(kind)}
        self.bytes_per_s = {device: self._bandwidth(device) for device in dict.fromkeys(DEVICES.values())}
        timed_s = {kind: self._latency_s(kind) for kind in DEVICES if self._waits[kind].wait_s}
        self.latencies_s = dict.fromkeys(DEVICES, min(timed_s.values(), default=_UNTIMED_LATENCY_S)) | timed_s
        used = {"scans", *(DEVICES[kind] for work in self._works for kind in work.io)}
        self.used = [device for device in self.bytes_per_s if device in used]

    def disk(self, device: str) -> dict[str, str]:
        """As a scenario has it."""
        latencies = (time_text(self.latencies_s[kind]) for kind in DEVICES if DEVICES[kind] == device)
        keys = {"transfer_rate": rate_text(self.bytes_per_s[device])}
        return keys | dict(zip(("latency", "write_latency"), latencies, strict=False))

    def fit_in_flight(self, work: Work, executions: float, waiting_s: float) -> tuple[dict[str, float], float]:
        """The requests in flight, by kind, that give a statement its wait for I/O; and that wait.

        Bisection finds one factor for the instance's mean numbers in flight. The wait is less than was measured if
        even one request at a time is too quick.
        """
        wanted_s = min(waiting_s, self._io_wait_s(work, executions, 1) if work.io_wait_s is None else work.io_wait_s)
        low = 1 / MOST_IN_FLIGHT
        high = float(MOST_IN_FLIGHT)
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            if self._io_wait_s(work, executions, middle) > wanted_s:
                low = middle
            else:
                high = middle
        in_flight = {kind: self._in_flight(work, executions, kind, high) for kind in work.io}
        return in_flight, self._io_wait_s(work, executions, high)

    def _in_flight(self, work: Work, executions: float, kind: str, factor: float) -> float:
        """A session commits once at a time, and no process has more in flight than it needs or has buffers for."""
        usual = self._waits[kind].in_flight
        needed = max(usual, work.io[kind].requests / executions / work.dop)
        most = min(MOST_IN_FLIGHT, needed, _MOST_BYTES_IN_FLIGHT / work.io[kind].each_bytes)
        return 1 if kind == "commits" else max(1, min(most, factor * usual))

    def _io_wait_s(self, work: Work, executions: float, factor: float) -> float:
        total_s = 0.0
        for kind, transfers in work.io.items():
            in_flight = self._in_flight(work, executions, kind, factor)
            latency_s = self.latencies_s[kind]
            idle_s = (
                latency_s * _slowest_latency_ratio(in_flight)
                + in_flight * transfers.each_bytes / self.bytes_per_s[DEVICES[kind]]
            )
            # Others' requests hold up a new one in proportion to their number, by one more latency at most.
            held_up = self._others_utilization(work, kind) / _slowest_latency_ratio(in_flight)
            wait_s = min(idle_s / max(0.01, 1 - held_up), idle_s + latency_s)
            total_s += transfers.requests / in_flight * wait_s
        return total_s

    def _latency_s(self, kind: str) -> float:
        """The formula of `_io_wait_s`, solved for the latency."""
        waits = self._waits[kind]
        users = [work for work in self._works if kind in work.io]
        requests = sum(work.io[kind].requests for work in users) or 1
        utilization = sum(work.io[kind].requests * self._others_utilization(work, kind) for work in users) / requests
        transfer_s = waits.in_flight * waits.each_bytes / self.bytes_per_s[DEVICES[kind]]
        slowest = _slowest_latency_ratio(waits.in_flight)
        return max(
            _LEAST_LATENCY_S,
            (waits.wait_s * (1 - utilization / slowest) - transfer_s) / slowest,
            (waits.wait_s - transfer_s) / (slowest + 1),
        )

    def _measured_waits(self, kind: str) -> _Waits:
        """Single blocks are timed by the reads that come one at a time, if there are any."""
        transfers = sum((work.io.get(kind, Transfers()) for work in self._works), Transfers())
        group = "batched_lookups" if kind == "lookups" and not any(i.waits[kind] for i in self._intervals) else kind
        waits = sum(interval.waits[group] for interval in self._intervals)
        wait_s = sum(interval.waits_s[group] * io_wait_factor(interval) for interval in self._intervals)
        if kind == "commits":  # they come out of what the listed statements leave of DB time
            wait_s = min(wait_s, sum(work.waiting_s for work in self._works if kind in work.io) or wait_s)
        in_flight = 1 if group in ("lookups", "commits") else transfers.requests / (waits or 1)
        return _Waits(min(MOST_IN_FLIGHT, max(1, in_flight)), wait_s / (waits or 1), transfers.each_bytes)

    def _is_saturated(self, kind: str) -> bool:
        """Many requests were in flight all the time, and each took longer than any idle disk does."""
        waits = self._waits[kind]
        at_once = max(
            0 if is_cpu_saturated(each) else each.waits_s[kind] * io_wait_factor(each) / each.elapsed_s
            for each in self._intervals
        )
        return waits.wait_s > _SLOWEST_UNQUEUED_S + waits.each_bytes / _LEAST_BYTES_PER_S and at_once > _FEWEST_QUEUED

    def _bandwidth(self, device: str) -> float:
        """From the most that was asked of it: by everyone together, by one statement, or by one batch of requests."""
        busiest = max(self._others_bytes_per_s(work, device) + _own_bytes_per_s(work, device) for work in self._works)
        one_process = [
            _moved_bytes(work, device) / max(work.io_wait_s or work.waiting_s, _LEAST_WAITING_SHARE * work.db_time_s)
            for work in self._works
            if work.db_time_s
        ]
        one_batch = [
            waits.in_flight * waits.each_bytes / waits.wait_s
            for kind, waits in self._waits.items()
            if DEVICES[kind] == device and waits.wait_s
        ]
        utilization = SATURATED_UTILIZATION if device in self.saturated else self._utilization
        asked = max([busiest, *one_process, *one_batch])
        if self.benchmark_bytes_per_s:
            return max(self.benchmark_bytes_per_s, asked / SATURATED_UTILIZATION)
        return max(_LEAST_BYTES_PER_S if device == "scans" else 1, asked / utilization)

    def _others_bytes_per_s(self, work: Work, device: str) -> float:
        """The mean over its interval, of all but itself."""
        split = self._splits[work.interval]
        background = {
            "scans": (split.background_reads + split.background_writes).size_bytes,
            "redo": split.background_redo.size_bytes,
        }
        others = (each for each in split.works if each is not work)
        return (
            background.get(device, 0) + sum(_moved_bytes(each, device) for each in others)
        ) / work.interval.elapsed_s

    def _others_utilization(self, work: Work, kind: str) -> float:
        """The device's utilization by everyone else, as one of a statement's processes finds it."""
        device = DEVICES[kind]
        own_bytes_per_s = _own_bytes_per_s(work, device) * (1 if work.is_steady else 1 - 1 / work.processes)
        return (self._others_bytes_per_s(work, device) + own_bytes_per_s) / self.bytes_per_s[device]


def _slowest_latency_ratio(requests: float) -> float:
    """The expected longest of some latencies, each uniform from 0.5 to 1.5 times the mean, over that mean."""
    return 0.5 + requests / (requests + 1)


def _moved_bytes(work: Work, device: str) -> float:
    return sum(transfers.size_bytes for kind, transfers in work.io.items() if DEVICES[kind] == device)


def _own_bytes_per_s(work: Work, device: str) -> float:
    """While it runs."""
    return _moved_bytes(work, device) / work.running_s
