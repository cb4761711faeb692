"""Steps of a scenario's plan while they are being made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pqsim.importers.draft import Key
from pqsim.importers.plans.printed_plan import PlanLine
from pqsim.spec.combined_imports import ratio_key, selectivity_key


@dataclass(eq=False)
class Step:
    name: str
    keys: dict[str, Any]
    """A value may be a `Chain`, or a list of them."""
    lines: list[PlanLine]
    """The lines of Oracle's plan that it stands for."""
    rows: float = 0
    """How many come in, or a source goes through."""
    row_bytes: float = 0
    method: str = ""
    """A redistribution's method, as Oracle names it."""
    from_servers: bool = False
    """Whether servers had the rows before it."""
    other_rows: float = 0
    """Those of a join's build."""


@dataclass(eq=False)
class Chain:
    """Steps so far, and the rows that pqsim will find at their end."""

    steps: list[Step]
    rows: float
    row_bytes: float
    in_servers: bool = False
    change: Step | None = None
    """What writes the rows. It has to come last, whereas Oracle's plan goes on above it."""
    nesting: int = field(default=0, init=False)

    def add(self, name: str, keys: dict[str, Any], *lines: PlanLine) -> Step:
        """Keys whose value is None are left out."""
        given = {key: value for key, value in keys.items() if value is not None}
        step = Step(name, given, list(lines), self.rows, self.row_bytes, from_servers=self.in_servers)
        self.steps.append(step)
        self.nesting = max([self.nesting, *(chain.nesting + 1 for chain in _chains_in(step))])
        return step

    def absorb(self, line: PlanLine) -> None:
        """Counts a line that needs no step of its own as part of the last."""
        self.steps[-1].lines.append(line)

    def last(self, name: str) -> Step | None:
        return self.steps[-1] if self.steps[-1].name == name else None

    def sent(self, methods: str) -> Step | None:
        """The last step, if it is a send by one of some methods."""
        send = self.last("redistribute")
        return send if send and re.match(methods, send.method) else None

    def sent_by_servers(self, methods: str) -> bool:
        send = self.sent(methods)
        return bool(send and send.from_servers)

    def pop_step(self) -> Step:
        """Removes the last step, because the step about to be added implies it."""
        step = self.steps.pop()
        self.rows = step.rows
        self.in_servers = step.from_servers
        return step

    def add_filter(self, rows: float | None, *lines: PlanLine) -> None:
        """A filter that leaves so many rows."""
        kept = min(self.rows, rows or self.rows)
        self.add("filter", {"selectivity": selectivity_key(kept, self.rows)}, *lines)
        self.rows = kept

    def enter_servers(self) -> None:
        if not self.in_servers:
            self.add("redistribute", {})
            self.in_servers = True

    def close(self) -> None:
        """Ends a whole plan. Its last send is implied, so it is dropped, unless the coordinator then writes."""
        if self.last("serial") and (self.change is None or self.change.from_servers):
            lines = self.pop_step().lines
            self.steps[-1].lines += lines
        if self.change:
            self.steps.append(self.change)
            self.change = None

    def every_chain(self) -> Iterator["Chain"]:
        yield self
        for step in self.steps:
            for chain in _chains_in(step):
                yield from chain.every_chain()

    def every_step(self) -> Iterator[Step]:
        for step in self.steps:
            yield step
            for chain in _chains_in(step):
                yield from chain.every_step()

    def written(self, key: Key, comments: dict[Key, str]) -> list[Any]:
        """As a scenario has it under `key`. Adds a comment for each step, naming the lines that it came from."""
        plan: list[Any] = []
        for number, step in enumerate(self.steps):
            keys = {}
            for name, value in sorted(step.keys.items(), key=lambda item: isinstance(item[1], Chain | list)):
                inner = (*key, number, step.name, name)
                if isinstance(value, list):
                    value = [chain.written((*inner, at), comments) for at, chain in enumerate(value)]
                keys[name] = value.written(inner, comments) if isinstance(value, Chain) else value
            plan.append({step.name: keys} if keys else step.name)
            if step.lines and step.lines[0].id >= 0:
                comments[(*key, number)] = f"{step.lines[0].id} {step.lines[0].operation}"
        return plan


def fanout(out: float, rows: float) -> float:
    return ratio_key(out / rows)


def _chains_in(step: Step) -> list[Chain]:
    values = (value if isinstance(value, list) else [value] for value in step.keys.values())
    return [each for value in values for each in value if isinstance(each, Chain)]
