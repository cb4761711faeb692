"""Dirty blocks that a phase leaves behind it. Their writes go on as a flow, and slow whatever comes next."""

from pqsim.model.approximation.loads import DirtyBlocks
from pqsim.model.approximation.rates.rates import Rates
from pqsim.model.approximation.timeline.flows import Flows, Lane
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.execution.writer import most_dirty_blocks


class WriterBacklog:
    """One for all the instances, whose writers are taken to be equally far behind.

    A phase that outruns the writers keeps them busy, so the backlog stands still for as long as any such phase runs.
    """

    def __init__(self, database: Database, rates: Rates, flows: Flows) -> None:
        self._env = database.env
        self._most_blocks = most_dirty_blocks(database.site.settings)
        self._block_bytes = database.site.settings.block_bytes
        self._rates = rates
        self._flows = flows
        self._load: DirtyBlocks | None = None
        self._lane: Lane | None = None  # while it is being written
        self._standing_blocks = 0.0  # on each node
        self._phases = 0  # that are outrunning the writers

    @property
    def unwritten_bytes(self) -> float:
        if not self._load:
            return 0
        blocks = self._standing_blocks + (self._lane.units_left if self._lane else 0)
        return blocks * len(self._load.nodes) * self._block_bytes

    def enter(self) -> float:
        """A phase begins that will outrun the writers. Returns the blocks that it finds waiting."""
        self._phases += 1
        if self._lane:
            self._standing_blocks = self._flows.stop(self._lane)
            self._lane = None
        return self._standing_blocks

    def leave(self, work: PhaseWork, blocks: float, found_blocks: float) -> Steps:
        """The phase waits here for the room that it lacked, since its probes began with no dirty blocks.

        Its rate allowed for those of the phases beside it, so it has already waited for them.
        """
        self._load = load = self._rates.left_by(work)
        excess = max(0, found_blocks + blocks - self._most_blocks)
        self._standing_blocks = min(self._standing_blocks + blocks, self._most_blocks)
        self._phases -= 1
        if not self._phases:
            self._lane = Lane(load)
            self._flows.start(self._lane, self._standing_blocks + excess)  # the excess is written during the wait
            self._standing_blocks = 0
        if excess:
            yield self._env.timeout(excess * self._rates.profile(load, self._flows.credits.spent).measurement.time_s)
