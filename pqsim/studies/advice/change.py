"""A change that could be tried: what pqsim is told, and what the DBA would do."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

Price = Literal["free", "risk", "purchase"]
"""What a change takes: only work, some safety or Oracle's support, or money."""


@dataclass(frozen=True)
class Change:
    topic: str
    """Changes on one topic are alternatives, and only the best of them is advised."""
    title: str
    settings: Mapping[str, str]
    """Dotted keys, and their values as typed after `--set KEY=`."""
    oracle: tuple[str, ...] = ()
    """Lines of init.ora, DDL or hints."""
    rules: tuple[str, ...] = ()
    """The ids of the tuning rules behind it, as `pqsim rules` takes them."""
    caveat: str = ""
    """What the simulation cannot judge."""
    price: Price = "free"
    adds_servers: bool = False
    """Whether all that it does is to set more parallel servers to work."""

    def along_with(self, needed: "Change") -> "Change":
        """With another that it needs to be of use, whose title goes on from this one's."""
        return replace(
            self,
            title=f"{self.title}, {needed.title}",
            settings={**self.settings, **needed.settings},
            oracle=self.oracle + needed.oracle,
            rules=tuple(dict.fromkeys(self.rules + needed.rules)),
            caveat=f"{self.caveat} {needed.caveat}".strip(),
        )


def merged(changes: Iterable[Change]) -> dict[str, str]:
    """The settings of changes made one after another."""
    return {key: value for change in changes for key, value in change.settings.items()}


def in_effect(changes: Sequence[Change]) -> tuple[Change, ...]:
    """Without any that later ones replace."""
    return tuple(change for n, change in enumerate(changes, start=1) if change.settings.keys() - merged(changes[n:]))


def round_size(size_bytes: float) -> int:
    """Down to two digits or so of a unit, as a DBA would type it."""
    unit_bytes = next((unit for unit in (2**30, 2**20) if size_bytes >= 4 * unit), 2**10)
    return max(1, int(size_bytes // unit_bytes)) * unit_bytes


def typed_disks(disks: Iterable[int]) -> str:
    numbers = sorted(disks)
    is_range = len(numbers) > 1 and numbers[-1] - numbers[0] == len(numbers) - 1
    return f"{numbers[0]}..{numbers[-1]}" if is_range else json.dumps(numbers, separators=(",", ":"))


def typed_name(name: str) -> str:
    """Quoted if `--set` might read it as anything but text."""
    return name if name.isidentifier() and name.lower() != "null" else json.dumps(name)


def sql_name(name: str) -> str:
    """A user's name as an identifier that cannot end the statement, line or hint that it stands in."""
    if re.fullmatch(r"[A-Za-z][\w$#]*(\.[A-Za-z][\w$#]*)?", name, re.ASCII):
        return name
    return '"' + "".join(c if c.isprintable() and c not in '"*&' else "_" for c in name) + '"'


def hint_name(table: str) -> str:
    """Oracle ignores a hint that names a table with its schema."""
    name = sql_name(table)
    return name if name.startswith('"') else name.rpartition(".")[2]


def hint(statement: str, text: str) -> str:
    return f"/*+ {text} */  -- in {sql_name(statement)}"
