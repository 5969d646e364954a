"""Asking no pair twice while fresh ones remain."""

import numpy as np

from .arrays import Indices, Mask


class Seen:
    """The pairs that have been asked, in either order, among `count` forms."""

    def __init__(self, count: int, left: Indices, right: Indices) -> None:
        self._count = count
        self._codes = set(self._coded(left, right))

    def add(self, left: int, right: int) -> None:
        self._codes.update(self._coded(np.array([left]), np.array([right])))

    def fresh(self, left: Indices, right: Indices) -> Mask:
        is_new = [code not in self._codes for code in self._coded(left, right)]
        return np.asarray(is_new & (left != right))

    def candidates(
        self, rng: np.random.Generator, firsts: Indices, seconds: Indices, most: int
    ) -> tuple[Indices, Indices]:
        """Up to `most` fresh pairs in random order, and none only if none are left."""
        left, right = rng.choice(firsts, most), rng.choice(seconds, most)
        if not (is_fresh := self.fresh(left, right)).any():
            # Only few forms can have so many of their pairs asked, so all can be listed.
            left, right = rng.permutation(np.dstack(np.meshgrid(firsts, seconds)).reshape(-1, 2)).T
            is_fresh = self.fresh(left, right)
        return left[is_fresh][:most], right[is_fresh][:most]

    def any_pair(self, rng: np.random.Generator, firsts: Indices, seconds: Indices) -> Indices:
        """A random fresh pair or, where none is left, any pair."""
        left, right = self.candidates(rng, firsts, seconds, 8)
        if not len(left):
            first = rng.choice(firsts)
            return np.array([first, rng.choice(seconds[seconds != first])])
        return np.array([left[0], right[0]])

    def _coded(self, left: Indices, right: Indices) -> list[int]:
        codes: list[int] = (
            np.minimum(left, right) * self._count + np.maximum(left, right)
        ).tolist()
        return codes
