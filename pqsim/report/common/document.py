"""What a command has to say, described once for both the terminal and HTML."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

T = TypeVar("T")

# Control characters, which a terminal obeys and XML refuses; line breaks; marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_QUANTITY = re.compile(r"DOP \d|\d( ± [\d.,]+)? (ms|s|min|h|d|[KMGT]i?B)\b")


def printable(text: str) -> str:
    """The text with anything that is not just text spelt out as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def wrapped(text: str, width: int, **options: Any) -> list[str]:
    """Printable lines that part no number from its unit. The options are textwrap's."""
    glued = _QUANTITY.sub(lambda match: match[0].replace(" ", "\0"), printable(text))
    return [line.replace("\0", " ") for line in textwrap.wrap(glued, max(1, width), **options)]


class Valued(str):
    """Words for a cell, with the number that they sort by. A cell that starts with a quantity needs none."""

    value: float

    @classmethod
    def of(cls, text: str, value: float) -> Self:
        valued = cls(text)
        valued.value = value
        return valued


@dataclass(frozen=True)
class Column:
    header: str
    cells: Sequence[str]

    @property
    def is_numeric(self) -> bool:
        """Whether it is aligned to the right and kept on one line."""
        filled = [cell for cell in self.cells if cell]
        numbers = [cell for cell in filled if cell[0].isdigit()]
        return 2 * len(numbers) > len(filled) and all(len(cell) < 28 for cell in filled)


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    caption: str = ""
    note: str = ""
    is_contents: bool = False
    """Whether the first cell of each row is the title of a section, to which a page links it."""

    @classmethod
    def of(
        cls, records: Iterable[T], cells: Mapping[str, Callable[[T], str]], caption: str = "", most: int = 1000
    ) -> Self:
        """A row for each of the first `most` records, and a column for each header that has something to show."""
        records = list(records)
        columns = [Column(header, [cell(record) for record in records[:most]]) for header, cell in cells.items()]
        note = f"And {len(records) - most:,} more." if len(records) > most else ""
        return cls([column for column in columns if any(column.cells)], caption, note)

    def beside(self, *others: "Table") -> Self:
        """With the columns of other tables of the same rows, on its right."""
        return replace(self, columns=[*self.columns, *(column for other in others for column in other.columns)])

    def noting(self, note: str) -> Self:
        return replace(self, note=f"{self.note} {note}".strip())

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*(column.cells for column in self.columns), strict=True))

    def __bool__(self) -> bool:
        return bool(self.columns)


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    caption: str = ""

    def __bool__(self) -> bool:
        return bool(self.items)


@dataclass(frozen=True)
class Listing:
    """Text to be copied as it stands."""

    text: str

    @property
    def printable(self) -> str:
        return "\n".join(map(printable, self.text.split("\n")))


@dataclass(frozen=True, kw_only=True)
class Chart:
    """What every kind in `pqsim.report.common.charts` has."""

    name: str
    """Its file's name, without the suffix. Never a user's text."""
    title: str
    """The finding."""
    subtitle: str
    """What is plotted."""


Block = str | Bullets | Table | Listing | Chart
"""A string is a paragraph. A terminal shows no charts."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block | None]
    """Those that are None or empty are left out, and so is a section with nothing else."""
    detail: bool = False
    """Shown only on request: by `--detail` in a terminal, and by unfolding it in a page."""
    brief: str = ""
    """A paragraph that a terminal shows in place of the blocks, unless `--detail` is given."""


@dataclass(frozen=True)
class Document:
    title: str
    answer: Sequence[str]
    """The headline, then what qualifies it."""
    sections: Sequence[Section]

    @property
    def charts(self) -> list[Chart]:
        return [block for section in self.sections for block in section.blocks if isinstance(block, Chart)]
