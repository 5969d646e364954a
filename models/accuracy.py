"""How often a judge predicts votes on forms that it was not trained on, and how sure that is.

Votes are not independent. Those that share a form share its appeal, and those on one pair may all
agree, so 300 votes on 30 forms say little more about a new form than 30 votes would. The intervals
here allow for that. benchmarks/honesty.py measures how often they hold the truth.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask
from .pairs import Pairs

_HELD_SHARE = 0.15  # of the forms, in each round
_FEWEST_HELD = 6  # forms, or a small library would have few of its votes tested
_MAX_ROUNDS = 10
_ENOUGH = 1000  # tested votes
_FEWEST_RANDOM = 20  # below this, chosen pairs are tested too, though they are harder
# In cross-validation each vote helps to predict the votes that help to predict it, so a chance
# agreement between two votes is counted twice. That doubles the variance where there is no taste.
_CROSS_VALIDATION_INFLATION = 2.0


@dataclass(frozen=True)
class Rate:
    """A share of some votes, with its 95% interval."""

    share: float | None  # None when there are no votes
    count: int
    interval: tuple[float, float]

    @classmethod
    def of(cls, hits: float, count: int, design_effect: float = 1.0) -> "Rate":
        """With Wilson's interval, as if there were `design_effect` times fewer votes."""
        if not count:
            return cls(None, 0, (0.0, 1.0))
        z, share, n = 1.96, hits / count, count / design_effect
        middle = (share * n + z * z / 2) / (n + z * z)
        half = z / (n + z * z) * (n * share * (1 - share) + z * z / 4) ** 0.5
        return cls(share, count, (max(middle - half, 0.0), min(middle + half, 1.0)))


def share_right(scores: Floats, pairs: Pairs) -> Rate:
    """How often the higher score won. Ties are left out, and equal scores count as half right."""
    decided = pairs[pairs.won != 0.5]
    return _rate(_hits(scores, decided), decided)


def held_out_accuracy(
    scores_from: Callable[[Mask, Mask], Floats],
    pairs: Pairs,
    rng: np.random.Generator,
    among: Mask | bool = True,
    map_over: Callable[..., Iterable[Floats]] = map,
) -> Rate:
    """Cross-validate, so that each tested vote is on two forms that no training vote touched.

    `scores_from(which votes to train on, which to test)` trains afresh and scores the tested forms.
    `among` limits the votes that may be tested. `map_over` may run the rounds side by side.
    """
    hits, tested, trains, tests = np.zeros(len(pairs)), np.zeros(len(pairs), bool), [], []
    for train, test in _rounds(pairs, rng, among):
        trains.append(train)
        tests.append(test)
        tested |= test
        if tested.sum() >= _ENOUGH:
            break
    for test, scores in zip(tests, map_over(scores_from, trains, tests), strict=True):
        hits[test] = _hits(scores, pairs[test])
    return _rate(hits[tested], pairs[tested], _CROSS_VALIDATION_INFLATION)


def _hits(scores: Floats, pairs: Pairs) -> Floats:
    agreement = np.sign(pairs.gaps(scores)) * (2 * pairs.won - 1)
    return np.asarray((agreement + 1) / 2)


def _rate(hits: Floats, pairs: Pairs, inflation: float = 1.0) -> Rate:
    """The design effect is the largest of three estimates, since each alone can fall short."""
    if not len(hits):
        return Rate.of(0, 0)
    residuals = (hits - hits.mean())[:, None]
    observed = pairs.clustered_covariance(residuals)[0, 0] / max((residuals**2).sum(), 1e-9)
    # These two hold even if every prediction was right, which leaves no residuals to go by:
    # repeated votes on a pair may all agree, and the votes cannot say more than their forms do.
    repeats = (np.bincount(pairs.pair_numbers) ** 2).sum() / len(hits)
    crowding = len(hits) / (2 * len(pairs.compacted()[0]))
    return Rate.of(
        float(hits.sum()), len(hits), inflation * float(max(observed, repeats, crowding))
    )


def _rounds(
    pairs: Pairs, rng: np.random.Generator, among: Mask | bool
) -> Iterator[tuple[Mask, Mask]]:
    """Which votes to train on and which to test, in each round. No vote is tested twice."""
    forms, pairs = pairs.compacted()
    untested = (pairs.won != 0.5) & among
    if (untested & pairs.is_random).sum() >= _FEWEST_RANDOM:
        untested &= pairs.is_random
    held_count = max(round(_HELD_SHARE * len(forms)), min(len(forms) // 2, _FEWEST_HELD), 2)
    for _ in range(_MAX_ROUNDS):
        if not untested.any():
            return
        # Whole votes are held out, since among few votes two random forms have seldom met.
        order = rng.permutation(np.flatnonzero(untested))
        named = np.column_stack([pairs.left[order], pairs.right[order]]).ravel()
        distinct = named[np.sort(np.unique(named, return_index=True)[1])]
        held = np.zeros(len(forms), bool)
        held[distinct[:held_count]] = True
        test = untested & held[pairs.left] & held[pairs.right]
        train = ~held[pairs.left] & ~held[pairs.right]
        untested &= ~test
        if train.any():
            yield train, test
