"""Writing what a client is shown: a photo, a film or a small GLB."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from ..forms.errors import VenustasError, blaming
from ..forms.io.picturefile import png_bytes
from ..forms.memory import require_memory
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.render import MAX_PICTURE_SIDE
from ..forms.rendering.view import View
from ..forms.studio.films import check_film, film_bytes, grey_film
from ..forms.studio.materials import MATERIALS
from ..forms.studio.models import model_of, smoothest
from ..forms.studio.options import MAX_FORMS, Staging
from ..options import ExportOptions
from ..progress import Progress, say
from .formfiles import real_size, sized
from .lists import coarsened, grid_places, numbered
from .targets import Writer

T = TypeVar("T")
PHOTO_SUFFIXES = (".png", ".jpg", ".jpeg")
_PHOTO_SIDE, _FILM_SIDE = 1600, 720
_PHOTO_SAMPLES, _FILM_SAMPLES, _SECONDS = 4, 2, 8.0
_BYTES_PER_PIXEL = 260
_QUADS_PER_PIXEL, _MOST_QUADS = 0.8, 8_000_000
_MEGABYTES, _MEGABYTES_RANGE = 5.0, (0.05, 500)
_GLB_QUADS = 6_000_000  # before they are thinned out


def write_photo(
    writer: Writer,
    recipes: Sequence[Recipe],
    views: Sequence[View],
    out: Path,
    options: ExportOptions,
) -> None:
    staging, size = _staging(options, _PHOTO_SAMPLES), _pixels(options, _PHOTO_SIDE)
    is_png = out.suffix.lower() == ".png"
    if staging.background == "transparent" and not is_png:
        raise VenustasError("a JPEG cannot be transparent; use a name in .png")
    text = recipes[0].to_text() if len(recipes) == 1 else None
    recipes = _for_tracing(recipes, staging, size, options)
    from ..forms.studio.photos import photo

    with Progress("Taking the photo") as progress:
        pixels = photo(recipes, views, staging, size, progress.update)
        progress.update(1)
    if is_png:
        writer.write(out, png_bytes(pixels, text))
    else:
        Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=93, subsampling=0)
        writer.write(out, file.getvalue())


def write_film(
    writer: Writer,
    recipes: Sequence[Recipe],
    views: Sequence[View],
    out: Path,
    options: ExportOptions,
    *,
    is_traced: bool,
) -> None:
    suffix, seconds = out.suffix.lower(), _or(options.get("seconds"), _SECONDS)
    staging, size = _staging(options, _FILM_SAMPLES), _pixels(options, _FILM_SIDE)
    check_film(suffix, seconds, is_transparent=staging.background == "transparent")
    _check_count(recipes)
    if is_traced:
        recipes = _for_tracing(recipes, staging, size, options)
        from ..forms.studio.photos import photo_film

    with Progress("Filming") as progress:
        if is_traced:
            film = photo_film(recipes, views, staging, size, seconds, progress.update)
        else:
            each = options.get("size") or round(_FILM_SIDE / len(recipes) ** 0.4)
            film = grey_film(recipes, sized(views[0], str(each)), seconds, progress.update)
    writer.write(out, film_bytes(film, suffix))


def write_small_glb(
    writer: Writer,
    names: Sequence[str],
    recipes: Sequence[Recipe],
    out: Path,
    options: ExportOptions,
) -> None:
    from ..forms.studio.gltf import small_glb

    megabytes, (least, most) = _or(options.get("megabytes"), _MEGABYTES), _MEGABYTES_RANGE
    if not least * len(recipes) <= megabytes <= most:
        raise VenustasError(
            f"megabytes must be from {least * len(recipes):g} to {most} here, not {megabytes:g}"
        )
    size = None if options.get("size") is None else real_size(str(options["size"]))
    if options.get("levels") is None and len(recipes) > 1:
        recipes = coarsened(recipes, _GLB_QUADS)
    with Progress("Baking the shadows"):
        models = []
        for recipe in recipes:
            model, element = model_of(recipe), recipe.cage.element
            own = element.size if element else float(model.sides.max())
            # As in a plain GLB, a cage without sizes keeps its units.
            models.append(model.scaled(size / own / 1000 if size else 0.001 if element else 1))
        places = grid_places(len(models), float(np.max([model.sides[:2] for model in models])))
        named = zip(numbered(names), zip(models, places, strict=True), strict=True)
        content = small_glb(
            dict(named), MATERIALS[options.get("material") or "plaster"], 1e6 * megabytes
        )
    if len(content) > 1e6 * megabytes:
        say(f"It would lose its shape under {len(content) / 1e6:.2f} MB, so it has that size.")
    writer.write(out, content)


def _staging(options: ExportOptions, samples: int) -> Staging:
    height, tiles = options.get("height"), options.get("tiles")
    counts = re.fullmatch(r"(\d{1,9})\s*[x×]\s*(\d{1,9})", (tiles or "").strip().lower())
    if tiles is not None and counts is None:
        raise VenustasError(f"cannot read the tiles {tiles!r:.40}; write them like 4x3")
    with blaming("height"):
        height = None if height is None else real_size(str(height), 5)
    return Staging(
        material=options.get("material") or "plaster",
        background=options.get("background"),
        has_figure=bool(options.get("figure")),
        height=height,
        is_close_up=bool(options.get("close_up")),
        tiles=(int(counts[1]), int(counts[2])) if counts else None,
        is_lit=bool(options.get("lit")),
        turn=options.get("turn") or 0.0,
        samples=int(_or(options.get("samples"), samples)),
    )


def _pixels(options: ExportOptions, usual: int) -> int | tuple[int, int]:
    """The longer side, or both sides if both are given."""
    size = str(_or(options.get("size"), usual))
    frame = sized(View(), size)
    if max(frame.width, frame.height) > MAX_PICTURE_SIDE:
        raise VenustasError(f"a picture's longer side must be 1 to {MAX_PICTURE_SIDE} pixels")
    return (frame.width, frame.height) if re.search(r"\d\s*[x×]", size.lower()) else frame.width


def _for_tracing(
    recipes: Sequence[Recipe], staging: Staging, size: int | tuple[int, int], options: ExportOptions
) -> list[Recipe]:
    """Refuse what cannot be traced, and give each form the levels that its pixels can show."""
    _check_count(recipes)
    pixels = size[0] * size[1] if isinstance(size, tuple) else size**2
    require_memory(pixels * _BYTES_PER_PIXEL, "so large a photo", "use a smaller size")
    if options.get("levels") is not None:
        return list(recipes)
    quads = min(_QUADS_PER_PIXEL * pixels * (3 if staging.is_close_up else 1), _MOST_QUADS)
    return [smoothest(one, quads / len(recipes)) for one in recipes]


def _check_count(recipes: Sequence[Recipe]) -> None:
    if len(recipes) > MAX_FORMS:
        raise VenustasError(
            f"a photo or a film shows at most {MAX_FORMS} forms, not {len(recipes):,}; "
            "choose the first few with --count"
        )


def _or(value: T | None, default: T) -> T:
    """Unlike `or`, this lets a zero through to be refused."""
    return default if value is None else value
