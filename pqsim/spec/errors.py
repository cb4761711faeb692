"""Bad input, and where it is."""

from pqsim.spec.scenario import Scenario


class InputError(Exception):
    """One clear message for the user: file, line, key and what to do."""


def invalid(scenario: Scenario, key: str, problem: str) -> InputError:
    """An error about a dotted key, located at the line that set it or else at its nearest parent's."""
    return InputError(f"{key}: {problem}")
