"""Plaster in a studio: a soft key light with shadows, and ambient light that folds keep out.

Occlusion and shadow are read from the depth image at five distances, each from a copy blurred in
proportion, so that they are soft without noise and look alike at every resolution.
"""

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from ..io.picturefile import BACKGROUND
from ..jit import inlined, inner, kernel
from .samples import Planes
from .scratch import scratch
from .view import STUDIO, Light

_DISTANCES = (1 / 128, 1 / 64, 1 / 32, 1 / 16, 1 / 8)  # in frames
_DIRECTIONS = 8  # in which occlusion is looked for, at each distance
_FILL = (0.8, 0.1, 0.59)  # toward a weak light on the right, which casts no shadow


@inner
def _blur(image: Planes, step: int, spare: Planes) -> None:
    """In place, by weights 1-2-1 that lie `step` apart."""
    rows, columns = image.shape
    for row in range(rows):
        above, below = image[max(row - step, 0)], image[min(row + step, rows - 1)]
        line, out = image[row], spare[row]
        for k in range(columns):
            out[k] = (above[k] + below[k]) * f32(0.25) + line[k] * f32(0.5)
    for row in range(rows):
        line, out = spare[row], image[row]
        for k in range(min(step, columns)):
            out[k], out[columns - 1 - k] = line[k], line[columns - 1 - k]
        middle, right, out = line[step:], line[2 * step :], out[step:]
        for k in range(len(right)):
            out[k] = (line[k] + right[k]) * f32(0.25) + middle[k] * f32(0.5)


@inlined
def _overlap(span: Any, dx: int, columns: int) -> tuple[int, int]:
    """The part of a row's span whose neighbours at dx lie in the frame."""
    start = max(span[0], -dx)
    return start, max(min(span[1], columns - dx), start)


@inner
def _occlude(
    planes: Planes, spans: Any, blurred: Planes, distance: float, turn: float, light: Planes
) -> None:
    """Dim `light` by what rises above each sample's tangent plane on a ring around it."""
    rows, columns = blurred.shape
    angles = (np.arange(_DIRECTIONS) + turn) * 2 * np.pi / _DIRECTIONS
    steps_x, steps_y = np.rint(distance * np.cos(angles)), np.rint(distance * np.sin(angles))
    covered, reach, bias = np.empty(columns, f32), f32(distance), f32(0.05 * distance)
    for row in range(rows):
        covered[:] = 0
        for direction in range(_DIRECTIONS):
            dx, dy = int(steps_x[direction]), int(steps_y[direction])
            if not 0 <= row + dy < rows:
                continue
            start, end = _overlap(spans[row], dx, columns)
            z, nx = planes[0, row, start:], planes[1, row, start:]
            ny, nz = planes[2, row, start:], planes[3, row, start:]
            other, out = blurred[row + dy, start + dx :], covered[start:]
            for k in range(end - start):
                dz = other[k] - z[k]
                rise = max(nx[k] * f32(dx) + ny[k] * f32(dy) + nz[k] * dz - bias, f32(0))
                # What floats far in front counts for little, or it would cast a dark halo.
                out[k] += rise * reach / (reach * reach + f32(0.45) * dz * dz)
        line, dimming = light[row, spans[row, 0] : spans[row, 1]], covered[spans[row, 0] :]
        for k in range(len(line)):
            line[k] *= f32(1) - min(dimming[k] * f32(1.0 / _DIRECTIONS), f32(0.7))


@inner
def _shadow(
    depth: Planes, spans: Any, blurred: Planes, distance: float, light: Light, shadow: Planes
) -> None:
    """Raise `shadow` where the surface at that distance toward the key light stands in its way."""
    rows, columns = depth.shape
    flat = np.hypot(light.x, light.y)
    dx, dy = round(distance * light.x / flat), round(distance * light.y / flat)
    per_distance, ray = f32(1 / np.hypot(dx, dy)), f32(light.z / flat)
    for row in range(-dy, rows):
        start, end = _overlap(spans[row], dx, columns)
        z, other, out = depth[row, start:], blurred[row + dy, start + dx :], shadow[row, start:]
        for k in range(end - start):
            above = (other[k] - z[k]) * per_distance - ray
            # The light is wide, so the edge is soft; it passes behind what floats far in front.
            blocked = min(above * f32(0.8) + f32(0.35), f32(1.5) - above * f32(0.2), f32(1))
            out[k] = max(out[k], blocked)


@inlined
def _brightness(nx: Any, ny: Any, nz: Any, ambient: Any, shadow: Any, light: Light) -> Any:
    """The grey level of plaster, for a display of gamma 2."""
    toward_key = nx * f32(light.x) + ny * f32(light.y) + nz * f32(light.z)
    toward_fill = nx * f32(_FILL[0]) + ny * f32(_FILL[1]) + nz * f32(_FILL[2])
    key = max(toward_key * f32(0.87) + f32(0.13), f32(0))
    lit = f32(1) - shadow * shadow * (f32(3) - f32(2) * shadow)
    direct = f32(light.strength) * key * np.sqrt(key) * lit * (f32(0.35) + f32(0.65) * ambient)
    room = f32(0.16) - f32(0.07) * ny + f32(0.11) * max(toward_fill, f32(0))
    return f32(255) * np.sqrt(direct + room * ambient + f32(0.01))


def shade(planes: Planes, light: Light = STUDIO) -> NDArray[np.uint8]:
    """Each sample's grey level, from (4, rows, columns) depth and normal."""
    with scratch(*planes.shape) as work:
        return _shade(planes, light, *work)


@kernel
def _shade(
    planes: Planes, light: Light, blurred: Planes, spare: Planes, ambient: Planes, shadow: Planes
) -> NDArray[np.uint8]:
    _, rows, columns = planes.shape
    frame = np.sqrt(rows * columns)
    ambient[:], shadow[:] = 1, 0
    spans = np.zeros((rows, 2), np.int64)  # the columns between which each row shows the form
    for row in range(rows):
        z, nz, out, start, end = planes[0, row], planes[3, row], blurred[row], columns, 0
        for k in range(columns):
            out[k] = z[k] if nz[k] > 0 else f32(-0.3 * frame)
            start, end = (
                min(start, k if nz[k] > 0 else columns),
                max(end, k + 1 if nz[k] > 0 else 0),
            )
        spans[row] = start, max(start, end)

    step = 1
    for scale, share in enumerate(_DISTANCES):
        distance = max(share * frame, 1.5)
        while step < distance / 2.8:
            _blur(blurred, step, spare)
            step *= 2
        _occlude(planes, spans, blurred, distance, scale % 2 / 2, ambient)
        _shadow(planes[0], spans, blurred, distance, light, shadow)
        _shadow(planes[0], spans, blurred, distance * 1.41, light, shadow)

    greys = np.empty((rows, columns), np.uint8)
    for row in range(rows):
        nx, ny, nz = planes[1, row], planes[2, row], planes[3, row]
        open_share, shaded, line = ambient[row], shadow[row], greys[row]
        for k in range(columns):
            grey = _brightness(nx[k], ny[k], nz[k], open_share[k], shaded[k], light)
            line[k] = np.int32(min(grey + f32(0.5), f32(255))) if nz[k] > 0 else BACKGROUND
    return greys
