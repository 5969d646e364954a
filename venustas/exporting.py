"""`export`: finding the forms that the user names, and sending each to the right writer."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from .folder import Folder
from .formfiles import write_form, write_sheet
from .forms.errors import VenustasError
from .forms.geometry.boundary import Boundary
from .forms.recipes.recipe import Recipe
from .forms.rendering.view import Renderer, default_view
from .listing import Record, winner_records
from .naming import recipe_named
from .options import choice
from .progress import Progress
from .targets import checked_suffix, refuse_study_files

GROUPS = ("winners", "starred")


def export(
    form: str | PathLike[str] | Recipe,
    out: str | PathLike[str],
    *,
    study: str | PathLike[str] | None = None,
    size: str | int | None = None,
    maps: bool = False,
    format: str | None = None,
    cage: str | PathLike[str] | None = None,
    boundary: str | None = None,
    solid: bool = False,
    **making: Any,
) -> list[Record]:
    """Write a form by `out`'s extension, and return a record with its "id" and "files".

    `form` is a recipe, its file, a picture that carries one or, with `study`, an id. "winners" and
    "starred" write each such form into the folder `out` as `format`, or one contact sheet if `out`
    is a PNG. The options are those of `venustas export`; see docs/commands.md.
    """
    folder = None if study is None else Folder(study)
    target, size_text = Path(out), None if size is None else str(size)
    is_group = form in GROUPS
    if is_group and folder is None:
        raise VenustasError(f"{form!r} means a study's forms; name the study with --study STUDY")
    recipes = _group(folder, str(form)) if folder and is_group else [recipe_named(folder, form)]
    for source in (form, cage):
        if isinstance(source, str | PathLike) and Path(source).resolve() == target.resolve():
            raise VenustasError(f"{target} is also the input; choose another name")
    refuse_study_files(target)
    if format is not None and not (is_group and target.suffix.lower() != ".png"):
        raise VenustasError(
            "format is for a folder of winners or starred forms; OUT's extension sets it"
        )

    recipes = _moved(recipes, cage, boundary)
    view = default_view(recipes[0].cage)
    renderer: Renderer = "numba"
    if folder is not None and folder.settings.space and folder.space.cage == recipes[0].cage:
        view, renderer = folder.settings.view, folder.settings.renderer
    making = {name: value for name, value in making.items() if value is not None}
    solid = solid or bool(making)

    if is_group and target.suffix.lower() == ".png" and not (solid or maps):
        checked_suffix(target, (".png",))
        write_sheet(recipes, target, view, renderer, size_text)
        return [{"id": recipe.id, "files": [str(target.resolve())]} for recipe in recipes]
    extension = format or ("stl" if solid else "png")
    paths = _numbered(recipes, target, extension) if is_group else [target]
    solid = solid or paths[0].suffix.lower() in (".3mf", ".svg")
    if solid and maps:
        raise VenustasError("a solid has no maps; leave one of the two out")

    def write(recipe: Recipe, path: Path) -> Record:
        if solid:
            from .making import solid_options, write_solid

            report = write_solid(recipe, path, view, solid_options(making | {"size": size}))
            return {"id": recipe.id, **report}
        write_form(recipe, path, view, renderer, size_text, maps=maps)
        return {"id": recipe.id, "files": [str(path.resolve())]}

    if not is_group:
        return [write(recipes[0], target)]
    records = []
    with Progress("Exporting") as progress:
        for recipe, path in zip(recipes, paths, strict=True):
            records.append(write(recipe, path))
            progress.update(len(records) / len(recipes))
    return records


def _numbered(recipes: list[Recipe], target: Path, extension: str) -> list[Path]:
    """A file for each form in the folder `target`."""
    if target.is_file() or (target.suffix and not target.is_dir()):
        raise VenustasError(f"{target}: give a folder for the forms, or a PNG for a contact sheet")
    suffix = "." + extension.lstrip(".")
    return [target / f"{place:02d}-{one.id}{suffix}" for place, one in enumerate(recipes, 1)]


def _group(folder: Folder, name: str) -> list[Recipe]:
    is_winners = name == "winners"
    forms = [one["id"] for one in winner_records(folder)] if is_winners else folder.ids("starred")
    if not forms:
        remedy = (
            "run `venustas optimize STUDY`" if is_winners else "star some in `venustas serve STUDY`"
        )
        raise VenustasError(f"this study has no {name if is_winners else 'stars'} yet; {remedy}")
    return folder.recipes(forms)


def _moved(
    recipes: list[Recipe], cage: str | PathLike[str] | None, boundary: str | None
) -> list[Recipe]:
    if cage is None and boundary is None:
        return recipes
    from .creation import cage_from

    if cage is not None:
        other = cage_from(Path(cage))
        recipes = [recipe.on(other) for recipe in recipes]
    if choice("boundary", boundary, list(Boundary)):
        recipes = [replace(recipe, boundary=Boundary(str(boundary))) for recipe in recipes]
    return recipes
