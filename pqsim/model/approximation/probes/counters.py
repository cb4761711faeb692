"""The devices' counters as a table, and which devices are interchangeable."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from pqsim.model.execution.database import Database
from pqsim.model.hardware.device import Device
from pqsim.model.hardware.disk import SpinningDisk, Volume
from pqsim.model.hardware.metered import MeteredChannel, TokenBucket
from pqsim.oracle.site import Site

Table = NDArray[np.float64]
"""A `Row` for each counter, and a column for each device or each pool of them."""


class Row(IntEnum):
    REQUESTS = 0
    BYTES = 1
    BUSY = 2
    LATENCY = 3
    SEEK = 4
    WAIT = 5
    WRITTEN_BYTES = 6
    METERED_IOS = 7


def buckets(database: Database) -> Iterator[tuple[int, Row, TokenBucket]]:
    """Each with its device's number, and the counter that it is spent by."""
    for number, device in enumerate(database.devices):
        if isinstance(device, Volume | MeteredChannel):
            yield number, Row.BYTES, device.meter.bytes
            if device.meter.ios:
                yield number, Row.METERED_IOS, device.meter.ios


class Pools:
    """Devices that carry the same load in the long run, such as the disks of a stripe set.

    A probe is too short to load them evenly, so each is given the mean of its pool.
    """

    def __init__(self, database: Database) -> None:
        devices = database.devices
        roles = _roles(database)
        numbers: dict[Hashable, int] = {}
        self.of_device = np.array([numbers.setdefault(roles.get(device, device), len(numbers)) for device in devices])
        self.sizes = np.bincount(self.of_device).astype(float)
        examples = [devices[number] for number in np.unique(self.of_device, return_index=True)[1]]
        self.capacities = self.sizes * [device.capacity for device in examples]  # seconds of work in a second
        self.causes = list(dict.fromkeys(device.cause for device in examples))
        self.by_cause = np.array([[device.cause == cause for cause in self.causes] for device in examples], dtype=float)
        self.kinds = np.array([device.cause.kind for device in examples])
        self.is_cpu = self.kinds == "cpu"  # these come first, in the order of their nodes
        # For each number of busy threads: the work that they do in cores, and on each node how much that work grows.
        self.cpu_outputs = np.array(database.machine.nodes[0].cpu.outputs)
        self.cpu_slowdowns = np.array([node.cpu.slowdowns for node in database.machine.nodes])
        self.seeks = np.array([isinstance(device, SpinningDisk) for device in examples])
        self._metered = any(buckets(database))
        # For each counter of each device, its place among the pools' counters when those are laid end to end.
        self._places = (self.of_device[:, np.newaxis] * len(Row) + np.arange(len(Row))).ravel()

    def read(self, database: Database) -> Table:
        """The totals of each pool."""
        counts: list[float] = []
        for d in database.devices:
            counts += [d.requests, d.moved_bytes, d.busy_s, d.latency_s, d.seek_s, d.wait_s, d.written_bytes, 0.0]
        for number, row, bucket in buckets(database) if self._metered else ():
            counts[number * len(Row) + row] = bucket.spent
        totals = np.bincount(self._places, np.fromiter(counts, float, len(counts)))
        return np.asarray(totals, dtype=float).reshape(len(self.sizes), -1).T

    def write(self, database: Database, totals: Table) -> None:
        """Shares out the totals of each pool among its devices."""
        table = (totals / self.sizes)[:, self.of_device].T.tolist()
        for device, column in zip(database.devices, table, strict=True):
            device.requests, device.moved_bytes, device.busy_s, device.latency_s = column[: Row.SEEK]
            device.seek_s, device.wait_s, device.written_bytes = column[Row.SEEK : Row.METERED_IOS]
        for number, row, bucket in buckets(database):
            bucket.spent = table[number][row]


def _roles(database: Database) -> dict[Device, Hashable]:
    roles: dict[Device, Hashable] = {}
    behind: defaultdict[Device, Counter[Hashable]] = defaultdict(Counter)
    for disk, role in zip(database.machine.disks, _drive_roles(database.site), strict=True):
        roles[disk] = role
        for device in filter(None, (disk.controller, disk.storage_cpu)):
            behind[device][role] += 1
    return roles | {device: (device.cause, frozenset(disks.items())) for device, disks in behind.items()}


def _drive_roles(site: Site) -> list[Hashable]:
    layout = site.layout
    outage = site.outage
    roles: list[list[Hashable]] = [
        [drive.group, drive.node, number in outage.slow, number in outage.down]
        for number, drive in enumerate(layout.drives)
    ]
    for name, files in layout.files.items():
        space = layout.tablespaces[name]
        # Files that fill one after another are not alike, and a file's inode is on one of its disks.
        is_even = space.striping != "none" and not (space.files == "cooked" and site.settings.filesystem_io == "none")
        for file in files:
            for column in file.columns:
                roles[column[0]].append(name if is_even else column)
                if column[0] in outage.down and outage.is_degraded(file):
                    for source in outage.sources(file, column):
                        roles[source].append((name, "stands in"))
    return [tuple(role) for role in roles]
