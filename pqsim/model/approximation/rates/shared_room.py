"""Phases that outrun the database writers share the cache's room for dirty blocks. Alone, each had all of it."""

from dataclasses import replace

import numpy as np

from pqsim.model.approximation.rates.profile import Profile


def sharing_the_room(
    profiles: list[Profile], counts: list[int], block_times_s: list[float], room_blocks: float
) -> list[Profile]:
    """The profiles of a mix's members, with the time that the writers must give each before it can end.

    That is all its time alone, since they never caught up, and then the blocks that it left and now has no room for.
    """
    left_blocks = np.minimum(room_blocks, [each.measurement.dirty_blocks for each in profiles])
    excess_blocks = left_blocks * (1 - room_blocks / (left_blocks @ counts))
    found = []
    for each, blocks, block_s in zip(profiles, excess_blocks, block_times_s, strict=True):
        needed_s = np.where(each.processes > 0, each.measurement.time_s + blocks * block_s, 0)
        found.append(replace(each, writer_s=np.maximum(each.writer_s, needed_s)) if block_s else each)
    return found
