"""A bad day: what is broken for the whole of a run."""

from pydantic import Field

from pqsim.spec.base import Guessed, Spec
from pqsim.spec.units import Indices, Names, Number, Rate


class Failures(Spec):
    """What is broken throughout the run. Devices are named as in a result: `array.disk3`, `node1.data.disk0`."""

    failed_disks: Names = ()
    """Their data is read from mirrors or rebuilt from parity. Without either, statements that need it fail."""
    rebuild: bool = True
    """A spare takes each failed disk's place, and is being filled throughout the run."""
    rebuild_rate_bytes_per_s: Rate | None = None
    """The most that a rebuild copies; by default a quarter of the disk's transfer rate, a guess."""
    slow_disks: Names = ()
    """They still answer, so nothing avoids them."""
    slowdown: Guessed[Number] = Field(default=3, ge=1, le=1000)
    """How many times longer a slow disk takes over everything. The default is a guess."""
    lost_controllers: Names = ()
    """Their disks are lost too, unless the storage group is `multipath`."""
    lost_nodes: Indices | None = None
    """Their sessions and servers go to the other nodes. Their own disks are lost."""
