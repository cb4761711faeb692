"""A JSON Schema for editors, which describes one file as people write it.

It is looser than loading: a file may be one of several, so nothing is required, and any key may be null.
"""

import ast
import inspect
import sys
from functools import cache
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from pqsim.spec import unmodelled_parameters
from pqsim.spec.base import Spec
from pqsim.spec.catalogue import Listed
from pqsim.spec.parameters import SessionParameters
from pqsim.spec.plan import Step
from pqsim.spec.scenario import Design, Scenario

_EXTENDS = {
    "type": ["string", "array", "null"],
    "items": {"type": "string"},
    "description": "Files or bundled names to merge first.",
}


def json_schema() -> dict[str, Any]:
    schema = Scenario.model_json_schema(schema_generator=_AsWritten)
    schema["properties"] |= Design.model_json_schema(schema_generator=_AsWritten)["properties"]
    schema["properties"]["extends"] = _EXTENDS
    return {"$schema": _AsWritten.schema_dialect} | schema


def defaults(model: type[Spec]) -> dict[str, Any]:
    """The keys that have a single value by default, with that value as a user would write it."""
    written = model.model_construct().model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False)
    return {key: value for key, value in written.items() if not isinstance(value, dict | list)}


@cache
def descriptions(model: type[Spec]) -> dict[str, str]:
    """The docstring under each key. pydantic can read these, but would then parse the source at every start."""
    found = {}
    for owner in reversed(model.__mro__[: model.__mro__.index(Spec)]):
        definition = _classes(owner.__module__)[owner.__name__]
        for statements in pairwise(ast.iter_child_nodes(definition)):
            match statements:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = " ".join(text.split())
    return {field.alias or name: found[name] for name, field in model.model_fields.items() if name in found}


@cache
def _classes(module: str) -> dict[str, ast.ClassDef]:
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # pydantic would give defaults without their units.

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])  # `model_schema` allows null for every key.

    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        return {"type": ["string", "number"]}

    def bool_schema(self, schema: core_schema.BoolSchema) -> JsonSchemaValue:
        return {"anyOf": [{"type": "boolean"}, {"enum": [0, 1]}, _any_case("true", "false", "yes", "no", "on", "off")]}

    def literal_schema(self, schema: core_schema.LiteralSchema) -> JsonSchemaValue:
        return {"anyOf": [{"enum": schema["expected"]}, _any_case(*schema["expected"])]}

    def dict_schema(self, schema: core_schema.DictSchema) -> JsonSchemaValue:
        values = self.generate_inner(schema["values_schema"])
        return {"type": "object", "additionalProperties": _or_null(values) if values else True}

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        model: type[Spec] = schema["cls"]
        result = super().model_schema(schema)
        result.pop("required", None)
        keys = {key: _or_null(value) for key, value in result["properties"].items()}
        result["properties"] = keys
        for key, default in defaults(model).items():
            keys[key]["default"] = default
        for key, text in descriptions(model).items():
            keys[key]["description"] = text
        if issubclass(model, SessionParameters):
            del keys["unmodelled"]
            names = "|".join([*keys, *sorted(unmodelled_parameters.NAMES), unmodelled_parameters.NUMBERED_OR_HIDDEN])
            # Spelling out every mixture of cases would make the schema four times the size.
            result["patternProperties"] = {f"^({names})$": True, "[A-Z]": True}
        if issubclass(model, Listed):
            keys["part"] = {"description": "A catalogue part to start from.", "enum": list(model.listed())}
        if model is Step:
            return {"anyOf": [result | {"minProperties": 1, "maxProperties": 1}, {"enum": list(keys)}]}
        return {"anyOf": [result, keys[model.shorthand]]} if model.shorthand else result


def _or_null(schema: JsonSchemaValue) -> JsonSchemaValue:
    return {"anyOf": [schema, {"type": "null"}]}


def _any_case(*words: str) -> JsonSchemaValue:
    """JSON Schema's patterns have no flag to ignore letter case."""
    spelt = ("".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in word) for word in words)
    return {"type": "string", "pattern": f"^({'|'.join(spelt)})$"}
