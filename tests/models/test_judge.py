"""The judge's parts, on made-up features and simulated votes."""

import json
import os
import subprocess
import sys
import threading

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import cdist, pdist

from venustas.models.accuracy import Rate, held_out_accuracy
from venustas.models.gaussian_process import Bases
from venustas.models.head import fit_head
from venustas.models.imitation import imitation
from venustas.models.judge import Judge
from venustas.models.kernel import Kernel, Scaling
from venustas.models.laplace import most_probable, posterior
from venustas.models.layout import grid_places
from venustas.models.network import Network
from venustas.models.occlusion import heat_map, hidden
from venustas.models.pairs import Pairs, expit
from venustas.models.regression import regress, standardised
from venustas.models.seen import Seen
from venustas.models.selection import PairSelector
from venustas.store.judgefile import read_judge, write_judge

FEATURES = np.random.default_rng(0).normal(size=(400, 8))
SCALING = Scaling.of(FEATURES)
TASTE = 1.2 * FEATURES[:, 0] - FEATURES[:, 1] ** 2


def votes(count, taste=TASTE, seed=0, forms=300):
    rng = np.random.default_rng(seed)
    left = rng.integers(forms, size=count)
    right = (left + rng.integers(1, forms, size=count)) % forms
    won = rng.random(count) < expit(taste[left] - taste[right])
    return Pairs(left, right, won.astype(float), np.ones(count, bool))


def test_the_posterior_is_at_the_top_and_has_its_curvature():
    pairs, basis = votes(200), FEATURES[:, :3]
    gaps = basis[pairs.left] - basis[pairs.right]
    best = optimize.minimize(
        lambda w: w @ w / 2 - stats.bernoulli.logpmf(pairs.won, expit(gaps @ w)).sum(), np.zeros(3)
    )
    chance, fit = expit(gaps @ best.x), posterior(basis, pairs)
    assert fit.weights == pytest.approx(best.x, abs=2e-3)
    assert np.linalg.inv(fit.covariance) == pytest.approx(
        np.eye(3) + gaps.T * (chance * (1 - chance)) @ gaps, rel=0.05, abs=0.3
    )


@pytest.mark.parametrize("count", [600, 3000], ids=["by vote", "by form"])
def test_a_wide_basis_in_single_precision_gives_plain_newtons_posterior(count, monkeypatch):
    monkeypatch.setattr("venustas.models.laplace._DEAR", 0)
    pairs, basis = votes(count), np.random.default_rng(0).normal(size=(400, 300)) / 10
    gaps, weights = basis[pairs.left] - basis[pairs.right], np.zeros(300)
    for _ in range(6):
        chance = expit(gaps @ weights)
        precision = np.eye(300) + gaps.T * (chance * (1 - chance)) @ gaps
        weights += np.linalg.solve(precision, gaps.T @ (pairs.won - chance) - weights)
    height = stats.bernoulli.logpmf(pairs.won, chance).sum() - weights @ weights / 2
    fit = posterior(basis.astype(np.float32), pairs)
    assert fit.weights == pytest.approx(weights, abs=2e-3)
    assert np.abs(fit.covariance - np.linalg.inv(precision)).max() < 5e-3
    assert fit.evidence == pytest.approx(height - np.linalg.slogdet(precision)[1] / 2, abs=0.3)
    fewer = most_probable(basis, pairs[100:], fit)
    assert fewer == pytest.approx(posterior(basis, pairs[100:]).weights, abs=0.01)


def test_a_basis_gives_the_priors_covariances_with_the_inducing_points():
    forms, kernel = np.random.default_rng(0).normal(size=(900, 8)) / 8**0.5, Kernel(amplitude=3)
    near = 3**0.5 * cdist(forms, forms[:300]) / kernel.length_scale
    raw = 9 * ((1 + near) * np.exp(-near) + kernel.linear**2 * forms @ forms[:300].T)
    centred = raw - raw.mean(axis=1)[:, None] - raw[:300].mean(axis=0) + raw[:300].mean()
    basis = Bases(forms, 300).under(Kernel()).at_amplitude(3)
    found = basis.matrix @ basis.matrix[:300].T
    assert np.abs(found - centred - 9 * kernel.nugget**2 * np.eye(900, 300)).max() < 1e-4
    assert np.allclose(basis.prior.covariances(basis.prior.spacing(forms))[0], centred)


def test_a_kernel_chosen_on_a_sketch_gives_much_the_same_head(monkeypatch):
    base, pairs = imitation(FEATURES[:50], SCALING, TASTE[:50]), votes(1000, forms=150)
    whole = fit_head(FEATURES, SCALING, pairs, base).assess(FEATURES)
    monkeypatch.setattr("venustas.models.head._MOST_UNSKETCHED", 100)
    monkeypatch.setattr("venustas.models.head._SKETCH_POINTS", 75)
    head = fit_head(FEATURES, SCALING, pairs, base)
    assert len(head.dual_weights) == 150
    assert np.array_equal(head.scores(FEATURES), head.assess(FEATURES).score)
    assert np.corrcoef(head.scores(FEATURES), whole.score)[0, 1] > 0.99


def test_a_fit_can_be_stopped():
    (stop := threading.Event()).set()
    with pytest.raises(InterruptedError):
        fit_head(FEATURES, SCALING, votes(50), stop=stop)


def test_a_head_learns_a_curved_taste_and_knows_how_well():
    few, many = (fit_head(FEATURES, SCALING, votes(n)).assess(FEATURES[300:]) for n in (100, 3000))
    assert np.corrcoef(many.score, TASTE[300:])[0, 1] > 0.9
    assert many.uncertainty.mean() < 0.8 * few.uncertainty.mean()
    errors = (many.score - (TASTE[300:] - TASTE[:300].mean())) / many.uncertainty
    assert 0.4 < errors.std() < 1.8


def test_far_from_the_votes_it_is_unsure_and_says_so():
    head = fit_head(FEATURES, SCALING, votes(300))
    near, far = head.assess(FEATURES), head.assess(FEATURES[:5] + 6)
    assert near.is_outside.mean() < 0.03 and far.is_outside.all()
    assert far.uncertainty.min() > near.uncertainty.max()


def test_a_head_survives_its_file(tmp_path):
    head = fit_head(FEATURES, SCALING, votes(50, seed=1), fit_head(FEATURES, SCALING, votes(300)))
    write_judge(tmp_path / "a.npz", Judge("weights", None, head))
    again = read_judge(tmp_path / "a.npz", "").head
    assert np.array_equal(again.assess(FEATURES).score, head.assess(FEATURES).score)
    assert np.array_equal(again.assess(FEATURES).uncertainty, head.assess(FEATURES).uncertainty)


def test_an_imitation_gives_the_scores_that_it_was_shown_and_is_unsure_far_away():
    head = imitation(FEATURES[:300], SCALING, TASTE[:300])
    assert head.assess(FEATURES[:300]).score == pytest.approx(
        TASTE[:300] - TASTE[:300].mean(), abs=1.5
    )
    assert np.corrcoef(head.assess(FEATURES[300:]).score, TASTE[300:])[0, 1] > 0.9
    assert head.assess(FEATURES + 6).uncertainty.min() > head.assess(FEATURES).uncertainty.max()


@pytest.mark.parametrize("sign", [1, -1])
def test_a_base_speeds_up_a_voter_who_agrees_and_one_who_is_its_opposite(sign):
    base, taste = imitation(FEATURES[:300], SCALING, TASTE[:300]), sign * TASTE

    def agreement(base):
        heads = (fit_head(FEATURES, SCALING, votes(20, taste, seed), base) for seed in range(8))
        return np.mean([np.corrcoef(head.assess(FEATURES).score, taste)[0, 1] for head in heads])

    assert agreement(base) > agreement(None) + 0.1


def nothing_seen():
    return Seen(400, np.arange(0), np.arange(0))


def test_no_pair_is_asked_twice_until_all_have_been():
    rng, forms = np.random.default_rng(0), np.arange(12)
    voted = votes(20, forms=12)
    done = {frozenset(pair) for pair in zip(voted.left, voted.right, strict=True)}
    selector = PairSelector(SCALING.embed(FEATURES[:12])).after(voted)
    seen = Seen(12, voted.left, voted.right)
    asked = selector.ask(80, rng, forms[:9], forms[9:], forms[:3], seen)
    asked = [frozenset(one[:2]) for one in asked]
    assert len(done | set(asked[: 66 - len(done)])) == 66
    assert all(len(pair) == 2 for pair in asked)


def test_after_a_search_votes_go_to_the_forms_that_may_be_best():
    selector = PairSelector(SCALING.embed(FEATURES)).after(votes(2000, forms=400))

    def taste_of_asked(winners):
        rng = np.random.default_rng(0)
        asked = selector.ask(100, rng, np.arange(400), winners, winners[:0], nothing_seen())
        return np.mean([TASTE[list(one[:2])] for one in asked if one[2] == "informative"])

    assert taste_of_asked(np.arange(3)) > taste_of_asked(np.arange(0)) + 0.7 * TASTE.std()


def test_a_layout_gives_each_form_a_cell_beside_its_likes():
    for count, columns in ((1, 1), (2, 2), (3, 2), (150, 16)):
        places = grid_places(FEATURES[:count, :3], columns)
        assert sorted(places @ [columns, 1]) == list(range(count))
    gaps = pdist(FEATURES[:150, :3])
    assert gaps[pdist(places) == 1].mean() < 0.5 * gaps.mean()


@pytest.mark.parametrize("count", [100, 5000])
def test_tested_votes_share_no_form_with_training(count):
    pairs = votes(count)

    def memorised(train, test):
        assert not set(pairs[train].compacted()[0]) & set(pairs[test].compacted()[0])
        return np.where(np.isin(np.arange(400), pairs[train].compacted()[0]), TASTE, 0)

    found = held_out_accuracy(memorised, pairs, np.random.default_rng(0))
    assert found.count > 80 and found.share == 0.5


def test_the_interval_is_wilsons():
    assert Rate.of(71, 100).interval == pytest.approx(
        stats.binomtest(71, 100).proportion_ci(method="wilson"), abs=1e-4
    )


def test_chosen_pairs_leave_less_variance_than_random_ones():
    rng, selector, none = (
        np.random.default_rng(0),
        PairSelector(SCALING.embed(FEATURES)),
        np.empty(0, int),
    )
    asked = selector.ask(200, rng, np.arange(400), none, none, nothing_seen())
    assert 30 < sum(source == "random" for *_, source in asked) < 70
    left, right = np.array([one[:2] for one in asked]).T

    def variance(pairs):
        ties = Pairs(pairs.left, pairs.right, np.full(200, 0.5), pairs.is_random)
        basis = selector._basis
        return (basis @ posterior(basis, ties).covariance * basis).sum()

    assert variance(Pairs(left, right, left, left > 0)) < 0.97 * variance(votes(200, forms=400))


def test_duels_show_every_winner_and_then_give_way_to_the_library():
    selector, rng = PairSelector(SCALING.embed(FEATURES)), np.random.default_rng(0)
    winners, favourites = np.arange(380, 400), np.arange(10)
    asked = selector.ask(200, rng, np.arange(380), winners, favourites, nothing_seen())
    duels = np.array([one[:2] for one in asked if one[2] == "duel"])
    assert set(duels[:20].ravel()) >= set(winners) and set(duels.ravel()) & set(favourites)
    assert set(duels.ravel()) <= {*winners, *favourites} and (duels[:, 0] != duels[:, 1]).all()
    assert 50 <= len(duels) <= 100 and "duel" not in [one[2] for one in asked[-40:]]


def test_the_regression_names_the_true_terms_and_seldom_anything_from_coin_tosses():
    terms, rng = standardised(FEATURES), np.random.default_rng(0)
    named = regress(terms, votes(600), rng).named
    assert {(one.measure, one.is_curved, one.size > 0) for one in named} == {
        (0, False, True),
        (1, True, False),
    }
    alarms = sum(
        bool(regress(terms, votes(300, np.zeros(400), seed), rng).named) for seed in range(200)
    )
    assert alarms <= 10


def test_hiding_hot_regions_moves_the_score_more_than_hiding_random_ones(master_study):
    from venustas.store.folder import Folder

    folder, rng, hot, random = Folder(master_study.path), np.random.default_rng(0), [], []
    judge = folder.judges.load(1)
    for pixels in folder.forms.inputs(folder.forms.ids()[:8], "detail"):
        heat = heat_map(pixels, lambda inputs: judge.assess(inputs).score, 256)
        mask = heat > np.quantile(heat, 0.9)
        others = [np.roll(mask, rng.integers(-24, 25, 2), (0, 1)).T for _ in range(7)]
        scores = judge.assess(hidden(pixels, np.array([mask * 0, mask, *others], float), 6)).score
        hot.append(scores[0] - scores[1])
        random.append(np.abs(scores[0] - scores[2:]).mean())
    assert np.mean(hot) > 1.5 * np.mean(random)


def test_features_do_not_depend_on_the_batch():
    network, greys = (
        Network.pretrained("picture"),
        np.random.default_rng(0).integers(256, size=(11, 64, 64), dtype=np.uint8),
    )
    assert np.array_equal(network.features(greys)[9], network.features(greys[9:10])[0])


def test_features_ignore_keras_json_and_leave_a_gpu_alone(tmp_path):
    (tmp_path / "keras.json").write_text(
        '{"image_data_format": "channels_first", "floatx": "float16"}'
    )
    code = """if True:
        import json, os, numpy as np
        from venustas.models.network import Network
        greys = np.arange(4096, dtype=np.uint8).reshape(1, 64, 64)
        features = Network.pretrained("picture").features(greys)
        print(json.dumps([features.tolist(), os.environ["TF_FORCE_GPU_ALLOW_GROWTH"]]))"""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    out = subprocess.check_output(
        [sys.executable, "-c", code], env=clean | {"KERAS_HOME": str(tmp_path)}
    )
    greys = np.arange(4096, dtype=np.uint8).reshape(1, 64, 64)
    assert json.loads(out) == [Network.pretrained("picture").features(greys).tolist(), "true"]
