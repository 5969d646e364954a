"""The judge's prior: which forms it expects to be liked alike. See docs/method.md."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Floats


@dataclass(frozen=True)
class Scaling:
    """Turns features into embeddings, which are centred on the library with a total variance of 1.

    Two library forms then lie about √2 apart, whatever the features are.
    """

    centre: Floats
    scale: float

    @classmethod
    def of(cls, library: Floats) -> "Scaling":
        return cls(library.mean(axis=0), 1 / (float(np.linalg.norm(library.std(axis=0))) + 1e-9))

    def embed(self, features: Floats) -> Floats:
        """A judge of weights knows only the columns that recipes had when it was trained."""
        known = features[..., : len(self.centre)]
        return np.asarray((known - self.centre) * self.scale, np.float64)


class Spacing(NamedTuple):
    """All that any kernel needs to know of n embeddings against m others, as (n, m) arrays."""

    products: Floats
    distances: Floats

    @classmethod
    def of(cls, a: Floats, b: Floats, squares_of_b: Floats | None = None) -> "Spacing":
        products = a @ b.T
        apart = squares(a)[:, None] + (squares(b) if squares_of_b is None else squares_of_b)
        apart = apart - 2 * products
        return cls(products, np.sqrt(np.maximum(apart, 0, out=apart), out=apart))


def squares(rows: Floats) -> Floats:
    """Each row's squared length."""
    return np.asarray((rows * rows).sum(axis=1))


def distances(a: Floats, b: Floats) -> Floats:
    """(n, m) Euclidean distances between the rows of `a` and those of `b`."""
    return Spacing.of(a, b).distances


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """The prior covariance of two forms' scores: Matérn 3/2, plus a linear part, plus a nugget.

    The Matérn part can learn favourites and preferred amounts. The linear part learns "more of this
    is better", and alone leads search beyond the library's best. The nugget is each form's own
    appeal, which its features cannot tell.
    """

    amplitude: float = 1.45  # log odds
    length_scale: float = 1.2  # between embeddings
    nugget: float = 0.2  # as a share of the amplitude
    linear: float = 0.55  # likewise

    def __call__(self, spacing: Spacing) -> Floats:
        """(n, m) covariances between different forms, which leaves the nugget out."""
        minus_near = spacing.distances * (-(3**0.5) / self.length_scale)
        covariances = np.exp(minus_near)
        covariances *= 1 - minus_near
        covariances += self.linear**2 * spacing.products
        covariances *= self.amplitude**2
        return np.asarray(covariances)

    def variance(self, embeddings: Floats) -> Floats:
        """Each form's prior variance, with the nugget."""
        linear = self.linear**2 * squares(embeddings)
        return np.asarray(self.amplitude**2 * (1 + linear + self.nugget**2))
