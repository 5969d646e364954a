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
from .moves import NEIGHBOURS, drawn, moved, quantile

_TOP = 0.15  # the share of the atlas that others borrow from
_NOISE = np.array([0.2] * 6 + [0.6, 1.4])  # of each move, as a share of a climb's step


def weak_niche(atlas: Atlas, rng: np.random.Generator) -> int:
    """A filled niche to set out from: itself weak, or the nearest to an empty one."""
    filled = atlas.filled()
    values = atlas.values[filled]
    room = quantile(values, 0.9) - np.maximum(atlas.values, quantile(values, 0.5))
    chances = (np.maximum(room, 0) + values.std() + 1e-9) / (1 + atlas.visits) ** 1.5
    niche = drawn(rng, chances)
    atlas.visits[niche] += 1
    if np.isfinite(atlas.values[niche]):
        return niche
    nearest = np.argsort(distances(atlas.centres[[niche]], atlas.embeddings[filled])[0])
    return int(filled[rng.choice(nearest[:3])])


def survey_moves(
    atlas: Atlas, rng: np.random.Generator, point: Bytes, stride: Floats, size: float
) -> Bytes:
    """Candidates near a point, most of which take something from one of the atlas's best forms."""
    filled, moving, places = atlas.filled(), stride > 0, np.arange(len(point))
    best = filled[rng.integers(max(round(_TOP * len(filled)), 1), size=NEIGHBOURS)]
    shares = [
        places >= rng.integers(len(point) // 5, len(point)),  # all from some byte on
        places >= rng.integers(len(point) // 3, len(point)),
        np.where(places >= 0.6 * len(point), 1, rng.uniform(0, 0.3)),
        rng.random(len(point)) < 0.09 * stride,  # most often the bytes that show least
        np.full(len(point), rng.uniform(0.1, 0.35)),  # part of the way
        np.full(len(point), rng.uniform(0.2, 0.6)),
        *np.zeros((2, len(point))),
    ]
    noise = rng.normal(size=(NEIGHBOURS, len(point))) * stride * size / np.sqrt(moving.sum())
    borrowed = (atlas.points[best] - point.astype(float)) * shares * moving
    return moved(point, borrowed + noise * _NOISE[:, None])
