"""The store, workers and Dask: what is run again, what is not, and what a fault costs."""

import json
import os
import random
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

import pqsim
from benchmarks.long_studies import dask_cluster, stored, sweep, wait_until
from pqsim.cli import main
from pqsim.studies.running import executor, workers
from pqsim.studies.running.executor import Executor
from pqsim.studies.running.store import Store
from pqsim.studies.running.version import model_version
from tests.studies.made_up import SCAN

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "scan.yaml").write_text(SCAN)
    return tmp_path / "scan.yaml"


@pytest.fixture
def at(path):
    return lambda *dops: [pqsim.load(path, overrides={"dop": dop}) for dop in dops]


@pytest.fixture
def kept(tmp_path):
    return Store(tmp_path / "store")


@pytest.fixture
def simulated(monkeypatch):
    """The DOP of each point that is simulated. One at DOP 7 fails."""
    dops = []

    def simulate(scenario, *args):
        dops.append(scenario.statements["total"].dop)
        return 1 / 0 if dops[-1] == 7 else pqsim.simulate(scenario, *args)

    monkeypatch.setattr(executor, "simulate", simulate)
    return dops


def test_a_stored_result_is_the_same_to_the_last_digit(kept):
    scenario = pqsim.load("smp-1996", overrides={"workload.j": {"statement": "itemised_bills", "deadline": "1 h"}})
    (new,), (old,) = (Executor(store=kept).run([scenario]) for _ in range(2))
    assert (kept.reused, old) == (1, new)
    assert json.dumps(old.to_dict()) == json.dumps(new.to_dict())


def test_a_grown_grid_runs_only_its_new_points(path, simulated):
    pqsim.sweep(pqsim.load(path), {"dop": [1, 2]})
    grown = pqsim.sweep(pqsim.load(path), {"dop": [1, 3, 2]})
    assert simulated == [1, 2, 3]
    assert grown.equals(pqsim.sweep(pqsim.load(path), {"dop": [1, 3, 2]}, store=False))


def test_any_change_of_input_changes_the_key(path, at):
    given, a_byte_more = {"hardware.cpu.clock": "2.5 GHz"}, {"database.tables.sales.size": 2**30 + 1}
    keys = [Executor().key(pqsim.load(path, overrides=change)) for change in ({}, given, a_byte_more)]
    others = [each.key(*at(2)) for each in (Executor(seed=1), Executor(exact=True))]
    assert len({*keys, *others}) == 5
    assert Executor(jobs=2).key(*at(2)) == keys[0]


def test_any_change_of_the_model_changes_the_key(tmp_path, at, monkeypatch):
    package = shutil.copytree(Path(pqsim.__file__).parent, tmp_path / "pqsim", ignore=shutil.ignore_patterns("*.pyc"))
    version, before = model_version(package), Executor().key(*at(1))
    (package / "report" / "page.py").write_text("")
    assert model_version(package) == version
    (package / "model" / "hardware" / "disk.py").write_text("")
    assert model_version(package) != version
    monkeypatch.setattr(executor, "MODEL_VERSION", model_version(package))
    assert Executor().key(*at(1)) != before


@pytest.mark.parametrize(
    "content", ["NULL", "'junk'", "substr(content, 1, 99)", "(SELECT content FROM results ORDER BY rowid DESC)"]
)
def test_a_damaged_or_misplaced_entry_is_simulated_again(at, kept, simulated, content):
    results = Executor(store=kept).run(at(1, 2))
    with closing(sqlite3.connect(kept.path)) as database, database:
        database.execute(f"UPDATE results SET content = {content} WHERE key = ?", [Executor().key(*at(1))])
    assert Executor(store=kept).run(at(1, 2)) == Executor(store=kept).run(at(1, 2)) == results
    assert simulated == [1, 2, 1]


def test_no_damage_to_the_file_gives_a_wrong_entry_or_an_error(kept):
    rng = random.Random(0)
    entries = {f"key {number:02}": rng.randbytes(300) for number in range(20)}
    for name, content in entries.items():
        kept.put(name, content)
    whole = kept.path.read_bytes()
    for _ in range(40):
        at, junk = rng.randrange(0, len(whole), 32), rng.randbytes(64)
        kept.path.write_bytes(rng.choice([whole[:at], junk + whole[64:], whole[:at] + junk + whole[at + 64 :]]))
        again = Store(kept.folder)
        assert all(again.get(name) in (None, content) for name, content in entries.items())


def test_the_store_keeps_to_its_size_by_dropping_the_oldest(tmp_path):
    small, rng = Store(tmp_path, most_bytes=200_000), random.Random(0)
    for number in range(100):
        small.put(f"{number:02}", rng.randbytes(10_000))
    assert small.path.stat().st_size < 230_000
    assert (small.get("00"), len(small.get("90"))) == (None, 10_000)


def test_the_store_can_be_deleted_in_the_middle_of_a_study(kept):
    shutil.rmtree(kept.folder)
    kept.put("key", b"content")
    assert kept.get("key") == b"content"


def test_one_failed_point_does_not_lose_the_others(at, kept, simulated):
    with pytest.raises(pqsim.InputError, match=r"simulation 2 of 3 failed: .*ZeroDivisionError.*others are stored"):
        Executor(store=kept).run(at(1, 7, 2))
    Executor(store=kept).run(at(1, 2))
    assert simulated == [1, 7, 2]


def test_a_full_disk_stops_the_study_and_keeps_what_was_stored(at, kept, simulated):
    resource = pytest.importorskip("resource")
    Executor(store=kept).run(at(1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (kept.path.stat().st_size, limits[1]))
    try:
        with pytest.raises(pqsim.InputError, match="cannot be stored here"):
            Executor(store=kept).run(at(1, 2, 3, 4, 5, 6))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert 6 not in simulated
    assert kept.get(Executor().key(*at(1)))


def test_an_unwritable_store_is_refused_before_any_work(path, simulated):
    printed = CliRunner().invoke(main, ["run", str(path), "--store", str(path / "under-a-file")])
    assert (printed.exit_code, simulated) == (2, [])
    assert "results cannot be stored here" in printed.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="follows XDG")
def test_the_default_store_is_the_users_cache(path, tmp_path, monkeypatch):
    monkeypatch.delenv("PQSIM_STORE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert Store.default(pytest.fail).folder == tmp_path / "cache" / "pqsim"
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    printed = CliRunner().invoke(main, ["run", str(path)])
    assert printed.exit_code == 0
    assert "cannot be resumed" in printed.stderr


def test_two_slow_tasks_run_at_once(tmp_path):
    def meet(mine, other):
        (tmp_path / mine).touch()
        deadline_s = time.monotonic() + 30
        while not (tmp_path / other).exists() and time.monotonic() < deadline_s:
            time.sleep(0.02)
        return (tmp_path / other).exists()

    assert dict(workers.on_cores({0: partial(meet, "a", "b"), 1: partial(meet, "b", "a")}, 2)) == {0: True, 1: True}


def test_local_workers_open_no_port():
    psutil = pytest.importorskip("psutil")
    answers = dict(workers.on_cores(dict.fromkeys(range(2), os.getpid), 2))
    assert os.getpid() not in answers.values()
    assert not any(psutil.Process(pid).net_connections() for pid in answers.values())


def test_a_dead_worker_costs_only_the_task_that_keeps_killing_it(tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return "done"

    answers = dict(workers.on_cores({0: die_once, 1: partial(abs, -1)}, 2))
    assert answers == {0: "done", 1: 1}
    answers = dict(workers.on_cores({n: partial(abs, -n) for n in range(20)} | {3: partial(os._exit, 1)}, 2))
    assert "died twice" in str(answers.pop(3))
    assert answers == {n: n for n in range(20) if n != 3}


@posix_only
@pytest.mark.parametrize(("finished", "stop"), [(0, "SIGINT"), (3, "SIGINT"), (3, "SIGKILL")])
def test_a_stopped_sweep_leaves_no_process_and_loses_no_point(kept, finished, stop):
    psutil = pytest.importorskip("psutil")
    with sweep(100, "--store", kept.folder, "--jobs", "2") as process, ExitStack() as on_exit:
        on_exit.callback(process.kill)  # so that a hang fails the test, and does not stop the others
        parent = psutil.Process(process.pid)
        # With nothing finished, the workers are still starting.
        wait_until(lambda: len(parent.children()) >= 4 and len(stored(kept.folder)) >= finished)
        children, before = parent.children(), stored(kept.folder)
        if stop == "SIGINT":
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            notes = process.communicate(timeout=30)[1].splitlines()
            assert ([note for note in notes if not note.startswith("Simulated")], process.returncode) == (
                ["Interrupted."],
                130,
            )
        else:
            process.kill()
            process.communicate(timeout=30)  # which ends only when no process has its pipes open

    def has_ended(child):
        with suppress(psutil.NoSuchProcess):
            return child.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(has_ended, children)), most_s=30)
    assert before.items() <= stored(kept.folder).items()
    assert len(stored(kept.folder)) < 100


INTERRUPTED_AS_THE_POOL_STARTS = """
import _thread, os, signal, sys, threading
from pqsim.studies.running.workers import on_cores

def start(thread, start=threading.Thread.start):
    start(thread)
    if threading.current_thread() is threading.main_thread():
        _thread.interrupt_main(stop)  # as when the signal goes to one of numpy's threads, which do not mask it

stop = signal.Signals[sys.argv[1]]
signal.signal(stop, signal.default_int_handler)
threading.Thread.start = start
try:
    list(on_cores(dict.fromkeys(range(2), os.getpid), 2))
except KeyboardInterrupt:
    sys.exit(130)
"""


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_a_stop_just_as_the_workers_start_does_not_hang(stop):
    assert subprocess.run([sys.executable, "-c", INTERRUPTED_AS_THE_POOL_STARTS, stop], timeout=20).returncode == 130


def test_dask_gives_the_same_numbers(at, kept, tmp_path):
    pytest.importorskip("distributed")
    with dask_cluster(tmp_path, workers=1) as (address, _):
        assert Executor(store=kept, scheduler=address).run(at(1, 2, 3)) == Executor().run(at(1, 2, 3))
    assert len(stored(kept.folder)) == 3


def test_an_unreachable_scheduler_is_one_line(path):
    pytest.importorskip("distributed")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        printed = CliRunner().invoke(main, ["sweep", str(path), "--dop", "1,2", "--scheduler", address])
    assert (printed.exit_code, printed.stderr.count("\n")) == (2, 1)
    assert f"no Dask scheduler answers at {address}" in printed.stderr
