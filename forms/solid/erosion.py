"""A solid eroded to several depths, from one pass over its grid."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..geometry.topology import Indices
from ..jit import kernel
from .distance import Depths, in_depths
from .regions import Regions, joined_runs
from .voxels import Field

Levels = NDArray[np.uint8]  # how many steps of erosion a voxel outlasts


@dataclass(frozen=True)
class Terraces:
    """The stretches of the flattened grid whose voxels outlast the same steps of erosion."""

    shape: tuple[int, ...]
    starts: Indices
    levels: Levels
    peaks: Depths  # the greatest of each

    def eroded(self, step: int) -> tuple[Regions, NDArray[np.float64]]:
        """The regions that outlast the step of that number, and each one's greatest depth."""
        # Every row of the grid ends outside, so every run ends in its own row.
        flips = np.flatnonzero(np.diff(self.levels > step, prepend=False))
        firsts, ends = flips.reshape(-1, 2).T.copy()
        regions = joined_runs(self.shape, self.starts[firsts], self.starts[ends])
        peaks = np.zeros(len(regions.volumes), np.uint16)
        _raise_peaks(peaks, regions.labels, firsts, ends, self.peaks)
        return regions, np.sqrt(peaks, dtype=np.float64)


def terraces_of(field: Field, steps: Indices, limit: int, threads: int) -> Terraces:
    """`steps` are squared depths in rising order. Peaks are exact up to `limit` voxels."""
    table = np.searchsorted(steps, np.arange(limit**2 + 1), "right").astype(np.uint8)

    def in_stack(first: int, depths: Depths) -> tuple[Indices, Levels, Depths]:
        starts, peaks = np.empty(depths.size, np.int64), np.empty(depths.size, np.uint16)
        count = _find_terraces(depths.reshape(-1), table, starts, peaks)
        return starts[:count] + first * field[0].size, table[peaks[:count]], peaks[:count].copy()

    starts, levels, peaks = zip(*in_depths(in_stack, field, limit, threads), strict=True)
    return Terraces(field.shape, *map(np.concatenate, (starts, levels, peaks)))


@kernel
def _find_terraces(flat: Depths, table: Levels, starts: Indices, peaks: Depths) -> int:
    """Returns how many there are."""
    last, level, peak = np.uint64(0), table[flat[0]], flat[0]
    starts[0] = 0
    for k in range(len(flat)):
        if flat[k] == peak:  # as most are: outside, or beyond the limit
            continue
        if table[flat[k]] != level:
            peaks[last], last = peak, last + np.uint64(1)
            starts[last], level, peak = k, table[flat[k]], flat[k]
        peak = max(peak, flat[k])
    peaks[last] = peak
    return int(np.int64(last)) + 1


@kernel
def _raise_peaks(
    peaks: Depths, labels: Indices, firsts: Indices, ends: Indices, of_terraces: Depths
) -> None:
    for run in range(len(labels)):
        peak = peaks[labels[run]]
        for k in range(np.uint64(firsts[run]), np.uint64(ends[run])):
            peak = max(peak, of_terraces[k])
        peaks[labels[run]] = peak
