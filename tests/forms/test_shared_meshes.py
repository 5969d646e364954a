"""Public meshes: each one subdivides, and matches its published baseline."""

import numpy as np
import pytest
from scipy.spatial import KDTree

from venustas.forms.geometry.boundary import Boundary
from venustas.forms.io.cagefile import read_cage
from venustas.forms.recipes.recipe import Recipe
from venustas.forms.subdivision.mesh import subdivide

# These are non-manifold, or have spare parts. Mending leaves the others' counts alone.
MENDED = {
    "catmark_fan": (27, 13),
    "catmark_gregory_test4": (13, 8),
    "catmark_nonman_bareverts": (15, 8),
    "catmark_nonman_edge100": (304, 100),
    "catmark_nonman_edges": (149, 81),
    "catmark_nonman_verts": (52, 20),
    "catmark_val2_back2back": (18, 4),
    "catmark_val2_nonman": (27, 9),
}


def rows(path, keyword):
    lines = (line.split() for line in path.read_text().splitlines())
    return [words[1:] for words in lines if words[:1] == [keyword]]


def assert_matches(cage_file, levels, boundary, baseline):
    ours = subdivide(Recipe(read_cage(cage_file), np.zeros((1, levels, 7)), boundary)).vertices
    theirs = np.array(rows(baseline, "v"), float)
    assert len(ours) == len(theirs)
    assert KDTree(ours).query(theirs)[0].max() < 1e-5
    assert KDTree(theirs).query(ours)[0].max() < 1e-5


def test_every_mesh_subdivides(shared):
    random = np.random.default_rng(0)
    for path in sorted((shared / "meshes").rglob("*.obj")):
        cage = read_cage(path)
        counts = MENDED.get(path.stem, (len(rows(path, "v")), len(rows(path, "f"))))
        assert (len(cage.vertices), len(cage.faces)) == counts, path.name
        mesh = subdivide(Recipe(cage, random.uniform(-0.5, 0.5, (1, 2, 7))))
        assert np.isfinite(mesh.vertices).all(), path.name
        assert len(mesh.faces) == cage.quads_after(2), path.name


@pytest.mark.parametrize("levels", [1, 2, 3])
@pytest.mark.parametrize("name", ["cube", "pyramid", "tent", "flap", "flap2", "edgecorner"])
def test_zero_weights_match_opensubdiv(shared, name, levels):
    folder = shared / "meshes" / "opensubdiv"
    boundary = Boundary.CORNERS if name == "edgecorner" else Boundary.FREE
    baseline = folder / "baseline" / f"catmark_{name}_level{levels - 1}.obj"
    assert_matches(folder / f"catmark_{name}.obj", levels, boundary, baseline)


def test_zero_weights_match_spot(shared):
    folder = shared / "meshes" / "spot"
    baseline = folder / "spot_quadrangulated.obj"
    assert_matches(folder / "spot_control_mesh.obj", 2, Boundary.FREE, baseline)


def test_spot_comes_back_from_its_triangles(shared, tmp_path):
    source = shared / "meshes" / "spot" / "spot_control_mesh.obj"
    lines = ["v " + " ".join(row) for row in rows(source, "v")]
    for face in rows(source, "f"):
        lines += [f"f {face[0]} {face[k]} {face[k + 1]}" for k in range(1, len(face) - 1)]
    path = tmp_path / "spot.obj"
    path.write_text("\n".join(lines) + "\n")
    assert read_cage(path, triangles="join") == read_cage(source)
