"""Writing forms out as meshes, pictures, maps and recipes, by the file's extension."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..forms.errors import VenustasError
from ..forms.geometry.cage import Z_UP_FROM_Y, Up
from ..forms.geometry.polygons import FaceArray
from ..forms.io.meshfile import MESH_SUFFIXES, Vertices, write_mesh
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.view import REDUCTION, Renderer, View
from ..forms.solid import parse_length
from ..forms.subdivision.mesh import subdivide
from .targets import Writer, checked_suffix

SUFFIXES = (*MESH_SUFFIXES, ".png", ".npz", ".json")
_LEAST_BARE = 1.0  # mm: a smaller number without a unit is more likely meant as metres


def write_form(
    writer: Writer,
    recipe: Recipe,
    out: Path,
    view: View,
    renderer: Renderer,
    size: str | None,
    *,
    maps: bool,
) -> None:
    """`size` is in pixels for a picture or maps, and a length for a mesh."""
    suffix = checked_suffix(out, (".png", ".npz") if maps else SUFFIXES)
    if suffix == ".json":
        if size is not None:
            raise VenustasError("a recipe has no size; leave the size out")
        writer.write(out, recipe.to_text().encode())
    elif suffix in MESH_SUFFIXES:
        vertices, faces, up = placed_mesh(recipe, suffix, size)
        with writer.open(out) as file:
            write_mesh(file, suffix, vertices, faces, up)
    elif maps or suffix == ".npz":
        _write_maps(writer, recipe, out, view, renderer, size)
    else:
        from ..forms.io.picturefile import png_bytes
        from ..forms.rendering.render import render

        picture = render(recipe, sized(view, size), renderer).picture
        writer.write(out, png_bytes(picture, recipe.to_text()))


def sized(view: View, size: str | None) -> View:
    """The view at "2048" pixels along its longer side, at "1920x1080", or at "4k"."""
    if size is None:
        return view
    text = size.strip().lower()
    if text == "4k":
        text = "2160x3840" if view.height > view.width else "3840x2160"
    match = re.fullmatch(r"([1-9]\d{0,8})(?:\s*[x×]\s*([1-9]\d{0,8}))?\s*(?:px)?", text)
    if match is None:
        raise VenustasError(
            f"cannot read the picture size {size!r}; write it like 2048, 1920x1080 or 4k"
        )
    if match[2] is None:
        return view.resized(int(match[1]))
    return replace(view, width=int(match[1]), height=int(match[2]))


def real_size(text: str, least: float = 0) -> float:
    """In millimetres. A speck is refused, and so is a bare number that looks like metres."""
    size = parse_length(text)
    is_bare = not text.strip()[-1].isalpha()
    if size < max(least, _LEAST_BARE * is_bare):
        bare = f"a bare number means millimetres, so write {size:g}m or {size:g}cm if that is meant"
        hint = bare if is_bare else f"use at least {least:g}mm"
        raise VenustasError(f"{size:g} mm would be a speck; {hint}")
    return size


def placed_mesh(recipe: Recipe, suffix: str, size: str | None) -> tuple[Vertices, FaceArray, Up]:
    """In the units and with the up axis that the kind of file calls for."""
    mesh = subdivide(recipe)
    vertices, up = mesh.vertices, recipe.cage.up
    # glTF is in metres; the other formats have no unit, and are read as millimetres.
    unit, element = 1000 if suffix == ".glb" else 1, recipe.cage.element
    if element is not None:  # it keeps standing on the origin
        vertices = vertices * ((1 if size is None else real_size(size) / element.size) / unit)
    elif size is not None:
        length = real_size(size) / unit
        centred = vertices - recipe.cage.centre.astype(vertices.dtype)
        vertices = (centred * (length / np.ptp(centred, axis=0).max())).astype(np.float32)
    # Most programs take OBJ as Y up. Only the user's own cage has a place that must be kept.
    if suffix == ".obj" and recipe.cage.name is not None:
        vertices, up = vertices @ Z_UP_FROM_Y.astype(vertices.dtype), "y"
    return vertices, mesh.faces, up


def _write_maps(
    writer: Writer, recipe: Recipe, out: Path, view: View, renderer: Renderer, size: str | None
) -> None:
    from ..forms.io.picturefile import png_bytes
    from ..forms.rendering.render import MAX_PICTURE_SIDE, render
    from ..forms.rendering.samples import MAP_NAMES

    if size is not None:
        small, most = sized(view, size), MAX_PICTURE_SIDE // REDUCTION
        if max(small.width, small.height) > most:
            raise VenustasError(f"a map's longer side must be 1 to {most} pixels")
        view = replace(view, width=small.width * REDUCTION, height=small.height * REDUCTION)
    maps = list(np.moveaxis(render(recipe, view, renderer).maps, -1, 0))
    with writer.open(out) as file:
        if out.suffix.lower() == ".npz":
            np.savez_compressed(file, allow_pickle=False, **dict(zip(MAP_NAMES, maps, strict=True)))
        else:
            file.write(png_bytes(np.hstack(maps), recipe.to_text()))
