"""Which disk of a stripe set holds each stripe unit of a segment.

Were units dealt in one order for ever, scans would fall into convoys that last a whole run, as real ones do not. So
every round still has one unit on each disk, but rounds differ in their order. How much they differ is a guess.
"""

import math
from functools import cache
from random import Random
from typing import Final

import numpy as np

_EXTENT_BYTES: Final = 64 * 2**20  # the largest that Oracle allocates by itself
_DISTINCT_ROUNDS: Final = 1021  # a prime, so that no round number of bytes comes back to the same order


def draw_rounds(rng: Random) -> list[int]:
    """A random number of 30 bits for each round, which fixes its order."""
    words = np.frombuffer(rng.randbytes(4 * _DISTINCT_ROUNDS), "<u4")
    draws: list[int] = (words >> 2).tolist()
    return draws


class Striping:
    """ASM deals each round in an order of its own. A volume keeps one order, but each extent starts anywhere in it."""

    def __init__(self, width: int, unit_bytes: int, is_asm: bool, draws: list[int]) -> None:
        self._width = width
        self._draws = draws
        self._orders = _shuffled_orders(width) if is_asm else []
        self._units_alike = width * (1 if is_asm else math.ceil(_EXTENT_BYTES / (unit_bytes * width)))

    def column(self, unit: int) -> int:
        draw = self._draws[unit // self._units_alike % len(self._draws)]
        if self._orders:
            unit = self._orders[draw // self._width % len(self._orders)][unit % self._width]
        return (draw + unit) % self._width


@cache
def _shuffled_orders(width: int) -> list[list[int]]:
    """Some orders of the disks. Each may start on any disk, so that there are about as many ways as distinct rounds.

    They are shuffled, since an order with a pattern in it would suit some numbers of disks better than others.
    """
    rng = Random(width)
    return [rng.sample(range(width), width) for _ in range(math.ceil(_DISTINCT_ROUNDS / width))]
