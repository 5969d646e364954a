"""Whether votes follow the forms' features more closely than chance would make them.

A statistic of the forms' net wins is compared with simulated votes on the very same pairs that have
nothing to do with the features. So the tests hold however few forms there are, however often a pair
was repeated, and whichever pairs were chosen.
"""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from .accuracy import Rate
from .arrays import Floats, Indices
from .gaussian_process import principal_basis
from .pairs import Pairs

FALSE_CLAIMS = 0.0125  # the share of chance votes that may pass
_SIMULATIONS = 1000
_MOST_PAIRS = 5000  # a taste that needs more to show is of no use


def has_learnt(accuracy: Rate, embeddings: Floats, pairs: Pairs, rng: np.random.Generator) -> bool:
    """Whether a judge with that held-out accuracy may claim to have learnt from these votes.

    This is the score test of its Gaussian process: how much of the net wins lies in the directions
    that its prior expects.
    """

    def alignment(voted: Indices, net_wins: Floats) -> Floats:
        return np.asarray(((principal_basis(embeddings[voted]).T @ net_wins) ** 2).sum(axis=0))

    return (accuracy.share or 0) > 0.5 and _beats_chance(alignment, pairs, rng)


def follows_some_term(terms: Floats, pairs: Pairs, rng: np.random.Generator) -> bool:
    """Whether the best of (forms, k) standardised terms predicts the votes beyond chance."""

    def alignment(voted: Indices, net_wins: Floats) -> Floats:
        return np.asarray(((terms[voted].T @ net_wins) ** 2).max(axis=0, initial=0))

    return _beats_chance(alignment, pairs, rng)


def _beats_chance(
    alignment: Callable[[Indices, Floats], Floats], pairs: Pairs, rng: np.random.Generator
) -> bool:
    """True only if both kinds of chance seldom do as well: a coin for each pair, and a voter who
    keeps to one random order of the forms. Real noise lies between the two.

    `alignment` takes the voted forms' numbers and (voted, trials) net wins of unit length.
    """
    merged = pairs.merged()
    voted, merged = merged[rng.permutation(len(merged))[:_MOST_PAIRS]].compacted()
    if not (leads := merged.won - 0.5).any():
        return False
    count = len(merged)
    ends = np.append(merged.left, merged.right), np.tile(np.arange(count), 2)
    to_net_wins = sparse.csr_array((np.repeat([1.0, -1.0], count), ends))
    # A column for each trial, in which 1 means that a pair's left form leads. The first is real.
    coins = rng.choice([-1.0, 1.0], (count, _SIMULATIONS))
    orders = np.sign(to_net_wins.T @ rng.random((len(voted), _SIMULATIONS)))
    net_wins = to_net_wins @ (
        np.column_stack([np.sign(leads), coins, orders]) * np.abs(leads)[:, None]
    )
    found = alignment(voted, net_wins / (np.linalg.norm(net_wins, axis=0) + 1e-12))
    as_good = found[1:] >= found[0] * (1 - 1e-9)
    return bool(as_good.reshape(2, -1).mean(axis=1).max() < FALSE_CLAIMS)
