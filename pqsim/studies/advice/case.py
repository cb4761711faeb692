"""A scenario with its result: the evidence from which changes are proposed."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Literal

from pqsim.model.result import Job, Result, storage_devices
from pqsim.oracle.parameter_values import Settings, applies, is_size
from pqsim.oracle.site import Cursor, Site
from pqsim.oracle.storage.layout import Segment
from pqsim.spec.display import typed_size
from pqsim.spec.parameters import SessionParameters
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.change import Change, sql_name
from pqsim.studies.measures import troubles

NOTABLE_SHARE = 0.08  # of the time; curing less could not give a gain worth advising
_BUSY = 0.7  # a device this busy limits as soon as anything else is cured
_FULL = 0.9
_USABLE_MEMORY = 0.8  # Oracle's tuning guide leaves the rest to the operating system

Value = int | str | bool
Aim = Literal["speed", "margin"]
"""What changes are for: a quicker workload, or more to spare on the tightest target, as growth needs."""


@dataclass(frozen=True, eq=False)
class Case:
    changes: tuple[Change, ...]
    """What was done to the user's scenario to get this one."""
    site: Site
    result: Result
    aim: Aim
    is_coarse: bool = False
    """Whether it was simulated at low precision: enough to reject a change, but never to advise one."""

    @property
    def scenario(self) -> Scenario:
        return self.site.scenario

    @property
    def settings(self) -> Settings:
        return self.site.settings

    @property
    def cursors(self) -> list[Cursor]:
        return self.site.all_cursors

    @property
    def segments(self) -> list[Segment]:
        """The tables' and the indexes'."""
        return [each.segment for each in self.site.dictionary.objects]

    @cached_property
    def statement_shares(self) -> dict[str, float]:
        """Each statement's share of all the time spent in statements, largest first."""
        times_s: Counter[str] = Counter()
        for execution in self.result.executions:
            # One that failed at once still matters.
            times_s[execution.statement] += math.ceil(1000 * execution.weight * execution.elapsed_s) or 1
        return {name: time / times_s.total() for name, time in times_s.most_common()}

    @cached_property
    def judged_jobs(self) -> list[Job]:
        """Those that have a target, or that one with a target waits for."""
        with_targets = {target.job for target in self.result.targets} & self.site.jobs.keys()
        names = {name for job in with_targets for name in self.site.leading_to(job)}
        return [job for job in self.result.jobs if job.name in names]

    @property
    def cores(self) -> int:
        return self.scenario.hardware.nodes * self.scenario.hardware.cpu.cores

    @property
    def usable_bytes(self) -> float:
        return _USABLE_MEMORY * self.scenario.hardware.memory_bytes

    @property
    def spare_bytes(self) -> float:
        """Memory that the fullest node never used."""
        return max(0, self.usable_bytes - self.result.peak_memory_bytes)

    @cached_property
    def troubles(self) -> set[str]:
        return set(troubles(self.result))

    @property
    def is_paging(self) -> bool:
        return self.has_finding("paging")

    @property
    def lacks_space(self) -> bool:
        return self.failed_with("ORA-01652") or self.failed_with("ORA-01653")

    @property
    def has_full_cpus(self) -> bool:
        """Whether every node's were, while statements ran."""
        return all(each.working_utilization > _FULL for each in self.result.devices if each.kind == "cpu")

    def mean_s(self, statement: str) -> float:
        runs = [execution for execution in self.result.executions if execution.statement == statement]
        return fmean([run.elapsed_s for run in runs], [run.weight for run in runs]) if runs else 0

    def has_finding(self, *causes: str) -> bool:
        return any(finding.cause in causes for finding in self.result.findings)

    def failed_with(self, code: str) -> bool:
        return code in self.troubles

    def is_limited_by(self, *kinds: str, group: str | None = None) -> bool:
        """Whether resources of these kinds set the pace for a notable time, or nearly did.

        That may be of the whole run, or of a job that a target depends on.
        """

        def counts(kind: str, name: str) -> bool:
            return kind in kinds and (group is None or name == storage_devices(group, kind))

        share = max(
            sum(limit.share for limit in limits if counts(limit.kind, limit.name))
            for limits in (self.result.limits, *(job.limits for job in self.judged_jobs))
        )
        busy = any(each.working_utilization > _BUSY for each in self.result.devices if counts(each.kind, each.group))
        return busy or share > NOTABLE_SHARE

    def waits_on(self, event: str) -> bool:
        waits_s = self.result.waits_s
        return waits_s.get(event, 0) > NOTABLE_SHARE * sum(waits_s.values())

    def servers_wanted(self, dops: Mapping[str, int] | None = None) -> int:
        """The pool that an instance needs if no statement is to be downgraded, with some statements' DOPs changed."""
        wanted: dict[str, int] = {}
        for job in self.result.jobs:
            spec = self.site.jobs[job.name]
            mean = (spec.arrivals_per_s or 0) * (job.mean_s + spec.hold_cursor_s)
            at_once = math.ceil(mean + 3 * math.sqrt(mean)) or spec.sessions  # three deviations of a Poisson count
            for cursor in self.site.cursors[job.name].values():
                if (dop := (dops or {}).get(cursor.name, cursor.request.dop)) > 1:
                    sets = cursor.sets if cursor.request.dop > 1 else 2
                    servers = sets * math.ceil(at_once * dop / cursor.request.instances)
                    wanted[job.name] = max(wanted.get(job.name, 0), servers)

        def at_start_of(starting: Job) -> int:
            running = [job for job in jobs if job is starting or job.start_s <= starting.start_s < job.end_s]
            return sum(wanted[job.name] for job in running)

        jobs = [job for job in self.result.jobs if job.name in wanted]
        return max(map(at_start_of, jobs), default=0)

    def pool_parameters(self, servers: int) -> dict[str, Value]:
        """The parameters that make room for a pool of this size."""
        if servers <= self.settings.max_servers:
            return {}
        values: dict[str, Value] = {"parallel_max_servers": servers}
        if processes := self.scenario.database.parameters.processes:
            values["processes"] = processes + servers - self.settings.max_servers
        return values

    def queuing_parameters(self, servers: int) -> dict[str, Value]:
        """The parameter that lets this many servers run without queueing."""
        is_low = any(cursor.queues for cursor in self.cursors) and self.settings.servers_target < servers
        return {"parallel_servers_target": servers} if is_low else {}

    def set_parameters(
        self, topic: str, title: str, values: Mapping[str, Value], *rules: str, caveat: str = ""
    ) -> Change:
        """A change of init.ora parameters, also in each job whose own setting would hide it."""
        settings = {}
        lines = []
        for name, value in values.items():
            field = name.lstrip("_")
            if not applies(field, self.site.release):
                continue
            text = self._typed(name, value)
            spelt = f'"{name}"' if name != field else name
            settings[f"database.parameters.{name}"] = text
            in_full = f"{spelt} = {str(value).lower()}"  # neither ALTER SESSION nor Oracle 7's init.ora takes K or M
            lines.append(in_full if self.site.release.is_oracle7 else f"{spelt} = {text}")
            for job in self._jobs_setting(field):
                settings[f"workload.{job}.parameters.{name}"] = text
                lines.append(f"ALTER SESSION SET {in_full};  -- in {sql_name(job)}")
        return Change(topic, title, settings, tuple(lines), rules, caveat)

    def _jobs_setting(self, field: str) -> Iterable[str]:
        jobs = self.scenario.workload if field in SessionParameters.model_fields else {}
        return [name for name, job in jobs.items() if getattr(job.parameters, field) is not None]

    @staticmethod
    def _typed(name: str, value: Value) -> str:
        return typed_size(value) if type(value) is int and is_size(name) else str(value).lower()
