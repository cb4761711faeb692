"""Projective integration of one phase: a window of true requests, and then a skip ahead at the rates that it showed.

The phase is moved on from outside. Its processes stay as they are, in the middle of their waits, and only find that
less input is left. So queues need not build up afresh after each skip, and its start, drift and end are all met.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from itertools import accumulate
from statistics import fmean
from typing import Any

from pqsim.model.approximation.probes.skipping import Skipper, file_of, take_turns
from pqsim.model.execution.io_streams import IoStream
from pqsim.model.execution.phase_run import PhaseOutcome, PhaseRun
from pqsim.model.execution.process import Process, Tally
from pqsim.model.execution.server import Server
from pqsim.model.execution.sources import OwnRows, Scanner
from pqsim.model.execution.table_queue import Inbox


class FastForward:
    """A running phase, and the time that has been skipped in it."""

    def __init__(self, run: PhaseRun, random: Callable[[], float]) -> None:
        self.run = run
        self._random = random
        self._in_turn = run.work.phase.in_turn
        self._input_bytes = float(run.work.phase.stages[0].input_bytes.sum())
        self._marks_bytes: list[float] = []
        self._queue_marks_bytes: list[tuple[float, float]] = []
        self._node_paces: defaultdict[int, list[float]] = defaultdict(list)  # in each window, against all nodes'
        self._skipped_bytes: defaultdict[Server, float] = defaultdict(float)
        self._skipped_work_s: defaultdict[Server, float] = defaultdict(float)
        self._first_counts: dict[Process, list[dict[Hashable, float]]] = {}
        self._skips_made: defaultdict[Server, int] = defaultdict(int)  # up to the last that moved it
        self.skips_at_s: list[float] = []
        self.skips_s: list[float] = []
        self._has_passed_servers = False
        # Whether the last skip moved a server to other disks, or to the end of its work.
        self.has_moved = self.has_stopped = False

    @property
    def _servers(self) -> list[Server]:
        return self.run.servers[0] if self.run.servers else []

    @property
    def slices_done(self) -> int:
        return sum(server.slices_done for server in self._servers)

    @property
    def at_work(self) -> int:
        """Servers of the first stage."""
        if not self.run.servers:
            return 1  # the coordinator is still enlisting them
        unfinished = sum(not server.is_finished for server in self._servers)
        return min(1, unfinished) if self._in_turn else unfinished

    @property
    def has_reached_tail(self) -> bool:
        """Whether any server has run out of work that is not another's to do in its turn."""
        servers = self._servers[-1:] if self._in_turn else self._servers
        return any(not server.source.has_more for server in servers)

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
        self._queue_marks_bytes = self._queued_bytes()

    def skip(self, now_s: float, window_s: float, times: float) -> float:
        """Skips up to so many times the window that has just closed. Returns the time skipped."""
        window_s /= self._passed_on()
        times *= self._passed_on()
        skippers = [Skipper(server, done / window_s) for server, done in self._steady_bytes(times).items() if done > 0]
        skippers = [skipper for skipper in skippers if skipper.has_input]
        if not skippers:
            return 0
        if not self._first_counts:
            self._first_counts = {
                server.process: [counts.as_dict() for counts in _counts(server.process)]
                for servers in self.run.servers
                for server in servers
            }
        skip_s, going_on = take_turns(skippers, times * window_s)
        for skipper in going_on:
            skipper.stop(skip_s, self._random())
        if self._in_turn and not going_on:
            skip_s += self._pass_servers(skippers[0], times * window_s - skip_s)
        self.has_stopped = len(going_on) < len(skippers)
        kept_streams = sum(skipper.keep_stream() for skipper in skippers)
        # A server's turn starts slowly, and a window that began with it would count that start many times over.
        self.has_moved = kept_streams < len(skippers) or (self._in_turn and self.has_stopped)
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
                start_s = process.start_s + skipped_s[bisect_left(self.skips_at_s, process.start_s)]
                # A skip may take all that a server has left, so that it ends at that very moment.
                skips = max(bisect_left(self.skips_at_s, process.end_s), self._skips_made[server])
                end_s = process.end_s + skipped_s[skips]
                self._stretch(process, end_s - process.end_s)
                process.start_s = start_s
                process.end_s = end_s
        for queue in self.run.queues:  # a skip only estimates the rows that a scan keeps, and their total is known
            sent_bytes = math.fsum(outlet.sent_bytes for outlet in queue.outlets)
            for outlet in queue.outlets:
                outlet.sent_bytes *= queue.size_bytes / sent_bytes if sent_bytes else 1.0
        outcome = self.run.outcome(now_s + skipped_s[-1])
        if self._has_passed_servers:
            self._share_out_turns()
        queued_bytes = math.fsum(queue.remote_bytes for queue in self.run.queues)
        simulated_bytes = math.fsum(each.read_bytes + each.written_bytes for each in outcome.traffic.values())
        shipped_bytes = (outcome.interconnect_bytes - queued_bytes) * self.run.work.io_bytes / (simulated_bytes or 1)
        return outcome._replace(interconnect_bytes=queued_bytes + max(0, shipped_bytes))

    def _queued_bytes(self) -> list[tuple[float, float]]:
        """What has gone into each table queue, and what has come out."""
        return [
            (
                math.fsum([inbox.promised_bytes for inbox in queue.inboxes]),
                math.fsum([inbox.received_bytes for inbox in queue.inboxes]),
            )
            for queue in self.run.queues
        ]

    def _passed_on(self) -> float:
        """The share of the window's rows that got through. Rows that only filled a queue are no lasting progress."""
        share = 1.0
        for (sent, taken), (sent_before, taken_before) in zip(
            self._queued_bytes(), self._queue_marks_bytes, strict=False
        ):
            if sent > sent_before:
                share *= (taken - taken_before) / (sent - sent_before)
        return min(1.5, max(0.5, share))

    def _pass_servers(self, last: Skipper, time_s: float) -> float:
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
        cpu_s = math.fsum(process.cpu_s for process in processes)
        for process, share in zip(processes, (input_bytes / self._input_bytes).tolist(), strict=True):
            process.start_s = at_s
            process.end_s = at_s = at_s + share * length_s
            process.cpu_s = share * cpu_s

    def _steady_bytes(self, times: float) -> dict[Server, float]:
        """Each server's progress in the window, less most of its luck.

        Luck grows with the root of the time. Were it multiplied in full, like servers would drift apart.
        """
        if self._in_turn:  # the window may have held several servers' turns, and the rate is that of them all
            working = [server for server in self._servers if server.slice_bytes and not server.is_finished]
            all_bytes = math.fsum([server.done_bytes for server in self._servers]) - math.fsum(self._marks_bytes)
            return dict.fromkeys(working, all_bytes)
        alike: defaultdict[Hashable, dict[Server, float]] = defaultdict(dict)
        for server, mark_bytes in zip(self._servers, self._marks_bytes, strict=True):
            if server.slice_bytes and not server.is_finished:
                source = server.source
                if isinstance(source, Scanner):
                    kind: Hashable = file_of(server), server.richness > 0
                else:
                    kind = round(math.log(server.slice_bytes), 1), round(math.log(server.effort.cpu_s_per_byte or 1), 1)
                alike[server.process.node, kind][server] = server.done_bytes - mark_bytes
        steady: dict[Server, float] = {}
        root = math.sqrt(max(1.0, times))
        for done in alike.values():
            mean_bytes = math.fsum(done.values()) / len(done)
            for server, own_bytes in done.items():
                steady[server] = mean_bytes + (own_bytes - mean_bytes) / root
        if len({server.process.node for server in steady}) > 1:
            luck = {node: self._node_luck(node, pace) ** (1 - 1 / root) for node, pace in _paces(steady).items()}
            steady = {server: size_bytes / luck[server.process.node] for server, size_bytes in steady.items()}
        return steady

    def _node_luck(self, node: int, pace: float) -> float:
        """How much faster than the others a node was, unless it has been so too steadily for that to be chance."""
        paces = self._node_paces[node]
        paces.append(pace)
        mean = fmean(paces)
        variance = fmean([(pace - mean) ** 2 for pace in paces]) / max(1, len(paces) - 1)
        is_chance = (mean - 1) ** 2 < 9 * variance and 1 / 2 < pace < 2
        return pace if is_chance else 1

    def _count(self, skippers: list[Skipper]) -> None:
        wanted_bytes = 0.0
        own_counts: dict[IoStream, float] = {}
        for skipper in skippers:
            server = skipper.server
            self._skips_made[server] = len(self.skips_s) + 1
            own_bytes = skipper.skipped_bytes * server.richness
            self._skipped_bytes[server] += own_bytes
            self._skipped_work_s[server] += skipper.skipped_bytes * server.source.cpu_s_per_byte
            wanted_bytes += own_bytes
            own_counts |= {stream: own_bytes * stream.per_byte for stream in server.streams}
        share = wanted_bytes / self._input_bytes
        for _, transfer in self.run.transfers:
            transfer.addresses.move_on(own_counts.get(transfer, share * transfer.count), transfer.batch)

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
        later_s = process.waits_s.total_s - math.fsum(firsts[0].values())
        for counts, first in zip(_counts(process), firsts, strict=True):
            for key, time_s in counts.as_dict().items():
                counts.add(key, skipped_s * (time_s - first.get(key, 0.0)) / (later_s or 1))


def _paces(done_bytes: dict[Server, float]) -> dict[int, float]:
    """Each node's progress, against that of servers that have as many others beside them on their datafile."""
    crowds = Counter([file_of(server) for server in done_bytes])
    by_crowd: defaultdict[int, list[float]] = defaultdict(list)
    for server, size_bytes in done_bytes.items():
        by_crowd[crowds[file_of(server)]].append(size_bytes)
    means_bytes = {crowd: fmean(sizes_bytes) for crowd, sizes_bytes in by_crowd.items()}
    paces: defaultdict[int, list[float]] = defaultdict(list)
    for server, size_bytes in done_bytes.items():
        mean_bytes = means_bytes[crowds[file_of(server)]]
        paces[server.process.node].append(size_bytes / mean_bytes if mean_bytes else 1.0)
    return {node: fmean(each) for node, each in paces.items()}


def _counts(process: Process) -> list[Tally[Any]]:
    return [process.waits_s, process.causes_s, process.woken_s]
