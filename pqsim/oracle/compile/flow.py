"""Rows on their way through a plan, and the basic things that can be done to them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from pqsim.oracle.compile.compiler import Compiler
from pqsim.oracle.distribution import even_shares
from pqsim.oracle.program import Hold, Io, IoDemand, Line, PerServer, Phase, ServerSet, Stage
from pqsim.spec.plan import Filter, HashJoin, Redistribute, Step

# A step whose estimate is zero still gets this much for each row, so that a `cpu_time` has something to scale.
_LEAST_CYCLES = 1e-9


@dataclass
class Branch:
    """A phase that is still growing, and the rows that have reached its end."""

    phase: Phase
    rows: PerServer
    join_input: tuple[Line, PerServer] | None = None  # a join that received its probe rows, and the bytes that matched

    @property
    def stage(self) -> Stage:
        return self.phase.stages[-1]


class Flow:
    """Rows at one server set, or at the coordinator.

    They may come in several branches, one after another: those of a UNION ALL, or a join's spilled partitions.
    """

    def __init__(self, compiler: Compiler) -> None:
        self.compiler = compiler
        self.branches: list[Branch] = []
        self.server_set: ServerSet | None = None
        self.row_bytes = 0.0
        self.is_ordered = False
        self.copies = 1  # of each row, after a broadcast
        self.plan: Sequence[Step] = ()  # all the steps that the rows go through
        self.is_prefiltered = False  # the storage has applied the Bloom filters of `leading_joins`

    @property
    def leading_joins(self) -> list[HashJoin]:
        """The hash joins that the source's rows stream through, before any step groups, sorts or counts them."""
        later = (step.operation for step in self.plan[1:])
        streaming = takewhile(lambda step: isinstance(step, HashJoin | Filter | Redistribute), later)
        return [step for step in streaming if isinstance(step, HashJoin)]

    @property
    def rows(self) -> PerServer:
        return np.asarray(sum(branch.rows for branch in self.branches))

    @property
    def nodes(self) -> tuple[int, ...]:
        """Where each process that has the rows is."""
        return self.branches[0].stage.nodes

    def subplan(self) -> "Flow":
        return Flow(self.compiler)

    def start(self, rows: PerServer, activity: str, nodes: tuple[int, ...] = ()) -> Branch:
        """Adds a branch whose processes have the rows themselves."""
        nodes = nodes or self.compiler.nodes(self.server_set)
        stage = Stage(self.server_set, nodes, rows * self.row_bytes, rows, activity)
        self.branches.append(Branch(Phase([stage]), rows))
        return self.branches[-1]

    def close(self) -> None:
        """Ends every branch: a blocking operation has all its rows."""
        self.compiler.phases += [branch.phase for branch in self.branches]
        self.branches = []
        self.is_ordered = False

    def charge(self, line: Line, row_cycles: float | PerServer) -> None:
        """Adds the operation's own CPU work for each row."""
        for branch in self.branches:
            self.charge_branch(branch, line, branch.rows * np.maximum(row_cycles, _LEAST_CYCLES))

    def charge_branch(self, branch: Branch, line: Line, cycles: PerServer) -> None:
        branch.stage.charges.append(cycles)
        branch.phase.lines.append(line)
        self.compiler.own_charges.append((line, cycles))

    def keep(self, line: Line, share: float | PerServer, row_bytes: float | None = None) -> None:
        """Sets how many rows come out of an operation for each that went in, and their size."""
        for branch in self.branches:
            branch.rows = branch.rows * share
        self.row_bytes = row_bytes or self.row_bytes
        line.rows = float(self.rows.sum())

    def demand(self, branch: Branch, line: Line, request: Io | Hold, counts: PerServer) -> None:
        if counts.any():
            branch.stage.demands.append(IoDemand(request, counts, line))
            branch.phase.lines.append(line)

    def through_cache(self, branch: Branch, line: Line, blocks: PerServer) -> None:
        """Each block needs a buffer, found under a latch."""
        costs = self.compiler.costs
        self.demand(branch, line, Hold("cache latch", cycles=costs.latch_cycles), blocks)
        branch.stage.page_touches += float(blocks.sum())

    def send(self, to: ServerSet | None, shares: PerServer, method: str, activity: str, copies: int = 1) -> None:
        """Passes the rows through a table queue. Rules call `exchange`, which buffers them first if need be."""
        line = self.compiler.line(f"PX SEND {method}")
        nodes = self.compiler.nodes(to)
        for branch in self.branches:
            producer = branch.stage
            sent_rows = branch.rows * copies
            producer.sent_rows = sent_rows
            producer.sent_bytes = sent_rows * self.row_bytes
            producer.queue = line
            branch.rows = shares * sent_rows.sum()
            branch.join_input = None
            consumer = Stage(to, nodes, branch.rows * self.row_bytes, branch.rows, activity)
            overhead(producer, line, sent_rows * self._message_cycles(producer.nodes, nodes, shares))
            overhead(consumer, line, branch.rows * self._message_cycles(nodes, producer.nodes, sent_rows))
            producer.setup_cycles += len(nodes) * self.compiler.costs.connect_cycles
            branch.phase.stages.append(consumer)
            branch.phase.lines.append(line)
            branch.phase.in_turn |= self.is_ordered and to is None
        self.server_set = to
        self.is_ordered = False
        self.copies = copies
        line.rows = float(self.rows.sum())

    def even(self) -> PerServer:
        """Equal shares for a server set."""
        return even_shares(self.compiler.dop)

    def _message_cycles(self, nodes: tuple[int, ...], peers: tuple[int, ...], weights: PerServer) -> PerServer:
        """For each row, at each process of one end of a table queue."""
        costs = self.compiler.costs
        remote = remote_shares(nodes, peers, weights)
        per_message = (1 - remote) * costs.message_cycles + remote * costs.remote_message_cycles
        per_byte = costs.copy_byte_cycles + per_message / self.compiler.settings.message_bytes
        return costs.send_row_cycles + self.row_bytes * per_byte


def overhead(stage: Stage, line: Line, cycles: PerServer) -> None:
    """CPU for messages and spills, which `cpu_time` leaves alone."""
    stage.charges.append(cycles)
    line.cycles += float(cycles.sum())


def remote_shares(nodes: tuple[int, ...], peers: tuple[int, ...], weights: PerServer) -> PerServer:
    """For each process, the share of its traffic that is with peers on other nodes."""
    by_node: Counter[int] = Counter()
    for node, weight in zip(peers, weights.tolist(), strict=True):
        by_node[node] += weight
    total = sum(by_node.values())
    return np.array([1 - by_node[node] / total if total else 0.0 for node in nodes])


def ratio(part: PerServer, whole: PerServer) -> PerServer:
    """Each part over its whole, or zero where the whole is zero."""
    return np.asarray(np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0))
