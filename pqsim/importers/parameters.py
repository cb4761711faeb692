"""Parameters, and the release that they imply. Only modelled values are copied: others name hosts and paths."""

import re
from collections.abc import Mapping

from pydantic import ValidationError

from pqsim.importers.draft import Draft
from pqsim.importers.settings import Setting, settings_in
from pqsim.importers.text import Unreadable
from pqsim.oracle.release import PARAMETER_RELEASES
from pqsim.spec.errors import nearest
from pqsim.spec.parameters import MODELLED, Parameters
from pqsim.spec.unmodelled import NAMES, is_unmodelled

_TELLING_NAMES = NAMES - {"max_iops", "max_mbps"}  # CALIBRATE_IO prints those too
_FIRST_TAKEN_AS = {11.2: 8, 12.2: 12}  # for a modelled release, the oldest version that pqsim takes for it
_KEY = ("database", "parameters")


def has_any(text: str) -> bool:
    return _are_telling(settings_in(text))


def _are_telling(settings: list[Setting]) -> bool:
    return any(name in MODELLED or name in _TELLING_NAMES or name[2:] in MODELLED for name, _ in settings)


def read(text: str, draft: Draft) -> bool:
    if not _are_telling(settings := settings_in(text)):
        return False
    values: dict[str, str] = {}
    for name, value in settings:
        if name in MODELLED and values.get(name, value) != value:
            draft.assume(f"parameter {name}", "is set more than once; the last value holds for every instance")
        values[name] = value
    write(draft, values)
    return True


def write(draft: Draft, values: Mapping[str, str]) -> None:
    """Parameters by lower-case name."""
    put_modelled(draft, values)
    for name, value in values.items():
        if name.startswith("__") and name[2:] in MODELLED and not draft.get(*_KEY, name[2:]):
            _put(draft, name[2:], value, "as the instance last tuned it")
            draft.assume(f"parameter {name[2:]}", "stays at the size to which the instance last tuned it")
    others = [name for name in values if name not in MODELLED and not name.startswith("__")]
    if real := [name for name in others if is_unmodelled(name)]:
        draft.omit("parameters with no effect in pqsim", ", ".join(real))
    for count, name in enumerate(name for name in others if not is_unmodelled(name)):
        meant = nearest(name, sorted(MODELLED)) if count < 20 else None  # a search is slow
        draft.omit(f"parameter {name}", "pqsim does not know it" + (f"; the nearest is {meant}" if meant else ""))
    for name in filter(values.get, ("ifile", "spfile")):
        draft.omit(f"parameter {name}", "the file that it names is not read; import that as text too")
    if values.get("cluster_database", "").lower() == "true":
        draft.assume("parameter cluster_database", "the machine file gives the number of nodes")
    draft.assume("other parameters", "the machine file's values, or else the release's defaults")


def put_modelled(draft: Draft, values: Mapping[str, str]) -> None:
    for name, value in values.items():
        if name in MODELLED and value:
            _put(draft, name, value)


def settle_release(draft: Draft) -> None:
    """Parameters need a release that has them, and COMPATIBLE is the least that it can be."""
    given = draft.get(*_KEY) or {}
    if draft.get("database", "release") or not given:
        return
    needed = max(PARAMETER_RELEASES.get(name.lstrip("_"), (7.1, 0))[0] for name in given)
    if given.get("parallel_degree_policy") == "adaptive":
        needed = max(needed, 12.2)
    compatible = str(given.get("compatible", "0"))
    least = float(".".join(re.findall(r"\d+", compatible)[:2]))
    if least >= 7 and least >= _FIRST_TAKEN_AS.get(needed, needed):
        release, basis = compatible, "as COMPATIBLE"
    elif least >= 7 or needed > 12:
        release, basis = str(needed if least else 19), "which has every parameter given"
    else:
        return
    draft.put(("database", "release"), release, f"assumed, {basis}")
    draft.assume("release", f"{release}, {basis}")


def _put(draft: Draft, name: str, value: str, comment: str = "") -> None:
    try:
        written = Parameters.model_validate({name: value}).as_written().get(name)
    except ValidationError:
        if re.fullmatch(r"[\d.,]*[.,][\d.,]*(E\+\d+)?", value) and name != "compatible":
            raise Unreadable(f"has {name} = {value[:30]}; write a whole number without marks") from None
        if value != "0":  # which asks Oracle for the default
            draft.omit(f"parameter {name}", "pqsim does not model the value given, and takes the default")
        return
    if written is None:
        return
    is_number = isinstance(written, str) and written.isdecimal() and name != "compatible"
    draft.put((*_KEY, name), int(written) if is_number else written, comment)
