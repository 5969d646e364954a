"""The judge's last layer: a Gaussian process on features, fitted to votes on pairs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from .arrays import Floats, Indices, Mask
from .gaussian_process import Prior
from .kernel import Kernel, Scaling, distances
from .laplace import posterior
from .pairs import Pairs

MAX_INDUCING_POINTS = 1200
# Each of the kernel's settings is tried in turn at these values, and a value is kept if the votes
# are _CONVINCING nats likelier under it.
_CHOICES = {
    "linear": (0.15, 1.1),
    "amplitude": (0.3, 0.75, 3.0),
    "nugget": (0.06, 0.45),
    "length_scale": (0.7, 2.2),
}
_CONVINCING = 1.0
# A head that adapts a base keeps a share of the base's score, and adds a process of its own.
# The prior on that share is one of three normals: for a voter who agrees with the base, who is
# indifferent to it, or who is its opposite. Each mean has log odds for the votes to outweigh.
_SHARE_MEANS, _SHARE_DEVIATION = {0.7: 0.0, 0.0: -0.8, -0.7: -1.0}, 0.35
_DEPARTURE_AMPLITUDE = 1.1  # that process's usual amplitude
_CHUNK = 2048  # forms assessed at a time, which bounds the memory


@dataclass(frozen=True)
class Assessment:
    """What a judge makes of n forms."""

    score: Floats  # log odds of beating the average voted form
    uncertainty: Floats  # the score's standard deviation
    novelty: Floats  # distance to the nearest voted form; 99% of the study's forms are below 1
    embedding: Floats  # (n, features)

    @property
    def is_outside(self) -> Mask:
        return self.novelty > 1


@dataclass(frozen=True)
class Head:
    """With k a form's covariances with the inducing points, its score is k · dual_weights, and its
    variance is the prior's less k · variance_reduction · k."""

    scaling: Scaling
    prior: Prior
    dual_weights: Floats  # (m,)
    variance_reduction: Floats  # (m, m)
    novelty_scale: float  # the distance at which novelty is 1
    base: "Head | None" = None  # the taste that this one adapts
    base_share: float = 0.0

    def assess(self, features: Floats) -> Assessment:
        embeddings = self.scaling.embed(features)
        starts = range(0, len(embeddings), _CHUNK)
        parts = [self._assess(embeddings[k : k + _CHUNK]) for k in starts]
        score, variance, novelty = np.concatenate(parts, axis=1)
        uncertainty = np.sqrt(np.maximum(variance, 1e-6))
        return Assessment(score, uncertainty, novelty, embeddings.astype(np.float32))

    def moved_to(self, scaling: Scaling) -> "Head":
        """The same taste, relative to another library's mean and spread."""
        return replace(self, scaling=scaling, base=self.base and self.base.moved_to(scaling))

    def unfamiliar(self) -> "Head":
        """The same taste, as a base whose forms make no other form count as known."""
        return replace(self, novelty_scale=1e-9)

    def _assess(self, embeddings: Floats) -> Floats:
        """(3, n) scores, variances and novelties."""
        covariances, variance = self.prior.covariances(embeddings)
        score, narrow = covariances @ self.dual_weights, covariances.astype(np.float32)
        variance = variance - (narrow @ self.variance_reduction * narrow).sum(axis=1)
        novelty = distances(embeddings, self.prior.inducing_points).min(axis=1) / self.novelty_scale
        if self.base is not None:
            base_score, base_variance, base_novelty = self.base._assess(embeddings)
            score = score + self.base_share * base_score
            variance = variance + self.base_share**2 * base_variance
            novelty = np.minimum(novelty, base_novelty)
        return np.array([score, variance, novelty])


def fit_head(features: Floats, scaling: Scaling, pairs: Pairs, base: Head | None = None) -> Head:
    """Fit votes on forms with these features. With `base`, learn how they depart from it."""
    voted, pairs = pairs.compacted()
    embeddings = scaling.embed(features[voted])
    # The most voted forms are the inducing points, which bounds the cost of a large library.
    inducing = np.argsort(-pairs.counts(len(voted)), kind="stable")[:MAX_INDUCING_POINTS]
    base_scores = np.zeros(len(voted)) if base is None else base.assess(features[voted]).score

    kernel = Kernel() if base is None else Kernel(amplitude=_DEPARTURE_AMPLITUDE)
    means = list(_SHARE_MEANS)[: 1 if base is None else None]
    fits = (_Fit(embeddings, inducing, pairs, base_scores, kernel, mean, None) for mean in means)
    best = max(fits, key=lambda fit: fit.posterior.evidence + _SHARE_MEANS[fit.share])
    for name, values in _CHOICES.items():
        kernel = best.prior.kernel
        for value in values:
            best = best.or_better(replace(kernel, **{name: value}))

    identity, fit = np.eye(len(inducing)), best.posterior
    inverse = solve_triangular(best.factor, identity, lower=True)
    return Head(
        scaling=scaling,
        prior=best.prior,
        dual_weights=inverse.T @ fit.weights[:-1],
        variance_reduction=(inverse.T @ (identity - fit.covariance[:-1, :-1]) @ inverse).astype(
            np.float32
        ),
        novelty_scale=novelty_scale(
            scaling.embed(features[:: -(-len(features) // _CHUNK)]), embeddings[inducing]
        ),
        base=base,
        base_share=best.share + _SHARE_DEVIATION * float(fit.weights[-1]),
    )


def novelty_scale(sample: Floats, inducing_points: Floats) -> float:
    """The distance within which 99% of a sample of forms have an inducing point."""
    nearest, second = np.partition(distances(sample, inducing_points), 1, axis=1)[:, :2].T
    # A form that is an inducing point would otherwise find itself.
    return float(np.quantile(np.where(nearest < 1e-3, second, nearest), 0.99)) + 1e-9


class _Fit:
    """The posterior under one kernel. Its last weight is the base's share, standardised."""

    def __init__(
        self,
        embeddings: Floats,
        inducing: Indices,
        pairs: Pairs,
        base_scores: Floats,
        kernel: Kernel,
        share: float,
        guess: Floats | None,
    ) -> None:
        """`guess` holds another fit's scores, from which Newton's method needs fewer steps."""
        self._given = embeddings, inducing, pairs, base_scores
        self.share = share
        self.prior = Prior.at(kernel, embeddings[inducing])
        basis, self.factor = self.prior.basis(embeddings, inducing)
        start = None
        if guess is not None:
            start = np.append(solve_triangular(self.factor, guess[inducing], lower=True), 0)
        columns = np.ascontiguousarray(np.column_stack([basis, _SHARE_DEVIATION * base_scores]))
        self.posterior = posterior(columns, pairs, share * base_scores, start)
        self._scores = basis @ self.posterior.weights[:-1]

    def or_better(self, kernel: Kernel) -> "_Fit":
        other = _Fit(*self._given, kernel, self.share, self._scores)
        return other if other.posterior.evidence > self.posterior.evidence + _CONVINCING else self
