"""The judge's last layer: a Gaussian process on features, fitted to votes on pairs."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_triangular

from .arrays import Floats, Mask
from .gaussian_process import Bases, Basis, Prior, inverted
from .kernel import Kernel, Scaling, distances
from .laplace import Posterior, posterior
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
# Among more voted forms than this, the share and two settings are chosen on a sketch with fewer
# inducing points. Not the other two, as it would choose too small a nugget and too long a scale.
_MOST_UNSKETCHED, _SKETCH_POINTS = 3000, 400
# A head that adapts a base keeps a share of the base's score, and adds a process of its own.
# The prior on that share is one of three normals: for a voter who agrees with the base, who is
# indifferent to it, or who is its opposite. Each mean has log odds for the votes to outweigh.
_SHARE_MEANS, _SHARE_DEVIATION = {0.7: 0.0, 0.0: -0.8, -0.7: -1.0}, 0.35
_DEPARTURE_AMPLITUDE = 1.1  # that process's usual amplitude
_CHUNK = 256  # forms assessed at a time, whose covariances fit in the processor's cache
_SAMPLE = 2048  # forms that set the scale of novelty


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
        parts = [self._assess(chunk) for chunk in _chunks(embeddings)]
        score, variance, novelty = map(np.concatenate, zip(*parts, strict=True))
        uncertainty = np.sqrt(np.maximum(variance, 1e-6))
        return Assessment(score, uncertainty, novelty, embeddings.astype(np.float32))

    def scores(self, features: Floats) -> Floats:
        """Those of `assess`, without the cost of their uncertainty."""
        chunks = _chunks(self.scaling.embed(features))
        return np.concatenate([self._scores(chunk) for chunk in chunks])

    def moved_to(self, scaling: Scaling) -> "Head":
        """The same taste, relative to another library's mean and spread."""
        return replace(self, scaling=scaling, base=self.base and self.base.moved_to(scaling))

    def unfamiliar(self) -> "Head":
        """The same taste, as a base whose forms make no other form count as known."""
        return replace(self, novelty_scale=1e-9)

    def _scores(self, embeddings: Floats) -> Floats:
        own = self.prior.covariances(self.prior.spacing(embeddings))[0] @ self.dual_weights
        return own if self.base is None else own + self.base_share * self.base._scores(embeddings)

    def _assess(self, embeddings: Floats) -> tuple[Floats, Floats, Floats]:
        """Scores, variances and novelties."""
        spacing = self.prior.spacing(embeddings)
        covariances, variance = self.prior.covariances(spacing)
        score, narrow = covariances @ self.dual_weights, covariances.astype(np.float32)
        variance += self.prior.kernel.variance(embeddings)
        variance -= (narrow @ self.variance_reduction * narrow).sum(axis=1)
        novelty = spacing.distances.min(axis=1) / self.novelty_scale
        if self.base is not None:
            base_score, base_variance, base_novelty = self.base._assess(embeddings)
            score += self.base_share * base_score
            variance += self.base_share**2 * base_variance
            novelty = np.minimum(novelty, base_novelty)
        return score, variance, novelty


def _chunks(embeddings: Floats) -> Iterator[Floats]:
    return (embeddings[k : k + _CHUNK] for k in range(0, len(embeddings), _CHUNK))


def fit_head(
    features: Floats,
    scaling: Scaling,
    pairs: Pairs,
    base: Head | None = None,
    stop: threading.Event | None = None,
) -> Head:
    """Fit votes on forms with these features. With `base`, learn how they depart from it.

    Setting `stop` raises InterruptedError.
    """
    counts = pairs.counts(len(features))
    # The most voted forms are the inducing points, which bounds the cost of a large library.
    voted = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    embeddings, count = scaling.embed(features[voted]), min(len(voted), MAX_INDUCING_POINTS)
    base_scores = np.zeros(len(voted)) if base is None else base.scores(features[voted])
    votes = _Votes(pairs.among(voted), base_scores, stop)
    is_sketched = len(voted) > _MOST_UNSKETCHED
    bases = Bases(embeddings, _SKETCH_POINTS if is_sketched else count)
    best = votes.fit(bases.under(Kernel()), 0) if base is None else votes.likeliest_share(bases)
    best = votes.likeliest(best, bases, "linear")
    best = votes.likeliest(best, bases, "amplitude")
    if is_sketched:
        bases = Bases(embeddings, count)
        best = votes.fit(bases.under(best.kernel), best.share, best)
    best = votes.likeliest(best, bases, "nugget")
    best = votes.likeliest(best, bases, "length_scale")

    prior, fit, whitening = best.basis.prior, best.posterior, inverted(best.basis.factor)
    left_over = inverted(fit.factor)[:, :-1] @ whitening
    sample = scaling.embed(features[:: -(-len(features) // _SAMPLE)])
    return Head(
        scaling=scaling,
        prior=prior,
        dual_weights=whitening.T @ fit.weights[:-1],
        variance_reduction=(whitening.T @ whitening - left_over.T @ left_over).astype(np.float32),
        novelty_scale=novelty_scale(sample, prior.inducing_points),
        base=base,
        base_share=best.share + _SHARE_DEVIATION * float(fit.weights[-1]),
    )


def novelty_scale(sample: Floats, inducing_points: Floats) -> float:
    """The distance within which 99% of a sample of forms have an inducing point."""
    nearest, second = np.partition(distances(sample, inducing_points), 1, axis=1)[:, :2].T
    # A form that is an inducing point would otherwise find itself.
    return float(np.quantile(np.where(nearest < 1e-3, second, nearest), 0.99)) + 1e-9


@dataclass(frozen=True)
class _Fit:
    """The posterior under one kernel. Its last weight is the base's share, standardised."""

    basis: Basis
    share: float  # the prior's mean
    posterior: Posterior

    @property
    def kernel(self) -> Kernel:
        return self.basis.prior.kernel

    def start(self, basis: Basis, share: float) -> Floats:
        """The weights with which another fit gives its inducing points the same scores."""
        weights = self.posterior.weights
        own = self.basis.matrix[: len(basis.factor), :-1] @ weights[:-1]
        return np.append(
            solve_triangular(basis.factor, own, lower=True, check_finite=False),
            weights[-1] + (self.share - share) / _SHARE_DEVIATION,
        )


@dataclass(frozen=True)
class _Votes:
    pairs: Pairs
    base_scores: Floats
    stop: threading.Event | None

    def fit(self, basis: Basis, share: float, other: _Fit | None = None) -> _Fit:
        """Another fit to the same votes saves time."""
        if self.stop is not None and self.stop.is_set():
            raise InterruptedError
        basis.matrix[:, -1] = _SHARE_DEVIATION * self.base_scores
        start = other.start(basis, share) if other else None
        like = other.posterior if other and other.basis.matrix.shape == basis.matrix.shape else None
        found = posterior(basis.matrix, self.pairs, share * self.base_scores, start, like)
        return _Fit(basis, share, found)

    def likeliest_share(self, bases: Bases) -> _Fit:
        usual, *unusual = _SHARE_MEANS
        first = self.fit(bases.under(Kernel(amplitude=_DEPARTURE_AMPLITUDE)), usual)
        fits = [first, *(self.fit(first.basis, share, first) for share in unusual)]
        return max(fits, key=lambda fit: fit.posterior.evidence + _SHARE_MEANS[fit.share])

    def likeliest(self, best: _Fit, bases: Bases, setting: str) -> _Fit:
        """That fit, or one with a convincing other value for one of the kernel's settings."""
        usual, evidence = getattr(best.kernel, setting), best.posterior.evidence
        is_less_likelier = False
        for value in _CHOICES[setting]:
            if value > usual and is_less_likelier:  # the evidence has one peak, which lies behind
                break
            if setting == "amplitude":
                basis = best.basis.at_amplitude(value)
            else:
                basis = bases.under(replace(best.kernel, **{setting: value}))
            other = self.fit(basis, best.share, best)
            is_less_likelier |= other.posterior.evidence > evidence
            if other.posterior.evidence > best.posterior.evidence + _CONVINCING:
                best = other
        return best
