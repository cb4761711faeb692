"""The value that each init.ora parameter has in a session: as given, or its release's default.

Defaults are from Oracle's Database Reference and Oracle7 Tuning, except where marked as a guess.
"""

import math
from copy import copy
from typing import Any, Self, TypeVar

from pqsim.oracle.release import PARAMETER_RELEASES, Release
from pqsim.spec import limits
from pqsim.spec.errors import invalid
from pqsim.spec.hardware import Hardware
from pqsim.spec.parameters import SessionParameters
from pqsim.spec.plan import Load, Statement
from pqsim.spec.scenario import Scenario

KB = 2**10
MB = 2**20
GB = 2**30
_BACKGROUND_PROCESSES = 15  # what PROCESSES keeps back from the pool, as in the 11.2 Reference
_SERVERS_AT_THE_CEILING = 5  # half of the PGA target, over the tenth of it that one work area may have
_WORK_AREA_PARAMETERS = {"pga_aggregate_target", "memory_target", "smm_max_size", "smm_px_max_size", "pga_max_size"}

T = TypeVar("T")


class Settings:
    """Parameters in bytes and seconds. `defaults` lists those that were not given, with value and basis.

    An empty basis stands for the release's own default.
    """

    def __init__(self, scenario: Scenario, release: Release, job: str | None = None) -> None:
        self.release = release
        self.defaults: dict[str, tuple[Any, str]] = {}
        self._given = _given(scenario, release, "database.parameters", scenario.database.parameters)
        if job in scenario.workload:
            self._given |= _given(scenario, release, f"workload.{job}.parameters", scenario.workload[job].parameters)
        cpu = scenario.hardware.cpu
        self._nodes = scenario.hardware.nodes
        self.cpu_count = self._get("cpu_count", cpu.cores * cpu.threads_per_core, "cores x threads")
        self._resolve_io()
        self._resolve_sga(scenario)
        self._resolve_work_areas(scenario.hardware.memory_bytes)
        self.pga_limit_bytes = self._get("pga_aggregate_limit", *self._default_pga_limit(scenario.hardware))
        self._resolve_pool(scenario)
        self._resolve_dop()
        # A machine whose memory is not given is taken to have enough.
        self.pages_above_bytes = scenario.hardware.memory_bytes if scenario.hardware.given("memory") else math.inf
        self.process_bytes = scenario.costs.process_memory_bytes or (512 * KB if release.is_oracle7 else 4 * MB)

    def with_measured_areas(self, statement: Statement) -> Self:
        """A copy whose work areas are those measured in an imported run, unless a parameter sizes the PGA."""
        area_bytes = statement.work_area_bytes or statement.least_work_area_bytes
        if not area_bytes or not self.auto_work_areas or any(map(self._given.get, _WORK_AREA_PARAMETERS)):
            return self
        changed = copy(self)
        changed.are_areas_measured = True
        # On fewer nodes than the run had, each server still gets the measured area.
        sharing = math.ceil(statement.work_area_dop / min(statement.work_area_nodes, self._nodes))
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

    def _get(self, name: str, default: T, basis: str = "") -> T:
        if name in self._given:
            value: T = self._given[name]
            return value
        if applies(name, self.release):
            self.defaults[name] = default, basis
        return default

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

    def _resolve_sga(self, scenario: Scenario) -> None:
        is_oracle7 = self.release.is_oracle7
        given = self._given
        memory_bytes = scenario.hardware.memory_bytes
        sga_bytes = given.get("sga_target") or given.get("memory_target", 0) * 6 // 10
        shared_pool_bytes: int = given.get("shared_pool_size", 0)
        # Zero is no limit: an SGA target, or a pool of unknown size, makes room for message buffers.
        self.message_pool_bytes = 0 if sga_bytes else shared_pool_bytes
        self.cache_is_sized = bool(sga_bytes or given.get("db_cache_size") or "db_block_buffers" in given)
        least_bytes = 200 * self.block_bytes if is_oracle7 else max(48 * MB, 4 * MB * self.cpu_count)
        if is_oracle7 or "db_block_buffers" in given:
            blocks = max(least_bytes, min(memory_bytes // 10, 100 * MB)) // self.block_bytes
            basis = "a guess: a tenth of the memory, up to 100M"
            self.cache_bytes = self._get("db_block_buffers", blocks, basis) * self.block_bytes
        elif given.get("db_cache_size") and not sga_bytes:
            self.cache_bytes = given["db_cache_size"]
        else:
            sga_bytes = sga_bytes or self._guess_sga_bytes(scenario, least_bytes)
            # Under a target, a cache size is only a minimum.
            share_bytes = sga_bytes * 7 // 10
            self.cache_bytes = max(share_bytes, self._get("db_cache_size", share_bytes, "a guess: 70% of the SGA"))
        self.sga_bytes: int = max(sga_bytes, self.cache_bytes + shared_pool_bytes)
        # A table that is scanned from the cache needs no disks at all, so a guessed cache size must not decide that.
        self.scan_cache_bytes = self.cache_bytes if self.cache_is_sized else least_bytes
        self.latches = self._get(
            "db_block_lru_latches", max(1, self.cpu_count // 2) if self.release.number > 7.2 else 1
        )
        self.writers = self._get(
            "db_writer_processes", 1 if is_oracle7 else min(limits.WRITERS, max(1, self.cpu_count // 8))
        )

    def _guess_sga_bytes(self, scenario: Scenario, least_bytes: int) -> int:
        """Oracle's own default is far smaller than anyone runs with. But a guess must not be what makes a node page."""
        memory_bytes = scenario.hardware.memory_bytes
        pga_bytes = self._given.get("pga_aggregate_target")
        sessions = scenario.database.parameters, *(job.parameters for job in scenario.workload.values())
        guesses = [
            (memory_bytes // 2, "half the memory"),
            (memory_bytes * 4 // 5 - (pga_bytes or 0), "what the PGA target leaves of 80% of the memory"),
        ]
        if pga_bytes == 0 or any(each.workarea_size_policy == "manual" for each in sessions):
            guesses.append((memory_bytes // 10, "a tenth of the memory, as manual work areas have no budget"))
        sga_bytes, basis = max(min(guesses), (least_bytes, "Oracle's least"))
        self.defaults["sga_target"] = sga_bytes, f"a guess: {basis}"
        return sga_bytes

    def _resolve_work_areas(self, memory_bytes: int) -> None:
        is_oracle7 = self.release.is_oracle7
        given = self._given
        if given.get("memory_target"):
            pga = given["memory_target"] * 4 // 10, "a guess: 40% of memory_target"
        elif given.get("sga_target"):
            pga = max(10 * MB, self.sga_bytes // 5), "20% of the SGA"
        else:
            pga = max(10 * MB, memory_bytes // 10), "a guess: a tenth of the memory"
        self.pga_target_bytes: int = self._get("pga_aggregate_target", *pga) or pga[0]
        switched_off = is_oracle7 or (given.get("pga_aggregate_target") == 0 and not given.get("memory_target"))
        self.auto_work_areas = self._get("workarea_size_policy", "manual" if switched_off else "auto") == "auto"
        ceiling_bytes = area_ceiling_bytes(self.pga_target_bytes, given.get("pga_max_size"))
        self.area_ceiling_bytes = self._get("smm_max_size", ceiling_bytes // KB) * KB
        self.process_ceiling_bytes: float = self._get("pga_max_size", max(200 * MB, 2 * self.area_ceiling_bytes))
        self.px_ceiling_bytes = self._get("smm_px_max_size", self.pga_target_bytes // 2 // KB) * KB
        self.are_areas_measured = False

        self.sort_area_bytes = self._get("sort_area_size", 64 * KB)
        self.retained_bytes = self._get("sort_area_retained_size", self.sort_area_bytes) or self.sort_area_bytes
        self.hash_area_bytes = self._get("hash_area_size", 2 * self.sort_area_bytes)
        self.merge_read_bytes = self._get("sort_read_fac", 5, "a guess") * self.block_bytes
        self.write_buffers = self._get("sort_write_buffers", 2)
        self.write_buffer_bytes = self._get("sort_write_buffer_size", 32 * KB)
        direct: bool | str = self._get("sort_direct_writes", "auto" if self.release.number == 7.3 else not is_oracle7)
        self.direct_spills = self.sort_area_bytes >= 640 * KB if direct == "auto" else bool(direct)
        self.buffers_in_sort_area = direct == "auto" and self.direct_spills

    def _default_pga_limit(self, hardware: Hardware) -> tuple[int, str]:
        """The limit in bytes, and its basis if that is not the release's default."""
        given = self._given
        if given.get("memory_target"):
            limit_bytes = max(given["memory_target"], given.get("memory_max_target", 0))
        elif given.get("pga_aggregate_target") == 0:
            limit_bytes = max(1, hardware.memory_bytes * 9 // 10 - self.sga_bytes) if hardware.given("memory") else 0
        else:
            limit_bytes = (
                2 * self.pga_target_bytes if given.get("pga_aggregate_target") or given.get("sga_target") else 0
            )
        if self.release.number < 12 or not limit_bytes:
            return 0, "no limit, so that nothing fails for a PGA target that is only a guess"
        # That a cluster's larger figure dates from 18c is a guess.
        process_bytes = 5 * MB if hardware.nodes > 1 and self.release.version >= (18,) else 3 * MB
        return max(2 * GB, limit_bytes, process_bytes * given.get("processes", 0)), ""

    def _resolve_pool(self, scenario: Scenario) -> None:
        is_oracle7 = self.release.is_oracle7
        given = self._given
        nodes = self._nodes
        self.has_parallel_query = scenario.database.edition == "enterprise"
        threads = self._get("parallel_threads_per_cpu", 2 if 8 < self.release.number < 18 else 1)
        self.instance_dop = threads * self.cpu_count
        has_target = given.get("sga_target") or given.get("memory_target")
        users = 4 if has_target else 2 if given.get("pga_aggregate_target") else 1
        guess = "a guess: it depended on the platform" if is_oracle7 else ""
        self.max_servers = self._get("parallel_max_servers", 5 if is_oracle7 else 5 * self.instance_dop * users, guess)
        if "processes" in given:
            self.max_servers = min(self.max_servers, max(0, given["processes"] - _BACKGROUND_PROCESSES))
        # From 12.1 a minimum below the default is ignored.
        floor = min(2 * self.instance_dop, limits.SERVERS // nodes) if self.release.number > 12 else 0
        self.least_min_servers = floor
        started = max(floor, self._get("parallel_min_servers", floor)) if self.has_parallel_query else 0
        self.min_servers = min(self.max_servers, started)
        target = self.max_servers if scenario.database.multitenant else 2 * self.instance_dop * users
        self.servers_target = min(self.max_servers, self._get("parallel_servers_target", target))
        self.idle_s = 60 * self._get("parallel_server_idle_time", 5, "a guess")
        self.min_percent = self._get("parallel_min_percent", 0)
        self.adaptive = self._get("parallel_adaptive_multi_user", (8,) <= self.release.version < (12, 2))
        self.message_bytes = self._get("parallel_execution_message_size", 2 * KB if is_oracle7 else 16 * KB, guess)

    def _resolve_dop(self) -> None:
        self.policy = self._get("parallel_degree_policy", "manual")
        # AUTO and ADAPTIVE switch on Auto DOP for all statements, statement queuing and in-memory parallel execution.
        self.has_auto_policy = self.policy in ("auto", "adaptive")
        self.degree_limit: str | int = self._get("parallel_degree_limit", "cpu")
        floor: str | int = self._get("parallel_min_degree", 1)
        self.min_degree = self.cpu_count if isinstance(floor, str) else floor if floor <= self.cpu_count else 1
        threshold: str | int = self._get("parallel_min_time_threshold", "auto")
        self.threshold_s = 10 if isinstance(threshold, str) else threshold
        self.force_local = self._get("parallel_force_local", False)
        self.scan_blocks = self._get("parallel_default_scansize", 100, "a guess")
        self.max_scans: int | None = self._given.get("parallel_default_max_scans")
        self.recovery_dop: int = self._given.get("recovery_parallelism", 0)
        self.hash_joins = self._get("hash_join_enabled", self.release.has("hash join"))
        self.anti_join = self._get("always_anti_join", "nested_loops" if self.release.is_oracle7 else "hash")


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
            spelt = type(parameters).model_fields[name].alias or name
            problem = f"release {release} lacks this parameter; remove it, or set database.release to {first} or later"
            raise invalid(scenario, f"{key}.{spelt}", problem)
    if given.get("parallel_degree_policy") == "adaptive":
        release.require("the ADAPTIVE policy", f"{key}.parallel_degree_policy")
    return {name: value for name, value in given.items() if applies(name, release)}
