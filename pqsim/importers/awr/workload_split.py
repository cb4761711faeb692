"""An interval's totals, divided among its heaviest statements, the other sessions and the background processes.

Each takes its part out of what is left, so the parts add up to the report's own figures whatever its lists say.
"""

import math
from dataclasses import dataclass, field

from pqsim.importers.awr.interval import READ_BYTES, READS, REDO_BYTES, WRITES, WRITTEN_BYTES, Interval, Sql

SATURATED_CPU_SHARE = 0.85  # beyond which sessions queue for the CPUs much of the time; a guess

_SMALLEST_REQUEST_BYTES = 512
_LARGEST_REQUEST_BYTES = 2**24
_USUAL_REQUEST_BYTES = 2**20
_FEWEST_SCANNED_BLOCKS = 128  # in an execution, for it to be taken as a scan where nothing says; a guess
_NEGLIGIBLE = 0.01
_DOP_FACTOR = 4  # by which a DOP that the report does not show may be higher than assumed; a guess
_MOST_BUSY_FOR_EACH_DOP = 1.2  # two sets of servers work at once for some of the time; a guess
_STEP_S = 0.1
_MOST_STEPS_OF_A_CALL = 240  # the default mode takes nothing longer as a short call
_FEWEST_CALLS = 100
_SHORTEST_PARALLEL_S = 10  # Oracle's own threshold for Auto DOP


@dataclass(frozen=True)
class Transfers:
    requests: float = 0
    size_bytes: float = 0

    @property
    def each_bytes(self) -> float:
        return self.size_bytes / self.requests if self.requests else 0

    def times(self, factor: float) -> "Transfers":
        return Transfers(self.requests * factor, self.size_bytes * factor)

    def __add__(self, other: "Transfers") -> "Transfers":
        return Transfers(self.requests + other.requests, self.size_bytes + other.size_bytes)


class _Unassigned:
    """Transfers that are not yet accounted for."""

    def __init__(self, requests: float, size_bytes: float, least_bytes: float = _SMALLEST_REQUEST_BYTES) -> None:
        self._least_bytes = least_bytes
        self.left = Transfers(min(size_bytes, max(requests, size_bytes / _LARGEST_REQUEST_BYTES)), size_bytes)

    def take(self, size_bytes: float, requests: float | None = None) -> Transfers:
        """Takes some bytes in some requests, by default of the mean size.

        The count is adjusted so that both what is taken and what is left have requests of a possible size.
        """
        left = self.left
        size_bytes = min(size_bytes, left.size_bytes)
        if size_bytes < 1:
            return Transfers()
        least_bytes = min(self._least_bytes, left.each_bytes)
        most_bytes = max(_USUAL_REQUEST_BYTES, left.each_bytes)
        rest_bytes = left.size_bytes - size_bytes
        fewest = max(size_bytes / most_bytes, left.requests - rest_bytes / least_bytes)
        most = min(size_bytes / least_bytes, left.requests - rest_bytes / most_bytes)
        requests = min(most, max(fewest, size_bytes / left.each_bytes if requests is None else requests))
        is_emptied = rest_bytes < 1 or requests >= left.requests
        self.left = Transfers() if is_emptied else Transfers(left.requests - requests, rest_bytes)
        return Transfers(requests, size_bytes) if requests > 0 else Transfers()


@dataclass(eq=False)
class Work:
    """What all the executions of one statement did in one interval, or else all the other sessions."""

    interval: Interval
    sql_id: str | None
    db_time_s: float
    cpu_s: float
    io_wait_s: float | None
    """None where the report does not say how much of the waiting was for I/O."""
    executions: float = 0
    dop: int = 1
    is_dop_hinted: bool = False
    dop_range: tuple[int, int] = (1, 1)
    """The fewest and the most servers that may have been busy, on average."""
    io: dict[str, Transfers] = field(default_factory=dict)
    """By the keys of the `totals` step."""

    @property
    def is_steady(self) -> bool:
        """Whether it is many short calls throughout the interval, and not a batch of executions that follow on."""
        is_short = self.dop == 1 and self.steps / (self.executions or 1) < _MOST_STEPS_OF_A_CALL
        return self.sql_id is None or (is_short and self.executions >= _FEWEST_CALLS)

    @property
    def steps(self) -> float:
        """Its requests, and its time in pieces: what it takes to simulate."""
        return sum(each.requests for each in self.io.values()) + self.db_time_s / _STEP_S

    @property
    def sessions(self) -> int:
        """As a batch: the fewest that share its executions equally and end within the interval."""
        fewest = math.ceil(self.db_time_s / self.dop / (1.01 * self.interval.elapsed_s))
        return math.ceil(self.executions / max(1, self.executions // max(1, fewest)))

    @property
    def processes(self) -> int:
        return self.sessions * self.dop

    @property
    def running_s(self) -> float:
        if self.is_steady:
            return self.interval.elapsed_s
        threads = self.interval.system.threads * len(self.interval.instances)
        return max(self.db_time_s / self.processes, self.cpu_s / threads, _STEP_S)

    @property
    def waiting_s(self) -> float:
        """Its DB time less CPU time, and less the queue for the CPUs, which the simulation adds by itself.

        On a saturated host, that queue is the time that no wait event explains.
        """
        interval = self.interval
        waits_s = interval.db_time_s - interval.cpu_s
        queued_s = max(0, interval.unaccounted_s) if is_cpu_saturated(interval) else interval.waits_s["scheduler"]
        return max(0, self.db_time_s - self.cpu_s) * max(0, 1 - queued_s / waits_s if waits_s > 0 else 1)


@dataclass(frozen=True)
class Split:
    """One interval's work: that of its statements and other sessions, and the background processes' I/O."""

    interval: Interval
    works: list[Work]
    background_reads: Transfers
    background_writes: Transfers
    background_redo: Transfers
    counts_redo: bool
    """Whether the report's writes include the redo. A pluggable database's do not."""


def is_cpu_saturated(interval: Interval) -> bool:
    sessions_busy = interval.cpu_s / (interval.elapsed_s * interval.system.threads * len(interval.instances))
    return max(interval.host_busy, sessions_busy) > SATURATED_CPU_SHARE


def io_wait_factor(interval: Interval) -> float:
    """What the I/O waits must be multiplied by for DB time to add up.

    Where CPU and waits come to more, they overlap: a wait includes the CPU time of its own system call. Where they
    come to less in a database that mostly waits for I/O, the rest is too: Oracle does not time all asynchronous I/O.
    """
    is_io = interval.io_wait_s > interval.cpu_s and not is_cpu_saturated(interval)
    untimed_s = interval.unaccounted_s - interval.waits_s["scheduler"]
    if not interval.io_wait_s or (untimed_s > 0 and not is_io):
        return 1
    return max(0.1, 1 + untimed_s / interval.io_wait_s)


def split_interval(interval: Interval, heavy_ids: list[str]) -> Split:
    """`heavy_ids` are the statements that get a part of their own, heaviest first."""
    stats = interval.statistics
    all_reads = _Unassigned(stats[READS], stats[READ_BYTES])
    all_writes = _Unassigned(stats[WRITES], stats[WRITTEN_BYTES])
    unassigned = _foreground_reads(interval, all_reads) | _foreground_writes(interval, all_writes)
    counts_redo = not interval.containers and stats[REDO_BYTES] <= all_writes.left.size_bytes
    redo_writes = stats["redo writes"] or max(interval.waits["commits"], stats[REDO_BYTES] / _USUAL_REQUEST_BYTES)
    redo = _Unassigned(redo_writes, stats[REDO_BYTES])
    commits = Transfers()
    if counts_redo:
        written = all_writes.take(stats[REDO_BYTES], redo_writes)
        redo = _Unassigned(written.requests, written.size_bytes)
        commits = redo.take(interval.waits["commits"] * written.each_bytes)

    factor = io_wait_factor(interval)
    others = Work(interval, None, interval.db_time_s, interval.cpu_s, factor * interval.io_wait_s)
    statements = [_take_time(others, sql_id, interval.statements[sql_id], factor) for sql_id in heavy_ids]
    _assign_io(statements, unassigned)
    _find_dops(interval, statements)
    others.io = {kind: remainder.left for kind, remainder in unassigned.items()} | {"commits": commits}
    for work in *statements, others:
        work.io = {kind: transfers for kind, transfers in work.io.items() if transfers.requests}
    reads = all_reads.left
    writes = all_writes.left
    if others.db_time_s > _NEGLIGIBLE * interval.db_time_s or others.cpu_s > _NEGLIGIBLE * interval.cpu_s:
        return Split(interval, [*statements, others], reads, writes, redo.left, counts_redo)
    # The other sessions did too little for a job, whose response time would mislead studies. Their I/O is kept.
    reads = sum((others.io.get(kind, Transfers()) for kind in ("lookups", "reads", "temp_reads")), reads)
    writes = sum((others.io.get(kind, Transfers()) for kind in ("writes", "temp_writes")), writes)
    return Split(interval, statements, reads, writes, redo.left + commits, counts_redo)


def _foreground_reads(interval: Interval, all_reads: _Unassigned) -> dict[str, _Unassigned]:
    """A wait for single blocks is one request. Any requests beyond the waits were issued several at a time."""
    stats = interval.statistics
    waits = interval.waits
    block_bytes = interval.system.block_bytes
    of_blocks = all_reads.take(stats["physical read bytes"], stats["physical read io requests"])
    blocks = _Unassigned(of_blocks.requests, of_blocks.size_bytes, block_bytes)
    temp_bytes = stats["physical reads direct temporary tablespace"] * block_bytes
    temp = blocks.take(temp_bytes, max(stats["temp reads"], waits["temp_reads"]))
    unwaited = max(0, blocks.left.requests - waits["lookups"] - waits["reads"])
    batched_s = interval.waits_s["batched_lookups"]
    singles = waits["lookups"] + unwaited * batched_s / (batched_s + interval.waits_s["reads"] or 1)
    # No more can be single than leaves the others a possible size.
    if (most_blocks := max(_USUAL_REQUEST_BYTES, blocks.left.each_bytes) / block_bytes) > 1:
        singles = min(
            singles, (most_blocks * blocks.left.requests - blocks.left.size_bytes / block_bytes) / (most_blocks - 1)
        )
    lookups = blocks.take(singles * block_bytes, singles)
    parts = {"lookups": lookups, "reads": blocks.left, "temp_reads": temp}
    return {kind: _Unassigned(each.requests, each.size_bytes, block_bytes) for kind, each in parts.items()}


def _foreground_writes(interval: Interval, all_writes: _Unassigned) -> dict[str, _Unassigned]:
    stats = interval.statistics
    block_bytes = interval.system.block_bytes
    temp_bytes = stats["physical writes direct temporary tablespace"] * block_bytes
    temp = all_writes.take(temp_bytes, max(stats["temp writes"], interval.waits["temp_writes"]))
    direct = all_writes.take(stats["physical writes direct"] * block_bytes - temp_bytes, interval.waits["writes"])
    parts = {"writes": direct, "temp_writes": temp}
    return {kind: _Unassigned(each.requests, each.size_bytes, block_bytes) for kind, each in parts.items()}


def _take_time(others: Work, sql_id: str, sql: Sql, io_factor: float) -> Work:
    """Moves a statement's time out of the other sessions', but no more than is left there.

    A statement that calls others includes their time, so the lists can add up to more than there was.
    """
    cpu_s = min(sql.cpu_s, others.cpu_s)
    db_time_s = max(cpu_s, min(sql.elapsed_s, others.db_time_s))
    io_wait_s = None if sql.io_wait_s is None else io_factor * sql.io_wait_s
    others.cpu_s -= cpu_s
    others.db_time_s = max(0, others.db_time_s - db_time_s)
    others.io_wait_s = None if io_wait_s is None or others.io_wait_s is None else max(0, others.io_wait_s - io_wait_s)
    return Work(others.interval, sql_id, db_time_s, cpu_s, io_wait_s, max(1, sql.executions))


def _assign_io(statements: list[Work], unassigned: dict[str, _Unassigned]) -> None:
    """A report has no statement's writes. Temp's go with its reads, and direct ones to the statements that insert."""
    temp_bytes = unassigned["temp_reads"].left.size_bytes
    temp_written_bytes = unassigned["temp_writes"].left.size_bytes
    direct_bytes = unassigned["writes"].left.size_bytes
    sqls = [work.interval.statements[str(work.sql_id)] for work in statements]
    inserting_s = sum(sql.cpu_s for sql in sqls if sql.inserts)
    for work, sql in zip(statements, sqls, strict=True):
        work.io = _take_reads(sql, unassigned, work.interval.system.block_bytes)
        temp_share = work.io["temp_reads"].size_bytes / (temp_bytes or 1)
        work.io["temp_writes"] = unassigned["temp_writes"].take(temp_written_bytes * temp_share)
        work.io["writes"] = unassigned["writes"].take(direct_bytes * sql.inserts * sql.cpu_s / (inserting_s or 1))


def _take_reads(sql: Sql, unassigned: dict[str, _Unassigned], block_bytes: int) -> dict[str, Transfers]:
    """A statement's blocks, as single ones, temp and scans.

    If it made more requests than scans would have, the rest were of temp if they are large, or else single. Where the
    report lacks its requests, it read singly if it read little, and otherwise as the instance did.
    """
    size_bytes = sql.blocks_read * block_bytes
    scans = unassigned["reads"].left
    temp = unassigned["temp_reads"].left
    scan_bytes = scans.each_bytes or _USUAL_REQUEST_BYTES
    if sql.requests is None:
        is_small = sql.blocks_read < _FEWEST_SCANNED_BLOCKS * max(1, sql.executions)
        lookups = unassigned["lookups"].take(size_bytes * is_small)
        temp_share = temp.size_bytes / ((temp + scans).size_bytes or 1)
        spilled = unassigned["temp_reads"].take((size_bytes - lookups.size_bytes) * temp_share)
        requests = None
    else:
        excess = max(0, sql.requests - size_bytes / scan_bytes)
        is_large = size_bytes >= sql.requests * temp.each_bytes
        spilled = unassigned["temp_reads"].take(
            min(size_bytes, is_large * _bytes_in_small_requests(excess, temp.each_bytes, scan_bytes))
        )
        excess -= spilled.requests - spilled.size_bytes / scan_bytes
        single_bytes = min(size_bytes - spilled.size_bytes, _bytes_in_small_requests(excess, block_bytes, scan_bytes))
        lookups = unassigned["lookups"].take(single_bytes)
        requests = sql.requests - lookups.requests - spilled.requests
    taken = {"reads": unassigned["reads"].take(size_bytes - (lookups + spilled).size_bytes, requests)}
    taken |= {"temp_reads": spilled, "lookups": lookups}
    for kind in "temp_reads", "lookups":  # if the instance's scans were too few for it
        taken[kind] += unassigned[kind].take(size_bytes - sum(each.size_bytes for each in taken.values()))
    return taken


def _bytes_in_small_requests(excess: float, each_bytes: float, scan_bytes: float) -> float:
    """The bytes that must be read in requests of `each_bytes`, and not a scan's, to make `excess` more requests."""
    return excess * each_bytes / (1 - each_bytes / scan_bytes) if each_bytes < scan_bytes else 0


def _find_dops(interval: Interval, statements: list[Work]) -> None:
    """Sets each long statement's DOP: its hint's, or else the power of two that covers its busy servers.

    An execution cannot outlast the interval, which gives a floor. And coordinators wait for as long as their
    statements run: the long scans' DB time over that wait is their mean number of busy servers, if that is plausible.
    """
    if interval.system.is_standard_edition or interval.system.parameters.get("parallel_max_servers") == "0":
        return
    long = [work for work in statements if work.db_time_s / work.executions >= _SHORTEST_PARALLEL_S]
    scans = [work for work in long if work.io["reads"].requests > work.io["lookups"].requests]
    servers = sum(work.db_time_s for work in scans) / (interval.waits_s["coordinator"] or math.inf)
    threads = interval.system.threads * len(interval.instances)
    for work in long:
        floor = work.db_time_s / work.executions / (1.01 * interval.elapsed_s)  # the interval's length is rounded
        hinted = interval.statements[str(work.sql_id)].hinted_dop
        is_seen = work in scans and 2 <= servers <= 2 * threads
        busy = max(1, floor, servers if is_seen else 0)
        work.dop = 2 ** math.ceil(math.log2(max(1, floor, busy / _MOST_BUSY_FOR_EACH_DOP)))
        # A hint counts the servers on all nodes, some of which these reports may not cover.
        is_shared = is_seen and len(interval.instances) < interval.system.cluster_instances and hinted > work.dop
        if hinted >= max(1, floor) and not is_shared:
            work.dop = hinted
            work.is_dop_hinted = True
        is_unknown = not (work.is_dop_hinted or is_seen) and (work in scans or work.dop > 1)
        most = max(work.dop, min(threads, _DOP_FACTOR * work.dop)) if is_unknown else work.dop
        work.dop_range = (min(work.dop, math.floor(busy)) if is_seen or not work.is_dop_hinted else work.dop), most
