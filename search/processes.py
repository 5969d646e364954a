"""Workers as processes, which take seconds to start, and then never wait for Python's lock."""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import current_process, parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

from ..forms.machine import can_start_python, usable_cores, usable_memory

_MAX_WINDOWS_PROCESSES = 61  # that one ProcessPoolExecutor can wait for
_BYTES_PER_PROCESS = 10**9  # about twice what one takes
_STARTING = threading.Lock()


def are_processes_quicker(count: int | None) -> bool:
    """Than that many threads, by default one for each core, for work that lasts."""
    # A daemon, such as a worker of a multiprocessing.Pool, may start no process.
    if current_process().daemon or not can_start_python():
        return False
    count = count or usable_cores()
    fits = count * _BYTES_PER_PROCESS <= usable_memory()
    return fits and min(count, usable_cores()) > 1


def process_pool(count: int) -> tuple[ProcessPoolExecutor, int]:
    """Also returns how many it has."""
    if sys.platform == "win32":
        count = min(count, _MAX_WINDOWS_PROCESSES)
    return ProcessPoolExecutor(count, _Context(), _serve_parent), count


class _Process(SpawnProcess):
    def start(self) -> None:
        with _STARTING, _script_hidden(), _ctrl_c_held():
            super().start()


@contextmanager
def _script_hidden() -> Iterator[None]:
    """Python would run the user's script again in a new process."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A new process inherits this, and so prints no traceback before it can ignore Ctrl-C."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Context(SpawnContext):
    Process = _Process


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(10)  # so that the pages and the steering come first
    gc.set_threshold(10_000)  # as the command line does
    atexit.register(gc.freeze)  # or its last collection would keep the parent waiting a second

    def follow() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
