"""The coordinator's hand of granules, dealt to servers as they come free."""

from abc import ABC, abstractmethod
from collections import Counter, deque
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import accumulate

from pqsim.oracle.granules import Granule, block_granule_ends, whole_granules
from pqsim.oracle.layout import Piece
from pqsim.oracle.program import TableScan
from pqsim.oracle.release import Release


class Dealer(ABC):
    granules: int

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

    def __init__(self, number: int, piece: Piece, ends_bytes: list[float]) -> None:
        self.number, self.piece, self.ends_bytes = number, piece, deque(ends_bytes)
        self.dealt_bytes = 0.0
        self.scanners = 0
        self.offer = 0  # the one of its entries in a heap that still holds


class BlockDealer(Dealer):
    """Block ranges, from the datafile that has the fewest scanners; before 7.2, in address order.

    A server takes those on its own node first. It then helps a node that has more left than servers to read them.
    """

    def __init__(self, scan: TableScan, release: Release, nodes: tuple[int, ...], random: Callable[[], float]) -> None:
        super().__init__(scan, release)
        self._random = random
        self._spreads = release.has("round-robin datafiles")
        lot_bytes = scan.read_bytes * scan.depth
        least_bytes = lot_bytes if scan.segment.size_bytes > 13 * len(nodes) * lot_bytes else scan.read_bytes
        ends = block_granule_ends(scan.segment, len(nodes), least_bytes, release)
        self.granules = sum(map(len, ends))
        self._servers: Counter[int | None] = Counter(nodes)
        self._left: Counter[int | None] = Counter()
        self._heaps: dict[int | None, list[tuple[tuple[float, ...], int, int]]] = {}
        self._files = [_File(n, *both) for n, both in enumerate(zip(scan.segment.pieces, ends, strict=True))]
        self._scanning: dict[object, _File] = {}
        for file in self._files:
            self._left[self._home(file.piece)] += len(file.ends_bytes)
            self._offer(file)

    def take(self, server: object, node: int, quantum_bytes: float) -> Granule | None:
        if last := self._scanning.pop(server, None):
            last.scanners -= 1
            self._offer(last)
        home: int | None = node
        if not self._left[home]:
            home = max(self._left, key=lambda other: self._left[other] - self._servers[other])
            if self._left[home] <= self._servers[home]:
                return None
        while True:
            _, number, offer = heappop(self._heaps[home])
            file = self._files[number]
            if offer == file.offer:
                break
        start_bytes, end_bytes = file.dealt_bytes, file.ends_bytes.popleft()
        self._left[home] -= 1
        if quantum_bytes and file.ends_bytes:
            end_bytes = start_bytes + quantum_bytes * max(1, round((end_bytes - start_bytes) / quantum_bytes))
            end_bytes = min(end_bytes, file.piece.size_bytes)
            while file.ends_bytes and file.ends_bytes[0] <= end_bytes:
                file.ends_bytes.popleft()
                self._left[home] -= 1
        file.dealt_bytes = end_bytes
        file.scanners += 1
        self._scanning[server] = file
        self._offer(file)
        return Granule(file.piece, start_bytes, end_bytes)

    def _offer(self, file: _File) -> None:
        """Of equally busy files, the fullest goes first. Chance keeps like statements from moving in step."""
        file.offer += 1
        if file.ends_bytes:
            next_bytes = file.ends_bytes[0] - file.dealt_bytes
            left_bytes = file.piece.size_bytes - file.dealt_bytes + next_bytes * self._random() / 2
            rank = (file.scanners, -left_bytes) if self._spreads else ()
            heappush(self._heaps.setdefault(self._home(file.piece), []), (rank, file.number, file.offer))


class WholeDealer(Dealer):
    """Partitions or fixed ranges, the largest first, each read to its end by the server that takes it."""

    def __init__(self, scan: TableScan, release: Release) -> None:
        super().__init__(scan, release)
        bundles = whole_granules(scan.segment, scan.shares)
        self.granules = len(bundles)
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
            self._scanning[server] = deque(bundles.popleft())
        return self._scanning[server].popleft()
