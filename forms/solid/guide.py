"""The picture that goes with a solid: its weak places, and its pieces or its sheets."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from ..io.picturefile import BACKGROUND, Pixels
from ..rendering.render import SAMPLES
from ..rendering.view import STUDIO, View
from .cutting.drawings import layers_of
from .cutting.parts import CuttingPlan, rings_of
from .picture import drawn, in_picture, solid_picture
from .solid import Piece, Solid

_RED, _INK, _BOARD, _PART = (235, 60, 50), (255, 214, 102), (62, 56, 48), (214, 190, 150)
_APART = 0.95  # how far pieces are pulled apart, in their own sides
_SIDES = 900, 2400  # pixels, for few pieces and for many
_SHEETS = 12  # that are shown, from all through the stack


def guide_picture(solid: Solid, view: View) -> Pixels:
    """Grey and just like `solid_picture` if there is nothing to add."""
    if not (solid.pieces or solid.cutting or solid.report.weak_necks):
        return solid_picture(solid, view)
    side = int(np.clip(300 * np.sqrt(len(solid.pieces)), *_SIDES))
    panels = [_marked(solid, view.resized(side))]
    if solid.pieces:
        panels += _exploded(solid.pieces, side)
    if solid.cutting:
        panels.append(_sheets(solid.cutting, side))
    size = sum(one.width for one in panels), max(one.height for one in panels)
    whole, left = Image.new("RGB", size, (BACKGROUND,) * 3), 0
    for panel in panels:
        whole.paste(panel, (left, (whole.height - panel.height) // 2))
        left += panel.width
    return np.asarray(whole)


def _marked(solid: Solid, view: View) -> Image.Image:
    """With a numbered ring on each weak neck, in the order of the report."""
    picture = Image.fromarray(solid_picture(solid, view)).convert("RGB")
    pen, radius = ImageDraw.Draw(picture), max(picture.size) / 45
    places = np.reshape([neck.place_mm for neck in solid.report.weak_necks], (-1, 3))
    for number, (x, y, _) in enumerate(in_picture(solid, view, places)[0] / SAMPLES, 1):
        pen.circle((x, y), radius, outline=_RED, width=3)
        _write(pen, (x + 1.5 * radius, y - radius), str(number), radius, _RED)
    return picture


def _exploded(pieces: list[Piece], side: int) -> list[Image.Image]:
    """The pieces pulled apart and named, from the front; and from behind if any is hidden."""
    places = np.array([[int(tag[1:]) for tag in piece.name.split("-")[::-1]] for piece in pieces])
    step = _APART * np.max([np.ptp(piece.vertices, axis=0) for piece in pieces], axis=0)
    moved = [piece.vertices + step * place for piece, place in zip(pieces, places, strict=True)]
    firsts = np.cumsum([0, *map(len, moved)])
    faces = np.vstack([one.faces + first for one, first in zip(pieces, firsts, strict=False)])
    points, panels, unseen = np.vstack(moved), [], set(range(len(pieces)))
    for view in (View(28, 24), View(208, -24)):
        if not unseen:
            break
        seen = points @ view.axes("z").T
        low, sides = seen.min(axis=0), np.ptp(seen, axis=0)
        scale = 0.9 * side / sides[:2].max()
        width, height = (sides[:2] * scale + 0.1 * side).astype(int).tolist()
        seen = ((seen - low) * scale + 0.05 * side) * SAMPLES
        view = replace(view, width=width, height=height)
        greys, depths = drawn(seen, faces.astype(np.int32), view, STUDIO)
        columns, rows = np.rint(seen[:, :2]).astype(int).T
        shows = seen[:, 2] > depths[rows, columns] - 2
        panels.append(Image.fromarray(greys).convert("RGB"))
        pen = ImageDraw.Draw(panels[-1])
        for k, piece in enumerate(pieces):
            own = slice(firsts[k], firsts[k + 1])
            if shows[own].mean() > 0.04:
                _write(pen, _amid(seen[own][shows[own], :2]) / SAMPLES, piece.name, 17, _INK)
                unseen.discard(k)
    return panels


def _amid(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """The one nearest to their median."""
    return np.asarray(points[np.linalg.norm(points - np.median(points, axis=0), axis=1).argmin()])


def _sheets(plan: CuttingPlan, side: int) -> Image.Image:
    numbers = np.unique(np.linspace(0, len(plan.sheets) - 1, _SHEETS).round().astype(int))
    wide, deep = plan.sheets[0].sides
    columns = min(int(np.ceil(np.sqrt(len(numbers) * deep / wide))), len(numbers))
    rows = -(-len(numbers) // columns)
    scale = 2 * min((1.3 * side / columns - 16) / wide, (side / rows - 34) / deep)
    cell = np.array([wide * scale + 32, deep * scale + 68])
    size = (cell * (columns, rows) + (32, 0)).astype(int).tolist()
    picture = Image.new("RGB", size, (BACKGROUND,) * 3)
    pen = ImageDraw.Draw(picture)
    for place, number in enumerate(numbers):
        sheet, corner = plan.sheets[number], cell * (place % columns, place // columns) + 16
        origin, axes = corner + np.array([0, deep * scale]), np.array([scale, -scale])
        pen.rectangle([*corner, *(corner + scale * np.array([wide, deep]))], _BOARD)
        for one in sorted(sheet.placements, key=lambda one: -one.part.outer_area):
            for k, ring in enumerate(reversed(rings_of(one.part.shape))):
                pen.polygon(
                    (origin + axes * one.moved(ring)).ravel().tolist(), _BOARD if k else _PART
                )
        for line in layers_of(sheet, 0)["engrave"]:
            pen.line((origin + axes * line).ravel().tolist(), _BOARD)
        text = f"sheet {number + 1}: {sheet.used:.0%}" if plan.is_nested else f"slice {number + 1}"
        _write(pen, origin + np.array([wide * scale / 2, 24]), text, 28, _INK)
    return picture.reduce(2)


def _write(
    pen: ImageDraw.ImageDraw, middle: ArrayLike, text: str, size: float, colour: tuple[int, ...]
) -> None:
    x, y = np.asarray(middle).tolist()
    font, dark = ImageFont.load_default(size), (BACKGROUND,) * 3
    pen.text((x, y), text, colour, font, "mm", stroke_width=2, stroke_fill=dark)
