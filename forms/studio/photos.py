"""Photos and the frames of films."""

from collections.abc import Callable, Sequence

from ..io.picturefile import Pixels
from ..recipes.recipe import Recipe
from ..rendering.view import View
from .developing import developed, gain_for
from .films import Film, turns_of
from .options import Staging
from .staging import stage_for
from .tracing import Tracer

Size = int | tuple[int, int]  # the longer side, or the width and the height


def photo(
    recipes: Sequence[Recipe],
    views: Sequence[View],
    staging: Staging,
    size: Size,
    progress: Callable[[float], None],
) -> Pixels:
    stage = stage_for(recipes, views, staging, size)
    exposure = Tracer(stage).expose(staging.samples, lambda done: progress(0.92 * done))
    gain = 1 if staging.is_lit else gain_for(exposure)
    return developed(exposure, gain, is_transparent=stage.is_transparent)


def photo_film(
    recipes: Sequence[Recipe],
    views: Sequence[View],
    staging: Staging,
    size: Size,
    seconds: float,
    progress: Callable[[float], None],
) -> Film:
    """The forms turn, and the camera and the lights stay."""
    stage = stage_for(recipes, views, staging, size, is_turning=True)
    turns = turns_of(seconds, stage.order, stage.camera.width * stage.camera.height)
    tracer, frames, gain = Tracer(stage), [], 1.0 * staging.is_lit
    for turn in turns:
        exposure = tracer.expose(staging.samples, lambda _: None, turn)
        gain = gain or gain_for(exposure)
        frames.append(developed(exposure, gain, is_transparent=stage.is_transparent))
        progress(len(frames) / len(turns))
    return Film(frames, stage.order)
