"""Requests to a datafile, split over its disks and carried to or from a node."""

from typing import Final

from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.disk import Disk, SequentialRun
from pqsim.model.hardware.striping import Striping
from pqsim.oracle.storage.layout import Datafile

# Writes that a cache may be ahead of each disk. More would only make reads queue behind them, since
# requests here end in arrival order and real controllers put reads first.
_MOST_CACHED_WRITES: Final = 4


class Path:
    """A datafile's disks, and what lies between them and one node."""

    def __init__(
        self,
        file: Datafile,
        columns: tuple[tuple[Disk, ...], ...],
        striping: Striping,
        channels: tuple[Channel, ...],
        latency_s: float,
        is_remote: bool,
        asked: Device,
    ) -> None:
        self.file = file
        self.unit_bytes = float(file.unit_bytes)
        self.bytes_per_column = float(file.bytes_per_column)
        self.columns = columns
        self.striping = striping
        self.channels = channels  # beyond the controllers
        self.latency_s = latency_s
        self.is_remote = is_remote
        self.asked = asked  # counts the bytes that processes ask for, before any mirroring or parity


class Stream:
    """One process's place in a datafile.

    A transfer flows through its disk, controller, adapter and links at once, and ends when the slowest has done.
    """

    def __init__(self, path: Path, offset_bytes: float, run: SequentialRun | None) -> None:
        self.path = path
        self.offset_bytes = offset_bytes  # in the file, which picks the disk; each request moves it on
        self.arm_bytes = 0.0  # on the disk, which sets the length of a seek
        self.run = run
        self.offload_s_per_byte = 0.0
        self.returned_share = 1.0
        self.slowest: Device = path.columns[0][0]

    def transfer(self, now_s: float, write: bool, size_bytes: float, requests: int = 1) -> float:
        """Issues like requests together, and returns when the last ends. `slowest` is then the device it waited for."""
        path = self.path
        path.asked.moved_bytes += requests * size_bytes
        if write:
            path.asked.written_bytes += requests * size_bytes
            for channel in path.channels:
                channel.written_bytes += requests * size_bytes
        end_s = now_s
        for _ in range(requests):
            offset_bytes = self.offset_bytes
            self.offset_bytes += size_bytes
            unit = int(offset_bytes / path.unit_bytes)
            if len(path.columns) == 1 or offset_bytes + size_bytes <= (unit + 1) * path.unit_bytes:
                end_s = self._move(now_s, end_s, write, path.striping.column(unit), size_bytes, size_bytes)
            else:
                for column, part_bytes in self._split(offset_bytes, size_bytes):
                    end_s = self._move(now_s, end_s, write, column, part_bytes, size_bytes)
        for channel in path.channels:
            done_s = channel.carry(now_s, size_bytes * self.returned_share, requests)
            if done_s > end_s:
                end_s = done_s
                self.slowest = channel
        return end_s + path.latency_s

    def _move(
        self, now_s: float, end_s: float, write: bool, column: int, part_bytes: float, size_bytes: float
    ) -> float:
        """The part of a request that lies in one column. Returns the later of its end and `end_s`."""
        if write:
            return self._write(now_s, end_s, column, part_bytes, size_bytes)
        return self._visit(now_s, end_s, self.path.columns[column][0], False, self.run, part_bytes)

    def _split(self, offset_bytes: float, size_bytes: float) -> list[tuple[int, float]]:
        """A request that spans stripe units becomes one for each disk that it touches."""
        path = self.path
        unit_bytes = path.unit_bytes
        width = len(path.columns)
        first_unit, within_bytes = divmod(offset_bytes, unit_bytes)
        units, last_bytes = divmod(within_bytes + size_bytes, unit_bytes)
        rounds, extra = divmod(int(units), width)
        parts = [unit_bytes * (rounds + (turn < extra)) for turn in range(min(width, int(units) + 1))]
        parts[extra] += last_bytes
        parts[0] -= within_bytes
        if rounds:  # it touches every disk, so their order is of no account
            columns = [(int(first_unit) + turn) % width for turn in range(width)]
        else:
            columns = [path.striping.column(int(first_unit) + turn) for turn in range(len(parts))]
        return [(column, part_bytes) for column, part_bytes in zip(columns, parts, strict=True) if part_bytes > 0]

    def _visit(
        self, now_s: float, end_s: float, disk: Disk, write: bool, run: SequentialRun | None, size_bytes: float
    ) -> float:
        """One request to one disk. Returns the later of its end and `end_s`."""
        controller = disk.controller
        if disk.read_cache and controller and not write and disk.read_cache.hits():
            latency_s = disk.read_cache.draw_latency_s()
            controller.latency_s += latency_s
        else:
            latency_s = 0.0
            busy_s = disk.busy_s
            done_s = disk.serve(now_s, write, run, self.arm_bytes, size_bytes)
            if write and disk.write_cache_bytes:
                done_s -= (disk.busy_s - busy_s) * min(_MOST_CACHED_WRITES, disk.write_cache_bytes // size_bytes)
            if done_s > end_s:
                end_s = done_s
                self.slowest = disk
            controller = disk.controller  # a stand-in for a missing disk has only now chosen its source
        if controller and (done_s := controller.carry(now_s, size_bytes) + latency_s) > end_s:
            end_s = done_s
            self.slowest = controller
        if self.offload_s_per_byte and disk.storage_cpu:
            done_s = disk.storage_cpu.occupy(now_s, size_bytes * self.offload_s_per_byte)
            if done_s > end_s:
                end_s = done_s
                self.slowest = disk.storage_cpu
        return end_s

    def _write(self, now_s: float, end_s: float, column: int, part_bytes: float, size_bytes: float) -> float:
        """Every mirror is written. Parity costs little for a whole stripe, and otherwise two reads and two writes."""
        file = self.path.file
        columns = self.path.columns
        width = len(columns)
        disks = columns[column]
        if file.parity and not (size_bytes >= (width - 1) * file.unit_bytes or (self.run and disks[0].gathers_stripes)):
            row = int(self.offset_bytes // (file.unit_bytes * width))
            parity = columns[(column + 1 + row % (width - 1)) % width]
            for disk in disks[0], parity[0]:
                for write in False, True:
                    end_s = self._visit(now_s, end_s, disk, write, None, part_bytes)
                _count_write(disk, 2 * part_bytes)
            return end_s
        if file.parity:
            part_bytes = part_bytes * width / (width - 1)
        for disk in disks:
            end_s = self._visit(now_s, end_s, disk, True, self.run, part_bytes)
            _count_write(disk, part_bytes)
        return end_s


def _count_write(disk: Disk, size_bytes: float) -> None:
    disk.written_bytes += size_bytes
    if disk.controller:
        disk.controller.written_bytes += size_bytes
