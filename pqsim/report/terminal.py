"""Shows a document in a terminal. All text goes through `Text`, so none of it is read as markup."""

from collections.abc import Iterable

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from pqsim.report.charts import Chart
from pqsim.report.document import Block, Bullets, Document, Listing, Table, printable

_PROSE_WIDTH = 100
_PIPE_WIDTH = 132
_GAP = 2  # between columns
_LEAST_TEXT = 10  # that a column of words is wrapped to


def show(document: Document, detail: bool = False) -> None:
    """Prints the answer and the sections to stdout."""
    console = Console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    for number, paragraph in enumerate(document.answer):
        _prose(console, paragraph, style="" if number else "bold")
    for section in document.sections:
        blocks = [block for block in section.blocks if block and not isinstance(block, Chart)]
        if section.brief and not detail:
            blocks = [section.brief]
        if blocks and (detail or not section.detail):
            console.print()
            _prose(console, section.title, style="bold cyan")
            for number, block in enumerate(blocks):
                if number:
                    console.print()
                _block(console, block)


def _block(console: Console, block: Block) -> None:
    match block:
        case str():
            _prose(console, block)
        case Bullets():
            _prose(console, block.caption, style="italic")
            for item in block.items:
                _prose(console, item, bullet="- ")
        case Listing():
            console.print(Text(printable(block.text)), soft_wrap=True)
        case Table():
            _prose(console, block.caption, style="italic")
            _table(console, block)
            _prose(console, block.note, style="dim")


def _prose(console: Console, text: str, style: str = "", bullet: str = "") -> None:
    if not text:
        return
    lines = Text(printable(text), style).wrap(console, min(console.width, _PROSE_WIDTH) - len(bullet))
    for number, line in enumerate(lines):
        line.rstrip()
        console.print(Text(" " * len(bullet) if number else bullet) + line)


def _table(console: Console, table: Table) -> None:
    widths = _widths(table, console.width)
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column, width in zip(table.columns, widths, strict=True):
        shown.add_column(Text(printable(column.header)), justify="right" if column.is_numeric else "left", width=width)
    for row in table.rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    for line in console.render_lines(shown, console.options.update_width(_total(widths) + _GAP), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text, soft_wrap=True)


def _widths(table: Table, room: int) -> list[int]:
    """Wraps text between words to fit. Unlike rich, it would sooner overflow than break a number or drop a column."""

    def widest(texts: Iterable[str]) -> int:
        return max((cell_len(printable(text)) for text in texts), default=1)

    widths, floors = [], []
    for column in table.columns:
        words = " ".join([column.header, *column.cells]).split()
        widths.append(widest([column.header, *column.cells]))
        floors.append(max(widest(words), widest(column.cells) if column.is_numeric else min(widths[-1], _LEAST_TEXT)))
    while _total(widths) > room and widths != floors:
        widths[max(range(len(widths)), key=lambda number: widths[number] - floors[number])] -= 1
    return widths


def _total(widths: list[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)
