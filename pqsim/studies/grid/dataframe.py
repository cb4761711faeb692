"""Sweeps from Python, as pandas DataFrames."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from pqsim.spec.scenario import Scenario
from pqsim.studies.grid.experiment import read_axis
from pqsim.studies.grid.points import lay_out
from pqsim.studies.grid.study import run_study
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.precision import read_precision
from pqsim.studies.running.store import Store


def sweep(
    scenario: Scenario,
    values: Mapping[str, Any],
    *,
    seed: int = 0,
    exact: bool = False,
    precision: float | str | None = None,
    jobs: int | None = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
    store: str | Path | bool = True,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """Simulates every combination of `values` and of the scenario's variants: a row each, as in results.csv.

    A key is `dop` or a dotted key; its values are an iterable, or text such as "1..16". `jobs` is the most processes
    to use, None being one for each core. `progress` is told how many simulations are done, and of how many.
    `store` is the folder that results are kept in and taken from: True for the one that the commands use, False for
    none. `scheduler` is the address of a Dask scheduler to run on. `precision`, such as 0.02 or "2%", is how
    narrow the intervals should be.
    """
    share = read_precision(precision)
    grid = lay_out(scenario, [read_axis(key, each, "sweep") for key, each in values.items()])
    grid = replace(grid, present=None)  # no row would show it
    kept = Store.default(warnings.warn) if store is True else Store(store) if store else None
    return pd.DataFrame(run_study(grid, Executor(seed, exact, jobs, progress, kept, scheduler, share)).rows())
