"""Small faults are mended, and one line says so."""

from collections import Counter

import numpy as np
import pytest
from cage_shapes import CUBE, assert_is, grid, prism, together, tube, unwelded
from cage_writers import WRITERS, fans, obj
from scipy.spatial.transform import Rotation

from venustas.forms.errors import VenustasError
from venustas.forms.geometry.polygons import area_vectors, tables_of

SPELLINGS = {
    "shared vertices": ("a.obj", obj),
    "loose faces": ("a.obj", lambda *shape: obj(*unwelded(*shape))),
    "triangles": ("a.stl", WRITERS["binary.stl"]),
}


@pytest.fixture(params=SPELLINGS)
def mend(request, read):
    name, write = SPELLINGS[request.param]
    return lambda *shape: read(write(*shape), name)


def welded(points, faces):
    points, number = np.unique(points, axis=0, return_inverse=True)
    return points, [number[face].tolist() for face in faces]


def cubes(*places):
    return together(*((CUBE[0] / 2 + place, CUBE[1]) for place in places))


def counts(cage):
    """Of vertices, faces and open edges."""
    return len(cage.vertices), len(cage.faces), (tables_of(cage.faces).twin < 0).sum()


def volume(cage):
    corners = cage.vertices[[face[0] for face in cage.faces]]
    return (area_vectors(cage.vertices, tables_of(cage.faces)) * corners).sum() / 3


def test_a_sound_mesh_gets_no_note(mend, notes):
    assert counts(mend(*CUBE)) == (8, 6, 0) and not notes


def test_sheets_that_share_a_vertex_are_parted(read, notes):
    assert counts(read(obj(grid(2, 2)[0], grid(2, 2)[1][::3]))) == (8, 2, 8)
    assert notes == ["a.obj: mended the mesh: split 1 pinched vertex."]


@pytest.mark.parametrize("reach", [3, 0.5], ids=["outside", "inside"])
def test_a_fin_comes_loose_and_leaves_the_solid_closed(mend, notes, reach):
    points = np.vstack([CUBE[0], CUBE[0][:2] * (reach, reach, 1)])
    assert counts(mend(points, [[0, 1, 9, 8], *CUBE[1]])) == (12, 7, 4)
    assert "split 1 edge with over two faces" in notes[0]


def test_a_two_sided_flap_is_dropped(mend, notes):
    points = np.vstack([CUBE[0], (-1.1, -1.1, 0)])
    assert_is(mend(points, [[0, 1, 8], *CUBE[1], [1, 0, 8]]), *CUBE)
    assert notes[0].endswith("mended the mesh: dropped 1 flap.")


@pytest.mark.parametrize("seed", range(4))
def test_solids_that_touch_stay_apart(mend, seed):
    random = np.random.default_rng(seed)
    places = np.argwhere(random.random((3, 3, 2)) < 0.3 + 0.2 * seed)
    points, faces = welded(*cubes(*places))
    faces = [np.roll(face, random.integers(2)).tolist() for face in faces]
    cage = mend(Rotation.random(rng=random).apply(points), faces)
    assert counts(cage) == (8 * len(places), 6 * len(places), 0)
    assert volume(cage) == pytest.approx(len(places), rel=1e-5)


def test_a_single_inner_wall_is_dropped(read):
    points, faces = welded(*cubes((0, 0, 0), (1, 0, 0)))
    cage = read(obj(points, {frozenset(face): face for face in faces}.values()))
    assert counts(cage) == (12, 10, 0) and volume(cage) == pytest.approx(2)


def test_a_solid_that_touches_itself_along_an_edge_stays_closed(read):
    slabs = [(x, y, z) for x in (0, 1) for y in (0, 1) for z in (0, 2)]
    points, faces = welded(*cubes(*slabs, (0, 0, 1), (1, 1, 1)))
    copies = Counter(map(frozenset, faces))
    cage = read(obj(points, [face for face in faces if copies[frozenset(face)] == 1]))
    assert counts(cage)[2] == 0 and volume(cage) == pytest.approx(10)


def test_t_junctions_are_closed(mend, notes):
    points, faces = prism([(0, 0), (3, 0), (3, 3), (0, 3)])
    lid = grid(1, 3)[0] * (1, 3, 1) + (0, 0, 1), grid(1, 3)[1]
    cage = mend(*welded(*together((points, faces[:-1]), lid)))
    assert counts(cage)[::2] == (12, 0) and volume(cage) == pytest.approx(9)
    assert notes[0].endswith("mended the mesh: closed 4 T-junctions.")


def test_a_corner_that_only_touches_an_edge_is_no_t_junction(read, notes):
    spike = np.array([(0.5, 1, 0), (1, 2, 0), (0, 2, 0)]), [[0, 1, 2]]
    assert counts(read(obj(*together(grid(1, 1), spike)))) == (7, 2, 7) and not notes


def test_a_square_with_a_hole_becomes_four_quads(read, notes):
    points, faces = tube([(2, 0), (1, 0)], 4)
    assert_is(read(obj(points, [[0, 1, 2, 3, 0, 4, 7, 6, 5, 4]])), points, faces)
    assert notes == ["a.obj: mended the mesh: cut up 1 face with a hole or a loop."]


def test_a_polygon_with_a_hole_keeps_its_zone(read):
    points = tube([(2, 0), (1, 0)], 4)[0]
    data = obj(points, []) + b"g pane\nf 5 6 7 8\ng wall\nf 1 2 3 4 1 5 8 7 6 5\n"
    zones = read(data, zones="groups").zones
    assert Counter(zones.names[k] for k in zones.faces) == {"wall": 4, "pane": 1}


def test_a_wall_with_two_windows_is_covered_once(read):
    wall = [(0, 0), (9, 0), (9, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (5, 1), (5, 2)]
    wall += [(8, 2), (8, 1), (5, 1), (3, 1), (1, 1)]
    points, faces = welded(np.array([(x, 0.0, z) for x, z in wall]), [list(range(len(wall)))])
    cage = read(obj(points, faces))
    areas = area_vectors(cage.vertices, tables_of(cage.faces))[:, 1]
    assert counts(cage)[::2] == (12, 12) and (areas < 0).all() and areas.sum() == -29


def test_welding_makes_no_one_sided_surface(read, notes):
    points, faces = tube([(1, 0), (1, 1)], 5)
    cage = read(obj(np.vstack([points, points[[0, 5]]]), [*faces[:4], [4, 11, 10, 9]]))
    assert counts(cage) == (12, 5, 12) and "opened 1 edge" in notes[0]


def test_any_heap_of_faces_becomes_a_cage_or_names_a_rare_fault(read):
    for seed in range(60):
        random = np.random.default_rng(seed)
        points = random.integers(3, size=(9, 3)) if seed % 2 else random.normal(size=(9, 3))
        faces = [random.permutation(9)[: random.integers(3, 5)].tolist() for _ in range(15)]
        shape = points, fans(faces) if seed % 3 else faces
        try:
            read(obj(*(unwelded(*shape) if seed % 4 < 2 else shape)))
        except VenustasError as error:
            assert "crosses itself" in str(error)


def test_touching_solids_with_a_group_for_each_face_are_closed(read):
    points, faces = unwelded(*together(CUBE, (CUBE[0] + (0, 0, 2), CUBE[1])))
    cage = read(obj(points, faces).replace(b"f ", b"g face\nf "))
    assert len(cage.faces) == 12 and len(cage.vertices) == 16
