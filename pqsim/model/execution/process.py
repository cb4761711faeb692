"""An operating-system process, and where its time goes."""

import math
from collections.abc import Generator
from typing import Any, Final, Generic, TypeVar

import simpy

from pqsim.model.hardware.cpu import Cpu
from pqsim.model.hardware.device import Cause
from pqsim.model.hardware.environment import Environment

Steps = Generator[simpy.Event, Any, None]
"""What a SimPy process does."""

ON_CPU: Final = "CPU"
COORDINATOR: Final = Cause("coordinator", "the coordinator")

_Key = TypeVar("_Key")


class _Total:
    def __init__(self) -> None:
        self.time_s = 0.0


class Tally(Generic[_Key]):
    """Times by key. When compiled, adding to one takes a single look-up and allocates nothing."""

    def __init__(self) -> None:
        self._totals: dict[_Key, _Total] = {}

    def add(self, key: _Key, time_s: float) -> None:
        total = self._totals.get(key)
        if total is None:
            total = self._totals[key] = _Total()
        total.time_s += time_s

    def __getitem__(self, key: _Key) -> float:
        total = self._totals.get(key)
        return 0.0 if total is None else total.time_s

    def as_dict(self) -> dict[_Key, float]:
        return {key: total.time_s for key, total in self._totals.items()}

    @property
    def total_s(self) -> float:
        return math.fsum([total.time_s for total in self._totals.values()])


class Process:
    """A query server or a coordinator, for the length of one stage.

    Its time is counted twice. `waits_s` names what it was doing, as Oracle would. `causes_s` names what set its
    pace, and leaves out time spent waiting for other processes.
    """

    def __init__(self, env: Environment, cpu: Cpu, node: int, leads_servers: bool = False) -> None:
        self.env = env
        self.cpu = cpu
        self.node = node
        self.leads_servers = leads_servers
        self.waits_s: Tally[str] = Tally()
        self.causes_s: Tally[Cause] = Tally()
        self.woken_s: Tally[str] = Tally()  # queuing for a CPU, by the wait just before
        self.cpu_s = 0.0
        self.start_s = env.now_s
        self.end_s = self.start_s  # of its own work so far; while it runs this is the present, and quicker to read
        self._running_s = 0.0  # since its last wait
        self._woken_from = ""

    def computed(self, cpu_s: float) -> None:
        """Accounts for a burst on `cpu` that has just ended."""
        now_s = self.env.now_s
        self.cpu_s += cpu_s
        self._running_s += now_s - self.end_s
        if self._woken_from:
            self.woken_s.add(self._woken_from, now_s - self.end_s - cpu_s)
            self._woken_from = ""
        self.end_s = now_s

    def waited(self, event: str, cause: Cause | None = None, since_s: float = math.inf) -> None:
        """Accounts for the time since it last did anything.

        What it waited for has been under way from `since_s`. A faster CPU would not have helped with work done since.
        """
        now_s = self.env.now_s
        end_s = self.end_s
        running_s = self._running_s
        self.waits_s.add(event, now_s - end_s)
        self._woken_from = event
        hidden_s = 0.0
        if cause:
            if since_s < end_s:
                hidden_s = running_s if running_s < end_s - since_s else end_s - since_s
            self.causes_s.add(cause, now_s - end_s + hidden_s)
        if running_s:
            self.waits_s.add(ON_CPU, running_s)
            if running_s > hidden_s:
                self.causes_s.add(COORDINATOR if self.leads_servers else self.cpu.cause, running_s - hidden_s)
        self.end_s = now_s
        self._running_s = 0.0

    def finish(self) -> None:
        self.waited(ON_CPU)
