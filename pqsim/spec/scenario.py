"""A whole scenario."""

from typing import Any

from pydantic import Field

from pqsim.spec.base import Spec
from pqsim.spec.costs import Costs
from pqsim.spec.database import Database
from pqsim.spec.hardware import Hardware, Prices
from pqsim.spec.plan import Statement
from pqsim.spec.workload import Job


class Scenario(Spec):
    """A machine, a database on it, and what is run there."""

    description: str | None = None
    """What it is, in a line."""
    hardware: Hardware
    database: Database = Database()
    statements: dict[str, Statement] = Field(min_length=1)
    """By name."""
    workload: dict[str, Job] = Field(default_factory=dict)
    """Jobs by name; absent, each statement runs once, one after another."""
    costs: Costs = Costs()
    variants: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """Named alternatives, each a set of dotted keys and their values."""
    prices: Prices = Prices()
