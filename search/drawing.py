"""From bytes to pictures. Workers run these pure functions, with no access to the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..forms.io.picturefile import Pixels, grey, png_bytes
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes, Space
from ..forms.rendering.render import (
    detail_of,
    down_sampled,
    draft_with_detail,
    draft_with_maps,
    render,
)
from ..forms.rendering.view import Renderer, View
from ..models.inputs import Input
from ..models.teacher import teacher_input

# A stored picture carries its recipe unless a cage this large would outweigh it many times over.
MAX_CARRIED_FACES = 5000


@dataclass(frozen=True)
class Scene:
    """All that it takes to turn bytes into a picture."""

    space: Space
    view: View
    renderer: Renderer


@dataclass(frozen=True)
class DrawnForm:
    """A form at full quality, ready to be stored. A user's own picture has no recipe or maps."""

    id: str
    png: bytes  # as voters see it
    picture: Pixels  # at an eighth of that size
    recipe: Recipe | None = None
    maps: Pixels | None = None
    detail: Pixels | None = None


@dataclass(frozen=True)
class Batch:
    """Forms that are drawn and not yet assessed, whether drafts or stored forms."""

    recipes: Sequence[Recipe]
    pictures: Pixels  # (n, rows, columns), at an eighth of the voters' size
    other: Callable[[Input], NDArray[Any]]  # the details or the maps, made only where wanted

    @classmethod
    def of(cls, forms: Sequence[DrawnForm]) -> "Batch":
        return cls(
            [form.recipe for form in forms if form.recipe is not None],
            np.array([form.picture for form in forms]),
            lambda kind: np.array([one.maps if kind == "maps" else one.detail for one in forms]),
        )

    def inputs(self, kind: Input) -> NDArray[Any]:
        """What a judge with that input looks at."""
        if kind == "weights":
            return np.array([recipe.values for recipe in self.recipes])
        return self.pictures if kind == "picture" else self.other(kind)


def draw_form(scene: Scene, recipe: Recipe) -> DrawnForm:
    rendering = render(recipe, scene.view, scene.renderer)
    carried = recipe.to_text() if len(recipe.cage.faces) <= MAX_CARRIED_FACES else None
    png = png_bytes(rendering.picture, carried)
    return DrawnForm(recipe.id, png, rendering.input, recipe, rendering.maps, rendering.detail)


def draw_forms(scene: Scene, points: Sequence[Bytes]) -> list[DrawnForm]:
    return draw_recipes(scene, [scene.space.recipe(point) for point in points])


def draw_recipes(scene: Scene, recipes: Sequence[Recipe]) -> list[DrawnForm]:
    return [draw_form(scene, recipe) for recipe in recipes]


def draw_drafts(scene: Scene, points: Bytes, wanted: Input) -> Batch:
    """Quick pictures of (n, size) bytes, with their details, and their maps if those are wanted."""
    recipes = [scene.space.recipe(point) for point in points]

    @cache
    def drawn(with_maps: bool) -> list[Pixels]:
        sketch = draft_with_maps if with_maps else draft_with_detail
        drafts = [sketch(recipe, scene.view, scene.renderer) for recipe in recipes]
        return list(map(np.array, zip(*drafts, strict=True)))

    return Batch(recipes, drawn(wanted == "maps")[0], lambda kind: drawn(kind == "maps")[1])


def input_of(picture: Pixels, kind: Input) -> Pixels:
    """What a judge of pictures sees of one in grey or colour, which has the voters' size."""
    if kind == "colour":
        return teacher_input(Image.fromarray(picture))
    return detail_of(grey(picture)) if kind == "detail" else down_sampled(grey(picture))
