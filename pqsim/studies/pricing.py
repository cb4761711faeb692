"""What a scenario's machine costs: its parts, licences, support and rent, over the term."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pqsim.spec.catalogue import Part
from pqsim.spec.errors import invalid
from pqsim.spec.scenario import Scenario


@dataclass(frozen=True)
class Item:
    """Some like pieces of hardware."""

    name: str
    kind: str
    """Its key under `prices`."""
    count: float
    what: object = None
    """What each is, if they come in kinds."""


@dataclass(frozen=True)
class Charge:
    """A line of the bill."""

    name: str
    count: float
    purchase: float
    """For all of them, once."""
    recurring: float
    """Support and rent for all of them, over the term."""

    @property
    def total(self) -> float:
        return self.purchase + self.recurring


def cost(scenario: Scenario) -> float | None:
    """The whole bill; None if nothing has a price."""
    charges = bill(scenario)
    # Rounded, so that two bills that add up to the same by different routes are equal.
    return round(sum(charge.total for charge in charges), 6) if charges else None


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
    prices, hardware, charges = scenario.prices, scenario.hardware, []
    for item in items(scenario):
        price, rent = _unit_prices(scenario, item)
        if price is not None or rent is not None:
            purchase = item.count * (price or 0)
            yearly = purchase * prices.support + 12 * item.count * (rent or 0)
            charges.append(Charge(item.name, item.count, purchase, _over_term(scenario, yearly)))
    for name, licence in prices.licences.items():
        count = math.ceil(round(hardware.nodes * hardware.cpu.cores * licence.core_factor, 6))
        purchase = count * licence.price
        charges.append(Charge(f"{name} licences", count, purchase, _over_term(scenario, purchase * licence.support)))
    return charges


def is_priced(scenario: Scenario, item: Item) -> bool:
    return _unit_prices(scenario, item) != (None, None) or (item.kind == "core" and bool(scenario.prices.licences))


def items(scenario: Scenario) -> Iterator[Item]:
    """Everything that could have a price. Storage that holds nothing is not bought, nor controllers never mentioned."""
    hardware, used = scenario.hardware, scenario.used_storage
    nodes, cpu = hardware.nodes, hardware.cpu
    yield Item("nodes", "node", nodes)
    yield Item("cores", "core", nodes * cpu.cores, (cpu.clock_hz, cpu.threads_per_core))
    yield Item("GiB of memory", "memory_gib", nodes * hardware.memory_bytes / 2**30)
    if hardware.adapter:
        yield Item("adapters", "adapter", nodes, hardware.adapter)
    if nodes > 1:
        yield Item("interconnect links", "interconnect", nodes, hardware.interconnect)
    for name, group in hardware.storage.items():
        if name not in used:
            continue
        copies = nodes if hardware.is_local(name) else 1
        yield Item(f"{name} disks", "disk", copies * group.disks, group.disk)
        if group.given("controller", "controllers"):
            yield Item(f"{name} controllers", "controller", copies * group.controllers, group.controller)


def _unit_prices(scenario: Scenario, item: Item) -> tuple[float | None, float | None]:
    """To buy one, and to rent it for a month. A part with either of its own takes neither from `prices`."""
    if isinstance(part := item.what, Part) and part.given("price", "monthly_price"):
        return part.price, part.monthly_price
    return getattr(scenario.prices, item.kind), getattr(scenario.prices.monthly, item.kind)


def _over_term(scenario: Scenario, yearly: float) -> float:
    if yearly and scenario.prices.years is None:
        raise invalid(scenario, "prices.years", "support and rent need a term to be added up over, such as years: 3")
    return yearly * (scenario.prices.years or 0)
