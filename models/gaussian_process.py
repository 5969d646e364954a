"""A sparse Gaussian process over forms' scores, which the judge and the choice of pairs share.

The scores at some forms, the inducing points, determine all others. `Prior.basis` writes the scores
as a matrix times standard normal weights, which `laplace.posterior` can fit to votes. Votes cannot
tell a shift of all scores together, so the mean score of the inducing points is held at zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from .arrays import Floats, Indices
from .kernel import Kernel

_SKETCH_POINTS = 1000
_SKETCH_RANK = 192


@dataclass(frozen=True)
class Prior:
    kernel: Kernel
    inducing_points: Floats  # (m, features) embeddings
    kernel_means: Floats  # (m,) the mean covariance of each inducing point with all of them

    @classmethod
    def at(cls, kernel: Kernel, inducing_points: Floats) -> "Prior":
        return cls(kernel, inducing_points, kernel(inducing_points, inducing_points).mean(axis=1))

    def covariances(self, embeddings: Floats) -> tuple[Floats, Floats]:
        """Each form's (n, m) covariances with the inducing points, and its (n,) own variance."""
        raw, overall = self.kernel(embeddings, self.inducing_points), self.kernel_means.mean()
        means = raw.mean(axis=1)
        centred = raw + (overall - self.kernel_means) - means[:, None]
        return centred, self.kernel.variance(embeddings) - 2 * means + overall

    def basis(self, embeddings: Floats, inducing: Indices) -> tuple[Floats, Floats]:
        """The (n, m) basis for forms among which `inducing` numbers the inducing points.

        Also returns the Cholesky factor of their covariance, which takes weights to their scores.
        """
        covariances, _ = self.covariances(embeddings)
        nugget = (self.kernel.amplitude * self.kernel.nugget) ** 2
        covariances[inducing, np.arange(len(inducing))] += nugget
        factor = cholesky(covariances[inducing], lower=True, check_finite=False)
        return solve_triangular(factor, covariances.T, lower=True, check_finite=False).T, factor


def principal_basis(embeddings: Floats) -> Floats:
    """A basis for the default prior's strongest directions alone, in which a fit is quick."""
    prior = Prior.at(Kernel(), embeddings[:: -(-len(embeddings) // _SKETCH_POINTS)])
    among, _ = prior.covariances(prior.inducing_points)
    variances, axes = (part[..., -_SKETCH_RANK:] for part in np.linalg.eigh(among))
    return np.asarray(
        prior.covariances(embeddings)[0] @ (axes / np.sqrt(np.maximum(variances, 1e-6)))
    )
