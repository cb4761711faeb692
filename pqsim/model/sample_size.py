"""How much of a phase, and of a job, a sample must hold. These set only the cost and the error of sampling."""

from pqsim.oracle.program import Phase

_FEWEST_SERVERS = 16  # a serial plan's sample is as large as theirs

# In a job with many executions, more of them help more than a closer look at each.
_BRIEF_LOTS = 54
_BRIEF_FEWEST_SERVERS = 4


def pace_limit(phase: Phase, steps: float, lots: float, is_one_of_many: bool) -> float:
    """The fastest pace at which a phase still takes about `lots` steps for each server."""
    servers = max(len(stage.nodes) for stage in phase.stages)
    if is_one_of_many:
        sample = min(lots, _BRIEF_LOTS) * max(_BRIEF_FEWEST_SERVERS, servers)
    else:
        sample = lots * _width(phase, servers)
    return steps / sample if steps > 2 * sample else 1


def _width(phase: Phase, servers: int) -> float:
    """How many servers' worth of lots it takes for chance to average out."""
    width: float = max(_FEWEST_SERVERS, servers)
    if scan := phase.stages[0].scan:
        width = max(width, scan.segment.disks / 2)
        file = scan.segment.pieces[0].file
        stay = min(file.unit_bytes / scan.read_bytes, 32) / scan.depth
        if stay > 1 and len(file.columns) > 1:
            # Scans that stay on a disk for several lots meet and part slowly, and take longer to average out.
            width = max(width, width * stay / 4, min(128, 32 * stay))
    return width


def executions_wanted(steps: float, concurrency: float, lots: float) -> float:
    """How many executions of a job to simulate, when each takes `steps` and so many are in the system at once."""
    return max(lots * 2 / 3, concurrency * lots / 20, 150 * lots / (steps + 6))
