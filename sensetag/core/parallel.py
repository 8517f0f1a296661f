"""Maps a function over batches: in this process, in local processes or on a Dask cluster."""

import gc
import logging
import os
import pickle
import shutil
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sensetag.core.errors import Option, SensetagError, needs_extra

logger = logging.getLogger(__name__)

Given = TypeVar("Given")
Returned = TypeVar("Returned")

# Long enough for Dask to restart a worker.
PATIENCE_SECONDS = 30.0
_ANSWER_SECONDS = 10
_CHECK_SECONDS = 1.0
_MAX_WINDOWS_PROCESSES = 61
_BATCHES_PER_WORKER = 3
_WORKER_ENVIRONMENT = {
    # The workers share the cores, so each keeps its matrix products to one thread.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # loky would restart a worker that grows by 300 MB, as one that builds a word space does.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",
}


@dataclass(frozen=True)
class Workers:
    """Runs batches and returns their results in order. The default works in this process.

    Attributes:
        count: How many batches can run at once.
        submit: Starts a function on a batch, and returns its future.
        watch: Surrounds each step and each second of waiting, and raises if workers are lost.
        receive: Turns the value of a future into the function's result.
    """

    count: int = 1
    submit: Callable[..., Any] | None = None
    watch: Callable[[], AbstractContextManager[None]] = nullcontext
    receive: Callable[[Any], Any] | None = None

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
            if len(in_flight) > _BATCHES_PER_WORKER * self.count:
                yield self._result(in_flight.popleft())
        while in_flight:
            yield self._result(in_flight.popleft())

    def _result(self, future: Any) -> Any:
        while not future.done():
            with self.watch(), suppress(TimeoutError):
                future.exception(_CHECK_SECONDS)
        with self.watch():
            value = future.result()
        return self.receive(value) if self.receive else value


def core_count() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_seldom() -> None:
    """Tune the collector, in a process that is ours alone: a command or a worker."""
    # Imports, a model's tables and a block's sentences are many objects, with few cycles.
    gc.set_threshold(500_000)


@contextmanager
def start_workers(jobs: int | None = 1, scheduler: str | None = None) -> Iterator[Workers]:
    """Yield `jobs` local processes (one a core if None), or the Dask cluster at `scheduler`."""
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
    import tempfile

    from loky import BrokenProcessPool, ProcessPoolExecutor

    @contextmanager
    def watch() -> Iterator[None]:
        try:
            yield
        except BrokenProcessPool as error:
            problem = "a worker process died, perhaps for lack of memory: try fewer "
            raise SensetagError(problem, Option("jobs")) from error

    def submit(work: Callable[[Any], Any], batch: Any) -> Any:
        return pool.submit(_run_in_worker, work, batch, folder)

    with tempfile.TemporaryDirectory(prefix="sensetag-") as folder:
        pool = ProcessPoolExecutor(
            count,
            initializer=_prepare_worker,
            initargs=(os.getpid(), folder),
            env=_WORKER_ENVIRONMENT,
        )
        try:
            yield Workers(count, submit, watch, _receive)
        finally:
            pool.shutdown(kill_workers=True)


def _prepare_worker(parent: int, folder: str) -> None:
    import psutil

    def leave_with_parent() -> None:
        # On Windows, an orphan keeps its parent's number.
        while psutil.pid_exists(parent) and (os.name == "nt" or os.getppid() == parent):
            time.sleep(_CHECK_SECONDS)
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)

    collect_garbage_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=leave_with_parent, daemon=True).start()


def _run_in_worker(work: Callable[[Any], Any], batch: Any, folder: str) -> Path | list[Any]:
    """Return the file that holds the result or, if the disk is full, a list of the result.

    If a worker is killed halfway through sending a result, the pool waits for the rest for ever.
    A file's name is short enough to be sent whole or not at all.
    """
    result = work(batch)
    path = Path(folder, f"{os.getpid()}-{time.monotonic_ns()}")
    try:
        with path.open("xb") as stream:
            pickle.dump(result, stream, pickle.HIGHEST_PROTOCOL)
    except OSError:
        return [result]
    return path


def _receive(sent: Path | list[Any]) -> Any:
    if isinstance(sent, list):
        return sent[0]
    with sent.open("rb") as stream:
        result = pickle.load(stream)
    sent.unlink()
    return result


class _Call(NamedTuple):
    """Unpickling this does the work, so the scheduler sees only bytes, and needs no sensetag."""

    work: Callable[[Any], Any]
    batch: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return self.work, (self.batch,)


class _Cluster:
    """A connection to a Dask scheduler, which turns each way of losing it into one error."""

    def __init__(self, address: str) -> None:
        with needs_extra("cluster"):
            from distributed import Client

        try:
            self._client = Client(address, timeout=_ANSWER_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SensetagError(f"no Dask scheduler answers at {address}: check it") from error
        self._address = address
        self._last_asked = time.monotonic()
        self._last_had_workers = self._last_asked

    def submit(self, work: Callable[[Any], Any], batch: Any) -> Any:
        import asyncio

        client = self._client
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = client.submit(pickle.loads, pickle.dumps(_Call(work, batch)), pure=False)
        # Dask's own `result` waits for ever, whatever its timeout, for a result lost with a worker.
        fetching = client.gather(future, asynchronous=True)
        return asyncio.run_coroutine_threadsafe(fetching, client.loop.asyncio_loop)

    def thread_count(self) -> int:
        """Return the number of the workers' threads. Raise if there have been none for long."""
        self._last_asked = time.monotonic()
        try:
            count = sum(self._client.nthreads(callback_timeout=PATIENCE_SECONDS).values())
        except Exception as error:
            raise self._lost() from error
        if count:
            self._last_had_workers = self._last_asked
        elif self._last_asked - self._last_had_workers > PATIENCE_SECONDS:
            raise SensetagError(
                f"the cluster at {self._address} has had no worker for {PATIENCE_SECONDS:.0f} "
                "seconds: start some with `dask worker`, and run this again"
            )
        return int(count)

    @contextmanager
    def watch(self) -> Iterator[None]:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            yield
        except ModuleNotFoundError as error:
            raise SensetagError(
                f"a worker of {self._address} lacks {error.name}: install the same sensetag there"
            ) from error
        except (KilledWorker, CancelledError) as error:
            raise self._lost() from error
        except Exception:
            # What Dask raises for a lost scheduler depends on the moment, so ask whether it is.
            self.thread_count()
            raise
        if time.monotonic() - self._last_asked > _CHECK_SECONDS:
            self.thread_count()

    def close(self) -> None:
        from concurrent.futures import CancelledError

        with suppress(OSError, CancelledError):
            self._client.close(_ANSWER_SECONDS)

    def _lost(self) -> SensetagError:
        problem = f"the cluster at {self._address} lost its scheduler or its workers"
        return SensetagError(f"{problem}: see their logs")


@contextmanager
def _cluster(address: str) -> Iterator[Workers]:
    loggers = ("distributed.client", "distributed.batched", "distributed.core")
    with _quiet(*loggers), closing(_Cluster(address)) as cluster:
        count = cluster.thread_count()
        if not count:
            logger.info("Waiting for a worker to join %s", address)
        while not count:
            time.sleep(_CHECK_SECONDS)
            count = cluster.thread_count()
        yield Workers(count, cluster.submit, cluster.watch)


@contextmanager
def _quiet(*names: str) -> Iterator[None]:
    """Silence these loggers meanwhile: Dask logs a traceback for each fault that it raises."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    for name in names:
        logging.getLogger(name).addFilter(drop)
    try:
        yield
    finally:
        for name in names:
            logging.getLogger(name).removeFilter(drop)
