"""Progress on standard error: a bar with the time left, or a line a minute when that is a file."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import TracebackType

from tqdm import tqdm

_LOG_SECONDS = 60

# Takes the title of some work and the share that is done, or else a message and None.
Listener = Callable[[str, float | None], None]
_LISTENER = ContextVar[Listener | None]("listener", default=None)


@contextmanager
def reported_to(listener: Listener) -> Iterator[None]:
    """This thread's progress goes there instead. The listener may raise, to stop the work."""
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def say(message: str) -> None:
    if listener := _LISTENER.get():
        listener(message, None)
    else:
        tqdm.write(message, file=sys.stderr)  # above any bar, and not through it


class Progress:
    """Reports the share of some work that is done, from 0 to 1."""

    def __init__(self, title: str, done: float = 0.0) -> None:
        self._title, self._note, self._logged = title, "", time.monotonic()
        self._first: tuple[float, float] | None = None
        self._listener = _LISTENER.get()
        shape, is_off = "{desc} |{bar}| {percentage:3.0f}%{postfix}", bool(self._listener) or None
        self._bar = tqdm(
            desc=title, total=1, initial=done, bar_format=shape, disable=is_off, miniters=0
        )
        if self._listener:
            self._listener(title, done)
        elif self._bar.disable:
            self._log("started")

    def update(self, done: float, note: str = "") -> None:
        done, now, self._note = min(done, 1), time.monotonic(), note
        # The first step pays for compiling and loading, so the pace is measured from its end.
        start, first = self._first = self._first or (now, done)
        if first < done < 1:
            left = (now - start) * (1 - done) / (done - first)
            note = f"{tqdm.format_interval(left)} left, {note}".rstrip(", ")
        if self._listener:
            self._listener(self._title, done)
        elif not self._bar.disable:
            self._bar.set_postfix_str(note, refresh=False)
            self._bar.update(done - self._bar.n)
        elif now - self._logged >= _LOG_SECONDS:
            self._logged = now
            self._log(f"{done:.0%}, {note}")

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        if self._bar.disable and error is None and not self._listener:
            self._log(f"ended, {self._note}")
        self._bar.close()

    def _log(self, text: str) -> None:
        say(f"{time.strftime('%H:%M:%S')} {self._title}: {text.rstrip(', ')}")
