"""A scenario as Oracle would see it: release, layout, dictionary, and each job's statements ready to compile."""

import math
from collections.abc import Mapping
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from pqsim.oracle.dop import DopRules, Request
from pqsim.oracle.parameter_values import Settings
from pqsim.oracle.release import Release, require_features
from pqsim.oracle.storage.dictionary import Dictionary, Stored
from pqsim.oracle.storage.granule_sizes import block_granule_ends
from pqsim.oracle.storage.layout import Layout
from pqsim.oracle.storage.outage import Outage, nodes_for
from pqsim.oracle.workareas import memory_bound_bytes
from pqsim.spec.plan import Scan, operations
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job

if TYPE_CHECKING:  # programs need NumPy, which `pqsim check` has no time to import
    from pqsim.oracle.compile import Compiler
    from pqsim.oracle.program import Conditions, Placement, Program

_MOSTLY_CACHED_SHARE = 0.5  # of a table in the buffer cache, for a serial scan not to read direct. A guess.


class Cursor:
    """One statement in one job: the DOP that it asks for, and its program for whatever it then gets."""

    def __init__(self, site: "Site", job_name: str, name: str, settings: Settings) -> None:
        statement = site.scenario.statements[name]
        self._site = site
        self.job = site.jobs[job_name]
        self.job_name = job_name
        self.name = name
        self.settings = settings.with_measured_areas(statement)
        self.nodes = nodes_for(site.scenario, self.job)
        self._programs: dict[Conditions, Program] = {}
        self._rules = DopRules(site.scenario, site.dictionary, settings, self.job, statement)
        self._asked = self._rules.request()
        self.uses_auto_dop = self._rules.degree.rule == "auto"
        self.queues = settings.has_auto_policy if statement.queuing is None else statement.queuing
        scans = (step for step in operations(statement.plan) if isinstance(step, Scan))
        self.scanned = {site.dictionary.scanned_by(scan) for scan in scans}
        if granted := statement.granted_dop:
            each = math.ceil(granted / self._asked.instances) if granted > 1 else 0
            self.settings = self.settings.with_measured_pool(sum(min(each, dop) for dop in self.alone.set_widths))

    @cached_property
    def alone(self) -> "Program":
        """The program on an idle machine with servers enough."""
        from pqsim.oracle.program import Placement

        nodes = self.nodes[: self._asked.instances]
        servers = tuple(nodes[server % len(nodes)] for server in range(self._asked.dop))
        placement = Placement(nodes[0], servers if len(servers) > 1 else ())
        return self.program(placement, self.mostly_cached(self._site.dictionary.resident_bytes))

    @property
    def sets(self) -> int:
        """How many it takes from the pool. DFO trees that run in turn use the same."""
        return len(self.alone.set_widths)

    @cached_property
    def servers(self) -> int:
        """How many it asks the pool for."""
        return sum(self.alone.set_widths)

    @cached_property
    def request(self) -> Request:
        if self._asked.dop == 1:
            return self._asked
        dop = max(len(stage.nodes) for phase in self.alone.phases for stage in phase.stages)
        if dop == 1:
            return Request(1, "no step of the plan can run in parallel", 1)
        return self._asked if dop == self._asked.dop else self._asked._replace(dop=dop, reason="tree_dop")

    def mostly_cached(self, resident_bytes: Mapping[Stored | None, float]) -> frozenset[Stored]:
        """Those of its tables that a serial scan would take from the cache."""
        return frozenset(
            stored
            for stored in self.scanned
            if resident_bytes.get(stored, 0) >= _MOSTLY_CACHED_SHARE * stored.size_bytes
        )

    def program(
        self, placement: "Placement", mostly_cached: frozenset[Stored] = frozenset(), bound_bytes: float = math.inf
    ) -> "Program":
        from pqsim.oracle.program import Conditions

        conditions = Conditions(placement, mostly_cached, bound_bytes)
        if conditions not in self._programs:
            self._programs[conditions] = self.compile(conditions)[0]
        return self._programs[conditions]

    def compile(self, conditions: "Conditions") -> tuple["Program", "Compiler"]:
        """Compiles up to three times.

        The first shows which steps share a DFO tree, and so their DOPs. The next shows which work areas share a
        process, and so the bound on each.
        """
        program, compiler = self._compile(conditions, {})
        trees = [(step, program.sets[server_set.identity][1]) for step, server_set in compiler.server_sets]
        if step_dops := self._rules.step_dops(trees):
            program, compiler = self._compile(conditions, step_dops)
        if program.areas and self.settings.auto_work_areas:
            held_bytes = (float(area.held_bytes.max()) for area in program.fullest_process)
            bound_bytes = memory_bound_bytes(held_bytes, self.settings.process_ceiling_bytes)
            if bound_bytes < conditions.bound_bytes:
                return self._compile(conditions._replace(bound_bytes=bound_bytes), step_dops)
        return program, compiler

    def _compile(self, conditions: "Conditions", step_dops: Mapping[int, int]) -> tuple["Program", "Compiler"]:
        from pqsim.oracle.compile import Compiler, compile_statement

        site = self._site
        compiler = Compiler(site.scenario, site.dictionary, self.settings, self.job, conditions, step_dops)
        return compile_statement(compiler, self.name), compiler


class Site:
    """Everything that is known before the clock starts. Building it refuses whatever could not run."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.release = Release(scenario)
        require_features(scenario, self.release)
        self.settings = Settings(scenario, self.release)
        self.layout = Layout(scenario, self.release)
        self.outage = Outage(scenario, self.layout)
        self.dictionary = Dictionary(scenario, self.layout, self.settings.block_bytes)
        self.granule_ends = cache(partial(block_granule_ends, release=self.release))
        self.jobs = scenario.jobs() or _one_after_another(scenario)
        self.cursors: dict[str, dict[str, Cursor]] = {}
        for name, job in self.jobs.items():
            settings = Settings(scenario, self.release, name) if job.parameters.model_fields_set else self.settings
            statements = job.mix or ([job.statement] if job.statement else [])
            self.cursors[name] = {statement: Cursor(self, name, statement, settings) for statement in statements}
        self.all_cursors = [cursor for cursors in self.cursors.values() for cursor in cursors.values()]

    def leading_to(self, job: str) -> set[str]:
        """A job and all that it waits for."""
        found = {job}
        latest = {job}
        while latest := {earlier for name in latest for earlier in self.jobs[name].after} - found:
            found |= latest
        return found

    def certain_wait_s(self, job: str) -> float:
        """From a job's own start time to the latest among the jobs that it waits for. No machine shortens it."""
        return max(self.jobs[name].earliest_s for name in self.leading_to(job)) - self.jobs[job].earliest_s


def _one_after_another(scenario: Scenario) -> dict[str, Job]:
    names = pairwise(["", *scenario.statements])
    # The names are already checked, and to build a validator would add a tenth to a short first run.
    return {name: Job.model_construct(statement=name, after=(before,) if before else ()) for before, name in names}
