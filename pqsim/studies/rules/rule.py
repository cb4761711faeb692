"""A rule's file: its format, finding and loading it, and formulas such as `$cpus*2` that suit it to any machine."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from pqsim.oracle import parameter_values
from pqsim.oracle.release import Release
from pqsim.spec import bundled
from pqsim.spec.base import Spec
from pqsim.spec.errors import InputError, KeyProblem, quoted, unknown
from pqsim.spec.input_files import read_yaml, validate
from pqsim.spec.scenario import Scenario, Settings
from pqsim.spec.units import Number

FOLDER = bundled.ROOT / "experiments" / "rules"
_MOST_POINTS = 32

Group = Literal["degree", "storage", "memory", "plans", "pool", "utilities", "other"]
Quantities = Mapping[str, int | str]

_OPERATORS = {"*": operator.mul, "/": operator.truediv, "+": operator.add, "-": operator.sub}
_STEP = r"([*/+-])(\$[a-z_]+|[0-9]{1,15}(?:\.[0-9]{1,15})?)"
_FORMULA = re.compile(rf"(\$[a-z_]+)((?:{_STEP}){{0,8}})")


class Source(Spec):
    """Where a claim was made."""

    title: str
    author: str | None = None
    tip: str | None = None


class Test(Spec):
    """One comparison between points. Several points on one side stand for the lowest of them."""

    says: str
    """The claimed effect, in words. It is shown, never evaluated."""
    measure: str = "elapsed_s"
    of: tuple[str, ...] = Field(min_length=1)
    over: tuple[str, ...] = ()
    """What the measure is divided by; if absent, the measure itself is tested."""
    at_least: Number | None = None
    at_most: Number | None = None
    equals: str | None = None
    """For a measure that is a word, such as `status` or `bottleneck`."""

    @field_validator("of", "over", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.given("at_least", "at_most")) == bool(self.given("equals")):
            raise ValueError("needs either bounds (at_least, at_most) or equals")
        if self.equals and len(self.of + self.over) > 1:
            raise KeyProblem("equals", "tests one point, not several or a ratio")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise KeyProblem("at_most", "is below at_least, so the test could never pass")
        return self


class Design(Spec):
    """A claim and the experiment that tests it."""

    claim: str
    sources: tuple[Source, ...] = ()
    group: Group = "other"
    note: str | None = None
    """What the experiment leaves out or takes for granted."""
    then: str = "smp-1996"
    """The machine of the claim's day."""
    now: str = "smp-2025"
    gone: str | None = None
    """What later releases lack. The modern machine then keeps the old one's database."""
    needs_controllers: bool = False
    """Whether it means nothing on a user's machine that gives no controller's bandwidth."""
    setup: Settings = Field(default_factory=dict)
    cases: dict[str, Settings] = Field(default_factory=dict, max_length=_MOST_POINTS)
    """A second axis. Every test is made in every case."""
    points: dict[str, Settings] = Field(min_length=1, max_length=_MOST_POINTS)
    tests: tuple[Test, ...] = Field(min_length=1)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for number, test in enumerate(self.tests):
            for side, names in ("of", test.of), ("over", test.over):
                for name in names:
                    if name not in self.points:
                        raise KeyProblem(f"tests.{number}.{side}", unknown("point", name, self.points))
        return self


@dataclass(frozen=True, eq=False)
class Rule:
    """A design, and where it was written."""

    path: Path
    design: Design
    origins: dict[str, str]

    @property
    def id(self) -> str:
        return self.path.stem


def bundled_rules() -> dict[str, Path]:
    """The file of each rule that ships with pqsim, by id."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.yaml"))}


def load_rule(name: str | Path) -> Rule:
    """A bundled rule by its id, or a user's by its path."""
    known = bundled_rules()
    path = known.get(str(name), Path(name))
    if path.name == str(name) and not path.suffix and not path.is_file():
        raise InputError(unknown("rule", str(name), known))
    document = read_yaml(path)
    return Rule(path, validate(Design, document), document.origins)


def load_rules(names: Sequence[str] = ()) -> list[Rule]:
    """Those named, in that order, or else all the bundled ones, by group."""
    if names:
        return [load_rule(name) for name in dict.fromkeys(names)]
    return sorted(map(load_rule, bundled_rules()), key=lambda rule: get_args(Group).index(rule.design.group))


def quantities(scenario: Scenario) -> Quantities:
    """What a rule may refer to. Counts and sizes are for one node."""
    hardware = scenario.hardware
    spaces = scenario.database.tablespaces
    settings = parameter_values.Settings(scenario, Release(scenario))
    found: dict[str, int | str] = {
        "$cpus": hardware.cpu.cores,
        "$nodes": hardware.nodes,
        "$memory": hardware.memory_bytes,
        "$cache": settings.cache_bytes,
        "$block": settings.block_bytes,
        "$read": settings.read_bytes,
    }
    for name, group, count in ("users", "$data", "$disks"), ("temp", "$scratch", "$temp_disks"):
        if space := spaces.get(name):
            storage = space.storage or next(iter(hardware.storage))
            found[group] = storage
            found[count] = len(space.disks or ()) or hardware.storage[storage].disks
    return found


def evaluated(value: Any, known: Quantities) -> Any:
    """A value with each formula in it worked out. Raises ValueError for one that cannot be."""
    if isinstance(value, dict):
        return {key: evaluated(item, known) for key, item in value.items()}
    if isinstance(value, list):
        return [evaluated(item, known) for item in value]
    return _FORMULA.sub(lambda match: str(_evaluate(match, known)), value) if isinstance(value, str) else value


def _evaluate(formula: re.Match[str], known: Quantities) -> int | str:
    """From left to right. Each step rounds up, so that half of one CPU is still one."""
    value = _look_up(formula[1], known)
    for sign, text in re.findall(_STEP, formula[2]):
        operand = _look_up(text, known) if text.startswith("$") else float(text)
        if isinstance(value, str) or isinstance(operand, str) or (sign == "/" and not operand):
            raise ValueError(f"cannot work out {quoted(formula[0])}: it needs numbers, and no division by zero")
        value = math.ceil(_OPERATORS[sign](value, operand))
    return value


def _look_up(name: str, known: Quantities) -> int | str:
    if name not in known:
        raise ValueError(unknown("quantity", name, known))
    return known[name]
