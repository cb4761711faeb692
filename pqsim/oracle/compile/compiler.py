"""The state of one compilation, and the table of rules."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.program import Conditions, Line, PerServer, Phase, ServerSet
from pqsim.oracle.storage.dictionary import Dictionary
from pqsim.spec.operation import Fetching
from pqsim.spec.plan import Operation, Step
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job

if TYPE_CHECKING:
    from pqsim.oracle.compile.flow import Flow

Rule = TypeVar("Rule", bound=Callable[["Flow", Any], None])

_RULES: dict[type[Operation], Callable[["Flow", Any], None]] = {}


def compiles(*operations: type[Operation]) -> Callable[[Rule], Rule]:
    """Registers the rule for some operations."""

    def register(rule: Rule) -> Rule:
        _RULES.update(dict.fromkeys(operations, rule))
        return rule

    return register


class Compiler:
    """What the rules may look up, and the phases and plan lines that they have made."""

    def __init__(
        self,
        scenario: Scenario,
        dictionary: Dictionary,
        settings: Settings,
        job: Job,
        conditions: Conditions,
        step_dops: Mapping[int, int],
    ) -> None:
        """`step_dops` has, by the `id` of a step, the DOP of its DFO tree if that is not the statement's."""
        self.scenario = scenario
        self.dictionary = dictionary
        self.settings = settings
        self.job = job
        self.placement = conditions.placement
        self.bound_bytes = conditions.bound_bytes
        self.mostly_cached = conditions.mostly_cached
        self.costs = settings.costs
        self.release = settings.release
        self.dop = self.placement.dop  # of the current step
        self._step_dops = step_dops
        self._highest_dop = self.dop
        self.phases: list[Phase] = []
        self.lines: list[Line] = []
        self.measured_clock_hz = scenario.hardware.cpu.cycles_per_s
        self.is_imported = False  # Oracle printed the plan, so the release can run it as it stands
        self.own_charges: list[tuple[Line, PerServer]] = []  # what the current step's cpu_time would replace
        self.step: Operation | None = None  # the one whose rule is running
        self.steps: dict[Line, Operation | None] = {}
        self.server_sets: list[tuple[Operation, ServerSet]] = []  # for each parallel step, a set of its DFO tree
        self.concurrent: list[tuple[Phase, Phase]] = []  # phases that Oracle interleaves, though they run in turn here

    def apply(self, flow: "Flow", steps: Sequence[Step]) -> None:
        """Runs the rule of each step."""
        flow.plan = steps
        outer = self.step, self.own_charges, self.dop
        for step in steps:
            self._run(flow, step.operation)
        self.step, self.own_charges, self.dop = outer

    def apply_serially(self, flow: "Flow", steps: Sequence[Step]) -> None:
        highest_dop = self._highest_dop
        self._highest_dop = 1
        self.apply(flow, steps)
        self._highest_dop = highest_dop

    def _run(self, flow: "Flow", operation: Operation) -> None:
        self.step = operation
        self.own_charges = []
        self.dop = min(self._highest_dop, self._step_dops.get(id(operation), self._highest_dop))
        server_set = flow.server_set
        _RULES[type(operation)](flow, operation)
        if server_set := flow.server_set or server_set:
            self.server_sets.append((operation, server_set))
        estimated_cycles = sum(float(cycles.sum()) for _, cycles in self.own_charges)
        for line, cycles in self.own_charges:
            if operation.cpu_time_s is not None and estimated_cycles:
                cycles *= operation.cpu_time_s * self.measured_clock_hz / estimated_cycles
            line.cycles += float(cycles.sum())

    @property
    def read_per_row(self) -> float | None:
        return self.step.read_per_row if isinstance(self.step, Fetching) else None

    def line(self, operation: str, name: str = "") -> Line:
        self.lines.append(line := Line(operation, name))
        self.steps[line] = self.step
        return line

    def nodes(self, server_set: ServerSet | None) -> tuple[int, ...]:
        return self.placement.servers[: self.dop] if server_set else (self.placement.coordinator,)

    def is_asynchronous(self, tablespace: str) -> bool:
        """Whether its I/O is asynchronous. On cooked files that takes FILESYSTEMIO_OPTIONS too."""
        raw = self.scenario.database.tablespaces[tablespace].files == "raw"
        return self.settings.async_io and (raw or self.settings.filesystem_io in ("asynch", "setall"))

    def is_buffered(self, tablespace: str) -> bool:
        """Whether its files are read through the operating system's cache."""
        cooked = self.scenario.database.tablespaces[tablespace].files == "cooked"
        return cooked and self.settings.filesystem_io not in ("directio", "setall")

    def block_cycles(self) -> float:
        return self.costs.block_cycles + self.costs.block_byte_cycles * self.settings.block_bytes
