"""The default mode against the mean of exact runs, on seeded random scenarios.

python benchmarks/accuracy.py statements --first 5000 --count 100
python benchmarks/accuracy.py days --first 5000 --count 20 --runs 6 --cache .exact

Scenarios below 5000 were in view when the default mode was written, so measure on others.
"""

import argparse
import time
from collections import defaultdict

import joblib
import numpy as np
import random_scenarios

from pqsim.model.simulation import simulate
from pqsim.model.summary.estimates import Estimates
from pqsim.model.summary.targets import targets
from pqsim.model.workload.run import Run
from pqsim.oracle.site import Site
from pqsim.spec.errors import DoesNotFit

KINDS = {
    "statements": (random_scenarios.statement_scenario, ["elapsed"]),
    "layouts": (random_scenarios.layout_scenario, ["elapsed"]),
    "volumes": (random_scenarios.volume_scenario, ["elapsed"]),
    "features": (random_scenarios.feature_scenario, ["elapsed"]),
    "mixed": (random_scenarios.mixed_scenario, ["elapsed", "mean", "p95"]),
    "workloads": (random_scenarios.workload_scenario, ["elapsed", "throughput", "cpu", "mean", "p95"]),
    "days": (random_scenarios.day_scenario, ["throughput", "mean", "p95"]),
}


def figures(elapsed, jobs, found_targets):
    """By measure, a list of figures, each with its stated margin. Batch jobs have only their elapsed time."""
    many = [job for job in jobs if job.executions >= 20]
    found = {("elapsed", ""): elapsed}
    found |= {("mean", job.name): (job.mean_s, job.uncertainty_s) for job in many}
    found |= {("p95", job.name): (job.p95_s, job.p95_uncertainty_s) for job in many}
    found |= {("throughput", job.name): (job.throughput_per_s, job.throughput_uncertainty_per_s) for job in many}
    return found | {("cpu", t.job): (t.actual, t.uncertainty) for t in found_targets if t.measure == "cpu utilization"}


def exact(kind, number, runs):
    """The figures of some exact runs together, and the CPU time of one. Their seeds are not the default's."""
    site = Site(KINDS[kind][0](number))
    started_s = time.process_time()
    made = [Run(site, f"reference {seed}") for seed in range(runs)]
    for run in made:
        run.run()
    cpu_s = (time.process_time() - started_s) / runs
    estimates = Estimates(made, {})
    elapsed_s = [run.elapsed_s for run in made]
    elapsed = np.mean(elapsed_s), 2 * np.std(elapsed_s, ddof=1) / np.sqrt(runs)
    return figures(elapsed, estimates.jobs, targets(estimates)), cpu_s


def measure(kind, number, options):
    try:
        truth, exact_cpu_s = joblib.Memory(options.cache, verbose=0).cache(exact)(kind, number, options.runs)
    except DoesNotFit:  # the tables that were drawn are too large for the disks
        return []
    rows = []
    for seed in range(options.seeds):
        started_s = time.process_time()
        result = simulate(KINDS[kind][0](number), seed)
        cpu_s = time.process_time() - started_s
        found = figures((result.elapsed_s, result.uncertainty_s), result.jobs, result.targets)
        for (name, job), (value, margin) in found.items():
            true, noise = truth.get((name, job), (0, 0))
            if true and name in KINDS[kind][1]:
                rows.append(
                    (name, f"{number} {job}", value / true - 1, margin / true, noise / true, cpu_s, exact_cpu_s)
                )
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--first", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3, choices=range(2, 21), help="exact runs of each scenario")
    parser.add_argument("--seeds", type=int, default=1, help="default runs of each, which are judged one by one")
    parser.add_argument("--cache", help="a folder to keep the exact runs in; empty it when the physics changes")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.count)
    cases = joblib.Parallel(options.jobs)(joblib.delayed(measure)(options.kind, n, options) for n in numbers)
    by_measure = defaultdict(list)
    for name, *row in (row for case in cases for row in case):
        by_measure[name].append(row)
    print(f"{options.kind:<12}figures  median    95th   worst  within ±  median ±  exact's own ±")
    for name, rows in by_measure.items():
        labels, *columns = zip(*rows, strict=True)
        errors, margins, noise, cpu_s, exact_cpu_s = map(np.array, columns)
        median, p95, worst = np.percentile(abs(errors), [50, 95, 100])
        worst_cases = ", ".join(f"{labels[n].strip()} {errors[n]:+.1%}" for n in np.argsort(-abs(errors))[:4])
        print(
            f"{name:<12}{len(rows):7} {median:7.1%} {p95:7.1%} {worst:7.1%} {np.mean(abs(errors) <= margins):9.0%} "
            f"{np.median(margins):9.1%} {np.median(noise):14.1%}   {worst_cases}"
        )
    if by_measure:
        print(f"An exact run's CPU time over the default's, median: {np.median(exact_cpu_s / cpu_s):.1f}x")
        print(f"The default's CPU time: median {np.median(cpu_s):.2f} s, most {cpu_s.max():.2f} s")


if __name__ == "__main__":
    main()
