"""The default mode against --exact, on seeded random scenarios.

python benchmarks/accuracy.py statements --first 1000 --count 100
python benchmarks/accuracy.py layouts --first 1000 --count 100
python benchmarks/accuracy.py volumes --first 1000 --count 100
python benchmarks/accuracy.py mixed --first 2000 --count 30 --scale 4
python benchmarks/accuracy.py workloads --first 1000 --count 20

The sampler was developed on statements and layouts 0 to 199, the other kinds 0 to 59, and mixed 1018, so measure on
others.
"""

import argparse
import time

import joblib
import numpy as np
from random_scenarios import layout_scenario, mixed_scenario, statement_scenario, volume_scenario, workload_scenario

import pqsim


def elapsed(result):
    return [(result.elapsed_s, result.uncertainty_s)]


def responses(result):
    return [(job.mean_s, job.uncertainty_s) for job in result.jobs]


def loads(result):
    """Each job's throughput and the CPUs' utilisation, with the uncertainty that a target on each states."""
    return [(target.actual, target.uncertainty) for target in result.targets]


KINDS = {
    "statements": (statement_scenario, elapsed),
    "layouts": (layout_scenario, elapsed),
    "volumes": (volume_scenario, elapsed),
    "mixed": (mixed_scenario, responses),
    "workloads": (workload_scenario, loads),
}


def measure(kind, number, seeds, scale):
    """By mode: each seed's figures, their stated uncertainties, and the CPU that it took."""
    generator, figures = KINDS[kind]
    scenario, found = generator(number, scale), {}
    for exact in False, True:
        started_s = time.process_time()
        # The two modes get different seeds, so that they cannot agree by sharing their luck.
        results = [pqsim.simulate(scenario, seed + exact * seeds, exact) for seed in range(seeds)]
        found[exact] = np.array([*map(figures, results)]), time.process_time() - started_s, not results[0].exact
    return found


def describe(label, errors):
    median, p95, worst = np.percentile(np.abs(errors), [50, 95, 100])
    print(f"{label:<46} {median:7.1%} {p95:7.1%} {worst:7.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("--first", type=int, default=1000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--seeds", type=int, default=3, choices=range(2, 11))
    parser.add_argument("--scale", type=int, default=1, help="times the data of the large statement")
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.count)
    cases = joblib.Parallel(options.jobs)(
        joblib.delayed(measure)(options.kind, n, options.seeds, options.scale) for n in numbers
    )

    # Seeds by figures.
    default, stated, exact = (
        np.hstack([case[mode][0][:, :, column] for case in cases])
        for mode, column in ((False, 0), (False, 1), (True, 0))
    )
    truth = exact.mean(axis=0)
    print(f"{len(cases)} scenarios, {sum(case[False][2] for case in cases)} of them sampled; {len(truth)} figures")
    print(f"{'Error':<46} {'median':>7} {'95th':>7} {'worst':>7}")
    describe(f"Default against exact, means of {options.seeds} seeds", default.mean(axis=0) / truth - 1)
    describe("One default run against that exact mean", default[0] / truth - 1)
    describe("One exact run against another", exact[0] / exact[1] - 1)
    owners = np.repeat(numbers, [case[True][0].shape[1] for case in cases])
    for worst in np.argsort(-abs(default.mean(axis=0) / truth - 1))[:3]:
        print(f"Scenario {owners[worst]}: default {default[:, worst].round(3)}, exact {exact[:, worst].round(3)}")
    is_sampled = np.hstack([np.full(case[False][0].shape[:2], case[False][2]) for case in cases])
    is_within = abs(default - truth) <= stated
    print(f"Sampled runs within their stated uncertainty of the exact mean: {np.mean(is_within[is_sampled]):.0%}")
    print(f"Exact over default cost, median: {np.median([case[True][1] / case[False][1] for case in cases]):.1f}x")


if __name__ == "__main__":
    main()
