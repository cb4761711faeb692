"""A report's numbers, with the separators of any language."""

import re
from collections.abc import Iterable

_NUMBER = re.compile(r"([\d.,]{1,32})(E[-+]?\d{1,2})?(?:([KMGTP])|(ns|us|ms|s))?")
_GROUPING = str.maketrans("", "", " '\N{NARROW NO-BREAK SPACE}\N{NO-BREAK SPACE}")
_UNITS_S = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
_LARGEST = 1e18


class Numbers:
    """Reads `176.5K`, `4.8E+08`, `.6`, `3.82ms` and `1.234,5`. Gives None for a blank, a word or `######`."""

    def __init__(self, samples: Iterable[str]) -> None:
        """Some of the report's cells show which mark is its decimal one, for `1,234` and the like."""
        marks = [_decimal_mark(cell) for cell in samples if _NUMBER.fullmatch(cell)]
        self._usual_mark = "," if marks.count(",") > marks.count(".") else "."

    def __call__(self, cell: str, bare_unit: float = 1) -> float | None:
        """`bare_unit` is what a number without a unit of time counts, in seconds."""
        match = _NUMBER.fullmatch(cell.translate(_GROUPING))
        if not match:
            return None
        mark = _decimal_mark(match[1]) or self._usual_mark
        digits = match[1].replace("," if mark == "." else ".", "").replace(",", ".")
        if digits.count(".") > 1 or not digits.strip("."):
            return None
        scale = 1000 ** " KMGTP".index(match[3] or " ") * _UNITS_S.get(match[4], bare_unit)
        return min(_LARGEST, float(digits + (match[2] or "")) * float(scale))


def _decimal_mark(digits: str) -> str | None:
    """None if the number does not show it."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    last = str(marks[-1])
    if marks.count(last) > 1:
        return "," if last == "." else "."
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else last
