"""A scenario as Oracle would see it: release, layout, dictionary, and each job's statements ready to compile."""

import math
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

from pqsim.oracle.dop import DopRules, Request
from pqsim.oracle.features import require_features
from pqsim.oracle.release import Release
from pqsim.oracle.settings import Settings
from pqsim.oracle.storage.dictionary import Dictionary
from pqsim.oracle.storage.granules import block_granule_ends
from pqsim.oracle.storage.layout import Layout
from pqsim.oracle.storage.outage import Outage, nodes_for
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job

if TYPE_CHECKING:  # programs need NumPy, which `pqsim check` has no time to import
    from pqsim.oracle.compile import Compiler
    from pqsim.oracle.program import Placement, Program


class Cursor:
    """One statement in one job: the DOP that it asks for, and its program for whatever it then gets."""

    def __init__(self, site: "Site", job_name: str, name: str, settings: Settings) -> None:
        self._site = site
        self.job, statement = site.jobs[job_name], site.scenario.statements[name]
        self.job_name, self.name, self.settings = job_name, name, settings.with_measured_areas(statement)
        self.nodes = nodes_for(site.scenario, self.job)
        self._programs: dict[tuple[Placement, float], Program] = {}
        rules = DopRules(site.scenario, site.dictionary, settings, self.job, statement)
        self._asked = rules.request()
        self.uses_auto_dop, self.uses_default_dop = rules.degree.rule == "auto", rules.degree.rule == "default"
        self.queues = settings.policy in ("auto", "adaptive") if statement.queuing is None else statement.queuing
        if granted := statement.granted_dop:
            each = math.ceil(granted / self._asked.instances) if granted > 1 else 0
            self.settings = self.settings.with_measured_pool(each * self.sets)

    @cached_property
    def alone(self) -> "Program":
        """The program on an idle machine with servers enough."""
        from pqsim.oracle.program import Placement

        nodes = self.nodes[: self._asked.instances]
        servers = tuple(nodes[server % len(nodes)] for server in range(self._asked.dop))
        return self.program(Placement(nodes[0], servers if len(servers) > 1 else ()))

    @cached_property
    def sets(self) -> int:
        """How many it takes from the pool. DFO trees that run in turn use the same."""
        return len({number for number, _ in self.alone.sets.values()})

    @cached_property
    def request(self) -> Request:
        if self._asked.dop > 1 and all(len(stage.nodes) == 1 for phase in self.alone.phases for stage in phase.stages):
            return Request(1, "no step of the plan can run in parallel", 1)
        return self._asked

    def program(self, placement: "Placement", bound_bytes: float = math.inf) -> "Program":
        if (placement, bound_bytes) not in self._programs:
            from pqsim.oracle.compile import compile_statement

            self._programs[placement, bound_bytes] = compile_statement(self.compiler(placement, bound_bytes), self.name)
        return self._programs[placement, bound_bytes]

    def compiler(self, placement: "Placement", bound_bytes: float = math.inf) -> "Compiler":
        from pqsim.oracle.compile import Compiler

        return Compiler(self._site.scenario, self._site.dictionary, self.settings, self.job, placement, bound_bytes)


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
        found, latest = {job}, {job}
        while latest := {earlier for name in latest for earlier in self.jobs[name].after} - found:
            found |= latest
        return found

    def certain_wait_s(self, job: str) -> float:
        """From a job's own start until the clock has let all those start. No machine shortens it."""
        return max(self.jobs[name].earliest_s for name in self.leading_to(job)) - self.jobs[job].earliest_s


def _one_after_another(scenario: Scenario) -> dict[str, Job]:
    names = pairwise(["", *scenario.statements])
    # The names are already checked, and to build a validator would add a tenth to a short first run.
    return {name: Job.model_construct(statement=name, after=(before,) if before else ()) for before, name in names}
