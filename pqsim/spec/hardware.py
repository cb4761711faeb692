"""The machine: nodes, CPUs, memory, storage and the links between them."""

import math
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pqsim.spec import limits
from pqsim.spec.base import Guessed, Named, Spec
from pqsim.spec.catalogue import Part
from pqsim.spec.errors import KeyProblem, unknown
from pqsim.spec.processor import Cpu
from pqsim.spec.units import Amount, Capacity, Count, Number, Rate, Seconds, Share, Size

# Each kind of disk and the keys that it has. A disk is of the first kind whose first key it gives, or else flash.
_DISK_KEYS = {
    "spinning": (
        *("rpm", "track_seek", "average_seek", "full_seek", "overhead"),
        *("read_ahead", "cache_segments", "queue_depth", "write_cache", "interface_rate"),
    ),
    "flash": ("latency", "write_latency", "iops", "write_iops", "io_size", "burst"),
}
_FASTEST_1990S_BYTES_PER_S = 20e6  # a drive's rate tells its era, from which its other figures are guessed
# As in DiskSim's models of a Barracuda 4LP and of a Cheetah 15K.5, the newest that was measured.
_LEAST_READ_AHEAD_BYTES = 140 * 2**10
_MOST_READ_AHEAD_BYTES = 600 * 2**10


class Burst(Spec):
    """What a cloud volume or instance can do above its baseline, on credits that it earns while below it."""

    rate_bytes_per_s: Rate | None = None
    """Throughput while credits last."""
    iops: Amount | None = Field(default=None, gt=0)
    """I/Os a second while credits last."""
    duration_s: Seconds = Field(gt=0)
    """How long a full balance lasts at those rates."""
    credits: Share = 1
    """How full the balance is at the first request."""


class Metered(Part):
    """A part whose limits may be a cloud provider's caps."""

    io_size_bytes: Size | None = Field(default=None, ge=512)
    """Cloud: the most that counts as one I/O against `iops`; a larger request counts as several."""
    burst: Burst | None = None
    """Cloud: higher rates for a while. The part's own rates are then its baseline."""

    @property
    def is_metered(self) -> bool:
        return bool(self.io_size_bytes or self.burst)

    def _check_burst(self, bytes_per_s: float, iops: float | None) -> None:
        if self.burst is None:
            return
        if not self.burst.given("rate", "iops"):
            raise KeyProblem("burst", "needs a 'rate', 'iops' or both")
        if (self.burst.rate_bytes_per_s or bytes_per_s) < bytes_per_s:
            raise KeyProblem("burst.rate", "must not be below the baseline; raise it, or set 'burst' to null")
        if self.burst.iops and not (iops and iops <= self.burst.iops):
            raise KeyProblem("burst.iops", "needs a baseline 'iops' that is no higher")


class Disk(Metered):
    """A spinning disk if it has `rpm`, otherwise flash."""

    capacity_bytes: Guessed[Capacity] = 10**12
    """Decimal, as on the data sheet."""
    transfer_rate_bytes_per_s: Rate
    """Sustained reads."""
    write_rate_bytes_per_s: Rate | None = None
    """Sustained writes; by default the same."""
    rpm: Count | None = Field(default=None, ge=100)
    """Spindle speed."""
    average_seek_s: Guessed[Seconds | None] = None
    """Mean seek between random places; by default one revolution, a guess."""
    track_seek_s: Guessed[Seconds | None] = None
    """Shortest seek; by default a sixth of the average, a guess."""
    full_seek_s: Guessed[Seconds | None] = None
    """Longest seek; by default 1.9 times the average, a guess."""
    overhead_s: Guessed[Seconds] = 0.0005
    """The command time of a request that moves the arm. A guess, and 0.2 ms for a drive faster than 20 MB/s."""
    read_ahead_bytes: Guessed[Size | None] = None
    """How far an idle arm reads on for a stream; by default two revolutions' worth, from 140k to 600k. A guess."""
    cache_segments: Guessed[Count | None] = Field(default=None, gt=0, le=4096)
    """Streams that it holds read-ahead for at once; by default 3 up to 20 MB/s and 16 above, a guess."""
    queue_depth: Guessed[Count | None] = Field(default=None, gt=0, le=65536)
    """Commands that it may reorder; 1 is arrival order. By default 1 up to 20 MB/s and 32 above, a guess."""
    write_cache_bytes: Guessed[Size] = 0
    """The drive's own. It is off by default, as a database needs it to be unless it has a battery."""
    interface_rate_bytes_per_s: Guessed[Rate | None] = None
    """The rate at which it delivers from its buffer; by default three times `transfer_rate`, a guess."""
    latency_s: Guessed[Seconds] = 0.0001
    """Flash: time to the first byte. The default is a guess."""
    write_latency_s: Seconds | None = None
    """Flash: the same for writes; by default `latency`."""
    iops: Guessed[Amount | None] = Field(default=None, gt=0)
    """Flash: most reads a second; by default no limit."""
    write_iops: Amount | None = Field(default=None, gt=0)
    """Flash: most writes a second; by default `iops`."""

    @property
    def kind(self) -> str:
        return next((kind for kind, keys in _DISK_KEYS.items() if self.given(keys[0])), "flash")

    @property
    def is_spinning(self) -> bool:
        return self.kind == "spinning"

    @property
    def revolution_s(self) -> float:
        return 60 / self.rpm if self.rpm else 0.0

    def with_defaults(self) -> Self:
        """With a spinning disk's figures that were left out guessed from those that were given."""
        if not self.rpm:
            return self
        given = {name for name in self.model_fields_set if getattr(self, name) is not None}
        revolution_s = self.revolution_s
        two_turns_bytes = round(2 * revolution_s * self.transfer_rate_bytes_per_s)
        is_old = self.transfer_rate_bytes_per_s <= _FASTEST_1990S_BYTES_PER_S
        average_s = self.average_seek_s
        if average_s is None:
            average_s = min(max(revolution_s, 2 * (self.track_seek_s or 0)), (self.full_seek_s or math.inf) / 1.9)
            average_s = max(average_s, self.track_seek_s or 0)
        guesses = {
            "average_seek_s": average_s,
            "track_seek_s": average_s / 6,
            "full_seek_s": average_s * 1.9,
            "overhead_s": self.overhead_s if is_old else 0.0002,
            "read_ahead_bytes": min(_MOST_READ_AHEAD_BYTES, max(_LEAST_READ_AHEAD_BYTES, two_turns_bytes)),
            "cache_segments": 3 if is_old else 16,
            "queue_depth": 1 if is_old else 32,
            "interface_rate_bytes_per_s": 3 * max(self.transfer_rate_bytes_per_s, self.write_rate_bytes_per_s or 0),
        }
        missing = {name: value for name, value in guesses.items() if name not in given}
        return self.model_copy(update=missing) if missing else self

    @property
    def own_keys(self) -> tuple[str, ...]:
        return _DISK_KEYS[self.kind]

    @property
    def foreign_keys(self) -> dict[str, str]:
        """The keys that only other kinds of disk have, each with such a kind."""
        own_keys = self.own_keys
        return {key: kind for kind, keys in _DISK_KEYS.items() for key in keys if key not in own_keys}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if foreign := self.given(*self.foreign_keys):
            other = self.foreign_keys[foreign[0]]
            sign = f"no {_DISK_KEYS[other][0]!r}" if self.kind == "flash" else repr(self.own_keys[0])
            problem = f"is for {other} disks, but this one has {sign}; remove what does not apply, or set it to null"
            raise KeyProblem(foreign[0], problem)
        seeks_s = {"track_seek": self.track_seek_s, "average_seek": self.average_seek_s, "full_seek": self.full_seek_s}
        given = [(key, seek_s) for key, seek_s in seeks_s.items() if seek_s is not None]
        for (shorter, shorter_s), (longer, longer_s) in pairwise(given):
            if shorter_s > longer_s:
                raise KeyProblem(shorter, f"must not exceed {longer!r}")
        if self.is_metered and (apart := self.given("write_rate", "write_iops")):
            raise KeyProblem(apart[0], "does not go with 'io_size' or 'burst': reads and writes share a volume's caps")
        self._check_burst(self.transfer_rate_bytes_per_s, self.iops)
        return self


class Adapter(Metered):
    """A node's path to all its storage."""

    bandwidth_bytes_per_s: Rate
    """Shared by reads and writes."""
    iops: Amount | None = Field(default=None, gt=0)
    """Most requests a second; by default no limit."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_burst(self.bandwidth_bytes_per_s, self.iops)
        return self


class Controller(Adapter):
    """A bus or array controller in front of some disks."""

    write_cache_bytes: Size = 0
    """Writes are acknowledged from this cache while it has room."""
    read_cache_bytes: Size = 0
    """Its memory or flash cache. The share of the group's tables and indexes that fits is read without a disk."""
    cache_latency_s: Guessed[Seconds] = 0.0002
    """The time to the first byte of such a read. A guess."""


class Interconnect(Part):
    """A node's link to the other nodes."""

    bandwidth_bytes_per_s: Guessed[Rate] = 1.25e9
    """Per node, each way."""
    latency_s: Guessed[Seconds] = 0.00005
    """One way."""


class Storage(Spec):
    """A group of like disks. Counts are per node under `mpp`, or if `local`."""

    disks: Count = Field(default=1, gt=0)
    """How many."""
    disk: Disk
    """What each is."""
    controllers: Count = Field(default=1, gt=0)
    """How many."""
    controller: Guessed[Controller | None] = None
    """What each is; by default controllers set no limit."""
    attach: Literal["round_robin", "blocks"] | tuple[int, ...] = "round_robin"
    """Disk i is on controller i mod n, or neighbours share one, or a list gives each disk's controller."""
    multipath: bool = False
    """If a controller is lost, the group's others take over its disks."""
    local: bool = False
    """In a cluster: every node has such a group to itself."""
    offload: Cpu | None = None
    """Processors behind each controller that filter direct scans (smart scan)."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if isinstance(self.attach, tuple):
            if len(self.attach) != self.disks:
                raise KeyProblem("attach", f"must list a controller for each of {self.disks} disks")
            if strays := [index for index in self.attach if index not in range(self.controllers)]:
                raise KeyProblem("attach", f"there is no controller {strays[0]}: they are 0..{self.controllers - 1}")
        return self


class Hardware(Spec):
    """Like nodes and their storage."""

    architecture: Literal["smp", "cluster", "mpp"] = "smp"
    """One node, nodes that share the disks, or nodes that each have their own."""
    nodes: Count = Field(default=1, gt=0, le=limits.NODES)
    """Each runs one instance."""
    cpu: Cpu = Cpu.unset()
    """Per node."""
    node_slowdowns: tuple[Annotated[Number, Field(ge=1, le=1000)], ...] = ()
    """From node 0 on: how many times the CPU time each takes for the same work. Nodes not listed take 1."""
    node_contention: tuple[Share, ...] = ()
    """From node 0 on: what each other busy core adds to that, as with slow or ill-placed memory."""
    memory_bytes: Guessed[Size] = Field(default=16 * 2**30, ge=2**20)
    """Per node. If it is not given, the default only sizes the SGA and PGA that are not, and nothing is paged."""
    interconnect: Interconnect = Interconnect.unset()
    """Per node."""
    adapter: Guessed[Adapter | None] = None
    """Per node; by default it sets no limit."""
    storage: Named[Storage] = Field(min_length=1)
    """Named groups of disks."""
    os_read_ahead_bytes: Guessed[Size] = Field(default=128 * 2**10, le=2**30)
    """How far the operating system reads ahead of a scan of cooked files, unless I/O is direct. Linux's default."""
    log_writer_rate_bytes_per_s: Guessed[Rate] = 1e9
    """The most redo that an instance's log writer passes on, whatever the disks could take. A guess."""
    swap: str | None = None
    """The storage group whose first disk takes paging; by default the first group."""

    def is_local(self, group: str) -> bool:
        """Whether each node has its own copy of a storage group."""
        return self.architecture == "mpp" or self.storage[group].local

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.architecture == "smp" and self.nodes > 1:
            raise KeyProblem("nodes", "an smp has one node; set 'architecture' to cluster or mpp")
        if self.swap is not None and self.swap not in self.storage:
            raise KeyProblem("swap", unknown("storage group", self.swap, self.storage))
        for devices in ("disks", "controllers"):
            total = 0
            for name, group in self.storage.items():
                total += getattr(group, devices) * (self.nodes if self.is_local(name) else 1)
                if total > limits.DISKS:
                    problem = f"takes the machine past the limit of {limits.DISKS:,} {devices}"
                    raise KeyProblem(f"storage.{name}.{devices}", problem)
        return self
