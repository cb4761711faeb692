"""How well imported AWR reports come back and predict: python benchmarks/awr.py REPORT... [--scale-out REPORT]

For each report it gives the CPU time of the import, and how far a run's load is from the report's own. `--scale-out`
takes the one-node report of Greg Rahn's join, from "Oracle Parallel Execution: Interconnect Myths And
Misunderstandings" (2009). The two loads of one system are from Christian Antognini, Troubleshooting Oracle
Performance, chapter 5.
"""

import argparse
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import pqsim
from pqsim.importers.awr import interval
from pqsim.importers.awr.interval import Interval, System, Totals, measured
from pqsim.importers.awr.to_scenario import write_host, write_workload
from pqsim.importers.draft import Draft, to_yaml
from pqsim.importers.files import import_files
from pqsim.model.result import Result
from pqsim.spec.scenario import Scenario
from pqsim.studies.calibration.ranges import Range, estimate_range
from pqsim.studies.capacity.growth import scaled
from pqsim.studies.ranking import Objective, Time
from pqsim.studies.running.executor import Executor

RAHN_S = {1: 294, 2: 235, 4: 180, 8: 136}
INTERVAL_S = 900
BASE = {"reads_per_s": 582, "latency_s": 0.0088, "cpu_s": 1701, "host_busy": 0.25, "db_time_s": 6405}
LOADED = {"reads_per_s": 860, "cpu_s": 2877, "db_time_s": 12613}


class DbTime(Objective):
    def time(self, result: Result) -> Time:
        return Time(result.load.db_time_s, 0)


def loaded(text: str, **overrides: object) -> Scenario:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "today.yaml")).write_text(text, encoding="utf-8")
        return pqsim.load(path, overrides=overrides)


def round_trip(path: Path) -> None:
    started_s = time.process_time()
    imported = import_files(path)
    import_s = time.process_time() - started_s
    load = pqsim.simulate(loaded(imported.text)).load
    own = measured(imported.intervals)
    errors = {name: getattr(load, name) / value - 1 for name, value in asdict(own).items() if value}
    worst_rate = max((error for name, error in errors.items() if name.endswith("per_s")), key=abs)
    adds_up = (own.cpu_s + sum(each.io_wait_s for each in imported.intervals)) / own.db_time_s
    print(
        f"{path.name:34} {path.stat().st_size / 1e6:4.1f} MB in {import_s:.2f} s; "
        f"CPU and I/O {adds_up:4.0%} of DB time; "
        f"CPU {errors['cpu_s']:+.1%}, worst rate {worst_rate:+.1%}, DB time {errors['db_time_s']:+.1%}"
    )


def show(label: str, found: Range | None, real_s: float) -> None:
    assert found
    print(
        f"{label}: {found.time_s:,.0f} s ({found.low_s:,.0f} to {found.high_s:,.0f}, a factor of "
        f"{found.high_s / found.low_s:.2f}) against {real_s:,.0f} s, {found.time_s / real_s - 1:+.0%}, "
        f"{'inside' if found.holds(real_s) else 'OUTSIDE'}"
    )


def scale_out(path: Path, executor: Executor) -> None:
    text = import_files(path).text
    for nodes, real_s in RAHN_S.items():
        scenario = loaded(text, **{"hardware.nodes": nodes})
        show(f"Rahn's join on {nodes}", estimate_range(scenario, pqsim.simulate(scenario), executor), real_s)


def higher_load(executor: Executor) -> None:
    """The calls are all alike here, but the real ones' CPU grew more than their reads. So both growths are tried."""
    reads = BASE["reads_per_s"] * INTERVAL_S
    statistics = dict.fromkeys((interval.READS, "physical read io requests"), reads)
    statistics |= dict.fromkeys((interval.READ_BYTES, "physical read bytes"), reads * 8192)
    base = Interval(
        system=System("", "11.2", threads=8, cores=8),
        instances=frozenset([1]),
        snapshots=(1, 2),
        start_s=0,
        elapsed_s=INTERVAL_S,
        db_time_s=BASE["db_time_s"],
        cpu_s=BASE["cpu_s"],
        host_busy=BASE["host_busy"],
        statistics=Totals(statistics),
        waits=Totals(lookups=reads),
        waits_s=Totals(lookups=reads * BASE["latency_s"]),
    )
    draft = Draft()
    write_host(draft, [base])
    write_workload(draft, [base], {})
    for figure in "reads_per_s", "cpu_s":
        growth = LOADED[figure] / BASE[figure]
        scenario = scaled(loaded(to_yaml(draft)), {}, {"other_sessions": growth})
        found = estimate_range(scenario, pqsim.simulate(scenario), executor, DbTime())
        show(f"Antognini's DB time at {growth:.2f} times the load, as its {figure}", found, LOADED["db_time_s"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="*", type=Path)
    parser.add_argument("--scale-out", type=Path, metavar="REPORT")
    arguments = parser.parse_args()
    for report in arguments.reports:
        round_trip(report)
    one_core = Executor(jobs=1)
    if arguments.scale_out:
        scale_out(arguments.scale_out, one_core)
    higher_load(one_core)
