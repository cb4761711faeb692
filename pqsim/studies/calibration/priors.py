"""Which quantities a scenario has, and what is believed of each before any run is seen."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from pqsim.spec import plan
from pqsim.spec.base import Spec
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.quantities import Quantity


def quantities(scenario: Scenario, names: Iterable[str], measures: Collection[str], profiled: bool) -> list[Quantity]:
    """Those worth fitting, given the statements that ran and the measures that the runs have."""
    found = [*_hardware(scenario, measures), *_costs(scenario, measures)]
    for name in names:
        key, statement = f"statements.{name}", scenario.statements[name]
        found.append(cpu_factor(scenario, name))
        if not profiled:
            found.append(Quantity(f"{key}.serial_time", statement.serial_time_s, 0.1, tail=2))
            found.append(Quantity(f"{key}.serial_share", statement.serial_share, 0.006, tail=2, most=1))
            found += _skews(statement.plan, f"{key}.plan")
    found = [each.as_measured() if is_measured(each.key, scenario) else each for each in found]
    return [each for each in found if each.tail or each.prior]


def is_measured(key: str, scenario: Scenario) -> bool:
    return scenario.calibration is not None and key in scenario.calibration.measured


def cpu_factor(scenario: Scenario, name: str) -> Quantity:
    """Counts of cycles are easily out by a factor of several."""
    return Quantity(f"statements.{name}.cpu_factor", scenario.statements[name].cpu_factor, 1.5)


def _hardware(scenario: Scenario, measures: Collection[str]) -> Iterator[Quantity]:
    hardware, cpu = scenario.hardware, scenario.hardware.cpu

    def trusting(part: Spec, quantity: Quantity) -> Quantity:
        """A figure that the user gave is trusted more than a default."""
        return replace(quantity, width=quantity.width / 2) if part.given(quantity.key.rpartition(".")[2]) else quantity

    if cpu.threads_per_core > 1:
        yield trusting(cpu, Quantity("hardware.cpu.thread_yield", cpu.thread_yield, -0.5, most=1))
    yield trusting(cpu, Quantity("hardware.cpu.memory_bus_load", cpu.memory_bus_load, 0.5))
    # Makers' tables give one busy core a clock that is 10% to 30% above that of all.
    yield trusting(cpu, Quantity("hardware.cpu.turbo", cpu.turbo, 0.15, tail=0.1, most=1))
    if "cpu_s" in measures:  # without it, this cannot be told from a slower CPU
        yield Quantity("hardware.cpu.other_load", cpu.other_load, 0.035, tail=1, most=0.9)
    for name, group in hardware.storage.items():
        key, disk = f"hardware.storage.{name}", group.disk
        yield Quantity(f"{key}.disk.transfer_rate", disk.transfer_rate_bytes_per_s, -0.3)
        if disk.rpm:
            yield trusting(disk, Quantity(f"{key}.disk.overhead", disk.overhead_s, 0.0006, tail=1))
        else:
            yield trusting(disk, Quantity(f"{key}.disk.latency", disk.latency_s, 1))
        if group.controller:
            yield Quantity(f"{key}.controller.bandwidth", group.controller.bandwidth_bytes_per_s, -0.2)
    if hardware.adapter:
        yield Quantity("hardware.adapter.bandwidth", hardware.adapter.bandwidth_bytes_per_s, -0.2)
    if hardware.architecture != "smp":
        yield Quantity("hardware.interconnect.bandwidth", hardware.interconnect.bandwidth_bytes_per_s, -0.3)


def _costs(scenario: Scenario, measures: Collection[str]) -> Iterator[Quantity]:
    costs = scenario.costs
    yield Quantity("costs.send_row", costs.send_row_cycles, 1)
    if scenario.hardware.architecture != "smp":
        yield Quantity("costs.remote_message", costs.remote_message_cycles, 1)
    if "temp_written_bytes" in measures:
        yield Quantity("costs.row_overhead", costs.row_overhead_bytes, 5, tail=1)
        steps = (step for statement in scenario.statements.values() for step in plan.operations(statement.plan))
        if any(isinstance(step, plan.HashJoin) for step in steps):
            # A few pointers for each row.
            yield Quantity("costs.hash_entry", costs.hash_entry_bytes, 28, tail=1)


def _skews(steps: tuple[plan.Step, ...], key: str) -> Iterator[Quantity]:
    """Of the steps that deal rows out by their keys. Times alone cannot say which is skewed, so one stands for all."""
    for number, step in enumerate(steps):
        operation = step.operation
        by_key = getattr(operation, "distribution", "hash") in ("hash", "range")
        if by_key and isinstance(operation, plan.Join | plan.RangeSort | plan.Redistribute):
            name = f"{key}.{number}.{step.name}.skew.hot_key_share"
            yield Quantity(name, operation.skew.hot_key_share, 0.024, tail=1, most=1)
            return
