"""When something is worth a sentence."""

from pqsim.model.result import Result

NOTABLE = 0.15  # of the elapsed time


def share(result: Result, kind: str) -> float:
    """Of the statements' elapsed time, for which limits of a kind set the pace."""
    return sum(limit.share for limit in result.limits if limit.kind == kind)
