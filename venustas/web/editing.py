"""The editor: master controls, ornaments and weights; variations; and saving."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query, Request
from fastapi.responses import HTMLResponse, Response
from pydantic import Field

from ..forms.errors import VenustasError
from ..forms.io.schema import Schema
from ..forms.recipes.recipe import Recipe, Weight, flattened
from ..forms.recipes.space import DECIMALS
from ..forms.recipes.weights import MAX_WEIGHT
from ..forms.rendering.render import render
from ..library.generation import add_recipe
from ..reporting.names import set_titles
from ..reporting.phrases import standing_phrase
from ..reporting.to_json import JsonObject, to_json
from ..search.moves import moved
from .controls import masters, ornament_groups, weight_rows
from .meshing import mesh_response
from .site import Site, TheSite, embedded
from .viewing import favourites, known

_VARIATIONS = 8
_VARIED_SHARE = 0.35  # of the free weights, in one variation
_FIXED_REACH = 0.5  # of a slider, either way, where the study fixes the weight

router = APIRouter()


class _Edit(Schema):
    weights: list[list[list[Weight]]]  # (sets, levels, 7)
    ornament: list[list[float]] | None = None  # (sets, controls)

    def recipe(self, site: Site) -> Recipe:
        space = site.folder.space
        if np.array(self.weights, object).shape != space.low.shape:
            raise VenustasError("these weights do not fit the study's levels; reload the page")
        return space.recipe_with(np.array(self.weights, float), self.ornament)


class _Variation(_Edit):
    reach: Annotated[float, Field(gt=0, le=1)]  # a step's standard deviation, in ranges
    locked: list[int] = Field(default=[])  # the sets that stay as they are


class _Graft(_Edit):
    zone: str
    source: str  # the id of the form that gives it


@router.get("/edit")
def edit_page(
    request: Request, site: TheSite, form: Annotated[str | None, Query(alias="id")] = None
) -> HTMLResponse:
    """Starts from a form, or else from the library's best, or else from the ranges' middle."""
    site.reload_settings()
    folder, space = site.folder, site.folder.space
    if form is None:
        judge = site.judge()
        form = next(
            iter(folder.judges.best(judge.number, 1) if judge else folder.forms.ids()), None
        )
    if form is None:
        values = space.values(np.full(space.size, 127.5))
    else:
        values = space.values_of(folder.forms.recipe(known(site, form)))
    weights, ornament = space.split(values)
    reach = _FIXED_REACH * (space.low == space.high)
    return site.page(
        request,
        "edit",
        form=form,
        judge=site.judge(),
        space=space,
        weights=weights.tolist(),
        ornament=ornament.tolist(),
        titles=set_titles(space),
        masters=to_json(masters(space)),
        ornaments=ornament_groups(space),
        rows=weight_rows(space),
        low=np.minimum(space.low - reach, weights).clip(min=-MAX_WEIGHT).tolist(),
        high=np.maximum(space.high + reach, weights).clip(max=MAX_WEIGHT).tolist(),
        sources=favourites(site) if space.zone_names else [],
    )


@router.post("/api/edit/draw")
def draw(site: TheSite, edit: _Edit) -> JsonObject:
    """The picture, and the judge's record of it, which is null until the judge has loaded."""
    recipe, scorer = edit.recipe(site), site.follower.scorer
    rendering = render(recipe, site.folder.settings.view)
    judged = scorer and scorer.of_recipe(recipe, rendering)
    return {
        "id": recipe.id,
        "picture": embedded(rendering.picture),
        "judged": to_json(judged),
        "standing": judged and standing_phrase(judged),
    }


@router.post("/api/edit/mesh")
def mesh(site: TheSite, edit: _Edit) -> Response:
    return mesh_response(edit.recipe(site))


@router.post("/api/edit/variations")
def variations(site: TheSite, edit: _Variation) -> list[JsonObject]:
    """Neighbours, which go no further outside the study's ranges than the form does."""
    space, neighbours = site.folder.space, []
    values = space.values_of(edit.recipe(site))
    (low, high), point = space.bounds, space.nearest(values)
    sets = np.arange(len(space.stops), dtype=float)
    set_of = flattened(
        sets.repeat(space.low[0].size), np.zeros_like(space.dials.low) + sets[:, None]
    )
    if not (is_open := ~np.isin(set_of, edit.locked)[space.free]).any():
        raise VenustasError("every zone that can vary is locked; unlock one")
    for _ in range(_VARIATIONS):
        is_varied = is_open & (site.rng.random(space.size) < max(_VARIED_SHARE, 3 / is_open.sum()))
        steps = np.zeros_like(values)
        steps[space.free] = is_varied * site.rng.normal(0, edit.reach, space.size)
        varied = (values + steps * (high - low)).round(DECIMALS)
        varied = varied.clip(np.minimum(low, values), np.maximum(high, values))
        # Ornament moves along its dials, so that motifs stay whole, and what is off may stay so.
        turned = space.values(moved(point, 255 * steps[space.free]))
        varied[space.low.size :] = turned[space.low.size :]
        weights, ornament = space.split(np.where(steps == 0, values, varied))
        neighbours.append({"weights": weights.tolist(), "ornament": ornament.tolist()})
    return neighbours


@router.post("/api/edit/zone")
def with_zone(site: TheSite, edit: _Graft) -> JsonObject:
    """The form with one zone taken from another."""
    space, source = site.folder.space, site.folder.forms.recipe(known(site, edit.source))
    weights, ornament = space.split(space.values_of(edit.recipe(site).with_zone(edit.zone, source)))
    return {"weights": weights.tolist(), "ornament": ornament.tolist()}


@router.post("/api/edit/recipe")
def recipe_file(site: TheSite, edit: _Edit) -> JsonObject:
    recipe = edit.recipe(site)
    return {"name": f"{recipe.id}.json", "text": recipe.to_text()}


@router.post("/api/edit/save")
def save(site: TheSite, edit: _Edit) -> JsonObject:
    form = add_recipe(site.folder, edit.recipe(site))
    pages = {"page": "/form", "editor": "/edit", "make": "/make"}
    return {"id": form, **{key: site.link(path, id=form) for key, path in pages.items()}}
