"""pqsim beside other simulators, and each feature through Python and the command line, as ratios from one run.

python benchmarks/speed.py SCAN.yaml --textbook "python scan_simpy.py 1024" --peer "Cimba=python scan_cimba.py 1024"

SCAN.yaml is the scan that the other models simulate. Each of their commands prints JSON with `wall_s`.
"""

import argparse
import json
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pqsim
from pqsim.spec import bundled
from pqsim.spec.loading import dump, override

HERE = Path(__file__).parent
PEAK_KIB = """
import pqsim, resource, sys
pqsim.simulate(pqsim.load(sys.argv[1]), exact=True)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def wall_s(action, repeats=1):
    times_s = []
    for repeat in range(repeats):
        started_s = time.perf_counter()
        action(repeat)
        times_s.append(time.perf_counter() - started_s)
    return statistics.median(times_s)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def peer_s(command):
    return json.loads(output_of(*shlex.split(command)).splitlines()[-1])["wall_s"]


def python_s(scenario, repeats=1):
    return wall_s(lambda seed: pqsim.simulate(scenario, seed), repeats)


def command_s(*arguments, repeats=1):
    return wall_s(lambda _: output_of(sys.executable, "-m", "pqsim", *map(str, arguments)), repeats)


def grown(scenario, factor):
    """With this many times the data, and room for it."""
    settings = {}
    for name, table in scenario.database.tables.items():
        settings[f"database.tables.{name}.size"] = table.size_bytes * factor
        if table.rows:
            settings[f"database.tables.{name}.rows"] = table.rows * factor
    for name, group in scenario.hardware.storage.items():
        settings[f"hardware.storage.{name}.disk.capacity"] = group.disk.capacity_bytes * factor
    return override(scenario, settings)


def against_peers(scan, textbook_s, peers):
    default_s = python_s(scan, repeats=9)
    for name, command in peers:
        print(f"Default mode, faster than {name}: {peer_s(command) / default_s:.1f}x")
    exact_s = wall_s(lambda _: pqsim.simulate(scan, exact=True))
    print(f"--exact, faster than the textbook model: {textbook_s / exact_s:.1f}x")
    print(f"Cost of 100 times the data: {python_s(grown(scan, 100), repeats=9) / default_s:.2f}x")


def features(textbook_s):
    print(f"\n{'In textbook runs':<28} {'Python':>8} {'100x data':>10} {'pqsim run':>10}")
    base = pqsim.load(HERE / "scenarios" / "features.yaml")
    cases = {name: override(base, {"workload.main.statement": name}) for name in base.statements}
    cases |= {name: override(base, settings) for name, settings in base.variants.items()}
    cases |= {name: pqsim.load(HERE / "scenarios" / f"{name}.yaml") for name in ("busy-day", "petabyte-sort")}
    with tempfile.TemporaryDirectory() as folder:
        for name, scenario in cases.items():
            (path := Path(folder) / f"{name}.yaml").write_text(dump(scenario), encoding="utf-8")
            large = f"{python_s(grown(scenario, 100)) / textbook_s:.3f}" if "main" in scenario.workload else ""
            small, command = python_s(scenario) / textbook_s, command_s("run", "--no-store", path) / textbook_s
            print(f"{name:<28} {small:8.3f} {large:>10} {command:10.3f}", flush=True)
    pandas_s = wall_s(lambda _: output_of(sys.executable, "-c", "import pandas"), repeats=5)
    for arguments in ["--help"], ["check", "smp-1996"]:
        print(f"pqsim {arguments[0]}, over importing pandas: {command_s(*arguments, repeats=5) / pandas_s:.2f}x")


def memory():
    names = [name for name in bundled.names("configs") if name != "parts"]
    peaks = {name: int(output_of(sys.executable, "-c", PEAK_KIB, name)) for name in names}
    worst = max(peaks, key=peaks.get)
    print(f"Peak memory under --exact, over {len(peaks)} bundled scenarios: {peaks[worst] / 1024:.0f} MiB, for {worst}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scan")
    parser.add_argument("--textbook", required=True, metavar="COMMAND")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    parser.add_argument("--memory", action="store_true", help="also run every bundled scenario exactly; slow")
    options = parser.parse_args()
    textbook_s = peer_s(options.textbook)
    against_peers(pqsim.load(options.scan), textbook_s, [peer.split("=", 1) for peer in options.peer])
    features(textbook_s)
    if options.memory:
        memory()


if __name__ == "__main__":
    main()
