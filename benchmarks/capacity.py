"""Sets `size`, `forecast` and `headroom` against brute force: every option, month or step simulated.

    python benchmarks/capacity.py [size|growth] [GRID...]
    python benchmarks/capacity.py cost [STUDY...]    # times the studies, on a workload with OLTP
    python benchmarks/capacity.py seeds [SEED...]    # times a forecast of many users, and shows its month on each seed

Each grid is simulated once, and then sized for several deadlines, from one that few options meet to one that most do.
"""

import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pqsim.model.result import Result
from pqsim.spec.input_files import Document
from pqsim.spec.keys import as_text
from pqsim.spec.loading import build, dump, load, override
from pqsim.spec.scenario import Scenario
from pqsim.studies.advice.search import advise
from pqsim.studies.capacity.configurations import list_options
from pqsim.studies.capacity.forecasting import forecast
from pqsim.studies.capacity.growth import read_growth
from pqsim.studies.capacity.headroom import dimensions, headroom
from pqsim.studies.capacity.sizing import size
from pqsim.studies.capacity.trials import tried
from pqsim.studies.decision.choice import size_machines
from pqsim.studies.decision.shortlist import load_shortlist
from pqsim.studies.grid.experiment import read_axis
from pqsim.studies.running.executor import CachedExecutor, Executor

CORES, MEMORY, NODES = "hardware.cpu.cores", "hardware.memory", "hardware.nodes"
DISKS, DISK, CONTROLLERS = (f"hardware.storage.data.{key}" for key in ("disks", "disk", "controllers"))
STRIPING, STRIPE = "database.tablespaces.users.striping", "database.tablespaces.users.stripe_size"
PLAN, SIZE, DEADLINE = "statements.q.plan", "database.tables.big.size", "workload.job.deadline"

FLASH = {"capacity": "1 TB", "transfer_rate": "500 MB/s"}
SPINNING = {"capacity": "600 GB", "rpm": 10000, "average_seek": "4 ms", "transfer_rate": "150 MB/s"}
BASE = {
    "hardware": {"memory": "64G", "storage": {"data": {"disk": FLASH, "controller": {"bandwidth": "1 GB/s"}}}},
    "database": {
        "parameters": {"parallel_max_servers": 64},
        "tables": {"big": {"size": "40G"}, "small": {"size": "1G"}},
    },
    "statements": {"q": {"dop": 4, "plan": [{"scan": "big"}, "aggregate"]}},
    "workload": {"job": {"statement": "q", "deadline": "1 h"}},
    "prices": {"core": 2000, "disk": 700, "controller": 1500, "node": 9000, "memory_gib": 8},
}
ON_SPINNING = {DISK: None, f"{DISK}.transfer_rate": "150 MB/s"} | {f"{DISK}.{key}": v for key, v in SPINNING.items()}
SORT = [{"scan": {"table": "big", "selectivity": "10%"}}, "sort", "aggregate"]
JOIN = [{"scan": {"table": "big", "row_size": 30}}, {"hash_join": {"build": [{"scan": "small"}]}}, "aggregate"]
USUAL = {CORES: "1,2,4,6,8", DISKS: "1,2,4,6,8", CONTROLLERS: "1,2", "dop": "1,2,4,8"}

GRIDS: dict[str, tuple[dict[str, Any], dict[str, str]]] = {
    "flash scan": ({}, USUAL),
    "heavy CPU": ({f"{PLAN}.0.scan.cpu_time": "900 s", "hardware.cpu.threads_per_core": 2}, USUAL),
    "too little room": ({SIZE: "2.5T"}, USUAL),
    "spinning scan": (ON_SPINNING, USUAL),
    "spinning layouts": (
        ON_SPINNING,
        {CORES: "2,4,8", DISKS: "1,2,3,4,6,8", STRIPING: "none,oracle,os", "dop": "1,2,4,8"},
    ),
    "small stripes": (
        ON_SPINNING | {CONTROLLERS: 2},
        {CORES: "1,2,4,8", DISKS: "2..6", STRIPE: "256k,4M", "dop": "1..5"},
    ),
    "small pool": ({"workload.job.sessions": 2, "database.parameters.parallel_max_servers": 6}, USUAL),
    "spilling sort": ({PLAN: SORT, SIZE: "10G"}, {CORES: "1..5", DISKS: "1..5", MEMORY: "2G,64G", "dop": "1..4"}),
    "cluster join": (
        {PLAN: JOIN, SIZE: "10G", "hardware.architecture": "cluster", "hardware.interconnect.bandwidth": "1 Gbit/s"},
        {NODES: "1..3", CORES: "1,2,4,8", DISKS: "1..6", "dop": "1,2,4"},
    ),
    "Oracle 7 scan": (
        ON_SPINNING | {"database.release": "7.3", SIZE: "4G"},
        {CORES: "1,2,4,8", DISKS: "1..5", STRIPING: "oracle,os", "dop": "1,2,3,4,6"},
    ),
    "seeks everywhere": (
        ON_SPINNING | {"database.release": "7.3", SIZE: "2G", "prices.core": 100},
        {CORES: "1,2,4,6,8", DISKS: "2..6", CONTROLLERS: "1,2", "dop": "3..6"},
    ),
    "mpp scan": ({"hardware.architecture": "mpp"}, {NODES: "1..4", CORES: "1..4", DISKS: "1..4", "dop": "1,2,4,8"}),
}
SHARES_THAT_MEET = (0.05, 0.25, 0.5)


@dataclass(frozen=True)
class Remembering(Executor):
    """A deadline changes no time, so each grid is simulated only once for all its deadlines."""

    results: dict[tuple[str, int], Result] = field(default_factory=dict)

    def run(self, scenarios: Sequence[Scenario]) -> list[Result]:
        return list(self._each(scenarios))

    def _each(self, scenarios: Sequence[Scenario]) -> Iterator[Result]:
        for scenario in scenarios:
            limit = scenario.workload["job"].deadline_s
            key = "".join(line for line in dump(scenario).splitlines() if "deadline" not in line), self.seed
            if key not in self.results:
                (self.results[key],) = super().run([scenario])
            (target,) = self.results[key].targets
            target = replace(target, limit=limit, margin=1 - target.actual / limit, met=target.actual <= limit)
            yield replace(self.results[key], targets=(target,))


def scenario_with(changes: dict[str, Any]) -> Scenario:
    return build(Document(as_text(BASE)), changes)


def check_size(names: Sequence[str]) -> None:
    print("grid | options | share that meet | same answer | simulations | bounds broken | more is worse")
    shares = []
    for name in names or GRIDS:
        changes, values = GRIDS[name]
        scenario, axes, executor = scenario_with(changes), [read_axis(*a, name) for a in values.items()], Remembering()
        options = list_options(scenario, axes)
        trials = tried(CachedExecutor(executor), [option.scenario for option in options])
        times_s = [trial.targets[0].actual if trial.status == "done" else float("inf") for trial in trials]
        worse = _is_more_worse([option.settings for option in options], times_s)
        for share in SHARES_THAT_MEET:
            deadline_s = round(1.03 * sorted(times_s)[int(share * len(times_s))], 3)
            meet = [option for option, time_s in zip(options, times_s, strict=True) if time_s <= deadline_s]
            sizing = size(list_options(override(scenario, {DEADLINE: f"{deadline_s} s"}), axes), executor)
            same = sizing.best.settings in [option.settings for option in meet if option.cost == meet[0].cost]
            margins = (1 - time_s / deadline_s for time_s in times_s)
            broken = sum(
                option.best_possible_margin < margin for option, margin in zip(sizing.options, margins, strict=True)
            )
            shares.append(sizing.simulations / len(options))
            used = f"{sizing.simulations} ({shares[-1]:.0%})"
            print(
                name, len(options), f"{len(meet) / len(options):.0%}", same, used, broken, worse, sep=" | ", flush=True
            )
    print(f"Simulations: median {statistics.median(shares):.0%}, most {max(shares):.0%}")


def _is_more_worse(settings: list[dict[str, Any]], times_s: list[float]) -> bool:
    """Whether raising some one number makes a run over 10% slower."""
    known = {tuple(each.values()): time_s for each, time_s in zip(settings, times_s, strict=True)}
    return any(
        known.get((*point[:place], 2 * value, *point[place + 1 :]), 0) > 1.1 * time_s
        for point, time_s in known.items()
        for place, value in enumerate(point)
        if isinstance(value, int)
    )


GROWING: dict[str, dict[str, Any]] = {
    "flash scan": {DISKS: 2, DEADLINE: "100 s"},
    "spinning scan": ON_SPINNING | {DISKS: 4, "workload.job.sessions": 2, DEADLINE: "10 min"},
    "sort that starts to spill": {PLAN: SORT, SIZE: "10G", DISKS: 2, MEMORY: "32G", DEADLINE: "40 s"},
    "space runs out": {SIZE: "600G", DEADLINE: "2 h"},
    "temp runs out": {
        PLAN: SORT,
        SIZE: "20G",
        MEMORY: "2G",
        "database.tablespaces.temp": {"temp": True, "size": "5G"},
        DEADLINE: "5 min",
    },
}


def check_growth(names: Sequence[str]) -> None:
    print("case | search | found | every step | simulations, with any upgrades and curve")
    for name in names or GROWING:
        scenario, brute = scenario_with(GROWING[name]), CachedExecutor(Executor())
        growth = read_growth(scenario, ["3%/month"])
        found = forecast(scenario, growth, 60, Executor())
        month = next(month for month in range(61) if not tried(brute, [growth.after(scenario, month)])[0].met)
        print(name, "forecast", found.first.month, month, found.simulations, sep=" | ", flush=True)
        for room in headroom(scenario, dimensions(scenario), Executor()):
            each = room.dimension
            steps = (amount for amount in each.amounts(float("inf")) if amount >= each.today)
            miss = next((amount for amount in steps if not tried(brute, [each.at(scenario, amount)])[0].met), 0)
            print(
                name, each.name, f"{room.first_miss or 0:.4g}", f"{miss:.4g}", len(room.trials), sep=" | ", flush=True
            )


def count_cost(names: Sequence[str]) -> None:
    path = Path(__file__).with_name("scenarios") / "report-beside-oltp.yaml"
    scenario = load(path)
    growth = read_growth(scenario, ["3%/month", "load=3%/month"])
    busy = override(scenario, {"workload.oltp.arrivals": "300/s"})
    values = {CORES: "2,4,8", "hardware.storage.array.disks": "2,4,6,8,12,16", "dop": "4,8,16"}
    options = list_options(busy, [read_axis(*each, "cost") for each in values.items()])
    cloud = load_shortlist([str(path)], {}, ["aws-*"])
    studies: dict[str, Callable[[Executor], object]] = {
        "run": lambda executor: executor.run([scenario]),
        "advise": partial(advise, scenario),
        "headroom": partial(headroom, scenario, dimensions(scenario)),
        "forecast": partial(forecast, scenario, growth, 60),
        "size over AWS": lambda executor: size_machines(cloud, [], ["2%/month"], 36, executor, bad_days=False),
        f"size, {len(options)} options": partial(size, options),
    }
    print("study | simulations | CPU s")
    for name, study in studies.items():
        if names and not name.startswith(tuple(names)):
            continue
        done, started_s = [0], time.process_time()
        study(Executor(progress=lambda count, _, done=done: done.append(count)))
        print(name, max(done), f"{time.process_time() - started_s:.1f}", sep=" | ", flush=True)


def compare_seeds(seeds: Sequence[str]) -> None:
    scenario = load(Path(__file__).with_name("scenarios") / "bi-hour.yaml")
    growth = read_growth(scenario, ["3%/month"])
    print("seed | month | range | simulations | sketches | CPU s | the target's figure by month")
    for seed in map(int, seeds or range(5)):
        started_s = time.process_time()
        found = forecast(scenario, growth, 60, Executor(seed))
        first = found.events[0]
        curve = ", ".join(f"{month}: {trial.targets[0].actual:.0f}" for month, trial in found.months.items())
        counts = found.simulations, found.sketches, f"{time.process_time() - started_s:.1f}"
        print(
            seed, first.month, f"{first.earliest_month} to {first.latest_month}", *counts, curve, sep=" | ", flush=True
        )


if __name__ == "__main__":
    for check in sys.argv[1:2] or ["size", "growth"]:
        {"size": check_size, "growth": check_growth, "cost": count_cost, "seeds": compare_seeds}[check](sys.argv[2:])
    print(f"{time.process_time():.0f} s of CPU")
