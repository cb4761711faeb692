"""Text as Oracle's tools print it: its lines, its numbers, and the rows of a query.

Lines are first freed of what pasting and mailing did to them.
"""

import csv
import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from pqsim.spec import limits
from pqsim.spec.errors import quoted
from pqsim.spec.input_files import read_text

IF_BINARY = "write an spfile out with CREATE PFILE FROM SPFILE, and save a workbook as CSV"
SQLPLUS_WIDTH = 80  # its default LINESIZE

_LONGEST_LINE = 4000  # no listing is wider, and the cut bounds the work of every pattern
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # SQLcl colours its headers
_LOOK_ALIKES = str.maketrans("\xa0\xa6\u2502\u2018\u2019\u201c\u201d", " ||''\"\"", "\ufeff")
"""No-break spaces, broken and drawn bars, and curly quotes."""
_INLINE_TAGS = "b|strong|i|em|u|mark|span|font|a|pre|code"
_INLINE_TAG = re.compile(rf"(?i)</?(?:{_INLINE_TAGS})(?: [^<>]{{0,200}})?>")
_LINE_BREAK_TAG = re.compile(r"(?i)<br ?/?>(?:\r?\n)?")
_WEB_PAGE = re.compile(rf"(?i)&(?:nbsp|gt);|<br ?/?>|</(?:{_INLINE_TAGS})>")
_PLAN_HEADER = re.compile(r"\| *Id *\|\s*Operation\b")
_WIDEST_MARGIN = 60
_QUOTING = re.compile(r"(?:--|>|#)(?: |$)")
_RULE = re.compile(r"[\s|+:]*[-=\N{EN DASH}\N{EM DASH}]{2}[-=\N{EN DASH}\N{EM DASH}+|:\s]*")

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

Row = dict[str, str]

_DELIMITED_HEADER = re.compile(r'"?[A-Za-z][\w ()#%]*"? *([,;\t])(?:[\w ()#%"]|\1)*')
_FOLDED_HEADER = re.compile(r"[A-Z_#$ ]+")
_WORD = re.compile(r"[^\s|]+")


class Unreadable(Exception):
    """What is wrong with a text, worded to follow its file's name."""


def read(path: Path) -> str:
    return _COLOUR_CODE.sub("", read_text(path, limits.IMPORT_BYTES, IF_BINARY)).translate(_LOOK_ALIKES)


@lru_cache(maxsize=1)  # each importer in turn asks for the same
def lines_of(text: str) -> list[str]:
    """With their tabs expanded, since SQL*Plus prints runs of spaces as tabs."""
    return [line.expandtabs() for line in tabbed_lines_of(text)]


@lru_cache(maxsize=1)
def tabbed_lines_of(text: str) -> list[str]:
    """Lines as they were before they went through a web page, a mail or a log."""
    if _WEB_PAGE.search(text):
        text = html.unescape(_INLINE_TAG.sub("", _LINE_BREAK_TAG.sub("\n", text))).translate(_LOOK_ALIKES)
    whole_lines = text.replace("\r\r\n", "\n").splitlines()
    if len(whole_lines) > limits.IMPORT_LINES:
        raise Unreadable(f"has more than the limit of {limits.IMPORT_LINES:,} lines")
    lines = [line[:_LONGEST_LINE].rstrip() for line in whole_lines]
    if all(_QUOTING.match(line) for line in lines if line):
        lines = [_QUOTING.sub("", line, count=1) for line in lines]
    return _without_margin(lines)


def _without_margin(lines: list[str]) -> list[str]:
    """Whatever stands before a plan's header, such as a quotation mark or the time, is taken off every line."""
    header = next(filter(None, (_PLAN_HEADER.search(line) for line in lines if "|" in line)), None)
    margin = header.string[: header.start()] if header else ""
    if not margin.strip() or len(margin) > _WIDEST_MARGIN:
        return lines
    # Line numbers and times change from line to line.
    start = re.compile("".join(r"[\d ]" if letter in " 0123456789" else re.escape(letter) for letter in margin))
    end = margin.strip() if margin.strip() in ('"', "|") else ""
    padded = (line.ljust(len(margin)) for line in lines)
    return [(line[len(margin) :].removesuffix(end) if start.match(line) else line).rstrip() for line in padded]


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line) is not None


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


def query_rows(lines: list[str], is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The rows under each wanted header, by upper-case column name. Blank cells are left out.

    The lines must still have their tabs, which may be delimiters.
    """
    names: list[str] = []
    starts: list[int] = []
    delimiter = ""
    has_rows = False
    for typed, following in pairwise([*_unfolded(lines), ""]):
        line = typed.expandtabs()
        delimited = None if is_rule(following) else _DELIMITED_HEADER.fullmatch(typed)
        if delimited and is_header(header := _delimited_names(typed, delimited[1])):
            names = header
            delimiter = delimited[1]
            has_rows = False
        elif is_header(header := _WORD.findall(line.upper())):
            names = header
            delimiter = ""
            has_rows = False
            starts = [word.start() for word in _WORD.finditer(line)]
        elif names and is_rule(line):
            # A header may not line up with its rule, but the rows do.
            ruled = [dashes.start() for dashes in re.finditer("-+", line)]
            starts = ruled if len(ruled) == len(names) else starts
        elif has_rows and header and is_rule(following) and not any(word[0].isdigit() for word in header):
            names = []  # another query's header
        elif names and line:
            has_rows = True
            if delimiter:
                yield {name: cell for name, cell in zip(names, _split(typed, delimiter), strict=False) if cell}
            else:
                yield _aligned_cells(line, names, starts)


def _unfolded(lines: list[str]) -> Iterator[str]:
    """Columns that don't fit LINESIZE go on further lines, each with a header and a rule. This joins them again."""
    at = 0
    widths: list[int] = []
    while at < len(lines):
        end = at
        while end + 1 < len(lines) and is_rule(lines[end + 1]) and _FOLDED_HEADER.fullmatch(lines[end].expandtabs()):
            end += 2
        if end > at:
            widths = [len(rule.expandtabs()) + 1 for rule in lines[at + 1 : end : 2]]
            if len(widths) < 2 or sum(widths) <= SQLPLUS_WIDTH:  # or the first is an underlined title
                widths = []
            yield from (_joined(lines[first:end:2], widths) for first in (at, at + 1)) if widths else lines[at:end]
        else:
            end = at + 1
            while lines[at] and end < min(len(lines), at + len(widths)) and _continues(lines, end):
                end += 1
            yield _joined(lines[at:end], widths) if widths else lines[at]
        at = end


def _continues(lines: list[str], at: int) -> bool:
    return bool(lines[at]) and not any(map(is_rule, lines[at : at + 2]))


def _joined(pieces: list[str], widths: list[int]) -> str:
    padded = (piece.expandtabs().ljust(width - 1) for piece, width in zip(pieces, widths, strict=False))
    return " ".join(padded).rstrip()


def _split(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]


def _delimited_names(line: str, delimiter: str) -> list[str]:
    return [name.upper().replace(" ", "_") for name in _split(line.rstrip(delimiter), delimiter)]


def _aligned_cells(line: str, names: list[str], starts: list[int]) -> Row:
    words = list(_WORD.finditer(line))
    if len(words) == len(names):
        return {name: word[0] for name, word in zip(names, words, strict=True)}
    cells: Row = {}
    for word in words:
        column = max(0, sum(start < word.end() for start in starts) - 1)
        cells[names[column]] = f"{cells.get(names[column], '')} {word[0]}".strip()
    return cells
