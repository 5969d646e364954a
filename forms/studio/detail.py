"""Where a close-up should look."""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from ..rendering.view import View
from .models import Model

_CELLS = 40  # along the close-up's side


def richest_place(model: Model, view: View, span: float) -> NDArray[np.float64]:
    """The point on its front around which, within a square of that side, its depth varies most."""
    axes, cell = view.axes("z"), span / _CELLS
    seen = model.points @ axes.T
    low = seen.min(axis=0)
    cells = ((seen[:, :2] - low[:2]) / cell).astype(np.int64)
    depth = np.zeros(cells.max(axis=0) + 1)
    np.maximum.at(depth, tuple(cells.T), (seen[:, 2] - low[2]) / cell + 1)
    is_form = depth > 0

    def blurred(values: NDArray[np.float64], cells: float) -> NDArray[np.float64]:
        return np.asarray(gaussian_filter(values * is_form, cells, mode="constant"))

    cover = np.maximum(blurred(np.ones_like(depth), 1.5), 1e-9)
    roughness = np.minimum(np.abs(depth - blurred(depth, 1.5) / cover), 2.5) + 0.05
    richness = blurred(roughness, _CELLS / 4) * is_form
    richness *= np.linspace(1.5, 1, depth.shape[1])  # the top is better lit, and has the capital
    x, y = np.unravel_index(richness.argmax(), depth.shape)
    focus = (blurred(depth, 4) / np.maximum(blurred(np.ones_like(depth), 4), 1e-9))[x, y]
    return np.asarray((low + cell * np.array([x + 0.5, y + 0.5, focus - 1])) @ axes)
