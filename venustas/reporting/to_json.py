"""Typed values as the JSON that `--json` prints and `Study` returns. See docs/commands.md.

A dataclass becomes an object with its fields' names, unless it is given another shape here.
"""

from dataclasses import is_dataclass
from functools import singledispatch
from pathlib import Path
from typing import Any

from ..judging.records import FormRecord
from ..judging.summary import InputAccuracy, JudgeSummary
from ..models.accuracy import Rate
from ..store.explanations import Explanation
from ..store.judges import Agreement
from ..store.votes import Question
from ..votes.blind import BlindTest, RoundResult, VoterResult
from .status import JobResult, JobStatus, Status

Json = Any
JsonObject = dict[str, Json]


@singledispatch
def to_json(value: Any) -> Json:
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, dict):
        return {key: to_json(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return [to_json(one) for one in value]
    return str(value) if isinstance(value, Path) else value


def _rate(rate: Rate, name: str) -> JsonObject:
    return {name: rate.share, "count": rate.count, "interval": list(rate.interval)}


@to_json.register
def _(form: FormRecord) -> Json:
    return dict(vars(form))  # its fields are plain, and a library has up to 100,000


@to_json.register
def _(rate: Rate) -> Json:
    return _rate(rate, "accuracy")


@to_json.register
def _(question: Question) -> Json:
    return {"left": question.left, "right": question.right}


@to_json.register
def _(row: InputAccuracy) -> Json:
    return to_json(vars(row)) | to_json(row.accuracy)


@to_json.register
def _(agreement: Agreement) -> Json:
    return {"voter": agreement.voter, **to_json(agreement.rate)}


@to_json.register
def _(judge: JudgeSummary) -> Json:
    inner = "is_input_chosen", "followed"
    training = {k: v for k, v in to_json(judge.training).items() if k not in inner}
    return {"judge": judge.number, **training, **training["accuracy"], "note": judge.note}


@to_json.register
def _(result: RoundResult) -> Json:
    return _rate(result.rate, "win_rate")


@to_json.register
def _(result: VoterResult) -> Json:
    return {
        "voter": result.voter,
        **_rate(result.rate, "win_rate"),
        "rounds": to_json(result.rounds),
    }


@to_json.register
def _(test: BlindTest) -> Json:
    return {"job": test.job, **_rate(test.rate, "win_rate"), "voters": to_json(test.voters)}


@to_json.register
def _(job: JobStatus) -> Json:
    plan, progress = job.record.plan, job.record.progress
    return {
        "job": job.record.number,
        "judge": plan.judge,
        "finished": job.record.finished,
        "state": job.state,
        "phase": progress.phase if job.state == "running" else None,
        "error": progress.error,
        "evaluations": progress.evaluations,
        "seconds": progress.seconds,
        "done": progress.done,
        "best_score": progress.best and progress.best.score,
        "budget": to_json(plan.budget),
        "require": list(plan.steering.require),
        "like": plan.steering.like is not None,
    }


@to_json.register
def _(job: JobResult) -> Json:
    return {
        "job": job.record.number,
        "judge": job.judge.number,
        "finished": job.record.finished,
        "evaluations": job.record.progress.evaluations,
        "seconds": job.record.progress.seconds,
        "taste": job.judge.training.taste,
        "accuracy": job.judge.training.accuracy.share,
        "note": job.judge.note,
        "winners": to_json(job.winners),
        "report": str(job.report),
    }


@to_json.register
def _(status: Status) -> Json:
    fields = to_json(vars(status))
    testable = fields.pop("testable_job")
    return fields | {
        "forms": sum(status.origins.values()),
        "votes": sum(status.voters.values()),
        "blind_test": next(
            (test for test in fields["blind_tests"] if test["job"] == testable), None
        ),
    }


@to_json.register
def _(found: Explanation) -> Json:
    fields = to_json(vars(found))
    return fields.pop("measures") | fields
