"""Votes as arrays, and the likelihood that every model here gives them.

The left form wins with probability expit(left score - right score). A tie is half a win each way.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Pairs:
    left: NDArray[np.int64]  # forms' numbers
    right: NDArray[np.int64]
    won: NDArray[np.float64]  # 1 where the left form won, 0 where it lost, 0.5 for a tie
    is_random: NDArray[np.bool_]  # no judge chose the pair, so it is fair for measuring accuracy

    def __len__(self) -> int:
        return len(self.won)

    def __getitem__(self, which: Any) -> "Pairs":
        return Pairs(self.left[which], self.right[which], self.won[which], self.is_random[which])

    def compacted(self) -> tuple[NDArray[np.int64], "Pairs"]:
        """The forms that were voted on, and the same votes with only those numbered."""
        forms, numbers = np.unique([self.left, self.right], return_inverse=True)
        left, right = numbers.reshape(2, -1)
        return forms, Pairs(left, right, self.won, self.is_random)

    def log_likelihood(self, scores: Floats) -> float:
        gaps = scores[self.left] - scores[self.right]
        softplus = np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps)))  # logaddexp is slower
        return float((self.won * gaps - softplus).sum())

    def slope_and_curvature(self, scores: Floats) -> tuple[Floats, Any]:
        """The log-likelihood's gradient in the scores, and minus its Hessian as a sparse matrix."""
        from scipy import sparse

        count, chance = len(scores), expit(scores[self.left] - scores[self.right])
        surprise, weight = self.won - chance, chance * (1 - chance)
        slope: Any = np.bincount(self.left, surprise, count) - np.bincount(
            self.right, surprise, count
        )
        rows, columns, cell = self._cells
        links = (
            np.bincount(cell, np.tile(weight, 2)),
            columns,
            rows.searchsorted(np.arange(count + 1)),
        )
        degrees = np.bincount(self.left, weight, count) + np.bincount(self.right, weight, count)
        return slope, sparse.diags_array(degrees, dtype=float) - sparse.csr_array(
            links, (count,) * 2
        )

    @cached_property
    def _cells(self) -> tuple[NDArray[np.int64], ...]:
        """The rows and columns where forms have met, and each vote's cell either way round."""
        keys = np.append(self.left << 32 | self.right, self.right << 32 | self.left)
        cells, cell = np.unique(keys, return_inverse=True)
        return cells >> 32, cells & 0xFFFFFFFF, cell


def expit(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)
