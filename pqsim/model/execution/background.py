"""Load that is known only by its totals."""

from collections import defaultdict
from statistics import fmean
from typing import TYPE_CHECKING

from pqsim.model.execution.places import Pieces
from pqsim.model.hardware.machine import Machine
from pqsim.model.hardware.stream import Stream
from pqsim.spec.workload import Background

if TYPE_CHECKING:
    from pqsim.model.execution.database import Database

# A disk's queue has forgotten what came before its last few requests, or its last many if it is nearly full.
_REMEMBERED_PER_DISK, _MOST_REMEMBERED_PER_DISK = 12, 500
_FEWEST_TRIED = 200


class BackgroundLoad:
    """A share of each CPU, and Poisson reads at random places.

    Nothing waits for these reads, so they need no events. They are made up for just before anyone else's request.
    """

    def __init__(self, database: "Database", name: str, spec: Background, nodes: tuple[int, ...]) -> None:
        self._database, self._spec, self._nodes = database, spec, nodes
        self._rng = database.rng(f"{name} background")
        settings, self._segment = database.site.settings, database.site.dictionary.contents(spec.tablespace)
        self._pieces = Pieces(self._segment, nodes[0], keeps_local=False)
        self._reads_per_s = spec.iops + (spec.throughput_bytes_per_s or 0) / settings.read_bytes
        spare = 1 - self._utilization() if self._reads_per_s else 1
        self.is_overloaded = spare <= 0
        remembered = min(_MOST_REMEMBERED_PER_DISK, _REMEMBERED_PER_DISK / (1 if self.is_overloaded else spare**2))
        self._remembered_s = remembered * self._segment.disks / (self._reads_per_s or 1)
        self._made_up_to_s = database.clock.now_s()
        self._next_at_s = database.env.now
        self._take_cpu(spec.cpu)
        if self._reads_per_s:
            database.background.append(self)

    def stop(self) -> None:
        database = self._database
        if self._reads_per_s:
            self.catch_up()
            database.background.remove(self)
        self._take_cpu(-self._spec.cpu)

    def catch_up(self) -> None:
        database, rng = self._database, self._rng
        now_s = database.env.now
        if self._next_at_s >= now_s:
            return
        at_s = max(self._next_at_s, now_s - self._remembered_s)
        times_s = []
        while at_s < now_s:
            times_s.append(at_s)
            at_s += rng.expovariate(self._reads_per_s)
        self._next_at_s = at_s
        true_now_s = database.clock.now_s()
        count = (true_now_s - self._made_up_to_s) * self._reads_per_s / len(times_s)
        self._made_up_to_s = true_now_s
        for at_s in times_s:
            size_bytes = self._read(database.machine, at_s, count)
            database.tally.traffic[self._segment.tablespace].count(False, count, count * size_bytes)

    def _take_cpu(self, share: float) -> None:
        for node in self._nodes:
            cpu = self._database.machine.nodes[node].cpu
            cpu.add_background(share)
            cpu.count_background(share, self._database.clock.now_s())

    def _read(self, machine: Machine, at_s: float, count: float) -> int:
        """Issues one read, and returns its size."""
        rng, settings = self._rng, self._database.site.settings
        size_bytes = settings.block_bytes if rng.random() * self._reads_per_s < self._spec.iops else settings.read_bytes
        piece, offset_bytes = self._pieces.at(rng.random())
        node = rng.choice(self._nodes) if piece.file.node is None else piece.file.node
        stream = Stream(
            machine.path(piece.file, node, False), offset_bytes // size_bytes * size_bytes, None, size_bytes, 1
        )
        stream.at_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
        stream.transfer(at_s, False, size_bytes, 1, 1, count)
        return size_bytes

    def _utilization(self) -> float:
        """How busy these reads alone would keep the busiest kind of device, by trying some on a copy of the machine."""
        database = self._database
        machine = Machine(database.env, database.site, database.clock, database.rng)
        reads = max(_FEWEST_TRIED, _REMEMBERED_PER_DISK * self._segment.disks)
        for _ in range(reads):
            self._read(machine, 0, 1)
        busy_s = defaultdict(list)
        for device in machine.devices:
            if device.requests:
                busy_s[device.cause].append(device.busy_s)
        return max(map(fmean, busy_s.values())) * self._reads_per_s / reads
