"""The service demands of a statement: its requests and cycles, times what the engine's devices take for each.

The counts come from its compiled program, and the times from `device_costs`. Whatever is left out only makes a real run
slower: queueing, seeks between streams, paging, locks and start-up.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pqsim.model.hardware.device import Device
from pqsim.oracle.program import Allocation, Hold, Io, Phase, Placement, Program, Stage
from pqsim.oracle.site import Cursor, Site
from pqsim.oracle.storage.layout import Datafile, Segment
from pqsim.studies.capacity.device_costs import DeviceCosts, Request


class Resource(NamedTuple):
    kind: str
    """As a device's."""
    name: str
    """In words, such as "data disks"."""
    which: str = ""
    """The device's name; empty for all of that kind together."""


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


def least_demands(site: Site) -> dict[str, Demand]:
    """For each job that runs statements. Whichever of a mix is drawn, it is no lighter than this."""
    costs = DeviceCosts(site)
    return {
        job: _least([_of_cursor(site, costs, cursor) for cursor in cursors.values()])
        for job, cursors in site.cursors.items()
        if cursors
    }


def _least(demands: list[Demand]) -> Demand:
    """The least of several demands, resource by resource."""
    quickest = min(demands, key=lambda demand: demand.elapsed_s)
    busy_s = {resource: min(each.busy_s.get(resource, 0) for each in demands) for resource in quickest.busy_s}
    return Demand(busy_s, quickest.elapsed_s, quickest.limit)


def _of_cursor(site: Site, costs: DeviceCosts, cursor: Cursor) -> Demand:
    """A downgrade can mean less work, as when fewer servers get a broadcast, so lower DOPs are allowed for."""
    programs = [cursor.alone]
    coordinator, servers = cursor.alone.placement
    if _may_be_downgraded(site, cursor):
        while servers := servers[: len(servers) // 2]:
            programs.append(cursor.program(Placement(coordinator, servers if len(servers) > 1 else ())))
    return _least([_of_program(site, costs, program) for program in programs])


def _may_be_downgraded(site: Site, cursor: Cursor) -> bool:
    wanted = 0
    for name, job in site.jobs.items():
        servers = max((c.request.dop * c.sets for c in site.cursors[name].values()), default=0)
        if servers and (job.arrivals_per_s or job.hold_cursor_s):
            return True
        wanted += servers * job.sessions
    return bool(cursor.settings.adaptive or cursor.job.consumer_group or wanted > cursor.settings.max_servers)


def _of_program(site: Site, costs: DeviceCosts, program: Program) -> Demand:
    """Phases run one after another, and each lasts at least as long as its busiest resource is needed."""
    phases = [_PhaseDemands(site, costs, phase).busy_s for phase in program.phases]
    paces = added((1, {max(busy_s, key=busy_s.__getitem__): max(busy_s.values())}) for busy_s in phases)
    busy_s = added((1, each) for each in phases)
    del busy_s[PROCESS]  # executions do not share it
    return Demand(busy_s, sum(paces.values()), max(paces, key=paces.__getitem__).name)


class _PhaseDemands:
    def __init__(self, site: Site, costs: DeviceCosts, phase: Phase) -> None:
        self._site = site
        self._costs = costs
        self._nodes = costs.machine.nodes
        self._cache_bytes = site.settings.cache_bytes * len(self._nodes)
        self.busy_s: Busy = defaultdict(float)
        for stage in phase.stages:
            self._add_stage(stage, phase.in_turn and stage is phase.stages[0])
        for producer, consumer in pairwise(phase.stages):
            self._add_traffic(producer, consumer)

    def _add_stage(self, stage: Stage, in_turn: bool) -> None:
        scan = stage.scan
        own_s = (np.array(stage.cycles) + (scan.cycles if scan else 0)) / self._site.scenario.hardware.cpu.cycles_per_s
        self._share_among_nodes(self._nodes[0].cpu, float(own_s.sum()))
        if scan and (scan.through_cache == "no" or scan.segment.size_bytes > self._cache_bytes):
            read = Request(scan.segment.tablespace, False, scan.read_bytes, False, scan.returned_share)
            self._add_requests(scan.segment, read, scan.segment.size_bytes / scan.read_bytes)
        for work, counts, _ in stage.demands:
            # The database writer may finish after the statement has.
            if isinstance(work, Io) and not work.by_writer:
                missed = max(0, 1 - self._cache_bytes / work.cached.size_bytes) if work.cached else 1
                own_s = own_s + missed * counts / work.batch * self._add_io(work, missed * float(counts.sum()))
            elif isinstance(work, Hold) and work.lock == "other":
                own_s = own_s + counts * work.hold_s
        # Scanners take granules as they come free, which at best evens them out.
        longest_s = own_s.sum() if in_turn else own_s.mean() if scan else own_s.max()
        self.busy_s[PROCESS] = max(self.busy_s[PROCESS], float(longest_s))

    def _add_io(self, io: Io, count: float) -> float:
        """Returns how long a process surely waits for each batch."""
        # Group commit can join writes of redo into ones as large as a scan's reads.
        size_bytes = max(io.request_bytes, self._site.settings.read_bytes) if io.order == "log" else io.request_bytes
        request = Request(io.target.tablespace, io.write, size_bytes, io.order == "random")
        self._add_requests(io.target, request, count * io.request_bytes / size_bytes)
        return self._costs.response_s(request) if request.is_random and not (io.asynchronous or io.write) else 0

    def _add_requests(self, target: Segment | Allocation, request: Request, count: float) -> None:
        each_s = self._costs.busy_s(request)
        for file, share in self._files(target):
            columns = self._costs.path(file, request.write).columns
            disks = [disk for column in columns for disk in (column if request.write else column[:1])]
            for device in (device for disk in disks for device in (disk, disk.controller) if device):
                resource = Resource(*device.cause, device.name)
                self.busy_s[resource] += count * share / len(disks) * each_s[resource.kind]
        if adapter := self._nodes[0].adapter:
            self._share_among_nodes(adapter, count * each_s[adapter.cause.kind])

    def _add_traffic(self, producer: Stage, consumer: Stage) -> None:
        """Each producer sends to every consumer, so only the share of the consumers on its own node stays there."""
        nodes = len(self._nodes)
        if nodes > 1 and producer.sent_bytes is not None and (received_bytes := consumer.input_bytes.sum()):
            local = np.bincount(consumer.nodes, consumer.input_bytes, nodes)[list(producer.nodes)] / received_bytes
            remote_bytes = float((producer.sent_bytes * (1 - local)).sum())
            self._share_among_nodes(self._nodes[0].outbound, self._costs.sending_s(remote_bytes))

    def _share_among_nodes(self, device: Device, work_s: float) -> None:
        """Adds work for a device that every node has one of. At best they share it evenly."""
        self.busy_s[Resource(*device.cause)] += work_s / device.capacity / len(self._nodes)

    def _files(self, target: Segment | Allocation) -> list[tuple[Datafile, float]]:
        """Each datafile's share. Without striping, there is no telling where a spill will go."""
        if isinstance(target, Segment):
            return [(piece.file, piece.size_bytes / target.size_bytes) for piece in target.pieces]
        layout = self._site.layout
        files = layout.files[target.tablespace] if layout.tablespaces[target.tablespace].striping != "none" else []
        return [(file, 1 / len(files)) for file in files]
