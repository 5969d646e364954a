"""Asking no pair twice while fresh ones remain."""

import numpy as np

from .arrays import Indices, Mask


class Seen:
    """The pairs that have been asked, in either order, among `count` forms."""

    def __init__(self, count: int, left: Indices, right: Indices) -> None:
        self._count = count
        # Sorted, and closed by one that no pair has, so that every search lands on an entry.
        self._codes = np.append(np.sort(self._coded(left, right)), count**2)

    def add(self, left: int, right: int) -> None:
        code = self._coded(np.array([left]), np.array([right]))
        self._codes = np.insert(self._codes, np.searchsorted(self._codes, code), code)

    def fresh(self, left: Indices, right: Indices) -> Mask:
        codes = self._coded(left, right)
        is_new = self._codes[np.searchsorted(self._codes, codes)] != codes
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

    def fresh_pair(self, rng: np.random.Generator, firsts: Indices, seconds: Indices) -> Indices:
        """A random one, which is empty where none is left."""
        return np.ravel(np.array(self.candidates(rng, firsts, seconds, 8))[:, :1])

    def any_pair(self, rng: np.random.Generator, firsts: Indices, seconds: Indices) -> Indices:
        """A random fresh pair or, where none is left, any pair."""
        if len(pair := self.fresh_pair(rng, firsts, seconds)):
            return pair
        first = rng.choice(firsts)
        return np.array([first, rng.choice(seconds[seconds != first])])

    def _coded(self, left: Indices, right: Indices) -> Indices:
        return np.minimum(left, right).astype(np.int64) * self._count + np.maximum(left, right)
