"""The rows of a query, as SQL*Plus lays them out or a tool exports them."""

import csv
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from pqsim.importers.text import SQLPLUS_WIDTH, is_rule

Row = dict[str, str]

_DELIMITED_HEADER = re.compile(r'"?[A-Za-z][\w ()#%]*"? *([,;\t])(?:[\w ()#%"]|\1)*')
_FOLDED_HEADER = re.compile(r"[A-Z_#$ ]+")
_WORD = re.compile(r"[^\s|]+")


def query_rows(lines: list[str], is_header: Callable[[list[str]], bool]) -> Iterator[Row]:
    """The rows under each wanted header, by upper-case column name. Blank cells are left out.

    The lines must still have their tabs, which may be delimiters.
    """
    names: list[str] = []
    starts: list[int] = []
    delimiter, has_rows = "", False
    for typed, following in pairwise([*_unfolded(lines), ""]):
        line = typed.expandtabs()
        delimited = None if is_rule(following) else _DELIMITED_HEADER.fullmatch(typed)
        if delimited and is_header(header := _delimited_names(typed, delimited[1])):
            names, delimiter, has_rows = header, delimited[1], False
        elif is_header(header := _WORD.findall(line.upper())):
            names, delimiter, has_rows = header, "", False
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
