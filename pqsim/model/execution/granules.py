"""The granules of a scan, which the coordinator hands to servers as they come free."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable
from heapq import heappop, heappush
from itertools import accumulate
from typing import Final

from pqsim.oracle.program import TableScan
from pqsim.oracle.release import Release
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Piece, Segment

EXTENT_READS: Final = 64
"""Multiblock reads in one extent of a table. A guess: at 1M a read, it is the largest that Oracle picks by itself."""


class Granule:
    """A range of bytes within one piece of a segment."""

    def __init__(self, piece: Piece, start_bytes: float, end_bytes: float) -> None:
        self.piece = piece
        self.start_bytes = start_bytes
        self.end_bytes = end_bytes


class GranuleScheduler(ABC):
    granules: int
    extents: "Extents | None" = None  # if they say where each read falls, in place of its granule

    def __init__(self, scan: TableScan, release: Release, first_share: float) -> None:
        """The scan starts `first_share` of the way through its stripe units and Oracle 7's round, and wraps round."""
        self._first_share = first_share
        self._has_affinity = release.has("node affinity")
        self._wanted_share = scan.wanted_share
        pieces = scan.segment.pieces
        starts = accumulate((piece.size_bytes for piece in pieces), initial=0.0)
        first_wanted_bytes = scan.segment.size_bytes * (1 - scan.wanted_share)
        self.wanted_from_bytes = {
            piece: first_wanted_bytes - start for piece, start in zip(pieces, starts, strict=False)
        }

    @abstractmethod
    def take(self, server: object, node: int) -> Granule | None:
        """A server's next granule."""

    def offset_bytes(self, piece: Piece, at_bytes: float) -> float:
        """Where in its piece a place in the scan lies."""
        unit_bytes = piece.file.unit_bytes
        units = -(-piece.size_bytes // unit_bytes)
        return (at_bytes + int(self._first_share * units) * unit_bytes) % (units * unit_bytes)

    def richness(self, piece: Piece, start_bytes: float, end_bytes: float) -> float:
        """How many times richer than average a range is in the rows that the scan keeps."""
        inside_bytes = max(0.0, end_bytes - max(start_bytes, self.wanted_from_bytes[piece]))
        return inside_bytes / (end_bytes - start_bytes) / self._wanted_share

    def _home(self, piece: Piece) -> int | None:
        return piece.file.node if self._has_affinity else None


class _File:
    """The granules left in one datafile."""

    def __init__(self, number: int, piece: Piece, ends_bytes: list[float], home: int | None) -> None:
        self.number = number
        self.piece = piece
        self.ends_bytes = ends_bytes
        self.home = home
        self.taken = 0
        self.taken_bytes = 0.0
        self.scanners = 0
        self.offer = 0  # the one of its entries in a heap that still holds


class BlockScheduler(GranuleScheduler):
    """Block ranges, from the datafile that has the fewest scanners; before 7.2, one datafile after another.

    A server takes those on its own node first. It then helps a node that has more left than servers to read them.
    """

    def __init__(
        self, scan: TableScan, site: Site, nodes: tuple[int, ...], first_share: float, random: Callable[[], float]
    ) -> None:
        super().__init__(scan, site.release, first_share)
        self._random = random
        self._turns = _round_robin(scan.segment) if _keeps_order(scan, site.release) else []
        self._spreads = site.release.has("round-robin datafiles")
        chunk_bytes = scan.read_bytes * scan.depth
        least_bytes = chunk_bytes if scan.segment.size_bytes > 13 * len(nodes) * chunk_bytes else scan.read_bytes
        ends = site.granule_ends(scan.segment, len(nodes), least_bytes)
        self.granules = sum(map(len, ends))
        self._servers: Counter[int | None] = Counter(nodes)
        self._left: dict[int | None, int] = {}
        self._heaps: defaultdict[int | None, list[tuple[int, float, int, int]]] = defaultdict(list)
        self._files = [_File(n, piece, ends[n], self._home(piece)) for n, piece in enumerate(scan.segment.pieces)]
        self._scanning: dict[object, _File] = {}
        for file in self._files:
            self._left[file.home] = self._left.get(file.home, 0) + len(file.ends_bytes)
            self._offer(file)

    def take(self, server: object, node: int) -> Granule | None:
        left = self._left
        has_choice = len(self._files) > 1
        if has_choice and (last := self._scanning.pop(server, None)):
            last.scanners -= 1
            self._offer(last)
        home = node if left.get(node) else None
        if not left.get(home):
            home = max(left, key=lambda other: left[other] - self._servers[other])
            if left[home] <= self._servers[home]:
                return None
        file = self._best(home) if has_choice else self._files[0]
        granule = Granule(file.piece, file.taken_bytes, file.ends_bytes[file.taken])
        left[home] -= 1
        file.taken += 1
        file.taken_bytes = granule.end_bytes
        if has_choice:
            file.scanners += 1
            self._scanning[server] = file
            self._offer(file)
        return granule

    def _best(self, home: int | None) -> _File:
        while True:
            _, _, number, offer = heappop(self._heaps[home])
            if offer == self._files[number].offer:
                return self._files[number]

    def _offer(self, file: _File) -> None:
        """Of equally busy files, the fullest goes first.

        Equally full ones go in order from the scan's start, if it `_keeps_order`, and otherwise by chance.
        """
        file.offer += 1
        if file.taken < len(file.ends_bytes):
            next_bytes = file.ends_bytes[file.taken] - file.taken_bytes
            turn = (self._turns[file.number] - self._first_share) % 1 if self._turns else self._random()
            left_bytes = file.piece.size_bytes - file.taken_bytes + next_bytes * (1 - turn) / 2
            rank = (file.scanners, -left_bytes) if self._spreads else (0, 0.0)
            heappush(self._heaps[file.home], (*rank, file.number, file.offer))


def _keeps_order(scan: TableScan, release: Release) -> bool:
    """Whether it takes equally full datafiles in turn, as Oracle 7 does. That can be more regular than life.

    Later releases have granules enough for like statements to move in step. And without node affinity, a server would
    meet only its own node's disks throughout, or only another's.
    """
    nodes = {piece.file.node for piece in scan.segment.pieces}
    return release.is_oracle7 and (len(nodes) == 1 or release.has("node affinity"))


def _round_robin(segment: Segment) -> list[float]:
    """How far through a round each piece's turn comes. A DBA adds a datafile on each node before a second on any."""
    counts: Counter[int | None] = Counter()
    ranks = []
    for piece in segment.pieces:
        ranks.append((counts[piece.file.node], piece.file.node or 0))
        counts[piece.file.node] += 1
    turns = {rank: number / len(ranks) for number, rank in enumerate(sorted(ranks))}
    return [turns[rank] for rank in ranks]


class PartitionScheduler(GranuleScheduler):
    """Partitions or fixed ranges, the largest first, each read to its end by the server that takes it."""

    def __init__(self, scan: TableScan, release: Release, first_share: float, random: Callable[[], float]) -> None:
        super().__init__(scan, release, first_share)
        bundles = _whole_granules(scan.segment, scan.shares)
        self.granules = len(bundles)
        # Equal ones go in no particular order, or servers would take turns at a disk as an elevator does.
        bundles.sort(key=lambda _: random())
        bundles.sort(key=lambda bundle: round(math.fsum(g.end_bytes - g.start_bytes for g in bundle)), reverse=True)
        self._bundles: dict[int | None, deque[list[Granule]]] = {}
        for bundle in bundles:
            self._bundles.setdefault(self._home(bundle[0].piece), deque()).append(bundle)
        self._scanning: dict[object, deque[Granule]] = {}

    def take(self, server: object, node: int) -> Granule | None:
        if not self._scanning.get(server):
            bundles = self._bundles.get(node) or max(self._bundles.values(), key=len)
            if not bundles:
                return None
            self._scanning[server] = deque(bundles.popleft())
        return self._scanning[server].popleft()


class Extents:
    """A table's extents, as one process meets them: a round has one in each datafile, in an order drawn by chance.

    In one order for ever, scans that once met on a disk would follow each other to the end, as real ones do not.
    """

    def __init__(self, scan: TableScan, random: Callable[[], float]) -> None:
        self._pieces = scan.segment.pieces
        self._random = random
        self.size_bytes = float(scan.read_bytes * scan.depth * math.ceil(EXTENT_READS / scan.depth))
        self._round: list[Piece] = []
        self._start_bytes = -self.size_bytes  # of this round, in each piece

    def next(self) -> Granule:
        if not self._round:
            self._round = sorted(self._pieces, key=lambda _: self._random())
            self._start_bytes += self.size_bytes
            if self._start_bytes >= self._pieces[0].size_bytes:  # only rounding can leave a crumb to read
                self._start_bytes = 0.0
        piece = self._round.pop()
        return Granule(piece, self._start_bytes, min(piece.size_bytes, self._start_bytes + self.size_bytes))


class SerialScheduler(GranuleScheduler):
    """One process reads all of a table that is spread over datafiles. It is one granule, whose extents place it."""

    def __init__(self, scan: TableScan, release: Release, first_share: float, random: Callable[[], float]) -> None:
        super().__init__(scan, release, first_share)
        segment = scan.segment
        whole = Piece(segment.pieces[0].file, segment.size_bytes, 0)
        self.wanted_from_bytes = {whole: self.wanted_from_bytes[segment.pieces[0]]}
        self._left = [Granule(whole, 0.0, segment.size_bytes)]
        self.extents = Extents(scan, random)
        self.granules = 1

    def take(self, server: object, node: int) -> Granule | None:
        return self._left.pop() if self._left else None


def scheduler_for(
    scan: TableScan, site: Site, nodes: tuple[int, ...], first_share: float, random: Callable[[], float]
) -> GranuleScheduler:
    if not scan.shares:
        return BlockScheduler(scan, site, nodes, first_share, random)
    if goes_by_extents(scan):
        return SerialScheduler(scan, site.release, first_share, random)
    return PartitionScheduler(scan, site.release, first_share, random)


def goes_by_extents(scan: TableScan) -> bool:
    return len(scan.shares) == 1 and len(scan.segment.pieces) > 1 and scan.segment.spread


def reads_files_in_turn(scan: TableScan, release: Release) -> bool:
    """Whether its servers go through several datafiles in a fixed order, and stay long in each."""
    files = len(scan.segment.pieces)
    if files == 1 or goes_by_extents(scan):
        return False
    if scan.shares:
        return len(scan.shares) <= files
    return not release.has("round-robin datafiles") or (release.is_oracle7 and len(scan.cycles) < files)


def _whole_granules(segment: Segment, shares: Iterable[float]) -> list[list[Granule]]:
    """A segment cut in address order into partitions or fixed ranges, each of which one server reads whole."""
    bundles = []
    pieces = iter(segment.pieces)
    piece = next(pieces, None)
    start_bytes = 0.0
    for share in shares:
        bundle = []
        left_bytes = share * segment.size_bytes
        while piece and left_bytes > 1e-9 * segment.size_bytes:
            end_bytes = min(piece.size_bytes, start_bytes + left_bytes)
            bundle.append(Granule(piece, start_bytes, end_bytes))
            left_bytes -= end_bytes - start_bytes
            start_bytes = end_bytes
            if end_bytes >= piece.size_bytes * (1 - 1e-12):
                piece = next(pieces, None)
                start_bytes = 0.0
        bundles.append(bundle)
    return [bundle for bundle in bundles if bundle]
