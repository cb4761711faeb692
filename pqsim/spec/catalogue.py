"""The bundled parts, which a scenario may name in place of their figures."""

from functools import cache
from typing import Any

from pqsim.spec.bundled import CATALOGUE
from pqsim.spec.document import read_yaml


@cache
def catalogue() -> dict[str, dict[str, dict[str, Any]]]:
    """Each part's keys, by kind (`disk`, `controller`, `adapter`, `interconnect`) and name."""
    return read_yaml(CATALOGUE).data
