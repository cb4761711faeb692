"""Bad input, and where it is."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pqsim.spec.scenario import Scenario

_MOST_NAMES_LISTED = 12


class InputError(Exception):
    """One clear message for the user: file, line, key and what to do."""


class DoesNotFit(InputError):
    """The tables and indexes need more space than there is. To a capacity study that is an answer, not a fault."""

    def __init__(self, message: str, problem: str = "") -> None:
        super().__init__(message)
        self.problem = problem
        """The message without its file, line and key."""


class KeyProblem(ValueError):
    """Raised by a model's validator to blame one of its keys, which may be dotted, and not the whole model."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


def invalid(scenario: "Scenario", key: str, problem: str) -> InputError:
    """An error about a dotted key, located at the line that set it or else at its nearest parent's."""
    return located(scenario.provenance.origins, key, problem)


def located(origins: Mapping[str, str], key: str, problem: str) -> InputError:
    """The same, for anything whose keys have origins."""
    return InputError(": ".join(filter(None, (origin_of(origins, key), key, problem))))


def origin_of(origins: Mapping[str, str], key: str) -> str | None:
    """Where a dotted key or else its nearest parent was set. The key "" stands for the whole document."""
    while key and key not in origins:
        key = key.rpartition(".")[0]
    return origins.get(key)


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that was most likely meant, if any is close."""
    by_lower_case = {candidate.lower(): candidate for candidate in valid}
    name = name.lower()[:100]
    matches = get_close_matches(name, by_lower_case, n=1) or [
        candidate for candidate in by_lower_case if len(name) > 2 and name in candidate
    ]
    return by_lower_case[matches[0]] if matches else None


def unknown(noun: str, name: str, valid: Iterable[str]) -> str:
    """A whole complaint, such as "unknown table 'sale'; did you mean 'sales'?"."""
    names = list(valid)
    if meant := nearest(name, names):
        advice = f"did you mean {meant!r}?"
    elif names:
        more = ", ..." if len(names) > _MOST_NAMES_LISTED else ""
        advice = f"choose from {', '.join(names[:_MOST_NAMES_LISTED])}{more}"
    else:
        advice = "none is defined"
    return f"unknown {noun} {quoted(name)}; {advice}"


def quoted(value: object) -> str:
    """A user's value, cut short and with its control characters escaped, for use in a message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
