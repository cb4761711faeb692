"""Who runs the statements, and when."""

from datetime import time
from typing import Literal, Self

from pydantic import Field, model_validator

from pqsim.spec import limits
from pqsim.spec.base import Spec
from pqsim.spec.database import Degree, Dop, Weight
from pqsim.spec.errors import KeyProblem
from pqsim.spec.parameters import SessionParameters
from pqsim.spec.units import (
    DAY_S,
    Amount,
    Count,
    Deadline,
    Frequency,
    Indices,
    Moment,
    Names,
    Rate,
    Seconds,
    Share,
    Size,
    Window,
    seconds_of,
)

MOST_BACKGROUND_CPU = 0.99  # of a node's CPUs, so that other work still ends
_ONLY_FOR_STATEMENTS = (
    *("sessions", "think_time", "arrivals", "every", "repeat", "deadline", "target", "parameters", "force_parallel"),
    *("temp_tablespace", "consumer_group", "retry", "hold_cursor"),
)
_RULED_OUT_BY = {
    "statement": ("mix", "background"),
    "mix": ("background",),
    "background": _ONLY_FOR_STATEMENTS,
    "arrivals": ("sessions", "think_time"),
    "every": ("arrivals", "think_time"),
    "window": ("start", "duration"),
}

Pacing = Literal["background", "arrivals", "schedule", "think_time", "back_to_back"]
"""What starts a job's next execution."""
Ending = Literal["count", "clock", "other_jobs"]
"""What ends a job: its count of executions, its `duration` or `window`, or the end of the other jobs."""


class Target(Spec):
    """Response times and a throughput that a job should keep to."""

    mean_s: Seconds | None = None
    p50_s: Seconds | None = None
    p95_s: Seconds | None = None
    p99_s: Seconds | None = None
    throughput_per_s: Frequency | None = None
    """The fewest executions to complete, from the job's start to its end."""


class Ceilings(Spec):
    """How busy the busiest device of each kind may be, over the run and over each job (an hour at least)."""

    cpu: Share | None = None
    disk: Share | None = None
    controller: Share | None = None
    adapter: Share | None = None
    interconnect: Share | None = None


class Retry(Spec):
    """What a session does after ORA-12827 or ORA-07454."""

    after_s: Seconds = Field(default=60, gt=0)
    """It waits this long and tries again."""
    times: Count = Field(default=100, le=10_000)
    """Then it gives up."""


class Background(Spec):
    """Load known only by its totals. It arrives at random and does not slow down when the machine is busy."""

    cpu: Share = Field(default=0, lt=1)
    """The share of each node's CPU."""
    of_cores: Weight | None = None
    """Makes `cpu` an amount of work: that share of so many cores in all, whatever the machine has."""
    iops: Amount = 0
    """Random single-block reads a second."""
    throughput_bytes_per_s: Rate | None = None
    """Multiblock reads, on top of those."""
    read_size_bytes: Size | None = Field(default=None, gt=0)
    """Of each of them; by default a scan's."""
    writes: Amount = 0
    """Random writes a second."""
    write_size_bytes: Size | None = Field(default=None, gt=0)
    """Of each of them; by default one block."""
    redo_bytes_per_s: Rate | None = None
    """Redo, which is written on top of those."""
    redo_write_size_bytes: Size | None = Field(default=None, gt=0)
    """Of each write of it; by default that of a scan's read."""
    tablespace: str | None = None
    """What is read and written; by default where tables go."""
    owner: Literal["sessions", "instance", "container"] = "sessions"
    """For a result's `load`: only sessions have DB time, and a PDB does not count its container's I/O."""

    def on(self, cores: int) -> Self:
        """The same work as a share of some cores. If they cannot do it all, it takes nearly all of them."""
        share = min(MOST_BACKGROUND_CPU, self.cpu * (self.of_cores or cores) / cores)
        return self.model_copy(update={"cpu": share, "of_cores": cores})


class Job(Spec):
    """Sessions or arrivals that run a statement or a mix, or else background load.

    A job with arrivals, a schedule, think time or background load and no `repeat`, `duration` or `window` lasts as
    long as the other jobs, or an hour if none of them ends.
    """

    statement: str | None = None
    """What it runs."""
    mix: dict[str, Weight] | None = Field(default=None, min_length=1)
    """Or statements by weight, drawn for each execution."""
    background: Background | None = None
    """Or load without statements."""
    sessions: Degree = 1
    """Sessions that each run one execution after another."""
    think_time_s: Seconds | None = None
    """Their mean pause before each execution, exponentially distributed."""
    arrivals_per_s: Frequency | None = None
    """Or random (Poisson) arrivals, each in a session of its own."""
    every_s: Seconds | None = Field(default=None, gt=0)
    """Or a schedule: `sessions` executions at its start and again after each such time, even if the last still run."""
    repeat: Degree | None = Field(default=None, le=limits.REPEATS)
    """Executions for each session, or arrivals or scheduled starts. By default one, unless it runs for a time."""
    start: Moment = 0
    """When it may start: a [time of day](#nights), or the time from the midnight at which the simulation starts."""
    duration_s: Seconds | None = Field(default=None, gt=0)
    """How long it goes on starting executions."""
    window_s: Window | None = None
    """Or both as times of day."""
    after: Names = ()
    """Jobs that must end first."""
    deadline: Deadline | None = None
    """For its last end: the time allowed from its start, or the next `06:00` or the like after its start.
    With `after` and no start of its own, that is the start of its chain."""
    target: Target = Target.unset()
    nodes: Indices | None = None
    """The nodes of its service; by default all."""
    parameters: SessionParameters = SessionParameters.unset()
    """ALTER SESSION."""
    force_parallel: Dop | Literal["default"] | None = None
    """ALTER SESSION FORCE PARALLEL."""
    temp_tablespace: str | None = None
    """By default the first that is temp."""
    consumer_group: str | None = None
    """One of `database.consumer_groups`."""
    retry: Retry | None = None
    """By default a statement that gets too few servers just fails."""
    hold_cursor_s: Seconds = 0
    """How long the client leaves each cursor open, keeping its servers."""

    @property
    def start_s(self) -> float:
        return seconds_of(self.start)

    @property
    def earliest_s(self) -> float:
        """When the clock lets it start, and its deadline counts from, once `timetable` has placed it."""
        return self.window_s[0] if self.window_s else self.start_s

    @property
    def deadline_s(self) -> float | None:
        """The time allowed from its start."""
        if not isinstance(self.deadline, time):
            return self.deadline
        return (seconds_of(self.deadline) - self.earliest_s) % DAY_S or DAY_S

    @property
    def names_a_time_of_day(self) -> bool:
        return bool(self.window_s) or isinstance(self.start, time) or isinstance(self.deadline, time)

    # Jobs are classified by `pacing` and `ending`. The properties after those two name their useful combinations.

    @property
    def pacing(self) -> Pacing:
        if self.background:
            return "background"
        if self.arrivals_per_s:
            return "arrivals"
        if self.every_s:
            return "schedule"
        return "back_to_back" if self.think_time_s is None else "think_time"

    @property
    def ending(self) -> Ending:
        if self.duration_s or self.window_s:
            return "clock"
        return "count" if self.repeat or self.pacing == "back_to_back" else "other_jobs"

    @property
    def is_interactive(self) -> bool:
        """Whether its executions are users' calls."""
        return self.pacing in ("arrivals", "think_time")

    @property
    def is_batch(self) -> bool:
        """Whether it has a set amount of work, and ends sooner on a quicker machine."""
        return self.ending == "count" and self.pacing != "arrivals"

    @property
    def is_steady(self) -> bool:
        """Whether its work is spread over a time: by pauses between its executions, or by a `duration` or `window`."""
        return self.ending == "clock" or self.is_interactive or self.pacing == "schedule"

    @property
    def is_open_ended(self) -> bool:
        """Whether it lasts as long as the other jobs."""
        return self.ending == "other_jobs"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.given("statement", "mix", "background"):
            raise ValueError("a job needs a statement, a mix or background load")
        for key in self.given(*_RULED_OUT_BY):
            if clashes := self.given(*_RULED_OUT_BY[key]):
                raise KeyProblem(clashes[0], f"cannot go with {key!r}; remove one, or set it to null")
        length_s = self.window_s[1] - self.window_s[0] if self.window_s else self.duration_s
        if self.every_s and length_s and not self.repeat and length_s / self.every_s > limits.REPEATS:
            raise KeyProblem("every", f"makes more than the limit of {limits.REPEATS:,} starts")
        return self
