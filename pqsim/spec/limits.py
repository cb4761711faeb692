"""The most that a scenario may ask for: well above real use, but keeping a slip from taking hours or all memory."""

FILE_BYTES = 8 * 2**20
NESTING = 64
KEY_LENGTH = 400
"""Characters in a whole dotted key."""
VALUES = 500_000
"""Keys and values in one file, with its aliases expanded. Long text counts once for each 100 characters."""
EXTENDS_DEPTH = 16
FILES = 256
VARIANTS = 256
NODES = 1024
CORES = 4096
"""In one node."""
THREADS_PER_CORE = 16
DISKS = 32_768
"""In the whole machine; the same for controllers."""
PARTITIONS = 2**20
SESSIONS = 100_000
"""In all jobs together."""
DOP = 32_768
SERVERS = 2**17
"""In one instance's pool."""
REPEATS = 10_000_000
MAGNITUDE = 10**20
"""Any number, in bytes, seconds or as a count."""
