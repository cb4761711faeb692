"""What `pqsim import` had to go on. The simulation never reads it; merging and the notes on a result do."""

from typing import Literal

from pydantic import Field

from pqsim.spec.base import Named, Spec
from pqsim.spec.database import Dop, PartitionCount
from pqsim.spec.units import Rate, Size

Basis = Literal["guess", "rows", "cost", "part_read", "read"]
"""What a table's size may rest on."""

BASIS_IN_WORDS: dict[Basis, str] = {
    "guess": "a guess",
    "rows": "from its rows",
    "cost": "from the optimizer's cost",
    "part_read": "at least the bytes read so far",
    "read": "from the bytes read",
}
MEASURED_STORAGE = "measured"
"""The storage group that a benchmark becomes."""
MEASURED_DISK = ("hardware", "storage", MEASURED_STORAGE, "disk")
MEASURED_RATE = ".".join((*MEASURED_DISK, "transfer_rate"))


class ImportedTable(Spec):
    """Where a table's size came from."""

    basis: Basis
    """Weakest first. Of two files' figures for one table, the stronger holds."""
    size_bytes: Size
    """What it was set to. If the scenario now says otherwise, that is your own figure, which no estimate replaces."""
    placeholder: bool = False
    """It only holds the rows of an index whose table the plan does not name."""


class ImportedStatement(Spec):
    """What a statement's steps do not show."""

    scans: dict[str, Basis] = Field(default_factory=dict)
    """By table, what its plan showed of the size. Bytes that were read stay the same on a table of another size."""
    partitions: dict[str, PartitionCount] = Field(default_factory=dict)
    """By table, how many Oracle read. They are pruned to once another file says how many there are."""
    dop: Dop | None = None
    """What an AWR report's statement was given. While it still has that, a result's range includes the next two."""
    least_dop: Dop = 1
    """The fewest servers that may have been busy."""
    most_dop: Dop = 1
    """And the most."""
    notes: tuple[str, ...] = ()
    """The guesses and unmodelled lines that a result should repeat."""


class ImportedDevice(Spec):
    """Storage whose waits an AWR report measured, and whose bandwidth was assumed."""

    transfer_rate_bytes_per_s: Rate
    """What it was set to. While the scenario still has that, a result's range includes the next."""
    if_busier: dict[Literal["transfer_rate", "latency", "write_latency"], str]
    """The keys of a device with less to spare, that gives the same waits under the measured load."""


class Imports(Spec):
    """What `pqsim import` had to go on, so that its files [combine](import.md#imports-made-apart)."""

    collected: bool = False
    """The tables that are not listed here are from the data dictionary, which no estimate replaces."""
    rough_rate: bool = False
    """Its benchmark's transfer rate is not a scan's, and does not replace one that is."""
    warnings: tuple[str, ...] = ()
    """Why the load may be more than was measured. A decision repeats them."""
    tables: Named[ImportedTable] = Field(default_factory=dict)
    statements: Named[ImportedStatement] = Field(default_factory=dict)
    storage: Named[ImportedDevice] = Field(default_factory=dict)
