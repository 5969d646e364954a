"""Long pieces of work side by side, which stop when whoever waits for them does."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")

_TICK = 0.2  # seconds


class Threads:
    """Work starts in the order given. It should heed `stop`, which is set on leaving the block.

    `on_wait` gets the share of the work that is done, several times a second, and may raise.
    """

    def __init__(self, count: int, on_wait: Callable[[float], object]) -> None:
        self.stop, self._on_wait = threading.Event(), on_wait
        self._executor, self._started = ThreadPoolExecutor(count), list[Future[Any]]()

    def start(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        context = copy_context()  # so that its messages go where this thread's do
        self._started.append(future := self._executor.submit(context.run, work, *arguments))
        return future

    def result(self, future: Future[T]) -> T:
        while not wait([future], _TICK).done:
            self._on_wait(sum(one.done() for one in self._started) / len(self._started))
        return future.result()

    def map(self, work: Callable[..., T], *columns: Iterable[Any]) -> list[T]:
        futures = [self.start(work, *row) for row in zip(*columns, strict=True)]
        return list(map(self.result, futures))

    def __enter__(self) -> "Threads":
        return self

    def __exit__(self, *_: object) -> None:
        for future in self._started:
            future.cancel()
        self.stop.set()
        self._executor.shutdown()
