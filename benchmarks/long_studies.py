"""Long studies through the real command: killed and resumed, on Dask, and on two cores against one.

python benchmarks/long_studies.py kills|dask|cores [--points N]
"""

import argparse
import json
import os
import random
import re
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from pqsim.studies.running.store import FILE_NAME

Process = subprocess.Popen[str]
KILLS = 20
LEAST_SPEEDUP = 1.7


def sweep(points: int, *options: str | Path) -> Process:
    """Starts a sweep of small, like points, in a process group of its own."""
    clocks = ",".join(f"{150 + point} MHz" for point in range(points))
    command = [sys.executable, "-m", "pqsim", "sweep", "smp-1996", "--vary", f"hardware.cpu.clock={clocks}"]
    command += ["--format", "csv", *map(str, options)]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # what is run in the background ignores Ctrl-C
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, preexec_fn=heed, **pipes)


def finish(process: Process) -> tuple[str, str]:
    table, notes = process.communicate()
    if process.returncode:
        raise SystemExit(notes)
    return table, notes


def stored(folder: Path) -> dict[str, int]:
    """Each result's row number, which changes if it is written again."""
    with closing(sqlite3.connect(folder / FILE_NAME)) as database, suppress(sqlite3.OperationalError):
        return dict(database.execute("SELECT key, rowid FROM results WHERE key != ''"))
    return {}  # there is no table yet


def wait_until(condition: Callable[[], object], most_s: float = 120) -> None:
    deadline_s = time.monotonic() + most_s
    while not condition():
        if time.monotonic() > deadline_s:
            raise TimeoutError
        time.sleep(0.01)


@contextmanager
def dask_cluster(folder: Path, workers: int) -> Iterator[tuple[str, list[Process]]]:
    """A real scheduler and workers on loopback. Gives its address, and the workers' processes."""
    file = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(role: str, *options: str | Path) -> Process:
            command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--scheduler-file", file, *options]
            command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, text=True))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        started = [start("worker", "--nthreads=1", "--no-nanny", "--local-directory", folder) for _ in range(workers)]
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        yield json.loads(file.read_text())["address"], started


def kills(folder: Path, points: int) -> bool:
    """One sweep is killed again and again, each time at a random moment soon after its next result."""
    expected, rng = finish(sweep(points, "--no-store", "--jobs", "2"))[0], random.Random(0)
    done: dict[str, int] = {}
    rewritten = killed = 0
    for kill in range(KILLS):
        with sweep(points, "--store", folder, "--jobs", str(1 + kill % 2)) as process:
            wait_until(lambda done=done: len(stored(folder)) > len(done) or process.poll() is not None)
            time.sleep(rng.expovariate(1 / 0.3))
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                killed += 1
        before, done = done, stored(folder)
        rewritten += len(before.items() - done.items())
    table, notes = finish(sweep(points, "--store", folder))
    rewritten += len(done.items() - stored(folder).items())
    reused = int(match[1]) if (match := re.search(r"took (\d+)", notes)) else 0
    print(f"{killed} kills; {len(done)} of {points} points finished, {reused} reused, {rewritten} run again")
    print(f"identical to an unbroken sweep: {table == expected}")
    return table == expected and not rewritten and reused == len(done) and killed == KILLS


def dask(folder: Path, points: int) -> bool:
    tables = {f"--jobs {jobs}": finish(sweep(points, "--no-store", "--jobs", jobs))[0] for jobs in "12"}
    with dask_cluster(folder, workers=2) as (address, workers):
        tables["Dask"] = finish(sweep(points, "--no-store", "--scheduler", address))[0]
        process = sweep(points, "--store", folder, "--scheduler", address)
        wait_until(lambda: len(stored(folder)) >= points // 3 or process.poll() is not None)
        workers[0].kill()
        name = f"Dask, a worker killed after {len(stored(folder))} of {points}"
        tables[name] = finish(process)[0]
    for name, table in tables.items():
        print(f"{name}: {'identical' if table == tables['--jobs 1'] else 'DIFFERENT'}")
    return len(set(tables.values())) == 1


def cores(folder: Path, points: int) -> bool:
    """Needs a quiet machine, and enough points for one core to take a minute."""
    times_s = []
    for jobs in "12":
        started_s = time.perf_counter()
        finish(sweep(points, "--store", folder / jobs, "--jobs", jobs))
        times_s.append(time.perf_counter() - started_s)
    print(f"{points} points: one core {times_s[0]:.1f} s, two {times_s[1]:.1f} s: {times_s[0] / times_s[1]:.2f}x")
    return times_s[0] / times_s[1] >= LEAST_SPEEDUP


def main() -> None:
    checks = {"kills": (kills, 100), "dask": (dask, 12), "cores": (cores, 1000)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("check", choices=checks)
    parser.add_argument("--points", type=int)
    arguments = parser.parse_args()
    check, points = checks[arguments.check]
    with tempfile.TemporaryDirectory() as folder:
        raise SystemExit(0 if check(Path(folder), arguments.points or points) else 1)


if __name__ == "__main__":
    main()
