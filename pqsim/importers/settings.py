"""Parameters and their values in a text: a parameter file, ALTER SYSTEM, `show parameter` or a query's rows."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pqsim.importers.queries import query_rows
from pqsim.importers.text import is_rule, lines_of, tabbed_lines_of
from pqsim.spec.parameters import MODELLED
from pqsim.spec.unmodelled import NAMES, is_unmodelled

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
