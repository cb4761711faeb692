"""The bundled parts, which a scenario may name in place of their figures."""

from functools import cache
from typing import Any, ClassVar

from pqsim.spec.base import Spec
from pqsim.spec.bundled import CATALOGUE
from pqsim.spec.errors import unknown
from pqsim.spec.input_files import read_yaml
from pqsim.spec.units import Amount


@cache
def catalogue() -> dict[str, dict[str, dict[str, Any]]]:
    """Each part's keys, by kind (`disk`, `controller`, `adapter`, `interconnect`, `cpu`) and name."""
    return read_yaml(CATALOGUE).data


class Listed(Spec):
    """Hardware for which a catalogue name serves."""

    shorthand = "part"
    if_unlisted: ClassVar[str] = ""
    """What to add to the complaint about an unknown name."""

    source: str | None = None
    """Where its figures come from."""

    @classmethod
    def listed(cls) -> dict[str, dict[str, Any]]:
        """The catalogue's parts of this kind."""
        return catalogue()[cls.__name__.lower()]

    @classmethod
    def catalogue_name(cls, name: str) -> str:
        """A name as a user wrote it, spelt as the catalogue would."""
        return name.lower()

    @classmethod
    def kept_with_another_part(cls, old: dict[str, Any]) -> dict[str, Any]:
        """The keys that still hold when a later file or a setting names a part."""
        return {}

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        changes = dict(given)
        if (part := changes.pop("part", None)) is None:
            return changes
        name = cls.catalogue_name(str(part))
        if name not in cls.listed():
            problem = unknown(f"catalogue {cls.__name__.lower()}", name, cls.listed())
            raise ValueError(problem + cls.if_unlisted)
        return cls.listed()[name] | changes


class Part(Listed):
    """Something bought. A catalogue name serves in its place."""

    price: Amount | None = None
    """What one costs; wins over `prices`."""
    monthly_price: Amount | None = None
    """Its rent; wins over `prices.monthly`."""
