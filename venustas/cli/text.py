"""What the commands print for people."""

from typing import Any

from ..listing import Record
from ..phrases import (
    accuracy_phrase,
    blind_phrase,
    judge_phrase,
    measure_phrases,
    naming,
    share_phrase,
    solid_phrases,
    weight_phrases,
)

_SHOWN_WINNERS = 5
_AFTER_VOTES = "Next: `venustas train STUDY`, or `venustas run STUDY` to search as well."
_AFTER_A_JOB = (
    "Next: `venustas serve STUDY`, to vote on the winners before another run, or to print one."
)


def lines(*parts: Any) -> str:
    return "\n".join(filter(None, parts))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def note(record: Record, study: str) -> str | None:
    return naming(record["note"], study) if record["note"] else None


def created(value: Record, study: str) -> str:
    name = naming("STUDY", study)
    if value["preview"] is None:
        return f"Copied {value['forms']:,} pictures. Next: venustas serve {name}"
    return lines(
        f"Look at {value['preview']}",
        f"To change the ranges or the camera, edit study.toml and run: venustas preview {name}",
        f"Next: venustas run {name}",
    )


def generated(grown: Record, study: str) -> str:
    return lines(
        f"The library has {counted(grown['forms'], 'form')}, {grown['added']:,} of them new.",
        naming("Next: vote with `venustas serve STUDY`", study),
    )


def imported(done: Record, study: str) -> str:
    return lines(
        f"Imported {counted(done['imported'], 'vote')}"
        + (f", and skipped {done['skipped']:,} already here." if done["skipped"] else "."),
        done["unanswered"] and f"Left out {counted(done['unanswered'], 'pair')} with no winner.",
        done["imported"] and naming(_AFTER_VOTES, study),
    )


def forms(records: list[Record]) -> str:
    if not records:
        return "There are none yet."
    width = max(len(record["id"]) for record in records)
    rows = [f"{'id':{width}}          score  percentile"]
    for record in records:
        judged = " " * 25
        if record["score"] is not None:
            judged = f"{record['score']:6.2f} ± {record['uncertainty']:.2f}"
            judged += f"{record['percentile']:12.1f}"
        remarks = [
            record["origin"] if record["origin"] in ("winner", "edited") else "",
            "starred" * record["starred"],
            "outside what the judge has seen" * bool(record["outside"]),
        ]
        rows.append(
            f"{record['id']:{width}}  {judged}  {', '.join(filter(None, remarks))}".rstrip()
        )
    return lines(*rows)


def judge(summary: Record, study: str) -> str:
    agreement = [
        f"  {row['voter'] or '(unnamed)'}: {share_phrase(row)}" for row in summary["agreement"]
    ]
    return lines(
        judge_phrase(summary),
        accuracy_phrase(summary),
        agreement and "How often the others' votes predict each voter's:",
        *agreement,
        note(summary, study),
    )


def comparison(rows: list[Record]) -> str:
    kind = "simulated votes of the starter taste" if rows[0]["taste"] == "starter" else "votes"
    table = [f"{row['input']:8} {share_phrase(row)}" for row in rows]
    return lines(f"Held-out accuracy on the same {kind}:", *table)


def job(result: Record, study: str) -> str:
    ending = "finished" if result["finished"] else "stopped (the same command continues it)"
    winners = result["winners"]
    return lines(
        f"Job {result['job']} {ending}: {result['evaluations']:,} forms "
        f"in {result['seconds']:.0f} s, by judge {result['judge']}. "
        f"It has {counted(len(winners), 'winner')}" + (", led by:" if winners else "."),
        winners and forms(winners[:_SHOWN_WINNERS]),
        note(result, study) or (winners and naming(_AFTER_A_JOB, study)),
        "The report:",
        result["report"],
    )


def status(value: Record, study: str) -> str:
    origins = ", ".join(f"{count:,} {origin}" for origin, count in value["origins"].items())
    last, summary = value["job"], value["judge"]
    state = last and (
        "finished" if last["finished"] else "running" if value["running"] else "unfinished"
    )
    return lines(
        value["study"],
        f"Forms: {origins or 'none'}",
        f"Votes: {value['votes']:,}"
        + (f" by {counted(len(value['voters']), 'voter')}" if value["votes"] else ""),
        judge(summary, study)
        if summary
        else naming("No judge yet. Next: venustas run STUDY", study),
        value["new_votes"] and "There are new votes since this judge was trained.",
        last
        and f"Job {last['job']} is {state}: {last['done']:.0%} done, "
        f"{last['evaluations']:,} forms in {last['seconds']:.0f} s.",
        last and naming(blind_phrase(value["blind_test"]), study),
    )


def exported(records: list[Record]) -> str:
    if "size_mm" in records[0]:
        return "\n\n".join(lines(*solid_phrases(one), *one["files"]) for one in records)
    return lines(*dict.fromkeys(path for record in records for path in record["files"]))


def explanation(found: Record, study: str) -> str:
    sentences = [*measure_phrases(found), *weight_phrases(found)]
    if found["accepted"] and found["ranges"]:
        sentences[-1] = "study.toml now has these ranges. Stored forms keep their own weights."
    return naming(lines(*sentences), study)


def form_explanation(found: Record) -> str:
    return lines(
        forms([found]),
        *(f"  {name:22} {value:7.3f}" for name, value in found["measures"].items()),
        f"Gold detail raises the score and blue lowers it, by up to {found['fullest']:.2f} a spot:",
        found["heat_map"],
    )
