"""The judge's parts, on made-up features and simulated votes."""

import numpy as np
import pytest
from scipy import optimize, stats

from venustas.models.accuracy import Accuracy, held_out_accuracy
from venustas.models.head import Head, fit_head
from venustas.models.heat import heat_map, hidden
from venustas.models.kernel import Scaling
from venustas.models.laplace import posterior
from venustas.models.network import Network
from venustas.models.pairs import Pairs, expit
from venustas.models.questions import Questioner
from venustas.models.regression import regress, standardised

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


def test_a_head_learns_a_curved_taste_and_knows_how_well():
    few, many = (fit_head(FEATURES, SCALING, votes(n)).assess(FEATURES[300:]) for n in (100, 3000))
    assert np.corrcoef(many.score, TASTE[300:])[0, 1] > 0.9
    assert many.spread.mean() < 0.8 * few.spread.mean()
    errors = (many.score - (TASTE[300:] - TASTE[:300].mean())) / many.spread
    assert 0.4 < errors.std() < 1.8


def test_far_from_the_votes_it_is_unsure_and_says_so():
    head = fit_head(FEATURES, SCALING, votes(300))
    near, far = head.assess(FEATURES), head.assess(FEATURES[:5] + 6)
    assert near.is_outside.mean() < 0.03 and far.is_outside.all()
    assert far.spread.min() > near.spread.max()


def test_a_head_survives_its_arrays():
    head = fit_head(FEATURES, SCALING, votes(50, seed=1), fit_head(FEATURES, SCALING, votes(300)))
    again = Head.from_arrays(head.to_arrays("x."), "x.")
    assert np.array_equal(again.assess(FEATURES).score, head.assess(FEATURES).score)
    assert np.array_equal(again.assess(FEATURES).spread, head.assess(FEATURES).spread)


@pytest.mark.parametrize("count", [100, 5000])
def test_tested_votes_share_no_form_with_training(count):
    pairs = votes(count)

    def memorised(train, test):
        assert not set(pairs[train].compacted()[0]) & set(pairs[test].compacted()[0])
        return np.where(np.isin(np.arange(400), pairs[train].compacted()[0]), TASTE, 0)

    found = held_out_accuracy(memorised, pairs, np.random.default_rng(0))
    assert found.count > 80 and found.right == found.count / 2 and not found.beats_chance


def test_the_interval_is_wilsons():
    assert Accuracy(71, 100).interval == pytest.approx(
        stats.binomtest(71, 100).proportion_ci(method="wilson"), abs=1e-4
    )


def test_chosen_pairs_leave_less_doubt_than_random_ones():
    rng, questioner, none = (
        np.random.default_rng(0),
        Questioner(SCALING.places(FEATURES)),
        np.empty(0, int),
    )
    asked = questioner.ask(200, rng, np.arange(400), none, none)
    assert 30 < sum(source == "random" for *_, source in asked) < 70
    left, right = np.array([one[:2] for one in asked]).T

    def doubt(pairs):
        ties = Pairs(pairs.left, pairs.right, np.full(200, 0.5), pairs.is_random)
        basis = questioner._basis
        return (basis @ posterior(basis, ties).covariance * basis).sum()

    assert doubt(Pairs(left, right, left, left > 0)) < 0.97 * doubt(votes(200, forms=400))


def test_duels_show_every_winner_and_then_give_way_to_the_library():
    questioner, rng = Questioner(SCALING.places(FEATURES)), np.random.default_rng(0)
    winners, favourites = np.arange(380, 400), np.arange(10)
    asked = questioner.ask(200, rng, np.arange(380), winners, favourites)
    duels = np.array([one[:2] for one in asked if one[2] == "duel"])
    assert set(duels[:20].ravel()) >= set(winners) and set(duels.ravel()) & set(favourites)
    assert set(duels.ravel()) <= {*winners, *favourites} and (duels[:, 0] != duels[:, 1]).all()
    assert 50 <= len(duels) <= 100 and "duel" not in [one[2] for one in asked[-40:]]


def test_the_regression_names_the_true_terms_and_seldom_anything_from_coin_tosses():
    terms = standardised(FEATURES)
    named = regress(terms, votes(600)).named
    assert {(one.measure, one.is_curved, one.size > 0) for one in named} == {
        (0, False, True),
        (1, True, False),
    }
    alarms = sum(bool(regress(terms, votes(300, np.zeros(400), seed)).named) for seed in range(200))
    assert alarms <= 10


def test_hiding_hot_regions_moves_the_score_more_than_hiding_random_ones(master_study):
    from venustas.folder import Folder
    from venustas.judges import load_judge

    folder, rng, hot, random = Folder(master_study.path), np.random.default_rng(0), [], []
    judge = load_judge(folder, 1)
    for pixels in folder.inputs(folder.ids()[:12]):
        heat = heat_map(pixels, lambda inputs: judge.assess(inputs).score)
        mask = heat > np.quantile(heat, 0.9)
        others = [np.roll(mask, rng.integers(-12, 13, 2), (0, 1)).T for _ in range(7)]
        scores = judge.assess(hidden(pixels, np.array([mask * 0, mask, *others], float))).score
        hot.append(scores[0] - scores[1])
        random.append(np.abs(scores[0] - scores[2:]).mean())
    assert np.mean(hot) > 1.5 * np.mean(random)


def test_features_do_not_depend_on_the_batch():
    network, greys = (
        Network.pretrained("picture"),
        np.random.default_rng(0).integers(256, size=(11, 64, 64), dtype=np.uint8),
    )
    assert np.array_equal(network.features(greys)[9], network.features(greys[9:10])[0])
