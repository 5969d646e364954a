"""The bytes of a study with ornament."""

from itertools import compress

import numpy as np
import pytest
from awkward import CAGES

from venustas import VenustasError, subdivide
from venustas.forms.recipes.controls import CARVING, MOTIFS, SWITCHES
from venustas.forms.recipes.defaults import default_space
from venustas.forms.recipes.dials import Dials
from venustas.forms.rendering.render import draft
from venustas.forms.rendering.view import View

CUBE = default_space(CAGES["cube"], ornament=True)


def drawn(space, count):
    return [space.recipe(point) for point in space.draw(np.random.default_rng(0), count)]


def apart(a, b):
    return np.sqrt(np.mean((draft(a, View()).astype(float) - draft(b, View())) ** 2))


def test_the_cube_keeps_48_bytes_and_most_forms_have_one_or_two_ornaments():
    recipes = drawn(CUBE, 1000)
    assert (CUBE.size, CUBE.cage.quads_after(recipes[0].levels)) == (48, 393_216)
    counts = np.bincount([sum(map(one.uses, CARVING)) for one in recipes]) / len(recipes)
    assert 0.05 < counts[0] < 0.2 and counts[1] + counts[2] > 0.8
    assert all(any(one.uses(name) for one in recipes) for name in set(SWITCHES) - {"twist"})
    sets = [one.ornaments[0] for one in recipes]
    motifs = {one[f"{k}_motif"] for one in sets for k in ("bold", "fine") if one[f"{k}_depth"]}
    assert motifs >= set(range(len(MOTIFS))) and min(one["bold_depth"] for one in sets) < -0.5


def test_every_byte_of_the_cube_can_change_the_picture_visibly():
    rng = np.random.default_rng(0)

    def changes(byte):
        for point in CUBE.draw(rng, 300):
            ends = [CUBE.recipe(np.where(np.arange(48) == byte, end, point)) for end in (0, 255)]
            if ends[0].id != ends[1].id:
                yield apart(*ends)

    for byte, slot in enumerate(compress(CUBE.slots, CUBE.free)):
        assert any(change > 4 for change in changes(byte)), slot


def test_nearby_bytes_give_nearby_forms():
    points = CUBE.draw(np.random.default_rng(1), 12).clip(1, 254)
    steps = np.random.default_rng(2).choice([-1, 1], points.shape)
    here, near = (list(map(CUBE.recipe, some)) for some in (points, points + steps))
    assert (
        np.median(list(map(apart, here, near))) < np.median(list(map(apart, here, near[::-1]))) / 5
    )
    # No dial jumps: its largest step is a small part of its range.
    table = CUBE.dials.table
    assert (np.diff(table).max(axis=1) < 0.15 * np.ptp(table, axis=1)).all()


@pytest.mark.parametrize("name", CAGES)
def test_every_cage_has_ornament_by_default_at_any_level_count(name):
    for levels in (1, 3, 4, None):
        space = default_space(CAGES[name], levels, ornament=True)
        recipes = drawn(space, 25)
        assert any(one.has_ornament for one in recipes)
        assert all(space.recipe(space.nearest(one.values)).id == one.id for one in recipes)
        assert np.isfinite(subdivide(recipes[0]).vertices).all()


def test_a_switch_is_off_for_its_absent_share_unless_its_range_leaves_out_zero():
    ranges = {"fine_depth": [-1, 2], "echo": [1, 2], "lock_level": [0, 3]}
    depth, echo = Dials.named(1, ranges, {"fine_depth": 0.4, "echo": 0.4}).table
    assert (depth == 0).mean() == pytest.approx(0.4, abs=0.01)
    assert (depth[0], depth[-1], echo[0], echo[-1]) == (-1, 2, 1, 2)


@pytest.mark.parametrize(
    ("ranges", "absent", "message"),
    [
        ({"echo": [2, 1]}, {}, "from low to high"),
        ({"echo": [0, 1, 2]}, {}, r"a range is \[low, high\]"),
        ({"eco": 1}, {}, "did you mean 'echo'"),
        ({}, {"fine_width": 0.5}, "can be absent"),
        ({}, {"echo": 1}, "below 1"),
    ],
)
def test_bad_ranges_are_refused(ranges, absent, message):
    with pytest.raises(VenustasError, match=message):
        Dials.named(1, ranges, absent)
