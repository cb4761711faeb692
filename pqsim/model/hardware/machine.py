"""The whole machine, assembled from its parts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from pqsim.model.hardware.cpu import Cpu, output
from pqsim.model.hardware.degraded import Mirrors, Parity, Rebuild, slowed
from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.disk import Disk, ReadCache, disk_class
from pqsim.model.hardware.environment import Environment
from pqsim.model.hardware.metered import MeteredChannel
from pqsim.model.hardware.stream import Path
from pqsim.model.hardware.striping import Striping, draw_rounds
from pqsim.model.result import storage_devices
from pqsim.oracle.site import Site
from pqsim.oracle.storage.layout import Datafile, Layout
from pqsim.spec import hardware

PAGE_BYTES = 4096


class Memory:
    """A node's RAM. What is in use beyond it is on the swap disk, each page as likely as any other."""

    def __init__(self, size_bytes: float) -> None:
        self._size_bytes = size_bytes
        self.used_bytes = self.peak_bytes = 0.0

    def take(self, size_bytes: float) -> None:
        """A negative size gives memory back."""
        self.used_bytes += size_bytes
        self.peak_bytes = max(self.peak_bytes, self.used_bytes)

    @property
    def paged_share(self) -> float:
        return 1 - self._size_bytes / self.used_bytes if self.used_bytes > self._size_bytes else 0


@dataclass(frozen=True, slots=True)
class Node:
    cpu: Cpu
    memory: Memory
    adapter: Channel | None
    outbound: Channel
    inbound: Channel
    log_writer: Channel


def read_cache_hit_share(site: Site, name: str) -> float:
    """The caches of a storage group's controllers, over its tables and indexes. Above 1, every read hits."""
    spec = site.scenario.hardware
    group = spec.storage[name]
    controllers = group.controllers * (spec.nodes if spec.is_local(name) else 1)
    segments = [stored.segment for stored in site.dictionary.objects]
    data_bytes = sum(each.size_bytes for each in segments if site.layout.group(each.tablespace) == name)
    return controllers * group.controller.read_cache_bytes / data_bytes if group.controller and data_bytes else 0.0


def _read_caches(site: Site, rng: Callable[[str], Random]) -> Iterator[tuple[str, ReadCache]]:
    for name, group in site.scenario.hardware.storage.items():
        if group.controller and group.controller.read_cache_bytes:
            hit_share = read_cache_hit_share(site, name)
            yield name, ReadCache(hit_share, group.controller.cache_latency_s, rng(f"{name} read cache"))


class Machine:
    def __init__(self, env: Environment, site: Site, rng: Callable[[str], Random]) -> None:
        scenario = site.scenario
        layout = site.layout
        self._outage = site.outage
        self._spec = spec = scenario.hardware
        self._memory_bytes = site.settings.pages_above_bytes
        self.latency_s = spec.interconnect.latency_s
        self.nodes = [self._node(env, n, scenario.costs.context_switch_cycles) for n in range(spec.nodes)]
        self._controllers: dict[str, Channel] = {}
        self._storage_cpus: dict[str, Device] = {}
        self._read_caches = dict(_read_caches(site, rng))
        self.asked = Device("all datafiles", "file", "datafiles")
        self.disks: list[Disk] = []
        group_disks = {name: group.disk.with_defaults() for name, group in spec.storage.items()}
        classes = {name: disk_class(disk) for name, disk in group_disks.items()}
        for number, drive in enumerate(layout.drives):
            disk = group_disks[drive.group]
            if number in site.outage.slow:
                disk = slowed(disk, scenario.failures.slowdown)
            made = classes[drive.group](drive.name, storage_devices(drive.group, "disk"), disk, rng)
            self.disks.append(self._attach(made, drive.group, site.outage.controllers[number]))
        self.rebuilds = dict(self._rebuilds(layout))
        self._round_draws = draw_rounds(rng("striping"))
        self._asm_files = {
            file for name, files in layout.files.items() if layout.tablespaces[name].striping == "asm" for file in files
        }
        self._columns_of = cache(self._columns)
        self._paths: dict[tuple[Datafile, int, bool], Path] = {}

    @property
    def devices(self) -> list[Device]:
        links = [link for node in self.nodes for link in (node.outbound, node.inbound) if len(self.nodes) > 1]
        adapters = [node.adapter for node in self.nodes if node.adapter]
        cpus = [node.cpu for node in self.nodes]
        storage = [*self.disks, *self._controllers.values(), *self._storage_cpus.values()]
        return [*cpus, *storage, *adapters, *links, *(node.log_writer for node in self.nodes)]

    def path(self, file: Datafile, node: int, write: bool) -> Path:
        """A disk that belongs to another node is reached through that node's adapter and the interconnect."""
        if not (path := self._paths.get((file, node, write))):
            owner = node if file.node is None else file.node
            channels = [self.nodes[owner].adapter]
            if owner != node:
                sender, receiver = (node, owner) if write else (owner, node)
                channels += [self.nodes[sender].outbound, self.nodes[receiver].inbound]
            columns = self._columns_of(file, write)
            latency_s = 2 * self.latency_s * (owner != node)
            striping = Striping(len(columns), file.unit_bytes, file in self._asm_files, self._round_draws)
            path = Path(file, columns, striping, tuple(filter(None, channels)), latency_s, owner != node, self.asked)
            self._paths[file, node, write] = path
        return path

    def offload_hz(self, group: str) -> float:
        """Cycles a second behind each of a storage group's controllers."""
        cpu = self._spec.storage[group].offload
        return cpu.cycles_per_s * output(cpu, cpu.cores * cpu.threads_per_core) if cpu else 0

    def _columns(self, file: Datafile, write: bool) -> tuple[tuple[Disk, ...], ...]:
        """A lost file keeps its disks: no statement gets as far as using it, and paging is taken to be protected."""
        down = self._outage.down if self._outage.down and self._outage.is_degraded(file) else set()
        return tuple(
            (self._stand_in(file, column),)
            if column[0] in down and (file.parity or not write)
            else tuple(self.disks[drive] for drive in column if drive not in down)
            for column in file.columns
        )

    def _stand_in(self, file: Datafile, column: tuple[int, ...]) -> Disk:
        missing = self.disks[column[0]]
        sources = [self.disks[drive] for drive in self._outage.sources(file, column)]
        return Parity(missing, sources) if file.parity else Mirrors(missing, sources, file.unit_bytes)

    def _rebuilds(self, layout: Layout) -> Iterator[tuple[int, Rebuild]]:
        """A disk is rebuilt in the way of the first tablespace that protects it. Its spare takes its name."""
        for drive in self._outage.rebuilding:
            files = [file for files in layout.files.values() for file in files if self._outage.is_degraded(file)]
            if place := next(((file, column) for file in files for column in file.columns if column[0] == drive), None):
                rate = self._outage.rebuild_bytes_per_s(drive)
                capacity_bytes = layout.drives[drive].capacity_bytes
                yield drive, Rebuild(self._stand_in(*place), self.disks[drive], rate, capacity_bytes)

    def _channel(self, name: str, kind: str, group: str, spec: hardware.Adapter) -> Channel:
        if spec.is_metered:
            return MeteredChannel(name, kind, group, spec)
        return Channel(name, kind, group, spec.bandwidth_bytes_per_s, spec.iops)

    def _node(self, env: Environment, number: int, switch_cycles: float) -> Node:
        spec = self._spec
        name = f"node{number}"
        adapter = self._channel(f"{name}.adapter", "adapter", "adapters", spec.adapter) if spec.adapter else None
        outbound, inbound = (
            Channel(f"{name}.link_{way}", "interconnect", "interconnect", spec.interconnect.bandwidth_bytes_per_s)
            for way in ("out", "in")
        )
        cpu = Cpu(env, f"{name}.cpu", spec, number, switch_cycles)
        log_writer = Channel(f"{name}.log_writer", "log_writer", "the log writer", spec.log_writer_rate_bytes_per_s)
        return Node(cpu, Memory(self._memory_bytes), adapter, outbound, inbound, log_writer)

    def _attach(self, disk: Disk, group: str, name: str) -> Disk:
        storage = self._spec.storage[group]
        if spec := storage.controller:
            if name not in self._controllers:
                self._controllers[name] = self._channel(name, "controller", storage_devices(group, "controller"), spec)
            disk.controller = self._controllers[name]
            disk.read_cache = self._read_caches.get(group)
            disk.write_cache_bytes += spec.write_cache_bytes * storage.controllers / storage.disks
            disk.gathers_stripes = spec.write_cache_bytes > 0
        if storage.offload:
            disk.storage_cpu = self._storage_cpus.setdefault(
                name, Device(f"{name}.cpu", "storage_cpu", f"{group} storage CPUs")
            )
        return disk
