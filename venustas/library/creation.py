"""Starting a study. It is built aside and moved into place, so that a failure leaves nothing."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from secrets import token_hex

from ..checks import checked_seed
from ..forms.errors import VenustasError
from ..forms.geometry.boundary import Boundary
from ..forms.io.picturefile import Pixels, contact_sheet, png_bytes
from ..forms.recipes.defaults import default_space
from ..forms.recipes.space import Space
from ..forms.recipes.weights import MAX_LEVELS, MAX_SETS
from ..forms.rendering.render import render
from ..forms.rendering.view import View, default_view
from ..models.inputs import OF_PICTURES
from ..models.judge import Judge
from ..options import CreateOptions, FormOptions
from ..progress import Progress, say
from ..search.drawing import Scene
from ..store.database import DATABASE
from ..store.files import write_file
from ..store.folder import Folder, is_study
from ..store.settings import Settings
from .cages import cage_from, differing_options
from .generation import draws
from .ornaments import agrees_on_ornaments, with_ornaments
from .own_pictures import add_pictures, picture_files
from .scene import scene_of

PREVIEW = "preview.png"
_PREVIEW_FORMS = 24


def create(path: Path, options: CreateOptions) -> None:
    """Make a study of forms on a cage, or of a folder of pictures."""
    settings, pictures = settings_from(options), options.get("pictures")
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
    have |= {"azimuth": settings.view.azimuth, "elevation": settings.view.elevation}
    if space.zone_names:  # which are no sets along an axis, however many they are
        have["sets"] = None
    if space.cage.element is not None:  # whose rims stay in place in any mode
        del have["boundary"]
    have["ornament"] = "default" if space.dials.has_ornament else "none"
    differing = [name for name, value in have.items() if options.get(name) not in (None, value)]
    differing += differing_options(space.cage, options)
    if space.with_plain(_names(options.get("plain"))).size != space.size:
        differing.append("choice of plain zones")
    if not agrees_on_ornaments(
        space, _names(options.get("without")), _names(options.get("always"))
    ):
        differing.append("choice of ornaments")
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
    with Progress("Drawing a preview (kernels compile on first use)") as progress:
        for picture in islice(sample_pictures(scene, folder.settings.seed), _PREVIEW_FORMS):
            pictures.append(picture)
            progress.update(len(pictures) / _PREVIEW_FORMS)
    write_file(folder.path / PREVIEW, png_bytes(contact_sheet(pictures)))
    return folder.path / PREVIEW


def sample_pictures(scene: Scene, seed: int, start: int = 0) -> Iterator[Pixels]:
    """Of the forms that `generate` would draw, a little smaller."""
    view = scene.view.resized(max(scene.view.width, scene.view.height) * 5 // 8)
    return (render(scene.space.recipe(point), view).picture for point in draws(scene, seed, start))


def with_camera(view: View, azimuth: float | None, elevation: float | None) -> View:
    for name, angle, most in (("azimuth", azimuth, 360), ("elevation", elevation, 90)):
        if angle is not None and not -most <= angle <= most:
            raise VenustasError(f"the {name} must be from -{most} to {most} degrees, not {angle:g}")
        view = view if angle is None else replace(view, **{name: angle})  # type: ignore[arg-type]
    return view


def settings_from(options: CreateOptions) -> Settings:
    seed = checked_seed(options.get("seed")) or 0
    if options.get("pictures") is None:
        space = _space_from(options)
        angles = options.get("azimuth"), options.get("elevation")
        view = with_camera(default_view(space.cage), *angles)
        return Settings(space, view, options.get("renderer") or "numba", seed)
    if any(options.get(name) is not None for name in FormOptions.__annotations__):
        raise VenustasError("a study of pictures has no cage, levels or renderer; leave those out")
    return Settings(None, View(0, 0), seed=seed)


def _space_from(options: FormOptions) -> Space:
    cage, levels, sets = cage_from(options), options.get("levels"), options.get("sets")
    for name, value, most in (("levels", levels, MAX_LEVELS), ("sets", sets, MAX_SETS)):
        if value is not None and not 1 <= value <= most:
            reason = "; more would not fit in memory" if value > most else ""
            raise VenustasError(f"{name} must be 1 to {most}, not {value}{reason}")
    boundary = Boundary(mode) if (mode := options.get("boundary")) else None
    space = default_space(
        cage,
        levels,
        boundary,
        sets,
        options.get("axis"),
        ornament=options.get("ornament") != "none",
    )
    if space.zone_names and cage.element is None:
        say(f"The file's groups are the study's zones: {', '.join(space.zone_names)}.")
    space = with_ornaments(space, _names(options.get("without")), _names(options.get("always")))
    return space.with_plain(_names(options.get("plain")))


def _names(given: Sequence[str] | None) -> list[str]:
    texts = [given] if isinstance(given, str) else given or []
    return [name.strip().lower() for one in texts for name in one.split(",")]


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
