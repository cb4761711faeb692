"""How much of a phase, and of a job, a sample must hold."""

from pqsim.oracle.program import Phase, Program

_FEWEST_SERVERS = 8  # a serial plan's sample is as large as theirs
_LOTS_PER_UNIT = 4  # a scan that stays longer than this on each disk needs a longer sample to meet the others as often


def pace_limit(phase: Phase, steps: float, program: Program, lots: float) -> float:
    """The fastest pace at which a phase still takes about `lots` steps for each server or disk."""
    width = max(_FEWEST_SERVERS, *(len(stage.nodes) for stage in phase.stages))
    sample = lots * width
    if scan := phase.stages[0].scan:
        file = scan.segment.pieces[0].file
        stay = min(file.unit_bytes / scan.read_bytes, 32) / scan.depth if len(file.columns) > 1 else 1
        sample = lots * max(width, scan.segment.disks / 2) * max(1, stay / _LOTS_PER_UNIT)
    return steps / sample if steps > 1.5 * sample else 1


def executions_wanted(steps: float, concurrency: float, lots: float) -> float:
    """How many executions of a job to simulate, when each takes `steps` and so many are in the system at once."""
    return max(lots / 3, concurrency * lots / 20, 150 * lots / (steps + 6))
