"""The face-connected regions of a grid, held as runs of voxels along z."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from ..geometry.topology import Indices
from ..jit import inlined, kernel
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
        firsts = np.unravel_index(self.starts, self.shape)
        reaches = [np.bincount(self.labels, layer == 0) > 0 for layer in firsts]
        return np.asarray(folded & ~np.stack(reaches, axis=1))

    def gap_to_image(self, region: Any, axis: Any) -> Indices:
        """(2, 3) a region's voxel that is nearest to a fold, and its mirror image."""
        ends = self.run_ends(self.labels == region)
        nearest = ends[ends[:, axis].argmin()]
        return np.array([nearest, mirrored(nearest, axis)])

    def paint(self, grid: NDArray[Any], chosen: NDArray[np.bool_], value: int) -> None:
        """Set every voxel of the chosen regions."""
        runs = chosen[self.labels]
        _paint(grid.reshape(-1), self.starts[runs], self.ends[runs], value)


def regions_of(grid: NDArray[Any], low: int, high: int) -> Regions:
    """The regions in which low ≤ grid ≤ high."""
    firsts, starts, ends = _runs(
        grid.reshape(-1, grid.shape[2]), *np.array([low, high], grid.dtype)
    )
    return Regions(grid.shape, starts, ends, _labels(firsts, starts, ends, *grid.shape[1:]))


def bodies_of(field: Field) -> Regions:
    """The separate pieces of material."""
    return regions_of(field, INSIDE, -1)


def fill_voids(field: Field) -> None:
    """Make solid whatever the open air does not reach. The grid's last voxel lies in the open."""
    air = regions_of(field, 0, OUTSIDE)
    air.paint(field, np.arange(len(air.volumes)) != air.labels[-1], INSIDE)


def nearest_pair(some: Indices, others: Indices) -> Indices:
    """(2, 3) the voxel of `some` and the voxel of `others` that lie nearest each other.

    To save time, the search starts from at most 500 of `some`.
    """
    gaps, nearest = KDTree(others, balanced_tree=False).query(some[:: len(some) // 500 + 1])
    other = others[nearest[gaps.argmin()]]
    return np.array([some[((some - other) ** 2).sum(axis=1).argmin()], other])


@kernel
def _runs(rows: NDArray[Any], low: Any, high: Any) -> tuple[Indices, Indices, Indices]:
    """Each row's first run, and each run's start and end."""
    count, length = rows.shape
    firsts = np.zeros(count + 1, np.int64)
    for r in range(count):
        row, later = rows[r], rows[r, 1:]
        found = np.int32(low <= row[0] <= high)
        for k in range(len(later)):
            found += (later[k] >= low) & (later[k] <= high) & ((row[k] < low) | (row[k] > high))
        firsts[r + 1] = firsts[r] + found
    starts, ends = np.empty(firsts[-1], np.int64), np.empty(firsts[-1], np.int64)
    for r in range(count):
        row, k = rows[r], 0
        for run in range(firsts[r], firsts[r + 1]):
            while not low <= row[np.uint64(k)] <= high:
                k += 1
            starts[run] = r * length + k
            while k < length and low <= row[np.uint64(k)] <= high:
                k += 1
            ends[run] = r * length + k
    return firsts, starts, ends


@inlined
def _root(parents: Indices, run: Any) -> Any:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@kernel
def _labels(firsts: Indices, starts: Indices, ends: Indices, ny: int, nz: int) -> Indices:
    """Union-find over the runs that overlap in neighbouring rows."""
    parents = np.arange(len(starts))
    for row in range(len(firsts) - 1):
        for back, exists in ((1, row % ny > 0), (ny, row >= ny)):
            if not exists:
                continue
            run, other, shift = firsts[row], firsts[row - back], back * nz
            while run < firsts[row + 1] and other < firsts[row - back + 1]:
                if starts[run] < ends[other] + shift and starts[other] + shift < ends[run]:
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
