"""The least that a request costs each device, measured on the engine's own machine as fio would measure a real one.

Requests go through the same disks, caches, controllers and adapters as a simulation's. They meet the best conditions
that any workload could give them: no part has failed, burst credits never run out, queues are deep enough for all the
reordering that a drive can do, and every seek is the shortest.
"""

import math
from collections.abc import Iterator
from copy import copy
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pqsim.model.approximation.probes.counters import buckets
from pqsim.model.execution.database import Database
from pqsim.model.hardware.device import Device
from pqsim.model.hardware.disk import SequentialRun
from pqsim.model.hardware.stream import Path, Stream
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Datafile
from pqsim.oracle.storage.outage import Outage
from pqsim.spec.failures import Failures

_BATCHES = 8
_BATCH_REQUESTS = 32
_PAUSE_S = 60.0  # after which devices have done all that they had, such as cached writes
_STANDARD_ERRORS = 3  # taken off each mean, so that chance does not make it too high


class Request(NamedTuple):
    tablespace: str
    write: bool
    size_bytes: float
    is_random: bool
    returned_share: float = 1
    """Of its bytes, that travel on from the controller."""


class DeviceCosts:
    def __init__(self, site: Site) -> None:
        sound = copy(site)
        sound.outage = Outage(site.scenario.model_copy(update={"failures": Failures()}), site.layout)
        database = Database(sound, "device costs")
        for _, _, bucket in buckets(database):
            bucket.credits = bucket.most = math.inf if bucket.most else 0.0
        self.machine = database.machine
        self._layout = site.layout
        self._idle_from_s = 0.0
        self.busy_s = cache(self._busy_s)
        self.response_s = cache(self._response_s)

    def path(self, file: Datafile, write: bool) -> Path:
        """From a node that needs no interconnect to reach the file."""
        return self.machine.path(file, file.node or 0, write)

    def sending_s(self, size_bytes: float) -> float:
        """How long so many bytes keep a node's link to the others busy."""
        link = self.machine.nodes[0].outbound
        before_s = link.busy_s
        link.carry(0.0, size_bytes)
        return link.busy_s - before_s

    def _busy_s(self, request: Request) -> dict[str, float]:
        """How long one request keeps devices of each kind busy, in all, when many come at once."""
        stream = self._stream(request)
        disks = {disk for column in stream.path.columns for disk in column}
        controllers = {disk.controller for disk in disks if disk.controller}
        devices: list[Device] = [*disks, *controllers, *stream.path.channels]
        kinds: dict[str, list[Device]] = {}
        for device in devices:
            kinds.setdefault(device.cause.kind, []).append(device)
        now_s = self._idle_from_s + _PAUSE_S

        def totals_s() -> Iterator[float]:
            # Requests in order need no positioning, if nothing comes between them.
            for alike in kinds.values():
                yield math.fsum(each.busy_s - (0 if request.is_random else each.seek_s) for each in alike)

        self._issue(stream, request, now_s, _BATCHES * _BATCH_REQUESTS)  # fills the queues
        readings_s = [list(totals_s())]
        for _ in range(_BATCHES):
            self._issue(stream, request, now_s, _BATCH_REQUESTS)
            readings_s.append(list(totals_s()))
        means_s = np.diff(readings_s, axis=0) / _BATCH_REQUESTS
        return {kind: _lower_limit(each) for kind, each in zip(kinds, means_s.T, strict=True)}

    def _response_s(self, request: Request) -> float:
        """How long one request takes on an idle machine."""
        stream = self._stream(request)
        times_s = []
        for _ in range(_BATCHES * _BATCH_REQUESTS):
            start_s = self._idle_from_s + _PAUSE_S
            self._issue(stream, request, start_s, 1)
            times_s.append(self._idle_from_s - start_s)
        return _lower_limit(times_s)

    def _stream(self, request: Request) -> Stream:
        """A tablespace's files are alike, so the first stands for them all."""
        path = self.path(self._layout.files[request.tablespace][0], request.write)
        stream = Stream(path, 0.0, None if request.is_random else SequentialRun())
        stream.returned_share = float(request.returned_share)
        return stream

    def _issue(self, stream: Stream, request: Request, now_s: float, count: int) -> None:
        for _ in range(count):
            stream.offset_bytes = 0.0  # so that all queue for the same disks
            end_s = stream.transfer(now_s, request.write, float(request.size_bytes))
            self._idle_from_s = max(self._idle_from_s, end_s)


def _lower_limit(times_s: ArrayLike) -> float:
    """A one-sided confidence limit on their mean."""
    samples_s = np.array(times_s)
    error_s = samples_s.std(ddof=1) / math.sqrt(len(samples_s))
    return max(0.0, float(samples_s.mean() - _STANDARD_ERRORS * error_s))
