"""init.ora parameters, from a parameter file, ALTER SYSTEM, `show parameter` or a query's rows.

Only modelled values are copied, since the others name hosts and paths. Those that Oracle derived from the machine are
left out too, so that they follow the scenario to another machine. The parameters also imply a release.
"""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from pydantic import ValidationError

from pqsim.importers.draft import Draft, completed
from pqsim.importers.printed_text import Unreadable, is_rule, lines_of, query_rows, tabbed_lines_of
from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import PARAMETER_RELEASES, Release
from pqsim.spec.base import fields
from pqsim.spec.errors import InputError, nearest
from pqsim.spec.input_files import valid_or_none
from pqsim.spec.keys import section
from pqsim.spec.parameters import MODELLED, Parameters
from pqsim.spec.scenario import Scenario
from pqsim.spec.unmodelled_parameters import NAMES, is_unmodelled

_ONLY_PARAMETERS = NAMES - {"max_iops", "max_mbps"}  # CALIBRATE_IO prints those too
_FIRST_TAKEN_AS = {11.2: 8, 12.2: 12}  # for a modelled release, the oldest version that pqsim takes for it
_KEY = ("database", "parameters")

_SETTING = re.compile(r"""\s*(family:)?(?:[\w*$#+-]{1,40}\.)?"?(\w{1,80})"?\s*=\s*((?:'[^']*'|"[^"]*"|[^#])*)""")
# `show spparameter` starts each line with a SID.
_SHOWN = re.compile(r"\s*(?:[\w*$#]{1,40}\s+)??(\w{1,80})\s+(?:big integer|integer|string|boolean)(?:\s+(.*))?")
_GAP = r"(?<=\S)\s++(?:\d+ +)?"  # SQL*Plus numbers a statement's lines
_ALTER = re.compile(
    rf"(?im)(?:^ *(?:\S{{0,40}}> *)?|(?<=;) *)alter{_GAP}(?:system|session){_GAP}(?P<reset>re)?set{_GAP}"
    rf"(?P<setting>[^;\n]*?)(?:{_GAP}(?:deferred\b|(?:scope|sid|comment|container) ?=)[^;\n]*)*(?:;|$)"
)
# Run on a binary spfile, `strings` breaks a name or a number wherever a block ends.
_BROKEN = re.compile(r"(?im)^(?:([\w*]+\.\w*)\n(?=\w*=)|([\w*]+\.\w+=\d*)\n(?=(?:\d+[kmg]?|[kmg])$))")
_SQL = re.compile(r"(?i)(?!\s*--)[^#]{0,200}?(\bselect\b|\bwhere\b|\| *Operation\b)")
_LISTED = re.compile(
    r"[\s|]*([a-zA-Z]*_\w{1,80}|(?:compatible|processes)(?=[\s|]+\d))(?:[\s|]+([\w.,]+)(?:[\s|]{2}.*)?)?"
)
_TYPE = re.compile(r"\d|big integer|integer|string|boolean")
_NAME_COLUMN = 36  # SQL*Plus wraps a longer name

Setting = tuple[str, str]
"""A lower-case name and its value."""

_OF_THE_MACHINE = (
    *("cpu_count", "parallel_max_servers", "parallel_min_servers", "parallel_servers_target"),
    *("db_writer_processes", "pga_aggregate_limit", "processes"),
)
_OF_THE_DATA = ("db_block_size", "compatible")
"""These stay with the database wherever it goes."""
_FIELD_NAMES = dict(zip(fields(Parameters), Parameters.model_fields, strict=True))


def has_any(text: str) -> bool:
    return _has_real_parameter(settings_in(text))


def _has_real_parameter(settings: list[Setting]) -> bool:
    return any(name in MODELLED or name in _ONLY_PARAMETERS or name[2:] in MODELLED for name, _ in settings)


def read(text: str, draft: Draft) -> bool:
    if not _has_real_parameter(settings := settings_in(text)):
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


def infer_release(draft: Draft) -> None:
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
        release = compatible
        basis = "as COMPATIBLE"
    elif least >= 7 or needed > 12:
        release = str(needed if least else 19)
        basis = "which has every parameter given"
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


def settings_in(text: str) -> list[Setting]:
    """In the order in which they take effect."""
    lines = lines_of(text)
    assigned = list(_assigned(_ALTER.sub(_as_assignment, _BROKEN.sub(r"\1\2", "\n".join(lines))).splitlines()))
    if assigned and any(map(_SQL.match, lines)):  # whose predicates look like settings
        assigned = [(name, value) for name, value in assigned if _is_real(name)]
    return [*assigned, *_selected(text), *_shown(lines)] or list(_listed(lines))


def _is_real(name: str) -> bool:
    return name in MODELLED or is_unmodelled(name)


def _as_assignment(alter: re.Match[str]) -> str:
    """RESET leaves a parameter without a value."""
    return f"\n{alter['setting']}{'=' if alter['reset'] else ''}\n"


def _assigned(lines: list[str]) -> Iterator[Setting]:
    is_in_quotes = False
    for line in lines:
        # The rest of a long value, such as a standby's address, unless it is plainly a setting of its own.
        if is_in_quotes and "'" in line and not line.partition("'")[0].rstrip().endswith("="):
            is_in_quotes = False
            continue
        match = _SETTING.match(line) if "=" in line else None
        if match and is_in_quotes and not _is_real(match[2].lower()):
            continue
        if match:
            is_in_quotes = match[3].startswith("'") and match[3].count("'") % 2 == 1
        if match and not match[1]:  # a family's settings are for its helper instances
            value = re.split(r"\s--", match[3])[0]
            # Several parameters may share a line, unless the rest of it is one quoted or bracketed value.
            first, *rest = [value] if value.startswith(("'", '"', "(")) else re.split(r"\s(\w{1,80}) ?= ?", value)
            for name, text in [(match[2], first), *zip(rest[::2], rest[1::2], strict=True)]:
                if name == match[2] or name.lower() in MODELLED:
                    yield name.lower(), text.strip(" '\"();")


def _shown(lines: list[str]) -> Iterator[Setting]:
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


def _selected(text: str) -> Iterator[Setting]:
    """From a query of V$PARAMETER. Only real names are taken, since statistics have the same two columns."""
    if not re.search("(?i)value", text):
        return
    for row in query_rows(tabbed_lines_of(text), lambda names: {"NAME", "VALUE"} <= set(names)):
        name = row.get("NAME", "").lower()
        if (name in MODELLED or name in NAMES) and _TYPE.fullmatch(row.get("TYPE", "0")):
            yield name, row.get("VALUE", "")


def _listed(lines: list[str]) -> Iterator[Setting]:
    """A name and then its value, under any heading or none. Unformatted, V$PARAMETER has a line for each."""
    for line, following in pairwise([*lines, ""]):
        if (match := _LISTED.fullmatch(line)) and (name := match[1].lower()) in MODELLED:
            yield name, match[2] or following.strip()


def leave_out_derived(draft: Draft, is_default: Mapping[str, bool]) -> None:
    """Removes the parameters that Oracle derived, so that they follow the machine and the release.

    `is_default` is V$PARAMETER.ISDEFAULT. Without it, a value that Oracle's formula gives counts as derived.
    """
    given = draft.get("database", "parameters") or {}
    derived = []
    for name in [name for name in dict.fromkeys((*_OF_THE_MACHINE, *given)) if name in given]:
        if name in _OF_THE_DATA or not is_default.get(name, name in _OF_THE_MACHINE):
            continue
        if (name in _OF_THE_MACHINE and name in is_default) or _equals_default(draft, name):
            derived += [f"{name} {given[name]}"] if name in _OF_THE_MACHINE else []
            del given[name]
    if derived:
        draft.assume("derived by Oracle, and so left to follow the machine", ", ".join(derived))


def settings_of(draft: Draft, without: str = "") -> Settings | None:
    """The settings on the draft's machine, perhaps without one parameter. None if the import will be refused later."""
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


def _equals_default(draft: Draft, name: str) -> bool:
    """Whether a parameter would have the same value if it were not given."""
    given = draft.get("database", "parameters")
    settings = settings_of(draft, without=name)
    defaults = settings.defaults if settings else {}
    value = getattr(Parameters.model_validate({name: given[name]}), _FIELD_NAMES[name])
    return _FIELD_NAMES[name] in defaults and bool(defaults[_FIELD_NAMES[name]][0] == value)
