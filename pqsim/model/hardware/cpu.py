"""A node's processors, shared equally among the processes that are ready to run."""

import math
from collections.abc import Generator
from heapq import heappop, heappush

from pqsim.model.hardware.device import Device
from pqsim.model.hardware.environment import UNTIL_WOKEN, Environment, Task, Timer
from pqsim.spec import hardware, processor
from pqsim.spec.workload import MOST_BACKGROUND_CPU


class Cpu(Device):
    """Processor sharing. Left out: priorities, affinity and NUMA.

    Every running burst gains work at the same speed, so one counter, `_progress_s`, serves for them all, and a burst
    is just the value of it at which the burst is done.
    """

    def __init__(
        self, env: Environment, name: str, machine: hardware.Hardware, node: int, switch_cycles: float
    ) -> None:
        super().__init__(name, "cpu", "CPUs")
        spec = machine.cpu
        self._env = env
        self._threads = threads = spec.cores * spec.threads_per_core
        running = range(threads + 1)
        self.outputs = [float(output(spec, n)) for n in running]
        self.capacity = self.outputs[-1]
        self._time_sliced = self.capacity / (1 + switch_cycles / spec.cycles_per_s / spec.time_slice_s)
        self.slowdowns = _slowdowns(machine, node)
        self._progress_s = self._since_s = 0.0
        self._goals_s: list[float] = []
        self._waiters: list[tuple[float, int, Task]] = []
        self._bursts = 0  # so that those which end together do so in order of arrival
        self._timer: Timer | None = None
        self._timer_at_s = math.inf
        self._crowded_at_s = -1.0
        self._background = 0.0
        self._background_at_zero_s = 0.0  # its use so far is a line in time, of which this is the intercept
        self.add_background(0)

    def add_background(self, share: float) -> None:
        """Open-loop work takes its share of a processor-sharing server, however many others compete."""
        self._advance(self._env.now_s)
        used_s = self.background_s(self._env.now_s)
        self._background += share
        self._background_at_zero_s = used_s - min(MOST_BACKGROUND_CPU, self._background) * self._env.now_s
        left = 1 - min(MOST_BACKGROUND_CPU, self._background)
        self._speeds = [min(output, left * self.capacity) / n if n else 1.0 for n, output in enumerate(self.outputs)]
        self._sliced_speed = left * self._time_sliced  # of all bursts together, once they outnumber the threads
        self._uncrowded = sum(speed == 1 for speed in self._speeds) - 1
        self._crowded_at_s = self._env.now_s if share else self._crowded_at_s
        self._set_timer()

    def used_s(self, now_s: float) -> float:
        used_s = self.busy_s
        if running := len(self._goals_s):
            progress_s = self._progress_s + (now_s - self._since_s) * self._speed(running)
            used_s -= math.fsum([goal_s - progress_s for goal_s in self._goals_s if goal_s > progress_s])
        return used_s / self.capacity + self.background_s(now_s)

    def background_s(self, now_s: float) -> float:
        """How long the whole of it would have been busy with the open-loop work so far."""
        return self._background_at_zero_s + min(MOST_BACKGROUND_CPU, self._background) * now_s

    def run(self, work_s: float, start_s: float) -> Generator[float, None, float]:
        """Does work that would take one idle core `work_s`, from `start_s`, which is now.

        Returns the time on CPU, as the system would report it.
        """
        env = self._env
        goals_s = self._goals_s
        self._advance(start_s)
        running = len(goals_s) + 1
        threads = running if running < self._threads else self._threads
        work_s *= self.slowdowns[threads]
        goal_s = self._progress_s + work_s
        heappush(goals_s, goal_s)
        self.requests += 1
        self.busy_s += work_s
        if running > self._uncrowded:
            self._crowded_at_s = start_s
        else:
            # Usually nobody gets in the way, and one event is enough.
            yield work_s
            if self._crowded_at_s < start_s:
                return work_s
            self._advance(start_s + work_s)
        if goal_s > self._progress_s:
            self._bursts += 1
            heappush(self._waiters, (goal_s, self._bursts, env.task))
            if self._timer_at_s > start_s:
                self._set_timer()
            yield UNTIL_WOKEN
        elapsed_s = env.now_s - start_s
        # The threads that slowed it at first may have ended since.
        on_cpu_s = min(elapsed_s, work_s * threads / self.outputs[threads])
        self.latency_s += on_cpu_s - work_s
        self.wait_s += elapsed_s - on_cpu_s
        return on_cpu_s

    def _speed(self, running: int) -> float:
        return self._speeds[running] if running <= self._threads else self._sliced_speed / running

    def _advance(self, now_s: float) -> None:
        goals_s = self._goals_s
        while running := len(goals_s):
            speed = self._speed(running)
            end_s = self._since_s + (goals_s[0] - self._progress_s) / speed
            if end_s > now_s * (1 + 1e-14):
                self._progress_s += (now_s - self._since_s) * speed
                break
            self._since_s = min(end_s, now_s)
            self._progress_s = heappop(goals_s)
        self._since_s = now_s

    def _set_timer(self) -> None:
        """A timer that would ring too early is left to ring."""
        if self._waiters:
            at_s = now_s = self._env.now_s
            if self._waiters[0][0] > self._progress_s:
                at_s = self._since_s + (self._goals_s[0] - self._progress_s) / self._speed(len(self._goals_s))
            if at_s < self._timer_at_s:
                self._timer_at_s = at_s
                if self._timer:
                    self._timer.cancel()
                self._timer = Timer(self._env, max(0.0, at_s - now_s), self._end_bursts)

    def _end_bursts(self) -> None:
        """Resumes the processes whose bursts are done from this one event, and only then sets the next timer."""
        waiters = self._waiters
        self._timer_at_s = -math.inf
        self._advance(self._env.now_s)
        while waiters and waiters[0][0] <= self._progress_s:
            heappop(waiters)[2].ring()
        self._timer_at_s = math.inf
        self._set_timer()


def output(spec: processor.Cpu, threads: int) -> float:
    """The work that this many busy threads do, in cores."""
    extra = max(0, threads - spec.cores)
    return min(threads, spec.cores) + spec.thread_yield * extra / max(1, spec.threads_per_core - 1)


def _slowdowns(machine: hardware.Hardware, node: int) -> list[float]:
    """For each number of busy threads, how much longer work takes than on one core of a sound node."""
    spec = machine.cpu
    slowdown = machine.node_slowdowns[node] if node < len(machine.node_slowdowns) else 1
    contention = machine.node_contention[node] if node < len(machine.node_contention) else 0
    most_others = max(0, spec.cores * (1 - spec.other_load) - 1)
    return [
        (slowdown + contention * min(others, most_others)) * _turbo_slowdown(spec, others + 1) * bus
        for threads, bus in enumerate(_bus_slowdowns(spec))
        for others in [max(0, min(threads, spec.cores) - 1)]
    ]


def _turbo_slowdown(spec: processor.Cpu, cores: int) -> float:
    """Each doubling of the busy cores loses as much. A guess at the shape of makers' turbo tables."""
    return 1 + spec.turbo * math.log(cores, max(2, spec.cores))


def _bus_slowdowns(spec: processor.Cpu) -> list[float]:
    """Mean value analysis of cores queuing for one bus. Extra threads load it as the cores that they are worth."""
    outputs = [output(spec, threads) for threads in range(spec.cores * spec.threads_per_core + 1)]
    on_bus = min(1, spec.memory_bus_load / spec.cores)
    slowdowns, queued = [1.0], 0.0
    for cores in range(1, int(outputs[-1]) + 2):
        slowdowns.append(1 + on_bus * queued)
        queued = cores * on_bus * (1 + queued) / slowdowns[-1]
    return [slowdowns[int(n)] * (1 - n % 1) + slowdowns[int(n) + 1] * (n % 1) for n in outputs]
