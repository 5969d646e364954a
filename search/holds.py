"""Which weights and controls of ornament `--hold` keeps as each climb's start has them."""

import re

import numpy as np
from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..forms.recipes.controls import CONTROL_NAMES, ORNAMENTS, ornament_of
from ..forms.recipes.space import Slot, Space
from ..forms.recipes.weights import NAMES


def held_values(space: Space, hold: tuple[str, ...]) -> NDArray[np.bool_]:
    """Which of a recipe's values the words name. Commas separate several.

    A zone's name holds all of it or, in front of a dot, limits what follows to that zone.
    """
    held = np.zeros(len(space.slots), np.bool_)
    for text in (part.strip().lower() for given in hold for part in given.split(",")):
        zone, _, rest = text.partition(".")
        if zone in space.zone_names:
            named = _slots_named(rest, space) if rest else None
            held |= [
                slot.zone == zone and (named is None or Slot(slot.level, slot.name) in named)
                for slot in space.slots
            ]
        else:
            named = _slots_named(text, space)
            held |= [Slot(slot.level, slot.name) in named for slot in space.slots]
    if held[space.free].all():
        raise VenustasError("every weight is held, which leaves nothing to search")
    return held


def _slots_named(text: str, space: Space) -> set[Slot]:
    """As in "2", "1-3", "edge_blend", "2.edge_blend", "shape", "ornament", "fine", "fine_motif"."""
    levels, zones = space.low.shape[1], space.zone_names
    controls = {name for name in CONTROL_NAMES if text in (name, ornament_of(name), "ornament")}
    if controls:
        return {Slot(None, name) for name in controls}
    match = re.fullmatch(r"(?:(\d{1,2})(?:-(\d{1,2}))?)?[.:]?([a-z_]+)?", text)
    first, last = (int(match[1] or 1), int(match[2] or match[1] or levels)) if match else (0, 0)
    if not (
        text and match and 1 <= first <= last <= levels and match[3] in (None, "shape", *NAMES)
    ):
        raise VenustasError(
            f"cannot hold {text!r}; name levels from 1 to {levels} (2, or 1-3), a weight "
            f"({', '.join(NAMES)}), both (2.edge_blend), shape, ornament, one ornament "
            f"({', '.join(ORNAMENTS)}) or one of its controls (fine_motif)"
            + (
                f"; or a zone ({', '.join(zones)}), alone or in front ({zones[0]}.shape)"
                if zones
                else ""
            )
        )
    names = [match[3]] if match[3] in NAMES else NAMES
    return {Slot(level, name) for level in range(first, last + 1) for name in names}
