"""The least work that a statement must do, from its compiled program and the data sheets. Nothing is simulated.

Whatever is left out here only makes a real run slower: queueing, seeks between streams, paging, locks and start-up.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pqsim.model.hardware.cpu import output
from pqsim.model.hardware.disk import ROTATION_POWER
from pqsim.model.hardware.machine import read_cache_hit_share
from pqsim.oracle.program import Allocation, Hold, Io, Phase, Placement, Program, Stage
from pqsim.oracle.site import Cursor, Site
from pqsim.oracle.storage.layout import Datafile, Segment
from pqsim.spec.hardware import Disk, Metered

_LARGE_CACHE_BYTES = 2**30  # a write cache of this size could take much of what a statement writes


class Resource(NamedTuple):
    kind: str
    """As a device's."""
    name: str
    """In words, such as "data disks"."""
    which: object = None
    """Which one, if there are several of that name."""


CPUS = Resource("cpu", "CPUs")
PROCESS = Resource("process", "busiest process")
Busy = dict[Resource, float]
"""For how many seconds each resource is needed."""


@dataclass(frozen=True)
class Demand:
    """The service demands of one execution."""

    busy_s: Busy
    elapsed_s: float
    """With the machine to itself."""
    limit: str
    """The resource that takes most of that time."""


def added(parts: Iterable[tuple[float, Busy]]) -> Busy:
    """The sum of several demands, each multiplied by its count."""
    total: Busy = defaultdict(float)
    for count, busy_s in parts:
        for resource, time_s in busy_s.items():
            total[resource] += count * time_s
    return total


def least(demands: list[Demand]) -> Demand:
    """The least of several demands, resource by resource."""
    quickest = min(demands, key=lambda demand: demand.elapsed_s)
    busy_s = {resource: min(each.busy_s.get(resource, 0) for each in demands) for resource in quickest.busy_s}
    return Demand(busy_s, quickest.elapsed_s, quickest.limit)


def demand(site: Site, cursor: Cursor) -> Demand:
    """A downgrade can mean less work, as when fewer servers get a broadcast, so lower DOPs are allowed for."""
    programs = [cursor.alone]
    coordinator, servers = cursor.alone.placement
    if _may_be_downgraded(site, cursor):
        while servers := servers[: len(servers) // 2]:
            programs.append(cursor.program(Placement(coordinator, servers if len(servers) > 1 else ())))
    return least([_of_program(site, program) for program in programs])


def _may_be_downgraded(site: Site, cursor: Cursor) -> bool:
    wanted = 0
    for name, job in site.jobs.items():
        servers = max((c.request.dop * c.sets for c in site.cursors[name].values()), default=0)
        if servers and (job.arrivals_per_s or job.hold_cursor_s):
            return True
        wanted += servers * job.sessions
    return bool(cursor.settings.adaptive or cursor.job.consumer_group or wanted > cursor.settings.max_servers)


def _of_program(site: Site, program: Program) -> Demand:
    """Phases run one after another, and each lasts at least as long as its busiest resource is needed."""
    phases = [_PhaseWork(site, phase).busy_s for phase in program.phases]
    paces = added((1, {max(busy_s, key=busy_s.__getitem__): max(busy_s.values())}) for busy_s in phases)
    busy_s = added((1, each) for each in phases)
    del busy_s[PROCESS]  # executions do not share it
    return Demand(busy_s, sum(paces.values()), max(paces, key=paces.__getitem__).name)


class _PhaseWork:
    def __init__(self, site: Site, phase: Phase) -> None:
        self._site = site
        self._hardware = site.scenario.hardware
        self._cache_bytes = site.settings.cache_bytes * self._hardware.nodes
        self.busy_s: Busy = defaultdict(float)
        for stage in phase.stages:
            self._add_stage(stage, phase.in_turn and stage is phase.stages[0])
        for producer, consumer in pairwise(phase.stages):
            self._add_traffic(producer, consumer)

    def _add_stage(self, stage: Stage, in_turn: bool) -> None:
        cpu = self._hardware.cpu
        scan = stage.scan
        own_s = (np.array(stage.cycles) + (scan.cycles if scan else 0)) / cpu.cycles_per_s
        self.busy_s[CPUS] += float(own_s.sum()) / output(cpu, cpu.cores * cpu.threads_per_core) / self._hardware.nodes
        if scan and (scan.through_cache == "no" or scan.segment.size_bytes > self._cache_bytes):
            io = Io(scan.segment, False, scan.read_bytes, "", order="sequential")
            self._add_io(io, scan.segment.size_bytes / scan.read_bytes, scan.returned_share)
        for request, counts, _ in stage.demands:
            # The database writer may finish after the statement has.
            if isinstance(request, Io) and not request.by_writer:
                missed = max(0, 1 - self._cache_bytes / request.cached.size_bytes) if request.cached else 1
                self._add_io(request, missed * float(counts.sum()))
                if request.order == "random" and not (request.asynchronous or request.write):
                    disk = self._disk(request.target)
                    wait_s = _service_s(disk, request) if disk.is_spinning else disk.latency_s
                    wait_s *= self._share_from_disk(request)
                    own_s = own_s + missed * counts / request.batch * wait_s
            elif isinstance(request, Hold) and request.lock == "other":
                own_s = own_s + counts * request.hold_s
        # Scanners take granules as they come free, which at best evens them out.
        longest_s = own_s.sum() if in_turn else own_s.mean() if scan else own_s.max()
        self.busy_s[PROCESS] = max(self.busy_s[PROCESS], float(longest_s))

    def _add_io(self, io: Io, requests: float, returned_share: float = 1) -> None:
        hardware = self._hardware
        layout = self._site.layout
        group = layout.group(io.target.tablespace)
        disk = self._disk(io.target)
        controller = hardware.storage[group].controller
        disks = f"{group} disks"
        controllers = f"{group} controllers"
        # A request that is split over disks is no less work.
        service_s = requests * _service_s(disk, io) * self._share_from_disk(io)
        for file, share in self._files(io.target):
            for column in file.columns:
                for drive in column if io.write else column[:1]:
                    part = share / len(file.columns)
                    self.busy_s[Resource("disk", disks, drive)] += part * service_s
                    if controller:
                        carry_s = requests * io.request_bytes / _peak(controller, controller.bandwidth_bytes_per_s)
                        which = layout.drives[drive].controller
                        self.busy_s[Resource("controller", controllers, which)] += part * carry_s
        if adapter := hardware.adapter:
            carry_s = requests * io.request_bytes * returned_share / _peak(adapter, adapter.bandwidth_bytes_per_s)
            self.busy_s[Resource("adapter", "adapters")] += carry_s / hardware.nodes

    def _add_traffic(self, producer: Stage, consumer: Stage) -> None:
        """Each producer sends to every consumer, so only the share of the consumers on its own node stays there."""
        nodes = self._hardware.nodes
        if nodes > 1 and producer.sent_bytes is not None and (received_bytes := consumer.input_bytes.sum()):
            local = np.bincount(consumer.nodes, consumer.input_bytes, nodes)[list(producer.nodes)] / received_bytes
            remote_bytes = float((producer.sent_bytes * (1 - local)).sum())
            bytes_per_s = nodes * self._hardware.interconnect.bandwidth_bytes_per_s
            self.busy_s[Resource("interconnect", "interconnect")] += remote_bytes / bytes_per_s

    def _share_from_disk(self, io: Io) -> float:
        """What a controller's caches leave for the disks. A large write cache is taken never to fill."""
        group = self._site.layout.group(io.target.tablespace)
        storage = self._hardware.storage[group]
        if storage.controller is None:
            return 1
        if io.write:
            return 1 if storage.controllers * storage.controller.write_cache_bytes < _LARGE_CACHE_BYTES else 0
        return max(0, 1 - read_cache_hit_share(self._site, group))

    def _disk(self, target: Segment | Allocation) -> Disk:
        return self._hardware.storage[self._site.layout.group(target.tablespace)].disk

    def _files(self, target: Segment | Allocation) -> list[tuple[Datafile, float]]:
        """Each datafile's share. Without striping, there is no telling where a spill will go."""
        if isinstance(target, Segment):
            return [(piece.file, piece.size_bytes / target.size_bytes) for piece in target.pieces]
        layout = self._site.layout
        files = layout.files[target.tablespace] if layout.tablespaces[target.tablespace].striping != "none" else []
        return [(file, 1 / len(files)) for file in files]


def _service_s(disk: Disk, io: Io) -> float:
    """A random request to a spinning disk takes the shortest seek and half a turn, less what reordering saves."""
    bytes_per_s = (io.write and disk.write_rate_bytes_per_s) or disk.transfer_rate_bytes_per_s
    transfer_s = io.request_bytes / _peak(disk, bytes_per_s)
    if disk.is_spinning:
        disk = disk.with_defaults()
        half_turn_s = 30 / (disk.rpm or 1) * (disk.queue_depth or 1) ** ROTATION_POWER
        access_s = disk.overhead_s + (disk.track_seek_s or 0) + half_turn_s
        return transfer_s + access_s if io.order == "random" else transfer_s
    iops = (disk.burst and disk.burst.iops) or (io.write and disk.write_iops) or disk.iops
    return max(transfer_s, 1 / iops if iops else 0)


def _peak(part: Metered, bytes_per_s: float) -> float:
    """A part that can burst is taken never to run out of credits."""
    return (part.burst and part.burst.rate_bytes_per_s) or bytes_per_s
