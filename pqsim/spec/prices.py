"""What hardware and licences cost."""

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.units import Amount, Number, Share


class UnitPrices(Spec):
    """A price for one of each."""

    core: Amount | None = None
    disk: Amount | None = None
    controller: Amount | None = None
    adapter: Amount | None = None
    interconnect: Amount | None = None
    """For each node's link, where there are several nodes."""
    node: Amount | None = None
    memory_gib: Amount | None = None


class Licence(Spec):
    """Software that is licensed by the core."""

    price: Amount
    """Of one licence."""
    core_factor: Number = Field(default=1, gt=0)
    """Licences for each core. The total is rounded up."""
    support: Share = 0
    """The share of the price that is paid each year."""


class Prices(UnitPrices):
    """What one of each costs, as paid, and what is paid over time."""

    licences: dict[str, Licence] = Field(default_factory=dict)
    """By name; on top of `core`."""
    support: Share = 0
    """The share of the hardware's price that is paid each year."""
    monthly: UnitPrices = UnitPrices()
    """Rent, as in a cloud."""
    years: Number | None = Field(default=None, gt=0)
    """The term over which support and rent are added up."""
