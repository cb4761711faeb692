"""An imported statement compiled and compared with its source: first to fit it, and then to say what differs.

Compiling gives every total without simulating. It is done at the DOP and with the work areas that the run had.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from pqsim.importers.draft import size_text
from pqsim.importers.plans.lookups_and_spills import WorkAreaUse
from pqsim.importers.plans.steps import Chain, Step
from pqsim.importers.plans.tree import Node
from pqsim.oracle.program import Area, Conditions, Io, Placement, Program
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Segment
from pqsim.spec import limits
from pqsim.spec.display import format_count, format_seconds, format_size
from pqsim.spec.errors import InputError
from pqsim.spec.input_files import valid_or_none
from pqsim.spec.keys import section, walk
from pqsim.spec.plan import operations
from pqsim.spec.scenario import Scenario

_DISK = {"capacity": limits.MAGNITUDE, "transfer_rate": "1 GB/s"}
_MACHINE = {"memory": "1T", "storage": {"any": {"disk": _DISK}}}
_SIGNIFICANT_AREA_BYTES = 16 * 2**20  # a smaller work area is mostly overhead, and says little of its rows. A guess.
_SPILL_OVER_AREA = 4  # for a spill whose work area is not given. A guess.
_LARGEST_AREA_BYTES = 2**30  # and the most that such an area is taken to be
_WIDEST_FACTOR = 1e4  # the bound on `area_factor`, either way
_ROUNDS = 16  # of fitting, at most
_TOLERANCE = 0.03  # of a fit, as a share
_FIGURES = {
    "read_bytes": (0.1, "bytes read", format_size),
    "temp_bytes": (0.3, "temp", format_size),
    "rows": (0.1, "rows returned", format_count),
    "servers": (0, "servers", format_count),
    "cpu_s": (0.1, "CPU time", format_seconds),
}
"""For each: the share by which it may differ, its name in words, and how it is written."""


@dataclass(frozen=True)
class _Compiled:
    program: Program
    cpu_s: float
    areas: list[list[Area]]
    """For each step, in the plan's order."""


def _compiled(scenario: Mapping[str, Any], name: str, dop: int) -> _Compiled | None:
    """One statement of a draft, alone on a machine that holds anything. None if it goes past pqsim's limits."""
    statement = scenario["statements"][name] | {"dop": dop, "granted_dop": None}
    named = {value for _, value in walk(statement["plan"]) if isinstance(value, str)}
    tables = section(scenario, "database", "tables")
    indexes = section(scenario, "database", "indexes")
    named |= {indexes[index]["table"] for index in named & indexes.keys()}
    database = {
        "tables": {each: tables[each] | {"tablespace": None} for each in sorted(named & tables.keys())},
        "indexes": {each: index for each, index in indexes.items() if index["table"] in named},
    }
    alone = valid_or_none(Scenario, {"hardware": _MACHINE, "database": database, "statements": {name: statement}})
    if alone is None:
        return None
    try:
        [cursor] = Site(alone).all_cursors
    except InputError:
        return None
    program, compiler = cursor.compile(Conditions(Placement(0, (0,) * dop if dop > 1 else ())))
    by_step = defaultdict(list)
    for area in program.areas:
        by_step[id(compiler.steps[area.line])].append(area)
    cpu_s = sum(line.cycles for line in program.lines) / alone.hardware.cpu.cycles_per_s
    areas = [by_step[id(step)] for step in operations(alone.statements[name].plan)]
    return _Compiled(program, cpu_s, areas)


def fit_work_areas(
    scenario: dict[str, Any], name: str, chain: Chain, uses: Mapping[Step, WorkAreaUse], dop: int, nodes: int
) -> None:
    """Sets the statement's work area, and each step's `area_factor`, so that it holds and spills what the run did."""
    statement = scenario["statements"][name]
    spilled = [each for each in uses.values() if each.temp_bytes]
    largest_bytes = max((each.area_bytes for each in uses.values()), default=0)
    if not spilled and largest_bytes < _SIGNIFICANT_AREA_BYTES:
        return
    area_bytes = max((each.area_bytes or _guessed_area_bytes(each) for each in spilled), default=0)
    statement["work_area"] = size_text(max(1, area_bytes)) if spilled else limits.MAGNITUDE
    # A coordinator that spilled was held by the ceiling on one work area, and shared nothing.
    if (processes := min(each.processes for each in spilled) if spilled else dop) > 1:
        statement |= {"work_area_dop": processes} | ({"work_area_nodes": nodes} if nodes > 1 else {})
    _fit_factors(scenario, name, chain, uses, dop)
    if not spilled:
        final = _recompiled(scenario, name, chain, dop)
        needed_bytes = max((area.needed_bytes.max() for area in final.program.areas), default=0) if final else 0
        del statement["work_area"]
        statement["least_work_area"] = size_text(max(largest_bytes, 1.01 * needed_bytes))  # it is rounded


def _fit_factors(scenario: dict[str, Any], name: str, chain: Chain, uses: Mapping[Step, WorkAreaUse], dop: int) -> None:
    """Proportional steps, with bisection where they leave the bracket. Steps hardly interact, so all move at once."""
    steps = list(chain.every_step())
    brackets = dict.fromkeys(steps, (1 / _WIDEST_FACTOR, _WIDEST_FACTOR))
    best = dict.fromkeys(steps, (math.inf, 1.0))  # the least error so far, and its factor
    for _ in range(_ROUNDS):
        now = _recompiled(scenario, name, chain, dop)
        is_settled = True
        for step, areas in zip(steps, now.areas if now else (), strict=False):
            ratio = _ratio(uses.get(step, WorkAreaUse()), areas)
            factor = step.keys.get("area_factor", 1)
            best[step] = min(best[step], (abs(ratio - 1), factor), key=lambda each: each[0])
            if abs(ratio - 1) > _TOLERANCE:
                is_settled = False
                low, high = brackets[step]
                if ratio > 1:
                    high = factor
                else:
                    low = factor
                brackets[step] = low, high
                aim = factor / ratio if ratio else math.inf
                step.keys["area_factor"] = float(f"{aim if low < aim < high else math.sqrt(low * high):.3g}")
        if is_settled:
            break
    for step, (_, factor) in best.items():
        step.keys.pop("area_factor", None)
        step.keys |= {} if factor == 1 else {"area_factor": factor}


def _guessed_area_bytes(use: WorkAreaUse) -> float:
    return min(_LARGEST_AREA_BYTES, use.temp_bytes / use.processes / _SPILL_OVER_AREA)


def _recompiled(scenario: dict[str, Any], name: str, chain: Chain, dop: int) -> _Compiled | None:
    scenario["statements"][name]["plan"] = chain.written((), {})
    return _compiled(scenario, name, dop)


def _ratio(use: WorkAreaUse, areas: list[Area]) -> float:
    """What a step holds in pqsim over what it did in Oracle."""
    if not areas:
        return 1
    if use.temp_bytes:
        return sum(area.temp.size_bytes for area in areas) / use.temp_bytes
    # It must not spill, so it is kept a little short of the limit.
    fullness = max(float(area.needed_bytes.max()) / area.limit_bytes for area in areas) / (1 - 2 * _TOLERANCE)
    if use.area_bytes < _SIGNIFICANT_AREA_BYTES:
        return max(1, fullness)
    return max(fullness, sum(float(area.needed_bytes.sum()) for area in areas) / use.memory_bytes)


def fit_cpu(scenario: dict[str, Any], name: str, cpu_s: float, dop: int) -> None:
    """The measured CPU includes that of messages and spills, which the simulation adds to the steps' own."""
    if (now := _compiled(scenario, name, dop)) and now.cpu_s > (1 + _TOLERANCE) * cpu_s:
        scenario["statements"][name]["cpu_factor"] = float(f"{cpu_s / now.cpu_s:.3g}")


@dataclass(frozen=True)
class Figure:
    """One total of a run, in its source and as the import gives it back."""

    name: str
    measured: float
    imported: float
    is_floor: bool
    """The run had not finished."""

    @property
    def is_reproduced(self) -> bool:
        margin = _FIGURES[self.name][0] * self.measured
        return self.measured - margin <= self.imported <= (math.inf if self.is_floor else self.measured + margin)

    def in_words(self) -> tuple[str, str, str]:
        """Its name, and the two values."""
        _, words, text = _FIGURES[self.name]
        return words, text(self.measured), text(self.imported)


def figures(scenario: Mapping[str, Any], name: str, root: Node, read_bytes: float | None, dop: int) -> Iterator[Figure]:
    """Those that the source has."""
    plan = root.plan
    nodes = list(root.walk())
    top = root if root.line.id >= 0 else root.children[0]
    temp_bytes = sum(node.temp_bytes or node.line.temp_bytes or 0 for node in nodes)
    sees_temp = temp_bytes or plan.scanned_bytes is not None or any(node.line.area_bytes for node in nodes)
    measured = {
        "read_bytes": read_bytes,
        "temp_bytes": temp_bytes if sees_temp else None,
        "rows": None if top.actual_rows is None else max(1, top.actual_rows),
        "servers": plan.servers,
        "cpu_s": plan.cpu_s,
    }
    if any(value is not None for value in measured.values()) and (now := _compiled(scenario, name, dop)):
        imported = {
            "read_bytes": _read_bytes(now.program),
            "temp_bytes": sum(area.temp.size_bytes for area in now.program.areas),
            "rows": now.program.rows,
            "servers": sum(now.program.set_widths),
            "cpu_s": now.cpu_s,
        }
        for figure, value in measured.items():
            # A statement that writes returns no rows.
            if value is not None and (figure != "rows" or now.program.kind == "Queries"):
                yield Figure(figure, value, imported[figure], plan.is_partial and figure != "servers")


def _read_bytes(program: Program) -> float:
    """Lookups find their blocks in the cache, as they do on a machine with memory enough."""
    total_bytes = 0.0
    for stage in (stage for phase in program.phases for stage in phase.stages):
        total_bytes += stage.scan.segment.size_bytes if stage.scan else 0
        for io, counts, _ in stage.demands:
            if isinstance(io, Io) and isinstance(io.target, Segment) and not (io.write or io.cached):
                total_bytes += float(counts.sum()) * io.request_bytes
    return total_bytes
