"""Settings in terms of the machine, such as `$cpus*2`, so that one rule file suits any machine."""

import math
import operator
import re
from collections.abc import Mapping
from typing import Any

from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import Release
from pqsim.spec.errors import quoted, unknown
from pqsim.spec.scenario import Scenario

Quantities = Mapping[str, int | str]

_OPERATORS = {"*": operator.mul, "/": operator.truediv, "+": operator.add, "-": operator.sub}
_STEP = r"([*/+-])(\$[a-z_]+|[0-9]{1,15}(?:\.[0-9]{1,15})?)"
_FORMULA = re.compile(rf"(\$[a-z_]+)((?:{_STEP}){{0,8}})")


def quantities(scenario: Scenario) -> Quantities:
    """What a rule may refer to. Counts and sizes are for one node."""
    hardware = scenario.hardware
    spaces = scenario.database.tablespaces
    settings = Settings(scenario, Release(scenario))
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
            found[group] = storage = space.storage or next(iter(hardware.storage))
            found[count] = len(space.disks or ()) or hardware.storage[storage].disks
    return found


def filled(value: Any, known: Quantities) -> Any:
    """A value with each formula in it worked out. Raises ValueError for one that cannot be."""
    if isinstance(value, dict):
        return {key: filled(item, known) for key, item in value.items()}
    if isinstance(value, list):
        return [filled(item, known) for item in value]
    return _FORMULA.sub(lambda match: str(_work_out(match, known)), value) if isinstance(value, str) else value


def _work_out(formula: re.Match[str], known: Quantities) -> int | str:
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
