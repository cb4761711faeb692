"""Moves the servers of a phase's first stage ahead through their input, at given rates and from outside."""

import math
from collections import defaultdict
from heapq import heapify, heappop, heapreplace

from pqsim.model.approximation.constants import MOST_CHANGED
from pqsim.model.execution.server import Server
from pqsim.model.execution.sources import OwnRows, Scanner
from pqsim.oracle.storage.layout import Datafile


def file_of(server: Server) -> Datafile | None:
    """The datafile of its granule. For a scan that goes by extents, that is always the first."""
    source = server.source
    return source.granule.piece.file if isinstance(source, Scanner) and source.granule else None


class Skipper:
    """One server of the first stage, during one skip."""

    def __init__(self, server: Server, bytes_per_s: float) -> None:
        source = server.source
        assert isinstance(source, Scanner | OwnRows)
        self.server = server
        self._source = source
        self.bytes_per_s = bytes_per_s
        self._chunk_slices = server.slices(source.chunk_bytes, server.richness)
        self._stream = source.stream if isinstance(source, Scanner) else None
        self._since_s = 0.0
        self.skipped_bytes = 0.0

    @property
    def next_turn_s(self) -> float:
        """When it comes to the end of the input that is like what it has in hand."""
        return self._since_s + (self._in_hand_bytes + self._ahead_bytes) / self.bytes_per_s

    @property
    def file(self) -> Datafile | None:
        return file_of(self.server)

    @property
    def has_input(self) -> bool:
        return self._is_alike and (self._source.has_more or self._in_hand_bytes > 0)

    def turn(self) -> bool:
        """Goes to that end. Returns whether there is more of the same to go on with."""
        self._since_s = self.next_turn_s
        self._take(self._ahead_bytes, 0.0)
        source = self._source
        if isinstance(source, Scanner) and source.granule and source.at_bytes >= source.granule.end_bytes:
            source.take_granule()
        return self.has_input

    def stop(self, at_s: float, chance: float) -> None:
        """Goes as far as it gets by then, in whole slices."""
        chunk_bytes = self._source.chunk_bytes
        slice_bytes = chunk_bytes / self._chunk_slices
        size_bytes = slice_bytes * math.floor((at_s - self._since_s) * self.bytes_per_s / slice_bytes + chance)
        chunks = max(0, math.ceil((size_bytes - self._in_hand_bytes) / chunk_bytes - 1e-9))
        taken_bytes = min(chunks * chunk_bytes, self._ahead_bytes)
        self._take(taken_bytes, max(0.0, self._in_hand_bytes + taken_bytes - size_bytes))

    def keep_stream(self) -> bool:
        """Lets a scan go on where it was on the disks, so that the skip costs it no seek. Returns whether it could."""
        source = self._source
        if not (isinstance(source, Scanner) and source.granule and source.stream and self._stream):
            return True
        if source.scheduler.extents:
            return True
        file = source.granule.piece.file
        # Granules that are smaller than a stripe share it out, disk by disk, which only their true places show.
        stripe_bytes = file.unit_bytes * len(file.columns)
        if file is self._stream.path.file and source.granule.end_bytes - source.granule.start_bytes >= stripe_bytes:
            source.stream = self._stream
        elif source.stream is not self._stream:
            into_chunk_bytes = (source.at_bytes - source.granule.start_bytes) % source.chunk_bytes
            source.open_stream(source.granule.piece, source.at_bytes - into_chunk_bytes)
        return source.stream is self._stream

    @property
    def _in_hand_bytes(self) -> float:
        return self.server.slices_left * self.server.slice_bytes

    @property
    def _ahead_bytes(self) -> float:
        source = self._source
        if isinstance(source, OwnRows):
            return source.chunks_left * source.chunk_bytes
        if not source.granule:
            return 0
        wanted_from_bytes = source.scheduler.wanted_from_bytes[source.granule.piece]
        is_before = source.at_bytes < wanted_from_bytes < source.granule.end_bytes
        return (wanted_from_bytes if is_before else source.granule.end_bytes) - source.at_bytes

    @property
    def _is_alike(self) -> bool:
        """Wanted rows cost more than the rest, so a rate that was measured on the one does not hold for the other."""
        source = self._source
        if not (isinstance(source, Scanner) and source.granule):
            return True
        return (source.at_bytes >= source.scheduler.wanted_from_bytes[source.granule.piece]) == (
            self.server.richness > 0
        )

    def _take(self, size_bytes: float, in_hand_bytes: float) -> None:
        """Takes input from its source, and leaves it so much in hand."""
        source = self._source
        self.skipped_bytes += size_bytes + self._in_hand_bytes
        self.server.slices_left = round(in_hand_bytes / self.server.slice_bytes) if self._chunk_slices > 1 else 0
        self.skipped_bytes -= self._in_hand_bytes
        if isinstance(source, OwnRows):
            source.chunks_left -= round(size_bytes / source.chunk_bytes)
            source.has_more = source.chunks_left > 0
        elif source.granule:
            is_at_end = source.at_bytes + size_bytes > source.granule.end_bytes - 1
            source.at_bytes = source.granule.end_bytes if is_at_end else source.at_bytes + size_bytes


class _Crowd:
    """The servers that scan one datafile."""

    def __init__(self) -> None:
        self.measured = 0  # in the window
        self.present = 0
        self.rates: dict[int, list[float]] = {}  # of those that were measured, by their node

    def add_measured(self, node: int, bytes_per_s: float) -> None:
        self.measured += 1
        self.present += 1
        self.rates.setdefault(node, []).append(bytes_per_s)

    @property
    def has_grown(self) -> bool:
        return self.present > self.measured > 0


def take_turns(skippers: list[Skipper], most_s: float) -> tuple[float, list[Skipper]]:
    """Moves servers from granule to granule, in order of time. Returns when the skip ends, and who still works."""
    homes = {(file and file.node, skipper.server.process.node) for skipper in skippers for file in [skipper.file]}
    crowds: defaultdict[Datafile | None, _Crowd] = defaultdict(_Crowd)
    for skipper in skippers:
        crowds[skipper.file].add_measured(skipper.server.process.node, skipper.bytes_per_s)
    turns = [(skipper.next_turn_s, number) for number, skipper in enumerate(skippers)]
    heapify(turns)
    crowding = 0  # servers that are where none was measured: beside more others, or on another node's disks
    end_s = most_s
    while turns and turns[0][0] < end_s:
        at_s, number = turns[0]
        skipper = skippers[number]
        node = skipper.server.process.node
        left = crowds[skipper.file]
        crowding -= left.has_grown
        left.present -= 1
        if skipper.turn():
            file = skipper.file
            joined = crowds[file]
            joined.present += 1
            known = None if joined is left else joined.rates.get(node)
            there_per_s = math.fsum(known) / len(known) if known else skipper.bytes_per_s
            is_crowding = joined.has_grown or (file and file.node, node) not in homes
            crowding += is_crowding
            # One more on a file will not be as quick as those there were, but is as slow if they were plainly slower.
            if not is_crowding or there_per_s < (1 - 2 * MOST_CHANGED) * skipper.bytes_per_s:
                skipper.bytes_per_s = there_per_s
            heapreplace(turns, (skipper.next_turn_s, number))
        else:
            heappop(turns)
        # A window for every small change would cost too much, so a skip goes some way whatever happens.
        stopped = len(skippers) - len(turns)
        if not turns:
            end_s = at_s
        elif stopped >= MOST_CHANGED * len(skippers):
            end_s = min(end_s, max(at_s, MOST_CHANGED**2 * most_s))
        elif stopped + crowding >= MOST_CHANGED * len(skippers):
            end_s = min(end_s, max(at_s, MOST_CHANGED * most_s))
    return end_s, [skippers[number] for _, number in turns]
