"""Tells what Oracle derived from what a DBA set. Left out of a scenario, the first follows the machine and release."""

from collections.abc import Mapping

from pqsim.importers.draft import Draft, completed
from pqsim.oracle.release import Release
from pqsim.oracle.settings import Settings
from pqsim.spec.base import fields
from pqsim.spec.combining import section
from pqsim.spec.errors import InputError
from pqsim.spec.parameters import Parameters
from pqsim.spec.scenario import Scenario
from pqsim.spec.validation import valid_or_none

_OF_THE_MACHINE = (
    *("cpu_count", "parallel_max_servers", "parallel_min_servers", "parallel_servers_target"),
    *("db_writer_processes", "pga_aggregate_limit", "processes"),
)
_OF_THE_DATA = ("db_block_size", "compatible")
"""These stay with the database wherever it goes."""
_FIELD_NAMES = dict(zip(fields(Parameters), Parameters.model_fields, strict=True))


def leave_out(draft: Draft, is_default: Mapping[str, bool]) -> None:
    """`is_default` is V$PARAMETER's word. Without it, a value that Oracle's formula gives counts as derived."""
    given = draft.get("database", "parameters") or {}
    derived = []
    for name in [name for name in dict.fromkeys((*_OF_THE_MACHINE, *given)) if name in given]:
        if name in _OF_THE_DATA or not is_default.get(name, name in _OF_THE_MACHINE):
            continue
        if (name in _OF_THE_MACHINE and name in is_default) or _follows(draft, name):
            derived += [f"{name} {given[name]}"] if name in _OF_THE_MACHINE else []
            del given[name]
    if derived:
        draft.assume("derived by Oracle, and so left to follow the machine", ", ".join(derived))


def settings_of(draft: Draft, without: str = "") -> Settings | None:
    """Oracle's, on the draft's machine, perhaps without one parameter. None if the import will be refused later."""
    given = draft.get("database", "parameters") or {}
    database = {key: draft.get("database", key) for key in ("release", "multitenant")}
    database["parameters"] = {key: value for key, value in given.items() if key != without}
    scenario = valid_or_none(
        Scenario, completed({"hardware": section(draft.scenario, "hardware"), "database": database})
    )
    try:
        return Settings(scenario, Release(scenario)) if scenario else None
    except InputError:
        return None


def _follows(draft: Draft, name: str) -> bool:
    """Whether a parameter would have the same value if it were not given."""
    given = draft.get("database", "parameters")
    settings = settings_of(draft, without=name)
    defaults = settings.defaults if settings else {}
    value = getattr(Parameters.model_validate({name: given[name]}), _FIELD_NAMES[name])
    return _FIELD_NAMES[name] in defaults and bool(defaults[_FIELD_NAMES[name]][0] == value)
