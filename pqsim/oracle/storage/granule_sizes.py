"""How a scan is cut into granules."""

import math
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from pqsim.oracle.release import Release
from pqsim.oracle.storage.layout import Piece, Segment

_NOMINAL_BYTES = 1_000_000 * 2**10


class Granule(NamedTuple):
    """A range of bytes within one piece of a segment."""

    piece: Piece
    start_bytes: float
    end_bytes: float


def block_granule_ends(segment: Segment, dop: int, read_bytes: int, release: Release) -> list[list[float]]:
    """For each piece, where its block granules end. None is smaller than a read.

    There are 13 to 100 for each server, as Antognini and Lewis observed. Oracle 7 is believed to have used three
    rounds, covering 9/13, 3/13 and 1/13 of the table.
    """
    rounds: tuple[tuple[float, float], ...]  # each round's share of the table, and its granules
    if release.is_oracle7:
        rounds = ((9 / 13, dop), (3 / 13, dop), (1 / 13, dop))
    else:
        rounds = ((1, min(max(segment.size_bytes / _NOMINAL_BYTES, 13 * dop), 100 * dop)),)
    return [
        _cut(piece.size_bytes, piece.size_bytes / segment.size_bytes, rounds, read_bytes) for piece in segment.pieces
    ]


def _cut(size_bytes: float, share: float, rounds: Iterable[tuple[float, float]], read_bytes: int) -> list[float]:
    sizes = []
    for round_share, granules in rounds:
        count = math.ceil(granules * share - 1e-9) or 1
        sizes += [size_bytes * round_share / count] * count
    ends = {round(end_bytes / read_bytes) * read_bytes for end_bytes in accumulate(sizes[:-1])}
    return [*sorted(end_bytes for end_bytes in ends if 0 < end_bytes < size_bytes), size_bytes]


def whole_granules(segment: Segment, shares: Iterable[float]) -> list[list[Granule]]:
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
