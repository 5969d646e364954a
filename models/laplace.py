"""Bayesian logistic regression on pairs, by Laplace's approximation.

The posterior is taken to be a normal distribution, centred on the most probable weights and with
the curvature that the true posterior has there.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, cholesky
from scipy.sparse.linalg import LinearOperator, cg

from .arrays import Floats
from .newton import maximise
from .pairs import Pairs

_CONVERGED = 1e-2  # nats that a Newton step could still gain
_NEARLY = 0.3  # likewise, from where one more rough step nearly always gets within that
_ROUGH, _MOST_ITERATIONS = 0.05, 30  # of conjugate gradients, for such a step
_DEAR = 3e8  # multiplications, from which a precision takes longer than rough steps do
_CHEAP = 1e7  # multiplications, which take less time than setting up a sparse matrix
_STRIP = 256  # columns of a symmetric product that are worked out at a time


@dataclass(frozen=True)
class Posterior:
    weights: Floats
    factor: Floats  # the lower Cholesky factor of the precision
    evidence: float  # the log probability of the votes under the prior

    @property
    def covariance(self) -> Floats:
        return _solve(self.factor, np.eye(len(self.factor)))


def posterior(
    basis: Floats,
    pairs: Pairs,
    offset: Floats | None = None,
    start: Floats | None = None,
    like: Posterior | None = None,
) -> Posterior:
    """For scores = offset + basis @ weights, with a standard normal prior on the weights.

    `basis` is (forms, weights), and the large products have its precision. A `start` near the
    answer only saves time, as does a posterior whose curvature is `like` this one's.
    """
    model = _Model(basis, pairs, offset)
    start = np.zeros(basis.shape[1]) if start is None else start
    if basis.size * basis.shape[1] > _DEAR:
        start = model.approach(start, like.factor if like else model.exactly(start)[1], _NEARLY)
    weights, height, factor = maximise(model.height, model.exactly, _solve, start, _CONVERGED)
    return Posterior(weights, factor, height - float(np.log(np.diag(factor)).sum()))


def most_probable(basis: Floats, pairs: Pairs, like: Posterior) -> Floats:
    """A posterior's weights alone, which is quick given one from much the same votes."""
    return _Model(basis, pairs, None).approach(like.weights, like.factor, _CONVERGED)


class _Model:
    """The log posterior and its derivatives, through G: the (votes, weights) gaps of the basis."""

    def __init__(self, basis: Floats, pairs: Pairs, offset: Floats | None) -> None:
        self._pairs, self._offset = pairs, 0.0 if offset is None else pairs.gaps(offset)
        # G itself is kept where it is small. Otherwise products go by way of the forms.
        self._is_by_vote = len(pairs) <= max(1.5 * len(basis), _CHEAP / basis.shape[1] ** 2)
        self._matrix = pairs.gaps(basis) if self._is_by_vote else basis

    def height(self, weights: Floats) -> float:
        gaps = self._offset + self._times(weights)
        return self._pairs.log_likelihood_of_gaps(gaps) - float(weights @ weights) / 2

    def exactly(self, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient, and the Cholesky factor of the precision."""
        gradient, curvatures = self._derivatives(weights)
        precision = self._weighted_square(curvatures).astype(float, copy=False)
        precision.flat[:: len(precision) + 1] += 1
        return gradient, cholesky(precision, lower=True, overwrite_a=True, check_finite=False)

    def approach(self, start: Floats, factor: Floats, tolerance: float) -> Floats:
        """Newton's method with no precision written out: `factor` is that of a similar one."""
        guide = LinearOperator(factor.shape, lambda x: _solve(factor, x), dtype=float)

        def step(curvatures: Floats, gradient: Floats) -> Floats:
            def bent(x: Floats) -> Floats:
                return x + self._transposed_times(curvatures * self._times(x))

            precision = LinearOperator(factor.shape, bent, dtype=float)
            found, _ = cg(precision, gradient, rtol=_ROUGH, maxiter=_MOST_ITERATIONS, M=guide)
            return np.asarray(found)

        return maximise(self.height, self._derivatives, step, start, tolerance)[0]

    def _derivatives(self, weights: Floats) -> tuple[Floats, Floats]:
        slopes, curvatures = self._pairs.slopes_and_curvatures(self._offset + self._times(weights))
        return self._transposed_times(slopes) - weights, curvatures

    def _times(self, weights: Floats) -> Floats:
        product = (self._matrix @ weights.astype(self._matrix.dtype)).astype(float, copy=False)
        return product if self._is_by_vote else self._pairs.gaps(product)

    def _transposed_times(self, by_vote: Floats) -> Floats:
        by_row = by_vote if self._is_by_vote else self._pairs.net(by_vote, len(self._matrix))
        return np.asarray(by_row.astype(self._matrix.dtype) @ self._matrix, float)

    def _weighted_square(self, curvatures: Floats) -> Floats:
        """The lower triangle of Gᵀ · diag(curvatures) · G, in the order that LAPACK reads."""
        matrix, size = self._matrix, self._matrix.shape[1]
        if self._is_by_vote:
            rooted = matrix * np.sqrt(curvatures, dtype=matrix.dtype)[:, None]
            return np.asarray((rooted.T @ rooted).T)
        laplacian = self._pairs.laplacian(curvatures, len(matrix)).astype(matrix.dtype)
        upper = np.zeros((size, size), matrix.dtype)
        for k in range(0, size, _STRIP):
            upper[k : k + _STRIP, k:] = (laplacian @ matrix[:, k : k + _STRIP]).T @ matrix[:, k:]
        return upper.T


def _solve(factor: Floats, target: Floats) -> Floats:
    return np.asarray(cho_solve((factor, True), target, check_finite=False))
