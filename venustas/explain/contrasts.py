"""The weights that matter most, each shown at both ends of its range on a well-liked form."""

from dataclasses import dataclass

import numpy as np

from ..forms.io.picturefile import Pixels
from ..forms.recipes.ornament import control_named
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Slot
from ..forms.rendering.render import render
from ..judging.scoring import Scorer
from ..store.explanations import Explanation, WeightEffect
from ..store.folder import Folder

_SHOWN = 4
_CANDIDATES = 24  # of the best forms, among which one should have the ornament in question


@dataclass(frozen=True)
class Contrast:
    weight: WeightEffect
    ends: tuple[float, float]
    less: Pixels
    more: Pixels
    gain: float  # the score with more, above that with less


def weight_contrasts(folder: Folder, found: Explanation) -> list[Contrast]:
    if not found.weights or folder.judges.is_lost(found.judge):
        return []
    space, scorer, contrasts = folder.space, Scorer(folder, found.judge), list[Contrast]()
    best = folder.forms.recipes(folder.judges.best(found.judge, _CANDIDATES))

    def at(level: int | None, name: str, zone: str | None) -> list[int]:
        return [k for k, slot in enumerate(space.slots) if slot == Slot(level, name, zone)]

    def shows(recipe: Recipe, weight: WeightEffect) -> bool:
        """A control does nothing while its ornament is off."""
        if weight.level or (switch := control_named(weight.weight).switch) == weight.weight:
            return True
        return bool(recipe.values[at(None, switch, weight.zone)].any())

    for weight in found.weights:
        form = next((one for one in best if shows(one, weight)), None)
        if form is None or len(contrasts) == _SHOWN:
            continue
        places = at(weight.level, weight.weight, weight.zone)
        ends, pictures, scores = space.bounds[:, places[0]].tolist(), [], []
        for end in ends:
            values = np.array(space.values_of(form))
            values[places] = end
            recipe = space.recipe_with(*space.split(values))
            rendering = render(recipe, folder.settings.view)
            pictures.append(rendering.picture)
            scores.append(scorer.of_recipe(recipe, rendering).score or 0)
        less, more = pictures
        contrasts.append(Contrast(weight, (ends[0], ends[1]), less, more, scores[1] - scores[0]))
    return contrasts
