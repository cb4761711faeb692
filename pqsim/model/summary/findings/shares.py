"""When something is worth a sentence, and how a share is put."""

from pqsim.model.result import Device, Result

NOTABLE = 0.15  # of the elapsed time
_SAME = 0.05  # utilisations that a reader would take for one


def share(result: Result, kind: str) -> float:
    """Of the statements' elapsed time, for which limits of a kind set the pace."""
    return sum(limit.share for limit in result.limits if limit.kind == kind)


def busy(device: Device) -> str:
    """Says when, if the average over the run is another figure."""
    when = " while statements run" if abs(device.working_utilization - device.utilization) > _SAME else ""
    return f"{device.working_utilization:.0%} busy{when}"
