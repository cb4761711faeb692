"""Rates of growth, as `--growth` takes them, and a scenario after so many months of them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from pqsim.spec.errors import InputError, quoted, unknown
from pqsim.spec.scenario import Scenario
from pqsim.studies.capacity.scaling import is_load, scaled
from pqsim.studies.capacity.threshold_search import LOG_STRIDE, ThresholdSearch
from pqsim.studies.running.cached_executor import CachedExecutor

_MONTHS_IN = {"week": 12 / 52, "month": 1, "quarter": 3, "year": 12}
_RATE = re.compile(rf"([-+]?\d{{1,4}}(?:\.\d+)?) ?% ?(?:/|a |per ) ?({'|'.join(_MONTHS_IN)})", re.IGNORECASE)
_MOST_A_MONTH = 2.0
_LONGEST_STRIDE_MONTHS = 12


@dataclass(frozen=True)
class Growth:
    """What each table's size and each job's load is multiplied by in a month."""

    tables: dict[str, float]
    jobs: dict[str, float]

    def after(self, scenario: Scenario, months: int) -> Scenario:
        tables, jobs = ({name: factor**months for name, factor in each.items()} for each in (self.tables, self.jobs))
        return scaled(scenario, tables, jobs)

    def search(self, scenario: Scenario, horizon_months: int, cached: CachedExecutor) -> ThresholdSearch:
        """Over the months, whose sizes are those of what changes fastest."""
        rates = [abs(math.log(factor)) for factor in (*self.tables.values(), *self.jobs.values())]
        rate = max([LOG_STRIDE / _LONGEST_STRIDE_MONTHS, *rates])
        return ThresholdSearch(partial(self.after, scenario), [rate * n for n in range(horizon_months + 1)], cached)


def read_growth(scenario: Scenario, texts: Sequence[str]) -> Growth:
    """From `RATE` or `WHAT=RATE`. A rate for one table or job wins over that for all `data` or all `load`."""
    tables, jobs = scenario.database.tables, scenario.workload
    subjects: dict[str, tuple[list[str], list[str]]] = {name: ([], [name]) for name in jobs}
    subjects |= {name: ([name], []) for name in tables}
    subjects |= {f"tables.{name}": ([name], []) for name in tables} | {f"jobs.{name}": ([], [name]) for name in jobs}
    overall = {"data": (list(tables), []), "load": ([], [name for name, job in jobs.items() if is_load(job)])}
    subjects |= overall
    growth, given = Growth({}, {}), [text.rpartition("=") for text in texts]
    for what, _, rate in sorted(given, key=lambda parts: (parts[0].strip() or "data") not in overall):
        what = what.strip() or "data"
        if what not in subjects:
            raise InputError(f"--growth: {unknown('table or job', what, [*overall, *tables, *jobs])}")
        if what in tables and what in jobs:
            raise InputError(f"--growth: {quoted(what)} is both a table and a job; write tables.{what} or jobs.{what}")
        if not any(subjects[what]):
            raise InputError(f"--growth: the scenario has no {what} to grow; name a table or a job")
        for factors, names in zip((growth.tables, growth.jobs), subjects[what], strict=True):
            factors.update(dict.fromkeys(names, _monthly_factor(rate.strip())))
    return growth


def _monthly_factor(text: str) -> float:
    if not (match := _RATE.fullmatch(text)):
        raise InputError(f"--growth: {quoted(text)} is not a rate of growth: write it like 3%/month or 40%/year")
    factor: float = max(0, 1 + float(match[1]) / 100) ** (1 / _MONTHS_IN[match[2].lower()])
    if not 1 / _MOST_A_MONTH <= factor <= _MOST_A_MONTH:
        raise InputError(f"--growth: {quoted(text)} more than doubles or halves in a month")
    return factor
