"""The starter taste, which stands in until people have voted. Its votes are simulated.

    taste = min(complexity, 2) + 0.35 × order + 0.35 × openness

All are z-scores within the library. Complexity sums sharpness, edge density and tonal complexity,
and order is gradient symmetry. Openness is a carved outline (low convexity, capped at 0.7), less
2.5 times any white space beyond 0.5, which keeps spindly forms out.
"""

import numpy as np
from numpy.typing import NDArray

from .forms.measures import measure
from .models.pairs import Floats, Pairs, expit

_MEASURES: tuple[str, ...] = ("sharpness", "edge_density", "tonal_complexity")
_MEASURES += ("gradient_symmetry", "convexity", "white_space")
_MOST_FORMS = 1000
_VOTES_PER_FORM = 17  # as in the original experiment
_SHARPNESS = 2.0  # log odds for each standard deviation of taste


def starter_taste(inputs: NDArray[np.uint8]) -> Floats:
    """The taste's z-score for each of a library's (n, rows, columns) inputs."""
    values = np.array([list(measure(pixels, _MEASURES).values()) for pixels in inputs])
    sharpness, edges, tones, order, convexity, white_space = _z(values).T
    complexity = _z(sharpness + edges + tones)
    openness = np.minimum(-convexity, 0.7) - 2.5 * np.maximum(white_space - 0.5, 0)
    return _z(np.minimum(complexity, 2) + 0.35 * order + 0.35 * openness)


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
