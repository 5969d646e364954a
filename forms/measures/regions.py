"""Edges, segments and convex hulls in a stack of (n, rows, columns) pictures, each on its own.

scikit-image and SciPy find the same, but one picture at a time, and several times more slowly.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..jit import inlined, kernel

Floats = NDArray[np.float64]


def canny_edges(grey: Floats, *, sigma: float, low: float, high: float) -> NDArray[np.bool_]:
    """Canny (1986): the ridges of the gradient above `low` that somewhere reach `high`."""

    def blurred(images: Floats) -> Any:
        return ndimage.gaussian_filter(images, (0, sigma, sigma), mode="constant")

    def sobel(along: int, beside: int) -> Any:
        slopes = ndimage.correlate1d(smooth, [-1, 0, 1], along)
        return ndimage.correlate1d(slopes, [1, 2, 1], beside).ravel()

    # Rounding decides which side of a perfect step is its ridge, so it is as in scikit-image.
    smooth = blurred(grey) / (blurred(np.ones_like(grey[:1])) + np.finfo(float).eps)
    down, across = sobel(1, 2), sobel(2, 1)
    strength, edges = np.sqrt(down * down + across * across), np.zeros(grey.shape, bool)
    edges[:, 1:-1, 1:-1] = strength.reshape(grey.shape)[:, 1:-1, 1:-1] >= low

    # The gradient points between a diagonal neighbour and a straight one.
    at = np.flatnonzero(edges)
    down, across, own = down[at], across[at], strength[at]
    row, column = np.where(down < 0, -1, 1) * grey.shape[2], np.where(across < 0, -1, 1)
    down, across = np.abs(down), np.abs(across)
    straight, diagonal = np.where(down > across, row, column), row + column
    slant = np.minimum(down, across) / np.maximum(down, across)
    ahead, behind = (
        strength[at + way * diagonal] * slant + strength[at + way * straight] * (1 - slant)
        for way in (1, -1)
    )
    edges.put(at, own >= np.maximum(ahead, behind))

    within_a_picture = np.pad(np.ones((1, 3, 3), bool), [(1, 1), (0, 0), (0, 0)])
    labels, count = ndimage.label(edges, within_a_picture)
    is_kept = np.zeros(count + 1, bool)
    is_kept[labels.take(at[own >= high])] = True
    return np.asarray(edges & is_kept[labels])


def segment_labels(grey: Floats, *, sigma: float, scale: float, smallest: int) -> NDArray[np.int32]:
    """Felzenszwalb and Huttenlocher (2004). A segment's label is one of its pixels' numbers."""
    smooth = ndimage.gaussian_filter(grey, (0, sigma, sigma)).reshape(len(grey), -1)
    pixel = np.arange(grey[0].size, dtype=np.uint32).reshape(grey.shape[1:])
    sides = [
        (pixel[:, 1:], pixel[:, :-1]),
        (pixel[1:], pixel[:-1]),
        (pixel[1:, 1:], pixel[:-1, :-1]),
        (pixel[:-1, 1:], pixel[1:, :-1]),
    ]
    firsts, seconds = (np.concatenate(ends, axis=None) for ends in zip(*sides, strict=True))
    costs = np.abs(smooth.take(firsts, axis=1) - smooth.take(seconds, axis=1))
    # With each link's number in its cost's last bits, a plain sort does for a slower argsort.
    last_bits = (1 << len(firsts).bit_length()) - 1
    order = costs.view(np.int64) & ~last_bits | np.arange(len(firsts))
    order.sort(axis=1)
    order &= last_bits
    labels = np.tile(pixel.ravel(), (len(grey), 1))
    sizes, bars = np.ones(labels.shape, np.int32), np.full(labels.shape, scale)
    _merge(order, firsts, seconds, costs, scale, smallest, labels, sizes, bars)
    return labels.view(np.int32).reshape(grey.shape)


@kernel
def _merge(
    order: NDArray[np.int64],
    firsts: NDArray[np.uint32],
    seconds: NDArray[np.uint32],
    costs: Floats,
    scale: float,
    smallest: int,
    parents: NDArray[np.uint32],
    sizes: NDArray[np.int32],
    bars: Floats,
) -> None:
    """Cheapest first, a link joins two segments if it costs less than the bar of each: its dearest
    link so far plus scale / size. The refused links, kept in `order`, then absorb small ones."""
    for n in range(len(order)):
        parent, size, bar, refused = parents[n], sizes[n], bars[n], 0
        for k in range(order.shape[1]):
            link = order[n, k]
            a, b = _root(parent, firsts[link]), _root(parent, seconds[link])
            if a != b and costs[n, link] < bar[a] and costs[n, link] < bar[b]:
                joined = _join(parent, size, a, b)
                bar[joined] = costs[n, link] + scale / size[joined]
            elif a != b:
                order[n, refused] = link
                refused += 1
        for k in range(refused):
            a, b = _root(parent, firsts[order[n, k]]), _root(parent, seconds[order[n, k]])
            if a != b and (size[a] < smallest or size[b] < smallest):
                _join(parent, size, a, b)
        for k in range(len(parent)):
            parent[k] = _root(parent, parent[k])


@inlined
def _root(parent: NDArray[np.uint32], pixel: Any) -> Any:
    root = parent[pixel]
    while parent[root] != root:
        root = parent[root]
    parent[pixel] = root
    return root


@inlined
def _join(parent: NDArray[np.uint32], size: NDArray[np.int32], a: Any, b: Any) -> Any:
    larger, smaller = (a, b) if size[a] >= size[b] else (b, a)
    parent[smaller] = larger
    size[larger] += size[smaller]
    return larger


def hull_areas(masks: NDArray[np.bool_]) -> Floats:
    """Round the midpoints of the pixels' edges, since their corners would overstate a slant."""
    count, height, width = masks.shape
    # How far each row reaches to the left and to the right of the frame's middle.
    reach = (width - 1) / 2 - np.array([masks.argmax(axis=2), masks[:, :, ::-1].argmax(axis=2)])
    reach = np.where(masks.any(axis=2), reach, -np.inf).reshape(2 * count, height)
    outline = np.full((2 * count, 2 * height + 1), -np.inf)  # at every half row
    outline[:, 1::2], outline[:, :-1:2] = reach + 0.5, reach
    outline[:, 2::2] = np.maximum(outline[:, 2::2], reach)
    areas = np.zeros(2 * count)
    _add_areas_under_hulls(outline, np.empty(outline.shape[1], np.int64), areas)
    return np.asarray((areas[:count] + areas[count:]) / 2)


@kernel
def _add_areas_under_hulls(heights: Floats, corners: NDArray[np.int64], areas: Floats) -> None:
    """Andrew's monotone chain, over each row's finite heights."""
    for n in range(len(heights)):
        y, count = heights[n], 0
        for x in range(len(y)):
            if y[x] > -np.inf:
                while count > 1:
                    a, b = corners[count - 2], corners[count - 1]
                    if (y[b] - y[a]) * (x - a) > (y[x] - y[a]) * (b - a):
                        break
                    count -= 1
                corners[count] = x
                count += 1
        for k in range(1, count):
            a, b = corners[k - 1], corners[k]
            areas[n] += (y[a] + y[b]) / 2 * (b - a)
