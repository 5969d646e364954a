"""Long work that a page starts and then watches."""

import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ..progress import reported_to
from .wording import failure


@dataclass
class Errand:
    stage: str = ""  # empty while it waits its turn
    done: float = 0.0  # the share of that stage
    notes: list[str] = field(default_factory=list)
    result: Any = None
    error: str | None = None
    is_over: bool = False
    stopping: threading.Event = field(default_factory=threading.Event)

    def stop(self) -> None:
        self.stopping.set()
        if not self.stage:  # it will never begin, however long its turn takes to come
            self.is_over = True

    def hear(self, text: str, done: float | None) -> None:
        """A listener to progress, at whose next step a stopped errand ends."""
        if self.stopping.is_set():
            raise InterruptedError
        if done is None:
            self.notes.append(text)
        else:
            self.stage, self.done = text, done


class Errands:
    """One thread, on which they run in turn."""

    def __init__(self, name: str) -> None:
        self._thread = ThreadPoolExecutor(1, name)
        self._unfinished: list[Errand] = []

    def run(self, work: Callable[[Errand], Any]) -> Errand:
        errand = Errand()
        self._unfinished = [*(one for one in self._unfinished if not one.is_over), errand]
        self._thread.submit(_attempt, errand, work)
        return errand

    def stop_all(self) -> None:
        for errand in self._unfinished:
            errand.stop()

    def close(self) -> None:
        self._thread.shutdown()


def _attempt(errand: Errand, work: Callable[[Errand], Any]) -> None:
    try:
        errand.stage = "Starting"
        errand.hear(errand.stage, 0)
        with reported_to(errand.hear):
            errand.result = work(errand)
    except InterruptedError:
        pass
    except Exception as error:
        status, errand.error = failure(error)
        if status == 500:
            traceback.print_exception(error)
    finally:
        errand.is_over = True
