import subprocess
import sys

import numpy as np
import pytest
from awkward import CAGES, library_recipes, random_recipe
from plain_shading import plain_shade
from scipy import ndimage

from venustas import Recipe
from venustas.forms.geometry.cage import Cage
from venustas.forms.rendering.rasteriser import visible_triangles
from venustas.forms.rendering.render import down_sampled, draft, render
from venustas.forms.rendering.samples import MAP_NAMES, depth_and_normals, vertex_normals
from venustas.forms.rendering.shading import BACKGROUND, shade
from venustas.forms.rendering.shot import shot_of
from venustas.forms.rendering.view import RAKING, STUDIO, View, default_view
from venustas.forms.subdivision.surface import surface_of

BALL = Recipe(CAGES["icosahedron"], np.zeros((1, 5, 7)))


def plain_depth(shot):
    """The nearest z at each sample of the whole frame, trying every triangle everywhere."""
    depth = np.full((shot.rows, shot.frame_columns), -np.inf)
    y, x = np.indices(depth.shape)
    for source, m in zip(shot.source, shot.transforms.astype(float), strict=True):
        grid = np.moveaxis(shot.grids[source, :, 1:-1, 1:-1], 0, -1) @ m[:, :3].T + m[:, 3]
        for i, j in np.ndindex(len(grid) - 1, len(grid) - 1):
            for middle in (grid[i, j + 1], grid[i + 1, j]):
                corners = np.array([grid[i, j], middle, grid[i + 1, j + 1]])
                matrix = np.vstack([corners[:, :2].T, np.ones(3)])
                if abs(np.linalg.det(matrix)) > 1e-9:
                    shares = np.stack([x, y, np.ones_like(x)], -1) @ np.linalg.inv(matrix).T
                    z = np.where(shares.min(axis=-1) >= -1e-6, shares @ corners[:, 2], -np.inf)
                    depth = np.maximum(depth, z)
    return depth


@pytest.mark.parametrize(
    ("name", "levels"), [("cube", 4), ("bent cube", 4), ("panel", 2), ("torus", 1)]
)
@pytest.mark.parametrize("columns", [48, 47])
def test_the_rasteriser_finds_the_nearest_surface(name, levels, columns):
    recipe = random_recipe(CAGES[name], levels)
    shot = shot_of(surface_of(recipe), default_view(recipe.cage), 40, columns)
    planes = np.empty((4, 40, shot.columns), np.float32)
    depth_and_normals(shot, vertex_normals(shot.grids), visible_triangles(shot), planes)
    planes = np.dstack([planes, planes[..., : columns - shot.columns][..., ::-1]])
    found, expected = np.where(planes[3] > 0, planes[0], -np.inf), plain_depth(shot)
    assert (shot.columns < columns) == (name != "bent cube")
    assert np.isfinite(expected).mean() > 0.2
    assert np.isclose(found, expected, atol=0.01).mean() > 0.998


@pytest.mark.parametrize("name", ["cube", "column", "panel"])
def test_both_engines_draw_alike(opengl, name):
    for recipe in library_recipes(name, 2):
        view = default_view(recipe.cage)
        ours, theirs = render(recipe, view), render(recipe, view, "pyrender")
        assert ours.input.size == 64 * 64 and ours.input.std() > 20
        assert np.abs(ours.input - theirs.input.astype(float)).mean() < 2
        assert np.abs(ours.maps - theirs.maps.astype(float)).mean(axis=(0, 1)).max() < 2
        assert np.abs(draft(recipe, view, "pyrender") - ours.input.astype(float)).mean() < 2


def test_without_opengl_pyrender_says_what_to_install(tmp_path):
    hidden = (
        "import sys; sys.modules['OpenGL'] = None; from venustas.cli import main; sys.exit(main())"
    )
    command = [sys.executable, "-c", hidden, "init", tmp_path / "s", "--renderer", "pyrender"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "apt install libegl1" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["cube", "column", "panel", "torus", "icosahedron"])
def test_a_draft_is_close_to_the_down_sampled_picture(name):
    for recipe in library_recipes(name, 3):
        view = default_view(recipe.cage)
        rendering = render(recipe, view)
        assert rendering.picture.shape == (view.height, view.width)
        assert np.abs(draft(recipe, view) - rendering.input.astype(float)).mean() < 2.5


def test_a_form_fills_the_frame_without_touching_it_or_glowing():
    picture = render(BALL, View()).picture
    form = picture != BACKGROUND
    assert 0.89 < form.any(axis=0).mean() < 0.93
    assert picture.min() == BACKGROUND
    # The outline is blended over a pixel or two, and no further.
    solid = picture > 55
    assert not (form & ~ndimage.binary_dilation(solid, iterations=2)).any()
    assert (form & ~solid).sum() > 300


def test_an_inside_out_form_looks_the_same():
    cage = CAGES["bent cube"]
    turned = Cage.checked(cage.vertices, [face[::-1] for face in cage.faces])
    pictures = [render(Recipe(one, np.zeros((1, 5, 7))), View()).picture for one in (cage, turned)]
    assert np.abs(pictures[0] - pictures[1].astype(float)).mean() < 0.1


@pytest.mark.parametrize(
    ("name", "rows", "columns"),
    [("cube", 700, 700), ("cube", 93, 187), ("bent cube", 130, 61), ("cube", 3, 2), ("cube", 9, 5)],
)
def test_shading_follows_its_plain_formula(name, rows, columns):
    recipe = random_recipe(CAGES[name], 5)
    shot = shot_of(surface_of(recipe), default_view(recipe.cage), rows, columns)
    shot.transforms[:, :, :3] *= 1.3  # so that the form crosses the frame's edges
    planes = np.empty((4, rows, shot.columns), np.float32)
    depth_and_normals(shot, vertex_normals(shot.grids), visible_triangles(shot), planes)
    right = planes[..., : columns - shot.columns][..., ::-1] * np.reshape([1, -1, 1, 1], (4, 1, 1))
    for light in (STUDIO, RAKING):
        gaps = np.abs(
            shade(planes, light, columns) - plain_shade(np.dstack([planes, right]), light)
        )
        assert gaps.max() <= 1 and gaps.mean() < 0.01


@pytest.mark.parametrize(("rows", "columns", "factor"), [(8, 8, 8), (13, 75, 2), (40, 36, 4)])
def test_down_sampling_takes_the_mean_of_each_block(rows, columns, factor):
    picture = np.random.default_rng(0).integers(256, size=(rows, columns), dtype=np.uint8)
    blocks = picture[: rows // factor * factor, : columns // factor * factor]
    means = blocks.reshape(rows // factor, factor, -1, factor).mean(axis=(1, 3))
    assert (down_sampled(picture, factor) == np.floor(means + 0.5)).all()


def test_rehearsal_leaves_no_kernel_of_a_default_cube_or_column_to_be_compiled():
    code = """
import gc, numba, numpy as np
from venustas.forms.elements.kinds import element_cage
from venustas.forms.geometry.builtin import builtin_cage
from venustas.forms.recipes.defaults import default_space
from venustas.forms.rendering import ahead, rehearsal, render, view
kernels = [one for one in gc.get_objects() if isinstance(one, numba.core.registry.CPUDispatcher)]
for part in ahead.PARTS:
    rehearsal.rehearse(part)
ready = {one: len(one.signatures) for one in kernels}
for cage in builtin_cage("cube"), element_cage("column"):
    space, small = default_space(cage, ornament=True), view.View().resized(64)
    for recipe in map(space.recipe, space.draw(np.random.default_rng(0), 20)):
        render.render(recipe, small).detail, render.draft(recipe, small)
print(sum(ready.values()), [one.__name__ for one in kernels if len(one.signatures) > ready[one]])
"""
    ready, missed = subprocess.check_output([sys.executable, "-c", code], text=True).split(" ", 1)
    assert int(ready) > 20 and missed == "[]\n"


def test_the_floor_of_a_pit_is_darker_than_open_ground():
    planes = np.zeros((4, 256, 256), np.float32)
    planes[3] = 1
    planes[0, 120:136, 120:136] = -20
    greys = shade(planes)
    assert greys[128, 128] < 0.6 * greys[60, 60]
    assert greys[60, 60] == greys[128, 100]


def test_the_maps_of_a_ball_are_what_geometry_says():
    maps = dict(zip(MAP_NAMES, np.moveaxis(render(BALL, View()).maps / 255, -1, 0), strict=True))
    radius, off_centre = 0.46, 20.5 / 64  # in frames
    assert maps["depth"][32, 32] == pytest.approx(0.5 + radius, abs=0.02)
    assert maps["orientation"][32, 52] == pytest.approx(
        np.sqrt(1 - (off_centre / radius) ** 2), abs=0.04
    )
    middle = np.s_[20:44, 20:44]
    assert maps["curvature"][middle].mean() == pytest.approx(
        0.5 + 0.5 / (1 + 40 * radius), abs=0.01
    )
    edge = np.sqrt(4 * np.pi) * radius / 2  # of the maps' unit
    assert maps["area"][middle].mean() == pytest.approx(0.5 + np.log2(edge**2) / 12, abs=0.02)
    assert maps["edge_length"][middle].mean() == pytest.approx(0.5 + np.log2(edge) / 6, abs=0.02)
    assert all(one[0, 0] == 0 for one in maps.values())


def test_y_up_and_z_up_give_the_same_picture():
    upright = random_recipe(CAGES["cone of 17"], 4)
    lying = Cage.checked(upright.cage.vertices[:, [0, 2, 1]] * [1, 1, -1], upright.cage.faces, "y")
    pictures = [render(one, default_view(one.cage)).input for one in (upright, upright.on(lying))]
    assert np.abs(pictures[0] - pictures[1].astype(float)).mean() < 0.2


def test_the_frame_and_the_camera_follow_the_cage():
    def unnamed(name, flip=False):
        return Cage.checked(
            CAGES[name].vertices, [f[::-1] if flip else f for f in CAGES[name].faces]
        )

    assert default_view(unnamed("column")) == View(45, 0, 256, 1024)
    assert default_view(unnamed("panel")) == View(0, 0)
    assert default_view(unnamed("panel", flip=True)) == View(180, 0)
