"""Sentences that the command line, the report and the pages share."""

from .listing import Record


def share_phrase(record: Record, key: str = "accuracy", things: str = "votes") -> str:
    if not record["count"]:
        return "not measured"
    low, high = record["interval"]
    return (
        f"{record[key]:.1%} of {record['count']:,} {things} (95% interval {low:.0%} to {high:.0%})"
    )


def judge_phrase(summary: Record) -> str:
    taught = {
        "starter": f"{summary['simulated_votes']:,} simulated votes of the starter taste",
        "carried": "another study's votes",
        "votes": f"{summary['votes']:,} votes"
        + (f" by {summary['voter']}, on top of any others'" if summary["voter"] else ""),
    }[summary["taste"]]
    return f"Judge {summary['judge']} sees the {summary['input']}, and learnt from {taught}."


def accuracy_phrase(summary: Record) -> str:
    things = "simulated votes" if summary["taste"] == "starter" else "votes"
    return f"Held-out accuracy: {share_phrase(summary, things=things)}."


def blind_phrase(result: Record | None) -> str:
    if result is None:
        return "No blind test of the winners was taken; `venustas serve` offers one."
    return (
        f"In the blind test, winners beat library favourites in {share_phrase(result, 'win_rate')}."
    )


def solid_phrases(report: Record) -> list[str]:
    size = " × ".join(f"{side:.1f}" for side in report["size_mm"])
    summary = (
        f"{size} mm, {report['volume_mm3'] / 1e6:.3g} litres, {report['triangles']:,} triangles; "
        f"the thinnest neck is {report['thinnest_neck_mm']:.1f} mm."
    )
    return [summary, *report["warnings"]]
