"""Choosing the pairs whose votes will teach most, with a judge quick enough to follow them."""

from collections.abc import Iterator
from copy import copy

import numpy as np
from numpy.typing import NDArray

from .accuracy import Accuracy, held_out_accuracy, share_right
from .kernel import Kernel
from .laplace import posterior
from .pairs import Floats, Pairs, expit

Numbers = NDArray[np.int64]

RANDOM_SHARE = 0.25  # of all pairs, so that accuracy can be measured fairly
_DUELS_EACH = 5  # votes on the average winner, before the library has its turn again
_LANDMARKS = 1000
_RANK = 192
_CANDIDATES = 3000  # pairs weighed against each other
_PICKS = 10  # from one set of candidates


def random_pair(rng: np.random.Generator, forms: Numbers) -> Numbers:
    return rng.choice(forms, 2, replace=False)


class Questioner:
    """The judge's prior, cut down to its main directions. `after` gives it the votes."""

    def __init__(self, places: Floats) -> None:
        landmarks = places[:: -(-len(places) // _LANDMARKS)]
        kernel = Kernel()
        among = kernel(landmarks, landmarks)
        variances, axes = (part[..., -_RANK:] for part in np.linalg.eigh(among))
        basis = kernel(places, landmarks) @ (axes / np.sqrt(np.maximum(variances, 1e-6)))
        self._basis = basis - basis.mean(axis=0)
        self._weights: Floats = np.zeros(basis.shape[1])
        self._covariance: Floats = np.eye(basis.shape[1])
        self._counts = np.zeros(len(places), np.int64)

    @property
    def scores(self) -> Floats:
        return np.asarray(self._basis @ self._weights)

    def after(self, pairs: Pairs) -> "Questioner":
        """A copy that knows exactly these votes."""
        fit, knowing = posterior(self._basis, pairs, start=self._weights), copy(self)
        knowing._weights, knowing._covariance = fit.weights, fit.covariance
        knowing._counts = np.bincount(
            np.append(pairs.left, pairs.right), minlength=len(self._basis)
        )
        return knowing

    def ask(
        self,
        count: int,
        rng: np.random.Generator,
        library: Numbers,
        winners: Numbers,
        favourites: Numbers,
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

    def accuracy(self, pairs: Pairs, among: NDArray[np.bool_]) -> Accuracy:
        """The held-out accuracy on the votes that `among` marks."""
        rng = np.random.default_rng(0)
        return held_out_accuracy(
            lambda train, _: self._scores_from(pairs[train]), pairs, rng, among
        )

    def agreement(self, pairs: Pairs, is_own: NDArray[np.bool_]) -> Accuracy:
        """How well the other votes predict those that `is_own` marks."""
        return share_right(self._scores_from(pairs[~is_own]), pairs[is_own])

    def _scores_from(self, pairs: Pairs) -> Floats:
        return np.asarray(self._basis @ posterior(self._basis, pairs, start=self._weights).weights)

    def _informative(
        self,
        rng: np.random.Generator,
        covariance: Floats,
        firsts: Numbers,
        among: Numbers,
        owed: Numbers,
    ) -> Iterator[Numbers]:
        """Endless pairs of one of `firsts` and one of `among`, which holds them too.

        Each cuts the doubt about the order of `among` most, given those before it. The `owed`
        forms have their turns first.
        """
        basis, scores = self._basis, self.scores
        centred = basis[among] - basis[among].mean(axis=0)
        importance = np.linalg.cholesky(
            centred.T @ centred / len(among) + 1e-9 * np.eye(basis.shape[1])
        )
        while True:
            left, right = rng.choice(firsts, _CANDIDATES), rng.choice(among, _CANDIDATES)
            left, right = left[left != right], right[left != right]
            gaps = basis[left] - basis[right]
            moves = gaps @ covariance
            effects = moves @ importance
            for _ in range(_PICKS):
                doubt = (moves * gaps).sum(axis=1)
                chance = expit((scores[left] - scores[right]) / np.sqrt(1 + np.pi / 8 * doubt))
                weight = chance * (1 - chance)
                rate = weight / (1 + weight * doubt)
                gain, is_owed = rate * (effects**2).sum(axis=1), np.isin(left, owed)
                k = int((gain * is_owed if is_owed.any() else gain).argmax())
                owed = np.setdiff1d(owed, [left[k], right[k]])
                yield np.array([left[k], right[k]])
                move, shared = moves[k].copy(), rate[k] * (gaps @ moves[k])
                covariance -= rate[k] * np.outer(move, move)
                effects -= np.outer(shared, effects[k].copy())
                moves -= np.outer(shared, move)
                effects[k] = 0
