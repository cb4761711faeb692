"""Where a process gets its input: granules of a segment, or rows that it has itself. See also `table_queue`."""

import math
from collections.abc import Generator
from typing import Any, Protocol

import simpy

from pqsim.model.execution.granule_dealers import Dealer
from pqsim.model.execution.process import Process
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.disk import Trail
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.program import TableScan
from pqsim.oracle.storage.granules import Granule

_BRIEF_STAY_LOTS = 4  # on one disk of a stripe set; scans that stay longer take long to spread out in truth too

Lot = tuple[float, float, float]
"""Input that is handled at one go: its true bytes, its bytes in the sample, and how rich it is in wanted rows."""

Fetch = Generator[simpy.Event, Any, Lot | None]


class Source(Protocol):
    cpu_s_per_byte: float  # the cost of input, wanted or not
    has_more: bool  # false once it knows that it has given its last lot

    def fetch(self) -> Fetch:
        """Waits for the next lot; None if there is no more."""


class OwnRows:
    """Rows in a work area, or any other work that is a process's own from the start."""

    cpu_s_per_byte = 0.0

    def __init__(self, process: Process, size_bytes: float, lots: float) -> None:
        self._clock = process.clock
        self._left_bytes, self._lot_bytes = size_bytes, size_bytes / lots
        self._most_bytes = max(self._lot_bytes, size_bytes / process.database.sampler.fewest_lots)
        self.has_more = size_bytes > 0

    def fetch(self) -> Fetch:
        yield from ()
        if not self.has_more:
            return None
        pace = self._clock.pace
        true_bytes = min(self._lot_bytes * pace, self._most_bytes)
        self.has_more = self._left_bytes > true_bytes * (1 + 1e-6)
        true_bytes = true_bytes if self.has_more else self._left_bytes
        self._left_bytes -= true_bytes
        return true_bytes, true_bytes / pace, 1


class Scanner:
    """Multiblock reads of one granule after another. If asynchronous, the next lot is read while this is worked on."""

    def __init__(
        self, process: Process, scan: TableScan, dealer: Dealer, cpu_s_per_byte: float, miss_share: float
    ) -> None:
        self._process, self._scan, self._dealer = process, scan, dealer
        self.cpu_s_per_byte, self.has_more = cpu_s_per_byte, True
        self._lot_bytes = scan.read_bytes * scan.depth
        own_bytes = scan.segment.size_bytes / len(scan.cycles)
        self._most_bytes = max(self._lot_bytes, own_bytes / process.database.sampler.fewest_lots)
        self._event = "direct path read" if scan.through_cache == "no" else "db file scattered read"
        if scan.offload_cycles:
            self._event = "cell smart table scan"
        self._miss_share, self._misses = miss_share, 0.5
        self._granule: Granule | None = None
        self._stream: Stream | None = None
        self._at_bytes = self._end_bytes = 0.0
        self._reads = self._read_bytes = 0.0
        self._ahead: tuple[Lot, float, Cause] | None = None
        self._issued_s = math.inf
        self._until_jump = 1.0  # in true granules

    def fetch(self) -> Fetch:
        process = self._process
        issued = self._ahead or (self._issue() if self.has_more else None)
        if issued is None:
            process.execution.count_io(self._scan.line, self._scan.segment, False, self._reads, self._read_bytes)
            return None
        lot, ready_s, cause = issued
        delay_s = ready_s - process.env.now
        if delay_s > 0:
            yield process.env.timeout(delay_s)
            process.waited(self._event, cause, self._issued_s)
        if self._scan.asynchronous:
            self._ahead, self._issued_s = self._issue(), process.end_s
        return lot

    def _issue(self) -> tuple[Lot, float, Cause] | None:
        process, scan, lot_bytes = self._process, self._scan, self._lot_bytes
        pace = process.clock.pace
        true_bytes = lot_bytes * pace if lot_bytes * pace < self._most_bytes else self._most_bytes
        if self._at_bytes >= self._end_bytes and not self._take_granule(true_bytes if pace > 1 else 0):
            self.has_more = False
            return None
        stream, granule, at_bytes = self._stream, self._granule, self._at_bytes
        assert stream and granule
        if pace > 1 and (lots := round((self._end_bytes - at_bytes) / true_bytes)):
            # A short last lot would queue as long as a whole one, so a sample cuts its granules evenly.
            true_bytes = (self._end_bytes - at_bytes) / lots
        self._at_bytes += true_bytes
        if self._at_bytes > self._end_bytes - 1e-6 * true_bytes:
            true_bytes, self._at_bytes = self._end_bytes - at_bytes, self._end_bytes
        wanted = self._dealer.wanted(granule.piece, at_bytes, self._at_bytes) if scan.wanted_share < 1 else 1
        lot = true_bytes, true_bytes / pace, wanted

        self._misses += self._miss_share
        if self._misses < 1:
            return lot, 0, stream.slowest.cause
        self._misses -= 1
        requests = scan.depth if true_bytes >= lot_bytes else math.ceil(true_bytes / scan.read_bytes)
        size_bytes = scan.read_bytes if true_bytes >= lot_bytes else true_bytes / requests
        share = true_bytes / (requests * size_bytes * pace)
        piece = granule.piece
        if true_bytes > self._dealer.granule_bytes:
            # Lots that are longer than the true granules would spread the servers, and so their seeks, too widely.
            at_bytes += (piece.size_bytes / 2 - at_bytes) * (1 - self._dealer.granule_bytes / true_bytes)
        stream.at_bytes = piece.start_bytes + at_bytes * piece.file.bytes_per_column
        ready_s = process.database.transfer(stream, False, size_bytes, requests, share)
        self._reads += true_bytes / size_bytes
        self._read_bytes += true_bytes
        if stream.path.is_remote:
            process.execution.interconnect_bytes += true_bytes * scan.returned_share
        return lot, ready_s, stream.slowest.cause

    def _take_granule(self, quantum_bytes: float) -> bool:
        process, scan, last, stream = self._process, self._scan, self._granule, self._stream
        self._granule = granule = self._dealer.take(self, process.node, quantum_bytes)
        if granule is None:
            if stream:
                stream.end()
            return False
        _, self._at_bytes, self._end_bytes = granule
        pace, stays = process.clock.pace, False
        # A sample has few of the reads in each granule. It jumps only as often for each read as in truth, and the
        # start of any other trail stands for fewer than its reads do.
        granules = quantum_bytes / self._dealer.granule_bytes  # in one lot
        rarity = max(1, pace / granules) if granules > 1 else pace
        if stream and last:
            self._until_jump -= 1 / rarity
            same_piece, stays = granule.piece is last.piece, self._until_jump > 0
            self._until_jump += not stays
            if same_piece and (stays or granule.start_bytes == last.end_bytes):
                return True
            rarity = 1 if same_piece else rarity
            stream.end()
        cursor_bytes = stream.cursor_bytes if stream and stays else self._landing_bytes(granule, pace)
        machine = process.database.machine
        path = machine.path(granule.piece.file, process.node, False)
        self._stream = stream = Stream(path, cursor_bytes, Trail(rarity), scan.read_bytes, pace)
        if scan.offload_cycles:
            offload_hz = machine.offload_hz(process.database.site.layout.group(scan.segment.tablespace))
            stream.offload_s_per_byte = scan.offload_cycles / offload_hz / scan.segment.size_bytes
            stream.returned_share = scan.returned_share
        return True

    def _landing_bytes(self, granule: Granule, pace: float) -> float:
        """The place that picks its disk when it starts or jumps."""
        file, at_bytes = granule.piece.file, granule.start_bytes
        if pace > 1 and file.unit_bytes <= _BRIEF_STAY_LOTS * self._lot_bytes:
            # Scans soon spread out over a stripe set, and load its disks alike. A sample has no time for that, so
            # they land spread out. By chance alone, the unluckiest of many disks would set its pace.
            at_bytes = next(self._process.database.spread) * file.unit_bytes * len(file.columns)
        return at_bytes // self._lot_bytes * self._lot_bytes
