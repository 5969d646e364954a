"""A sparse Gaussian process over forms' scores, which the judge and the choice of pairs share.

The scores at some forms, the inducing points, determine all others. A `Basis` writes the scores
as a matrix times standard normal weights, which `laplace.posterior` can fit to votes. Votes cannot
tell a shift of all scores together, so the mean score of the inducing points is held at zero.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dtrtri

from .arrays import Floats
from .kernel import Kernel, Spacing, squares

_SKETCH_POINTS = 1000
_SKETCH_RANK = 192
_MOST_IN_DOUBLE = 600  # forms; a basis for more is in single precision, which is twice as quick
_CHUNK = 512  # forms at a time, whose covariances fit in the processor's cache
_STRIP = 256  # columns of a triangular product that are worked out at a time


@dataclass(frozen=True)
class Prior:
    kernel: Kernel
    inducing_points: Floats  # (m, features) embeddings
    kernel_means: Floats  # (m,) the mean covariance of each inducing point with all of them

    @classmethod
    def at(cls, kernel: Kernel, points: Floats, among: Spacing) -> tuple["Prior", Floats]:
        """With the (m, m) covariances of its inducing points, which lack the nugget."""
        raw = kernel(among)
        prior = cls(kernel, points, raw.mean(axis=1))
        return prior, prior._centred(raw)[0]

    def spacing(self, embeddings: Floats) -> Spacing:
        """Against the inducing points."""
        return Spacing.of(embeddings, self.inducing_points, self._squares)

    def covariances(self, spacing: Spacing) -> tuple[Floats, Floats]:
        """Forms' (n, m) covariances with the inducing points, and what holding the mean at zero
        adds to their (n,) own variances."""
        return self._centred(self.kernel(spacing))

    def _centred(self, raw: Floats) -> tuple[Floats, Floats]:
        means, overall = raw.mean(axis=1), self.kernel_means.mean()
        raw += (overall - self.kernel_means).astype(raw.dtype, copy=False)
        raw -= means[:, None]
        return raw, overall - 2 * means

    @cached_property
    def _squares(self) -> Floats:
        return squares(self.inducing_points)


@dataclass(frozen=True)
class Basis:
    prior: Prior
    factor: Floats  # (m, m) of the inducing points' covariance; it takes weights to their scores
    matrix: Floats  # (forms, m + 1); the last column is for the caller to fill

    def at_amplitude(self, amplitude: float) -> "Basis":
        ratio = amplitude / self.prior.kernel.amplitude
        kernel = replace(self.prior.kernel, amplitude=amplitude)
        prior = replace(self.prior, kernel=kernel, kernel_means=self.prior.kernel_means * ratio**2)
        return Basis(prior, self.factor * ratio, self.matrix * ratio)


class Bases:
    """The basis of some forms under any kernel. The first `count` are the inducing points."""

    def __init__(self, embeddings: Floats, count: int) -> None:
        self._points, self._forms = embeddings[:count], len(embeddings)
        self._among = Spacing.of(self._points, self._points)
        self._type: type[np.floating[Any]] = (
            np.float32 if self._forms > _MOST_IN_DOUBLE else np.float64
        )
        rounded: Floats = embeddings.astype(self._type)
        self._rest = {
            k: Spacing.of(rounded[k : k + _CHUNK], rounded[:count])
            for k in range(count, self._forms, _CHUNK)
        }

    def under(self, kernel: Kernel) -> Basis:
        prior, among = Prior.at(kernel, self._points, self._among)
        count = len(among)
        among.flat[:: count + 1] += (kernel.amplitude * kernel.nugget) ** 2
        factor = cholesky(among.T, lower=True, overwrite_a=True, check_finite=False)
        matrix = np.zeros((self._forms, count + 1), self._type)
        matrix[:count, :count] = factor
        if self._rest:
            # SciPy's triangular solver would hold the GIL, and NumPy's products do not.
            upper = inverted(factor).T.astype(self._type)
            for row, spacing in self._rest.items():
                covariances, rows = prior.covariances(spacing)[0], matrix[row : row + _CHUNK, :-1]
                for k in range(0, count, _STRIP):
                    end = k + _STRIP
                    rows[:, k:end] = covariances[:, :end] @ upper[:end, k:end]
        return Basis(prior, factor, matrix)


def inverted(factor: Floats) -> Floats:
    """The inverse of a lower Cholesky factor."""
    return np.asarray(dtrtri(factor, lower=True)[0])


def principal_basis(embeddings: Floats) -> Floats:
    """A basis for the default prior's strongest directions alone, in which a fit is quick."""
    points = embeddings[:: -(-len(embeddings) // _SKETCH_POINTS)]
    prior, among = Prior.at(Kernel(), points, Spacing.of(points, points))
    variances, axes = (part[..., -_SKETCH_RANK:] for part in np.linalg.eigh(among))
    axes = axes / np.sqrt(np.maximum(variances, 1e-6))
    if len(points) == len(embeddings):
        return np.asarray(among @ axes)
    chunks = (embeddings[k : k + _CHUNK] for k in range(0, len(embeddings), _CHUNK))
    return np.vstack([prior.covariances(prior.spacing(chunk))[0] @ axes for chunk in chunks])
