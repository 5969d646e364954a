"""The editor: sliders for the weights, variations, and saving."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse
from pydantic import Field

from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..forms.recipes.recipe import Recipe, Weight
from ..forms.recipes.space import DECIMALS
from ..forms.recipes.weights import AFTER_FIRST_LEVEL, MAX_WEIGHT, NAMES
from ..forms.rendering.render import render
from ..judging.records import form_records
from ..library.generation import add_recipe
from ..reporting.to_json import JsonObject, to_json
from .site import Site, TheSite, embedded, link
from .viewing import known

_VARIATIONS = 8
_VARIED_SHARE = 0.35  # of the free weights, in one variation
_FIXED_REACH = 0.5  # of a slider, either way, where the study fixes the weight

router = APIRouter()


class _Edit(Schema):
    weights: list[list[list[Weight]]]  # (sets, levels, 7)

    def recipe(self, site: Site) -> Recipe:
        space = site.folder.space
        if np.array(self.weights, object).shape != space.low.shape:
            raise VenustasError("these weights do not fit the study's levels; reload the page")
        return space.recipe_with(np.array(self.weights, float))


class _Variation(_Edit):
    reach: Annotated[float, Field(gt=0, le=1)]  # a step's standard deviation, in ranges


@router.get("/edit")
def edit_page(
    request: Request, site: TheSite, form: Annotated[str | None, Query(alias="id")] = None
) -> HTMLResponse:
    """Starts from a form, or else from the library's best, or else from the ranges' middle."""
    site.reload_settings()
    folder, space = site.folder, site.folder.space
    if form is None:
        form = next((one.id for one in form_records(folder, site.judge_number)), None)
    if form is None:
        weights = ((space.low + space.high) / 2).round(DECIMALS)
    else:
        weights = folder.forms.recipe(known(site, form)).weights
    reach = _FIXED_REACH * ~space.free
    return site.page(
        request,
        "edit",
        form=form,
        judge=site.judge(),
        space=space,
        weights=weights.tolist(),
        low=np.minimum(space.low - reach, weights).clip(min=-MAX_WEIGHT).tolist(),
        high=np.maximum(space.high + reach, weights).clip(max=MAX_WEIGHT).tolist(),
        names=NAMES,
        after_first_level=AFTER_FIRST_LEVEL,
    )


@router.post("/api/edit/draw")
def draw(site: TheSite, edit: _Edit) -> JsonObject:
    """The picture, and the judge's record of it, which is null until the judge has loaded."""
    recipe, scorer = edit.recipe(site), site.follower.scorer
    rendering = render(recipe, site.folder.settings.view)
    judged = scorer and scorer.of_recipe(recipe, rendering)
    return {"id": recipe.id, "picture": embedded(rendering.picture), "judged": to_json(judged)}


@router.post("/api/edit/variations")
def variations(site: TheSite, edit: _Variation) -> list[list[list[list[float]]]]:
    """Neighbours' weights, which go no further outside the study's ranges than the form does."""
    space, weights = site.folder.space, edit.recipe(site).weights
    shape = (_VARIATIONS, *weights.shape)
    is_varied = site.rng.random(shape) < max(_VARIED_SHARE, 3 / space.size)
    steps = is_varied * site.rng.normal(0, edit.reach, shape) * (space.high - space.low)
    low, high = np.minimum(space.low, weights), np.maximum(space.high, weights)
    varied = (weights + steps).round(DECIMALS).clip(low, high)
    return [one.tolist() for one in np.where(steps == 0, weights, varied)]


@router.post("/api/edit/recipe")
def recipe_file(site: TheSite, edit: _Edit) -> JsonObject:
    recipe = edit.recipe(site)
    return {"name": f"{recipe.id}.json", "text": recipe.to_text()}


@router.post("/api/edit/save")
def save(site: TheSite, edit: _Edit) -> JsonObject:
    form = site.saving.submit(add_recipe, site.folder, edit.recipe(site)).result()
    return {"id": form, "page": link("/form", id=form), "editor": link("/edit", id=form)}
