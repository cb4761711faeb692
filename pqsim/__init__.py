"""A discrete-event simulator for capacity planning of Oracle parallel query.

>>> scenario = pqsim.load("smp-1996", overrides={"hardware.cpu.cores": 8})
>>> pqsim.simulate(scenario).elapsed_s
>>> pqsim.sweep(scenario, {"dop": range(1, 17)})
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pqsim.model.result import Result
    from pqsim.spec.errors import InputError
    from pqsim.spec.loading import load
    from pqsim.spec.scenario import Scenario
    from pqsim.studies.grid.dataframe import sweep
    from pqsim.studies.single_run import simulate

__all__ = ["InputError", "Result", "Scenario", "load", "simulate", "sweep"]

_HOMES = {
    "InputError": "spec.errors",
    "Result": "model.result",
    "Scenario": "spec.scenario",
    "load": "spec.loading",
    "simulate": "studies.single_run",
    "sweep": "studies.grid.dataframe",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `pqsim --help` and worker processes pay only for what they need.
    if name not in _HOMES:
        raise AttributeError(f"module 'pqsim' has no attribute {name!r}")
    import_module("pqsim.studies.single_run")  # with any name, so that the first simulation is as quick as the next
    return getattr(import_module(f"pqsim.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
