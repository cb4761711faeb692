"""The database: its release, and where its segments lie."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from pqsim.spec import limits
from pqsim.spec.base import Guessed, Named, Spec
from pqsim.spec.parameters import Parameters
from pqsim.spec.units import Count, Indices, Number, Rate, Seconds, Share, Size, Version

Degree = Annotated[Count, Field(gt=0)]
Dop = Annotated[Degree, Field(le=limits.DOP)]
NodeCount = Annotated[Degree, Field(le=limits.NODES)]
PartitionCount = Annotated[Degree, Field(le=limits.PARTITIONS)]
Weight = Annotated[Number, Field(gt=0)]

DEFAULT_ROW_BYTES = 100  # for a table that gives neither its rows nor their size; a guess


class Tablespace(Spec):
    """Datafiles on some disks of one storage group."""

    storage: str | None = None
    """The group; by default the first."""
    disks: Indices | None = None
    """Which of its disks; by default all."""
    nodes: Indices | None = None
    """Where disks belong to nodes: whose hold it; by default every node's."""
    striping: Literal["none", "oracle", "os", "both", "asm"] = "os"
    """How segments are spread over the disks."""
    stripe_size_bytes: Size | None = Field(default=None, ge=512)
    """The stripe or allocation unit; by default 64k under Oracle 7 and 1M since."""
    width: Count | None = Field(default=None, gt=0)
    """Under `both`: disks in each stripe set; by default 2, or 3 under RAID 5."""
    redundancy: Literal["none", "mirror", "triple", "raid5"] = "none"
    """Two or three copies, or parity."""
    files: Literal["raw", "cooked"] = "raw"
    """Raw devices, or files in a file system."""
    size_bytes: Size | None = Field(default=None, gt=0)
    """The most that it may hold; by default what its disks can."""
    temp: bool = False
    """It holds spills."""
    redo: bool = False
    """It stands for the online redo logs."""
    undo: bool = False
    """It holds rollback segments."""
    extents: Literal["dictionary", "temporary", "local"] | None = None
    """Who manages extents: the dictionary under the ST lock, a TEMPORARY tablespace's sort segment, or bitmaps."""
    initial_bytes: Size | None = Field(default=None, gt=0)
    """The first extent of a new segment; by default `next`."""
    next_bytes: Guessed[Size] = Field(default=2**20, ge=512)
    """Its second extent."""
    pctincrease: Count = 0
    """How many percent each later extent grows."""

    @property
    def is_for_tables(self) -> bool:
        return not (self.temp or self.redo or self.undo)

    @property
    def is_in_stripes(self) -> bool:
        """Whether each datafile is spread over its disks in units of `stripe_size`."""
        return self.striping in ("os", "both", "asm")


class Table(Spec):
    """A heap table."""

    size_bytes: Size = Field(gt=0)
    """On disk, up to the high-water mark."""
    rows: Count | None = None
    """By default one for each 100 bytes."""
    row_size_bytes: Size | None = Field(default=None, gt=0)
    """By default the uncompressed size over the rows. Give it where deletes have left blocks empty."""
    tablespace: str | None = None
    """By default the first that is not temp, redo or undo."""
    degree: Dop | Literal["default"] = 1
    """Its PARALLEL clause."""
    instances: NodeCount | Literal["default"] | None = None
    """Oracle 7: the nodes that each run `degree` servers."""
    cache: bool = False
    """Its CACHE clause."""
    resident: Share = 0
    """How much of it is in the buffer cache at the start, if there is room. From half, serial scans use the cache."""
    compression: Number = Field(default=1, ge=1)
    """Uncompressed size over size on disk."""
    partitions: PartitionCount | Annotated[tuple[Weight, ...], Field(min_length=1)] = 1
    """How many equal partitions, or the relative size of each."""

    @property
    def partition_count(self) -> int:
        return len(self.partitions) if isinstance(self.partitions, tuple) else self.partitions


class Index(Spec):
    """A B-tree or bitmap index."""

    table: str
    """What it indexes."""
    key_size_bytes: Guessed[Size] = Field(default=10, gt=0)
    """Its columns together."""
    tablespace: str | None = None
    """By default its table's."""
    clustering: Guessed[Share] = 0
    """How often the next key's row is in the same table block."""
    kind: Literal["btree", "bitmap"] = "btree"
    """A bitmap index stores a bit a row for each distinct key, compressed."""
    distinct_keys: Degree | None = None
    """By default every key differs."""
    local: bool = False
    """Partitioned like its table."""


class ConsumerGroup(Spec):
    """Resource Manager's directives for the jobs in a group."""

    shares: Degree = 1
    """Its weight when the next queued statement is drawn."""
    degree_limit: Dop | None = None
    """PARALLEL_DEGREE_LIMIT_P1."""
    server_limit: Share = 1
    """PARALLEL_SERVER_LIMIT: the share of the servers target past which it queues."""
    queue_timeout_s: Seconds | None = None
    """PARALLEL_QUEUE_TIMEOUT."""
    timeout_action: Literal["cancel", "run"] = "cancel"
    """Fail with ORA-07454, or start anyway."""
    bypass_queue: bool = False
    """PARALLEL_STMT_CRITICAL."""


class IoCalibration(Spec):
    """What CALIBRATE_IO found. Auto DOP reads it; the simulated disks do not."""

    max_mbps_bytes_per_s: Rate | None = None
    """The whole system's rate; by default the data sheets'."""
    max_pmbps_bytes_per_s: Guessed[Rate] = 200 * 2**20
    """One process's rate; the default is the one that 12c assumes."""


class Database(Spec):
    """One database, with an instance on each node."""

    release: Version = "19"
    """7.1, 7.2, 7.3, 11.2, 12.2, 19 or 23; any other is taken as the nearest."""
    edition: Literal["enterprise", "standard"] = "enterprise"
    """Standard Edition runs every statement serially."""
    multitenant: bool = False
    """It is a container database, or in one. Its default `parallel_servers_target` is the whole pool."""
    parameters: Parameters = Parameters.unset()
    """init.ora, per instance."""
    tablespaces: Named[Tablespace] = Field(default={"users": Tablespace.unset()}, min_length=1)
    """Unless one is for tables, there is also `users`, striped over the first storage group."""
    tables: Named[Table] = Field(default_factory=dict)
    indexes: Named[Index] = Field(default_factory=dict)
    consumer_groups: dict[str, ConsumerGroup] = Field(default_factory=dict)
    io_calibration: IoCalibration | None = None
    """Absent, Auto DOP assumes one."""

    @field_validator("tablespaces")
    @classmethod
    def _with_one_for_tables(cls, spaces: dict[str, Tablespace]) -> dict[str, Tablespace]:
        is_needed = not any(space.is_for_tables for space in spaces.values())
        return {"users": Tablespace.unset()} | spaces if is_needed else spaces
