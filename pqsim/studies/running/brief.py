"""A result without the detail that would fill memory in a large study."""

from collections.abc import Sequence
from dataclasses import fields, replace
from statistics import fmean
from typing import Any

from pqsim.model.result import Execution, Result

_MOST_EXECUTIONS = 200  # that are kept one by one
_SHARED = ("job", "statement", "status", "requested_dop", "dop", "dop_reason", "servers")
_MEANS = [each.name for each in fields(Execution) if each.type is float and each.name != "weight"]


def in_brief(result: Result) -> Result:
    """Leaves out the detail by process. Of many executions, those that fared alike become one, with their weight."""
    executions = result.executions
    if len(executions) > _MOST_EXECUTIONS:
        executions = tuple(map(mean_execution, alike(executions)))
    return replace(result, executions=executions, monitors=(), pq_slave=(), pool=())


def alike(executions: Sequence[Execution]) -> list[list[Execution]]:
    """Together, the executions of one statement in one job that got the same DOP and ended the same way."""
    sets: dict[tuple[object, ...], list[Execution]] = {}
    for execution in executions:
        sets.setdefault(tuple(getattr(execution, name) for name in _SHARED), []).append(execution)
    return list(sets.values())


def mean_execution(executions: Sequence[Execution]) -> Execution:
    """One that stands for them all, so that every total stays as it was."""
    weights = [execution.weight for execution in executions]
    means: dict[str, Any] = {name: fmean([getattr(each, name) for each in executions], weights) for name in _MEANS}
    return replace(executions[0], **means, weight=sum(weights))
