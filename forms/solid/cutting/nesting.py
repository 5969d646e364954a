"""Laying parts out on sheets.

A sheet is a grid of cells. The largest part that still fits goes where it hugs the most of what is
already there: one correlation for each turn tries every place at once, holes in other parts too.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import fft
from scipy.ndimage import distance_transform_edt

from ...errors import VenustasError
from .parts import Line, Part, Placement, Sheet, rings_of, turned
from .segments import TURNS

MARGIN = 3.0  # mm, along a sheet's edges
_GAP = 1.0  # mm, at least, between two cuts
_CELLS = 15_000, 120_000  # the fewest and the most on a sheet
_CELLS_ACROSS = 45  # of a part of middling size, as the root of its area
_BLOCKED = 2000.0  # what an overlap of one cell costs, which no hugging makes up for
_SMALLER = 0.88  # after a part finds no place, the next that is tried has at most this of its area


def nest(
    parts: Sequence[Part],
    sides: tuple[float, float],
    kerf: float,
    progress: Callable[[float], None],
) -> list[Sheet]:
    parts = sorted(parts, key=lambda part: -part.shape.area)
    areas, room = shapely.area([part.shape for part in parts]), np.array(sides) - 2 * MARGIN
    cells = np.clip(room.prod() / np.median(areas) * _CELLS_ACROSS**2, *_CELLS)
    step = float(np.sqrt(room.prod() / cells))
    # Masks reach past their parts, and so may reach into the margin by as much.
    pad = (kerf + _GAP) / 2 + step * np.sqrt(0.5)
    free = ((room + 2 * pad - kerf) / step).astype(int)
    grid = tuple(fft.next_fast_len(int(count) + 1, real=True) for count in free)
    corner = MARGIN + kerf / 2 - pad + step / 2  # where the middle of cell (0, 0) lies

    @lru_cache(maxsize=24)
    def stencil(index: int) -> _Stencil:
        return _Stencil(parts[index], pad, step, free, grid)

    waiting, sheets = list(range(len(parts))), []
    while waiting:
        board, placements, largest = _Board(free, grid), [], np.inf
        for index in list(waiting):
            if areas[index] > min(largest, board.free_cells * step**2):
                continue
            if (found := board.place(stencil(index))) is None:
                if not placements:
                    raise VenustasError(f"part {parts[index].name} fits no sheet; use a larger bed")
                largest = _SMALLER * areas[index]
                continue
            turn, cell = found
            x, y = (corner + step * (cell - stencil(index).lows[turn])).tolist()
            placements.append(Placement(parts[index], float(stencil(index).turns[turn]), (x, y)))
            waiting.remove(index)
        sheets.append(Sheet(sides, placements))
        progress(1 - areas[waiting].sum() / areas.sum())
    # In the order in which they are needed, so that stacking can start before cutting ends.
    return sorted(sheets, key=lambda sheet: min(one.part.slice for one in sheet.placements))


class _Stencil:
    """A part's cells in each turn that fits the sheet. If two parts' cells do not meet, then
    neither do the parts, since each point lies within 0.71 cells of a cell's middle."""

    def __init__(
        self, part: Part, pad: float, step: float, free: NDArray[Any], grid: tuple[int, ...]
    ) -> None:
        rough = part.shape.simplify(0.1 * step).buffer(pad + 0.15 * step, quad_segs=3)
        rings = [ring / step for ring in rings_of(rough.simplify(0.05 * step))]
        edges = np.vstack([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
        self.turns, self.lows, self.masks = [], [], []
        for turn in TURNS:
            ends = turned(edges, turn)
            low = np.ceil(ends.min(axis=(0, 1)))
            if (ends.max(axis=(0, 1)) - low < free).all():
                self.turns.append(turn)
                self.lows.append(low)
                self.masks.append(_filled(ends - low))
        rows = max((len(mask) for mask in self.masks), default=1)
        padded = np.zeros((len(self.masks), rows, grid[1]), np.float32)
        for layer, mask in zip(padded, self.masks, strict=True):
            layer[: mask.shape[0], : mask.shape[1]] = mask
        self.spectra = fft.fft(fft.rfft(padded), grid[0], axis=1).conj()


def _filled(edges: Line) -> NDArray[np.bool_]:
    """The whole points within (n, 2, 2) edges, by the even-odd rule along each row."""
    (x0, y0), (x1, y1) = edges[:, 0].T, edges[:, 1].T
    rows, columns = (edges.max(axis=(0, 1)) // 1).astype(int) + 1
    x = np.arange(rows)[:, None]
    row, edge = np.nonzero((x0 <= x) != (x1 <= x))
    y = y0[edge] + (row - x0[edge]) * (y1[edge] - y0[edge]) / (x1[edge] - x0[edge])
    flips = np.bincount(
        row * (columns + 1) + np.ceil(y).astype(int), minlength=rows * (columns + 1)
    )
    return np.asarray(flips.reshape(rows, -1).cumsum(axis=1)[:, :-1] % 2 == 1)


class _Board:
    """A sheet's taken cells. The grid wraps around, so one border closes both sides."""

    def __init__(self, free: NDArray[Any], grid: tuple[int, ...]) -> None:
        self._free, self._taken = free, np.ones(grid, np.bool_)
        self._taken[: free[0], : free[1]] = False
        x, y = np.indices(grid, np.float32) / max(grid)
        self._cost = x + 0.2 * y if grid[0] >= grid[1] else y + 0.2 * x  # it fills from one end
        self._survey()

    def place(self, stencil: _Stencil) -> tuple[int, NDArray[np.int64]] | None:
        """Take the best place, and return its turn's index and its first cell."""
        if not stencil.masks:
            return None
        scores = fft.irfft2(stencil.spectra * self._spectrum, self._taken.shape)
        pull = np.float32(1.2 * np.sqrt(stencil.masks[0].sum()))
        best, found = -np.inf, None
        for turn, (score, mask) in enumerate(zip(scores, stencil.masks, strict=True)):
            rows, columns = self._free - mask.shape + 1
            score = score[:rows, :columns]
            if score.max() < -_BLOCKED / 4:
                continue
            far = self._cost[mask.shape[0] - 1 :, mask.shape[1] - 1 :][:rows, :columns]
            score = np.where(score < -_BLOCKED / 4, -np.inf, score - pull * far)
            x, y = divmod(int(score.argmax()), columns)
            window = self._taken[x : x + mask.shape[0], y : y + mask.shape[1]]
            if score[x, y] > best and not (window & mask).any():
                best, found = score[x, y], (turn, np.array([x, y]), window, mask)
        if found is None:
            return None
        turn, cell, window, mask = found
        window |= mask
        self._survey()
        return turn, cell

    def _survey(self) -> None:
        gaps = distance_transform_edt(~np.pad(self._taken, (1, 0), constant_values=True))[1:, 1:]
        worth = np.where(self._taken, -_BLOCKED, np.exp(-gaps / 3) / 3).astype(np.float32)
        self._spectrum, self.free_cells = fft.rfft2(worth), np.count_nonzero(gaps)
