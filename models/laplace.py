"""Bayesian logistic regression on pairs, by Laplace's approximation.

The posterior is taken to be a normal distribution, centred on the most probable weights and with
the curvature that the true posterior has there.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky

from .arrays import Floats
from .newton import maximise
from .pairs import Pairs

_CONVERGED = 1e-2  # nats that a Newton step could still gain


@dataclass(frozen=True)
class Posterior:
    weights: Floats
    factor: Floats  # the lower Cholesky factor of the precision
    evidence: float  # the log probability of the votes under the prior

    @property
    def covariance(self) -> Floats:
        return _solve(self.factor, np.eye(len(self.factor), dtype=self.factor.dtype))


def posterior(
    basis: Floats, pairs: Pairs, offset: Floats | float = 0.0, start: Floats | None = None
) -> Posterior:
    """For scores = offset + basis @ weights, with a standard normal prior on the weights.

    `basis` is (forms, weights). A `start` near the answer only saves time.
    """

    def log_posterior(weights: Floats) -> float:
        return pairs.log_likelihood(offset + basis @ weights) - float(weights @ weights) / 2

    def derivatives(weights: Floats) -> tuple[Floats, Floats]:
        slope, curvature = pairs.slope_and_curvature(offset + basis @ weights)
        precision = basis.T @ (curvature.astype(basis.dtype) @ basis)
        precision[np.diag_indices_from(precision)] += 1
        factor = cholesky(precision, lower=True, overwrite_a=True, check_finite=False)
        return basis.T @ slope.astype(basis.dtype) - weights, factor

    start = np.zeros(basis.shape[1], basis.dtype) if start is None else start
    weights, height, factor = maximise(log_posterior, derivatives, _solve, start, _CONVERGED)
    return Posterior(weights, factor, height - float(np.log(np.diag(factor)).sum()))


def _solve(factor: Floats, target: Floats) -> Floats:
    return np.asarray(cho_solve((factor, True), target, check_finite=False))
