"""One workload on today's machine and on each candidate, with the same targets and the same term."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pqsim.model.result import Result
from pqsim.spec import bundled
from pqsim.spec.cpu_conversion import timed_on
from pqsim.spec.errors import invalid
from pqsim.spec.keys import section
from pqsim.spec.loading import override
from pqsim.spec.machines import machine_names
from pqsim.spec.merging import read
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.trials import has_targets
from pqsim.studies.grid.experiment import load_experiment
from pqsim.studies.pricing import has_machine_price, needs_a_term
from pqsim.studies.ranking import MATERIAL_SHARE
from pqsim.studies.running.executor import Executor

CURRENT = "current"
_USUAL_YEARS = 3  # as the bundled machines have it
_MINOR_SHARE = 0.05  # of the time in statements: a steady job with less does not decide a purchase


@dataclass(frozen=True)
class Shortlist:
    current: Scenario | None
    """None if the files have no machine of their own."""
    machines: dict[str, Scenario]
    targets_are_todays: bool = False
    """No target was given, so each is to be no slower than today."""

    @property
    def scenarios(self) -> dict[str, Scenario]:
        return ({CURRENT: self.current} if self.current else {}) | self.machines

    @property
    def unpriced(self) -> set[str]:
        """Machines whose bill lacks the machine itself. Users' own are alike in that if none has a price."""
        lacking = {name for name, scenario in self.machines.items() if not has_machine_price(scenario)}
        are_alike = lacking == self.machines.keys() and not lacking & bundled.vendor_machines().keys()
        return set() if are_alike else lacking

    def with_targets(self, executor: Executor) -> Self:
        """With "no slower than today" as the target if none is given, which takes a simulation of today."""
        if self.current is None or has_targets(self.current):
            return self
        (today,) = executor.run([self.current])
        settings = {"workload": dict(_no_slower(self.current, today))}
        if not settings["workload"]:
            problem = "has no target to meet, and finishes nothing today to be no slower than; give a job a `deadline`"
            raise invalid(self.current, "workload", problem)
        machines = {name: override(scenario, settings) for name, scenario in self.machines.items()}
        return replace(self, current=override(self.current, settings), machines=machines, targets_are_todays=True)


def load_shortlist(files: Sequence[str], settings: Mapping[str, str], patterns: Sequence[str]) -> Shortlist:
    """The files, merged, on their own machine and on each that a pattern names. Their variants are left out."""
    machines = list(dict.fromkeys(name for pattern in patterns for name in machine_names(pattern)))
    names = [f"{name} (--machine)" if name == CURRENT else name for name in distinct_names(machines)]
    settings = {**settings, "variants": "null"}
    scenarios = {
        name: load_experiment(*files, overrides=settings, machine=machine).scenario
        for name, machine in zip(names, machines, strict=True)
    }
    if section(read(*files).data, "hardware", "storage"):
        scenarios = {CURRENT: load_experiment(*files, overrides=_not_of_hardware(settings)).scenario} | scenarios
    else:
        scenarios = _timed_on_the_first(scenarios)
    years = next(filter(None, (scenario.prices.years for scenario in scenarios.values())), None)
    if years is None and any(map(needs_a_term, scenarios.values())):
        years = _USUAL_YEARS
    for name, scenario in scenarios.items():
        if scenario.prices.years != years:
            scenarios[name] = override(scenario, {"prices.years": years})
    return Shortlist(scenarios.pop(CURRENT, None), scenarios)


def distinct_names(files: Sequence[str]) -> list[str]:
    """The files' bare names if those differ, or else their paths, numbered if need be."""
    for names in [bare_name(file) for file in files], list(files):
        if len(set(names)) == len(names):
            return names
    return [f"{file} ({number})" for number, file in enumerate(files, start=1)]


def bare_name(file: str) -> str:
    return Path(file).name.removesuffix(".yaml").removesuffix(".yml")


def _not_of_hardware(settings: Mapping[str, str]) -> dict[str, str]:
    """`--set hardware...` changes the new machines. Today's is what it is, and CPU times were measured on it."""
    return {key: value for key, value in settings.items() if key.partition(".")[0] != "hardware"}


def _timed_on_the_first(scenarios: dict[str, Scenario]) -> dict[str, Scenario]:
    first = next(iter(scenarios.values()))
    return {name: timed_on(first, scenario) for name, scenario in scenarios.items()}


def _no_slower(scenario: Scenario, today: Result) -> Iterator[tuple[str, dict[str, Any]]]:
    """Keys for each job: today's end as the deadline of a chain of batch jobs, and today's mean response for others.

    Each is eased by its uncertainty and by what is too little to matter, so that today's machine meets it.
    """
    jobs = scenario.jobs()
    if not jobs:
        yield from _one_after_another(scenario, today)
        return
    batch = {name for name, job in jobs.items() if job.is_batch and not job.is_steady}
    followed = batch & {earlier for name in batch for earlier in jobs[name].after}
    all_s = sum(done.mean_s * done.executions for done in today.jobs)
    for done in today.jobs:
        job = jobs[done.name]
        if not done.mean_s or done.name in followed:
            continue
        ease = 1 + MATERIAL_SHARE + done.uncertainty_s / done.mean_s
        if done.name in batch:
            yield done.name, {"deadline": _seconds((done.end_s - job.earliest_s) * ease)}
        elif done.mean_s * done.executions >= min(_MINOR_SHARE, 1 / len(jobs)) * all_s:
            yield done.name, {"target": {"mean": _seconds(done.mean_s * ease)}}


def _one_after_another(scenario: Scenario, today: Result) -> Iterator[tuple[str, dict[str, Any]]]:
    """The workload that a scenario without one has, written out so that its last job can have a deadline."""
    names = list(scenario.statements)
    deadline = _seconds(today.elapsed_s * (1 + MATERIAL_SHARE) + today.uncertainty_s)
    for number, name in enumerate(names):
        job = {"statement": name, "after": names[:number][-1:]}
        yield name, job | ({"deadline": deadline} if name == names[-1] else {})


def _seconds(time_s: float) -> str:
    return f"{time_s:.4g} s"
