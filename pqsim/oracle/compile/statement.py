"""A whole statement: its plan, the rows' way to the client, and what it needs from the instance."""

from collections import Counter
from dataclasses import replace

import numpy as np

from pqsim.oracle.admission import message_buffer_bytes
from pqsim.oracle.compile.compiler import Compiler
from pqsim.oracle.compile.exchanges import gather
from pqsim.oracle.compile.flow import Flow, overhead
from pqsim.oracle.program import Area, Io, Line, PerServer, Phase, Program, ServerSet, Stage
from pqsim.spec.plan import CreateIndex, CreateTable, Dml, Operation


def compile_statement(compiler: Compiler, name: str) -> Program:
    flow = Flow(compiler)
    statement = compiler.scenario.statements[name]
    compiler.is_imported = statement.imported
    compiler.measured_clock_hz = statement.cycles_per_measured_s(compiler.scenario.hardware.cpu)
    _add_serial_work(compiler, statement.serial_time_s * compiler.measured_clock_hz)
    first_phase = len(compiler.phases)
    first_line = len(compiler.lines)
    compiler.apply(flow, statement.plan)
    last = statement.plan[-1].operation
    rows = float(flow.rows.sum()) if flow.branches else compiler.lines[-1].rows
    if flow.branches:
        gather(flow, "fetch")
        line = compiler.line("SELECT STATEMENT")
        row_cycles = compiler.costs.fetch_row_cycles + flow.row_bytes * compiler.costs.copy_byte_cycles
        for branch in flow.branches:
            overhead(branch.stage, line, branch.rows * row_cycles)
            branch.phase.lines.append(line)
        flow.keep(line, 1)
        flow.close()
    _scale_cpu(compiler.phases[first_phase:], compiler.lines[first_line:], statement.cpu_factor)
    _add_serial_work(compiler, statement.serial_share * sum(line.cycles for line in compiler.lines))
    return _program(compiler, last, rows)


def _scale_cpu(phases: list[Phase], lines: list[Line], factor: float) -> None:
    for line in lines:
        line.cycles *= factor
    for stage in (stage for phase in phases for stage in phase.stages):
        stage.charges = [cycles * factor for cycles in stage.charges]
        if scan := stage.scan:
            stage.scan = replace(scan, cycles=scan.cycles * factor, offload_cycles=scan.offload_cycles * factor)


def _program(compiler: Compiler, last: Operation, rows: float) -> Program:
    """The compiled phases, with the servers and memory that they take."""
    phases = compiler.phases
    settings = compiler.settings
    placement = compiler.placement
    lifetimes = _lifetimes(phases)
    live: list[list[Area]] = [[] for _ in phases]
    for area, span in lifetimes.items():
        for number in span:
            live[number].append(area)
    for stage in (phase.stages[0] for phase in phases if phase.stages[0].scan):
        _spread_evenly(stage)
    fullest = max(range(len(phases)), key=lambda number: sum(area.held_bytes.sum() for area in live[number]))
    peak_areas: dict[int, list[float]] = {}
    for area in live[fullest]:
        for node, held_bytes in zip(area.nodes, area.held_bytes.tolist(), strict=True):
            peak_areas.setdefault(node, []).append(held_bytes)
    memory_bytes = _buffer_bytes(phases[fullest])
    memory_bytes.update({node: sum(areas) for node, areas in peak_areas.items()})

    fullest_process = max((_of_fullest_process(areas) for areas in live), key=_needed_bytes)

    sets = _number_sets(phases, compiler.concurrent)
    # Each process parses the statement before the first stage that it runs.
    for stage in {stage.server_set: stage for phase in reversed(phases) for stage in phase.stages}.values():
        stage.setup_cycles += compiler.costs.server_parse_cycles if stage.server_set else compiler.costs.call_cycles
    trees = len({tree for _, tree in sets.values()})
    own_sorts = [area for area in lifetimes if area.kind == "sort" and len(area.nodes) == 1]
    retained_bytes = sum(min(area.held_bytes[0], settings.retained_bytes) for area in own_sorts)
    instances = len(set(placement.servers)) or 1
    return Program(
        placement=placement,
        phases=tuple(phases),
        lines=tuple(compiler.lines),
        areas=tuple(lifetimes),
        sets=sets,
        kind="DDL" if isinstance(last, CreateTable | CreateIndex) else "DML" if isinstance(last, Dml) else "Queries",
        rows=rows,
        peak_areas=peak_areas,
        fullest_process=fullest_process,
        memory_bytes=dict(memory_bytes),
        retained_bytes=0 if settings.auto_work_areas else retained_bytes,
        message_buffer_bytes=message_buffer_bytes(placement.dop, trees, instances, settings.message_bytes),
    )


def _add_serial_work(compiler: Compiler, cycles: float) -> None:
    if cycles:
        flow = Flow(compiler)
        branch = flow.start(np.ones(1), "serial work")
        line = compiler.line("SERIAL WORK")
        overhead(branch.stage, line, np.array([cycles]))
        branch.stage.input_bytes = np.ones(1)  # a stage's CPU is spread over its input
        branch.phase.lines.append(line)
        flow.close()


def _lifetimes(phases: list[Phase]) -> dict[Area, range]:
    spans: dict[Area, range] = {}
    for number, phase in enumerate(phases):
        for area in phase.areas:
            spans[area] = range(spans[area].start if area in spans else number, number + 1)
    return spans


def _of_fullest_process(areas: list[Area]) -> list[Area]:
    by_owner: dict[tuple[ServerSet | None, int], list[Area]] = {}
    for area in areas:
        server_set, number = area.owner
        by_owner.setdefault((server_set and server_set.identity, number), []).append(area)
    return max(by_owner.values(), key=_needed_bytes, default=[])


def _needed_bytes(areas: list[Area]) -> float:
    return sum(area.most_bytes for area in areas)


def _spread_evenly(scanners: Stage) -> None:
    """Scanners take whichever granule is next, so each must do the same for a byte, or the totals would be lost."""

    def evenly(amounts: PerServer) -> PerServer:
        return np.full(len(amounts), amounts.mean())

    scanners.charges = [evenly(cycles) for cycles in scanners.charges]
    scanners.demands = [demand._replace(counts=evenly(demand.counts)) for demand in scanners.demands]


def _buffer_bytes(phase: Phase) -> Counter[int]:
    """Direct I/O needs private buffers, and twice as many to overlap with work."""
    by_node: Counter[int] = Counter()
    for stage in phase.stages:
        each_bytes = np.zeros(len(stage.nodes), dtype=int)
        for io, counts, _ in stage.demands:
            if isinstance(io, Io) and not io.by_writer:
                each_bytes += (counts > 0) * io.request_bytes * io.batch * (1 + io.asynchronous)
        if stage.scan and stage.scan.through_cache == "no":
            each_bytes += stage.scan.read_bytes * stage.scan.depth * (1 + stage.scan.asynchronous)
        for node, size_bytes in zip(stage.nodes, each_bytes.tolist(), strict=True):
            by_node[node] += size_bytes
    return by_node


def _number_sets(phases: list[Phase], concurrent: list[tuple[Phase, Phase]]) -> dict[ServerSet, tuple[int, int]]:
    """Each server set's number, and its DFO tree's.

    A tree reuses the servers of trees that have ended: a plan of four trees was seen to run on two sets.
    """
    places = {phase: place for place, phase in enumerate(phases)}
    ends = dict(places)
    for phase, outer in reversed(concurrent):
        ends[phase] = max(ends[phase], ends[outer])
    trees: dict[ServerSet, int] = {}
    spans: dict[int, tuple[int, int]] = {}  # by tree, from 1: its first and last phase
    for phase in phases:
        for stage in phase.stages:
            if stage.server_set:
                server_set = stage.server_set = stage.server_set.identity
                tree = trees.setdefault(server_set, trees.get(server_set.opposite(), len(spans) + 1))
                first, last = spans.get(tree, (places[phase], 0))
                spans[tree] = first, max(last, ends[phase])
    sets: dict[ServerSet, tuple[int, int]] = {}
    taken_until: list[int] = []  # by number
    for server_set, tree in sorted(trees.items(), key=lambda item: item[1]):
        first, last = spans[tree]
        number = next((number for number, until in enumerate(taken_until) if until < first), len(taken_until))
        taken_until[number : number + 1] = [last]
        sets[server_set] = number, tree
    return sets
