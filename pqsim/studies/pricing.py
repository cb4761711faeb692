"""What a scenario's machine costs: its parts, licences, support and rent, over the term."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pqsim.model.result import storage_devices
from pqsim.oracle.site import Site
from pqsim.spec.catalogue import Part
from pqsim.spec.errors import DoesNotFit, invalid
from pqsim.spec.hardware import Disk
from pqsim.spec.prices import Licence, Volumes
from pqsim.spec.scenario import Scenario

_HOURS_A_MONTH = 730
_MOST_STANDARD_SOCKETS = 2
_VCPUS_A_SOCKET = 4  # under Standard Edition, in a cloud


@dataclass(frozen=True)
class Item:
    """Some like pieces of hardware."""

    name: str
    kind: str
    """Its key under `prices`."""
    count: float
    what: object = None
    """What each is, if they come in kinds."""
    storage_group: str = ""
    """Of disks and controllers."""


@dataclass(frozen=True)
class Charge:
    """A line of the bill, for all of its count and over the whole term."""

    name: str
    count: float
    hardware: float = 0
    rent: float = 0
    licences: float = 0
    support: float = 0

    @property
    def total(self) -> float:
        return self.hardware + self.rent + self.licences + self.support


COST_PARTS = ("hardware", "rent", "licences", "support")


def cost(scenario: Scenario) -> float | None:
    """The whole bill; None if nothing has a price."""
    charges = bill(scenario)
    # Rounded, so that two bills that add up to the same by different routes are equal.
    return round(sum(charge.total for charge in charges), 6) if charges else None


def cost_parts(scenario: Scenario) -> dict[str, float]:
    """The bill, split into `COST_PARTS`."""
    charges = bill(scenario)
    return {part: round(sum(getattr(charge, part) for charge in charges), 6) for part in COST_PARTS}


def extra_cost(before: Scenario, after: Scenario) -> float | None:
    """What a change adds to the bill; None unless all that is bought has a price."""
    had = {item.name: item for item in items(before)}
    bought = [item for item in items(after) if item != had.get(item.name)]
    # A faster part would not be had at the old one's price.
    if all(is_priced(after, item) and item.what == had.get(item.name, item).what for item in bought):
        return (cost(after) or 0) - (cost(before) or 0)
    return None


def bill(scenario: Scenario) -> list[Charge]:
    """A charge for each item that has a price, and for each licence."""
    prices = scenario.prices
    charges = []
    for item in items(scenario):
        price, monthly = _unit_prices(scenario, item)
        if price is not None or monthly is not None:
            purchase = item.count * (price or 0)
            rent = _over_term(scenario, 12 * item.count * (monthly or 0))
            support = _over_term(scenario, purchase * prices.support)
            charges.append(Charge(item.name, item.count, hardware=purchase, rent=rent, support=support))
    for name, licence in prices.licences.items():
        needed = licences_needed(scenario, licence)
        purchase = max(0, needed - licence.owned) * licence.price
        # Support goes on for owned licences that lie idle: Oracle reprices the rest if some are given up.
        support = _over_term(scenario, max(needed, licence.owned) * licence.price * licence.support)
        charges.append(Charge(f"{name} licences", needed, licences=purchase, support=support))
    return charges


def licences_needed(scenario: Scenario, licence: Licence | None = None) -> int:
    """By the rule of the place where the machine is. The rules are from summaries of Oracle's policy, which decides."""
    cpu = scenario.hardware.cpu
    nodes = scenario.hardware.nodes
    cloud = scenario.prices.cloud
    if scenario.database.edition == "standard":
        return nodes * _sockets(scenario)
    if cloud is None:
        factor = (licence and licence.core_factor) or cpu.core_factor
        return math.ceil(round(nodes * cpu.cores * factor, 6))
    if cloud == "oci":
        return math.ceil(nodes * cpu.cores / 2)  # an OCPU is a core
    vcpus_a_licence = 2 if cpu.threads_per_core > 1 else 1
    return nodes * math.ceil(cpu.cores * cpu.threads_per_core / vcpus_a_licence)


def is_licensable(scenario: Scenario) -> bool:
    """Standard Edition may have two sockets, which in a cloud is eight vCPUs."""
    return scenario.database.edition != "standard" or _sockets(scenario) <= _MOST_STANDARD_SOCKETS


def _sockets(scenario: Scenario) -> int:
    cpu = scenario.hardware.cpu
    if scenario.prices.cloud:
        return math.ceil(cpu.cores * cpu.threads_per_core / _VCPUS_A_SOCKET)
    return math.ceil(cpu.cores / cpu.cores_per_socket) if cpu.cores_per_socket else _MOST_STANDARD_SOCKETS


def needs_a_term(scenario: Scenario) -> bool:
    """Whether anything is paid over time."""
    prices = scenario.prices
    is_rented = any(_unit_prices(scenario, item)[1] for item in items(scenario))
    return is_rented or bool(prices.support) or any(licence.support for licence in prices.licences.values())


def is_priced(scenario: Scenario, item: Item) -> bool:
    return _has_own_price(scenario, item) or (item.kind == "core" and bool(scenario.prices.licences))


def has_machine_price(scenario: Scenario) -> bool:
    """Whether the bill has more than licences and volumes."""
    parts = [item for item in items(scenario) if not (item.kind == "disk" and scenario.prices.volumes)]
    return any(_has_own_price(scenario, item) for item in parts)


def lacks_volume_price(scenario: Scenario) -> bool:
    disks = [item for item in items(scenario) if item.kind == "disk"]
    return bool(scenario.prices.volumes) and not all(_has_own_price(scenario, item) for item in disks)


def items(scenario: Scenario) -> Iterator[Item]:
    """Everything that could have a price. Storage that holds nothing is not bought, nor controllers never mentioned."""
    hardware = scenario.hardware
    nodes = hardware.nodes
    cpu = hardware.cpu
    yield Item("machine", "machine", 1)
    yield Item("nodes", "node", nodes)
    yield Item("cores", "core", nodes * cpu.cores, (cpu.cycles_per_s, cpu.threads_per_core))
    yield Item("GiB of memory", "memory_gib", nodes * hardware.memory_bytes / 2**30)
    if hardware.adapter:
        yield Item("adapters", "adapter", nodes, hardware.adapter)
    if nodes > 1:
        yield Item("interconnect links", "interconnect", nodes, hardware.interconnect)
    for name, group in hardware.storage.items():
        if name not in scenario.used_storage:
            continue
        copies = nodes if hardware.is_local(name) else 1
        yield Item(storage_devices(name, "disk"), "disk", copies * group.disks, group.disk, name)
        if group.given("controller", "controllers"):
            count = copies * group.controllers
            yield Item(storage_devices(name, "controller"), "controller", count, group.controller, name)


def _has_own_price(scenario: Scenario, item: Item) -> bool:
    return _unit_prices(scenario, item) != (None, None)


def _unit_prices(scenario: Scenario, item: Item) -> tuple[float | None, float | None]:
    """To buy one, and to rent it for a month. A part with either of its own takes neither from `prices`."""
    prices = scenario.prices
    if isinstance(part := item.what, Part) and part.given("price", "monthly_price"):
        return part.price, part.monthly_price
    monthly = getattr(prices.monthly, item.kind)
    if item.kind == "node" and prices.hourly is not None:
        monthly = (monthly or 0) + prices.hourly * _HOURS_A_MONTH
    if isinstance(item.what, Disk) and prices.volumes and prices.volumes.gib is not None:
        monthly = (monthly or 0) + _volume_rent(scenario, prices.volumes, item)
    return getattr(prices, item.kind), monthly


def _volume_rent(scenario: Scenario, tariff: Volumes, item: Item) -> float:
    """For a month of one volume, which holds its share of its group's data."""
    disk = item.what
    assert isinstance(disk, Disk)
    held_bytes = _stored_bytes(scenario, item.storage_group)
    size_bytes = max(tariff.least_size_bytes, held_bytes * (1 + tariff.spare) / item.count)
    extra_iops = max(0, (disk.iops or 0) - tariff.included_iops)
    extra_bytes_per_s = max(0, disk.transfer_rate_bytes_per_s - (tariff.included_rate_bytes_per_s or 0))
    for_space = math.ceil(size_bytes / 2**30) * (tariff.gib or 0)
    return for_space + extra_iops * tariff.iops + extra_bytes_per_s / 2**20 * tariff.throughput


def _stored_bytes(scenario: Scenario, group: str) -> float:
    """Of tables and indexes on a group's disks, with their copies. All of its room, if they do not fit."""
    try:
        site = Site(scenario)
    except DoesNotFit:
        storage = scenario.hardware.storage[group]
        return storage.disks * storage.disk.capacity_bytes
    taken = zip(site.layout.drives, site.dictionary.space.drive_bytes, strict=True)
    return sum(size_bytes for drive, size_bytes in taken if drive.group == group)


def _over_term(scenario: Scenario, yearly: float) -> float:
    if yearly and scenario.prices.years is None:
        raise invalid(scenario, "prices.years", "support and rent need a term to be added up over, such as years: 3")
    return yearly * (scenario.prices.years or 0)
