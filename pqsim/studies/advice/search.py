"""The greedy search behind `advise`: each change alone, then the free ones combined, then purchases on top."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, Price, merged
from pqsim.studies.advice.change_runner import ChangeRunner
from pqsim.studies.advice.dop_search import Curve, dop_curves
from pqsim.studies.advice.generators import degree, hints, memory, placement, purchases, server_pool
from pqsim.studies.advice.judging import WORTHWHILE_SHARE, Gain
from pqsim.studies.measures import error_codes
from pqsim.studies.running.executor import CachedExecutor, Executor

_GENERATORS = (memory.changes, server_pool.changes, hints.changes, placement.changes, degree.changes)
_MOST_PLAN_STEPS = 6
_UNTRIED_SPEEDUP = 1.05  # ranks a new topic after those that paid, and before those that did nothing
# Budgets: simulated steps, and the simulations that are always allowed. `advise` tries every single change.
_DOP_BUDGET = 150_000, 3
_PLAN_BUDGET = 250_000, 6
_BRIEF_BUDGET = 250_000, 3


@dataclass(frozen=True)
class Advice:
    base: Case
    free: list[Gain]
    """Best first, each from the scenario as given. One with several changes pays only as a whole."""
    steps: list[Gain]
    """The best combination of free changes, each step from the one before."""
    risks: list[Gain]
    purchases: list[Gain]
    """Each from `improved`: nothing should be bought to do what a free change does."""
    rejected: list[Gain]
    """The best try on each other topic."""
    curves: list[Curve]
    simulations: int
    skipped: int

    @property
    def improved(self) -> Case:
        return self.steps[-1].after if self.steps else self.base

    @property
    def meets_targets(self) -> bool:
        """Whether the scenario does as it was given."""
        return all(target.met for target in self.base.result.targets)

    def pays_alone(self, step: Gain) -> bool:
        topics = {gain.changes[0].topic for gain in self.free if len(gain.changes) == 1}
        return len(step.changes) == 1 and step.changes[0].topic in topics


def advise(scenario: Scenario, executor: Executor) -> Advice:
    """What to change in a scenario. Its variants play no part."""
    runner = ChangeRunner(override(scenario, {"variants": None}), CachedExecutor(executor))
    gains, curves = each_alone(runner)
    free = _priced(gains, "free")
    runner.set_budget(*_PLAN_BUDGET)
    steps, bought = _plan(runner, free, curves)
    return Advice(
        base=runner.base,
        free=paying(free) or steps[:1],
        steps=steps,
        risks=paying(_priced(gains, "risk")),
        purchases=paying(bought),
        rejected=[gain for gain in gains + bought if not gain.pays],
        curves=curves,
        simulations=len(runner),
        skipped=runner.skipped,
    )


def remedies(runner: ChangeRunner, is_brief: bool = False) -> list[Gain]:
    """Only the best free changes together, if there are any, and then each purchase that pays on top of them.

    If it `is_brief`, the free changes are tried within a budget, and not again on top of each other one by one.
    """
    base = runner.base
    runner.set_budget(*_BRIEF_BUDGET)
    free = _try_on(runner, base, _most_promising(base) if is_brief else _free(base), optional=is_brief)
    if is_brief:
        # The base only just misses, so the luck of a sketch could be enough for a change to meet the target.
        free = [gain for gain in free if gain.cured or gain.speedup >= 1 + WORTHWHILE_SHARE]
    runner.set_budget(*((0, 0) if is_brief else _PLAN_BUDGET))
    steps, bought = _plan(runner, free, [], is_brief)
    return steps[-1:] + paying(bought)


def _most_promising(case: Case) -> list[Change]:
    """The first free change of each generator, then the second of each, and so on."""
    ranked = [
        (rank, change)
        for generate in _GENERATORS
        for rank, change in enumerate(_adding_capacity(case, generate(case)))
        if change.settings and change.price == "free"
    ]
    return [change for _, change in sorted(ranked, key=lambda pair: pair[0])]


def _adding_capacity(case: Case, changes: Iterable[Change]) -> list[Change]:
    """Without those that would only set more servers to share CPUs that are full."""
    is_full = case.has_full_cpus and not case.troubles
    return [change for change in changes if not (is_full and change.adds_servers)]


def _plan(
    runner: ChangeRunner, free: list[Gain], curves: Sequence[Curve], is_brief: bool = False
) -> tuple[list[Gain], list[Gain]]:
    """From the free changes alone: the steps that combine them, and the purchases tried on the result."""
    steps = _steps(runner, free)
    steps += _before_buying(runner, steps[-1].after if steps else runner.base, curves, is_brief)
    improved = steps[-1].after if steps else runner.base
    bought = _try_on(runner, improved, purchases.changes(improved), optional=False)
    best_buy = next((gain.after for gain in paying(bought)), improved)
    return steps, bought + _try_together(runner, improved, bought, rival=best_buy)


def each_alone(runner: ChangeRunner) -> tuple[list[Gain], list[Curve]]:
    """The best single change on each topic, whether it pays or not, and the DOPs that were tried."""
    base = runner.base
    singles = runner.run([change] for change in _proposals(base))
    runner.set_budget(*_DOP_BUDGET)
    curves = dop_curves(runner)
    while True:
        # The knee goes first, so that it wins a tie.
        at_dops = [c.cases[dop] for c in curves for dop in sorted(c.cases, key=lambda dop: dop != c.knee)]
        cases = [case for case in at_dops if case.changes] + singles
        gains = _best_by_topic(base, map(runner.latest, cases))
        named = [curve.cases[dop] for curve in curves for dop in (curve.knee, curve.knife_edge) if dop]
        if not runner.confirm([*named, *(gain.after for gain in paying(gains))]):
            return gains, curves
        curves = [replace(c, cases={dop: runner.latest(case) for dop, case in c.cases.items()}) for c in curves]


def _proposals(case: Case) -> list[Change]:
    return [change for generate in _GENERATORS for change in generate(case) if change.settings]


def _free(case: Case) -> list[Change]:
    return [change for change in _proposals(case) if change.price == "free"]


def _priced(gains: Iterable[Gain], price: Price) -> list[Gain]:
    return [gain for gain in gains if gain.changes[0].price == price]


def paying(gains: Iterable[Gain]) -> list[Gain]:
    """Those that are worth it, best first."""
    return sorted((gain for gain in gains if gain.pays), key=lambda gain: gain.rank)


def _best_by_topic(before: Case, cases: Iterable[Case]) -> list[Gain]:
    """The best change on each topic. An earlier proposal is kept unless a later one gains enough over it."""
    best: dict[str, Gain] = {}
    for case in cases:
        gain = Gain(before, case)
        topic = case.changes[-1].topic
        held = best.setdefault(topic, gain)
        merits = (gain.pays, gain.is_harmless)
        held_merits = (held.pays, held.is_harmless)
        if merits > held_merits or (merits == held_merits and Gain(held.after, case).pays):
            best[topic] = gain
    return list(best.values())


def _try_on(runner: ChangeRunner, case: Case, changes: Iterable[Change], optional: bool = True) -> list[Gain]:
    """The best change on each topic, on top of a case. None that pays rests on a coarse simulation."""
    optional = optional and not error_codes(case.result)  # the budget must not be why an error has no cure
    tried = runner.run(([*case.changes, change] for change in changes), optional)
    while True:
        gains = _best_by_topic(case, map(runner.latest, tried))
        if not runner.confirm(gain.after for gain in paying(gains)):
            return gains


def _steps(runner: ChangeRunner, gains: list[Gain]) -> list[Gain]:
    """Takes the best change, looks at the new evidence, and goes on while anything pays."""
    case = runner.base
    steps = list[Gain]()
    while best := paying(gains) or _try_together(runner, case, gains, case):
        steps.append(best[0])
        case = best[0].after
        if len(steps) == _MOST_PLAN_STEPS:
            break
        # What paid before goes first, in case the budget ends.
        speedups = {gain.changes[0].topic: gain.speedup for gain in gains if gain is not best[0]}
        changes = sorted(_free(case), key=lambda change: -speedups.get(change.topic, _UNTRIED_SPEEDUP))
        gains = _try_on(runner, case, changes)
    return steps


def _before_buying(runner: ChangeRunner, case: Case, curves: Sequence[Curve], is_brief: bool) -> list[Gain]:
    """Tries the settings that purchases come with, whatever the budget, so that no purchase is credited with them."""
    steps: list[Gain] = []
    while len(steps) < _MOST_PLAN_STEPS:
        dops = degree.dops(case)
        knees = {c.statement: c.knee for c in curves if c.knee and c.knee > dops.get(c.statement, c.dop)}
        changes = purchases.supporting_changes(case) + ([degree.at_dop(case, knees)] if knees else [])
        changes = _adding_capacity(case, changes) if is_brief else changes
        if not (best := paying(_try_on(runner, case, changes, optional=False))):
            break
        steps.append(best[0])
        case = best[0].after
    return steps


def _try_together(runner: ChangeRunner, case: Case, gains: Sequence[Gain], rival: Case) -> list[Gain]:
    """Tries all harmless changes at once and, if that beats `rival`, drops those that add nothing.

    This finds what no single change can: two limits so close that lifting either only meets the other.
    """
    changes: list[Change] = []
    for gain in sorted(gains, key=lambda gain: gain.rank):
        if gain.is_harmless and not merged(changes).keys() & merged(gain.changes).keys():
            changes += gain.changes
    # Idle devices need more servers to use them, though more servers alone may do harm.
    dops = degree.dops(case)
    more = degree.at_dop(case, {name: max(2 * dop, case.cores) for name, dop in dops.items()})
    others = [change for change in changes if not change.settings.keys() & more.settings.keys()]
    is_free = all(change.price == "free" for change in changes)
    bundles = [changes, [*others, more]] if dops and is_free else [changes]
    # The budget may cut a plan short, but must not be why nothing is advised.
    optional = is_free and bool(case.changes)
    tried = runner.run(([*case.changes, *bundle] for bundle in bundles if len(bundle) > 1), optional)
    if not (better := paying(Gain(rival, each) for each in tried)):
        return []
    whole = better[0].after
    kept = whole
    for change in reversed(Gain(case, whole).changes):
        for fewer in runner.run([[each for each in kept.changes if each is not change]]):
            if Gain(rival, fewer).pays and not Gain(fewer, whole).pays:
                kept = fewer
    for choice in kept, whole:
        runner.confirm([runner.latest(choice)])
        if Gain(rival, runner.latest(choice)).pays:
            return [Gain(case, runner.latest(choice))]
    return []
