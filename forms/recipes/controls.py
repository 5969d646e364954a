"""The controls of ornament: their names, limits and meanings. docs/ornament.md shows each one.

Every control is a number, so that a byte can set it and nearby bytes give nearby forms. Where the
whole numbers are choices (a motif, a gate, a level or a count), a fraction blends two neighbours.
"""

from collections.abc import Mapping
from math import floor
from typing import NamedTuple

# Recipes and studies rest on these orders, so a new name can only be added at the end.
MOTIFS = ("beads", "reeds", "flutes", "ribs", "coffers", "ripples", "fans", "rosettes", "blossoms")
GATES = ("bend", "size", "reach", "facing", "stretch")
LAYERS = ("bold", "fine")  # the two scales of relief

MAX_SHARP_LEVEL = 4

Ornament = Mapping[str, float]  # one set's value of every control


class Control(NamedTuple):
    name: str
    switch: str  # the control that turns this one's ornament on by not being 0; maybe itself
    default: float
    least: float
    most: float
    meaning: str
    is_stepped: bool = False  # its whole numbers are the choices
    choices: tuple[str, ...] = ()  # their names, if they have any


def _gate(prefix: str, switch: str, gate: str, calm: float) -> list[Control]:
    return [
        Control(f"{prefix}_gate", switch, GATES.index(gate), 0, len(GATES) - 1,
                "what tells the rich parts from the calm ones", True, GATES),
        Control(f"{prefix}_calm", switch, calm, -1, 1,
                "the share of the surface left calm: where the gate is low, or if negative, high"),
    ]  # fmt: skip


def _relief(layer: str, motif: str, level: int, count: int) -> list[Control]:
    depth = f"{layer}_depth"
    return [
        Control(depth, depth, 0, -4, 4, "how high the relief stands; if negative, it is sunk"),
        Control(f"{layer}_motif", depth, MOTIFS.index(motif), 0, len(MOTIFS) - 1,
                "the pattern that is carved", True, MOTIFS),
        Control(f"{layer}_level", depth, level, 1, 8,
                "the level whose quads the pattern follows; each level halves its size", True),
        Control(f"{layer}_count", depth, count, 1, 8,
                "how many flutes, beads, steps or petals each quad holds", True),
        Control(f"{layer}_width", depth, 0.5, 0, 1, "from slender and sharp to broad and full"),
        *_gate(layer, depth, "bend", 0),
    ]  # fmt: skip


CONTROLS = (
    *_relief("bold", "rosettes", 2, 3),
    *_relief("fine", "flutes", 3, 4),
    Control("echo", "echo", 0, 0, 4, "how strongly two late levels repeat two earlier ones"),
    Control("echo_level", "echo", 5, 3, 11, "the first of those two late levels", True),
    *_gate("echo", "echo", "bend", 0.4),
    Control("crease", "crease", 0, 0, 10, "for how many levels edges stay sharp"),
    Control("crease_level", "crease", 2, 0, MAX_SHARP_LEVEL,
            "the level whose edges are creased; 0 is the cage", True),
    Control("lock", "lock", 0, 0, 10, "for how many levels points stay in place, drawing out tips"),
    Control("lock_level", "lock", 2, 0, MAX_SHARP_LEVEL,
            "the level whose points are locked; 0 is the cage", True),
    Control("openwork", "openwork", 0, 0, 0.9, "the width of each opening, as a share of its quad"),
    Control("openwork_level", "openwork", 3, 1, 8, "the level whose quads are pierced", True),
    *_gate("openwork", "openwork", "size", 0.3),
    Control("twist", "twist", 0, -4, 4, "turns about the axis, over the cage's whole height"),
)  # fmt: skip
CONTROL_NAMES = tuple(control.name for control in CONTROLS)
SWITCHES = tuple(control.name for control in CONTROLS if control.switch == control.name)
CARVING = ("bold_depth", "fine_depth", "echo", "openwork")  # the switches that follow a guide
ORNAMENTS = {
    "bold": "Bold relief",
    "fine": "Fine relief",
    "echo": "Echo",
    "crease": "Creases",
    "lock": "Locked points",
    "openwork": "Openwork",
    "twist": "Twist",
}


def ornament_of(control: str) -> str:
    """Which of ORNAMENTS a control belongs to."""
    return control.partition("_")[0]


def shares_of(value: float) -> list[tuple[int, float]]:
    """The one or two whole numbers that a stepped control blends, and the share of each."""
    below = floor(value)
    if value == below:
        return [(below, 1.0)]
    return [(below, 1 - (value - below)), (below + 1, value - below)]
