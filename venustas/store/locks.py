"""Locks on a study that the system holds for a process, and drops when it dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..forms.errors import VenustasError

_PATIENCE = 0.5  # seconds; `is_held` takes the lock for a moment


@dataclass(frozen=True)
class Lock:
    path: Path

    @contextmanager
    def held(self) -> Iterator[None]:
        """A thread that holds it may take it again."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path, is_singleton=True)
        try:
            lock.acquire(timeout=_PATIENCE)
        except Timeout:
            raise VenustasError(
                f"another job is running on {self.path.parent}; stop it or wait"
            ) from None
        try:
            yield
        finally:
            lock.release()

    def is_held(self) -> bool:
        if not self.path.exists():
            return False
        from filelock import FileLock, Timeout

        try:
            # Others who are only looking hold it for a moment too.
            with FileLock(self.path).acquire(timeout=0.03, poll_interval=0.005):
                return False
        except Timeout:
            return True
        except OSError:  # no job can run in a folder that cannot be written
            return False
