import numpy as np

from venustas.search.tabu import DISTINCT, Outcome, TabuSearch, first_state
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


def climb(budget, effects=None, climbs=3, reload=False, starts=STARTS):
    effects, asked = np.ones(SIZE) if effects is None else effects, []
    search = TabuSearch(starts, effects, climbs, first_state([7]))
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
    assert np.sort(np.linalg.norm(embeddings[:, None] - embeddings, axis=2))[:, 1].min() >= DISTINCT
    assert [peak.value for peak in peaks] == sorted((peak.value for peak in peaks), reverse=True)


def test_the_budget_is_exact_and_nothing_is_tried_twice():
    search, asked = climb(1003)
    assert search.state.evaluations == len(asked) == 1003
    assert len(np.unique(asked, axis=0)) >= 1000


def test_saving_and_loading_at_every_step_changes_nothing():
    assert np.array_equal(climb(1500, reload=True)[1], climb(1500)[1])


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
