"""What a grid varies: axes, each a key with its values, and the experiment files that list them beside a scenario."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pqsim.spec.base import fields
from pqsim.spec.errors import InputError, origin_of, quoted
from pqsim.spec.input_files import validate
from pqsim.spec.loading import build
from pqsim.spec.machines import build_on
from pqsim.spec.merging import read
from pqsim.spec.scenario import Design, Scenario

MAX_POINTS = 10_000

# One value of these keys is itself a set of disks or nodes, so `0..3` there means those four together.
_TAKES_A_RANGE = re.compile(r"database\.tablespaces\..+\.(disks|nodes)|workload\..+\.nodes")


class Axis(NamedTuple):
    key: str
    """`dop`, `variant` or a scenario's dotted key."""
    values: list[Any]
    """As typed, except that whole numbers are ints."""
    origin: str
    """Where it was given, for messages: an option, or a file and line."""


def read_axis(key: str, given: Any, origin: str) -> Axis:
    """A key's values, given as text (`1,2,4..8`), as an iterable, or alone. Repeats are dropped."""
    try:
        return Axis(key, _values(key, given), origin)
    except ValueError as error:
        raise InputError(f"{origin}: {key}: {error}") from None


def is_dop(key: str) -> bool:
    """Whether a key is the DOP of every statement, or of one."""
    return key == "dop" or bool(re.fullmatch(r"statements\.[^.]+\.dop", key))


def _values(key: str, given: Any) -> list[Any]:
    if isinstance(given, str):
        given = _split(given)
    elif isinstance(given, Mapping) or not isinstance(given, Iterable):
        given = [given]
    values: dict[str, Any] = {}
    for item in given:
        for value in _expand(key, item):
            values.setdefault(str(value), value)
            if len(values) > MAX_POINTS:
                raise ValueError(f"has more than the {MAX_POINTS:,} values that a study may have")
    if not values or "" in values:
        raise ValueError("a value is missing; write values like 1,2,4 or 1..32")
    return list(values.values())


def _split(text: str) -> list[str]:
    """Splits at the commas that are outside brackets, so that `[0,2],[1,3]` is two values."""
    items = [""]
    depth = 0
    for character in text:
        depth += (character in "[{") - (character in "]}")
        if character == "," and depth == 0:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items]


def _expand(key: str, item: Any) -> Iterable[Any]:
    if not isinstance(item, str):
        return [item.item() if hasattr(item, "item") else item]  # NumPy's scalars become Python's
    if re.fullmatch(r"0|[1-9][0-9]{0,17}", item):
        return [int(item)]
    if ".." not in item or item.startswith(("[", "{")) or _TAKES_A_RANGE.fullmatch(key):
        return [item]
    ends = re.fullmatch(r"([0-9]{1,18}) *\.\. *([0-9]{1,18})", item)
    if not ends or int(ends[1]) > int(ends[2]):
        raise ValueError(f"cannot read {quoted(item)}: a range is two whole numbers, lowest first, such as 1..32")
    return range(int(ends[1]), int(ends[2]) + 1)


@dataclass(frozen=True)
class Experiment:
    """A plain scenario file is an experiment that sweeps nothing."""

    design: Design
    scenario: Scenario
    axes: list[Axis]


def load_experiment(
    *files: str | Path, overrides: Mapping[str, Any] | None = None, machine: str | None = None
) -> Experiment:
    """Files or bundled names merged in order. A key that `overrides` sets is held there, and not swept."""
    document = read(*files)
    design = validate(Design, document.take(*fields(Design)))
    axes = [
        read_axis(key, values, origin_of(document.origins, f"sweep.{key}") or "sweep")
        for key, values in design.sweep.items()
        if key not in (overrides or {})
    ]
    scenario = build(document, overrides) if machine is None else build_on(document, machine, overrides)
    return Experiment(design, scenario, axes)
