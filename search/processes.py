"""Workers as processes, which take seconds to start, and then never wait for Python's lock."""

import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType

from ..forms.machine import usable_cores, usable_memory

_MAX_WINDOWS_PROCESSES = 61  # that one ProcessPoolExecutor can wait for
_MOST_THREADS = 3  # that lose little to Python's lock
_BYTES_PER_PROCESS = 10**9  # about twice what one takes
_STARTING = threading.Lock()


def are_processes_quicker(count: int | None) -> bool:
    """Than that many threads, by default one for each core, for work that lasts."""
    count = count or usable_cores()
    fits = count * _BYTES_PER_PROCESS <= usable_memory()
    return fits and min(count, usable_cores()) > _MOST_THREADS


def process_pool(count: int) -> tuple[ProcessPoolExecutor, int]:
    """Also returns how many it has."""
    if sys.platform == "win32":
        count = min(count, _MAX_WINDOWS_PROCESSES)
    return ProcessPoolExecutor(count, _Context(), _serve_parent), count


class _Process(SpawnProcess):
    def start(self) -> None:
        """Hide the user's script, which Python would run again in the new process."""
        with _STARTING:
            script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = script


class _Context(SpawnContext):
    Process = _Process


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow() -> None:
        if (parent := parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
