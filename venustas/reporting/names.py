"""What designers call the parts of a recipe: its zones, weights and controls of ornament."""

from typing import TYPE_CHECKING

import numpy as np

from ..forms.recipes.controls import CONTROLS, ORNAMENTS, ornament_of

if TYPE_CHECKING:
    from ..forms.recipes.space import Space

# A weight's label, and what less and more of it look like.
WEIGHTS = {
    "face_extrude": ("faces", "further in", "further out"),
    "edge_extrude": ("edges", "further in", "further out"),
    "vertex_extrude": ("corners", "further in", "further out"),
    "edge_blend": ("edge softness", "crisper", "softer"),
    "vertex_blend": ("corner softness", "more pointed", "rounder"),
    "face_slide": ("face slide", "toward the middle", "toward the corner"),
    "face_blend": ("face spread", "toward the edges", "along the diagonal"),
}
_CONTROLS = {
    "echo": "strength",
    "crease": "sharpness",
    "lock": "sharpness",
    "openwork": "size",
    "twist": "turns",
}
_PARTS = {"level": "scale", "gate": "placed by", "calm": "left calm"}
_ENDS = {"x": ("Left", "Right"), "y": ("Front", "Back"), "z": ("Back", "Front")}


def control_label(name: str) -> str:
    """Within its ornament."""
    part = name.partition("_")[2]
    return _CONTROLS.get(name, _PARTS.get(part, part))


def set_titles(space: "Space") -> dict[int, str]:
    """Each set of weights by its number, from the top of the form down. One alone has no title."""
    cage, count = space.cage, len(space.stops)
    if space.zone_names and cage.zones is not None:
        heights = cage.vertices[:, "xyz".index(cage.up)]
        middles = np.array([heights[list(face)].mean() for face in cage.faces])
        zones = np.array(cage.zones.faces)
        order = sorted(range(count), key=lambda zone: -middles[zones == zone].mean().round(6))
        return {zone: zone_title(space.zone_names[zone]) for zone in order}
    if space.axis is None:
        return {0: ""}
    first, last = ("Bottom", "Top") if space.axis == cage.up else _ENDS[space.axis]
    between = [f"{stop:.0%} of the way to the {last.lower()}" for stop in space.stops[1:-1]]
    titles = [first, *(["Middle"] if count == 3 else between), last]
    return dict(reversed(list(enumerate(titles))))


def zone_title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def slot_phrase(level: int | None, name: str, zone: str | None) -> str:
    """As in "the capital's edge softness on level 2" or "the depth of the fine relief"."""
    owner = f"the {zone_title(zone).lower()}'s" if zone else "the"
    if level is None:
        label = {"placed by": "placing", "left calm": "calm share"}.get(n := control_label(name), n)
        return f"the {label} of {owner} {ORNAMENTS[ornament_of(name)].lower()}"
    label = WEIGHTS[name][0]
    if name.endswith("extrude"):
        return f"how far {owner} {label} stand out on level {level}"
    return f"{owner} {label} on level {level}"


def end_labels(level: int | None, name: str, ends: tuple[float, float]) -> tuple[str, str]:
    """What a weight or a control gives at the two ends of its range."""
    if level is not None:
        return WEIGHTS[name][1:]
    control = next(one for one in CONTROLS if one.name == name)
    if control.choices:
        return control.choices[round(ends[0])], control.choices[round(ends[1])]
    if name.endswith("_level"):
        return "larger", "finer"
    return "none" if ends[0] == 0 else "fewer" if control.is_stepped else "less", "more"
