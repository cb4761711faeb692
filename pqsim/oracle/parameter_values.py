"""The value that each init.ora parameter has in a session: as given, or its release's default.

Defaults are from Oracle's Database Reference and Oracle7 Tuning, except where marked as a guess.
"""

import math
from copy import copy
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar, cast

from pqsim.oracle.release import PARAMETER_RELEASES, Release
from pqsim.spec import limits
from pqsim.spec.costs import Costs, CostsRead
from pqsim.spec.errors import invalid
from pqsim.spec.parameters import SessionParameters, init_ora_name
from pqsim.spec.plan import Load, Statement
from pqsim.spec.scenario import Scenario

KB = 2**10
MB = 2**20
GB = 2**30
_BACKGROUND_PROCESSES = 15  # what PROCESSES keeps back from the pool, as in the 11.2 Reference
_SERVERS_AT_THE_CEILING = 5  # half of the PGA target, over the tenth of it that one work area may have
_WORK_AREA_PARAMETERS = {"pga_aggregate_target", "memory_target", "smm_max_size", "smm_px_max_size", "pga_max_size"}

T = TypeVar("T")


class Default(NamedTuple):
    """The value taken for a parameter that was not given."""

    value: Any
    basis: str
    is_oracles: bool  # Oracle would take the same, so it is no guess


class Settings:
    """Parameters in bytes and seconds, and the table of costs.

    Those that every run needs are resolved at once, and the rest when the engine first asks for them. So after a run,
    `defaults_used` and `has_read` tell which inputs the result rests on.
    """

    def __init__(self, scenario: Scenario, release: Release, job: str | None = None) -> None:
        self._scenario = scenario
        self._hardware = scenario.hardware
        self._job = job
        self.release = release
        self._given = _given(scenario, release, "database.parameters", scenario.database.parameters)
        if job in scenario.workload:
            self._given |= _given(scenario, release, f"workload.{job}.parameters", scenario.workload[job].parameters)
        self.defaults_used: dict[str, Default] = {}
        self.costs = cast(Costs, CostsRead(scenario.costs))
        cpu = scenario.hardware.cpu
        self.cpu_count = self._get("cpu_count", cpu.cores * cpu.threads_per_core, "cores x threads")
        self._resolve_io()
        self._resolve_sga()
        self.has_parallel_query = scenario.database.edition == "enterprise"
        self.policy = self._get("parallel_degree_policy", "manual")
        # AUTO and ADAPTIVE switch on Auto DOP for all statements, statement queuing and in-memory parallel execution.
        self.has_auto_policy = self.policy in ("auto", "adaptive")
        self.max_scans: int | None = self._given.get("parallel_default_max_scans")
        self.recovery_dop: int = self._given.get("recovery_parallelism", 0)
        self.are_areas_measured = False
        # A machine whose memory is not given is taken to have enough.
        self.pages_above_bytes = scenario.hardware.memory_bytes if scenario.hardware.given("memory") else math.inf
        self.process_bytes = scenario.costs.process_memory_bytes or (512 * KB if release.is_oracle7 else 4 * MB)

    @cached_property
    def defaults(self) -> dict[str, Default]:
        """Of every parameter that was not given, used or not."""
        fresh = Settings(self._scenario, self.release, self._job)
        for name, member in vars(Settings).items():
            if isinstance(member, cached_property) and name != "defaults":
                getattr(fresh, name)
        return fresh.defaults_used

    def has_read(self, cost: str) -> bool:
        """Whether a field of `costs` has been asked for."""
        return cost in vars(self.costs)

    def with_measured_areas(self, statement: Statement) -> Self:
        """A copy whose work areas are those measured in an imported run, unless a parameter sizes the PGA."""
        area_bytes = statement.work_area_bytes or statement.least_work_area_bytes
        if not area_bytes or not self.auto_work_areas or any(map(self._given.get, _WORK_AREA_PARAMETERS)):
            return self
        changed = copy(self)
        changed.are_areas_measured = True
        # On fewer nodes than the run had, each server still gets the measured area.
        sharing = math.ceil(statement.work_area_dop / min(statement.work_area_nodes, self._hardware.nodes))
        shared_bytes = area_bytes * sharing
        if not statement.work_area_bytes:
            changed.area_ceiling_bytes = max(area_bytes, self.area_ceiling_bytes)
            changed.px_ceiling_bytes = max(shared_bytes, self.px_ceiling_bytes)
        elif sharing > _SERVERS_AT_THE_CEILING:
            changed.area_ceiling_bytes = max(area_bytes, area_ceiling_bytes(2 * shared_bytes))
            changed.px_ceiling_bytes = shared_bytes
        else:
            changed.area_ceiling_bytes = area_bytes
            changed.px_ceiling_bytes = area_bytes * _SERVERS_AT_THE_CEILING
        changed.process_ceiling_bytes = math.inf  # the run did hold them all
        changed.pga_target_bytes = max(self.pga_target_bytes, 2 * changed.px_ceiling_bytes)
        changed.pga_limit_bytes = self.pga_limit_bytes if "pga_aggregate_limit" in self._given else 0
        return changed

    def with_measured_pool(self, servers: int) -> Self:
        """A copy whose pool has the servers that an imported run found free on each instance, unless it is sized."""
        if "parallel_max_servers" in self._given:
            return self
        changed = copy(self)
        changed.max_servers = min(self.max_servers, servers)
        return changed

    def allows_parallel(self, statement: Statement) -> bool:
        """Standard Edition has no parallel execution. A load's processes are sessions, which it does allow."""
        return self.has_parallel_query or isinstance(statement.plan[0].operation, Load)

    def _get(self, name: str, default: T, basis: str = "", is_oracles: bool = True) -> T:
        if name in self._given:
            value: T = self._given[name]
            return value
        if applies(name, self.release):
            self.defaults_used[name] = Default(default, basis or f"the default in {self.release}", is_oracles)
        return default

    def _guess(self, name: str, default: T, how: str = "") -> T:
        return self._get(name, default, f"a guess: {how}" if how else "a guess", is_oracles=False)

    # I/O and the SGA

    def _resolve_io(self) -> None:
        is_oracle7 = self.release.is_oracle7
        self.block_bytes = self._get("db_block_size", 2 * KB if is_oracle7 else 8 * KB)
        most_bytes = 64 * KB if is_oracle7 else MB  # the operating system's limit
        blocks = self._get("db_file_multiblock_read_count", max(1, most_bytes // self.block_bytes))
        self.read_bytes = max(1, min(blocks, most_bytes // self.block_bytes)) * self.block_bytes
        self.async_io = self._get("disk_asynch_io", True)
        self.filesystem_io = self._get("filesystemio_options", "none")
        compatible = [int(part) for part in str(self._given.get("compatible", "99")).split(".") if part.isdigit()]
        self.direct_reads = not [7] < compatible < [7, 1, 5]  # a bare 7 means the last of its line

    def _resolve_sga(self) -> None:
        is_oracle7 = self.release.is_oracle7
        given = self._given
        sga_bytes = given.get("sga_target") or given.get("memory_target", 0) * 6 // 10
        shared_pool_bytes: int = given.get("shared_pool_size", 0)
        # Zero is no limit: an SGA target, or a pool of unknown size, makes room for message buffers.
        self.message_pool_bytes = 0 if sga_bytes else shared_pool_bytes
        self.cache_is_sized = bool(sga_bytes or given.get("db_cache_size") or "db_block_buffers" in given)
        least_bytes = 200 * self.block_bytes if is_oracle7 else max(48 * MB, 4 * MB * self.cpu_count)
        if is_oracle7 or "db_block_buffers" in given:
            blocks = max(least_bytes, min(self._hardware.memory_bytes // 10, 100 * MB)) // self.block_bytes
            blocks = self._guess("db_block_buffers", blocks, "a tenth of the memory, up to 100M")
            self.cache_bytes = blocks * self.block_bytes
        elif given.get("db_cache_size") and not sga_bytes:
            self.cache_bytes = given["db_cache_size"]
        else:
            sga_bytes = sga_bytes or self._guess_sga_bytes(least_bytes)
            # Under a target, a cache size is only a minimum.
            share_bytes = sga_bytes * 7 // 10
            self.cache_bytes = max(share_bytes, self._guess("db_cache_size", share_bytes, "70% of the SGA"))
        self.sga_bytes: int = max(sga_bytes, self.cache_bytes + shared_pool_bytes)
        # A table that is scanned from the cache needs no disks at all, so a guessed cache size must not decide that.
        self.scan_cache_bytes = self.cache_bytes if self.cache_is_sized else least_bytes
        writers = 1 if is_oracle7 else min(limits.WRITERS, max(1, self.cpu_count // 8))
        self.writers = self._get("db_writer_processes", writers)

    def _guess_sga_bytes(self, least_bytes: int) -> int:
        """Oracle's own default is far smaller than anyone runs with. But a guess must not be what makes a node page."""
        memory_bytes = self._hardware.memory_bytes
        pga_bytes = self._given.get("pga_aggregate_target")
        sessions = self._scenario.database.parameters, *(job.parameters for job in self._scenario.workload.values())
        guesses = [
            (memory_bytes // 2, "half the memory"),
            (memory_bytes * 4 // 5 - (pga_bytes or 0), "what the PGA target leaves of 80% of the memory"),
        ]
        if pga_bytes == 0 or any(each.workarea_size_policy == "manual" for each in sessions):
            guesses.append((memory_bytes // 10, "a tenth of the memory, as manual work areas have no budget"))
        sga_bytes, how = max(min(guesses), (least_bytes, "Oracle's least"))
        self.defaults_used["sga_target"] = Default(sga_bytes, f"a guess: {how}", is_oracles=False)
        return sga_bytes

    @cached_property
    def latches(self) -> int:
        return self._get("db_block_lru_latches", max(1, self.cpu_count // 2) if self.release.number > 7.2 else 1)

    # Automatic work areas

    @cached_property
    def auto_work_areas(self) -> bool:
        has_no_target = self._given.get("pga_aggregate_target") == 0 and not self._given.get("memory_target")
        is_off = self.release.is_oracle7 or has_no_target
        return self._get("workarea_size_policy", "manual" if is_off else "auto") == "auto"

    @cached_property
    def pga_target_bytes(self) -> int:
        name = "pga_aggregate_target"
        if self._given.get("memory_target"):
            default_bytes: int = self._given["memory_target"] * 4 // 10
            return self._guess(name, default_bytes, "40% of memory_target") or default_bytes
        if self._given.get("sga_target"):
            default_bytes = max(10 * MB, self.sga_bytes // 5)
            return self._get(name, default_bytes, "20% of the SGA") or default_bytes
        default_bytes = max(10 * MB, self._hardware.memory_bytes // 10)
        return self._guess(name, default_bytes, "a tenth of the memory") or default_bytes

    @cached_property
    def area_ceiling_bytes(self) -> int:
        ceiling_bytes = area_ceiling_bytes(self.pga_target_bytes, self._given.get("pga_max_size"))
        return self._get("smm_max_size", ceiling_bytes // KB) * KB

    @cached_property
    def process_ceiling_bytes(self) -> float:
        return self._get("pga_max_size", max(200 * MB, 2 * self.area_ceiling_bytes))

    @cached_property
    def px_ceiling_bytes(self) -> int:
        return self._get("smm_px_max_size", self.pga_target_bytes // 2 // KB) * KB

    @cached_property
    def pga_limit_bytes(self) -> int:
        """Zero is no limit."""
        name = "pga_aggregate_limit"
        given = self._given
        hardware = self._hardware
        if given.get("memory_target"):
            limit_bytes: int = max(given["memory_target"], given.get("memory_max_target", 0))
        elif given.get("pga_aggregate_target") == 0:
            limit_bytes = max(1, hardware.memory_bytes * 9 // 10 - self.sga_bytes) if hardware.given("memory") else 0
        elif given.get("pga_aggregate_target") or given.get("sga_target"):
            limit_bytes = 2 * self.pga_target_bytes
        else:
            limit_bytes = 0
        if self.release.number < 12 or not limit_bytes:
            basis = "no limit, so that nothing fails for a PGA target that is only a guess"
            return self._get(name, 0, basis, is_oracles=False)
        # That a cluster's larger figure dates from 18c is a guess.
        process_bytes = 5 * MB if hardware.nodes > 1 and self.release.version >= (18,) else 3 * MB
        processes: int = given.get("processes", 0)
        return self._get(name, max(2 * GB, limit_bytes, process_bytes * processes))

    # Manual work areas, and joins

    @cached_property
    def sort_area_bytes(self) -> int:
        return self._get("sort_area_size", 64 * KB)

    @cached_property
    def retained_bytes(self) -> int:
        return self._get("sort_area_retained_size", self.sort_area_bytes) or self.sort_area_bytes

    @cached_property
    def hash_area_bytes(self) -> int:
        return self._get("hash_area_size", 2 * self.sort_area_bytes)

    @cached_property
    def merge_read_bytes(self) -> int:
        return self._guess("sort_read_fac", 5) * self.block_bytes

    @cached_property
    def write_buffers(self) -> int:
        return self._get("sort_write_buffers", 2)

    @cached_property
    def write_buffer_bytes(self) -> int:
        return self._get("sort_write_buffer_size", 32 * KB)

    @cached_property
    def _direct_writes(self) -> bool | str:
        return self._get("sort_direct_writes", "auto" if self.release.number == 7.3 else not self.release.is_oracle7)

    @cached_property
    def direct_spills(self) -> bool:
        return self.sort_area_bytes >= 640 * KB if self._direct_writes == "auto" else bool(self._direct_writes)

    @property
    def buffers_in_sort_area(self) -> bool:
        return self._direct_writes == "auto" and self.direct_spills

    @cached_property
    def hash_joins(self) -> bool:
        return self._get("hash_join_enabled", self.release.has("hash join"))

    @cached_property
    def anti_join(self) -> str:
        return self._get("always_anti_join", "nested_loops" if self.release.is_oracle7 else "hash")

    # The pool of servers

    @cached_property
    def instance_dop(self) -> int:
        return self._get("parallel_threads_per_cpu", 2 if 8 < self.release.number < 18 else 1) * self.cpu_count

    @property
    def _concurrent_users(self) -> int:
        """Oracle's `concurrent_parallel_users`, in the defaults of the pool's sizes."""
        if self._given.get("sga_target") or self._given.get("memory_target"):
            return 4
        return 2 if self._given.get("pga_aggregate_target") else 1

    @cached_property
    def max_servers(self) -> int:
        if self.release.is_oracle7:
            servers = self._guess("parallel_max_servers", 5, "it depended on the platform")
        else:
            servers = self._get("parallel_max_servers", 5 * self.instance_dop * self._concurrent_users)
        processes: float = self._given.get("processes", math.inf)
        return int(min(servers, max(0, processes - _BACKGROUND_PROCESSES)))

    @property
    def least_min_servers(self) -> int:
        """From 12.1 a minimum below the default is ignored."""
        return min(2 * self.instance_dop, limits.SERVERS // self._hardware.nodes) if self.release.number > 12 else 0

    @cached_property
    def min_servers(self) -> int:
        if not self.has_parallel_query:
            return 0
        servers = max(self.least_min_servers, self._get("parallel_min_servers", self.least_min_servers))
        return min(self.max_servers, servers) if servers else 0

    @cached_property
    def servers_target(self) -> int:
        is_container = self._scenario.database.multitenant
        target = self.max_servers if is_container else 2 * self.instance_dop * self._concurrent_users
        return min(self.max_servers, self._get("parallel_servers_target", target))

    @cached_property
    def idle_s(self) -> int:
        return 60 * self._guess("parallel_server_idle_time", 5)

    @cached_property
    def min_percent(self) -> int:
        return self._get("parallel_min_percent", 0)

    @cached_property
    def adaptive(self) -> bool:
        return self._get("parallel_adaptive_multi_user", (8,) <= self.release.version < (12, 2))

    @cached_property
    def message_bytes(self) -> int:
        if self.release.is_oracle7:
            return self._guess("parallel_execution_message_size", 2 * KB, "it depended on the platform")
        return self._get("parallel_execution_message_size", 16 * KB)

    # The DOP

    @cached_property
    def degree_limit(self) -> str | int:
        return self._get("parallel_degree_limit", "cpu")

    @cached_property
    def min_degree(self) -> int:
        degree: str | int = self._get("parallel_min_degree", 1)
        return self.cpu_count if isinstance(degree, str) else degree if degree <= self.cpu_count else 1

    @cached_property
    def threshold_s(self) -> int:
        threshold: str | int = self._get("parallel_min_time_threshold", "auto")
        return 10 if isinstance(threshold, str) else threshold

    @cached_property
    def force_local(self) -> bool:
        return self._get("parallel_force_local", False)

    @cached_property
    def scan_blocks(self) -> int:
        return self._guess("parallel_default_scansize", 100)


def area_ceiling_bytes(pga_target_bytes: float, pga_max_bytes: int | None = None) -> int:
    """The default _smm_max_size, as Antognini measured it. That _pga_max_size defaults to at most 2 GB is a guess."""
    process_bytes = pga_max_bytes or min(2 * GB, max(200 * MB, pga_target_bytes / 5))
    return int(min(pga_target_bytes / 5, process_bytes / 2))


def applies(name: str, release: Release) -> bool:
    """Whether a parameter has an effect in a release. Real files keep obsolete ones, so those are no error."""
    first, last = PARAMETER_RELEASES.get(name, (0, 99))
    return first <= release.number <= last


def is_size(name: str) -> bool:
    """Whether a parameter, as init.ora spells it, is in bytes. The `_smm` ones are in kilobytes."""
    endings = "_size", "sga_target", "memory_target", "max_target", "pga_aggregate_target", "pga_aggregate_limit"
    return name.endswith(endings) and not name.startswith("_smm")


def _given(scenario: Scenario, release: Release, key: str, parameters: SessionParameters) -> dict[str, Any]:
    given = {name: value for name, value in parameters if value is not None}
    for name in given:
        first = PARAMETER_RELEASES.get(name, (0, 99))[0]
        # Switching a feature off asks for nothing that an older release lacks.
        if release.number < first and given[name] not in (0, "manual", "nested_loops"):
            problem = f"release {release} lacks this parameter; remove it, or set database.release to {first} or later"
            raise invalid(scenario, f"{key}.{init_ora_name(name)}", problem)
    if given.get("parallel_degree_policy") == "adaptive":
        release.require("the ADAPTIVE policy", f"{key}.parallel_degree_policy")
    return {name: value for name, value in given.items() if applies(name, release)}
