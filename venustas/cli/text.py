"""What the commands print for people. `main` puts the study's path where STUDY stands."""

from collections.abc import Container, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from ..judging.records import FormRecord
from ..judging.summary import InputAccuracy, JudgeSummary, learning_command
from ..operations import Generated
from ..reporting.phrases import (
    accuracy_phrase,
    blind_phrases,
    counted,
    judge_phrase,
    rate_phrase,
    solid_phrases,
)
from ..reporting.status import JobResult, JobStatus, Status
from ..reporting.taste_phrases import measure_phrases, weight_phrases
from ..store.explanations import Explanation
from ..store.forms import Origin
from ..store.imports import ImportRecord, Reverted

if TYPE_CHECKING:
    from ..explain.heatmap import ExplainedForm
    from ..exports.exporting import Exported
    from ..votes.importing import Imported

_SHOWN_WINNERS = 5
_SHOWN_VOTERS = 3
_AFTER_A_JOB = (
    "Next: `venustas serve STUDY`, to vote on the winners before another run, or to print one."
)


def lines(*parts: object) -> str:
    """Those of the parts that are not empty, None or False."""
    return "\n".join(str(part) for part in parts if part)


def created(preview: Path | None, forms: int) -> str:
    if preview is None:
        return f"Copied {forms:,} pictures. Next: `venustas serve STUDY`"
    return lines(
        f"Look at {preview}",
        "To change the ranges or the camera, use Settings in `venustas serve STUDY`,",
        "or edit study.toml and run `venustas preview STUDY`",
        "Next: `venustas run STUDY`",
    )


def generated(grown: Generated) -> str:
    return lines(
        f"The library has {counted(grown.forms, 'form')}, {grown.added:,} of them new.",
        "Next: vote with `venustas serve STUDY`",
    )


def _after_votes(origins: Container[Origin]) -> str:
    search = "" if "picture" in origins else ", or `venustas run STUDY` to search as well"
    return f"Next: `venustas train STUDY`{search}."


def imported(done: "Imported", origins: Container[Origin]) -> str:
    return lines(
        f"Imported {counted(done.imported, 'vote')}"
        + (f", and skipped {done.skipped:,} already here." if done.skipped else "."),
        done.unanswered and f"Left out {counted(done.unanswered, 'pair')} with no winner.",
        done.new_voters and f"New to this study: {_voters(done.new_voters)}.",
        done.number and f"`venustas votes revert STUDY {done.number}` takes this import back.",
        done.number and _after_votes(origins),
    )


def _voters(names: Sequence[str]) -> str:
    listed = ", ".join(name or "(unnamed)" for name in names)
    return listed if len(names) <= _SHOWN_VOTERS else counted(len(names), "voter")


def imports(records: Sequence[ImportRecord]) -> str:
    def row(one: ImportRecord) -> str:
        when = f"{datetime.fromisoformat(one.time).astimezone():%Y-%m-%d %H:%M}" if one.time else ""
        described = f"{one.file or 'a file'}: {counted(one.votes, 'vote')} by {_voters(one.voters)}"
        return f"{one.number:3}  {when:16}  {described}{', taken back' * one.reverted}"

    return lines(*map(row, records)) or "No file has been imported."


def reverted(record: Reverted, origins: Container[Origin]) -> str:
    return lines(
        f"Took back import {record.number}, and with it {counted(record.votes, 'vote')}.",
        record.kept and f"Kept {counted(record.kept, 'vote')} that a later import holds too.",
        "A judge that learnt from them keeps what it learnt.",
        _after_votes(origins),
    )


def forms(records: Sequence[FormRecord]) -> str:
    if not records:
        return "There are none yet."
    width = max(len(record.id) for record in records)
    rows = [f"{'id':{width}}          score  percentile"]
    for record in records:
        judged = " " * 25
        if record.score is not None:
            judged = f"{record.score:6.2f} ± {record.uncertainty:.2f}{record.percentile:12.1f}"
        remarks = [
            record.origin if record.origin in ("winner", "edited", "atlas") else "",
            "starred" * record.starred,
            "outside what the judge has seen" * bool(record.outside),
        ]
        rows.append(f"{record.id:{width}}  {judged}  {', '.join(filter(None, remarks))}".rstrip())
    return lines(*rows)


def judge(summary: JudgeSummary) -> str:
    agreement = summary.training.agreement
    return lines(
        judge_phrase(summary),
        accuracy_phrase(summary),
        agreement and "How often the others' votes predict each voter's:",
        *(f"  {row.voter or '(unnamed)'}: {rate_phrase(row.rate)}" for row in agreement),
        summary.note,
    )


def comparison(rows: Sequence[InputAccuracy]) -> str:
    kind = (
        "simulated votes of the starter taste, which was learnt from the detail"
        if rows[0].taste == "starter"
        else "votes"
    )
    table = [f"{row.input:8} {rate_phrase(row.accuracy)}" for row in rows]
    return lines(f"Held-out accuracy on the same {kind}:", *table)


def job(result: JobResult) -> str:
    record, winners = result.record, result.winners
    ending = "finished" if record.finished else "stopped (`venustas optimize STUDY` continues it)"
    return lines(
        f"Job {record.number} {ending}: {record.progress.evaluations:,} forms "
        f"in {record.progress.seconds:.0f} s, by judge {result.judge.number}. "
        f"It has {counted(len(winners), 'winner')}" + (", led by:" if winners else "."),
        winners and forms(winners[:_SHOWN_WINNERS]),
        result.judge.note or (winners and _AFTER_A_JOB),
        "The report:",
        result.report,
    )


def job_line(job: JobStatus) -> str:
    progress = job.record.progress
    return lines(
        f"Job {job.record.number} is {progress.phase if job.state == 'running' else job.state}: "
        f"{progress.done:.0%} done, {progress.evaluations:,} forms in {progress.seconds:.0f} s.",
        progress.error and f"It failed: {progress.error}",
    )


def started(job: JobStatus) -> str:
    hint = "`venustas watch STUDY` follows it, and `venustas stop STUDY` stops it."
    return lines(job_line(job), job.state == "running" and hint)


def status(found: Status) -> str:
    origins = ", ".join(f"{count:,} {origin}" for origin, count in found.origins.items())
    votes = sum(found.voters.values())
    remedy = "`venustas list STUDY` draws them again"
    if "picture" in found.origins:
        remedy = "copy them back into pictures/ from a backup"
    return lines(
        found.study,
        f"Forms: {origins or 'none'}",
        found.lost_pictures and f"Lost pictures: {found.lost_pictures:,}; {remedy}.",
        f"Votes: {votes:,}" + (f" by {counted(len(found.voters), 'voter')}" if votes else ""),
        judge(found.judge)
        if found.judge
        else f"No judge yet. Next: {learning_command(found.origins)}",
        found.new_votes and "The votes have changed since this judge was trained.",
        found.job and job_line(found.job),
        *blind_phrases(found.blind_tests, found.testable_job),
    )


def exported(written: Sequence["Exported"]) -> str:
    from ..exports.phrases import workshop_phrases

    solids = [
        lines(*solid_phrases(one.solid), *workshop_phrases(one.solid), *one.files)
        for one in written
        if one.solid
    ]
    return "\n\n".join(solids) or lines(
        *dict.fromkeys(path for one in written for path in one.files)
    )


def explanation(found: Explanation, *, is_accepted: bool) -> str:
    ending = "`venustas explain STUDY --accept` writes these ranges into study.toml."
    if is_accepted:
        ending = "study.toml now has these ranges. Stored forms keep their own weights."
    return lines(
        *measure_phrases(found.measures, with_names=True),
        *weight_phrases(found),
        found.ranges and ending,
    )


def form_explanation(found: "ExplainedForm") -> str:
    return lines(
        forms([found]),
        *(f"  {name:22} {value:7.3f}" for name, value in found.measures.items()),
        f"Gold detail raises the score and blue lowers it, by up to {found.fullest:.2f} a spot:",
        found.heat_map,
    )
