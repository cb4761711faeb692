"""How busy the devices are at the times that matter, which an average over a long run would hide."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pqsim.model.hardware.environment import Environment

_BUSY_PERIOD_S = 3600.0  # capacity is planned for the busy hour, and not for a moment's burst

PerDevice = NDArray[np.float64]


class Reading(NamedTuple):
    at_s: float
    used_s: PerDevice


class Gauge:
    """Reads how long each device has been in use, as executions and jobs come and go."""

    def __init__(self, env: Environment, devices: int, used_s: Callable[[], PerDevice]) -> None:
        self._env = env
        self._used_s = used_s
        self._last = Reading(0.0, np.zeros(devices))
        self._running = 0.0
        self._statements_s = 0.0
        self._met_s = np.zeros(devices)  # use, counted once for each execution that was under way
        self.peaks = np.zeros(devices)  # utilisation over the job during which it was highest

    def read(self) -> Reading:
        last = self._last
        now_s = self._env.now_s
        if now_s > last.at_s:
            self._last = Reading(now_s, self._used_s())
            if self._running:
                self.count_work(self._running * (now_s - last.at_s), self._running * (self._last.used_s - last.used_s))
        return self._last

    def count_executions(self, change: int) -> None:
        self.read()
        self._running += change

    def count_work(self, elapsed_s: float, used_s: PerDevice) -> None:
        """Takes in some of the statements' elapsed time, and the devices' use during it."""
        self._statements_s += elapsed_s
        self._met_s += used_s

    def count_job(self, start: Reading) -> None:
        """Takes in a job that has just ended."""
        end = self.read()
        self.peaks = np.maximum(self.peaks, (end.used_s - start.used_s) / max(_BUSY_PERIOD_S, end.at_s - start.at_s))

    def working_utilizations(self) -> PerDevice:
        """Averaged over the statements' elapsed time, which is also what a limit's share is a share of."""
        self.read()
        return self._met_s / (self._statements_s or 1)
