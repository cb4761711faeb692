"""Sizing's next steps when machines miss: higher DOPs, faster cloud volumes, and a second best."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.configurations import VOLUMES, Option
from pqsim.studies.capacity.sizing import Sizing, size
from pqsim.studies.capacity.trials import Trial, tried
from pqsim.studies.grid.experiment import is_dop
from pqsim.studies.measures import DONE, by_check
from pqsim.studies.pricing import cost
from pqsim.studies.running.executor import CachedExecutor, Executor

DOPS = "DOPs"
"""The key of an option whose parallel statements have been given more servers."""
ABOUT_AS_QUICK = 1.1
_MOST_TRIES = 3  # simulations for a second best
_LEAST_DOP_FACTOR = 2
_VOLUME_FACTOR = 4


def dop_factor(today: Scenario, grown: Scenario) -> int:
    """What leaves each server about as much data as it has today, and at least doubles their number."""
    tables = today.database.tables
    ratios = [grown.database.tables[name].size_bytes / table.size_bytes for name, table in tables.items()]
    return max(_LEAST_DOP_FACTOR, round(max(ratios, default=1)))


def size_tuned(as_given: Sizing, factor: int, executor: Executor, bad_days: bool) -> Sizing:
    """Tries again those that cost less than the best, with `factor` times their DOPs and on faster volumes.

    The faster volumes go first, if disks held any machine back: a miss on them rules out the slower ones.
    """

    def search(options: Iterable[Option], to_beat: Option | None) -> Sizing:
        cheaper = [option for option in options if to_beat is None or option.cost < to_beat.cost]
        return size(sorted(cheaper, key=lambda option: option.cost), executor, bad_days)

    missed = [option for option in as_given.cheaper if VOLUMES not in option.settings]
    raised = {option: each for option in missed if (each := _with_higher_dops(option, factor))}
    is_disk_bound = any(option.trial and option.trial.bottleneck == "disk" for option in missed)
    # Beside an answer, faster volumes alone seldom save enough to be worth a second search.
    if not is_disk_bound or (as_given.best and not raised):
        return search(raised.values(), as_given.best)
    faster = {option: each for option in missed if (each := _with_faster_volumes(raised.get(option, option)))}
    first = search(faster.values(), as_given.best)
    beaten = [option for option in first.cheaper if not option.met and (option.trial or option.is_ruled_out)]
    left = [each for option, each in raised.items() if faster.get(option) not in beaten]
    return together(first, search(left, first.best or as_given.best))


def tuned_saving(as_given: Sizing, factor: int, executor: Executor, bad_days: bool) -> Option | None:
    """A tuned option that costs less than the best. Where simulations are costly, only the winner gets a full one."""
    if as_given.best is None:
        return None
    if bad_days or not as_given.best.worst.is_costly:
        return size_tuned(as_given, factor, executor, bad_days).best
    sketched = size_tuned(as_given, factor, executor.sketching(), bad_days).best
    if sketched is None:
        return None
    (trial,) = tried(CachedExecutor(executor), [sketched.scenario])
    return Option(sketched.settings, sketched.scenario, sketched.cost, trial=trial) if trial.met else None


def second_best(staying: Trial, options: Sequence[Option], cached: CachedExecutor) -> Option | None:
    """The cheapest found that is about as quick as today's machine would be after the same growth."""
    if staying.status != DONE or staying.met:
        return None
    limits = {check: max(each.limit, ABOUT_AS_QUICK * each.actual) for check, each in by_check(staying.targets).items()}

    def will_do(trial: Trial) -> bool:
        return trial.status == DONE and all(t.actual <= limits[check] for check, t in by_check(trial.targets).items())

    def may_do(option: Option) -> bool:
        bound = option.screening
        if isinstance(bound, Trial) or (bound and bound.best > limits.get((bound.job, bound.measure), 1)):
            return False
        return not any(
            option.is_no_stronger_than(other) for other in options if other.trial and not will_do(other.trial)
        )

    tries = 0
    for option in options:
        if not option.trial and tries < _MOST_TRIES and may_do(option):
            (option.trial,) = tried(cached.coarse(), [option.scenario])
            tries += 1
        if option.trial and will_do(option.trial):
            return option
    return None


def together(first: Sizing, second: Sizing) -> Sizing:
    """Two searches as one, whose answer is the second's if it has one."""
    options = sorted([*first.options, *second.options], key=lambda option: option.cost)
    simulations = first.simulations + second.simulations
    return replace(second if second.best else first, options=options, simulations=simulations)


def _with_higher_dops(option: Option, factor: int) -> Option | None:
    """No statement gets more servers than the machine has CPUs, and a serial one stays serial."""
    if any(map(is_dop, option.settings)):
        return None
    hardware = option.scenario.hardware
    cpus = hardware.nodes * hardware.cpu.cores * hardware.cpu.threads_per_core
    changes = {
        f"statements.{name}.dop": min(cpus, statement.dop * factor)
        for name, statement in option.scenario.statements.items()
        if isinstance(statement.dop, int) and 1 < statement.dop < cpus
    }
    return _changed(option, {DOPS: "raised"}, changes)


def _with_faster_volumes(option: Option) -> Option | None:
    """Volumes that together fill a machine's cap are each slow for one large request, and few requests overlap."""
    tariff = option.scenario.prices.volumes
    adapter = option.scenario.hardware.adapter
    if not (tariff and tariff.most_rate_bytes_per_s and adapter):
        return None
    if any(key.startswith("hardware.storage") for key in option.settings):
        return None
    most = min(tariff.most_rate_bytes_per_s, adapter.bandwidth_bytes_per_s)
    changes = {
        f"hardware.storage.{name}.disk.transfer_rate": f"{min(most, _VOLUME_FACTOR * rate):.0f} B/s"
        for name, group in option.scenario.hardware.storage.items()
        if (rate := group.disk.transfer_rate_bytes_per_s) < most
    }
    return _changed(option, {VOLUMES: "faster"}, changes)


def _changed(option: Option, label: dict[str, str], changes: dict[str, Any]) -> Option | None:
    if not changes:
        return None
    scenario = override(option.scenario, changes)
    return Option(option.settings | label, scenario, cost(scenario) or 0)
