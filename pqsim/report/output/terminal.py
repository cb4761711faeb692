"""Shows a document in a terminal, as plain padded lines.

rich's tables would cut numbers short to fit a narrow terminal, and add a sixth to the time of `pqsim check`.
"""

import shutil
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import click
from rich.cells import cell_len

from pqsim.report.common.document import Block, Bullets, Chart, Column, Document, Listing, Table, printable, wrapped

_PROSE_WIDTH = 100
_PIPE_WIDTH = 132
_GAP = 2  # between columns
_LEAST_TEXT = 10  # that a column of words is wrapped to


def show(document: Document, detail: bool = False) -> None:
    """Prints the answer and the sections to stdout."""
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else _PIPE_WIDTH
    for number, paragraph in enumerate(document.answer):
        _prose(paragraph, room, bold=not number)
    for section in document.sections:
        blocks = [block for block in section.blocks if block and not isinstance(block, Chart)]
        if section.brief and not detail:
            blocks = [section.brief]
        if blocks and (detail or not section.detail):
            click.echo()
            _prose(section.title, room, bold=True, fg="cyan")
            for number, block in enumerate(blocks):
                if number:
                    click.echo()
                _block(block, room)


def _block(block: Block, room: int) -> None:
    match block:
        case str():
            _prose(block, room)
        case Bullets():
            _prose(block.caption, room, italic=True)
            for item in block.items:
                _prose(item, room, bullet="- ")
        case Listing():
            click.echo(block.printable)
        case Table():
            _prose(block.caption, room, italic=True)
            _table(block, room)
            _prose(block.note, room, dim=True)


def _prose(text: str, room: int, bullet: str = "", **style: Any) -> None:
    for number, line in enumerate(_wrap(text, min(room, _PROSE_WIDTH) - len(bullet))):
        click.secho((" " * len(bullet) if number else bullet) + line, **style)


def _table(table: Table, room: int) -> None:
    widths = _widths(table, room)
    numeric = [column.is_numeric for column in table.columns]

    def lines(row: Sequence[str]) -> str:
        pieces = zip_longest(*map(_wrap, row, widths), fillvalue="")
        return "\n".join((" " * _GAP).join(map(padded, line, range(len(line)))).rstrip() for line in pieces)

    def padded(text: str, column: int) -> str:
        padding = " " * (widths[column] - cell_len(text))
        return padding + text if numeric[column] else text + padding

    click.secho(lines([column.header for column in table.columns]), bold=True)
    click.echo("\n".join([_rule() * _total(widths), *map(lines, table.rows)]))


def _rule() -> str:
    drawn = "\N{BOX DRAWINGS LIGHT HORIZONTAL}"
    return drawn if drawn.encode(sys.stdout.encoding or "utf-8", errors="ignore") else "-"


def _wrap(text: str, width: int) -> list[str]:
    """Breaks lines between words only."""
    if len(whole := printable(text)) <= width:  # most cells are, and wrapping is slow
        return [whole] if whole else []
    return wrapped(text, width, break_long_words=False, break_on_hyphens=False)


def _widths(table: Table, room: int) -> list[int]:
    """Wraps text between words to fit. It would sooner overflow than break a number or drop a column."""

    def widest(texts: Iterable[str]) -> int:
        return max((cell_len(printable(text)) for text in texts), default=1)

    def floor(column: Column, width: int) -> int:
        words = (word for text in (column.header, *column.cells) for word in _wrap(text, 1))
        return max(widest(words), widest(column.cells) if column.is_numeric else min(width, _LEAST_TEXT))

    widths = [widest([column.header, *column.cells]) for column in table.columns]
    floors = list(map(floor, table.columns, widths)) if _total(widths) > room else widths
    while _total(widths) > room and widths != floors:
        widths[max(range(len(widths)), key=lambda number: widths[number] - floors[number])] -= 1
    return widths


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)
