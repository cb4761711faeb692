"""Whether small changes make an answer jump: round-number scans of flash and cloud volumes, in the default mode.

python benchmarks/steadiness.py --first 5000 --count 100
"""

import argparse
import math

import joblib
import numpy as np
from random_scenarios import volume_scenario

from pqsim.model.simulation import simulate
from pqsim.spec.scenario import Scenario


def changes(number):
    """The change in elapsed time that each makes, beyond what it should. One more disk may gain any amount."""
    scenario = volume_scenario(number)
    base_s = simulate(scenario).elapsed_s
    larger, wider = scenario.as_written(), scenario.as_written()
    larger["database"]["tables"]["facts"]["size"] = round(1.01 * scenario.database.tables["facts"].size_bytes)
    wider["hardware"]["storage"]["data"]["disks"] = scenario.hardware.storage["data"].disks + 1
    found = {
        "1% more data": simulate(Scenario.model_validate(larger)).elapsed_s / base_s - 1.01,
        "another seed": simulate(scenario, seed=1).elapsed_s / base_s - 1,
    }
    # Stripe sets of several disks each are other sets altogether with one more.
    if scenario.database.tablespaces["users"].striping != "both":
        wider = Scenario.model_validate(wider)
        found["one more disk"] = max(0, simulate(wider).elapsed_s / max(base_s, fullest_controller_s(wider)) - 1)
    return found


def fullest_controller_s(scenario):
    """One more disk can truly cost time, since the controller that gets it must carry more of the table."""
    group = scenario.hardware.storage["data"]
    share = math.ceil(group.disks / group.controllers) / group.disks
    size_bytes = scenario.workload["large"].sessions * scenario.database.tables["facts"].size_bytes
    return share * size_bytes / group.controller.bandwidth_bytes_per_s


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=5000)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--jobs", type=int, default=-1)
    options = parser.parse_args()
    numbers = range(options.first, options.first + options.count)
    cases = dict(zip(numbers, joblib.Parallel(options.jobs)(map(joblib.delayed(changes), numbers)), strict=True))
    for name in "1% more data", "one more disk", "another seed":
        sizes = {number: abs(case[name]) for number, case in cases.items() if name in case}
        median, p95, worst = np.percentile(list(sizes.values()), [50, 95, 100])
        print(
            f"{name:<14} median {median:.1%}, 95th {p95:.1%}, worst {worst:.1%} (scenario {max(sizes, key=sizes.get)})"
        )


if __name__ == "__main__":
    main()
