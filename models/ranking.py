"""Ranking forms by their votes alone: Bradley-Terry with a normal prior, and its uncertainty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from .pairs import Floats, Pairs, expit

PRIOR_SPREAD = 1.5  # of scores: the better of two usual forms wins about four votes in five
_MAX_STEPS = 100
_CONVERGED = 1e-8  # nats that a Newton step could still gain
_MOST_INVERTED = 1000  # forms; above this, the covariance is sampled
_SAMPLES = 16


@dataclass(frozen=True)
class Ranking:
    scores: Floats  # log-odds, with a mean of 0; a form without votes has 0
    spreads: Floats  # each score's standard deviation


def rank(pairs: Pairs, count: int, *, prior_spread: float = PRIOR_SPREAD) -> Ranking:
    """Rank `count` forms. The prior keeps unbeaten forms finite, and links separate groups."""
    stiffness = prior_spread**-2

    def log_posterior(scores: Floats) -> float:
        return pairs.log_likelihood(scores) - stiffness * float(scores @ scores) / 2

    if not len(pairs):
        return Ranking(np.zeros(count), np.full(count, prior_spread))
    scores: Floats = np.zeros(count)
    for _ in range(_MAX_STEPS):
        slope, curvature = pairs.slope_and_curvature(scores)
        precision = (curvature + stiffness * sparse.eye_array(count)).tocsr()
        gradient = slope - stiffness * scores
        step, height = _solve(precision, gradient, 1e-6), log_posterior(scores)
        if gradient @ step / 2 < _CONVERGED:
            if count <= _MOST_INVERTED:
                variances = np.diag(np.linalg.inv(precision.toarray()))
            else:
                variances = _sampled_variances(precision, pairs, scores, prior_spread)
            # Votes say nothing of a shift of all scores together, so that doubt is left out.
            variances = np.maximum(variances - prior_spread**2 / count, 0)
            return Ranking(scores + step, np.sqrt(variances))
        while log_posterior(scores + step) < height and np.abs(step).max() > 1e-9:
            step = step / 2
        scores = scores + step
    raise ArithmeticError("the ranking did not converge")


def _sampled_variances(precision: Any, pairs: Pairs, scores: Floats, prior_spread: float) -> Floats:
    """A score's variance given all the others, which is exact, plus that of its mean given them."""
    rng, count, diagonal = np.random.default_rng(0), len(scores), precision.diagonal()
    chance = expit(scores[pairs.left] - scores[pairs.right])
    squares = np.zeros(count)
    for _ in range(_SAMPLES):
        # This noise has the precision as its covariance, so solving gives a posterior draw.
        pulls = np.sqrt(chance * (1 - chance)) * rng.standard_normal(len(pairs))
        noise = np.bincount(pairs.left, pulls, count) - np.bincount(pairs.right, pulls, count)
        draw = _solve(precision, noise + rng.standard_normal(count) / prior_spread, 1e-4)
        # The common shift is known in size, and one draw of it would sway every form alike.
        draw = draw - draw.mean() + prior_spread / np.sqrt(count) * rng.choice([-1, 1])
        squares += (draw - precision @ draw / diagonal) ** 2
    return np.asarray(1 / diagonal + squares / _SAMPLES)


def _solve(precision: Any, target: Floats, tolerance: float) -> Floats:
    scaling = sparse.diags_array(1 / precision.diagonal())
    return np.asarray(cg(precision, target, rtol=tolerance, M=scaling)[0])
