"""What is in a study, as plain data. This reads the database alone."""

import json
from bisect import bisect_left
from typing import Any

from .folder import IS_REFERENCE, Folder
from .forms.errors import VenustasError
from .models.accuracy import Accuracy
from .votes import vote_mark

MIN_VOTES = 30  # decided ones, before they replace the starter taste

Record = dict[str, Any]


def judge_summary(folder: Folder, number: int | None = None) -> Record | None:
    """That judge, or the current one, or None before there is one."""
    if number is None:
        number = folder.db.value("SELECT max(number) FROM judges")
        if number is None:
            return None
    known = folder.db.column("SELECT number FROM judges")
    if number not in known:
        have = f"its judges are 1 to {max(known)}" if known else "train one with `venustas train`"
        raise VenustasError(f"this study has no judge {number}; {have}")
    text = folder.db.value("SELECT summary FROM judges WHERE number = ?", number)
    summary: Record = {"judge": number, **json.loads(text)}
    return summary | {"note": _note(folder, summary)}


def required_judge(folder: Folder, number: int | None = None) -> Record:
    summary = judge_summary(folder, number)
    if summary is None:
        raise VenustasError("this study has no judge yet; train one with `venustas train STUDY`")
    return summary


def judges_in_use(folder: Folder) -> list[int]:
    """The current judge, and the last job's, which scores its winners."""
    return folder.db.column(
        """SELECT number FROM judges WHERE number IN (
        (SELECT max(number) FROM judges), (SELECT judge FROM jobs ORDER BY number DESC LIMIT 1))"""
    )


def library_size(folder: Folder) -> int:
    """The number of forms that percentiles refer to."""
    return int(folder.db.value(f"SELECT count(*) FROM forms WHERE {IS_REFERENCE}"))


def decided_votes(folder: Folder, most: int = MIN_VOTES) -> int:
    """Counted no further than `most`, since a long read holds up new votes."""
    query = "SELECT count(*) FROM (SELECT 1 FROM standing_votes WHERE winner != 'tie' LIMIT ?)"
    return int(folder.db.value(query, most))


def vote_count(folder: Folder, voter: str) -> int:
    """One voter's standing votes. This reads indices alone, where the view would read each vote."""
    query = """SELECT (SELECT count(*) FROM votes WHERE voter = ?1) - count(*)
        FROM retractions CROSS JOIN votes ON id = vote WHERE voter = ?1"""
    return int(folder.db.value(query, voter))


def _note(folder: Folder, summary: Record) -> str | None:
    """What every output that rests on this judge has to say."""
    if summary["taste"] == "votes":
        if summary["learnt"]:
            return None
        return "This judge does not yet predict the votes better than chance; cast more."
    missing = MIN_VOTES - decided_votes(folder)
    how = (
        f"cast at least {missing} more vote{'s' * (missing > 1)} (300 is a good number) with "
        "`venustas serve STUDY`, then `venustas run STUDY`"
        if missing > 0
        else "type `venustas run STUDY`, which trains on the votes that are now here"
    )
    if summary["taste"] == "carried":
        return f"This judge carries another study's taste. To adapt it to these forms, {how}."
    return (
        "This judge learnt the built-in starter taste from simulated votes, not from people. "
        f"To teach it your own taste, {how}."
    )


def score_missing(folder: Folder, judge: int) -> None:
    """Load the judge only if some form has arrived since it last scored."""
    query = "SELECT (SELECT count(*) FROM forms) - count(*) FROM scores WHERE judge = ?"
    if folder.db.value(query, judge):
        from .judges import score_new_forms

        score_new_forms(folder, judge)


class Percentiles:
    """The share of the library, from 0 to 100, that a score beats."""

    def __init__(self, folder: Folder, judge: int) -> None:
        score_missing(folder, judge)
        query = (
            f"SELECT score FROM scores JOIN forms ON form = id WHERE judge = ? AND {IS_REFERENCE}"
        )
        self._scores = sorted(folder.db.column(query, judge))

    def of(self, score: float) -> float:
        return 100 * bisect_left(self._scores, score) / len(self._scores)


def form_records(
    folder: Folder, judge: int | None = None, ids: list[str] | None = None
) -> list[Record]:
    """The given forms in that order, or all forms, best first."""
    summary = judge_summary(folder, judge)
    judge = summary["judge"] if summary else None
    chosen = "forms" if ids is None else "json_each(?2) AS chosen JOIN forms ON forms.id = value"
    query = f"""SELECT forms.id, score, uncertainty, outside, origin, starred FROM {chosen}
        LEFT JOIN scores ON form = forms.id AND judge = ?1
        ORDER BY {"score DESC, number" if ids is None else "chosen.key"}"""
    values = [judge] if ids is None else [judge, json.dumps(ids)]
    percentiles = None if judge is None else Percentiles(folder, judge)
    rows = folder.db.rows(query, *values)
    if judge is not None and any(row[1] is None for row in rows):  # one came just now
        return form_records(folder, judge, ids)
    before, _, after = str(folder.picture("\0")).partition("\0")
    return [
        {
            "id": form,
            "picture": before + form + after,
            "score": score,
            "percentile": percentiles and percentiles.of(score),
            "uncertainty": uncertainty,
            "outside": None if outside is None else bool(outside),
            "origin": origin,
            "starred": bool(starred),
            "judge": judge,
            "taste": summary and summary["taste"],
        }
        for form, score, uncertainty, outside, origin, starred in rows
    ]


def job_records(folder: Folder) -> list[Record]:
    """Every job's progress, oldest first. `best` has the best recipe so far, less its cage."""
    jobs = folder.db.rows("SELECT number, judge, finished, progress FROM jobs ORDER BY number")
    return [
        {"job": number, "judge": judge, "finished": bool(finished), **json.loads(progress)}
        for number, judge, finished, progress in jobs
    ]


def winner_records(
    folder: Folder, job: int | None = None, judge: int | None = None
) -> list[Record]:
    """That job's winners, or the last job's, best first by the job's judge or by likeness."""
    if job is None:
        job = folder.db.value(
            "SELECT max(number) FROM jobs WHERE finished OR number IN (SELECT job FROM winners)"
        )
    elif job not in folder.db.column("SELECT number FROM jobs"):
        raise VenustasError(f"this study has no job {job}")
    starts = dict(
        folder.db.rows("SELECT form, start FROM winners WHERE job = ? ORDER BY place", job)
    )
    query = "SELECT json_extract(progress, '$.like') FROM jobs WHERE number = ?"
    is_by_likeness = judge is None and folder.db.value(query, job)
    judge = judge or folder.db.value("SELECT judge FROM jobs WHERE number = ?", job)
    records = form_records(folder, judge, list(starts))
    records = [record | {"job": job, "start": starts[record["id"]]} for record in records]
    return records if is_by_likeness else sorted(records, key=lambda record: -record["score"])


def new_winners(folder: Folder) -> list[str]:
    """The winners of the last job that found any, best first, without the library's own forms."""
    return folder.db.column(
        f"""SELECT form FROM winners JOIN forms ON id = form
        WHERE job = (SELECT max(job) FROM winners) AND NOT {IS_REFERENCE} ORDER BY place"""
    )


def blind_test(folder: Folder, job: int | None = None) -> Record | None:
    """How often winners (that job's, or all) beat favourites unlabelled; None if untried."""
    query = (
        """SELECT winner, left IN won, right IN won FROM standing_votes WHERE source = 'blind'"""
    )
    won = f"""WITH won AS (SELECT id FROM forms WHERE NOT {IS_REFERENCE}
        AND (?1 IS NULL OR id IN (SELECT form FROM winners WHERE job = ?1))) """
    votes = [row for row in folder.db.rows(won + query, job) if row[1] != row[2]]
    if not votes:
        return None
    wins = sum(0.5 if side == "tie" else (side == "left") == left for side, left, _ in votes)
    interval = list(Accuracy(wins, len(votes)).interval)
    return {"win_rate": wins / len(votes), "count": len(votes), "interval": interval}


def status(folder: Folder) -> Record:
    origins = dict(folder.db.rows("SELECT origin, count(*) FROM forms GROUP BY origin"))
    names = folder.db.column("SELECT DISTINCT voter FROM votes ORDER BY voter")
    voters = {name: count for name in names if (count := vote_count(folder, name))}
    judge, jobs = judge_summary(folder), job_records(folder)
    job = (
        {key: jobs[-1][key] for key in jobs[-1] if key not in ("history", "best")} if jobs else None
    )
    return {
        "study": str(folder.path),
        "forms": sum(origins.values()),
        "origins": origins,
        "votes": sum(voters.values()),
        "voters": voters,
        "votes_needed": MIN_VOTES - decided_votes(folder),
        "new_votes": judge is not None and judge["vote_mark"] != vote_mark(folder),
        "judge": judge,
        "job": job,
        "running": folder.is_busy(),
        "blind_test": blind_test(folder),
    }
