"""The tables and indexes that plans name, sized from the best evidence in any of them."""

from collections import defaultdict
from dataclasses import dataclass

from pqsim.importers.draft import Draft
from pqsim.importers.figures import BLOCK_BYTES
from pqsim.importers.plans.tree import FULL_SCAN, INDEX_SCAN, ROW_FETCH, Node
from pqsim.importers.quantities import table_keys
from pqsim.spec import limits
from pqsim.spec.display import format_count

ROW_BYTES = 100
_SCANNED_ROWS = 1_000_000
_LOOKED_UP_ROWS = 100_000
_PARTITIONS = 64
_WIDEST_ROW_BYTES = 400  # fewer rows than this implies are taken to be those that a predicate kept
_UNREAD_ROW_BYTES = 10  # for a table that only holds an index's rows, so that it takes little room
_STAND_IN_BYTES = 16 * 2**20  # enough reads for its rows to come as a stream
_INDEX_OVERHEAD_BYTES, _INDEX_FILL = 11, 0.9
# With no system statistics the optimizer prices 8 blocks at 26 ms and one at 12 ms, and a server as 90% efficient.
_COST_PER_BLOCK = 26 / 12 / 8
_PARALLEL_EFFICIENCY = 0.9
_BASES = ("a guess", "its rows", "the optimizer's cost", "the bytes read")
"""What a size may rest on, weakest first."""


@dataclass
class _Table:
    rows: float = 1
    size_bytes: float = BLOCK_BYTES
    basis: int = -1
    partitions: int = 1
    row_bytes: int | None = None

    def offer(self, basis: str, size_bytes: float) -> None:
        """Keeps the size with the stronger basis or, on the same basis, the larger."""
        self.basis, self.size_bytes = max((self.basis, self.size_bytes), (_BASES.index(basis), size_bytes))


class Segments:
    """Survey every plan, `settle`, translate the plans against `rows`, and then `write`."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._tables: dict[str, _Table] = {}
        self._owners = {name: index["table"] for name, index in (draft.get("database", "indexes") or {}).items()}
        self._index_keys: dict[str, dict[str, int]] = defaultdict(dict)

    def survey(self, root: Node, dop: int) -> None:
        nodes = list(root.walk())
        for node in nodes:
            if INDEX_SCAN.match(node.operation) and (fetch := _fetch_after(node)):
                self._owners.setdefault(name_of(node), name_of(fetch))
        scans = {node: _costed_bytes(node, dop) for node in nodes if FULL_SCAN.match(node.operation)}
        costed_bytes, read_bytes = sum(scans.values()), root.plan.scanned_bytes or 0
        # 11.1 gives only the total read. Much less than the cost implies means that the cache held the rest.
        is_shared_out = costed_bytes and read_bytes > costed_bytes / 2 and not any(n.line.read_bytes for n in nodes)
        for node in nodes:
            if node in scans:
                self._scanned(node, scans[node], scans[node] * read_bytes / costed_bytes if is_shared_out else 0)
            elif INDEX_SCAN.match(node.operation) or ROW_FETCH.match(node.operation):
                table = self._table(self.table_of(node))
                table.rows = max(table.rows, (node.rows or 1) / max(1, node.line.starts or 1))
                if ROW_FETCH.match(node.operation):
                    table.row_bytes = ROW_BYTES

    def table_of(self, node: Node) -> str:
        """The table that a line reads, or whose index it reads."""
        name = name_of(node)
        return self._owners.setdefault(name, f"{name}_TABLE") if is_index(node) else name

    def settle(self) -> None:
        """Sizes the tables that are only looked up, now that every scan is known."""
        for table in self._tables.values():
            if table.basis < 0:
                table.rows = max(table.rows, _LOOKED_UP_ROWS)
                table.offer("a guess", table.rows * (table.row_bytes or _UNREAD_ROW_BYTES))

    def rows(self, table: str) -> float:
        return max(1, self._known(table).get("rows") or self._tables[table].rows)

    def known_partitions(self, table: str) -> int:
        """As the data dictionary has them; 1 if it was not imported."""
        return int(self._known(table).get("partitions", 1))

    def add_target(self, name: str, rows: float, row_bytes: float) -> None:
        """A table that is written. Unless something reads it too, only the width of its rows matters."""
        if name not in self._tables:
            self._tables[name] = _Table(rows=min(rows, _LOOKED_UP_ROWS))
            self._tables[name].offer("a guess", self._tables[name].rows * row_bytes)

    def stand_in(self, rows: int) -> str:
        """A table that gives so many rows for next to no I/O."""
        name = f"STAND_IN_{rows}"
        self._tables[name] = _Table(rows=rows)
        self._tables[name].offer("a guess", min(rows, _STAND_IN_BYTES))
        return name

    def add_index(self, name: str, table: str, is_local: bool) -> None:
        self._owners.setdefault(name, table)
        if is_local:
            self._index_keys[name]["local"] = True

    def write(self) -> None:
        draft = self._draft
        for name, table in self._tables.items():
            if self._known(name):
                continue
            fields = table_keys(min(2**60, max(BLOCK_BYTES, table.size_bytes)), round(table.rows))
            size, basis = fields["size"], _BASES[table.basis]
            if table.partitions > 1:
                fields["partitions"] = table.partitions
            source = basis if basis == "a guess" else f"from {basis}"
            draft.put(("database", "tables", name), fields, f"size {source}")
            draft.assume(f"table {name}", f"{size} ({source}) and {format_count(table.rows)} rows")
        for name, owner in self._owners.items():
            if not draft.get("database", "indexes", name):
                draft.put(("database", "indexes", name), {"table": owner} | self._index_keys[name])
                draft.assume(f"index {name}", f"a B-tree on {owner}, in no relation to the order of its rows")

    def _known(self, table: str) -> dict[str, int]:
        return self._draft.get("database", "tables", table) or {}

    def _table(self, name: str) -> _Table:
        return self._tables.setdefault(name, _Table())

    def _scanned(self, node: Node, costed_bytes: float, share_of_total_bytes: float) -> None:
        line, kept = node.line, node.rows
        read_bytes = line.read_bytes or (line.buffer_gets or 0) * BLOCK_BYTES / node.repeats or share_of_total_bytes
        if read_bytes > (kept or 0) and not node.plan.is_partial:  # with under a byte a row, the cache had most
            basis, size_bytes = "the bytes read", read_bytes
        elif costed_bytes:
            # Where the DOP is unknown, so is the factor by which it cut the cost.
            least_bytes = 0 if node.plan.dop or not node.in_servers else (kept or 0) * (node.row_bytes or 0)
            basis, size_bytes = "the optimizer's cost", max(costed_bytes, least_bytes, kept or 0)
        elif kept:
            basis, size_bytes = "its rows", kept * max(ROW_BYTES, node.row_bytes or 0)
        else:
            basis, size_bytes = "a guess", _SCANNED_ROWS * ROW_BYTES
        is_all = kept and (not line.may_filter or size_bytes / kept <= _WIDEST_ROW_BYTES)
        rows = max(kept or 1, 0 if is_all else size_bytes / ROW_BYTES)
        table = self._table(self.table_of(node))
        table.rows = max(table.rows, rows)
        if is_index(node):
            key_bytes = round(_INDEX_FILL * size_bytes / rows) - _INDEX_OVERHEAD_BYTES
            self._index_keys[name_of(node)]["key_size"] = min(4000, max(1, key_bytes))
            return
        table.offer(basis, size_bytes)
        if node.granules == "partition":
            table.partitions = max(table.partitions, self._partitions(node))

    def _partitions(self, scan: Node) -> int:
        """The granules are those of the outermost PX PARTITION line that has more than one."""
        iterators = [node for node in scan.above() if node.operation.startswith("PX PARTITION")]
        several = [node for node in iterators if "SINGLE" not in node.operation]
        if not several:
            return 1
        if several[-1].line.partitions is None and not self._known(name_of(scan)):
            self._draft.assume(f"table {name_of(scan)}", f"{_PARTITIONS} equal partitions are read")
        return min(limits.PARTITIONS, several[-1].line.partitions or _PARTITIONS)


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
