import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.feature import canny
from skimage.segmentation import felzenszwalb

from venustas.forms.measures import MEASURES, measure, measure_all
from venustas.forms.measures.regions import canny_edges, hull_areas, segment_labels

Y, X = np.indices((64, 64)) - 31.5
SQUARE = np.maximum(abs(X), abs(Y)) < 24
NOISE = np.random.default_rng(0).integers(60, 256, (64, 64))
BLOTCHES = ndimage.gaussian_filter(np.random.default_rng(1).random((3, 45, 30)), (0, 1, 1)) * 4 % 1


def of(name, form, greys=200):
    return measure(np.where(form, greys, 20).astype(np.uint8), [name])[name]


def test_white_space_counts_cells_that_are_mostly_background():
    three_quarters = (np.maximum(abs(X), abs(Y)) < 31) & ~((X > 0) & (Y > 0))
    assert of("white_space", three_quarters) == 0.25
    assert of("white_space", np.hypot(X, Y) < 5) == 1
    assert of("white_space", np.maximum(abs(X), abs(Y)) < 16) == 0.75


def test_centre_offset_is_in_half_frames():
    assert of("centre_offset", SQUARE) == 0
    assert of("centre_offset", np.hypot(X - 16, Y) < 8) == pytest.approx(0.5)


def test_global_symmetry_is_the_share_that_the_mirror_covers():
    assert of("global_symmetry", SQUARE) == 1
    assert of("global_symmetry", (abs(Y) < 9) & (X > -8) & (X < 24)) == 0.5


@pytest.mark.parametrize("name", ["local_symmetry", "gradient_symmetry"])
def test_stripes_are_locally_symmetric_and_noise_is_not(name):
    inside = np.maximum(abs(X), abs(Y)) < 31
    assert of(name, inside, 150 + 90 * np.sin(X * 0.9)) > 0.8
    assert of(name, inside, NOISE) < 0.4


def test_edge_density_of_a_square_is_its_perimeter_over_its_area():
    rim = np.where(np.maximum(abs(X), abs(Y)) > 23, 110, 200)  # an edge that is one pixel wide
    assert of("edge_density", SQUARE, rim) == pytest.approx(4 / 48, rel=0.25)


def test_segments_of_flat_tones():
    tones = np.select([X < -12, X < 0], [90, 160], 250)
    assert of("segments", SQUARE, tones) >= 3
    assert of("segments", SQUARE, tones) > of("segments", SQUARE)
    assert of("largest_segment", SQUARE, tones) == pytest.approx(0.5, abs=0.07)


def test_tonal_complexity_is_in_bits():
    assert of("tonal_complexity", SQUARE) == 0
    assert of("tonal_complexity", SQUARE, 100 + 40 * (X > 0) + 80 * (Y > 0)) == pytest.approx(2)


def test_sharpness_is_the_laplacian():
    assert of("sharpness", SQUARE, 100 + 51 * ((X + Y) % 2)) == pytest.approx(0.8)
    assert of("sharpness", SQUARE, ndimage.gaussian_filter(NOISE, 2)) < 0.03


def test_fractal_dimension_runs_from_a_line_to_a_plane():
    assert of("fractal_dimension", np.hypot(X, Y) < 26) == pytest.approx(1, abs=0.15)
    assert of("fractal_dimension", np.maximum(abs(X), abs(Y)) < 31, NOISE) == pytest.approx(
        2, abs=0.25
    )


def test_convexity_of_a_disc_and_of_a_cross():
    assert of("convexity", np.hypot(X, Y) < 26) == pytest.approx(1, abs=0.03)
    assert of("convexity", SQUARE & (np.minimum(abs(X), abs(Y)) < 8)) == pytest.approx(
        5 / 7, abs=0.02
    )


def test_order_over_complexity_prefers_a_plain_order_to_noise():
    assert of("order_over_complexity", SQUARE, 150 + 60 * np.sin(X / 4)) > 5 * of(
        "order_over_complexity", SQUARE, NOISE
    )


def test_a_blank_picture_has_finite_measures():
    values = measure(np.zeros((128, 32), np.uint8))
    assert values.keys() == MEASURES.keys() and np.isfinite(list(values.values())).all()


def test_a_picture_measures_the_same_alone_and_in_a_stack():
    stack = (BLOTCHES * 255).astype(np.uint8)
    stack[1] = 0
    together = measure_all(stack)
    for k, pixels in enumerate(stack):
        assert measure(pixels) == {name: values[k] for name, values in together.items()}


def test_edges_are_scikit_images():
    expected = [canny(grey, 0.7, 0.5, 1.2) for grey in BLOTCHES]
    assert np.array_equal(canny_edges(BLOTCHES, sigma=0.7, low=0.5, high=1.2), expected)


def test_segments_are_scikit_images():
    found = segment_labels(BLOTCHES, sigma=0.5, scale=60 / 255, smallest=4)
    for grey, ours in zip(BLOTCHES, found, strict=True):
        theirs = felzenszwalb(grey, scale=60, sigma=0.5, min_size=4, channel_axis=None)
        assert len(set(zip(ours.flat, theirs.flat, strict=True))) == theirs.max() + 1 > 10
        assert len(np.unique(ours)) == theirs.max() + 1


def test_hulls_are_qhulls():
    masks, midpoints = BLOTCHES > 0.995, np.array([[0.5, 0], [-0.5, 0], [0, 0.5], [0, -0.5]])
    points = [(np.argwhere(mask)[:, None] + midpoints).reshape(-1, 2) for mask in masks]
    assert hull_areas(masks) == pytest.approx([ConvexHull(one).volume for one in points])
