"""Active learning: choosing the pairs whose votes will teach the judge most."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from .arrays import Floats, Indices
from .gaussian_process import principal_basis
from .laplace import Posterior, most_probable, posterior
from .pairs import Pairs, expit
from .seen import Seen

RANDOM_SHARE = 0.25  # of all pairs, so that accuracy can be measured fairly
_DUELS_EACH = 5  # votes on the average winner, before the library has its turn again
_CANDIDATES = 3000  # pairs weighed against each other
_PICKS = 10  # from one set of candidates
# After a search, votes go to forms that may be in this top share, by this many draws of a taste.
_BEST_SHARE, _DRAWS, _LEAST_STAKE = 0.05, 64, 0.005


class PairSelector:
    """The judge's Gaussian process in its strongest directions, quick enough to follow each vote.

    It starts with no votes, and never changes: `after` returns a copy that knows some. Its scores
    serve to choose pairs, and are never shown as the judge's.
    """

    def __init__(self, embeddings: Floats) -> None:
        self._basis = principal_basis(embeddings)
        size = self._basis.shape[1]
        self._fit = Posterior(np.zeros(size), np.eye(size), 0.0)
        self._counts = np.zeros(len(embeddings), np.int64)

    @property
    def scores(self) -> Floats:
        return np.asarray(self._basis @ self._fit.weights)

    def after(self, pairs: Pairs) -> "PairSelector":
        """A copy that knows exactly these votes."""
        knowing, like = copy(self), self._fit if self._counts.any() else None
        knowing._fit = posterior(self._basis, pairs, start=self._fit.weights, like=like)
        knowing._counts = pairs.counts(len(self._basis))
        return knowing

    def scores_after(self, pairs: Pairs) -> Floats:
        """Those of `after`, but sooner if these are much the same votes as it knows."""
        return np.asarray(self._basis @ most_probable(self._basis, pairs, self._fit))

    def ask(
        self,
        count: int,
        rng: np.random.Generator,
        library: Indices,
        winners: Indices,
        favourites: Indices,
        seen: Seen,
    ) -> list[tuple[int, int, str]]:
        """Pairs of forms' numbers, each with the reason for it: random, duel or informative.

        None is in `seen` while fresh ones remain, and they are added to it.
        """
        covariance, counts = self._fit.covariance, self._counts.copy()
        asked: list[tuple[int, int, str]] = []
        everything = np.arange(len(counts))
        stakes = self._stakes(rng) if len(winners) else np.ones(len(counts))
        informative = self._informative(rng, covariance, seen, everything, stakes, everything[:0])
        unseen = winners[counts[winners] == 0]
        duels = self._informative(
            rng,
            covariance,
            seen,
            winners,
            np.isin(everything, [*winners, *favourites]) * 1.0,
            unseen,
        )
        for chance in rng.random(count):
            is_duel = len(favourites) and counts[winners].sum() < _DUELS_EACH * len(winners)
            if chance < RANDOM_SHARE and len(pair := seen.fresh_pair(rng, library, library)):
                source = "random"
            elif is_duel and len(pair := next(duels, everything[:0])):
                source = "duel"
            elif len(pair := next(informative, everything[:0])):
                source = "informative"
            else:
                pair, source = seen.any_pair(rng, library, library), "random"
            left, right = pair.tolist()
            counts[pair] += 1
            seen.add(left, right)
            asked.append((left, right, source))
        return asked

    def _stakes(self, rng: np.random.Generator) -> Floats:
        """How much each form's score matters to search: mostly, its chance to be among the best."""
        weights, factor = self._fit.weights, np.linalg.cholesky(self._fit.covariance)
        drawn = self._basis @ (weights[:, None] + factor @ rng.normal(size=(len(weights), _DRAWS)))
        is_best = drawn >= np.quantile(drawn, 1 - _BEST_SHARE, axis=0)
        return np.asarray(is_best.mean(axis=1) + _LEAST_STAKE)

    def _informative(
        self,
        rng: np.random.Generator,
        covariance: Floats,
        seen: Seen,
        firsts: Indices,
        stakes: Floats,
        owed: Indices,
    ) -> Iterator[Indices]:
        """Pairs of one of `firsts` and any form with a stake, until no fresh one is left.

        Each is the candidate whose vote would most reduce the variance of the scores, summed by
        their stakes. A vote's effect on the weights' `covariance` hardly depends on its outcome, so
        that is updated in place after each pick. The `owed` forms have their turns first.
        """
        basis, scores, among = self._basis, self.scores, np.flatnonzero(stakes)
        shares = stakes[among] / stakes.sum()
        spread = basis[among]
        spread -= shares @ spread
        spread *= np.sqrt(shares)[:, None]
        # w @ importance @ w is the mean squared change of those scores when the weights move by w.
        importance = spread.T @ spread
        while True:
            left, right = seen.candidates(rng, firsts, among, _CANDIDATES)
            if not len(left):
                return
            if len(firsts) == len(among):  # so that enough candidates have both forms at stake
                likely = rng.choice(among, (2, _CANDIDATES // 2), p=shares)
                left, right = np.hstack([[left[::2], right[::2]], likely])
            gaps, known = basis[left] - basis[right], covariance.copy()
            moves = gaps @ known  # the direction in which each vote would move the weights
            variance = np.vecdot(moves, gaps)  # of the difference of the two scores
            effect = np.vecdot(moves @ importance, moves)
            for _ in range(_PICKS):
                if not (is_fresh := seen.fresh(left, right)).any():
                    break
                chance = expit((scores[left] - scores[right]) / np.sqrt(1 + np.pi / 8 * variance))
                information = chance * (1 - chance)
                rate = information / (1 + information * variance)  # by Sherman and Morrison
                gain, is_owed = rate * effect, is_fresh & np.isin(left, owed)
                k = int(np.where(is_owed if is_owed.any() else is_fresh, gain, -1).argmax())
                owed = np.setdiff1d(owed, [left[k], right[k]])
                yield np.array([left[k], right[k]])
                # Each candidate's move loses `shared` times this one's.
                move = known @ gaps[k]
                overlap, alike = gaps @ move, gaps @ (known @ (importance @ move))
                shared, learnt = rate[k] * overlap, rate[k] * np.outer(move, move)
                effect = effect - 2 * shared * alike + shared**2 * effect[k]
                variance = variance - shared * overlap
                known -= learnt
                covariance -= learnt
