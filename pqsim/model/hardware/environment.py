"""SimPy's environment, with a lighter kind of process for the loops that make nearly all the events.

A SimPy process pays for a `Timeout` and a list of callbacks each time that it waits, and all of that is interpreted.
A `Task` yields only a number of seconds, and is itself put in the schedule. Tasks and SimPy's events share one
schedule, in SimPy's order: by time, then priority, then first come.
"""

import math
from collections.abc import Callable, Generator
from heapq import heappop, heappush
from typing import Any, Final

import simpy
from simpy.core import EmptySchedule
from simpy.events import NORMAL, URGENT, EventPriority

Work = Generator[float, None, None]
"""What a task does. It yields each time for which it sleeps, in seconds."""

UNTIL_WOKEN: Final = math.inf
"""A task that yields this has left `Environment.task` with whoever is to wake it."""


class Alarm:
    """Anything that can be put in the schedule, where it may be only once at a time."""

    def __init__(self) -> None:
        self.at_s = 0.0
        self.priority = 0
        self.arrival = 0

    def __lt__(self, other: "Alarm") -> bool:
        if self.at_s != other.at_s:
            return self.at_s < other.at_s
        if self.priority != other.priority:
            return self.priority < other.priority
        return self.arrival < other.arrival

    def ring(self) -> None:
        raise NotImplementedError


class Environment(simpy.Environment):
    """Overrides all four of SimPy's methods that touch its schedule, and so needs none of its private attributes."""

    def __init__(self) -> None:
        super().__init__()
        self.now_s = 0.0
        self._alarms: list[Alarm] = []  # a heap
        self._arrivals = 0
        self._task: Task | None = None
        self._success = self.event().succeed()  # what `perform` resumes a process with
        self.step()

    @property
    def now(self) -> float:
        return self.now_s

    def schedule(self, event: simpy.Event, priority: EventPriority = NORMAL, delay: float = 0.0) -> None:
        self.set_alarm(_Callbacks(event), float(delay), priority)

    def peek(self) -> float:
        return self._alarms[0].at_s if self._alarms else math.inf

    def step(self) -> None:
        if not self._alarms:
            raise EmptySchedule
        self.advance(1)

    def advance(self, steps: int) -> None:
        """Takes so many steps, or as many as are left."""
        for _ in range(steps):
            if not self._alarms:
                return
            alarm = heappop(self._alarms)
            self.now_s = alarm.at_s
            alarm.ring()

    def set_alarm(self, alarm: Alarm, delay_s: float, priority: int = NORMAL) -> None:
        self._arrivals += 1
        alarm.at_s = self.now_s + delay_s
        alarm.priority = priority
        alarm.arrival = self._arrivals
        heappush(self._alarms, alarm)

    @property
    def task(self) -> "Task":
        """The one that is running."""
        assert self._task
        return self._task

    def start(self, work: Work) -> simpy.Event:
        """As `process`, but for a task. Returns the event of its end."""
        ended = simpy.Event(self)
        self.set_alarm(Task(self, work, ended.succeed), 0.0, URGENT)
        return ended

    def perform(self, work: Work) -> Generator[simpy.Event, Any, None]:
        """Lets a SimPy process do a task's work as its own: no step passes before it starts, or after it ends."""
        ended = simpy.Event(self)

        def resume() -> None:
            for callback in ended.callbacks:
                callback(self._success)

        task = Task(self, work, resume)
        task.ring()
        if task.is_alive:
            yield ended


class Task(Alarm):
    """Unlike a SimPy process, it cannot be interrupted, and an exception in it ends the simulation at once."""

    def __init__(self, env: Environment, work: Work, on_end: Callable[[], object]) -> None:
        super().__init__()
        self._env = env
        self._work = work
        self._on_end = on_end
        self.is_alive = True

    def ring(self) -> None:
        """Runs it until it next sleeps."""
        self._env._task = self
        for delay_s in self._work:
            if delay_s < 0:
                raise ValueError(f"Negative delay {delay_s}")
            if delay_s != UNTIL_WOKEN:
                self._env.set_alarm(self, delay_s)
            return
        self.is_alive = False
        self._on_end()

    def wake(self) -> None:
        """It goes on now, after all else that is already due."""
        self._env.set_alarm(self, 0.0)


class Timer(Alarm):
    """Calls a function after a delay. One that is cancelled stays in the schedule, and does nothing when it rings."""

    def __init__(self, env: Environment, delay_s: float, action: Callable[[], None]) -> None:
        super().__init__()
        self._action: Callable[[], None] | None = action
        env.set_alarm(self, delay_s)

    def cancel(self) -> None:
        self._action = None

    def ring(self) -> None:
        if self._action is not None:
            self._action()


class _Callbacks(Alarm):
    """Those of a SimPy event."""

    def __init__(self, event: simpy.Event) -> None:
        super().__init__()
        self._event = event

    def ring(self) -> None:
        event = self._event
        callbacks = event.callbacks
        event.callbacks = None  # type: ignore[assignment]  # SimPy's mark of an event that has been processed
        for callback in callbacks:
            callback(event)
        if not (event.ok or event.defused):
            raise event.value  # type: ignore[misc]
