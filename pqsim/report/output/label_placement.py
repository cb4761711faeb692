"""Places the labels of a scatter chart so that none covers another, or a point.

A greedy search: each label in turn takes the nearest free place to its point. All lengths are in one unit, any.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Pair = Sequence[float]
_STEPS = 60  # places tried along each side of the plot


def place_labels(points: Sequence[Pair], sizes: Sequence[Pair], plot: Pair, clearance: float) -> list[Pair]:
    """The centre of each label, given its width and height, inside a plot whose corner is at (0, 0).

    Earlier labels get the better places. `clearance` is the radius that is kept free round each point.
    """
    taken = [(x, y, 2 * clearance, 2 * clearance) for x, y in points]
    centres: list[Pair] = []
    for (x, y), (width, height) in zip(points, sizes, strict=True):
        beside = width / 2 + clearance + 0.01
        above = height / 2 + clearance + 0.01
        across, up = np.meshgrid(
            _candidates([x + beside, x - beside, x], width, plot[0]),
            _candidates([y, y + above, y - above], height, plot[1]),
        )
        gap = np.hypot(np.maximum(abs(across - x) - width / 2, 0), np.maximum(abs(up - y) - height / 2, 0))
        penalty = np.round(gap + 0.1 * abs(up - y), 3)  # level with its point, a label is easiest to match
        for other_x, other_y, other_width, other_height in taken:
            overlaps = (2 * abs(across - other_x) < width + other_width) & (
                2 * abs(up - other_y) < height + other_height
            )
            penalty += overlaps * sum(plot)
        best = int(penalty.argmin())
        centre = float(across.flat[best]), float(up.flat[best])
        centres.append(centre)
        taken.append((*centre, width, height))
    return centres


def _candidates(nearest: Sequence[float], size: float, room: float) -> NDArray[np.float64]:
    """Centres along one axis at which a label of this size stays inside the plot."""
    centres = np.array([*nearest, *np.linspace(0, room, _STEPS)], dtype=np.float64)
    return centres.clip(size / 2, room - size / 2)
