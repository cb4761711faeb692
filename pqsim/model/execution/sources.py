"""Where a process gets its input: granules of a segment, or rows that it has itself. See also `table_queue`."""

import math
from collections.abc import Generator

from pqsim.model.execution.granules import Extents, Granule, GranuleScheduler
from pqsim.model.execution.process import Process
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.disk import SequentialRun
from pqsim.model.hardware.machine import Machine
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.program import TableScan
from pqsim.oracle.storage.layout import Piece

Chunk = tuple[float, float]
"""Input that is handled at one go: its bytes, and how many times richer than average it is in wanted rows."""

Fetch = Generator[float, None, Chunk | None]


class Source:
    def __init__(self, cpu_s_per_byte: float, has_more: bool) -> None:
        self.cpu_s_per_byte = cpu_s_per_byte  # the cost of input, wanted or not
        self.has_more = has_more  # false once it knows that it has given its last chunk

    def fetch(self) -> Fetch:
        """Waits for the next chunk; None if there is no more."""
        raise NotImplementedError


class OwnRows(Source):
    """Rows in a work area, or any other work that is a process's own from the start."""

    def __init__(self, size_bytes: float, chunks: int) -> None:
        super().__init__(0.0, size_bytes > 0)
        self.chunk_bytes = size_bytes / chunks
        self.chunks_left = chunks if size_bytes else 0

    def fetch(self) -> Fetch:
        yield from ()
        if not self.chunks_left:
            return None
        self.chunks_left -= 1
        self.has_more = self.chunks_left > 0
        return self.chunk_bytes, 1.0


class Scanner(Source):
    """Multiblock reads of one granule after another. If asynchronous, it reads one chunk ahead of its process."""

    def __init__(
        self,
        process: Process,
        machine: Machine,
        scan: TableScan,
        scheduler: GranuleScheduler,
        cpu_s_per_byte: float,
        offload_s_per_byte: float,
        miss_share: float,
        chance: float,
    ) -> None:
        super().__init__(cpu_s_per_byte, True)
        self._process = process
        self._machine = machine
        self._scan = scan
        self.scheduler = scheduler
        self._offload_s_per_byte = offload_s_per_byte
        self._miss_share = miss_share
        self._misses = chance  # a chunk is read from disk each time that this passes 1
        self._event = "direct path read" if scan.through_cache == "no" else "db file scattered read"
        if scan.offload_cycles:
            self._event = "cell smart table scan"
        self.chunk_bytes = float(scan.read_bytes * scan.depth)
        self._depth = scan.depth
        self._reads_ahead = scan.asynchronous
        self._is_clustered = scan.wanted_share < 1
        self.granule: Granule | None = None
        self.at_bytes = 0.0  # in the granule's piece
        self._end_bytes = 0.0  # of the granule
        self._extent: Granule | None = None  # what is left of the one that it is in, if it goes by extents
        self._arm_start_bytes = 0.0  # on its disks
        self.stream: Stream | None = None
        self._ahead: tuple[Chunk, float, Cause] | None = None
        self._issued_s = math.inf
        self.reads = self.read_bytes = self.remote_bytes = 0.0

    def fetch(self) -> Fetch:
        process = self._process
        issued = self._ahead or self._issue()
        if issued is None:
            return None
        chunk, ready_s, cause = issued
        delay_s = ready_s - process.end_s
        if delay_s > 0:
            yield delay_s
            process.waited(self._event, cause, self._issued_s)
        if self._reads_ahead:
            self._ahead = self._issue()
            self._issued_s = process.end_s
        return chunk

    def take_granule(self) -> Granule | None:
        """Moves on to its next granule, if any is left."""
        last = self.granule
        self.granule = granule = self.scheduler.take(self, self._process.node) if self.has_more else None
        if granule is None:
            self.has_more = False
            return None
        self.at_bytes = granule.start_bytes
        self._end_bytes = granule.end_bytes
        if not (last and granule.piece is last.piece and granule.start_bytes == last.end_bytes):
            self.open_stream(granule.piece, self.at_bytes)
        return granule

    def open_stream(self, piece: Piece, at_bytes: float) -> None:
        self._arm_start_bytes = piece.start_bytes
        if self.stream and self.stream.path.file is piece.file:
            path = self.stream.path
        else:
            path = self._machine.path(piece.file, self._process.node, False)
        offset_bytes = self.scheduler.offset_bytes(piece, at_bytes - at_bytes % self._scan.read_bytes)
        self.stream = Stream(path, offset_bytes, SequentialRun())
        self.stream.offload_s_per_byte = self._offload_s_per_byte
        self.stream.returned_share = self._scan.returned_share

    def _issue(self) -> tuple[Chunk, float, Cause] | None:
        if not (self.has_more and self.at_bytes < self._end_bytes) and not self.take_granule():
            return None
        at_bytes = in_piece_bytes = self.at_bytes
        size_bytes = self.chunk_bytes
        if extents := self.scheduler.extents:
            size_bytes = self._go_on_in_extent(extents)
            in_piece_bytes /= len(self._scan.segment.pieces)  # it goes through them all together
        stream = self.stream
        assert stream
        self.at_bytes += size_bytes
        if self.at_bytes > self._end_bytes - 1e-6 * size_bytes:
            size_bytes = self._end_bytes - at_bytes
            self.at_bytes = self._end_bytes
        richness = 1.0
        if self._is_clustered and self.granule:
            richness = self.scheduler.richness(self.granule.piece, at_bytes, self.at_bytes)
        chunk = size_bytes, richness

        self._misses += self._miss_share
        if self._misses < 1:
            return chunk, 0.0, stream.slowest.cause
        self._misses -= 1
        requests = self._depth if size_bytes >= self.chunk_bytes else math.ceil(size_bytes / self._scan.read_bytes)
        stream.arm_bytes = self._arm_start_bytes + in_piece_bytes * stream.path.bytes_per_column
        ready_s = stream.transfer(self._process.end_s, False, size_bytes / requests, requests)
        self.reads += requests
        self.read_bytes += size_bytes
        if stream.path.is_remote:
            self.remote_bytes += size_bytes * stream.returned_share
        return chunk, ready_s, stream.slowest.cause

    def _go_on_in_extent(self, extents: Extents) -> float:
        """Returns the size of the next chunk, which never crosses into another extent."""
        extent = self._extent
        if extent is None or extent.start_bytes >= extent.end_bytes:
            self._extent = extent = extents.next()
            self.open_stream(extent.piece, extent.start_bytes)
        size_bytes = min(self.chunk_bytes, extent.end_bytes - extent.start_bytes)
        extent.start_bytes += self.chunk_bytes
        return size_bytes
