"""`export`: finding the forms that the user names, and sending each to the right writer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ..forms.elements.tile import Tile
from ..forms.errors import VenustasError
from ..forms.geometry.boundary import Boundary
from ..forms.io.meshfile import MESH_SUFFIXES
from ..forms.io.picturefile import Pixels, stored_picture
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.view import Renderer, View, default_view
from ..forms.solid import SolidReport
from ..forms.studio import require_renderer
from ..library.naming import recipe_named
from ..library.restoring import restore_pictures
from ..options import ExportOptions, FormName
from ..progress import Progress, say
from ..reporting.to_json import Json, to_json
from ..store.folder import Folder
from ..store.ledger import is_export
from .formfiles import sized, write_form
from .kinds import Kind, given, kind_of, photo_options
from .lists import GROUPS, numbered, required_list, write_grid, write_sheet
from .targets import Writer, checked_suffix, in_short, remove_replaced

__all__ = ["GROUPS", "Exported", "export"]

# The names that a group export gives, and no others: a renamed copy is the user's own.
_NUMBERED = re.compile(
    r"\d{2,}-f[0-9a-f]{12}(-solid|-parts|-dowels|-\d{4}|-sheet-\d+|-z\d+-y\d+-x\d+)?\.\w+"
)


@dataclass(frozen=True)
class Exported:
    id: str
    files: list[Path]
    solid: SolidReport | None = None

    @property
    def picture(self) -> Path | None:
        """The file that shows it, if there is one."""
        shows = self.files[-1].suffix.lower() in (".png", ".jpg", ".jpeg", ".webp", ".gif")
        return self.files[-1] if shows else None


@to_json.register
def _(written: Exported) -> Json:
    return {"id": written.id, **(to_json(written.solid) or {}), "files": to_json(written.files)}


def export(
    folder: Folder | None, form: FormName, out: Path, options: ExportOptions
) -> list[Exported]:
    """Write one form by `out`'s extension. Several go into the folder `out`, or into one file."""
    beside = options.get("beside") or []
    beside = [beside] if isinstance(beside, str) else beside
    for source in (form, options.get("cage"), *beside):
        if isinstance(source, str | PathLike) and Path(source).resolve() == out.resolve():
            raise VenustasError(f"{out} is also the input; choose another name")
    is_several, writer = form in GROUPS or bool(beside), Writer(bool(options.get("force")))
    is_folder = is_several and (out.is_dir() or not out.suffix)
    if options.get("format") is not None and not is_folder:
        raise VenustasError("format is for a folder of forms; OUT's extension sets it")
    suffix = _format(options) if is_folder else out.suffix.lower()
    kind = kind_of(suffix, options)
    if kind in ("photo", "film") and photo_options(options):
        require_renderer()

    if form not in GROUPS:
        for name in given(options, "count", "job"):
            raise VenustasError(f"{name} is for a list ({', '.join(GROUPS)}); leave it out")
        recipes = [recipe_named(folder, form)]
    elif folder is None:
        raise VenustasError(f"{form!r} means a study's forms; name the study with --study STUDY")
    else:
        ids = required_list(folder, str(form), options.get("job"), options.get("count"))
        if suffix == ".png" and not (is_folder or beside) and _are_stored(folder, kind, options):
            return _stored_sheet(writer, folder, ids, out, options)
        recipes = folder.forms.recipes(ids)
    recipes += [recipe_named(folder, one) for one in beside]
    recipes = _moved(_grafted(folder, recipes, options), options)

    if not is_folder:
        if is_several and (kind == "solid" or options.get("maps") or suffix in (".json", ".npz")):
            raise VenustasError(f"{out}: give a folder for the forms, or a PNG for a contact sheet")
        files, report = _write(writer, folder, recipes, out, kind, options, is_several=is_several)
        return [Exported(recipe.id, files, report) for recipe in recipes]
    if out.is_file():
        raise VenustasError(f"{out}: give a folder for the forms, or a PNG for a contact sheet")
    if folder is not None and form in GROUPS:
        writer = replace(writer, group=f"{form} of {folder.token} as {suffix}")
    paths = [out / f"{name}{suffix}" for name in numbered([one.id for one in recipes])]
    writer.check(paths)
    written = []
    with Progress("Exporting") as progress:
        for recipe, path in zip(recipes, paths, strict=True):
            written.append(
                Exported(recipe.id, *_write(writer, folder, [recipe], path, kind, options))
            )
            progress.update(len(written) / len(recipes))
    if writer.group:
        _clear_earlier(out, writer.group, suffix, {path for one in written for path in one.files})
    return written


def _format(options: ExportOptions) -> str:
    """The extension of the files in a folder."""
    if extension := options.get("format"):
        return "." + extension.lstrip(".").lower()
    if options.get("megabytes") is not None:
        return ".glb"
    if options.get("seconds") is not None:
        return ".webp"
    return (
        ".svg"
        if options.get("sheet")
        else ".stl"
        if kind_of(".png", options) == "solid"
        else ".png"
    )


def _write(
    writer: Writer,
    folder: Folder | None,
    recipes: Sequence[Recipe],
    out: Path,
    kind: Kind,
    options: ExportOptions,
    *,
    is_several: bool = False,
) -> tuple[list[Path], SolidReport | None]:
    """All the forms into the one file, or a solid's set of files."""
    names, levels = [one.id for one in recipes], options.get("levels")  # as the study has them
    recipes = [one if levels is None else one.with_levels(levels) for one in recipes]
    views, renderers = zip(*(_look(folder, one) for one in recipes), strict=True)
    size = None if options.get("size") is None else str(options["size"])
    writer.check([out])
    if kind == "solid":
        from .solids import solid_options, write_solid

        return write_solid(writer, recipes[0], out, views[0], solid_options(options))
    if kind != "plain":
        from . import showing

        checked_suffix(out, showing.PHOTO_SUFFIXES if kind == "photo" else [out.suffix.lower()])
        if kind == "photo":
            showing.write_photo(writer, recipes, views, out, options)
        elif kind == "film":
            showing.write_film(
                writer, recipes, views, out, options, is_traced=bool(photo_options(options))
            )
        else:
            showing.write_small_glb(writer, names, recipes, out, options)
    elif not is_several:
        write_form(
            writer, recipes[0], out, views[0], renderers[0], size, maps=bool(options.get("maps"))
        )
    elif checked_suffix(out, (".png", *MESH_SUFFIXES)) == ".png":
        from ..forms.rendering.render import render

        def picture(index: int, frame: View) -> Pixels:
            view = replace(views[index], width=frame.width, height=frame.height)
            return render(recipes[index], view, renderers[index]).picture

        write_sheet(writer, names, picture, out, views[0], size)
    else:
        write_grid(writer, names, recipes, out, size, may_coarsen=levels is None)
    return [out.resolve()], None


def _look(folder: Folder | None, recipe: Recipe) -> tuple[View, Renderer]:
    if folder is not None and folder.settings.space and folder.space.cage == recipe.cage:
        return folder.settings.view, folder.settings.renderer
    return default_view(recipe.cage), "numba"


def _are_stored(folder: Folder, kind: Kind, options: ExportOptions) -> bool:
    """Whether the study's own pictures will do for a contact sheet."""
    if kind != "plain" or given(options, "maps", "cage", "take", "levels", "boundary"):
        return False
    view, size = folder.settings.view, options.get("size")
    asked = sized(view, None if size is None else str(size))
    is_smaller = asked == view.resized(max(asked.width, asked.height)) and asked.width <= view.width
    return is_smaller or folder.settings.space is None


def _stored_sheet(
    writer: Writer, folder: Folder, ids: list[str], out: Path, options: ExportOptions
) -> list[Exported]:
    writer.check([out])
    restore_pictures(folder)
    size = None if options.get("size") is None else str(options["size"])

    def picture(index: int, _: View) -> Pixels:
        return stored_picture(folder.forms.picture(ids[index]))

    write_sheet(writer, ids, picture, out, folder.settings.view, size)
    return [Exported(one, [out.resolve()]) for one in ids]


def _clear_earlier(target: Path, group: str, suffix: str, written: set[Path]) -> None:
    """Remove what an earlier export of the same group left here, unless it was changed since."""
    others = [
        path
        for path in sorted(target.iterdir())
        if _NUMBERED.fullmatch(path.name) and path.is_file() and path.resolve() not in written
    ]
    stale = [path for path in others if is_export(path, group)]
    remove_replaced(stale)
    if left := [path for path in others if path not in stale and path.suffix.lower() == suffix]:
        say(f"Left in {target}, and not part of this export: {in_short(left)}.")


def _grafted(folder: Folder | None, recipes: list[Recipe], options: ExportOptions) -> list[Recipe]:
    """With zones from other forms, each named like "capital=f0123456789ab"."""
    taken = options.get("take") or []
    for text in [taken] if isinstance(taken, str) else taken:
        zone, _, form = (part.strip() for part in text.partition("="))
        if not (zone and form):
            raise VenustasError(
                f"cannot take {text!r:.60}; name a zone and a form, as in capital=other.json"
            )
        other = recipe_named(folder, form)
        recipes = [recipe.with_zone(zone.lower(), other) for recipe in recipes]
    return recipes


def _moved(recipes: list[Recipe], options: ExportOptions) -> list[Recipe]:
    """On another cage, or with another boundary."""
    if (cage := options.get("cage")) is not None:
        from ..library.cages import cage_from

        other = cage_from(
            {"cage": cage, "up": options.get("up"), "triangles": options.get("triangles")}
        )
        if isinstance(other.element, Tile) and any(len(one.stops) > 1 for one in recipes):
            parts = ", ".join(recipes[0].zone_names) or "each height"
            raise VenustasError(
                f"a tile takes one set of weights, and this form has its own for {parts}; "
                "choose a form of a cube, a panel or a tile"
            )
        if other.element is None and not recipes[0].zone_names:
            other = replace(other, zones=None)
        recipes = [recipe.on(other) for recipe in recipes]
    if (boundary := options.get("boundary")) is not None:
        recipes = [replace(recipe, boundary=Boundary(boundary)) for recipe in recipes]
    return recipes
