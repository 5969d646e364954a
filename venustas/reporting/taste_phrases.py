"""What `explain` found, in sentences for the command line, the report and the pages alike."""

from ..forms.recipes.controls import CONTROLS, ORNAMENTS
from ..store.explanations import (
    Explanation,
    MeasureEffect,
    MeasureFindings,
    RangeChange,
    WeightEffect,
)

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
    if not found.weights:
        return []
    parts = sorted(part_effects(found).items(), key=lambda part: -part[1])[:3]
    kind = "a level or an ornament" if found.ornaments else "a level"
    sentences = [
        f"Drawing {kind} anew moves judge {found.judge}'s score most for "
        + ", ".join(f"{name} (by {effect:.2f})" for name, effect in parts)
        + ".",
        "The weights that matter most are "
        + ", ".join(f"{_range_name(row)} ({row.effect:.2f})" for row in found.weights[:5])
        + ".",
    ]
    sentences += [
        f"Forms keep losing at the edge of {_range_name(row)}: "
        f"{_range_text(row, row.range)} could become {_range_text(row, row.narrower)}."
        for row in found.ranges
    ]
    if not found.ranges:
        return [*sentences, "No end of a range keeps losing."]
    return [*sentences, "`venustas explain STUDY --accept` writes these ranges into study.toml."]


def part_effects(found: Explanation) -> dict[str, float]:
    """Each level's and each ornament's effect, by its name in prose."""
    levels = {f"level {row.level}": row.effect for row in found.levels}
    return levels | {ORNAMENTS[row.ornament].lower(): row.effect for row in found.ornaments}


def _range_name(row: WeightEffect | RangeChange) -> str:
    """As `--hold` takes it."""
    zone = row.zone if isinstance(row, RangeChange) else None
    return ".".join(str(part) for part in (zone, row.level, row.weight) if part)


def _range_text(row: RangeChange, ends: tuple[float, float]) -> str:
    choices = next((one.choices for one in CONTROLS if one.name == row.weight), ())
    return "[{}, {}]".format(*(choices[round(end)] if choices else f"{end:g}" for end in ends))
