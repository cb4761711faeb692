"""The tables and indexes that one plan names, sized from its best evidence."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from pqsim.importers.draft import Draft, table_keys
from pqsim.importers.plans.actuals import reads
from pqsim.importers.plans.tree import FULL_SCAN, INDEX_SCAN, ROW_FETCH, Node
from pqsim.importers.printed_text import BLOCK_BYTES
from pqsim.oracle.storage.dictionary import INDEX_ENTRY_OVERHEAD_BYTES, INDEX_FILL
from pqsim.spec import limits
from pqsim.spec.combined_imports import extent_keys
from pqsim.spec.database import DEFAULT_ROW_BYTES
from pqsim.spec.import_evidence import Basis

# All of these are guesses.
_SCANNED_ROWS = 1_000_000
_LOOKED_UP_ROWS = 100_000
_PARTITIONS = 64
_WIDEST_ROW_BYTES = 400  # fewer rows than this implies are taken to be those that a predicate kept
_UNREAD_ROW_BYTES = 10  # for a table that only holds an index's rows, so that it takes little room
_STAND_IN_BYTES = 16 * 2**20  # enough reads for its rows to come as a stream
_MOST_LOOKED_UP_BYTES = 64 * 2**30  # lookups that read more are taken to have read some blocks again
_LEAST_CACHED_SHARE = 0.02  # of a plan's reads; a smaller table may as well be read

# With no system statistics the optimizer prices 8 blocks at 26 ms and one at 12 ms, and a server as 90% efficient.
_COST_PER_BLOCK = 26 / 12 / 8
_PARALLEL_EFFICIENCY = 0.9


class _Size(NamedTuple):
    basis: Basis
    size_bytes: float

    @property
    def strength(self) -> tuple[int, float]:
        return get_args(Basis).index(self.basis), self.size_bytes


@dataclass
class _Table:
    rows: float = 1
    size: _Size | None = None
    partitions: int = 1
    row_bytes: int | None = None
    looked_up_bytes: float = 0
    is_placeholder: bool = False

    def keep_better(self, size: _Size) -> None:
        """Keeps the size with the stronger basis or, on the same basis, the larger."""
        self.size = max(size, self.size or size, key=lambda each: each.strength)


class Segments:
    """Sizes them from the plan. The rules then ask for `rows` and `extent`, and `write` puts them in the draft."""

    def __init__(self, draft: Draft, root: Node, costed_dop: int) -> None:
        self._draft = draft
        self._tables: dict[str, _Table] = {}
        self._owners: dict[str, str] = {}
        self._index_keys: dict[str, dict[str, int]] = defaultdict(dict)
        self._scans: dict[Node, tuple[_Size, float]] = {}  # what each shows of its table, and how often it read that
        nodes = list(root.walk())
        for node in nodes:
            if INDEX_SCAN.match(node.operation) and (fetch := _fetch_after(node)):
                self._owners.setdefault(name_of(node), name_of(fetch))
        scans = {node: _costed_bytes(node, costed_dop) for node in nodes if FULL_SCAN.match(node.operation)}
        self.reads = reads(root, scans)
        for node in nodes:
            if node in scans:
                self._scanned(node, scans[node])
            elif INDEX_SCAN.match(node.operation) or ROW_FETCH.match(node.operation):
                self._looked_up(node)
        for table in self._tables.values():
            _size_if_unscanned(table)

    def table_of(self, node: Node) -> str:
        """The table that a line reads, or whose index it reads."""
        name = name_of(node)
        if is_index(node) and name not in self._owners:
            self._owners[name] = f"{name}_TABLE"
            self._table(self._owners[name]).is_placeholder = True
        return self._owners[name] if is_index(node) else name

    def rows(self, table: str) -> float:
        return max(1, round(self._tables[table].rows))

    def extent(self, scan: Node) -> tuple[float, dict[str, Any]]:
        """How much of its table a scan went through, and the keys that say so and how much of that it read."""
        own, times = self._scans[scan]
        table = self._tables[self.table_of(scan)]
        assert table.size
        size_bytes = self._index_bytes(scan) if is_index(scan) else table.size.size_bytes
        visited = times * (own.size_bytes / size_bytes if own.basis == "read" else 1)
        read_bytes = self.reads.get(scan, 0)
        all_bytes = sum(self.reads.values())
        # A run that read nothing at all had a warm cache. The next may not, so the table is not marked as cached.
        is_known = read_bytes or (visited * size_bytes > _LEAST_CACHED_SHARE * all_bytes > 0 and scan.actual_rows)
        read = read_bytes / size_bytes if is_known and not scan.plan.is_partial else visited
        return extent_keys(visited, read, (scan.rows or 0) / table.rows)

    def _index_bytes(self, scan: Node) -> float:
        entry_bytes = self._index_keys[name_of(scan)]["key_size"] + INDEX_ENTRY_OVERHEAD_BYTES
        return max(BLOCK_BYTES, self.rows(self.table_of(scan)) * entry_bytes / INDEX_FILL)

    def add_target(self, name: str, rows: float, row_bytes: float) -> None:
        """A table that is written. Unless something reads it too, only the width of its rows matters."""
        if name not in self._tables:
            rows = min(rows, _LOOKED_UP_ROWS)
            self._tables[name] = _Table(rows, _Size("guess", rows * row_bytes))

    def add_looked_up(self, name: str, read_bytes: float) -> None:
        """A table for reads of blocks that the plan does not name."""
        _size_if_unscanned(
            self._tables.setdefault(name, _Table(row_bytes=DEFAULT_ROW_BYTES, looked_up_bytes=read_bytes))
        )

    def stand_in(self, rows: int) -> str:
        """A table that gives so many rows for next to no I/O."""
        name = f"STAND_IN_{rows}"
        self._tables[name] = _Table(rows, _Size("guess", min(rows, _STAND_IN_BYTES)))
        return name

    def add_index(self, name: str, table: str, is_local: bool) -> None:
        self._owners.setdefault(name, table)
        if is_local:
            self._index_keys[name]["local"] = True

    def write(self, statement: str) -> None:
        draft = self._draft
        own_key = ("imports", "statements", statement)
        for name, table in self._tables.items():
            assert table.size
            keys = table_keys(min(2**60, max(BLOCK_BYTES, table.size.size_bytes)), round(self.rows(name)))
            keys |= {"partitions": table.partitions} if table.partitions > 1 else {}
            draft.put(("database", "tables", name), keys)
            record: dict[str, Any] = {"basis": table.size.basis, "size": keys["size"]}
            draft.put(("imports", "tables", name), record | ({"placeholder": True} if table.is_placeholder else {}))
        for name, owner in self._owners.items():
            draft.put(("database", "indexes", name), {"table": owner} | self._index_keys[name])
        draft.section(*own_key)
        for scan, (own, _) in sorted(self._scans.items(), key=lambda item: item[1][0].strength):
            if not is_index(scan):
                draft.put((*own_key, "scans", name_of(scan)), own.basis)
            if not is_index(scan) and scan.line.partitions:
                counts = draft.section(*own_key, "partitions")
                counts[name_of(scan)] = min(limits.PARTITIONS, max(scan.line.partitions, counts.get(name_of(scan), 0)))

    def _table(self, name: str) -> _Table:
        return self._tables.setdefault(name, _Table())

    def _looked_up(self, node: Node) -> None:
        table = self._table(self.table_of(node))
        table.rows = max(table.rows, (node.rows or 1) / (max(1, node.line.starts or 1) if node.is_looped else 1))
        if ROW_FETCH.match(node.operation):
            table.row_bytes = DEFAULT_ROW_BYTES
            table.looked_up_bytes += self.reads.get(node, 0)

    def _scanned(self, node: Node, costed_bytes: float) -> None:
        line = node.line
        kept = node.rows
        size, passes = _evidence(node, costed_bytes, self.reads.get(node, 0))
        self._scans[node] = size, passes
        is_all = kept and (not line.may_filter or size.size_bytes / kept <= _WIDEST_ROW_BYTES)
        rows = max(kept or 1, 0 if is_all else size.size_bytes / DEFAULT_ROW_BYTES)
        table = self._table(self.table_of(node))
        table.rows = max(table.rows, rows)
        if is_index(node):
            key_bytes = min(4000, max(1, round(INDEX_FILL * size.size_bytes / rows) - INDEX_ENTRY_OVERHEAD_BYTES))
            self._index_keys[name_of(node)]["key_size"] = key_bytes
            return
        table.keep_better(size)
        if node.granules == "partition":
            table.partitions = max(table.partitions, self._partitions(node))

    def _partitions(self, scan: Node) -> int:
        """The granules are those of the outermost PX PARTITION line that has more than one."""
        iterators = [node for node in scan.above() if node.operation.startswith("PX PARTITION")]
        several = [node for node in iterators if "SINGLE" not in node.operation]
        if not several:
            return 1
        if several[-1].line.partitions is None:
            self._draft.assume(f"table {name_of(scan)}", f"{_PARTITIONS} equal partitions, unless the script says")
        return min(limits.PARTITIONS, several[-1].line.partitions or _PARTITIONS)


def _size_if_unscanned(table: _Table) -> None:
    """Of a table that is only looked up, or whose index is read."""
    if table.size is None:
        basis: Basis = "rows" if table.rows > _LOOKED_UP_ROWS else "guess"
        read_bytes = min(table.looked_up_bytes, _MOST_LOOKED_UP_BYTES)
        table.rows = max(table.rows, _LOOKED_UP_ROWS)
        table.keep_better(_Size(basis, max(read_bytes, table.rows * (table.row_bytes or _UNREAD_ROW_BYTES))))


def _evidence(scan: Node, costed_bytes: float, read_bytes: float) -> tuple[_Size, float]:
    """The size that a full scan shows of what it reads, and how many times it went through that."""
    kept = scan.rows or 0
    estimate = _estimate(scan, costed_bytes)
    # Servers that each read all of it are one pass to pqsim, which repeats their work by itself.
    times = scan.repeats if scan.granules == "serial" else 1
    size_bytes = (scan.line.buffer_gets or 0) * BLOCK_BYTES / scan.repeats
    if not size_bytes and times > 1:
        size_bytes = min(read_bytes, estimate.size_bytes)  # later starts may have found it in the cache
    size_bytes = max(size_bytes, read_bytes / times)
    if size_bytes <= kept:  # with under a byte a row, the cache had most
        return estimate, times
    times = max(times, read_bytes / size_bytes)
    if scan.plan.is_partial:
        return _Size("part_read", max(size_bytes, estimate.size_bytes if estimate.basis != "guess" else 0)), times
    return _Size("read", size_bytes), times


def _estimate(scan: Node, costed_bytes: float) -> _Size:
    kept = scan.rows or 0
    if costed_bytes:
        # Where the DOP is unknown, so is the factor by which it cut the cost.
        least_bytes = 0 if scan.plan.dop or not scan.in_servers else kept * (scan.row_bytes or 0)
        return _Size("cost", max(costed_bytes, least_bytes, kept))
    if kept:
        return _Size("rows", kept * max(DEFAULT_ROW_BYTES, scan.row_bytes or 0))
    return _Size("guess", _SCANNED_ROWS * DEFAULT_ROW_BYTES)


def name_of(node: Node) -> str:
    """Some listings name no objects."""
    return node.line.name or f"{'INDEX' if is_index(node) else 'TABLE'}_{node.line.id}"


def is_index(node: Node) -> bool:
    return node.operation.startswith(("INDEX", "BITMAP INDEX", "DOMAIN INDEX"))


def _fetch_after(index: Node) -> Node | None:
    """The line that visits the rows that an index finds: above it or, since 11g, beside its nested loops."""
    node = index
    for parent in index.above():
        if ROW_FETCH.match(parent.operation):
            return parent
        if parent.operation.startswith("NESTED LOOP"):
            inner = parent.children[-1]
            if inner is not node:
                is_fetch = ROW_FETCH.match(inner.operation) and not inner.children
                return inner if is_fetch and node.operation.startswith("NESTED LOOP") else None
        elif len(parent.children) > 1 and not parent.operation.startswith("BITMAP"):
            return None
        node = parent
    return None


def _costed_bytes(scan: Node, dop: int) -> float:
    servers = _PARALLEL_EFFICIENCY * dop if scan.granules in ("block", "partition") and dop > 1 else 1
    return max(0.1, scan.line.cost - 2) * servers / _COST_PER_BLOCK * BLOCK_BYTES if scan.line.cost else 0
