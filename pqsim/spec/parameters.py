"""The init.ora parameters that pqsim models, in Oracle's own units. An absent one takes its release's default."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from pqsim.spec import limits
from pqsim.spec.base import Spec, fields, keys_by_name
from pqsim.spec.errors import KeyProblem, unknown
from pqsim.spec.units import Integer, Kilobytes, Size, Version
from pqsim.spec.unmodelled_parameters import NAMES, is_unmodelled

_ZERO_IS_DEFAULT = {
    *("cpu_count", "db_file_multiblock_read_count", "db_block_buffers", "db_writer_processes"),
    *("_smm_max_size", "_smm_px_max_size", "_pga_max_size"),
}


class SessionParameters(Spec):
    """Parameters that a job may set for its own sessions."""

    model_config = ConfigDict(alias_generator=None)

    unmodelled: dict[str, str] = Field(default_factory=dict)
    """Real Oracle parameters that were given and have no effect here."""

    db_file_multiblock_read_count: Integer | None = Field(default=None, gt=0)
    """Blocks in a scan's read, up to the operating system's limit."""
    workarea_size_policy: Literal["auto", "manual"] | None = None
    """Whether work areas follow `pga_aggregate_target` or the area sizes."""
    sort_area_size: Size | None = Field(default=None, gt=0)
    """Memory for one sort in one server."""
    sort_area_retained_size: Size | None = None
    """What a sort keeps in memory while its rows are fetched."""
    hash_area_size: Size | None = Field(default=None, gt=0)
    """Memory for one hash join in one server."""
    sort_direct_writes: bool | Literal["auto"] | None = None
    """Whether spills bypass the buffer cache (7.2 and 7.3)."""
    sort_write_buffers: Integer | None = Field(default=None, gt=0)
    """Buffers for direct spills."""
    sort_write_buffer_size: Size | None = Field(default=None, gt=0)
    """The size of each."""
    sort_read_fac: Integer | None = Field(default=None, gt=0)
    """The fewest blocks in a merge read."""
    smm_max_size: Kilobytes | None = Field(default=None, gt=0, alias="_smm_max_size")
    """The ceiling on one automatic work area, in KB."""
    smm_px_max_size: Kilobytes | None = Field(default=None, gt=0, alias="_smm_px_max_size")
    """The ceiling on one work area over all its servers, in KB."""
    hash_join_enabled: bool | None = None
    """If false, hash joins run as sort-merge joins."""
    always_anti_join: Literal["nested_loops", "hash"] | None = None
    """How NOT IN runs."""
    parallel_degree_policy: Literal["manual", "limited", "auto", "adaptive"] | None = None
    """Whether Auto DOP, statement queuing and in-memory parallel execution apply."""
    parallel_degree_limit: Literal["cpu", "io", "auto"] | Integer | None = None
    """The cap on Auto DOP."""
    parallel_min_degree: Literal["cpu"] | Annotated[Integer, Field(gt=0, le=limits.DOP)] | None = None
    """The floor on Auto DOP. One above `cpu_count` is ignored."""
    parallel_min_time_threshold: Literal["auto"] | Integer | None = None
    """Auto DOP leaves a statement serial below this many seconds."""
    parallel_min_percent: Integer | None = Field(default=None, le=100)
    """With less of its DOP than this, a statement fails with ORA-12827."""
    parallel_force_local: bool | None = None
    """Keeps servers on the coordinator's node."""

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        modelled: dict[str, Any] = {}
        unmodelled: dict[str, str] = {}
        for key, value in given.items():
            name = str(key).lower()
            if name in modelled or name in unmodelled:
                raise KeyProblem(name, "is given twice, in different letter case")
            if name in MODELLED and name in fields(cls):
                modelled[name] = None if name in _ZERO_IS_DEFAULT and str(value) == "0" else value
            elif name in MODELLED:
                raise KeyProblem(name, "is an instance parameter, not a session's; move it to database.parameters")
            elif not is_unmodelled(name):
                raise KeyProblem(name, unknown("Oracle parameter", name, [*sorted(MODELLED), *sorted(NAMES)]))
            elif value is not None:
                unmodelled[name] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        return modelled | {"unmodelled": unmodelled or None}

    @model_serializer(mode="wrap", when_used="json")
    def _write_unmodelled_among_the_rest(self, write: SerializerFunctionWrapHandler) -> dict[str, Any]:
        written: dict[str, Any] = write(self)
        written.pop("unmodelled", None)
        return written | self.unmodelled


class Parameters(SessionParameters):
    """Parameters of each instance."""

    compatible: Version | None = None
    """Below 7.1.5, parallel scans go through the buffer cache."""
    cpu_count: Integer | None = Field(default=None, gt=0, le=limits.CORES * limits.THREADS_PER_CORE)
    """CPUs as Oracle counts them; by default cores x threads."""
    processes: Integer | None = Field(default=None, gt=0)
    """Caps the server pool."""
    db_block_size: Size | None = Field(default=None, ge=512, le=65536)
    """Bytes in a block."""
    db_block_buffers: Integer | None = Field(default=None, gt=0)
    """The buffer cache, in blocks."""
    db_cache_size: Size | None = None
    """The buffer cache, in bytes."""
    db_block_lru_latches: Integer | None = Field(default=None, gt=0, le=limits.WRITERS)
    """Latches on the buffer cache."""
    db_writer_processes: Integer | None = Field(default=None, gt=0, le=limits.WRITERS)
    """Processes that write the cache's dirty blocks."""
    shared_pool_size: Size | None = None
    """Holds the message buffers."""
    sga_target: Size | None = None
    """The whole SGA."""
    memory_target: Size | None = None
    """SGA and PGA together."""
    memory_max_target: Size | None = None
    """The most that `memory_target` may become, and then the default `pga_aggregate_limit`."""
    pga_aggregate_target: Size | None = None
    """The budget that automatic work areas share."""
    pga_aggregate_limit: Size | None = None
    """Past this, a statement fails with ORA-04036; 0 is no limit."""
    pga_max_size: Size | None = Field(default=None, gt=0, alias="_pga_max_size")
    """The ceiling on all the automatic work areas of one process, in bytes. One of them may have half."""
    disk_asynch_io: bool | None = None
    """Whether a process can work while its direct reads and writes are in flight."""
    filesystemio_options: Literal["none", "asynch", "directio", "setall"] | None = None
    """How cooked files are opened."""
    parallel_max_servers: Integer | None = Field(default=None, le=limits.SERVERS)
    """The most query servers."""
    parallel_min_servers: Integer | None = Field(default=None, le=limits.SERVERS)
    """Servers started with the instance."""
    parallel_server_idle_time: Integer | None = None
    """Minutes before an idle server above the minimum exits."""
    parallel_servers_target: Integer | None = None
    """Busy servers beyond which statements queue."""
    parallel_threads_per_cpu: Integer | None = Field(default=None, gt=0)
    """Default DOP for each CPU."""
    parallel_adaptive_multi_user: bool | None = None
    """Cuts the DOP as the instance fills."""
    parallel_execution_message_size: Size | None = Field(default=None, gt=0)
    """Bytes in a table queue's message."""
    parallel_default_scansize: Integer | None = Field(default=None, gt=0)
    """Before 7.3: blocks for each server of the default DOP."""
    parallel_default_max_scans: Integer | None = Field(default=None, gt=0)
    """Before 7.3: the cap on the default DOP."""
    recovery_parallelism: Integer | None = Field(default=None, le=limits.DOP)
    """Oracle 7: the DOP of a recovery that names none."""


MODELLED = fields(Parameters).keys() - {"unmodelled"}
"""The names of those parameters."""


def init_ora_name(name: str) -> str:
    """A field of `Parameters` as Oracle spells it. A hidden one starts with an underscore, which a field cannot."""
    return keys_by_name(Parameters)[name]
