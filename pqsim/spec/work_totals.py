"""The step for a statement whose plan is not known, only what it used."""

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.operation import Operation
from pqsim.spec.units import Number, Seconds, Size

MOST_IN_FLIGHT = 256


class Requests(Spec):
    """One kind of I/O in one execution, over all its servers."""

    count: Number
    """How many. With a fraction, only some executions make the last."""
    size_bytes: Size | None = Field(default=None, gt=0)
    """Of each; by default one block."""
    in_flight: Number = Field(default=1, ge=1, le=MOST_IN_FLIGHT)
    """How many a process issues before it waits for them, on average."""


class Totals(Operation):
    """A whole statement, known only by what it used, as in an AWR report. Its servers share the work evenly.

    No cache or smart scan changes its I/O. It grows with its tables, but for the lookups of a user's call.
    """

    is_source = True

    table: str
    """Where its `lookups` go."""
    scanned: str | None = None
    """The table that its `reads` and `writes` go to; by default the same."""
    lookups: Requests | None = None
    """Reads at random places."""
    reads: Requests | None = None
    """Reads in order, as a scan's."""
    writes: Requests | None = None
    """Direct-path writes."""
    temp_reads: Requests | None = None
    """Reads of temp."""
    temp_writes: Requests | None = None
    """Writes to temp."""
    work_areas_bytes: Size | None = None
    """The work-area memory that all its servers could have had then. Temp shrinks by as much as that grows."""
    commits: Requests | None = None
    """Writes of redo that it waits for."""
    other_waits_s: Seconds = 0
    """Time in locks, cluster waits and the like, over all its servers. No hardware shortens it."""

    def requests(self) -> dict[str, Requests]:
        """The kinds that it has, by key."""
        return {key: value for key, value in self if isinstance(value, Requests)}
