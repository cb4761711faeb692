"""pqsim beside other simulators, and on large inputs, as one Markdown table of ratios. It takes about three minutes.

python benchmarks/speed.py SCAN.yaml SORT.yaml --textbook COMMAND --cimba COMMAND --simgrid COMMAND

SCAN.yaml is the scan that the other models simulate. Each of their commands prints JSON with `wall_s`.
SORT.yaml is swept over 200 points.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pqsim
from pqsim.spec import bundled
from pqsim.spec.loading import dump, override

SCENARIOS = Path(__file__).parent / "scenarios"
FEATURES = pqsim.load(SCENARIOS / "features.yaml")
LARGE = {
    "busy-day": "A day of 5,000 parallel statements and OLTP: one mix, on flash",
    "warehouse-day": "The same: twelve jobs, on a cluster with spinning disks",
    "cached-query": "24 sessions at DOP 12 on a 0.2 s cached query, for a minute, with its range",
    "petabyte-sort": "64 nodes, 2,000 disks, DOP 1,024, a petabyte sorted: shared disks",
    "petabyte-mpp": "The same: shared nothing, mirrored, a datafile on each disk",
}
FIRST_CALL = """
import pqsim, sys, time
scenario = pqsim.load(sys.argv[1])
started_s = time.perf_counter()
pqsim.simulate(scenario, exact=len(sys.argv) > 2)
print(time.perf_counter() - started_s)
"""


def wall_s(action):
    started_s = time.perf_counter()
    action()
    return time.perf_counter() - started_s


def python(*arguments):
    """What a new Python process prints, its wall time, and its peak memory in MiB."""
    started_s = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status):
        sys.exit(f"failed: python {shlex.join(map(str, arguments))}")
    return output, time.perf_counter() - started_s, usage.ru_maxrss / 1024


def peer_s(command, repeats):
    outputs = (subprocess.check_output(shlex.split(command), text=True) for _ in range(repeats))
    return median(json.loads(output.splitlines()[-1])["wall_s"] for output in outputs)


def warm_s(scenario, seeds):
    return median(wall_s(lambda seed=seed: pqsim.simulate(scenario, seed)) for seed in range(seeds))


def first_call(scenario, repeats):
    """The time of `simulate` alone, and the peak memory, in a new process."""
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as file:
        print(dump(scenario), file=file, flush=True)
        runs = [python("-c", FIRST_CALL, file.name) for _ in range(repeats)]
    return median(float(output) for output, _, _ in runs), runs[0][2]


def with_more_data(scenario, factor):
    """With this many times the data, and room for it."""
    settings = {}
    for name, table in scenario.database.tables.items():
        settings[f"database.tables.{name}.size"] = table.size_bytes * factor
        if table.rows:
            settings[f"database.tables.{name}.rows"] = table.rows * factor
    for name, group in scenario.hardware.storage.items():
        settings[f"hardware.storage.{name}.disk.capacity"] = group.disk.capacity_bytes * factor
    return override(scenario, settings)


def the_scan(scan, textbook_s, peers_s):
    first_s, later_s = first_call(scan, 5)[0], warm_s(scan, 15)
    for (name, time_s), bar in zip(peers_s.items(), ("50x, toward 100x", ""), strict=True):
        measured = f"{time_s / first_s:.1f}x as fast; {time_s / later_s:.1f}x on later calls"
        yield f"The scan, on a process's first call, against {name}", measured, bar
    started_s = time.perf_counter()
    exact = pqsim.simulate(scan, exact=True)
    yield (
        "The scan with `--exact`",
        f"{textbook_s / (time.perf_counter() - started_s):.1f}x a textbook run's speed",
        "6x",
    )
    errors = [abs(pqsim.simulate(scan, seed).elapsed_s / exact.elapsed_s - 1) for seed in range(15)]
    yield (
        "The scan's error against `--exact`, over 15 seeds",
        f"median {median(errors):.1%}, worst {max(errors):.1%}",
        "",
    )


def the_sweep(path, textbook_s):
    layouts = f"database.tablespaces.{next(iter(pqsim.load(path).database.tablespaces))}.striping=none,oracle,os,both"
    with tempfile.TemporaryDirectory() as folder:
        grid = "--dop", "1..50", "--vary", layouts
        _, time_s, _ = python("-m", "pqsim", "sweep", path, *grid, "--jobs", 2, "--no-store", "-o", folder)
    yield "A 200-point sweep with charts and report, on two cores", f"{time_s / textbook_s:.2f} textbook runs", "0.35"


def large_runs(textbook_s):
    for name, what in LARGE.items():
        _, time_s, peak_mib = python("-m", "pqsim", "run", "--no-store", SCENARIOS / f"{name}.yaml")
        bar = "1, in 1 GB" if "petabyte" in name else "0.2" if name == "cached-query" else "1"
        yield what, f"{time_s / textbook_s:.2f} textbook runs, in {peak_mib:.0f} MiB", bar


def machine(times, _):
    return {
        "dop": 16 * times,
        "hardware.cpu.cores": 8 * times,
        "hardware.storage.array": {"disks": 24 * times, "controllers": 4 * times},
    }


def sessions(times, _):
    return {"workload.main.sessions": 4 * times}


def statements(times, statement):
    """In two queues, side by side."""
    names = ["main", *(f"job{number}" for number in range(1, 4 * times))]
    return {
        "workload": {name: {"statement": statement, "after": names[:n][-2:-1]} for n, name in enumerate(names)},
    }


def ten_times():
    for grown in machine, sessions, statements:
        times, memories = [], []
        for statement in "scan", "sort", "skewed hash join":
            base = override(FEATURES, {"workload.main.statement": statement})
            small, large = (first_call(override(base, grown(factor, statement)), 1) for factor in (1, 10))
            times.append(f"{large[0] / small[0]:.0f}x")
            memories.append(large[1] / small[1])
        measured = f"{', '.join(times)} the time; at most {max(memories):.1f}x the memory"
        yield f"Ten times the {grown.__name__}: a scan, a sort, a skewed join", measured, "12x"


def features(textbook_s, others):
    cases = {name: override(FEATURES, {"workload.main.statement": name}) for name in FEATURES.statements}
    cases |= {name: override(FEATURES, settings) for name, settings in FEATURES.variants.items()} | others
    small_s = {name: warm_s(case, 3) for name, case in cases.items()}
    growths = {name: warm_s(with_more_data(case, 100), 3) / small_s[name] for name, case in cases.items()}
    costs = {name: time_s / textbook_s for name, time_s in small_s.items()}
    for what, ratios, form in (
        (f"{len(cases)} kinds of statement and load, in textbook runs", costs, "{:.3f}"),
        ("The same with 100 times the data, over their cost before", growths, "{:.1f}x"),
    ):
        worst = max(ratios, key=ratios.get)
        yield what, f"median {form}, worst {form} ({worst})".format(median(ratios.values()), ratios[worst]), ""


def start_up():
    def typical_s(*arguments):
        return median(python(*arguments)[1] for _ in range(5))

    pandas_s = typical_s("-c", "import pandas")
    for arguments in ["--help"], ["check", "smp-1996"]:
        ratio = typical_s("-m", "pqsim", *arguments) / pandas_s
        yield f"`pqsim {arguments[0]}`, over importing pandas", f"{ratio:.2f}x", "1x"


def exact_memory():
    peaks = {name: python("-c", FIRST_CALL, name, "exact")[2] for name in bundled.names("configs") if name != "parts"}
    yield f"Most memory under `--exact`, of {len(peaks)} bundled scenarios", f"{max(peaks.values()):.0f} MiB", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan")
    parser.add_argument("sort")
    for peer in "textbook", "cimba", "simgrid":
        parser.add_argument(f"--{peer}", required=True, metavar="COMMAND")
    parser.add_argument("--memory", action="store_true", help="also run every bundled scenario exactly; slow")
    options = parser.parse_args()
    scan, textbook_s = pqsim.load(options.scan), peer_s(options.textbook, 1)
    print(f"A textbook run took {textbook_s:.1f} s.\n\n| What | Measured | Aim |\n|---|---|---|")
    for rows in (
        the_scan(scan, textbook_s, {"Cimba": peer_s(options.cimba, 3), "SimGrid": peer_s(options.simgrid, 5)}),
        the_sweep(options.sort, textbook_s),
        large_runs(textbook_s),
        ten_times(),
        features(textbook_s, {"the scan": scan, "the swept sort": pqsim.load(options.sort)}),
        start_up(),
        exact_memory() if options.memory else (),
    ):
        for row in rows:
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
