"""Bayesian logistic regression on pairs, by Laplace's approximation."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky

from .pairs import Floats, Pairs

_MAX_STEPS = 50
_CONVERGED = 1e-2  # nats that a Newton step could still gain


@dataclass(frozen=True)
class Posterior:
    weights: Floats
    root: Floats  # the lower Cholesky factor of the precision
    evidence: float  # the log probability of the votes under the prior

    @property
    def covariance(self) -> Floats:
        return np.asarray(
            cho_solve((self.root, True), np.eye(len(self.root), dtype=self.root.dtype))
        )


def posterior(
    basis: Floats, pairs: Pairs, offset: Floats | float = 0.0, start: Floats | None = None
) -> Posterior:
    """For scores = offset + basis @ weights, with a standard normal prior on the weights."""

    def log_posterior(weights: Floats) -> float:
        return pairs.log_likelihood(offset + basis @ weights) - float(weights @ weights) / 2

    weights = np.zeros(basis.shape[1], basis.dtype) if start is None else start
    for _ in range(_MAX_STEPS):
        slope, curvature = pairs.slope_and_curvature(offset + basis @ weights)
        precision = basis.T @ (curvature.astype(basis.dtype) @ basis)
        precision[np.diag_indices_from(precision)] += 1
        root = cholesky(precision, lower=True, overwrite_a=True, check_finite=False)
        gradient = basis.T @ slope.astype(basis.dtype) - weights
        step, height = cho_solve((root, True), gradient, check_finite=False), log_posterior(weights)
        if gradient @ step / 2 < _CONVERGED:
            return Posterior(weights + step, root, height - float(np.log(np.diag(root)).sum()))
        while log_posterior(weights + step) < height and np.abs(step).max() > 1e-9:
            step /= 2
        weights = weights + step
    raise ArithmeticError("the judge's fit did not converge")
