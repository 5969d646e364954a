"""Whether votes follow the forms' features more closely than chance would make them.

The statistic is the score test of the judge's Gaussian process: how much of the forms' net wins
lies in the directions that its prior expects. It is compared with simulated votes on the very same
pairs that have nothing to do with the features, so it holds however few forms there are, however
often a pair was repeated, and whichever pairs were chosen.
"""

import numpy as np
from scipy import sparse

from .accuracy import Rate
from .arrays import Floats
from .gaussian_process import principal_basis
from .pairs import Pairs

FALSE_CLAIMS = 0.0125  # the share of chance votes that may pass
_SIMULATIONS = 1000
_MOST_PAIRS = 5000  # a taste that needs more to show is of no use


def has_learnt(accuracy: Rate, embeddings: Floats, pairs: Pairs, rng: np.random.Generator) -> bool:
    """Whether a judge with that held-out accuracy may claim to have learnt from these votes."""
    return (accuracy.share or 0) > 0.5 and follows_features(embeddings, pairs, rng)


def follows_features(embeddings: Floats, pairs: Pairs, rng: np.random.Generator) -> bool:
    """True only if both kinds of chance seldom do as well: a coin for each pair, and a voter who
    keeps to one random order of the forms. Real noise lies between the two."""
    merged = pairs.merged()
    voted, merged = merged[rng.permutation(len(merged))[:_MOST_PAIRS]].compacted()
    if not (leads := merged.won - 0.5).any():
        return False
    basis, count = principal_basis(embeddings[voted]), len(merged)
    ends = np.append(merged.left, merged.right), np.tile(np.arange(count), 2)
    to_net_wins = sparse.csr_array((np.repeat([1.0, -1.0], count), ends))

    def statistic(signs: Floats) -> Floats:
        """For each column of (pairs, k) signs, where 1 means that the left form leads."""
        net_wins = to_net_wins @ (signs * np.abs(leads)[:, None])
        return np.asarray(((basis.T @ net_wins) ** 2).sum(0) / ((net_wins**2).sum(0) + 1e-12))

    coins = rng.choice([-1.0, 1.0], (count, _SIMULATIONS))
    orders = np.sign(to_net_wins.T @ rng.random((len(voted), _SIMULATIONS)))
    found = statistic(np.sign(leads)[:, None]) * (1 - 1e-9)  # a draw is no win
    return all((statistic(chance) >= found).mean() < FALSE_CLAIMS for chance in (coins, orders))
