"""Results as text for other programs: CSV, JSON and Markdown tables."""

import csv
import io
import json
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pqsim.report.common.document import Table, printable

# A spreadsheet runs a cell that starts so, unless an apostrophe comes first. In many countries it also ends one at ";".
_FORMULA = re.compile(r"""(^|;)(?=[\s"]*[-=+@])""")
_MARKUP = re.compile(r"[|<>&*`\[\]\\]")


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    """A column for every key of any row, in order of first appearance."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    lines: list[Sequence[Any]] = [columns, *([row.get(column) for column in columns] for row in rows)]
    csv.writer(text, lineterminator="\n").writerows(map(_cell, line) for line in lines)
    return text.getvalue()


def to_json(value: object, indent: int | None = 2) -> str:
    return json.dumps(value, indent=indent) + "\n"


def result_json(whole: Mapping[str, Any]) -> str:
    """A command's result, under the version of its format."""
    from pqsim.model.result import FORMAT_VERSION  # slow to import, and `pqsim check` does without

    return to_json({"format_version": FORMAT_VERSION, **whole})


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    return _FORMULA.sub(r"\1'", printable(value))


def escaped(text: str) -> str:
    """A user's text, which must stay text."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", printable(text))


def markdown(table: Table, cell: Callable[[str], str] = escaped) -> str:
    """Pass `str` as `cell` if the cells are Markdown already."""
    rule = ["--:" if column.is_numeric else "---" for column in table.columns]
    rows = [[column.header for column in table.columns], rule, *table.rows]
    return "\n".join([*(f"| {' | '.join(map(cell, row))} |" for row in rows), "", table.note]).strip()
