"""The keys that make a scenario file an experiment."""

from typing import Any

from pydantic import Field

from pqsim.spec.base import Spec


class Design(Spec):
    """What an experiment file has beside a scenario's keys."""

    title: str | None = None
    """The question that an experiment answers: its report's heading."""
    sweep: dict[str, str | list[Any]] = Field(default_factory=dict)
    """What it varies. For `dop`, `variant` or a dotted key: a list, or text as typed after `--vary KEY=`."""
    by: str | None = None
    """The job whose mean response is to be judged, in place of the elapsed time."""
