"""Measures of order and complexity in a grey picture, usually the judge's input.

The background is the median grey of the picture's border, and the form is whatever differs from it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.feature import canny
from skimage.segmentation import felzenszwalb

_WINDOW = 8  # pixels along the side of a window of local symmetry
_SMALLEST_CELL = 4  # of the white-space quadtree


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture, with what several measures share worked out once."""

    pixels: NDArray[np.uint8]

    @cached_property
    def grey(self) -> NDArray[np.float64]:
        return np.asarray(self.pixels / 255)

    @cached_property
    def mass(self) -> NDArray[np.float64]:
        g = self.grey
        return np.asarray(np.abs(g - np.median(np.concatenate([g[0], g[-1], g[:, 0], g[:, -1]]))))

    @cached_property
    def form(self) -> NDArray[np.bool_]:
        return self.mass > 0.04

    @cached_property
    def area(self) -> int:
        return max(int(self.form.sum()), 1)

    @cached_property
    def edges(self) -> NDArray[np.bool_]:
        return np.asarray(canny(self.grey, sigma=0.7, low_threshold=0.25, high_threshold=0.4))

    @cached_property
    def segment_shares(self) -> NDArray[np.float64]:
        labels = felzenszwalb(self.grey, scale=60, sigma=0.5, min_size=4, channel_axis=None)
        return np.asarray(np.bincount(labels[self.form], minlength=1) / self.area)


def white_space(picture: Picture) -> float:
    """The share of the frame in quadtree cells, of a 16th or less, that are over 70% background."""

    def empty(cell: NDArray[np.bool_]) -> int:
        filled = np.count_nonzero(cell)
        if filled < 0.3 * cell.size and 16 * cell.size <= picture.form.size:
            return cell.size
        if filled == cell.size or min(cell.shape) <= _SMALLEST_CELL:
            return 0
        i, j = cell.shape[0] // 2, cell.shape[1] // 2
        return empty(cell[:i, :j]) + empty(cell[:i, j:]) + empty(cell[i:, :j]) + empty(cell[i:, j:])

    return empty(picture.form) / picture.form.size


def centre_offset(picture: Picture) -> float:
    """How far the outline's centre of mass lies from the frame's middle, in half-frames."""
    if not picture.form.any():
        return 0.0
    half = np.array(picture.form.shape) / 2
    return float(np.linalg.norm((np.argwhere(picture.form).mean(axis=0) + 0.5 - half) / half))


def global_symmetry(picture: Picture) -> float:
    """The share of the outline's area that its left-right mirror image also covers."""
    return float((picture.form & picture.form[:, ::-1]).sum() / picture.area)


def local_symmetry(picture: Picture) -> float:
    """How well small windows of grey match their own best mirror image, from -1 to 1."""
    return _window_symmetry(picture.grey, picture.form)


def gradient_symmetry(picture: Picture) -> float:
    """The same for the strength of the gradient, which the light's direction disturbs less."""
    return _window_symmetry(np.hypot(*np.gradient(picture.grey)), picture.form)


def edge_density(picture: Picture) -> float:
    """Canny edge pixels for each pixel of the form."""
    return float(picture.edges.sum() / picture.area)


def segments(picture: Picture) -> float:
    """The number of even-toned segments that each hold over 1% of the form."""
    return float((picture.segment_shares > 0.01).sum())


def largest_segment(picture: Picture) -> float:
    """The share of the form in its largest even-toned segment."""
    return float(picture.segment_shares.max())


def tonal_complexity(picture: Picture) -> float:
    """The entropy in bits of the form's greys, in 32 steps."""
    shares = np.bincount(picture.pixels[picture.form] // 8) / picture.area
    return float(-shares[shares > 0] @ np.log2(shares[shares > 0]))


def sharpness(picture: Picture) -> float:
    """The root mean square Laplacian inside the form."""
    inside = ndimage.binary_erosion(picture.form, iterations=2)
    return float(np.sqrt((ndimage.laplace(picture.grey)[inside] ** 2).sum() / max(inside.sum(), 1)))


def fractal_dimension(picture: Picture) -> float:
    """The box-counting dimension of the edges: 1 for a line, 2 for edges everywhere."""
    if not picture.edges.any():
        return 0.0
    at, sizes = np.argwhere(picture.edges), np.array([2, 4, 8])
    counts = [len(np.unique((at // size) @ [picture.edges.size, 1])) for size in sizes]
    return float(-np.polyfit(np.log(sizes), np.log(counts), 1)[0])


def convexity(picture: Picture) -> float:
    """The form's area over that of its convex hull."""
    rim = np.argwhere(picture.form & ~ndimage.binary_erosion(picture.form))
    if not len(rim):
        return 0.0
    # Edge midpoints rather than corners, which would overstate a slanted outline.
    points = rim[:, None] + np.array([[0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])
    return min(picture.area / float(ConvexHull(points.reshape(-1, 2)).volume), 1.0)


def order_over_complexity(picture: Picture) -> float:
    """Birkhoff's measure, with gradient symmetry as order and edge density as complexity."""
    return gradient_symmetry(picture) / max(edge_density(picture), 0.01)


def _window_symmetry(image: NDArray[np.float64], form: NDArray[np.bool_]) -> float:
    step, shape = _WINDOW // 2, (_WINDOW, _WINDOW)
    on_form = sliding_window_view(form, shape)[::step, ::step].mean(axis=(2, 3)) > 0.75
    windows = sliding_window_view(image, shape)[::step, ::step][on_form]
    windows = windows - windows.mean(axis=(1, 2), keepdims=True)
    flipped = windows.swapaxes(1, 2)
    mirrors = windows[:, ::-1], windows[:, :, ::-1], flipped, flipped[:, ::-1, ::-1]
    matches = np.max([np.einsum("wij,wij->w", windows, mirror) for mirror in mirrors], axis=0)
    return float(matches.sum() / max((windows**2).sum(), 1e-9))


MEASURES: dict[str, Callable[[Picture], float]] = {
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


def measure(pixels: NDArray[np.uint8], names: Iterable[str] = MEASURES) -> dict[str, float]:
    """The named measures of a (rows, columns) picture."""
    picture = Picture(pixels)
    return {name: MEASURES[name](picture) for name in names}
