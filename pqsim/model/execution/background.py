"""Load that is known only by its totals."""

from typing import TYPE_CHECKING

from pqsim.model.execution.places import Pieces
from pqsim.model.hardware.stream import Stream
from pqsim.spec.workload import Background

if TYPE_CHECKING:
    from pqsim.model.execution.database import Database

# A disk's queue has forgotten what came before its last few requests.
_REMEMBERED_PER_DISK = 12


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
        self._remembered_s = _REMEMBERED_PER_DISK * self._segment.disks / (self._reads_per_s or 1)
        self._start_s = self._made_up_to_s = database.clock.now_s()
        self._next_at_s = database.env.now
        for node in nodes:
            database.machine.nodes[node].cpu.add_background(spec.cpu)
        if self._reads_per_s:
            database.background.append(self)

    def stop(self) -> None:
        database = self._database
        if self._reads_per_s:
            self.catch_up()
            database.background.remove(self)
        for node in self._nodes:
            cpu = database.machine.nodes[node].cpu
            cpu.add_background(-self._spec.cpu)
            cpu.background_s += self._spec.cpu * (database.clock.now_s() - self._start_s)

    def catch_up(self) -> None:
        database, rng, settings = self._database, self._rng, self._database.site.settings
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
            size_bytes = (
                settings.block_bytes if rng.random() * self._reads_per_s < self._spec.iops else settings.read_bytes
            )
            piece, offset_bytes = self._pieces.at(rng.random())
            node = rng.choice(self._nodes) if piece.file.node is None else piece.file.node
            path = database.machine.path(piece.file, node, False)
            stream = Stream(path, offset_bytes // size_bytes * size_bytes, None, size_bytes, 1)
            stream.at_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
            stream.transfer(at_s, False, size_bytes, 1, 1, count)
            database.tally.count_io(self._segment.tablespace, False, count, count * size_bytes)
