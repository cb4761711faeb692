"""A case's tablespaces: which are busy, which disks each may use, and what it takes to rebuild one."""

from collections.abc import Mapping
from dataclasses import dataclass

from pqsim.model.result import TablespaceIo
from pqsim.spec.database import Tablespace
from pqsim.spec.hardware import Storage
from pqsim.studies.advice.case import Case
from pqsim.studies.advice.change import Change, sql_name, typed_disks, typed_name

_BUSY_SHARE = 0.03  # of the bytes or requests; one disk can limit with only this much


@dataclass(frozen=True)
class UsedTablespace:
    """A tablespace that the run used."""

    case: Case
    name: str
    io: TablespaceIo

    @property
    def spec(self) -> Tablespace:
        return self.case.scenario.database.tablespaces[self.name]

    @property
    def group(self) -> str:
        return self.case.site.layout.group(self.name)

    @property
    def storage(self) -> Storage:
        return self.case.scenario.hardware.storage[self.group]

    @property
    def disks(self) -> set[int]:
        return disks_of(self.case, self.name)

    @property
    def is_a_limit(self) -> bool:
        return self.case.is_limited_by("disk", "controller", group=self.group) or self.case.is_limited_by("writer")

    def keys(self, values: Mapping[str, str]) -> dict[str, str]:
        return {f"database.tablespaces.{self.name}.{key}": value for key, value in values.items()}

    def rebuilt(self, topic: str, title: str, values: Mapping[str, str], *rules: str) -> Change:
        """A change that is made outside the database or by new files, so the DDL can only be an outline."""
        name = sql_name(self.name)
        spec = self.spec
        if spec.temp and self.case.site.release.is_oracle7:
            lines = [f"CREATE TABLESPACE <new> DATAFILE <files>;  -- to replace {name}"]
            lines.append("ALTER USER <user> TEMPORARY TABLESPACE <new>;")
        elif spec.temp:
            lines = [f"ALTER TABLESPACE {name} ADD TEMPFILE <files>;  -- then drop the old ones"]
        elif spec.redo:
            lines = ["ALTER DATABASE ADD LOGFILE <files>;  -- then drop the old groups"]
        else:
            move = "export and import" if self.case.site.release.is_oracle7 else "ALTER TABLE ... MOVE"
            lines = [f"CREATE TABLESPACE <new> DATAFILE <files>;  -- then {move} what is in {name}"]
        caveat = "" if spec.temp else f"{self.name} must be rebuilt."
        if spec.redundancy == "none" and not spec.temp and values.keys() & {"disks", "striping", "nodes"}:
            caveat += " It has no redundancy, so the loss of any one of its disks would hit every table in it."
        return Change(f"{topic} of {self.name}", title, self.keys(values), tuple(lines), rules, caveat)

    def placed(self, disks: set[int], group: str | None = None) -> dict[str, str]:
        """The values that put it on these disks, striped."""
        values = {"disks": typed_disks(disks)} | ({"storage": typed_name(group)} if group else {})
        is_uneven = self.spec.striping == "both" and len(disks) % (self.spec.width or 1)
        return values | ({"striping": "os"} if self.spec.striping == "none" or is_uneven else {})


def busy_spaces(case: Case) -> list[UsedTablespace]:
    used = case.result.tablespaces
    total_bytes = sum(io.read_bytes + io.written_bytes for io in used)
    requests = sum(io.reads + io.writes for io in used)
    return [
        UsedTablespace(case, io.name, io)
        for io in used
        if io.read_bytes + io.written_bytes > _BUSY_SHARE * total_bytes or io.reads + io.writes > _BUSY_SHARE * requests
    ]


def disks_of(case: Case, tablespace: str) -> set[int]:
    storage = case.scenario.hardware.storage[case.site.layout.group(tablespace)]
    return set(case.scenario.database.tablespaces[tablespace].disks or range(storage.disks))


def available_disks(case: Case, group: str, name: str, idle: bool) -> set[int]:
    """The group's disks that a tablespace may use: never the redo logs', nor if `idle` a busy tablespace's."""
    spaces = case.scenario.database.tablespaces
    busy = {space.name for space in busy_spaces(case)} if idle else set()
    is_redo = name in spaces and spaces[name].redo
    others = [other for other in spaces if other != name and (other in busy or spaces[other].redo or is_redo)]
    taken = [disks_of(case, other) for other in others if case.site.layout.group(other) == group]
    return set(range(case.scenario.hardware.storage[group].disks)).difference(*taken)
