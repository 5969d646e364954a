"""Measures of order and complexity in grey pictures, usually the judge's input.

The background is the median grey of a picture's border, and the form is whatever differs from it.
Each measure takes a stack of pictures, since on one so small NumPy would mostly hold the GIL.
"""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .regions import canny_edges, hull_areas, segment_labels

Floats = NDArray[np.float64]

_WINDOW = 8  # pixels along the side of a window of local symmetry
_SMALLEST_CELL = 4  # of the white-space quadtree


class Pictures:
    """(n, rows, columns) pictures, with what several measures share worked out once."""

    def __init__(self, pixels: NDArray[np.uint8]) -> None:
        self.pixels, self.grey = pixels, (grey := pixels / 255)
        border = np.hstack([grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]])
        self.form = form = np.abs(grey - np.median(border, axis=1)[:, None, None]) > 0.04
        self.area = area = np.maximum(_count(form), 1)
        # Before Python 3.12, a cached_property has one lock for all threads.
        self.edges = cache(lambda: canny_edges(grey, sigma=0.7, low=0.25, high=0.4))
        self.segment_shares = cache(
            lambda: _shares(
                segment_labels(grey, sigma=0.5, scale=60 / 255, smallest=4),
                form,
                area,
                grey[0].size,
            )
        )
        self.gradient_symmetry = cache(lambda: _window_symmetry(_steepness(grey), form))


def white_space(pictures: Pictures) -> Floats:
    """The share of the frame in quadtree cells, of a 16th or less, that are over 70% background."""
    count, height, width = pictures.form.shape
    before = np.zeros((count, height + 1, width + 1), np.int32)  # form above and left of a corner
    before[:, 1:, 1:] = pictures.form.cumsum(1, np.int32).cumsum(2, np.int32)
    rows, columns = np.array([0, height]), np.array([0, width])
    empty, is_open = np.zeros(count), np.ones((count, 1, 1), bool)
    while is_open.any():
        filled = np.diff(np.diff(before[:, rows[:, None], columns], axis=1), axis=2)
        heights, widths = np.diff(rows)[:, None], np.diff(columns)
        size = heights * widths
        is_empty = is_open & (filled < 0.3 * size) & (16 * size <= height * width)
        empty += (is_empty * size).sum(axis=(1, 2))
        is_open &= ~is_empty & (filled < size) & (np.minimum(heights, widths) > _SMALLEST_CELL)
        is_open, rows, columns = is_open.repeat(2, 1).repeat(2, 2), _halved(rows), _halved(columns)
    return np.asarray(empty / (height * width))


def centre_offset(pictures: Pictures) -> Floats:
    """How far the outline's centre of mass lies from the frame's middle, in half-frames."""

    def moment(counts: NDArray[np.int64]) -> Floats:
        length = counts.shape[1]
        return np.asarray(counts @ (2 * np.arange(length) + 1 - length) / length)

    moments = (moment(pictures.form.sum(axis=axis)) for axis in (1, 2))
    return np.asarray(np.hypot(*moments) / pictures.area)


def global_symmetry(pictures: Pictures) -> Floats:
    """The share of the outline's area that its left-right mirror image also covers."""
    return np.asarray(_count(pictures.form & pictures.form[:, :, ::-1]) / pictures.area)


def local_symmetry(pictures: Pictures) -> Floats:
    """How well small windows of grey match their own best mirror image, from -1 to 1."""
    return _window_symmetry(pictures.grey, pictures.form)


def gradient_symmetry(pictures: Pictures) -> Floats:
    """The same for the strength of the gradient, which the light's direction disturbs less."""
    return pictures.gradient_symmetry()


def edge_density(pictures: Pictures) -> Floats:
    """Canny edge pixels for each pixel of the form."""
    return np.asarray(_count(pictures.edges()) / pictures.area)


def segments(pictures: Pictures) -> Floats:
    """The number of even-toned segments that each hold over 1% of the form."""
    return np.asarray((pictures.segment_shares() > 0.01).sum(axis=1), float)


def largest_segment(pictures: Pictures) -> Floats:
    """The share of the form in its largest even-toned segment."""
    return np.asarray(pictures.segment_shares().max(axis=1))


def tonal_complexity(pictures: Pictures) -> Floats:
    """The entropy in bits of the form's greys, in 32 steps."""
    shares = _shares(pictures.pixels // 8, pictures.form, pictures.area, 32)
    return np.asarray((shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=1))


def sharpness(pictures: Pictures) -> Floats:
    """The root mean square Laplacian inside the form."""
    inside = pictures.form
    for _ in range(2):
        inside = np.logical_and.reduce(_cross(inside))
    middle, *around = _cross(pictures.pixels[:, 1:-1, 1:-1].astype(np.int32))
    total = ((sum(around) - 4 * middle) ** 2 * inside).sum(axis=(1, 2), dtype=np.int64)
    return np.asarray(np.sqrt(total / np.maximum(_count(inside), 1)) / 255)


def fractal_dimension(pictures: Pictures) -> Floats:
    """The box-counting dimension of the edges: 1 for a line, 2 for edges everywhere."""
    _, height, width = pictures.pixels.shape
    boxes, counts = np.pad(pictures.edges(), [(0, 0), (0, -height % 8), (0, -width % 8)]), []
    for _ in range(3):
        boxes = boxes[:, ::2] | boxes[:, 1::2]
        boxes = boxes[:, :, ::2] | boxes[:, :, 1::2]
        counts.append(np.maximum(_count(boxes), 1))
    # The slope of a line fitted to three evenly spaced points is that between the outer two.
    return np.asarray(np.log2(counts[0] / counts[2]) / 2)


def convexity(pictures: Pictures) -> Floats:
    """The form's area over that of its convex hull."""
    area = _count(pictures.form)
    return np.asarray(area / np.maximum(hull_areas(pictures.form), pictures.area))


def order_over_complexity(pictures: Pictures) -> Floats:
    """Birkhoff's measure, with gradient symmetry as order and edge density as complexity."""
    return np.asarray(gradient_symmetry(pictures) / np.maximum(edge_density(pictures), 0.01))


def _count(masks: NDArray[np.bool_]) -> NDArray[np.int64]:
    return np.asarray(masks.sum(axis=(1, 2)))


def _shares(
    labels: NDArray[Any], form: NDArray[np.bool_], area: NDArray[Any], kinds: int
) -> Floats:
    """(n, kinds): the share of each picture's form that has each label."""
    apart = labels + kinds * np.arange(len(labels))[:, None, None]
    counts = np.bincount(apart[form], minlength=kinds * len(labels))
    return np.asarray(counts.reshape(-1, kinds) / area[:, None])


def _halved(cuts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.sort(np.append(cuts, (cuts[:-1] + cuts[1:]) // 2))


def _cross(images: NDArray[Any]) -> list[NDArray[Any]]:
    """The pixels off the border, and their neighbours on each of the four sides."""
    rows, columns = images[:, 1:-1], images[:, :, 1:-1]
    return [rows[:, :, 1:-1], rows[:, :, :-2], rows[:, :, 2:], columns[:, :-2], columns[:, 2:]]


def _steepness(grey: Floats) -> Floats:
    down, across = np.gradient(grey, axis=(1, 2))
    return np.asarray(np.sqrt(down * down + across * across))


def _window_symmetry(images: Floats, form: NDArray[np.bool_]) -> Floats:
    def windows_of(stack: NDArray[Any]) -> NDArray[Any]:
        step = _WINDOW // 2
        return sliding_window_view(stack, (_WINDOW, _WINDOW), (1, 2))[:, ::step, ::step]

    covered = windows_of(form).copy()
    on_form = covered.reshape(*covered.shape[:3], -1).sum(axis=3) > 0.75 * _WINDOW**2
    windows = windows_of(images)[on_form].reshape(-1, _WINDOW**2)
    windows -= windows.mean(axis=1, keepdims=True)
    places = np.arange(_WINDOW**2).reshape(_WINDOW, _WINDOW)
    mirrors = places[::-1], places[:, ::-1], places.T, places.T[::-1, ::-1]
    matches = [np.vecdot(windows, windows.take(mirror.ravel(), axis=1)) for mirror in mirrors]
    best, whole = (
        np.bincount(on_form.nonzero()[0], values, len(images))
        for values in (np.max(matches, axis=0), np.vecdot(windows, windows))
    )
    return np.asarray(best / np.maximum(whole, 1e-9))


MEASURES: dict[str, Callable[[Pictures], Floats]] = {
    function.__name__: function
    for function in (
        white_space,
        centre_offset,
        global_symmetry,
        local_symmetry,
        gradient_symmetry,
        edge_density,
        segments,
        largest_segment,
        tonal_complexity,
        sharpness,
        fractal_dimension,
        convexity,
        order_over_complexity,
    )
}


def measure_all(pixels: NDArray[np.uint8], names: Iterable[str] = MEASURES) -> dict[str, Floats]:
    """The named measures of (n, rows, columns) pictures."""
    pictures = Pictures(pixels)
    return {name: MEASURES[name](pictures) for name in names}


def measure(pixels: NDArray[np.uint8], names: Iterable[str] = MEASURES) -> dict[str, float]:
    """The named measures of one (rows, columns) picture."""
    return {name: float(values[0]) for name, values in measure_all(pixels[None], names).items()}
