"""Votes as arrays, and the likelihood that every model here gives them.

The left form wins with probability expit(left score - right score). A tie is half a win each way.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Floats, Indices, Mask


@dataclass(frozen=True)
class Pairs:
    left: Indices  # forms' numbers
    right: Indices
    won: Floats  # 1 where the left form won, 0 where it lost, 0.5 for a tie
    is_random: Mask  # no judge chose the pair, so it is fair for measuring accuracy

    def __len__(self) -> int:
        return len(self.won)

    def __getitem__(self, which: Any) -> "Pairs":
        return Pairs(self.left[which], self.right[which], self.won[which], self.is_random[which])

    def compacted(self) -> tuple[Indices, "Pairs"]:
        """The forms that were voted on, and the same votes with only those numbered."""
        forms, numbers = np.unique([self.left, self.right], return_inverse=True)
        left, right = numbers.reshape(2, -1)
        return forms, Pairs(left, right, self.won, self.is_random)

    def counts(self, forms: int) -> Indices:
        """How many votes each of that many forms took part in."""
        return np.bincount(np.append(self.left, self.right), minlength=forms)

    @cached_property
    def pair_numbers(self) -> Indices:
        """A number for each vote, shared by those on the same two forms, on whichever sides."""
        low, high = np.sort([self.left, self.right], axis=0)
        return np.unique(low << 32 | high, return_inverse=True)[1]

    def merged(self) -> "Pairs":
        """One entry for each two forms that met, whose `won` is the mean of their votes."""
        number = self.pair_numbers
        first = self[np.unique(number, return_index=True)[1]]
        won = np.where(self.left == first.left[number], self.won, 1 - self.won)
        mean = np.bincount(number, won, len(first)) / np.bincount(number)
        return Pairs(first.left, first.right, mean, first.is_random)

    def clustered_covariance(self, terms: Floats) -> Floats:
        """The (k, k) covariance of the sum of (votes, k) centred terms, where any two votes that
        share a form may be correlated. This is the dyadic cluster-robust estimate."""

        def summed_by(labels: Indices, values: Floats) -> Floats:
            return np.column_stack([np.bincount(labels, column) for column in values.T])

        by_form = summed_by(np.append(self.left, self.right), np.vstack([terms, terms]))
        by_pair = summed_by(self.pair_numbers, terms)  # which both of its forms have counted
        return np.asarray(by_form.T @ by_form - by_pair.T @ by_pair)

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
    def _cells(self) -> tuple[Indices, ...]:
        """The rows and columns where forms have met, and each vote's cell either way round."""
        keys = np.append(self.left << 32 | self.right, self.right << 32 | self.left)
        cells, cell = np.unique(keys, return_inverse=True)
        return cells >> 32, cells & 0xFFFFFFFF, cell


def expit(x: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(x / 2)


def simulated_pairs(scores: Floats, rng: np.random.Generator) -> Pairs:
    """Votes on random pairs by a voter with these scores, 17 a form as in the experiment."""
    count = 17 * len(scores)
    left = rng.integers(len(scores), size=count)
    right = (left + rng.integers(1, len(scores), size=count)) % len(scores)
    won = rng.random(count) < expit(scores[left] - scores[right])
    return Pairs(left, right, won.astype(float), np.ones(count, bool))
