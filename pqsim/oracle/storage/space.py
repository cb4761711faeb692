"""Free space: what is taken of each drive and tablespace, where a new segment goes, and how it grows."""

import math
from collections.abc import Collection

from pqsim.oracle.release import Release
from pqsim.oracle.storage.layout import Datafile, Layout, Piece, Segment
from pqsim.spec.database import Tablespace


class Space:
    """How full each drive and tablespace is. Tablespaces that share a drive draw on the same free space."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.drive_bytes = [0.0] * len(layout.drives)
        self.tablespace_bytes = dict.fromkeys(layout.tablespaces, 0.0)

    def copy(self) -> "Space":
        space = Space(self._layout)
        space.drive_bytes = self.drive_bytes.copy()
        space.tablespace_bytes = self.tablespace_bytes.copy()
        return space

    def free_bytes(self, tablespace: str, nodes: Collection[int] = ()) -> float:
        """The largest segment that would fit."""
        return sum(self._room(tablespace, self._files(tablespace, nodes)))

    def allocate(self, tablespace: str, size_bytes: float, nodes: Collection[int] = ()) -> Segment | None:
        """A new segment, or None if it does not fit. It keeps to the own disks of `nodes`, if they have any."""
        files = self._files(tablespace, nodes)
        room = self._room(tablespace, files)
        if size_bytes > sum(room) + 1:
            return None
        spread = self._layout.tablespaces[tablespace].striping != "none"
        pieces = []
        left_bytes = size_bytes
        for file, room_bytes in zip(files, room, strict=True):
            piece_bytes = size_bytes / len(files) if spread else min(left_bytes, room_bytes)
            left_bytes -= piece_bytes
            if piece_bytes > 0:
                pieces.append(Piece(file, piece_bytes, self._start_bytes(file)))
        segment = Segment(tablespace, tuple(pieces), size_bytes, spread)
        self._add_usage(segment, 1)
        return segment

    def release(self, segment: Segment) -> None:
        self._add_usage(segment, -1)

    def scratch(self, tablespace: str, size_bytes: float) -> Segment:
        """A small area that is written over and over, such as a redo log, and takes no space worth counting."""
        spread = self._layout.tablespaces[tablespace].striping != "none"
        files = self._layout.files[tablespace][: None if spread else 1]
        pieces = tuple(Piece(file, size_bytes / len(files), self._start_bytes(file)) for file in files)
        return Segment(tablespace, pieces, size_bytes, spread)

    def _start_bytes(self, file: Datafile) -> float:
        return max(self.drive_bytes[column[0]] for column in file.columns)

    def _files(self, tablespace: str, nodes: Collection[int]) -> list[Datafile]:
        files = self._layout.files[tablespace]
        return [file for file in files if file.node in nodes] or files

    def _room(self, tablespace: str, files: list[Datafile]) -> list[float]:
        """What each file could take of a new segment."""
        spec = self._layout.tablespaces[tablespace]
        quota_bytes = (spec.size_bytes or float("inf")) - self.tablespace_bytes[tablespace]
        free = [drive.capacity_bytes - used for drive, used in zip(self._layout.drives, self.drive_bytes, strict=True)]
        if spec.striping != "none":
            shares = [0.0] * len(free)
            for file in files:
                for drive, share in file.footprint().items():
                    shares[drive] += share
            each_bytes = min(free_bytes / share for free_bytes, share in zip(free, shares, strict=True) if share)
            return [min(each_bytes, quota_bytes / len(files))] * len(files)
        room = []
        for file in files:
            room.append(min(quota_bytes, *(free[drive] for drive in file.columns[0])))
            quota_bytes -= room[-1]
            for drive in file.columns[0]:
                free[drive] -= room[-1]
        return room

    def _add_usage(self, segment: Segment, sign: int) -> None:
        self.tablespace_bytes[segment.tablespace] += sign * segment.size_bytes
        for piece in segment.pieces:
            for drive, share in piece.file.footprint().items():
                self.drive_bytes[drive] += sign * share * piece.size_bytes


def extents_for(size_bytes: float, space: Tablespace, skip_initial: bool = False) -> tuple[int, float]:
    """The extents that one process takes to hold some bytes, and their size together, by the STORAGE clause."""
    if size_bytes <= 0:
        return 0, 0
    first_bytes = 0 if skip_initial else space.initial_bytes or space.next_bytes
    later = max(0.0, size_bytes - first_bytes) / space.next_bytes
    growth = space.pctincrease / 100
    if growth:
        count = math.ceil(math.log1p(later * growth) / math.log1p(growth) - 1e-9)
        later_bytes = space.next_bytes * ((1 + growth) ** count - 1) / growth
    else:
        count = math.ceil(later)
        later_bytes = count * space.next_bytes
    return count if skip_initial else count + 1, first_bytes + later_bytes


def management(space: Tablespace, release: Release) -> str:
    """Who hands out a tablespace's extents. Only the dictionary takes the ST lock for each."""
    if space.extents:
        return space.extents
    if release.has("locally managed extents"):
        return "local"
    return "temporary" if space.temp and release.has("TEMPORARY tablespaces") else "dictionary"
