"""How well `calibrate` predicts machines whose true inputs are known, and what it costs.

    python benchmarks/calibration.py [--first N] [--count N]

Each case is a random scenario with other CPU work, serial work, disk rate and thread yield than it states. Three runs
of the true one are measured, with 1.5% of noise, and three at other DOPs are predicted.
"""

import argparse
import time
from random import Random

import numpy as np
from random_scenarios import statement_scenario

from pqsim import simulate
from pqsim.spec.loading import override
from pqsim.studies.calibration.calibrate import calibrate
from pqsim.studies.calibration.ranges import estimate_range
from pqsim.studies.calibration.runs import MEASURES, Run
from pqsim.studies.running.executor import Executor

FITTED_DOPS, PREDICTED_DOPS = (1, 4, 12), (2, 8, 24)


def true_scenario(stated, rng):
    rate = stated.hardware.storage["data"].disk.transfer_rate_bytes_per_s * rng.uniform(0.5, 1.1)
    truth = {
        "statements.large.cpu_factor": 10 ** rng.uniform(-0.3, 1.2),
        "statements.large.serial_share": rng.choice([0, 0, 0.01, 0.05]),
        "hardware.storage.data.disk.transfer_rate": f"{rate:.0f} B/s",
    }
    has_threads = stated.hardware.cpu.threads_per_core > 1
    return override(stated, truth | ({"hardware.cpu.thread_yield": rng.uniform(0.1, 0.4)} if has_threads else {}))


def try_case(seed):
    """The calibration's CPU time, and each prediction's error and whether its range held the truth."""
    rng, stated = Random(seed), override(statement_scenario(seed), {"workload": None})
    truth, names = true_scenario(stated, rng), ["elapsed_s", "cpu_s"][: 1 + seed % 2]

    def measure(dop):
        result = simulate(override(truth, {"dop": dop}), seed=1)
        return {name: MEASURES[name](result) * rng.gauss(1, 0.015) for name in names}

    runs = [Run(f"dop {dop}", {"dop": str(dop)}, measure(dop)) for dop in FITTED_DOPS]
    start_s = time.process_time()
    fit = calibrate(stated, runs, Executor())
    cost_s, outcomes = time.process_time() - start_s, []
    for dop in PREDICTED_DOPS:
        scenario, real_s = override(fit.scenario, {"dop": dop}), measure(dop)["elapsed_s"]
        span = estimate_range(scenario, simulate(scenario), Executor())
        outcomes.append((span.time_s / real_s - 1, span.holds(real_s)))
    print(
        f"{seed:5} {cost_s:5.1f} s", *(f"{error:+7.1%}{' ' if held else '!'}" for error, held in outcomes), flush=True
    )
    return cost_s, outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=20)
    args = parser.parse_args()
    costs_s, outcomes = zip(*map(try_case, range(args.first, args.first + args.count)), strict=True)
    errors, held = abs(np.concatenate(outcomes)).T
    print(f"error: mean {errors.mean():.1%}, median {np.median(errors):.1%}, worst {errors.max():.1%}")
    print(f"within the 90% range: {held.mean():.0%}")
    print(f"CPU time: median {np.median(costs_s):.1f} s, worst {max(costs_s):.1f} s")


if __name__ == "__main__":
    main()
