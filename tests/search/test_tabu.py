import numpy as np
import pytest
from scipy.spatial.distance import pdist

from venustas.search.atlas import SPACING, Atlas
from venustas.search.choosing import DISTINCT, VARIANT, WINNERS
from venustas.search.outcome import Outcome
from venustas.search.tabu import TabuSearch, first_state
from venustas.store.statefile import state_bytes, state_from

SIZE = 12
HILLS = np.random.default_rng(0).integers(40, 216, (3, SIZE))
HEIGHTS = np.array([3.0, 2.0, 1.0])
STARTS = [
    (f"f{k}", point)
    for k, point in enumerate(
        np.random.default_rng(1).integers(256, size=(30, SIZE), dtype=np.uint8)
    )
]


def landscape(points):
    values = (HEIGHTS - ((points[:, None] - HILLS) ** 2).sum(axis=2) / 8000).max(axis=1)
    return Outcome(values, values, np.ones(len(points), bool), (points / 100).astype(np.float32))


def seeded():
    points = np.array([point for _, point in STARTS])
    atlas = Atlas.empty(np.random.default_rng(2).uniform(0, 2.55, (60, SIZE)).astype("f4"), SIZE)
    atlas.offer(points, landscape(points), [name for name, _ in STARTS])
    return atlas


def climb(budget, effects=None, climbs=3, reload=False, starts=STARTS, mapped=False):
    effects, asked = np.ones(SIZE) if effects is None else effects, []
    search = TabuSearch(starts, effects, climbs, first_state([7]))
    if mapped:
        search.state.atlas = seeded()
    while search.state.evaluations < budget:
        while (batch := search.ask(budget)) is not None:
            asked.extend(batch)
        if reload:
            search = TabuSearch(starts, effects, climbs, state_from(state_bytes(search.state)))
        search.tell(landscape(search.waiting()[0]))
    return search, np.array(asked)


def test_it_finds_every_hill_and_keeps_peaks_apart():
    peaks = climb(12_000)[0].peaks()
    for hill, height in zip(HILLS, HEIGHTS, strict=True):
        assert any(
            np.abs(peak.point - hill).max() < 15 and peak.value > height - 0.05 for peak in peaks
        )
    embeddings = np.array([peak.embedding for peak in peaks])
    assert (
        pdist(embeddings).min() >= VARIANT and pdist(embeddings[WINNERS // 2 :]).min() >= DISTINCT
    )
    assert [peak.value for peak in peaks] == sorted((peak.value for peak in peaks), reverse=True)


def test_the_budget_is_exact_and_nothing_is_tried_twice():
    search, asked = climb(1003)
    assert search.state.evaluations == len(asked) == 1003
    assert len(np.unique(asked, axis=0)) >= 1000


@pytest.mark.parametrize("mapped", [False, True])
def test_saving_and_loading_at_every_step_changes_nothing(mapped):
    assert np.array_equal(climb(1500, reload=True, mapped=mapped)[1], climb(1500, mapped=mapped)[1])


def test_the_atlas_fills_with_good_forms_that_keep_apart_and_the_top_is_still_found():
    search, asked = climb(8000, mapped=True)
    atlas, filled = search.state.atlas, search.state.atlas.filled()
    assert len(filled) > 1.8 * len(seeded().filled()) and search.peaks()[0].value > 2.95
    assert np.array_equal(atlas.values[filled], landscape(atlas.points[filled]).values)
    assert np.array_equal(atlas.niches(atlas.embeddings[filled]), filled)
    assert pdist(atlas.embeddings[filled]).min() >= SPACING - 1e-4
    assert 0.3 < search.state.surveyed / len(asked) < 0.7

    by_chance, points = seeded(), np.random.default_rng(3).integers(256, size=(8000, SIZE))
    by_chance.offer(points, landscape(points), [""] * len(points))
    assert np.median(atlas.values) > np.median(by_chance.values) + 1


def test_the_atlas_refuses_what_breaks_a_rule():
    atlas, point = seeded(), HILLS[:1].astype(np.uint8)
    best, before = landscape(point), atlas.values.copy()
    atlas.offer(point, Outcome(best.values, best.scores, ~best.obeys, best.embeddings), ["f"])
    assert np.array_equal(atlas.values, before)
    assert atlas.offer(point, best, ["f"]) > 0 and atlas.values.max() == 3


def test_bytes_without_effect_are_never_moved():
    effects = np.r_[np.ones(SIZE - 2), 0.01, 0]
    asked = climb(3000, effects, starts=STARTS[:1])[1]
    assert (asked[:, -2:] == STARTS[0][1][-2:]).all() and asked[:, :-2].std(axis=0).min() > 5


def test_undoing_a_move_is_tabu_unless_it_beats_the_best():
    def position_after(value_of_going_back):
        search = TabuSearch(
            [("f", np.array([100, 100], np.uint8))], np.ones(2), 1, first_state([0])
        )
        for candidates, values in (
            ([[140, 100]], [1.0]),
            ([[110, 100], [140, 120]], [value_of_going_back, 0.2]),
        ):
            search.ask()
            search.state.climbs[0].asked = np.array(candidates, np.uint8)
            values = np.array(values)
            search.tell(Outcome(values, values, values > 0, np.zeros((len(values), 1), np.float32)))
        return search.state.climbs[0].point.tolist()

    assert position_after(0.9) == [140, 120]
    assert position_after(1.1) == [110, 100]


def test_the_state_stays_small():
    assert len(state_bytes(climb(30_000)[0].state)) < 40_000
