"""Measures `pqsim advise`: where it ranks the cure of each planted mistake, and how long it takes.

python -m benchmarks.advice [--jobs N] [NAME...]
"""

import argparse
import time

import pqsim
from pqsim.spec import bundled
from pqsim.studies.advice.search import advise
from pqsim.studies.running.executor import Executor
from tests.advice.planted import MISTAKES, NEW, OLD


def main() -> None:
    scenarios = {name: mistake.scenario() for name, mistake in MISTAKES.items()}
    scenarios |= {f"well tuned ({file.stem})": pqsim.load(file) for file in (OLD, NEW)}
    examples = bundled.files("configs").values()
    scenarios |= {file.stem: pqsim.load(file) for file in examples}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"by default all of: {', '.join(scenarios)}")
    parser.add_argument("--jobs", type=int, help="processes; by default one a core")
    arguments = parser.parse_args()

    print("| Scenario | Rank of the cure | Free changes, by speed-up | Simulations | Wall s | CPU s, workers apart |")
    print("|---|--:|---|--:|--:|--:|")
    for name in arguments.names or scenarios:
        started_s, started_cpu_s = time.perf_counter(), time.process_time()
        advice = advise(scenarios[name], Executor(jobs=arguments.jobs))
        times = f"{time.perf_counter() - started_s:.1f} | {time.process_time() - started_cpu_s:.1f}"
        rank = MISTAKES[name].rank(advice.free) or "missed" if name in MISTAKES else ""
        free = ", ".join(f"{' + '.join(c.topic for c in gain.changes)} {gain.speedup:.2f}" for gain in advice.free)
        print(f"| {name} | {rank} | {free or 'none'} | {advice.simulations} | {times} |", flush=True)


if __name__ == "__main__":
    main()
