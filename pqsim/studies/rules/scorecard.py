"""A rule on a machine: its scenarios laid out, simulated and judged."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle

from pqsim.model.result import Result
from pqsim.oracle.review.survey import survey
from pqsim.oracle.site import Site
from pqsim.spec.errors import InputError, located, unknown
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.rules.eras import Era, NotApplicable, changed, era_machine, users_machine
from pqsim.studies.rules.rule import Rule
from pqsim.studies.rules.verdicts import SPEEDUP, Check, Measures, Verdict, check, over_seeds, rule_measures, verdict
from pqsim.studies.running.executor import CachedExecutor, Executor

_SEEDS = (1, 4, 8)  # for a point, after each round
_SEED_STEP = 1000  # so that neighbouring values of --seed share no run
_PLACE = re.compile(r"^(.+?\.ya?ml:\d+: |--set: )?([\w.]+: )?")


@dataclass(frozen=True)
class Point:
    """One of a rule's points, in one of its cases."""

    case: str
    name: str
    scenario: Scenario
    serial: Scenario | None
    """The same at DOP 1, if a test asks for its speed-up."""


@dataclass(frozen=True)
class Trial:
    """A rule on one machine. `judge` fills in what simulation finds, by case and then by point."""

    rule: Rule
    era: Era
    machine: Scenario
    points: Sequence[Point] = ()
    reason: str = ""
    """Why the rule does not apply, if it does not."""
    results: Mapping[str, Mapping[str, Result]] = field(default_factory=dict)
    measures: Mapping[str, Mapping[str, Measures]] = field(default_factory=dict)
    checks: Sequence[Check] = ()

    @property
    def verdict(self) -> Verdict:
        return "not_applicable" if self.reason else verdict(self.checks)


def lay_out_all(rules: Iterable[Rule], on: Scenario | None = None) -> list[Trial]:
    if on:
        survey(on)  # a fault in the user's scenario is an error, not a reason why the rules do not apply
    return [trial for rule in rules for trial in lay_out(rule, on)]


def lay_out(rule: Rule, on: Scenario | None = None) -> list[Trial]:
    """The rule then and now, or only on a user's machine. Raises InputError if its file is at fault."""
    then = _trial(rule, "then", era_machine(rule, "then"))
    if on is None:
        return [then, _trial(rule, "now", era_machine(rule, "now"))]
    try:
        return [_trial(rule, "yours", users_machine(rule, on))]
    except NotApplicable as reason:
        return [Trial(rule, "yours", on, reason=str(reason))]
    except InputError as error:  # The file suits its own era, so it is this machine that lacks something.
        # The place before the problem, and the advice after it, are for the file's author.
        problem = _PLACE.sub("", str(error)).partition("; ")[0]
        return [Trial(rule, "yours", on, reason=f"the experiment cannot be set up here ({problem})")]


def distinct_scenarios(trials: Iterable[Trial]) -> dict[str, Scenario]:
    """All that must be simulated. Many rules share a point."""
    points = [point for trial in trials for point in trial.points]
    return {_key(scenario): scenario for point in points for scenario in (point.scenario, point.serial) if scenario}


def judge(trials: Sequence[Trial], executor: Executor) -> list[Trial]:
    """Every point runs once. Those of a test that chance could tip run on more seeds, and their means decide."""
    scenarios = distinct_scenarios(trials)
    results: dict[str, list[Result]] = {key: [] for key in scenarios}
    judged = list(trials)
    cached = CachedExecutor(executor)
    for seeds in _SEEDS:
        for repeat in range(seeds):
            keys = [key for key in scenarios if len(results[key]) == repeat]
            for key, result in zip(
                keys, cached.run([scenarios[key] for key in keys], repeat * _SEED_STEP), strict=True
            ):
                results[key].append(result)
        judged = [_judged(trial, results) if trial.points else trial for trial in trials]
        scenarios = distinct_scenarios(_unsettled(trial, is_repeated=seeds > 1) for trial in judged)
    return judged


def _unsettled(trial: Trial, is_repeated: bool) -> Trial:
    """With only the points whose tests need more seeds."""
    checks = [each for each in trial.checks if each.needs_more_seeds(is_repeated)]
    wanted = {(each.case, name) for each in checks for name in each.test.of + each.test.over}
    return replace(trial, points=[point for point in trial.points if (point.case, point.name) in wanted])


def _trial(rule: Rule, era: Era, machine: Scenario) -> Trial:
    design = rule.design
    points = []
    timed_serially = {name for test in design.tests if test.measure == SPEEDUP for name in test.of + test.over}
    set_up = changed(machine, design.setup, rule.origins, "setup")
    for case, case_settings in (design.cases or {"": {}}).items():
        base = changed(set_up, case_settings, rule.origins, f"cases.{case}")
        for name, settings in design.points.items():
            scenario = changed(base, settings, rule.origins, f"points.{name}")
            Site(scenario)  # refuses what could not run, before anything does
            serial = override(scenario, {"dop": 1}) if name in timed_serially else None
            points.append(Point(case, name, scenario, serial))
    return Trial(rule, era, machine, points)


def _judged(trial: Trial, simulated: Mapping[str, Sequence[Result]]) -> Trial:
    results: dict[str, dict[str, Result]] = {}
    measures: dict[str, dict[str, Measures]] = {}
    for point in trial.points:
        runs = simulated[_key(point.scenario)]
        serials = cycle(simulated[_key(point.serial)] if point.serial else [None])
        results.setdefault(point.case, {})[point.name] = runs[0]
        measures.setdefault(point.case, {})[point.name] = over_seeds(list(map(rule_measures, runs, serials)))
    for points in measures.values():
        _check_measures(trial.rule, points)
    checks = [check(test, case, points) for test in trial.rule.design.tests for case, points in measures.items()]
    void = next((each for each in checks if each.has_no_value and trial.era == "yours"), None)
    reason = f"the point '{void.points[0]}' does not finish here: {void.value}" if void else ""
    return replace(trial, reason=reason, results=results, measures=measures, checks=[] if void else checks)


def _check_measures(rule: Rule, points: Mapping[str, Measures]) -> None:
    """Only a result shows which measures there are, as they follow its jobs and devices."""
    for number, test in enumerate(rule.design.tests):
        for name in test.of + test.over:
            key = f"tests.{number}.measure"
            value = points[name].get(test.measure)
            if value is None:
                raise located(rule.origins, key, unknown("measure", test.measure, [*points[name], SPEEDUP]))
            if isinstance(value, str) != (test.equals is not None):
                raise located(rule.origins, key, "a word is tested by equals, and a number by at_least or at_most")


def _key(scenario: Scenario) -> str:
    return scenario.model_dump_json()
