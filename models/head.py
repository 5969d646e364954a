"""The judge's last layer: a Gaussian process on features, fitted to votes on pairs."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from .kernel import Kernel, Scaling, distances
from .laplace import posterior
from .pairs import Floats, Pairs

MAX_LANDMARKS = 1200
# Each setting is tried in turn, and kept if the votes are that many nats likelier under it.
_CHOICES = {
    "linear": (0.15, 1.1),
    "strength": (0.3, 0.75, 3.0),
    "whim": (0.06, 0.45),
    "length": (0.7, 2.2),
}
_SHARE, _SHARE_SPREAD = 0.7, 0.35  # the prior on how much of a base's score carries over
_DEPARTURE = 1.1  # the kernel's usual strength on top of a base
_CONVINCING = 1.0
_CHUNK = 2048  # forms assessed at a time


@dataclass(frozen=True)
class Assessment:
    """Scores are log odds against the mean voted form, and `spread` is their standard deviation."""

    score: Floats
    spread: Floats
    strangeness: Floats  # distance from what was voted on; nearly all library forms are below 1
    place: Floats  # (n, features), in which library forms lie about √2 apart

    @property
    def is_outside(self) -> NDArray[np.bool_]:
        return self.strangeness > 1


@dataclass(frozen=True)
class Head:
    scaling: Scaling
    kernel: Kernel
    landmarks: Floats  # places of voted forms
    means: Floats  # the kernel's mean over the landmarks, at each landmark
    pull: Floats  # each landmark's weight in the score
    shrink: Floats  # (landmarks, landmarks) what the votes take off the prior's variance
    usual_gap: float  # from a library form to its nearest landmark, at the most
    base: "Head | None" = None  # the taste that this one adapts
    base_share: float = 0.0

    def assess(self, features: Floats) -> Assessment:
        places = self.scaling.places(features)
        parts = [self._assess(places[k : k + _CHUNK]) for k in range(0, len(places), _CHUNK)]
        score, variance, strangeness = np.concatenate(parts, axis=1)
        return Assessment(
            score, np.sqrt(np.maximum(variance, 1e-6)), strangeness, places.astype(np.float32)
        )

    def _assess(self, places: Floats) -> Floats:
        k = self.kernel(places, self.landmarks)
        mean = k.mean(axis=1)
        k = _centred(k, self.means)
        narrow = k.astype(np.float32)
        variance = (
            self.kernel.own(places)
            - 2 * mean
            + self.means.mean()
            - (narrow @ self.shrink * narrow).sum(axis=1)
        )
        score, strangeness = (
            k @ self.pull,
            distances(places, self.landmarks).min(axis=1) / self.usual_gap,
        )
        if self.base is not None:
            base_score, base_variance, base_strangeness = self.base._assess(places)
            score, variance = (
                score + self.base_share * base_score,
                variance + self.base_share**2 * base_variance,
            )
            strangeness = np.minimum(strangeness, base_strangeness)
        return np.array([score, variance, strangeness])

    def moved_to(self, scaling: Scaling) -> "Head":
        """The same taste, relative to another library's mean and spread."""
        return replace(self, scaling=scaling, base=self.base and self.base.moved_to(scaling))

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        arrays = {
            "centre": self.scaling.centre,
            "scale": np.array(self.scaling.scale),
            "kernel": np.array(astuple(self.kernel)),
            "landmarks": self.landmarks,
            "means": self.means,
            "pull": self.pull,
            "shrink": self.shrink,
            "numbers": np.array([self.usual_gap, self.base_share]),
        }
        own = {prefix + name: array for name, array in arrays.items()}
        return own | (self.base.to_arrays(prefix + "base.") if self.base else {})

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]], prefix: str) -> "Head":
        a = {name.removeprefix(prefix): array for name, array in arrays.items()}
        base = cls.from_arrays(arrays, prefix + "base.") if prefix + "base.pull" in arrays else None
        return cls(
            Scaling(a["centre"], float(a["scale"])),
            Kernel(*a["kernel"]),
            a["landmarks"],
            a["means"],
            a["pull"],
            a["shrink"],
            a["numbers"][0],
            base,
            a["numbers"][1],
        )


def fit_head(features: Floats, scaling: Scaling, pairs: Pairs, base: Head | None = None) -> Head:
    """Fit votes on forms with these features. With `base`, learn how they depart from it."""
    voted, pairs = pairs.compacted()
    places = scaling.places(features[voted])
    # The most voted forms are the landmarks, which bounds the cost of a large library.
    order = np.argsort(-np.bincount(np.append(pairs.left, pairs.right)), kind="stable")
    landmarks = order[:MAX_LANDMARKS]
    base_scores = np.zeros(len(voted)) if base is None else base.assess(features[voted]).score

    kernel = Kernel() if base is None else Kernel(strength=_DEPARTURE)
    best = _Fit(places, landmarks, pairs, base_scores, kernel, None)
    for name, values in _CHOICES.items():
        kernel = best.kernel
        for value in values:
            best = best.or_better(replace(kernel, **{name: value}))

    unmix = solve_triangular(best.root, np.eye(len(landmarks)), lower=True)
    shrink = unmix.T @ (np.eye(len(landmarks)) - best.posterior.covariance[:-1, :-1]) @ unmix
    # The nearest landmark of a form that is one itself would be itself.
    sample = scaling.places(features[:: -(-len(features) // _CHUNK)])
    gaps = np.partition(distances(sample, places[landmarks]), 1, axis=1)
    usual_gap = float(np.quantile(np.where(gaps[:, 0] < 1e-3, gaps[:, 1], gaps[:, 0]), 0.99)) + 1e-9
    pull = unmix.T @ best.posterior.weights[:-1]
    share = _SHARE + _SHARE_SPREAD * float(best.posterior.weights[-1])
    return Head(
        scaling,
        best.kernel,
        places[landmarks],
        best.means,
        pull,
        shrink.astype(np.float32),
        usual_gap,
        base,
        share,
    )


class _Fit:
    """The posterior under one kernel, in coordinates where the prior is a standard normal.

    The last weight is the base's share.
    """

    def __init__(
        self,
        places: Floats,
        landmarks: NDArray[np.int64],
        pairs: Pairs,
        base_scores: Floats,
        kernel: Kernel,
        near: Floats | None,
    ) -> None:
        self._given = places, landmarks, pairs, base_scores
        self.kernel = kernel
        k = kernel(places, places[landmarks])
        self.means: Floats = k[landmarks].mean(axis=1)
        k = _centred(k, self.means)
        k[landmarks, np.arange(len(landmarks))] += (kernel.strength * kernel.whim) ** 2
        self.root: Floats = cholesky(k[landmarks], lower=True, check_finite=False)
        basis = solve_triangular(self.root, k.T, lower=True, check_finite=False).T
        start = None
        if near is not None:
            start = np.append(solve_triangular(self.root, near[landmarks], lower=True), 0)
        columns = np.ascontiguousarray(np.column_stack([basis, _SHARE_SPREAD * base_scores]))
        self.posterior = posterior(columns, pairs, _SHARE * base_scores, start)
        self._scores = basis @ self.posterior.weights[:-1]

    def or_better(self, kernel: Kernel) -> "_Fit":
        other = _Fit(*self._given, kernel, self._scores)
        return other if other.posterior.evidence > self.posterior.evidence + _CONVINCING else self


def _centred(k: Floats, means: Floats) -> Floats:
    """Votes cannot tell a shift of all scores, so the landmarks' mean score is held at zero."""
    return np.asarray(k + (means.mean() - means) - k.mean(axis=1, keepdims=True))
