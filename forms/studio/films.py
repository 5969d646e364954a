"""Turntable films. A form that repeats n times about its axis needs only 1/n of its frames."""

import math
import shutil
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..errors import VenustasError
from ..io.picturefile import Pixels, contact_sheet
from ..memory import require_memory
from ..recipes.recipe import Recipe
from ..rendering.render import SAMPLES, photograph
from ..rendering.shot import FILL, shot_of
from ..rendering.view import View
from ..subdivision.mesh import subdivide
from ..subdivision.surface import surface_of
from .models import model_of, turning_order

FILM_SUFFIXES = (".mp4", ".webp", ".gif")
_RATE = 25  # frames a second
_SECONDS = 1, 120
_STEEPEST = 50  # degrees: from straight above, a turn would show nothing new


class Film(NamedTuple):
    frames: list[Pixels]
    repeats: int  # of the frames, in a whole turn


def check_film(suffix: str, seconds: float, *, is_transparent: bool) -> None:
    if not _SECONDS[0] <= seconds <= _SECONDS[1]:
        raise VenustasError(f"seconds must be from {_SECONDS[0]} to {_SECONDS[1]}, not {seconds:g}")
    if is_transparent and suffix != ".webp":
        raise VenustasError("only a film in .webp can have a transparent background")
    if suffix == ".mp4" and not shutil.which("ffmpeg"):
        raise VenustasError("an .mp4 needs the program ffmpeg; install it, or write .webp or .gif")


def turns_of(seconds: float, order: int, pixels: int) -> list[float]:
    """Each frame's angle in degrees, up to where the first comes round again."""
    count = max(round(seconds * _RATE / order), 2)
    require_memory(8 * count * pixels, "this film", "use a smaller size or fewer seconds")
    return [360 / order * frame / count for frame in range(count)]


def grey_film(
    recipes: Sequence[Recipe], view: View, seconds: float, progress: Callable[[float], None]
) -> Film:
    """In the light of the study's pictures. Several forms turn on one contact sheet."""
    view = replace(view, elevation=min(view.elevation, _STEEPEST))
    order = math.gcd(*(turning_order(model_of(recipe)) for recipe in recipes))
    turns = turns_of(seconds, order, 2 * view.width * view.height * len(recipes))
    cameras = [replace(view, azimuth=view.azimuth - turn) for turn in turns]
    reels: list[list[Pixels]] = []
    for recipe in recipes:
        reels.append([])
        photograph_from = _steady(recipe, view)
        for camera in cameras:
            reels[-1].append(photograph_from(camera))
            progress(sum(map(len, reels)) / (len(recipes) * len(turns)))
    return Film([contact_sheet(pictures) for pictures in zip(*reels, strict=True)], order)


def _steady(recipe: Recipe, view: View) -> Callable[[View], Pixels]:
    """Pictures at one scale, with the axis in one place, in which the form fits at every turn."""
    cage, surface = recipe.cage, surface_of(recipe)
    rows, columns = SAMPLES * view.height, SAMPLES * view.width
    points = (subdivide(recipe).vertices - cage.centre) / cage.radius
    heights, tilt = points[:, "xyz".index(cage.up)], np.radians(view.elevation)
    radii = np.sqrt(np.maximum((points**2).sum(axis=1) - heights**2, 0))
    swing, heights = radii * abs(np.sin(tilt)), heights * np.cos(tilt)
    top, bottom = (heights + swing).max(), (heights - swing).min()
    scale = FILL * min(columns / (2 * radii.max() + 1e-9), rows / (top - bottom + 1e-9))

    def photograph_from(camera: View) -> Pixels:
        shot = shot_of(surface, camera, rows, columns, alone=True)
        transforms = shot.transforms * np.float32(scale / np.linalg.norm(shot.transforms[0, 0, :3]))
        transforms[:, :, 3] = (columns - 1) / 2, (rows - 1 + scale * (top + bottom)) / 2, 0
        return photograph(shot._replace(transforms=transforms))

    return photograph_from


def film_bytes(film: Film, suffix: str) -> bytes:
    """A WebP or a GIF loops for ever, and an MP4 has one whole turn."""
    if suffix == ".mp4":
        return _mp4(film)
    (first, *rest), file = map(Image.fromarray, film.frames), BytesIO()
    options = {"duration": 1000 // _RATE, "loop": 0, "quality": 88}
    first.save(file, suffix[1:], save_all=True, append_images=rest, **options)
    return file.getvalue()


def _mp4(film: Film) -> bytes:
    height, width = film.frames[0].shape[:2]
    pixels = "gray" if film.frames[0].ndim == 2 else "rgb24"
    with TemporaryDirectory() as folder:
        Path(folder, "frames").write_bytes(b"".join(frame.tobytes() for frame in film.frames))
        # Most players need even sides, 4:2:0 colour, and the index at the start.
        words = f"""ffmpeg -nostdin -v error -f rawvideo -pix_fmt {pixels} -s {width}x{height}
            -framerate {_RATE} -stream_loop {film.repeats - 1} -i frames
            -vf scale=ceil(iw/2)*2:ceil(ih/2)*2 -pix_fmt yuv420p -crf 18 -movflags +faststart
            film.mp4"""
        done = subprocess.run(words.split(), cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise VenustasError(f"ffmpeg failed ({done.stderr.strip():.200}); try .webp instead")
        return Path(folder, "film.mp4").read_bytes()
