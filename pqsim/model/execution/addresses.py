"""Chooses the place of each request and issues it, for all I/O but a table scan's: lookups, spills, writes and redo."""

import math
from bisect import bisect
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import Final

from pqsim.model.hardware.device import Cause, Channel
from pqsim.model.hardware.disk import SequentialRun
from pqsim.model.hardware.machine import Machine
from pqsim.model.hardware.stream import Stream
from pqsim.oracle.program import Allocation, Io
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Piece, Segment

_INODE_BYTES: Final = 512
_GOLDEN_RATIO: Final = (1 + math.sqrt(5)) / 2


class Pieces:
    """The pieces of a segment that a node uses, laid end to end. A piece is the part of it in one datafile."""

    def __init__(self, segment: Segment, node: int, prefers_local: bool) -> None:
        """If `prefers_local`, only the pieces on the node's own disks are used, provided that there are any."""
        own = [piece for piece in segment.pieces if prefers_local and piece.file.node == node]
        self.pieces = own or list(segment.pieces)
        self._ends_bytes = list(accumulate(piece.size_bytes for piece in self.pieces))
        remote_bytes = math.fsum(piece.size_bytes for piece in self.pieces if piece.file.node not in (None, node))
        self.remote_share = remote_bytes / self._ends_bytes[-1]

    def at(self, share: float) -> tuple[Piece, float]:
        """The piece that lies this far through them, and the offset in it."""
        offset_bytes = share * self._ends_bytes[-1]
        number = bisect(self._ends_bytes, offset_bytes, 0, len(self.pieces) - 1)
        return self.pieces[number], offset_bytes - self._ends_bytes[number] + self.pieces[number].size_bytes


class RedoLog:
    """An instance's one stream of redo, and the log writer that all of it goes through.

    While one write is under way and the next is waiting, further commits join the waiting one: group commit.
    Left out: more than one member in a group, log switches and the archiver.
    """

    def __init__(self, stream: Stream, writer: Channel, most_bytes: float) -> None:
        self.stream = stream
        self._writer = writer
        self._most_bytes = most_bytes  # in one request
        self._ends_s = (0.0, 0.0)  # of the last two writes
        self._joined_bytes = 0.0  # of the commits that have joined the waiting write

    def write(self, now_s: float, size_bytes: float, requests: int) -> float:
        """Returns when the redo is on disk. It joins the waiting write only if all that joins fits one request."""
        stream = self.stream
        before_last_s, last_s = self._ends_s
        if before_last_s > now_s and self._joined_bytes + requests * size_bytes < self._most_bytes:
            self._joined_bytes += requests * size_bytes
            return last_s
        # The last write was timed before any commits joined it, so their bytes are charged to this one.
        size_bytes += self._joined_bytes / requests
        self._joined_bytes = 0.0
        end_s = stream.transfer(now_s, True, size_bytes, requests)
        if (passed_on_s := self._writer.carry(now_s, size_bytes, requests)) > end_s:
            end_s = passed_on_s
            stream.slowest = self._writer
        self._ends_s = (last_s, max(last_s, end_s))
        return end_s


class Datafiles:
    """What all the address generators and scans of one run share."""

    def __init__(self, site: Site, machine: Machine, random: Callable[[], float]) -> None:
        self.site = site
        self.machine = machine
        self.random = random
        self.pieces = lru_cache(maxsize=4096)(Pieces)
        self.logs: dict[tuple[Segment, int], RedoLog] = {}  # by node, as each instance writes its own
        self._scan_start = 0.0

    def next_scan_start(self) -> float:
        """How far through its segment a new scan starts, as a share.

        Scans that started at one place would stay in step to their end, where real ones soon drift apart. Steps of the
        golden ratio keep any few of them well spread. A guess.
        """
        self._scan_start = (self._scan_start + _GOLDEN_RATIO) % 1
        return self._scan_start


class AddressGenerator:
    """Places and issues one process's requests for one `Io`.

    Random requests fall anywhere in the segment. The others go through it once, from start to end. If it is spread over
    its datafiles, they fill an extent in one datafile and then take one in the next.
    """

    def __init__(
        self, files: Datafiles, node: int, io: Io, segment: Segment, first_piece: int, requests: float
    ) -> None:
        """`requests` is about how many it will make in all. `first_piece` starts each server in another datafile."""
        self._files = files
        self._node = node
        self._write = io.write
        self._request_bytes = float(io.request_bytes)
        self._is_random = io.order == "random"
        self._is_by_writer = io.by_writer
        self._is_spread = segment.spread
        self._pieces = files.pieces(segment, node, isinstance(io.target, Allocation) or io.order == "log")
        self.remote_share = self._pieces.remote_share
        self._requests = requests
        self._progress = 0.0  # the share of its requests that it has made, if they are in order
        self._piece_number = float(first_piece)  # its fraction is how full the current extent is
        space = files.site.scenario.database.tablespaces.get(segment.tablespace)
        self._requests_per_extent = space.next_bytes / io.request_bytes if space else math.inf
        is_buffered = files.site.settings.filesystem_io == "none"
        self._updates_inode = bool(io.write and space and space.files == "cooked" and is_buffered)

        path = files.machine.path(self._pieces.pieces[0].file, node, io.write)
        if self._is_random:
            self._stream = Stream(path, 0, None)
        else:
            # The database writer sends each block by itself, so its requests are never sequential.
            run = None if io.by_writer else SequentialRun()
            # Each process starts at a random offset, and so on a random disk of a stripe set.
            self._stream = Stream(path, io.request_bytes * io.batch * int(files.random() * 2**16), run)
        self._log: RedoLog | None = None
        if io.order == "log":
            writer = files.machine.nodes[node].log_writer
            log = RedoLog(self._stream, writer, files.site.settings.read_bytes)
            self._log = files.logs.setdefault((segment, node), log)
            self._stream = self._log.stream  # all of a node's processes share the first one's

    def issue(self, now_s: float, count: float) -> tuple[float, Cause]:
        """Issues `count` requests at once. Returns when the last ends, and what it waited for.

        A fractional count is rounded up and the requests made smaller, so that the bytes stay the same.
        """
        stream = self._stream
        requests = math.ceil(count - 1e-6) or 1
        size_bytes = self._request_bytes * (count / requests if count < requests - 1e-6 else 1.0)
        per_place = 1 if self._is_random else requests  # each random request has a place of its own
        end_s = 0.0
        cause = stream.slowest.cause
        for _ in range(requests // per_place):
            if self._is_random:
                piece, offset_bytes = self._pieces.at(self._files.random())
                stream.offset_bytes = offset_bytes - offset_bytes % self._request_bytes
            else:
                piece, offset_bytes = self._next_in_order(count)
                if self._is_by_writer:  # or how one batch fell across stripe units would hold for them all
                    stream.offset_bytes += self._request_bytes * int(self._files.random() * requests)
            if piece.file is not stream.path.file:
                stream.path = self._files.machine.path(piece.file, self._node, self._write)
            stream.arm_bytes = piece.start_bytes + offset_bytes * piece.file.bytes_per_column
            if self._log:
                done_s = self._log.write(now_s, size_bytes, per_place)
            else:
                done_s = stream.transfer(now_s, self._write, size_bytes, per_place)
            if self._updates_inode:
                done_s = max(done_s, Stream(stream.path, 0, None).transfer(now_s, True, _INODE_BYTES, per_place))
            if done_s > end_s:
                end_s = done_s
                cause = stream.slowest.cause
        return end_s, cause

    def move_on(self, count: float, batch: float) -> None:
        """Past so many requests in order. A batch of them is in one datafile, even if it is more than an extent."""
        self._progress += count / self._requests
        self._piece_number += count / max(batch, self._requests_per_extent)

    def _next_in_order(self, count: float) -> tuple[Piece, float]:
        """The piece and offset for the next `count` requests. It then moves past them."""
        share = self._progress % 1
        pieces = self._pieces.pieces
        piece = pieces[int(self._piece_number + 1e-9) % len(pieces)]
        self.move_on(count, count)
        return (piece, share * piece.size_bytes) if self._is_spread else self._pieces.at(share)
