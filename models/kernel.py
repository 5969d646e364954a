"""The judge's prior: which forms it expects to be liked alike. See docs/method.md."""

from dataclasses import dataclass

import numpy as np

from .pairs import Floats


@dataclass(frozen=True)
class Scaling:
    """From features to places: centred on the library, with a total variance of 1."""

    centre: Floats
    scale: Floats

    @classmethod
    def of(cls, library: Floats) -> "Scaling":
        spread = library.std(axis=0)
        return cls(
            library.mean(axis=0), np.full_like(spread, 1 / max(np.linalg.norm(spread), 1e-9))
        )

    def places(self, features: Floats) -> Floats:
        return np.asarray((features - self.centre) * self.scale, np.float64)


def distances(a: Floats, b: Floats) -> Floats:
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


@dataclass(frozen=True)
class Kernel:
    """A linear part, for "more of this is better", and a smooth part, for favourites and amounts."""

    linear: float = 0.8  # standard deviations in log odds
    smooth: float = 1.5
    length: float = 1.5

    def __call__(self, a: Floats, b: Floats) -> Floats:
        near = np.sqrt(3) / self.length * distances(a, b)  # Matérn 3/2
        return np.asarray(self.linear**2 * (a @ b.T) + self.smooth**2 * (1 + near) * np.exp(-near))

    def own(self, places: Floats) -> Floats:
        """Each place's value with itself."""
        return np.asarray(self.linear**2 * (places**2).sum(axis=1) + self.smooth**2)
