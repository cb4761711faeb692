"""What every part of a scenario has in common."""

import re

from pydantic import BaseModel, ConfigDict

_UNIT_SUFFIX = re.compile(r"_(bytes_per_s|per_s|bytes|cycles|hz|s)$")


class Spec(BaseModel):
    """A frozen part of a scenario.

    A field's name carries its unit (`latency_s`). Its YAML key does not (`latency`), because there the value does.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        alias_generator=lambda name: _UNIT_SUFFIX.sub("", name),
        use_attribute_docstrings=True,
        defer_build=True,
    )
