"""Measured runs from a CSV file, shaped like results.csv and saved however a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from pqsim.spec.errors import InputError, quoted
from pqsim.spec.units import Number, Seconds

_ELAPSED = "elapsed_s"
_STATEMENT = "statement"
_STATUS = "status"
_VARIANT = "variant"
_MEASURES = (_ELAPSED, "cpu_s", "temp_written_bytes", "io_wait_s")
_NOTHING = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
_SUMMARY = re.compile(r"(?i)#|(grand )?(total|sum|average|mean)\b|\(?\d+ rows")
_RESULT_COLUMNS = ("jobs.", "targets.")  # dotted in results.csv, but not a scenario's keys
_LONGEST_HEADER = 1000
_FINISHED = re.compile(r"done( all rows)?|ok(ay)?|succe(ss|ssful|eded)|completed?|finished|pass(ed)?|0")
_UNFINISHED = re.compile(
    r"\bora \d|err|fail|unfinished|overloaded|executing|running|queued|first|cancel|abort|kill|stop|time ?d? ?out"
)
_DIGITS = re.compile(r"[\d.,]*\d")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Row(NamedTuple):
    """One measured run."""

    source: str
    """The file and line."""
    settings: dict[str, str]
    """How it differed from the scenario: `dop`, `variant` or dotted keys."""
    measured: dict[str, float]
    statement: str | None


def is_table(text: str) -> bool:
    return _header(text) is not None


def read_table(text: str, label: str) -> tuple[list[Row], list[str]]:
    """The runs, and notes on what was passed over."""
    found = _header(text)
    if found is None:
        raise InputError(f"{label}: has no column named {_ELAPSED}; the header should be like dop,elapsed_s,cpu_s")
    start, delimiter = found
    (_, header), *rows = _rows(text, start, delimiter, label)
    names = list(map(_name, header))
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{label}:{start + 1}: the column {quoted(twice[0])} is given twice")
    keys = [
        name for name in names if name in ("dop", _VARIANT) or ("." in name and not name.startswith(_RESULT_COLUMNS))
    ]
    unused = [name for name in names if name and name not in (*keys, *_MEASURES, _STATEMENT, _STATUS)]
    notes = [f"{label}: columns not used: {', '.join(unused)}"] if unused else []

    runs = []
    mark = _decimal_mark(
        cell for _, cells in rows for name, cell in zip(names, cells, strict=False) if name in _MEASURES
    )
    for line, cells in rows:
        where = f"{label}:{line}"
        filled = [cell for cell in cells if cell]
        if not filled or list(map(_name, cells)) == names or all(set(cell) <= set("-=:+") for cell in filled):
            continue
        is_summary = _SUMMARY.match(" ".join(filled))
        if any(cells[len(names) :]) and not is_summary:
            raise InputError(f"{where}: has more cells than the header; quote any that has a {delimiter!r} in it")
        row = {name: cell for name, cell in zip(names, cells, strict=False) if cell.lower() not in _NOTHING}
        if is_summary and _STATEMENT not in row and _VARIANT not in row:
            notes.append(f"{where}: left out, as it is not a run")
        elif _ELAPSED not in row:
            notes.append(f"{where}: left out, as it has no {_ELAPSED}")
        elif _STATUS in row and not _is_finished(row[_STATUS], where):
            notes.append(f"{where}: left out, as its status is {quoted(row[_STATUS])}")
        else:
            measured = {name: _amount(row[name], name, mark, delimiter, where) for name in _MEASURES if name in row}
            settings = {key: re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", row[key]) for key in keys if key in row}
            runs.append(Row(where, settings, measured, row.get(_STATEMENT)))
    if not runs:
        raise InputError(f"{label}: has a header but no measured runs")
    if unused and len({run.statement for run in runs}) == 1 and len(runs) > 1 and not keys:
        raise InputError(f"{label}: no column says how the runs differ; name one dop, or by a scenario's dotted key")
    return runs, notes


def _header(text: str) -> tuple[int, str] | None:
    """The line that the header is on, from 0, and its delimiter. Titles may come before it."""
    for number, line in enumerate(text.splitlines()[:50]):
        for delimiter in ",;\t| ":
            if _ELAPSED in map(_name, line[:_LONGEST_HEADER].split(delimiter)) and not line.startswith("# "):
                return number, delimiter
    return None


def _rows(text: str, start: int, delimiter: str, label: str) -> Iterator[tuple[int, list[str]]]:
    lines = (line.strip(" ") for line in text.splitlines()[start:])
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield start + reader.line_num, [cell.strip().removeprefix("'") for cell in cells]
    except csv.Error as error:
        raise InputError(f"{label}:{start + reader.line_num}: {error}") from None


def _name(heading: str) -> str:
    """`Elapsed (s)` is `elapsed_s`. A dotted key keeps the letter case of the names in it."""
    heading = heading.strip().strip("\"'")
    if "." in heading:
        return heading.lower() if heading.isupper() or heading.istitle() else heading
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def _is_finished(status: str, where: str) -> bool:
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", status).lower()))
    if _FINISHED.fullmatch(words) or _UNFINISHED.search(words):
        return bool(_FINISHED.fullmatch(words))
    raise InputError(f"{where}: status: {quoted(status)} does not say whether the run finished; write done or failed")


def _decimal_mark(cells: Iterable[str]) -> str | None:
    """The point or the comma, as the numbers that can be read only one way have it; None unless they agree."""
    marks = set()
    for digits in (match[0] for match in map(_DIGITS.match, cells) if match and not _EITHER_MARK.fullmatch(match[0])):
        if found := re.findall("[.,]", digits):
            # One that comes twice marks thousands.
            marks.add(found[-1] if found.count(found[-1]) == 1 else ".,".replace(found[-1], ""))
    return marks.pop() if len(marks) == 1 else None


def _amount(cell: str, name: str, mark: str | None, delimiter: str, where: str) -> float:
    """A time may carry its own unit, or be written as SQL*Plus prints it."""
    text = cell
    digits = match[0] if (match := _DIGITS.match(cell)) else ""
    # With no other number to go by, semicolons suggest a decimal comma, and commas rule it out.
    is_doubtful = delimiter == ";" or (delimiter != "," and "," in digits)
    if _EITHER_MARK.fullmatch(digits) and mark is None and is_doubtful:
        raise InputError(f"{where}: {name}: {quoted(cell)} is ambiguous; write it with no mark, or with more decimals")
    own_mark = _decimal_mark([re.sub(r"(?<=\d)\s(?=\d)", "", cell)]) or mark
    if own_mark == "," and re.match(r"(\d+|\d{1,3}([.\s]\d{3})+)(,\d+)?(?![\d.,])", cell):
        text = cell.replace(".", "").replace(",", ".")
    has_unit = name.endswith("_s") and re.search(r":|[a-zA-Z]$", text)
    try:
        amount: float = TypeAdapter(Seconds if has_unit else Number).validate_python(text)
    except ValidationError as error:
        raise InputError(f"{where}: {name}: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
    if not amount and name in (_ELAPSED, "cpu_s"):
        raise InputError(f"{where}: {name}: must be more than 0; leave it empty if it was not measured")
    return amount
