"""Every value of a scenario with where it came from, as `pqsim check` lists them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pqsim.spec.base import parts
from pqsim.spec.display import inline_yaml
from pqsim.spec.errors import origin_of
from pqsim.spec.hardware import Disk
from pqsim.spec.keys import child, walk
from pqsim.spec.plan import Step
from pqsim.spec.scenario import Scenario

DEFAULT = "default"
"""The origin of a value that nobody gave."""
UNSET = "unset"
"""How `resolved` writes a key that has no value: it is off, or follows from other keys or from the release."""


class Resolved(NamedTuple):
    key: str
    value: str
    origin: str


def origins(scenario: Scenario) -> dict[str, str]:
    """`file:line` or `--set` for every value given, by dotted key; `Python` where a scenario was built there."""
    known = scenario.provenance.origins
    return {key: origin_of(known, key) or "Python" for key, _ in _leaves(scenario.as_written())}


def resolved(scenario: Scenario) -> list[Resolved]:
    """Every dotted key with its value, written as a user would write it, and its origin or `DEFAULT`."""
    given = origins(scenario)
    everything = scenario.model_dump(mode="json", by_alias=True)
    inapplicable = set(_inapplicable_keys(scenario))
    return [
        Resolved(key, UNSET if value is None else inline_yaml(value), given.get(key, DEFAULT))
        for key, value in _leaves(everything)
        if key not in inapplicable and value != {}
    ]


def _leaves(data: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Single values, empty mappings, and lists of single values, which count as one."""
    inside_list = None
    for key, value in walk(data):
        if key.rpartition(".")[0] == inside_list or (isinstance(value, dict) and value):
            continue
        if isinstance(value, list):
            if any(isinstance(item, dict | list) for item in value):
                continue
            inside_list = key
        yield key, value


def _inapplicable_keys(scenario: Scenario) -> Iterator[str]:
    """Keys that mean nothing where they stand: the operations that a step is not, a spinning disk's flash keys."""
    for key, part in parts(scenario, ""):
        if isinstance(part, Step):
            yield from (child(key, name) for name, operation in part if operation is None)
        if isinstance(part, Disk):
            yield from (child(key, name) for name in part.foreign_keys)
