"""Forms with their scores and percentiles. This reads the database alone, unless a score is due."""

from bisect import bisect_left
from dataclasses import dataclass

from ..progress import say
from ..store.folder import Folder
from ..store.forms import Origin
from ..store.judges import Taste


@dataclass(frozen=True)
class FormRecord:
    """A form as one judge sees it. The judge's part is None before there is one.

    A recipe or a picture that is not in the study has no origin.
    """

    id: str
    picture: str | None  # a full path
    score: float | None
    percentile: float | None
    uncertainty: float | None
    outside: bool | None
    origin: Origin | None
    starred: bool
    judge: int | None
    taste: Taste | None


@dataclass(frozen=True)
class WinnerRecord(FormRecord):
    job: int
    start: str | None  # the form that search climbed from


class Percentiles:
    """The share of the library, from 0 to 100, that a score beats."""

    def __init__(self, folder: Folder, judge: int) -> None:
        score_new_forms(folder, judge)
        self._scores = sorted(folder.judges.library_scores(judge))

    def of(self, score: float) -> float:
        return 100 * bisect_left(self._scores, score) / len(self._scores)


def score_new_forms(folder: Folder, number: int) -> None:
    """Score the forms that have arrived since that judge last did, unless its file is lost."""
    if (forms := folder.judges.unscored(number)) and not folder.judges.is_lost(number):
        _score(folder, number, forms)


def _score(folder: Folder, number: int, forms: list[str]) -> None:
    from .features import form_features, strays

    judge = folder.judges.load(number)
    features = form_features(folder, judge.input, judge.network, forms)
    folder.judges.add_scores(number, forms, judge.head.assess(features), strays(folder))


def form_records(
    folder: Folder, judge: int | None = None, ids: list[str] | None = None
) -> list[FormRecord]:
    """The given forms in that order, or all forms, best first. By default, by the current judge."""
    judge = folder.judges.current() if judge is None else judge
    taste = None if judge is None else folder.judges.training(judge).taste
    percentiles = None if judge is None else Percentiles(folder, judge)
    rows = folder.judges.scores(judge, ids)
    unscored = [row.id for row in rows if row.score is None]  # retired, or come just now
    if judge and unscored and not folder.judges.is_lost(judge):
        _score(folder, judge, unscored)
        rows = folder.judges.scores(judge, ids)
    before, _, after = str(folder.forms.picture("\0")).partition("\0")  # Path is slow
    return [
        FormRecord(
            id=row.id,
            picture=before + row.id + after,
            score=row.score,
            percentile=None if row.score is None or not percentiles else percentiles.of(row.score),
            uncertainty=row.uncertainty,
            outside=row.outside,
            origin=row.origin,
            starred=row.starred,
            judge=judge,
            taste=taste,
        )
        for row in rows
    ]


def winner_records(
    folder: Folder, job: int | None = None, judge: int | None = None
) -> list[WinnerRecord]:
    """That job's winners, or those of the last job that has any, by the job's own judge.

    They are best first by score or, after a search for a likeness, in that job's own order.
    """
    if job is None:
        if (job := next(iter(folder.jobs.with_winners()), None)) is None:
            return []
        if job != folder.jobs.last_number():
            say(f"These are job {job}'s winners; no later job has any.")
    plan, starts = folder.jobs.get(job).plan, dict(folder.jobs.winners(job))
    records = [
        WinnerRecord(**vars(record), job=job, start=starts[record.id])
        for record in form_records(folder, plan.judge if judge is None else judge, list(starts))
    ]
    if judge is None and (plan.steering.like or plan.steering.around or plan.steering.blend):
        return records
    return sorted(records, key=lambda record: (record.score is None, -(record.score or 0)))
