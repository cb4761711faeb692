"""Processors, and how CPU time that was measured on one moves to another."""

from pydantic import Field

from pqsim.spec import limits
from pqsim.spec.base import Spec
from pqsim.spec.units import Count, Hertz, Number, Seconds, Share


class Cpu(Spec):
    """The processors of one node."""

    cores: Count = Field(default=4, gt=0, le=limits.CORES)
    """Physical cores."""
    threads_per_core: Count = Field(default=1, gt=0, le=limits.THREADS_PER_CORE)
    """Hardware threads."""
    clock_hz: Hertz = 2.5e9
    """Turns the cycles of `costs` into time."""
    thread_yield: Share = 0.25
    """Extra work that a core does with all its threads busy. A guess."""
    memory_bus_load: Number = 0.5
    """Demand on the memory bus with every core at full speed, as a multiple of what it can carry. A guess."""
    turbo: Share = 0
    """How much quicker one busy core works than each of all, as turbo clocks fall and caches are shared."""
    other_load: Share = Field(default=0, lt=1)
    """The share that statements never get, and that their CPU time omits: kernel, interrupts, other programs."""
    time_slice_s: Seconds = Field(default=0.01, gt=0)
    """How long a process runs before it gives way to a waiting one. A guess."""

    @property
    def cycles_per_s(self) -> float:
        """The cycles of `costs` that one core does in a second."""
        return self.clock_hz


class Timed(Spec):
    """Work whose CPU time may have been measured on another processor."""

    cpu_clock_hz: Hertz | None = None
    """The clock at which its steps' `cpu_time` was measured; by default the machine's, or in a study the first's."""

    def cycles_per_measured_s(self, cpu: Cpu) -> float:
        """The cycles on this processor that a second of the measured time stands for."""
        return self.cpu_clock_hz or cpu.cycles_per_s
