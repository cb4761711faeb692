"""A job's response times in one run, as columns."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.model.result import Execution

Column = NDArray[np.float64]
BATCHES = 12
"""For batch means. Fewer would make a standard error itself too noisy, and more would each be too short to be
independent. Schmeiser (1982) advises 10 to 30."""

ITSELF = -1


class Times(NamedTuple):
    """Of executions that did not fail."""

    statement: Column  # its number in the job
    start_s: Column
    elapsed_s: Column
    queued_s: Column
    weight: Column  # how many executions it stands for
    is_done: Column
    is_warm: Column  # or else it counts only towards the throughput
    # Rows that were measured apart from the run, and so have the same luck in every run, say where.
    measurement: Column  # or else ITSELF
    batch: Column

    def rows(self, chosen: NDArray[np.bool_]) -> "Times":
        return Times(*(column[chosen] for column in self))


def times_of(executions: Iterable[Execution], statements: Sequence[str]) -> Times:
    """Those left behind by an overload count too. They are the slowest: without them, worse would look better."""
    numbers = {name: number for number, name in enumerate(statements)}
    rows = [
        (numbers[e.statement], e.start_s, e.elapsed_s, e.queued_s, e.weight, e.status == "done", 1, ITSELF, 0)
        for e in executions
        if not e.has_failed
    ]
    return Times(*np.array(rows, dtype=float).reshape(-1, len(Times._fields)).T)


def joined(parts: Iterable[Times]) -> Times:
    return Times(*map(np.concatenate, zip(*parts, strict=True)))
