"""Laying embeddings out on a grid, so that forms which look alike lie near each other."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from .arrays import Floats, Indices
from .kernel import distances

_ROUNDS = 24


def grid_places(embeddings: Floats, columns: int) -> Indices:
    """(n, 2): each form's row and column. The last row may be short.

    The two strongest directions give a first layout. Each round then blurs it, over an ever
    smaller reach, and gives every form the cell whose blur it is most like.
    """
    cells = np.column_stack(np.divmod(np.arange(len(embeddings)), columns))
    centred = embeddings - embeddings.mean(axis=0)
    flat = (centred @ np.linalg.svd(centred, full_matrices=False)[2][:2].T)[:, ::-1]
    _, taken = linear_sum_assignment(-flat @ (cells - cells.mean(axis=0))[:, : flat.shape[1]].T)
    apart = distances(cells.astype(float), cells.astype(float))
    for reach in np.geomspace(max(cells.max() / 4, 1), 0.9, _ROUNDS):
        near = np.exp(-((apart[:, taken] / reach) ** 2) / 2)
        blurred = near @ centred / near.sum(axis=1, keepdims=True)
        _, taken = linear_sum_assignment(distances(centred, blurred) ** 2)
    return np.asarray(cells[taken])
