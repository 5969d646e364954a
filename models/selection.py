"""Active learning: choosing the pairs whose votes will teach the judge most."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from .arrays import Floats, Indices
from .gaussian_process import principal_basis
from .laplace import posterior
from .pairs import Pairs, expit

RANDOM_SHARE = 0.25  # of all pairs, so that accuracy can be measured fairly
_DUELS_EACH = 5  # votes on the average winner, before the library has its turn again
_CANDIDATES = 3000  # pairs weighed against each other
_PICKS = 10  # from one set of candidates


def random_pair(rng: np.random.Generator, forms: Indices) -> Indices:
    return rng.choice(forms, 2, replace=False)


class PairSelector:
    """The judge's Gaussian process in its strongest directions, quick enough to follow each vote.

    It starts with no votes, and never changes: `after` returns a copy that knows some. Its scores
    serve to choose pairs, and are never shown as the judge's.
    """

    def __init__(self, embeddings: Floats) -> None:
        self._basis = principal_basis(embeddings)
        self._weights: Floats = np.zeros(self._basis.shape[1])
        self._covariance: Floats = np.eye(self._basis.shape[1])
        self._counts = np.zeros(len(embeddings), np.int64)

    @property
    def scores(self) -> Floats:
        return np.asarray(self._basis @ self._weights)

    def after(self, pairs: Pairs) -> "PairSelector":
        """A copy that knows exactly these votes."""
        fit, knowing = posterior(self._basis, pairs, start=self._weights), copy(self)
        knowing._weights, knowing._covariance = fit.weights, fit.covariance
        knowing._counts = pairs.counts(len(self._basis))
        return knowing

    def ask(
        self,
        count: int,
        rng: np.random.Generator,
        library: Indices,
        winners: Indices,
        favourites: Indices,
    ) -> list[tuple[int, int, str]]:
        """Pairs of forms' numbers, each with the reason for it: random, duel or informative."""
        covariance, counts = self._covariance.copy(), self._counts.copy()
        asked: list[tuple[int, int, str]] = []
        everything = np.arange(len(counts))
        informative = self._informative(rng, covariance, everything, everything, everything[:0])
        best, unseen = np.union1d(winners, favourites), winners[counts[winners] == 0]
        duels = self._informative(rng, covariance, winners, best, unseen)
        for chance in rng.random(count):
            if chance < RANDOM_SHARE:
                (left, right), source = random_pair(rng, library), "random"
            elif len(favourites) and counts[winners].sum() < _DUELS_EACH * len(winners):
                (left, right), source = next(duels), "duel"
            else:
                (left, right), source = next(informative), "informative"
            counts[[left, right]] += 1
            asked.append((int(left), int(right), source))
        return asked

    def _informative(
        self,
        rng: np.random.Generator,
        covariance: Floats,
        firsts: Indices,
        among: Indices,
        owed: Indices,
    ) -> Iterator[Indices]:
        """Endless pairs of one of `firsts` and one of `among`, which holds them too.

        Each is the candidate whose vote would most reduce the summed variance of the scores of
        `among`. A vote's effect on the weights' `covariance` hardly depends on its outcome, so that
        is updated in place after each pick. The `owed` forms have their turns first.
        """
        basis, scores = self._basis, self.scores
        centred = basis[among] - basis[among].mean(axis=0)
        # |w @ importance|² is the mean squared change of those scores when the weights move by w.
        importance = np.linalg.cholesky(
            centred.T @ centred / len(among) + 1e-9 * np.eye(basis.shape[1])
        )
        while True:
            left, right = rng.choice(firsts, _CANDIDATES), rng.choice(among, _CANDIDATES)
            left, right = left[left != right], right[left != right]
            gaps = basis[left] - basis[right]
            moves = gaps @ covariance  # the direction in which each vote would move the weights
            effects = moves @ importance
            for _ in range(_PICKS):
                variance = (moves * gaps).sum(axis=1)  # of the difference of the two scores
                chance = expit((scores[left] - scores[right]) / np.sqrt(1 + np.pi / 8 * variance))
                information = chance * (1 - chance)
                rate = information / (1 + information * variance)  # by Sherman and Morrison
                gain, is_owed = rate * (effects**2).sum(axis=1), np.isin(left, owed)
                k = int((gain * is_owed if is_owed.any() else gain).argmax())
                owed = np.setdiff1d(owed, [left[k], right[k]])
                yield np.array([left[k], right[k]])
                move, shared = moves[k].copy(), rate[k] * (gaps @ moves[k])
                covariance -= rate[k] * np.outer(move, move)
                effects -= np.outer(shared, effects[k].copy())
                moves -= np.outer(shared, move)
                effects[k] = 0
