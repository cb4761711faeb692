"""Runs random scenarios through the invariants of tests/properties, and prints the seeds that fail.

python benchmarks/properties.py 10000
python benchmarks/properties.py --show 123 > scenario.yaml
"""

import argparse
import signal
import sys
import time
import traceback
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.properties.invariants import scenario_of, trial


def give_up(*_):
    raise TimeoutError


def attempt(case):
    """The limit is on CPU time, so that a busy machine does not make a hang of a slow case."""
    seed, limit_s = case
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, limit_s)
    start_s, problem = time.process_time(), ""
    try:
        trial(seed)
    except Exception as error:
        cause = error.__cause__ or error  # SimPy raises a copy of what a process raised
        place = traceback.extract_tb(cause.__traceback__)[-1]
        problem = f"{Path(place.filename).name}:{place.lineno}: {cause!r:.200}"
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seed, problem, time.process_time() - start_s


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("count", type=int, nargs="?", default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--jobs", type=int, help="processes; by default one for each core")
    parser.add_argument("--limit", type=float, default=60, help="seconds of CPU after which a case has failed")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one seed's scenario instead")
    options = parser.parse_args()
    if options.show is not None:
        print(yaml.safe_dump(scenario_of(options.show).as_written(), sort_keys=False, default_flow_style=None))
        return
    cases = [(seed, options.limit) for seed in range(options.first, options.first + options.count)]
    failed, times_s = 0, Counter()
    with Pool(options.jobs) as pool:
        for seed, problem, times_s[seed] in pool.imap_unordered(attempt, cases):
            if problem:
                failed += 1
                print(f"seed {seed}: {problem}", flush=True)
    print(f"{len(cases) - failed:,} passed, {failed:,} failed")
    slowest = ", ".join(f"seed {seed} {time_s:.1f} s" for seed, time_s in times_s.most_common(5))
    print(f"CPU: {times_s.total() / len(cases):.3f} s a case; slowest {slowest}")
    sys.exit(failed > 0)


if __name__ == "__main__":
    main()
