"""Surveys: short climbs that set out from the atlas's weak and empty niches.

A survey climbs by what a candidate gains over its own niche's form, so ground that is already well
held is tabu to it. Besides small steps it borrows from better forms. Later bytes hold finer levels,
other zones and the ornament, which can often be taken over whole without leaving the niche.
"""

import numpy as np

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats
from ..models.kernel import distances
from .atlas import Atlas
from .moves import NEIGHBOURS, moved

_NEAR = 12  # niches, from which a better neighbour is chosen
_TOP = 0.15  # the share of the atlas that others borrow ornament from


def weak_niche(atlas: Atlas, rng: np.random.Generator) -> int:
    """A filled niche to set out from: itself weak, or the nearest to an empty one."""
    filled = atlas.filled()
    values = atlas.values[filled]
    room = np.quantile(values, 0.9) - np.maximum(atlas.values, np.median(values))
    chances = (np.maximum(room, 0) + values.std() + 1e-9) / (1 + atlas.visits) ** 1.5
    niche = int(rng.choice(len(chances), p=chances / chances.sum()))
    atlas.visits[niche] += 1
    if np.isfinite(atlas.values[niche]):
        return niche
    nearest = np.argsort(distances(atlas.centres[[niche]], atlas.embeddings[filled])[0])
    return int(filled[rng.choice(nearest[:3])])


def survey_moves(
    atlas: Atlas, rng: np.random.Generator, point: Bytes, here: Floats, stride: Floats, size: float
) -> Bytes:
    """Candidates near a point, whose embedding is `here`."""
    filled, moving = atlas.filled(), stride > 0
    near = np.argsort(distances(here[None], atlas.embeddings[filled])[0])[: _NEAR + 1]
    top = max(round(_TOP * len(filled)), 1)
    changes = np.zeros((NEIGHBOURS, len(point)))
    for k, change in enumerate(changes):
        # Numbers in `filled` are ranks, so the least of several is the best of them.
        rank = rng.integers(top) if k % 2 else rng.choice(near, 3).min()
        toward = atlas.points[filled[rank]] - point.astype(float)
        kind = k // 2
        if kind == 0:  # all from some byte on
            change += toward * (np.arange(len(point)) >= rng.integers(len(point) // 5, len(point)))
        elif kind == 1:  # the bytes that show least, most often
            change += toward * (rng.random(len(point)) < 0.09 * stride)
        elif kind == 2:  # part of the way
            change += toward * rng.uniform(0.1, 0.35)
        noise = rng.normal(size=len(point)) * stride * size / np.sqrt(moving.sum())
        change += noise * (1 if kind == 3 else 0.2)
    return moved(point, changes * moving)
