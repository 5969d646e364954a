"""What `explain` found, in sentences for the command line, the report and the pages alike."""

from ..store.explanations import Explanation, MeasureEffect, MeasureFindings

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


def measure_phrases(found: MeasureFindings) -> list[str]:
    """One sentence for each named measure, and then how much they all explain."""
    if not found.votes:
        return ["Too few forms have votes to say which measures predict them."]
    votes = (
        f"{found.votes:,} {'simulated votes of the starter taste' if found.simulated else 'votes'}"
    )
    # The effects are fitted together, so each later one holds with the earlier ones kept equal.
    sentences = [
        f"Among forms alike in that, they favour {_liked(effect)}."
        if number
        else f"The {votes} favour {_liked(effect)}."
        for number, effect in enumerate(found.named)
    ] or [f"No measure predicts the {votes} better than chance would."]
    if found.named and found.held_out_r2 is not None:
        share = f"{found.held_out_r2:.0%}" if found.held_out_r2 >= 0.005 else "none"
        sentences.append(
            f"On forms held out of the fit, all measures together explain {share} of the "
            "differences in how the votes rank them."
        )
    if found.constant:
        names = ", ".join(found.constant).replace("_", " ")
        sentences.append(f"Left out, as constant in this view: {names}.")
    return sentences


def _liked(effect: MeasureEffect) -> str:
    name, (less, more) = effect.measure.replace("_", " "), _MEANINGS[effect.measure]
    if not effect.curved:
        return f"{more} (more {name})" if effect.effect > 0 else f"{less} (less {name})"
    if effect.effect > 0:
        return f"either extreme of {name}: {less}, or {more}"
    return f"a middle amount of {name}: between {less} and {more}"


def weight_phrases(found: Explanation) -> list[str]:
    if not found.levels:
        return []
    levels = sorted(found.levels, key=lambda row: -row.effect)[:3]
    sentences = [
        f"Drawing a level anew moves judge {found.judge}'s score most for "
        + ", ".join(f"level {row.level} (by {row.effect:.2f})" for row in levels)
        + ".",
        "The weights that matter most are "
        + ", ".join(f"{row.level}.{row.weight} ({row.effect:.2f})" for row in found.weights[:5])
        + ".",
    ]
    for row in found.ranges:
        (low, high), (new_low, new_high) = row.range, row.narrower
        sentences.append(
            f"Forms keep losing at the edge of {row.level}.{row.weight}: "
            f"[{low:g}, {high:g}] could become [{new_low:g}, {new_high:g}]."
        )
    if not found.ranges:
        return [*sentences, "No end of a range keeps losing."]
    return [*sentences, "`venustas explain STUDY --accept` writes these ranges into study.toml."]
