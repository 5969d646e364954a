"""A job's progress as lines, for the report and the pages alike."""

from collections.abc import Sequence
from typing import Any

from ..store.jobs import Checkpoint

_PLOT = {"width": 720, "height": 240, "left": 44, "bottom": 28}


def progress_plot(history: Sequence[Checkpoint], library_best: float) -> dict[str, Any]:
    """The progress plot's lines and ticks, in the coordinates of its SVG."""
    scores = [library_best, *(score for point in history for score in point[1:])]
    low, high, last = min(scores) - 0.2, max(scores) + 0.2, max(history[-1].evaluations, 1)

    def x(evaluations: float) -> float:
        return round(_PLOT["left"] + (_PLOT["width"] - _PLOT["left"]) * evaluations / last, 1)

    def y(score: float) -> float:
        return round((_PLOT["height"] - _PLOT["bottom"]) * (high - score) / (high - low), 1)

    return _PLOT | {
        "best": " ".join(f"{x(point.evaluations)},{y(point.best)}" for point in history),
        "median": " ".join(f"{x(point.evaluations)},{y(point.median)}" for point in history),
        "library": y(library_best),
        "ticks": [
            (y(score), f"{score:.1f}") for score in (low + 0.2, (low + high) / 2, high - 0.2)
        ],
        "last": f"{last:,} forms tried",
    }
