"""How narrow the intervals should be: as a user asks, and as a close call needs."""

from pydantic import TypeAdapter, ValidationError

from pqsim.model.result import Result
from pqsim.model.simulation import DEFAULT_PRECISION
from pqsim.spec.errors import InputError, quoted
from pqsim.spec.units import Share

_FINEST = 0.001
_COARSEST = 0.5
_NARROWER = 0.5  # an interval narrows with the root of the work, so this costs about four times as much


def read_precision(given: float | str | None, origin: str = "precision") -> float | None:
    """A share, from such as 0.02 or "2%". `origin` is the option or argument that gave it."""
    if given is None:
        return None
    try:
        share: float = TypeAdapter(Share).validate_python(given)
    except ValidationError:
        share = 0
    if not _FINEST <= share <= _COARSEST:
        problem = f"{quoted(given)} is not a share from {_FINEST:.1%} to {_COARSEST:.0%}"
        raise InputError(f"{origin}: {problem}; write it like 2% or 0.02")
    return share


def tighter_precision(result: Result, asked: float | None) -> float | None:
    """The precision at which to simulate a close call again; None if there is none, or if that could not help.

    It cannot if another target is surely missed, or if `asked` was as tight already and was not reached.
    """
    if any(target.verdict == "missed" for target in result.targets):
        return None
    widths = [target.uncertainty / target.actual for target in result.targets if target.is_close and target.actual]
    return narrower(min(widths), asked) if widths else None


def narrower(width: float, asked: float | None) -> float | None:
    """The precision to try after an interval of this width, as a share; None if `asked` was no wider than that."""
    # The precision also sets the effort, so one coarser than the default would simulate less than before.
    share = max(float(f"{_NARROWER * (width if asked else min(width, DEFAULT_PRECISION)):.2g}"), _FINEST)
    return share if share < min(width, asked or 1) else None
