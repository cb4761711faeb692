"""What every part of a scenario has in common."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ConfigDict, GetPydanticSchema, model_validator
from pydantic.fields import FieldInfo

from pqsim.spec.errors import KeyProblem, unknown

_UNIT_SUFFIX = re.compile(r"_(bytes_per_s|per_s|bytes|cycles|hz|s)$")
_PLAIN_VALUES = NoneType, int, float, str

Entry = TypeVar("Entry")
# Before 2.14, pydantic's own `fail_fast` refuses a mapping, though its core takes one.
Named = Annotated[dict[str, Entry], GetPydanticSchema(lambda kind, build: {**build(kind), "fail_fast": True})]
"""Parts by name. Checking stops at the first fault, since the advice for each takes a search."""

_GUESSED = "guessed"
Guessed = Annotated[Entry, _GUESSED]
"""A key whose default is only a guess at the user's system. A result that used the default lists it as assumed."""


class Spec(BaseModel):
    """A frozen part of a scenario.

    A field's name carries its unit (`latency_s`). Its YAML key does not (`latency`), because there the value does.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        alias_generator=lambda name: _UNIT_SUFFIX.sub("", name),
        defer_build=True,
    )

    shorthand: ClassVar[str | None] = None
    """The key that a bare value stands for, as in `scan: sales`."""

    outdates: ClassVar[Mapping[str, str]] = {}
    """For a key, another that no longer holds once a later file or a setting gives the first."""

    @classmethod
    def unset(cls) -> Self:
        """With every key at its default. A call of the class would build its validator, which slows start-up."""
        return cls.model_construct()

    @classmethod
    def long_form(cls, value: Any) -> Any:
        """A shorthand as the mapping that it stands for; anything else as it is."""
        return {cls.shorthand: value} if cls.shorthand and isinstance(value, str | list | tuple) else value

    @classmethod
    def prepare(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A model's chance to rewrite its keys before they are checked."""
        return given

    @model_validator(mode="before")
    @classmethod
    def _read_keys(cls, value: Any) -> Any:
        value = cls.long_form(value)
        if not isinstance(value, dict):
            return value
        given = {}
        for key, item in cls.prepare(value).items():
            if key not in fields(cls):
                raise KeyProblem(str(key), unknown("key", str(key), fields(cls)))
            if isinstance(item, str) and item.lower() in _choices_by_key(cls)[key]:
                item = item.lower()
            if item is not None:
                given[key] = item
        return given

    def given(self, *keys: str) -> list[str]:
        """Those of some YAML keys that were given a value and not left to their default."""
        key_of = keys_by_name(type(self))
        written = {key_of[name] for name in self.model_fields_set if getattr(self, name) is not None}
        return [key for key in keys if key in written]

    def as_written(self) -> dict[str, Any]:
        """What was given, as a mapping that validates to an equal model: YAML keys, and values with their units."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


@cache
def fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """A model's fields by their YAML keys."""
    return {field.alias or name: field for name, field in model.model_fields.items()}


@cache
def guessed_fields(model: type[BaseModel]) -> dict[str, FieldInfo]:
    """Those that are marked `Guessed`, by their Python names."""
    return {name: field for name, field in model.model_fields.items() if _GUESSED in field.metadata}


def parts(value: object, key: str, without: Container[str] = ()) -> Iterator[tuple[str, Spec]]:
    """Every model in a value, itself included, by dotted key. The keys `without` are left out with all under them."""
    if key in without:
        return
    inside: Iterable[tuple[object, object]] = ()
    if isinstance(value, dict):
        inside = value.items()
    elif isinstance(value, tuple):
        inside = enumerate(value)
    elif isinstance(value, Spec):
        yield key, value
        key_of = keys_by_name(type(value))
        inside = ((key_of[name], item) for name, item in vars(value).items())
    for name, item in inside:
        if not isinstance(item, _PLAIN_VALUES):
            yield from parts(item, f"{key}.{name}" if key else str(name), without)


@cache
def annotations(model: type[BaseModel]) -> dict[str, Any]:
    """A model's types by their YAML keys. pydantic resolves a forward reference only by a slow build of the model."""
    if model.__pydantic_fields_complete__:
        # Not from `fields`, which may have been cached before a build replaced them.
        return {key: field.annotation for key, field in zip(fields(model), model.model_fields.values(), strict=True)}
    hints = get_type_hints(model, include_extras=True)
    return {key: hints[name] for key, name in zip(fields(model), model.model_fields, strict=True)}


def members(kind: Any) -> list[Any]:
    """The types that an annotation allows, None apart."""
    if get_origin(kind) is Annotated:
        return members(get_args(kind)[0])
    if get_origin(kind) in (Union, UnionType):
        return [member for argument in get_args(kind) for member in members(argument)]
    return [] if kind is NoneType else [kind]


def choices(kind: Any) -> list[str]:
    """The words that an annotation allows."""
    return [word for member in members(kind) if get_origin(member) is Literal for word in get_args(member)]


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Spec)


def kind_under(kind: Any, key: str) -> Any:
    """The type of what a model, mapping or list holds under a key; `Any` if that is unknown."""
    if is_model(kind) and key in fields(kind):
        inner = annotations(kind)[key]
    elif get_origin(kind) is dict:
        _, inner = get_args(kind)
    elif get_origin(kind) is tuple:
        inner = get_args(kind)[0]
    else:
        return Any
    allowed = members(inner)
    return allowed[0] if len(allowed) == 1 else inner


@cache
def keys_by_name(model: type[BaseModel]) -> dict[str, str]:
    """A model's YAML keys, by the Python names of its fields."""
    return dict(zip(model.model_fields, fields(model), strict=True))


@cache
def _choices_by_key(model: type[BaseModel]) -> dict[str, list[str]]:
    return {key: choices(field.annotation) for key, field in fields(model).items()}
