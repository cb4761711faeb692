"""Processors, and the one on which a statement's CPU time was measured."""

import re
from typing import Any

from pydantic import Field

from pqsim.spec import limits
from pqsim.spec.base import Guessed, Spec
from pqsim.spec.catalogue import Listed
from pqsim.spec.units import Count, Hertz, Number, Seconds, Share

RATING_PER_HZ = 2.25e-9
"""The median over the catalogue. It puts processors with a rating, and those with only a clock, on one scale."""
_MOST_RATING = 100  # five times the best core so far; more is a whole system's score
# What /proc/cpuinfo and Windows add to a processor's name.
_DECORATION = re.compile(r"\((r|tm)\)|\b(intel|amd|ibm|cpu|processor|\d+-core)\b|@.*")


class Cpu(Listed):
    """The processors of one node."""

    if_unlisted = " (or give its `rating`: a system's SPECrate2017_int_base over its cores)"

    cores: Guessed[Count] = Field(default=4, gt=0, le=limits.CORES)
    """Physical cores; with a `part`, by default one socket's."""
    threads_per_core: Count = Field(default=1, gt=0, le=limits.THREADS_PER_CORE)
    """Hardware threads."""
    clock_hz: Guessed[Hertz] = 2.5e9
    """Turns the cycles of `costs` into time, unless there is a `rating`."""
    rating: Number | None = Field(default=None, gt=0, le=_MOST_RATING)
    """SPECrate2017_int_base for each core. It sets the speed in place of the clock."""
    thread_yield: Guessed[Share] = 0.25
    """Extra work that a core does with all its threads busy. A guess."""
    memory_bus_load: Guessed[Number] = 0.5
    """Demand on the memory bus with every core at full speed, as a multiple of what it can carry. A guess."""
    turbo: Share = 0
    """How much quicker one busy core works than each of all, as turbo clocks fall and caches are shared."""
    other_load: Share = Field(default=0, lt=1)
    """The share that statements never get, and that their CPU time omits: kernel, interrupts, other programs."""
    time_slice_s: Seconds = Field(default=0.01, gt=0)
    """How long a process runs before it gives way to a waiting one. A guess."""
    cores_per_socket: Count | None = Field(default=None, gt=0)
    """For Standard Edition's licences; by default a node has two sockets, the most that it allows."""
    core_factor: Number = Field(default=1, gt=0)
    """Licences for each core on premises, where a licence gives no factor of its own."""

    @property
    def cycles_per_s(self) -> float:
        """The cycles of `costs` that one core does in a second."""
        return self.rating / RATING_PER_HZ if self.rating else self.clock_hz

    @classmethod
    def catalogue_name(cls, name: str) -> str:
        return "-".join(re.findall(r"[a-z0-9+]+", _DECORATION.sub(" ", name.lower())))

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        keys = super().prepare(given)
        return {"cores": keys["cores_per_socket"]} | keys if given.get("part") else keys

    @classmethod
    def kept_with_another_part(cls, old: dict[str, Any]) -> dict[str, Any]:
        """To name a machine's processor does not change how many cores it has, nor threads that the user counted."""
        is_listed = "part" in old or "source" in old
        outdated = {"part", "source", "clock", "rating", *(("threads_per_core",) if is_listed else ())}
        return {key: value for key, value in old.items() if key not in {*outdated, "cores_per_socket", "core_factor"}}


class Timed(Spec):
    """Work whose CPU time may have been measured on another processor."""

    cpu_clock_hz: Hertz | None = None
    """The clock at which its steps' `cpu_time` was measured; by default the machine's, or in a study the first's."""
    cpu_rating: Number | None = Field(default=None, gt=0, le=_MOST_RATING)
    """Or that processor's rating, which wins."""

    def cycles_per_measured_s(self, cpu: Cpu) -> float:
        """The cycles on this processor that a second of the measured time stands for."""
        return self.cpu_rating / RATING_PER_HZ if self.cpu_rating else self.cpu_clock_hz or cpu.cycles_per_s
