"""Scoring what users name: a form's id, a recipe or a picture."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..forms.errors import VenustasError
from ..forms.io.picturefile import PICTURE_SUFFIXES, carried_recipe
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.render import Rendering, render
from ..library.generation import is_beyond_ranges
from ..library.naming import recipe_named
from ..library.own_pictures import picture_input
from ..library.restoring import restore_pictures
from ..models.inputs import OF_PICTURES
from ..options import FormName
from ..search.drawing import input_of
from ..store.folder import Folder
from .features import require_network
from .records import FormRecord, Percentiles, form_records
from .summary import required_judge


class Scorer:
    """One judge of a study, for forms that need not be in its library."""

    def __init__(self, folder: Folder, judge: int | None = None) -> None:
        summary = required_judge(folder, judge)
        self._folder, self._number, self._training = folder, summary.number, summary.training
        self._percentiles = Percentiles(folder, self._number)

    def of_forms(self, forms: Sequence[FormName]) -> list[FormRecord]:
        resolved = [self._resolved(form) for form in forms]
        ids = [form for form in resolved if isinstance(form, str)]
        stored = iter(form_records(self._folder, self._number, ids))

        def record(form: str | Path | Recipe) -> FormRecord:
            if isinstance(form, str):
                return next(stored)
            return self._of_picture(form) if isinstance(form, Path) else self.of_recipe(form)

        return list(map(record, resolved))

    def of_recipe(self, recipe: Recipe, rendering: Rendering | None = None) -> FormRecord:
        """`rendering` saves drawing the form again, if it is in the study's view."""
        settings, space = self._folder.settings, self._folder.settings.space
        is_own_cage = space is not None and space.cage == recipe.cage
        fits = space is not None and is_own_cage and space.low.shape == recipe.weights.shape
        if self._training.input == "weights" and not fits:
            raise VenustasError(
                "a judge of weights needs a recipe with the study's cage and levels"
            )
        seen = rendering or render(recipe, settings.view, settings.renderer)
        inputs: NDArray[Any]
        if (kind := self._training.input) in OF_PICTURES:
            inputs = input_of(seen.picture, kind)
        else:
            inputs = seen.maps if kind == "maps" else recipe.values
        record = self._record(recipe.id, None, inputs[None])
        is_outside = space is not None and is_beyond_ranges(space, recipe)
        return replace(record, outside=record.outside or is_outside)

    def _resolved(self, form: FormName) -> str | Path | Recipe:
        """A stored form's id, a picture to be judged as it is, or a new recipe."""
        if isinstance(form, str) and self._folder.forms.has(form):
            return form
        if (
            not isinstance(form, Recipe)
            and self._training.input in OF_PICTURES
            and Path(form).suffix.lower() in PICTURE_SUFFIXES
        ):
            return Path(form)
        recipe = recipe_named(self._folder, form)
        return recipe.id if self._folder.forms.has(recipe.id) else recipe

    def _of_picture(self, path: Path) -> FormRecord:
        kind, forms = self._training.input, self._folder.forms
        pixels = picture_input(path, self._folder.settings.view, kind)
        name = Recipe.load(path).id if carried_recipe(path) else path.stem
        if forms.has(name):
            restore_pictures(self._folder, [name])
            if (forms.inputs([name], kind) == pixels).all():
                return form_records(self._folder, self._number, [name])[0]
        return self._record(name, str(path.resolve()), pixels[None])

    def _record(self, name: str, picture: str | None, inputs: NDArray[Any]) -> FormRecord:
        require_network(self._training.input)
        judged = self._folder.judges.load(self._number).assess(inputs)
        return FormRecord(
            id=name,
            picture=picture,
            score=float(judged.score[0]),
            percentile=self._percentiles.of(float(judged.score[0])),
            uncertainty=float(judged.uncertainty[0]),
            outside=bool(judged.is_outside[0]),
            origin=None,
            starred=False,
            judge=self._number,
            taste=self._training.taste,
        )
