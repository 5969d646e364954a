"""`export`: finding the forms that the user names, and sending each to the right writer."""

import re
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from ..forms.errors import VenustasError
from ..forms.geometry.boundary import Boundary
from ..forms.recipes.recipe import Recipe
from ..forms.rendering.view import Renderer, default_view
from ..forms.solid import SolidReport
from ..judging.records import winner_records
from ..library.naming import recipe_named
from ..options import ExportOptions, FormName, SolidLengths
from ..progress import Progress, say
from ..reporting.to_json import Json, to_json
from ..store.folder import Folder
from ..store.ledger import is_export
from .formfiles import write_form, write_sheet
from .targets import Writer, checked_suffix

GROUPS = ("winners", "starred")
# The names that a group export gives, and no others: a renamed copy is the user's own.
_NUMBERED = re.compile(r"\d{2,}-f[0-9a-f]{12}(-solid|-\d{4}|-z\d+-y\d+-x\d+)?\.\w+")


@dataclass(frozen=True)
class Exported:
    id: str
    files: list[Path]
    solid: SolidReport | None = None


@to_json.register
def _(written: Exported) -> Json:
    return {"id": written.id, **(to_json(written.solid) or {}), "files": to_json(written.files)}


def export(
    folder: Folder | None, form: FormName, out: Path, options: ExportOptions
) -> list[Exported]:
    """Write one form by `out`'s extension, or a group into the folder or contact sheet `out`."""
    is_group, is_png = form in GROUPS, out.suffix.lower() == ".png"
    recipes = _group(folder, str(form)) if is_group else [recipe_named(folder, form)]
    for source in (form, options.get("cage")):
        if isinstance(source, str | PathLike) and Path(source).resolve() == out.resolve():
            raise VenustasError(f"{out} is also the input; choose another name")
    if options.get("format") is not None and (is_png or not is_group):
        raise VenustasError(
            "format is for a folder of winners or starred forms; OUT's extension sets it"
        )

    recipes = _moved(_grafted(folder, recipes, options), options)
    view, writer = default_view(recipes[0].cage), Writer(bool(options.get("force")))
    renderer: Renderer = "numba"
    if folder is not None and folder.settings.space and folder.space.cage == recipes[0].cage:
        view, renderer = folder.settings.view, folder.settings.renderer
    size = None if options.get("size") is None else str(options["size"])
    lengths = {name: options.get(name) for name in ("size", *SolidLengths.__annotations__)}
    maps = bool(options.get("maps"))
    solid = options.get("solid") or any(
        lengths[name] is not None for name in SolidLengths.__annotations__
    )

    def refined(recipe: Recipe) -> Recipe:
        """Files keep the name of the form as the study has it."""
        levels = options.get("levels")
        return recipe if levels is None else recipe.with_levels(levels)

    if is_group and is_png and not (solid or maps):
        checked_suffix(out, (".png",))
        writer.check([out])
        write_sheet(writer, list(map(refined, recipes)), out, view, renderer, size)
        return [Exported(recipe.id, [out.resolve()]) for recipe in recipes]
    extension = options.get("format") or ("stl" if solid else "png")
    paths = _numbered(recipes, out, extension) if is_group else [out]
    suffix = paths[0].suffix.lower()
    if (solid := bool(solid or suffix in (".3mf", ".svg"))) and maps:
        raise VenustasError("a solid has no maps; leave one of the two out")
    if folder is not None and is_group:
        writer = replace(writer, group=f"{form} of {folder.token} as {suffix}")
    writer.check(paths)

    def write(recipe: Recipe, path: Path) -> Exported:
        if solid:
            from .solids import solid_options, write_solid

            return Exported(
                recipe.id, *write_solid(writer, refined(recipe), path, view, solid_options(lengths))
            )
        write_form(writer, refined(recipe), path, view, renderer, size, maps=maps)
        return Exported(recipe.id, [path.resolve()])

    if not is_group:
        return [write(recipes[0], out)]
    written = []
    with Progress("Exporting") as progress:
        for recipe, path in zip(recipes, paths, strict=True):
            written.append(write(recipe, path))
            progress.update(len(written) / len(recipes))
    _clear_earlier(out, writer.group, suffix, {path for one in written for path in one.files})
    return written


def _numbered(recipes: list[Recipe], target: Path, extension: str) -> list[Path]:
    """A file for each form in the folder `target`."""
    if target.is_file() or (target.suffix and not target.is_dir()):
        raise VenustasError(f"{target}: give a folder for the forms, or a PNG for a contact sheet")
    suffix = "." + extension.lstrip(".")
    return [target / f"{place:02d}-{one.id}{suffix}" for place, one in enumerate(recipes, 1)]


def _clear_earlier(target: Path, group: str, suffix: str, written: set[Path]) -> None:
    """Remove what an earlier export of the same group left here, unless it was changed since."""
    others = [
        path
        for path in sorted(target.iterdir())
        if _NUMBERED.fullmatch(path.name) and path.is_file() and path.resolve() not in written
    ]
    stale = [path for path in others if is_export(path, group)]
    for path in stale:
        path.unlink()
    if stale:
        say(f"Removed what this export replaces: {_named(stale)}.")
    if left := [path for path in others if path not in stale and path.suffix.lower() == suffix]:
        say(f"Left in {target}, and not part of this export: {_named(left)}.")


def _named(paths: list[Path]) -> str:
    return paths[0].name + f" and {len(paths) - 1:,} more" * (len(paths) > 1)


def _group(folder: Folder | None, name: str) -> list[Recipe]:
    if folder is None:
        raise VenustasError(f"{name!r} means a study's forms; name the study with --study STUDY")
    if name == "starred":
        forms, lack = folder.forms.starred(), "stars yet; star some in `venustas serve STUDY`"
    else:
        forms, lack = (
            [one.id for one in winner_records(folder)],
            "winners yet; run `venustas run STUDY`",
        )
    if not forms:
        raise VenustasError(f"this study has no {lack}")
    return folder.forms.recipes(forms)


def _grafted(folder: Folder | None, recipes: list[Recipe], options: ExportOptions) -> list[Recipe]:
    """With zones from other forms, each named like "capital=f0123456789ab"."""
    given = options.get("take") or []
    for text in [given] if isinstance(given, str) else given:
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

        other = cage_from({"cage": cage})
        if other.element is None and not recipes[0].zone_names:
            other = replace(other, zones=None)
        recipes = [recipe.on(other) for recipe in recipes]
    if (boundary := options.get("boundary")) is not None:
        recipes = [replace(recipe, boundary=Boundary(boundary)) for recipe in recipes]
    return recipes
