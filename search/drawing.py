"""From bytes to pictures. Workers run these pure functions, with no access to the study."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..forms.io.picturefile import Pixels, png_bytes
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes, Space
from ..forms.rendering.render import draft, draft_with_maps, render
from ..forms.rendering.view import Renderer, View
from ..models.inputs import Input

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
    picture: Pixels  # at the judge's size
    recipe: Recipe | None = None
    maps: Pixels | None = None


@dataclass(frozen=True)
class Batch:
    """Forms that are drawn and not yet assessed, whether drafts or stored forms."""

    recipes: Sequence[Recipe]
    pictures: Pixels  # (n, rows, columns), at the judge's size
    maps: Callable[[], NDArray[Any]]  # called only for a judge that wants them

    @classmethod
    def of(cls, forms: Sequence[DrawnForm]) -> "Batch":
        return cls(
            [form.recipe for form in forms if form.recipe is not None],
            np.array([form.picture for form in forms]),
            lambda: np.array([form.maps for form in forms]),
        )

    def inputs(self, kind: Input) -> NDArray[Any]:
        """What a judge with that input looks at."""
        if kind == "weights":
            return np.array([recipe.values for recipe in self.recipes])
        return self.maps() if kind == "maps" else self.pictures


def draw_form(scene: Scene, recipe: Recipe) -> DrawnForm:
    rendering = render(recipe, scene.view, scene.renderer)
    carried = recipe.to_text() if len(recipe.cage.faces) <= MAX_CARRIED_FACES else None
    png = png_bytes(rendering.picture, carried)
    return DrawnForm(recipe.id, png, rendering.input, recipe, rendering.maps)


def draw_forms(scene: Scene, points: Sequence[Bytes]) -> list[DrawnForm]:
    return [draw_form(scene, scene.space.recipe(point)) for point in points]


def draw_drafts(scene: Scene, points: Bytes, wanted: Input) -> Batch:
    """Quick pictures of (n, size) bytes, with maps only where they are wanted."""
    recipes = [scene.space.recipe(point) for point in points]
    if wanted == "maps":
        both = [draft_with_maps(recipe, scene.view, scene.renderer) for recipe in recipes]
        pictures, maps = zip(*both, strict=True)
    else:
        pictures, maps = tuple(draft(recipe, scene.view, scene.renderer) for recipe in recipes), ()
    return Batch(recipes, np.array(pictures), lambda: np.array(maps))
