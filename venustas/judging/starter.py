"""The starter taste, which stands in until people have voted. Its votes are simulated.

    taste = min(complexity, 2) + 0.35 × order + 0.35 × openness

All are z-scores within the library. Complexity sums sharpness, edge density and tonal complexity,
and order is gradient symmetry. Openness is a carved outline (low convexity, capped at 0.7), less
2.5 times any white space beyond 0.5, which keeps spindly forms out.

In a study with ornament, that would ask for holes, spikes and rubble. There it is

    taste = sharpness + 0.4 × tonal complexity + min(linework, 0.5) + 0.55 × min(fullness, 0.3)

where linework is fine, ordered lines in the voters' picture, and fullness is little white space.
These scores come from ranks, as a few pierced forms would dwarf all other differences. Openwork,
echo and twist add edges by their nature, so forms with them are marked down.
"""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from ..forms.measures import MEASURES
from ..library.measuring import linework_of, measures_of
from ..models.arrays import Floats
from ..models.pairs import Pairs, expit
from ..store.folder import Folder

_MOST_FORMS = 1000
_VOTES_PER_FORM = 17  # as in the original experiment
_SHARPNESS = 2.0  # log odds for each standard deviation of taste
_SHOWY = {"openwork": 1.15, "echo": 0.8, "twist": 2.5}  # marked down by this, in deviations


def _taste(folder: Folder, forms: list[str]) -> Floats:
    measures, space = measures_of(folder, forms), folder.settings.space
    if space is not None and space.dials.has_ornament:
        return _taste_for_ornament(folder, forms, measures)
    z = dict(zip(MEASURES, _z(measures).T, strict=True))
    complexity = _z(z["sharpness"] + z["edge_density"] + z["tonal_complexity"])
    openness = np.minimum(-z["convexity"], 0.7) - 2.5 * np.maximum(z["white_space"] - 0.5, 0)
    return _z(np.minimum(complexity, 2) + 0.35 * z["gradient_symmetry"] + 0.35 * openness)


def _taste_for_ornament(folder: Folder, forms: list[str], measures: Floats) -> Floats:
    ranks = rankdata(np.column_stack([measures, linework_of(folder, forms)]), axis=0)
    z = dict(zip((*MEASURES, "linework"), ndtri((ranks - 0.5) / len(forms)).T, strict=True))
    taste = z["sharpness"] + 0.4 * z["tonal_complexity"] + np.minimum(z["linework"], 0.5)
    taste = _z(taste + 0.55 * np.minimum(-z["white_space"], 0.3))
    marks = [
        sum(mark for switch, mark in _SHOWY.items() if recipe.uses(switch))
        for recipe in folder.forms.recipes(forms)
    ]
    return _z(taste - marks)


def starter_votes(folder: Folder, rng: np.random.Generator) -> Pairs:
    """Simulated votes on random pairs among the library's first forms, numbered within it."""
    taste = _taste(folder, folder.forms.library()[:_MOST_FORMS])
    count = _VOTES_PER_FORM * len(taste)
    left = rng.integers(len(taste), size=count)
    right = (left + rng.integers(1, len(taste), size=count)) % len(taste)
    won = rng.random(count) < expit(_SHARPNESS * (taste[left] - taste[right]))
    return Pairs(left, right, won.astype(float), np.ones(count, bool))


def _z(values: Floats) -> Floats:
    """A measure that hardly varies, like a panel's convexity, counts for nothing."""
    return np.asarray((values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 0.005))
