"""A Dask cluster as an executor, which is checked on connecting and watched while it works."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import Executor
from importlib.metadata import version
from typing import Any

from ..forms.errors import VenustasError

_CONNECT_SECONDS = 10
_FIRST_WORKER_SECONDS = 20  # for workers that were started together with the scheduler
_LOOK_SECONDS = 1.0  # between two questions to the scheduler
_INSTALL = 'pip install ".[cluster]" in a clone'


class Cluster:
    """`notify` gets a sentence whenever work has to wait for workers, and when it goes on."""

    def __init__(self, address: str, notify: Callable[[str], object]) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise VenustasError(f"--scheduler needs Dask: {_INSTALL}") from None
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise VenustasError(f"no Dask scheduler answers at {address} ({error})") from None
        self.executor: Executor = self._client.get_executor(pure=False)
        self.threads = 0  # of all workers together, at the last look
        self._address, self._notify = address, notify
        self._checked: set[str] = set()
        self._looked = 0.0
        # Dask logs tracebacks as a connection ends, where `look` has one line to say.
        self._log = logging.getLogger("distributed.client")
        self._log_level = self._log.level
        self._log.setLevel(logging.CRITICAL)

    def require_workers(self) -> None:
        """Raise unless there is a worker, or one comes soon."""
        deadline = time.monotonic() + _FIRST_WORKER_SECONDS
        if not self._count_threads():
            self._notify(f"Waiting {_FIRST_WORKER_SECONDS} s for a worker at {self._address}.")
        while not self._count_threads():
            if time.monotonic() > deadline:
                raise VenustasError(
                    f"the Dask scheduler at {self._address} has no workers; "
                    f"start some with `dask worker {self._address}`"
                )
            time.sleep(0.2)

    def look(self, *, now: bool = False) -> None:
        """Take note of workers that have come or gone. Raises if the scheduler is lost."""
        if not now and time.monotonic() < self._looked + _LOOK_SECONDS:
            return
        before = self.threads
        if not self._count_threads() and before:
            self._notify("All Dask workers are lost. The work waits for one, and counts no time.")
        elif self.threads and not before:
            self._notify("Dask has workers again.")

    def close(self) -> None:
        self.executor.shutdown(wait=False)
        self._client.close()
        self._log.setLevel(self._log_level)

    def _count_threads(self) -> int:
        # A worker may lack Venustas, so it is sent a function that refers to nothing in it.
        def installed_version() -> str | None:
            from importlib import metadata

            return next((one.version for one in metadata.distributions(name="venustas")), None)

        try:
            workers = self._client.nthreads()
            new = sorted(workers.keys() - self._checked)
            found = (
                self._client.run(installed_version, workers=new, on_error="ignore") if new else {}
            )
        except Exception as error:  # Dask has no one exception for a connection that has ended
            raise VenustasError(
                f"the Dask scheduler at {self._address} is lost ({type(error).__name__}); "
                "start it again, and the same command goes on from here"
            ) from None
        for worker, theirs in found.items():
            if theirs != version("venustas"):
                has = f"Venustas {theirs}" if theirs else "no Venustas"
                raise VenustasError(
                    f"the Dask worker at {worker} has {has}"
                    f", and this is {version('venustas')}; install the same there: {_INSTALL}"
                )
        self._checked |= found.keys()
        self.threads, self._looked = sum(workers.values()), time.monotonic()
        return self.threads
