"""Plaster in a studio: a soft key light with shadows, and ambient light that folds keep out.

Occlusion and shadow are read from the depth image at five distances, each from a copy blurred in
proportion, so that they are soft without noise and look alike at every resolution.

Lanes hold eight samples of a row. Where the frame's right half mirrors its left, only the key light
differs between them, so the rest is worked out once.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..geometry.vectors import Vector, dot
from ..io.picturefile import BACKGROUND
from ..jit import inlined, inner, kernel
from ..lanes import (
    LANES,
    Lanes,
    backward,
    bits,
    first_bit,
    load,
    load_some,
    spread,
    store,
    store_some,
    where,
)
from .samples import Planes
from .scratch import scratch
from .view import STUDIO, Light

_DISTANCES = (1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8)  # in frames
_PAIRS = 4  # of opposite directions, in which occlusion is looked for at each distance
_SHADOWS = (1.0, 1.41)  # times each distance, at which something may stand in the light's way
_FILL = (0.8, 0.1, 0.59)  # toward a weak light on the right, which casts no shadow
_VOID = -1e9  # the depth beyond the frame, which neither occludes nor casts a shadow


class _Taps(NamedTuple):
    """Where each sample looks at the depth around it. Each array has a row for each distance."""

    distances: NDArray[np.float32]  # in samples
    blurs: NDArray[np.int64]  # the depth has been blurred by all steps below this power of 2
    steps: NDArray[np.float32]  # (..., 2): x and y of the pairs' first halves, then of the shadows
    reaches: NDArray[np.int64]  # the longest of them
    margin: int  # the longest of all, with room for lanes


@lru_cache(maxsize=16)
def _taps(frame: float, light: Light) -> _Taps:
    distances = np.maximum(np.array(_DISTANCES) * frame, 1.5)
    angles = (np.arange(_PAIRS) + np.arange(len(distances))[:, None] % 2 / 2) * np.pi / _PAIRS
    around = distances[:, None, None] * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    toward = np.outer(distances, _SHADOWS)[..., None] * light[:2] / np.hypot(light.x, light.y)
    steps = np.rint(np.concatenate([around, toward], axis=1)).astype(np.float32)
    blurs = 2 ** np.ceil(np.log2(distances / 2.8)).clip(0).astype(np.int64)
    reaches = abs(steps).max(axis=(1, 2)).astype(np.int64)
    return _Taps(distances.astype(np.float32), blurs, steps, reaches, int(reaches.max()) + LANES)


def shade(planes: Planes, light: Light = STUDIO, frame_columns: int = 0) -> NDArray[np.uint8]:
    """Each sample's grey level, from (4, rows, columns) depth and normal.

    Given more `frame_columns`, the planes are the left half, and the right half mirrors it.
    """
    _, rows, columns = planes.shape
    greys = np.empty((rows, frame_columns or columns), np.uint8)
    taps = _taps(greys.size**0.5, light)
    # Each copy has margins, and a last row that stands for all above and below the frame.
    with scratch(len(_DISTANCES), rows + 1, columns + 2 * taps.margin) as blurred:
        _blur_depth(planes, taps, greys.shape[1], blurred)
        _shade(planes, taps, blurred, light, greys)
    return greys


@kernel
def _blur_depth(planes: Planes, taps: _Taps, frame_columns: int, blurred: Planes) -> None:
    _, rows, columns = planes.shape
    count, margin, backdrop = len(blurred), taps.margin, -0.3 * np.sqrt(rows * frame_columns)
    line = np.empty(blurred.shape[2], np.float32)
    # Each blur goes from one copy to another, so those that are not yet due serve as spares.
    blurs = first_bit(taps.blurs[0])
    here, step = blurs & 1, 1
    for row in range(rows):
        for k in range(0, columns, LANES):
            z = load_some(planes, (0, row, k), columns - k)
            is_form = load_some(planes, (3, row, k), columns - k) > 0
            store(blurred, (here, row, margin + k), where(is_form, z, backdrop))
    for level in range(count):
        for _ in range(1 if level else blurs):
            there, is_due = level if level else 1 - here, step < taps.blurs[level]
            _blur(blurred, here, there, step * is_due, margin, frame_columns, line)
            here, step = there, step << is_due
        for row in range(rows):
            _fill_margins(blurred[level, row], margin, taps.reaches[level], frame_columns)
        for k in range(blurred.shape[2]):
            blurred[level, rows, k] = _VOID


@inner
def _blur(
    images: Planes, old: int, new: int, step: int, margin: int, frame_columns: int, line: Planes
) -> None:
    """By weights 1-2-1 that lie `step` apart. Along a row, the frame's edges stay as they are."""
    rows, end = images.shape[1] - 1, images.shape[2] - margin
    for row in range(rows):
        above, below = max(row - step, 0), min(row + step, rows - 1)
        for k in range(margin, end, LANES):
            ends = load(images, (old, above, k)) + load(images, (old, below, k))
            store(line, k, ends * 0.25 + load(images, (old, row, k)) * 0.5)
        _fill_margins(line, margin, step, frame_columns)
        for k in range(margin, end, LANES):
            left, here, right = load(line, k - step), load(line, k), load(line, k + step)
            is_inside = min(left, right) > _VOID
            store(images, (new, row, k), where(is_inside, (left + right) * 0.25 + here * 0.5, here))


@inner
def _fill_margins(line: Planes, margin: int, reach: int, frame_columns: int) -> None:
    """As far as `reach`, with the void, or with the frame's right half."""
    columns = len(line) - 2 * margin
    for k in range(0, reach, LANES):
        store(line, margin - LANES - k, _VOID)
    for k in range(columns, columns + reach, LANES):
        mirrored = margin + max(frame_columns - LANES - k, -LANES)
        value = backward(load(line, mirrored)) if k < frame_columns else spread(_VOID)
        store(line, margin + k, value)


@kernel
def _shade(
    planes: Planes, taps: _Taps, blurred: Planes, light: Light, greys: NDArray[np.uint8]
) -> None:
    _, rows, columns = planes.shape
    count, steps, frame_columns = len(blurred), taps.steps, greys.shape[1]
    # For this row's first sample: the place in `blurred` of each step, and of its twin, which is
    # the opposite step or, for a shadow, the step that the mirrored sample takes.
    places, slopes = np.empty(steps.shape, np.int64), np.empty(steps.shape[:2], np.float32)
    twins = np.empty(columns + LANES, np.uint8)  # the right half's row, which ends where this does
    for level in range(count):
        for tap in range(_PAIRS, steps.shape[1]):
            slopes[level, tap] = 1 / np.hypot(steps[level, tap, 0], steps[level, tap, 1])
    for row in range(rows):
        _place_steps(taps, blurred, row, places)
        for k in range(0, columns, LANES):
            left = columns - k
            nz, grey = load_some(planes, (3, row, k), left), spread(float(BACKGROUND))
            twin = grey
            if bits(nz > 0):
                z, nx = load_some(planes, (0, row, k), left), load_some(planes, (1, row, k), left)
                normal = nx, load_some(planes, (2, row, k), left), nz
                ambient = _ambient(taps, blurred, places, k, z, normal)
                for way in range(2 if columns < frame_columns else 1):
                    shadow = _shadow(slopes, blurred, places, way, k, z, light)
                    seen = -nx if way else nx, normal[1], nz
                    twin = min(_brightness(seen, ambient, shadow, light) + 0.5, 255)
                    twin = where(nz > 0, twin, BACKGROUND)
                    grey = grey if way else twin
            store_some(greys, (row, k), left, grey)
            store(twins, left, backward(twin))
        for k in range(columns, frame_columns, LANES):
            at = len(twins) - frame_columns + k
            store_some(greys, (row, k), frame_columns - k, load_some(twins, at, len(twins) - at))


@inner
def _place_steps(taps: _Taps, blurred: Planes, row: int, places: NDArray[np.int64]) -> None:
    _, height, stride = blurred.shape
    for level in range(len(places)):
        for tap in range(places.shape[1]):
            dx, dy = int(taps.steps[level, tap, 0]), int(taps.steps[level, tap, 1])
            for way in range(2):
                y = row - dy if way and tap < _PAIRS else row + dy
                start = (level * height + (y if 0 <= y < height - 1 else height - 1)) * stride
                places[level, tap, way] = start + taps.margin + (-dx if way else dx)


@inlined
def _ambient(taps: _Taps, blurred: Planes, places: Any, k: int, z: Lanes, normal: Vector) -> Lanes:
    """1, less for what rises above each sample's tangent plane on rings around it."""
    ambient = spread(1.0)
    for level in range(len(places)):
        reach, covered = taps.distances[level], spread(0.0)
        for tap in range(_PAIRS):
            tilt = normal[0] * taps.steps[level, tap, 0] + normal[1] * taps.steps[level, tap, 1]
            for way in range(2):
                dz = load(blurred, places[level, tap, way] + k) - z
                rise = (-tilt if way else tilt) + normal[2] * dz - 0.05 * reach
                # What floats far in front counts for little, or it would cast a dark halo.
                covered += max(rise, 0) / (reach * reach / 0.45 + dz * dz)
        ambient *= 1 - min(covered * (reach / (0.45 * 2 * _PAIRS)), 0.7)
    return ambient


@inlined
def _shadow(
    slopes: Planes, blurred: Planes, places: Any, way: int, k: int, z: Lanes, light: Light
) -> Lanes:
    """From 0 to 1, as the surface toward the key light stands in its way."""
    shadow, ray = spread(0.0), light.z / np.sqrt(light.x * light.x + light.y * light.y)
    for level in range(len(places)):
        for tap in range(_PAIRS, _PAIRS + len(_SHADOWS)):
            above = (load(blurred, places[level, tap, way] + k) - z) * slopes[level, tap] - ray
            # The light is wide, so the edge is soft; it passes behind what floats far in front.
            shadow = max(shadow, min(above * 0.8 + 0.35, 1.5 - above * 0.2))
    return min(shadow, 1)


@inlined
def _brightness(normal: Vector, ambient: Lanes, shadow: Lanes, light: Light) -> Lanes:
    """The grey level of plaster, for a display of gamma 2."""
    key = max(dot(normal, (light.x, light.y, light.z)) * 0.87 + 0.13, 0)
    lit = 1 - shadow * shadow * (3 - 2 * shadow)
    direct = light.strength * key * np.sqrt(key) * lit * (0.35 + 0.65 * ambient)
    room = 0.16 - 0.07 * normal[1] + 0.11 * max(dot(normal, _FILL), 0)
    return 255 * np.sqrt(direct + room * ambient + 0.01)
