"""How a scan is cut into block granules."""

import math
from collections.abc import Iterable
from itertools import accumulate

from pqsim.oracle.release import Release
from pqsim.oracle.storage.layout import Segment

_NOMINAL_BYTES = 1_000_000 * 2**10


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
