"""An operating-system process, and where its time goes."""

import math
from collections import defaultdict
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import simpy

from pqsim.model.hardware.device import Cause

if TYPE_CHECKING:
    from pqsim.model.execution.coordinator import Coordinator

Steps = Generator[simpy.Event, Any, None]
"""What a SimPy process does."""

ON_CPU = "CPU"
COORDINATOR = Cause("coordinator", "the coordinator")


class Process:
    """A query server or a coordinator, for the length of one stage.

    Its time is counted twice. `waits_s` names what it was doing, as Oracle would. `causes_s` names what set its
    pace, and leaves out time spent waiting for other processes.
    """

    def __init__(self, execution: "Coordinator", name: str, node: int, is_bottleneck_alone: bool = False) -> None:
        self.execution, self.name, self.node = execution, name, node
        self.database, self.clock = execution.database, execution.clock
        self.env = self.database.env
        self._cpu = self.database.machine.nodes[node].cpu
        self._cpu_cause = COORDINATOR if is_bottleneck_alone else self._cpu.cause
        self.waits_s: defaultdict[str, float] = defaultdict(float)
        self.causes_s: defaultdict[Cause, float] = defaultdict(float)
        self.cpu_s = 0.0
        self.start_s = self.began_s = self.end_s = self.clock.now_s()
        self._running_s = 0.0  # since its last wait

    def compute(self, work_s: float, pace: float) -> Steps:
        """A burst of CPU, each second of which stands for `pace` seconds of this execution's work."""
        self.cpu_s += pace * (yield from self._cpu.run(work_s, self.database.clock.pace))
        now_s = self.clock.now_s()
        self._running_s += now_s - self.end_s
        self.end_s = now_s

    def waited(self, event: str, cause: Cause | None = None, since_s: float = math.inf) -> None:
        """Accounts for the time since it last did anything.

        What it waited for has been under way from `since_s`. A faster CPU would not have helped with work done since.
        """
        now_s, running_s = self.clock.now_s(), self._running_s
        self.waits_s[event] += now_s - self.end_s
        if cause:
            self.causes_s[cause] += now_s - self.end_s
        if running_s:
            self.waits_s[ON_CPU] += running_s
            if cause and since_s < self.end_s:
                self.causes_s[cause] += (hidden_s := min(running_s, self.end_s - since_s))
                running_s -= hidden_s
            self.causes_s[self._cpu_cause] += running_s
        self.end_s, self._running_s = now_s, 0.0

    def finish(self) -> None:
        self.waited(ON_CPU)
