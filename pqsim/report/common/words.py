"""Numbers and names as a report words them."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from pqsim.report.common.document import Valued
from pqsim.spec.display import SCALES, format_clock, format_seconds, format_size

if TYPE_CHECKING:  # `pqsim check` needs these words, and has no time to import what it takes to hold a result
    from pqsim.model.result import Result
    from pqsim.studies.ranking import Time

T = TypeVar("T")

NO_DIFFERENCE = Valued.of("no material difference", 1)
"""This, `faster` and `longer` all sort by the ratio of the times, so they can share a column."""


class TimeUnit(NamedTuple):
    """One unit for all the times that are to be compared."""

    name: str
    seconds: float

    @classmethod
    def fitting(cls, seconds: float) -> Self:
        """The unit that this time is shown in everywhere else."""
        name = format_seconds(seconds).split()[1]
        return cls(name, SCALES[f" {name}"])

    def number(self, seconds: float) -> str:
        return digits(seconds / self.seconds)

    def text(self, seconds: float) -> str:
        return f"{self.number(seconds)} {self.name}"

    def estimate(self, seconds: float, uncertainty_s: float) -> str:
        return f"{plus_minus(seconds / self.seconds, uncertainty_s / self.seconds)} {self.name}"


def estimate(seconds: float, uncertainty_s: float) -> str:
    return TimeUnit.fitting(seconds).estimate(seconds, uncertainty_s)


def moment(time_s: float) -> str:
    """A time of day, as a scenario gives it: time 0 is midnight."""
    days = round(time_s / 60) // (24 * 60)
    return Valued.of(format_clock(time_s) + (f" on day {days + 1}" if days else ""), time_s)


def plus_minus(value: float, uncertainty: float) -> str:
    """A number and its uncertainty, to the two or three digits that the uncertainty leaves meaningful."""
    if not value or not uncertainty:
        return digits(value)
    place = min(max(_place(uncertainty / 2), _place(value) - 2), _place(value) - 1)
    uncertainty = math.ceil(round(uncertainty / 10**place, 6)) * 10**place
    return f"{_rounded(value, place)} ± {_rounded(uncertainty, place)}"


def digits(value: float, count: int = 3) -> str:
    """To so many significant digits, without an exponent."""
    return _rounded(value, _place(float(f"{value:.{count}g}")) - count + 1) if value else "0"


def percent(share: float) -> str:
    return f"{share:.0%}"


def times(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio < 9.95 else f"{ratio:,.0f}x"


def faster(quick_s: float, slow_s: float) -> str:
    """Completes "... than the other": "2.5x faster" or, where that would round to nothing, "8% faster"."""
    ratio = slow_s / quick_s
    return Valued.of(f"{times(ratio) if ratio >= 1.5 else percent(ratio - 1)} faster", 1 / ratio)


def longer(ratio: float) -> str:
    return Valued.of(f"{times(ratio)} as long" if ratio >= 1.5 else f"{percent(ratio - 1)} longer", ratio)


def against(time: "Time", other: "Time") -> str:
    """How a time compares with another: faster, longer, or no different."""
    if time.beats(other):
        return faster(time.value_s, other.value_s)
    return longer(time.value_s / other.value_s) if other.beats(time) else NO_DIFFERENCE


def size_or_blank(size_bytes: float) -> str:
    return format_size(size_bytes) if size_bytes else ""


def counted(number: float, noun: str, plural: str = "") -> str:
    return f"{number:,.0f} {noun if round(number) == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], most: int = 4, joint: str = "and") -> str:
    """As in "a, b and c", with a count in place of those past `most`."""
    items = list(items)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} others"]
    return f" {joint} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def short_key(key: str, keys: Iterable[str] = ()) -> str:
    """The shortest ending of a dotted key that is clear among some keys."""
    if key == "dop":
        return "DOP"
    parts = key.split(".")
    # A tablespace's or a storage group's setting means little without its owner's name.
    least = 2 if len(parts) > 2 and parts[-2] not in ("parameters", "cpu") else 1
    endings = (".".join(parts[-length:]) for length in range(least, len(parts)))
    others = [other for other in keys if other != key]
    return next((ending for ending in endings if not any(other.endswith(ending) for other in others)), key)


def ends(items: Sequence[T]) -> list[T]:
    """The first and, if there is another, the last."""
    return [items[0], items[-1]] if len(items) > 1 else list(items)


def spread(values: Sequence[Any]) -> str:
    """As in "4" or "4 to 8", from the least to the most."""
    return str(min(values)) if min(values) == max(values) else f"{min(values)} to {max(values)}"


def limit(result: "Result") -> str:
    """What set the pace for longest, in words."""
    if any(finding.cause == "low_dop" for finding in result.findings):
        return "a low DOP"
    return result.limits[0].name if result.limits else result.bottleneck


def trouble(result: "Result") -> str:
    """Why a result's time is not what it seems; empty if it is."""
    from pqsim.studies.measures import DONE, downgraded, status

    if status(result) != DONE:
        return status(result)
    given = [execution.dop for execution in result.executions if execution.dop < execution.requested_dop]
    return f"downgraded to DOP {spread(given)}" if downgraded(result) and given else ""


def _place(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _rounded(value: float, place: int) -> str:
    return f"{round(value, -place):,.{max(0, -place)}f}"
