"""What the steps of a plan have in common."""

from typing import ClassVar

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.database import Degree, Dop, Weight
from pqsim.spec.units import Number, Seconds, Share, Size


class Skew(Spec):
    """How unevenly keys fall. With none of these, every server gets the same."""

    hot_key_share: Share = 0
    """Rows that have the one most popular key (or NULL)."""
    zipf: Number = 0
    """The exponent of a Zipf law over the keys."""
    distinct_keys: Degree | None = None
    """How many keys there are; by default very many."""


class Operation(Spec):
    """What every step takes."""

    is_source: ClassVar[bool] = False
    """A plan starts with a source, and has no other."""

    cpu_time_s: Seconds | None = None
    """Replaces the step's estimated CPU: the total over all servers. Messages and spills cost extra."""


class Starting(Operation):
    """A step that can start a DFO tree."""

    tree_dop: Dop | None = None
    """Holds its DFO tree below the statement's DOP. The highest that a tree's steps give applies."""


class Projection(Operation):
    """A step that may pass on narrower or wider rows."""

    row_size_bytes: Size | None = Field(default=None, gt=0)
    """Bytes of each row passed on; by default all that it has."""


class Fetching(Operation):
    """A step that reads single blocks."""

    read_per_row: Number | None = None
    """Bytes read from disk for each row that it works on, as measured; by default the buffer cache decides."""


class Holding(Operation):
    """A step with a work area."""

    area_factor: Weight = 1
    """Multiplies the bytes that its rows take in memory and in temp."""


class RangeSort(Holding):
    """A step that cuts its keys into ranges, one for each server, and sorts them."""

    sample_rows: Degree | None = None
    """Keys sampled to choose the ranges; by default they come out even."""
    skew: Skew = Skew.unset()
    """Of the sort keys."""


class Change(Operation):
    """A step that writes to the database."""

    unrecoverable: bool = False
    """UNRECOVERABLE or NOLOGGING: direct writes make no redo."""
