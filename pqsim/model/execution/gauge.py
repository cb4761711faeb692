"""How busy the devices are at the times that matter, which an average over a long run would hide."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from pqsim.model.execution.database import Database

_BUSY_PERIOD_S = 3600.0  # capacity is planned for the busy hour, and not for a moment's burst


class Reading(NamedTuple):
    at_s: float
    used_s: NDArray[np.float64]  # of each device, so far


class Gauge:
    """Reads every device's counter as executions and jobs come and go. Times are on the true clock."""

    def __init__(self, database: "Database") -> None:
        self._database = database
        self.devices = [*database.machine.devices, database.space_lock, *(each.latches for each in database.instances)]
        self._last = Reading(0, np.zeros(len(self.devices)))
        self._running, self._statements_s = 0, 0.0
        self._met_s = np.zeros(len(self.devices))  # use, counted once for each execution that was under way
        self.peaks = np.zeros(len(self.devices))  # utilisation over the job during which it was highest

    def read(self) -> Reading:
        now_s, last = self._database.clock.now_s(), self._last
        if now_s > last.at_s:
            self._database.catch_up()
            self._last = Reading(now_s, np.array([device.used_s(now_s) for device in self.devices]))
            if self._running:
                self._statements_s += self._running * (now_s - last.at_s)
                self._met_s += self._running * (self._last.used_s - last.used_s)
        return self._last

    def count_executions(self, change: int) -> None:
        self.read()
        self._running += change

    def count_job(self, start: Reading) -> None:
        """Takes in a job that has just ended."""
        end = self.read()
        self.peaks = np.maximum(self.peaks, (end.used_s - start.used_s) / max(_BUSY_PERIOD_S, end.at_s - start.at_s))

    def working_utilizations(self) -> NDArray[np.float64]:
        """Averaged over the statements' elapsed time, which is also what a limit's share is a share of."""
        self.read()
        return self._met_s / (self._statements_s or 1)
