"""What all devices count, and the simplest of them.

A device that serves in arrival order knows each finish time on arrival, so it needs no event of its own.
"""

from functools import lru_cache
from typing import NamedTuple


class Cause(NamedTuple):
    """Something that a process can be held up by."""

    kind: str
    name: str


_shared_cause = lru_cache(maxsize=1024)(Cause)  # one object for all of a group's devices, which is quicker to look up


class Device:
    """A name and counters. Counting never changes the outcome."""

    def __init__(self, name: str, kind: str, group: str) -> None:
        self.name = name
        self.cause = _shared_cause(kind, group)
        self.capacity = 1.0  # seconds of work that it can do in a second
        self.requests = 0.0
        self.moved_bytes = 0.0
        self.written_bytes = 0.0  # those of them that were moved for a write, with its copies and parity
        self.busy_s = 0.0  # with the work that it has accepted, done or not
        self.latency_s = 0.0  # service beyond the time that it is kept busy
        self.seek_s = 0.0
        self.wait_s = 0.0
        self._free_at_s = 0.0

    def used_s(self, now_s: float) -> float:
        """How long the whole of it has been busy so far."""
        return self.busy_s - max(0.0, self._free_at_s - now_s)

    def occupy(self, now_s: float, service_s: float, requests: float = 1) -> float:
        """Serves like requests after those before them, and returns when the last ends."""
        start_s = self._free_at_s if self._free_at_s > now_s else now_s
        self._free_at_s = end_s = start_s + requests * service_s
        self.requests += requests
        self.busy_s += requests * service_s
        self.wait_s += requests * (start_s - now_s)
        return end_s


class Channel(Device):
    """A controller, an adapter or one direction of a link: a bandwidth, and perhaps a limit on requests."""

    def __init__(self, name: str, kind: str, group: str, bytes_per_s: float, iops: float | None = None) -> None:
        super().__init__(name, kind, group)
        self._s_per_byte = 1 / bytes_per_s
        self._least_s = 1 / iops if iops else 0.0

    def carry(self, now_s: float, size_bytes: float, requests: float = 1) -> float:
        service_s = size_bytes * self._s_per_byte
        self.moved_bytes += requests * size_bytes
        return self.occupy(now_s, service_s if service_s > self._least_s else self._least_s, requests)
