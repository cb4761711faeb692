"""Text and numbers as SQL*Plus prints them and people paste them."""

import csv
import html
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from pqsim.spec import limits
from pqsim.spec.document import read_text

BLOCK_BYTES = 8192
"""Plans and reports count blocks without giving their size."""

_LONGEST_LINE = 4000  # no listing is wider, and the cut bounds the work of every pattern
_LARGEST = 1e18
_NUMBER = re.compile(r"\+?(\d[\d,]{0,30}(?:\.\d{0,20})?|[.,]\d{1,20})([eE][-+]?\d{1,2})?(?: ?([KMGTPE]))?")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")  # SQLcl colours its headers
_LOOK_ALIKES = str.maketrans({"\xa0": " ", "\ufeff": "", "\N{BROKEN BAR}": "|", "\N{BOX DRAWINGS LIGHT VERTICAL}": "|"})
_INLINE_TAGS = "b|strong|i|em|u|mark|span|font|a|pre|code"
_INLINE_TAG = re.compile(rf"(?i)</?(?:{_INLINE_TAGS})(?: [^<>]{{0,200}})?>")
_LINE_BREAK_TAG = re.compile(r"(?i)<br ?/?>(?:\r?\n)?")
_WEB_PAGE = re.compile(rf"(?i)&(?:nbsp|gt);|<br ?/?>|</(?:{_INLINE_TAGS})>")
_PLAN_HEADER = re.compile(r"\| *Id *\|\s*Operation\b")
_WIDEST_MARGIN = 60
_QUOTING = re.compile(r"(?:--|>|#)(?: |$)")
_CSV_HEADER = re.compile(r'("?)\w+\1(,"?\w+"?)+')
_RULE = re.compile(r"[\s|+:]*[-=\N{EN DASH}\N{EM DASH}]{2}[-=\N{EN DASH}\N{EM DASH}+|:\s]*")


class Unreadable(Exception):
    """What is wrong with a text, worded to follow its file's name."""


def read(path: Path) -> str:
    return _COLOUR_CODE.sub("", read_text(path, limits.IMPORT_BYTES)).translate(_LOOK_ALIKES)


@lru_cache(maxsize=1)  # each importer in turn asks for the same
def lines_of(text: str) -> list[str]:
    """Lines as they were before they went through a web page, a mail or a log, with their tabs expanded."""
    if _WEB_PAGE.search(text):
        text = html.unescape(_INLINE_TAG.sub("", _LINE_BREAK_TAG.sub("\n", text))).translate(_LOOK_ALIKES)
    whole_lines = text.replace("\r\r\n", "\n").splitlines()
    if len(whole_lines) > limits.IMPORT_LINES:
        raise Unreadable(f"has more than the limit of {limits.IMPORT_LINES:,} lines")
    lines = [line[:_LONGEST_LINE].rstrip() for line in whole_lines]
    if all(_QUOTING.match(line) for line in lines if line):
        lines = [_QUOTING.sub("", line, count=1) for line in lines]
    return [line.expandtabs() for line in _without_margin(lines)]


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


def query_rows(lines: list[str], is_header: Callable[[list[str]], bool]) -> Iterator[dict[str, str]]:
    """The rows under each wanted header of a query's output, by upper-case column name. Blank cells are left out."""
    names: list[str] = []
    starts: list[int] = []
    is_csv = has_rows = False
    for line, following in pairwise([*lines, ""]):
        header = re.sub('[|,"]' if _CSV_HEADER.fullmatch(line) else "[|]", " ", line.upper()).split()
        if is_header(header):
            names, starts = header, [word.start() for word in re.finditer(r"[^\s|]+", line)]
            is_csv, has_rows = _CSV_HEADER.fullmatch(line) is not None, False
        elif names and is_rule(line):
            # A header may not line up with its rule, but the rows do.
            ruled = [dashes.start() for dashes in re.finditer("-+", line)]
            starts = ruled if len(ruled) == len(names) else starts
        elif has_rows and header and is_rule(following) and not any(word[0].isdigit() for word in header):
            names = []  # another query's header
        elif names and line:
            has_rows = True
            yield _csv_cells(line, names) if is_csv else _cells(line, names, starts)


def _csv_cells(line: str, names: list[str]) -> dict[str, str]:
    return {name: cell for name, cell in zip(names, next(csv.reader([line])), strict=False) if cell}


def _cells(line: str, names: list[str], starts: list[int]) -> dict[str, str]:
    words = list(re.finditer(r"[^\s|]+", line))
    if len(words) == len(names):
        return {name: word[0] for name, word in zip(names, words, strict=True)}
    cells: dict[str, str] = {}
    for word in words:
        column = max(0, sum(start < word.end() for start in starts) - 1)
        cells[names[column]] = f"{cells.get(names[column], '')} {word[0]}".strip()
    return cells
