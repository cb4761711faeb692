"""The data dictionary: each table's and index's size, and its place on disk."""

import math
from dataclasses import dataclass, replace

from pqsim.oracle.storage.layout import Layout, Segment
from pqsim.oracle.storage.space import Space
from pqsim.spec.database import DEFAULT_ROW_BYTES, Index, Table
from pqsim.spec.display import format_size
from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.plan import Scan
from pqsim.spec.scenario import Scenario

ROWID_BYTES = 6
INDEX_ENTRY_OVERHEAD_BYTES = ROWID_BYTES + 5  # besides its key: the rowid, header, lengths and slot
INDEX_FILL = 0.9  # PCTFREE 10
_SCRATCH_BYTES = 2**26


@dataclass(frozen=True, slots=True, eq=False)
class Stored:
    """A table or an index."""

    name: str
    segment: Segment
    rows: float
    row_bytes: float  # of a row or entry, uncompressed
    partitions: tuple[float, ...]  # the share of each
    height: int = 0  # of an index, its leaves included
    is_cache_table: bool = False

    @property
    def size_bytes(self) -> float:
        return self.segment.size_bytes


class Dictionary:
    """Tables and then indexes, laid down in the order that the scenario names them."""

    def __init__(self, scenario: Scenario, layout: Layout, block_bytes: int) -> None:
        self._scenario = scenario
        self._block_bytes = block_bytes
        self.space = Space(layout)
        self._latest: dict[tuple[Stored, float], Stored] = {}
        spaces = scenario.database.tablespaces
        permanent = [name for name, space in spaces.items() if space.is_for_tables]
        self.default_tablespace = (permanent or list(spaces))[0]
        self.temp_tablespace = next((name for name in spaces if spaces[name].temp), self.default_tablespace)
        self.tables = {name: self._table(name, table) for name, table in scenario.database.tables.items()}
        self.indexes = {name: self._index(name, index) for name, index in scenario.database.indexes.items()}
        self.resident_bytes: dict[Stored | None, float] = {  # in the buffer cache at the start, if there is room
            self.tables[name]: table.resident * table.size_bytes
            for name, table in scenario.database.tables.items()
            if table.resident
        }
        self.objects = [*self.tables.values(), *self.indexes.values()]
        self.redo = self.scratch(next((name for name in spaces if spaces[name].redo), self.default_tablespace))
        self.undo = self.scratch(next((name for name in spaces if spaces[name].undo), self.default_tablespace))

    def scratch(self, tablespace: str) -> Segment:
        return self.space.scratch(tablespace, _SCRATCH_BYTES)

    def scanned_by(self, scan: Scan) -> Stored:
        return self.indexes[scan.index] if scan.index else self.tables[str(scan.table)]

    def latest(self, table: Stored, share: float) -> Stored:
        """The end of a table, in address order. The buffer cache counts it as a table of its own."""
        if (table, share) not in self._latest:
            end = replace(table.segment, spread=False).tail(share)
            self._latest[table, share] = table if share == 1 else replace(table, segment=end, rows=table.rows * share)
        return self._latest[table, share]

    def contents(self, tablespace: str | None) -> Segment:
        """Everything in a tablespace, as one segment."""
        name = tablespace or self.default_tablespace
        segments = [s.segment for s in self.objects if s.segment.tablespace == name]
        if not segments:
            return self.scratch(name)
        pieces = tuple(piece for segment in segments for piece in segment.pieces)
        return Segment(name, pieces, sum(segment.size_bytes for segment in segments), spread=False)

    def _table(self, name: str, table: Table) -> Stored:
        data_bytes = table.size_bytes * table.compression
        rows = data_bytes / (table.row_size_bytes or DEFAULT_ROW_BYTES) if table.rows is None else table.rows
        sizes = (1.0,) * table.partitions if isinstance(table.partitions, int) else table.partitions
        total = sum(sizes)
        tablespace = table.tablespace or self.default_tablespace
        segment = self._allocate(f"database.tables.{name}.size", tablespace, table.size_bytes)
        row_bytes = table.row_size_bytes or data_bytes / max(1, rows)
        return Stored(name, segment, rows, row_bytes, tuple(size / total for size in sizes), is_cache_table=table.cache)

    def _index(self, name: str, index: Index) -> Stored:
        table = self.tables[index.table]
        entry_bytes = index.key_size_bytes + INDEX_ENTRY_OVERHEAD_BYTES
        size_bytes = table.rows * entry_bytes / INDEX_FILL
        if index.kind == "bitmap":
            # A bit a row for each key; runs of zeros compress, leaving about two bytes a row at worst (a guess).
            keys = index.distinct_keys or table.rows
            size_bytes = (table.rows * min(keys / 8, 2) + keys * (entry_bytes + ROWID_BYTES)) / INDEX_FILL
        size_bytes = max(self._block_bytes, round(size_bytes))
        fan_out = max(2, self._block_bytes / entry_bytes)
        height = 1 + math.ceil(math.log(size_bytes / self._block_bytes, fan_out))
        segment = self._allocate(f"database.indexes.{name}", index.tablespace or table.segment.tablespace, size_bytes)
        partitions = table.partitions if index.local else (1.0,)
        return Stored(name, segment, table.rows, index.key_size_bytes + ROWID_BYTES, partitions, height)

    def _allocate(self, key: str, tablespace: str, size_bytes: float) -> Segment:
        segment = self.space.allocate(tablespace, size_bytes)
        if segment is None:
            free_bytes = self.space.free_bytes(tablespace)
            problem = f"{format_size(size_bytes)} does not fit in tablespace {tablespace}, which has "
            problem += f"{format_size(free_bytes)} free, {format_size(size_bytes - free_bytes)} too little"
            raise DoesNotFit(str(invalid(self._scenario, key, problem)), problem)
        return segment
