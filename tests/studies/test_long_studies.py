"""The store, workers and Dask: what is run again, what is not, and what a fault costs."""

import errno
import gzip
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner

import pqsim
from benchmarks.long_studies import dask_cluster
from pqsim.cli import main
from pqsim.studies import executor, store, workers
from pqsim.studies.executor import Executor
from pqsim.studies.store import Store, StudyError, key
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


def entries(kept):
    return sorted(kept.folder.glob("*/*"))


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
    changes = [
        {},
        {"hardware.cpu.clock": "2.5 GHz"},
        {"database.tables.sales.size": 2**30 + 1},
    ]  # given, or a byte more
    keys = [key(pqsim.load(path, overrides=change), 0, False) for change in changes]
    assert len({*keys, key(*at(2), 1, False), key(*at(2), 0, True)}) == 5
    assert key(*at(2), 0, False) == keys[0]


def test_any_change_of_the_model_changes_the_key(tmp_path, at, monkeypatch):
    package = shutil.copytree(Path(pqsim.__file__).parent, tmp_path / "pqsim", ignore=shutil.ignore_patterns("*.pyc"))
    version, before = store.model_version(package), key(*at(1), 0, False)
    (package / "report" / "page.py").write_text("")
    assert store.model_version(package) == version
    (package / "model" / "hardware" / "disk.py").write_text("")
    assert store.model_version(package) != version
    monkeypatch.setattr(store, "MODEL_VERSION", store.model_version(package))
    assert key(*at(1), 0, False) != before


@pytest.mark.parametrize(
    "content", [b"", b"junk", gzip.compress(b"[1, 2]", mtime=0), gzip.compress(b"[[]]" * 99, mtime=0)[:-9]]
)
def test_a_damaged_entry_is_simulated_again(at, kept, simulated, content):
    (first,) = Executor(store=kept).run(at(1))
    entries(kept)[0].write_bytes(content)
    assert [*Executor(store=kept).run(at(1)), *Executor(store=kept).run(at(1))] == [first, first]
    assert simulated == [1, 1]


def test_the_store_drops_the_oldest_and_only_its_own(tmp_path, at):
    result, keys = pqsim.simulate(*at(1)), [f"{number:064}" for number in range(3)]
    Store(tmp_path).put(keys[0], result)
    (first,) = (tmp_path / "00").iterdir()
    (tmp_path / "00" / "mine.json.gz").write_text("mine")
    os.utime(first, (0, 0))
    small = Store(tmp_path, most_bytes=256 * 2.5 * first.stat().st_size)
    small.put(keys[1], result)
    small.put(keys[2], result)
    assert [each in small for each in keys] == [False, True, True]
    assert (tmp_path / "00" / "mine.json.gz").exists()


def test_one_failed_point_does_not_lose_the_others(at, kept, simulated):
    with pytest.raises(StudyError, match=r"simulation 2 of 3 failed: .*ZeroDivisionError.*others are stored"):
        list(Executor(store=kept).run(at(1, 7, 2)))
    list(Executor(store=kept).run(at(1, 2)))
    assert simulated == [1, 7, 2]


def test_a_full_disk_stops_the_study_and_keeps_what_was_stored(at, kept, simulated, monkeypatch):
    def full(handle, mode):
        os.close(handle)
        raise OSError(errno.ENOSPC, "No space left on device")

    list(Executor(store=kept).run(at(1)))
    monkeypatch.setattr(os, "fdopen", full)
    with pytest.raises(StudyError, match="cannot be stored here: No space left"):
        list(Executor(store=kept).run(at(1, 2, 3)))
    assert (simulated, len(entries(kept))) == ([1, 2], 1)


def test_an_unwritable_store_is_refused_before_any_work(path, simulated):
    printed = CliRunner().invoke(main, ["run", str(path), "--store", str(path / "under-a-file")])
    assert (printed.exit_code, simulated) == (2, [])
    assert "results cannot be stored here" in printed.stderr


@posix_only
def test_the_default_store_is_the_users_cache(path, tmp_path, monkeypatch):
    monkeypatch.delenv("PQSIM_STORE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert Store.default(pytest.fail).folder == tmp_path / "cache" / "pqsim" / "results"
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))
    printed = CliRunner().invoke(main, ["run", str(path)])
    assert printed.exit_code == 0
    assert "cannot be resumed" in printed.stderr


def test_two_slow_tasks_run_at_once(tmp_path, monkeypatch):
    def meet(mine, other):
        (tmp_path / mine).touch()
        deadline_s = time.monotonic() + 30
        while not (tmp_path / other).exists() and time.monotonic() < deadline_s:
            time.sleep(0.02)
        return (tmp_path / other).exists()

    monkeypatch.setattr(workers, "WORTH_WORKERS_S", 0.1)
    assert dict(workers.on_cores({0: partial(meet, "a", "b"), 1: partial(meet, "b", "a")}, 2)) == {0: True, 1: True}


def test_local_workers_open_no_port():
    psutil = pytest.importorskip("psutil")
    answers = dict(workers.on_cores(dict.fromkeys(range(2), os.getpid), 2, expected_s=99))
    assert os.getpid() not in answers.values()
    assert not any(psutil.Process(pid).net_connections() for pid in answers.values())


def test_a_dead_worker_costs_only_the_task_that_keeps_killing_it(tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return "done"

    answers = dict(workers.on_cores({0: die_once, 1: partial(abs, -1)}, 2, expected_s=99))
    assert answers == {0: "done", 1: 1}
    answers = dict(workers.on_cores({0: partial(os._exit, 1), 1: partial(abs, -1)}, 2, expected_s=99))
    assert ("died twice" in str(answers[0]), answers[1]) == (True, 1)


@posix_only
def test_ctrl_c_while_workers_start_prints_nothing():
    code = """
import functools, time
from pqsim.studies import workers
submit = workers._submit
workers._submit = lambda *args: (submit(*args), print(flush=True))[0]
try:
    list(workers.on_cores(dict.fromkeys(range(4), functools.partial(time.sleep, 60)), 2, 99))
except KeyboardInterrupt:
    raise SystemExit(130)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a test run in the background ignores it
    with subprocess.Popen([sys.executable, "-c", code], start_new_session=True, preexec_fn=heed, **pipes) as process:
        process.stdout.readline()
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=30)[1], process.returncode) == (b"", 130)


def test_dask_gives_the_same_numbers(at, kept, tmp_path):
    pytest.importorskip("distributed")
    with dask_cluster(tmp_path, workers=1) as (address, _):
        assert list(Executor(store=kept, scheduler=address).run(at(1, 2, 3))) == list(Executor().run(at(1, 2, 3)))
    assert len(entries(kept)) == 3


def test_an_unreachable_scheduler_is_one_line(path):
    pytest.importorskip("distributed")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # held, but not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        printed = CliRunner().invoke(main, ["sweep", str(path), "--dop", "1,2", "--scheduler", address])
    assert (printed.exit_code, printed.stderr.count("\n")) == (2, 1)
    assert f"no Dask scheduler answers at {address}" in printed.stderr
