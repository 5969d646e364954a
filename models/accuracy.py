"""How often a judge predicts votes on forms that it was not trained on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .pairs import Floats, Pairs

_HELD_SHARE = 0.15  # of the forms, in each round
_FEWEST_HELD = 6  # forms, or a small library would have few of its votes tested
_MAX_ROUNDS = 10
_ENOUGH = 1000  # tested votes, which give an interval of about ±3 points
_FEWEST_RANDOM = 20  # below this, chosen pairs are tested too, though they are harder


@dataclass(frozen=True)
class Accuracy:
    right: float
    count: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        z, n = 1.96, self.count
        middle = (self.right + z * z / 2) / (n + z * z)
        half = z / (n + z * z) * (self.right * (n - self.right) / max(n, 1) + z * z / 4) ** 0.5
        return middle - half, middle + half

    @property
    def beats_chance(self) -> bool:
        # Rounds share training votes, which widens the spread under chance beyond the binomial's.
        return bool(self.right - self.count / 2 > 2.58 * self.count**0.5 / 2)

    def to_json(self) -> dict[str, Any]:
        return {
            "accuracy": self.right / self.count if self.count else None,
            "count": self.count,
            "interval": list(self.interval),
            "learnt": self.beats_chance,
        }


def share_right(scores: Floats, pairs: Pairs) -> Accuracy:
    """Ties are left out, and equal scores count as half right."""
    decided = pairs[pairs.won != 0.5]
    agreement = np.sign(scores[decided.left] - scores[decided.right]) * (2 * decided.won - 1)
    return Accuracy(float((agreement + 1).sum() / 2), len(decided))


def held_out_accuracy(
    scores_from: Callable[[NDArray[np.bool_], NDArray[np.bool_]], Floats],
    pairs: Pairs,
    rng: np.random.Generator,
    among: NDArray[np.bool_] | bool = True,
) -> Accuracy:
    """Cross-validate, so that each tested vote is on two forms that no training vote touched.

    `scores_from(which votes to train on, which to test)` trains afresh and scores the tested forms.
    `among` limits the votes that may be tested.
    """
    right, count = 0.0, 0
    for train, test in _rounds(pairs, rng, among):
        result = share_right(scores_from(train, test), pairs[test])
        right, count = right + result.right, count + result.count
        if count >= _ENOUGH:
            break
    return Accuracy(right, count)


def _rounds(
    pairs: Pairs, rng: np.random.Generator, among: NDArray[np.bool_] | bool
) -> Iterator[tuple[NDArray[np.bool_], ...]]:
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
