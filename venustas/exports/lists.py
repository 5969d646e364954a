"""A study's lists of forms, and several forms in one file: a contact sheet or a grid of meshes."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ..forms.errors import VenustasError
from ..forms.geometry.cage import Z_UP_FROM_Y
from ..forms.geometry.polygons import Points, box_of
from ..forms.io.meshfile import write_meshes
from ..forms.io.picturefile import Pixels, contact_sheet, png_bytes
from ..forms.memory import require_memory
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.view import View
from ..judging.atlas import atlas_records
from ..judging.records import form_records, winner_records
from ..progress import Progress, say
from ..store.folder import Folder
from .formfiles import placed_mesh, sized
from .targets import Writer

GROUPS = ("winners", "starred", "library", "atlas")
_LACKS = {
    "winners": "winners yet; run `venustas run STUDY`",
    "starred": "stars yet; star some in `venustas serve STUDY`",
    "library": "forms yet; run `venustas generate STUDY`",
    "atlas": "atlas yet; run `venustas run STUDY`",
}
_SHEET_PIXELS = 40_000_000, 100_000_000  # by default, and at most
_LABELLED = 120  # pixels: a narrower picture has room for its number only
_GRID_QUADS = 4_000_000
_BYTES_PER_QUAD = 160
_SPACING = 1.2  # of a grid, in the widest form's widths


def listed(folder: Folder, name: str, job: int | None = None) -> list[str]:
    """The ids in one of GROUPS, in the order in which the pages and the exports number them."""
    if name in ("winners", "atlas"):
        folder.settings.required_space()  # a study of pictures can have neither
        records = (
            winner_records(folder, job) if name == "winners" else atlas_records(folder, job, None)
        )
        return [record.id for record in records]
    if job is not None:
        raise VenustasError(f"job is for winners or the atlas, not for {name}; leave it out")
    return folder.forms.starred() if name == "starred" else [one.id for one in form_records(folder)]


def required_list(folder: Folder, name: str, job: int | None, count: int | None) -> list[str]:
    if count is not None and count < 1:
        raise VenustasError(f"count must be at least 1, not {count}")
    if not (forms := listed(folder, name, job)):
        raise VenustasError(f"this study has no {_LACKS[name]}")
    return forms[:count]


def numbered(names: Sequence[str]) -> list[str]:
    """Each with its place in front, so that they sort in their order."""
    digits = max(len(str(len(names))), 2)
    return [f"{place:0{digits}}-{name}" for place, name in enumerate(names, 1)]


def write_sheet(
    writer: Writer,
    names: Sequence[str],
    picture: Callable[[int, View], Pixels],
    out: Path,
    view: View,
    size: str | None,
) -> None:
    """A contact sheet with `size` pixels to each form, or as many as keep it handy."""
    share = _SHEET_PIXELS[0] / (len(names) * view.width * view.height)
    if size is None and share < 1:
        view = view.resized(int(max(view.width, view.height) * np.sqrt(share)))
    view = sized(view, size)
    if len(names) * view.width * view.height > _SHEET_PIXELS[1]:
        raise VenustasError(
            f"a sheet of {len(names):,} forms is too large; use a smaller size, or --count"
        )
    font, cells = ImageFont.load_default(max(min(view.width, view.height) / 30, 10)), []
    with Progress("Drawing the sheet") as progress:
        for index, name in enumerate(names):
            cell = Image.fromarray(picture(index, view)).resize((view.width, view.height))
            text = f"{index + 1}  {name}" if view.width >= _LABELLED else f"{index + 1}"
            if view.width >= _LABELLED / 3:
                pen, corner = ImageDraw.Draw(cell), (4, view.height - 3)
                pen.text(corner, text, "#aaa", font, "ld", stroke_width=1, stroke_fill="#161616")
            cells.append(np.asarray(cell))
            progress.update(len(cells) / len(names))
    writer.write(out, png_bytes(contact_sheet(cells)))


def write_grid(
    writer: Writer,
    names: Sequence[str],
    recipes: Sequence[Recipe],
    out: Path,
    size: str | None,
    *,
    may_coarsen: bool,
) -> None:
    """The forms on the floor, in rows from the front left, with the first one's up axis."""
    if may_coarsen:
        recipes = coarsened(recipes, _GRID_QUADS)
    quads = sum(one.cage.quads_after(one.levels) for one in recipes)
    require_memory(quads * _BYTES_PER_QUAD, "this grid", "use fewer levels, or --count")
    meshes, ups = [], []
    with Progress("Making the grid") as progress:
        for recipe in recipes:
            vertices, faces, own = placed_mesh(recipe, out.suffix.lower(), size)
            ups.append(own)
            if own != (up := ups[0]):
                vertices = vertices @ (Z_UP_FROM_Y if up == "y" else Z_UP_FROM_Y.T)
            low, high = box_of(vertices)
            foot = np.where(np.arange(3) == "xyz".index(up), low, (low + high) / 2)
            meshes.append(
                ((vertices - foot).astype(np.float32), faces, (high - low)[:: 1 + (up == "y")][:2])
            )
            progress.update(len(meshes) / len(recipes))
    places = grid_places(len(meshes), float(np.max([plan for *_, plan in meshes])))
    places = (places if up == "z" else places[:, [0, 2, 1]] * [1, 1, -1]).astype(np.float32)
    placed = {
        name: (vertices + place, faces)
        for name, (vertices, faces, _), place in zip(numbered(names), meshes, places, strict=True)
    }
    with writer.open(out) as file:
        write_meshes(file, out.suffix.lower(), placed, up)


def grid_places(count: int, width: float) -> Points:
    """(count, 3) on the plane z = 0."""
    rows, columns = np.divmod(np.arange(count), int(np.ceil(np.sqrt(1.5 * count))))
    return np.asarray(np.column_stack([columns, rows, 0 * rows]) * width * _SPACING)


def coarsened(recipes: Sequence[Recipe], quads: float) -> list[Recipe]:
    """With fewer levels, where that is needed to keep all of them within that many quads."""
    levels = most = max(one.levels for one in recipes)
    while levels > 1 and sum(r.cage.quads_after(min(r.levels, levels)) for r in recipes) > quads:
        levels -= 1
    if levels < most:
        say(
            f"So many forms get only {levels} levels, and lose their finest ornament; "
            "use --count for fewer forms, or --levels for a heavier file."
        )
    return [one.with_levels(min(one.levels, levels)) for one in recipes]
