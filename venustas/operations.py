"""What the commands do, on typed values. `Study` turns those into JSON, and the CLI into text.

Each function imports what it needs, so that `status` and `list` load no heavy library.
"""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from .forms.errors import VenustasError
from .judging.atlas import atlas_records
from .judging.records import FormRecord, WinnerRecord, form_records, score_new_forms, winner_records
from .judging.summary import InputAccuracy, JudgeSummary, required_judge
from .library.restoring import restore_pictures
from .models.inputs import Input
from .options import (
    DEFAULT_COUNT,
    FEWEST_FORMS,
    CreateOptions,
    FormName,
    ImportOptions,
    PathName,
    SearchOptions,
    WorkOptions,
)
from .progress import say
from .reporting.freshness import refresh_report
from .reporting.status import JobResult, JobStatus, job_status
from .store.explanations import Explanation
from .store.folder import Folder, is_study
from .store.imports import Reverted
from .store.votes import Question

if TYPE_CHECKING:
    from .jobs.request import SearchRequest
    from .votes.importing import Imported


@dataclass(frozen=True)
class Generated:
    forms: int
    added: int


def create(path: PathName, options: CreateOptions) -> Folder:
    from .library import creation

    creation.create(Path(path).resolve(), options)
    return Folder(path)


def open_or_create(path: PathName, options: CreateOptions) -> Folder:
    """A study that exists must agree with the options."""
    if not is_study(Path(path)):
        folder = create(path, options)
        say(f"Started a new study in {folder.path}.")
        return folder
    folder = Folder(path)
    if any(value is not None for name, value in options.items() if name != "seed"):
        from .library.creation import check_agreement

        check_agreement(folder, options)
    return folder


def generate(folder: Folder, count: int, options: WorkOptions) -> Generated:
    from .judging.features import QUICK, looking_ahead
    from .library import generation
    from .library.scene import pool_of

    seed, is_long = folder.seed(options.get("seed")), count - folder.forms.library_size() > QUICK
    pool = pool_of(folder, options, is_long=is_long)
    with looking_ahead(folder) if is_long else nullcontext(len) as look:
        added = generation.generate(folder, count, seed, pool, look)
    restore_pictures(folder)
    # Now, so that `list` and the pages need not load a judge.
    last = folder.jobs.last()
    for judge in filter(None, (folder.judges.current(), last.plan.judge if last else None)):
        score_new_forms(folder, judge)
    refresh_report(folder)
    return Generated(len(folder.forms.ids("generated")), added)


def import_votes(folder: Folder, path: PathName, options: ImportOptions) -> "Imported":
    from .votes import importing

    imported = importing.import_votes(folder, Path(path), options)
    refresh_report(folder)
    return imported


def revert_import(folder: Folder, number: int) -> Reverted:
    reverted = folder.imports.revert(number)
    refresh_report(folder)
    return reverted


def ask(folder: Folder, count: int, seed: int | None) -> list[Question]:
    import numpy as np

    from .judging.asking import ask_for_later

    restore_pictures(folder)
    rng = np.random.default_rng([folder.seed(seed), *folder.votes.mark()])
    return ask_for_later(folder, count, rng)


def train(folder: Folder, kind: Input | None, voter: str | None, seed: int | None) -> JudgeSummary:
    from .judging import training

    judge = training.train(folder, kind, voter, folder.seed(seed))
    refresh_report(folder)
    return judge


def compare(folder: Folder, voter: str | None, seed: int | None) -> list[InputAccuracy]:
    from .judging import training

    return training.compare(folder, voter, folder.seed(seed))


def score(folder: Folder, forms: Sequence[FormName], judge: int | None) -> list[FormRecord]:
    from .judging.scoring import Scorer

    restore_pictures(folder)
    return Scorer(folder, judge).of_forms(forms)


def forms(folder: Folder, judge: int | None) -> list[FormRecord]:
    restore_pictures(folder)
    return form_records(folder, judge and required_judge(folder, judge).number)


def winners(folder: Folder, job: int | None, judge: int | None) -> list[WinnerRecord]:
    restore_pictures(folder)
    return winner_records(folder, job, judge)


def atlas(folder: Folder, job: int | None, judge: int | None) -> list[FormRecord]:
    restore_pictures(folder)
    return atlas_records(folder, job, judge)


def explain(folder: Folder, judge: int | None, *, accept: bool) -> Explanation:
    from .explain.explanation import explanation

    found = explanation(folder, required_judge(folder, judge))
    if accept:
        accept_ranges(folder, found)
    return found


def accept_ranges(folder: Folder, found: Explanation) -> None:
    from .store.settings import narrow_ranges

    if ranges := {(one.level, one.weight, one.zone): one.narrower for one in found.ranges}:
        narrow_ranges(folder.path, ranges)


def optimize(folder: Folder, options: SearchOptions) -> JobResult:
    from .jobs.starting import run_job

    return run_job(folder, _request(folder, options))


def start(folder: Folder, options: SearchOptions, *, anew: bool = False) -> JobStatus:
    """With `anew`, an unfinished job is ended even if these options could continue it."""
    from .jobs.starting import launch_job

    request = replace(_request(folder, options), may_continue=not anew)
    return job_status(folder, launch_job(folder, request))


def run(folder: Folder, count: int | None, options: SearchOptions) -> JobResult:
    """Every option is checked first. Then whatever is missing is done, and a job runs."""
    from .jobs.request import SearchRequest
    from .jobs.starting import run_job
    from .judging import training
    from .judging.features import QUICK, looking_ahead
    from .library import generation
    from .library.scene import pool_of

    request = SearchRequest.checked(folder, options)
    seed = folder.seed(request.seed)
    with folder.work_lock.held():
        # A library that the user has sized with `generate` is left as it is.
        count = folder.facts.library_size.get() or DEFAULT_COUNT if count is None else count
        pool = pool_of(folder, options, is_long=count - folder.forms.library_size() > QUICK)
        with looking_ahead(folder) as look:
            generation.generate(folder, count, seed, pool, look)
        judge = request.judge or training.up_to_date(folder, seed).number
        return run_job(folder, replace(request, judge=judge))


def run_anew_or_again(
    path: PathName, creation: CreateOptions, count: int | None, options: SearchOptions
) -> JobResult:
    """`run`, after `init` if need be. A mistyped option leaves no new study behind."""
    from .jobs.budget import budget_of
    from .library.generation import check_count

    # What needs no study is checked first, to spare the wait for a preview.
    check_count(DEFAULT_COUNT if count is None else count, FEWEST_FORMS)
    budget_of(options)
    is_new, folder = not Path(path).exists(), open_or_create(path, creation)
    try:
        return run(folder, count, options)
    except VenustasError as error:
        if not is_new or folder.forms.ids():
            raise
        folder.close()
        shutil.rmtree(folder.path)
        raise VenustasError(f"{error} (the new study was removed again)") from None


def _request(folder: Folder, options: SearchOptions) -> "SearchRequest":
    from .jobs.request import SearchRequest

    request = SearchRequest.checked(folder, options)
    required_judge(folder, request.judge)
    return request
