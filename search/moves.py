"""The neighbours that tabu search tries. Steps are in units of equal effect on the picture."""

import numpy as np

from ..forms.recipes.space import Bytes
from ..models.arrays import Floats

NEIGHBOURS = 8  # of each step
_GUIDED = (0.6, 1.2, 2.4)  # lengths of the moves along the estimated slope
_WIDEST = 5.0  # how many times further than the strongest byte a weak one may move
_INERT = 0.04  # of the strongest byte's effect; moving weaker bytes would only tune noise


def strides(effects: Floats) -> Floats:
    """How far each byte moves for one unit of step: 0 for those that are held or do nothing."""
    share = effects / max(effects.max(), 1e-12)
    return np.where(share > _INERT, np.minimum(1 / np.maximum(share, _INERT), _WIDEST), 0)


def slope(tried: Bytes, values: Floats, point: Bytes, stride: Floats) -> Floats:
    """The objective's slope at `point`, from a ridge regression on what was tried nearby."""
    steps = (tried.astype(float) - point) / np.where(stride > 0, stride, np.inf)
    squares = (steps**2).sum(axis=1)
    usual = quantile(squares, 0.5) + 1e-9
    weight = 1 / (1 + squares / usual) ** 2
    steps -= weight @ steps / weight.sum()
    # One collapsed form must not swamp the estimate.
    values = np.maximum(values, quantile(values, 0.1))
    gram = (steps.T * weight) @ steps
    gram[np.diag_indices_from(gram)] += 0.3 * np.trace(gram) / np.count_nonzero(stride) + 1e-9
    return np.asarray(np.linalg.solve(gram, steps.T @ (weight * (values - values.mean()))))


def neighbours(
    rng: np.random.Generator, point: Bytes, stride: Floats, size: float, uphill: Floats
) -> Bytes:
    """Moves of several sizes: along the slope, in all bytes at once, and far in a single byte."""
    moving = stride > 0
    steps = rng.normal(size=(NEIGHBOURS, len(point))) * moving / np.sqrt(moving.sum())
    steps[-1] = 0
    chance = np.where(moving, 1 / np.maximum(stride, 1), 0)
    steps[-1, drawn(rng, chance)] = (-2, -1, 1, 2)[rng.integers(4)]

    # A byte at the end of its range cannot follow the slope outward.
    uphill = np.where(((point == 0) & (uphill < 0)) | ((point == 255) & (uphill > 0)), 0, uphill)
    if uphill.any():
        guided = len(_GUIDED)
        steps[:guided] = 0.4 * steps[:guided] + np.outer(_GUIDED, uphill / np.linalg.norm(uphill))
    return moved(point, steps * size * stride)


def recombined(tried: Bytes, values: Floats) -> Bytes:
    """The mean of the best points, in which their chance departures cancel."""
    return moved(tried[0] * 0, tried[np.argsort(-values, kind="stable")[:NEIGHBOURS]].mean(axis=0))


def moved(point: Bytes, change: Floats) -> Bytes:
    return np.asarray(np.rint(point + change).clip(0, 255), np.uint8)


# The one thread that steers all workers calls these often, and NumPy's own take ten times as long.


def quantile(values: Floats, share: float) -> float:
    return float(np.interp(share * (len(values) - 1), np.arange(len(values)), np.sort(values)))


def drawn(rng: np.random.Generator, chances: Floats) -> int:
    """A place in `chances`, each as likely as its share of them."""
    running = chances.cumsum()
    return int(running.searchsorted(rng.random() * running[-1], "right"))
