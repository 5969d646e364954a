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
        forms = np.flatnonzero(self.counts(0))
        return forms, self.among(forms)

    def among(self, forms: Indices) -> "Pairs":
        """The same votes, numbered by places in `forms`, which must hold all that they name."""
        place = np.empty(forms.max(initial=0) + 1, np.int64)
        place[forms] = np.arange(len(forms))
        return Pairs(place[self.left], place[self.right], self.won, self.is_random)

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

    def gaps(self, values: Floats) -> Floats:
        """For each vote, the left form's value or row less the right one's."""
        return values.take(self.left, axis=0) - values.take(self.right, axis=0)

    def net(self, by_vote: Floats, forms: int) -> Floats:
        """For each of that many forms, the sum over its votes on the left less the right."""
        left, right = (np.bincount(side, by_vote, forms) for side in (self.left, self.right))
        return np.asarray(left - right, float)

    def log_likelihood(self, scores: Floats) -> float:
        return self.log_likelihood_of_gaps(self.gaps(scores))

    def log_likelihood_of_gaps(self, gaps: Floats) -> float:
        softplus = np.maximum(gaps, 0) + np.log1p(np.exp(-np.abs(gaps)))  # logaddexp is slower
        return float((self.won * gaps - softplus).sum())

    def slopes_and_curvatures(self, gaps: Floats) -> tuple[Floats, Floats]:
        """The log-likelihood's first and minus its second derivative in each vote's gap."""
        chance = expit(gaps)
        return self.won - chance, chance * (1 - chance)

    def laplacian(self, by_vote: Floats, forms: int) -> Any:
        """The sparse matrix that takes values to `net(by_vote * gaps(values))`."""
        from scipy import sparse

        rows, columns, cell = self._cells
        starts = rows.searchsorted(np.arange(forms + 1))
        links = sparse.csr_array(
            (np.bincount(cell, np.tile(by_vote, 2)), columns, starts), (forms, forms)
        )
        return sparse.diags_array(links.sum(axis=1), dtype=float) - links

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
