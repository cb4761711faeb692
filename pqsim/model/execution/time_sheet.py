"""Where an execution's time went."""

from collections import defaultdict

from pqsim.model.execution.phases import PhaseRun
from pqsim.model.execution.process import ON_CPU, Process
from pqsim.model.hardware.device import Cause

_COORDINATOR_IDLE, _SERVER_IDLE = "PX Deq: Execute Reply", "PX Deq: Execution Msg"
_USER_IO = "db file", "direct path", "cell ", "external table"


class TimeSheet:
    """`waits_s` adds up to all its processes' time, and `causes_s` to its elapsed time."""

    def __init__(self) -> None:
        self.cpu_s = self.io_wait_s = 0.0
        self.leading_cpu_s = 0.0  # of the busiest process in each phase
        self.waits_s: defaultdict[str, float] = defaultdict(float)
        self.causes_s: defaultdict[Cause, float] = defaultdict(float)

    def add_process(self, process: Process) -> None:
        self.cpu_s += process.cpu_s
        for event, time_s in process.waits_s.items():
            self.waits_s[event] += time_s
            if event.startswith(_USER_IO):
                # Oracle ends a wait only once the process runs again.
                self.io_wait_s += time_s + max(0, process.woken_s[event])
        queued_s = max(0, process.waits_s[ON_CPU] - process.cpu_s)
        self.waits_s[ON_CPU] -= queued_s
        self.waits_s["CPU queue"] += queued_s

    def add_phase(self, run: PhaseRun, servers: int) -> None:
        """The process that waited least for the others set the pace, so the phase's time goes to its causes."""
        duration_s = run.end_s - run.start_s
        everyone = [process for processes in run.processes for process in processes]
        for process in everyone:
            self.add_process(process)
        if servers:
            self.waits_s[_COORDINATOR_IDLE] += duration_s
            self.waits_s[_SERVER_IDLE] += duration_s * servers
            for process in everyone:
                self.waits_s[_COORDINATOR_IDLE if process.name == "QC" else _SERVER_IDLE] -= process.end_s - run.start_s

        # Servers that take turns are as one process.
        teams = [[process] for process in everyone]
        if run.phase.in_turn:
            teams.append(run.processes[0])
        self.leading_cpu_s += max(sum(process.cpu_s for process in team) for team in teams)
        leaders = max(([process.causes_s for process in team] for team in teams), key=_total_s)
        if led_s := _total_s(leaders):
            for causes_s in leaders:
                for cause, time_s in causes_s.items():
                    self.causes_s[cause] += duration_s * time_s / led_s


def _total_s(times_s: list[defaultdict[Cause, float]]) -> float:
    return sum(sum(each.values()) for each in times_s)
