"""A measured run, and the same measures of a simulated one."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pqsim.model.result import Result
from pqsim.spec.errors import InputError, unknown
from pqsim.spec.loading import override, variant
from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.points import BASE, VARIANT
from pqsim.studies.measures import total

MEASURES: dict[str, Callable[[Result], float]] = {
    "elapsed_s": lambda result: result.elapsed_s,
    "cpu_s": lambda result: total(result, "cpu_s"),
    "temp_written_bytes": lambda result: total(result, "temp_written_bytes"),
    "io_wait_s": lambda result: total(result, "io_wait_s"),
}

SCATTER = {"elapsed_s": 0.03, "cpu_s": 0.03, "temp_written_bytes": 0.05}
"""How far a right model would still miss each measure that is fitted. Guesses: repeats alone differ by 2% or so.

I/O wait is not fitted, since it can be far out for reasons that leave the times right.
"""


@dataclass(frozen=True, eq=False)
class Run:
    """What was run, and what was measured."""

    source: str
    """A file, or a file and line."""
    settings: dict[str, str]
    """How it differed from the scenario: `dop`, `variant` or dotted keys."""
    measured: dict[str, float]
    """Some of `MEASURES`, `elapsed_s` among them."""
    statement: str | None = None
    """The one that ran, alone; None if the whole workload did."""
    tolerance: dict[str, float] = field(default_factory=dict)
    """How far a measure may be out for a known reason: coarse rounding, or waits that pqsim does not model."""
    node_cpu_s: dict[int, float] = field(default_factory=dict)
    """By instance: the CPU time that it took over an equal share of the work; 0 where that cannot be told."""
    profiled: bool = False
    """Each process was measured, so serial work and skew are known and need no fitting."""

    @property
    def elapsed_s(self) -> float:
        return self.measured["elapsed_s"]

    @property
    def point(self) -> tuple[str | None, frozenset[tuple[str, str]]]:
        """Repeats of a run have the same."""
        return self.statement, frozenset(self.settings.items())

    def scenario(self, base: Scenario) -> Scenario:
        """The scenario as it was run."""
        settings = dict(self.settings)
        name = settings.pop(VARIANT, BASE)
        try:
            if name != BASE or name in base.variants:
                base = variant(base, name)
            return override(base, {"variants": None} | settings | self._alone(base))
        except InputError as error:
            raise InputError(f"{self.source}: {str(error).removeprefix('--set: ')}") from None

    def _alone(self, base: Scenario) -> dict[str, None]:
        """Deletes the workload and the other statements."""
        if self.statement is None:
            return {}
        if self.statement not in base.statements:
            raise InputError(unknown("statement", self.statement, base.statements))
        return dict.fromkeys(
            ["workload", *(f"statements.{name}" for name in base.statements if name != self.statement)]
        )
