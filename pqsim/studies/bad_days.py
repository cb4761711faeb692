"""The single failures that a machine can have, each as a scenario."""

from collections.abc import Hashable, Iterator
from typing import Any

from pqsim.oracle.site import Site
from pqsim.oracle.storage.outage import nodes_for
from pqsim.spec.loading import override
from pqsim.spec.scenario import Scenario


def bad_days(scenario: Scenario) -> dict[str, Scenario]:
    """Each distinct single failure, by a name such as "array.disk0 failed", on top of any that the scenario has.

    Of parts that are alike in what they hold and do, only the first is failed. Disks that hold nothing are left alone,
    and so are the one node of an SMP and a controller that the scenario says nothing of.
    """
    site = Site(scenario)
    days = {}
    for name, key, part in (*_disks(site), *_controllers(site), *_nodes(site)):
        if part not in (already := getattr(scenario.failures, key) or ()):
            days[name] = override(scenario, {"variants": None, f"failures.{key}": [*already, part]})
    return days


Failure = tuple[str, str, Any]
"""Its name, its key under `failures`, and the part."""


def _disks(site: Site) -> Iterator[Failure]:
    for name in _one_of_each({drive.name: role for drive, role in zip(site.layout.drives, _roles(site), strict=True)}):
        if not site.scenario.prices.volumes:  # a cloud keeps its own copies of a volume
            yield f"{name} failed", "failed_disks", name
        yield f"{name} slow", "slow_disks", name


def _controllers(site: Site) -> Iterator[Failure]:
    behind: dict[str, list[int]] = {}
    for number, drive in enumerate(site.layout.drives):
        if site.scenario.hardware.storage[drive.group].given("controller", "controllers"):
            behind.setdefault(site.outage.controllers[number], []).append(number)
    roles = _roles(site)
    for name in _one_of_each({name: _signature(site, drives, roles) for name, drives in behind.items()}):
        yield f"{name} lost", "lost_controllers", name


def _nodes(site: Site) -> Iterator[Failure]:
    scenario = site.scenario
    if scenario.hardware.architecture == "smp":
        return
    roles = _roles(site)
    signatures = {}
    for node in range(scenario.hardware.nodes):
        own = [number for number, drive in enumerate(site.layout.drives) if drive.node == node]
        jobs = tuple(node in nodes_for(scenario, job) for job in site.jobs.values())
        is_lost = node in (scenario.failures.lost_nodes or ())
        signatures[str(node)] = () if is_lost else (jobs, _signature(site, own, roles))
    for name in _one_of_each(signatures):
        yield f"node{name} lost", "lost_nodes", int(name)


def _roles(site: Site) -> list[tuple[Hashable, ...]]:
    """For each drive: its tablespaces, and the segments that it has part of as first or further copy.

    Where something has failed already, a drive that now holds the last copy differs from one that does not.
    """
    held: list[dict[Hashable, None]] = [{} for _ in site.layout.drives]
    for name, files in site.layout.files.items():
        for drive in (drive for file in files for drive in file.footprint()):
            held[drive][name] = None
    for name, members in _protection_sets(site):
        if members & site.outage.down:
            for drive in members:
                held[drive][name, "exposed"] = None
    for drive in site.outage.slow:
        held[drive]["slow", None] = None
    for stored in site.dictionary.objects:
        for column in (column for piece in stored.segment.pieces for column in piece.file.columns):
            for place, drive in enumerate(column):
                held[drive][stored.name, place > 0] = None
    return [() if drive in site.outage.down else tuple(sorted(each, key=str)) for drive, each in enumerate(held)]


def _protection_sets(site: Site) -> Iterator[tuple[str, set[int]]]:
    """Each mirror or parity set of drives, with its tablespace."""
    for name, files in site.layout.files.items():
        for file in files:
            if file.parity:
                yield name, set(file.footprint())
            else:
                yield from ((name, set(column)) for column in file.columns)


def _signature(site: Site, drives: list[int], roles: list[tuple[Hashable, ...]]) -> tuple[Hashable, ...]:
    """What some drives hold, and how much of each mirror or parity set is among them."""
    among = set(drives)
    sets = {(name, len(members & among)) for name, members in _protection_sets(site)}
    held = sorted((roles[drive] for drive in drives if roles[drive]), key=str)
    return (*held, frozenset(sets)) if held else ()


def _one_of_each(signatures: dict[str, Any]) -> list[str]:
    """The first name with each signature. An empty signature is a part that holds nothing."""
    firsts: dict[Hashable, str] = {}
    for name, signature in signatures.items():
        if signature:
            firsts.setdefault(signature, name)
    return list(firsts.values())
