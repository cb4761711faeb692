"""The coordinator's hand of granules, dealt to servers as they come free."""

from abc import ABC, abstractmethod
from bisect import bisect
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import accumulate

from pqsim.oracle.program import TableScan
from pqsim.oracle.release import Release
from pqsim.oracle.site import Site
from pqsim.oracle.storage.granules import Granule, whole_granules
from pqsim.oracle.storage.layout import Piece


class Dealer(ABC):
    granules: int
    granule_bytes: float  # on average; a sample may join several into one

    def __init__(self, scan: TableScan, release: Release) -> None:
        self._has_affinity = release.has("node affinity")
        self._wanted_share = scan.wanted_share
        pieces = scan.segment.pieces
        starts = accumulate((piece.size_bytes for piece in pieces), initial=0.0)
        first_wanted_bytes = scan.segment.size_bytes * (1 - scan.wanted_share)
        self._wanted_from_bytes = {
            piece: first_wanted_bytes - start for piece, start in zip(pieces, starts, strict=False)
        }

    @abstractmethod
    def take(self, server: object, node: int, quantum_bytes: float) -> Granule | None:
        """A server's next granule. In a sample, it should be a whole number of the server's lots."""

    def wanted(self, piece: Piece, start_bytes: float, end_bytes: float) -> float:
        """How much richer than average a range is in the rows that the scan keeps."""
        inside_bytes = max(0, end_bytes - max(start_bytes, self._wanted_from_bytes[piece]))
        return inside_bytes / (end_bytes - start_bytes) / self._wanted_share

    def _home(self, piece: Piece) -> int | None:
        return piece.file.node if self._has_affinity else None


class _File:
    """The granules left in one datafile."""

    def __init__(self, number: int, piece: Piece, ends_bytes: list[float], home: int | None) -> None:
        self.number, self.piece, self.ends_bytes, self.home = number, piece, ends_bytes, home
        self.dealt, self.dealt_bytes = 0, 0.0
        self.scanners = 0
        self.offer = 0  # the one of its entries in a heap that still holds


class BlockDealer(Dealer):
    """Block ranges, from the datafile that has the fewest scanners; before 7.2, in address order.

    A server takes those on its own node first. It then helps a node that has more left than servers to read them.
    """

    def __init__(self, scan: TableScan, site: Site, nodes: tuple[int, ...], random: Callable[[], float]) -> None:
        super().__init__(scan, site.release)
        self._random = random
        self._spreads = site.release.has("round-robin datafiles")
        lot_bytes = scan.read_bytes * scan.depth
        least_bytes = lot_bytes if scan.segment.size_bytes > 13 * len(nodes) * lot_bytes else scan.read_bytes
        ends = site.granule_ends(scan.segment, len(nodes), least_bytes)
        self.granules = sum(map(len, ends))
        self.granule_bytes = scan.segment.size_bytes / self.granules
        self._servers: Counter[int | None] = Counter(nodes)
        self._left: defaultdict[int | None, int] = defaultdict(int)
        self._heaps: defaultdict[int | None, list[tuple[int, float, int, int]]] = defaultdict(list)
        self._files = [_File(n, piece, ends[n], self._home(piece)) for n, piece in enumerate(scan.segment.pieces)]
        self._scanning: dict[object, _File] = {}
        for file in self._files:
            self._left[file.home] += len(file.ends_bytes)
            self._offer(file)

    def take(self, server: object, node: int, quantum_bytes: float) -> Granule | None:
        has_choice, left = len(self._files) > 1, self._left
        if last := self._scanning.pop(server, None):
            last.scanners -= 1
            self._offer(last)
        home = node if left.get(node) else None
        if not left.get(home):
            home = max(left, key=lambda other: left[other] - self._servers[other])
            if left[home] <= self._servers[home]:
                return None
        file = self._best(home) if has_choice else self._files[0]
        ends_bytes, start_bytes = file.ends_bytes, file.dealt_bytes
        end_bytes, dealt = ends_bytes[file.dealt], file.dealt + 1
        if 2 * quantum_bytes > self.granule_bytes and dealt < len(ends_bytes):
            end_bytes = start_bytes + quantum_bytes * (round((end_bytes - start_bytes) / quantum_bytes) or 1)
            dealt = bisect(ends_bytes, end_bytes, dealt)
            if dealt == len(ends_bytes):
                end_bytes = ends_bytes[-1]
        left[home] -= dealt - file.dealt
        file.dealt, file.dealt_bytes = dealt, end_bytes
        if has_choice:
            file.scanners += 1
            self._scanning[server] = file
            self._offer(file)
        return Granule(file.piece, start_bytes, end_bytes)

    def _best(self, home: int | None) -> _File:
        while True:
            _, _, number, offer = heappop(self._heaps[home])
            if offer == self._files[number].offer:
                return self._files[number]

    def _offer(self, file: _File) -> None:
        """Of equally busy files, the fullest goes first. Chance keeps like statements from moving in step."""
        file.offer += 1
        if file.dealt < len(file.ends_bytes):
            next_bytes = file.ends_bytes[file.dealt] - file.dealt_bytes
            left_bytes = file.piece.size_bytes - file.dealt_bytes + next_bytes * self._random() / 2
            scanners, fullness = (file.scanners, -left_bytes) if self._spreads else (0, 0.0)
            heappush(self._heaps[file.home], (scanners, fullness, file.number, file.offer))


class WholeDealer(Dealer):
    """Partitions or fixed ranges, the largest first, each read to its end by the server that takes it."""

    def __init__(self, scan: TableScan, release: Release) -> None:
        super().__init__(scan, release)
        bundles = whole_granules(scan.segment, scan.shares)
        self.granules = len(bundles)
        self.granule_bytes = scan.segment.size_bytes / self.granules
        bundles.sort(key=lambda bundle: round(sum(g.end_bytes - g.start_bytes for g in bundle)), reverse=True)
        self._bundles: dict[int | None, deque[list[Granule]]] = {}
        for bundle in bundles:
            self._bundles.setdefault(self._home(bundle[0].piece), deque()).append(bundle)
        self._scanning: dict[object, deque[Granule]] = {}

    def take(self, server: object, node: int, quantum_bytes: float) -> Granule | None:
        if not self._scanning.get(server):
            bundles = self._bundles.get(node) or max(self._bundles.values(), key=len)
            if not bundles:
                return None
            self._scanning[server] = deque(_joined(bundles, quantum_bytes))
        return self._scanning[server].popleft()


def _joined(bundles: deque[list[Granule]], quantum_bytes: float) -> list[Granule]:
    """Takes the next bundle, and those that follow on from it while they all fit in one lot of a sample."""
    first = bundles.popleft()
    piece, start_bytes, end_bytes = first[0]
    while len(first) == 1 and bundles and len(bundles[0]) == 1:
        following = bundles[0][0]
        if following[:2] != (piece, end_bytes) or following.end_bytes - start_bytes > quantum_bytes:
            break
        end_bytes = bundles.popleft()[0].end_bytes
    return [Granule(piece, start_bytes, end_bytes), *first[1:]]
