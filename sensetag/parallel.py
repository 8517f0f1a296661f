"""Maps a function over batches: in this process, in local processes or on a Dask cluster."""

import logging
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sensetag.errors import SensetagError, needs_extra

logger = logging.getLogger(__name__)

Batch = TypeVar("Batch")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """Runs batches and returns their results in order. The default works in this process."""

    count: int = 1
    submit: Callable[..., Any] | None = None

    def map(self, work: Callable[[Batch], Result], batches: Iterable[Batch]) -> Iterator[Result]:
        """Like `map`. Only a few batches are in flight, so memory does not grow with the input."""
        if self.submit is None:
            yield from map(work, batches)
            return
        in_flight: deque[Any] = deque()
        try:
            for batch in batches:
                in_flight.append(self.submit(work, batch))
                if len(in_flight) > 3 * self.count:
                    yield in_flight.popleft().result()
            while in_flight:
                yield in_flight.popleft().result()
        finally:
            for future in in_flight:
                future.cancel()


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def start_workers(jobs: int | None = 1, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` local processes (one a core if None), or the Dask cluster at `scheduler`."""
    jobs = jobs or core_count()
    if scheduler:
        with _cluster(scheduler) as workers:
            yield workers
    elif jobs == 1:
        yield Workers()
    else:
        import multiprocessing
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

        # Spawning behaves the same on every system, and is safe beside threads.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _prepare_worker)
        try:
            yield Workers(jobs, pool.submit)
        except BrokenProcessPool as error:
            raise SensetagError(
                "a worker process died, perhaps for lack of memory: try fewer --jobs"
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Workers]:
    from concurrent.futures import CancelledError

    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise SensetagError(f"no Dask scheduler answers at {scheduler}: check it") from error
    with client:
        if not client.nthreads():
            logger.info("Waiting for a worker to join %s", scheduler)
            client.wait_for_workers(1)
        threads = sum(client.nthreads().values())
        try:
            yield Workers(threads, lambda work, batch: client.submit(work, batch, pure=False))
        except (KilledWorker, CancelledError, CommClosedError) as error:
            raise SensetagError(
                f"the cluster at {scheduler} lost its scheduler or its workers: see their logs"
            ) from error


def _prepare_worker() -> None:
    import multiprocessing

    # The workers share the cores, so each keeps its matrix products to one thread.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()
