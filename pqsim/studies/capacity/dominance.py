"""Dominance rules: which configurations sizing can skip once another has been simulated and has missed.

If the one that missed is disk-bound, skip those that only add cores, memory or controllers. If it is a cloud machine,
skip those on the same kind of volume that have no more of anything. Unlike `bounds`, these allow for seeks and queues.
"""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.bounds import Bound
from pqsim.studies.capacity.trials import Trial
from pqsim.studies.measures import DONE, OVERLOADED, downgraded, total

_DISK_SHARE = 0.9  # of the time, for which disks must have set the pace
_IDLE = 0.5  # the most that CPUs and controllers may have been busy
_ALLOWANCE = 0.8  # the bound is this share of the time: the extras may save a little, and change the seeks


class DiskWorkload(NamedTuple):
    """A scenario in two parts: `extras` are its cores, memory and controllers; `rest` decides the disks' work."""

    extras: tuple[int, ...]
    rest: Hashable

    def only_adds_to(self, other: "DiskWorkload") -> bool:
        return self.rest == other.rest and all(a >= b for a, b in zip(self.extras, other.extras, strict=True))


class CloudResources(NamedTuple):
    """A cloud machine in two parts: `amounts` are its speeds and sizes; `rest` must be equal for two to compare."""

    amounts: tuple[float, ...]
    rest: Hashable

    def are_within(self, other: "CloudResources") -> bool:
        return self.rest == other.rest and all(a <= b for a, b in zip(self.amounts, other.amounts, strict=True))


def cloud_resources_of(scenario: Scenario, settings: str) -> CloudResources | None:
    """None unless it is a cloud machine with one kind of volume. Only those with the same `settings` compare."""
    hardware = scenario.hardware
    cpu = hardware.cpu
    adapter = hardware.adapter
    if not (scenario.prices.volumes and adapter and len(hardware.storage) == 1):
        return None
    (group,) = hardware.storage.values()
    burst = adapter.burst
    amounts = (
        *(cpu.cycles_per_s, cpu.cores, cpu.cores * cpu.threads_per_core, hardware.memory_bytes),
        *(adapter.bandwidth_bytes_per_s, (burst and burst.rate_bytes_per_s) or adapter.bandwidth_bytes_per_s),
        *(adapter.iops or math.inf, (burst and burst.iops) or adapter.iops or math.inf),
        *(group.disks, group.disk.transfer_rate_bytes_per_s, group.disk.iops or math.inf),
    )
    volume = group.disk.model_dump_json(exclude={"transfer_rate_bytes_per_s", "iops"})
    return CloudResources(amounts, (settings, hardware.nodes, volume, scenario.database.model_dump_json()))


def disk_workload_of(scenario: Scenario) -> DiskWorkload:
    hardware = scenario.hardware
    site = Site(scenario)
    # A controller with a cache or processors changes what reaches its disks.
    plain = {
        name: group.controllers
        for name, group in hardware.storage.items()
        if not (group.offload or (group.controller and group.controller.given("write_cache", "read_cache")))
    }
    extras: Any = {"cpu": {"cores"}, "memory_bytes": True, "storage": {name: {"controllers"} for name in plain}}
    # Defaults follow from the cores and the memory, and could change the plans.
    plans = tuple(
        (c.request.dop, c.settings.pga_target_bytes if c.alone.areas else 0, c.settings.cache_bytes, c.settings.writers)
        for c in site.all_cursors
    )
    rest = scenario.model_dump_json(exclude={"hardware": extras})
    return DiskWorkload((hardware.cpu.cores, hardware.memory_bytes, *plain.values()), (rest, plans))


def bound_from(trial: Trial) -> Bound | None:
    """If the disks alone made a trial miss a time by far: a bound for any configuration that only adds extras to it."""
    result = trial.result
    if result is None or trial.status not in (DONE, OVERLOADED) or downgraded(result) or total(result, "queued_s"):
        return None
    disks = [limit for limit in result.limits if limit.kind == "disk"]
    if (
        sum(limit.share for limit in disks) < _DISK_SHARE
        or any(each.working_utilization > _IDLE for each in result.devices if each.kind in ("cpu", "controller"))
        or result.peak_memory_bytes > trial.scenario.hardware.memory_bytes
    ):
        return None
    for target in result.targets:
        best_s = _ALLOWANCE * (target.actual - target.uncertainty)
        if target.unit == "s" and best_s > target.limit > 0:
            return Bound(target.job, target.measure, target.limit, best_s, disks[0].name, 1 - best_s / target.limit)
    return None
