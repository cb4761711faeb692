"""Whether a job's arrivals outrun the machine."""

import math

MOST_AT_ONCE = 1000  # executions of one open job; past this it is overloaded, and arrivals are refused


class Backlog:
    """The executions under way, as each arrival found them."""

    def __init__(self) -> None:
        self._waiting: list[int] = []
        self._due: list[float] = []

    @property
    def arrivals(self) -> int:
        return len(self._waiting)

    def count(self, waiting: int, due: float) -> None:
        """Takes in an arrival. `due` is how many the job's rate had promised by then."""
        self._waiting.append(waiting)
        self._due.append(due)

    def keeps_growing(self) -> bool:
        """Whether it grew throughout, by more than chance explains.

        A stable queue grows too, in a spell of arrivals above their rate. But executions then end at that rate or more.
        """
        waiting = self._waiting
        quarter = self.arrivals // 4
        if self.arrivals < 20:
            return False
        second, last = (sum(waiting[n * quarter : (n + 1) * quarter]) / quarter for n in (1, 3))
        emptied = max(number for number, count in enumerate(waiting) if not count)
        ended = self.arrivals - 1 - emptied - waiting[-1]
        shortfall = self._due[-1] - self._due[emptied] - ended
        return last > 1.5 * second and min(waiting[-1], shortfall) > math.sqrt(self.arrivals) + 5
