"""Occlusion sensitivity: which parts of a picture raise its score, found by hiding each in turn."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from .arrays import Floats

_REACH = 3.0  # pixels of the judge's input: the standard deviation of a hiding spot
_STRIDE = 4


def hidden(pixels: NDArray[np.uint8], masks: Floats) -> NDArray[np.uint8]:
    """Copies of a picture whose detail is blurred away where each of the masks is 1."""
    greys = pixels.astype(float)
    return np.asarray(
        np.rint(greys + masks * (ndimage.gaussian_filter(greys, _REACH) - greys)), np.uint8
    )


def heat_map(pixels: NDArray[np.uint8], scores_of: Callable[[NDArray[np.uint8]], Floats]) -> Floats:
    """At each pixel, how much the score falls when the detail around it is hidden."""
    where = np.indices(pixels.shape)
    centres = where[:, _STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE].reshape(2, -1, 1, 1)
    spots = np.exp(-((where[:, None] - centres) ** 2).sum(axis=0) / (2 * _REACH**2))
    scores = scores_of(np.concatenate([pixels[None], hidden(pixels, np.minimum(1.5 * spots, 1))]))
    return np.asarray(np.tensordot(scores[0] - scores[1:], spots, 1) / spots.sum(axis=0))
