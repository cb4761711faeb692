"""What a simulation found. Plain frozen records, in seconds and bytes."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

FORMAT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Execution:
    """One run of a statement."""

    job: str
    statement: str
    status: str  # done, an ORA- code, or unfinished if an overloaded run was stopped
    requested_dop: int
    dop: int  # 1 when serial
    dop_reason: str
    servers: int  # 0 when serial
    start_s: float
    queued_s: float
    elapsed_s: float  # queueing and retries included
    cpu_s: float
    io_wait_s: float  # of all its processes, with the wait for a CPU after each I/O, as Oracle's User I/O class has it
    rows: float  # that the plan's last step produced
    read_bytes: float  # temp apart
    written_bytes: float  # temp apart
    temp_written_bytes: float
    temp_read_bytes: float
    interconnect_bytes: float
    peak_temp_bytes: float
    peak_memory_bytes: float
    message_buffer_bytes: float  # shared pool, on each of its instances
    retries: int
    weight: float  # how many executions it stands for: 1 but for short calls, of which only examples are listed

    @property
    def has_failed(self) -> bool:
        return self.status not in ("done", "unfinished")


@dataclass(frozen=True, slots=True)
class Responses:
    """The executions of one statement in a job's mix. The fields mean what those of `Job` do."""

    statement: str
    executions: float  # in a run, on average; a job's are those of the run that is listed
    throughput_per_s: float
    throughput_uncertainty_per_s: float
    mean_s: float
    uncertainty_s: float
    p50_s: float
    p50_uncertainty_s: float
    p95_s: float
    p95_uncertainty_s: float
    p99_s: float
    p99_uncertainty_s: float


@dataclass(frozen=True, slots=True)
class Limit:
    """Something that set the pace for a share of the statements' elapsed time."""

    kind: str  # a device kind, or coordinator, memory, writer, startup, queue or wait
    name: str  # in words, such as "scratch disks"
    share: float


@dataclass(frozen=True, slots=True)
class Job:
    """A job's executions together. Times are of those that did not fail, after any warm-up.

    Each uncertainty is either way, at 95% confidence. For a random workload, times and throughput are long-run values.
    If it is overloaded they are lower bounds: an unfinished execution counts with the time that it had taken so far.
    """

    name: str
    executions: float
    failed: float
    downgraded: float
    start_s: float
    end_s: float
    throughput_per_s: float
    mean_s: float
    uncertainty_s: float  # of the mean
    p50_s: float
    p95_s: float
    p99_s: float
    mean_queued_s: float
    p50_queued_s: float
    p95_queued_s: float
    p99_queued_s: float
    overloaded: bool
    throughput_uncertainty_per_s: float = 0
    p50_uncertainty_s: float = 0
    p95_uncertainty_s: float = 0
    p99_uncertainty_s: float = 0
    statements: tuple[Responses, ...] = ()  # of a mix; empty if the job has one statement
    limits: tuple[Limit, ...] = ()  # of its own executions, largest first


@dataclass(frozen=True, slots=True)
class Target:
    """A deadline, response time, throughput or ceiling on utilisation that the scenario asks for."""

    job: str  # "the machine" for a ceiling
    measure: str  # deadline, mean, p50, p95, p99, throughput, or such as "cpu utilization"
    unit: str  # of the next three: s, per_s or share
    limit: float
    actual: float
    uncertainty: float  # either way
    margin: float  # the share of the limit that is to spare; negative past it
    met: bool
    sound: bool = True  # false if executions failed or piled up, which misses it whatever the margin
    time_of_day: str = ""  # such as "06:00", if the deadline was given as one

    def judged(self) -> "Target":
        """With the `margin` and `met` that follow from its figures."""
        spare = self.actual - self.limit if self.measure == "throughput" else self.limit - self.actual
        return replace(self, margin=spare / (self.limit or self.actual or 1), met=self.sound and spare >= 0)

    @property
    def is_close(self) -> bool:
        """Whether the uncertainty reaches the other side of the limit."""
        return self.sound and abs(self.actual - self.limit) < self.uncertainty

    @property
    def verdict(self) -> Literal["met", "missed", "too close to call"]:
        return "too close to call" if self.is_close else "met" if self.met else "missed"

    def to_dict(self) -> dict[str, Any]:
        """As JSON has it."""
        return asdict(self) | {"verdict": self.verdict}


@dataclass(frozen=True, slots=True)
class Device:
    """One CPU, disk, controller, adapter, direction of a link, or lock."""

    name: str  # such as node0.cpu or array.disk3
    kind: str  # cpu, disk, controller, adapter, interconnect, storage_cpu, log_writer, latch or lock
    group: str  # like devices share one: "CPUs", "array disks", "array controllers"
    utilization: float  # from the first job's start to the end
    working_utilization: float  # while statements ran, each moment counted once for each of them
    peak_utilization: float  # over the run or over any one job, whichever is highest; a job counts as an hour at least
    requests: float
    moved_bytes: float
    mean_service_s: float  # queueing apart
    mean_wait_s: float
    seek_share: float  # of a spinning disk's busy time, spent positioning


def storage_devices(storage_group: str, kind: str) -> str:
    """The `group` of a storage group's disks or controllers, as limits, findings and bills name it."""
    return f"{storage_group} {kind}s"


@dataclass(frozen=True, slots=True)
class Headroom:
    """The resource that would limit next, and the most that relieving the bottleneck could gain before it does."""

    kind: str
    name: str
    utilization: float  # while statements ran
    speedup: float


@dataclass(frozen=True, slots=True)
class Finding:
    """A cause that the measures show, in a sentence."""

    cause: str  # a stable word, such as seeks, spill, skew or downgrade
    text: str


@dataclass(frozen=True, slots=True)
class Spill:
    """A work area that did not fit, in the server that had most to hold."""

    statement: str
    step: str
    written_bytes: float  # by all servers
    passes: int
    area_bytes: float  # what a server had
    one_pass_bytes: float  # what it would need for one pass
    needed_bytes: float  # and for none
    cure: str  # the parameter settings that would give it that
    kind: str = "sort"  # or "hash"


@dataclass(frozen=True, slots=True)
class TablespaceIo:
    """Traffic to one tablespace, before mirroring or parity."""

    name: str
    reads: float
    read_bytes: float
    writes: float
    written_bytes: float


@dataclass(frozen=True, slots=True)
class PlanLine:
    """A line of a SQL Monitor-like table."""

    id: int
    operation: str
    name: str
    rows: float
    cpu_s: float
    read_bytes: float
    written_bytes: float
    memory_bytes: float
    temp_bytes: float
    start_s: float  # from the execution's start
    active_s: float


@dataclass(frozen=True, slots=True)
class QueueTraffic:
    """A row of V$PQ_TQSTAT."""

    dfo_number: int
    tq_id: int
    server_type: str  # Producer or Consumer
    process: str
    instance: int
    num_rows: float
    bytes: float
    waits: float


@dataclass(frozen=True, slots=True)
class Span:
    """One process's part in one phase of an execution: a bar of a Gantt chart."""

    process: str  # QC, or a server such as P003
    node: int
    activity: str  # such as "scan sales"
    start_s: float  # from the execution's start
    end_s: float
    cpu_s: float


@dataclass(frozen=True, slots=True)
class Monitor:
    """A close look at the longest execution of one statement in one job."""

    job: str
    statement: str
    start_s: float
    lines: tuple[PlanLine, ...]
    spans: tuple[Span, ...]
    pq_tqstat: tuple[QueueTraffic, ...]
    pq_sesstat: dict[str, float]


@dataclass(frozen=True, slots=True)
class Server:
    """A row of V$PQ_SLAVE, with totals."""

    slave_name: str
    instance: int
    status: str
    sessions: float
    busy_s: float
    idle_s: float
    cpu_s: float
    msgs_sent: float
    msgs_rcvd: float


@dataclass(frozen=True, slots=True)
class PoolSample:
    """The server pool from this moment until the next sample."""

    time_s: float
    busy_servers: int
    queued_statements: int


@dataclass(frozen=True, slots=True)
class Assumption:
    """An input that the scenario did not give and that this result rests on."""

    key: str
    value: str
    basis: str  # such as "a guess" or "the default in 7.3"
    is_oracle_default: bool = False


@dataclass(frozen=True, slots=True)
class Load:
    """What the whole database did, as an AWR report counts it."""

    elapsed_s: float  # during which any job ran
    db_time_s: float  # of all sessions and servers, working or in a wait that is not idle
    cpu_s: float  # of those: DB CPU
    read_bytes_per_s: float
    write_bytes_per_s: float  # redo included, and before mirroring
    reads_per_s: float
    writes_per_s: float
    redo_bytes_per_s: float


@dataclass(frozen=True, slots=True)
class Result:
    """One scenario, simulated."""

    elapsed_s: float
    uncertainty_s: float  # from chance and approximation, either way, at about 95% confidence; not from assumed inputs
    bottleneck: str  # the kind that set the pace for longest
    limits: tuple[Limit, ...]  # largest first
    headroom: Headroom | None
    findings: tuple[Finding, ...]
    seed: int
    exact: bool  # every request was simulated, by request or because there were few
    sampled_share: float  # of one run's requests, that probes simulated
    steps: int  # what it all cost to simulate
    peak_temp_bytes: float
    peak_memory_bytes: float  # on the fullest node, SGA included
    load: Load
    jobs: tuple[Job, ...]
    targets: tuple[Target, ...]
    executions: tuple[Execution, ...]
    devices: tuple[Device, ...]
    waits_s: dict[str, float]  # all processes' time by Oracle's wait event, "CPU" included, largest first
    spills: tuple[Spill, ...]
    tablespaces: tuple[TablespaceIo, ...]
    monitors: tuple[Monitor, ...]
    pq_sysstat: dict[str, float]
    pq_slave: tuple[Server, ...]
    pool: tuple[PoolSample, ...]
    assumed: tuple[Assumption, ...]

    def to_dict(self) -> dict[str, Any]:
        """The result as `pqsim run --format json` prints it."""
        fields = asdict(self, dict_factory=lambda pairs: {k: list(v) if isinstance(v, tuple) else v for k, v in pairs})
        fields["targets"] = [target.to_dict() for target in self.targets]
        return {"format_version": FORMAT_VERSION, **fields}


def running_s(jobs: Iterable[Job]) -> float:
    """The time during which any of some jobs runs. Waiting for the clock is left out."""
    total_s = reached_s = 0.0
    for job in sorted(jobs, key=lambda job: job.start_s):
        total_s += max(0, job.end_s - max(job.start_s, reached_s))
        reached_s = max(reached_s, job.end_s)
    return total_s
