"""Sentences that the command line, the report and the pages share."""

from .listing import Record


def naming(sentence: str, study: str) -> str:
    """With the study's own name in any command."""
    return sentence.replace("STUDY", f'"{study}"' if " " in study else study)


def duration_phrase(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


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
        return "No blind test of the winners was taken; `venustas serve STUDY` offers one."
    return (
        f"In the blind test, winners beat library favourites in {share_phrase(result, 'win_rate')}."
    )


def solid_phrases(report: Record) -> list[str]:
    size = " × ".join(f"{side:.1f}" for side in report["size_mm"])
    cm3 = report["volume_mm3"] / 1e3
    volume = f"{cm3:.3g} cm³" if cm3 < 999 else f"{cm3 / 1e3:,.2f} litres"
    summary = (
        f"{size} mm, {volume}, {report['triangles']:,} triangles; "
        f"the thinnest neck is {report['thinnest_neck_mm']:.1f} mm."
    )
    return [summary, *report["warnings"]]


# What less and more of each measure look like.
_MEANINGS = {
    "white_space": ("forms that fill the frame", "slender forms with space around them"),
    "centre_offset": ("centred, balanced forms", "off-centre or top-heavy forms"),
    "global_symmetry": ("asymmetric outlines", "mirror-symmetric outlines"),
    "local_symmetry": ("irregular detail", "orderly, locally symmetric detail"),
    "gradient_symmetry": ("irregular edges", "orderly, locally symmetric edges"),
    "edge_density": ("calm surfaces", "surfaces dense with edges"),
    "segments": ("a few large parts", "many distinct parts"),
    "largest_segment": ("broken-up surfaces", "one large plain surface"),
    "tonal_complexity": ("even tones", "a wide range of light and shade"),
    "sharpness": ("soft relief", "crisp, fine relief"),
    "fractal_dimension": ("sparse lines", "lines that fill the surface"),
    "convexity": ("deeply carved outlines", "compact, convex outlines"),
    "order_over_complexity": ("complexity over order", "order over complexity"),
}


def measure_phrases(found: Record) -> list[str]:
    if not found["votes"]:
        return ["There are too few votes here to say which measures predict them."]
    votes = f"{found['votes']:,} " + (
        "simulated votes of the starter taste" if found["simulated"] else "votes"
    )
    sentences = (
        [] if found["named"] else [f"No measure predicts the {votes} better than chance would."]
    )
    for row in found["named"]:
        name, (less, more) = row["measure"].replace("_", " "), _MEANINGS[row["measure"]]
        if row["curved"]:
            liked = f"{'extremes' if row['effect'] > 0 else 'a middle amount'} of {name}"
        else:
            liked = f"{more} (more {name})" if row["effect"] > 0 else f"{less} (less {name})"
        low, high = row["interval"]
        opening = "They also" if sentences else f"The {votes}"
        sentences.append(
            f"{opening} favour {liked}: {row['effect']:+.2f}, from {low:+.2f} to {high:+.2f}."
        )
    sentences.append(
        f"Together the measures explain the forms' ranking by votes with an R² of "
        f"{found['r2']:.2f}, and {found['held_out_r2']:.2f} on held-out forms. "
        "With few votes on each form, noise keeps this low."
    )
    if found["constant"]:
        sentences.append(
            f"Left out, as constant in this view: {', '.join(found['constant']).replace('_', ' ')}."
        )
    return sentences


def weight_phrases(found: Record) -> list[str]:
    if not found["levels"]:
        return []
    levels = sorted(found["levels"], key=lambda row: -row["effect"])[:3]
    sentences = [
        f"Drawing a level anew moves judge {found['judge']}'s score most for "
        + ", ".join(f"level {row['level']} (by {row['effect']:.2f})" for row in levels)
        + ".",
        "The weights that matter most are "
        + ", ".join(
            f"{row['level']}.{row['weight']} ({row['effect']:.2f})" for row in found["weights"][:5]
        )
        + ".",
    ]
    for row in found["ranges"]:
        (low, high), (new_low, new_high) = row["range"], row["narrower"]
        sentences.append(
            f"Forms keep losing at the edge of {row['level']}.{row['weight']}: "
            f"[{low:g}, {high:g}] could become [{new_low:g}, {new_high:g}]."
        )
    if not found["ranges"]:
        return [*sentences, "No end of a range keeps losing."]
    return [*sentences, "`venustas explain STUDY --accept` writes these ranges into study.toml."]
