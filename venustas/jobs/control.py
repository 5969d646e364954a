"""Watching and stopping a job, from any process. All of it goes through the study's folder."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile

from ..forms.errors import VenustasError
from ..progress import Progress, say
from ..reporting.status import JobResult, job_result, job_status
from ..store.database import DatabaseError
from ..store.folder import Folder

_LOOK_SECONDS = 0.25
_QUIET_LOOKS = 4


def job_number(folder: Folder, number: int | None) -> int:
    """That job's, if it exists, or the last one's."""
    if number is None and not (number := folder.jobs.last_number()):
        folder.settings.required_space()  # a study of pictures never has one
        raise VenustasError("this study has no job yet; start one with `venustas run STUDY`")
    return folder.jobs.get(number).number


def watch(folder: Folder, number: int | None) -> JobResult:
    """Show the progress of that job, or the last, until it no longer runs. Raises if it failed."""
    number = _once_started(folder, number)
    if (job := job_status(folder, number)).state == "running":
        with Progress(f"Job {number}", job.record.progress.done) as bar:
            while (job := job_status(folder, number)).state == "running":
                progress = job.record.progress
                bar.update(progress.done, f"{progress.evaluations:,} forms, {progress.phase}")
                time.sleep(_LOOK_SECONDS)
    if job.record.progress.error is not None:
        raise VenustasError(f"job {number} failed: {job.record.progress.error}")
    if not job.record.finished and job.record.progress.phase != "stopped":
        raise VenustasError(
            f"job {number} was cut off, as by a crash; `venustas optimize STUDY` continues it"
        )
    return job_result(folder, number)


def stop(folder: Folder, number: int | None) -> JobResult:
    """Ask a running job to stop as Ctrl-C would, and wait until it has stored its winners."""
    number = _once_started(folder, number)
    if job_status(folder, number).state == "running":
        folder.jobs.set_stop_requested(number, True)
    return watch(folder, number)


def _once_started(folder: Folder, number: int | None) -> int:
    """Wait for a command that is still generating, training or planning, since its job is meant."""

    def is_preparing() -> bool:
        is_busy = folder.launch_lock.is_held() or folder.work_lock.is_held()
        return is_busy and not folder.search_lock.is_held()

    if number is None or not folder.jobs.get(number).finished:
        for looks in takewhile(lambda _: is_preparing(), count()):
            if looks == _QUIET_LOOKS:
                say("Waiting for another command, which is generating, training or planning.")
            time.sleep(_LOOK_SECONDS)
    return job_number(folder, number)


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
