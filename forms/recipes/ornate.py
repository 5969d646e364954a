"""The ranges of a new study with ornament, tuned by looking at contact sheets.

Relief reads as carving only on a surface that is smooth at its own scale. So the first levels make
a few deep, clear lobes, the next one folds them, and the later ones only keep the folds crisp.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.cage import Cage
from .dials import Dials
from .weights import NAMES

# What a level does: the low end of each weight in the order of NAMES, and then the high end.
_MASSING = np.array([(-0.5, -0.8, -0.5, -2.3, -4.0, 0, 0), (1.6, 0.8, 1.9, 1.3, 2.6, 0, 0)])
_LOBES = np.array([(-1.2, -0.9, -1.8, -2.8, -5.0, -1.4, -0.6), (1.7, 0.8, 1.5, 0.1, 0.6, 1.4, 0.7)])
_FOLDS = np.array([(-0.6, -0.22, -0.5, -2.6, -4.4, -0.6, -0.3), (0.3, 0.27, 0.5, -0.7, -1, 1, 0.5)])
_FINISH = np.array(
    [(-0.15, -0.12, -0.15, -1.2, -2.2, -0.3, -0.25), (0.15, 0.12, 0.15, -0.2, -0.4, 0.3, 0.25)]
)
_CRISP = np.array([(0, 0, 0, -1.0, -1.8, 0, 0), (0, 0, 0, 0, 0, 0, 0)])
# The cube takes wider lobes and sharper folds than the other balls.
_CUBE = np.array(
    [
        [(-0.9, -0.6, -0.3, -3.0, -5.2, 0, 0), (1.7, 1.15, 2.4, 2.0, 3.8, 0, 0)],
        [(-2.6, -1.5, -3.0, -3.6, -7.0, -2.2, -0.5), (2.8, 1.4, 2.6, 0.9, 2.2, 2.2, 1.1)],
        [(-0.8, -0.22, -0.7, -3.0, -4.8, -0.6, -0.1), (0.3, 0.3, 0.7, -1.6, -1, 1, 0.7)],
        [(-0.15, -0.12, -0.15, -1.4, -2.2, -0.3, -0.25), (0.15, 0.12, 0.15, -0.6, -0.4, 0.3, 0.25)],
    ]
)
# For a cage whose own outline should last, these take the place of the first three.
_OUTLINE = np.array([(-0.25, -0.08, -0.15, -0.9, -1.6, 0, 0), (0.15, 0.08, 0.25, 0.1, 0.2, 0, 0)])
_DRAPERY = np.array(
    [(-0.6, -0.16, -0.25, -2.9, -4.8, -1.2, -0.3), (0.65, 0.15, 0.7, -0.6, -1.2, 1.2, 0.5)]
)
_CUSPS = np.array(
    [(-0.8, -0.25, -0.2, -2.4, -4.2, -0.3, -0.15), (0.6, 0.3, 0.5, -0.9, -1.6, 0.5, 0.2)]
)

# The share of random forms, or of a column's sets, that lack each ornament.
_ABSENT = {
    "bold_depth": 0.5,
    "fine_depth": 0.22,
    "echo": 0.94,
    "crease": 0.84,
    "lock": 0.84,
    "openwork": 0.93,
    "twist": 0.97,
}
# Drapery is a strong level to echo, and sharpness before it would break the outline.
_DRAPED = {"echo": (0, 0.9), "crease_level": (2, 3), "lock_level": (2, 3)}


@dataclass(frozen=True)
class _Plan:
    """How a cage is shaped and ornamented."""

    stages: tuple[NDArray[np.float64], ...]  # for its first levels; the rest have no weights
    bold_level: int  # the finest level whose quads can hold a rosette
    ranges: dict[str, Any] = field(default_factory=dict)  # where they depart from the usual
    absent: dict[str, float] = field(default_factory=dict)


_BALL = _Plan((_MASSING, _LOBES, _FOLDS, _FINISH, _CRISP), 2)
_MANY_SIDED = _Plan((0.9 * _LOBES, 1.3 * _FOLDS, _FINISH, _CRISP), 1)
_PLANS = {
    "cube": _Plan(
        (*_CUBE, _CRISP),
        2,
        {"bold_depth": (-1.4, 1.8), "fine_depth": (0, 2.0), "fine_calm": (-0.25, 0.3)},
        {"bold_depth": 0.55, "fine_depth": 0.2, "openwork": 0.88},
    ),
    "octahedron": _BALL,
    "tetrahedron": _Plan((0.6 * _MASSING, 0.8 * _LOBES, 1.4 * _FOLDS, _FINISH, _CRISP), 3),
    "dodecahedron": _MANY_SIDED,
    "icosahedron": _MANY_SIDED,
    "column": _Plan(
        (_OUTLINE, _DRAPERY, _CUSPS, _CRISP),
        1,
        _DRAPED | {"openwork": 0, "twist": (0, 1.4), "lock_level": 2},  # it has a load to bear
        {"bold_depth": 0.75, "fine_depth": 0.27, "echo": 0.97},
    ),
    "torus": _Plan((2.5 * _OUTLINE, 1.1 * _DRAPERY, 0.8 * _CUSPS, _CRISP), 1, _DRAPED),
    "panel": _Plan(
        (0.55 * _MASSING, 0.8 * _LOBES, 0.65 * _FOLDS, _CRISP),
        2,
        {"fine_level": (2, 3), "openwork_level": (2, 3)},
        {"bold_depth": 0.4},
    ),
}
_OWN_COARSE = _Plan((0.3 * _MASSING, 0.6 * _LOBES, 0.9 * _FOLDS, _FINISH, _CRISP), 2)
_OWN = _Plan((1.6 * _OUTLINE, 0.9 * _DRAPERY, 0.5 * _CUSPS, _CRISP), 1, _DRAPED)


def ornate_ranges(cage: Cage, levels: int, usual_levels: int) -> NDArray[np.float64]:
    """The (2, levels, 7) low and high ends of the weights."""
    bounds = np.zeros((2, levels, len(NAMES)))
    for level, stage in enumerate(_plan_of(cage, usual_levels).stages[:levels]):
        bounds[:, level] = stage.round(3)
    bounds[:, 0, 5:] = 0  # the first level has no face_slide or face_blend
    return bounds


def ornate_dials(cage: Cage, levels: int, usual_levels: int, sets: int) -> Dials:
    """The ranges of the controls. With few levels, motifs are larger and simpler, or left out."""
    plan = _plan_of(cage, usual_levels)
    bold = max(min(plan.bold_level, levels - 6), 1)
    fine = max(min(plan.bold_level + 1, levels - 5), 1)
    ranges: dict[str, Any] = {
        "bold_depth": (-1.1, 1.3),
        "bold_motif": ("flutes", "blossoms"),
        "bold_level": (max(bold - 1, 1), bold),
        "bold_count": (2, 4),
        "bold_width": (0, 1),
        "bold_gate": ("bend", "stretch"),
        "bold_calm": (-0.25, 0.35),
        "fine_depth": (0, 1.5),
        "fine_motif": ("beads", "flutes"),
        "fine_level": fine,
        "fine_count": (3, 4),
        "fine_width": (0, 1),
        "fine_gate": ("bend", "stretch"),
        "fine_calm": (-0.25, 0.45),
        "echo": (0, 2.2),
        "echo_level": plan.bold_level + 3,
        "echo_gate": "reach",
        "echo_calm": 0.6,
        "crease": (0, 4),
        "crease_level": (1, 2),
        "lock": (0, 4),
        "lock_level": (1, 2),
        "openwork": (0, 0.8),
        "openwork_level": (fine, fine + 1),
    } | plan.ranges
    return Dials.named(sets, ranges | _coarsened(ranges, levels), _ABSENT | plan.absent)


def _coarsened(ranges: dict[str, Any], levels: int) -> dict[str, Any]:
    """What changes where a patch has too few quads for the usual: no byte should do nothing."""
    changes: dict[str, Any] = {}
    if levels <= 5:  # 16 quads along a patch
        changes |= {
            "bold_count": (1, 2),
            "fine_count": (1, 2),
            "fine_level": 1,
            "openwork_level": 1,
        }
    if levels <= 4:
        changes |= {"bold_motif": ("flutes", "coffers"), "fine_motif": ("reeds", "flutes")}
    if levels <= 3:
        changes |= {"bold_depth": 0, "openwork": 0, "fine_count": 1}
        changes |= dict.fromkeys(("crease_level", "lock_level"), (0, levels - 1))
    if levels <= 2:
        changes |= {"fine_depth": 0}
    if levels < ranges["echo_level"]:
        changes |= {"echo": 0}
    return changes


def _plan_of(cage: Cage, usual_levels: int) -> _Plan:
    if cage.name is not None:
        return _PLANS[cage.name]
    return _OWN_COARSE if usual_levels >= 8 else _OWN
