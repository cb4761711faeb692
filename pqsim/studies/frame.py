"""Sweeps from Python, as pandas DataFrames."""

from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from pqsim.spec.scenario import Scenario
from pqsim.studies.axes import read_axis
from pqsim.studies.executor import Executor
from pqsim.studies.grid import lay_out
from pqsim.studies.study import conduct


def sweep(
    scenario: Scenario,
    values: Mapping[str, Any],
    *,
    seed: int = 0,
    exact: bool = False,
    jobs: int | None = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> pd.DataFrame:
    """Simulates every combination of `values` and of the scenario's variants: a row each, as in results.csv.

    A key is `dop` or a dotted key; its values are an iterable, or text such as "1..16". `jobs` is the most processes
    to use, None being one for each core. `progress` is told how many simulations are done, and of how many.
    """
    grid = lay_out(scenario, [read_axis(key, each, "sweep") for key, each in values.items()])
    return pd.DataFrame(conduct(grid, Executor(seed, exact, jobs, progress)).rows())
