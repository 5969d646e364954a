"""The starter taste, which stands in until people have voted. Its votes are simulated.

    taste = (complexity + order + openness) / √3, each a z-score within the library

Complexity is edge density and tonal complexity, order is local mirror symmetry, and openness is a
carved outline (low convexity) that still fills the frame. Each is capped, so that no extreme of one
can make up for the lack of another.
"""

import numpy as np
from numpy.typing import NDArray

from .forms.measures import measure
from .models.pairs import Floats, Pairs, expit

_MEASURES = ("edge_density", "tonal_complexity", "gradient_symmetry", "convexity", "white_space")
_MOST_FORMS = 1000
_VOTES_PER_FORM = 17  # as in the original experiment
_SHARPNESS = 2.0  # log odds for each standard deviation of taste


def starter_taste(inputs: NDArray[np.uint8]) -> Floats:
    """The taste's z-score for each of a library's (n, rows, columns) inputs."""
    values = np.array([list(measure(pixels, _MEASURES).values()) for pixels in inputs])
    edges, tones, symmetry, convexity, white_space = _z(values).T
    complexity = np.minimum(_z(edges + tones), 1.5)
    order = np.minimum(symmetry, 1.5)
    openness = np.minimum(-convexity, 0.7) - np.maximum(white_space - 0.7, 0)
    return _z(complexity + 0.6 * order + 0.7 * openness)


def starter_votes(inputs: NDArray[np.uint8], rng: np.random.Generator) -> Pairs:
    """Simulated votes on random pairs among the first forms."""
    taste = starter_taste(inputs[:_MOST_FORMS])
    count = _VOTES_PER_FORM * len(taste)
    left = rng.integers(len(taste), size=count)
    right = (left + rng.integers(1, len(taste), size=count)) % len(taste)
    won = rng.random(count) < expit(_SHARPNESS * (taste[left] - taste[right]))
    return Pairs(left, right, won.astype(float), np.ones(count, bool))


def _z(values: Floats) -> Floats:
    """A measure that hardly varies, like a panel's convexity, counts for nothing."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 0.005))
