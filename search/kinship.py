"""Search near given forms: around each of several, or between two."""

from dataclasses import dataclass

import numpy as np

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats, Mask
from ..models.head import Assessment
from ..models.kernel import distances
from .drawing import Batch

_RADIUS = 0.65  # between embeddings, where library forms lie about 1.4 apart
_SLACK = 0.12  # beyond that, a form cannot win
_PULL = 12.0  # log odds for each unit of distance too far
_LOPSIDED, _REACH = 0.2, 0.8  # as shares of the distance between two parents
_CROSSINGS = 12


@dataclass(frozen=True)
class Around:
    """Keeps forms within a family likeness of one of these (n, features) embeddings."""

    anchors: Floats

    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, Mask]:
        nearest = distances(judged.embedding.astype(float), self.anchors).min(axis=1)
        return -_PULL * np.maximum(nearest - _RADIUS, 0), nearest < _RADIUS + _SLACK


@dataclass(frozen=True)
class Between:
    """Keeps forms about equally like two parents, and nearer to each than those are to another."""

    parents: Floats

    def __call__(self, batch: Batch, judged: Assessment) -> tuple[Floats, Mask]:
        apart = float(np.linalg.norm(self.parents[0] - self.parents[1]))
        gaps = distances(judged.embedding.astype(float), self.parents)
        lopsided = np.maximum(np.ptp(gaps, axis=1) - _LOPSIDED * apart, 0)
        beyond = np.maximum(gaps.max(axis=1) - _REACH * apart, 0)
        return -_PULL * (lopsided + beyond), gaps.max(axis=1) < max(0.99 * apart, _RADIUS)


def crossings(first: Bytes, second: Bytes, is_dial: Mask) -> list[Bytes]:
    """Children of two points. The first has the first's shape, and they then take turns.

    A shape part of the way to the other's keeps its character, but a dial half-way between two
    motifs gives a third, so ornament comes whole from one parent.
    """
    children = []
    for k in range(_CROSSINGS):
        own, other = (first, second) if k % 2 == 0 else (second, first)
        shape = own + (other - own.astype(float)) * (k // 2 / _CROSSINGS * 1.2)
        children.append(np.rint(np.where(is_dial, other, shape)).astype(np.uint8))
    return children
