"""What all devices count, and the simplest of them.

A device that serves in arrival order knows each finish time on arrival, so it needs no event of its own. Its
methods take the simulated time and two numbers that are both 1 in an exact run: `share`, the part of a request's
time that this call takes, and `count`, the true requests that it stands for.
"""

from typing import NamedTuple


class Cause(NamedTuple):
    """Something that a process can be held up by."""

    kind: str
    name: str


class Device:
    """A name and counters, in true seconds. Counting never changes the outcome."""

    def __init__(self, name: str, kind: str, group: str) -> None:
        self.name = name
        self.cause = Cause(kind, group)
        self.requests = 0.0
        self.moved_bytes = 0.0
        self.busy_s = 0.0
        self.latency_s = 0.0  # service beyond the time that it is kept busy
        self.seek_s = 0.0
        self.wait_s = 0.0
        self._free_at_s = 0.0

    def used_s(self, true_now_s: float) -> float:
        """How long the whole of it would have been busy with the work so far."""
        return self.busy_s

    def occupy(self, now_s: float, service_s: float, share: float, count: float) -> float:
        """Serves a request after those before it, and returns when it ends."""
        start_s = self._free_at_s if self._free_at_s > now_s else now_s
        self._free_at_s = end_s = start_s + service_s * share
        self.requests += count
        self.busy_s += count * service_s
        self.wait_s += count * (start_s - now_s)
        return end_s


class Channel(Device):
    """A controller, an adapter or one direction of a link: a bandwidth, and perhaps a limit on requests."""

    def __init__(self, name: str, kind: str, group: str, bytes_per_s: float, iops: float | None = None) -> None:
        super().__init__(name, kind, group)
        self._s_per_byte = 1 / bytes_per_s
        self._least_s = 1 / iops if iops else 0.0

    def carry(self, now_s: float, size_bytes: float, share: float, count: float) -> float:
        service_s = size_bytes * self._s_per_byte
        self.moved_bytes += count * size_bytes
        return self.occupy(now_s, service_s if service_s > self._least_s else self._least_s, share, count)
