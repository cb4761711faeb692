"""Where in a segment a process's next requests go, for all I/O but a table scan's."""

import math
from bisect import bisect
from itertools import accumulate
from typing import TYPE_CHECKING

from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.disk import Trail
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.program import Allocation, Io
from pqsim.oracle.storage.layout import Piece, Segment

if TYPE_CHECKING:
    from pqsim.model.execution.database import Database

# A sample keeps this many requests in each extent, and skips the rest of a longer one.
_REQUESTS_KEPT_PER_EXTENT = 32
_INODE_BYTES = 512


class Pieces:
    """The pieces of a segment that a node uses, ready to be picked from by size."""

    def __init__(self, segment: Segment, node: int, keeps_local: bool) -> None:
        own = [piece for piece in segment.pieces if keeps_local and piece.file.node == node]
        self.pieces = own or list(segment.pieces)
        self._ends_bytes = list(accumulate(piece.size_bytes for piece in self.pieces))
        remote_bytes = sum(piece.size_bytes for piece in self.pieces if piece.file.node not in (None, node))
        self.remote_share = remote_bytes / self._ends_bytes[-1]

    def at(self, share: float) -> tuple[Piece, float]:
        """The piece that lies this far through them, and the offset in it."""
        offset_bytes = share * self._ends_bytes[-1]
        number = bisect(self._ends_bytes, offset_bytes, 0, len(self.pieces) - 1)
        return self.pieces[number], offset_bytes - self._ends_bytes[number] + self.pieces[number].size_bytes


class Places:
    """At random, or in order: filling an extent in one datafile, and then taking one in the next."""

    def __init__(
        self, database: "Database", node: int, io: Io, segment: Segment, number: int, count: float, pace: float
    ) -> None:
        self._database, self._node, self._io, self._spread = database, node, io, segment.spread
        self._pieces = database.pieces(segment, node, isinstance(io.target, Allocation) or io.order == "log")
        self.remote_share = self._pieces.remote_share
        self._batch = database.writer_batch if io.by_writer else io.batch
        self._expected, self._done = count, 0.0
        self._turn = float(number)
        space = database.scenario.database.tablespaces.get(segment.tablespace)
        self._extent_requests = space.next_bytes / io.request_bytes if space else math.inf
        self._kept_requests = min(self._extent_requests, _REQUESTS_KEPT_PER_EXTENT)
        self._is_random = io.order == "random"
        buffered = database.site.settings.filesystem_io == "none"
        self._updates_inode = bool(io.write and space and space.files == "cooked" and buffered)

        path = database.machine.path(self._pieces.pieces[0].file, node, io.write)
        # The writer sends each block by itself, so no request of its continues the one before.
        trail = None if self._is_random or io.by_writer else Trail(pace)
        step_bytes = io.request_bytes * io.batch
        cursor_bytes = 0 if self._is_random else step_bytes * int(database.place_random() * 2**16)
        self._stream = Stream(path, cursor_bytes, trail, io.request_bytes, pace)
        if io.order == "log":
            self._stream = database.instances[node].logs.setdefault(segment, self._stream)

    def end(self) -> None:
        if self._io.order != "log":
            self._stream.end()

    def issue(self, count: float, pace: float) -> tuple[float, Cause]:
        """Issues requests together. Returns when they end, and what they waited for last."""
        io, database, stream = self._io, self._database, self._stream
        if count * pace > self._batch - 1e-6:
            requests, size_bytes = self._batch, float(io.request_bytes)
        else:
            # Less than a request in the sample is many whole ones in truth, or else one small one.
            requests = math.ceil(count * pace - 1e-6) or 1
            size_bytes = io.request_bytes * (count * pace / requests if count * pace < requests * (1 - 1e-5) else 1)
        share = count * io.request_bytes / (requests * size_bytes)
        end_s, cause = 0.0, stream.slowest.cause
        together = 1 if self._is_random else requests
        while requests:
            requests -= together
            if self._is_random:
                piece, offset_bytes = self._pieces.at(database.place_random())
                stream.cursor_bytes = offset_bytes - offset_bytes % io.request_bytes
            else:
                piece, offset_bytes = self._next_in_order(count, pace)
            if piece.file is not stream.path.file:
                stream.path = database.machine.path(piece.file, self._node, io.write)
            stream.at_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
            done_s = database.transfer(stream, io.write, size_bytes, together, share)
            if self._updates_inode:
                inode = Stream(stream.path, 0, None, _INODE_BYTES, pace)
                done_s = max(done_s, database.transfer(inode, True, _INODE_BYTES, together, share))
            if done_s > end_s:
                end_s, cause = done_s, stream.slowest.cause
        return end_s, cause

    def _next_in_order(self, count: float, pace: float) -> tuple[Piece, float]:
        progress = self._done / self._expected % 1
        self._done += count * pace
        if not self._spread:
            return self._pieces.at(progress)
        pieces, requests = self._pieces.pieces, self._extent_requests / pace
        piece = pieces[int(self._turn + 1e-9) % len(pieces)]
        if requests < self._kept_requests:
            requests = self._kept_requests
        self._turn += count / requests if count < requests else 1
        return piece, progress * piece.size_bytes
