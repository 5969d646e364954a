"""Which levels and weights matter to a judge, and which ends of their ranges keep losing."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

from ..forms.recipes.space import Bytes, Space
from ..models.arrays import Floats

_LOSING = 0.25  # the share of the library that counts as losing
_ENDS = (0.2, 0.35)  # the shares of a range that may be cut off
_FALSE_ALARMS = 0.05


def redrawn(space: Space, groups: NDArray[np.bool_], rng: np.random.Generator, count: int) -> Bytes:
    """(1 + k, count, bytes): random forms, and the same with each of (k, bytes) groups anew."""
    forms, others = space.draw(rng, count), space.draw(rng, count)
    return np.array([forms, *(np.where(group, others, forms) for group in groups)])


def redraw_effects(scores: Floats) -> Floats:
    """Each group's root mean square change, from the (1 + k, count) scores of `redrawn` forms."""
    return np.asarray(np.sqrt(((scores[1:] - scores[0]) ** 2).mean(axis=1)))


def losing_ends(shares: Floats, scores: Floats) -> tuple[Floats, Floats]:
    """How much to cut from the low and the high end of each range.

    `shares` is (forms, ranges): where each form's weight lies in its range, from 0 to 1. An end is
    cut if it holds significantly more than its share of the losers, and no more of the best forms.
    """
    low, high = np.quantile(scores, [_LOSING, 1 - _LOSING / 2])
    is_loser, is_best = (scores < low)[:, None], (scores > high)[:, None]
    bar, cuts = _FALSE_ALARMS / (2 * len(_ENDS) * shares.shape[1]), np.zeros((2, shares.shape[1]))
    for side, depth in enumerate((shares, 1 - shares)):
        for end in _ENDS:
            inside = (depth >= 0) & (depth < end)
            count = inside.sum(axis=0)
            keeps_losing = bdtrc((inside & is_loser).sum(axis=0) - 1, count, _LOSING) < bar
            cuts[side, keeps_losing & ((inside & is_best).sum(axis=0) <= count * _LOSING / 2)] = end
    return cuts[0], cuts[1]
