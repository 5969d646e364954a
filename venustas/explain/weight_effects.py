"""Which levels, ornaments and weights matter to a judge, and which ranges could be narrower."""

import math
import threading
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from ..forms.recipes.controls import ornament_of
from ..forms.recipes.ornament import control_named, is_idle
from ..forms.recipes.space import Bytes, Slot, Space
from ..judging.features import form_values, network_stamp
from ..judging.records import form_records
from ..models.arrays import Floats
from ..models.inputs import Input
from ..models.judge import AnyNetwork, features_of
from ..search.drawing import Scene, draw_drafts
from ..search.sensitivity import losing_ends, redraw_effects, redrawn
from ..search.workers import Pool, Workers
from ..store.cache import cached
from ..store.explanations import LevelEffect, OrnamentEffect, RangeChange, WeightEffect
from ..store.folder import Folder

_FEWEST_TRIED, _MOST_TRIED = 4, 24  # forms on which each weight is drawn anew
_FEWEST_ZONED = 12  # each zone's weights are tried apart, so on fewer forms
_BATCH = 8  # forms to a task


def _byte_slots(space: Space) -> list[Slot]:
    """What each byte sets. Sets along an axis share one range."""
    return list(compress(space.slots, space.free))


@dataclass(frozen=True)
class Trials:
    """They depend on the seed and the ranges alone, so their features serve every later judge."""

    groups: list[int | str | Slot]  # each level, each ornament and each range
    points: Bytes  # as `redrawn` gives them

    @classmethod
    def drawn(cls, space: Space, library_size: int, rng: np.random.Generator) -> "Trials":
        slots = _byte_slots(space)
        parts = [slot.level or ornament_of(slot.name) for slot in slots]
        groups: list[int | str | Slot] = [*dict.fromkeys(parts), *dict.fromkeys(slots)]
        members = [[key in pair for pair in zip(parts, slots, strict=True)] for key in groups]
        # In proportion to a small library, which would otherwise take less time to draw than these.
        most = max(_MOST_TRIED // max(len(space.zone_names), 1), _FEWEST_ZONED)
        count = min(max(library_size // 4, _FEWEST_TRIED), most)
        return cls(groups, redrawn(space, np.array(members), rng, count))


def weight_effects(
    folder: Folder, number: int, trials: Trials, stop: threading.Event | None
) -> tuple[tuple[LevelEffect, ...], tuple[OrnamentEffect, ...], tuple[WeightEffect, ...]]:
    """For each level and each ornament in order, and for each range, strongest first."""
    space, judge, points = folder.space, folder.judges.load(number), np.concatenate(trials.points)
    # Many trials are the same form, as a control does nothing while its ornament is off.
    values = np.array([space.recipe(point).values for point in points])
    _, firsts, places = np.unique(values, return_index=True, return_inverse=True, axis=0)
    if judge.network is None:
        features = features_of(None, values[firsts])
    else:
        features = _features(folder, judge.input, judge.network, points[firsts], stop)
    scores = judge.head.scores(features)[places].reshape(trials.points.shape[:2])
    found = list(zip(trials.groups, redraw_effects(scores).tolist(), strict=True))
    weights = [
        WeightEffect(key.level, key.name, effect, key.zone)
        for key, effect in found
        if isinstance(key, Slot)
    ]
    return (
        tuple(LevelEffect(key, effect) for key, effect in found if isinstance(key, int)),
        tuple(OrnamentEffect(key, effect) for key, effect in found if isinstance(key, str)),
        tuple(sorted(weights, key=lambda one: -one.effect)),
    )


def _features(
    folder: Folder, kind: Input, network: AnyNetwork, points: Bytes, stop: threading.Event | None
) -> Floats:
    space, view = folder.space, folder.settings.view

    def seen(missing: list[str]) -> Iterator[Floats]:
        rest = points[list(map(int, missing))]
        batches = (rest[k : k + _BATCH] for k in range(0, len(rest), _BATCH))
        # With Numba in any study: both renderers draw alike, and this one needs no OpenGL.
        with Workers(_look_at, (Scene(space, view, "numba"), kind, network), Pool()) as workers:
            yield from chain.from_iterable(workers.map(batches, stop))

    stamp = [zlib.crc32(one.tobytes()) for one in (points, space.bounds, space.dials.absent)]
    name, keys = f"{kind}-trials-{network_stamp(network)}", list(map(str, range(len(points))))
    return cached(folder, name, keys, seen, stamp)


def _look_at(spec: tuple[Scene, Input, AnyNetwork], points: Bytes) -> Floats:
    scene, kind, network = spec
    return network.features(draw_drafts(scene, points, kind).inputs(kind))


def narrower_ranges(folder: Folder, judge: int) -> tuple[RangeChange, ...]:
    space = folder.space
    library = [one for one in form_records(folder, judge) if one.origin == "generated"]
    values = form_values(folder, [one.id for one in library])
    places: dict[Slot, list[int]] = {}  # of each range's values, one for each set
    for place, slot in zip(np.flatnonzero(space.free).tolist(), _byte_slots(space), strict=True):
        places.setdefault(slot, []).append(place)
    bounds = {slot: tuple(space.bounds[:, at[0]].tolist()) for slot, at in places.items()}
    # Where an ornament is off, its other controls say nothing about their ranges.
    for row in values:
        _, ornament = space.split(row)
        ornament[is_idle(ornament)] = np.nan
    shares = [_shares(slot, values[:, at].ravel(), *bounds[slot]) for slot, at in places.items()]
    scores = np.repeat([one.score or 0 for one in library], len(next(iter(places.values()))))
    cuts = zip(places, *losing_ends(np.column_stack(shares), scores), strict=True)
    changes = [
        RangeChange(
            slot.level,
            slot.name,
            bounds[slot],
            _narrower(slot, bounds[slot], from_low, from_high),
            slot.zone,
        )
        for slot, from_low, from_high in cuts
        if from_low or from_high
    ]
    return tuple(one for one in changes if one.narrower[0] <= one.narrower[1])


def _is_stepped(slot: Slot) -> bool:
    return slot.level is None and control_named(slot.name).is_stepped


def _shares(slot: Slot, values: Floats, low: float, high: float) -> Floats:
    """Where values lie in their range, from 0 to 1. A choice lies in the middle of its own part."""
    if _is_stepped(slot):
        return (np.rint(values) - low + 0.5) / (high - low + 1)
    return (values - low) / (high - low)


def _narrower(
    slot: Slot, bounds: Sequence[float], from_low: float, from_high: float
) -> tuple[float, float]:
    low, high = bounds
    if _is_stepped(slot):
        choices = high - low + 1
        return low + math.ceil(from_low * choices - 0.5), high - math.ceil(
            from_high * choices - 0.5
        )
    ends = np.round([low + from_low * (high - low), high - from_high * (high - low)], 3)
    return float(ends[0]), float(ends[1])
