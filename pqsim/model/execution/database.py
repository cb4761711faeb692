"""What all sessions share during one run."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from random import Random

import simpy

from pqsim.model.execution.background import BackgroundLoad
from pqsim.model.execution.buffer_cache import BufferCache, Writer
from pqsim.model.execution.gauge import Gauge
from pqsim.model.execution.places import Pieces
from pqsim.model.execution.pool import Pool
from pqsim.model.execution.tally import Tally
from pqsim.model.hardware.degraded import Rebuild
from pqsim.model.hardware.device import Device
from pqsim.model.hardware.machine import Machine
from pqsim.model.hardware.stream import Stream
from pqsim.model.sample_size import Sample
from pqsim.model.sampling import JobClock, Sampler
from pqsim.oracle.program import Io
from pqsim.oracle.settings import Settings
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Segment


@dataclass(eq=False)
class Instance:
    """One node's share of the database."""

    settings: Settings
    latches: Device
    writer: Writer
    swap: Segment
    wanted_areas: dict[object, list[float]] = field(default_factory=dict)  # by execution, in bytes
    pga_bytes: float = 0
    message_buffer_bytes: float = 0
    logs: dict[Segment, Stream] = field(default_factory=dict)


class Database:
    """The machine, the instances on it, and the clocks."""

    def __init__(self, site: Site, seed: str, sample: Sample) -> None:
        self.site, self.scenario, self._seed = site, site.scenario, seed
        settings, hardware = site.settings, site.scenario.hardware
        self.env = simpy.Environment()
        self.sampler = Sampler(self.env, sample)
        self.clock, self.clock_hz = self.sampler.clock, hardware.cpu.clock_hz
        self.burst_random, self.place_random = self.rng("bursts").random, self.rng("places").random
        self.machine = Machine(self.env, site, self.clock, self.rng)
        self.space = site.dictionary.space.copy()
        self.space_lock = Device("ST lock", "lock", "the ST lock")
        self.writer_batch = site.scenario.costs.writer_batch if settings.async_io else 1
        self.instances = [
            Instance(settings, Device(f"node{n}.latches", "latch", "cache latches"), Writer(self), site.layout.swap(n))
            for n in range(hardware.nodes)
        ]
        for node in self.machine.nodes:
            node.memory.take(settings.sga_bytes)
        self.pool = Pool(self)
        self.cache = BufferCache(settings.cache_bytes * max(1, site.outage.nodes_up))
        self._warm_cache()
        self.background: list[BackgroundLoad | Rebuild] = [*self.machine.rebuilds.values()]
        self.pieces = cache(Pieces)
        self.tally, self.gauge = Tally(), Gauge(self)
        # Multiples of the golden ratio: however many are taken, they lie evenly between 0 and 1.
        self.spread = (turn % 1 for turn in count(self.place_random(), (math.sqrt(5) - 1) / 2))
        self.starts = self.true_starts = 0.0

    def workload_rng(self, name: str) -> Random:
        """A stream of its own for each source of chance, so that adding one leaves the others' draws alone."""
        return Random(f"{self._seed} {name}")

    def rng(self, name: str) -> Random:
        """The same for the machine's luck, which the first sample has to itself, or a fluke might pass for agreement.

        Later samples share theirs. Some luck lasts a whole run, and no size of sample would close the gap it leaves.
        """
        return self.workload_rng(f"{name} again" if self.sampler.sample.is_grown else name)

    def count_start(self, clock: JobClock) -> None:
        """Of a process or an execution, which costs the simulation as much as several requests."""
        self.starts += 1
        self.true_starts += clock.stands_for

    def catch_up(self) -> None:
        """Issues the background requests that have fallen due."""
        for load in self.background:
            load.catch_up()

    def transfer(self, stream: Stream, write: bool, size_bytes: float, requests: int, share: float) -> float:
        """Issues requests now, and returns when they end."""
        if self.background:
            self.catch_up()
        return stream.transfer(self.env.now, write, size_bytes, requests, share, share * self.clock.pace)

    def _warm_cache(self) -> None:
        """Not one whose size is only a guess: that would make disks look idle on no evidence."""
        if not self.site.settings.cache_is_sized:
            return
        programs = [cursor.alone for cursor in self.site.all_cursors]
        stages = [stage for program in programs for phase in program.phases for stage in phase.stages]
        errands = [demand.request for stage in stages for demand in stage.demands]
        self.cache.warm(list({e.cached: 0 for e in errands if isinstance(e, Io) and e.cached and e.order == "random"}))
