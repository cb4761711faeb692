"""A run as Oracle's own tools would show it: SQL Monitor, AWR's load, file statistics and the V$PQ_ views."""

from collections.abc import Callable, Mapping

from pqsim.model.result import Load, Monitor, Result
from pqsim.report.common.document import Section, Table
from pqsim.report.common.words import percent, size_or_blank
from pqsim.spec.display import format_count, format_rate, format_seconds, format_size

_MOST_ROWS = 300

LOAD_COLUMNS: dict[str, Callable[[Load], str]] = {
    "Elapsed": lambda load: format_seconds(load.elapsed_s),
    "DB time": lambda load: format_seconds(load.db_time_s),
    "DB CPU": lambda load: format_seconds(load.cpu_s),
    "Read": lambda load: format_rate(load.read_bytes_per_s),
    "Reads/s": lambda load: format_count(load.reads_per_s),
    "Written": lambda load: format_rate(load.write_bytes_per_s),
    "Writes/s": lambda load: format_count(load.writes_per_s),
    "Redo": lambda load: format_rate(load.redo_bytes_per_s),
}
"""A database's load as a table's columns, alike for an imported report and for a run."""


def detail_sections(result: Result) -> list[Section]:
    tables = {
        "Plan steps": [_plan(monitor) for monitor in result.monitors],
        "I/O by tablespace": [_tablespaces(result)],
        "I/O by disk": [_disks(result)],
        "V$PQ_SYSSTAT": [_statistics(result.pq_sysstat)],
        "V$PQ_SESSTAT": [_statistics(monitor.pq_sesstat, _caption(monitor)) for monitor in result.monitors],
        "V$PQ_SLAVE": [_servers(result)],
        "V$PQ_TQSTAT": [_table_queues(monitor) for monitor in result.monitors],
    }
    return [Section(title, blocks, detail=True) for title, blocks in tables.items()]


def _caption(monitor: Monitor) -> str:
    caption = f"The longest execution of {monitor.statement}"
    return caption if monitor.job == monitor.statement else f"{caption} in {monitor.job}"


def _plan(monitor: Monitor) -> Table:
    return Table.of(
        monitor.lines,
        {
            "Id": lambda line: str(line.id),
            "Operation": lambda line: line.operation,
            "Name": lambda line: line.name,
            "Rows": lambda line: format_count(line.rows),
            "Start": lambda line: format_seconds(line.start_s),
            "Active": lambda line: format_seconds(line.active_s),
            "CPU": lambda line: format_seconds(line.cpu_s),
            "Read": lambda line: size_or_blank(line.read_bytes),
            "Written": lambda line: size_or_blank(line.written_bytes),
            "Memory": lambda line: size_or_blank(line.memory_bytes),
            "Temp": lambda line: size_or_blank(line.temp_bytes),
        },
        _caption(monitor),
    )


def _tablespaces(result: Result) -> Table:
    return Table.of(
        result.tablespaces,
        {
            "Tablespace": lambda t: t.name,
            "Reads": lambda t: format_count(t.reads),
            "Read": lambda t: format_size(t.read_bytes),
            "Writes": lambda t: format_count(t.writes),
            "Written": lambda t: format_size(t.written_bytes),
        },
    )


def _disks(result: Result) -> Table:
    return Table.of(
        (device for device in result.devices if device.kind == "disk"),
        {
            "Disk": lambda d: d.name,
            "Busy": lambda d: percent(d.utilization),
            "Requests": lambda d: format_count(d.requests),
            "Moved": lambda d: format_size(d.moved_bytes),
            "Service": lambda d: format_seconds(d.mean_service_s) if d.requests else "",
            "Queueing": lambda d: format_seconds(d.mean_wait_s) if d.requests else "",
            "Seeking": lambda d: percent(d.seek_share) if d.seek_share else "",
        },
        most=_MOST_ROWS,
    )


def _statistics(values: Mapping[str, float], caption: str = "") -> Table:
    return Table.of(values, {"STATISTIC": str, "VALUE": lambda name: f"{values[name]:,.0f}"}, caption)


def _servers(result: Result) -> Table:
    return Table.of(
        result.pq_slave,
        {
            "SLAVE_NAME": lambda s: s.slave_name,
            "INST_ID": lambda s: str(s.instance),
            "STATUS": lambda s: s.status,
            "SESSIONS": lambda s: format_count(s.sessions),
            "BUSY_TIME": lambda s: format_seconds(s.busy_s),
            "IDLE_TIME": lambda s: format_seconds(s.idle_s),
            "CPU_TIME": lambda s: format_seconds(s.cpu_s),
            "MSGS_SENT": lambda s: format_count(s.msgs_sent),
            "MSGS_RCVD": lambda s: format_count(s.msgs_rcvd),
        },
        most=_MOST_ROWS,
    )


def _table_queues(monitor: Monitor) -> Table:
    return Table.of(
        monitor.pq_tqstat,
        {
            "DFO_NUMBER": lambda q: str(q.dfo_number),
            "TQ_ID": lambda q: str(q.tq_id),
            "SERVER_TYPE": lambda q: q.server_type,
            "PROCESS": lambda q: q.process,
            "INSTANCE": lambda q: str(q.instance),
            "NUM_ROWS": lambda q: format_count(q.num_rows),
            "BYTES": lambda q: format_size(q.bytes),
            "WAITS": lambda q: format_count(q.waits),
        },
        _caption(monitor),
        most=_MOST_ROWS,
    )
