"""The judge's prior: which forms it expects to be liked alike. See docs/method.md."""

from dataclasses import dataclass

import numpy as np

from .pairs import Floats


@dataclass(frozen=True)
class Scaling:
    """From features to places: centred on the library, with a total variance of 1."""

    centre: Floats
    scale: float

    @classmethod
    def of(cls, library: Floats) -> "Scaling":
        return cls(library.mean(axis=0), 1 / (float(np.linalg.norm(library.std(axis=0))) + 1e-9))

    def places(self, features: Floats) -> Floats:
        return np.asarray((features - self.centre) * self.scale, np.float64)


def distances(a: Floats, b: Floats) -> Floats:
    squares = (a * a).sum(axis=1)[:, None] + (b * b).sum(axis=1) - 2 * a @ b.T
    return np.asarray(np.sqrt(np.maximum(squares, 0)))


@dataclass(frozen=True)
class Kernel:
    """A smooth part for favourites and amounts, and a linear one for "more of this is better"."""

    strength: float = 1.45  # log odds
    length: float = 1.2
    whim: float = 0.2  # each form's own appeal, which features cannot tell, as a share of strength
    # As a share of strength too. Only this part leads search beyond the library's best.
    linear: float = 0.55

    def __call__(self, a: Floats, b: Floats) -> Floats:
        near = np.sqrt(3) / self.length * distances(a, b)  # Matérn 3/2
        smooth = (1 + near) * np.exp(-near)
        return np.asarray(self.strength**2 * (smooth + self.linear**2 * (a @ b.T)))

    def own(self, places: Floats) -> Floats:
        """The prior variance at each place."""
        linear = self.linear**2 * (places**2).sum(axis=1)
        return np.asarray(self.strength**2 * (1 + linear + self.whim**2))
