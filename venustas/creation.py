"""Starting a study. It is built aside and moved into place, so that a failure leaves nothing."""

import json
import shutil
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import Any, get_args

from .database import Database
from .files import write_file
from .folder import DATABASE, Folder, is_study
from .forms.errors import VenustasError
from .forms.geometry.boundary import Boundary
from .forms.geometry.builtin import CAGE_NAMES, builtin_cage
from .forms.geometry.cage import Cage, Up
from .forms.io.cagefile import read_cage
from .forms.io.picturefile import contact_sheet, png_bytes
from .forms.recipes.defaults import default_space
from .forms.recipes.space import Space
from .forms.recipes.weights import MAX_LEVELS, MAX_SETS
from .forms.rendering.render import render
from .forms.rendering.view import Renderer, View, default_view
from .judges import carried_judge, carry_taste
from .library import draws, studio_of
from .options import choice
from .own_pictures import add_pictures, picture_files
from .progress import Progress
from .settings import CAGE_FILE, Settings
from .settingsfile import FILE_NAME

PREVIEW = "preview.png"
_PREVIEW_FORMS = 24


def cage_from(source: str | Path, up: Up | None = None, triangles: Any = None) -> Cage:
    """A built-in cage by its name, or the user's own from its file."""
    choice("up", up, get_args(Up))
    choice("triangles", triangles, ("keep", "join"))
    if str(source) in CAGE_NAMES or not (Path(source).suffix or Path(source).exists()):
        if up == "y":
            raise VenustasError("the built-in cages are Z up; up applies to a cage file")
        return builtin_cage(str(source))
    return read_cage(Path(source), up=up, triangles=triangles)


def space_from(cage: Cage, levels: int | None, boundary: Any, sets: int | None, axis: Any) -> Space:
    for name, value, most in (("levels", levels, MAX_LEVELS), ("sets", sets, MAX_SETS)):
        if value is not None and not 1 <= value <= most:
            reason = "; more would not fit in memory" if value > most else ""
            raise VenustasError(f"{name} must be 1 to {most}, not {value}{reason}")
    mode = choice("boundary", boundary, list(Boundary)) and Boundary(boundary)
    return default_space(cage, levels, mode, sets, choice("axis", axis, ("x", "y", "z")))


def create(
    path: Path,
    space: Space | None,
    renderer: Renderer,
    seed: int,
    pictures: Path | None,
    taste_from: Folder | None,
) -> None:
    """Make a study of a space, or of a folder of pictures."""
    if is_study(path):
        raise VenustasError(f"{path} is already a study; choose another folder")
    if path.exists() and (not path.is_dir() or any(_visible(path))):
        raise VenustasError(f"{path} is not a study and is not empty; choose another folder")
    files = pictures and picture_files(pictures)
    view = View(0, 0) if space is None else default_view(space.cage)
    settings = Settings(space, view, choice("renderer", renderer, get_args(Renderer)), seed)

    # Inside a folder that exists, which may be someone's working directory or a mount point.
    aside = (path if path.exists() else path.parent) / f".{token_hex(6)}.partial"
    aside.mkdir(parents=True)
    try:
        write_file(aside / FILE_NAME, settings.to_text())
        if space is not None and space.cage.name is None:
            write_file(aside / CAGE_FILE, json.dumps(space.cage.to_json()))
        Database.create(aside / DATABASE).close()
        folder = Folder(aside)
        try:
            if taste_from is not None:
                carry_taste(taste_from, folder)
            if files:
                add_pictures(folder, files)
            else:
                write_preview(folder)
        finally:
            folder.db.close()
        if aside.parent == path:
            for part in sorted(aside.iterdir(), key=lambda part: part.name == DATABASE):
                part.rename(path / part.name)
        else:
            aside.rename(path)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def check_agreement(
    folder: Folder, *, cage: Any = None, up: Any = None, triangles: Any = None, **given: Any
) -> None:
    """Refuse options of `init` that an existing study would silently ignore."""
    settings, space = folder.settings, folder.space
    sets, levels, _ = space.low.shape
    have = {"levels": levels, "sets": sets, "axis": space.axis, "boundary": space.boundary}
    have |= {"renderer": settings.renderer, "up": space.cage.up}
    given["up"] = up
    differing = [name for name, value in have.items() if given.get(name) not in (None, value)]
    if cage is not None and cage_from(Path(cage), up, triangles) != space.cage:
        differing.append("cage")
    if given.get("taste_from") is not None and carried_judge(folder) is None:
        differing.append("taste")
    if differing:
        raise VenustasError(
            f"{folder.path} was started with another {differing[0]}; leave that option out, "
            "or name a new folder"
        )


def write_preview(folder: Folder) -> Path:
    """A contact sheet of forms drawn from the ranges as they now stand."""
    studio, pictures = studio_of(folder), []
    view = studio.view.resized(max(studio.view.width, studio.view.height) * 5 // 8)
    with Progress("Drawing a preview (kernels compile on first use)") as progress:
        for point in islice(draws(studio, folder.settings.seed), _PREVIEW_FORMS):
            pictures.append(render(studio.space.recipe(point), view).picture)
            progress.update(len(pictures) / _PREVIEW_FORMS)
    write_file(folder.path / PREVIEW, png_bytes(contact_sheet(pictures)))
    return folder.path / PREVIEW


def _visible(folder: Path) -> list[Path]:
    return [part for part in folder.iterdir() if not part.name.startswith(".")]
