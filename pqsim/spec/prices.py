"""What hardware and licences cost."""

from typing import Literal

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.units import Amount, Count, Number, Rate, Share, Size


class UnitPrices(Spec):
    """A price for one of each."""

    machine: Amount | None = None
    """For all of it, as in a quote."""
    core: Amount | None = None
    disk: Amount | None = None
    controller: Amount | None = None
    adapter: Amount | None = None
    interconnect: Amount | None = None
    """For each node's link, where there are several nodes."""
    node: Amount | None = None
    memory_gib: Amount | None = None


class Licence(Spec):
    """Software that is licensed as Oracle's database is: by the processor, or under Standard Edition by the socket."""

    price: Amount
    """Of one licence."""
    core_factor: Number | None = Field(default=None, gt=0)
    """Licences for each core on premises; by default the processor's. The total is rounded up."""
    support: Share = 0
    """The share of the price that is paid each year."""
    owned: Count = 0
    """Licences already bought, which cost only their support."""


class Volumes(Spec):
    """A cloud's monthly prices for volumes, which are made as large as the data needs."""

    gib: Amount | None = None
    """For each GiB."""
    spare: Number = 0.25
    """Space for temp, redo, undo and new rows, as a share of the tables and indexes. A guess."""
    least_size_bytes: Size = 0
    """The smallest volume that has the disk's speed."""
    iops: Amount = 0
    """For each I/O a second of a volume, above those included."""
    included_iops: Amount = 0
    throughput: Amount = 0
    """For each MiB/s of a volume, above the rate included."""
    included_rate_bytes_per_s: Rate | None = None
    most_rate_bytes_per_s: Rate | None = None
    """The most that a volume can be given. With it, `size` also tries faster volumes."""


class Prices(UnitPrices):
    """What one of each costs, as paid, and what is paid over time."""

    licences: dict[str, Licence] = Field(default_factory=dict)
    """By name; on top of `core`."""
    cloud: Literal["aws", "azure", "google", "oci"] | None = None
    """Where the machine is, which decides how licences are counted; by default on premises."""
    support: Share = 0
    """The share of the hardware's price that is paid each year."""
    monthly: UnitPrices = UnitPrices.unset()
    """Rent, as in a cloud."""
    hourly: Amount | None = None
    """The rent of a node for an hour. It is taken to run all year."""
    volumes: Volumes | None = None
    years: Number | None = Field(default=None, gt=0)
    """The term over which support and rent are added up."""
