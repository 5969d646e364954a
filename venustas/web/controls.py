"""A recipe's numbers as the pages lay them out: master controls, ornaments and weights."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..forms.recipes.checks import barred_switches
from ..forms.recipes.controls import CONTROL_NAMES, CONTROLS, ORNAMENTS, Control, ornament_of
from ..forms.recipes.space import Space
from ..forms.recipes.weights import AFTER_FIRST_LEVEL, NAMES
from ..reporting.names import control_label

_EXTRUSIONS = [k for k, name in enumerate(NAMES) if name.endswith("extrude")]
_BLENDS = [NAMES.index(name) for name in ("edge_blend", "vertex_blend")]
_DEPTHS = [CONTROL_NAMES.index(name) for name in ("bold_depth", "fine_depth")]


@dataclass(frozen=True)
class Member:
    place: tuple[str | int, ...]  # the keys that lead to it in the editor's form
    middle: float  # of its range
    step: float  # its usual size if it is scaled, or else half its range, with a sign


@dataclass(frozen=True)
class Master:
    """One control over many numbers. It reads its own value from them, so it is always true.

    It scales them, where 1 is their size in an average random form; or it shifts them, where ±1
    is the end of their ranges.
    """

    label: str
    ends: tuple[str, str]
    kind: Literal["scale", "shift"]
    members: tuple[Member, ...]


def masters(space: Space) -> list[Master]:
    """Those that have anything to move in this study."""
    middle, half = (space.high + space.low) / 2, (space.high - space.low) / 2
    usual = np.sqrt(middle**2 + half**2 / 3)
    levels = np.flatnonzero(half[:, :, _EXTRUSIONS].any(axis=(0, 2))).tolist()
    early = min((len(levels) + 1) // 2, 2)

    def weights(among: list[int], columns: list[int], steps: np.ndarray) -> tuple[Member, ...]:
        return tuple(
            Member(("weights", s, level, k), middle[s, level, k].item(), steps[s, level, k].item())
            for s, level, k in np.argwhere(half).tolist()
            if level in among and k in columns
        )

    depths = tuple(
        Member(("ornament", s, k), 0.0, space.dials.high[s, k].item())
        for s, k in np.argwhere(space.dials.high).tolist()
        if k in _DEPTHS
    )
    every = list(range(half.shape[1]))
    found = [
        Master("Massing", ("plain", "bold"), "scale", weights(levels[:early], _EXTRUSIONS, usual)),
        Master("Folds", ("calm", "deep"), "scale", weights(levels[early:], _EXTRUSIONS, usual)),
        Master("Swell", ("pinched", "full"), "shift", weights(levels, _EXTRUSIONS, half)),
        Master("Edges", ("soft", "crisp"), "shift", weights(every, _BLENDS, -half)),
        Master("Relief", ("none", "deep"), "scale", depths),
    ]
    return [master for master in found if master.members]


def ornament_groups(space: Space) -> dict[str, list[tuple[int, str, Control]]]:
    """Under each ornament's title: its controls, switch first, each with its column and label."""
    found: dict[str, list[tuple[int, str, Control]]] = {}
    for column, control in enumerate(CONTROLS):
        if control.switch in barred_switches(space.cage):
            continue
        if control.name.endswith("_level"):
            most = max(min(control.most, space.low.shape[1] - 1), control.least)
            control = control._replace(most=most)
        title = ORNAMENTS[ornament_of(control.name)]
        found.setdefault(title, []).append((column, control_label(control.name), control))
    return found


def weight_rows(space: Space) -> list[list[tuple[int, str]]]:
    """For each level, the column and the name of each weight that does anything there."""
    return [
        [(k, name) for k, name in enumerate(NAMES) if level or name not in AFTER_FIRST_LEVEL]
        for level in range(space.low.shape[1])
    ]
