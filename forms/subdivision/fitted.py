"""A fitted form: shaped zone by zone on its ground, carved, and kept within bounds."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ..elements.tile import Tile
from ..elements.turned import Turned
from ..geometry.seams import Grids, stitch
from ..ornament.gates import zones_of
from ..ornament.guide import Field, Guide, guide_of, seen_from
from ..ornament.openwork import Holes
from ..recipes.controls import CARVING, LAYERS, MOTIFS
from ..recipes.recipe import Recipe
from .carving import Placed, carve
from .fitting import keep_within, lay_on
from .ground import Ground, Part, ground_of
from .patches import Patches
from .tiling import keep_outline, keep_relief, unfold
from .weighting import Weighting, weighting_of

_LAST_RUNNING = MOTIFS.index("flutes")  # the motifs up to it run in lines along the surface
_PRESENT = 0.7  # the depth from which relief has a shaft's run to itself
_CALMED = 0.85  # the share of its lobes that a run loses under any other motif


class _Run(NamedTuple):
    """What a zone's relief does to its straight run, each from 0 to 1."""

    calm: float  # how far the run's lobes are flattened
    lines: float  # how far the relief keeps to the run, and leaves the ends to their lobes


def fitted_grids(recipe: Recipe, patches: Patches) -> tuple[Grids, Holes | None]:
    element, holes = recipe.cage.element, None
    ground = ground_of(patches, recipe.boundary, recipe.axis, recipe.levels)
    runs = _runs(recipe, ground)
    grids = _shaped(recipe, patches, ground, runs, echoed=False)
    plan = None
    if isinstance(element, Tile) and element.castable:
        unfold(grids, ground)
        stitch(grids, patches.seams)
        plan = grids[:, :2].copy()
    if recipe.uses(*CARVING):
        axis = "z" if isinstance(element, Turned) else recipe.axis
        guide = guide_of(grids, patches.seams, axis and "xyz".index(axis), patches.is_ball)
        fade = ground.share.copy()
        for part, run in zip(ground.parts, runs, strict=True):
            if run.lines:
                fade[part.patches] -= run.lines * part.share * (1 - ground.run[part.patches])
        fade = fade.reshape(grids[:, 0].shape)[:, 1:-1, 1:-1]
        sets = _placed(recipe, patches, ground, guide)
        echoed = partial(_shaped, recipe, patches, ground, runs, echoed=True)
        holes = carve(grids, patches.seams, sets, echoed, fade)
    if plan is not None:  # so that its relief rises straight up
        grids[:, :2] = plan
    if isinstance(element, Tile):
        keep_relief(grids, ground, patches)
        keep_outline(grids, ground, element.edge_normals, element.side / 2 / recipe.cage.radius)
    else:
        keep_within(grids, ground, may_slide=holes is not None or element is not None)
    stitch(grids, patches.seams)
    return grids, holes


def _shaped(
    recipe: Recipe, patches: Patches, ground: Ground, runs: list[_Run], *, echoed: bool
) -> Grids:
    """With `echoed`, only the zones that have echo are of any use."""
    width, whole = 2 ** (recipe.levels - 1) + 3, weighting_of(recipe, echoed=echoed)
    grids = ground.points.reshape(-1, 3, width, width).copy()
    for number, (part, run) in enumerate(zip(ground.parts, runs, strict=True)):
        weighting = whole
        if recipe.zone_names:
            weighting = Weighting(whole.table[:, [number]].copy(), np.zeros(1))
        share = part.share * (1 - run.calm * ground.run[part.patches]) if run.calm else part.share
        lay_on(grids, ground, part._replace(share=share), weighting)
    stitch(grids, patches.seams)
    return grids


def _runs(recipe: Recipe, ground: Ground) -> list[_Run]:
    """For each zone. Relief on a lobed shaft would look wavy, or like rock."""
    runs = [_Run(0.0, 0.0)] * len(ground.parts)
    ornaments = recipe.ornaments * (1 if recipe.zone_names else len(runs))
    for number, ornament in enumerate(ornaments if recipe.axis is None else []):
        for layer in LAYERS if ground.parts[number].has_run else ():
            present = min(abs(ornament[f"{layer}_depth"]) / _PRESENT, 1)
            lines = present * min(max(_LAST_RUNNING + 1 - ornament[f"{layer}_motif"], 0), 1)
            calm = max(lines, _CALMED * present)
            runs[number] = _Run(max(runs[number].calm, calm), max(runs[number].lines, lines))
    return runs


def _placed(recipe: Recipe, patches: Patches, ground: Ground, guide: Guide) -> list[Placed]:
    if isinstance(recipe.cage.element, Tile):  # its edge is no boundary: the wall goes on
        guide = guide._replace(inland=np.ones_like(guide.inland))
    fields = [_field(part, guide) for part in ground.parts]
    if recipe.zone_names:
        pairs = zip(recipe.ornaments, fields, strict=True)
        return [Placed(ornament, field, seen_from(guide, field)) for ornament, field in pairs]
    whole = np.sum(fields, axis=0)
    guide, zones = seen_from(guide, whole), zones_of(guide, patches.positions, recipe.stops)
    pairs = zip(recipe.ornaments, zones, strict=True)
    return [Placed(ornament, zone * whole, guide) for ornament, zone in pairs]


def _field(part: Part, guide: Guide) -> Field:
    """A zone's claim at the guide's points."""
    field, width = np.zeros_like(guide.inland), int(part.claim.shape[1] ** 0.5)
    step = (width - 3) // (field.shape[1] - 1)
    field[part.patches] = part.claim.reshape(-1, width, width)[:, 1:-1:step, 1:-1:step]
    return field * guide.inland
