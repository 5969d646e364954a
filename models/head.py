"""The judge's last layer: a Gaussian process on features, fitted to votes on pairs."""

from dataclasses import astuple, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular

from .kernel import Kernel, Scaling, distances
from .laplace import posterior
from .pairs import Floats, Pairs, expit

MAX_LANDMARKS = 1200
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

    def win_probability(self, left: NDArray[np.int64], right: NDArray[np.int64]) -> Floats:
        doubt = self.spread[left] ** 2 + self.spread[right] ** 2
        return expit((self.score[left] - self.score[right]) / np.sqrt(1 + np.pi / 8 * doubt))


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
        k += self.means.mean() - self.means - mean[:, None]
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
        return replace(self, scaling=scaling, base=self.base and self.base.moved_to(scaling))

    def to_arrays(self, prefix: str) -> dict[str, NDArray[Any]]:
        arrays = {
            "centre": self.scaling.centre,
            "scale": self.scaling.scale,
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
            Scaling(a["centre"], a["scale"]),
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
    voted, pairs = pairs.compacted()
    places = scaling.places(features[voted])
    landmarks, kernel = places[:MAX_LANDMARKS], Kernel()
    k = kernel(places, landmarks)
    means = k[: len(landmarks)].mean(axis=1)
    k += means.mean() - means - k.mean(axis=1, keepdims=True)
    root = cholesky(k[: len(landmarks)] + 1e-4 * np.eye(len(landmarks)), lower=True)
    unmix = solve_triangular(root, np.eye(len(root)), lower=True)
    offset = 0.0 if base is None else 0.7 * base.assess(features[voted]).score
    fit = posterior(k @ unmix.T, pairs, offset)
    shrink = unmix.T @ (np.eye(len(root)) - fit.covariance) @ unmix
    gaps = np.sort(distances(scaling.places(features[:2000]), landmarks), axis=1)[:, 1]
    return Head(
        scaling,
        kernel,
        landmarks,
        means,
        unmix.T @ fit.weights,
        shrink.astype(np.float32),
        float(np.quantile(gaps, 0.99)) + 1e-9,
        base,
        0.7,
    )
