"""The whole machine, assembled from its parts."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import simpy

from pqsim.model.hardware.cpu import Cpu, output
from pqsim.model.hardware.device import Channel, Device
from pqsim.model.hardware.disk import Disk, Flash, SpinningDisk
from pqsim.oracle.layout import Datafile, Layout
from pqsim.spec.scenario import Scenario

PAGE_BYTES = 4096


class Memory:
    """A node's RAM. What is in use beyond it is on the swap disk, each page as likely as any other."""

    def __init__(self, size_bytes: int) -> None:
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


@dataclass(frozen=True, slots=True)
class Path:
    """A datafile's disks, and what lies between them and one node."""

    file: Datafile
    columns: tuple[tuple[Disk, ...], ...]
    channels: tuple[Channel, ...]  # beyond the controllers
    latency_s: float
    is_remote: bool


class Machine:
    def __init__(
        self, env: simpy.Environment, scenario: Scenario, layout: Layout, rng: Callable[[str], Random]
    ) -> None:
        self._spec = spec = scenario.hardware
        self.latency_s = spec.interconnect.latency_s
        self.nodes = [self._node(env, f"node{n}", scenario.costs.context_switch_cycles) for n in range(spec.nodes)]
        self._controllers: dict[str, Channel] = {}
        self._storage_cpus: dict[str, Device] = {}
        self.disks: list[Disk] = []
        for drive in layout.drives:
            disk, group = spec.storage[drive.group].disk, f"{drive.group} disks"
            made = (
                SpinningDisk(drive.name, group, disk, rng(drive.name)) if disk.rpm else Flash(drive.name, group, disk)
            )
            self.disks.append(self._attach(made, drive.group, drive.controller))
        self._paths: dict[tuple[Datafile, int, bool], Path] = {}

    @property
    def devices(self) -> list[Device]:
        links = [link for node in self.nodes for link in (node.outbound, node.inbound) if len(self.nodes) > 1]
        adapters = [node.adapter for node in self.nodes if node.adapter]
        cpus = [node.cpu for node in self.nodes]
        return [*cpus, *self.disks, *self._controllers.values(), *self._storage_cpus.values(), *adapters, *links]

    def path(self, file: Datafile, node: int, write: bool) -> Path:
        """A disk that belongs to another node is reached through that node's adapter and the interconnect."""
        if (file, node, write) not in self._paths:
            owner = node if file.node is None else file.node
            channels = [self.nodes[owner].adapter]
            if owner != node:
                sender, receiver = (node, owner) if write else (owner, node)
                channels += [self.nodes[sender].outbound, self.nodes[receiver].inbound]
            columns = tuple(tuple(self.disks[drive] for drive in column) for column in file.columns)
            latency_s = 2 * self.latency_s * (owner != node)
            self._paths[file, node, write] = Path(
                file, columns, tuple(filter(None, channels)), latency_s, owner != node
            )
        return self._paths[file, node, write]

    def offload_hz(self, group: str) -> float:
        """Cycles a second behind each of a storage group's controllers."""
        cpu = self._spec.storage[group].offload
        return cpu.clock_hz * output(cpu, cpu.cores * cpu.threads_per_core) if cpu else 0

    def _node(self, env: simpy.Environment, name: str, switch_cycles: float) -> Node:
        spec, adapter = self._spec, None
        if spec.adapter:
            adapter = Channel(
                f"{name}.adapter", "adapter", "adapters", spec.adapter.bandwidth_bytes_per_s, spec.adapter.iops
            )
        outbound, inbound = (
            Channel(f"{name}.link_{way}", "interconnect", "interconnect", spec.interconnect.bandwidth_bytes_per_s)
            for way in ("out", "in")
        )
        return Node(
            Cpu(env, f"{name}.cpu", spec.cpu, switch_cycles), Memory(spec.memory_bytes), adapter, outbound, inbound
        )

    def _attach(self, disk: Disk, group: str, name: str) -> Disk:
        storage = self._spec.storage[group]
        if spec := storage.controller:
            if name not in self._controllers:
                self._controllers[name] = Channel(
                    name, "controller", f"{group} controllers", spec.bandwidth_bytes_per_s, spec.iops
                )
            disk.controller = self._controllers[name]
            disk.write_cache_bytes = spec.write_cache_bytes * storage.controllers / storage.disks
        if storage.offload:
            disk.storage_cpu = self._storage_cpus.setdefault(
                name, Device(f"{name}.cpu", "storage_cpu", f"{group} storage CPUs")
            )
        return disk
