"""Runs tasks on a Dask cluster, and gives their answers as they finish."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any, TypeVar

from pqsim.spec.errors import InputError
from pqsim.studies.running.workers import Answers

_CONNECT_S = 3
_FIRST_WORKER_S = 15

T = TypeVar("T")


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
    was_disabled, logger.disabled = logger.disabled, True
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
