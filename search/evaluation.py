"""The work that workers do: pure functions of a spec and a batch, with no access to the study."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..forms.io.picturefile import png_bytes
from ..forms.recipes.recipe import Recipe
from ..forms.recipes.space import Bytes, Space
from ..forms.rendering.render import render
from ..forms.rendering.view import Renderer, View

# A stored picture carries its recipe unless a cage this large would outweigh it many times over.
MAX_CARRIED_FACES = 5000


@dataclass(frozen=True)
class Studio:
    """Where bytes become pictures."""

    space: Space
    view: View
    renderer: Renderer


@dataclass(frozen=True)
class Photograph:
    """A form, ready to be stored."""

    id: str
    png: bytes
    input: NDArray[np.uint8]
    recipe: str | None = None  # without the cage, of which the study has one copy
    maps: bytes | None = None  # zlib

    def unpacked_maps(self) -> NDArray[np.uint8]:
        return np.frombuffer(zlib.decompress(self.maps or b""), np.uint8).reshape(
            *self.input.shape, -1
        )


def photograph(studio: Studio, recipe: Recipe) -> Photograph:
    rendering = render(recipe, studio.view, studio.renderer)
    carried = recipe.to_text() if len(recipe.cage.faces) <= MAX_CARRIED_FACES else None
    return Photograph(
        recipe.id,
        png_bytes(rendering.picture, carried),
        rendering.input,
        json.dumps(recipe.to_json(with_cage=False)),
        zlib.compress(rendering.maps.tobytes(), 1),
    )


def photograph_all(studio: Studio, points: Sequence[Bytes]) -> list[Photograph]:
    return [photograph(studio, studio.space.recipe(point)) for point in points]
