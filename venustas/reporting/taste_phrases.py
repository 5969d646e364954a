"""What `explain` found, in sentences for the command line, the report and the pages alike."""

from ..forms.recipes.controls import CONTROLS, ORNAMENTS
from ..store.explanations import (
    Explanation,
    MeasureEffect,
    MeasureFindings,
    RangeChange,
    WeightEffect,
)
from .names import slot_phrase

# What less and more of each measure look like.
MEANINGS = {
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


def measure_phrases(found: MeasureFindings, *, with_names: bool = False) -> list[str]:
    """One sentence for each named measure, and then how much they all explain.

    `with_names` adds each measure's name, for those who would type it into a rule.
    """
    if not found.votes:
        return ["Too few forms have votes to say what they favour."]
    votes = (
        f"{found.votes:,} {'simulated votes of the starter taste' if found.simulated else 'votes'}"
    )
    # The effects are fitted together, so each later one holds with the earlier ones kept equal.
    sentences = [
        ("Among forms alike in that, they" if number else f"The {votes}")
        + f" favour {_liked(effect)}{f' ({_amount(effect)})' * with_names}."
        for number, effect in enumerate(found.named)
    ] or [f"No single quality predicts the {votes} better than chance would."]
    if found.named and found.held_out_r2 is not None:
        share = f"{found.held_out_r2:.0%}" if found.held_out_r2 >= 0.005 else "none"
        sentences.append(
            f"Tried on other forms, all the qualities that can be measured explain {share} of the "
            "differences in how the votes rank them."
        )
    if found.constant and with_names:
        names = ", ".join(found.constant).replace("_", " ")
        sentences.append(f"Left out, as constant in this view: {names}.")
    return sentences


def example_rows(effect: MeasureEffect) -> list[tuple[str, tuple[str, ...], bool]]:
    """What each amount of a measure looks like, forms that have it, and whether it is favoured."""
    (less, more), is_rising = MEANINGS[effect.measure], effect.effect > 0
    if not effect.examples:
        return []
    least, middle, most = effect.examples
    if not effect.curved:
        return [(less, least, not is_rising), (more, most, is_rising)]
    return [
        (less, least, is_rising),
        ("in between", middle, not is_rising),
        (more, most, is_rising),
    ]


def _liked(effect: MeasureEffect) -> str:
    less, more = MEANINGS[effect.measure]
    if not effect.curved:
        return more if effect.effect > 0 else less
    if effect.effect > 0:
        return f"either extreme: {less}, or {more}"
    return f"the middle way between {less} and {more}"


def _amount(effect: MeasureEffect) -> str:
    name = effect.measure.replace("_", " ")
    if effect.curved:
        return f"{'either extreme' if effect.effect > 0 else 'a middle amount'} of {name}"
    return f"{'more' if effect.effect > 0 else 'fewer' if name == 'segments' else 'less'} {name}"


def weight_phrases(found: Explanation) -> list[str]:
    """For the command line, so each weight also has the name that `--hold` takes."""
    if not found.weights:
        return []
    parts = sorted(part_effects(found).items(), key=lambda part: -part[1])[:3]
    kind = "a level or an ornament" if found.ornaments else "a level"
    sentences = [
        f"Drawing {kind} anew moves judge {found.judge}'s score most for "
        + ", ".join(f"{name} (by {effect:.2f})" for name, effect in parts)
        + ".",
        "The weights that move it most are:",
        *(f"  {row.effect:.2f}  {_phrase(row)} ({_typed(row)})" for row in found.weights[:5]),
    ]
    losing = [range_phrase(row, with_name=True) for row in found.ranges]
    return sentences + (losing or ["No end of a range keeps losing."])


def range_phrase(row: RangeChange, *, with_name: bool = False) -> str:
    return (
        f"{_phrase(row).capitalize()}{f' ({_typed(row)})' * with_name} runs from "
        f"{_range_text(row, row.range)}, and forms at one end keep losing. "
        f"It could be {_range_text(row, row.narrower)}."
    )


def part_effects(found: Explanation) -> dict[str, float]:
    """Each level's and each ornament's effect, by its name in prose."""
    levels = {f"level {row.level}": row.effect for row in found.levels}
    return levels | {ORNAMENTS[row.ornament].lower(): row.effect for row in found.ornaments}


def _phrase(row: WeightEffect | RangeChange) -> str:
    return slot_phrase(row.level, row.weight, row.zone)


def _typed(row: WeightEffect | RangeChange) -> str:
    return ".".join(str(part) for part in (row.zone, row.level, row.weight) if part)


def _range_text(row: RangeChange, ends: tuple[float, float]) -> str:
    choices = next((one.choices for one in CONTROLS if one.name == row.weight), ())
    return " to ".join(choices[round(end)] if choices else f"{end:g}" for end in sorted(set(ends)))
