"""Scoring what users name: a form's id, a recipe or a picture."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .folder import Folder
from .forms.errors import VenustasError
from .forms.io.picturefile import PICTURE_SUFFIXES, carried_recipe, grey, read_picture
from .forms.recipes.recipe import Recipe
from .forms.rendering.render import Rendering, down_sampled, render
from .judges import load_judge
from .listing import Percentiles, Record, form_records, required_judge
from .naming import recipe_named

Form = str | PathLike[str] | Recipe


def picture_input(folder: Folder, path: Path) -> NDArray[np.uint8]:
    view = folder.settings.view
    return down_sampled(grey(read_picture(path, view.width, view.height)))


class Scorer:
    """One judge of a study, for forms that need not be in its library."""

    def __init__(self, folder: Folder, judge: int | None = None) -> None:
        self.folder, self.summary = folder, required_judge(folder, judge)
        self.number: int = self.summary["judge"]
        self._percentiles = Percentiles(folder, self.number)

    def of_forms(self, forms: Sequence[Form]) -> list[Record]:
        resolved = [self._resolved(form) for form in forms]
        ids = [form for form in resolved if isinstance(form, str)]
        stored = iter(form_records(self.folder, self.number, ids))
        return [
            next(stored)
            if isinstance(form, str)
            else self._of_picture(form)
            if isinstance(form, Path)
            else self.of_recipe(form)
            for form in resolved
        ]

    def of_recipe(self, recipe: Recipe, rendering: Rendering | None = None) -> Record:
        """`rendering` saves drawing the form again, if it is in the study's view."""
        settings, judge = self.folder.settings, load_judge(self.folder, self.number)
        space = settings.space
        fits = (
            space is not None
            and space.cage == recipe.cage
            and space.low.shape == recipe.weights.shape
        )
        if judge.input == "weights" and not fits:
            raise VenustasError(
                "a judge of weights needs a recipe with the study's cage and levels"
            )
        seen = rendering or render(recipe, settings.view, settings.renderer)
        inputs = judge.choose_input(
            lambda: [seen.input], lambda: [seen.maps], lambda: [recipe.weights]
        )
        record: Record = self._record(inputs) | {"id": recipe.id, "picture": None}
        if space is not None and fits:
            beyond = np.maximum(space.low - recipe.weights, recipe.weights - space.high)
            record["outside"] |= bool((beyond > 0.25 * (space.high - space.low) + 0.1).any())
        elif space is not None and space.cage != recipe.cage:
            record["outside"] = True
        return record

    def _resolved(self, form: Form) -> str | Path | Recipe:
        if isinstance(form, str) and self.folder.has(form):
            return form
        is_picture = not isinstance(form, Recipe) and Path(form).suffix.lower() in PICTURE_SUFFIXES
        if is_picture and self.summary["input"] == "picture":
            return Path(str(form))
        recipe = recipe_named(self.folder, form)
        return recipe.id if self.folder.has(recipe.id) else recipe

    def _of_picture(self, path: Path) -> Record:
        pixels = picture_input(self.folder, path)
        name = Recipe.load(path).id if carried_recipe(path) else path.stem
        if self.folder.has(name) and (self.folder.inputs([name]) == pixels).all():
            return form_records(self.folder, self.number, [name])[0]
        return self._record(pixels[None]) | {"id": name, "picture": str(path.resolve())}

    def _record(self, inputs: NDArray[Any]) -> Record:
        judged = load_judge(self.folder, self.number).assess(inputs)
        return {
            "id": None,
            "picture": None,
            "score": float(judged.score[0]),
            "percentile": self._percentiles.of(float(judged.score[0])),
            "uncertainty": float(judged.spread[0]),
            "outside": bool(judged.is_outside[0]),
            "origin": None,
            "starred": False,
            "judge": self.number,
            "taste": self.summary["taste"],
        }
