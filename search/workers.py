"""Running a pure function of a spec and a batch on threads, processes or a Dask cluster.

Results come back in the order in which the batches went in, whatever the number of workers.
"""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import ExitStack, closing
from dataclasses import dataclass
from secrets import token_hex
from typing import Any, Generic, Literal, TypeVar

from threadpoolctl import threadpool_limits

from ..forms.errors import VenustasError
from ..forms.machine import usable_cores
from ..models.blas import one_blas_thread
from .cluster import Cluster
from .processes import process_pool

Spec = TypeVar("Spec")
Result = TypeVar("Result")

MAX_WORKERS = 1024
_MAX_DEATHS = 5  # in a row, with no result between them
# A spec can be megabytes, so each process keeps the last few that it was sent.
_SPECS: dict[str, Any] = {}
_KEPT_SPECS = 4
_SPECS_LOCK = threading.Lock()


@dataclass(frozen=True)
class Pool:
    """Where work is done: on `count` local threads or processes, or by a Dask scheduler's workers.

    `notify` gets a sentence whenever the work has to wait for a cluster.
    """

    count: int | None = None  # by default, one for each core
    executor: Literal["threads", "processes"] = "threads"
    scheduler: str | None = None
    notify: Callable[[str], object] = str

    def __post_init__(self) -> None:
        if self.count is not None and not 1 <= self.count <= MAX_WORKERS:
            raise VenustasError(f"workers must be 1 to {MAX_WORKERS}, not {self.count}")

    def check(self) -> None:
        """Raise unless a cluster, if there is one, answers and has workers of this version."""
        if self.scheduler is not None:
            with closing(Cluster(self.scheduler, self.notify)) as cluster:
                cluster.require_workers()


class Workers(Generic[Spec, Result]):
    """A queue of batches, each of which becomes `function(spec, batch)`.

    The spec is sent to each worker once. Workers that die are replaced, and their work is redone.
    """

    def __init__(self, function: Callable[[Spec, Any], Result], spec: Spec, pool: Pool) -> None:
        self._function, self._spec, self._key, self._pool = function, spec, token_hex(8), pool
        self._queue: deque[tuple[Any, Future[Any]]] = deque()
        self._open = ExitStack()
        self._deaths = 0
        self._fatal: tuple[type[BaseException], ...] = (BrokenExecutor, CancelledError)
        self._cluster: Cluster | None = None
        self.count = pool.count or usable_cores()
        try:
            self._executor = self._start()
            if self._cluster is not None:
                self._cluster.require_workers()
                self.count = self._cluster.threads
        except BaseException:
            self._open.close()
            raise

    @property
    def are_lost(self) -> bool:
        """Whether a cluster had no workers when `get` last had to wait."""
        return self._cluster is not None and not self._cluster.threads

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
            except Exception:
                self._look(now=True)  # which names a new worker that cannot run this version
                raise
            if not found:
                self._queue[0] = batch, self._submit(batch, self._spec)
                continue
            self._queue.popleft()
            self._deaths = 0
            if self.are_lost:
                self._look(now=True)
            result: Result = found[0]
            return result
        self._look()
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

    def _look(self, *, now: bool = False) -> None:
        if self._cluster is not None:
            self._cluster.look(now=now)

    def _start(self) -> Executor:
        executor: Executor
        self._open.enter_context(one_blas_thread())  # for the thread that steers, too
        if self._pool.scheduler is not None:
            self._cluster = Cluster(self._pool.scheduler, self._pool.notify)
            self._open.callback(self._cluster.close)
            from distributed import KilledWorker

            self._fatal = (BrokenExecutor, CancelledError, KilledWorker)
            return self._cluster.executor
        if self._pool.executor == "processes":
            executor, self.count = process_pool(self.count)
        else:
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
        if self._cluster is None:
            self._open.close()
            self._executor = self._start()
        self._look(now=True)  # a cluster replaces its own workers, unless its scheduler is lost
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
