"""Watching and stopping a job, from any process. All of it goes through the study's folder."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..forms.errors import VenustasError
from ..progress import Progress
from ..reporting.status import JobResult, job_result, job_status
from ..store.database import DatabaseError
from ..store.folder import Folder

_LOOK_SECONDS = 0.25


def job_number(folder: Folder, number: int | None) -> int:
    """That job's, if it exists, or the last one's."""
    if number is None and not (number := folder.jobs.last_number()):
        raise VenustasError("this study has no job yet; start one with `venustas run STUDY`")
    return folder.jobs.get(number).number


def watch(folder: Folder, number: int) -> JobResult:
    """Show a job's progress until it no longer runs. Raises whatever ended it."""
    if (job := job_status(folder, number)).state == "running":
        with Progress(f"Job {number}", job.record.progress.done) as bar:
            while (job := job_status(folder, number)).state == "running":
                progress = job.record.progress
                bar.update(progress.done, f"{progress.evaluations:,} forms, {progress.phase}")
                time.sleep(_LOOK_SECONDS)
    if job.record.progress.error is not None:
        raise VenustasError(f"job {number} failed: {job.record.progress.error}")
    return job_result(folder, number)


def stop(folder: Folder, number: int) -> JobResult:
    """Ask a running job to stop as Ctrl-C would, and wait until it has stored its winners."""
    if job_status(folder, number).state == "running":
        folder.jobs.set_stop_requested(number, True)
    return watch(folder, number)


@contextmanager
def stop_requests(folder: Folder, number: int) -> Iterator[threading.Event]:
    """An event that `stop`, Ctrl-C or SIGTERM sets, so that a job can end in good order.

    A second signal does not wait for that. The job has saved itself, and can be continued.
    """
    requested, ended = threading.Event(), threading.Event()

    def on_signal(signalled: int, _: object) -> None:
        requested.set()
        signal.signal(signalled, signal.default_int_handler)

    def poll() -> None:
        while not ended.wait(_LOOK_SECONDS):
            with suppress(DatabaseError):  # the job meets the same fault when it next saves
                if folder.jobs.is_stop_requested(number):
                    requested.set()

    is_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {one: signal.signal(one, on_signal) for one in signals}
    poller = threading.Thread(target=poll, name="stop requests", daemon=True)
    poller.start()
    try:
        yield requested
    finally:
        ended.set()
        poller.join()
        for one, handler in before.items():
            signal.signal(one, handler)
