"""What `collect.sql` spools: lines of `pqsim|kind|field|...`."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from pqsim.importers import init_parameters
from pqsim.importers.draft import Draft, rate_text, share_text, size_text, table_keys
from pqsim.importers.plans.printed_plan import object_name
from pqsim.importers.printed_text import BLOCK_BYTES, Unreadable, lines_of, number, whole
from pqsim.importers.storage_benchmarks import calibrate_io
from pqsim.spec import limits

SCRIPT = Path(__file__).with_name("collect.sql")

_MARK = "pqsim|"
_FIELDS = {
    **dict.fromkeys(("release", "nodes", "parallel", "container", "sga"), (1, 1)),
    **{"os": (2, 2), "counter": (2, 2), "calibration": (2, 2), "group": (5, 5)},
    **{"parameter": (2, 3), "tablespace": (5, 6), "table": (6, 9)},
}
"""For each kind of line: how many it has without and with those that say more, which are blank if absent."""
_WORDS = {
    "release": (0,),
    "parallel": (0,),
    "parameter": (0, 1, 2),
    "tablespace": (0, 1, 4, 5),
    "table": (0, 4, 5, 6, 7),
}
"""The fields that are not whole numbers. In any other kind of line with several, it is the first."""
_ROOT = "1"
_IN_A_PDB = "run it in the pluggable database that has the tables, after ALTER SESSION SET CONTAINER = name"
_REDUNDANCIES = {"NORMAL": "mirror", "HIGH": "triple", "FLEX": "mirror", "EXTEND": "mirror"}
_REQUESTS = "physical read total IO requests"
_LARGE_REQUESTS = "physical read total multi block requests"
_BYTES = "physical read total bytes"
_COUNTERS = {"seconds", "BUSY_TIME", "IDLE_TIME", _REQUESTS, _LARGE_REQUESTS, _BYTES}
_BUSIEST_CPU = 0.95

Rows = list[list[str]]


def read(text: str, draft: Draft) -> bool:
    if _MARK not in text:
        return False
    found: dict[str, Rows] = defaultdict(list)
    for at, line in enumerate(map(str.strip, lines_of(text)), 1):
        if line.startswith(_MARK):
            _, kind, *cells = map(str.strip, line.split("|"))
            if len(cells) not in _FIELDS.get(kind, ()) or not _has_its_numbers(kind, cells):
                raise Unreadable(f"line {at} is not as collect.sql prints it; run the script again")
            found[kind].append(cells + [""] * (_FIELDS[kind][1] - len(cells)))
            if len(found[kind]) > limits.DESCRIBED:
                raise Unreadable(f"line {at} goes past the limit of {limits.DESCRIBED:,} {kind} lines")
        elif line.startswith("ORA-"):
            draft.omit(f"line {at} of the script's output", f"a query failed with {line[:9]}")
    if not found:
        return False
    for (release,) in found["release"]:
        draft.put(("database", "release"), release)
    _hardware(draft, {name: whole(value) or 0 for name, value in found["os"]}, found["nodes"])
    if ["FALSE"] in found["parallel"]:
        draft.put(("database", "edition"), "standard", "it has no parallel execution")
    container = found["container"][-1][0] if found["container"] else None
    if container not in (None, "0"):
        draft.put(("database", "multitenant"), True)
    init_parameters.write(draft, settings := {name.lower(): value for name, value, _ in found["parameter"]})
    init_parameters.leave_out_derived(
        draft, {name.lower(): flag == "TRUE" for name, _, flag in found["parameter"] if flag}
    )
    _sga(draft, found["sga"])
    _tablespaces(draft, found["tablespace"], {table[4] for table in found["table"]})
    _tables(draft, found["table"])
    _calibration(draft, found["calibration"])
    _consumer_groups(draft, found["group"])
    _load(draft, found["counter"], whole(settings.get("db_block_size")) or BLOCK_BYTES)
    if container == _ROOT or not found["table"]:
        place = "It ran in the root container" if container == _ROOT else "It found no tables, as in a root container"
        draft.advice.append(f"The script sees one container. {place}: {_IN_A_PDB}.")
    elif container not in (None, "0"):
        draft.assume("the existing load", "the host's CPU, but only this pluggable database's reads")
    draft.put(("imports", "collected"), True)
    return True


def _has_its_numbers(kind: str, cells: list[str]) -> bool:
    words = _WORDS.get(kind, (0,) if kind in ("os", "counter", "group") else ())
    return all(at in words or re.fullmatch(r"\d*", cell) for at, cell in enumerate(cells))


def _sga(draft: Draft, rows: Rows) -> None:
    """A pluggable database shows its own limits, and 0 where it has none."""
    given = draft.get("database", "parameters") or {}
    if given.get("sga_target") != 0 or any(map(given.get, ("memory_target", "db_cache_size"))):
        return
    if rows and (sga_bytes := number(rows[-1][0])):
        draft.put(("database", "parameters", "sga_target"), size_text(sga_bytes), "the instance's SGA")
    else:
        draft.advice.append(
            "The SGA reads 0, as in a pluggable database, and so is guessed: run `pqsim import --script` there again "
            "for the instance's, or set sga_target to what the root container shows."
        )


def _calibration(draft: Draft, rows: Rows) -> None:
    for mbps, pmbps in rows[-1:]:
        if whole(mbps):
            calibrate_io.write_rates(draft, {"mbps": number(mbps) or 0, "pmbps": number(pmbps) or 0})
            draft.assume(
                "io_calibration", "only Auto DOP reads it; import DBA_RSRC_IO_CALIBRATE to run on that storage"
            )


def _consumer_groups(draft: Draft, rows: Rows) -> None:
    for name, shares, degree_limit, percent, timeout_s in rows:
        keys = {
            "shares": whole(shares),
            "degree_limit": whole(degree_limit) if (whole(degree_limit) or 0) <= limits.DOP else None,
            "server_limit": f"{percent}%" if 0 < (whole(percent) or 0) < 100 else None,
            "queue_timeout": f"{timeout_s} s" if whole(timeout_s) else None,
        }
        if not name.startswith("ORA$"):  # Oracle's own maintenance
            draft.put(("database", "consumer_groups", name), {key: value for key, value in keys.items() if value})
            draft.assume("consumer groups", "their limits bind only the jobs that are given a consumer_group")


def _hardware(draft: Draft, os: dict[str, int], nodes: Rows) -> None:
    if cores := os.get("NUM_CPU_CORES") or os.get("NUM_CPUS"):
        draft.put(("hardware", "cpu"), {"cores": cores, "threads_per_core": max(1, os.get("NUM_CPUS", 0) // cores)})
    if os.get("PHYSICAL_MEMORY_BYTES"):
        draft.put(("hardware", "memory"), size_text(os["PHYSICAL_MEMORY_BYTES"]))
    if nodes and (count := whole(nodes[0][0]) or 1) > 1:
        draft.section("hardware").update(architecture="cluster", nodes=count)
    elif nodes:
        draft.put(("hardware", "nodes"), 1)  # or a machine file's cluster would be made of these CPUs


def _tablespaces(draft: Draft, rows: Rows, used: set[str]) -> None:
    for name, contents, files, unit, redundancy, holder in rows:
        keys: dict[str, Any] = {"TEMPORARY": {"temp": True}, "UNDO": {"undo": True}}.get(contents, {})
        if not keys and name not in used:
            continue
        if unit_bytes := number(unit):
            keys |= {"striping": "asm", "stripe_size": size_text(unit_bytes)}
        elif holder == "ASM":
            keys["striping"] = "asm"
        elif holder != "RAW":
            keys["files"] = "cooked"
        if redundancy in _REDUNDANCIES:
            keys["redundancy"] = _REDUNDANCIES[redundancy]
        if redundancy in ("FLEX", "EXTEND"):
            draft.assume(f"tablespace {name}", f"two copies; in a {redundancy} disk group each file group has its own")
        draft.put(("database", "tablespaces", object_name(name)), keys, f"files: {whole(files)}")
    if draft.get("database", "tablespaces") and not used & {row[0] for row in rows}:
        draft.put(("database", "tablespaces", "users"), {}, "for tables")
    draft.assume("tablespaces", "each is striped over all the disks of the first storage group")


def _tables(draft: Draft, rows: Rows) -> None:
    for name, size, count, segments, tablespace, degree, cache, compression, row_length in rows:
        key = ("database", "tables", object_name(name))
        if draft.get(*key):
            draft.omit(f"table {key[-1]}", "several schemas have one of this name; the largest is kept")
            continue
        keys = {
            **table_keys(number(size) or BLOCK_BYTES, whole(count)),
            "partitions": whole(segments) if segments != "1" else None,
            "tablespace": tablespace if draft.get("database", "tablespaces", tablespace) is not None else None,
            "degree": "default" if degree == "DEFAULT" else whole(degree) if degree != "1" else None,
        }
        ratio = (number(count) or 0) * (number(row_length) or 0) / (number(size) or BLOCK_BYTES)
        keys |= {
            "cache": cache == "Y",
            "compression": round(ratio, 2) if compression == "ENABLED" and ratio > 1 else None,
        }
        if compression == "ENABLED" and not ratio:
            draft.omit(f"table {key[-1]}", "it is compressed, but has no statistics to say by how much")
        draft.put(key, {name: value for name, value in keys.items() if value})


def _load(draft: Draft, counters: Rows, block_bytes: int) -> None:
    readings: dict[str, list[float]] = defaultdict(list)
    for name, value in counters:
        readings[name].append(number(value) or 0)
    grown = {name: values[-1] - values[0] for name, values in readings.items() if len(values) > 1}
    if not grown.keys() >= _COUNTERS or min(grown.values()) < 0 or not (seconds := grown["seconds"]):
        draft.omit("the existing load", "it needs two snapshots, whole and some time apart, with no restart between")
        return
    if (nodes := draft.get("hardware", "nodes") or 1) > 1:
        draft.assume("the existing load", "every instance is as busy as the one that ran the script")
    small_reads = max(0, grown[_REQUESTS] - grown[_LARGE_REQUESTS])
    bytes_per_s = (grown[_BYTES] - small_reads * block_bytes) * nodes / seconds
    busy = grown["BUSY_TIME"] / (grown["BUSY_TIME"] + grown["IDLE_TIME"] or 1)
    load: dict[str, Any] = {"cpu": share_text(min(_BUSIEST_CPU, busy))}
    if cores := draft.get("hardware", "cpu", "cores"):
        load["of_cores"] = cores * nodes
    load["iops"] = round(small_reads * nodes / seconds, 1)
    if bytes_per_s >= 1:
        load["throughput"] = rate_text(bytes_per_s)
    draft.put(("workload", "existing_load"), {"background": load}, f"the mean over {seconds:.0f} s")
    draft.assume("the existing load", "steady, and only reads; statements run beside it only if a job names them")
