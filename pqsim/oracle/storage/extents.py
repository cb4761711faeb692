"""How a new segment grows, by the INITIAL, NEXT and PCTINCREASE of Oracle's STORAGE clause."""

import math

from pqsim.oracle.release import Release
from pqsim.spec.database import Tablespace


def extents_for(size_bytes: float, space: Tablespace, skip_initial: bool = False) -> tuple[int, float]:
    """The extents that one process takes to hold some bytes, and their size together."""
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
