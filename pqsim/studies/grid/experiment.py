"""An experiment file: a scenario's keys, with a title and what to sweep beside them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pqsim.spec.base import fields
from pqsim.spec.errors import origin_of
from pqsim.spec.input_files import validate
from pqsim.spec.loading import build
from pqsim.spec.machines import build_on
from pqsim.spec.merging import read
from pqsim.spec.scenario import Design, Scenario
from pqsim.studies.grid.axes import Axis, read_axis


@dataclass(frozen=True)
class Experiment:
    """A plain scenario file is an experiment that sweeps nothing."""

    design: Design
    scenario: Scenario
    axes: list[Axis]


def load_experiment(
    *files: str | Path, overrides: Mapping[str, Any] | None = None, machine: str | None = None
) -> Experiment:
    """Files or bundled names merged in order. A key that `overrides` sets is held there, and not swept."""
    document = read(*files)
    design = validate(Design, document.take(*fields(Design)))
    axes = [
        read_axis(key, values, origin_of(document.origins, f"sweep.{key}") or "sweep")
        for key, values in design.sweep.items()
        if key not in (overrides or {})
    ]
    scenario = build(document, overrides) if machine is None else build_on(document, machine, overrides)
    return Experiment(design, scenario, axes)
