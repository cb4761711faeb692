"""The most that input may ask for: well above real use, but keeping a slip from taking hours or all memory."""

FILE_BYTES = 8 * 2**20
NESTING = 64
KEY_LENGTH = 400
"""Characters in a whole dotted key."""
ENTRIES = 32_768
"""In one list or mapping."""
VALUES = 250_000
"""Keys and values in all the files of a scenario, aliases expanded. Long text and long ranges count as several."""
EXTENDS_DEPTH = 16
FILES = 256
VARIANTS = 256
VARIED_PARTS = 15_000
"""Tablespaces, tables, indexes, steps, jobs and tens of disks, each counted once for every variant."""

NODES = 1024
CORES = 4096
"""In one node."""
THREADS_PER_CORE = 16
STORAGE_GROUPS = 1024
DISKS = 32_768
"""In the whole machine; the same for controllers."""
PLACEMENTS = 1_000_000
"""Tablespaces, tables and indexes, each counted once for every disk that it lies on."""
PARTITIONS = 2**20
"""In all tables together."""
DOP = 32_768
SERVERS = 2**17
"""In one instance's pool, and started with all instances together."""
WRITERS = 1024
"""Database writers in one instance; the same for its cache latches."""
STEPS = 5000
"""In one statement."""
CURSORS = 100_000
"""Statements, each counted once for every job that runs it."""
SESSIONS = 100_000
"""In all jobs together."""
REPEATS = 10_000_000
MAGNITUDE = 10**20
"""Any number, in bytes, seconds or as a count, and the factor by which a plan multiplies its rows."""

IMPORT_BYTES = 16 * 2**20
"""A file to import, or a compressed report inside one."""
IMPORT_LINES = 250_000
PLAN_LINES = 10_000
"""In all the plans of one import."""
PLAN_LEVELS = 150
DESCRIBED = 10_000
"""Tables, or lines of any other one kind, in what the collection script spools."""
