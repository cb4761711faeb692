"""What a scenario's failures leave: the nodes that are up, the drives that answer, and the data that can be had."""

from collections.abc import Collection, Iterable

from pqsim.oracle.storage.layout import Datafile, Layout, Segment
from pqsim.spec.errors import invalid, unknown
from pqsim.spec.scenario import Scenario
from pqsim.spec.workload import Job

NO_INSTANCE = "ORA-01034"
CANNOT_READ = "ORA-01115"
CANNOT_WRITE = "ORA-01114"
_ASM_PARTNERS = 8  # the most disks that hold the copies of one disk's extents, since 11.2
_REBUILD_SHARE = 0.25  # of a disk's transfer rate; a guess


def nodes_for(scenario: Scenario, job: Job) -> tuple[int, ...]:
    """Where a job runs. If all its own nodes are lost, it fails over to the others, as a RAC service does."""
    every = range(scenario.hardware.nodes)
    lost = scenario.failures.lost_nodes or ()
    own = tuple(job.nodes or every)
    return tuple(n for n in own if n not in lost) or tuple(n for n in every if n not in lost) or own


class Outage:
    """Drives are known by their place in the layout's list."""

    def __init__(self, scenario: Scenario, layout: Layout) -> None:
        self._scenario = scenario
        self._layout = layout
        failures = scenario.failures
        drives = layout.drives
        lost_nodes = failures.lost_nodes or ()
        self.nodes_up = scenario.hardware.nodes - len(set(lost_nodes))
        self.slow = self._drives_named("slow_disks", failures.slow_disks)
        failed = self._drives_named("failed_disks", failures.failed_disks)
        self.controllers = self._controllers()
        """The controller that each drive is reached through."""
        cut_off = {
            number
            for number, drive in enumerate(drives)
            if drive.node in lost_nodes or self.controllers[number] in failures.lost_controllers
        }
        self.down = failed | cut_off
        self.rebuilding = sorted(failed - cut_off) if failures.rebuild else []
        self._tablespace_of = {file: name for name, files in layout.files.items() for file in files}
        self.lost_files = {file: name for file, name in self._tablespace_of.items() if self._is_lost(file)}
        """Those with data that is on no drive that answers, and their tablespaces."""

    def error(self, segment: Segment, write: bool) -> str | None:
        """What a statement that reads or writes a segment fails with."""
        is_lost = any(piece.file in self.lost_files for piece in segment.pieces)
        return (CANNOT_WRITE if write else CANNOT_READ) if is_lost else None

    def is_degraded(self, file: Datafile) -> bool:
        """Whether a file lacks a drive, and can do without it."""
        return file in self._tablespace_of and file not in self.lost_files and bool(self.down & file.footprint().keys())

    def sources(self, file: Datafile, column: tuple[int, ...]) -> list[int]:
        """The drives that are read in place of a column's first: all of them under parity, or else any one."""
        firsts = [each[0] for each in file.columns]
        if file.parity:
            return self._up(firsts)
        if self._layout.tablespaces[self._tablespace_of[file]].striping != "asm":
            return self._up(column)
        # ASM scatters a disk's copies over several partners, in other failure groups where there are any.
        place = firsts.index(column[0])
        drives = self._layout.drives
        after = self._up(firsts[place:] + firsts[:place])
        apart = [drive for drive in after if drives[drive].controller != drives[column[0]].controller]
        return (apart or after)[:_ASM_PARTNERS]

    def rebuild_bytes_per_s(self, drive: int) -> float:
        disk = self._scenario.hardware.storage[self._layout.drives[drive].group].disk
        return self._scenario.failures.rebuild_rate_bytes_per_s or _REBUILD_SHARE * disk.transfer_rate_bytes_per_s

    def _up(self, drives: Iterable[int]) -> list[int]:
        return [drive for drive in drives if drive not in self.down]

    def _is_lost(self, file: Datafile) -> bool:
        return bool(self.down) and sum(not self._up(column) for column in file.columns) > file.parity

    def _drives_named(self, key: str, names: tuple[str, ...]) -> set[int]:
        numbers = {drive.name: number for number, drive in enumerate(self._layout.drives)} if names else {}
        self._check_names(key, "disk", names, numbers)
        return {numbers[name] for name in names}

    def _controllers(self) -> list[str]:
        """Under multipath, a lost controller's drives go round-robin to their group's other controllers."""
        drives = self._layout.drives
        lost = self._scenario.failures.lost_controllers
        names = [drive.controller for drive in drives]
        self._check_names("lost_controllers", "controller", lost, dict.fromkeys(names))
        for turn, number in enumerate([number for number, name in enumerate(names) if name in lost]):
            drive = drives[number]
            peers = dict.fromkeys(d.controller for d in drives if (d.group, d.node) == (drive.group, drive.node))
            left = [name for name in peers if name not in lost]
            if left and self._scenario.hardware.storage[drive.group].multipath:
                names[number] = left[turn % len(left)]
        return names

    def _check_names(self, key: str, noun: str, names: tuple[str, ...], valid: Collection[str]) -> None:
        for name in names:
            if name not in valid:
                raise invalid(self._scenario, f"failures.{key}", unknown(noun, name, valid))
