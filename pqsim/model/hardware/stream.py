"""Requests to a datafile, split over its disks and carried to or from a node."""

from pqsim.model.hardware.device import Device
from pqsim.model.hardware.disk import Disk, Trail
from pqsim.model.hardware.machine import Path

# A sample keeps this many requests in each stripe unit, and skips the rest of a longer one.
_REQUESTS_KEPT_PER_UNIT = 32
# Writes that a controller's cache may be ahead of each disk. More would only make reads queue behind them, since
# the disks here serve in arrival order and real controllers put reads first.
_MOST_CACHED_WRITES = 4


class Stream:
    """One process's place in a datafile.

    A transfer flows through its disk, controller, adapter and links at once, and ends when the slowest has done.

    `cursor_bytes` picks the disk. It moves on by one request at a time, so that streams meet on the disks of a stripe
    set as they really would, even when each request stands for many. `at_bytes` is the true place on the disk.
    """

    __slots__ = (
        "_stride",
        "at_bytes",
        "cursor_bytes",
        "offload_s_per_byte",
        "path",
        "returned_share",
        "slowest",
        "trail",
    )

    def __init__(self, path: Path, cursor_bytes: float, trail: Trail | None, request_bytes: float, pace: float) -> None:
        self.path, self.cursor_bytes, self.trail = path, cursor_bytes, trail
        self.at_bytes = 0.0
        self.offload_s_per_byte, self.returned_share = 0.0, 1.0
        self.slowest: Device = path.columns[0][0]
        self._stride = max(1, int(min(pace, path.file.unit_bytes / request_bytes / _REQUESTS_KEPT_PER_UNIT)))

    def end(self) -> None:
        if self.trail:
            self.trail.ended = True

    def transfer(
        self, now_s: float, write: bool, size_bytes: float, requests: int, share: float, count: float
    ) -> float:
        """Issues like requests together, and returns when the last ends. `slowest` is then the device it waited for."""
        path, end_s = self.path, now_s
        columns, unit_bytes = path.columns, path.file.unit_bytes
        left = requests
        while left:
            left -= 1
            unit, within_bytes = int(self.cursor_bytes // unit_bytes), self.cursor_bytes % unit_bytes
            self.cursor_bytes += size_bytes * self._stride
            fits = within_bytes + size_bytes <= unit_bytes or len(columns) == 1
            for number, part_bytes in ((unit, size_bytes),) if fits else self._split(unit, within_bytes, size_bytes):
                if write and path.is_redundant:
                    end_s = self._write_redundantly(now_s, end_s, number, part_bytes, size_bytes, share, count)
                else:
                    disk = columns[number % len(columns)][0]
                    end_s = self._visit(now_s, end_s, disk, write, self.trail, part_bytes, share, count)
        for channel in path.channels:
            done_s = channel.carry(now_s, size_bytes * self.returned_share, share * requests, count * requests)
            if done_s > end_s:
                end_s, self.slowest = done_s, channel
        return end_s + path.latency_s * share

    def _split(self, first_unit: int, within_bytes: float, size_bytes: float) -> list[tuple[int, float]]:
        """A request that spans stripe units becomes one for each disk that it touches."""
        unit_bytes, width = self.path.file.unit_bytes, len(self.path.columns)
        units, last_bytes = divmod(within_bytes + size_bytes, unit_bytes)
        rounds, extra = divmod(int(units), width)
        parts = [float(unit_bytes * (rounds + (turn < extra))) for turn in range(min(width, int(units) + 1))]
        parts[extra] += last_bytes
        parts[0] -= within_bytes
        return [(first_unit + turn, part_bytes) for turn, part_bytes in enumerate(parts) if part_bytes > 0]

    def _visit(
        self,
        now_s: float,
        end_s: float,
        disk: Disk,
        write: bool,
        trail: Trail | None,
        size_bytes: float,
        share: float,
        count: float,
    ) -> float:
        """One request to one disk. Returns the later of its end and `end_s`."""
        busy_s = disk.busy_s
        done_s = disk.serve(now_s, write, trail, self.at_bytes, size_bytes, share, count)
        if write and disk.write_cache_bytes:
            service_s = share * (disk.busy_s - busy_s) / count
            done_s -= service_s * min(_MOST_CACHED_WRITES, disk.write_cache_bytes // size_bytes)
        if done_s > end_s:
            end_s, self.slowest = done_s, disk
        if disk.controller and (done_s := disk.controller.carry(now_s, size_bytes, share, count)) > end_s:
            end_s, self.slowest = done_s, disk.controller
        if self.offload_s_per_byte and disk.storage_cpu:
            done_s = disk.storage_cpu.occupy(now_s, size_bytes * self.offload_s_per_byte, share, count)
            if done_s > end_s:
                end_s, self.slowest = done_s, disk.storage_cpu
        return end_s

    def _write_redundantly(
        self, now_s: float, end_s: float, unit: int, part_bytes: float, size_bytes: float, share: float, count: float
    ) -> float:
        """Every mirror is written. Parity costs little for a whole stripe, and otherwise two reads and two writes."""
        file, columns = self.path.file, self.path.columns
        width = len(columns)
        column = columns[unit % width]
        if file.parity and not (
            size_bytes >= (width - 1) * file.unit_bytes or (self.trail and column[0].write_cache_bytes)
        ):
            parity = columns[(unit + 1 + unit // width % (width - 1)) % width]
            for disk in column[0], parity[0]:
                for write in False, True:
                    end_s = self._visit(now_s, end_s, disk, write, None, part_bytes, share, count)
            return end_s
        for disk in column:
            stored_bytes = part_bytes * width / (width - file.parity)
            end_s = self._visit(now_s, end_s, disk, True, self.trail, stored_bytes, share, count)
        return end_s
