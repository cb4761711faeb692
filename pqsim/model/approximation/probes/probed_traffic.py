"""Loads in a probe that go on steadily: short calls, background reads, a rebuild and the database writers."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Generator, Hashable
from itertools import accumulate, count
from typing import Any

import numpy as np
import simpy

from pqsim.model.approximation.constants import SAMPLE
from pqsim.model.approximation.loads import BackgroundReads, CallLoad, DirtyBlocks, Rebuilding
from pqsim.model.approximation.probes.measurement import CallTimes, Measurement, Member
from pqsim.model.execution.addresses import AddressGenerator
from pqsim.model.execution.coordinator import Coordinator
from pqsim.model.execution.database import Database
from pqsim.model.execution.phase_run import PhaseOutcome, run_requests
from pqsim.model.execution.phase_work import PhaseWork
from pqsim.model.execution.process import Steps
from pqsim.model.workload.background import BackgroundLoad
from pqsim.model.workload.jobs import FAILURE_PAUSE_S
from pqsim.model.workload.times import BATCHES, Column
from pqsim.oracle.site import Cursor


class Calls(Member):
    """Whole executions, each led by its own coordinator."""

    def __init__(self, database: Database, load: CallLoad, sessions: int, think_s: float, running: int) -> None:
        """With no sessions, calls arrive with `think_s` between them. So many are `running` at the start."""
        super().__init__(database)
        self._load = load
        self._rng = database.rng(f"{load.name} calls")
        self._think_s = think_s
        self._numbers = count()
        self._ended: defaultdict[Cursor, list[tuple[float, float, float, bool, float]]] = defaultdict(list)
        self._examples: defaultdict[Cursor, list[tuple[Coordinator, float]]] = defaultdict(list)
        self._io_bytes: defaultdict[Cursor, dict[object, float]] = defaultdict(dict)  # by phase
        self._works: dict[Hashable, PhaseWork] = {}
        self._untried = list(load.shares)  # so that a rare statement is seen at all
        self.ended = self.running = 0
        for number in range(sessions):
            self._env.process(
                self._session(load.homes[number % len(load.homes)] if sessions > 1 else None, number < running)
            )
        if not sessions:
            self._env.process(self._arrive(running))

    @property
    def units(self) -> int:
        return sum(map(len, self._ended.values()))

    def warmed_up(self) -> None:
        self._ended.clear()
        self._examples.clear()
        self._untried = list(self._load.shares)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        """Each statement has its true share, whatever chance gave it."""
        found = Measurement(0, 0)
        seen = sum(self._load.shares[cursor] for cursor in self._ended)
        deviations_s = np.zeros(BATCHES)
        first_s = min(rows[0][0] for rows in self._ended.values())
        for cursor, rows in self._ended.items():
            share = self._load.shares[cursor] / seen
            end_s, elapsed_s, queued_s, is_done, cpu_s = np.array(rows, dtype=float).T
            weight = weigh(end_s)
            weight /= weight.sum()
            batch = np.minimum(BATCHES * (end_s - first_s) // (self._env.now - first_s or 1), BATCHES - 1)
            examples = self._examples[cursor]
            found.calls[cursor] = CallTimes(
                elapsed_s, queued_s, is_done, weight, batch, examples, float(weight @ cpu_s)
            )
            mean_s = float(weight @ elapsed_s)
            found.time_s += share * mean_s
            deviations_s += share * np.bincount(batch.astype(int), weight * (elapsed_s - mean_s), BATCHES)
            for execution, _ in examples:
                phases = execution.phases
                found.time.add(execution.time, share / len(examples))
                found.io_bytes += share / len(examples) * sum(self._io_bytes[cursor][each.phase] for each in phases)
                found.starts += share / len(examples) * sum(len(p) for each in phases for p in each.outcome.processes)
        found.starts += 1
        error = math.sqrt(deviations_s @ deviations_s * BATCHES / (BATCHES - 1)) / (found.time_s or 1)
        found.error = error if self.units > BATCHES else 1 / math.sqrt(self.units)
        return found

    def _session(self, home: int | None, is_running: bool) -> Steps:
        while True:
            if self._think_s and not is_running:
                yield self._env.timeout(self._think_s * self._rng.expovariate(1))
            is_running = False
            since_s = self._env.now
            yield from self._call(home)
            if self._env.now == since_s and not self._think_s:
                yield self._env.timeout(FAILURE_PAUSE_S)

    def _arrive(self, running: int) -> Steps:
        for _ in range(running):
            self._env.process(self._call(None))
        while True:
            yield self._env.timeout(self._think_s * self._rng.expovariate(1))
            if self.running < self._load.most_at_once:
                self._env.process(self._call(None))

    def _call(self, home: int | None) -> Steps:
        load = self._load
        cursor = self._untried.pop() if self._untried else self._rng.choices(list(load.shares), load.shares.values())[0]  # type: ignore[arg-type]
        home = load.homes[next(self._numbers) % len(load.homes)] if home is None else home
        execution = Coordinator(self._database, cursor, home, self._run_phase)
        self.running += 1
        yield from execution.run()
        self.running -= 1
        self.ended += 1
        elapsed_s = self._env.now - execution.start_s
        is_done = execution.status == "done"
        self._ended[cursor].append((self._env.now, elapsed_s, execution.queued_s, is_done, execution.time.cpu_s))
        if len(self._examples[cursor]) < SAMPLE:
            self._examples[cursor].append((execution, elapsed_s))

    def _run_phase(self, database: Database, work: PhaseWork, home: int) -> Generator[simpy.Event, Any, PhaseOutcome]:
        """An example stands for many calls, so it is given their mean I/O."""
        if not work.segments:  # the cache is frozen, so like phases need be worked out only once
            work = self._works.setdefault((work.phase, *work.paged_shares.items()), work)
        outcome = yield from run_requests(database, work, home)
        if len(self._examples[work.cursor]) >= SAMPLE and work.phase in self._io_bytes[work.cursor]:
            return outcome
        self._io_bytes[work.cursor][work.phase] = work.io_bytes
        return outcome._replace(traffic=work.traffic)


class Reads(Member):
    def __init__(self, database: Database, load: BackgroundReads, is_alone: bool, is_overload: bool) -> None:
        super().__init__(database)
        self._background = background = BackgroundLoad(database, load.job)
        if is_alone:
            self._env.process(self._one_at_a_time())
        else:
            background.take_cpu(1)
            self._env.process(background.run(self._env.event(), is_overload))

    @property
    def units(self) -> int:
        return int(self._background.requests)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        load = self._background
        return Measurement(
            load.response_s / load.requests, 1 / math.sqrt(load.requests), 0, load.bytes_per_s / load.requests_per_s
        )

    def _one_at_a_time(self) -> Steps:
        while True:
            yield self._env.timeout(self._background.issue() - self._env.now)


class Copying(Member):
    def __init__(self, database: Database, load: Rebuilding) -> None:
        super().__init__(database)
        self._rebuild = database.machine.rebuilds[load.drive]
        self._env.process(self._rebuild.run(self._env, self._env.event()))

    @property
    def units(self) -> int:
        return int(self._rebuild.requests)

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        return Measurement(self._rebuild.spent_s / self._rebuild.requests, 1 / math.sqrt(self._rebuild.requests))


class Writing(Member):
    def __init__(self, database: Database, load: DirtyBlocks) -> None:
        super().__init__(database)
        self._nodes = len(load.nodes)
        self._blocks = 0
        for node in load.nodes:
            # Each process dirties blocks in a place of its own, so a writer goes from one to another.
            places = {
                AddressGenerator(
                    database.files, node, io, segment, number, segment.size_bytes / io.request_bytes
                ): blocks / len(homes)
                for io, segment, blocks, homes in load.kinds
                for number, home in enumerate(homes)
                if home == node
            }
            for _ in range(database.site.settings.writers):
                self._env.process(self._write(list(places), list(accumulate(places.values()))))

    @property
    def units(self) -> int:
        return self._blocks // self._nodes

    def measurement(self, weigh: Callable[[Column], Column]) -> Measurement:
        return Measurement(self._env.now / self.units, 1 / math.sqrt(self.units))

    def _write(self, places: list[AddressGenerator], cumulative_blocks: list[float]) -> Steps:
        """A writer that never runs out of blocks."""
        batch = self._database.writer_batch
        while True:
            addresses = places[bisect_left(cumulative_blocks, self._database.files.random() * cumulative_blocks[-1])]
            yield self._env.timeout(addresses.issue(self._env.now, batch)[0] - self._env.now)
            self._blocks += batch
