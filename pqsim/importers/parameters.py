"""Parameter files and `show parameter`. Only the values that pqsim models are copied: others name hosts and paths."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from pydantic import ValidationError

from pqsim.importers.draft import Draft
from pqsim.importers.text import Unreadable, is_rule, lines_of, query_rows
from pqsim.oracle.release import PARAMETER_RELEASES
from pqsim.spec.errors import nearest
from pqsim.spec.parameters import MODELLED, Parameters
from pqsim.spec.unmodelled import NAMES, is_unmodelled

_SETTING = re.compile(r"""\s*(family:)?(?:[\w*$#+-]{1,40}\.)?"?(\w{1,80})"?\s*=\s*((?:'[^']*'|"[^"]*"|[^#])*)""")
# `show spparameter` starts each line with a SID.
_SHOWN = re.compile(r"\s*(?:[\w*$#]{1,40}\s+)??(\w{1,80})\s+(?:big integer|integer|string|boolean)(?:\s+(.*))?")
_ALTER = re.compile(
    r"(?i)^\s*(?:\S{0,40}> *)?alter\s+(?:system|session)\s+set\s+(.*?)(?:\s(?:scope|sid|comment) ?=.*)?$"
)
_SQL = re.compile(r"(?i)(?!\s*--)[^#]{0,200}?(\bselect\b|\bwhere\b|\| *Operation\b)")
_LISTED = re.compile(r"[\s|]*([a-zA-Z]*_\w{1,80})(?:[\s|]+([\w.,]+)(?:[\s|]{2}.*)?)?")
_NAME_COLUMN = 36  # SQL*Plus wraps a longer name
_TELLING_NAMES = NAMES - {"max_iops", "max_mbps"}  # CALIBRATE_IO prints those too
_FIRST_TAKEN_AS = {11.2: 8, 12.2: 12}  # for a modelled release, the oldest version that pqsim takes for it
_KEY = ("database", "parameters")


def read(text: str, draft: Draft) -> bool:
    lines = lines_of(text)
    assigned = list(_assigned(lines))
    if assigned and any(map(_SQL.match, lines)):  # whose predicates look like settings
        assigned = [(name, value) for name, value in assigned if _is_real(name)]
    settings = [*assigned, *_shown(lines), *_selected(lines)] or list(_listed(lines))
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
        meant = nearest(name, sorted(MODELLED)) if count < 20 else None  # a search is slow
        draft.omit(f"parameter {name}", "pqsim does not know it" + (f"; the nearest is {meant}" if meant else ""))
    for name in filter(values.get, ("ifile", "spfile")):
        draft.omit(f"parameter {name}", "the file that it names is not read; import that as text too")
    if values.get("cluster_database", "").lower() == "true":
        draft.assume("parameter cluster_database", "the machine file gives the number of nodes")
    draft.assume("other parameters", "the machine file's values, or else the release's defaults")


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


def _is_modelled(name: str) -> bool:
    return name in MODELLED


def _is_real(name: str) -> bool:
    return _is_modelled(name) or is_unmodelled(name)


def _put(draft: Draft, name: str, value: str, comment: str = "") -> None:
    try:
        written = Parameters.model_validate({name: value}).as_written().get(name)
    except ValidationError:
        if re.fullmatch(r"[\d.,]*[.,][\d.,]*", value) and name != "compatible":
            raise Unreadable(f"has {name} = {value[:30]}; write a whole number without marks") from None
        if value != "0":  # which asks Oracle for the default
            draft.omit(f"parameter {name}", "pqsim does not model the value given, and takes the default")
        return
    if written is None:
        return
    is_number = isinstance(written, str) and written.isdecimal() and name != "compatible"
    draft.put((*_KEY, name), int(written) if is_number else written, comment)


def _assigned(lines: list[str]) -> Iterator[tuple[str, str]]:
    is_in_quotes = False
    for line in lines:
        # The rest of a long value, such as a standby's address, unless it is plainly a setting of its own.
        if is_in_quotes and "'" in line and not line.partition("'")[0].rstrip().endswith("="):
            is_in_quotes = False
            continue
        match = _SETTING.match(_ALTER.sub(r"\1", line)) if "=" in line else None
        if match and is_in_quotes and not _is_real(match[2].lower()):
            continue
        if match:
            is_in_quotes = match[3].startswith("'") and match[3].count("'") % 2 == 1
        if match and not match[1]:  # a family's settings are for its helper instances
            value = re.split(r"\s--", match[3])[0]
            # Several parameters may share a line, unless the rest of it is one quoted or bracketed value.
            first, *rest = [value] if value.startswith(("'", '"', "(")) else re.split(r"\s(\w{1,80}) ?= ?", value)
            for name, text in [(match[2], first), *zip(rest[::2], rest[1::2], strict=True)]:
                if name == match[2] or _is_modelled(name.lower()):
                    yield name.lower(), text.strip(" '\"();")


def _shown(lines: list[str]) -> Iterator[tuple[str, str]]:
    # With a multibyte character set TYPE is so wide that VALUE moves to a line of its own.
    are_values_below = any(line.strip() == "VALUE" for line in lines)
    for line, following in pairwise([*lines, ""]):
        if match := _SHOWN.fullmatch(line):
            below = "" if is_rule(following) or _SHOWN.fullmatch(following) else following.strip()
            if are_values_below and not match[2]:
                yield match[1].lower(), below
            else:
                rest = below.partition(" ")[0] if len(match[1]) == _NAME_COLUMN else ""
                yield (match[1] + rest).lower(), match[2] or ""


def _selected(lines: list[str]) -> Iterator[tuple[str, str]]:
    """From a query of V$PARAMETER. Only real names are taken, since statistics have the same two columns."""
    if not any("VALUE" in line for line in lines):
        return
    for row in query_rows(lines, lambda names: {"NAME", "VALUE"} <= set(names) and "TYPE" not in names):
        name = row.get("NAME", "").lower()
        if _is_modelled(name) or name in NAMES:
            yield name, row.get("VALUE", "")


def _listed(lines: list[str]) -> Iterator[tuple[str, str]]:
    """A name and then its value, under any heading or none. Unformatted, V$PARAMETER has a line for each."""
    for line, following in pairwise([*lines, ""]):
        if (match := _LISTED.fullmatch(line)) and _is_modelled(name := match[1].lower()):
            yield name, match[2] or following.strip()
