"""Which of the points that search has found to keep, and in what order."""

from collections import Counter
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from ..models.kernel import distances
from .state import Peak

WINNERS = 24
# Distances between embeddings, where library forms lie about 1.4 apart.
DISTINCT = 0.5  # another form
VARIANT = 0.42  # the same idea, visibly changed
_FINEST = 6  # winners that need only be variants of each other
_VARIED = 0.7  # what the last winners keep from all before them


def distinct(peaks: Iterable[Peak], apart: float = DISTINCT) -> list[Peak]:
    """Best first, without any that looks like a better one."""
    return _spaced(peaks, lambda _: apart)


def best_then_varied(peaks: Iterable[Peak]) -> list[Peak]:
    """The very best first. Each later one has to be more unlike those before it."""
    places = _FINEST - 1, WINNERS // 2
    return _spaced(peaks, lambda place: float(np.interp(place, places, (VARIANT, _VARIED))))


def by_turns(peaks: list[Peak]) -> list[Peak]:
    """From peaks in order: each start's best, then each one's second, and so on."""
    seen, turns = Counter[str](), []
    for peak in peaks:
        turns.append(seen[peak.start])
        seen[peak.start] += 1
    return [peaks[k] for k in np.argsort(turns, kind="stable")]


def far_apart(
    embeddings: NDArray[np.float32], apart: Callable[[int], float] = lambda _: DISTINCT
) -> list[int]:
    """The numbers of those far enough from all that were kept, given how many those are."""
    kept: list[int] = []
    if not len(embeddings):
        return kept
    gaps, nearest = distances(embeddings, embeddings), np.full(len(embeddings), np.inf, np.float32)
    needed = apart(0)
    for k in range(len(embeddings)):
        if nearest[k] >= needed:
            kept.append(k)
            nearest, needed = np.minimum(nearest, gaps[k]), apart(len(kept))
    return kept


def _spaced(peaks: Iterable[Peak], apart: Callable[[int], float]) -> list[Peak]:
    ranked = sorted((peak for peak in peaks if len(peak.embedding)), key=lambda peak: -peak.value)
    return [ranked[k] for k in far_apart(np.array([peak.embedding for peak in ranked]), apart)]
