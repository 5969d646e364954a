"""The report: one HTML file on a job, which needs nothing beside it."""

import threading
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from PIL import Image

from ..explain.explanation import explanation
from ..judging.records import FormRecord, form_records, winner_records
from ..judging.summary import JudgeSummary, required_judge
from ..library.restoring import restore_pictures
from ..store.explanations import Explanation, kept_explanation
from ..store.files import write_file
from ..store.folder import Folder
from ..store.forms import LIBRARY_ORIGINS
from ..votes.blind import blind_tests
from .plot import progress_plot
from .status import REPORT, has_unexplained_votes, report_mark
from .templating import templates

_LIBRARY_SHOWN = 24


def write_report(
    folder: Folder,
    number: int | None = None,
    *,
    stop: threading.Event | None = None,
    may_explain: bool = True,
) -> Path:
    """Report on that job, or the last. Before any job, the report shows the library's best.

    Every score in it is by the job's own judge. Once `stop` is set, or without `may_explain`, it
    shows that judge's last explanation instead of waiting for a new one.
    """
    job = folder.jobs.last() if number is None else folder.jobs.get(number)
    judge = required_judge(folder, job.plan.judge if job else None)
    found = _explanation(folder, judge, stop, may_explain)
    mark = report_mark(folder)
    restore_pictures(folder)
    forms = {form.id: form for form in form_records(folder, judge.number)}
    library = [f for f in forms.values() if f.origin in LIBRARY_ORIGINS and f.score is not None]
    shown: Sequence[FormRecord] = (
        winner_records(folder, job.number) if job else library[:_LIBRARY_SHOWN]
    )
    history = job.progress.history if job else ()
    element = folder.settings.space and folder.space.cage.element
    page = (
        templates(folder.path)
        .get_template("report.html")
        .render(
            written=datetime.now().astimezone(),
            job=job,
            judge=judge,
            shown=shown,
            element=element,
            sizes=_sizes(folder, shown) if element else {},
            forms=forms,
            library=library,
            view=folder.settings.view,
            jobs_with_winners=folder.jobs.with_winners(),
            blind_tests=blind_tests(folder),
            testable_job=folder.jobs.latest_finds()[0],
            plot=history and progress_plot(history, library[0].score or 0),
            found=found,
            is_found_outdated=has_unexplained_votes(folder),
            embedded=_embedded,
        )
    )
    write_file(folder.path / REPORT, page)
    with folder.transaction():
        folder.facts.reported_job.set(job.number if job else 0)
        folder.facts.report_mark.set(mark)
    return folder.path / REPORT


def _sizes(folder: Folder, shown: Sequence[FormRecord]) -> dict[str, Any]:
    from ..forms.solid.sizing import rough_size

    return {form.id: rough_size(folder.forms.recipe(form.id)) for form in shown}


def _explanation(
    folder: Folder, judge: JudgeSummary, stop: threading.Event | None, may_explain: bool
) -> Explanation | None:
    if may_explain and not folder.judges.is_lost(judge.number):
        with suppress(InterruptedError):
            votes, found = folder.votes.mark(), explanation(folder, judge, stop)
            folder.facts.explained_votes.set(list(votes))
            return found
    kept = kept_explanation(folder.path, judge.number)
    return kept.found if kept else None


def _embedded(path: str, reduction: int = 1) -> str:
    out = BytesIO()
    with suppress(OSError), Image.open(path) as image:  # a lost picture shows as its alt text
        image.reduce(reduction).save(out, "JPEG", quality=90)
    return "data:image/jpeg;base64," + b64encode(out.getvalue()).decode()
