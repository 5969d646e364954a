"""Keeping blank pictures and near-duplicates out of the library."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from ..forms.io.picturefile import BACKGROUND, Pixels
from ..forms.recipes.space import Bytes
from ..forms.rendering.render import draft
from ..search.drawing import Scene

_BLANK = 0.01  # of the frame
_ALIKE = 4.0  # root mean square grey levels between two inputs


class Sieve:
    """Remembers the library's `inputs`, with room for that many more that it admits."""

    def __init__(self, scene: Scene, sample: Iterable[Bytes], inputs: Pixels, room: int) -> None:
        # On a fine cage all forms share an outline, so "alike" is relative to how much a sample
        # of them varies.
        drafts = [draft(scene.space.recipe(point), scene.view).ravel() for point in sample]
        usual = np.median(pdist(np.array(drafts, float))) / np.sqrt(drafts[0].size)
        self._alike = float(np.clip(usual / 5, 0.5, _ALIKE))
        self._inputs: list[Pixels] = []
        self._thumbnails = np.empty((len(inputs) + room, _thumbnail(drafts[0]).size), np.float32)
        self._squares = np.empty(len(self._thumbnails), np.float32)
        for pixels in inputs:
            self._keep(pixels)

    def admits(self, pixels: Pixels) -> bool:
        if (pixels > BACKGROUND + 10).mean() < _BLANK:
            return False
        # Averaging pixels can only shrink their difference, so thumbnails rule most forms out.
        small, count = _thumbnail(pixels), len(self._inputs)
        squares = self._squares[:count] - 2 * self._thumbnails[:count] @ small + small @ small
        for k in np.flatnonzero(squares < (self._alike**2 + 0.1) * small.size):
            if np.mean((self._inputs[k] - pixels.astype(np.float32)) ** 2) < self._alike**2:
                return False
        self._keep(pixels)
        return True

    def _keep(self, pixels: Pixels) -> None:
        small, k = _thumbnail(pixels), len(self._inputs)
        self._thumbnails[k], self._squares[k] = small, small @ small
        self._inputs.append(pixels)


def _thumbnail(pixels: NDArray[Any]) -> NDArray[np.float32]:
    """The means of strips of 16 pixels, centred so that float32 suffices for their squares."""
    strips = pixels.ravel()[: pixels.size // 16 * 16].reshape(-1, 16)
    return np.asarray(strips.mean(axis=1) - 100, np.float32)
