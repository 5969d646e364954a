"""The face-connected regions of a grid, held as runs of voxels along z."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.topology import Indices
from ..jit import inlined, kernel
from .threads import in_stacks
from .triangles import at
from .voxels import INSIDE, OUTSIDE, Field, mirrored


@dataclass(frozen=True)
class Regions:
    """`starts` and `ends` index the flattened grid, and `labels` holds each run's region."""

    shape: tuple[int, ...]
    starts: Indices
    ends: Indices
    labels: Indices

    @cached_property
    def volumes(self) -> NDArray[np.float64]:
        """How many voxels each region has."""
        return np.bincount(self.labels, self.ends - self.starts).astype(np.float64)

    def label_at(self, index: Any) -> Any:
        """The region of a flat index that lies in one."""
        return self.labels[np.searchsorted(self.starts, index, "right") - 1]

    def run_ends(self, chosen: NDArray[np.bool_]) -> Indices:
        """(n, 3) the first voxels of the chosen runs, and then their last voxels."""
        flat = np.concatenate([self.starts[chosen], self.ends[chosen] - 1])
        return np.stack(np.unravel_index(flat, self.shape), axis=1)

    def clear_of(self, folded: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """(regions, 3) the folds that a region does not reach. Each doubles it in the whole."""
        is_clear = np.tile(folded, (len(self.volumes), 1))
        for axis in np.flatnonzero(folded):
            stride = math.prod(self.shape[axis + 1 :])
            is_clear[self.labels[self.starts % (stride * self.shape[axis]) < stride], axis] = False
        return is_clear

    def gap_between(self, region: Any, other: Any) -> Indices:
        """(2, 3) a voxel of each of two regions, where they lie nearest each other.

        To save time, the search starts from at most 500 voxels of the first.
        """
        some, runs = self.run_ends(self.labels == region), self.labels == other
        tried = some[:: len(some) // 500 + 1].copy()
        nearest = _nearest(tried, self.starts[runs], self.ends[runs], *self.shape)
        return np.array([some[((some - nearest) ** 2).sum(axis=1).argmin()], nearest])

    def gap_to_image(self, region: Any, axis: Any) -> Indices:
        """(2, 3) a region's voxel that is nearest to a fold, and its mirror image."""
        ends = self.run_ends(self.labels == region)
        nearest = ends[ends[:, axis].argmin()]
        return np.array([nearest, mirrored(nearest, axis)])

    def paint(self, grid: NDArray[Any], chosen: NDArray[np.bool_], value: int) -> None:
        """Set every voxel of the chosen regions."""
        runs = chosen[self.labels]
        _paint(grid.reshape(-1), self.starts[runs], self.ends[runs], value)


def regions_of(grid: NDArray[Any], low: int, high: int, threads: int = 1) -> Regions:
    """The regions in which low ≤ grid ≤ high."""
    return joined_runs(grid.shape, *runs_of(grid, low, high, threads))


def joined_runs(shape: tuple[int, ...], starts: Indices, ends: Indices) -> Regions:
    """The regions that runs make. They must be in order, and each must lie in one row."""
    return Regions(shape, starts, ends, _labels(starts, ends, *shape[1:]))


def runs_of(grid: NDArray[Any], low: int, high: int, threads: int) -> tuple[Indices, Indices]:
    """The flat index of the start and of the end of each run in which low ≤ grid ≤ high."""
    length = grid.shape[2]

    def flips(first: int, layers: NDArray[Any]) -> Indices:
        rows = layers.reshape(-1, length)
        is_in = np.zeros(len(rows) * (length + 1) + 1, np.bool_)  # with a gap around each row
        is_in[1:].reshape(len(rows), -1)[:, :-1] = (rows >= low) & (rows <= high)
        found = np.flatnonzero(is_in[1:] != is_in[:-1])
        return np.asarray(found - found // (length + 1) + first * grid[0].size)

    starts, ends = np.concatenate(in_stacks(flips, grid, threads)).reshape(-1, 2).T.copy()
    return starts, ends


def bodies_of(field: Field, threads: int = 1) -> Regions:
    """The separate pieces of material."""
    return regions_of(field, INSIDE, -1, threads)


def fill_voids(field: Field, threads: int) -> None:
    """Make solid whatever the open air does not reach. The grid's last voxel lies in the open."""
    air = regions_of(field, 0, OUTSIDE, threads)
    air.paint(field, np.arange(len(air.volumes)) != air.labels[-1], INSIDE)


@kernel
def _nearest(
    some: Indices, starts: Indices, ends: Indices, nx: int, ny: int, nz: int
) -> tuple[int, int, int]:
    """The voxel of those runs that lies nearest to any of (n, 3) voxels."""
    least, nearest = nx * nx + ny * ny + nz * nz, (0, 0, 0)
    for n in range(len(some)):
        x, y, z = at(some, n)
        for turn in range(2 * nx):  # outward from its own layer, to either side in turn
            i = x + (turn + 1) // 2 * (1 if turn % 2 else -1)
            if (i - x) ** 2 >= least:
                break
            reach = int(np.sqrt(least - (i - x) ** 2))
            run = _first_from(starts, (i * ny + max(y - reach, 0)) * nz)
            while run < len(starts) and starts[run] < (i * ny + min(y + reach + 1, ny)) * nz:
                j, first = starts[run] // nz % ny, starts[run] % nz
                k = min(max(z, first), first + ends[run] - starts[run] - 1)
                squared = (i - x) ** 2 + (j - y) ** 2 + (k - z) ** 2
                if squared < least:
                    least, nearest = squared, (i, j, k)
                run += 1
    return nearest


@inlined
def _first_from(starts: Indices, index: int) -> int:
    """By bisection, which compiles far sooner than NumPy's."""
    low, high = 0, len(starts)
    while low < high:
        middle = (low + high) // 2
        if starts[middle] < index:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def _root(parents: Indices, run: Any) -> Any:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def _labels(starts: Indices, ends: Indices, ny: int, nz: int) -> Indices:
    """Union-find over the runs that overlap in neighbouring rows."""
    parents = np.arange(len(starts))
    for shift in (nz, ny * nz):
        run = other = 0
        while run < len(starts):
            overlaps = starts[run] < ends[other] + shift and starts[other] + shift < ends[run]
            # A layer's first row follows the last one of the layer before, but does not touch it.
            if overlaps and (shift == ny * nz or starts[run] % (ny * nz) >= nz):
                a, b = _root(parents, run), _root(parents, other)
                parents[max(a, b)] = min(a, b)
            if ends[run] < ends[other] + shift:
                run += 1
            else:
                other += 1
    labels, count = np.empty_like(parents), 0
    for run in range(len(parents)):
        labels[run] = count if parents[run] == run else labels[parents[run]]
        count += parents[run] == run
    return labels


@kernel
def _paint(flat: NDArray[Any], starts: Indices, ends: Indices, value: int) -> None:
    for run in range(len(starts)):
        flat[starts[run] : ends[run]] = value
