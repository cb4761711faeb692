"""Imports laid side by side: each table keeps its best figures, and each scan the rows and bytes that it had.

One import of several plans and several imports merged later both come through here, and so agree. It works on
mappings that are not yet validated, and passes over whatever is not as an import writes it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from pqsim.spec.database import DEFAULT_ROW_BYTES, Table
from pqsim.spec.import_evidence import MEASURED_DISK, MEASURED_RATE, Basis, ImportedStatement, ImportedTable
from pqsim.spec.input_files import Document, valid_or_none
from pqsim.spec.keys import section, walk
from pqsim.spec.plan import IndexRangeScan, Scan

Data = dict[str, Any]

_STRENGTHS = {basis: strength for strength, basis in enumerate(get_args(Basis))}
_STRENGTHS["part_read"] = _STRENGTHS["read"]  # so the larger of the two holds
_ESTIMATED = ("size", "rows", "row_size", "partitions")
_ROUNDING = 0.02  # of the figures in a report


@dataclass(frozen=True)
class _Figures:
    """What one file says of a table."""

    size_bytes: float
    rows: float
    partitions: int
    record: ImportedTable | None
    """None for the data dictionary's figures, or the user's own."""

    @property
    def strength(self) -> int:
        return _STRENGTHS[self.record.basis] if self.record else len(_STRENGTHS)


def make_way_for_import(merged: Document, layer: Document, earlier_jobs: list[str], is_new_version: bool) -> None:
    """Lays an import beside those before it, whose jobs are in `earlier_jobs`, and adds its own to that list."""
    if not is_new_version:
        _record_old_estimates(merged.data, layer.data)
    if section(layer.data, "imports") and _tables(merged.data):
        reconcile([merged.data, layer.data])
    is_rate_measured = any(key == MEASURED_RATE for _, key in walk(section(merged.data, "calibration").get("measured")))
    if is_rate_measured and section(layer.data, "imports").get("rough_rate") == "true":
        section(layer.data, *MEASURED_DISK).pop("transfer_rate", None)
    statements = section(layer.data, "statements")
    imported = [name for name in statements if "imported" in section(statements, name)]
    new_names = _names_for_clashes(merged.data, layer.data, imported, [] if is_new_version else earlier_jobs)
    _rename(layer, new_names)
    jobs = [new_names.get(name, name) for name in imported]
    jobs = [name for name in jobs if name in section(layer.data, "workload")]
    if jobs and not is_new_version:
        _run_in_turn(merged.data, earlier_jobs, section(layer.data, "workload", jobs[0]))
        earlier_jobs += jobs


def _names_for_clashes(earlier: Data, later: Data, imported: list[str], earlier_jobs: list[str]) -> dict[str, str]:
    """A new name for each imported statement whose name is taken by another job's, or by one on other tables."""
    taken = section(earlier, "statements")
    statements = section(later, "statements")
    new_names: dict[str, str] = {}
    for name in imported:
        if name not in taken or "plan" not in statements[name]:
            continue
        is_another_job = name in earlier_jobs and name in section(later, "workload")
        if is_another_job or _segments(statements[name]) != _segments(taken[name]):
            in_use = taken | dict.fromkeys(new_names.values())
            while (candidate := new_name(name, in_use)) in statements:
                in_use[candidate] = None
            new_names[name] = candidate
    return new_names


def _run_in_turn(earlier: Data, earlier_jobs: list[str], first_job: Data) -> None:
    """Makes an import's first job wait for the last before it, as in one import, unless the user has placed them."""
    before = [name for name in earlier_jobs if section(earlier, "workload", name).keys() <= {"statement", "after"}]
    if before and first_job.keys() == {"statement"} and section(earlier, "workload", before[-1]):
        first_job["after"] = before[-1:]


def _segments(statement: object) -> set[str]:
    return {str(value) for key, value in walk(section(statement).get("plan")) if key.endswith((".table", ".index"))}


def _rename(layer: Document, names: dict[str, str]) -> None:
    """Statements, and the jobs of the same names."""
    if not names:
        return
    for key in ("statements",), ("workload",), ("imports", "statements"):
        entries = section(layer.data, *key)
        for name in list(entries):
            entries[names.get(name, name)] = entries.pop(name)
        for old, new in ((".".join((*key, old, "")), ".".join((*key, new))) for old, new in names.items()):
            for dotted in [dotted for dotted in layer.origins if f"{dotted}.".startswith(old)]:
                layer.origins[new + dotted[len(old) - 1 :]] = layer.origins.pop(dotted)
    for job in map(section, section(layer.data, "workload").values()):
        for reference in job.keys() & {"statement", "after", "mix"}:
            job[reference] = _renamed(job[reference], names)


def _renamed(value: object, names: dict[str, str]) -> object:
    if isinstance(value, dict):
        return {names.get(name, name): item for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, names) for item in value]
    return names.get(value, value) if isinstance(value, str) else value


def reconcile(parts: Sequence[Data]) -> None:
    """Changes some scenarios so that they agree on their tables and indexes, and can be merged in order."""
    known = [{name: each for name in _tables(part) if (each := _figures(part, name))} for part in parts]
    owners = [{name: str(section(each).get("table")) for name, each in _indexes(part).items()} for part in parts]
    best = {
        name: _keep_best_figures(name, parts, known) for name in dict.fromkeys(name for each in known for name in each)
    }
    real_owners = {
        index: owner
        for own, tables in zip(owners, known, strict=True)
        for index, owner in own.items()
        if not _is_placeholder(tables.get(owner))
    }
    for part, own, tables in zip(parts, owners, known, strict=True):
        records = section(part, "imports", "statements")
        for name, statement in section(part, "statements").items():
            if name not in records and section(statement).get("imported") != "true":
                continue
            record = valid_or_none(ImportedStatement, records.get(name, {})) or ImportedStatement()
            for keys, step in _reading_steps(section(statement)):
                table = own.get(step.index, "") if step.index else str(keys.get("table"))
                new = best.get(real_owners.get(step.index or "", table))
                if new and table in tables and new != tables[table]:
                    _rescale_step(keys, step, tables[table], new, record)
        for index, owner in own.items():
            if real_owners.get(index, owner) != owner and _is_placeholder(tables.get(owner)):
                _indexes(part)[index]["table"] = real_owners[index]
                _drop(part, owner)


def _record_old_estimates(earlier: Data, later: Data) -> None:
    """Marks as estimates the sizes of the tables that imported plans of both files scan, where nothing is recorded.

    pqsim 0.1.0 noted the basis of a size only in a comment. Without a record, the later size would simply win.
    """
    for name in sorted(_scanned_by_imports(earlier) & _scanned_by_imports(later)):
        for part in earlier, later:
            imports = section(part, "imports")
            is_recorded = name in section(imports, "tables") or section(imports, "statements") or "collected" in imports
            if is_recorded or "size" not in section(_tables(part), name):
                continue
            imports = part.setdefault("imports", {})
            imports.setdefault("tables", {})[name] = {"basis": "rows", "size": _tables(part)[name]["size"]}


def _scanned_by_imports(part: Data) -> set[str]:
    return {
        step.table
        for statement in section(part, "statements").values()
        if section(statement).get("imported") == "true"
        for _, step in _reading_steps(statement)
        if isinstance(step, Scan) and step.table
    }


def new_name(name: str, taken: Data) -> str:
    """For a statement or a job whose name another has."""
    number = len(taken) + 1
    while name in taken and f"{name}_{number}" in taken:
        number += 1
    return f"{name}_{number}" if name in taken else name


def _tables(part: Data) -> Data:
    return section(part, "database", "tables")


def _indexes(part: Data) -> Data:
    return section(part, "database", "indexes")


def _figures(part: Data, name: str) -> _Figures | None:
    if not (table := valid_or_none(Table, _tables(part)[name])):
        return None
    record = valid_or_none(ImportedTable, section(part, "imports", "tables", name))
    rows = table.rows or table.size_bytes * table.compression / (table.row_size_bytes or DEFAULT_ROW_BYTES)
    is_current = record and record.size_bytes == table.size_bytes
    return _Figures(table.size_bytes, rows, table.partition_count, record if is_current else None)


def _is_placeholder(figures: _Figures | None) -> bool:
    return bool(figures and figures.record and figures.record.placeholder)


def _drop(part: Data, table: str) -> None:
    _tables(part).pop(table, None)
    section(part, "imports", "tables").pop(table, None)


def _keep_best_figures(name: str, parts: Sequence[Data], known: Sequence[dict[str, _Figures]]) -> _Figures:
    """Takes out of each file the estimates of a table that lose, and gives the figures that then hold."""
    candidates = [(part, tables[name]) for part, tables in zip(parts, known, strict=True) if name in tables]
    exact = [candidate for candidate in candidates if not candidate[1].record]
    winner, best = exact[-1] if exact else max(candidates[::-1], key=lambda it: (it[1].strength, it[1].size_bytes))
    for part, figures in candidates:
        if part is not winner and figures.record:
            # Whatever else the user has added to it stays.
            others = {key: value for key, value in _tables(part)[name].items() if key not in _ESTIMATED}
            _drop(part, name)
            _tables(part).update({name: others} if others else {})
    if exact or len(candidates) == 1:
        return best
    # No scan can keep more rows than its table has.
    counted = [figures for _, figures in candidates if figures.strength > _STRENGTHS["guess"]] or [best]
    rows = max(each.rows for each in counted)
    partitions = max(figures.partitions for _, figures in candidates)
    keys = _tables(winner)[name]
    keys |= {"rows": round(rows)} | ({"partitions": partitions} if partitions > 1 else {})
    keys |= {"row_size": 1} if rows > best.size_bytes else {}
    return replace(best, rows=rows, partitions=partitions)


def _reading_steps(statement: Data) -> Iterator[tuple[Data, Scan | IndexRangeScan]]:
    """Those that keep a share of a table's rows, each as it is written and as it is read."""
    for _, value in list(walk(statement.get("plan"))):
        for name, model in ("scan", Scan), ("index_range_scan", IndexRangeScan):
            if (keys := section(value, name)) and isinstance(step := valid_or_none(model, keys), Scan | IndexRangeScan):
                yield keys, step


def _rescale_step(
    keys: Data, step: Scan | IndexRangeScan, old: _Figures, new: _Figures, record: ImportedStatement
) -> None:
    """Makes a step that was written for one size of its table do the same work on another."""
    old_share = 1.0
    new_share = 1.0
    if isinstance(step, Scan):
        old_pruned = (step.partitions or old.partitions) / old.partitions
        new_pruned = old_pruned
        basis = record.scans.get(step.table or "")
        if partitions := step.partitions or (None if new.record else record.partitions.get(step.table or "")):
            new_pruned = min(1, partitions / new.partitions)
            _put(keys, "partitions", partitions if new_pruned < 1 else None)
        passes = step.passes
        if basis == "read":
            passes *= old.size_bytes * old_pruned / (new.size_bytes * new_pruned)
            kept = step.selectivity * old.rows * old_pruned * min(1, step.passes)
            passes, extent = extent_keys(passes, passes * (1 - step.cached), kept / (new.rows * new_pruned))
            for name, value in extent.items():
                _put(keys, name, value)
        if basis == "guess":
            return  # with no counts to keep to, it keeps every row
        old_share = old_pruned * min(1, step.passes)
        new_share = new_pruned * min(1, passes)
    _put(keys, "selectivity", selectivity_key(step.selectivity * old.rows * old_share, new.rows * new_share))


def extent_keys(visited: float, read: float, kept: float) -> tuple[float, Data]:
    """A scan's passes, and its keys, from the shares of its table that it visited, read from disk and kept.

    It must have visited the rows that it kept, so whatever of those it did not read was in the cache.
    """
    passes = max(visited, min(1, kept))
    cached = 1 - read / passes
    passes = 1 if abs(passes - 1) < _ROUNDING else ratio_key(passes)
    return passes, {
        "passes": None if passes == 1 else passes,
        "cached": f"{100 * cached:.6g}%" if cached > _ROUNDING else None,
    }


def ratio_key(ratio: float) -> float:
    """To four figures, and never zero."""
    return max(1e-9, round(float(f"{ratio:.4g}"), 9))


def selectivity_key(kept: float, rows: float) -> str | None:
    return f"{100 * max(1e-15, kept / rows):.4g}%" if kept < 0.99995 * rows else None


def _put(keys: Data, name: str, value: object) -> None:
    if value is None:
        keys.pop(name, None)
    else:
        keys[name] = value
