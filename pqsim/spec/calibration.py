"""What `pqsim calibrate` learnt about a scenario's inputs."""

from typing import Annotated, Literal

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.units import Count, Share


class CalibratedInput(Spec):
    """One input, and how well it is known."""

    key: str
    """Its dotted key."""
    basis: Literal["measured", "fitted", "assumed"]
    """Read from the runs, inferred from them, or left where it was because they say little about it."""
    value: str | None = None
    """What it was set to. If the scenario now says otherwise, this record no longer applies."""
    fast: str | None = None
    """The end of its 90% range that makes runs quicker."""
    slow: str | None = None
    """The other end."""
    correlations: tuple[Annotated[float, Field(ge=-1, le=1)], ...] = ()
    """With each input listed before it. Negative where the runs pin down only the two together."""


class Covered(Spec):
    """DOPs between which a scenario was measured, so that a prediction there is an interpolation."""

    digest: str
    """Of all else that was run. Any change to the machine or the work gives another."""
    least_dop: Count
    """The lowest measured."""
    most_dop: Count
    """The highest."""


class Calibration(Spec):
    """How well the inputs are known. `pqsim calibrate` writes all but `measured`, and a result's range uses it."""

    measured: tuple[str, ...] = Field(default=(), max_length=1000)
    """Dotted keys whose values you measured directly, such as a disk's rate. A fit leaves them alone."""
    runs: Count = 0
    """How many measured runs it rests on."""
    cost_table: Count | None = None
    """Which defaults of `costs` it was fitted with. Without this, it is from pqsim 0.1.0 and keeps those of then."""
    error: Share = 0
    """The typical error on runs that the fit left out. A range includes it, or the model's own error if larger."""
    covers: tuple[Covered, ...] = Field(default=(), max_length=1000)
    """Where its ranges are narrowest."""
    inputs: tuple[CalibratedInput, ...] = Field(default=(), max_length=1000)
    """Each that was measured, fitted, or found to matter."""
