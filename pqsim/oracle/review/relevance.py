"""When each init.ora parameter matters.

One table answers two questions: which parameters were given but have no effect, and which defaults a result rests on.
A test changes each parameter in turn, and fails if a result moves that the table says cannot.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pqsim.oracle.site import Cursor, Site
from pqsim.spec import plan

NO_AUTO_DOP = "no statement uses Auto DOP"
NO_QUEUING = "no statement queues for servers"


class Activity(NamedTuple):
    """What the statements did. Until they are compiled, they may do anything."""

    sorts: bool = True
    hashes: bool = True
    spills: bool = True
    uses_cache: bool = True
    dirties_blocks: bool = True


class Relevance(NamedTuple):
    names: str  # separated by spaces
    matters: bool
    why_not: str = ""  # for a user who gave one. Empty for those that every parameter file has, used or not.


def relevance(site: Site, cursors: Sequence[Cursor], activity: Activity) -> Iterator[Relevance]:
    """Of the parameters that apply to some cursors, whose jobs may each have changed the policies."""
    sessions = [cursor.settings for cursor in cursors] or [site.settings]
    yield Relevance("db_block_size db_file_multiblock_read_count disk_asynch_io sga_target db_block_buffers", True)
    yield Relevance("db_cache_size db_block_lru_latches", activity.uses_cache)
    yield Relevance("db_writer_processes", activity.dirties_blocks)
    yield Relevance("filesystemio_options", site.layout.has_cooked_files, "no tablespace is on cooked files")
    plans = (site.scenario.statements[cursor.name].plan for cursor in cursors)
    has_not_in = any(isinstance(step, plan.NotIn) for steps in plans for step in plan.operations(steps))
    yield Relevance("always_anti_join", has_not_in)

    holds_rows = activity.sorts or activity.hashes
    is_auto = any(each.auto_work_areas for each in sessions)
    is_manual = not all(each.auto_work_areas for each in sessions)
    yield Relevance("pga_aggregate_target", is_auto and holds_rows)
    ceilings = "_smm_max_size _smm_px_max_size _pga_max_size"
    yield Relevance(ceilings, is_auto and activity.spills, "workarea_size_policy is manual")
    is_automatic = "workarea_size_policy is auto"
    yield Relevance("sort_area_size", is_manual and holds_rows, is_automatic)  # the hash area is twice it by default
    yield Relevance("hash_area_size", is_manual and activity.hashes, is_automatic)
    yield Relevance("sort_area_retained_size", is_manual and activity.sorts and activity.spills, is_automatic)
    yield Relevance("sort_direct_writes sort_read_fac", is_manual and activity.spills)
    writes_direct = activity.spills and any(each.direct_spills for each in sessions)
    yield Relevance("sort_write_buffers sort_write_buffer_size", writes_direct, "sorts do not write direct")

    auto_dop = any(cursor.uses_auto_dop for cursor in cursors)
    default_dop = any(cursor.uses_default_dop for cursor in cursors)
    yield Relevance("cpu_count parallel_threads_per_cpu parallel_default_scansize", auto_dop or default_dop)
    yield Relevance("parallel_degree_limit parallel_min_degree parallel_min_time_threshold", auto_dop, NO_AUTO_DOP)
    yield Relevance("parallel_servers_target", any(cursor.queues for cursor in cursors), NO_QUEUING)
    has_second_node = any(len(cursor.nodes) > 1 for cursor in cursors)
    yield Relevance("parallel_force_local", has_second_node, "no job has a second node")
    is_parallel = any(cursor.asks_for_servers for cursor in cursors)
    yield Relevance("parallel_max_servers parallel_min_servers parallel_execution_message_size", is_parallel)
    yield Relevance("parallel_adaptive_multi_user", is_parallel and site.settings.adaptive)
    yield Relevance("parallel_server_idle_time", is_parallel and bool(site.scenario.workload))
