"""Changes to work areas, to how they spill, and to the SGA."""

import math
from collections.abc import Iterator
from dataclasses import replace

from pqsim.oracle.parameter_values import GB, KB, MB, Settings
from pqsim.spec.display import typed_size
from pqsim.studies.advice.case import Case, Value
from pqsim.studies.advice.change import Change, round_size

_WORK_AREAS = "work areas"
_AREA_RULES = {"sort_area_size": "sort-area-2mb", "hash_area_size": "hash-vs-merge-join"}


def changes(case: Case) -> Iterator[Change]:
    yield from _smaller(case) if case.is_paging else larger(case, case.spare_bytes)
    yield from _spill_io(case)
    yield from _cache(case)
    yield from _limits(case)


def larger(case: Case, spare_bytes: float) -> Iterator[Change]:
    """Work areas that end the spills, or else are as large as `spare_bytes` allows."""
    sessions = _spilling(case)
    if automatic := [settings for settings in sessions if settings.auto_work_areas]:
        yield from _larger_target(case, automatic[0], spare_bytes)
    if len(automatic) == len(sessions):
        return
    # The number of areas held at once is only estimated, so a quarter of the room is tried too.
    for room_bytes in (spare_bytes / _areas_at_once(case), spare_bytes / _areas_at_once(case) / 4):
        values: dict[str, int] = {}
        for spill in case.result.spills:
            name = f"{spill.kind}_area_size"
            ample_bytes = 1.3 * spill.needed_bytes + 128 * KB
            size_bytes = round_size(min(ample_bytes, spill.area_bytes + room_bytes, 2 * GB - MB))
            if size_bytes > 1.3 * spill.area_bytes:
                values[name] = max(size_bytes, values.get(name, 0))
        if values:
            change = _areas(case, "Raise", values, *(_AREA_RULES[name] for name in values))
            yield replace(change, caveat="Every session may then take as much, those that the scenario leaves out too.")
    if not case.site.release.is_oracle7:
        yield case.set_parameters(
            _WORK_AREAS, "Let Oracle size the work areas", {"workarea_size_policy": "auto"}, "sort-area-2mb"
        )


def _spilling(case: Case) -> list[Settings]:
    statements = {spill.statement for spill in case.result.spills}
    return [cursor.settings for cursor in case.cursors if cursor.name in statements]


def _areas_at_once(case: Case) -> int:
    """About how many processes of a node fill a work area at once: one of the two server sets."""
    servers = min(case.servers_wanted(), case.settings.max_servers)
    return math.ceil(servers / 2) or sum(job.sessions for job in case.site.jobs.values())


def _areas(case: Case, verb: str, sizes_bytes: dict[str, int], *rules: str) -> Change:
    title = f"{verb} " + " and ".join(f"{name} to {typed_size(size)}" for name, size in sizes_bytes.items())
    values = dict(sizes_bytes)
    if "sort_area_size" in values and any("sort_area_retained_size" not in c.settings.defaults for c in case.cursors):
        values["sort_area_retained_size"] = values["sort_area_size"]
    return case.set_parameters(_WORK_AREAS, title, values, *rules)


def _larger_target(case: Case, settings: Settings, spare_bytes: float) -> Iterator[Change]:
    need_bytes = 1.1 * max(spill.needed_bytes for spill in case.result.spills)
    dop = max(execution.dop for execution in case.result.executions)
    # One area may have a tenth of the target, and one statement's areas together half of it.
    wanted_bytes = need_bytes * max(10, 2 * dop, 2 * _areas_at_once(case))
    most_bytes = case.result.peak_memory_bytes + spare_bytes - settings.sga_bytes
    target_bytes = round_size(min(1.25 * wanted_bytes, most_bytes))
    values = {}
    raising = ""
    # The target that is wanted is only estimated, and memory that gains nothing is better left free.
    for size_bytes in (round_size(target_bytes / 3), target_bytes):
        if size_bytes > 1.2 * settings.pga_target_bytes:
            values = {"pga_aggregate_target": size_bytes}
            if 0 < (case.scenario.database.parameters.pga_aggregate_limit or 0) < 2 * size_bytes:
                values["pga_aggregate_limit"] = 2 * size_bytes
            raising = f"pga_aggregate_target to {typed_size(size_bytes)}"
            yield case.set_parameters(_WORK_AREAS, f"Raise {raising}", values, "downgrade-spills", "hash-vs-merge-join")
    is_capped = bool({"smm_max_size", "smm_px_max_size"} - settings.defaults.keys())
    if (is_capped or need_bytes > GB) and need_bytes * _areas_at_once(case) < most_bytes:
        need_kb = math.ceil(need_bytes / MB) * KB
        values |= {"_smm_max_size": need_kb, "_smm_px_max_size": need_kb * dop}
        title = f"Lift the ceiling on one work area to {typed_size(need_kb * KB)}"
        if raising:
            title += f", and {raising}"
        caveat = "These are hidden parameters: ask Oracle Support first."
        change = case.set_parameters(_WORK_AREAS, title, values, "hash-vs-merge-join", caveat=caveat)
        # Hidden parameters are a risk, unless the scenario sets them already.
        yield change if is_capped else replace(change, topic="hidden ceilings", price="risk")


def _smaller(case: Case) -> Iterator[Change]:
    """For a machine that pages."""
    settings = case.settings
    rule = "sort-area-paging"
    room_bytes = case.usable_bytes - settings.sga_bytes
    if settings.sga_bytes > case.usable_bytes / 2:
        yield _sga(case, "Shrink", case.usable_bytes / 3, rule)
    if room_bytes <= 0:
        return
    sessions = [cursor.settings for cursor in case.cursors]
    manual = [each for each in sessions if not each.auto_work_areas]
    for share in (0.7, 0.25):
        most_bytes = round_size(share * room_bytes / _areas_at_once(case))
        values = {
            name: most_bytes
            for each in manual
            for name, size_bytes in (("sort_area_size", each.sort_area_bytes), ("hash_area_size", each.hash_area_bytes))
            if size_bytes > most_bytes and name not in each.defaults
        }
        if values:
            yield _areas(case, "Lower", values, rule)
        if len(manual) < len(sessions) and (target := round_size(share * room_bytes)) < settings.pga_target_bytes:
            title = f"Lower pga_aggregate_target to {typed_size(target)}"
            yield case.set_parameters(_WORK_AREAS, title, {"pga_aggregate_target": target}, rule)


def _sga(case: Case, verb: str, cache_bytes: float, rule: str) -> Change:
    """Resizes the buffer cache, by whichever parameter sizes it now."""
    given = case.scenario.database.parameters
    size_bytes = round_size(cache_bytes)
    values: dict[str, Value] = {"db_cache_size": size_bytes}
    if case.site.release.is_oracle7 or given.db_block_buffers:
        values = {"db_block_buffers": size_bytes // case.settings.block_bytes}
    elif given.sga_target or given.memory_target:
        whole_bytes = (given.sga_target or given.memory_target or 0) * size_bytes / case.settings.cache_bytes
        values = values if given.db_cache_size else {}
        values["sga_target" if given.sga_target else "memory_target"] = round_size(whole_bytes)
    return case.set_parameters(
        "buffer cache", f"{verb} the buffer cache to about {typed_size(size_bytes)}", values, rule
    )


def _spill_io(case: Case) -> Iterator[Change]:
    sessions = _spilling(case)
    if any(not settings.direct_spills for settings in sessions):
        title = "Write spills directly, past the buffer cache"
        yield case.set_parameters("direct spills", title, {"sort_direct_writes": True}, "sort-direct-writes")
    if any(not each.auto_work_areas and each.retained_bytes < each.sort_area_bytes for each in sessions):
        values = {"sort_area_retained_size": max(each.sort_area_bytes for each in sessions)}
        yield case.set_parameters("retained size", "Retain the whole sort area", values, "sort-area-retained")
    if any(settings.merge_read_bytes < settings.read_bytes / 2 for settings in sessions):
        values = {"sort_read_fac": case.settings.read_bytes // case.settings.block_bytes}
        yield case.set_parameters("merge reads", "Merge sort runs with larger reads", values, "sort-read-fac")
    if any(each.direct_spills and each.write_buffer_bytes < 64 * KB for each in sessions):
        values = {"sort_write_buffers": 4, "sort_write_buffer_size": 64 * KB}
        yield case.set_parameters(
            "write buffers", "Give direct spills more and larger buffers", values, "sort-direct-writes"
        )


def larger_cache(case: Case, spare_bytes: float) -> Iterator[Change]:
    """With half of `spare_bytes`, if that makes much of a difference."""
    if (
        case.is_limited_by("writer")
        or case.waits_on("db file sequential read")
        or case.waits_on("db file scattered read")
    ):
        data_bytes = sum(segment.size_bytes for segment in case.segments)
        size_bytes = min(case.settings.cache_bytes + spare_bytes / 2, 2 * data_bytes)
        if size_bytes > 1.5 * case.settings.cache_bytes:
            yield _sga(case, "Grow", size_bytes, "bypass-buffer-cache")


def _cache(case: Case) -> Iterator[Change]:
    settings = case.settings
    rule = "bypass-buffer-cache"
    yield from larger_cache(case, case.spare_bytes)
    if case.is_limited_by("writer"):
        writers = 4 * settings.writers
        change = case.set_parameters(
            "writers", f"Run {writers} database writers", {"db_writer_processes": writers}, rule
        )
        yield replace(change, oracle=(f"db_writers = {writers}",)) if case.site.release.is_oracle7 else change
    if case.is_limited_by("latch") and settings.latches < settings.cpu_count:
        values = {"db_block_lru_latches": settings.cpu_count}
        yield case.set_parameters("latches", "Give the buffer cache a latch for each CPU", values, rule)


def _limits(case: Case) -> Iterator[Change]:
    """Cures for running out of a pool of memory."""
    if case.failed_with("ORA-04031"):
        size_bytes = round_size(case.settings.message_pool_bytes + case.spare_bytes / 4)
        title = f"Raise shared_pool_size to {typed_size(size_bytes)}"
        yield case.set_parameters("shared pool", title, {"shared_pool_size": size_bytes}, "message-buffers")
    if case.failed_with("ORA-04036"):
        size_bytes = round_size(case.usable_bytes - case.settings.sga_bytes)
        title = f"Raise pga_aggregate_limit to {typed_size(size_bytes)}"
        yield case.set_parameters("PGA limit", title, {"pga_aggregate_limit": size_bytes}, "sort-area-paging")
