"""A plan as Oracle printed it, whatever the format. None stands for a figure that the source lacks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from pqsim.importers.printed_text import Unreadable, whole
from pqsim.spec import limits

CPU = "Cpu"
"""The key, in an activity, of the samples that were not waits."""

NARROWED = (
    "its plan has lost columns at the right, so their figures are estimated; spool it again with a wider LINESIZE"
)

_UNKNOWN_PARTITION = 1048575


@dataclass(frozen=True)
class PlanLine:
    id: int
    indent: int
    operation: str
    """Upper case, with its options: `PX SEND HASH`."""
    name: str = ""
    """Its object, without the owner."""
    estimated_rows: float | None = None
    estimated_bytes: float | None = None
    """Of the rows that it passes on, not of what it reads."""
    cost: float | None = None
    partitions: int | None = None
    """From Pstart to Pstop."""
    in_out: str = ""
    """Such as `P->S` or `PCWP`."""
    distribution: str = ""
    node: str = ""
    """Its DFO, such as `Q1,02`."""
    is_active: bool = True
    """False for the side of an adaptive plan that was not taken."""
    may_filter: bool = True
    starts: float | None = None
    actual_rows: float | None = None
    """Over all starts and servers."""
    busiest_rows: float | None = None
    """Those of the server that had most."""
    buffer_gets: float | None = None
    disk_reads: float | None = None
    disk_writes: float | None = None
    """These three are blocks, and include those of the lines below it."""
    read_bytes: float | None = None
    """Its own, temp included."""
    temp_bytes: float | None = None
    memory_bytes: float | None = None
    """The work areas of all its processes."""
    area_bytes: float | None = None
    """That of one."""
    activity: Mapping[str, int] = field(default_factory=dict)
    """Samples, each a second of one process, by wait event or `CPU`."""


@dataclass(frozen=True)
class Plan:
    lines: tuple[PlanLine, ...]
    hash_value: int | None = None
    dop: int | None = None
    """As granted."""
    servers: int | None = None
    servers_requested: int | None = None
    nodes: int = 1
    release: str | None = None
    cpu_s: float | None = None
    scanned_bytes: float | None = None
    """Read by all its lines together, temp apart."""
    is_monitored: bool = False
    """It is from SQL Monitor, which sees every server, and leaves out only the figures that are zero."""
    is_partial: bool = False
    """It had not finished, or the client stopped it, so actual figures are only floors."""
    is_narrowed: bool = False
    """Its table has lost columns at the right."""

    @property
    def is_flat(self) -> bool:
        """Whether its indents were lost, as on a forum."""
        return len(self.lines) > 2 and len({line.indent for line in self.lines}) == 1


def check_length(lines: int) -> None:
    if lines > limits.PLAN_LINES:
        raise Unreadable(f"takes the import past the limit of {limits.PLAN_LINES:,} lines of plans")


def operation_name(text: str) -> str:
    """One spelling for `PX SEND QC(RANDOM)`, `px send  qc (random)` and the like."""
    return " ".join(text.upper().replace("(", " (").replace("*", "").split())[:80]


def object_name(text: str | None) -> str:
    """Without its owner or database link, which name users and hosts."""
    name = (text or "").strip().partition("@")[0].rpartition(".")[2]
    return "".join(filter(str.isprintable, name)).strip("\"' ")[:128]


def partition_count(first: str | None, last: str | None) -> int | None:
    start = whole(first)
    stop = whole(last)
    if start is None or stop is None or max(start, stop) >= _UNKNOWN_PARTITION:
        return None
    return abs(stop - start) + 1


def waits(activity: Mapping[str, int], event: str) -> int:
    """The samples of the wait events that match a pattern."""
    return sum(count for name, count in activity.items() if re.search(event, name))


def samples(detail: str) -> dict[str, int]:
    """The activity in a cell such as `direct path read (6)`."""
    found = re.findall(r"([^()]{1,80}) \((\d{1,9})[|)]?", detail) if "(" in detail else []
    return {event.strip(): int(count) for event, count in found}
