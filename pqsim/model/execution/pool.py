"""The instances' query servers, and the statements that queue for them."""

from collections import Counter, defaultdict, deque
from collections.abc import Generator
from dataclasses import dataclass, field
from random import Random
from typing import Any

import simpy

from pqsim.model.hardware.environment import Environment
from pqsim.model.hardware.machine import Memory
from pqsim.model.result import PoolSample
from pqsim.oracle import admission
from pqsim.oracle.program import Placement
from pqsim.oracle.site import Cursor, Site
from pqsim.spec.database import ConsumerGroup

_NO_GROUP = ConsumerGroup()


@dataclass(eq=False)
class Slave:
    """One slot of an instance's pool, with totals over every process that has filled it."""

    node: int
    number: int
    is_alive: bool = False
    is_busy: bool = False
    since_s: float = 0.0
    sessions: float = 0.0
    busy_s: float = 0.0
    idle_s: float = 0.0
    cpu_s: float = 0.0
    msgs_sent: float = 0.0
    msgs_rcvd: float = 0.0

    @property
    def name(self) -> str:
        return f"P{self.number:03}"


@dataclass(eq=False)
class Grant:
    """What a statement got, or the error that it got instead."""

    placement: Placement
    reason: str
    error: str | None = None
    sets: list[list[Slave]] = field(default_factory=list)
    started: int = 0  # the most servers that had to be started on one node
    group: str | None = None

    @property
    def servers(self) -> int:
        return sum(len(servers) for servers in self.sets)


@dataclass(eq=False)
class _Ticket:
    cursor: Cursor
    home: int
    granted: simpy.Event


class Pool:
    """All of a statement's DFO trees get their servers at its start, and hold them to its end."""

    def __init__(self, env: Environment, site: Site, memories: list[Memory], rng: Random) -> None:
        self._env = env
        self._settings = site.settings
        self._groups = site.scenario.database.consumer_groups
        self._nodes_up = site.outage.nodes_up
        self._memories = memories
        self._rng = rng
        self.slaves: list[list[Slave]] = [[] for _ in memories]
        self._busy = [0] * len(self.slaves)
        self._group_busy: Counter[str | None] = Counter()
        self._queues: dict[str | None, deque[_Ticket]] = {}
        self._next: deque[_Ticket] | None = None
        self.statistics: defaultdict[str, float] = defaultdict(float)
        self.samples = [PoolSample(0, 0, 0)]
        for node in range(len(self.slaves)):
            for _ in range(self._settings.min_servers):
                self._set_alive(self._new_slot(node), True)

    def admit(self, cursor: Cursor, home: int) -> Generator[simpy.Event, Any, Grant]:
        """Waits for a statement's turn, if it queues, and gives it the servers that it can have."""
        group = self._group(cursor.job.consumer_group)
        if cursor.request.dop == 1:
            return Grant(Placement(home), cursor.request.reason)
        if not cursor.queues or not cursor.sets or group.bypass_queue:
            return self._grant(cursor, home)
        ticket = _Ticket(cursor, home, self._env.event())
        queue = self._queues.setdefault(cursor.job.consumer_group, deque())
        queue.append(ticket)
        self._dispatch()
        if not ticket.granted.triggered:
            timeout = [] if group.queue_timeout_s is None else [self._env.timeout(group.queue_timeout_s)]
            yield self._env.any_of([ticket.granted, *timeout])
        if ticket.granted.triggered:
            grant = ticket.granted.value
            assert isinstance(grant, Grant)
            return grant
        queue.remove(ticket)
        timed_out = Grant(Placement(home), "timed out in the statement queue", "ORA-07454")
        grant = self._grant(cursor, home) if group.timeout_action == "run" else timed_out
        self._dispatch()
        return grant

    def release(self, grant: Grant) -> None:
        if not grant.sets:
            return
        for servers in grant.sets:
            for slave in servers:
                slave.busy_s += self._elapse(slave)
                slave.is_busy = False
                self._busy[slave.node] -= 1
        self._group_busy[grant.group] -= grant.servers
        self._dispatch()

    def settle(self) -> None:
        """Brings each server's totals up to the end of the run."""
        for node, slaves in enumerate(self.slaves):
            self._retire(node)
            for slave in slaves:
                if slave.is_busy:
                    slave.busy_s += self._elapse(slave)
                elif slave.is_alive:
                    slave.idle_s += self._elapse(slave)

    def slot(self, node: int, number: int) -> Slave:
        while len(self.slaves[node]) <= number:
            self._new_slot(node)
        return self.slaves[node][number]

    def _group(self, name: str | None) -> ConsumerGroup:
        return _NO_GROUP if name is None else self._groups[name]

    def _dispatch(self) -> None:
        """Starts queued statements while the next one fits. The next group is drawn by shares and keeps its turn."""
        while True:
            ready = {name: queue for name, queue in self._queues.items() if queue and self._within_limit(queue[0])}
            if not ready:
                break
            if not any(queue is self._next for queue in ready.values()):
                (self._next,) = self._rng.choices(list(ready.values()), [self._group(name).shares for name in ready])
            assert self._next
            cursor = self._next[0].cursor
            nodes = self._nodes(cursor, self._next[0].home)
            busy = sum(self._busy[node] for node in nodes)
            target = self._settings.servers_target * len(nodes)
            if not admission.may_start(cursor.servers, busy, target):
                break
            ticket = self._next.popleft()
            self._next = None
            ticket.granted.succeed(self._grant(cursor, ticket.home))
        self._sample()

    def _within_limit(self, ticket: _Ticket) -> bool:
        cursor = ticket.cursor
        name = cursor.job.consumer_group
        share = self._group(name).server_limit
        limit = share * self._settings.servers_target * self._nodes_up
        # A group that may fill the target stays in the draw, or else groups would take turns whatever their shares.
        return share == 1 or admission.may_start(cursor.servers, self._group_busy[name], limit)

    def _nodes(self, cursor: Cursor, home: int) -> list[int]:
        first = cursor.nodes.index(home)
        return [*cursor.nodes[first:], *cursor.nodes[:first]][: cursor.request.instances]

    def _grant(self, cursor: Cursor, home: int) -> Grant:
        settings = cursor.settings
        requested = cursor.request.dop
        reason = cursor.request.reason
        nodes = self._nodes(cursor, home)
        if not cursor.sets:
            return Grant(Placement(home, admission.spread(requested, (), dict.fromkeys(nodes, 0))), reason)
        dop = requested
        if settings.adaptive and not cursor.queues:
            dop = admission.adaptive_dop(dop, sum(self._busy[n] for n in nodes), settings.instance_dop * len(nodes))
            if dop < requested:
                reason += f"; adaptive multi-user cut it to {dop}"
        free = {node: settings.max_servers - self._busy[node] for node in nodes}
        widths = cursor.alone.set_widths
        placement = Placement(home, admission.spread(dop, widths, free))
        if (possible := placement.dop) < dop:
            needed = sum(min(dop, width) for width in widths)
            reason += f"; downgraded: it needed {needed} servers and {sum(free.values())} were free"
            dop = possible
        if not admission.meets_minimum(dop, requested, settings.min_percent):
            return Grant(Placement(home), f"{reason}; below parallel_min_percent", "ORA-12827")
        if dop == 1:
            return Grant(Placement(home), reason)
        grant = Grant(placement, reason, group=cursor.job.consumer_group)
        taken = {}
        for node, count in Counter(node for width in widths for node in placement.servers[:width]).items():
            self._retire(node)
            taken[node], started = self._take(node, count)
            grant.started = max(grant.started, started)
        grant.sets = [[taken[node].popleft() for node in placement.servers[:width]] for width in widths]
        self._group_busy[grant.group] += grant.servers
        self._sample()
        return grant

    def _take(self, node: int, count: int) -> tuple[deque[Slave], int]:
        """The lowest-numbered free servers, and how many of them had to be started."""
        free = [slave for slave in self.slaves[node] if not slave.is_busy]
        taken = [slave for slave in free if slave.is_alive][:count]
        now_s = self._env.now_s
        for slave in taken:
            slave.idle_s += now_s - slave.since_s
        started = count - len(taken)
        if started:
            taken += [slave for slave in free if not slave.is_alive][:started]
            taken += [self._new_slot(node) for _ in range(count - len(taken))]
            for slave in taken[-started:]:
                self._set_alive(slave, True)
        for slave in taken:
            slave.since_s = now_s
            slave.is_busy = True
            slave.sessions += 1
        self._busy[node] += count
        self.statistics["Servers Started"] += started
        self.statistics["Servers Highwater"] = max(self.statistics["Servers Highwater"], sum(self._busy))
        return deque(taken), started

    def _retire(self, node: int) -> None:
        idle_s = self._settings.idle_s
        now_s = self._env.now_s
        for slave in self.slaves[node][self._settings.min_servers :]:
            if slave.is_alive and not slave.is_busy and now_s - slave.since_s >= idle_s:
                slave.idle_s += idle_s
                self._set_alive(slave, False)
                self.statistics["Servers Shutdown"] += 1

    def _new_slot(self, node: int) -> Slave:
        self.slaves[node].append(Slave(node, len(self.slaves[node])))
        return self.slaves[node][-1]

    def _set_alive(self, slave: Slave, is_alive: bool) -> None:
        self._memories[slave.node].take((is_alive - slave.is_alive) * self._settings.process_bytes)
        slave.is_alive = is_alive

    def _elapse(self, slave: Slave) -> float:
        since_s = slave.since_s
        slave.since_s = self._env.now_s
        return slave.since_s - since_s

    def _sample(self) -> None:
        sample = PoolSample(self._env.now_s, sum(self._busy), sum(map(len, self._queues.values())))
        if self.samples[-1].time_s == sample.time_s:
            self.samples.pop()
        self.samples.append(sample)
