"""Keeping the tips that a cut takes off: each stays on the piece that it grows from."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ..geometry.topology import Indices
from .regions import Regions, bodies_of
from .voxels import OUTSIDE, Voxels

_CRUMB = 8  # minimum walls: a body under a cube of this is too small to print and glue with ease
_AROUND = np.vstack([np.eye(3, dtype=np.int64), -np.eye(3, dtype=np.int64)])


@dataclass(eq=False)
class Box:
    """A piece's voxels while it may still grow."""

    place: Indices  # (3,) among the pieces
    corner: Indices  # (3,) its first voxel, on the whole solid's grid
    voxels: Voxels

    def holds(self, cells: Indices) -> NDArray[np.bool_]:
        """Which of (n, 3) voxels of the whole grid are its material."""
        field, own = self.voxels.field, cells - self.corner
        is_held = np.asarray(((own >= 0) & (own < field.shape)).all(axis=1))
        is_held[is_held] = field[tuple(own[is_held].T)] < 0
        return is_held

    def add(self, cells: Indices, values: NDArray[np.int8]) -> None:
        field, own = self.voxels.field, cells - self.corner
        before = np.maximum(-own.min(axis=0), 0)
        after = np.maximum(own.max(axis=0) + 1 - field.shape, 0)
        if before.any() or after.any():
            field = np.pad(field, np.column_stack([before, after]), constant_values=OUTSIDE)
            self.corner, self.voxels = self.corner - before, replace(self.voxels, field=field)
        at = tuple((own + before).T)
        field[at] = np.minimum(field[at], values)


@dataclass(frozen=True, eq=False)
class _Crumb:
    box: Box
    cells: Indices  # (n, 3) its material, on the whole grid
    skin: Indices  # the same with the air next to it, whose values place its surface
    values: NDArray[np.int8]  # of the skin


def hand_over_crumbs(boxes: list[Box], wall: float, bed: NDArray[np.float64]) -> None:
    """A crumb that would make its neighbour too large for the bed stays where it is."""
    crumbs, spans = [], {}
    for box in boxes:
        field, bodies = box.voxels.field, bodies_of(box.voxels.field)
        # A body that fills much of its box is a piece, however small the boxes are.
        is_crumb = bodies.volumes < min((_CRUMB * wall / box.voxels.step) ** 3, field.size / 20)
        crumbs += [_lifted(box, bodies, body) for body in np.flatnonzero(is_crumb).tolist()]
        bodies.paint(field, is_crumb, OUTSIDE)
        ends = bodies.run_ends(~is_crumb[bodies.labels]) + box.corner
        spans[box] = _span(ends) if len(ends) else ends

    def found_a_piece(crumb: _Crumb) -> bool:
        beside = (crumb.cells[:, None] + _AROUND).reshape(-1, 3)
        near = [box for box in boxes if np.abs(box.place - crumb.box.place).max() <= 1]
        contacts = {box: int(box.holds(beside).sum()) for box in near}
        for box in sorted((box for box in near if contacts[box]), key=lambda box: -contacts[box]):
            folded = box.voxels.folded
            low, high = span = _span(np.vstack([spans[box], crumb.cells]))
            sides = (high - np.where(folded, -high, low) + 2) * box.voxels.step
            is_shared = (crumb.box.voxels.folded & ~folded & (crumb.cells.min(axis=0) == 0)).any()
            grows = (span != spans[box]).any(axis=0)
            if not is_shared and (sides <= bed)[grows].all():
                box.add(crumb.skin, crumb.values)
                spans[box] = span
                return True
        return False

    while crumbs:
        left = [crumb for crumb in crumbs if not found_a_piece(crumb)]
        if len(left) == len(crumbs):  # the largest goes back, and may take in others
            crumb = left.pop(int(np.argmax([len(one.cells) for one in left])))
            crumb.box.add(crumb.skin, crumb.values)
            spans[crumb.box] = _span(np.vstack([spans[crumb.box], crumb.cells]))
        crumbs = left


def _lifted(box: Box, bodies: Regions, body: int) -> _Crumb:
    runs, field = bodies.labels == body, box.voxels.field
    flat = np.concatenate(list(map(np.arange, bodies.starts[runs], bodies.ends[runs])))
    cells = np.column_stack(np.unravel_index(flat, field.shape))
    around = np.abs(cells[:, None] + _AROUND).reshape(-1, 3)  # beyond a fold lies its image
    skin = np.union1d(flat, np.ravel_multi_index(tuple(around.T), field.shape))
    places = np.column_stack(np.unravel_index(skin, field.shape))
    return _Crumb(box, cells + box.corner, places + box.corner, field.ravel()[skin])


def _span(cells: Indices) -> Indices:
    return np.array([cells.min(axis=0), cells.max(axis=0)])
