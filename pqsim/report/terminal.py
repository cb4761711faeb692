"""Shows a document in a terminal. All text goes through `Text`, so none of it is read as markup."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from pqsim.report.charts import Chart
from pqsim.report.document import Block, Bullets, Document, Listing, Table, printable

_PROSE_WIDTH = 100
_PIPE_WIDTH = 132


def show(document: Document, detail: bool = False) -> None:
    """Prints the answer and the sections to stdout."""
    console = Console()
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    for number, paragraph in enumerate(document.answer):
        _prose(console, paragraph, style="" if number else "bold")
    for section in document.sections:
        blocks = [block for block in section.blocks if block and not isinstance(block, Chart)]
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
    shown = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    least_width = 0
    for column in table.columns:
        header = printable(column.header)
        pieces = column.cells if column.is_numeric else " ".join(column.cells).split()
        width = max(len(printable(piece)) for piece in [*header.split(), *pieces, ""])
        least_width += width + 2
        shown.add_column(Text(header), justify="right" if column.is_numeric else "left", min_width=width)
    for row in table.rows:
        shown.add_row(*(Text(printable(cell)) for cell in row))
    # In a narrow terminal, long lines are better than numbers broken or cut short.
    for line in console.render_lines(shown, console.options.update_width(max(console.width, least_width)), pad=False):
        text = Text.assemble(*((segment.text, segment.style or "") for segment in line))
        text.rstrip()
        console.print(text, soft_wrap=True)
