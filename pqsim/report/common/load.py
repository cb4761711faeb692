"""A database's load as a table's columns, alike for a report that is imported and for a run."""

from collections.abc import Callable

from pqsim.model.result import Load
from pqsim.spec.display import format_count, format_rate, format_seconds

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
