"""The buffer cache, as amounts rather than blocks."""

import math
from collections.abc import Mapping

from pqsim.oracle.program import Io
from pqsim.oracle.site import Site
from pqsim.oracle.storage.dictionary import Stored


class BufferCache:
    """How much of each table and index is resident. New blocks push out old ones at random.

    The instances' caches count as one. Shipping blocks between them is left out.
    """

    def __init__(self, size_bytes: float) -> None:
        self.size_bytes = size_bytes
        self.resident_bytes: dict[Stored | None, float] = {}

    def hold(self, wanted_bytes: Mapping[Stored | None, float]) -> None:
        """Puts so much of each table or index in the free buffers, or the same share of each if they are too few."""
        free_bytes = max(0, self.size_bytes - sum(self.resident_bytes.values()))
        total_bytes = sum(wanted_bytes.values())
        for stored, size_bytes in wanted_bytes.items():
            self.resident_bytes[stored] = size_bytes * min(1, free_bytes / total_bytes)

    def warm(self, looked_up: list[Stored]) -> None:
        """A database that has been serving lookups holds their indexes first, and then some of each table."""
        for group in [s for s in looked_up if s.height], [s for s in looked_up if not s.height]:
            self.hold({stored: stored.size_bytes for stored in group if stored not in self.resident_bytes})

    def missed_bytes(self, stored: Stored, wanted_bytes: float, size_bytes: float, in_order: bool) -> float:
        """How much must be read from disk, of blocks wanted from within `size_bytes` of a table or index."""
        resident_bytes = min(size_bytes, self.resident_bytes.get(stored, 0))
        absent_bytes = size_bytes - resident_bytes
        never_bytes = max(0, size_bytes - self.size_bytes)
        if in_order:
            # What is too large for the cache pushes out its own start before coming round to it again.
            if never_bytes:
                return wanted_bytes
            return min(wanted_bytes, size_bytes) * absent_bytes / size_bytes
        # The absent part decays exponentially as random blocks come in, until the cache is full.
        filling_bytes = size_bytes * math.log(max(1, absent_bytes / never_bytes)) if never_bytes else math.inf
        first_bytes = absent_bytes * -math.expm1(-min(wanted_bytes, filling_bytes) / size_bytes)
        return first_bytes + max(0, wanted_bytes - filling_bytes) * never_bytes / size_bytes

    def admit(self, stored: Stored | None, size_bytes: float) -> None:
        """Takes in blocks; those of no table or index are a spill's, or undo."""
        resident = self.resident_bytes
        free_bytes = max(0, self.size_bytes - sum(resident.values()))
        kept = math.exp(-max(0, size_bytes - free_bytes) / self.size_bytes)
        own_bytes = resident.pop(stored, 0) + size_bytes
        for other in resident:
            resident[other] *= kept
        resident[stored] = min(
            own_bytes, stored.size_bytes if stored else math.inf, self.size_bytes - sum(resident.values())
        )


def starting_cache(site: Site) -> BufferCache:
    """Warm, unless its size is only a guess: that would make disks look idle on no evidence."""
    cache = BufferCache(site.settings.cache_bytes * max(1, site.outage.nodes_up))
    cache.hold(site.dictionary.resident_bytes)
    if site.settings.cache_is_sized:
        stages = [stage for cursor in site.all_cursors for phase in cursor.alone.phases for stage in phase.stages]
        ios = [demand.request for stage in stages for demand in stage.demands if isinstance(demand.request, Io)]
        cache.warm(list(dict.fromkeys(io.cached for io in ios if io.cached and io.order == "random")))
    return cache
