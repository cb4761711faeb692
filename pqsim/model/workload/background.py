"""Load that is known only by its totals."""

from collections import defaultdict
from heapq import heappop, heappush
from statistics import fmean

import simpy

from pqsim.model.execution.database import Database
from pqsim.model.execution.process import Steps
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.site import Site
from pqsim.oracle.storage.outage import nodes_for

_MOST_QUEUED_PER_DISK = 32  # of an overload; further reads are dropped, or it would bring everyone else to a halt
_TRIED_PER_DISK = 50  # to find what a read costs


class BackgroundLoad:
    """A share of each CPU, and Poisson reads at random places. Nothing waits for them."""

    def __init__(self, database: Database, name: str) -> None:
        site = database.site
        spec = site.jobs[name].background
        assert spec
        self._database = database
        self._spec = spec
        self._rng = database.rng(f"{name} background")
        self.nodes = nodes_for(site.scenario, site.jobs[name])
        self.segment = site.dictionary.contents(spec.tablespace)
        self._pieces = database.files.pieces(self.segment, self.nodes[0], False)
        multiblock_bytes_per_s = spec.throughput_bytes_per_s or 0
        self.reads_per_s = spec.iops + multiblock_bytes_per_s / site.settings.read_bytes
        self.bytes_per_s = spec.iops * site.settings.block_bytes + multiblock_bytes_per_s
        disk = site.scenario.hardware.storage[site.layout.group(self.segment.tablespace)].disk
        self.most_at_once = _MOST_QUEUED_PER_DISK * self.segment.disks + self.reads_per_s * disk.latency_s
        self.reads = self.read_bytes = self.response_s = 0.0

    def take_cpu(self, sign: int) -> None:
        """Takes its share, or gives it back."""
        for node in self.nodes:
            self._database.machine.nodes[node].cpu.add_background(sign * self._spec.cpu)

    def run(self, stop: simpy.Event, is_overload: bool) -> Steps:
        env = self._database.env
        ends_s: list[float] = []
        while self.reads_per_s:
            yield env.timeout(self._rng.expovariate(self.reads_per_s))
            if stop.triggered:
                return
            while ends_s and ends_s[0] <= env.now:
                heappop(ends_s)
            if len(ends_s) < self.most_at_once or not is_overload:
                heappush(ends_s, self.read())

    def read(self) -> float:
        """Issues one read, and returns when it ends."""
        database = self._database
        settings = database.site.settings
        is_single = self._rng.random() * self.reads_per_s < self._spec.iops
        size_bytes = settings.block_bytes if is_single else settings.read_bytes
        piece, offset_bytes = self._pieces.at(self._rng.random())
        node = self._rng.choice(self.nodes) if piece.file.node is None else piece.file.node
        stream = Stream(database.machine.path(piece.file, node, False), offset_bytes // size_bytes * size_bytes, None)
        stream.arm_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
        end_s = stream.transfer(database.env.now, False, size_bytes)
        self.reads += 1
        self.read_bytes += size_bytes
        self.response_s += end_s - database.env.now
        return end_s


def is_overload(site: Site, name: str) -> bool:
    """Whether a job's reads alone would fill some kind of device, by trying a few on an idle machine."""
    database = Database(site, "overload")
    load = BackgroundLoad(database, name)
    if not load.reads_per_s:
        return False
    for _ in range(_TRIED_PER_DISK * load.segment.disks):
        load.read()
    busy_s = defaultdict(list)
    for device in database.machine.devices:
        if device.requests:
            busy_s[device.cause].append(device.busy_s)
    return max(map(fmean, busy_s.values())) * load.reads_per_s >= load.reads
