"""Which measures predict the votes: logistic regression on the difference between two forms."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from .laplace import posterior
from .pairs import Floats, Pairs, expit
from .ranking import rank

_PRIOR_SPREAD = 2.0  # log odds for one standard deviation of a measure
_FALSE_ALARMS = 0.04  # the share of random vote sets on which any measure is named
_FOLDS = 5


@dataclass(frozen=True)
class Effect:
    """In log odds for one standard deviation of the measure, or of its square where `is_curved`."""

    measure: int
    is_curved: bool
    size: float
    error: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.size - 1.96 * self.error, self.size + 1.96 * self.error


@dataclass(frozen=True)
class Regression:
    named: list[Effect]  # those that the votes support, fitted together, strongest first
    others: list[Effect]  # each other measure, as it would be if added to those


def standardised(values: Floats) -> Floats:
    """(forms, measures) z-scores, then those of their squares, which catch preferred amounts."""
    plain = _z(values)
    return np.hstack([plain, _z(np.minimum(plain**2, 9))])


def regress(terms: Floats, pairs: Pairs) -> Regression:
    """Add terms singly while they pass a Bonferroni bar. Measures overlap too much to fit all."""
    count, bar = terms.shape[1] // 2, -ndtri(_FALSE_ALARMS / 2 / terms.shape[1])

    def effects(chosen: list[int]) -> list[Effect]:
        sizes, errors = _fit(terms[:, chosen], pairs)
        return [Effect(k % count, k >= count, sizes[n], errors[n]) for n, k in enumerate(chosen)]

    def strength(effect: Effect) -> float:
        return abs(effect.size) / effect.error

    chosen: list[int] = []
    for _ in range(count):
        added = {k: effects([*chosen, k])[-1] for k in range(2 * count) if k not in chosen}
        best = max(added, key=lambda k: strength(added[k]))
        if strength(added[best]) < bar:
            break
        chosen.append(best)
        # A term that only stood in for the newcomers goes again.
        chosen = [
            k
            for k, effect in zip(chosen, effects(chosen), strict=True)
            if strength(effect) > bar or k == best
        ]
    named = sorted(effects(chosen), key=lambda effect: -abs(effect.size)) if chosen else []
    return Regression(named, [effects([*chosen, k])[-1] for k in range(count) if k not in chosen])


def explained_share(terms: Floats, pairs: Pairs, rng: np.random.Generator) -> tuple[float, float]:
    """R² of a ridge regression of the forms' ranking by votes: fitted, and on held-out forms."""
    voted, pairs = pairs.compacted()
    terms, scores = terms[voted], rank(pairs, len(voted)).scores

    def predicted(train: NDArray[np.bool_]) -> Floats:
        x, y = terms[train] - terms[train].mean(axis=0), scores[train]
        slopes = np.linalg.solve(x.T @ x + 10 * np.eye(x.shape[1]), x.T @ (y - y.mean()))
        return np.asarray((terms - terms[train].mean(axis=0)) @ slopes + y.mean())

    folds, held_out = rng.permutation(len(voted)) % _FOLDS, np.empty(len(voted))
    for fold in range(_FOLDS):
        held_out[folds == fold] = predicted(folds != fold)[folds == fold]
    fitted, spread = predicted(np.ones(len(voted), bool)), scores.var() + 1e-12
    return float(1 - np.mean((scores - fitted) ** 2) / spread), float(
        1 - np.mean((scores - held_out) ** 2) / spread
    )


def _fit(terms: Floats, pairs: Pairs) -> tuple[list[float], list[float]]:
    """Coefficients, and errors that allow for many votes on one form saying the same thing."""
    fit, gaps = posterior(terms * _PRIOR_SPREAD, pairs), terms[pairs.left] - terms[pairs.right]
    sizes, covariance = fit.weights * _PRIOR_SPREAD, fit.covariance * _PRIOR_SPREAD**2
    pulls = gaps * (pairs.won - expit(gaps @ sizes))[:, None]
    by_form = np.column_stack(
        [
            np.bincount(pairs.left, pull, len(terms)) + np.bincount(pairs.right, pull, len(terms))
            for pull in pulls.T
        ]
    )
    clustered = covariance @ (by_form.T @ by_form - pulls.T @ pulls) @ covariance
    return sizes.tolist(), np.sqrt(np.maximum(np.diag(covariance), np.diag(clustered))).tolist()


def _z(values: Floats) -> Floats:
    return np.asarray((values - values.mean(axis=0)) / (values.std(axis=0) + 1e-12))
