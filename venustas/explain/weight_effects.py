"""Which levels and weights matter to a study's judge, and which ranges could be narrower."""

import threading
import zlib
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..forms.recipes.space import Bytes, Space
from ..forms.recipes.weights import NAMES
from ..forms.rendering.render import Pixels
from ..judging.records import form_records
from ..models.arrays import Floats
from ..models.inputs import Input
from ..search.drawing import Scene, draw_drafts
from ..search.sensitivity import losing_ends, redraw_effects
from ..search.workers import Pool, Workers
from ..store.cache import cached
from ..store.explanations import LevelEffect, RangeChange, WeightEffect
from ..store.folder import Folder

_BATCH = 8  # forms to a task


def _slots(space: Space) -> list[tuple[int, int]]:
    """The level and the weight of each range. All sets share one."""
    return [(level, weight) for level, weight in np.argwhere(space.free[0]).tolist()]


def weight_effects(
    folder: Folder, number: int, rng: np.random.Generator, stop: threading.Event | None
) -> tuple[tuple[LevelEffect, ...], tuple[WeightEffect, ...]]:
    """For each level in order, and for each weight, strongest first."""
    space, slots, judge = folder.space, _slots(folder.space), folder.judges.load(number)

    def scores_of(points: Bytes) -> Floats:
        if judge.input == "weights":
            return judge.assess(np.array([space.recipe(one).weights for one in points])).score
        return judge.assess(_drafts(folder, judge.input, points, stop)).score

    _, level_of, weight_of = np.nonzero(space.free)
    levels = sorted({level for level, _ in slots})
    groups = [level_of == level for level in levels]
    groups += [(level_of == level) & (weight_of == weight) for level, weight in slots]
    effects = redraw_effects(space, np.array(groups), rng, scores_of).tolist()
    weights = [
        WeightEffect(level + 1, NAMES[weight], effect)
        for (level, weight), effect in zip(slots, effects[len(levels) :], strict=True)
    ]
    return (
        tuple(LevelEffect(level + 1, effects[k]) for k, level in enumerate(levels)),
        tuple(sorted(weights, key=lambda one: -one.effect)),
    )


def _drafts(folder: Folder, kind: Input, points: Bytes, stop: threading.Event | None) -> Pixels:
    """The points depend on the seed and the ranges alone, so these serve every later judge."""
    space, view = folder.space, folder.settings.view

    def drawn(missing: list[str]) -> Iterator[Pixels]:
        rest = points[list(map(int, missing))]
        batches = (rest[k : k + _BATCH] for k in range(0, len(rest), _BATCH))
        # With Numba in any study: both renderers draw alike, and this one needs no OpenGL.
        with Workers(_draft_all, (Scene(space, view, "numba"), kind), Pool()) as workers:
            yield from chain.from_iterable(workers.map(batches, stop))

    stamp = [zlib.crc32(one.tobytes()) for one in (points, space.low, space.high)]
    return cached(folder, f"{kind}-drafts", list(map(str, range(len(points)))), drawn, stamp)


def _draft_all(spec: tuple[Scene, Input], points: Bytes) -> Pixels:
    scene, kind = spec
    return draw_drafts(scene, points, kind).inputs(kind)


def narrower_ranges(folder: Folder, judge: int) -> tuple[RangeChange, ...]:
    space = folder.space
    library = [one for one in form_records(folder, judge) if one.origin == "generated"]
    forms = [one.id for one in library]
    weights = cached(
        folder, "weights", forms, lambda missing: folder.forms.inputs(missing, "weights")
    )
    low, high = space.low[0][space.free[0]], space.high[0][space.free[0]]
    scores = np.repeat([one.score or 0 for one in library], len(space.stops))
    from_low, from_high = losing_ends(
        ((weights[..., space.free[0]] - low) / (high - low)).reshape(len(scores), -1), scores
    )
    narrower = np.column_stack(
        [low + from_low * (high - low), high - from_high * (high - low)]
    ).round(3)
    return tuple(
        RangeChange(
            level + 1, NAMES[weight], (float(low[k]), float(high[k])), tuple(narrower[k].tolist())
        )
        for k, (level, weight) in enumerate(_slots(space))
        if from_low[k] or from_high[k]
    )
