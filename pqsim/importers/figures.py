"""Numbers as Oracle prints them."""

import re

from pqsim.importers.text import Unreadable
from pqsim.spec.errors import quoted

BLOCK_BYTES = 8192
"""Plans and reports count blocks without giving their size."""

_LARGEST = 1e18
_NUMBER = re.compile(r"\+?(\d[\d,]{0,30}(?:\.\d{0,20})?|[.,]\d{1,20})([eE][-+]?\d{1,2})?(?: ?([KMGTPE]))?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_LATENCY_UNITS = {
    1e-9: "ns|nsecs?|nanoseconds?",
    1e-6: "[u\N{MICRO SIGN}\N{GREEK SMALL LETTER MU}]s(ecs?)?|microseconds?",
    1e-3: "|ms|msecs?|millis(econds?)?",
    1: "s|secs?|seconds?",
}


def number(text: str | None, thousand: int = 1000) -> float | None:
    """The number that a cell starts with: `1,000`, `.5`, `0,33`, `192K(100)`. None if it has none."""
    match = _NUMBER.match(text.strip()) if text else None
    if not match:
        return None
    digits = match[1].replace(",", "" if _GROUPED.fullmatch(match[1]) else ".")
    if digits.count(".") > 1:
        return None
    scale: int = thousand ** " KMGTPE".index(match[3] or " ")
    return min(_LARGEST, float(digits + (match[2] or "")) * scale)


def size(text: str | None) -> float | None:
    """Bytes, from `24576`, `28M` or `637MB`."""
    return number(text, 1024)


def whole(text: str | None) -> int | None:
    value = number(text)
    return None if value is None else round(value)


def latency_s(digits: str, unit: str, line: int) -> float | None:
    """Oracle's tools count milliseconds where they name no unit."""
    for unit_s, spellings in _LATENCY_UNITS.items():
        if re.fullmatch(spellings, unit.lower()):
            return (value := number(digits)) and value * unit_s
    raise Unreadable(f"line {line} has a latency in {quoted(unit)}; write it in s, ms, us or ns")
