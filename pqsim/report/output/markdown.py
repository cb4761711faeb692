"""A table as Markdown."""

import re
from collections.abc import Callable

from pqsim.report.common.document import Table, printable

_MARKUP = re.compile(r"[|<>&*`\[\]\\]")


def escaped(text: str) -> str:
    """A user's text, which must stay text."""
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", printable(text))


def markdown(table: Table, cell: Callable[[str], str] = escaped) -> str:
    """Pass `str` as `cell` if the cells are Markdown already."""
    rule = ["--:" if column.is_numeric else "---" for column in table.columns]
    rows = [[column.header for column in table.columns], rule, *table.rows]
    return "\n".join([*(f"| {' | '.join(map(cell, row))} |" for row in rows), "", table.note]).strip()
