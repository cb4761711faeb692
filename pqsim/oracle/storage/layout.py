"""Where bytes lie: tablespaces as datafiles on disks, and segments as pieces of those datafiles."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from pqsim.oracle.release import Release
from pqsim.spec.database import Tablespace
from pqsim.spec.errors import invalid
from pqsim.spec.hardware import Hardware, Storage
from pqsim.spec.scenario import Scenario

_COPIES = {"none": 1, "mirror": 2, "triple": 3, "raid5": 1}


@dataclass(frozen=True, slots=True)
class Drive:
    """One disk of the machine."""

    name: str
    group: str
    node: int | None  # None if every node reaches it
    controller: str
    capacity_bytes: int
    number: int  # within its group, on its node


@dataclass(frozen=True, slots=True, eq=False)
class Datafile:
    """A file striped in units over columns of drives. A column is a drive and its mirrors."""

    columns: tuple[tuple[int, ...], ...]
    unit_bytes: int
    node: int | None
    parity: bool
    bytes_per_column: float = field(init=False)  # what each byte of the file takes up in each column

    def __post_init__(self) -> None:
        object.__setattr__(self, "bytes_per_column", 1 / (len(self.columns) - self.parity))

    def footprint(self) -> dict[int, float]:
        """What each byte of the file takes up on each drive."""
        shares: dict[int, float] = {}
        for column in self.columns:
            for drive in column:
                shares[drive] = shares.get(drive, 0) + self.bytes_per_column
        return shares


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    """The part of a segment that is in one datafile."""

    file: Datafile
    size_bytes: float
    start_bytes: float  # how far into its drives it begins


@dataclass(frozen=True, eq=False)
class Segment:
    """A table, an index or a spill, in address order."""

    tablespace: str
    pieces: tuple[Piece, ...]
    size_bytes: float
    spread: bool  # over its datafiles evenly, rather than filling one after another

    def tail(self, share: float) -> "Segment":
        """Its last partitions, each laid out as the whole is."""
        pieces = []
        skip_bytes = self.size_bytes * (1 - share)
        for piece in self.pieces:
            cut_bytes = piece.size_bytes * (1 - share) if self.spread else min(piece.size_bytes, skip_bytes)
            skip_bytes -= cut_bytes
            if cut_bytes < piece.size_bytes:
                start_bytes = piece.start_bytes + cut_bytes * piece.file.bytes_per_column
                pieces.append(Piece(piece.file, piece.size_bytes - cut_bytes, start_bytes))
        return replace(self, pieces=tuple(pieces), size_bytes=self.size_bytes * share)

    @cached_property
    def disks(self) -> int:
        return len({column[0] for piece in self.pieces for column in piece.file.columns})


class Layout:
    """The machine's drives, and each tablespace's datafiles on them."""

    def __init__(self, scenario: Scenario, release: Release) -> None:
        self._scenario = scenario
        self.tablespaces = scenario.database.tablespaces
        self.default_unit_bytes = 2**16 if release.is_oracle7 else 2**20
        self.drives = _drives(scenario.hardware)
        self._numbers: dict[tuple[str, int | None], list[int]] = {}
        for number, drive in enumerate(self.drives):
            self._numbers.setdefault((drive.group, drive.node), []).append(number)
        self.files = {name: self._datafiles(name, space) for name, space in self.tablespaces.items()}

    def group(self, tablespace: str) -> str:
        return self._scenario.storage_of(tablespace)

    @property
    def has_cooked_files(self) -> bool:
        return any(space.files == "cooked" for space in self.tablespaces.values())

    def swap(self, node: int) -> Segment:
        """A node's paging area: the end of one disk, outside any tablespace."""
        hardware = self._scenario.hardware
        group = hardware.swap or next(iter(hardware.storage))
        owner = node if hardware.is_local(group) else None
        numbers = self._numbers[group, owner]
        drive = numbers[node % len(numbers) if owner is None else 0]
        size_bytes = min(hardware.memory_bytes, self.drives[drive].capacity_bytes)
        file = Datafile(((drive,),), self.default_unit_bytes, owner, parity=False)
        piece = Piece(file, size_bytes, self.drives[drive].capacity_bytes - size_bytes)
        return Segment("(swap)", (piece,), size_bytes, spread=False)

    def _datafiles(self, name: str, space: Tablespace) -> list[Datafile]:
        hardware = self._scenario.hardware
        group = self.group(name)
        owners = (space.nodes or range(hardware.nodes)) if hardware.is_local(group) else (None,)
        chosen = space.disks or range(hardware.storage[group].disks)
        parity = space.redundancy == "raid5"
        copies = _COPIES[space.redundancy]
        width = self._width(name, space, len(chosen))
        files = []
        for owner in owners:
            drives = [self._numbers[group, owner][disk] for disk in chosen]
            # A drive's copies are on its next neighbours, as ASM has partners.
            columns = [tuple(drives[(i + c) % len(drives)] for c in range(copies)) for i in range(len(drives))]
            unit_bytes = space.stripe_size_bytes or self.default_unit_bytes
            files += [
                Datafile(tuple(columns[first : first + width]), unit_bytes, owner, parity)
                for first in range(0, len(drives), width)
            ]
        return files

    def _width(self, name: str, space: Tablespace, disks: int) -> int:
        """Disks under each datafile."""
        key = f"database.tablespaces.{name}"
        parity = space.redundancy == "raid5"
        if space.striping != "both":
            width = disks if space.striping in ("os", "asm") else 1
        else:
            width = space.width or next((w for w in range(3 if parity else 2, disks) if disks % w == 0), disks)
        if disks % width:
            raise invalid(self._scenario, f"{key}.width", f"{disks} disks do not make whole stripe sets of {width}")
        if parity and width < 3:
            problem = "RAID 5 needs os, both or asm striping, over at least 3 disks"
            raise invalid(self._scenario, f"{key}.redundancy", problem)
        if disks < _COPIES[space.redundancy]:
            problem = f"{space.redundancy} needs at least {_COPIES[space.redundancy]} disks"
            raise invalid(self._scenario, f"{key}.redundancy", problem)
        return width


def _drives(hardware: Hardware) -> list[Drive]:
    drives = []
    for group, storage in hardware.storage.items():
        for node in range(hardware.nodes) if hardware.is_local(group) else (None,):
            prefix = group if node is None else f"node{node}.{group}"
            drives += [
                Drive(
                    f"{prefix}.disk{disk}",
                    group,
                    node,
                    f"{prefix}.controller{_controller_of(storage, disk)}",
                    storage.disk.capacity_bytes,
                    disk,
                )
                for disk in range(storage.disks)
            ]
    return drives


def _controller_of(storage: Storage, disk: int) -> int:
    if isinstance(storage.attach, tuple):
        return storage.attach[disk]
    return disk * storage.controllers // storage.disks if storage.attach == "blocks" else disk % storage.controllers
