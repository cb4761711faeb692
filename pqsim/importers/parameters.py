"""Parameter files and `show parameter`. Only the values that pqsim models are copied: others name hosts and paths."""

import re
from collections.abc import Iterator, Mapping

from pydantic import ValidationError

from pqsim.importers.draft import Draft
from pqsim.importers.text import Unreadable, is_rule, lines_of
from pqsim.oracle.release import PARAMETER_RELEASES
from pqsim.spec.base import fields
from pqsim.spec.errors import nearest
from pqsim.spec.parameters import Parameters
from pqsim.spec.unmodelled import NAMES, is_unmodelled

_SETTING = re.compile(r"""\s*(family:)?(?:[\w*$#-]{1,40}\.)?"?(\w{1,80})"?\s*=\s*((?:'[^']*'|"[^"]*"|[^#])*)""")
_SHOWN = re.compile(r"\s*(\w{1,80})\s+(?:big integer|integer|string|boolean)(?:\s+(.*))?")
_NAME_COLUMN = 36  # SQL*Plus wraps a longer name
_TELLING_NAMES = NAMES - {"max_iops", "max_mbps"}  # CALIBRATE_IO prints those too
_KEY = ("database", "parameters")


def read(text: str, draft: Draft) -> bool:
    lines = lines_of(text)
    settings = [*_assigned(lines), *_shown(lines)]
    if not any(_is_modelled(name) or name in _TELLING_NAMES or _is_modelled(name[2:]) for name, _ in settings):
        return False
    values: dict[str, str] = {}
    for name, value in settings:
        if _is_modelled(name) and values.get(name, value) != value:
            draft.assume(f"parameter {name}", "is set more than once; the last value holds for every instance")
        values[name] = value
    write(draft, values)
    return True


def write(draft: Draft, values: Mapping[str, str]) -> None:
    """Parameters by lower-case name."""
    for name, value in values.items():
        if _is_modelled(name) and value:
            _put(draft, name, value)
    for name, value in values.items():
        if name.startswith("__") and _is_modelled(name[2:]) and not draft.get(*_KEY, name[2:]):
            _put(draft, name[2:], value, "as the instance last tuned it")
            draft.assume(f"parameter {name[2:]}", "stays at the size to which the instance last tuned it")
    others = [name for name in values if not _is_modelled(name) and not name.startswith("__")]
    if real := [name for name in others if is_unmodelled(name)]:
        draft.omit("parameters with no effect in pqsim", ", ".join(real))
    for count, name in enumerate(name for name in others if not is_unmodelled(name)):
        meant = nearest(name, fields(Parameters)) if count < 20 else None  # a search is slow
        draft.omit(f"parameter {name}", "pqsim does not know it" + (f"; the nearest is {meant}" if meant else ""))
    if values.get("cluster_database", "").lower() == "true":
        draft.assume("parameter cluster_database", "the machine file gives the number of nodes")
    draft.assume("other parameters", "the machine file's values, or else the release's defaults")


def settle_release(draft: Draft) -> None:
    """Parameters need a release that has them, and COMPATIBLE is the least that it can be."""
    given = draft.get(*_KEY) or {}
    if draft.get("database", "release") or not given:
        return
    needed = max(PARAMETER_RELEASES.get(name.lstrip("_"), (7.1, 0))[0] for name in given)
    needed = max(needed, 12.2) if given.get("parallel_degree_policy") == "adaptive" else needed
    compatible = str(given.get("compatible", "0"))
    major = int(re.split(r"\D", compatible)[0])
    if major >= 7 and major >= {11.2: 8, 12.2: 12}.get(needed, needed):
        release, basis = compatible, "as COMPATIBLE"
    elif major >= 7 or needed > 12:
        release, basis = str(max(needed, 7.3) if major else 19), "which has every parameter given"
    else:
        return
    draft.put(("database", "release"), release, f"assumed, {basis}")
    draft.assume("release", f"{release}, {basis}")


def _is_modelled(name: str) -> bool:
    return name in fields(Parameters) and name != "unmodelled"


def _put(draft: Draft, name: str, value: str, comment: str = "") -> None:
    try:
        written = Parameters.model_validate({name: value}).as_written()[name]
    except ValidationError:
        if re.fullmatch(r"[\d.,]*[.,][\d.,]*", value) and name != "compatible":
            raise Unreadable(f"has {name} = {value[:30]}; write a whole number without marks") from None
        if value != "0":  # which asks Oracle for the default
            draft.omit(f"parameter {name}", "pqsim does not model the value given, and takes the default")
        return
    is_number = isinstance(written, str) and written.isdecimal() and name != "compatible"
    draft.put((*_KEY, name), int(written) if is_number else written, comment)


def _assigned(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        match = _SETTING.match(line) if "=" in line else None
        if match and not match[1]:  # a family's settings are for its helper instances
            value = re.split(r"\s--", match[3])[0]
            # Several parameters may share a line, unless the rest of it is one quoted or bracketed value.
            first, *rest = [value] if value.startswith(("'", '"', "(")) else re.split(r"\s(\w{1,80}) ?= ?", value)
            for name, text in [(match[2], first), *zip(rest[::2], rest[1::2], strict=True)]:
                if name == match[2] or _is_modelled(name.lower()):
                    yield name.lower(), text.strip(" '\"();")


def _shown(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if match := _SHOWN.fullmatch(line):
            is_wrapped = len(match[1]) == _NAME_COLUMN and following and not is_rule(following)
            rest = following.split()[0] if is_wrapped and not _SHOWN.fullmatch(following) else ""
            yield (match[1] + rest).lower(), match[2] or ""
