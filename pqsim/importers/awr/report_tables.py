"""A report as a list of tables, whether it was text or HTML, and the numbers in their cells, in any language.

Nothing here knows what the tables mean.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise

from pqsim.importers.printed_text import lines_of

_MOST_COLUMNS = 64  # no table of a report has more, and the cut bounds the work on a damaged one
_MOST_HEADING_LINES = 3
_LONGEST_TITLE = 200
_RULE = re.compile(r"[-~ ]{20,}")
_PAGE_TITLE = re.compile(r"DB/Inst|Snaps: ")

_NUMBER = re.compile(r"([\d.,]{1,32})(E[-+]?\d{1,2})?(?:([KMGTP])|(ns|us|ms|s))?")
_GROUPING = str.maketrans("", "", " '\N{NARROW NO-BREAK SPACE}\N{NO-BREAK SPACE}")
_UNITS_S = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
_LARGEST = 1e18


@dataclass
class Row:
    cells: list[str]
    text: str
    """The whole of it. In a text report, SQL and labels run across the columns."""

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass
class Table:
    title: str
    """In lower case. A text report repeats it, with the headings, on each page."""
    headings: list[str] = field(default_factory=list)
    """As `heading_key` spells them."""
    rows: list[Row] = field(default_factory=list)

    def columns(self, pattern: str) -> list[int]:
        return [at for at, heading in enumerate(self.headings) if re.fullmatch(pattern, heading)]

    def column(self, pattern: str) -> int | None:
        """The first whose whole heading matches."""
        return next(iter(self.columns(pattern)), None)


def heading_key(text: str) -> str:
    """One spelling for `Elapsed Time (s)`, however it was spaced or folded: `elapsedtimes`."""
    return re.sub(r"[^a-z0-9%]", "", text[:_LONGEST_TITLE].lower())


def read_tables(text: str) -> list[Table]:
    if not re.search(r"(?i)<t[hd][ >]", text[: 2**16]):
        return list(_text_tables(lines_of(text)))
    parser = _HtmlTables()
    parser.feed(text.replace("<![", "&lt;!["))  # the parser would fail on a marked section that is not well formed
    return parser.tables


def _text_tables(lines: list[str]) -> Iterator[Table]:
    """A table starts at a rule with gaps, which gives its columns. Its headings are on the lines just above."""
    title = ""
    table: Table | None = None
    spans: list[slice] = []
    for at, line in enumerate(lines):
        if not line:
            continue
        if line.startswith("~~~") and at:
            title = lines[at - 1].strip().lower()
        if _RULE.fullmatch(line) and "-" in line:
            starts = [run.start() for run in re.finditer(r"\S+", line)][1:_MOST_COLUMNS]
            spans = [slice(start, end) for start, end in pairwise([0, *starts, None])]
            table = Table(title, _text_headings(lines, at, spans)) if starts else None
            if table:
                yield table
        elif _PAGE_TITLE.search(line):
            title = line.strip().lower()
            table = None
        elif table:
            table.rows.append(Row([line[span].strip() for span in spans], line))


def _text_headings(lines: list[str], rule_at: int, spans: list[slice]) -> list[str]:
    above: list[str] = []
    for line in reversed(lines[max(0, rule_at - _MOST_HEADING_LINES) : rule_at]):
        if not line or "---" in line or line.startswith("->") or _PAGE_TITLE.search(line):
            break
        above.insert(0, line)
    return [heading_key("".join(line[span] for line in above)) for span in spans]


class _HtmlTables(HTMLParser):
    """Goes by opening tags, since a browser that saves a page may leave closing ones out.

    A table's title is the last heading before it, or else the loose text there, links and lists of notes apart.
    Of several rows of headings the last is kept, as the others only group the columns.
    """

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self._title: list[str] = []
        self._is_in_table = False
        self._is_aside = False
        self._row: list[tuple[str, int, list[str]]] = []  # each cell's tag, the columns that it spans, and its text

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("td", "th"):
            span = dict(attrs).get("colspan") or ""
            self._row.append((tag, int(span) if re.fullmatch(r"[1-9][0-9]?", span.strip()) else 1, []))
        elif tag == "tr":
            self._end_row()
        elif tag == "table":
            self._end_row()
            self.tables.append(Table(" ".join("".join(self._title).split()).lower()[:_LONGEST_TITLE]))
            self._title = []
            self._is_in_table = True
            self._is_aside = False
        elif tag in ("h1", "h2", "h3"):
            self._title = []
            self._is_aside = False
        elif tag == "li" or (tag == "a" and "href" in dict(attrs)):
            self._is_aside = True

    def handle_endtag(self, tag: str) -> None:
        if tag == "table":
            self._end_row()
            self._is_in_table = False
        elif tag in ("a", "ul"):
            self._is_aside = False

    def handle_data(self, data: str) -> None:
        if self._row:
            self._row[-1][2].append(data)
        elif not (self._is_in_table or self._is_aside):
            self._title.append(data)

    def _end_row(self) -> None:
        row = self._row[:_MOST_COLUMNS]
        self._row = []
        if not (row and self.tables):
            return
        table = self.tables[-1]
        cells = [cell for _, span, parts in row for cell in ["".join(parts).strip(), *[""] * (span - 1)]]
        if not table.rows and all(tag == "th" or not "".join(parts).strip() for tag, _, parts in row):
            table.headings = [heading_key(cell) for cell in cells[:_MOST_COLUMNS]]
        else:
            table.rows.append(Row(cells[:_MOST_COLUMNS], " ".join(cells)))


class Numbers:
    """Reads `176.5K`, `4.8E+08`, `.6`, `3.82ms` and `1.234,5`. Gives None for a blank, a word or `######`."""

    def __init__(self, samples: Iterable[str]) -> None:
        """Some of the report's cells show which mark is its decimal one, for `1,234` and the like."""
        marks = [_decimal_mark(cell) for cell in samples if _NUMBER.fullmatch(cell)]
        self._usual_mark = "," if marks.count(",") > marks.count(".") else "."

    def __call__(self, cell: str, bare_unit: float = 1) -> float | None:
        """`bare_unit` is what a number without a unit of time counts, in seconds."""
        match = _NUMBER.fullmatch(cell.translate(_GROUPING))
        if not match:
            return None
        mark = _decimal_mark(match[1]) or self._usual_mark
        digits = match[1].replace("," if mark == "." else ".", "").replace(",", ".")
        if digits.count(".") > 1 or not digits.strip("."):
            return None
        scale = 1000 ** " KMGTP".index(match[3] or " ") * _UNITS_S.get(match[4], bare_unit)
        return min(_LARGEST, float(digits + (match[2] or "")) * float(scale))


def _decimal_mark(digits: str) -> str | None:
    """None if the number does not show it."""
    marks = re.findall(r"[.,]", digits)
    if not marks:
        return None
    last = str(marks[-1])
    if marks.count(last) > 1:
        return "," if last == "." else "."
    return None if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) else last
