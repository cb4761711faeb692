"""What a phase or an execution used: its time and its I/O. Counting never changes the outcome."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pqsim.model.execution.process import ON_CPU, Process
from pqsim.model.hardware.device import Cause
from pqsim.oracle.program import Line

CPU_QUEUE = "CPU queue"
IDLE_WAITS = "PX Deq"
_COORDINATOR_IDLE = "PX Deq: Execute Reply"
_SERVER_IDLE = "PX Deq: Execution Msg"
_USER_IO = "db file", "direct path", "cell ", "external table"

_Key = TypeVar("_Key")


class Use(NamedTuple):
    """What an execution's I/O is counted under."""

    line: Line
    tablespace: str
    is_temp: bool


@dataclass(slots=True)
class Traffic:
    reads: float = 0
    read_bytes: float = 0
    writes: float = 0
    written_bytes: float = 0

    def count(self, write: bool, requests: float, size_bytes: float) -> None:
        if write:
            self.writes += requests
            self.written_bytes += size_bytes
        else:
            self.reads += requests
            self.read_bytes += size_bytes

    def add(self, other: "Traffic", times: float = 1) -> None:
        self.reads += times * other.reads
        self.read_bytes += times * other.read_bytes
        self.writes += times * other.writes
        self.written_bytes += times * other.written_bytes


class TimeSheet:
    """`waits_s` adds up to all the processes' time, and `causes_s` to the elapsed time."""

    __slots__ = ("causes_s", "cpu_s", "idle_queue_s", "io_wait_s", "leading_cpu_s", "waits_s")

    def __init__(self) -> None:
        self.cpu_s = self.io_wait_s = 0.0
        self.idle_queue_s = 0.0  # for a CPU, after an idle wait. Oracle counts it in that wait, and so not as DB time
        self.leading_cpu_s = 0.0  # of the busiest process in each phase
        self.waits_s: defaultdict[str, float] = defaultdict(float)
        self.causes_s: defaultdict[Cause, float] = defaultdict(float)

    def add(self, other: "TimeSheet", times: float = 1) -> None:
        self.cpu_s += times * other.cpu_s
        self.io_wait_s += times * other.io_wait_s
        self.idle_queue_s += times * other.idle_queue_s
        self.leading_cpu_s += times * other.leading_cpu_s
        add_times(self.waits_s, other.waits_s, times)
        add_times(self.causes_s, other.causes_s, times)

    def add_process(self, process: Process) -> None:
        self.cpu_s += process.cpu_s
        for event, time_s in process.waits_s.as_dict().items():
            self.waits_s[event] += time_s
            if event.startswith(_USER_IO):
                # Oracle ends a wait only once the process runs again.
                self.io_wait_s += time_s + max(0.0, process.woken_s[event])
            elif event.startswith(IDLE_WAITS):
                self.idle_queue_s += max(0.0, process.woken_s[event])
        queued_s = max(0.0, process.waits_s[ON_CPU] - process.cpu_s)
        self.waits_s[ON_CPU] -= queued_s
        self.waits_s[CPU_QUEUE] += queued_s

    def add_phase(self, teams: list[list[Process]], start_s: float, end_s: float, servers: int) -> None:
        """A team is a process, or several that take turns.

        The one that waited least for the others set the pace, so the phase's time goes to its causes.
        """
        duration_s = end_s - start_s
        everyone = [process for team in teams for process in team]
        for process in everyone:
            self.add_process(process)
        if servers:
            self.waits_s[_COORDINATOR_IDLE] += duration_s
            self.waits_s[_SERVER_IDLE] += duration_s * servers
            for process in everyone:
                self.waits_s[_COORDINATOR_IDLE if process.leads_servers else _SERVER_IDLE] -= process.end_s - start_s
        self.leading_cpu_s += max(math.fsum(process.cpu_s for process in team) for team in teams)
        leaders = max(teams, key=_working_s)
        if led_s := _working_s(leaders):
            for process in leaders:
                add_times(self.causes_s, process.causes_s.as_dict(), duration_s / led_s)


def add_times(totals_s: defaultdict[_Key, float], times_s: Mapping[_Key, float], times: float = 1) -> None:
    for key, time_s in times_s.items():
        totals_s[key] += times * time_s


def _working_s(team: list[Process]) -> float:
    return math.fsum(process.causes_s.total_s for process in team)
