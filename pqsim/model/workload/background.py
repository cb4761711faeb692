"""Load that is known only by its totals."""

from collections import defaultdict
from heapq import heappop, heappush
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

import simpy

from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Segment
from pqsim.oracle.storage.outage import nodes_for
from pqsim.spec.workload import Background

_MOST_QUEUED_PER_DISK = 32  # of an overload; further requests are dropped, or it would bring everyone else to a halt
_TRIED_PER_DISK = 50  # to find what a request costs


class RequestKind(NamedTuple):
    per_s: float
    size_bytes: float
    segment: Segment
    write: bool = False
    is_redo: bool = False


class BackgroundLoad:
    """A share of each CPU, and Poisson requests at random places. Nothing waits for them."""

    def __init__(self, database: Database, name: str) -> None:
        site = database.site
        spec = site.jobs[name].background
        assert spec
        self._database = database
        self.spec = spec
        self._rng = database.rng(f"{name} background")
        self.nodes = nodes_for(site.scenario, site.jobs[name])
        data = site.dictionary.contents(spec.tablespace)
        self.kinds = [kind for kind in _kinds(site, spec, data) if kind.per_s]
        self._cumulative_per_s = list(accumulate(kind.per_s for kind in self.kinds))
        self.segments = tuple(dict.fromkeys([data, *(kind.segment for kind in self.kinds)]))
        self.requests_per_s = sum(kind.per_s for kind in self.kinds)
        self.bytes_per_s = sum(kind.per_s * kind.size_bytes for kind in self.kinds)
        self.disks = sum(segment.disks for segment in self.segments)
        disk = site.scenario.hardware.storage[site.layout.group(data.tablespace)].disk
        self.most_at_once = _MOST_QUEUED_PER_DISK * self.disks + self.requests_per_s * disk.latency_s
        self.issued: defaultdict[RequestKind, float] = defaultdict(float)
        self.response_s = 0.0  # of all its requests together

    @property
    def requests(self) -> float:
        return sum(self.issued.values())

    @property
    def moved_bytes(self) -> float:
        return sum(count * kind.size_bytes for kind, count in self.issued.items())

    def take_cpu(self, sign: int) -> None:
        """Takes its share, or gives it back."""
        for node in self.nodes:
            self._database.machine.nodes[node].cpu.add_background(sign * self.spec.cpu)

    def run(self, stop: simpy.Event, is_overload: bool) -> Steps:
        env = self._database.env
        ends_s: list[float] = []
        while self.requests_per_s:
            yield env.timeout(self._rng.expovariate(self.requests_per_s))
            if stop.triggered:
                return
            while ends_s and ends_s[0] <= env.now:
                heappop(ends_s)
            if len(ends_s) < self.most_at_once or not is_overload:
                heappush(ends_s, self.issue())

    def issue(self) -> float:
        """Issues one request, and returns when it ends."""
        database = self._database
        [kind] = self._rng.choices(self.kinds, cum_weights=self._cumulative_per_s)
        piece, offset_bytes = database.files.pieces(kind.segment, self.nodes[0], False).at(self._rng.random())
        node = self._rng.choice(self.nodes) if piece.file.node is None else piece.file.node
        path = database.machine.path(piece.file, node, kind.write)
        stream = Stream(path, offset_bytes // kind.size_bytes * kind.size_bytes, None)
        stream.arm_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
        end_s = stream.transfer(database.env.now, kind.write, kind.size_bytes)
        self.issued[kind] += 1
        self.response_s += end_s - database.env.now
        return end_s


def _kinds(site: Site, spec: Background, data: Segment) -> list[RequestKind]:
    block_bytes = site.settings.block_bytes
    read_bytes = spec.read_size_bytes or site.settings.read_bytes
    redo_bytes = spec.redo_write_size_bytes or site.settings.read_bytes
    return [
        RequestKind(spec.iops, block_bytes, data),
        RequestKind((spec.throughput_bytes_per_s or 0) / read_bytes, read_bytes, data),
        RequestKind(spec.writes, spec.write_size_bytes or block_bytes, data, write=True),
        RequestKind((spec.redo_bytes_per_s or 0) / redo_bytes, redo_bytes, site.dictionary.redo, True, is_redo=True),
    ]


def is_overload(site: Site, name: str) -> bool:
    """Whether a job's requests alone would fill some kind of device, by trying a few on an idle machine."""
    database = Database(site, "overload")
    load = BackgroundLoad(database, name)
    if not load.requests_per_s:
        return False
    for _ in range(_TRIED_PER_DISK * load.disks):
        load.issue()
    busy_s = defaultdict(list)
    for device in database.machine.devices:
        if device.requests:
            busy_s[device.cause].append(device.busy_s)
    return max(map(fmean, busy_s.values())) * load.requests_per_s >= load.requests
