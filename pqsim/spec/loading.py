"""Scenarios from files and settings, and back to text. Every fault in the input is an `InputError`."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from pqsim.spec.base import fields
from pqsim.spec.errors import InputError, invalid, origin_of, unknown
from pqsim.spec.input_files import Document, validate
from pqsim.spec.merging import read
from pqsim.spec.overrides import SET, apply
from pqsim.spec.scenario import Design, Scenario


def load(*files: str | Path, overrides: Mapping[str, Any] | None = None) -> Scenario:
    """The scenario in some files or bundled names, merged in order, with `dop` or dotted keys then overridden."""
    document = read(*files)
    validate(Design, document.take(*fields(Design)))
    return build(document, overrides, "overrides")


def build(document: Document, overrides: Mapping[str, Any] | None = None, source: str = SET) -> Scenario:
    """The second half of `load`, for a caller that has taken its own keys out. Messages blame overrides on `source`."""
    scenario = _changed(document, overrides or {}, source=source)
    changed = _document(scenario) if scenario.variants else document
    for name in scenario.variants:
        try:
            _variant(scenario, name, changed)
        except InputError:
            if not overrides:
                raise
            # If the variant fails only because of an override, the files are not at fault: check it without.
            _variant(scenario, name, document)
    return scenario


def override(scenario: Scenario, settings: Mapping[str, Any], places: Mapping[str, str] | None = None) -> Scenario:
    """A scenario with some dotted keys changed, in order, and validated again.

    A value is a Python value or text as typed after `--set KEY=`. As between files, a mapping merges, a list replaces
    and None deletes. The key `dop` sets every statement's. `places` says, for messages, where each key was given.
    """
    return _changed(_document(scenario), settings, places)


def variant(scenario: Scenario, name: str) -> Scenario:
    """One of a scenario's named alternatives. It has no variants of its own."""
    if name not in scenario.variants:
        raise invalid(scenario, "variants", unknown("variant", name, scenario.variants))
    return _variant(scenario, name, _document(scenario))


def dump(scenario: Scenario) -> str:
    """One YAML file that loads to an equal scenario. It holds what was given, and leaves defaults as defaults."""
    return yaml.dump(
        scenario.as_written(), Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120
    )


def _document(scenario: Scenario) -> Document:
    return Document(scenario.as_written(), scenario.provenance.origins)


def _changed(
    document: Document, settings: Mapping[str, Any], places: Mapping[str, str] | None = None, source: str = SET
) -> Scenario:
    document = Document(document.data, dict(document.origins))
    apply(document, settings, places, source)
    scenario = validate(Scenario, document)
    scenario.provenance.origins = document.origins
    return scenario


def _variant(scenario: Scenario, name: str, document: Document) -> Scenario:
    settings = scenario.variants[name]
    places = {key: origin_of(document.origins, f"variants.{name}.{key}") or "Python" for key in settings}
    try:
        return _changed(document, {**settings, "variants": None}, places)
    except InputError as error:
        raise InputError(f"{error} (in the variant {name!r})") from None


class _Dumper(yaml.SafeDumper):
    """Leaves `16` and `0.5` unquoted, though they are text here. Any other reader of YAML gets the same numbers."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        number = re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]*[1-9])?", text)
        kind = "str" if not number else "float" if number[2] else "int"
        # YAML folds the rarer line breaks unless they are escaped.
        style = None if text.isprintable() else '"'
        return self.represent_scalar(f"tag:yaml.org,2002:{kind}", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
