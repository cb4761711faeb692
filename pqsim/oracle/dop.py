"""The DOP that a statement asks for, by the rules of Oracle's VLDB and Partitioning Guide and Oracle7 Tuning."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from pqsim.oracle.parameter_values import MB, Settings
from pqsim.oracle.storage.dictionary import Dictionary, Stored
from pqsim.oracle.storage.outage import nodes_for
from pqsim.spec import limits, plan
from pqsim.spec.database import IoCalibration, Table
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job

# What 12c is believed to assume of one process's CPU.
_CPU_BYTES_PER_S = 1000 * MB
_CPU_ROWS_PER_S = 1e6


class Request(NamedTuple):
    """A DOP, the reason for it, and how many instances may run it."""

    dop: int
    reason: str
    instances: int


class Degree(NamedTuple):
    """A DOP before any limit cuts it, the reason for it in words, and the rule that worked it out."""

    dop: int
    reason: str
    rule: Literal["given", "table", "default", "auto"] = "given"


class DopRules:
    """The rules, for one statement in one job."""

    def __init__(
        self, scenario: Scenario, dictionary: Dictionary, settings: Settings, job: Job, statement: plan.Statement
    ) -> None:
        self._scenario = scenario
        self._dictionary = dictionary
        self._settings = settings
        self._job = job
        self._statement = statement
        self._instances = 1 if settings.force_local else len(nodes_for(scenario, job))
        self._tables: list[Table] = []
        self._scanned: list[tuple[Stored, float]] = []  # with the share that pruning leaves
        for operation in plan.operations(statement.plan):
            if isinstance(operation, plan.Scan) and not operation.serial:
                stored = dictionary.scanned_by(operation)
                share = sum(stored.partitions[-(operation.partitions or 0) :])
                self._scanned.append((stored, share * operation.passes))
                self._tables.append(self._table_of(operation))
            elif isinstance(operation, plan.NotIn) and settings.anti_join == "hash":
                self._scanned.append((dictionary.tables[operation.table], 1))
                self._tables.append(scenario.database.tables[operation.table])
            elif isinstance(operation, plan.Dml) and operation.is_parallel(statement.imported):
                self._tables += [] if settings.release.is_oracle7 else [scenario.database.tables[operation.table]]
        self.degree = self._degree()

    def request(self) -> Request:
        dop, reason, _ = self.degree
        if not self._settings.allows_parallel(self._statement):
            return Request(1, "Standard Edition has no parallel execution", 1)
        instances = self._statement.instances or next((t.instances for t in self._tables if t.instances), None)
        nodes = self._instances
        if instances is not None:
            nodes = nodes if instances == "default" else min(instances, nodes)
            if self._settings.release.is_oracle7 and nodes > 1:
                reason += f", {dop} on each of {nodes} instances"
                dop *= nodes
        group = self._scenario.database.consumer_groups.get(self._job.consumer_group or "")
        if group and group.degree_limit and dop > group.degree_limit:
            reason += f", cut from {dop} by the consumer group's degree limit"
            dop = group.degree_limit
        if dop > limits.DOP:
            reason += f", cut from {dop} to the highest that pqsim models"
            dop = limits.DOP
        return Request(dop, reason, nodes)

    def step_dops(self, trees: Sequence[tuple[plan.Operation, int]]) -> dict[int, int]:
        """The DOP of each step whose DFO tree has a DOP of its own, by the step's `id`.

        `trees` pairs each parallel step with the number of its tree.
        """
        tree_dops: dict[int, int] = {}
        for step, tree in trees:
            if dop := self._own_dop(step):
                tree_dops[tree] = max(dop, tree_dops.get(tree, 1))
        is_by_degree = self.degree.rule == "table"
        own = {tree: dop for tree, dop in tree_dops.items() if not (is_by_degree and dop == self.degree.dop)}
        return {id(step): own[tree] for step, tree in trees if tree in own}

    def _own_dop(self, step: plan.Operation) -> int | None:
        """A hint or a session sets the DOP of every tree, but a table's degree only that of the tree that scans it."""
        if isinstance(step, plan.Starting) and step.tree_dop:
            return step.tree_dop
        if self.degree.rule != "table" or self._settings.release.is_oracle7:
            return None
        if isinstance(step, plan.Scan):
            degree = self._table_of(step).degree
        elif isinstance(step, plan.Dml) and step.is_parallel(self._statement.imported):
            degree = self._scenario.database.tables[step.table].degree
        else:
            return None
        dop = self._default_dop() if degree == "default" else degree
        return dop if dop > 1 else None

    def _table_of(self, scan: plan.Scan) -> Table:
        database = self._scenario.database
        return database.tables[database.indexes[scan.index].table if scan.index else str(scan.table)]

    def _degree(self) -> Degree:
        hint = self._statement.dop
        forced = self._job.force_parallel
        source = self._statement.plan[0].operation
        if isinstance(hint, int):
            return Degree(hint, "as imported or set" if self._statement.imported else "hint")
        if isinstance(source, plan.Recover):
            return Degree(*self._recovery_dop(source, hint))
        if hint == "default":
            return Degree(self._default_dop(), "hint for the default DOP", "default")
        if hint is None and forced is not None:
            return (
                Degree(self._default_dop(), "session", "default") if forced == "default" else Degree(forced, "session")
            )
        has_default = any(table.degree == "default" for table in self._tables)
        by_policy = self._settings.has_auto_policy or (self._settings.policy == "limited" and has_default)
        if hint == "auto" or (hint is None and by_policy):
            if self._scenario.database.io_calibration or not self._settings.release.needs_io_calibration:
                return Degree(*self._auto_dop(), "auto")
            degree = self._table_dop(has_default)
            return degree._replace(reason=f"Auto DOP skipped for want of io_calibration, so {degree.reason}")
        return self._table_dop(has_default)

    def _table_dop(self, has_default: bool) -> Degree:
        degree = max((table.degree for table in self._tables if table.degree != "default"), default=1)
        if has_default and self._default_dop() > degree:
            return Degree(self._default_dop(), "table degree DEFAULT", "default")
        return Degree(degree, "table degree" if degree > 1 else "no hint or table degree", "table")

    def _recovery_dop(self, recover: plan.Recover, hint: str | None) -> tuple[int, str]:
        if not self._settings.release.is_oracle7:
            return self._settings.cpu_count, "CPU count"
        if hint == "default":
            files = {piece.file for piece in self._dictionary.contents(recover.tablespace).pieces}
            return 2 * len(files), "twice the datafiles"
        return max(1, self._settings.recovery_dop), "recovery_parallelism"

    def _default_dop(self) -> int:
        settings = self._settings
        if not settings.release.is_oracle7:
            return settings.instance_dop * self._instances
        if settings.release.number == 7.3:
            # With INSTANCES, the degree is for each of them.
            named = self._statement.instances or any(table.instances for table in self._tables)
            disks = max((stored.segment.disks for stored, _ in self._scanned), default=1)
            return min(settings.cpu_count * (1 if named else self._instances), disks)
        blocks = max((stored.size_bytes for stored, _ in self._scanned), default=0) / settings.block_bytes
        return int(max(1, min(blocks / settings.scan_blocks, settings.max_scans or math.inf)))

    def _auto_dop(self) -> tuple[int, str]:
        """Oracle publishes no formula. This one gives each server the threshold's worth of the serial time."""
        settings = self._settings
        calibration = self._scenario.database.io_calibration or IoCalibration()
        scanned_bytes = sum(stored.size_bytes * share for stored, share in self._scanned)
        serial_s = scanned_bytes / calibration.max_pmbps_bytes_per_s
        if settings.release.number > 12:
            rows = sum(stored.rows * share for stored, share in self._scanned)
            serial_s = max(serial_s, scanned_bytes / _CPU_BYTES_PER_S, rows / _CPU_ROWS_PER_S)
        if serial_s < settings.threshold_s:
            return 1, "Auto DOP: below the time threshold"
        dop = max(2, settings.min_degree, math.ceil(serial_s / (settings.threshold_s or 10)))
        limit = self._degree_limit(calibration)
        return (limit, "Auto DOP: the degree limit") if dop > limit else (dop, "Auto DOP")

    def _degree_limit(self, calibration: IoCalibration) -> int:
        limit = self._settings.degree_limit
        if limit != "io":
            return max(1, limit) if isinstance(limit, int) else self._default_dop()
        total_bytes_per_s = calibration.max_mbps_bytes_per_s or self._data_sheet_bytes_per_s()
        return max(1, int(total_bytes_per_s / calibration.max_pmbps_bytes_per_s))

    def _data_sheet_bytes_per_s(self) -> float:
        hardware = self._scenario.hardware
        total = 0.0
        for name, group in hardware.storage.items():
            controllers = group.controllers * group.controller.bandwidth_bytes_per_s if group.controller else math.inf
            copies = hardware.nodes if hardware.is_local(name) else 1
            total += copies * min(controllers, group.disks * group.disk.transfer_rate_bytes_per_s)
        return total
