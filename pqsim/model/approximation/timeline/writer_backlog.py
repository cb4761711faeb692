"""Dirty blocks that a phase leaves behind it. Their writes go on as a flow, and slow whatever comes next."""

from pqsim.model.approximation.loads import DirtyBlocks
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.execution.writer import most_dirty_blocks
from pqsim.oracle.program import Allocation, Io


class WriterBacklog:
    """One for all the instances, whose writers are taken to be equally far behind."""

    def __init__(self, database: Database, rates: Rates, flows: Flows) -> None:
        self._env = database.env
        self._most_blocks = most_dirty_blocks(database.site.settings)
        self._rates = rates
        self._flows = flows
        self._lane: Lane | None = None

    def leave(self, work: PhaseWork, blocks: float) -> Steps:
        """A phase is measured with all the room for dirty blocks to itself. It waits here for any that it lacked."""
        load = self._load(work)
        lane = self._lane = self._lane or Lane(load)
        earlier = self._flows.stop(lane)
        lane.load = load
        self._flows.start(lane, earlier + blocks)
        if (excess := earlier + blocks - self._most_blocks) > 0:
            yield self._env.timeout(excess * self._rates.profile(load, self._flows.credits.spent).measurement.time_s)

    @property
    def unwritten_bytes(self) -> float:
        lane = self._lane
        if not (lane and isinstance(lane.load, DirtyBlocks)):
            return 0
        blocks = sum(goal - lane.progress for goal, _, _ in lane.goals)
        return blocks * len(lane.load.nodes) * lane.load.io.request_bytes

    def _load(self, work: PhaseWork) -> DirtyBlocks:
        writes = [
            (sum(due.counts), stage.nodes, io)
            for stage, demands in zip(work.phase.stages, work.demands, strict=True)
            for due in demands
            if isinstance(io := due.request, Io) and io.by_writer
        ]
        _, nodes, io = max(writes, key=lambda write: write[0])
        segment = work.segments[io.target] if isinstance(io.target, Allocation) else io.target
        nodes = tuple(sorted(set(nodes)))
        load = DirtyBlocks(
            name=f"dirty blocks of {segment.tablespace}", job="", io=io, segments=(segment,), nodes=nodes
        )
        known = self._rates.loads.setdefault((load.name, io.order, nodes), load)
        assert isinstance(known, DirtyBlocks)
        return known
