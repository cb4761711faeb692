"""Whether a statement gets its servers, how many, and where. From Oracle's VLDB and Partitioning Guide."""

from collections import deque
from collections.abc import Mapping, Sequence


def adaptive_dop(dop: int, busy_servers: int, default_dop: int) -> int:
    """Adaptive multi-user divides the DOP by a load factor. Oracle publishes no formula, so this one is a guess."""
    return max(1, int(dop / max(1, busy_servers / default_dop)))


def meets_minimum(dop: int, requested_dop: int, min_percent: int) -> bool:
    """PARALLEL_MIN_PERCENT: 10 of 20 passes at 50. A serial statement has got no servers at all."""
    return 100 * (dop if dop > 1 else 0) >= min_percent * requested_dop


def may_start(servers: int, busy_servers: int, target: float) -> bool:
    """Statement queuing. One that could never fit starts when nothing else is active."""
    return busy_servers + servers <= target or busy_servers == 0


def spread(dop: int, set_widths: Sequence[int], free: Mapping[int, int]) -> tuple[int, ...]:
    """The node of each server of a set: evenly over the nodes with room, the least busy first.

    A shortage downgrades, so there may be fewer than `dop`. A set narrower than that is on the first of them.
    """
    left = dict(free)
    turns = deque(sorted(free, key=lambda node: -free[node]))
    nodes: list[int] = []
    while turns and len(nodes) < dop:
        node = turns.popleft()
        servers = sum(width > len(nodes) for width in set_widths)
        if left[node] >= servers:
            left[node] -= servers
            nodes.append(node)
            turns.append(node)
    return tuple(nodes)


def message_buffer_bytes(dop: int, trees: int, instances: int, message_bytes: int) -> float:
    """The shared pool that one statement's table queues take on each of its instances."""
    connections = dop * dop + 2 * dop
    local = connections / instances
    return (3 * local + 2 * (connections - local)) * message_bytes * trees / instances
