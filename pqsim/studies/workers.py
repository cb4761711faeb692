"""Runs tasks on this machine's cores, and gives their answers as they finish. It opens no port."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any, TypeVar

WORTH_WORKERS_S = 1.0  # a worker takes most of a second to start
_LOOK_EVERY_S = 0.1
_IDLE_S = 60  # that a worker waits for a study's next batch

T = TypeVar("T")
Answers = Generator[tuple[int, T | Exception], None, None]
"""Each task's number, with what it returned or else with why no process could finish it."""


def on_cores(tasks: Mapping[int, Callable[[], T]], jobs: int | None, expected_s: float = 0) -> Answers[T]:
    """Uses at most `jobs` processes, None being one a core.

    Tasks run in this process until what is left looks long enough to repay starting workers. They run on a thread, so
    that a first task that proves slow can be joined by the next without waiting for its end.
    """
    most = 1 if jobs == 1 or len(tasks) < 2 else jobs or _cores()
    if most == 1:
        yield from ((number, task()) for number, task in tasks.items())
        return
    waiting, running = deque(tasks), dict[Future[T], int]()
    here: Future[T] | None = None
    pool: Any = None
    suspects: set[int] = set()
    started_s, is_long = time.perf_counter(), expected_s > WORTH_WORKERS_S
    try:
        while waiting or running:
            begun = len(tasks) - len(waiting)
            is_long |= begun > 0 and (time.perf_counter() - started_s) / begun * len(waiting) > WORTH_WORKERS_S
            if not is_long and not running:
                here = _on_thread(tasks[waiting[0]])
                running[here] = waiting.popleft()
            # One task more than there are workers, so that none waits while a result is being stored.
            while is_long and waiting and len(running) < most + (here not in running):
                if running and suspects & {waiting[0], *running.values()}:
                    break  # each runs alone, to show which of them it is that kills its worker
                with _interrupts_held():
                    pool = _pool(min(most, len(tasks)))
                    running[_submit(pool, tasks[waiting[0]])] = waiting[0]
                    waiting.popleft()
            for future in wait(running, _LOOK_EVERY_S, FIRST_COMPLETED).done:
                number = running.pop(future)
                if not isinstance(future.exception(), BrokenExecutor):
                    yield number, future.result()
                elif number in suspects:
                    yield number, RuntimeError("its process died twice, perhaps for want of memory")
                else:
                    suspects.add(number)
                    waiting.appendleft(number)
    finally:
        if running and pool:
            pool.shutdown(kill_workers=True)


def _cores() -> int:
    import joblib

    return int(joblib.cpu_count())  # which knows of a container's limit


def _on_thread(task: Callable[[], T]) -> Future[T]:
    """A daemon, unlike the standard pool's threads, so that Ctrl-C need not wait for the task."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(task())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _pool(workers: int) -> Any:
    """The same pool each time, unless it has broken or its size changes."""
    from joblib.externals import loky

    return loky.get_reusable_executor(workers, timeout=_IDLE_S, initializer=_begin_work, initargs=(os.getpid(),))


def _submit(pool: Any, task: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()
    try:
        future = pool.submit(task)
    except BrokenExecutor as error:
        future.set_exception(error)
    return future


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C reaches the whole process group. Workers started in here inherit a mask, and leave it to this process."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    for tracker in resource_tracker, loky_tracker:
        tracker.ensure_running()  # beforehand, since starting one lifts the mask
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _begin_work(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()
