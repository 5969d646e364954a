"""Running a pure function of a spec and a batch on threads, processes or a Dask cluster.

Results come back in the order in which the batches went in, whatever the number of workers.
"""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack
from dataclasses import dataclass
from multiprocessing import get_context, parent_process
from secrets import token_hex
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from ..forms.errors import VenustasError
from ..models.blas import one_blas_thread

Spec = TypeVar("Spec")
Result = TypeVar("Result")

MAX_WORKERS = 1024
_MAX_WINDOWS_PROCESSES = 61  # that one ProcessPoolExecutor can wait for
_MAX_DEATHS = 5  # in a row, with no result between them
# A spec can be megabytes, so each process keeps the last few that it was sent.
_SPECS: dict[str, Any] = {}
_KEPT_SPECS = 4
_SPECS_LOCK = threading.Lock()


def core_count() -> int:
    import psutil

    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Crew:
    """Who does the work: `count` local workers (by default one a core), or a Dask scheduler's."""

    count: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and not 1 <= self.count <= MAX_WORKERS:
            raise VenustasError(f"workers must be 1 to {MAX_WORKERS}, not {self.count}")

    def check_answers(self) -> None:
        if self.scheduler is not None:
            _connect(self.scheduler).close()


class Workers(Generic[Spec, Result]):
    """A queue of batches. Threads serve unless `processes` is set, as OpenGL needs."""

    def __init__(
        self, function: Callable[[Spec, Any], Result], spec: Spec, crew: Crew, *, processes: bool
    ) -> None:
        self._function, self._spec, self._key = function, spec, token_hex(8)
        self._crew, self._processes = crew, processes
        self._queue: deque[tuple[Any, Future[Any]]] = deque()
        self._open = ExitStack()
        self._deaths = 0
        self._fatal: tuple[type[BaseException], ...] = (BrokenExecutor, CancelledError)
        self.count = crew.count or core_count()
        self._executor = self._start()

    def put(self, batch: Any) -> None:
        self._queue.append((batch, self._submit(batch)))

    def get(self, patience: float | None = None) -> Result | None:
        """The oldest batch's result, or None if it has not come within `patience` seconds."""
        while wait([self._queue[0][1]], patience).done:
            batch, future = self._queue[0]
            try:
                found = future.result()
            except self._fatal:
                self._replace_dead_workers()
                continue
            if not found:
                self._queue[0] = batch, self._submit(batch, self._spec)
                continue
            self._queue.popleft()
            self._deaths = 0
            result: Result = found[0]
            return result
        return None

    def map(self, batches: Iterable[Any], stop: threading.Event | None = None) -> Iterator[Result]:
        """Each batch's result. `batches` is drawn on only as fast as the workers need."""
        waiting = iter(batches)
        while True:
            if stop is not None and stop.is_set():
                raise InterruptedError
            while len(self._queue) < 3 * self.count and (batch := next(waiting, None)) is not None:
                self.put(batch)
            if not self._queue:
                return
            if (result := self.get(1)) is not None:
                yield result

    def __enter__(self) -> "Workers[Spec, Result]":
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _start(self) -> Executor:
        executor: Executor
        if self._crew.scheduler is not None:
            client = self._open.enter_context(_connect(self._crew.scheduler))
            from distributed import KilledWorker

            self._fatal = (BrokenExecutor, CancelledError, KilledWorker)
            self.count = max(sum(client.nthreads().values()), 1)
            remote: Executor = client.get_executor(pure=False)
            self._open.callback(remote.shutdown, wait=False)
            return remote
        if self._processes:
            if sys.platform == "win32":
                self.count = min(self.count, _MAX_WINDOWS_PROCESSES)
            executor = ProcessPoolExecutor(self.count, get_context("spawn"), _serve_parent)
        else:
            self._open.enter_context(one_blas_thread())
            self._open.callback(_SPECS.pop, self._key, None)
            _SPECS[self._key] = self._spec
            executor = ThreadPoolExecutor(self.count)
        self._open.callback(executor.shutdown, cancel_futures=True)
        return executor

    def _submit(self, batch: Any, spec: Spec | None = None) -> Future[Any]:
        try:
            return self._executor.submit(_run, self._function, self._key, spec, batch)
        except RuntimeError as error:  # how executors refuse work once they are broken or closed
            failed: Future[Any] = Future()
            failed.set_exception(BrokenExecutor(error))
            return failed

    def _replace_dead_workers(self) -> None:
        self._deaths += 1
        if self._deaths > _MAX_DEATHS:
            raise VenustasError("the workers keep dying; check the memory, or try --workers 1")
        self._open.close()
        self._executor = self._start()
        self._queue = deque((batch, self._submit(batch, self._spec)) for batch, _ in self._queue)


def _run(function: Callable[[Any, Any], Any], key: str, spec: Any, batch: Any) -> list[Any]:
    """The result in a list, or an empty list if this process needs to be sent the spec."""
    with _SPECS_LOCK:
        if spec is not None and key not in _SPECS:
            threadpool_limits(1)
            for old in list(_SPECS)[: 1 - _KEPT_SPECS]:
                del _SPECS[old]
            _SPECS[key] = spec
        spec = _SPECS.get(key)
    return [] if spec is None else [function(spec, batch)]


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise VenustasError('--scheduler needs Dask: pip install ".[cluster]" in a clone') from None
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise VenustasError(f"no Dask scheduler answers at {address} ({error})") from None
