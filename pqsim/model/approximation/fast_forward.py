"""Projective integration of one phase: a window of true requests, and then a skip ahead at the rates that it showed.

The phase is moved on from outside. Its processes stay as they are, in the middle of their waits, and only find that
less input is left. So queues need not build up afresh after each skip, and the phase's start, drift and end are all met.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from heapq import heapify, heappop, heapreplace
from itertools import accumulate

from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun
from pqsim.model.execution.process import Process
from pqsim.model.execution.server import Server
from pqsim.model.execution.sources import OwnRows, Scanner
from pqsim.model.execution.table_queue import Inbox
from pqsim.oracle.storage.layout import Datafile

MOST_CHANGED = 0.2
"""A skip ends once this share of the servers has run out of work or moved to other disks, as the rates may then change.
Until then they are out by half of it on average, and only for a small part of the phase."""


class _Skipper:
    """One server of the first stage, during one skip."""

    def __init__(self, server: Server, bytes_per_s: float) -> None:
        source = server.source
        assert isinstance(source, Scanner | OwnRows)
        self.server = server
        self._source = source
        self.bytes_per_s = bytes_per_s
        self._chunk_slices = server.slices(source.chunk_bytes, server.richness)
        self._stream = source.stream if isinstance(source, Scanner) else None
        self._since_s = 0.0
        self.skipped_bytes = 0.0

    @property
    def next_turn_s(self) -> float:
        """When it comes to the end of the input that is like what it has in hand."""
        return self._since_s + (self._in_hand_bytes + self._ahead_bytes) / self.bytes_per_s

    @property
    def file(self) -> Datafile | None:
        source = self._source
        return source.granule.piece.file if isinstance(source, Scanner) and source.granule else None

    @property
    def has_input(self) -> bool:
        return self._is_alike and (self._source.has_more or self._in_hand_bytes > 0)

    def turn(self) -> bool:
        """Goes to that end. Returns whether there is more of the same to go on with."""
        self._since_s = self.next_turn_s
        self._take(self._ahead_bytes, 0)
        source = self._source
        if isinstance(source, Scanner) and source.granule and source.at_bytes >= source.granule.end_bytes:
            source.take_granule()
        return self.has_input

    def stop(self, at_s: float, chance: float) -> None:
        """Goes as far as it gets by then, in whole slices."""
        chunk_bytes = self._source.chunk_bytes
        slice_bytes = chunk_bytes / self._chunk_slices
        size_bytes = slice_bytes * math.floor((at_s - self._since_s) * self.bytes_per_s / slice_bytes + chance)
        chunks = max(0, math.ceil((size_bytes - self._in_hand_bytes) / chunk_bytes - 1e-9))
        taken_bytes = min(chunks * chunk_bytes, self._ahead_bytes)
        self._take(taken_bytes, max(0, self._in_hand_bytes + taken_bytes - size_bytes))

    def keep_stream(self) -> bool:
        """Lets a scan go on where it was on the disks, so that the skip costs it no seek. Returns whether it could."""
        source = self._source
        if not (isinstance(source, Scanner) and source.granule and source.stream and self._stream):
            return True
        file = source.granule.piece.file
        # Granules that are smaller than a stripe unit share their disks, which only their true places show.
        if file is self._stream.path.file and source.granule.end_bytes - source.granule.start_bytes >= file.unit_bytes:
            source.stream = self._stream
        elif source.stream is not self._stream:
            source.open_stream(source.granule.piece)
        return source.stream is self._stream

    @property
    def _in_hand_bytes(self) -> float:
        return self.server.slices_left * self.server.slice_bytes

    @property
    def _ahead_bytes(self) -> float:
        source = self._source
        if isinstance(source, OwnRows):
            return source.chunks_left * source.chunk_bytes
        if not source.granule:
            return 0
        wanted_from_bytes = source.scheduler.wanted_from_bytes[source.granule.piece]
        is_before = source.at_bytes < wanted_from_bytes < source.granule.end_bytes
        return (wanted_from_bytes if is_before else source.granule.end_bytes) - source.at_bytes

    @property
    def _is_alike(self) -> bool:
        """Wanted rows cost more than the rest, so a rate that was measured on the one does not hold for the other."""
        source = self._source
        if not (isinstance(source, Scanner) and source.granule):
            return True
        return (source.at_bytes >= source.scheduler.wanted_from_bytes[source.granule.piece]) == (
            self.server.richness > 0
        )

    def _take(self, size_bytes: float, in_hand_bytes: float) -> None:
        """Takes input from its source, and leaves it so much in hand."""
        source = self._source
        self.skipped_bytes += size_bytes + self._in_hand_bytes
        self.server.slices_left = round(in_hand_bytes / self.server.slice_bytes) if self._chunk_slices > 1 else 0
        self.skipped_bytes -= self._in_hand_bytes
        if isinstance(source, OwnRows):
            source.chunks_left -= round(size_bytes / source.chunk_bytes)
            source.has_more = source.chunks_left > 0
        elif source.granule:
            is_at_end = source.at_bytes + size_bytes > source.granule.end_bytes - 1
            source.at_bytes = source.granule.end_bytes if is_at_end else source.at_bytes + size_bytes


class FastForward:
    """A running phase, and the time that has been skipped in it."""

    def __init__(self, run: PhaseRun, random: Callable[[], float]) -> None:
        self.run = run
        self._random = random
        self._marks_bytes: list[float] = []
        self._skipped_bytes: defaultdict[Server, float] = defaultdict(float)
        self._skipped_work_s: defaultdict[Server, float] = defaultdict(float)
        self._first_counts: dict[Process, list[dict[Hashable, float]]] = {}
        self.skips_at_s: list[float] = []
        self.skips_s: list[float] = []
        self._has_passed_servers = False
        self.is_disturbed = False  # by the last skip, so that the next window should let it settle first

    @property
    def _servers(self) -> list[Server]:
        return self.run.servers[0] if self.run.servers else []

    @property
    def slices_done(self) -> int:
        return sum([server.slices_done for server in self._servers])

    @property
    def at_work(self) -> int:
        """Servers of the first stage."""
        if not self.run.servers:
            return 1  # the coordinator is still enlisting them
        unfinished = sum([not server.is_finished for server in self._servers])
        return min(1, unfinished) if self.run.work.phase.in_turn else unfinished

    def stagger(self) -> None:
        """Puts each server at its own point in the cycle of each I/O. Rare I/O might otherwise never fall due."""
        for servers in self.run.servers:
            offset = self._random()
            for number, server in enumerate(servers):
                for stream in server.streams:
                    if stream.count > 2 * stream.batch:
                        stream.due = stream.batch * (number + offset) / len(servers)

    def open_window(self) -> None:
        self._marks_bytes = [server.done_bytes for server in self._servers]

    def skip(self, now_s: float, window_s: float, times: float, least_share: float) -> float:
        """Skips up to so many times the window that has just closed. Returns the time skipped.

        Servers that merely move to idle disks end it only after `least_share` of that, which bounds the cost.
        """
        skippers = [_Skipper(server, done / window_s) for server, done in self._steady_bytes(times).items() if done > 0]
        skippers = [skipper for skipper in skippers if skipper.has_input]
        if not skippers:
            return 0
        if not self._first_counts:
            self._first_counts = {
                s.process: [*map(dict, _counts(s.process))] for each in self.run.servers for s in each
            }
        skip_s, going_on = _take_turns(skippers, times * window_s, least_share * times * window_s)
        for skipper in going_on:
            skipper.stop(skip_s, self._random())
        if self.run.work.phase.in_turn and not going_on:
            skip_s += self._pass_servers(skippers[0], times * window_s - skip_s)
        kept = sum(skipper.keep_stream() for skipper in skippers)
        self.is_disturbed = min(kept, len(going_on)) < len(skippers)
        self._count(skippers)
        self.skips_at_s.append(now_s)
        self.skips_s.append(skip_s)
        return skip_s

    def outcome(self, now_s: float) -> PhaseOutcome:
        """What the whole phase would have used. Call it once, when the phase has ended."""
        if not self.skips_s:
            return self.run.outcome(now_s)
        skipped_s = list(accumulate(self.skips_s, initial=0.0))
        for servers in self.run.servers:
            for server in servers:
                self._add_skipped_work(server)
                process = server.process
                start_s, end_s = (
                    t + skipped_s[bisect_left(self.skips_at_s, t)] for t in (process.start_s, process.end_s)
                )
                self._stretch(process, end_s - process.end_s)
                process.start_s = start_s
                process.end_s = end_s
        outcome = self.run.outcome(now_s + skipped_s[-1])
        if self._has_passed_servers:
            self._share_out_turns()
        queued_bytes = sum(queue.remote_bytes for queue in self.run.queues)
        simulated_bytes = sum(each.read_bytes + each.written_bytes for each in outcome.traffic.values())
        shipped_bytes = (outcome.interconnect_bytes - queued_bytes) * self.run.work.io_bytes / (simulated_bytes or 1)
        return outcome._replace(interconnect_bytes=queued_bytes + max(0, shipped_bytes))

    def _pass_servers(self, last: _Skipper, time_s: float) -> float:
        """Of servers that take turns, skips those that would be done in this time. Returns the time that they take."""
        passed_bytes = 0.0
        for server in self._servers[self._servers.index(last.server) + 1 :]:
            if isinstance(rows := server.source, OwnRows):
                size_bytes = rows.chunks_left * rows.chunk_bytes
                if passed_bytes + size_bytes > time_s * last.bytes_per_s:
                    break
                rows.chunks_left = 0
                passed_bytes += size_bytes
                self._has_passed_servers = True
                # The time goes to the last that was simulated, so the work must too.
                work_s = size_bytes * server.effort.cpu_s_per_byte
                self._skipped_bytes[server] += size_bytes
                self._skipped_work_s[server] -= work_s
                self._skipped_work_s[last.server] += work_s
        return passed_bytes / last.bytes_per_s

    def _share_out_turns(self) -> None:
        """Gives servers that were passed over their own parts of the time, by their rows."""
        processes = [server.process for server in self._servers]
        input_bytes = self.run.work.phase.stages[0].input_bytes
        at_s = processes[0].start_s
        length_s = processes[-1].end_s - at_s
        cpu_s = sum(process.cpu_s for process in processes)
        for process, share in zip(processes, (input_bytes / input_bytes.sum()).tolist(), strict=True):
            process.start_s = at_s
            process.end_s = at_s = at_s + share * length_s
            process.cpu_s = share * cpu_s

    def _steady_bytes(self, times: float) -> dict[Server, float]:
        """Each server's progress in the window, less most of its luck.

        Luck grows with the root of the time. Were it multiplied in full, like servers would drift apart.
        """
        alike: defaultdict[Hashable, dict[Server, float]] = defaultdict(dict)
        for server, mark_bytes in zip(self._servers, self._marks_bytes, strict=True):
            if server.slice_bytes and not server.is_finished:
                source = server.source
                if isinstance(source, Scanner):
                    kind: Hashable = source.stream and source.stream.path.file, server.richness > 0
                else:
                    kind = round(math.log(server.slice_bytes), 1), round(math.log(server.effort.cpu_s_per_byte or 1), 1)
                alike[server.process.node, kind][server] = server.done_bytes - mark_bytes
        steady = {}
        for done in alike.values():
            mean_bytes = sum(done.values()) / len(done)
            steady |= {
                server: mean_bytes + (own - mean_bytes) / math.sqrt(max(1, times)) for server, own in done.items()
            }
        return steady

    def _count(self, skippers: list[_Skipper]) -> None:
        wanted_bytes = 0.0
        for skipper in skippers:
            server = skipper.server
            own_bytes = skipper.skipped_bytes * server.richness
            self._skipped_bytes[server] += own_bytes
            self._skipped_work_s[server] += skipper.skipped_bytes * server.source.cpu_s_per_byte
            wanted_bytes += own_bytes
        share = wanted_bytes / float(self.run.work.phase.stages[0].input_bytes.sum())
        for _, transfer in self.run.transfers:
            transfer.addresses.progress += share

    def _add_skipped_work(self, server: Server) -> None:
        """Its rows and its CPU time are known, and need no estimate."""
        input_bytes = self._skipped_bytes[server]
        if isinstance(inbox := server.source, Inbox):
            input_bytes = inbox.quota_bytes - inbox.received_bytes
            inbox.waits *= inbox.quota_bytes / (inbox.received_bytes or 1)
            inbox.received_bytes = inbox.quota_bytes
        if outlet := server.outlet:
            more_bytes = input_bytes * outlet.output_per_byte
            outlet.waits *= 1 + more_bytes / (outlet.sent_bytes or 1)
            outlet.sent_bytes += more_bytes
        work_s = self._skipped_work_s[server] + input_bytes * server.effort.cpu_s_per_byte
        server.process.cpu_s += work_s * (server.process.cpu_s / server.done_s if server.done_s else 1)

    def _stretch(self, process: Process, skipped_s: float) -> None:
        """Takes the skipped time to have gone as the time after the first skip did."""
        firsts = self._first_counts[process]
        later_s = sum(process.waits_s.values()) - sum(firsts[0].values())
        for counts, first in zip(_counts(process), firsts, strict=True):
            for key, time_s in counts.items():
                counts[key] += skipped_s * (time_s - first.get(key, 0)) / (later_s or 1)


def _take_turns(skippers: list[_Skipper], most_s: float, least_s: float) -> tuple[float, list[_Skipper]]:
    """Moves servers from granule to granule in the order of time. Returns when the skip ends, and who is still at work."""
    measured = Counter(skipper.file for skipper in skippers)
    rates: defaultdict[Hashable, list[float]] = defaultdict(list)
    for skipper in skippers:
        rates[skipper.file, skipper.server.process.node].append(skipper.bytes_per_s)
    scanning = measured.copy()
    turns = [(skipper.next_turn_s, number) for number, skipper in enumerate(skippers)]
    heapify(turns)
    crowding = strays = 0  # servers beyond those measured: on files that had some, and on files that had none
    end_s = most_s
    while turns and turns[0][0] < end_s:
        at_s, number = turns[0]
        skipper = skippers[number]
        left = skipper.file
        goes_on = skipper.turn()
        for file, change in (left, -1), (skipper.file, goes_on):
            beyond = max(0, scanning[file] + change - measured[file]) - max(0, scanning[file] - measured[file])
            scanning[file] += change
            crowding += beyond * bool(measured[file])
            strays += beyond * (not measured[file])
        if goes_on:
            file = skipper.file
            if (
                file is not left
                and scanning[file] <= measured[file]
                and (known := rates[file, skipper.server.process.node])
            ):
                skipper.bytes_per_s = sum(known) / len(known)
            heapreplace(turns, (skipper.next_turn_s, number))
        else:
            heappop(turns)
        # The surer that the rates have changed, the sooner it may end.
        stopped = len(skippers) - len(turns)
        for changed, doubt in (
            (stopped + crowding + strays, 1),
            (stopped + crowding, MOST_CHANGED),
            (stopped, MOST_CHANGED**2),
        ):
            if changed >= MOST_CHANGED * len(skippers):
                end_s = min(end_s, max(at_s, doubt * least_s * bool(turns)))
    return end_s, [skippers[number] for _, number in turns]


def _counts(process: Process) -> list[dict[Hashable, float]]:
    return [process.waits_s, process.causes_s, process.woken_s]  # type: ignore[list-item]
