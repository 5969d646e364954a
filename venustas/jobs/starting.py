"""Starting a job, or continuing the unfinished one: in this process, or in one of its own."""

import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

from wakepy import keep

from ..forms.errors import VenustasError
from ..judging.atlas import draw_atlas
from ..judging.records import score_new_forms
from ..library.generation import add_recipe
from ..progress import say
from ..reporting.report import write_report
from ..reporting.status import JobResult, job_result
from ..search.tabu import first_state
from ..search.workers import Pool
from ..store.database import DatabaseError
from ..store.folder import Folder
from ..store.jobs import JobRecord
from ..store.plans import Steering
from .budget import continued_budget
from .control import stop_requests
from .planning import new_plan
from .request import SearchRequest
from .runner import Runner

LOG = "job.log"
_LONG_SECONDS = 240
_DETACHED_ON_WINDOWS = 0x00000008 | 0x00000200  # DETACHED_PROCESS and CREATE_NEW_PROCESS_GROUP


def run_job(folder: Folder, request: SearchRequest) -> JobResult:
    """Search here until the job finishes or is stopped, and write the report."""
    with folder.work_lock.held():
        number = _prepared(folder, request)
        with stop_requests(folder, number) as stop, folder.search_lock.held():
            try:
                with keep.running(on_fail="pass"):
                    Runner(folder, number).run(request.pool, stop)
            except Exception as error:
                # The fault may be the very disk, so telling of it may fail too.
                with suppress(OSError, DatabaseError, VenustasError):
                    _note_end(folder, number, str(error) or repr(error))
                    write_report(folder, number, may_explain=False)
                raise
            write_report(folder, number, stop=stop)
            _draw_long_atlas(folder, number, stop)
            _note_end(folder, number, None)
    return job_result(folder, number)


def launch_job(folder: Folder, request: SearchRequest) -> int:
    """Hand the job to a process that outlives this one. Returns its number once it runs."""
    with folder.launch_lock.held():
        with folder.work_lock.held():
            number = _prepared(folder, request)
        if _spawned(folder, request.pool).returncode:
            raise VenustasError(f"job {number} failed as it started; {folder.path / LOG} says why")
    return number


def _spawned(folder: Folder, pool: Pool) -> "subprocess.Popen[bytes]":
    """A process that is running the prepared job, or has ended."""
    # With no options but the pool's, `optimize` continues the job that was just prepared.
    command = [
        sys.executable,
        "-P",
        "-m",
        "venustas",
        "optimize",
        str(folder.path),
        *_flags(pool),
    ]
    with (folder.path / LOG).open("wb") as log:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_DETACHED_ON_WINDOWS if sys.platform == "win32" else 0,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # or it would linger as a zombie
    while process.returncode is None and not folder.search_lock.is_held():
        time.sleep(0.05)
    return process


def _prepared(folder: Folder, request: SearchRequest) -> int:
    """The number of the unfinished job if the request can continue it, or else of a new one."""
    last = folder.jobs.last()
    unfinished = last if last is not None and not last.finished else None
    if unfinished is not None and _continues(folder, request, unfinished):
        return unfinished.number
    for recipe in request.given:
        if recipe.id not in folder.forms.ids():
            add_recipe(folder, recipe)
    plan = new_plan(folder, request)
    if unfinished is not None:
        say(
            f"Job {unfinished.number} had other options or another judge; it ends with its winners."
        )
        with suppress(VenustasError):  # if its judge is lost, it keeps the winners that it has
            Runner(folder, unfinished.number).store_winners(finished=True)
    return folder.jobs.add(plan, first_state(plan.seed))


def _continues(folder: Folder, request: SearchRequest, job: JobRecord) -> bool:
    """If so, the job takes on the request's limits."""
    budget = continued_budget(job.plan.budget, request.budget, job.progress)
    if budget is None or not request.agrees_with(job.plan) or folder.judges.is_lost(job.plan.judge):
        return False
    if job.progress.evaluations:
        tried, clause = job.progress.evaluations, _clause(job.plan.steering)
        say(f"Continuing job {job.number} after {tried:,} forms{clause}.")
    with folder.transaction():
        progress = replace(job.progress, phase="starting", error=None)
        folder.jobs.save(job.number, replace(job.plan, budget=budget), progress)
        folder.jobs.set_stop_requested(job.number, False)
    return True


def _draw_long_atlas(folder: Folder, number: int, stop: threading.Event) -> None:
    """So that it is ready in the morning. After a short job, that would take too large a share."""
    job = folder.jobs.get(number)
    if job.finished and job.progress.seconds >= _LONG_SECONDS:
        with suppress(OSError):  # stopped, or out of room: the first look at it then goes on
            draw_atlas(folder, number, stop)
            score_new_forms(folder, job.plan.judge)


def _note_end(folder: Folder, number: int, error: str | None) -> None:
    """For whoever watches from elsewhere, who can then tell this from a crash."""
    job = folder.jobs.get(number)
    folder.jobs.save(number, job.plan, replace(job.progress, phase="stopped", error=error))


def _clause(steering: Steering) -> str:
    """To end a sentence with; empty where nothing steers."""
    parts = [f"--from {steering.start}"] * bool(steering.start) + ["--like"] * bool(steering.like)
    parts += ["--from starred"] * bool(steering.around)
    parts += [f"--blend {steering.blend}"] * bool(steering.blend)
    parts += [f"--hold {one}" for one in steering.hold]
    parts += [f"--require {one}" for one in steering.require]
    return f", with its {' '.join(parts)}" if parts else ""


def _flags(pool: Pool) -> list[str]:
    given = {"workers": pool.count, "executor": pool.executor, "scheduler": pool.scheduler}
    return [f"--{name}={value}" for name, value in given.items() if value is not None]
