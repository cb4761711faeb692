"""The bundled parts, which a scenario may name in place of their figures."""

from functools import cache
from typing import Any

from pqsim.spec.base import Spec
from pqsim.spec.bundled import CATALOGUE
from pqsim.spec.document import read_yaml
from pqsim.spec.errors import unknown
from pqsim.spec.units import Amount


@cache
def catalogue() -> dict[str, dict[str, dict[str, Any]]]:
    """Each part's keys, by kind (`disk`, `controller`, `adapter`, `interconnect`) and name."""
    return read_yaml(CATALOGUE).data


class Part(Spec):
    """Something bought. A catalogue name serves in its place."""

    shorthand = "part"

    price: Amount | None = None
    """What one costs; wins over `prices`."""
    monthly_price: Amount | None = None
    """Its rent; wins over `prices.monthly`."""
    source: str | None = None
    """Where its figures come from."""

    @classmethod
    def listed(cls) -> dict[str, dict[str, Any]]:
        """The catalogue's parts of this kind."""
        return catalogue()[cls.__name__.lower()]

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        changes = dict(given)
        if (name := changes.pop("part", None)) is None:
            return changes
        if (figures := cls.listed().get(str(name).lower())) is None:
            raise ValueError(unknown(f"catalogue {cls.__name__.lower()}", str(name), cls.listed()))
        return figures | changes
