"""Runs tasks on this machine's cores, which opens no port, or on a Dask cluster. Answers come as they finish."""

import gc
import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from importlib import import_module
from multiprocessing import resource_tracker
from queue import SimpleQueue
from typing import Any, TypeVar

import loky

from pqsim.spec.errors import InputError

_IDLE_S = 60  # that a worker waits for a study's next batch
_CONNECT_S = 3  # to a Dask scheduler
_FIRST_WORKER_S = 15
_GC_THRESHOLD = 200_000  # allocations between searches for cycles; the default, 700, slows a simulation by 5%
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # or numpy starts one a core in every worker

A = TypeVar("A")
T = TypeVar("T")
Answers = Generator[tuple[int, T | Exception], None, None]
"""Each task's number, with what it returned or else with why no process could finish it."""


def on_cores(tasks: Mapping[int, Callable[[], T]], jobs: int | None) -> Answers[T]:
    """Uses a worker for each core, but at most `jobs`. What needs only one runs in this process."""
    workers = _worker_count(jobs)
    if workers == 1 or len(tasks) < 2:
        yield from ((number, task()) for number, task in tasks.items())
        return
    # A worker's death breaks the whole pool. The tasks that were under way then run alone, to show the culprit.
    while lost := (yield from _on_pool(tasks, workers)):
        for number in lost[:workers]:
            if (yield from _on_pool({number: tasks[number]}, workers)):
                yield number, RuntimeError("its process died twice, perhaps for want of memory")
        tasks = {number: tasks[number] for number in lost[workers:]}


def map_on_cores(function: Callable[[A], T], arguments: Sequence[A], jobs: int | None) -> list[T]:
    """The function's result for each argument, in order."""
    answers = dict(on_cores({number: partial(function, each) for number, each in enumerate(arguments)}, jobs))
    results = []
    for number in range(len(arguments)):
        answer = answers[number]
        if isinstance(answer, Exception):
            raise answer
        results.append(answer)
    return results


def start_workers(jobs: int | None) -> None:
    """Lets the workers do their imports while this process does its own. Otherwise they start when first needed."""
    if (workers := _worker_count(jobs)) > 1:
        with _signals_deferred(), _workers_ignoring_ctrl_c():
            for _ in range(workers):
                _pool(workers).submit(_import_the_model)


def _import_the_model() -> None:
    import_module("pqsim.studies.running.executor")


def _worker_count(jobs: int | None) -> int:
    cores: int = loky.cpu_count()
    return min(jobs or cores, cores)


def _pool(workers: int) -> loky.ProcessPoolExecutor:
    """The same one each time, unless it has broken or been idle for long."""
    return loky.get_reusable_executor(
        workers, timeout=_IDLE_S, initializer=_start_worker, initargs=(os.getpid(),), env=_ONE_THREAD
    )


def _on_pool(tasks: Mapping[int, Callable[[], T]], workers: int) -> Generator[tuple[int, T], None, list[int]]:
    """Returns, in order, the tasks that were lost to a dead worker."""
    lost = dict(tasks)
    running: dict[Future[T], int] = {}
    # Not `as_completed`: Ctrl-C could catch it holding the futures' locks, and the pool would then never stop.
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    try:
        with _signals_deferred(), _workers_ignoring_ctrl_c(), suppress(BrokenExecutor):
            pool = _pool(workers)
            for number, task in tasks.items():
                future = pool.submit(task)
                running[future] = number
                future.add_done_callback(finished.put)
        while running:
            future = finished.get()
            number = running.pop(future)
            if not isinstance(future.exception(), BrokenExecutor):
                del lost[number]
                yield number, future.result()
    finally:
        if running:
            with _signals_deferred():
                pool.shutdown(kill_workers=True)
    return list(lost)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """A pool that is interrupted half started, or half stopped, keeps Python from ever exiting.

    A mask is not enough: any other thread may take the signal, and Python then runs its handler in the main one.
    """
    stops = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    received: list[int] = []
    handlers = {stop: signal.signal(stop, lambda number, _: received.append(number)) for stop in stops}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _workers_ignoring_ctrl_c() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. Workers started in here inherit a mask, and leave it to this process."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # beforehand, since starting it lifts the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker(parent: int) -> None:
    gc.set_threshold(_GC_THRESHOLD)
    _exit_with_parent(parent)


def _exit_with_parent(parent: int) -> None:
    """loky's workers would otherwise outlive a study that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


def on_cluster(tasks: Mapping[int, Callable[[], T]], address: str) -> Answers[T]:
    """Dask itself gives the task of a worker that dies to another."""
    with _connected(address) as client:
        if tasks:
            yield from _gathered(tasks, client)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """A client of a scheduler that is already running. Closing it cancels whatever it left unfinished."""
    try:
        import distributed
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install "pqsim[dask]"') from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`, "
            "or leave out --scheduler to use this machine"
        ) from None
    # A client that loses its scheduler logs tracebacks, which say no more than the error that follows them.
    logger = logging.getLogger("distributed.client")
    was_disabled = logger.disabled
    logger.disabled = True
    try:
        yield client
    finally:
        client.close()
        logger.disabled = was_disabled


def _gathered(tasks: Mapping[int, Callable[[], T]], client: Any) -> Answers[T]:
    import distributed

    address = client.scheduler.address
    try:
        client.wait_for_workers(1, timeout=_FIRST_WORKER_S)
    except TimeoutError:
        raise InputError(f"the scheduler at {address} has no workers; start some: dask worker {address}") from None
    numbers = {client.submit(task, pure=False): number for number, task in tasks.items()}
    try:
        for future in distributed.as_completed(numbers, loop=client.loop):
            number = numbers.pop(future)
            try:
                yield number, future.result()
            except distributed.KilledWorker:
                yield number, RuntimeError("every worker that tried it died")
    except (CancelledError, OSError, ImportError, RuntimeError) as error:
        problem = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(
            f"the cluster at {address} failed ({problem}); scheduler and workers must be up, and have this pqsim"
        ) from error
