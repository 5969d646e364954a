"""The starter taste, which stands in until people have voted. Its votes are simulated.

    taste = min(complexity, 2) + 0.35 × order + 0.35 × openness

All are z-scores within the library. Complexity sums sharpness, edge density and tonal complexity,
and order is gradient symmetry. Openness is a carved outline (low convexity, capped at 0.7), less
2.5 times any white space beyond 0.5, which keeps spindly forms out.
"""

import numpy as np

from ..forms.measures import MEASURES
from ..library.measuring import measures_of
from ..models.arrays import Floats
from ..models.pairs import Pairs, expit
from ..store.folder import Folder

_MOST_FORMS = 1000
_VOTES_PER_FORM = 17  # as in the original experiment
_SHARPNESS = 2.0  # log odds for each standard deviation of taste


def _taste(measures: Floats) -> Floats:
    z = dict(zip(MEASURES, _z(measures).T, strict=True))
    complexity = _z(z["sharpness"] + z["edge_density"] + z["tonal_complexity"])
    openness = np.minimum(-z["convexity"], 0.7) - 2.5 * np.maximum(z["white_space"] - 0.5, 0)
    return _z(np.minimum(complexity, 2) + 0.35 * z["gradient_symmetry"] + 0.35 * openness)


def starter_votes(folder: Folder, rng: np.random.Generator) -> Pairs:
    """Simulated votes on random pairs among the library's first forms, numbered within it."""
    taste = _taste(measures_of(folder, folder.forms.library()[:_MOST_FORMS]))
    count = _VOTES_PER_FORM * len(taste)
    left = rng.integers(len(taste), size=count)
    right = (left + rng.integers(1, len(taste), size=count)) % len(taste)
    won = rng.random(count) < expit(_SHARPNESS * (taste[left] - taste[right]))
    return Pairs(left, right, won.astype(float), np.ones(count, bool))


def _z(values: Floats) -> Floats:
    """A measure that hardly varies, like a panel's convexity, counts for nothing."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 0.005))
