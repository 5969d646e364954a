"""Ranking forms by their votes alone: Bradley-Terry with a normal prior, and its uncertainty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg

from .arrays import Floats
from .newton import maximise
from .pairs import Pairs

PRIOR_DEVIATION = 1.5  # of scores: the better of two usual forms wins about four votes in five
_CONVERGED = 1e-8  # nats that a Newton step could still gain
_MOST_INVERTED = 1000  # forms; above this, the covariance is sampled
_SAMPLES = 16


@dataclass(frozen=True)
class Ranking:
    scores: Floats  # log-odds, with a mean of 0; a form without votes has 0
    uncertainties: Floats  # each score's standard deviation


def rank(pairs: Pairs, count: int, *, prior_deviation: float = PRIOR_DEVIATION) -> Ranking:
    """Rank `count` forms. The prior keeps unbeaten forms finite, and links separate groups."""
    prior_precision = prior_deviation**-2

    def log_posterior(scores: Floats) -> float:
        return pairs.log_likelihood(scores) - prior_precision * float(scores @ scores) / 2

    if not len(pairs):
        return Ranking(np.zeros(count), np.full(count, prior_deviation))

    def derivatives(scores: Floats) -> tuple[Floats, Any]:
        slopes, curvatures = pairs.slopes_and_curvatures(pairs.gaps(scores))
        precision = pairs.laplacian(curvatures, count) + prior_precision * sparse.eye_array(count)
        return pairs.net(slopes, count) - prior_precision * scores, precision.tocsr()

    scores, _, precision = maximise(log_posterior, derivatives, _solve, np.zeros(count), _CONVERGED)
    if count <= _MOST_INVERTED:
        variances = np.diag(np.linalg.inv(precision.toarray()))
    else:
        variances = _sampled_variances(precision, pairs, scores, prior_deviation)
    # Votes say nothing of a shift of all scores together, so its variance is left out.
    return Ranking(scores, np.sqrt(np.maximum(variances - prior_deviation**2 / count, 0)))


def _sampled_variances(
    precision: Any, pairs: Pairs, scores: Floats, prior_deviation: float
) -> Floats:
    """A score's variance given all the others, which is exact, plus that of its mean given them."""
    rng, count, diagonal = np.random.default_rng(0), len(scores), precision.diagonal()
    _, curvatures = pairs.slopes_and_curvatures(pairs.gaps(scores))
    squares = np.zeros(count)
    for _ in range(_SAMPLES):
        # This noise has the precision as its covariance, so solving gives a posterior draw.
        noise = pairs.net(np.sqrt(curvatures) * rng.standard_normal(len(pairs)), count)
        draw = _solve(precision, noise + rng.standard_normal(count) / prior_deviation, 1e-4)
        # The common shift is known in size, and one draw of it would sway every form alike.
        draw = draw - draw.mean() + prior_deviation / np.sqrt(count) * rng.choice([-1, 1])
        squares += (draw - precision @ draw / diagonal) ** 2
    return np.asarray(1 / diagonal + squares / _SAMPLES)


def _solve(precision: Any, target: Floats, tolerance: float = 1e-6) -> Floats:
    """By conjugate gradients, preconditioned with the diagonal."""
    scaling = sparse.diags_array(1 / precision.diagonal())
    return np.asarray(cg(precision, target, rtol=tolerance, M=scaling)[0])
