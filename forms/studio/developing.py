"""From an exposure to pixels: denoising, the tone curve, and cutting out the background."""

import numpy as np
import pyoidn
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from ..io.picturefile import Pixels
from .models import Floats
from .tracing import Exposure

_KNEE = 0.55  # brighter light is compressed toward white, as on film
_LIT = 1.02  # the light on a form's bright side, as a share of white
_FADE = 0.12  # of the picture's side, over which a cut-out's shadow fades before the edge


def gain_for(exposure: Exposure) -> float:
    """What brings the forms' lit side to the same brightness, however they face the light."""
    on_forms = exposure.coverage > 0.99
    if not on_forms.any():
        return 1.0
    received = exposure.light[on_forms].sum(axis=1) / (exposure.albedo[on_forms].sum(axis=1) + 0.01)
    return float(np.clip(_LIT / max(np.percentile(received, 85), 1e-6), 0.8, 1.6))


def developed(exposure: Exposure, gain: float, *, is_transparent: bool) -> Pixels:
    """sRGB pixels, with alpha if the background is transparent."""
    guides = {"albedo": exposure.albedo, "normal": exposure.normals}
    light = pyoidn.denoise(exposure.light, **guides, hdr=True)
    pixels = _toned(gain * light)
    if is_transparent:
        pixels = _cut_out(pixels, light, exposure)
    # A grain of one grey level keeps a smooth backdrop from showing bands.
    grain = np.random.default_rng(0).random((*pixels.shape[:2], 1), np.float32)
    return np.asarray((pixels * 255 + 0.999 * grain).astype(np.uint8))


def _toned(light: Floats) -> Floats:
    over = np.maximum(light - _KNEE, 0)
    light = np.clip(light - over + (1 - _KNEE) * -np.expm1(-over / (1 - _KNEE)), 0, 1)
    return np.asarray(
        np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    )


def _cut_out(pixels: Floats, light: Floats, exposure: Exposure) -> Floats:
    """The forms, over a black veil as dark as their shadows on the backdrop."""
    coverage, grey = exposure.coverage.round(3), light.mean(axis=2)
    is_backdrop = (coverage == 0) & (np.linalg.norm(exposure.normals, axis=2) > 0.99)
    shadow = np.zeros_like(grey)
    is_level = exposure.normals[..., 2] > 0.5
    for is_face in (is_backdrop & is_level, is_backdrop & ~is_level):  # each is evenly lit
        if is_face.any():
            lit = 0.94 * np.percentile(grey[is_face], 80)
            shadow[is_face] = 1 - np.minimum(grey[is_face] / lit, 1) ** (1 / 2.2)
    # Along an outline, each of the two takes its colour from the nearest pixel that is all its own.
    shadow = shadow[_nearest(coverage == 0)]
    colours = np.where(coverage[..., None] > 0, pixels[_nearest(coverage == 1)], 0)
    for axis, count in enumerate(shadow.shape):
        ramp = np.clip(np.minimum(np.arange(count), np.arange(count)[::-1]) / (_FADE * count), 0, 1)
        shadow *= np.expand_dims(ramp * ramp * (3 - 2 * ramp), 1 - axis)
    alpha = coverage + (1 - coverage) * shadow
    return np.dstack([colours * (coverage / np.maximum(alpha, 1e-6))[..., None], alpha])


def _nearest(is_wanted: NDArray[np.bool_]) -> tuple[NDArray[np.int32], ...]:
    return tuple(distance_transform_edt(~is_wanted, return_distances=False, return_indices=True))
