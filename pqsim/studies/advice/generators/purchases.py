"""More of the hardware that limits, with the settings that put it to use."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from pqsim.spec.display import typed_size
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, typed_disks
from pqsim.studies.advice.generators import degree, memory


def changes(case: Case) -> Iterator[Change]:
    for generate in (_processors, _storage, _memory, _links):
        yield from generate(case)


def supporting_changes(case: Case) -> list[Change]:
    """The free changes that purchases come with, as far as the machine allows them now."""
    return [*_twice_the_dop(case), *_larger_areas(case, case.spare_bytes), *memory.larger_cache(case, case.spare_bytes)]


def _twice_the_dop(case: Case) -> list[Change]:
    doubled = {name: 2 * dop for name, dop in degree.dops(case).items() if dop > 1}
    return [degree.at_dop(case, doubled)] if doubled else []


def _larger_areas(case: Case, spare_bytes: float) -> list[Change]:
    return [change for change in memory.larger(case, spare_bytes) if change.price == "free" and change.settings]


def _bought(topic: str, title: str, settings: Mapping[str, str], rule: str) -> Change:
    return Change(topic, title, settings, rules=(rule,), price="purchase")


def _using(purchase: Change, use: Change, words: str) -> Change:
    return purchase.along_with(replace(use, title=words, rules=()))


def _at_twice_the_dop(case: Case, purchase: Change) -> Change:
    return next((_using(purchase, use, "at twice the DOP") for use in _twice_the_dop(case)), purchase)


def _rate(bytes_per_s: float) -> str:
    return f"{bytes_per_s / 1e6:.10g}MB/s"


def _processors(case: Case) -> Iterator[Change]:
    hardware = case.scenario.hardware
    if case.is_limited_by("cpu"):
        cores = 2 * hardware.cpu.cores
        title = f"Go from {hardware.cpu.cores} to {cores} cores" + (" a node" if hardware.nodes > 1 else "")
        purchase = _bought("cores", title, {"hardware.cpu.cores": str(cores)}, "cpu-headroom")
        # With several sessions, the cores may be filled as it is.
        if case.servers_wanted() > 2 * cores or any(job.executions > 1 for job in case.result.jobs):
            yield purchase
        yield _at_twice_the_dop(case, purchase)
    if hardware.architecture == "mpp" or (hardware.nodes > 1 and case.is_limited_by("cpu", "adapter")):
        title = f"Go from {hardware.nodes} to {2 * hardware.nodes} nodes"
        rule = "mpp-local-files" if hardware.architecture == "mpp" else "cpu-headroom"
        yield _at_twice_the_dop(case, _bought("nodes", title, {"hardware.nodes": str(2 * hardware.nodes)}, rule))


def more_disks(case: Case, group: str) -> Change:
    """Twice as many, of which each tablespace has the same share as now."""
    storage = case.scenario.hardware.storage[group]
    key = f"hardware.storage.{group}"
    settings = {f"{key}.disks": str(2 * storage.disks), **_recabled(case, group)}
    for name, space in case.scenario.database.tablespaces.items():
        if space.disks and case.site.layout.group(name) == group:
            disks = [*space.disks, *(disk + storage.disks for disk in space.disks)]
            settings[f"database.tablespaces.{name}.disks"] = typed_disks(disks)
    if storage.controller and storage.controllers == storage.disks:  # as with NVMe, each has its own
        settings[f"{key}.controllers"] = str(2 * storage.disks)
    title = f"Go from {storage.disks} to {2 * storage.disks} disks in {group}"
    return _bought(f"disks of {group}", title, settings, "storage-must-keep-up")


def _recabled(case: Case, group: str) -> dict[str, str]:
    """A list of which disk is on which controller would not suit new ones."""
    is_listed = isinstance(case.scenario.hardware.storage[group].attach, tuple)
    return {f"hardware.storage.{group}.attach": "round_robin"} if is_listed else {}


def _storage(case: Case) -> Iterator[Change]:
    for group, storage in case.scenario.hardware.storage.items():
        key = f"hardware.storage.{group}"
        if case.is_limited_by("disk", group=group) or case.lacks_space:
            purchase = more_disks(case, group)
            yield purchase
            if storage.disk.is_spinning or not case.has_finding(
                "storage_full"
            ):  # an arm is kept busy by a server of its own
                yield _at_twice_the_dop(case, purchase)
        if storage.controller and case.is_limited_by("controller", group=group):
            if storage.controllers < storage.disks:
                count = min(storage.disks, 2 * storage.controllers)
                title = f"Go from {storage.controllers} to {count} controllers for {group}"
                settings = {f"{key}.controllers": str(count), **_recabled(case, group)}
            else:
                title = f"Give {group} controllers twice as fast"
                settings = {f"{key}.controller.bandwidth": _rate(2 * storage.controller.bandwidth_bytes_per_s)}
            yield _bought(f"controllers of {group}", title, settings, "spread-controllers")


def _memory(case: Case) -> Iterator[Change]:
    size_bytes = case.scenario.hardware.memory_bytes
    title = f"Go from {typed_size(size_bytes)} to {typed_size(2 * size_bytes)} of memory"
    purchase = _bought("memory", title, {"hardware.memory": typed_size(2 * size_bytes)}, "sort-area-paging")
    if "sga_target" in case.settings.defaults:
        purchase = replace(purchase, caveat="The scenario gives no SGA, so it is taken to grow with the memory.")
    if case.is_paging:
        yield purchase
        return
    for larger, words in (memory.larger_cache, "for a larger cache"), (_larger_areas, "for larger work areas"):
        for use in larger(case, case.spare_bytes + case.usable_bytes):
            if use not in larger(case, case.spare_bytes):
                yield _using(purchase, use, words)


def _links(case: Case) -> Iterator[Change]:
    hardware = case.scenario.hardware
    if case.is_limited_by("interconnect"):
        settings = {"hardware.interconnect.bandwidth": _rate(4 * hardware.interconnect.bandwidth_bytes_per_s)}
        yield _bought("interconnect", "Get an interconnect four times as fast", settings, "force-local")
    if hardware.adapter and case.is_limited_by("adapter"):
        settings = {"hardware.adapter.bandwidth": _rate(2 * hardware.adapter.bandwidth_bytes_per_s)}
        settings |= {"hardware.adapter.iops": f"{2 * hardware.adapter.iops:.0f}"} if hardware.adapter.iops else {}
        title = "Double the storage adapters" + (" of each node" if hardware.nodes > 1 else "")
        yield _bought("adapters", title, settings, "storage-must-keep-up")
