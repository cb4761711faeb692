"""Numbers as Oracle prints them."""

import re

BLOCK_BYTES = 8192
"""Plans and reports count blocks without giving their size."""

_LARGEST = 1e18
_NUMBER = re.compile(r"\+?(\d[\d,]{0,30}(?:\.\d{0,20})?|[.,]\d{1,20})([eE][-+]?\d{1,2})?(?: ?([KMGTPE]))?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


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
