"""Ways to double one part of a machine."""

from collections.abc import Iterator
from typing import Any

from pqsim.oracle.site import Site
from pqsim.spec.scenario import Scenario

Changes = dict[str, Any]
"""Dotted keys and their new values."""


def doublings(scenario: Scenario) -> Iterator[tuple[str, Changes]]:
    """Each by name. New cores and memory come with the settings that put them to use, as well as without."""
    hardware, site = scenario.hardware, Site(scenario)
    cores = {"hardware.cpu.cores": 2 * hardware.cpu.cores}
    yield "twice the cores", cores
    if dops := _doubled_dops(site):
        yield "twice the DOP", dops
        yield "twice the cores and DOP", cores | dops
    yield "twice the memory and work areas", {"hardware.memory": 2 * hardware.memory_bytes} | _doubled_areas(site)
    for name, group in hardware.storage.items():
        key = f"hardware.storage.{name}"
        if isinstance(group.attach, tuple):
            continue  # where new devices would be attached is anybody's guess
        disks = {f"{key}.disks": 2 * group.disks} | _widened(site, name, group.disks)
        yield f"twice the {name} disks", disks
        if group.controller:
            controllers = {f"{key}.controllers": 2 * group.controllers}
            yield f"twice the {name} controllers", controllers
            yield f"twice the {name} disks and controllers", disks | controllers
    if hardware.adapter:
        rate = f"{2 * hardware.adapter.bandwidth_bytes_per_s:.9g} B/s"
        yield "adapters twice as fast", {"hardware.adapter.bandwidth": rate}
    if hardware.nodes > 1:
        rate = f"{2 * hardware.interconnect.bandwidth_bytes_per_s:.9g} B/s"
        yield "an interconnect twice as fast", {"hardware.interconnect.bandwidth": rate}
        yield "twice the nodes" + " and DOP" * bool(dops), {"hardware.nodes": 2 * hardware.nodes} | dops


def _doubled_dops(site: Site) -> Changes:
    cursors = [c for each in site.cursors.values() for c in each.values() if c.request.dop > 1]
    changes: Changes = {f"statements.{c.name}.dop": 2 * c.request.dop for c in cursors}
    changes |= {f"statements.{c.name}.instances": None for c in cursors if site.scenario.statements[c.name].instances}
    return changes and changes | {"database.parameters.parallel_max_servers": 2 * site.settings.max_servers}


def _doubled_areas(site: Site) -> Changes:
    settings = site.settings
    if settings.auto_work_areas:
        return {"database.parameters.pga_aggregate_target": 2 * settings.pga_target_bytes}
    return {"database.parameters.sort_area_size": 2 * settings.sort_area_bytes}


def _widened(site: Site, group: str, disks: int) -> Changes:
    """Each tablespace gets the same share of the new disks as of the old, and twice any quota."""
    changes: Changes = {}
    for name, space in site.scenario.database.tablespaces.items():
        if site.layout.group(name) == group:
            if space.disks:
                changes[f"database.tablespaces.{name}.disks"] = [*space.disks, *(disks + n for n in space.disks)]
            if space.size_bytes:
                changes[f"database.tablespaces.{name}.size"] = 2 * space.size_bytes
    return changes
