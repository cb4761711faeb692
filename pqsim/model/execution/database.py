"""What all sessions share during one run. None of its parts knows of it."""

from dataclasses import dataclass, field
from random import Random
from typing import Final

from pqsim.model.execution.addresses import Datafiles
from pqsim.model.execution.buffer_cache import BufferCache, starting_cache
from pqsim.model.execution.pool import Pool
from pqsim.model.execution.writer import Writer
from pqsim.model.hardware.device import Device
from pqsim.model.hardware.environment import Environment
from pqsim.model.hardware.machine import Machine
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Segment

# What simulating a process's start and a disk's request cost, in bursts of CPU. Both are measured.
_STEPS_PER_START: Final = 8
_STEPS_PER_REQUEST: Final = 1 / 3


@dataclass(eq=False)
class Instance:
    """One node's share of the database."""

    latches: Device
    writer: Writer
    swap: Segment
    wanted_areas: dict[object, list[float]] = field(default_factory=dict)  # by execution, in bytes
    pga_bytes: float = 0
    message_buffer_bytes: float = 0


class Database:
    """The machine and the instances on it."""

    def __init__(self, site: Site, seed: str, cache: BufferCache | None = None) -> None:
        settings = site.settings
        self.site = site
        self.scenario = scenario = site.scenario
        self._seed = seed
        self.env = Environment()
        self.clock_hz = scenario.hardware.cpu.cycles_per_s
        self.burst_random = self.rng("bursts").random
        self.machine = Machine(self.env, site, self.rng)
        self.files = Datafiles(site, self.machine, self.rng("places").random)
        self.space = site.dictionary.space.copy()
        self.space_lock = Device("ST lock", "lock", "the ST lock")
        self.writer_batch = scenario.costs.writer_batch if settings.async_io else 1
        self.instances = [
            Instance(
                Device(f"node{node}.latches", "latch", "cache latches"),
                Writer(self.env, settings, self.writer_batch),
                site.layout.swap(node),
            )
            for node in range(scenario.hardware.nodes)
        ]
        self.devices = [*self.machine.devices, self.space_lock, *(each.latches for each in self.instances)]
        for node in self.machine.nodes:
            node.memory.take(settings.sga_bytes)
        self.pool = Pool(self.env, site, [node.memory for node in self.machine.nodes], self.rng("statement queue"))
        self.cache = cache or starting_cache(site)
        self.temp_bytes = self.peak_temp_bytes = 0.0
        self.starts = 0.0  # of processes and executions

    def rng(self, name: str) -> Random:
        """A stream of its own for each source of chance, so that adding one leaves the others' draws alone."""
        return Random(f"{self._seed} {name}")

    @property
    def steps(self) -> float:
        """What its work so far costs to simulate request by request. A step is a burst of CPU."""
        bursts = sum(node.cpu.requests for node in self.machine.nodes)
        requests = sum(disk.requests for disk in self.machine.disks)
        return bursts + _STEPS_PER_START * self.starts + _STEPS_PER_REQUEST * requests
