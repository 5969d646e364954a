"""The ranges of a new study of columns, tiles or vessels, tuned by looking at contact sheets.

Each zone is scaled to its room, so these set only its character. A capital gets deep cusps and
foliage, and a shaft or a vase's body a calm surface that can carry flutes or rosettes.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.cage import Cage
from .dials import Dials
from .weights import NAMES

# What a level does: the low end of each weight in the order of NAMES, and then the high end.
_BOSSES = np.array([(-0.5, -0.25, -0.3, -2.0, -3.0, 0, 0), (0.6, 0.25, 0.6, -0.4, -0.5, 0, 0)])
_LEAVES = np.array(
    [(-1.1, -0.3, -0.5, -2.9, -4.8, -1.2, -0.3), (1.2, 0.3, 1.2, -1.1, -2.0, 1.2, 0.5)]
)
_CUSPS = np.array(
    [(-1.1, -0.15, 0.0, -2.5, -4.3, -0.3, -0.15), (0.1, 0.3, 0.8, -1.3, -2.3, 0.5, 0.2)]
)
_MASSES = np.array([(-0.7, -0.5, -0.6, -2.4, -4.0, 0, 0), (0.7, 0.5, 0.6, 0.0, 0.2, 0, 0)])
_DRUMS = np.array([(-0.25, -0.15, -0.2, -2.0, -3.0, 0, 0), (0.3, 0.15, 0.35, -0.4, -0.5, 0, 0)])
_TIPS = np.array([(-0.3, -0.1, -0.1, -1.7, -2.8, 0, 0), (0.2, 0.1, 0.35, -0.7, -1.2, 0, 0)])
_FACETS = np.array([(-0.3, -0.12, -0.2, -1.9, -3.4, -0.3, 0), (0.3, 0.12, 0.3, -1.0, -1.8, 0.3, 0)])
_CRISP = np.array([(0, 0, 0, -1.4, -2.4, 0, 0), (0, 0, 0, -0.8, -1.3, 0, 0)])

_USUAL: dict[str, Any] = {
    "bold_depth": (0, 1.5),
    "bold_motif": ("ribs", "blossoms"),
    "bold_level": 1,
    "bold_count": (2, 4),
    "bold_width": (0, 1),
    "fine_depth": (0, 1.6),
    "fine_motif": ("beads", "flutes"),
    "fine_level": 1,
    "fine_count": (2, 4),
    "fine_width": (0, 1),
}


@dataclass(frozen=True)
class _Plan:
    """How a zone is shaped and ornamented."""

    stages: tuple[NDArray[np.float64], ...]  # for its first levels; the rest have no weights
    absent: dict[str, float]  # the share of forms that lack each ornament
    ranges: dict[str, Any] = field(default_factory=dict)  # where they depart from the usual


def _shallower(stage: NDArray[np.float64], share: float) -> NDArray[np.float64]:
    """With less extrusion. The blends stay, since weaker ones would look melted."""
    return np.asarray(stage * [share if name.endswith("extrude") else 1 for name in NAMES])


_BASE = _Plan(
    (_BOSSES, _LEAVES, _CUSPS, _CRISP),
    {"bold_depth": 0.83, "fine_depth": 0.82},
    {"fine_depth": (0, 2)},
)
_SHAFT = _Plan(
    (_DRUMS, _LEAVES, _shallower(_CUSPS, 0.8), _CRISP),
    {"bold_depth": 0.63, "fine_depth": 0.5, "twist": 0.9},
    {"twist": (0, 0.9), "bold_depth": (0, 2.0), "bold_count": (1, 2)}
    | {"fine_depth": (0, 2.2), "fine_count": (1, 3)},
)
_CAPITAL = _Plan(
    (_shallower(_BOSSES, 0.8), _LEAVES, 1.1 * _CUSPS, _TIPS),
    {"bold_depth": 0.88, "fine_depth": 0.8, "echo": 0.8},
    {"echo": (0, 0.6), "echo_level": 4, "echo_calm": 0}
    | {"fine_depth": (0, 2), "fine_level": (1, 2), "fine_count": (2, 3)},
)
_BODY = _Plan(
    (_BOSSES, _LEAVES, _shallower(_CUSPS, 0.6), _CRISP),
    {"bold_depth": 0.5, "fine_depth": 0.6, "twist": 0.85},
    {"twist": (0, 0.35), "fine_depth": (0, 2.2)},
)
_PIERCED = _Plan(
    (_MASSES, _shallower(_LEAVES, 0.4), _FACETS),
    {"bold_depth": 0.75, "fine_depth": 0.75, "twist": 0.75},
    {"openwork": (0.55, 0.85), "openwork_level": (1, 2), "openwork_calm": 0, "twist": (0, 0.2)},
)
_TILE = _Plan(
    (_MASSES, _shallower(_LEAVES, 0.75), _shallower(_CUSPS, 0.2), _CRISP),
    {"bold_depth": 0.3, "fine_depth": 0.5},
    {"fine_depth": (0, 2), "fine_level": (1, 2), "fine_count": (3, 4)},
)
# For each kind of element: its zones' plans by name, and the plan for any other zone.
_PLANS: dict[str, tuple[dict[str, _Plan], _Plan]] = {
    "column": ({"base": _BASE, "capital": _CAPITAL}, _SHAFT),
    "turning": ({"foot": _BASE}, _BODY),
    "vase": ({"foot": _BASE, "neck": _BASE}, _BODY),
    "shade": ({"crown": _BASE}, _PIERCED),
    "tile": ({}, _TILE),
}
_LEAST_LEVELS = {"bold_depth": 4, "fine_depth": 3, "openwork": 5, "echo": 4}  # to show at all


def element_ranges(
    cage: Cage, levels: int, sets: int, by_zone: bool
) -> tuple[NDArray[np.float64], NDArray[np.float64], Dials]:
    """The (sets, levels, 7) low and high ends of the weights, and the dials."""
    assert cage.element is not None
    assert cage.zones is not None
    named, other = _PLANS[cage.element.kind]
    is_zoned = by_zone and sets == len(cage.zones.names)
    plans = [named.get(name, other) for name in cage.zones.names] if is_zoned else [other] * sets
    bounds = np.zeros((2, sets, levels, len(NAMES)))
    for number, plan in enumerate(plans):
        for level, stage in enumerate(plan.stages[:levels]):
            bounds[:, number, level] = stage.round(3)
    bounds[:, :, 0, 5:] = 0  # the first level has no face_slide or face_blend
    unseen = {name: 0 for name, least in _LEAST_LEVELS.items() if levels < least}
    if levels < 6:  # too few quads along a patch for the usual counts
        unseen |= {"bold_count": 1, "fine_count": 1}
    dials = [Dials.named(1, _USUAL | plan.ranges | unseen, plan.absent) for plan in plans]
    return bounds[0], bounds[1], Dials.stacked(dials)
