"""Starting a study. It is built aside and moved into place, so that a failure leaves nothing."""

import shutil
from itertools import islice
from pathlib import Path
from secrets import token_hex
from typing import Literal

from ..checks import checked_seed
from ..forms.errors import VenustasError
from ..forms.geometry.boundary import Boundary
from ..forms.geometry.builtin import CAGE_NAMES, builtin_cage
from ..forms.geometry.cage import Cage, Up
from ..forms.io.cagefile import read_cage
from ..forms.io.picturefile import contact_sheet, png_bytes
from ..forms.recipes.defaults import default_space
from ..forms.recipes.space import Space
from ..forms.recipes.weights import MAX_LEVELS, MAX_SETS
from ..forms.rendering.render import render
from ..forms.rendering.view import View, default_view
from ..models.inputs import OF_PICTURES
from ..models.judge import Judge
from ..options import CreateOptions, FormOptions, PathName
from ..progress import Progress
from ..store.database import DATABASE
from ..store.files import write_file
from ..store.folder import Folder, is_study
from ..store.settings import Settings
from .generation import draws
from .own_pictures import add_pictures, picture_files
from .scene import scene_of

PREVIEW = "preview.png"
_PREVIEW_FORMS = 24


def cage_from(
    source: PathName, up: Up | None = None, triangles: Literal["keep", "join"] | None = None
) -> Cage:
    """A built-in cage by its name, or the user's own from its file."""
    path = Path(source)
    if str(path) in CAGE_NAMES or not (path.suffix or path.exists()):
        if up == "y":
            raise VenustasError("the built-in cages are Z up; up applies to a cage file")
        return builtin_cage(str(path))
    return read_cage(path, up=up, triangles=triangles)


def create(path: Path, options: CreateOptions) -> None:
    """Make a study of forms on a cage, or of a folder of pictures."""
    settings, pictures = _settings_from(options), options.get("pictures")
    carried = None if (other := options.get("taste_from")) is None else _taste_of(Folder(other))
    if is_study(path):
        raise VenustasError(f"{path} is already a study; choose another folder")
    if path.exists() and (not path.is_dir() or any(_visible(path))):
        raise VenustasError(f"{path} is not a study and is not empty; choose another folder")
    files = None if pictures is None else picture_files(Path(pictures))

    # Inside a folder that exists, which may be someone's working directory or a mount point.
    aside = (path if path.exists() else path.parent) / f".{token_hex(6)}.partial"
    aside.mkdir(parents=True)
    try:
        folder = Folder.create(aside, settings)
        try:
            if carried is not None:
                folder.judges.carry(carried)
            if files:
                add_pictures(folder, files)
            else:
                write_preview(folder)
        finally:
            folder.close()
        if aside.parent == path:
            # The database goes last, since it is what makes the folder a study.
            for part in sorted(aside.iterdir(), key=lambda part: part.name == DATABASE):
                part.rename(path / part.name)
        else:
            aside.rename(path)
    finally:
        shutil.rmtree(aside, ignore_errors=True)


def check_agreement(folder: Folder, options: CreateOptions) -> None:
    """Refuse options of `init` that an existing study would silently ignore."""
    settings, space = folder.settings, folder.space
    sets, levels, _ = space.low.shape
    have = {"levels": levels, "sets": sets, "axis": space.axis, "boundary": space.boundary}
    have |= {"renderer": settings.renderer, "up": space.cage.up}
    have["ornament"] = "default" if space.dials.has_ornament else "none"
    differing = [name for name, value in have.items() if options.get(name) not in (None, value)]
    if options.get("cage") is not None and _cage_of(options) != space.cage:
        differing.append("cage")
    if options.get("taste_from") is not None and folder.judges.carried() is None:
        differing.append("taste")
    if differing:
        raise VenustasError(
            f"{folder.path} was started with another {differing[0]}; leave that option out, "
            "or name a new folder"
        )


def write_preview(folder: Folder) -> Path:
    """A contact sheet of forms drawn from the ranges as they now stand."""
    scene, pictures = scene_of(folder), []
    view = scene.view.resized(max(scene.view.width, scene.view.height) * 5 // 8)
    with Progress("Drawing a preview (kernels compile on first use)") as progress:
        for point in islice(draws(scene, folder.settings.seed), _PREVIEW_FORMS):
            pictures.append(render(scene.space.recipe(point), view).picture)
            progress.update(len(pictures) / _PREVIEW_FORMS)
    write_file(folder.path / PREVIEW, png_bytes(contact_sheet(pictures)))
    return folder.path / PREVIEW


def _settings_from(options: CreateOptions) -> Settings:
    seed = checked_seed(options.get("seed")) or 0
    if options.get("pictures") is None:
        space = _space_from(options)
        return Settings(space, default_view(space.cage), options.get("renderer") or "numba", seed)
    if any(options.get(name) is not None for name in FormOptions.__annotations__):
        raise VenustasError("a study of pictures has no cage, levels or renderer; leave those out")
    return Settings(None, View(0, 0), seed=seed)


def _cage_of(options: FormOptions) -> Cage:
    return cage_from(options.get("cage") or "cube", options.get("up"), options.get("triangles"))


def _space_from(options: FormOptions) -> Space:
    cage, levels, sets = _cage_of(options), options.get("levels"), options.get("sets")
    for name, value, most in (("levels", levels, MAX_LEVELS), ("sets", sets, MAX_SETS)):
        if value is not None and not 1 <= value <= most:
            reason = "; more would not fit in memory" if value > most else ""
            raise VenustasError(f"{name} must be 1 to {most}, not {value}{reason}")
    boundary = Boundary(mode) if (mode := options.get("boundary")) else None
    return default_space(
        cage,
        levels,
        boundary,
        sets,
        options.get("axis"),
        ornament=options.get("ornament") != "none",
    )


def _taste_of(source: Folder) -> Judge:
    """Another study's current judge, if it is one that can carry over."""
    number = source.judges.current()
    if number is None or (training := source.judges.training(number)).taste == "starter":
        have = "only the starter taste" if number else "no judge yet"
        raise VenustasError(f"{source.path} has {have}; vote and train there first")
    if training.input not in OF_PICTURES or source.judges.is_lost(number):
        raise VenustasError(
            f"{source.path} has no picture judge to carry over; run `venustas train` on it"
        )
    return source.judges.load(number)


def _visible(folder: Path) -> list[Path]:
    return [part for part in folder.iterdir() if not part.name.startswith(".")]
