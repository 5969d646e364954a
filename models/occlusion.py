"""Occlusion sensitivity: which parts of a picture raise its score, found by hiding each in turn."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Floats

_REACH = 0.75  # the standard deviation of a hiding spot, as a share of the distance between spots


def hidden(pixels: NDArray[np.uint8], masks: Floats, blur: float) -> NDArray[np.uint8]:
    """Copies of a picture whose detail and colour are taken away where each of the masks is 1."""
    masks = masks.reshape(masks.shape + (1,) * (pixels.ndim - 2))
    blurred = ndimage.gaussian_filter(pixels.astype(float), blur, axes=(0, 1))
    if pixels.ndim == 3:  # blur alone would leave the colour
        blurred = blurred.mean(axis=2, keepdims=True)
    return np.asarray(np.rint(pixels + masks * (blurred - pixels)), np.uint8)


def heat_map(
    pixels: NDArray[np.uint8], scores_of: Callable[[NDArray[np.uint8]], Floats], spots: int
) -> Floats:
    """At each pixel of a grey or colour picture, how much the score falls when the detail around
    it is blurred away. About that many spots are tried."""
    where = np.indices(pixels.shape[:2])
    stride = max(round(np.sqrt(where[0].size / spots)), 2)
    centres = where[:, stride // 2 :: stride, stride // 2 :: stride].reshape(2, -1, 1, 1)
    bells = np.exp(-((where[:, None] - centres) ** 2).sum(axis=0) / (2 * (_REACH * stride) ** 2))
    tried = hidden(pixels, np.minimum(1.5 * bells, 1), _REACH * stride)
    scores = scores_of(np.concatenate([pixels[None], tried]))
    return np.asarray(np.tensordot(scores[0] - scores[1:], bells, 1) / bells.sum(axis=0))
