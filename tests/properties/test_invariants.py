"""A quick set of random scenarios. benchmarks/properties.py runs any number of them."""

from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest

from pqsim import load
from pqsim.model.simulation import simulate
from pqsim.spec.base import Spec
from pqsim.spec.scenario import Scenario
from tests.properties.invariants import scenario_of, trial

CASES = Path(__file__).parent / "cases"
NOT_SIMULATED = {"description", "variants", "prices", "calibration", "imports", "price", "monthly_price", "source"}


@pytest.mark.parametrize("seed", range(100))
def test_results_add_up(seed):
    trial(seed)


@pytest.mark.parametrize("seed", [0, 1, 2, 4, 5])
def test_the_same_seed_gives_the_same_result(seed):
    assert simulate(scenario_of(seed), seed) == simulate(scenario_of(seed), seed)


def test_the_scenarios_set_every_key_and_try_every_choice():
    drawn = {each for seed in range(1500) for each in given(scenario_of(seed))}
    assert sorted(offered(Scenario, set()) - drawn, key=str) == []


def given(value):
    """Each key that is set, as its model and name, and each word that is chosen for one."""
    if isinstance(value, Spec):
        for name, item in value:
            if name in value.model_fields_set:
                yield type(value), name
                yield from given(item)
            if isinstance(item, str):
                yield type(value), name, item
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from given(item)


def offered(model, seen):
    """The same for all that the schema allows."""
    seen.add(model)
    found = set()
    for name, field in model.model_fields.items():
        if name not in NOT_SIMULATED:
            found.add((model, name))
            for kind in kinds(field.annotation):
                if get_origin(kind) is Literal:
                    found |= {(model, name, word) for word in get_args(kind)}
                elif isinstance(kind, type) and issubclass(kind, Spec) and kind not in seen:
                    found |= offered(kind, seen)
    return found


def kinds(annotation):
    return [annotation, *(kind for argument in get_args(annotation) for kind in kinds(argument))]


@pytest.mark.parametrize("path", sorted(CASES.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_case_that_once_failed(path):
    """Each is named for what it found, and for the seed that it ran with."""
    trial(int(path.suffixes[0][1:]), load(path))
