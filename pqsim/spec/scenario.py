"""A whole scenario, and the keys beside it that make a file an experiment."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from pqsim.spec import checks, limits
from pqsim.spec.base import Named, Spec, fields
from pqsim.spec.calibration import Calibration
from pqsim.spec.costs import FIRST_TABLE, Costs
from pqsim.spec.database import Database
from pqsim.spec.errors import KeyProblem
from pqsim.spec.failures import Failures
from pqsim.spec.hardware import Hardware
from pqsim.spec.import_evidence import Imports
from pqsim.spec.keys import as_text
from pqsim.spec.plan import Statement
from pqsim.spec.prices import Prices
from pqsim.spec.timetable import timetable
from pqsim.spec.workload import Ceilings, Job

Settings = Annotated[dict[str, Any], AfterValidator(lambda settings: as_text(settings))]
"""Dotted keys and their values."""


@dataclass
class Provenance:
    """Where a scenario was written. Two scenarios that differ only in this are equal."""

    origins: dict[str, str] = field(default_factory=dict, compare=False)


class Scenario(Spec):
    """A machine, a database on it, and what is run there."""

    description: str | None = None
    """What it is, in a line."""
    hardware: Hardware
    database: Database = Database.unset()
    statements: Named[Statement] = Field(min_length=1)
    workload: Named[Job] = Field(default_factory=dict)
    """Absent, each statement runs once, one after another."""
    max_utilization: Ceilings = Ceilings.unset()
    failures: Failures = Failures.unset()
    costs: Costs = Costs.unset()
    variants: dict[str, Settings] = Field(default_factory=dict, max_length=limits.VARIANTS)
    """Named alternatives, each a set of dotted keys and their values."""
    prices: Prices = Prices.unset()
    calibration: Calibration | None = None
    """Which inputs were measured or fitted, and their ranges."""
    imports: Imports = Imports.unset()

    _provenance: Provenance = PrivateAttr(default_factory=Provenance)

    @property
    def provenance(self) -> Provenance:
        return self._provenance

    def storage_of(self, tablespace: str) -> str:
        """The storage group that a tablespace is on: the one that it names, or else the first."""
        return self.database.tablespaces[tablespace].storage or next(iter(self.hardware.storage))

    @property
    def used_storage(self) -> set[str]:
        """The storage groups that hold a tablespace, or are named for paging."""
        groups = set(map(self.storage_of, self.database.tablespaces))
        return groups | {self.hardware.swap} if self.hardware.swap else groups

    def jobs(self) -> dict[str, Job]:
        """The workload as it runs here: placed by the `timetable`, with background CPU as a share of this machine."""
        jobs = timetable(self.workload)
        for name, job in jobs.items():
            if job.background and job.background.of_cores:
                cores = self.hardware.cpu.cores * (len(job.nodes or ()) or self.hardware.nodes)
                jobs[name] = job.model_copy(update={"background": job.background.on(cores)})
        return jobs

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.keys() <= fields(cls).keys():  # otherwise a misspelling is the likelier cause
            for key in ("hardware", "statements"):
                if given.get(key) is None:
                    raise KeyProblem(key, "is required; add it, or name the file that has it beside this one")
        calibration = given.get("calibration")
        costs = given.get("costs") or {}
        # A calibration that names no table of costs was fitted to the first one, and must keep it.
        has_first_costs = isinstance(calibration, dict) and calibration.get("runs") and "cost_table" not in calibration
        if has_first_costs and isinstance(costs, dict):
            return given | {"costs": FIRST_TABLE | costs}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        checks.check(self)
        return self


class Design(Spec):
    """What an experiment file has beside a scenario's keys."""

    title: str | None = None
    """The question that an experiment answers: its report's heading."""
    sweep: dict[str, str | list[Any]] = Field(default_factory=dict)
    """What it varies. For `dop`, `variant` or a dotted key: a list, or text as typed after `--vary KEY=`."""
    by: str | None = None
    """The job whose mean response is to be judged, in place of the elapsed time."""
