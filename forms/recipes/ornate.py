"""The ranges of a new study with ornament, tuned by looking at contact sheets.

Relief reads as carving only on a surface that is smooth at its own scale. So the early levels make
a few deep, clear lobes, the next one folds them, and the later ones only keep the folds crisp.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.cage import Cage
from .dials import Dials
from .weights import NAMES

# What a level does, as a range for each weight in the order of NAMES.
_MASSING = ((-0.5, 1.6), (-0.8, 0.8), (-0.5, 1.9), (-2.3, 1.3), (-4.0, 2.6), (-1.2, 1.2), (0, 0))
_LOBES = ((-1.2, 1.7), (-0.9, 0.8), (-1.8, 1.5), (-2.8, 0.1), (-5.0, 0.6), (-1.4, 1.4), (-0.6, 0.7))
_FOLDS = (
    (-0.6, 0.3),
    (-0.22, 0.27),
    (-0.5, 0.5),
    (-2.6, -0.7),
    (-4.4, -1.0),
    (-0.6, 1.0),
    (-0.3, 0.5),
)
_FINISH = (
    (-0.15, 0.15),
    (-0.1, 0.1),
    (-0.15, 0.15),
    (-1.2, -0.2),
    (-2.2, -0.4),
    (-0.3, 0.3),
    (-0.2, 0.2),
)
_CRISP = ((0, 0), (0, 0), (0, 0), (-1.0, 0.0), (-1.8, 0.0), (0, 0), (0, 0))
# For a cage whose own outline should last, these two take the place of the first two.
_OUTLINE = ((-0.4, 0.35), (-0.1, 0.22), (-0.25, 0.5), (-1.2, 0.2), (-2.2, 0.4), (0, 0), (0, 0))
_DRAPERY = (
    (-1.2, 1.0),
    (-0.25, 0.45),
    (-0.6, 1.1),
    (-3.0, 0.0),
    (-5.0, 0.0),
    (-1.9, 1.9),
    (-0.6, 0.8),
)

# The share of random forms, or of a column's sets, that lack each ornament.
_ABSENT = {
    "bold_depth": 0.45,
    "fine_depth": 0.2,
    "echo": 0.94,
    "crease": 0.82,
    "lock": 0.78,
    "openwork": 0.93,
    "twist": 0.9,
}


@dataclass(frozen=True)
class _Plan:
    stages: tuple[tuple[Any, float], ...]  # each early level's ranges, and a factor on them
    bold_level: int  # the level whose quads are the right size for a rosette
    controls: dict[str, Any] = field(default_factory=dict)  # where they depart from the usual


def _stages(*early: tuple[Any, float]) -> tuple[tuple[Any, float], ...]:
    return (*early, (_FINISH, 1.0), (_CRISP, 1.0))


# Its second level is a strong one to echo, and sharpness on its first would break the outline.
_DRAPED = {"echo": (0, 0.9), "crease_level": (2, 3), "lock_level": (2, 3)}
_BALL = _Plan(_stages((_MASSING, 1.0), (_LOBES, 1.0), (_FOLDS, 1.0)), 2)
_MANY_SIDED = _Plan(_stages((_LOBES, 0.9), (_FOLDS, 1.3)), 1)
_PLANS = {
    "cube": _BALL,
    "octahedron": _BALL,
    "tetrahedron": _Plan(
        _stages((_MASSING, 0.6), (_LOBES, 0.8), (_FOLDS, 1.5)),
        2,
        {"bold_level": (2, 3), "fine_level": 4},
    ),
    "dodecahedron": _MANY_SIDED,
    "icosahedron": _MANY_SIDED,
    "column": _Plan(
        ((_OUTLINE, 0.8), (_DRAPERY, 1.0), (_FOLDS, 0.8), (_CRISP, 1.0)),
        1,
        _DRAPED | {"fine_level": (1, 2), "openwork": 0, "twist": (-1.2, 1.2)},
    ),
    "torus": _Plan(((_OUTLINE, 1.8), (_DRAPERY, 1.0), (_FOLDS, 0.7), (_CRISP, 1.0)), 1, _DRAPED),
    "panel": _Plan(
        ((_MASSING, 0.55), (_LOBES, 0.8), (_FOLDS, 0.65), (_CRISP, 1.0)),
        2,
        {"openwork_level": (2, 3)},
    ),
}


def ornate_ranges(cage: Cage, levels: int, usual_levels: int) -> tuple[NDArray[np.float64], ...]:
    """The (levels, 7) low and high ends of the weights."""
    bounds = np.zeros((levels, len(NAMES), 2))
    for level, (stage, factor) in enumerate(_plan_of(cage, usual_levels).stages[:levels]):
        bounds[level] = factor * np.array(stage)
    bounds[0, 5:] = 0  # the first level has no face_slide or face_blend
    return tuple(np.moveaxis(bounds.round(3), -1, 0))


def ornate_dials(cage: Cage, levels: int, usual_levels: int, sets: int) -> Dials:
    """The ranges of the controls. With fewer levels than usual, motifs are larger and simpler."""
    plan = _plan_of(cage, usual_levels)
    bold = max(min(plan.bold_level, levels - 5), 1)
    fine = max(min(plan.bold_level + 1, levels - 4), 1)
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
        "fine_calm": (-0.2, 0.4),
        "echo": (0, 2.2),
        "echo_level": bold + 3,
        "echo_gate": "reach",
        "echo_calm": 0.6,
        "crease": (0, 4),
        "crease_level": (1, 2),
        "lock": (0, 4),
        "lock_level": (1, 2),
        "openwork": (0, 0.85),
        "openwork_level": (fine, fine + 1),
    } | plan.controls
    return Dials.named(sets, ranges, _ABSENT)


def _plan_of(cage: Cage, usual_levels: int) -> _Plan:
    if cage.name is not None:
        return _PLANS[cage.name]
    if usual_levels >= 8:
        return _Plan(_stages((_MASSING, 0.3), (_LOBES, 0.6), (_FOLDS, 0.9)), 2)
    return _Plan(((_OUTLINE, 1.2), (_DRAPERY, 0.8), (_FOLDS, 0.55), (_CRISP, 1.0)), 1, _DRAPED)
