"""What is in a study, and how its jobs stand. This reads the database alone."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..judging.records import WinnerRecord, winner_records
from ..judging.summary import JudgeSummary, judge_summary, missing_votes, required_judge
from ..store.folder import Folder
from ..store.forms import Origin
from ..store.jobs import JobRecord
from ..votes.blind import BlindTest, blind_tests

REPORT = "report.html"


@dataclass(frozen=True)
class JobStatus:
    record: JobRecord
    state: Literal["running", "unfinished", "finished"]


@dataclass(frozen=True)
class JobResult:
    record: JobRecord
    judge: JudgeSummary
    winners: list[WinnerRecord]
    report: Path


@dataclass(frozen=True)
class Status:
    study: Path
    origins: dict[Origin, int]  # counts of forms
    lost_pictures: int
    voters: dict[str, int]  # counts of votes
    votes_needed: int
    new_votes: bool  # since the current judge was trained
    judge: JudgeSummary | None
    job: JobStatus | None  # the last one
    running: bool  # anything that generates or searches
    testable_job: int  # whose winners the blind test now offers, or 0
    blind_tests: list[BlindTest]


def job_status(folder: Folder, number: int) -> JobStatus:
    # The lock is looked at first, so that a job that ends just now is never called unfinished.
    is_running = number == folder.jobs.last_number() and folder.search_lock.is_held()
    record = folder.jobs.get(number)
    return JobStatus(
        record, "running" if is_running else "finished" if record.finished else "unfinished"
    )


def job_result(folder: Folder, number: int) -> JobResult:
    record = folder.jobs.get(number)
    judge = required_judge(folder, record.plan.judge)
    return JobResult(record, judge, winner_records(folder, number), folder.path / REPORT)


def status(folder: Folder) -> Status:
    judge, last = judge_summary(folder), folder.jobs.last_number()
    return Status(
        study=folder.path,
        origins=folder.forms.origins(),
        lost_pictures=len(folder.forms.lost_pictures()),
        voters=folder.votes.counts(),
        votes_needed=missing_votes(folder),
        new_votes=judge is not None and judge.training.vote_mark != folder.votes.mark(),
        judge=judge,
        job=job_status(folder, last) if last else None,
        running=folder.work_lock.is_held(),
        testable_job=folder.jobs.latest_finds()[0],
        blind_tests=blind_tests(folder),
    )


def has_unexplained_votes(folder: Folder) -> bool:
    return folder.facts.explained_votes.get() != list(folder.votes.mark())


def report_mark(folder: Folder) -> str:
    """Changes with whatever a report says, apart from its own job's progress."""
    judge = judge_summary(folder)
    said = judge and (judge.number, judge.note), folder.forms.library_size(), blind_tests(folder)
    return hashlib.sha256(repr((said, has_unexplained_votes(folder))).encode()).hexdigest()
