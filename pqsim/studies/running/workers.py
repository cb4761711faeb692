"""Runs tasks on this machine's cores, and gives their answers as they finish. It opens no port."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing import resource_tracker
from typing import TypeVar

import loky

_IDLE_S = 60  # that a worker waits for a study's next batch
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1"}  # or numpy starts one a core in every worker

A = TypeVar("A")
T = TypeVar("T")
Answers = Generator[tuple[int, T | Exception], None, None]
"""Each task's number, with what it returned or else with why no process could finish it."""


def on_cores(tasks: Mapping[int, Callable[[], T]], jobs: int | None) -> Answers[T]:
    """Uses a worker for each core, but at most `jobs`. What needs only one runs in this process."""
    workers = min(jobs or loky.cpu_count(), loky.cpu_count())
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


def _on_pool(tasks: Mapping[int, Callable[[], T]], workers: int) -> Generator[tuple[int, T], None, list[int]]:
    """Returns, in order, the tasks that were lost to a dead worker."""
    lost, running = dict(tasks), dict[Future[T], int]()
    try:
        with _stops_put_off(), _workers_deaf_to_ctrl_c(), suppress(BrokenExecutor):
            pool = loky.get_reusable_executor(
                workers, timeout=_IDLE_S, initializer=_end_with, initargs=(os.getpid(),), env=_ONE_THREAD
            )
            for number, task in tasks.items():
                running[pool.submit(task)] = number
        for future in as_completed(running):
            number = running.pop(future)
            if not isinstance(future.exception(), BrokenExecutor):
                del lost[number]
                yield number, future.result()
    finally:
        if running:
            with _stops_put_off():
                pool.shutdown(kill_workers=True)
    return list(lost)


@contextmanager
def _stops_put_off() -> Iterator[None]:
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
def _workers_deaf_to_ctrl_c() -> Iterator[None]:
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


def _end_with(parent: int) -> None:
    """loky's workers would otherwise outlive a study that is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
