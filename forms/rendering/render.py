"""From a recipe to its picture, its maps and the judge's input, on either visibility engine.

    recipe -> surface -> shot -> the triangle at each sample -> depth and normals -> greys
             (subdivide) (place)  (rasteriser.py or opengl.py)     (samples.py)     (shading.py)

A sample is one ray through the frame. A picture averages several for each pixel.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..errors import VenustasError
from ..io.picturefile import Pixels
from ..jit import kernel
from ..lanes import LANES, first_bit, gather, lane_numbers, load_some, spread, store, store_some
from ..memory import require_memory
from ..recipes.controls import CARVING
from ..recipes.recipe import Recipe
from ..subdivision.surface import Surface, surface_of
from . import opengl, rasteriser
from .ahead import compile_ahead
from .samples import Planes, depth_and_normals, maps_of, vertex_normals
from .scratch import scratch
from .shading import shade
from .shot import Shot, coarser, shot_of
from .view import REDUCTION, Renderer, View

MAX_PICTURE_SIDE = 8192
SAMPLES = 2  # along one pixel of a picture
_DRAFT_SAMPLES = 4  # along one pixel of the judge's input
_UNSEEN_WEIGHT = 0.05  # a last level with smaller weights than this does not show in a draft
_BYTES_PER_SAMPLE = 56  # of memory, while a picture is drawn
_ENGINES = {"numba": rasteriser.visible_triangles, "pyrender": opengl.visible_triangles}


@dataclass(frozen=True)
class Rendering:
    picture: Pixels  # (height, width), as voters see it
    maps: Pixels  # (height / 8, width / 8, 5), in the order of MAP_NAMES

    @property
    def input(self) -> Pixels:
        """The voters' picture at an eighth of its size."""
        return down_sampled(self.picture)

    @property
    def detail(self) -> Pixels:
        return detail_of(self.picture)


def render(
    recipe: Recipe,
    view: View,
    renderer: Renderer = "numba",
    turn: View | None = None,
    samples: int = SAMPLES,
) -> Rendering:
    """Photograph a form. With `turn`, from that camera, and no larger than `view` shows it."""
    if not 1 <= max(view.width, view.height) <= MAX_PICTURE_SIDE:
        raise VenustasError(f"a picture's longer side must be 1 to {MAX_PICTURE_SIDE} pixels")
    rows, columns = view.height * samples, view.width * samples
    require_memory(rows * columns * _BYTES_PER_SAMPLE, "so large a picture", "use a smaller size")
    return rendering_of(shot_of(_surface(recipe), view, rows, columns, turn), renderer, samples)


def rendering_of(shot: Shot, renderer: Renderer = "numba", samples: int = SAMPLES) -> Rendering:
    with _resolved(shot, renderer) as (normals, triangles, planes):
        maps = maps_of(shot, normals, triangles, planes, samples * REDUCTION)
        return Rendering(_picture(shot, planes, samples), maps)


def photograph(shot: Shot) -> Pixels:
    """The picture of any shot, with no maps."""
    with _resolved(shot, "numba") as (_, _, planes):
        return _picture(shot, planes, SAMPLES)


def _picture(shot: Shot, planes: Planes, samples: int) -> Pixels:
    # A tent filter: smoother than a box on slanted edges, and it cannot ring.
    size = shot.frame_columns // samples, shot.rows // samples
    greys = Image.fromarray(shade(planes, shot.light, shot.frame_columns))
    return np.asarray(greys.resize(size, Image.Resampling.BILINEAR))


def draft(recipe: Recipe, view: View, renderer: Renderer = "numba") -> Pixels:
    """`Rendering.input`, from a sixteenth of the samples that `render` takes."""
    return draft_with_detail(recipe, view, renderer)[0]


def draft_with_detail(
    recipe: Recipe, view: View, renderer: Renderer = "numba"
) -> tuple[Pixels, Pixels]:
    shot = _draft_shot(recipe, view)
    with _resolved(shot, renderer) as (_, _, planes):
        greys = shade(planes, shot.light, shot.frame_columns)
    return down_sampled(greys, _DRAFT_SAMPLES), down_sampled(greys, _DRAFT_SAMPLES // 2)


def draft_with_maps(
    recipe: Recipe, view: View, renderer: Renderer = "numba"
) -> tuple[Pixels, Pixels]:
    shot = _draft_shot(recipe, view)
    with _resolved(shot, renderer) as (normals, triangles, planes):
        maps = maps_of(shot, normals, triangles, planes, _DRAFT_SAMPLES)
        return down_sampled(shade(planes, shot.light, shot.frame_columns), _DRAFT_SAMPLES), maps


def _draft_shot(recipe: Recipe, view: View) -> Shot:
    rows, columns = (side * _DRAFT_SAMPLES for side in view.input_shape)
    shot = shot_of(_surface(recipe), view, rows, columns)
    # Quads far smaller than a sample do not show, unless the last level or relief roughens them.
    is_finer = recipe.cage.quads_after(recipe.levels) >= 4 * rows * columns and recipe.levels > 1
    is_smooth = np.abs(recipe.weights[:, -1]).max() < _UNSEEN_WEIGHT
    return coarser(shot) if is_finer and is_smooth and not recipe.uses(*CARVING) else shot


def _surface(recipe: Recipe) -> Surface:
    compile_ahead(depth_and_normals)
    return surface_of(recipe)


def detail_of(picture: Pixels) -> Pixels:
    """A voters' picture at a quarter of its size, where fine ornament still shows."""
    return down_sampled(picture, REDUCTION // 2)


def down_sampled(picture: Pixels, factor: int = REDUCTION) -> Pixels:
    """The mean of each factor × factor block, where the factor is a power of 2."""
    small = np.empty((picture.shape[0] // factor, picture.shape[1] // factor), np.uint8)
    # A read-only array would be another type to the kernel, and need compiling again.
    _block_means(np.require(picture, requirements=["C", "W"]), factor, small)
    return small


@kernel
def _block_means(picture: Pixels, factor: int, small: Pixels) -> None:
    """A kernel, as Pillow's would hold the GIL."""
    columns, count = picture.shape[1], small.shape[1]
    sums = np.empty(columns + LANES, np.int32)
    for row in range(len(small)):
        for k in range(0, columns, LANES):
            total = spread(0)
            for i in range(row * factor, row * factor + factor):
                total += load_some(picture, (i, k), columns - k)
            store(sums, k, total)
        for k in range(0, count, LANES):
            total, first = spread(factor * factor // 2), min(lane_numbers() + k, count - 1) * factor
            for j in range(factor):
                total += gather(sums, j, first)
            store_some(small, (row, k), count - k, total >> 2 * first_bit(factor))


@contextmanager
def _resolved(shot: Shot, renderer: Renderer) -> Iterator[tuple[Planes, NDArray[np.int32], Planes]]:
    """The grids' vertex normals; and each sample's triangle, and its depth and normal."""
    normals, triangles = vertex_normals(shot.grids), _ENGINES[renderer](shot)
    with scratch(4, shot.rows, shot.columns) as planes:
        depth_and_normals(shot, normals, triangles, planes)
        yield normals, triangles, planes
