"""Setting the stage: where the forms, the props, the lamps and the camera stand.

The camera looks along +y, the floor is z = 0, and what is shown is about one unit large.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..elements.tile import Tile
from ..elements.vessels import Shade, Vase
from ..errors import VenustasError
from ..geometry.cage import Z_UP_FROM_Y
from ..geometry.polygons import Points
from ..recipes.recipe import Recipe
from ..rendering.view import View
from ..solid.turning import turning
from . import lighting, props
from .camera import Camera, fitted, sides_of
from .detail import richest_place
from .materials import MATERIALS, Colour, Material, mottle_of
from .models import Floats, Model, model_of, turning_order
from .occlusion import openness
from .options import Staging

_WALL = 4, 3
_GAP = 0.22  # between forms, in their widths
_IN_ONE_ROW = 3.2  # the widest that a row may be, in its heights, before forms stand in tiers
_HANDY, _CHEST = 1100.0, 1350.0  # mm: a lower form is raised to this height beside a person
_JOINT = 0.012  # between tiles, in their sides
# The backdrop's colour near the forms, and far from them.
_BACKDROPS: dict[str, tuple[Colour, Colour]] = {
    "light": ((0.66, 0.64, 0.60), (0.40, 0.39, 0.37)),
    "dark": ((0.125, 0.127, 0.133), (0.012, 0.013, 0.016)),
    "transparent": ((0.45, 0.45, 0.45), (0.45, 0.45, 0.45)),
    "room": ((0.50, 0.48, 0.46), (0.40, 0.39, 0.38)),
}
_PEDESTALS = {"light": 0.7, "dark": 0.07, "transparent": 0.6, "room": 0.4}
_PERSON = {"light": 0.2, "dark": 0.22, "transparent": 0.25, "room": 0.25}


class Thing(NamedTuple):
    """A model, in each of its places."""

    model: Model
    palette: Floats  # (rows, columns, 3)
    tones: Floats  # (n, 2) each point's column and row in it, from 0 to 1
    material: Material | None  # None is matt
    places: Points


@dataclass(frozen=True)
class Stage:
    forms: list[Thing]
    props: list[Thing]
    backdrop: Thing
    lamps: Points  # (n, 4) each one's place, and the size of its shade
    rig: lighting.Rig
    camera: Camera
    is_transparent: bool
    order: int  # how often it looks the same in a turn of the forms; 1 unless they turn


def stage_for(
    recipes: Sequence[Recipe],
    views: Sequence[View],
    staging: Staging,
    pixels: int | tuple[int, int],
    *,
    is_turning: bool = False,
) -> Stage:
    """Each form shows the side that its view does. `is_turning` leaves room for a whole turn."""
    tiles = [one.cage.element for one in recipes if isinstance(one.cage.element, Tile)]
    _check(recipes, staging, len(tiles), is_turning)
    on_wall = bool(tiles) and not is_turning
    material = MATERIALS[staging.material]
    mood = staging.background or ("room" if staging.is_lit or on_wall else material.background)

    models, groups = [], []
    for recipe, view in zip(recipes, views, strict=True):
        model, scale = _posed(recipe, view, staging, is_alone=len(recipes) == 1)
        models.append(model)
        if on_wall and isinstance(tile := recipe.cage.element, Tile):
            groups.append(scale * _wall(tile, staging.tiles or _WALL))
        else:
            groups.append(np.zeros((1, 3)))
    outlines = [
        _outline(model, group, is_turning) for model, group in zip(models, groups, strict=True)
    ]
    hangs = staging.is_lit and isinstance(recipes[0].cage.element, Shade)
    shifts, blocks = _arranged(outlines, staging, on_wall, hangs)
    shown = np.vstack([outline + shift for outline, shift in zip(outlines, shifts, strict=True)])
    others = [(model, _PEDESTALS[mood], np.zeros(3)) for model in blocks]
    if staging.has_figure:
        figure = Model((props.person().points @ turning(-35).T).astype("f4"), props.person().faces)
        place = np.array([shown[:, 0].max() + 520, -450.0 * on_wall - 100, 0])
        others.append((figure, _PERSON[mood], place))
    shown = np.vstack([shown, *(model.sample(2000) + place for model, _, place in others)])
    if hangs:
        others += [(props.cord(m.sides[2]), 0.02, at) for m, at in zip(models, shifts, strict=True)]

    size = float(np.ptp(shown, axis=0).max())
    origin = (shown.min(axis=0) + shown.max(axis=0)) / 2 * [1, 0, 0]
    forms, order = [], math.gcd(*map(turning_order, models)) if is_turning else 1
    for model, group, shift in zip(models, groups, shifts, strict=True):
        model = model.scaled(1 / size)
        tones = np.column_stack([openness(model, model, 24), mottle_of(model.points, order)])
        forms.append(
            Thing(model, material.palette, tones, material, (group + shift - origin) / size)
        )
    things = [
        _matt(model.scaled(1 / size), np.full((2, 3), grey), 0, (place - origin) / size)
        for model, grey, place in others
    ]
    shown = (shown - origin) / size
    camera = _camera(shown, forms[0], views[0], staging, pixels, on_wall)
    lamps = np.array([_lamp(form) for form in forms if staging.is_lit]).reshape(-1, 4)
    rig = lighting.NIGHT if staging.is_lit else lighting.RAKING if on_wall else lighting.STANDING
    backdrop = _backdrop(shown, camera, mood, on_wall, staging.is_lit)
    return Stage(forms, things, backdrop, lamps, rig, camera, mood == "transparent", order)


def _check(recipes: Sequence[Recipe], staging: Staging, tiles: int, is_turning: bool) -> None:
    if 0 < tiles < len(recipes):
        raise VenustasError("tiles hang on a wall and other forms stand; photograph them apart")
    if staging.tiles and (is_turning or not tiles):
        raise VenustasError("only a photo of a tile shows a wall; leave tiles out")
    if staging.has_figure and not (staging.height or all(one.cage.element for one in recipes)):
        raise VenustasError("a figure needs the form's real height; give it, as in --height 2m")
    for recipe in recipes if staging.is_lit else ():
        if not (isinstance(recipe.cage.element, Shade | Vase) or recipe.uses("openwork")):
            raise VenustasError(
                f"no light would come out of {recipe.id}; lit is for a shade, a vase or openwork"
            )


def _posed(recipe: Recipe, view: View, staging: Staging, *, is_alone: bool) -> tuple[Model, float]:
    """Facing the camera, in mm if its size is known; and the scale that took."""
    model, element = model_of(recipe), recipe.cage.element
    turn = turning(staging.turn - view.azimuth)
    if isinstance(element, Tile):
        turn = Z_UP_FROM_Y
    elif view.elevation > 70:  # a relief that lies on its back is stood up
        turn = turning(staging.turn) @ Z_UP_FROM_Y
    points = model.points @ turn.T.astype(np.float32)
    points[:, 2] -= points[:, 2].min()
    height = float(points[:, 2].max())
    scale = 1.0 if element or is_alone else 300 / float(np.ptp(points, axis=0).max())
    scale = staging.height / height if staging.height else scale
    return Model(points * np.float32(scale), model.faces), scale


def _wall(tile: Tile, counts: tuple[int, int]) -> Points:
    """Where each tile goes. Hexagons stand on a corner, and every other row is shifted."""
    across, up = (axis.ravel().astype(float) for axis in np.indices(counts))
    if tile.sides == 6:
        across, up = across + up % 2 / 2, up * np.sqrt(3) / 2
    places = np.column_stack([across - across.max() / 2, 0 * up, up])
    return np.asarray(places * tile.side * (1 + _JOINT))


def _outline(model: Model, places: Points, is_turning: bool) -> Points:
    """Enough points to frame the model by, in all its places and turns."""
    extremes = model.points[np.r_[model.points.argmin(axis=0), model.points.argmax(axis=0)]]
    points = np.vstack([model.sample(20_000 // len(places) + 50), extremes])
    if is_turning:
        points = np.vstack([points[-2000:] @ turning(angle) for angle in range(0, 360, 10)])
    return (places[:, None] + points).reshape(-1, 3)


def _arranged(
    outlines: list[Points], staging: Staging, on_wall: bool, hangs: bool
) -> tuple[Points, list[Model]]:
    """How far each form moves, and the blocks that they stand on: a row, or tiers of rows."""
    boxes = np.array([(points.min(axis=0), points.max(axis=0)) for points in outlines])
    sides = boxes[:, 1] - boxes[:, 0]
    (wide, deep, tall), count = sides.max(axis=0), len(outlines)
    gap = max(_GAP * wide, 0.12 * tall)
    rows = 1
    while -(-count // rows) * (wide + gap) > _IN_ONE_ROW * rows * tall and rows < count / 2:
        rows += 1
    lift = 0.0
    if staging.has_figure and rows * tall < _HANDY:
        lift = _CHEST - rows * tall / (2 if on_wall else 1) + 750 * hangs
    elif on_wall and not staging.has_figure:
        lift = 3 * max(wide * count, tall)  # which takes the floor out of the picture
    elif hangs:
        lift = 0.55 * tall
    shifts, blocks = np.zeros((count, 3)), []
    for row, members in enumerate(np.array_split(np.arange(count), rows)):
        ends = (sides[members, 0] + gap).cumsum()
        shifts[members, 0] = ends - (sides[members, 0] + gap + ends[-1]) / 2
        shifts[members, 0] -= boxes[members, :, 0].mean(axis=1)
        if on_wall or hangs:
            shifts[members, 2] = lift + (rows - 1 - row) * (tall + gap)
            continue
        y, z = row * (deep + gap), lift + row * 0.95 * tall
        shifts[members, 1:] = y, z
        if z > 0:
            half = np.array([-(-count // rows) * (wide + gap), deep + gap]) / 2
            blocks.append(props.block([-half[0], y - half[1], 0], [half[0], y + half[1], z]))
    return shifts, blocks


def _camera(
    shown: Points,
    first: Thing,
    view: View,
    staging: Staging,
    pixels: int | tuple[int, int],
    on_wall: bool,
) -> Camera:
    wide, _, tall = np.ptp(shown, axis=0)
    is_tall = staging.has_figure or first.model.sides[2] > 2.5 * first.model.sides[0]
    elevation = 3.0 if is_tall else float(np.clip(0.62 * view.elevation, 15, 36))
    if on_wall:
        direction = View(18 - staging.turn, 3)
    elif view.elevation > 70 or first.model.sides[1] < 0.3 * first.model.sides[0]:
        direction = View(14, 6)
    else:
        direction = View(0, 4 if staging.is_lit else elevation)
    if not staging.is_close_up:
        fill = 0.56 if staging.is_lit and not staging.has_figure else 0.82
        return fitted(shown, direction, 3.0, pixels, fill)
    if on_wall:
        direction = View(34 - staging.turn, 8)
        span, target = 0.52 * min(wide, tall), (shown.min(axis=0) + shown.max(axis=0)) / 2
        width, height = sides_of(pixels, 3 / 2)
        span *= min(width / height, 1.5)
    else:
        direction = View(12, -6 if is_tall else direction.elevation)
        width, height = sides_of(pixels, 5 / 4)
        sides = first.model.sides
        span = max(0.52 * min(sides[0], sides[2]), 0.22 * sides.max())
        target = richest_place(first.model, direction, span) + first.places[0]
        span *= max(width / height, 1)
    return Camera(target, direction.axes("z"), 2.2 * span, span, width, height, 0.028 * span)


def _lamp(form: Thing) -> NDArray[np.float64]:
    x, y, _ = form.places[0] + form.model.box.mean(axis=0)
    height = form.places[0, 2] + 0.46 * form.model.sides[2]
    return np.array([x, y, height, form.model.sides.max()])


def _backdrop(shown: Points, camera: Camera, mood: str, on_wall: bool, is_lit: bool) -> Thing:
    back, top = shown[:, 1].max(), shown[:, 2].max()
    reach = 8 * max(camera.span, camera.span * camera.height / camera.width, 1)
    if on_wall:
        model = props.backdrop(1e-4, 1e-3, reach, top + reach)
    elif mood == "transparent":
        model = props.backdrop(50 * reach, 1, 50 * reach, 1.1)
    elif is_lit:
        model = props.backdrop(back + 0.22, 1e-3, reach, top + reach)
    else:
        model = props.backdrop(back + 2.4, 1.6, reach, top + 2.2)
    # A pool of light: its colour fades with the distance from the forms, as the camera sees it.
    seen = (model.points - camera.target) @ camera.axes.T
    flat = seen[:, :2] / np.maximum(1 - seen[:, 2:] / camera.distance, 0.05) / camera.span
    flat = flat / [1, camera.height / camera.width] - [0.04, 0.2]
    share = np.exp(-(flat**2).sum(axis=1, keepdims=True) / 0.5**2)
    return _matt(model, np.array(_BACKDROPS[mood]), 1 - share, np.zeros(3))


def _matt(model: Model, ends: Points, share: float | Points, place: Points) -> Thing:
    """Coloured between the two ends, by each point's share."""
    palette = np.linspace(ends[[0, 0]], ends[[1, 1]], 64, axis=1, dtype=np.float32)
    tones = np.broadcast_to(share, (len(model.points), 2)).astype(np.float32)
    return Thing(model, palette, tones, None, place[None])
