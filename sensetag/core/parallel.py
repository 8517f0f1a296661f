"""Maps a function over batches: in this process, in local processes or on a Dask cluster."""

import logging
import os
import pickle
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from sensetag.core.errors import SensetagError, needs_extra

logger = logging.getLogger(__name__)

Given = TypeVar("Given")
Returned = TypeVar("Returned")

# Long enough for Dask to restart a worker.
PATIENCE_SECONDS = 30.0
_ANSWER_SECONDS = 10
_CHECK_SECONDS = 1.0
_MAX_WINDOWS_PROCESSES = 61


@dataclass(frozen=True)
class Workers:
    """Runs batches and returns their results in order. The default works in this process."""

    count: int = 1
    submit: Callable[..., Any] | None = None
    # Surrounds each step and each second of waiting, and raises once the workers are lost.
    watch: Callable[[], AbstractContextManager[None]] = nullcontext

    def map(
        self, work: Callable[[Given], Returned], batches: Iterable[Given]
    ) -> Iterator[Returned]:
        """Like `map`. Only a few batches are in flight, so memory does not grow with the input."""
        if self.submit is None:
            yield from map(work, batches)
            return
        in_flight: deque[Any] = deque()
        for batch in batches:
            with self.watch():
                in_flight.append(self.submit(work, batch))
            if len(in_flight) > 3 * self.count:
                yield self._result(in_flight.popleft())
        while in_flight:
            yield self._result(in_flight.popleft())

    def _result(self, future: Any) -> Any:
        while not future.done():
            with self.watch(), suppress(TimeoutError):
                future.exception(_CHECK_SECONDS)
        with self.watch():
            return future.result()


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def start_workers(jobs: int | None = 1, scheduler: str | None = None) -> Iterator[Workers]:
    """`jobs` local processes (one a core if None), or the Dask cluster at `scheduler`."""
    jobs = jobs or core_count()
    if sys.platform == "win32":
        jobs = min(jobs, _MAX_WINDOWS_PROCESSES)
    if scheduler or jobs > 1:
        with _cluster(scheduler) if scheduler else _processes(jobs) as workers:
            yield workers
    else:
        yield Workers()


@contextmanager
def _processes(count: int) -> Iterator[Workers]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing.connection import wait

    # Spawning behaves the same on every system, and is safe beside threads.
    pool: Any = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare_worker)
    processes, results = pool._processes, pool._result_queue

    def has_lost_one() -> bool:
        sentinels = [process.sentinel for process in list(processes.values())]
        return bool(sentinels and wait(sentinels, 0))

    @contextmanager
    def watch() -> Iterator[None]:
        try:
            yield
        except (BrokenProcessPool, OSError, ValueError) as error:
            if not (isinstance(error, BrokenProcessPool) or has_lost_one()):
                raise
        else:
            if not has_lost_one():
                return
        raise SensetagError("a worker process died, perhaps for lack of memory: try fewer --jobs")

    try:
        yield Workers(count, pool.submit, watch)
    finally:
        if has_lost_one():
            # For the rest of a result that was half sent, the pool would wait for ever.
            for process in list(processes.values()):
                process.kill()
            results._writer.close()
        pool.shutdown(cancel_futures=True)


class _Call(NamedTuple):
    """Unpickling this does the work, so the scheduler sees only bytes, and needs no sensetag."""

    work: Callable[[Any], Any]
    batch: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return self.work, (self.batch,)


@contextmanager
def _cluster(scheduler: str) -> Iterator[Workers]:
    import asyncio
    from concurrent.futures import CancelledError

    with needs_extra("cluster"):
        from distributed import Client, KilledWorker

    lost = f"the cluster at {scheduler} lost its scheduler or its workers: see their logs"
    last_seen = last_asked = time.monotonic()

    def submit(work: Callable[[Any], Any], batch: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = client.submit(pickle.loads, pickle.dumps(_Call(work, batch)), pure=False)
        # Dask's own `result` waits for ever, whatever its timeout, for a result lost with a worker.
        fetching = client.gather(future, asynchronous=True)
        return asyncio.run_coroutine_threadsafe(fetching, client.loop.asyncio_loop)

    def threads() -> int:
        nonlocal last_seen, last_asked
        last_asked = time.monotonic()
        try:
            count = sum(client.nthreads(callback_timeout=PATIENCE_SECONDS).values())
        except Exception as error:
            raise SensetagError(lost) from error
        if count:
            last_seen = last_asked
        elif last_asked - last_seen > PATIENCE_SECONDS:
            raise SensetagError(
                f"the cluster at {scheduler} has had no worker for {PATIENCE_SECONDS:.0f} seconds: "
                "start some with `dask worker`, and run this again"
            )
        return int(count)

    @contextmanager
    def watch() -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError as error:
            raise SensetagError(
                f"a worker of {scheduler} lacks {error.name}: install the same sensetag there"
            ) from error
        except Exception as error:
            # What Dask raises for a lost scheduler depends on the moment.
            if isinstance(error, KilledWorker | CancelledError):
                raise SensetagError(lost) from error
            threads()
            raise
        if time.monotonic() - last_asked > _CHECK_SECONDS:
            threads()

    with _quiet("distributed.client", "distributed.batched", "distributed.core"):
        try:
            client = Client(scheduler, timeout=_ANSWER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SensetagError(f"no Dask scheduler answers at {scheduler}: check it") from error
        try:
            if not threads():
                logger.info("Waiting for a worker to join %s", scheduler)
            while not (count := threads()):
                time.sleep(_CHECK_SECONDS)
            yield Workers(count, submit, watch)
        finally:
            with suppress(OSError, CancelledError):
                client.close(_ANSWER_SECONDS)


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    """Dask logs a traceback for each fault that it also raises."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    for name in names:
        logging.getLogger(name).addFilter(drop)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(drop)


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
