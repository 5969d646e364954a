"""Shading by whole arrays: the slow, obvious twin of forms/rendering/shading.py."""

import numpy as np

from venustas.forms.io.picturefile import BACKGROUND


def moved(image, dx, dy):
    """Each sample's neighbour at that step, or NaN beyond the frame."""
    pad, (rows, columns) = max(abs(dx), abs(dy)), image.shape
    padded = np.pad(image, pad, constant_values=np.nan)
    return padded[pad + dy : pad + dy + rows, pad + dx : pad + dx + columns]


def blurred(image, step):
    rows = np.arange(len(image))
    ends = image[np.maximum(rows - step, 0)] + image[np.minimum(rows + step, len(image) - 1)]
    image = ends / 4 + image / 2
    across = (moved(image, -step, 0) + moved(image, step, 0)) / 4 + image / 2
    return np.where(np.isnan(across), image, across)


def plain_shade(planes, light):
    z, nx, ny, nz = planes.astype(float)
    frame, flat = z.size**0.5, np.hypot(light.x, light.y)
    depth, step, ambient, shadow = np.where(nz > 0, z, -0.3 * frame), 1, 1.0, 0.0
    for scale in range(5):
        distance, covered = max(frame * 2**scale / 128, 1.5), 0.0
        while step < distance / 2.8:
            depth, step = blurred(depth, step), 2 * step
        for angle in (np.arange(8) + scale % 2 / 2) * np.pi / 4:
            dx, dy = round(distance * np.cos(angle)), round(distance * np.sin(angle))
            dz = moved(depth, dx, dy) - z
            rise = np.maximum(nx * dx + ny * dy + nz * dz - 0.05 * distance, 0)
            covered += np.nan_to_num(rise * distance / (distance**2 + 0.45 * dz**2))
        ambient *= 1 - np.minimum(covered / 8, 0.7)
        for far in (distance, 1.41 * distance):
            dx, dy = round(far * light.x / flat), round(far * light.y / flat)
            above = (moved(depth, dx, dy) - z) / np.hypot(dx, dy) - light.z / flat
            shadow = np.fmax(shadow, np.minimum(above * 0.8 + 0.35, 1.5 - above * 0.2).clip(0, 1))
    key = np.maximum((nx * light.x + ny * light.y + nz * light.z) * 0.87 + 0.13, 0)
    lit = 1 - shadow**2 * (3 - 2 * shadow)
    room = 0.16 - 0.07 * ny + 0.11 * np.maximum(0.8 * nx + 0.1 * ny + 0.59 * nz, 0)
    total = light.strength * key**1.5 * lit * (0.35 + 0.65 * ambient) + room * ambient + 0.01
    return np.where(nz > 0, np.minimum(np.floor(255 * np.sqrt(total) + 0.5), 255), BACKGROUND)
